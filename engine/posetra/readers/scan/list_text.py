"""Lists that were saved as text, as JSON, Python, NumPy, R, Spark and PostgreSQL print them."""

import ast
import json
import re

import pyarrow as pa

from posetra.errors import InputError, excerpt
from posetra.readers.scan import values

_LIST = re.compile(r"(?s)\[(.*)\]|\{(.*)\}|c?\((.*)\)|frozenset\(\{(.*)\}\)")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = re.compile(rf"\s*(?:np\.\w+\(({_QUOTED}|[^()]*)\)|({_QUOTED})(?=[\s,]|$)|([^,]+))[\s,]*")
_SPACED_NUMBERS = re.compile(r"[\d\s.-]+")
_EMPTY = ("", "character(0)", "set()", "frozenset()")


def are_lists(cells: list[str]) -> bool:
    """Whether a sample's cells are lists, rather than names such as [red]."""
    filled = [cell for cell in set(cells) if cell not in _EMPTY]
    # R prints a list of one item without brackets.
    if any(cell.startswith('c("') and cell.endswith(")") for cell in filled):
        return True
    lists = list(filter(_LIST.fullmatch, filled))
    if len(lists) <= 0.9 * len(filled):
        return False
    marks = r"""^\(['"]|^\([\d, ]+,[\d ]*\)|^[^(].*[,'"]|^\[[\d\s.-]*\]$"""
    return any(re.search(marks, cell) for cell in lists)


def parse_lists(column: pa.Array, name: str) -> pa.ListArray:
    """A column of such text as a column of lists."""
    codes, cells = values.encode(column)
    lists = []
    for cell in cells.to_pylist():
        try:
            lists.append([values.text_of(item) for item in _items(cell or "")])
            "".join(filter(None, lists[-1])).encode()  # An escape can spell half a character.
        except (ValueError, SyntaxError, RecursionError):
            raise InputError(
                f"Column {excerpt(name)} holds lists, but {excerpt(cell)} is not one, or is cut "
                'short. Write it in full, as ["tea", "jam"].'
            ) from None
    return pa.array(lists, pa.list_(pa.string())).take(codes)


def _items(cell: str) -> list[object]:
    if cell in _EMPTY:
        return []
    if not (match := _LIST.fullmatch(cell)):
        if cell.startswith(("[", "{", "c(")):
            raise ValueError(cell)
        return [cell]
    inner = "".join(filter(None, match.groups()))
    try:
        return list(json.loads(f"[{inner}]"))
    except ValueError:
        pass
    if _SPACED_NUMBERS.fullmatch(inner):
        inner = ",".join(number.removesuffix(".") or "..." for number in inner.split())
    words = ["".join(groups).strip() for groups in _ITEM.findall(inner)]
    if any(word.startswith("..") for word in words):
        raise ValueError(cell)
    # Among quoted names, a bare None or NA is no name.
    quoted = any(word.startswith(("'", '"')) for word in words)
    nothing = ("None", "nan", "NA", "NULL") if quoted else ("None",)
    return [_unquoted(word) for word in words if word not in nothing]


def _unquoted(word: str) -> str:
    if not re.fullmatch(_QUOTED, word):
        return word
    return str(ast.literal_eval(word)) if "\\" in word else word[1:-1]
