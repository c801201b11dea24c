"""Finding the rows of a text table that are no data: title, header and units."""

import fnmatch
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from posetra.readers.detect.column_names import is_code, is_named, item_series
from posetra.readers.scan.list_text import are_lists
from posetra.readers.scan.raw_rows import Row
from posetra.readers.scan.values import MISSING, TRUTH, looks_numeric

_MOST_TITLE_ROWS = 20
_DATE = re.compile(r"\d{1,4}[-/.:]\d{1,2}[-/.:]\d{1,4}.*")
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d{4}|(\d\d|\d{4})\.\d\d\.\d\d")
_DIGITS = re.compile(r"\d+")
_UNIT = re.compile(r"[-–%$€£]|\(\D+\)|\[\D+\]")
WHOLE_FLOAT = re.compile(r"([0-9]+)[.,]0")
NUMBERED = re.compile(r"(item|product|col|column|field|var|v|x)[ _.]?\d+", re.IGNORECASE)


def usual_width(rows: Sequence[Row]) -> tuple[int, float]:
    """The commonest number of cells in the rows that have any, and its share of them."""
    widths = Counter(len(row) for row in rows if any(row))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return width, widths[width] / max(widths.total(), 1)


def used_width(row: Row) -> int:
    """The position of the last cell that is not empty."""
    width = len(row)
    while width and not row[width - 1]:
        width -= 1
    return width


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> str:
    """'missing', 'number', 'truth', 'date', 'ranking' or 'text'."""
    if cell.lower() in MISSING:
        return "missing"
    if looks_numeric(cell):
        return "date" if _DOTTED_DATE.fullmatch(cell) else "number"
    if len(cell) > 1 and cell.lower() in TRUTH:
        return "truth"
    if _DATE.fullmatch(cell):
        return "date"
    return "ranking" if re.search(r"\w\s*[>≻]\s*[\w{]", cell) else "text"


def header_row(
    rows: Sequence[Row], stated: bool | None, wanted: Sequence[str] = (), expected: bool = False
) -> int | None:
    """The index of the header row, if there is one. ``stated`` is the user's word on that.

    ``wanted`` are column names or globs that the user gave. ``expected`` says that the layout
    usually has a header, so that weaker evidence will do.
    """
    if stated is False:
        return None
    start = first_row(rows)
    for index in range(min(len(rows), _MOST_TITLE_ROWS)):
        # Below the first full row, a name is more likely a value that happens to match.
        if index <= start + 3 and _names_all(rows[index], wanted, exactly=index != start):
            return index
    body = [row for row in rows[start + 1 : start + 500] if any(row)]
    if len(body) > 2 and _groups_columns(rows[start], body):
        return rows.index(body[0], start + 1)
    if start < len(rows) and _is_header(rows[start], body, expected):
        return start
    if not stated:
        return None
    # What looked like a title directly above the data is then the header, as in 'items,,'.
    above = rows[start - 1] if start else []
    is_full = any(above) and len(above) == len(rows[start]) and not above[0].startswith("# ")
    return start - 1 if is_full else start


def first_row(rows: Sequence[Row]) -> int:
    """The first row below any title: blank rows, and narrow ones whose words never come again."""
    width = usual_width(rows)[0]
    filled = max(map(used_width, rows), default=0)
    for index, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        cells = [cell for cell in row if cell]
        if not cells:
            continue
        narrow = len(row) != width or (len(cells) == 1 < filled) or 2 * len(cells) < filled
        above_gap = index + 1 < len(rows) and not any(rows[index + 1]) and len(cells) < filled - 1
        if not (narrow or above_gap or row[0].startswith("# ")) or len(cells) >= 4 * width:
            return index
        if used_width(row) >= filled > 1 and not row[0].startswith("# "):
            return index
        if kind_of(cells[0]) == "number" or _is_short_basket(row, rows[index + 1 :]):
            return index
    return next((index for index, row in enumerate(rows) if any(row)), 0)


def _is_short_basket(row: Row, below: Sequence[Row]) -> bool:
    """As ``tea`` above more tea, or ``T1,tea`` above rows that are like it and as short."""
    cells = [cell for cell in row if cell]
    as_short = sum(used_width(later) == used_width(row) for later in below) > 2
    if as_short and len(cells) > 1 and _is_like(row[0], [later[0] for later in below if later]):
        return True
    return any(cells[0] in later or (as_short and cells[-1] in later) for later in below)


def is_units(rows: Sequence[Row]) -> bool:
    """Whether the first row has only marks such as '(kg)' or '-', each above plain numbers."""
    if len(rows) < 2 or len(rows[0]) < 2 or not any(rows[0]):
        return False

    def is_unit(position: int, cell: str) -> bool:
        below = [row[position] for row in rows[1:200] if position < len(row)]
        kinds = set(map(kind_of, below)) - {"missing"}
        return bool(_UNIT.fullmatch(cell)) and cell not in below and kinds == {"number"}

    return all(is_unit(position, cell) for position, cell in enumerate(rows[0]) if cell)


def survey_rows(rows: Sequence[Row]) -> list[int]:
    """The first two rows, if they are the questions and ids that Qualtrics puts below a header."""
    filled = [index for index, row in enumerate(rows[:_MOST_TITLE_ROWS]) if any(row)][:2]
    return filled if filled[1:] and rows[filled[1]][0].startswith('{"ImportId"') else []


def _names_all(row: Row, wanted: Sequence[str], exactly: bool) -> bool:
    cells = [cell.casefold() for cell in row]
    names = [name.casefold() for name in wanted if not name.isdecimal()]
    if exactly and sum(map(bool, cells)) < 2:
        return False

    def is_there(name: str) -> bool:
        if name in cells or all(part.strip() in cells for part in name.split(",")):
            return True
        words = [cell for cell in cells if kind_of(cell) == "text"]
        return not exactly and len(fnmatch.filter(words, name)) > 1

    return bool(names) and all(map(is_there, names))


def _is_header(row: Row, body: list[Row], expected: bool) -> bool:
    """Whether a first row is a header. Marks of a header come before the weaker marks of data."""
    names = row[: used_width(row)]
    # Joined files repeat their header, but a basket comes again too: that takes stronger marks.
    comes_again, body = row in body, [other for other in body if other != row] or body
    if not body or not names:
        return expected and all(kind_of(cell) == "text" for cell in names)
    if _are_numbered(names):
        return not any(names[0] in other for other in body)
    if all(name.isdecimal() or not name for name in names):
        return _numbers_columns(names, body)
    headed = [(name, [r[i] for r in body if i < len(r)]) for i, name in enumerate(names)]

    def any_column(test: Callable[[str, list[str]], bool]) -> bool:
        return any(test(name, column) for name, column in headed)

    if any_column(_is_date_above_dates):
        return False
    if any(map(any_column, (_is_word_above_values, _is_word_above_lists, _is_name_above_flags))):
        return True
    if len(set(names)) < len(names) or any_column(_belongs_to):
        return False
    if any_column(_is_word_above_codes) or _names_roles(names, body):
        return True
    return not comes_again and (expected or _is_new_among_repeats(names, body))


def _groups_columns(row: Row, below: list[Row]) -> bool:
    """Whether a row such as ``Order,,Amounts,`` only groups the names of the header below it."""
    names, *body = below
    if all(row[1:]) or not all(names) or len(names) < len(row) or not set(row).isdisjoint(names):
        return False
    headed = ((name, [r[i] for r in body if i < len(r)]) for i, name in enumerate(names))
    return all(kind_of(cell) in ("text", "truth") for cell in names) and any(
        _is_word_above_values(*pair) for pair in headed
    )


def heads_baskets(row: Row, body: list[Row]) -> bool:
    """Whether a row above ragged baskets is a header, such as ``"",V1,V2`` or ``tid,items``."""
    # Joined files repeat their header.
    body = [other for other in body if other != row]
    cells = {cell for other in body for cell in other}
    if not body or not cells.isdisjoint(filter(None, row)):
        return False
    unnamed_first = len(row) > 1 and not row[0] and all(other[0] for other in body)
    return unnamed_first or _are_numbered(row) or _are_numbered(row[1:]) or _names_roles(row, body)


def is_numbered(name: str) -> bool:
    """Whether a name only numbers a basket's items, as 'item3', 'V3' and 'Artikel 3' do."""
    return bool(NUMBERED.fullmatch(name) or item_series(name))


def _are_numbered(names: Row) -> bool:
    """As in ``item1,item2,item3``."""
    return len(names) > 1 and all(map(is_numbered, names))


def _is_date_above_dates(name: str, column: list[str]) -> bool:
    """As 2025-03-01 above 2025-03-02, whatever stands beside it."""
    return kind_of(name) == "date" and 2 * list(map(kind_of, column)).count("date") > len(column)


def _is_word_above_values(name: str, column: list[str]) -> bool:
    """As 'price' above 2.50 and 3, but not the code 'POST' among numbers if it comes again."""
    kinds = Counter(map(kind_of, column))
    typed = kinds.total() - kinds["missing"] - kinds["text"]
    return kind_of(name) in ("text", "date") and typed > 4 * kinds["text"] and name not in column


def _is_word_above_lists(name: str, column: list[str]) -> bool:
    """As 'items' above ['tea', 'jam'] and ['rye']."""
    return name[:1].isalpha() and name not in column and "(" not in name and are_lists(column)


def _is_name_above_flags(name: str, column: list[str]) -> bool:
    """As the order 1017 above the zeros and ones of a one-hot table, or 'tea' above its ticks."""
    flags = set(column) <= {"0", "1"} or set(column) in ({"", "x"}, {"", "X"})
    return len(name) > 2 and len(column) >= 5 and flags


def _is_word_above_codes(name: str, column: list[str]) -> bool:
    """As 'tumour' above TCGA-05-4244 and TCGA-44-A47A: only the first cell has no digit."""
    coded = len(column) >= 10 and all(map(_DIGITS.search, column))
    return coded and bool(name) and not _DIGITS.search(name)


def _belongs_to(name: str, column: list[str]) -> bool:
    """As 17 in any column, 'tea' above another 'tea', or A0 above A17."""
    is_value = kind_of(name) in ("number", "date", "ranking")
    return is_value or name in column or _is_like(name, column)


def _names_roles(names: Row, body: list[Row]) -> bool:
    """As ``order,product``: the words for an order and for an item, which never come again."""
    named = any(is_named(name, "order", "subject", "customer") or is_code(name) for name in names)
    items = [name for name in names if is_named(name, "item", "item name")]
    return named and len(names) > 1 and bool(items) and not any(items[0] in row for row in body)


def _is_new_among_repeats(names: Row, body: list[Row]) -> bool:
    """As ``size,colour`` above a few values that all repeat: a full row of words seen only once."""
    seen = Counter(cell for other in body for cell in other if cell)
    singles = sum(count == 1 for count in seen.values()) / seen.total()
    full = len(names) >= max(map(used_width, body)) and len(names) > 1
    return full and len(body) >= 10 and singles < 0.2 and not any(name in seen for name in names)


def _is_like(name: str, column: list[str]) -> bool:
    """Whether a cell differs from most of those below it only in its digits, as A0 from A17."""
    shape = _DIGITS.sub("0", name)
    return "0" in shape and 2 * sum(_DIGITS.sub("0", c) == shape for c in column) > len(column)


def _numbers_columns(names: Row, body: list[Row]) -> bool:
    """Whether a row of integers is a header such as 1, 2, 3 rather than data."""
    numbers = [int(name[:18]) for name in names if name]
    cells = {cell for row in body for cell in row}
    if len(numbers) < 2 or len(set(numbers)) < len(numbers):
        return False
    if len(names) < max(map(used_width, body)):
        return False
    if cells <= {"0", "1", "0.0", "1.0", ""}:
        return max(numbers) > 1
    counting = numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    worded = any(kind_of(cell) not in ("number", "missing") for cell in cells)
    unlike = not {str(number) for number in numbers} & cells
    padded = len(body) >= 10 and "" in cells
    # pandas numbers its columns from 0, saves its index without a name, and pads numbers as floats.
    floats = any(map(WHOLE_FLOAT.fullmatch, cells))
    from_pandas = numbers[0] == 0 and (not names[0] or floats or (padded and "0" not in cells))
    return counting and (worded or from_pandas or (unlike and padded))
