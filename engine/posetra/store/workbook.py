"""Tables as an Excel workbook, in flat and typed columns. Text always stays text."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from posetra import scratch
from posetra.errors import LimitError, excerpt, missing_extra
from posetra.tables.columns import free_names, python_values, whole

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767

_LONGEST_SPREAD = 16
"""Lists of up to this many entries get a column for each. Longer ones are JSON text."""
_MOST_DIGITS = 15
_SHEET_NAME_LENGTH = 31
_INSTEAD = "Write .parquet or .csv instead, or .duckdb with `posetra export`."


def library() -> Any:
    """XlsxWriter, or the error that says how to get it."""
    try:
        import xlsxwriter
    except ImportError:
        raise missing_extra("Writing xlsx", "excel") from None
    return xlsxwriter


def check_rows(name: str, rows: int) -> None:
    """Refuse a table that is too long for a worksheet."""
    if rows > MOST_ROWS:
        raise LimitError(
            f"{excerpt(name)} has {rows:,} rows, and a worksheet holds {MOST_ROWS:,}. {_INSTEAD}"
        )


def write(tables: Mapping[str, pa.Table], file: IO[bytes]) -> None:
    """A worksheet for each table."""
    for name, table in tables.items():
        check_rows(name, table.num_rows)
    xlsxwriter = library()
    with scratch.folder() as folder:
        options = {"constant_memory": True, "tmpdir": str(folder), "use_zip64": True}
        book = xlsxwriter.Workbook(file, options)
        for name, table in zip(_sheet_names(list(tables)), tables.values(), strict=True):
            _Sheet(book, name).fill(flattened(table))
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _sheet_names(names: list[str]) -> list[str]:
    """A long name loses its middle, as both of its ends tell tables apart."""
    room = _SHEET_NAME_LENGTH - len("_99")
    return free_names(n if len(n) <= room else f"{n[:11]}~{n[12 - room :]}" for n in names)


def flattened(table: pa.Table) -> pa.Table:
    """The table without nested columns: ``items`` becomes ``items_1``, ``items_2``, …"""
    flat = [
        named
        for name, column in zip(table.column_names, table.columns, strict=True)
        for named in _flat_columns(name, whole(column))
    ]
    return pa.table([column for _, column in flat], free_names(name for name, _ in flat))


def _flat_columns(name: str, column: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    kind = column.type
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    if pa.types.is_struct(kind):
        for field, values in zip(kind, column.flatten(), strict=True):
            yield from _flat_columns(f"{name}_{field.name}", values)
    elif is_list and (longest := pc.max(column.value_lengths()).as_py() or 1) <= _LONGEST_SPREAD:
        padded = pc.list_slice(column, 0, longest, return_fixed_size_list=True)
        for place in range(longest):
            yield from _flat_columns(f"{name}_{place + 1}", pc.list_element(padded, place))
    else:
        yield name, column


class _Sheet:
    def __init__(self, book: Any, name: str) -> None:
        self._sheet, self._name = book.add_worksheet(name), name
        self._heading = book.add_format({"bold": True})
        self._text = book.add_format({"num_format": "@"})
        self._date = book.add_format({"num_format": "yyyy-mm-dd"})
        self._time = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

    def fill(self, table: pa.Table) -> None:
        sheet = self._sheet
        if table.num_columns > MOST_COLUMNS:
            raise LimitError(f"A worksheet holds {MOST_COLUMNS:,} columns. {_INSTEAD}")
        for place, name in enumerate(table.column_names):
            first = [cell for cell in python_values(table[name][:200]) if isinstance(cell, str)]
            widest = max(len(name) + 2, 10, *map(len, first))
            sheet.set_column(place, place, min(widest + 2, 50))
            self._write_text(0, place, name, self._heading)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.num_rows, table.num_columns - 1)
        row = 0
        for batch in table.to_batches(10_000):
            for cells in zip(*map(_cells, batch.columns), strict=True):
                row += 1
                for place, cell in enumerate(cells):
                    self._write(row, place, cell)

    def _write(self, row: int, place: int, cell: Any) -> None:
        if cell is None or (isinstance(cell, float) and math.isnan(cell)):
            return
        if isinstance(cell, bool):
            self._sheet.write_boolean(row, place, cell)
        elif _is_exact_number(cell):
            self._sheet.write_number(row, place, float(cell))
        elif isinstance(cell, date):
            style = self._time if isinstance(cell, datetime) else self._date
            self._sheet.write_datetime(row, place, cell, style)
        else:
            self._write_text(row, place, _text(cell), self._text)

    def _write_text(self, row: int, place: int, text: str, style: Any) -> None:
        if len(text.encode("utf-16-le")) > 2 * MOST_CHARACTERS:
            raise LimitError(
                f"A cell holds {MOST_CHARACTERS:,} characters, and {excerpt(text)} in "
                f"{excerpt(self._name)} has more. {_INSTEAD}"
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would copy this into the file as markup. In pieces, it escapes it.
            self._sheet.write_rich_string(row, place, text[0], text[1], text[2:], style)
        else:
            self._sheet.write_string(row, place, text, style)


def _cells(column: pa.Array) -> list[Any]:
    """Dates and times are text where Excel has no such value: with a zone, or before March 1900."""
    cells = python_values(column)
    is_date = pa.types.is_date(column.type)
    if is_date or (pa.types.is_timestamp(column.type) and column.type.tz is None):
        parse = date.fromisoformat if is_date else datetime.fromisoformat
        return [parse(c) if c and re.match(r"\d{4}-", c) and c >= "1900-03" else c for c in cells]
    return cells


def _is_exact_number(cell: object) -> bool:
    """Whether Excel holds this number. It would round a long integer, which is often an id."""
    if isinstance(cell, int | Decimal):
        return len(Decimal(cell).normalize().as_tuple().digits) <= _MOST_DIGITS
    return isinstance(cell, float) and math.isfinite(cell)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return "Infinity" if cell > 0 else "-Infinity"
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(cell)
