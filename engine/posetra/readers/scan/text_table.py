"""Raw rows as a table, by a plan."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted
from posetra.readers.scan import delimited, values
from posetra.readers.scan.raw_rows import RawRows, Row
from posetra.readers.scan.table_stream import TableStream
from posetra.remedies import flag
from posetra.runtime import parallel, resources
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice

_WIDE = 1000
"""Columns."""


@dataclass(frozen=True)
class TablePlan:
    """Where the data start among raw rows, and what their columns are called."""

    start: int
    names: tuple[str, ...] = ()
    header: tuple[str, ...] = ()
    """The header's cells as they stand, if there is one."""
    titles: tuple[str, ...] = ()
    """What a survey asked in each column."""
    guesses: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()


def text_table(rows: RawRows, plan: TablePlan) -> TableStream:
    """The table. Blank rows and repeats of the header are skipped, and uneven rows refused."""
    names, notices = list(plan.names), [*rows.notices, *plan.notices]

    def parse(chunk: bytes, columns: list[str]) -> pa.Table:
        if rows.delimiter != " ":
            with suppress(pa.ArrowInvalid):
                return delimited.read_columns(chunk, rows.delimiter, names, columns)
        return _even_columns(delimited.split(chunk, rows.delimiter), rows, names).select(columns)

    def data(chunk: bytes, columns: list[str]) -> tuple[pa.Table, int, bytes]:
        table = parse(chunk, columns)
        if not len(_not_data(table, plan)):
            return table, 0, chunk
        skipped = _not_data(parse(chunk, names), plan)
        return table.take(np.delete(np.arange(len(table)), skipped)), len(skipped), chunk

    def read(columns: list[str]) -> Iterator[pa.Table]:
        total, last = 0, b""
        # Arrow pays for each column of each chunk, so thousands of columns need longer chunks.
        least = 3 * resources().batch_values if len(names) > _WIDE else 0
        chunks = _joined(rows.after(plan.start), least)
        for table, skipped, chunk in parallel(lambda c: data(c, columns), chunks):
            total, last = total + skipped, chunk if len(table) else last
            yield table
        notices.extend(_total_notice(last, rows))
        if total:
            text = f"Skipped {counted(total, 'empty or repeated header row')}."
            notices.append(Notice("skipped_rows", text))

    first = delimited.as_text(rows.sample[plan.start :], rows.delimiter)
    return TableStream(
        rows.name,
        data(first or b"\n", names)[0],
        read,
        named=bool(plan.header),
        delimiter=rows.delimiter if rows.is_text else "",
        unnamed=tuple(name for name, cell in zip(names, plan.header, strict=False) if not cell),
        defaults={"titles": dict(zip(names, plan.titles, strict=False))} if plan.titles else {},
        notices=notices,
    )


def _joined(chunks: Iterator[bytes], least: int) -> Iterator[bytes]:
    """The same text in chunks of at least this many bytes, but for the last."""
    for chunk in chunks:
        while len(chunk) < least and (more := next(chunks, b"")):
            chunk += more
        yield chunk


def filled_rows(cells: pa.ListArray) -> pa.BooleanArray:
    """Which rows hold more than spaces."""
    return pc.not_equal(pc.utf8_trim_whitespace(pc.binary_join(cells, "")), "")


def _even_columns(cells: pa.ListArray, rows: RawRows, names: list[str]) -> pa.Table:
    """Rows that differ only by empty cells at their ends, or are blank, as columns."""
    width = len(names)
    short = pc.and_(pc.less(pc.list_value_length(cells), width), filled_rows(cells))
    if len(uneven := cells.filter(pc.or_(short, filled_rows(pc.list_slice(cells, width))))):
        row = uneven[0].as_py()
        raise InputError(
            f"{rows.name} has {counted(width, 'column')}, but the row {rows.line(row)} has "
            f"{counted(len(row), 'cell')}. The file may be cut short, or a value that holds the "
            "delimiter may lack its quotes. Correct that row, or give the right "
            f"{flag('delimiter')}. If each line is a basket, give {flag('layout', 'baskets')}."
        )
    cells = pc.list_slice(cells, 0, width, return_fixed_size_list=True)
    return pa.table([pc.list_element(cells, at).fill_null("") for at in range(width)], names)


def _not_data(table: pa.Table, plan: TablePlan) -> list[int]:
    """The rows that, in these columns, are blank or the same as the header."""
    sought = [dict.fromkeys(plan.names, "")]
    if len(plan.header) > 1 and not all(map(str.isdecimal, plan.names)):
        sought.append(dict(zip(plan.names, plan.header, strict=True)))
    found: list[int] = []
    for cells in sought:
        rows = None
        for name in table.column_names:
            column = table[name] if rows is None else table[name].take(rows)
            same = to_numpy(pc.equal(pc.utf8_trim_whitespace(column), cells[name]))
            rows = np.flatnonzero(same) if rows is None else rows[same]
            if not len(rows):
                break
        found.extend([] if rows is None else rows)
    return found


def _total_notice(chunk: bytes, rows: RawRows) -> list[Notice]:
    """The notice if the last row is a word such as 'Total' beside nothing but numbers."""
    lines = chunk.rstrip(b' \n"' + rows.delimiter.encode())
    row: Row = next(delimited.python_rows(lines.rpartition(b"\n")[2], rows.delimiter), [])
    first, *rest = list(filter(None, map(str.strip, row))) or [""]
    named = first.lower().removeprefix("grand ").rstrip(":") in ("total", "totals", "sum")
    if not (named and rest and all(map(values.looks_numeric, rest))):
        return []
    text = f"The last row, {rows.line(row)}, was read as data. If it is a sum, delete it."
    return [Notice("total_row", text)]
