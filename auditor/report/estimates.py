"""The rows of the tables and figures that set estimates side by side."""

from typing import NamedTuple

from auditor.declaration.equation import Equation
from auditor.evidence.base import Interval
from auditor.evidence.external import ExternalMeasures
from auditor.evidence.run import Effect, RunEvidence
from auditor.report.view import View

MOST_CANDIDATES = 30
MOST_EFFECTS = 14


class Estimate(NamedTuple):
    label: str
    c: float | None
    slope: float | None = None
    c_range: Interval | None = None
    slope_range: Interval | None = None
    is_result: bool = False


def methods(view: View, evidence: RunEvidence) -> list[Estimate]:
    bootstrap, apparent = evidence.bootstrap, evidence.apparent
    corrected, intervals = bootstrap.corrected, bootstrap.intervals
    plain_fails = evidence.finding("near_perfect") is not None
    rows = [
        Estimate(view.say("method.apparent"), apparent.c, apparent.slope),
        Estimate(
            view.say("method.bootstrap"),
            corrected.c,
            corrected.slope,
            intervals.c,
            intervals.slope,
            not plain_fails,
        ),
    ]
    if (fixed := evidence.fixed_selection) and evidence.has_shortcut:
        rows.append(Estimate(view.say("method.fixed_selection"), fixed.corrected.c, fixed.corrected.slope))
    rows.append(Estimate(view.say("method.c_632"), bootstrap.c_632))
    rows.append(Estimate(view.say("method.c_632_plus"), bootstrap.c_632_plus, is_result=plain_fails))
    if folds := evidence.k_fold:
        rows.append(Estimate(view.say("method.k_fold"), folds.c, folds.slope))
    if split := evidence.split:
        rows.append(
            Estimate(view.say("method.split"), split.c, split.slope, split.c_range, split.slope_range)
        )
    return rows


def measured(label: str, measures: ExternalMeasures) -> Estimate:
    return Estimate(label, measures.c, measures.slope, measures.intervals.c, measures.intervals.slope)


def step_of(view: View, effect: Effect, equation: Equation) -> str:
    """The rise that a ratio is for: "10 mmHg", "doubling", or nothing for a level."""
    factor = equation.factors(effect.name, view.declaration.predictors.categorical)[0]
    if factor.shape == "log":
        return view.say("word.doubling")
    return view.words.significant(effect.per) if factor.shape == "linear" else ""


def effect_label(view: View, effect: Effect, equation: Equation) -> str:
    factor = equation.factors(effect.name, view.declaration.predictors.categorical)[0]
    if step := step_of(view, effect, equation):
        return f"{view.with_unit(factor.column)}, {step if factor.shape == 'log' else '+' + step}"
    return view.feature(effect.name, equation)


def shown_candidates(evidence: RunEvidence) -> list[tuple[str, float]]:
    """By share of rounds. Of too many, the surest give way, so that those in doubt are shown."""
    shares = sorted(evidence.bootstrap.selection_frequency.items(), key=lambda item: -item[1])
    mostly_selected = sum(share > 0.5 for _, share in shares)
    start = max(0, min(mostly_selected - 2 * MOST_CANDIDATES // 3, len(shares) - MOST_CANDIDATES))
    return shares[start : start + MOST_CANDIDATES]


def shortened(view: View, evidence: RunEvidence, figure: str) -> str:
    """What a caption adds when its figure has no room for every row."""
    if figure == "selection":
        count, most = len(evidence.bootstrap.selection_frequency), MOST_CANDIDATES
    else:
        count, most = sum(bool(effect.ratio) for effect in evidence.model.effects), MOST_EFFECTS
    return " " + view.say(f"run.{figure}_shortened", most=most, count=count) if count > most else ""
