"""Lines of text to rows of cells: which delimiter, and the splitting itself.

No type is guessed and no row is skipped here. That is why DuckDB's sniffer is not used: it drops
ragged rows and turns 007 into 7.
"""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, excerpt
from posetra.readers.scan.text import File, line_too_long
from posetra.tables.columns import lists, whole

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
ROWS = pa.list_(pa.string())

_QUOTED = re.compile(r'"[^"]*"')
_NUMBERS = re.compile(r"\s*[-+]?\d[\d.eE+-]*( +[-+]?\d[\d.eE+-]*)+\s*")
_BARE_COMMA = re.compile(r"(?<!\d),(?! )|,(?![ \d])|\d,\d+,")
_END = "\0"
"""A line that no input holds. It is swallowed only by a quote that is still open."""


def resolve_delimiter(given: str) -> str:
    """The character for a ``--delimiter``."""
    delimiter = DELIMITERS.get(given.lower(), "\t" if given == "\\t" else given)
    if len(delimiter) != 1 or delimiter in '"\r\n\0' or not delimiter.isascii():
        names = ", ".join(DELIMITERS)
        raise InputError(
            f"--delimiter is {excerpt(given)}. Give one character, or one of: {names}."
        )
    return delimiter


def detect_delimiter(file: File) -> str:
    """The delimiter that most lines use, from the first stretch of the file that shows any."""
    usual = {"tsv": "\t", "tab": "\t", "dat": " "}.get(file.suffix, ",")
    for chunk in itertools.islice(file.chunks(), 16):
        text = chunk[:65536].decode(errors="ignore")
        if stated := re.match(r'"?sep=([,;\t|])"?\n', text):
            return stated[1]
        if not re.search(r"[\t;,| ]", text):
            text = "\n".join(re.findall(r"(?m)^[^\t;,| \n]*[\t;,| ].*", chunk.decode())[:1000])
        text = re.sub(r"(?m)^@.*|(?<=[,;])\t+(?![\t\n])", "", _QUOTED.sub("q", text))
        if lines := [line.rstrip(" ") for line in text.split("\n") if line.strip()][:1000]:
            return _choose(lines, usual, file)
    return usual


def _choose(lines: list[str], usual: str, file: File) -> str:
    def share(delimiter: str) -> float:
        return sum(delimiter in line.strip() for line in lines) / len(lines)

    def steady(delimiter: str) -> bool:
        count, lines_with_it = Counter(line.count(delimiter) for line in lines).most_common(1)[0]
        return count > 0 and lines_with_it >= 0.8 * len(lines)

    # Beside tabs or semicolons, commas that are all followed by a space or lie in numbers are text.
    rivals = max(share("\t"), share(";")) > share(",") / 2
    if rivals and not any(_BARE_COMMA.search(line) for line in lines):
        lines = [line.replace(",", "") for line in lines]
    best, second = sorted("\t;,|", key=lambda mark: (steady(mark), share(mark)), reverse=True)[:2]
    numeric = sum(bool(_NUMBERS.fullmatch(line)) for line in lines) / len(lines)
    if numeric > share(best) or (usual == " " and share(" ") > 2 * share(best)):
        return " "
    if not share(best):
        prose = file.suffix in ("csv", "tsv", "tab") or any(" > " in line for line in lines)
        return " " if share(" ") and not prose else usual
    if file.suffix in ("tsv", "tab") and share("\t"):
        return "\t"
    if file.suffix == "csv" and best == "|" and not steady("|"):
        return second if share(second) else ","
    if not steady(best) and share(second) > share(best) / 2:
        raise InputError(
            f"{file.name} could be split at {best!r} or at {second!r}, as in "
            f"{excerpt(lines[0])}. Say which with --delimiter."
        )
    return best


def pieces(chunks: Iterable[bytes], delimiter: str, name: str) -> Iterator[bytes | pa.ListArray]:
    """Chunks without quotes as they are, for ``split`` on any thread, and the rest as rows."""
    waiting = b""
    for chunk in chunks:
        if not waiting and b'"' not in chunk:
            yield chunk
            continue
        rows = None if waiting else _regular_rows(chunk, delimiter)
        if rows is None:
            rows, waiting = _irregular_rows(waiting + chunk, delimiter, name)
        if len(waiting) > limits.LINE_BYTES:
            raise line_too_long(name)
        yield rows
    if waiting:
        raise _open_quote(name, waiting.decode())


def split(piece: bytes | pa.ListArray, delimiter: str) -> pa.ListArray:
    """A piece as rows of untrimmed cells."""
    if not isinstance(piece, bytes):
        return piece
    if delimiter == " ":
        return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(_lines(piece)))
    return pc.split_pattern(_lines(piece), delimiter)


def _lines(chunk: bytes) -> pa.StringArray:
    return pc.split_pattern(pa.array([chunk[:-1]]).view(pa.string()), "\n").values


def _regular_rows(chunk: bytes, delimiter: str) -> pa.ListArray | None:
    """Arrow's fast parser, where every line has as many cells and quotes them by the book."""
    from pyarrow import csv as arrow_csv

    mark = f"\\x{ord(delimiter):02x}"
    cell = f'("([^"]|"")*"|[^"{mark}]*)'
    lines = _lines(chunk)
    tidy = pc.all(pc.match_substring_regex(lines, f"^{cell}({mark}{cell})+$")).as_py()
    if delimiter == " " or not tidy:
        return None
    width = _QUOTED.sub("", lines[0].as_py()).count(delimiter) + 1
    names = [str(i) for i in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(chunk),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(chunk) + 1),
            arrow_csv.ParseOptions(delimiter=delimiter),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return rows_of([whole(column) for column in table.columns])


def rows_of(columns: list[pa.Array]) -> pa.ListArray:
    """Columns of one type as rows."""
    width, height = len(columns), len(columns[0])
    by_row = np.arange(width * height).reshape(width, height).T.ravel()
    return lists(np.arange(height + 1) * width, pa.concat_arrays(columns).take(by_row))


def _irregular_rows(chunk: bytes, delimiter: str, name: str) -> tuple[pa.ListArray, bytes]:
    """The complete rows, and the lines of a last one whose quote is still open."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.LINE_BYTES))
    lines = io.StringIO(chunk.decode(), newline="\n").readlines()
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader = csv.reader([*lines, _END], delimiter=delimiter, skipinitialspace=True)
    rows, start = [], 0
    for row in reader:
        if reader.line_num > len(lines):
            break
        if reader.line_num > start + 1:
            _check_spanning(lines[start : reader.line_num], delimiter, name)
        rows.append(row or [""])
        start = reader.line_num
    return pa.array(rows, ROWS), "".join(lines[start:]).encode()


def _check_spanning(lines: list[str], delimiter: str, name: str) -> None:
    """A value may span lines only if properly quoted: a stray quote would swallow rows."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise _open_quote(name, lines[0]) from None


def _open_quote(name: str, text: str) -> InputError:
    line = excerpt(text.split("\n")[0])
    return InputError(
        f"{name} has a quote that is never closed, in the line {line}. The file may be cut short. "
        'Close the quote, or write a literal one as "" inside a quoted value.'
    )
