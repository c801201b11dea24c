"""Which labels are stated to be stronger than which, and the tiers that follow."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import TypeAlias

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Mask, run_starts
from posetra.ranking.leaderboard.model import Promise

_CHEAP_DIFFERENCES = 10_000_000
_MOST_DIFFERENCES = 400_000_000
_MOST_DRAWS = 20_000
_LEAST_TAIL = 100
"""At least this many draws lie beyond a critical value."""

Chance: TypeAlias = Callable[[int, Mask, Ids], Floats]
"""From a label a, a mask of labels b and some draws: the (b, draws) values of z[a, b] by chance."""


def stated(
    z: Floats,
    tested: Mask,
    promise: Promise,
    growth: Floats,
    simulate: Callable[[int], Chance] | None,
    *,
    normal: bool = True,
) -> Mask:
    """[a, b]: a ≻ b, by the step-down test of Romano and Wolf on the standardised differences.

    Each step states the differences that pass the 1 - α quantile of the largest one not yet stated.
    ``simulate`` makes the draws behind that quantile. Without it, or with too many labels to draw,
    ``bound`` serves, which is Holm's method. If z is ``normal``, what passes the bound needs no
    draws. ``growth`` is for live boards: see ``bound``.
    """
    draws = min(_CHEAP_DIFFERENCES // z.size, _MOST_DRAWS)
    draws = max(draws, math.ceil(_LEAST_TAIL / promise.alpha))
    if promise.live or draws * max(z.size, 200) > _MOST_DIFFERENCES:
        simulate = None
    if promise.per_pair:
        critical = bound(2, promise, growth)
        if simulate and not normal:
            critical = _own_quantiles(simulate(draws), len(z), draws, promise.alpha / 2)
        return closed(tested & (z > critical))

    largest, better = None, np.zeros_like(tested)
    while (remaining := tested & ~better).any():
        passing = np.zeros_like(tested)
        if normal or not simulate:
            passing = remaining & (z > bound(int(remaining.sum()), promise, growth))
        if simulate and not passing.any() and z[remaining].max() > _normal(promise.alpha):
            largest = largest or _Largest(simulate(draws), draws)
            passing = remaining & (z > largest.quantile(remaining, promise.alpha))
        if not passing.any():
            break
        better |= passing
    return closed(better)


def bound(hypotheses: int, promise: Promise, growth: Floats) -> Floats:
    """The z that a difference must pass among this many, by Bonferroni's inequality.

    On a live board it is the boundary of a normal mixture (Robbins, 1970), which a true null
    crosses with chance α / hypotheses however often one looks. ``growth`` is each difference's
    information over the mixture's, which is fixed before the first look.
    """
    level = promise.alpha / (2 if promise.per_pair else hypotheses)
    if not promise.live:
        return np.full(growth.shape, _normal(level))
    growth = np.clip(growth, 1e-12, 1e30)
    squared = (1 + 1 / growth) * (np.log1p(growth) - 2 * math.log(min(2 * level, 1)))
    boundary: Floats = np.sqrt(squared)
    return boundary


def shortfall(z: Floats, open_pairs: Mask, promise: Promise, growth: Floats) -> Floats:
    """[a, b]: how many times the present information would bring z to its bound."""
    critical = bound(max(int(open_pairs.sum()), 2), promise, growth)
    times: Floats = (critical / np.maximum(np.abs(z), 1e-9)) ** 2
    return times


def _normal(level: float) -> float:
    """The z with this chance beyond it. The floor keeps a large α from stating both directions."""
    return max(-NormalDist().inv_cdf(level), 0)


class _Largest:
    """The largest standardised difference in each of many draws."""

    def __init__(self, chance: Chance, draws: int) -> None:
        self.chance = chance
        self.largest = np.full(draws, np.inf)

    def quantile(self, pairs: Mask, alpha: float) -> float:
        """Its 1 - α quantile over these pairs [a, b].

        Each call must have fewer pairs than the last. A draw's earlier value is then an upper
        bound, which is left as it is where it lies far below the quantile.
        """
        lowest = np.quantile(self.largest, max(1 - 6 * alpha, 0), method="lower")
        chosen = np.flatnonzero(self.largest >= lowest)
        largest = np.full(len(chosen), -np.inf)
        for a in np.flatnonzero(pairs.any(1)):
            np.maximum(largest, self.chance(int(a), pairs[a], chosen).max(0), out=largest)
        self.largest[chosen] = largest
        return float(_critical(self.largest, alpha))


def _own_quantiles(chance: Chance, labels: int, draws: int, alpha: float) -> Floats:
    """[a, b]: the critical value of that pair alone."""
    everyone, every_draw = np.ones(labels, dtype=bool), np.arange(draws)
    return np.array([_critical(chance(a, everyone, every_draw), alpha) for a in range(labels)])


def _critical(draws: Floats, alpha: float) -> Floats:
    """The 1 - α quantile along the last axis, one standard error high for the luck of the draws."""
    level = min(1 - alpha + math.sqrt(alpha * (1 - alpha) / draws.shape[-1]), 1)
    quantile: Floats = np.quantile(draws, level, axis=-1, method="higher")
    # With few units a draw can equal the data, and rounding must not let the data pass it.
    return np.maximum(quantile, 0) * (1 + 1e-5)


def normal_draws(covariance: Floats, order: Ids, draws: int, seed: int) -> Floats:
    """(variables, draws) of a centred normal, dealt out in an ``order`` that ignores names."""
    normal = np.random.default_rng(seed).standard_normal((len(covariance), draws))
    # The symmetric root is unique, so the draws do not depend on the linear algebra library.
    values, vectors = np.linalg.eigh(covariance)
    root = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
    drawn: Floats = (root[:, order] @ normal).astype(np.float32)
    return drawn


def closed(better: Mask) -> Mask:
    """With a ≻ c wherever a ≻ b ≻ c, which is true if they are."""
    while True:
        steps = better.astype(np.float32)
        longer = better | (steps @ steps > 0)
        if (longer == better).all():
            return better
        better = longer


def tiers(better: Mask, place: Ids, component: Ids) -> Ids:
    """For labels in the board's order: a tier ends above a place that one of its labels beats.

    So no two labels of a tier are ordered. Each connected set starts again from 1.
    """
    tier = np.ones(len(place), dtype=np.int64)
    starts, top = np.flatnonzero(run_starts(place)), 0
    for start, stop in zip(starts[1:], [*starts[2:], len(place)], strict=False):
        if component[start] != component[start - 1]:
            top = start
        elif better[top:start, start:stop].any():
            top, tier[start:stop] = start, tier[start - 1] + 1
        else:
            tier[start:stop] = tier[start - 1]
    return tier
