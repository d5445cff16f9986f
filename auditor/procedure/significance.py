"""Tests of whole terms, and the rules that judge them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, gammaln, ndtri

from auditor.arrays import Floats
from auditor.declaration.steps import Criterion
from auditor.models.newton import POLISHED, ROUGH, solve, wald_margin
from auditor.models.univariable import fit_singly
from auditor.procedure.bench import Bench, Fitted

LIKELIHOOD_TOLERANCE = 1e-4
"""The log-likelihood is flat at its maximum, so this leaves it right to about 1e-12."""


class Tests(NamedTuple):
    chi2: Floats
    df: Floats


def log_p(tests: Tests) -> Floats:
    """On the log scale, so that very small p-values keep their order. 0 with no degrees of freedom."""
    chi2, df = np.maximum(tests.chi2, 0.0), tests.df
    p = np.where(df > 0, chdtrc(df, chi2), 1.0)
    if p.min() > 1e-290:
        return np.log(p)
    half, shape = np.maximum(chi2, 1.0) / 2, np.maximum(df, 1.0) / 2
    tail = (
        (shape - 1) * np.log(half) - half - gammaln(shape) - np.log(np.maximum(1 - (shape - 1) / half, 1e-3))
    )
    return np.where(p > 1e-290, np.log(np.maximum(p, 1e-290)), tail)


class Judge(NamedTuple):
    criterion: Criterion
    p: float | None = None

    def weakness(self, bench: Bench, tests: Tests) -> Floats:
        """Larger for a weaker term; below 0 for one that earns its place."""
        if self.criterion in ("aic", "bic"):
            size = bench.family.effective_size(bench.sample.outcome, bench.sample.weights)
            price = 2.0 if self.criterion == "aic" else math.log(size)
            return np.where(tests.df > 0, price * tests.df - tests.chi2, np.inf)
        return log_p(tests) - math.log(self.p or 1.0)

    @property
    def tolerance(self) -> float:
        """How far a model must converge before its terms are tested for removal."""
        return ROUGH if self.criterion == "wald" else LIKELIHOOD_TOLERANCE


def wald_tests(bench: Bench, fitted: Fitted, terms: Sequence[int]) -> Tests:
    coefficients, covariance = fitted.fit.coefficients, fitted.fit.covariance
    singly = (coefficients * coefficients / covariance.diagonal()).tolist()
    position = {column: at for at, column in enumerate(fitted.columns)}
    chi2, df = [], []
    for term in terms:
        at = [position[column] for column in bench.columns[term] if column in position]
        df.append(len(at))
        if len(at) > 1:
            own = coefficients.take(at)
            chi2.append(own.dot(solve(covariance.take(at, axis=0).take(at, axis=1), own)))
        else:
            chi2.append(singly[at[0]] if at else 0.0)
    return Tests(np.array(chi2), np.array(df, dtype=float))


def nested_test(
    bench: Bench, criterion: Criterion, smaller: Fitted, larger: Fitted, term: int
) -> tuple[float, int]:
    if criterion == "wald":
        tests = wald_tests(bench, larger, [term])
        return float(tests.chi2[0]), int(tests.df[0])
    gain = bench.likelihood.value(larger.fit.scores) - bench.likelihood.value(smaller.fit.scores)
    return 2 * float(gain), len(larger.columns) - len(smaller.columns)


def _score_test(bench: Bench, smaller: Fitted, larger_terms: Sequence[int]) -> tuple[float, int]:
    columns = bench.estimable(larger_terms)
    if len(columns) == len(smaller.columns):
        return 0.0, 0
    gradient, information = bench.likelihood.derivatives(
        bench.design.x.take(columns, axis=0), smaller.fit.scores
    )
    return float(gradient.dot(solve(information, gradient))), len(columns) - len(smaller.columns)


def _gathered(results: Sequence[tuple[float, int]]) -> Tests:
    return Tests(*np.array(results, dtype=float).reshape(-1, 2).T)


def entry_tests(bench: Bench, criterion: Criterion, fitted: Fitted, terms: Sequence[int]) -> Tests:
    results = []
    for term in terms:
        with_term = tuple(sorted((*fitted.terms, term)))
        if criterion == "score":
            results.append(_score_test(bench, fitted, with_term))
        else:
            larger = bench.fit(with_term, fitted, POLISHED if criterion == "wald" else LIKELIHOOD_TOLERANCE)
            results.append(nested_test(bench, criterion, fitted, larger, term))
    return _gathered(results)


def removal_weakness(bench: Bench, judge: Judge, fitted: Fitted, terms: Sequence[int]) -> Floats:
    if judge.criterion == "wald":
        return _wald_weakness(bench, judge, fitted, terms)
    results = []
    for term in terms:
        smaller = bench.fit(tuple(at for at in fitted.terms if at != term), fitted, LIKELIHOOD_TOLERANCE)
        if judge.criterion == "score":
            results.append(_score_test(bench, smaller, fitted.terms))
        else:
            results.append(nested_test(bench, judge.criterion, smaller, fitted, term))
    return judge.weakness(bench, _gathered(results))


def _wald_weakness(bench: Bench, judge: Judge, fitted: Fitted, terms: Sequence[int]) -> Floats:
    """From a rough fit if converging further could not change the decision; else from a polished one."""
    chi2, df = wald_tests(bench, fitted, terms)
    root = np.sqrt(np.abs(chi2))
    margin = wald_margin(root, fitted.fit.shift, fitted.fit.step_length)
    bounds = np.array([root + margin, np.maximum(root - margin, 0.0)])
    least, most = judge.weakness(bench, Tests(bounds * bounds, df))
    weakest = most.argmax()
    none_leaves = most[weakest] < 0
    if none_leaves or (least[weakest] >= 0 and np.count_nonzero(most >= least[weakest]) == 1):
        return most
    return judge.weakness(bench, wald_tests(bench, bench.fit(fitted.terms, fitted, POLISHED), terms))


def univariable_tests(
    bench: Bench, criterion: Criterion, terms: Sequence[int], p: float | None = None
) -> Tests:
    """Each term on its own; an interaction beside its main effects.

    With `p`, a Wald statistic is only computed far enough to be on the right side of that threshold.
    """
    results: dict[int, tuple[float, int]] = {}
    varies = bench.design.varies
    single = [at for at in terms if len(bench.columns[at]) == 1 and at not in bench.parents]
    single = [at for at in single if varies[bench.columns[at].start]]
    if single and criterion != "score":
        columns = [bench.columns[at].start for at in single]
        x = bench.design.x.take(columns, axis=0)
        fits = fit_singly(bench.likelihood, x, -ndtri(p / 2) if p and criterion == "wald" else None)
        settled = fits.settled.nonzero()[0]
        slopes, variances = fits.slopes[settled], fits.variances[settled]
        bench.flag_separation([columns[at] for at in settled], slopes, variances)
        if criterion == "wald":
            chi2 = slopes * slopes / variances
        else:
            scores = fits.intercepts[settled, None] + slopes[:, None] * x[settled]
            null = np.full(bench.sample.size, bench.likelihood.null_intercept)
            chi2 = 2 * (bench.likelihood.value(scores) - bench.likelihood.value(null))
        results = {single[at]: (value, 1) for at, value in zip(settled.tolist(), chi2.tolist(), strict=True)}
    bases: dict[tuple[int, ...], Fitted] = {}
    for term in terms:
        if term not in results:
            beside = tuple(sorted(bench.parents.get(term, ())))
            base = bases.get(beside) or bases.setdefault(beside, bench.fit(beside))
            tests = entry_tests(bench, criterion, base, [term])
            results[term] = (float(tests.chi2[0]), int(tests.df[0]))
    return _gathered([results[term] for term in terms])
