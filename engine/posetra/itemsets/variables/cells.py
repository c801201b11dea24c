"""The table ``cells``: which combinations of values carry each link."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.variables import loglinear
from posetra.itemsets.variables.counting import Block, counted_blocks
from posetra.numerics.arrays import Floats, Ids
from posetra.tables.columns import lists, ragged, to_numpy
from posetra.tables.variables import VariableTable

MOST_CELLS = 1_000_000

_TEXTS = pa.list_(pa.string())
_SCHEMA = pa.schema(
    {
        "link": pa.int64(),
        "columns": _TEXTS,
        "values": _TEXTS,
        "observed": pa.int64(),
        "expected": pa.float64(),
        "residual": pa.float64(),
    }
)


def with_room(table: VariableTable, links: pa.Table) -> pa.Table:
    """As many of the first links as ``cells`` has room for."""
    offsets, members = ragged(links["members"])
    cells = np.multiply.reduceat(table.levels[to_numpy(members)], offsets[:-1])
    return links.slice(0, np.count_nonzero(cells.cumsum() <= MOST_CELLS))


def cells_table(table: VariableTable, links: pa.Table, tuned: bool) -> pa.Table:
    """Count these links' tables again. Within a link, the largest excess comes first."""
    parts = [_SCHEMA.empty_table()]
    for size in (2, 3):
        own = links.filter(pc.field("size") == size)
        sets = to_numpy(ragged(own["members"])[1]).astype(np.int64).reshape(-1, size)
        for block, tables in counted_blocks(table, sets, tuned):
            parts.append(_cells(table, block, tables, to_numpy(own["link"])[block.positions]))
    return pa.concat_tables(parts).sort_by([("link", "ascending"), ("residual", "descending")])


def _cells(table: VariableTable, block: Block, tables: Floats, links: Ids) -> pa.Table:
    observed, expected = tables.sum(0), loglinear.interaction(tables).expected.sum(0)
    *levels, link = where = np.nonzero(expected > 0)
    observed, expected = observed[where], expected[where]
    first_level = table.levels.cumsum() - table.levels
    members = block.members[link]
    # The levels are numbered through the columns, so sorting puts them in the columns' order.
    values = np.sort(first_level[members] + np.column_stack(levels)).ravel()
    names = pa.array([variable.name for variable in table.variables])
    level_names = pa.array([level for variable in table.variables for level in variable.levels])
    offsets = np.arange(len(link) + 1) * members.shape[1]
    columns = [
        links[link],
        lists(offsets, names.take(np.sort(members).ravel())),
        lists(offsets, level_names.take(values)),
        observed.astype(np.int64),
        expected,
        np.sign(observed - expected) * np.sqrt(loglinear.cell_deviances(observed, expected)),
    ]
    return pa.table(columns, schema=_SCHEMA)
