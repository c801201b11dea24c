"""Likelihood ratios in many contingency tables at once.

``tables`` is always an array of (strata, levels of the first column, …, sets). A *margin* is given
by the axes that it keeps.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from posetra.numerics.arrays import Floats
from posetra.numerics.pvalues import log_factorial

Margin: TypeAlias = tuple[int, ...]

_MOST_ROUNDS = 400
_SETTLED = 1e-4
"""A fit is done when a round changes it by less than about this much χ²."""
_TREND_ROUNDS = 40
_TINY = 1e-300


class Interaction(NamedTuple):
    """The test of each table's highest interaction. ``g / inflation`` is χ² with ``df``."""

    expected: Floats
    """The tables without that interaction, and with all the smaller ones."""
    g: Floats
    df: Floats
    inflation: Floats


class Trend(NamedTuple):
    """The one-degree test that two ordered columns rise or fall together."""

    g: Floats
    correlation: Floats
    """The correlation of the levels' positions, within strata."""


def interaction(tables: Floats) -> Interaction:
    """Test the θ that involve all the columns. With strata, those θ are common to all strata."""
    columns = tuple(range(1, tables.ndim - 1))
    smaller = list(itertools.combinations(columns, len(columns) - 1))
    expected, g = _gain(tables, [(0, *margin) for margin in smaller])
    if len(tables) > 1 and len(columns) > 2:
        # Thin strata overfit their own pairs, which inflates G. So G must also be large where the
        # strata share their pairs.
        g = np.minimum(g, _gain(tables, [*((0, column) for column in columns), *smaller])[1])
    seen = [(_sum(tables, (column,)) > 0).sum(column).ravel() for column in columns]
    df = np.prod(np.maximum(np.array(seen) - 1, 0), axis=0)
    return Interaction(expected, g, df, _sparseness(expected, df) * _thinness(tables))


def trend(tables: Floats, independent: Floats) -> Trend:
    """Test the model that tilts ``independent`` by e^(θuv), for the levels' normal scores."""
    u, v = (_centred(tables, normal_scores(_sum(tables, (axis,)), axis)) for axis in (1, 2))
    scores, rows, columns = u * v, _sum(tables, (0, 1)), _sum(tables, (0, 2))
    observed, fitted = _total(tables * scores), independent.copy()
    longest = 1 / np.maximum(np.abs(scores).max((0, 1, 2)), _TINY)
    for _ in range(_TREND_ROUNDS):
        slope = observed - _total(fitted * scores)
        own = scores - _sum(fitted * scores, (0,)) / np.maximum(_sum(fitted, (0,)), _TINY)
        step = np.clip(slope / np.maximum(_total(fitted * own**2), 1e-9), -longest, longest)
        moving = step * slope > _SETTLED
        if not moving.any():
            break
        tilted = fitted * np.exp(step * scores)
        tilted *= rows / np.maximum(_sum(tilted, (0, 1)), _TINY)
        tilted *= columns / np.maximum(_sum(tilted, (0, 2)), _TINY)
        fitted = np.where(moving, tilted, fitted)
    positions: Sequence[Floats] = np.indices(tables.shape, sparse=True)
    u, v = _centred(tables, positions[1]), _centred(tables, positions[2])
    spread = np.sqrt(_total(tables * u**2) * _total(tables * v**2))
    g = np.maximum(_deviance(tables, independent) - _deviance(tables, fitted), 0)
    return Trend(g, _total(tables * u * v) / np.maximum(spread, _TINY))


def log_chance(tables: Floats) -> Floats:
    """For pairs, ln of each table's probability under independence, given its strata's margins."""
    rows, columns, strata, cells = (
        _total(log_factorial(_sum(tables, margin))) for margin in ((0, 1), (0, 2), (0,), (0, 1, 2))
    )
    logs: Floats = np.minimum(rows + columns - strata - cells, 0)
    return logs


def normal_scores(counts: Floats, axis: int = 0) -> Floats:
    """For ordered values with these counts, the normal quantile of each one's middle row."""
    below = (counts.cumsum(axis) - counts / 2) / np.maximum(counts.sum(axis, keepdims=True), 1)
    scores: Floats = 4.91 * (below**0.14 - (1 - below) ** 0.14)  # Tukey's approximation.
    return scores


def cell_deviances(observed: Floats, expected: Floats) -> Floats:
    """Each cell's part of G."""
    ratio = np.maximum(observed, _TINY) / np.maximum(expected, 1e-100)
    parts: Floats = 2 * (observed * np.log(ratio) - observed + expected)
    return parts.clip(0)


def _gain(tables: Floats, margins: Sequence[Margin]) -> tuple[Floats, Floats]:
    """The fit to these margins, and the G of adding the margin of all the columns to them."""
    expected, deviance, doubt = _fit(tables, margins)
    if len(tables) > 1:
        deviance -= _fit(tables, [*margins, tuple(range(1, tables.ndim - 1))])[1]
    return expected, np.maximum(deviance - doubt, 0)


def _fit(tables: Floats, margins: Sequence[Margin]) -> tuple[Floats, Floats, Floats]:
    """Iterative proportional fitting: the fits, their deviances, and how far those may yet fall.

    Where the limit has a zero that no margin shows, the deviance falls only as 1 / rounds. What is
    left of that fall is then what the second half of the rounds achieved, and we allow twice that.
    """
    result, doubt = np.empty_like(tables), np.zeros(tables.shape[-1])
    fitted, active = np.ones_like(tables), np.arange(tables.shape[-1])
    targets = [_sum(tables, margin) for margin in margins]
    for done in range(_MOST_ROUNDS):
        change = np.zeros(len(active))
        for margin, target in zip(margins, targets, strict=True):
            current = _sum(fitted, margin)
            factor = target / np.maximum(current, _TINY)
            change += _total((target - current) * (factor - 1))
            fitted *= factor
        if done == _MOST_ROUNDS // 2:
            doubt[active] = _deviance(tables[..., active], fitted)
        if (settled := change < _SETTLED / (done + 1) ** 2).any():
            result[..., active[settled]], doubt[active[settled]] = fitted[..., settled], 0.0
            active, fitted = active[~settled], fitted.compress(~settled, -1)
            targets = [target.compress(~settled, -1) for target in targets]
        if not len(active):
            break
    result[..., active] = fitted
    deviance = _deviance(tables, result)
    return result, deviance, 2 * np.maximum(doubt - deviance, 0)


def _sparseness(expected: Floats, df: Floats) -> Floats:
    """Williams's correction: the mean of G over its degrees of freedom.

    It adds up the excess of each cell's deviance over 1, less that of the margins that were fitted.
    Williams takes 1 / 6m for an expected count m. The exact excess stays bounded as m falls, so one
    rare value does not wipe out the evidence of the others.
    """
    columns = range(1, expected.ndim - 1)
    excess = np.zeros(expected.shape[-1])
    for size in range(len(columns) + 1):
        for margin in itertools.combinations(columns, size):
            own = _total(_poisson_excess(_sum(expected, margin)))
            excess += (-1) ** (len(columns) - size) * own
    return 1 + np.maximum(excess, 0) / np.maximum(df, 1)


def _poisson_excess(means: Floats) -> Floats:
    """By how much the mean deviance of a Poisson count exceeds 1, or 0 where it does not."""
    large = np.maximum(means, 20)
    small = np.interp(means, *_excess_of_small_means())
    excess: Floats = np.where(means < 20, small, (1 + 1 / large) / (6 * large))
    return excess


@functools.cache
def _excess_of_small_means() -> tuple[Floats, Floats]:
    means, counts = np.arange(1, 201)[:, None] / 10, np.arange(80)
    chances = np.exp(counts * np.log(means) - means - log_factorial(counts))
    return means[:, 0], ((chances * cell_deviances(counts, means)).sum(1) - 1).clip(0)


def _thinness(tables: Floats) -> Floats:
    """The factor by which fitting each stratum's own margins inflates G: 2 for matched pairs."""
    rows = _sum(tables, (0,))
    if len(tables) == 1:
        return np.ones(tables.shape[-1])
    spent = tables.ndim - 3
    factor: Floats = _total(rows * (rows > 1)) / _total((rows - spent).clip(0)).clip(1)
    return factor.clip(1)


def _centred(tables: Floats, scores: Floats) -> Floats:
    """The scores of one column's levels, less their mean in each stratum."""
    centred: Floats = scores - _sum(tables * scores, (0,)) / np.maximum(_sum(tables, (0,)), 1)
    return centred


def _deviance(tables: Floats, fitted: Floats) -> Floats:
    return _total(cell_deviances(tables, fitted))


def _sum(tables: Floats, margin: Margin) -> Floats:
    others = tuple(axis for axis in range(tables.ndim - 1) if axis not in margin)
    sums: Floats = tables.sum(others, keepdims=True)
    return sums


def _total(tables: Floats) -> Floats:
    return _sum(tables, ()).ravel()
