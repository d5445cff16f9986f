# Computes values.json from the synthetic samples, with R's own tools.
# From the project's root: Rscript tests/r/make_values.R
# Needs rms, survival, glmnet, brglm2, pROC, riskRegression and jsonlite.
suppressMessages(for (p in c("rms", "survival", "glmnet", "brglm2", "pROC", "riskRegression", "jsonlite")) library(p, character.only = TRUE))
invisible(Sys.setlocale("LC_ALL", "C.UTF-8"))
set.seed(2026)
tight <- glm.control(epsilon = 1e-13, maxit = 100)

d <- read.csv("sample_inputs/cohort.csv", stringsAsFactors = TRUE)
d$y <- as.numeric(d$acil_basvuru == "evet")
candidates <- setdiff(names(d), c("y", "acil_basvuru"))
for (name in candidates) if (is.factor(d[[name]])) d[[name]] <- relevel(d[[name]], if (name == "cinsiyet") "kadın" else "yok")

# The second fit starts at the optimum, so that the covariance is not one step behind.
logistic <- function(terms, data) {
  formula <- reformulate(c("1", terms), "y")
  glm(formula, binomial, data, start = coef(glm(formula, binomial, data, control = tight)), control = tight)
}
wald_p <- function(fit) coef(summary(fit))[-1, 4]
ratio_p <- function(smaller, larger) pchisq(deviance(smaller) - deviance(larger), 1, lower.tail = FALSE)
removal_p <- function(terms, data, test) {
  fit <- logistic(terms, data)
  if (test == "wald") wald_p(fit) else sapply(terms, function(t) ratio_p(logistic(setdiff(terms, t), data), fit))
}
entry_p <- function(terms, others, data, test) {
  fit <- logistic(terms, data)
  sapply(others, function(t) {
    larger <- logistic(c(terms, t), data)
    switch(test, wald = tail(wald_p(larger), 1)[[1]], lr = ratio_p(fit, larger), score = anova(fit, larger, test = "Rao")[2, "Pr(>Chi)"])
  })
}
screen <- function(data, test) candidates[entry_p(NULL, candidates, data, test) < 0.2]
backward <- function(terms, data, test) {
  while (length(terms) && max(p <- removal_p(terms, data, test)) >= 0.05) terms <- terms[-which.max(p)]
  terms
}
forward <- function(data, test) {
  terms <- NULL
  while (min(p <- entry_p(terms, setdiff(candidates, terms), data, test)) < 0.05) terms <- c(terms, names(which.min(p)))
  terms
}
spss <- function(terms, data, test) {
  seen <- list()
  repeat {
    seen <- c(seen, list(sort(terms)))
    others <- setdiff(candidates, terms)
    if (length(terms) && max(p <- removal_p(terms, data, test)) >= 0.10) following <- terms[-which.max(p)]
    else if (length(others) && min(p <- entry_p(terms, others, data, "score")) < 0.05) following <- c(terms, names(which.min(p)))
    else return(terms)
    if (list(sort(following)) %in% seen) return(terms)
    terms <- following
  }
}
stepped <- function(start, data, ...) {
  fit <- do.call(glm, list(reformulate(c("1", start), "y"), binomial, data, control = tight))
  attr(terms(step(fit, trace = 0, ...)), "term.labels")
}
procedures <- list(
  full = function(data) candidates,
  screen_backward_wald = function(data) backward(screen(data, "wald"), data, "wald"),
  screen_backward_lr = function(data) backward(screen(data, "lr"), data, "lr"),
  backward_aic = function(data) stepped(candidates, data),
  forward_lr = function(data) forward(data, "lr"),
  forward_wald = function(data) forward(data, "wald"),
  backward_bic = function(data) stepped(candidates, data, k = log(nrow(data))),
  both_aic = function(data) stepped(NULL, data, scope = reformulate(candidates), direction = "both"),
  spss_forward_lr = function(data) spss(character(), data, "lr"),
  spss_backward_wald = function(data) spss(candidates, data, "wald"),
  spss_backward_lr = function(data) spss(candidates, data, "lr"),
  best_5 = function(data) candidates[order(entry_p(NULL, candidates, data, "wald"))[1:5]]
)
measures <- function(fit, data) {
  score <- predict(fit, data)
  list(c = unname(somers2(round(score, 10), data$y)["C"]), brier = mean((plogis(score) - data$y)^2),
       slope = unname(coef(glm(data$y ~ score, binomial, control = tight))[2]))
}
resamples <- replicate(4, sample(nrow(d), replace = TRUE), simplify = FALSE)
audited <- lapply(procedures, function(choose) {
  terms <- intersect(candidates, choose(d))
  fit <- logistic(terms, d)
  rounds <- lapply(resamples, function(rows) {
    terms <- intersect(candidates, choose(d[rows, ]))
    fit <- logistic(terms, d[rows, ])
    list(terms = I(terms), resample = measures(fit, d[rows, ]), original = measures(fit, d))
  })
  list(terms = I(terms), coefficients = unname(coef(fit)), errors = unname(sqrt(diag(vcov(fit)))),
       lr_chi2 = fit$null.deviance - deviance(fit), apparent = measures(fit, d), rounds = rounds)
})

few <- c("yas", "hemoglobin", "egfr", "vki", "ldl", "kalp_yetmezligi")
spline <- lrm(y ~ rcs(vki, 4) + yas, d, eps = 1e-12, maxit = 50)
penalised <- function(x, y, family, alpha, lambda) {
  as.numeric(coef(glmnet(x, y, family, alpha = alpha, lambda = lambda * 2^(6:0), thresh = 1e-22, maxit = 1e7))[, 7])
}
x <- model.matrix(reformulate(few), d)[, -1]
firth <- glm(reformulate(few, "y"), binomial, d[1:120, ], method = brglmFit, type = "AS_mean", epsilon = 1e-12)
youden <- function(name) coords(roc(d$y, d[[name]], quiet = TRUE), "best", ret = "threshold")$threshold[1]
pairs <- c("yas:egfr", "vki:ldl", "hemoglobin:kalp_yetmezligi")
shapes <- list(
  knots = spline$Design$parms$vki, spline = unname(coef(spline)), r2 = unname(spline$stats["R2"]),
  small_sample_knots = rcspline.eval(d$vki[1:80], nk = 4, knots.only = TRUE),
  log = unname(coef(logistic(c("log(egfr)", "yas"), d))),
  bands = unname(coef(logistic("cut(yas, c(-Inf, 55, 70, Inf))", d))),
  median = unname(coef(logistic("I(egfr > median(egfr))", d))),
  youden = lapply(c(yas = "yas", egfr = "egfr", hemoglobin = "hemoglobin"), youden),
  interaction = unname(coef(logistic(c("yas", "kalp_yetmezligi", "yas:kalp_yetmezligi"), d))),
  hierarchy = I(stepped(c(few, pairs), d)),
  ridge = penalised(x, d$y, "binomial", 0, 0.05), lasso = penalised(x, d$y, "binomial", 1, 0.02),
  firth = unname(coef(firth))
)

s <- read.csv2("sample_inputs/survival.csv", stringsAsFactors = TRUE)
s$time <- as.numeric(as.Date(s$son_durum_tarihi, "%d.%m.%Y") - as.Date(s$taburculuk, "%d.%m.%Y"))
s$event <- as.numeric(s$son_durum == "ex")
s$months <- ceiling(s$time / 30)
cox <- function(time, ties, data = s) {
  coxph(as.formula(paste0("Surv(", time, ", event) ~ yas + ef + sodyum + nyha")), data, ties = ties, x = TRUE, control = coxph.control(eps = 1e-12, toler.chol = 1e-13))
}
described <- function(fit) list(coefficients = unname(coef(fit)), errors = unname(sqrt(diag(vcov(fit)))), c = concordance(fit)$concordance, lr_chi2 = 2 * diff(fit$loglik))
fit <- cox("time", "efron")
horizon <- 730.5
risks <- 1 - as.numeric(summary(survfit(fit, s), horizon)$surv)
scored <- Score(list(risks), Hist(time, event) ~ 1, s, times = horizon, null.model = FALSE, se.fit = FALSE)
cox_resamples <- replicate(4, sample(nrow(s), replace = TRUE), simplify = FALSE)
survival <- list(
  efron = described(cox("months", "efron")), breslow = described(cox("months", "breslow")),
  risks = risks[1:5], auc = scored$AUC$score$AUC, brier = scored$Brier$score$Brier,
  observed_expected = (1 - summary(survfit(Surv(time, event) ~ 1, s), horizon)$surv) / mean(risks),
  hazards = unname(cox.zph(fit)$table[, "p"]),
  lasso = penalised(fit$x, Surv(s$time + seq_len(nrow(s)) / 1e4, s$event), "cox", 1, 0.03),
  resamples = lapply(cox_resamples, function(rows) rows - 1),
  rounds = lapply(cox_resamples, function(rows) {
    own <- cox("months", "efron", s[rows, ])
    again <- coxph(Surv(months, event) ~ predict(own, s), s, control = coxph.control(eps = 1e-12, toler.chol = 1e-13))
    list(resample_c = concordance(own)$concordance, c = concordance(again)$concordance, slope = unname(coef(again)))
  })
)

versions <- sapply(c("base", "rms", "survival", "glmnet", "brglm2", "pROC", "riskRegression"), function(p) as.character(packageVersion(p)), simplify = FALSE)
values <- list(versions = versions, resamples = lapply(resamples, function(rows) rows - 1), procedures = audited, shapes = shapes, survival = survival)
write_json(values, "tests/r/values.json", auto_unbox = TRUE, digits = 12)
