"""What a sample shows of the layout of transactions."""

import re
from collections import Counter

from posetra.readers.detect import header
from posetra.readers.scan.raw_rows import RawRows, Row

FLAGS = {"", "0", "1", "0.0", "1.0", "0,0", "1,0", "true", "false"}
ID_NAME = re.compile(r"order|invoice|basket|transaction|session|receipt|ticket|(^|[\W_])t?id$")
ITEM_NAME = re.compile(r"item|product|sku|article|description|stock")
_TABLE_SHARE = 0.9
"""Text may be a table only if this share of its lines have one length."""


def is_basket_lines(text: RawRows) -> bool:
    """Whether text is plainly one basket a line, so that it need not be tried as a table."""
    rows = _body(text)
    if text.is_baskets or not rows:
        return True
    width, share = header.usual_width(rows)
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
