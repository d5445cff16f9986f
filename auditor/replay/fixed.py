"""Bootstrap rounds of a fixed equation: nothing is fitted, only measured again."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from auditor.arrays import Floats
from auditor.cohort import Outcome
from auditor.metrics.calibration import Smoother, calibration_slope
from auditor.metrics.yardstick import Scored, Yardstick
from auditor.models.family import Family
from auditor.replay.tally import CURVE_ROUNDS
from auditor.schemes import DrawnResamples


class FixedMeasures(NamedTuple):
    c: float = np.nan
    slope: float = np.nan
    auc: float = np.nan
    calibration_in_the_large: float = np.nan
    observed_expected: float = np.nan
    brier: float = np.nan


def measure_fixed(yardstick: Yardstick, scored: Scored, weights: Floats, has_risks: bool) -> FixedMeasures:
    if not yardstick.family.can_fit(yardstick.outcome, weights):
        return FixedMeasures()
    weighting = yardstick.weighting(weights[None])
    c, auc, brier = (float(values[0]) for values in yardstick.measure(scored, weighting))
    likelihood = yardstick.family.likelihood(yardstick.outcome, weights)
    slope = calibration_slope(likelihood, scored.scores)
    if not has_risks:
        return FixedMeasures(c, slope, auc)
    cases, controls = float(weighting.cases.sum()), float(weighting.controls.sum())
    observed = cases / (cases + controls) if cases + controls else np.nan
    expected = float(weights.dot(scored.risks) / weights.sum())
    in_the_large = likelihood.intercept_for(scored.scores) if cases else np.nan
    return FixedMeasures(c, slope, auc, in_the_large, observed / expected if expected else np.nan, brier)


@dataclass(frozen=True)
class FixedPlan:
    family: Family
    outcome: Outcome
    scores: Floats
    has_risks: bool
    resamples: DrawnResamples
    grid: Floats | None = None
    """Where to draw the calibration curve, if one is wanted."""

    def block(self, numbers: range) -> tuple[list[FixedMeasures], list[Floats]]:
        yardstick = Yardstick(self.family, self.outcome)
        scored = yardstick.scored(self.scores)
        rounds, curves = [], []
        for number in numbers:
            weights = self.resamples.weights(number)
            rounds.append(measure_fixed(yardstick, scored, weights, self.has_risks))
            if self.grid is not None and number < CURVE_ROUNDS:
                sides = self.family.cases_and_controls(self.outcome, weights)
                curves.append(Smoother(scored.risks).observed(*sides, self.grid))
        return rounds, curves
