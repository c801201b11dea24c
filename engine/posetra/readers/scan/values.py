"""Cells to text and to numbers. The one place that says what is empty, true or numeric."""

import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt
from posetra.numerics.arrays import Array
from posetra.readers.scan.separators import with_plain_marks
from posetra.remedies import flag
from posetra.tables.columns import to_numpy, whole

MISSING = frozenset({"", "na", "<na>", "n/a", "#n/a", "nan", "null", "none", "?", "-", ".", "\\n"})
"""What stands for no value among numbers. Among names, only the empty cell does."""

_NOT_AVAILABLE = ("NA", "NaN", "nan")
"""These need their case, as Na and Nan are names."""

TRUTH = dict.fromkeys(("true", "t", "yes", "y", "wahr", "vrai"), 1.0) | dict.fromkeys(
    ("false", "f", "no", "n", "falsch", "faux"), 0.0
)

_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_NUMBER_LIKE = re.compile(
    r"\(?[-+−]?[$€£]?\s?([.,]?\d[\d.,'\s]*([eE][-+]?\d+)?|inf|infinity)\s?[%$€£]?\)?-?",
    re.IGNORECASE,
)
_DOTTED_DATE = re.compile(r"(\d\d?|\d{4})\.\d\d?\.\d")


def text_of(value: object) -> str | None:
    """A value as trimmed text, or None if it is empty. The number 7.0 is '7'."""
    if isinstance(value, str):
        value = value.strip()
        return (value if value.isascii() else unicodedata.normalize("NFC", value)) or None
    if isinstance(value, bytes):
        return _text_of_bytes(value)
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating | Decimal):
        if math.isnan(value):
            return None
        return str(int(value)) if math.isfinite(value) and value == int(value) else str(value)
    return None if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)


def is_placeholder(text: str) -> bool:
    """Whether a text among categories is what programs write for a gap. 'none' is an answer."""
    return (
        text.lower() in ("n/a", "#n/a", "<na>", "null", "?", ".", "\\n") or text in _NOT_AVAILABLE
    )


def trimmed(cells: list[str]) -> list[str]:
    """What ``text_of`` gives for some text cells, with '' for None."""
    if all(map(str.isascii, cells)):
        return list(map(str.strip, cells))
    return [text_of(cell) or "" for cell in cells]


def _text_of_bytes(value: bytes) -> str | None:
    """Bytes are often ids, so that different ones must stay different."""
    text = value.decode(errors="surrogateescape")
    if text.isprintable() and text == text_of(text):
        return text
    return repr(value)[2:-1].replace(" ", r"\x20") or None


def plain(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column in one piece, without dictionary encoding, and with one type for all text."""
    column = whole(column)
    if pa.types.is_dictionary(column.type):
        return plain(column.dictionary).take(column.indices)
    if pa.types.is_large_string(column.type):
        # A copy, as the offsets of a slice may lie beyond what the smaller type can hold.
        return pa.concat_arrays([column]).cast(pa.string())
    if pa.types.is_string_view(column.type) or pa.types.is_null(column.type):
        return column.cast(pa.string())
    return column


def encode(column: pa.Array | pa.ChunkedArray) -> tuple[Array, pa.StringArray]:
    """Each cell's index in an array of texts. Texts may repeat, and null is the empty cell."""
    column = plain(column)
    if pa.types.is_nested(column.type):
        raise InputError(
            f"A column of type {column.type} stands where single values are needed. Leave it out, "
            f"or unpack it with {flag('sql')}."
        )
    if isinstance(column.type, pa.BaseExtensionType) or pa.types.is_float16(column.type):
        column = _one_by_one(column)
    elif pa.types.is_temporal(column.type):
        column = _times_as_text(column)
    coded = pc.dictionary_encode(column, null_encoding="encode")
    names = _all_at_once(coded.dictionary)
    return to_numpy(coded.indices), _one_by_one(coded.dictionary) if names is None else names


def texts(column: pa.Array | pa.ChunkedArray) -> pa.StringArray:
    """A column as trimmed text, with null for empty cells."""
    column = plain(column)
    if (found := _all_at_once(column)) is not None:
        return found
    codes, names = encode(column)
    return names.take(codes)


def _times_as_text(column: pa.Array) -> pa.StringArray:
    offset = re.fullmatch(r"([-+])(\d\d):?(\d\d)", getattr(column.type, "tz", None) or "")
    if not offset:
        return column.cast(pa.string())
    # Older versions of Arrow know zones only by name, and crash on an offset.
    sign, hours, minutes = offset.groups()
    shift = pa.scalar(int(f"{sign}60") * (60 * int(hours) + int(minutes)), pa.duration("s"))
    local = pc.add(column.cast(pa.timestamp(column.type.unit)), shift)
    return pc.binary_join_element_wise(local.cast(pa.string()), f"{sign}{hours}{minutes}", "")


def _one_by_one(column: pa.Array) -> pa.StringArray:
    return pa.array([text_of(value) for value in column.to_pylist()], pa.string())


def _all_at_once(column: pa.Array) -> pa.StringArray | None:
    """What ``text_of`` gives, for the two common types that Arrow can do by itself."""
    if pa.types.is_integer(column.type):
        return column.cast(pa.string())
    if pa.types.is_string(column.type) and pc.all(pc.string_is_ascii(column)).as_py():
        trimmed = pc.utf8_trim_whitespace(column)
        return pc.if_else(pc.equal(trimmed, ""), None, trimmed)
    return None


def joined(columns: Sequence[pa.Array | pa.ChunkedArray]) -> pa.StringArray:
    """Several columns as one text key, such as 'north|12'. Null where all are empty."""
    if len(columns) == 1:
        return texts(columns[0])
    parts = [pc.replace_substring_regex(texts(c), r"([\\|])", r"\\\1") for c in columns]
    keys = pc.binary_join_element_wise(*parts, "|", null_handling="replace")
    return pc.if_else(pc.equal(keys, "|" * (len(parts) - 1)), None, keys)


def is_list(kind: pa.DataType) -> bool:
    """Whether a column holds a list in each row."""
    tests = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
    return any(test(kind) for test in tests)


def looks_numeric(text: str) -> bool:
    """Whether a person would take this for a number, even one that ``numbers`` refuses."""
    return bool(_NUMBER_LIKE.fullmatch(text))


def is_numeric(column: pa.Array | pa.ChunkedArray) -> bool:
    """Whether a column is meant as numbers: by its type, or by at least half of its cells."""
    column = plain(column)
    if not pa.types.is_string(column.type):
        return _is_quantity(column.type)
    some = texts(column.take(np.arange(0, len(column), len(column) // 2000 + 1))).drop_null()
    present = [cell for cell in map(str.lower, some.to_pylist()) if cell not in MISSING]
    if set(present) <= {"true", "false"}:
        return True
    numeric = (looks_numeric(cell) and not _DOTTED_DATE.match(cell) for cell in present)
    return 2 * sum(numeric) >= len(present)


def _is_quantity(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    return any(test(kind) for test in tests)


def numbers(
    column: pa.Array | pa.ChunkedArray,
    name: str,
    *,
    first_row: int = 0,
    delimiter: str = "",
    remedy: str = "Correct it, or leave the cell empty.",
    ticks: bool = False,
) -> Array:
    """A column as finite floats, with NaN for missing values. True is 1 and false is 0.

    With ``ticks``, a column that has only a letter such as x or T is true there.
    """
    column = plain(column)
    if _is_quantity(column.type):
        values = to_numpy(column.cast(pa.float64(), safe=False))
        bad = np.isinf(values)
    else:
        codes, distinct = encode(column)
        cells = with_plain_marks(distinct.fill_null(""), name, delimiter)
        valid = pc.match_substring_regex(cells, _NUMBER)
        parsed = to_numpy(pc.if_else(valid, cells, None).cast(pa.float64())).copy()
        worded = np.flatnonzero(~to_numpy(valid))
        words = [word.lower() for word in cells.take(worded).to_pylist()]
        truth = _truth_values(set(words), set(np.unique(np.delete(parsed, worded))[:3]), ticks)
        parsed[worded] = [truth.get(word, np.nan if word in MISSING else np.inf) for word in words]
        values = parsed[codes]
        bad = np.isinf(values)
    if bad.any():
        row = int(bad.argmax())
        raise InputError(
            f"Column {excerpt(name)} has {_shown(column, row)} in data row "
            f"{first_row + row + 1}, which is not a plain finite number. {remedy}"
        )
    return values


def _shown(column: pa.Array | pa.ChunkedArray, row: int) -> str:
    return excerpt(texts(column[row : row + 1])[0].as_py() or "")


def _truth_values(words: set[str], numbers: set[float], ticks: bool) -> dict[str, float]:
    """The words that are 1 or 0 in a column. Among measurements, T may be 'trace' and N 'north'."""
    if numbers:
        return {word: TRUTH[word] for word in TRUTH if len(word) > 1 and numbers <= {0, 1}}
    if ticks:
        return TRUTH | {"x": 1.0}
    paired = {"t", "f"} <= words or {"y", "n"} <= words
    return {word: TRUTH[word] for word in TRUTH if len(word) > 1 or paired}


def counts(
    column: pa.Array | pa.ChunkedArray, name: str, *, first_row: int = 0, delimiter: str = ""
) -> Array:
    """A ``--weight`` column as integers."""
    values = numbers(column, name, first_row=first_row, delimiter=delimiter)
    bad = ~((values >= 0) & (values == np.round(values)) & (values < 2**40))
    if bad.any():
        row = int(bad.argmax())
        raise InputError(
            f"Column {excerpt(name)} has {_shown(column, row)} in data row "
            f"{first_row + row + 1}. A weight says how many times a row occurred: "
            "give whole numbers from 0 to 10^12."
        )
    return values.astype(np.int64)
