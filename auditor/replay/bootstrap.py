"""Bootstrap rounds: run the procedure on a resample, then measure its model there and on the cohort."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from auditor.arrays import Floats
from auditor.cohort import Cohort
from auditor.metrics.yardstick import Yardstick
from auditor.procedure.pipeline import Procedure
from auditor.replay.tally import Tally, TallyPlan
from auditor.replay.workers import Workers, block_size
from auditor.schemes import Resamples

MEASURES = ("c", "slope", "brier", "auc")


class RoundResult(NamedTuple):
    terms: tuple[str, ...]
    flags: frozenset[str]
    resample: tuple[float, ...] = (np.nan,) * 4
    """In the order of `MEASURES`."""
    original: tuple[float, ...] = (np.nan,) * 4
    out_of_bag_c: float = np.nan


@dataclass(frozen=True)
class BootstrapPlan:
    cohort: Cohort
    procedure: Procedure
    resamples: Resamples
    tally: TallyPlan | None = None

    def run(self, workers: Workers, stage: str) -> tuple[list[RoundResult], Tally | None]:
        rounds: list[RoundResult] = []
        total = self.tally.empty() if self.tally else None
        for results, tally in workers.blocks(
            stage, self.block, self.resamples.count, block_size(self.cohort.size)
        ):
            rounds += results
            if total and tally:
                total.absorb(tally)
        return rounds, total

    def block(self, numbers: Iterable[int]) -> tuple[list[RoundResult], Tally | None]:
        yardstick = Yardstick(self.procedure.family, self.cohort.outcome)
        tally = self.tally.empty() if self.tally else None
        return [self._round(number, yardstick, tally) for number in numbers], tally

    def _round(self, number: int, yardstick: Yardstick, tally: Tally | None) -> RoundResult:
        weights = self.resamples.weights(number)
        model = self.procedure(self.cohort.weighted(weights))
        if model is None:
            return RoundResult((), frozenset({"failed"}))
        scored = yardstick.scored(model.scores(self.cohort))
        weighting = yardstick.weighting(np.array([weights, yardstick.everyone, weights == 0]))
        c, auc, brier = (values.tolist() for values in yardstick.measure(scored, weighting))
        slope = yardstick.slope(scored.scores)
        if tally and self.tally:
            self.tally.add(tally, number, scored, weighting)
        return RoundResult(
            tuple(term.name for term in model.terms),
            model.flags,
            (c[0], self._own_slope(yardstick, scored.scores, weights, slope), brier[0], auc[0]),
            (c[1], slope, brier[1], auc[1]),
            c[2],
        )

    def _own_slope(self, yardstick: Yardstick, scores: Floats, weights: Floats, original: float) -> float:
        if self.procedure.is_maximum_likelihood:  # such a fit has slope 1 on its own sample
            return np.nan if np.isnan(original) else 1.0
        return yardstick.slope(scores, weights)
