"""Lists that were saved as text, as JSON and Python write them."""

import ast
import json

import pyarrow as pa

from posetra.errors import InputError, excerpt
from posetra.readers.scan import values


def are_lists(cells: list[str]) -> bool:
    """Whether a sample's cells are lists, rather than names such as [red]."""
    filled = list(filter(None, cells))[:20]
    return bool(filled) and all(cell[0] == "[" and _parse(cell) is not None for cell in filled)


def parse_lists(column: pa.Array, name: str) -> pa.ListArray:
    """A column of such text as a column of lists."""
    codes, cells = values.encode(column)
    lists = []
    for cell in cells.to_pylist():
        if (items := _parse(cell or "[]")) is None:
            raise InputError(
                f"Column {excerpt(name)} holds lists, but {excerpt(cell)} is not one. "
                'Write it as ["tea", "jam"].'
            )
        lists.append([values.text_of(item) for item in items])
    return pa.array(lists, pa.list_(pa.string())).take(codes)


def _parse(cell: str) -> list[object] | None:
    for parse in (json.loads, ast.literal_eval):
        try:
            parsed = parse(cell)
            if "\\" in cell:  # An escape can spell half a character, which this refuses.
                json.dumps(parsed, ensure_ascii=False, default=str).encode()
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return parsed if isinstance(parsed, list) else None
    return None
