"""The Kullback-Leibler divergence along a line of tables, r(δ) = n + δ·μ with Σμ = 0.

``cells`` holds n, one column a line. ``mu`` has the same shape, or one column that all lines share;
a cell with μ = 0 is padding. Along a line θ = Σ μ ln r rises from -∞ to +∞, and the *divergence* is
Σ n ln(n / r), which is N·KL.

A solution can lie closer to an end of its line than a double can tell. So the unknown is always the
logarithm of the distance to the nearer end, and the cells that vanish there stay logarithms.
"""

from typing import NamedTuple

import numpy as np

from posetra.numerics.arrays import Floats, Mask, Offsets, owners, spans
from posetra.numerics.roots import find_roots


class Point(NamedTuple):
    """One point of each line."""

    shift: Floats
    """δ."""
    divergence: Floats
    variance: Floats
    """dδ/dθ, which is 1 / Σ(μ² / r)."""


def ends(cells: Floats, mu: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest δ that leave no cell negative."""
    with np.errstate(divide="ignore", invalid="ignore"):
        room = cells / np.abs(mu)
    return -np.where(mu > 0, room, np.inf).min(0), np.where(mu < 0, room, np.inf).min(0)


def theta_of(cells: Floats, mu: Floats) -> Floats:
    """Σ μ ln n: infinite with a zero cell, and NaN with zero cells of both signs."""
    with np.errstate(divide="ignore", invalid="ignore"):
        theta: Floats = np.where(mu != 0, mu * np.log(cells), 0.0).sum(0)
    return theta


def point_at(cells: Floats, mu: Floats, theta: Floats | float = 0.0) -> Point:
    """The point of each line that has this θ. A line that is a single point stays there."""
    low, high = ends(cells, mu)
    point = Point(*np.zeros((3, cells.shape[1])))
    live = np.flatnonzero(high > low)
    target = np.broadcast_to(theta, low.shape)[live]
    mu = np.broadcast_to(mu, cells.shape).take(live, 1)
    cells, low, high = np.where(mu != 0, cells.take(live, 1), 1.0), low[live], high[live]

    # Turn round the lines whose solution is in the upper half: now the lower end is the nearer.
    excess = theta_of(cells + (low + high) / 2 * mu, mu) - target
    turn = np.where(excess < 0, -1.0, 1.0)
    mu, target, room = mu * turn, target * turn, np.where(excess < 0, high, -low)
    base, vanishing = _lower_end(cells, mu, room)
    weight = (mu * vanishing).sum(0)
    constant = (mu * np.log(np.where(vanishing, mu, 1.0))).sum(0) - target
    rest, base = np.where(vanishing, 0.0, mu), np.where(vanishing, 1.0, base)
    middle = np.log((high - low) / 2)
    floor = middle - np.abs(excess) / weight
    log_distance = find_roots(_theta_gap, floor, middle, middle, base, rest, weight, constant)

    distance = np.exp(log_distance)
    log_cells = np.log(np.where(vanishing, mu, base + distance * rest)) + vanishing * log_distance
    point.shift[live] = (distance - room) * turn
    point.divergence[live] = _divergence(cells, (distance - room) * mu, log_cells)
    with np.errstate(over="ignore"):
        point.variance[live] = 1 / (mu**2 * np.exp(-log_cells)).sum(0)
    return point


def cut(cells: Floats, mu: Floats, level: float) -> tuple[Floats, Floats]:
    """The least and the greatest θ of each line at which the divergence is at most ``level``."""
    if level == 0:
        return theta_of(cells, mu), theta_of(cells, mu)
    return _lower_cut(cells, mu, level), -_lower_cut(cells, -mu, level)


def ragged_divergence(cells: Floats, mu: Floats, offsets: Offsets) -> Floats:
    """The divergence at θ = 0 of lines of unequal lengths. Lines of under two cells get 0."""
    lengths = np.diff(offsets)
    divergence = np.zeros(len(lengths))
    octave = np.frexp(np.maximum(lengths - 1, 0))[1]
    for power in range(1, int(octave.max(initial=0)) + 1):
        lines = np.flatnonzero(octave == power)
        source = spans(offsets[lines], lengths[lines])
        padded = np.zeros((2, 2**power, len(lines)))
        place = spans(np.zeros_like(lines), lengths[lines]), owners(lengths[lines])
        padded[0][place], padded[1][place] = cells[source], mu[source]
        divergence[lines] = point_at(padded[0], padded[1]).divergence
    return divergence


def _lower_end(cells: Floats, mu: Floats, room: Floats) -> tuple[Floats, Mask]:
    """The cells at δ = -room, and which of them vanish there."""
    base = cells - room * mu
    vanishing = (mu > 0) & (base <= 1e-15 * cells)
    return np.where(vanishing, 0.0, base), vanishing


def _theta_gap(
    log_distance: Floats, base: Floats, mu: Floats, weight: Floats, constant: Floats
) -> tuple[Floats, Floats]:
    moved = np.exp(log_distance) * mu
    cells = base + moved
    gap = (mu * np.log(cells)).sum(0) + weight * log_distance + constant
    return gap, (mu * moved / cells).sum(0) + weight


def _divergence(cells: Floats, moved: Floats, log_cells: Floats) -> Floats:
    """Σ n ln(n / r) + r - n, whose terms are all positive, so small scores keep their digits."""
    with np.errstate(divide="ignore", invalid="ignore"):
        near = np.abs(moved) < cells / 2
        log_ratio = np.where(near, np.log1p(moved / cells), log_cells - np.log(cells))
        terms = moved - np.where(cells > 0, cells * log_ratio, 0.0)
    divergence: Floats = np.maximum(terms.sum(0), 0.0)
    return divergence


def _lower_cut(cells: Floats, mu: Floats, level: float) -> Floats:
    room = -ends(cells, mu)[0]
    theta = np.full(cells.shape[1], -np.inf)
    live = np.flatnonzero((room > 0) & np.isfinite(level))
    mu = np.broadcast_to(mu, cells.shape).take(live, 1)
    cells, room = cells.take(live, 1), room[live]
    vanishing = _lower_end(cells, mu, room)[1]
    mass = (cells * vanishing).sum(0)
    span = np.where(vanishing, 0.0, room * mu)
    share = np.divide(span, cells, out=np.zeros_like(span), where=cells > 0)

    # The unknown is the log of the share of `room` that is left. The growing cells give back at
    # most what they gain, which bounds it below; the normal approximation gives a start.
    floor = -(level + np.maximum(-span, 0).sum(0)) / mass
    start = -np.sqrt(2 * level / (mass + (span * share).sum(0))) - level / mass / 2
    log_left = find_roots(
        _level_gap,
        floor,
        np.zeros_like(floor),
        start,
        cells,
        share,
        mass,
        np.full_like(mass, level),
    )
    with np.errstate(divide="ignore"):
        logs = np.log(np.where(mu != 0, cells + np.expm1(log_left) * span, 1.0))
    theta[live] = (mu * (logs + vanishing * log_left)).sum(0)
    return theta


def _level_gap(
    log_left: Floats, cells: Floats, share: Floats, mass: Floats, level: Floats
) -> tuple[Floats, Floats]:
    change = share * np.expm1(log_left)
    gap = level + mass * log_left + (cells * np.log1p(change)).sum(0)
    return gap, mass + np.exp(log_left) * (cells * share / (1 + change)).sum(0)
