"""Lists that were saved as text, as JSON, Python, NumPy, R, Spark and PostgreSQL print them."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa

from posetra.errors import InputError, excerpt
from posetra.readers.scan import values

_LIST = re.compile(r"(?s)\[(.*)\]|\{(.*)\}|c?\((.*)\)|frozenset\(\{(.*)\}\)")
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = re.compile(rf"\s*(?:np\.\w+\(({QUOTED}|[^()]*)\)|({QUOTED})(?=[\s,]|$)|([^,]+))[\s,]*")
_INNERMOST = re.compile(r"[\[{][^\[\]{}]*[\]}]")
_SPACED_NUMBERS = re.compile(r"[\d\s.-]+")
_EMPTY = ("", "character(0)", "set()", "frozenset()")


def are_lists(cells: Iterable[str]) -> bool:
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


def entries(cell: str, column: str) -> list[Any]:
    """What a printed list holds: names and numbers, or lists and dictionaries of them.

    Of a whole order such as {"no": 7, "lines": [{"sku": "tea"}]}, it is the one list of objects.
    """
    try:
        found = _entries(cell)
    except (ValueError, SyntaxError, RecursionError):
        raise _no_list(column, cell) from None
    order = found[0] if cell.startswith("{") and found and isinstance(found[0], dict) else {}
    lines = [own for own in order.values() if isinstance(own, list) and any(objects_in(own))]
    return lines[0] if len(lines) == 1 else found


def parse_lists(column: pa.Array, name: str, field: str | None = None) -> pa.ListArray:
    """A column of printed lists as a column of flat lists. See ``items_in`` for ``field``."""
    codes, cells = values.encode(column)
    lists = []
    for cell in cells.to_pylist():
        try:
            lists.append(list(map(values.text_of, items_in(entries(cell or "", name), field))))
            "".join(filter(None, lists[-1])).encode()  # An escape can spell half a character.
        except (UnicodeError, RecursionError):
            raise _no_list(name, cell) from None
    return pa.array(lists, pa.list_(pa.string())).take(codes)


def _no_list(column: str, cell: str) -> InputError:
    return InputError(
        f"Column {excerpt(column)} holds lists, but {excerpt(cell)} is not one, or is cut short. "
        'Write it in full, as ["tea", "jam"].'
    )


def items_in(nested: Iterable[Any], field: str | None) -> Iterator[Any]:
    """The items of a list, at any depth.

    A dictionary gives its ``field``, or without one its keys, as in {"tea": 2, "jam": 1}. An inner
    list of a name and numbers, such as ("tea", 2), gives the name.
    """
    for entry in nested:
        if isinstance(entry, dict) and field is None:
            yield from (key for key, amount in entry.items() if amount)
        elif isinstance(entry, dict):
            yield from items_in([fields_of(entry).get(str(field))], field)
        elif isinstance(entry, list | tuple | set):
            names = [part for part in entry if not isinstance(part, int | float)]
            yield from items_in(names if len(names) == 1 else entry, field)
        else:
            yield entry


def objects_in(nested: Iterable[Any]) -> Iterator[dict[str, Any]]:
    """The ``fields_of`` each dictionary in a list, at any depth."""
    for entry in nested:
        if isinstance(entry, dict):
            yield fields_of(entry)
        elif isinstance(entry, list | tuple):
            yield from objects_in(entry)


def fields_of(found: dict[Any, Any]) -> dict[str, Any]:
    """An object's values by their paths, such as 'product.name' for one within another."""
    fields: dict[str, Any] = {}
    for key, value in found.items():
        if isinstance(value, dict):
            fields |= {f"{key}.{path}": inner for path, inner in fields_of(value).items()}
        else:
            fields[str(key)] = value
    return fields


def _entries(cell: str) -> list[Any]:
    if cell in _EMPTY:
        return []
    if not (match := _LIST.fullmatch(cell)):
        if cell.startswith(("[", "{", "c(")):
            raise ValueError(cell)
        return [cell]
    inner = "".join(filter(None, match.groups()))
    is_object = cell.startswith("{") and re.match(rf"\s*({QUOTED}|\d+)\s*: ?", inner)
    whole = f"[{cell}]" if is_object else f"[{inner}]"
    with suppress(ValueError):
        return list(json.loads(whole))
    if is_object or re.match(r"\s*[\[{(]", inner):
        with suppress(ValueError, SyntaxError, TypeError):
            return list(ast.literal_eval(whole))
        if re.match(rf"\[?\{{\s*({QUOTED})\s*:", cell):
            raise ValueError(cell)
        if not _INNERMOST.sub("", inner).strip("[]{}, \n"):
            return [_with_numbers(_entries(part)) for part in _INNERMOST.findall(inner)]
    return _words(inner)


def _with_numbers(words: list[Any]) -> list[Any]:
    """Spark prints a struct without quotes, as {tea, 2}."""
    if words and isinstance(words[0], str) and not values.looks_numeric(words[0]):
        return [word for word in words if not values.looks_numeric(str(word))]
    return words


def _words(inner: str) -> list[Any]:
    if _SPACED_NUMBERS.fullmatch(inner):
        inner = ",".join(number.removesuffix(".") or "..." for number in inner.split())
    words = ["".join(groups).strip() for groups in _ITEM.findall(inner)]
    if any(word.startswith("..") for word in words):
        raise ValueError(inner)
    # Among quoted names, a bare None or NA is no name.
    quoted = any(word.startswith(("'", '"')) for word in words)
    nothing = ("None", "nan", "NA", "NULL") if quoted else ("None",)
    return [_unquoted(word) for word in words if word not in nothing]


def _unquoted(word: str) -> str:
    if not re.fullmatch(QUOTED, word):
        return word
    return str(ast.literal_eval(word)) if "\\" in word else word[1:-1]
