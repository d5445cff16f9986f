"""Maximum likelihood by Newton's method, for any family.

Progress is measured by the *shift*: the most that a step moves any row's linear predictor. For the
logistic and Cox likelihoods a shift of d changes the information by a factor of about exp(d) at most.
So a small shift cannot lower the likelihood, and it bounds the error of a fit that was stopped early.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from auditor.arrays import Floats
from auditor.models.likelihood import Likelihood

ROUGH = 0.1
"""Enough for a decision that is not close; see `wald_margin`."""
EXACT = 1e-5
"""The last step is still taken, which leaves the coefficients right to about 1e-10."""
POLISHED = 1e-9
"""The covariance, which is one step behind, is right to this too."""
SAFE_SHIFT = 0.5
FLAT = 1e-10
"""Under separation the steps never shrink, so a fit also stops when a step promises less than this."""
ITERATIONS = 50
HALVINGS = 30


class Fit(NamedTuple):
    coefficients: Floats
    covariance: Floats
    scores: Floats
    shift: float
    """Of the last step; 0 for a fit that stopped on a flat likelihood."""
    step_length: float
    """Of the last step, in standard errors."""
    converged: bool


def solve(information: Floats, right: Floats) -> Floats:
    """information⁻¹ right. Separation can leave the matrix singular in floating point."""
    _, solution, failed = dposv(information, right)
    if failed:
        jitter = 1e-10 * max(float(np.trace(information)), 1e-10)
        return np.linalg.solve(information + jitter * np.eye(len(information)), right)
    return solution


def null_start(likelihood: Likelihood, columns: int) -> Floats:
    start = np.zeros(columns)
    start[: likelihood.constants] = likelihood.null_intercept
    return start


def maximise(likelihood: Likelihood, x: Floats, start: Floats, tolerance: float = EXACT) -> Fit:
    coefficients, scores = start, start.dot(x)
    if not len(x):
        return Fit(start, np.empty((0, 0)), scores, 0.0, 0.0, True)
    converged = False
    for _ in range(ITERATIONS):
        gradient, information = likelihood.derivatives(x, scores)
        step = solve(information, gradient)
        change = step.dot(x)
        shift, promised = float(np.abs(change).max()), float(step.dot(gradient))
        if not shift <= SAFE_SHIFT:
            if not (share := _share_that_gains(likelihood, scores, change)):
                converged, shift = promised < 1e3 * FLAT, 0.0
                break
            step, change = share * step, share * change
        coefficients, scores = coefficients + step, scores + change
        if shift < tolerance or (promised < FLAT and shift > ROUGH):
            converged, shift = True, shift if shift < tolerance else 0.0
            break
    else:
        converged, shift = promised < FLAT, 0.0
    covariance = solve(information, np.identity(len(x)))
    return Fit(coefficients, covariance, scores, shift, math.sqrt(max(promised, 0.0)), converged)


def _share_that_gains(likelihood: Likelihood, scores: Floats, change: Floats) -> float:
    current = likelihood.value(scores)
    for halving in range(HALVINGS):
        share = 0.5**halving
        if likelihood.value(scores + share * change) > current:
            return share
    return 0.0


def wald_margin(root_statistic: Floats, shift: Floats | float, step_length: Floats | float) -> Floats:
    """How far the root of a Wald statistic can still move, after a step with a safe shift."""
    return shift * (root_statistic + step_length)
