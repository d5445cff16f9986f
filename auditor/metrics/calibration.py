"""How well predicted risks match what happened."""

import numpy as np
from scipy.special import expit

from auditor.arrays import Floats
from auditor.metrics.ranking import TIE
from auditor.metrics.splines import place_knots, spline_piece
from auditor.models.likelihood import Likelihood
from auditor.models.logistic import Logistic
from auditor.models.newton import Fit, maximise, null_start

LOGIT_RANGE = 12.0
"""The smoother treats risks beyond about 1 in 160,000 as that extreme."""
CURVE_TOLERANCE = 1e-3


def recalibration(likelihood: Likelihood, scores: Floats) -> Fit | None:
    """The refit on the scores alone. Its last coefficient is the calibration slope."""
    low, high = scores.min(), scores.max()
    if high - low <= TIE:
        return None
    x = np.empty((likelihood.constants + 1, len(scores)))
    x[0], x[-1] = 1.0, scores
    start = null_start(likelihood, len(x))
    if low > -LOGIT_RANGE and high < LOGIT_RANGE:  # extreme scores make a worse start than none
        start[0], start[-1] = 0.0, 1.0
    return maximise(likelihood, x, start)


def calibration_slope(likelihood: Likelihood, scores: Floats) -> float:
    fit = recalibration(likelihood, scores)
    return np.nan if fit is None else float(fit.coefficients[-1])


def brier(risks: Floats, cases: Floats, controls: Floats) -> Floats:
    total = (cases + controls).sum(axis=-1)
    return (cases.dot((1.0 - risks) ** 2) + controls.dot(risks * risks)) / np.where(total > 0, total, np.nan)


def bounded_logit(risks: Floats) -> Floats:
    edge = expit(-LOGIT_RANGE)
    risks = risks.clip(edge, 1 - edge)
    return np.log(risks / (1 - risks))


class Smoother:
    """Observed risk against predicted risk: a logistic spline, with three knots, in the risk's logit."""

    def __init__(self, risks: Floats) -> None:
        logits = bounded_logit(risks)
        self._knots = place_knots(logits, np.ones(len(logits)), 3)
        self._varies = np.ptp(logits) > TIE
        # Two distinct risks can give three distinct knots, but only determine a line.
        self._bends = len(self._knots) == 3 and bool(
            ((logits > logits.min()) & (logits < logits.max())).any()
        )
        self._x = self._basis(logits)

    def observed(self, cases: Floats, controls: Floats, at: Floats) -> Floats:
        weights = cases + controls
        if not (cases.any() and controls.any()):
            return np.full(len(at), np.nan)
        likelihood = Logistic((cases > 0).astype(float), weights)
        fit = maximise(likelihood, self._x, null_start(likelihood, len(self._x)), CURVE_TOLERANCE)
        return expit(fit.coefficients.dot(self._basis(bounded_logit(at))))

    def _basis(self, logits: Floats) -> Floats:
        columns: list[Floats] = [np.ones(len(logits))]
        if self._varies:
            columns.append(logits)
        if self._bends:
            columns.append(spline_piece(logits, self._knots, 1))
        return np.array(columns)
