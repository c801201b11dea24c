"""A table as Parquet, CSV, JSON or a workbook."""

import csv
import io
import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa

from posetra import database, files
from posetra.tables.columns import free_names, python_values

SUFFIXES = (".parquet", ".csv", ".json", ".xlsx")

_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def write(table: pa.Table, path: Path, suffix: str) -> None:
    """Write a whole table atomically."""
    with files.replacing(path) as file:
        if suffix == ".parquet":
            import pyarrow.parquet as pq

            columns = list(map(_without_intervals, table.columns))
            pq.write_table(pa.table(columns, free_names(table.column_names)), file)
        elif suffix == ".xlsx":
            from posetra.store import workbook

            workbook.write({"table": table}, file)
        else:
            file.writelines(
                text.encode() for text in (as_csv if suffix == ".csv" else as_json)(table)
            )


def _without_intervals(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow cannot write SQL's INTERVAL to Parquet, so a column that holds one goes as text."""
    if not _has_interval(column.type):
        return column
    table = database.run("intervals_as_text", {"intervals": pa.table({"span": column})})
    return table["span"]


def _has_interval(kind: pa.DataType) -> bool:
    parts = (kind.field(at).type for at in range(kind.num_fields))
    return pa.types.is_interval(kind) or any(map(_has_interval, parts))


def as_json(table: pa.Table) -> Iterator[str]:
    """An array of row objects, in pieces. Infinities are strings, and NaN is null."""
    names, separator = free_names(table.column_names), ""
    yield "["
    for rows in _rows(table):
        objects = (_dumps(dict(zip(names, row, strict=True))) for row in rows)
        yield separator + ",\n ".join(objects)
        separator = ",\n "
    yield "]\n"


def as_csv(table: pa.Table) -> Iterator[str]:
    """CSV in pieces. A list is a JSON array, and text that a spreadsheet would run gets a quote."""
    yield _csv_lines([tuple(table.column_names)])
    yield from map(_csv_lines, _rows(table))


def _rows(table: pa.Table) -> Iterator[list[tuple[Any, ...]]]:
    for batch in table.to_batches(10_000):
        if len(batch):
            yield list(zip(*map(python_values, batch.columns), strict=True))


def _csv_lines(rows: list[tuple[Any, ...]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)
    return text.getvalue()


def _csv_cell(value: Any) -> object:
    if isinstance(value, str):
        risky = _FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value)
        return f"'{value}" if risky else value
    return _dumps(value) if isinstance(value, bool | list | dict) else _plain(value)


def _dumps(value: Any) -> str:
    return json.dumps(_plain(value), ensure_ascii=False)


def _plain(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)
