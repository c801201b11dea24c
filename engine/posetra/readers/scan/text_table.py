"""Raw rows as a table, by a plan."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted
from posetra.readers.scan import delimited, values
from posetra.readers.scan.peeking import is_peeking
from posetra.readers.scan.raw_rows import RawRows, Row
from posetra.readers.scan.table_stream import TableStream
from posetra.remedies import flag
from posetra.runtime import parallel, resources
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice

_WIDE = 1000
"""Arrow pays for each column of each chunk, so tables of more columns get longer chunks."""
_HABIT = 3
"""So many short rows show that a file's writer leaves out the empty cells at a row's end."""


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


class _Parsed(NamedTuple):
    chunk: bytes
    table: pa.Table
    short: int
    """How many rows were filled up with empty cells."""
    skipped: int = 0


def text_table(rows: RawRows, plan: TablePlan, keep_empty_rows: bool = False) -> TableStream:
    """The table. Blank rows and repeats of the header are skipped, and long rows refused."""
    names, notices = list(plan.names), [*rows.notices, *plan.notices]
    not_data = [] if keep_empty_rows else [dict.fromkeys(names, "")]
    if len(plan.header) > 1 and not all(map(str.isdecimal, names)):
        not_data.append(dict(zip(names, plan.header, strict=True)))
    if keep_empty_rows:
        if not plan.header and not any(map(any, rows.sample[: plan.start])):
            plan = replace(plan, start=0)  # With no title, empty rows at the top are data too.
        rows = _without_bare_lines(rows, plan)

    def parse(chunk: bytes, columns: list[str]) -> _Parsed:
        if rows.delimiter != " ":
            with suppress(pa.ArrowInvalid):
                table = delimited.read_columns(chunk, rows.delimiter, names, columns)
                return _Parsed(chunk, table, 0)
        table, short = _evened(delimited.split(chunk, rows.delimiter), rows, plan)
        return _Parsed(chunk, table.select(columns), short)

    def data(chunk: bytes, columns: list[str]) -> _Parsed:
        parsed = parse(chunk, columns)
        if not len(_rows_like(parsed.table, not_data)):
            return parsed
        skipped = _rows_like(parse(chunk, names).table, not_data)
        kept = np.delete(np.arange(len(parsed.table)), skipped)
        return _Parsed(chunk, parsed.table.take(kept), parsed.short, len(skipped))

    def read(columns: list[str]) -> Iterator[pa.Table]:
        short, skipped, last = 0, 0, b""
        least = 3 * resources().batch_values if len(names) > _WIDE else 0
        for parsed in parallel(lambda c: data(c, columns), _joined(rows.after(plan.start), least)):
            short, skipped = short + parsed.short, skipped + parsed.skipped
            last = parsed.chunk if len(parsed.table) else last
            yield parsed.table
        last_row = _last_row(last, rows.delimiter)
        if short == 1 and len(last_row) < len(names):
            raise _uneven(rows, len(names), last_row)  # That is how a file that was cut off ends.
        if not is_peeking():
            notices.extend(_notices(rows, last_row, short, skipped))

    first = delimited.as_text(rows.sample[plan.start :], rows.delimiter)
    return TableStream(
        rows.name,
        data(first or b"\n", names).table.slice(0, None if first else 0),
        read,
        named=bool(plan.header),
        delimiter=rows.delimiter if rows.is_text else "",
        unnamed=tuple(name for name, cell in zip(names, plan.header, strict=False) if not cell),
        defaults={"titles": dict(zip(names, plan.titles, strict=False))} if plan.titles else {},
        notices=notices,
    )


def _without_bare_lines(rows: RawRows, plan: TablePlan) -> RawRows:
    """The rows without empty lines, but for those that are the gaps in a single column."""
    body = b"".join(rows.after(plan.start)).rstrip(b"\n") + b"\n"
    if len(plan.names) > 1:
        body = delimited.without_rows(body, rows.delimiter, lambda row: row == [""])
    top = delimited.as_text(rows.sample[: plan.start], rows.delimiter)
    return replace(rows, chunks=lambda: iter([top + body]))


def _joined(chunks: Iterator[bytes], least: int) -> Iterator[bytes]:
    """The same text in chunks of at least this many bytes, but for the last."""
    for chunk in chunks:
        while len(chunk) < least and (more := next(chunks, b"")):
            chunk += more
        yield chunk


def filled_rows(cells: pa.ListArray) -> pa.BooleanArray:
    """Which rows hold more than spaces."""
    return pc.not_equal(pc.utf8_trim_whitespace(pc.binary_join(cells, "")), "")


def _evened(cells: pa.ListArray, rows: RawRows, plan: TablePlan) -> tuple[pa.Table, int]:
    """Rows of different lengths as the plan's columns, and how many of them were too short."""
    width, lengths = len(plan.names), pc.list_value_length(cells)
    short = pc.and_(pc.less(lengths, width), filled_rows(cells))
    wrong = filled_rows(pc.list_slice(cells, width))
    if short.true_count:
        wrong = pc.or_(wrong, pc.and_(short, pc.less(lengths, _fewest_cells(rows, plan))))
    if wrong.true_count:
        raise _uneven(rows, width, cells.filter(wrong)[0].as_py())
    cells = pc.list_slice(cells, 0, width, return_fixed_size_list=True)
    columns = [pc.list_element(cells, at).fill_null("") for at in range(width)]
    return pa.table(columns, plan.names), short.true_count


def _fewest_cells(rows: RawRows, plan: TablePlan) -> int:
    """The fewest cells that a row may have, if its missing last ones are to be taken as empty."""
    width = len(plan.names)
    if not plan.header or rows.delimiter == " ":
        return width  # Between spaces, an empty cell may be missing from anywhere in the row.
    short = Counter(len(row) for row in rows.sample[plan.start :] if any(row) and len(row) < width)
    if short.total() >= _HABIT:
        return 1 if short[1] >= _HABIT else 2
    # Of the two pieces into which a stray line break cuts a row, one is shorter than this.
    return (width + 3) // 2


def _uneven(rows: RawRows, width: int, row: Row) -> InputError:
    return InputError(
        f"{rows.name} has {counted(width, 'column')}, but the row {rows.line(row)} has "
        f"{counted(len(row), 'cell')}. The file may be cut short, or a value that holds the "
        f"delimiter may lack its quotes. Correct that row, or give the right {flag('delimiter')}. "
        f"If each line is a basket, give {flag('layout', 'baskets')}."
    )


def _rows_like(table: pa.Table, sought: list[dict[str, str]]) -> list[int]:
    """The positions of the rows that equal one of those sought, in the table's columns."""
    first, *others = table.column_names
    leading = pc.utf8_trim_whitespace(table[first])
    found: list[int] = []
    for cells in sought:
        same = pc.equal(leading, cells[first])
        if not pc.any(same).as_py():
            continue
        rows = np.flatnonzero(to_numpy(same))
        for name in others:
            if len(rows):
                trimmed = pc.utf8_trim_whitespace(table[name].take(rows))
                rows = rows[to_numpy(pc.equal(trimmed, cells[name]))]
        found.extend(rows)
    return found


def _last_row(chunk: bytes, delimiter: str) -> Row:
    """The last row that has any value."""
    lines = chunk.rstrip(b' \n"' + delimiter.encode())
    return next(delimited.python_rows(chunk[lines.rfind(b"\n") + 1 :], delimiter), [])


def _notices(rows: RawRows, last_row: Row, short: int, skipped: int) -> Iterator[Notice]:
    first, *rest = list(filter(None, map(str.strip, last_row))) or [""]
    named = first.lower().removeprefix("grand ").rstrip(":") in ("total", "totals", "sum")
    if named and rest and all(map(values.looks_numeric, rest)):
        text = f"The last row, {rows.line(last_row)}, was read as data. If it is a sum, delete it."
        yield Notice("total_row", text)
    if short:
        text = f"Took the missing last cells of {counted(short, 'short row')} as empty."
        yield Notice("short_rows", text)
    if skipped:
        yield Notice("skipped_rows", f"Skipped {counted(skipped, 'empty or repeated header row')}.")
