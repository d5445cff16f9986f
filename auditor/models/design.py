"""A design matrix on a standard scale, and which of its columns can be estimated."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dpotrf

from auditor.arrays import Floats

ALIASED = 1e-10
"""A column is aliased when earlier ones leave less than this share of its variance unexplained."""


class Design:
    """Row 0 of `x` is ones. The others have weighted mean 0 and variance 1, or are 0 if constant."""

    def __init__(self, matrix: Floats, weights: Floats) -> None:
        """Takes over `matrix`, whose row 0 is ones."""
        shares = weights / weights.sum()
        self.means = matrix.dot(shares)
        self.means[0] = 0.0
        matrix -= self.means[:, None]
        products = (matrix * shares).dot(matrix.T)
        spread = np.sqrt(products.diagonal())
        self.varies = spread > 1e-12 * np.abs(self.means)
        self.scales = np.where(self.varies, spread, 1.0)
        factors = self.varies / self.scales
        matrix *= factors[:, None]
        self.x = matrix
        self.correlations = products * factors * factors[:, None]
        root, failed = dpotrf(self.correlations)
        self.full_rank = not failed and root.diagonal().min() ** 2 > ALIASED

    def estimable(self, columns: Sequence[int]) -> list[int]:
        """Of columns that repeat one another, the earlier ones."""
        if self.full_rank:
            return list(columns)
        left = self.correlations[np.ix_(columns, columns)]
        kept = []
        for at, column in enumerate(columns):
            if left[at, at] > ALIASED:
                kept.append(column)
                left = left - np.outer(left[at], left[at]) / left[at, at]
        return kept
