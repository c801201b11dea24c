"""The rows that the search for direct links holds in memory, and each column's features."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from posetra import limits
from posetra.itemsets.variables.loglinear import normal_scores
from posetra.numerics.arrays import Floats, Ids, Mask, renumbered
from posetra.tables.variables import Rows, Variable, VariableTable

_KNOTS = (0.0, -0.7, 0.7)
"""The normal scores at which the effect of a measurement may bend: about its quartiles."""
_MOST_PARTS, _ROWS_OF_A_PART = 8, 30
"""As an outcome, a measurement is cut finer than in its tables, as its terms have few degrees."""
_MOST_OUTCOMES = 12
"""The levels of a column as an outcome. The rarest share the last one."""


class Coded(NamedTuple):
    """One column, as a predictor and as an outcome."""

    values: Ids
    """Each row's value. A measurement keeps all of its own, so that it is fully held fixed."""
    features: Floats
    """(features, values + 1). The last column is the gap's, and is 0."""
    outcomes: Ids
    """Each value's level as an outcome."""
    is_chain: bool
    """Whether the first two features, and contrasts of the outcomes, are a trend and its bend."""

    @property
    def known(self) -> Mask:
        """Which rows have a value."""
        return self.values < len(self.outcomes)


@dataclass(frozen=True)
class Sample:
    """All the rows of a table, or a random part of a long one."""

    columns: list[Coded]
    """The variables, and last the stratum."""
    counts: Floats

    @cached_property
    def gappy(self) -> frozenset[int]:
        """The columns that have a gap."""
        return frozenset(at for at, column in enumerate(self.columns) if not column.known.all())

    @classmethod
    def of(cls, table: VariableTable) -> Self:
        """Read the table once."""
        parts = list(table.batches() if table.length <= limits.DIRECT_ROWS else _thinned(table))
        counts = np.concatenate([part.counts for part in parts]).astype(np.float64)
        columns = [
            _coded(variable, np.concatenate([part.cells[at] for part in parts]), counts)
            for at, variable in enumerate(table.variables)
        ]
        strata = np.concatenate([part.strata for part in parts]).astype(np.int64)
        return cls([*columns, _levelled(strata, table.strata, counts, is_chain=False)], counts)


def contrasts(levels: int) -> Floats:
    """(levels, levels - 1): orthonormal contrasts. The first two are the trend and its bend."""
    powers = np.vander(np.arange(levels), min(levels, 3), increasing=True)
    spanning = np.column_stack([powers, np.eye(levels)[:, 3:]])
    basis: Floats = np.linalg.qr(spanning)[0][:, 1:]
    return basis * np.where(basis[-1] < 0, -1, 1)


def _thinned(table: VariableTable) -> list[Rows]:
    """Each occurrence of a row is kept with the same chance."""
    rng, parts = np.random.default_rng(0), []
    for rows in table.batches():
        counts = rng.binomial(rows.counts, limits.DIRECT_ROWS / table.total)
        parts.append(rows._replace(counts=counts).take(np.flatnonzero(counts)))
    return parts


def _coded(variable: Variable, cells: Floats, counts: Floats) -> Coded:
    if variable.kind != "measurement":
        codes = variable.codes(cells).astype(np.int64)
        return _levelled(codes, len(variable.levels), counts, variable.is_chain)
    distinct = np.unique(cells[~np.isnan(cells)])
    values = distinct.searchsorted(cells)
    mass = np.bincount(values, counts, len(distinct) + 1)[:-1]
    below, scores = (mass.cumsum() - mass / 2) / max(mass.sum(), 1), normal_scores(mass)
    features = np.stack([scores, *(np.abs(scores - knot) - 1 for knot in _KNOTS)])
    parts = np.clip(mass.sum() // _ROWS_OF_A_PART, 3, _MOST_PARTS)
    outcomes = renumbered((below * parts).astype(np.int64))
    return Coded(values, np.pad(features, ((0, 0), (0, 1))), outcomes, is_chain=True)


def _levelled(codes: Ids, levels: int, counts: Floats, is_chain: bool) -> Coded:
    outcomes = np.arange(levels)
    if levels > _MOST_OUTCOMES and is_chain:
        outcomes = outcomes * _MOST_OUTCOMES // levels
    elif levels > _MOST_OUTCOMES:
        by_count = np.argsort(-np.bincount(codes, counts, levels + 1)[:-1], kind="stable")
        outcomes = np.minimum(by_count.argsort(), _MOST_OUTCOMES - 1)
    return Coded(codes, np.pad(contrasts(levels).T, ((0, 0), (0, 1))), outcomes, is_chain)
