"""Telling the layout of transactions from a sample, or saying why that cannot be done."""

import re
from collections import Counter

from posetra.errors import InputError, counted, excerpt, listing
from posetra.readers.detect import header
from posetra.readers.scan import values
from posetra.readers.scan.raw_rows import RawRows
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.basket_tables import Roles, has_list_text

LAYOUTS = ("baskets", "lines", "onehot", "categorical")

_FLAGS = {"", "0", "1", "0.0", "1.0", "0,0", "1,0", "true", "false"}
_ID_NAME = re.compile(r"order|invoice|basket|transaction|session|receipt|ticket|(^|[\W_])t?id$")
_ITEM_NAME = re.compile(r"item|product|sku|article|description|stock")
_MOST_CATEGORIES = 30
_TABLE_SHARE = 0.9
"""Text may be a table only if this share of its lines have one length."""


def is_basket_lines(grid: RawRows) -> bool:
    """Whether text is plainly one basket a line, so that it need not be tried as a table."""
    rows = _body(grid)
    if grid.is_baskets or not rows:
        return True
    width, share = header.usual_width(rows)
    if share < _TABLE_SHARE or (width == 1 and share < 1):
        return True
    has_header = width > 1 and grid.header_row(None, [], expected=False) is not None
    columns = [[row[i] for row in rows if len(row) == width] for i in range(width)]
    if share < 1:
        return not has_header and _one_kind(columns)
    if grid.delimiter == " ":
        flags = width > 2 and all(cell in _FLAGS for row in rows for cell in row)
        numeric = any(header.kind_of(column[-1]) == "number" for column in columns)
        return not flags and not (
            numeric and (has_header or (width == 2 and not _one_kind(columns)))
        )
    return False


def is_ragged(grid: RawRows, stated: bool) -> bool:
    """Whether the lines differ too much in length to be a table: at all, if ``stated`` baskets."""
    return header.usual_width(_body(grid))[1] < (1 if stated else _TABLE_SHARE)


def _body(grid: RawRows) -> list[header.Row]:
    return [row for row in grid.sample[header.first_row(grid.sample) :] if any(row)]


def doubts(sheet: TableStream, layout: str, roles: Roles) -> list[str]:
    """Notices of what a sample shows that the layout may not mean."""
    found, rows = [], sheet.sample.num_rows
    if layout != "lines" and roles.id and _repeats(sheet, roles.id):
        found.append(
            f"The id {listing(roles.id)} repeats, but each row counts as a basket of its own. "
            "To merge rows, give one item in each, for example by unnest in --sql."
        )
    if roles.separator and not any(roles.separator in c for c in _cells(sheet, roles.items[0])):
        found.append(f"The first rows do not hold the --separator {excerpt(roles.separator)}.")
    counted_columns = roles.items if layout == "onehot" and rows >= 10 else []
    if full := [name for name in counted_columns if _is_never_zero(sheet, name)]:
        found.append(
            f"Read {listing(full, 4)} as an item that nearly every basket holds. If it is a "
            "count, an id or a measure, name it with --weight, --id or --keep."
        )
    return found


def _repeats(sheet: TableStream, names: list[str]) -> bool:
    keys = values.joined(sheet.sample.select(names).columns).drop_null()
    return len(keys.unique()) < len(keys)


def _is_never_zero(sheet: TableStream, name: str) -> bool:
    if "0" in _cells(sheet, name):
        return False  # Nearly every column ends here, without being parsed twice.
    try:
        cells = values.numbers(sheet.sample[name], name, delimiter=sheet.delimiter)
    except InputError:
        return False  # Reading it will say what is wrong.
    return bool(0 < cells.min() < cells.max())


def detect(sheet: TableStream, candidates: list[str]) -> tuple[str, list[str], list[str]]:
    """The layout of the columns that have no other part, its item columns, and any id column."""
    listed = [name for name in candidates if holds_lists(sheet, name)]
    if len(listed) == 1:
        return "baskets", listed, []
    if listed or not candidates:
        raise _ambiguous(sheet)
    columns = [_cells(sheet, name) for name in candidates]
    if len(columns) == 1:
        if 3 * sum(bool(re.search(r"[,;|]", cell)) for cell in columns[0]) > len(columns[0]):
            raise InputError(
                f"Column {excerpt(candidates[0])} of {sheet.name} may hold several items a cell, "
                f"as in {excerpt(max(columns[0], key=len))}. Give their --separator, or "
                "--layout baskets if each cell is one item."
            )
        return "baskets", candidates, []
    key = leading_id(sheet, candidates)
    if _is_onehot(columns[len(key) :], sheet.named):
        return "onehot", candidates[len(key) :], key
    numbered = all(n.isdecimal() or header.NUMBERED.fullmatch(n) for n in candidates)
    if numbered and _is_padded(columns):
        return "baskets", candidates, []
    if _is_categorical(columns, candidates):
        return "categorical", candidates, []
    raise _ambiguous(sheet)


def leading_id(sheet: TableStream, candidates: list[str]) -> list[str]:
    """The first column of a one-hot table, if it names the rows instead of counting an item."""
    if len(candidates) < 3:
        return []
    cells = _cells(sheet, candidates[0])
    if len(set(cells)) < len(cells) or {cell.lower() for cell in cells} <= _FLAGS:
        return []
    worded = any(header.kind_of(cell) in ("text", "date") for cell in cells)
    called_id = _ID_NAME.search(candidates[0].lower())
    return candidates[:1] if worded or called_id or len(cells) >= 20 else []


def holds_lists(sheet: TableStream, name: str) -> bool:
    """Whether a column has a whole basket in each cell."""
    return values.is_list(sheet.sample[name].type) or has_list_text(sheet.sample[name])


def _cells(sheet: TableStream, name: str) -> list[str]:
    cells: list[str] = values.texts(sheet.sample[name]).fill_null("").to_pylist()
    return cells


def _one_kind(columns: list[list[str]]) -> bool:
    """Whether the columns are all numbers or all names, as items are and order lines are not."""
    kinds = set()
    for column in columns:
        found = Counter(header.kind_of(cell) for cell in column[:200] if cell)
        if found.total() >= min(len(column), 5):
            kind, count = found.most_common(1)[0]
            kinds.add(kind if kind in ("number", "date") and count == found.total() else "text")
    return len(kinds) <= 1


def _is_onehot(columns: list[list[str]], named: bool) -> bool:
    cells = {cell.lower() for column in columns for cell in column}
    if cells <= _FLAGS or (named and cells <= _FLAGS | {"wahr", "falsch", "vrai", "faux"}):
        return named or len(columns) > 2
    zeros = ("0", "0.0", "0,0", "")
    numeric = all(header.kind_of(cell) in ("number", "missing") for cell in cells)
    with_zeros = [sum(cell in zeros for cell in column) / len(column) for column in columns]
    common = sum(share >= 0.1 for share in with_zeros) > 0.8 * len(columns)
    return named and numeric and common and not cells.isdisjoint(zeros[:3])


def _is_padded(columns: list[list[str]]) -> bool:
    rows = list(zip(*columns, strict=True))
    items = [[cell for cell in row if cell] for row in rows]
    if 2 * sum(len(set(row)) < len(row) for row in items) > len(rows) or not _one_kind(columns):
        return False
    if any(len(row) < len(columns) for row in items) or len(set(rows)) == 1:
        return True
    # Full rows are baskets only if items move between columns, and are not two columns of ids.
    shared = sum(len(set(column)) for column in columns) > len(set().union(*columns))
    return shared and not (len(columns) == 2 and header.kind_of(rows[0][0]) == "number")


def _is_categorical(columns: list[list[str]], names: list[str]) -> bool:
    rows = len(columns[0])
    few = all(len(set(column)) <= min(_MOST_CATEGORIES, rows / 4) for column in columns)
    like_lines = any(_ID_NAME.search(n.lower()) or _ITEM_NAME.search(n.lower()) for n in names)
    anonymous = all(name.isdecimal() for name in names)
    return few and rows >= 20 and not like_lines and len(columns) > (4 if anonymous else 1)


def _ambiguous(sheet: TableStream) -> InputError:
    names = sheet.columns
    key = next((name for name in names if _ID_NAME.search(name.lower())), "COLUMN")
    item = next((name for name in names if _ITEM_NAME.search(name.lower())), "COLUMN")
    first = [column[0].as_py() for column in sheet.sample.columns if len(column)]
    heading = f"named {listing(names)}" if sheet.named else "without a header, so named 1, 2, …"
    return InputError(
        f"The layout of {sheet.name} is not clear. It has {counted(len(names), 'column')} "
        f"{heading}, and its first row is {listing(first)}. Say which it is:\n"
        f"  one item of an order in each row    --id {key} --item {item}\n"
        "  one basket in each row              --layout baskets\n"
        "  one column for each item            --layout onehot\n"
        "  a table of categories               --layout categorical"
    )
