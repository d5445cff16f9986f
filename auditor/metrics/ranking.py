"""Measures that need the patients in order of risk. One sort serves any number of weightings."""

import numpy as np

from auditor.arrays import Floats, Ints

TIE = 1e-11
"""Scores closer than this tie, so equal predictors tie whatever the order of summation."""
MOST_PAIRED = 2000


class Ranking:
    def __init__(self, scores: Floats) -> None:
        self.order = scores.argsort()
        self.scores = scores[self.order]
        rises = self.scores[1:] - self.scores[:-1] > TIE
        self._has_ties = not rises.all()
        self._starts = np.concatenate(([True], rises))

    @property
    def is_constant(self) -> bool:
        return bool(self.scores[-1] - self.scores[0] <= TIE)

    def ranks(self) -> Ints:
        """From 0, with tied scores sharing one."""
        ranks = np.empty(len(self.order), dtype=np.intp)
        ranks[self.order] = self._starts.cumsum() - 1
        return ranks

    def concordance(self, cases: Floats, controls: Floats) -> Floats:
        """The C statistic of each weighting (..., rows). Ties count a half."""
        cases, controls = cases.take(self.order, axis=-1), controls.take(self.order, axis=-1)
        if self._has_ties:
            starts = self._starts.nonzero()[0]
            cases, controls = (np.add.reduceat(side, starts, axis=-1) for side in (cases, controls))
        below = controls.cumsum(axis=-1)
        pairs = cases.sum(axis=-1) * below[..., -1]
        return np.vecdot(cases, below - 0.5 * controls) / np.where(pairs > 0, pairs, np.nan)

    def at_or_above(self, risks: Floats, thresholds: Floats, weights: Floats) -> Floats:
        """The weight of rows whose risk reaches each threshold, for each weighting (..., rows)."""
        from_top = weights.take(self.order[::-1], axis=-1).cumsum(axis=-1)
        reaching = len(risks) - risks[self.order].searchsorted(thresholds)
        return np.where(reaching > 0, from_top[..., reaching - 1], 0.0)


def model_based_concordance(risks: Floats) -> float:
    """The C that this case mix would give if these risks were right (van Klaveren et al. 2016)."""
    risks = np.sort(risks)
    safe = 1.0 - risks
    pairs = risks.sum() * safe.sum() - risks @ safe
    return float(risks @ (safe.cumsum() - safe) / pairs) if pairs > 0 else np.nan


def quantiles(values: Floats, weights: Floats, shares: Floats) -> Floats:
    """R's default quantiles of the values as if each were repeated by its whole-number weight."""
    order = values.argsort()
    values, reach = values[order], weights[order].cumsum()
    position = (reach[-1] - 1) * shares
    below = np.floor(position)
    lower = values[reach.searchsorted(below, side="right")]
    upper = values[np.minimum(reach.searchsorted(below + 1, side="right"), len(values) - 1)]
    return lower + (position - below) * (upper - lower)


def proportional_hazards_concordance(scores: Floats) -> float:
    """The same for a Cox model (Gönen and Heller 2005), over at most `MOST_PAIRED` evenly ranked scores."""
    if len(scores) > MOST_PAIRED:
        scores = np.quantile(scores, (np.arange(MOST_PAIRED) + 0.5) / MOST_PAIRED)
    count = len(scores)
    agreement = 1 / (1 + np.exp(-np.abs(scores[:, None] - scores)))
    return float((agreement.sum() - count / 2) / (count * (count - 1)))
