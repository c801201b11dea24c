"""One common θ across strata, by the likelihood that is conditional on every stratum's margins.

Given its margins, a stratum n + dμ has probability proportional to e^(θd) / Π(n + dμ)!, whatever
its size. So the estimate has no bias in tiny strata, where fitting each one's margins has.
"""

import math
from typing import NamedTuple

import numpy as np

from posetra.numerics import exact
from posetra.numerics.arrays import Floats, Ids, Mask, Offsets
from posetra.numerics.compiled import inner, lean
from posetra.numerics.roots import find_roots

SCORE_TEST_BELOW = 1.5
"""Nearer to the mean than this z, the score test is accurate and the saddlepoint is not."""

_THETA_BOUND = 200.0
_PRECISE, _ROUGH = 1e-15, 1e-4
_SMALL_CORRECTION = 0.02
"""Up to this size, the first correction to a fitted table's moments is the only one needed."""


class Strata(NamedTuple):
    """Some tables, each in any number of strata whose margins leave it some freedom."""

    cells: Floats
    """(strata, 2^k), with the columns of ``column_order``."""
    starts: Offsets
    """Where each table's strata start."""
    odds: Floats
    """e to the power of the θ that each stratum has under the null hypothesis."""

    @property
    def testable(self) -> Mask:
        """Whether a table has any stratum."""
        return np.diff(self.starts) > 0

    def moments(self, tables: Ids | None = None, theta: Floats | None = None) -> exact.Moments:
        """The distribution of each table's total d, at ``theta`` beyond the null hypothesis."""
        tables = np.arange(len(self.starts) - 1) if tables is None else tables
        theta = np.zeros(len(tables)) if theta is None else np.ascontiguousarray(theta)
        return exact.Moments(*_moments(self, tables, theta, _PRECISE))

    def rough_moments(self) -> tuple[Floats, Floats]:
        """The mean and variance under the null hypothesis, to about a percent."""
        tables = np.arange(len(self.starts) - 1)
        _, mean, variance = _moments(self, tables, np.zeros(len(tables)), _ROUGH)
        return mean, variance


def column_order(size: int) -> Ids:
    """The column of each cell: those of sign + fill the first half."""
    return np.argsort(np.argsort(-exact.signs(size)[:, 0], kind="stable"))


def score_z(mean: Floats, variance: Floats) -> Floats:
    """The score test's |z|, with a continuity correction."""
    z: Floats = np.maximum(np.abs(mean) - 0.5, 0) / np.sqrt(np.maximum(variance, 1e-300))
    return z


def z_value(strata: Strata, null: exact.Moments) -> Floats:
    """The z whose normal tail is the smaller tail of each table's total count.

    That is the saddlepoint approximation, with a continuity correction, to the strata's exact
    distributions. ``null`` is ``strata.moments()``.
    """
    z = score_z(null.mean, null.variance)
    far = np.flatnonzero(z > SCORE_TEST_BELOW)
    half_step = np.sign(null.mean[far]) / 2
    start = rough_theta(half_step - null.mean[far], null.variance[far])
    tilt = _theta_with_mean(strata, far, half_step, start, tolerance=1e-4)
    tilted = strata.moments(far, tilt)
    root = np.sqrt(2 * (tilt * half_step - tilted.log_mass + null.log_mass[far]))
    wald = 2 * np.sinh(np.abs(tilt) / 2) * np.sqrt(tilted.variance)
    z[far] = root + np.log(wald / root) / root
    return z


def estimate(strata: Strata, level: float) -> exact.Estimate:
    """θ, its cut at ``level`` = -ln β, and the fit at θ = 0. An untestable table gets NaN."""
    tables, half = np.flatnonzero(strata.testable), strata.cells.shape[1] // 2
    can_fall, can_rise = (
        np.logical_or.reduceat(side.min(1) > 0, strata.starts[tables])
        for side in (strata.cells[:, :half], strata.cells[:, half:])
    )
    null, inside = strata.moments(tables), can_fall & can_rise
    theta = np.where(can_rise, -np.inf, np.inf)
    start = rough_theta(-null.mean, null.variance)[inside]
    theta[inside] = _theta_with_mean(strata, tables[inside], np.zeros(len(start)), start)
    best = strata.moments(tables, np.where(inside, theta, 0.0))
    least = np.where(inside, best.log_mass, 0.0)
    lower, upper = theta, theta
    if level > 0:
        width = np.sqrt(2 * level / np.maximum(best.variance, 0.1))
        lower, upper = (_end(strata, tables, side, theta, width, least + level) for side in (-1, 1))
    found = np.full((5, len(strata.starts) - 1), np.nan)
    found[:, tables] = null.mean, np.maximum(null.log_mass - least, 0.0), theta, lower, upper
    return exact.Estimate(*found)


def rough_theta(excess: Floats, variance: Floats) -> Floats:
    """The one-step estimate excess / variance, tamed where that would overshoot."""
    theta: Floats = np.arcsinh(excess / np.maximum(variance, 1e-12))
    return theta


def _theta_with_mean(
    strata: Strata, tables: Ids, mean: Floats, start: Floats, tolerance: float = 1e-7
) -> Floats:
    def gap(theta: Floats, own: Ids, target: Floats) -> tuple[Floats, Floats]:
        tilted = strata.moments(own, theta)
        return tilted.mean - target, tilted.variance

    bound = np.full(len(tables), _THETA_BOUND)
    return find_roots(gap, -bound, bound, start, tables, mean, tolerance=tolerance)


def _end(
    strata: Strata, tables: Ids, side: int, theta: Floats, width: Floats, ceiling: Floats
) -> Floats:
    """The θ below (``side`` -1) or above (+1) the estimate at which -ln P(d = 0) is ``ceiling``."""

    def gap(at: Floats, own: Ids, target: Floats) -> tuple[Floats, Floats]:
        tilted = strata.moments(own, side * at)
        return tilted.log_mass - target, side * tilted.mean

    end = np.full(len(theta), np.inf)
    bounded = (side * theta < np.inf) & np.isfinite(ceiling)
    best = side * theta[bounded]
    start = np.where(np.isfinite(best), best + width[bounded], 0.0)
    low, high = np.maximum(best, -_THETA_BOUND), np.full(len(best), _THETA_BOUND)
    end[bounded] = find_roots(
        gap, low, high, start, tables[bounded], ceiling[bounded], tolerance=1e-7
    )
    return np.asarray(side * end)


def _moments(strata: Strata, tables: Ids, theta: Floats, tolerance: float) -> Floats:
    """``exact.moments`` added up over each table's strata. A rough sum leaves out the mass."""
    found = np.zeros((3, len(tables)))
    _add_moments(*strata, tables, theta, tolerance, found)
    return found


@lean
def _add_moments(
    cells: Floats,
    starts: Offsets,
    odds: Floats,
    tables: Ids,
    theta: Floats,
    tolerance: float,
    found: Floats,
) -> None:
    for place in range(len(tables)):
        tilt, log_mass, mean, variance = math.exp(theta[place]), 0.0, 0.0, 0.0
        for stratum in range(starts[tables[place]], starts[tables[place] + 1]):
            own, up, moments = cells[stratum], odds[stratum] * tilt, (0.0, 0.0, -1.0)
            if tolerance >= _ROUGH:
                moments = _fitted_moments(own, up)
            if moments[2] < 0:
                moments = _summed_moments(own, up, tolerance)
            log_mass, mean, variance = (
                log_mass + moments[0],
                mean + moments[1],
                variance + moments[2],
            )
        found[0, place], found[1, place], found[2, place] = log_mass, mean, variance


@inner
def _fitted_moments(cells: Floats, odds: float) -> tuple[float, float, float]:
    """One stratum's moments without a sum, or a variance of -1 where that would be too rough.

    Let P(d) be the product of the cells that grow with d, and Q(d) that of the others, times the
    odds. P and Q have the same mean. So d is about where they meet, up to a correction for their
    curvature, which vanishes if only one cell on each side is small.
    """
    half, d = len(cells) // 2, 0.0
    for _ in range(8):
        p, q, is_inside = 1.0, odds, True
        p_slope = p_curve = q_slope = q_curve = 0.0
        for j in range(half):
            grown, shrunk = cells[j] + d, cells[np.uint64(half + j)] - d
            p_curve, p_slope, p = p_curve * grown + p_slope, p_slope * grown + p, p * grown
            q_curve, q_slope, q = q_curve * shrunk + q_slope, q_slope * shrunk + q, q * shrunk
            is_inside &= (grown >= 0) & (shrunk >= 0)
        inverse = 1 / (p_slope + q_slope)
        step, bend = (q - p) * inverse, (p_curve + q_curve) * inverse
        d, variance = d + step, (p + step * p_slope) * inverse
        if is_inside and abs(step) * bend < 1e-2 and step * step * bend < 1e-4 * variance:
            if bend > _SMALL_CORRECTION:
                break
            return 0.0, d + variance * (q_curve - p_curve) * inverse, variance
    return 0.0, 0.0, -1.0


@inner
def _summed_moments(cells: Floats, odds: float, tolerance: float) -> tuple[float, float, float]:
    """One stratum's moments, summed outward from the mode, which doubling and halving find."""
    side = 1 if _step(cells, odds, 1, 0.0) > 1 else -1
    distance, stride, is_doubling = 0, 1, True
    while stride:
        if _step(cells, odds, side, distance + stride - 1.0) > 1:
            distance += stride
        else:
            is_doubling = False
        stride = 2 * stride if is_doubling else stride // 2
    mode, mass, first, second = side * distance, 1.0, 0.0, 0.0
    for way in (1, -1):
        term, taken = 1.0, 0.0
        while term > tolerance * (mass - 1):
            term *= _step(cells, odds, way, way * mode + taken)
            taken += 1
            mass += term
            first += way * taken * term
            second += taken * taken * term
    log_mass, drift = 0.0, first / mass
    if tolerance < _ROUGH and distance > 8:
        log_mass = math.log(mass) + mode * math.log(odds)
        for j in range(len(cells)):
            moved = cells[j] + (mode if 2 * j < len(cells) else -mode)
            log_mass += math.lgamma(cells[j] + 1) - math.lgamma(moved + 1)
    elif tolerance < _ROUGH:
        log_mass = math.log(mass)
        for below in range(distance):
            log_mass += math.log(_step(cells, odds, side, 1.0 * below))
    return log_mass, mode + drift, second / mass - drift * drift


@inner
def _step(cells: Floats, odds: float, side: int, distance: float) -> float:
    """The weight of d = side·(distance + 1) over that of side·distance."""
    half = len(cells) // 2
    growing, ratio = (0, odds) if side > 0 else (half, 1 / odds)
    for j in range(half):
        shrunk = cells[np.uint64(half - growing + j)] - distance
        ratio *= (shrunk if shrunk > 0 else 0.0) / (cells[np.uint64(growing + j)] + distance + 1)
    return ratio
