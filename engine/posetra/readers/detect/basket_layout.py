"""What a sample shows of the layout of transactions."""

import re
from collections import Counter
from collections.abc import Sequence

from posetra.readers.detect import header
from posetra.readers.detect.column_names import is_named
from posetra.readers.scan.raw_rows import RawRows, Row

FLAGS = {"", "0", "1", "0.0", "1.0", "0,0", "1,0", "true", "false"}
_SERIAL = re.compile(r"(\D*)\d.*")
_EXAMINED_ROWS = 300
_TABLE_SHARE = 0.9
"""Text may be a table only if this share of its lines have one length."""


def is_basket_lines(text: RawRows) -> bool:
    """Whether text is plainly one basket a line, so that it need not be tried as a table."""
    rows = _body(text)
    if text.is_baskets or not rows:
        return True
    width, share = header.usual_width(rows)
    if share < 1 and text.delimiter != " " and _has_short_rows(rows):
        return False
    if share < _TABLE_SHARE or (width == 1 and share < 1):
        return text.delimiter == " " or not _has_stray_delimiters(rows, width, share)
    has_header = width > 1 and header.header_row(text.sample, None) is not None
    columns = [[row[i] for row in rows if len(row) == width] for i in range(width)]
    if share < 1:
        return not has_header and one_kind(columns)
    if text.delimiter == " ":
        flags = width > 2 and all(cell in FLAGS for row in rows for cell in row)
        numeric = any(header.kind_of(column[-1]) == "number" for column in columns)
        return not flags and not (
            numeric and (has_header or (width == 2 and not one_kind(columns)))
        )
    return False


def _has_short_rows(rows: list[Row]) -> bool:
    """Whether a header stands above rows that only lack their last, empty cells."""
    width = len(rows[0])
    if not all(1 < len(row) <= width for row in rows):
        return False
    return header.header_row([row + [""] * (width - len(row)) for row in rows[:500]], None) == 0


def _has_stray_delimiters(rows: list[Row], width: int, share: float) -> bool:
    """Whether most rows make a table, and the others are too long, as with unquoted commas."""
    if share < 0.5 or width < 2 or min(map(len, rows)) < width or len(rows[0]) > width:
        return False
    even = [row for row in rows if len(row) == width]
    ends_in_number = all(header.kind_of(row[-1]) == "number" for row in rows[1:])
    mixed = not one_kind([list(column) for column in zip(*even, strict=True)])
    return header.header_row(even, None) is not None or (ends_in_number and mixed)


def starts_with_sizes(rows: list[Row]) -> bool:
    """Whether each line starts with the number of its items, too often for that to be chance."""
    baskets = {tuple(filter(None, row)) for row in rows if any(row)}
    if any(basket[0] != str(len(basket) - 1) for basket in baskets):
        return False
    worded = not any(cell.isdecimal() for basket in baskets for cell in basket[1:])
    return len(set(map(len, baskets))) > 1 and (worded or len(baskets) >= 10)


def is_saved_frame(text: RawRows, start: int) -> bool:
    """Whether the rows from ``start`` on are even, and have an index or floats as pandas saves."""
    rows = text.sample[start:]
    if text.is_baskets or header.usual_width(rows)[1] < 1:
        return False
    has_index = start > 0 and any(text.sample[start - 1]) and not text.sample[start - 1][0]
    return has_index or is_padded_with_floats(set().union(*rows))


def is_padded_with_floats(cells: set[str]) -> bool:
    """Whether cells are gaps and whole numbers such as 2.0, as pandas saves short baskets."""
    floats = set(filter(header.WHOLE_FLOAT.fullmatch, cells)) if "" in cells else set()
    return bool(floats) and all(cell.isdecimal() for cell in cells - floats if cell)


def is_ragged(text: RawRows, stated: bool) -> bool:
    """Whether the lines differ too much in length to be a table: at all, if ``stated`` baskets."""
    return header.usual_width(_body(text))[1] < (1 if stated else _TABLE_SHARE)


def _body(text: RawRows) -> list[Row]:
    return [row for row in text.sample[header.first_row(text.sample) :] if any(row)]


def one_kind(columns: list[list[str]]) -> bool:
    """Whether the columns are all numbers or all names, as items are and order lines are not."""
    kinds = set()
    for column in columns:
        found = Counter(header.kind_of(cell) for cell in column[:200] if cell)
        if found.total() >= min(len(column), 5):
            kind, count = found.most_common(1)[0]
            kinds.add(kind if kind in ("number", "date") and count == found.total() else "text")
    return len(kinds) <= 1


def is_padded(columns: list[list[str]]) -> bool:
    """Whether the cells of these columns are all items, and each row is a basket."""
    rows = list(zip(*columns, strict=True))
    items = [[cell for cell in row if cell] for row in rows]
    if 2 * sum(len(set(row)) < len(row) for row in items) > len(rows) or not one_kind(columns):
        return False
    if any(len(row) < len(columns) for row in items) or len(set(rows)) == 1:
        return True
    # Full rows are baskets only if items move between the columns.
    sets = list(map(set, columns))
    shared = sum(map(len, sets)) - len(set().union(*sets))
    if len(columns) == 2 and header.kind_of(rows[0][0]) == "number":
        # Two columns of ids share their small numbers too, but then some row has one twice.
        apart = all(one != other for one, other in rows)
        return apart and len(rows) >= 20 and shared > 0.6 * max(map(len, sets))
    return shared > 0


def leading_cells(rows: list[Row]) -> int:
    """How many cells at the start of each row are no items, as in ``T17,2025-03-01,tea,jam``.

    Items recur. So a cell that is new in every row names its basket, and a date says when it was.
    """
    if len(rows := rows[:_EXAMINED_ROWS]) < 10:
        return 0
    seen = Counter(cell for row in rows for cell in row)

    def is_no_item(position: int) -> bool:
        cells = [row[position] if position < len(row) else "" for row in rows]
        # A numbered basket may share its number with an item, but the numbers then count up.
        counting = all(map(str.isdecimal, cells)) and _counts_up([int(c[:18]) for c in cells])
        new = counting or all(cell and seen[cell] == 1 for cell in cells)
        return new or all(header.kind_of(cell) == "date" for cell in cells)

    leading = next((position for position in range(4) if not is_no_item(position)), 0)
    items = [cell for row in rows for cell in row[leading:] if cell]
    recur = len(items) >= len(rows) and len(set(items)) <= 0.8 * len(items)
    return leading if recur else 0


def beyond_padding(rows: list[Row]) -> str | None:
    """A last cell that is no item, as in ``tea,jam,,,checked``, if the rows end in such a column.

    The items fill each row from the left, and none of them is ever in the last column.
    """
    if len(rows) < 10 or len(set(map(len, rows))) > 1:
        return None
    apart = [row[-1] for row in rows if len(row) > 2 and row[-1] and not row[-2]]
    if len(apart) < 3 or not all(all(row[: header.used_width(row[:-1])]) for row in rows):
        return None
    items = {cell for row in rows for cell in row[:-1] if cell}
    return apart[-1] if items.isdisjoint(row[-1] for row in rows) else None


def _counts_up(numbers: list[int]) -> bool:
    return len(numbers) >= 20 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def likely_separator(cells: list[str], of_items: bool) -> str | None:
    """The mark that joins items within these cells, unlike the comma of 'Milk, 1 l'.

    The same parts then come again, both first and later. ``of_items`` says that the column's name
    promises several, as 'SKUs' does. They may then be numbers, or be divided by spaces alone.
    """
    worded = cells if of_items else [cell for cell in cells if header.kind_of(cell) == "text"]
    for mark in (*",;|+", " / ", " & ", "\n", *" " * of_items):
        joined = [cell for cell in worded if mark in cell]
        split = [[part.strip(" ()[]{}") for part in cell.split(mark)] for cell in joined]
        first, later = {parts[0] for parts in split}, {p for parts in split for p in parts[1:]}
        # The words of names come again too, as in 'red wine' and 'wine glass'.
        least = 0.75 if mark == " " else 0.25
        if 3 * len(joined) > len(cells) and len(first & later) > least * len(first):
            return "newline" if mark == "\n" else mark
    return None


def baskets_are_columns(corner: str, row_names: list[str], columns: Sequence[str]) -> bool:
    """Whether a one-hot table lies on its side, as with the rows tea, jam under order_1, order_2.

    Args:
        corner: The name of the column that holds ``row_names``.
    """
    stems = Counter(match[1] for name in columns if (match := _SERIAL.fullmatch(name)))
    stem, numbered = stems.most_common(1)[0] if stems else ("", 0)
    if numbered < max(0.9 * len(columns), 5) or is_named(stem, "item"):
        return False
    if is_named(corner, "order", "subject", "customer"):
        return False
    if is_named(stem, "order", "subject", "customer") or is_named(corner, "item"):
        return True
    worded = sum(not re.search(r"\d", name) for name in row_names) > len(row_names) / 2
    return worded and len(columns) > len(row_names) and not header.NUMBERED.fullmatch(f"{stem}1")
