"""A procedure and its equation, in words."""

from collections.abc import Iterator, Sequence

from auditor.declaration import steps as declared
from auditor.declaration.equation import Equation, Fill
from auditor.declaration.files import ProcedureFile
from auditor.report.view import MOST_NAMES, View

EQUATION_DIGITS = 5
MOST_IMPUTATION_TERMS = 120


def step_sentences(view: View, steps: Sequence[declared.Step]) -> list[str]:
    return [_step(view, step) for step in steps]


def paper_procedure_sentences(view: View, steps: Sequence[declared.Step]) -> list[str]:
    return [*step_sentences(view, steps), _fit(view, declared.Fitting())]


def procedure_sentences(view: View, file: ProcedureFile, custom: str | None) -> list[str]:
    sentences = step_sentences(view, file.steps)
    if file.predictors.forced:
        sentences.append(view.say("step.forced", names=view.labels(file.predictors.forced)))
    if custom:
        return [*sentences, view.say("step.custom", name=custom)]
    return [*sentences, _fit(view, file.model, file.outcome.ties)]


def _fit(view: View, fitting: declared.Fitting, ties: str = "") -> str:
    model = view.say(f"step.{view.family}", ties=ties.capitalize())
    penalty = view.say("step.penalty_fixed" if fitting.penalty else "step.penalty_tuned", fitting=fitting)
    likelihood = view.say(f"step.likelihood_{view.family}")
    return view.say(f"step.{fitting.fit}", model=model, penalty=penalty, likelihood=likelihood)


def _step(view: View, step: declared.Step) -> str:
    names = view.labels(getattr(step, "predictors", ()), 2 * MOST_NAMES)
    match step:
        case declared.Impute():
            return view.say(f"step.impute_{step.method}")
        case declared.Log():
            return view.say("step.log_after_adding" if step.add else "step.log", names=names, step=step)
        case declared.Spline():
            return view.say("step.spline", names=names, step=step)
        case declared.Cut():
            return view.say(
                f"step.cut_{step.at if isinstance(step.at, str) else 'fixed'}", names=names, step=step
            )
        case declared.Interaction():
            return view.say("step.interaction", names=view.labels(step.between))
        case declared.Screen():
            return view.say("step.screen", rule=_rule(view, step.test, step.p, "<"))
        case declared.Best():
            return view.say("step.best", step=step, test=view.say(f"step.{step.test}"))
        case declared.Decorrelate():
            return view.say(f"step.decorrelate_{step.keep}", step=step, method=step.method.capitalize())
        case declared.OneWay():
            return view.say(
                f"step.{step.kind}",
                rule=_rule(view, step.test, step.p, "≥" if step.kind == "backward" else "<"),
            )
        case declared.Stepwise():
            return view.say(
                f"step.stepwise_{step.start}",
                preset=f" ({step.preset})" if step.preset else "",
                removal=_rule(view, step.remove, step.p_remove, "≥"),
                entry=view.say("step.never")
                if step.enter == "never"
                else _rule(view, step.enter, step.p_enter, "<"),
            )


def _rule(view: View, criterion: str, p: float | None, sign: str) -> str:
    if criterion in ("aic", "bic") or p is None:
        return view.say("step.lowers", criterion=criterion.upper())
    threshold = view.words.number(p, 2) if round(p, 2) == p else view.words.significant(p)
    return f"{view.say(f'step.{criterion}')}, p\u00a0{sign}\u00a0{threshold}"


def formula(view: View, equation: Equation) -> list[str]:
    """The linear predictor as pieces, between which a line may break."""
    pieces = (
        [] if equation.intercept is None else [view.words.significant(equation.intercept, EQUATION_DIGITS)]
    )
    ratios = equation.odds_ratios | equation.hazard_ratios
    for name in equation.names:
        value = f"[{view.feature(name, equation)}]"
        if centre := equation.centre.get(name):
            value = f"({value} {_signed(view, -centre, 8)})"
        if name in equation.per:
            value += f" / {view.words.significant(equation.per[name], 8)}"
        weight = (
            f"+\u00a0ln({view.words.significant(ratios[name], 8)})"
            if name in ratios
            else _signed(view, equation.coefficients[name])
        )
        pieces.append(f"{weight} × {value}")
    return [pieces[0].removeprefix("+\u00a0"), *pieces[1:]] if pieces else ["0"]


def formula_notes(view: View, equation: Equation) -> Iterator[str]:
    factors = [
        it
        for name in equation.names
        for it in equation.factors(name, view.declaration.predictors.categorical)
    ]
    if any(factor.shape in ("level", "band") for factor in factors):
        yield view.say("equation.conditions")
    if splines := {factor.column: factor.knots for factor in factors if factor.shape == "spline"}:
        yield view.say("equation.spline")
        for column, knots in splines.items():
            yield view.say(
                "equation.knots",
                name=view.label(column),
                knots="; ".join(view.words.significant(it, 8) for it in knots),
            )
    if equation.impute:
        values = [
            f"{view.label(name)} = {_fill_value(view, name, fill)}" for name, fill in equation.impute.items()
        ]
        yield view.say("equation.fills", values="; ".join(values))
        yield from _regressions(view, equation)


def _fill_value(view: View, name: str, fill: Fill) -> str:
    return (
        view.level(name, fill.value) if isinstance(fill.value, str) else view.words.significant(fill.value, 8)
    )


def _regressions(view: View, equation: Equation) -> Iterator[str]:
    regressions = [
        (name, regression) for name, fill in equation.impute.items() for regression in fill.regressions
    ]
    if sum(len(regression.coefficients) for _, regression in regressions) > MOST_IMPUTATION_TERMS:
        yield view.say("equation.regressions_in_file", names=view.labels(dict(regressions)))
    elif regressions:
        yield view.say("equation.regressions")
        for name, regression in regressions:
            target = view.label(name) + (
                f": {view.level(name, regression.level)}" if regression.level else ""
            )
            line = Equation(intercept=regression.intercept, coefficients=regression.coefficients)
            yield f"[{target}] = {' '.join(formula(view, line))}."


def _signed(view: View, value: float, digits: int = EQUATION_DIGITS) -> str:
    return f"{'−' if value < 0 else '+'}\u00a0{view.words.significant(abs(value), digits)}"
