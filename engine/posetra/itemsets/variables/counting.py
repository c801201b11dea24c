"""The contingency tables of sets of columns: in SQL, or by a tuned kernel."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.numerics.arrays import Counts, Floats, Ids, blocks
from posetra.runtime import parallel, progress, resources
from posetra.tables.columns import lists, to_numpy
from posetra.tables.variables import Rows, VariableTable

_SQL_UP_TO = 2_000_000
"""Rows × sets. Past that, the kernel repays the time that Numba takes to load."""
_CELLS_OF_A_BLOCK = 1 << 18
_CELLS_OF_A_PASS = 1 << 22


class Block(NamedTuple):
    """Sets of columns whose tables have one shape."""

    positions: Ids
    """The sets' places in the list that was asked for."""
    members: Ids
    """(sets, size): each set's columns, in the order of its table's axes."""
    shape: tuple[int, ...]
    """The strata, then the levels of each column."""


def is_tuned(table: VariableTable, sets: int) -> bool:
    """Whether the kernel is the faster way to count this many sets."""
    return table.length * sets > _SQL_UP_TO


def counted_blocks(table: VariableTable, sets: Ids, tuned: bool) -> Iterator[tuple[Block, Floats]]:
    """The tables of sets of one size, as arrays of (strata, levels, …, sets).

    Each table counts the rows that have all of its columns. One pass over the rows fills as many
    tables as memory allows.
    """
    room = min(_CELLS_OF_A_PASS, resources().working_bytes // 64 // resources().threads)
    waiting: list[Block] = []
    cells = 0
    for block in _blocks(table, sets):
        waiting.append(block)
        cells += len(block.members) * math.prod(block.shape)
        if cells >= room:
            yield from _one_pass(table, waiting, tuned)
            waiting, cells = [], 0
    if waiting:
        yield from _one_pass(table, waiting, tuned)


def _blocks(table: VariableTable, sets: Ids) -> Iterator[Block]:
    """With each set's columns in the order of their numbers of levels, there are few shapes."""
    members = np.take_along_axis(sets, table.levels[sets].argsort(axis=1, kind="stable"), axis=1)
    levels = table.levels[members]
    keys = levels @ 256 ** np.arange(sets.shape[1])
    for key in np.unique(keys):
        alike = np.flatnonzero(keys == key)
        shape = table.strata, *map(int, levels[alike[0]])
        for part in blocks(len(alike), _CELLS_OF_A_BLOCK // math.prod(shape)):
            yield Block(alike[part], members[alike[part]], shape)


def _one_pass(
    table: VariableTable, wanted: Sequence[Block], tuned: bool
) -> Iterator[tuple[Block, Floats]]:
    count = partial(_by_kernel if tuned else _by_sql, table, wanted)
    totals = [np.zeros((len(block.members), *block.shape)) for block in wanted]
    with progress(f"Counting sets of {len(wanted[0].shape) - 1}", table.length) as advance:
        for found, rows in parallel(lambda rows: (count(rows), len(rows.counts)), table.batches()):
            for total, own in zip(totals, found, strict=True):
                total += own.reshape(total.shape)
            advance(rows)
    for block, total in zip(wanted, totals, strict=True):
        yield block, np.ascontiguousarray(np.moveaxis(total, 0, -1))


def _by_sql(table: VariableTable, wanted: Sequence[Block], rows: Rows) -> list[Counts]:
    codes, members = table.codes(rows), np.concatenate([block.members for block in wanted])
    sets = {"set": np.arange(len(members)), "c": pa.nulls(len(members), pa.int64())}
    sets["levels_c"] = np.ones(len(members), dtype=np.int64)
    for name, column in zip("abc", members.T, strict=False):
        sets[name], sets[f"levels_{name}"] = column + 1, table.levels[column]
    by_row = lists(np.arange(codes.shape[1] + 1) * len(codes), codes.T.ravel())
    given = {"codes": by_row, "stratum": rows.strata.astype(np.int64), "count": rows.counts}
    found = database.run("variables/cells", {"rows": pa.table(given), "sets": pa.table(sets)})
    sizes = table.strata * table.levels[members].prod(1)
    flat, starts = np.zeros(sizes.sum(), dtype=np.int64), sizes.cumsum() - sizes
    flat[starts[to_numpy(found["set"])] + to_numpy(found["cell"])] = to_numpy(found["count"])
    return np.split(flat, starts[np.cumsum([len(block.members) for block in wanted])[:-1]])


def _by_kernel(table: VariableTable, wanted: Sequence[Block], rows: Rows) -> list[Counts]:
    from posetra.itemsets.variables.counting_kernel import count_cells  # It loads Numba.

    codes = np.pad(table.codes(rows), ((0, 1), (0, 0)))
    strata, counts, found = rows.strata.astype(np.uint8), rows.counts.astype(np.int64), []
    for block in wanted:
        a, b, c = (*block.shape[1:], 1)[:3]
        sets = np.full((len(block.members), 3), len(codes) - 1)
        sets[:, : block.members.shape[1]] = block.members
        tables = np.zeros((len(sets), table.strata, a + 1, b + 1, c + 1), dtype=np.int64)
        count_cells(codes, strata, counts, sets, tables)
        found.append(tables[:, :, :a, :b, :c])
    return found
