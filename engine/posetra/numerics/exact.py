"""Exact conditional tests on tables of 2^k counts.

Given all its margins, the table n + dμ (μ = ±1, d an integer) has probability proportional to
e^(θd) / Π(n + dμ)!. ``cells`` holds one table a column, and ``mu`` is one column of signs.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from posetra.numerics import line
from posetra.numerics.arrays import Counts, Floats, LogP, Mask
from posetra.numerics.pvalues import log_factorial

Margin = Counts | int
"""One number for all the tables, or one for each."""
Alternative = Literal["two-sided", "greater", "less"]

_TERMS_AT_ONCE = 1 << 16
_TIE = 1e-7


class Moments(NamedTuple):
    """The distribution of d on each line."""

    log_mass: Floats
    """-ln P(d = 0)."""
    mean: Floats
    variance: Floats


class Estimate(NamedTuple):
    """Each table's θ with its interval, and its fit at θ = 0."""

    shift: Floats
    """The fitted count at θ = 0, less the observed count."""
    divergence: Floats
    """Half of G."""
    theta: Floats
    lower: Floats
    upper: Floats


def signs(size: int) -> Floats:
    """μ(s) = (-1)^(size - |s|) as a column, where cell s holds the items whose bits are set."""
    missing = size - np.bitwise_count(np.arange(2**size))
    return np.where(missing % 2, -1.0, 1.0)[:, None]


def testable(cells: Floats, mu: Floats) -> Mask:
    """Whether the margins leave a table's count any freedom."""
    plus, minus = _sides(cells, mu)
    free: Mask = (plus.min(0) > 0) | (minus.min(0) > 0)
    return free


def estimate(cells: Floats, mu: Floats, level: float) -> Estimate:
    """θ, its cut at ``level`` = -ln β, and the fit at θ = 0, for testable tables."""
    null = line.point_at(cells, mu)
    lower, upper = line.cut(cells, mu, level)
    return Estimate(null.shift, null.divergence, line.theta_of(cells, mu), lower, upper)


def moments(cells: Floats, mu: Floats, theta: Floats | float = 0.0) -> Moments:
    """The exact moments of d at this θ, summed outward from the mode."""
    mode, log_mode = _mode(cells, mu, theta)
    plus, minus = _sides(cells + mode * mu, mu)
    odds = np.exp(np.broadcast_to(theta, mode.shape))
    up, down = _tail_sums(plus, minus, odds), _tail_sums(minus, plus, 1 / odds)
    mass = 1 + up[0] + down[0]
    drift = (up[1] - down[1]) / mass
    return Moments(log_mode + np.log(mass), mode + drift, (up[2] + down[2]) / mass - drift**2)


def log_p_value(cells: Floats, mu: Floats) -> LogP:
    """ln of twice the smaller tail at d = 0, at most 0."""
    if len(cells) == 4:
        log_mass, upward = -_log_chance_of_pair(cells), cells[0] * cells[3] > cells[1] * cells[2]
    else:
        log_mass, mean, _ = moments(cells, mu)
        upward = mean < 0
    plus, minus = _sides(cells, mu)
    beyond = _tail_sums(np.where(upward, plus, minus), np.where(upward, minus, plus))[0]
    outer = np.log1p(beyond) - log_mass
    inner = np.log1p(-beyond * np.exp(-log_mass))
    log_p: LogP = np.minimum(np.minimum(outer, inner) + math.log(2), 0.0)
    return log_p


def log_p_bound(cells: Floats, mu: Floats) -> LogP:
    """A lower bound on ``log_p_value`` that sums no tail.

    p is at least P(d = 0), and no table is more probable than the mode, which lies within one step
    of the fit.
    """
    if len(cells) == 4:
        return _log_chance_of_pair(cells)
    low, high = line.ends(cells, mu)
    mode, log_mode = _mode(cells, mu, 0.0)
    plus, minus = _sides(cells + mode * mu, mu)
    step = np.maximum((minus / (plus + 1)).prod(0), (plus / (minus + 1)).prod(0))
    bound: LogP = -log_mode - np.log(np.maximum(step, 1.0) * (high - low + 1))
    return bound


def fisher_log_p(
    hits: Counts, count: Counts, positives: Margin, total: Margin, alternative: Alternative
) -> LogP:
    """Fisher's exact test of drawing ``hits`` of the ``positives`` in ``count`` of ``total`` rows.

    Two-sided sums the tables that are no more probable than the observed one.
    """
    hits, count = hits.astype(np.float64), count.astype(np.float64)
    mode = np.floor((count + 1) * (positives + 1) / (total + 2))
    upward = hits >= mode
    if alternative == "two-sided":
        opposite = _opposite(hits, count, mode, positives, total)
        tails = np.logaddexp(
            _log_tail(hits, count, positives, total, upward),
            _log_tail(opposite, count, positives, total, ~upward),
        )
        log_p: LogP = np.minimum(tails, 0.0)
        return log_p
    # A tail that holds the mode is the complement of one that runs away from it.
    greater = alternative == "greater"
    direct = upward == greater
    start = np.where(direct, hits, hits - 1 if greater else hits + 1)
    tail = np.minimum(_log_tail(start, count, positives, total, upward), 0.0)
    with np.errstate(divide="ignore"):
        return np.where(direct, tail, np.log1p(-np.exp(tail)))


def log_choose(n: Counts | int, k: Counts) -> Floats:
    """ln C(n, k), and -∞ where k is out of range."""
    n, valid = np.asarray(n), (k >= 0) & (k <= n)
    k = np.clip(k, 0, n)
    return np.where(valid, log_factorial(n) - log_factorial(k) - log_factorial(n - k), -np.inf)


def _log_chance_of_pair(cells: Floats) -> LogP:
    """ln P(d = 0) in a table of four cells, which is hypergeometric."""
    # The two items go in one order, so that equal tables tie to the last digit.
    neither, first, second, both = cells[0], cells[1:3].min(0), cells[1:3].max(0), cells[3]
    margins = neither + first, first + both, second + both, neither + second
    log_chance: LogP = -log_factorial(margins[0] + margins[2])
    for margin, cell in zip(margins, (neither, first, second, both), strict=True):
        log_chance += log_factorial(margin) - log_factorial(cell)
    return np.minimum(log_chance, 0.0)


def _log_pmf(hits: Counts, count: Counts, positives: Margin, total: Margin) -> LogP:
    ways = log_choose(positives, hits) + log_choose(total - positives, count - hits)
    log_pmf: LogP = ways - log_choose(total, count)
    return log_pmf


def _log_tail(hits: Counts, count: Counts, positives: Margin, total: Margin, upward: Mask) -> LogP:
    """ln P(``hits`` or further), for tails that run away from the mode."""
    plus = np.maximum(np.stack([hits, total - positives - count + hits]), 0)
    minus = np.maximum(np.stack([positives - hits, count - hits]), 0)
    beyond = _tail_sums(np.where(upward, plus, minus), np.where(upward, minus, plus))[0]
    log_tail: LogP = _log_pmf(hits, count, positives, total) + np.log1p(beyond)
    return log_tail


def _opposite(
    hits: Counts, count: Counts, mode: Floats, positives: Margin, total: Margin
) -> Floats:
    """The value nearest to the mode, on its other side, that is no more probable than ``hits``."""
    ceiling = _log_pmf(hits, count, positives, total) + _TIE
    inner, outer = np.where(hits >= mode, mode, mode - 1), np.where(hits >= mode, -1, count + 1)
    while (apart := np.abs(outer - inner) > 1).any():
        middle = (inner + outer) // 2
        rare = _log_pmf(middle, count, positives, total) <= ceiling
        inner, outer = np.where(apart & ~rare, middle, inner), np.where(apart & rare, middle, outer)
    return outer


def _mode(cells: Floats, mu: Floats, theta: Floats | float) -> tuple[Floats, Floats]:
    """A d within one step of the mode, and ln of its weight relative to d = 0."""
    mode = np.round(line.point_at(cells, mu, theta).shift)
    return mode, (log_factorial(cells) - log_factorial(cells + mode * mu)).sum(0) + theta * mode


def _sides(cells: Floats, mu: Floats) -> tuple[Floats, Floats]:
    return cells[mu[:, 0] > 0], cells[mu[:, 0] < 0]


def _tail_sums(growing: Floats, shrinking: Floats, odds: Floats | None = None) -> Floats:
    """Σ t, Σ j·t and Σ j²·t over the steps j ≥ 1, where t is a table's weight relative to j = 0."""
    sums = np.zeros((3, growing.shape[1]))
    active = np.flatnonzero(shrinking.min(0) > 0)
    last, taken = np.ones(len(active)), 0
    while len(active):
        width = min(max(taken // 2, 8), max(_TERMS_AT_ONCE // len(active), 2))
        steps = np.arange(taken + 1.0, taken + width + 1)[:, None]
        terms = np.ones((width, 1)) * (np.ones(len(active)) if odds is None else odds[active])
        cell = np.empty_like(terms)
        for grows, shrinks in zip(growing, shrinking, strict=True):
            # A cell that runs out gives a factor of 0, and so do all the later steps' products.
            terms *= np.subtract(shrinks[active] + 1, steps, out=cell)
            terms /= np.add(grows[active], steps, out=cell)
        terms[0] *= last
        np.cumprod(terms, axis=0, out=terms)
        sums[:, active] += np.hstack([np.ones_like(steps), steps, steps**2]).T @ terms
        going = terms[-1] > 1e-17 * (1 + sums[0, active])
        active, last, taken = active[going], terms[-1, going], taken + width
    return sums
