"""The logistic likelihood."""

import math

import numpy as np

from auditor.arrays import Floats


class Logistic:
    """Works with t = tanh(score / 2) = 2 risk − 1, which is quick and cannot overflow."""

    constants = 1

    def __init__(self, event: Floats, weights: Floats) -> None:
        self.event = event
        self.weights = weights
        self._half = 0.5 * weights
        self._quarter = 0.25 * weights
        self._centred = weights * (event - 0.5)
        self._events = float(weights @ event)
        self._total = float(weights.sum())
        self.null_intercept = math.log(self._events / (self._total - self._events))

    def value(self, scores: Floats) -> Floats:
        size = np.abs(scores)
        return scores @ self._centred - (0.5 * size + np.log1p(np.exp(-size))) @ self.weights

    def derivatives(self, x: Floats, scores: Floats) -> tuple[Floats, Floats]:
        t = np.tanh(0.5 * scores)
        variance = self._quarter * (1.0 - t * t)
        return x.dot(self._centred - self._half * t), (x * variance).dot(x.T)

    def single_steps(self, x: Floats, intercepts: Floats, slopes: Floats) -> tuple[Floats, Floats, Floats]:
        t = x * (0.5 * slopes)[:, None]
        t += (0.5 * intercepts)[:, None]
        np.tanh(t, out=t)
        tx = t * x
        gradient_0 = self._events - 0.5 * self._total - t.dot(self._half)
        gradient_1 = x.dot(self._centred) - tx.dot(self._half)
        t *= t
        np.subtract(1.0, t, out=t)
        info_00 = t.dot(self._quarter)
        t *= x
        info_01 = t.dot(self._quarter)
        t *= x
        centre = info_01 / info_00
        variance = 1.0 / (t.dot(self._quarter) - centre * info_01)
        slope_step = variance * (gradient_1 - centre * gradient_0)
        return gradient_0 / info_00 - centre * slope_step, slope_step, variance

    def intercept_for(self, offset: Floats) -> float:
        # Newton's method kept inside a bracket: on its own it diverges for far-off offsets.
        low, high = self.null_intercept - offset.max(), self.null_intercept - offset.min()
        intercept = self.null_intercept - float(self.weights @ offset) / self._total
        ones = np.ones((1, len(offset)))
        for _ in range(200):
            gradient, information = self.derivatives(ones, offset + intercept)
            low, high = (intercept, high) if gradient[0] > 0 else (low, intercept)
            step = float(gradient[0] / max(information[0, 0], 1e-100))
            if abs(step) < 1e-7:
                return intercept + step
            intercept = intercept + step if low < intercept + step < high else float(low + high) / 2
        return intercept
