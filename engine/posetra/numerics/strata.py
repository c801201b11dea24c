"""One common θ across strata, by the likelihood that is conditional on every stratum's margins.

Given its margins, a stratum n + dμ has probability proportional to e^(θd) / Π(n + dμ)!, whatever
its size. So the estimate has no bias in tiny strata, where fitting each one's margins has.
"""

import math
from typing import NamedTuple

import numpy as np

from posetra.numerics import exact
from posetra.numerics.arrays import Floats, Ids, Mask, Offsets
from posetra.numerics.compiled import lean
from posetra.numerics.roots import find_roots

SCORE_TEST_BELOW = 1.5
"""Nearer to the mean than this z, the score test is accurate and the saddlepoint is not."""

_THETA_BOUND = 200.0
_PRECISE, _ROUGH = 1e-15, 1e-3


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
    half = cells.shape[1] // 2

    def step(stratum: int, side: int, distance: int) -> float:
        """The weight of d = side·(distance + 1) over that of side·distance, at θ = 0."""
        growing, ratio = 0 if side > 0 else half, 1.0
        for j in range(half):
            shrinking = cells[stratum, half - growing + j] - distance
            ratio *= max(shrinking, 0.0) / (cells[stratum, growing + j] + distance + 1)
        return ratio

    for place in range(len(tables)):
        tilt = math.exp(theta[place])
        for stratum in range(starts[tables[place]], starts[tables[place] + 1]):
            up = odds[stratum] * tilt
            down = 1 / up
            # Find the mode by doubling and halving.
            side, rate = (1, up) if step(stratum, 1, 0) * up > 1 else (-1, down)
            distance, stride = 0, 1
            while step(stratum, side, distance + stride - 1) * rate > 1:
                distance, stride = distance + stride, 2 * stride
            while stride > 1:
                stride //= 2
                if step(stratum, side, distance + stride - 1) * rate > 1:
                    distance += stride
            mode = side * distance
            mass, first, second = 1.0, 0.0, 0.0
            for way in (1, -1):
                term, taken = 1.0, 0
                while term > tolerance * (mass - 1):
                    term *= step(stratum, way, way * mode + taken) * (up if way > 0 else down)
                    taken += 1
                    mass += term
                    first += way * taken * term
                    second += taken * taken * term
            drift = first / mass
            found[1, place] += mode + drift
            found[2, place] += second / mass - drift * drift
            if tolerance < _ROUGH:
                found[0, place] += math.log(mass)
                if distance > 8:
                    found[0, place] += mode * math.log(up)
                    for j in range(2 * half):
                        count = cells[stratum, j] + 1
                        moved = count + (mode if j < half else -mode)
                        found[0, place] += math.lgamma(count) - math.lgamma(moved)
                else:
                    for taken in range(distance):
                        found[0, place] += math.log(step(stratum, side, taken) * rate)
