"""Delimited text to cells, by Arrow's CSV reader for tables and the csv module for ragged lines.

Every cell stays text, so that 007 is not 7. Text streams in chunks of whole rows, which any thread
can parse. Their quotes are checked first, since Arrow's reader silently takes every row between
two stray quotes for one cell.
"""

import csv
import io
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, excerpt
from posetra.readers.scan.text import line_too_long
from posetra.remedies import flag
from posetra.tables.columns import lists

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
ROWS = pa.list_(pa.string())
_END = "\0"
"""A line that no file holds. It is swallowed only by a quote that is still open."""


def resolve_delimiter(given: str) -> str:
    """The character for a ``--delimiter``."""
    delimiter = DELIMITERS.get(given.lower(), "\t" if given == "\\t" else given)
    if len(delimiter) != 1 or delimiter in '"\r\n\0' or not delimiter.isascii():
        names = ", ".join(DELIMITERS)
        raise InputError(
            f"{flag('delimiter')} is {excerpt(given)}. Give one character, or one of: {names}."
        )
    return delimiter


def read_columns(chunk: bytes, delimiter: str, names: list[str], wanted: list[str]) -> pa.Table:
    """Some columns of whole rows. Raises ``ArrowInvalid`` unless each row has a cell a name."""
    from pyarrow import csv as arrow_csv

    return arrow_csv.read_csv(
        pa.py_buffer(chunk),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(chunk) + 1),
        arrow_csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
        ),
        arrow_csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(wanted, pa.string()),
            include_columns=wanted,
        ),
    )


def split(chunk: bytes, delimiter: str) -> pa.ListArray:
    """Whole rows as lists of untrimmed cells. A run of spaces is one delimiter."""
    if b'"' in chunk:
        return pa.array(list(python_rows(chunk, delimiter)), ROWS)
    lines = pc.split_pattern(pa.array([chunk[:-1]]).view(pa.string()), "\n").values
    if delimiter == " ":
        return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    return pc.split_pattern(lines, delimiter)


def python_rows(chunk: bytes, delimiter: str) -> Iterator[list[str]]:
    """What ``split`` gives, a row at a time."""
    return (row or [""] for row in _reader(io.StringIO(chunk.decode()), delimiter))


def drop_rows(chunk: bytes, delimiter: str, count: int) -> tuple[bytes, int]:
    """The text below the first ``count`` rows, and how many rows it was short of them."""
    lines = io.StringIO(chunk.decode())
    dropped = list(itertools.islice(_reader(lines, delimiter), count))
    return lines.read().encode(), count - len(dropped)


def without_rows(chunk: bytes, delimiter: str, is_dropped: Callable[[list[str]], bool]) -> bytes:
    """The text without some of its rows."""
    return as_text((row for row in python_rows(chunk, delimiter) if not is_dropped(row)), delimiter)


def as_text(rows: Iterable[Iterable[str | None]], delimiter: str) -> bytes:
    """Rows written with standard quotes."""
    text = io.StringIO()
    csv.writer(
        text, delimiter=delimiter, quoting=csv.QUOTE_ALL if delimiter == " " else csv.QUOTE_MINIMAL
    ).writerows(rows)
    return text.getvalue().replace("\r\n", "\n").encode()


def whole_rows(chunks: Iterable[bytes], delimiter: str, name: str) -> Iterator[bytes]:
    """The text in chunks that end outside quotes, so that any thread can parse any of them."""
    mark = r" \t" if delimiter == " " else f"\\x{ord(delimiter):02x}"
    cell = f'("([^"]|"")*"| *([^" {mark}\n][^{mark}\n]*)?)'
    standard = f"^({cell}[{mark}\n])*$"
    waiting = b""
    for chunk in chunks:
        chunk, waiting = waiting + chunk, b""
        if b'"' in chunk and not pc.match_substring_regex(pa.scalar(chunk), standard).as_py():
            chunk, waiting = _requoted(chunk, delimiter, name)
        if len(waiting) > limits.LINE_BYTES:
            raise line_too_long(name)
        if chunk:
            yield chunk
    if waiting:
        raise _open_quote(name, waiting.decode())


def _reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.LINE_BYTES))
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _requoted(chunk: bytes, delimiter: str, name: str) -> tuple[bytes, bytes]:
    """The complete rows with standard quotes, and the lines of a last one that is still open."""
    lines = io.StringIO(chunk.decode()).readlines()
    reader, rows, start = _reader([*lines, _END], delimiter), [], 0
    for row in reader:
        if reader.line_num > len(lines):
            break
        if reader.line_num > start + 1:
            # A value may span lines only if properly quoted: a stray quote would swallow rows.
            try:
                list(_reader(lines[start : reader.line_num], delimiter, strict=True))
            except csv.Error:
                raise _open_quote(name, lines[start]) from None
        rows.append(row)
        start = reader.line_num
    return as_text(rows, delimiter), "".join(lines[start:]).encode()


def _open_quote(name: str, text: str) -> InputError:
    line = excerpt(text.split("\n")[0])
    return InputError(
        f"{name} has a quote that is never closed, in the line {line}. The file may be cut short. "
        'Close the quote, or write a literal one as "" inside a quoted value.'
    )


def rows_of(columns: list[pa.Array]) -> pa.ListArray:
    """Columns of one type as rows."""
    width, height = len(columns), len(columns[0])
    by_row = np.arange(width * height).reshape(width, height).T.ravel()
    return lists(np.arange(height + 1) * width, pa.concat_arrays(columns).take(by_row))
