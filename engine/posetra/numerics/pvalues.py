"""Tail probabilities and multiple-testing corrections, all as natural logarithms.

SciPy's tails underflow to -∞ at the statistics that large logs give, and importing it would take
longer than a typical run.
"""

import math
from typing import Literal

import numpy as np

from posetra.numerics.arrays import Counts, Floats, LogP, Mask

Correction = Literal["holm", "bonferroni", "fdr", "none"]

LN_10 = math.log(10)


def _stirling(n: Floats) -> Floats:
    """ln n! to the last digit, from n = 256."""
    inverse = 1 / n
    series: Floats = (n + 0.5) * np.log(n) - n + math.log(2 * math.pi) / 2
    series += (1 / 12 - inverse * inverse / 360) * inverse
    return series


_LOG_FACTORIALS = np.append(
    [math.lgamma(n + 1) for n in range(256)], _stirling(np.arange(256, 2**14))
)


def log_factorial(n: Counts) -> Floats:
    """ln n! for whole numbers n ≥ 0: a table, then Stirling's series."""
    last = len(_LOG_FACTORIALS) - 1
    large = np.asarray(n > last)
    if large.all():
        return _stirling(np.asarray(n, dtype=np.float64))
    logs = np.asarray(_LOG_FACTORIALS.take(np.asarray(n).astype(np.intp), mode="clip"))
    if large.any():
        logs[large] = _stirling(n[large].astype(np.float64))
    return logs


def chi2_log_tail(statistic: Floats, df: float) -> LogP:
    """ln P(χ² with ``df`` degrees of freedom ≥ statistic)."""
    shape, x = df / 2, np.maximum(statistic / 2, 1e-300)
    log_front = shape * np.log(x) - x - math.lgamma(shape)
    terms = 100 + int(10 * math.sqrt(shape))
    body = x < shape + 1
    log_tail = np.empty_like(x)

    # The lower incomplete gamma function's power series, nested from its last term.
    near, series = x[body], np.ones(np.count_nonzero(body))
    for k in range(terms, 0, -1):
        series = 1 + series * near / (shape + k)
    log_tail[body] = np.log1p(-np.exp(log_front[body]) * series / shape)

    # The upper one's continued fraction, likewise.
    far, fraction = x[~body], np.zeros(np.count_nonzero(~body))
    for k in range(terms, 0, -1):
        fraction = k * (shape - k) / (far + 2 * k + 1 - shape + fraction)
    log_tail[~body] = log_front[~body] - np.log(far + 1 - shape + fraction)
    return np.where(statistic > 0, log_tail, 0.0)


def normal_log_two_sided(z: Floats) -> LogP:
    """ln min(1, 2·P(Z ≥ z)) for a standard normal Z. NaN stays NaN."""
    known = ~np.isnan(z)
    log_p = np.full(np.shape(z), np.nan)
    log_p[known] = chi2_log_tail(np.maximum(z[known], 0.0) ** 2, 1)
    return log_p


def normal_log_bound(z: Floats) -> LogP:
    """A close lower bound on ``normal_log_two_sided`` that is far cheaper (Birnbaum 1942)."""
    bound: LogP = -(z**2) / 2 - np.log((z + np.sqrt(z**2 + 4)) * math.sqrt(math.pi / 8))
    return bound


def adjust(log_p: LogP, tests: int, correction: Correction) -> LogP:
    """Adjusted p-values in a family of ``tests``, of which ``log_p`` are the smallest."""
    if correction == "none" or not len(log_p):
        return log_p
    order = np.argsort(log_p, kind="stable")
    place = np.arange(len(log_p))
    if correction == "bonferroni":
        ordered = log_p[order] + math.log(tests)
    elif correction == "holm":
        ordered = np.maximum.accumulate(log_p[order] + np.log(tests - place))
    else:
        ordered = np.minimum.accumulate((log_p[order] + np.log(tests / (place + 1)))[::-1])[::-1]
    adjusted = np.empty_like(log_p)
    adjusted[order] = np.minimum(ordered, 0.0)
    return adjusted


def could_be_significant(log_bound: LogP, tests: int, alpha: float, correction: Correction) -> Mask:
    """Which tests in a family of ``tests`` might be significant, given lower bounds on p.

    A bound of NaN is no test, and the tests that are not given have a p above ``alpha``.
    """
    possible: Mask = log_bound <= math.log(alpha)
    if possible.any():
        at_most = int(possible.sum())
        factor = {
            "none": 1,
            "bonferroni": tests,
            "holm": tests - at_most + 1,
            "fdr": tests / at_most,
        }[correction]
        possible = log_bound <= math.log(alpha / factor) + 1e-9
    return possible
