"""From the options that describe transactions to the part that each column plays."""

from posetra.errors import InputError, excerpt, listing
from posetra.readers.detect import basket_layout
from posetra.readers.scan.delimited import DELIMITERS
from posetra.readers.scan.table_stream import Columns, TableStream
from posetra.readers.transactions.basket_tables import Roles


def assign_roles(
    sheet: TableStream, layout: str | None, columns: dict[str, Columns], separator: str | None
) -> tuple[str, Roles]:
    """The layout of a table and the part of each column, as given or else as detected."""
    if "ranks" in sheet.defaults or "ranking" in sheet.defaults:
        raise InputError(f"{sheet.name} holds rankings. Use `rank` or `interactions` on it.")
    key, items = sheet.find(columns["id"], "--id"), sheet.find(columns["item"], "--item")
    weight = sheet.find_one(columns["weight"], "--weight")
    kept = sheet.find(columns["keep"], "--keep or --by")
    kept += sheet.find_one(columns["customer"], "--customer")
    kept += sheet.find_one(columns["target"], "--target")
    attributes = list(dict.fromkeys(kept))
    free = items or sheet.others(key, weight, attributes)
    if not free:
        raise InputError(f"{sheet.name} has no column left for items. Check the flags' columns.")
    if layout is None and (items or separator):
        single = len(free) == 1 and not separator and not basket_layout.holds_lists(sheet, free[0])
        layout = "lines" if key and single else "baskets" if len(free) == 1 and not single else None
    if layout is None:
        layout, free, found = basket_layout.detect(sheet, free)
        if key and len(free) == 1 and not basket_layout.holds_lists(sheet, free[0]):
            layout = "lines"
        key = key or found
    elif layout == "onehot" and not key and not items:
        key = basket_layout.leading_id(sheet, free)
        free = free[len(key) :]
    elif layout == "baskets" and not items:
        free = [name for name in free if basket_layout.holds_lists(sheet, name)] or free
    if layout == "lines" and not (key and len(free) == 1):
        raise InputError(
            f"Order lines need --id COLUMN and one --item COLUMN. "
            f"{sheet.name} has the columns {listing(sheet.columns)}."
        )
    if separator is not None and (not separator or len(free) > 1 or layout != "baskets"):
        raise InputError("--separator splits the cells of one column. Name that with --item.")
    separator = separator and DELIMITERS.get(separator, separator)
    roles = Roles(free, key, weight, attributes, separator=separator)
    sheet.notices.extend(basket_layout.doubts(sheet, layout, roles))
    return layout, roles


def layout_words(layout: str, roles: Roles) -> str:
    """A layout, for the line that says how the input was read."""
    if layout == "lines":
        return f"order lines (id {listing(roles.id)}, item {excerpt(roles.items[0])})"
    if layout == "onehot":
        return "a one-hot table" + (f" (id {listing(roles.id)})" if roles.id else "")
    if layout == "categorical":
        return f"a table of {len(roles.items)} categorical columns"
    return "one basket a row" + (f" (column {listing(roles.items)})" * (len(roles.items) == 1))
