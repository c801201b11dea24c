"""Testing that θ is the same at every level. Arrays have the shape (levels, itemsets).

The statistic is the likelihood ratio: the least, over a common θ, of the sum of what each level's
G rises by when its own θ is moved there. A level's curve of G is rebuilt from its intervals.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from posetra.numerics.arrays import Counts, Floats, LogP
from posetra.numerics.pvalues import chi2_log_tail

Curves: TypeAlias = Callable[[Floats], Floats]
"""From a θ for each itemset to each level's G there. It is 0 for a level that says nothing."""

_THETA_BOUND = 30.0
_ENOUGH_FOR_SCORES = 30


class Interval(NamedTuple):
    """Each level's θ, and the ends at which its G has risen by ``g``. NaN if it says nothing."""

    theta: Floats
    lower: Floats
    upper: Floats
    g: float


def profile_curves(near: Interval, far: Interval) -> Curves:
    """On each side, the power of the distance that passes through two profile intervals' ends.

    Where θ is infinite, G is exponential, and the parabola that touches it at the far end is used.
    Past the far end no curve is steeper than a parabola.
    """
    centre = np.where(far.theta == -np.inf, far.upper - 2, far.theta)
    centre = np.where(far.theta == np.inf, far.lower + 2, centre)

    def curves(theta: Floats) -> Floats:
        above = theta > centre
        with np.errstate(divide="ignore", invalid="ignore"):
            reach = np.abs(np.where(above, far.upper, far.lower) - centre)
            part = np.abs(np.where(above, near.upper, near.lower) - centre) / reach
            power = np.where(np.isfinite(far.theta), np.log(near.g / far.g) / np.log(part), 2.0)
            distance = np.abs(theta - centre) / reach
            power = np.where(distance > 1, np.minimum(power, 2), power)
            g: Floats = np.nan_to_num(far.g * distance**power)
        return g

    return curves


def clustered_curves(interval: Interval) -> Curves:
    """The curves of estimates with a clustered variance.

    A parabola is too steep below an estimate that rests on few events. There G is that of a
    Poisson count with the same variance.
    """

    def curves(theta: Floats) -> Floats:
        distance = theta - interval.theta
        with np.errstate(invalid="ignore"):  # A level with an infinite θ has no curve, and adds 0.
            reach = np.where(distance > 0, interval.upper, interval.lower) - interval.theta
            shape = np.minimum(distance**2, 2 * (np.expm1(distance) - distance))
            g: Floats = np.nan_to_num(interval.g * shape / reach**2)
        return g

    return curves


def least_total(curves: Curves, itemsets: int) -> Floats:
    """The statistic, by ternary search: the curves are convex."""
    low, high = np.full(itemsets, -_THETA_BOUND), np.full(itemsets, _THETA_BOUND)
    for _ in range(50):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        rising = curves(left).sum(0) < curves(right).sum(0)
        low, high = np.where(rising, low, left), np.where(rising, right, high)
    total: Floats = curves((low + high) / 2).sum(0)
    return total


def log_p_of(statistic: Floats, levels: Counts) -> LogP:
    """The χ² tail for each itemset's number of levels that say something. NaN for under two."""
    log_p = np.full(len(statistic), np.nan)
    for number in np.unique(levels[levels > 1]):
        log_p[levels == number] = chi2_log_tail(statistic[levels == number], number - 1)
    return log_p


@dataclass(frozen=True)
class Rough:
    """Sums over the levels, from which a cheap statistic picks the itemsets to test in full."""

    sums: Floats

    @classmethod
    def of(cls, count: Counts, expected: Floats, variance: Floats) -> Self:
        """One level, from its counts and their means and variances at θ = 0."""
        tells = (variance > 1e-9) & (expected > 0)
        count, expected, variance = (np.where(tells, x, 0.0) for x in (count, expected, variance))
        with np.errstate(divide="ignore", invalid="ignore"):
            parts = count * np.log(count / expected), (count - expected) ** 2 / variance
        return cls(np.stack([tells, count, expected, variance, *np.nan_to_num(parts)]))

    def __add__(self, other: Self) -> Self:
        return type(self)(self.sums + other.sums)

    @property
    def levels(self) -> Counts:
        """How many levels say something of each itemset."""
        levels: Counts = self.sums[0].astype(np.int64)
        return levels

    def statistic(self) -> Floats:
        """The larger of two: one for count / expected, and one for the one-step estimate of θ.

        The first suits rare itemsets, and the second those whose count is near its greatest.
        """
        _, count, expected, variance, log_ratios, squares = self.sums
        with np.errstate(divide="ignore", invalid="ignore"):
            poisson = 2 * (log_ratios - count * np.log(count / expected))
            poisson *= np.maximum(expected / variance, 1)
            scores = np.where(
                count < _ENOUGH_FOR_SCORES, 0, squares - (count - expected) ** 2 / variance
            )
        statistic: Floats = np.nan_to_num(np.fmax(poisson, scores))
        return statistic
