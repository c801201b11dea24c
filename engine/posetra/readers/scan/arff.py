"""WEKA's ARFF, dense or sparse, and WEKA-LR's xarff, whose RANKING attribute is ranking text."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, excerpt
from posetra.numerics.arrays import offsets_of, owners
from posetra.readers.scan.list_text import QUOTED
from posetra.readers.scan.table_stream import (
    SAMPLE_ROWS,
    TableStream,
    column_names,
    rows_per_batch,
)
from posetra.readers.scan.text import File, damaged
from posetra.tables.columns import free_names

_COMMENT = re.compile(rf"({QUOTED})|(?:^|(?<=[\s}}]))%.*")
_ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"\s*({QUOTED}|[^,\t]*)\s*[,\t]")
_WORD = re.compile(rf"{QUOTED}|[^\s,]+")
_ENTRY = re.compile(rf"([0-9]{{1,9}})\s+({QUOTED}|[^\s,]+)")
_WEIGHT = re.compile(r"[,\s]\{\s*([0-9.eE+-]+)\s*\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def arff_table(file: File) -> TableStream:
    """The attributes as text columns, with null for '?'. Rows' weights are one more column."""
    lines = [_COMMENT.sub(r"\1", line) if "%" in line else line for line in file.lines()]
    lines = list(filter(None, map(str.strip, lines)))
    end = next((i for i, line in enumerate(lines) if line.lower().startswith("@data")), None)
    if end is None:
        raise damaged(file.name, "it has no @data line")
    attributes = [match for line in lines[:end] if (match := _ATTRIBUTE.fullmatch(line))]
    if not attributes or end + 1 == len(lines):
        raise damaged(file.name, "it has no attributes or no rows")
    names = column_names([_unquote(match[1]) for match in attributes], file.name)
    kinds = [match[2] for match in attributes]
    defaults = _defaults(dict(zip(names, kinds, strict=True)), file.name)
    rows = [_entries(line, len(names), file.name) for line in lines[end + 1 :]]
    omitted = list(map(_omitted_value, kinds))
    if any(len(names) in row for row in rows):
        defaults["weight"] = free_names(["weight"], names)
        names, omitted = names + defaults["weight"], [*omitted, "1"]

    # Only the entries are held, so that a wide sparse file is never dense all at once.
    cells = pa.array(omitted + [cell for row in rows for cell in row.values()], pa.string())
    columns = np.fromiter((column for row in rows for column in row), np.int64)
    offsets = offsets_of(np.array(list(map(len, rows))))
    position = {name: index for index, name in enumerate(names)}

    def block(start: int, height: int, wanted: list[str]) -> pa.Table:
        bounds = offsets[start : start + height + 1]
        entries = np.arange(bounds[0], bounds[-1])
        index = np.repeat(np.arange(len(names))[:, None], len(bounds) - 1, axis=1)
        index[columns[entries], owners(np.diff(bounds))] = len(names) + entries
        return pa.table([cells.take(index[position[name]]) for name in wanted], wanted)

    height = rows_per_batch(len(names))

    def read(wanted: list[str]) -> Iterator[pa.Table]:
        return (block(start, height, wanted) for start in range(0, len(offsets) - 1, height))

    return TableStream(
        file.name, block(0, min(height, SAMPLE_ROWS), names), read, defaults=defaults
    )


def _defaults(kinds: dict[str, str], source: str) -> dict[str, Any]:
    """The reading options that the attributes' types imply."""
    defaults: dict[str, Any] = {"nominal": []}
    for name, kind in kinds.items():
        if kind.lower().startswith("ranking"):
            defaults["ranking"] = [name]
            defaults["labels"] = list(filter(None, _cells(kind[7:].strip("{} \t"))))
        elif kind.lower().startswith(("{", "string", "date")):
            defaults["nominal"].append(name)
        elif kind.lower().startswith("relational"):
            raise InputError(
                f"{source} has the relational attribute {excerpt(name)}, with a table in each "
                "cell. Save it with one instance in each row."
            )
    return defaults


def _omitted_value(kind: str) -> str | None:
    """What a sparse row means by leaving an attribute out: its first value, or 0."""
    if kind.startswith("{"):
        return _cells(kind.strip("{} \t"))[0]
    return "0" if kind.lower().startswith(("numeric", "real", "integer")) else None


def _entries(line: str, width: int, source: str) -> dict[int, str | None]:
    """A row's values by position. Its weight, if it has one, is at ``width``."""
    weight = _WEIGHT.search(line) if line.endswith("}") else None
    text = line[: weight.start()].rstrip(", \t") if weight else line
    if text.startswith("{") and text.endswith("}"):
        row = {int(index): _unquote(value) for index, value in _ENTRY.findall(text[1:-1])}
        if _ENTRY.sub("", text[1:-1]).strip(", \t") or max(row, default=0) >= width:
            raise damaged(source, f"{excerpt(line)} is no sparse row of {width} attributes")
    else:
        row = dict(enumerate(_cells(text)))
        if len(row) == 1 < width:
            row = dict(enumerate(map(_unquote, _WORD.findall(text))))
        if len(row) != width:
            raise damaged(source, f"the row {excerpt(line)} has {len(row)} of {width} values")
    return row | {width: weight[1]} if weight else row


def _cells(line: str) -> list[str | None]:
    return [_unquote(cell.strip()) for cell in _CELL.findall(line + ",")]


def _unquote(cell: str) -> str | None:
    if cell.startswith(("'", '"')) and re.fullmatch(QUOTED, cell):
        return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), cell[1:-1])
    return None if cell == "?" else cell
