# Prints CPU milliseconds per round. Arguments: the peer, the cohort and the number of rounds.
suppressMessages(library(rms))
given <- commandArgs(TRUE)
rounds <- as.integer(given[3])
d <- read.csv(given[2])
candidates <- setdiff(names(d), c("y", "time"))
set.seed(1)

glm_loop <- function() for (round in seq_len(rounds)) {
  b <- d[sample(nrow(d), replace = TRUE), ]
  p <- function(fit) coef(summary(fit))[-1, 4]
  kept <- Filter(function(name) p(glm(reformulate(name, "y"), binomial, b)) < 0.2, candidates)
  while (max(p(fit <- glm(reformulate(kept, "y"), binomial, b))) >= 0.05) kept <- kept[-which.max(p(fit))]
  glm(d$y ~ predict(fit, d), binomial)
}
validated <- function(fit) function() capture.output(validate(fit, B = rounds, bw = TRUE, rule = "p", sls = 0.05, type = "individual"))
job <- switch(given[1],
  glm = glm_loop,
  lrm = validated(lrm(reformulate(candidates, "y"), d, x = TRUE, y = TRUE)),
  cph = validated(cph(reformulate(candidates, "Surv(time, y)"), d, x = TRUE, y = TRUE))
)
cat(1000 * sum(system.time(job())[1:2]) / rounds)
