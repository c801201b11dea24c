"""A table as text: the columns that a person needs first, and the ways to write them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa

from posetra.present.cells import cell, itemset, number, p_value, visible
from posetra.tables.columns import python_values

Row: TypeAlias = dict[str, Any]


class Column(NamedTuple):
    """``text`` writes a row's cell. ``key`` is the table's column that it mainly shows."""

    heading: str
    key: str
    text: Callable[[Row], str]


@dataclass(frozen=True)
class View:
    """The first rows of a table."""

    headings: list[str]
    numeric: list[bool]
    cells: list[list[str]]
    total: int


def plain(key: str, heading: str = "") -> Column:
    """A column as it is."""
    return Column(heading or key, key, lambda row: cell(row[key]))


def figures(key: str, form: str, heading: str = "") -> Column:
    """A column of numbers in a format, such as ``,.1f``."""
    return Column(heading or key, key, lambda row: number(row[key], form))


def rank_range(heading: str, low: str, high: str) -> Column:
    """Two columns of ranks as '2–4', or '2' where they agree."""
    return Column(heading, low, lambda r: "–".join(dict.fromkeys([str(r[low]), str(r[high])])))


def interval(heading: str, low: str, high: str, form: str = ".2f") -> Column:
    """Two columns of numbers as '0.12 to 0.48'."""

    def text(row: Row) -> str:
        ends = number(row[low], form), number(row[high], form)
        return " to ".join(ends) if all(ends) else ""

    return Column(heading, low, text)


def items(key: str, heading: str = "", joiner: str = " + ", empty: str = "(none)") -> Column:
    """A column of itemsets."""
    return Column(heading or key, key, lambda row: itemset(row[key], joiner) if row[key] else empty)


COUNT = figures("count", ",.0f")
THETA = figures("theta", "+.2f", "θ")
ADJUSTED_P = Column("adjusted p", "log10_p_adjusted", lambda row: p_value(row["log10_p_adjusted"]))


def view(table: pa.Table, columns: list[Column], top: int) -> View:
    """A table's first rows, in these columns."""
    rows = table.slice(0, top).to_pylist()
    return View(
        headings=[visible(column.heading) for column in columns],
        numeric=[_is_number(table[column.key]) for column in columns],
        cells=[[visible(column.text(row)) for column in columns] for row in rows],
        total=table.num_rows,
    )


def plain_view(table: pa.Table, top: int) -> View:
    """Any table, with all its columns."""
    rows = zip(*map(python_values, table.slice(0, top).columns), strict=True)
    cells = [[visible(cell(value)) for value in row] for row in rows]
    headings = list(map(visible, table.column_names))
    return View(headings, list(map(_is_number, table.columns)), cells, table.num_rows)


def _is_number(column: pa.ChunkedArray) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return any(test(column.type) for test in tests)
