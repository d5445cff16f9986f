"""Firth's penalised logistic regression, with the intercept corrected for prediction (FLIC)."""

import numpy as np
from scipy.special import expit

from auditor.arrays import Floats
from auditor.models.logistic import Logistic
from auditor.models.newton import HALVINGS, Fit, inverse, null_start, solve

ITERATIONS = 200
TOLERANCE = 1e-8
LONGEST_SHIFT = 5.0


def fit_firth(event: Floats, weights: Floats, x: Floats) -> Fit:
    likelihood = Logistic(event, weights)

    def objective(scores: Floats) -> tuple[float, Floats, Floats]:
        gradient, information = likelihood.derivatives(x, scores)
        return (
            float(likelihood.value(scores) + 0.5 * np.linalg.slogdet(information)[1]),
            gradient,
            information,
        )

    coefficients = null_start(likelihood, len(x))
    scores = coefficients.dot(x)
    value, gradient, information = objective(scores)
    for _ in range(ITERATIONS):
        risks = expit(scores)
        variance = risks * (1 - risks)
        leverage = weights * variance * (x * solve(information, x)).sum(axis=0)
        # The penalty acts as extra patients, `leverage` of them per row, half with the event.
        step = solve(
            information + (x * (leverage * variance)).dot(x.T), gradient + x.dot(leverage * (0.5 - risks))
        )
        shift = float(np.abs(step.dot(x)).max())
        step /= max(1.0, shift / LONGEST_SHIFT)
        for _ in range(HALVINGS):
            trial = objective(scores + step.dot(x))
            if trial[0] >= value - 1e-10 * abs(value):
                break
            step /= 2
        coefficients = coefficients + step
        scores = coefficients.dot(x)
        value, gradient, information = trial
        if shift < TOLERANCE:
            break
    # The penalty pulls risks towards a half; this brings their mean back to the event rate.
    correction = likelihood.intercept_for(scores)
    coefficients[0] += correction
    covariance = inverse(information)
    return Fit(coefficients, covariance, scores + correction, shift, 0.0, shift < TOLERANCE)
