"""From the options that describe transactions to the part that each column plays."""

import pyarrow as pa

from posetra.errors import InputError, counted, excerpt, listing
from posetra.readers.detect.basket_layout import ID_NAME, ITEM_NAME
from posetra.readers.scan import values
from posetra.readers.scan.delimited import DELIMITERS
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.basket_tables import ROW_LAYOUTS, Roles
from posetra.readers.transactions.item_cells import holds_lists
from posetra.remedies import flag
from posetra.tables.names import Columns
from posetra.tables.origin import Notice


def assign_roles(
    table: TableStream, layout: str | None, columns: dict[str, Columns], separator: str | None
) -> tuple[str, Roles]:
    """The layout of a table and the part of each column, as given or else as detected."""
    _refuse_rankings(table)
    key, items = table.find(columns["id"], flag("id")), table.find(columns["item"], flag("item"))
    weight = table.find_one(columns["weight"], flag("weight"))
    kept = table.find(columns["keep"], f"{flag('keep')} or {flag('by')}")
    kept += table.find_one(columns["customer"], flag("customer"))
    kept += table.find_one(columns["target"], flag("target"))
    attributes = list(dict.fromkeys(kept))
    measures = table.find(columns["quantity"], flag("quantity")) + table.find(
        columns["value"], flag("value")
    )
    free = items or table.others(key, weight, attributes, measures)
    if not free:
        raise InputError(f"{table.name} has no column left for items. Check the flags' columns.")
    listed = [name for name in free if layout in (None, "baskets") and holds_lists(table, name)]
    if layout is None and (len(listed) == 1 or (separator and len(free) == 1)):
        layout, free = "baskets", listed or free
    elif layout is None and key and len(free) == 1:
        layout = "lines"
    elif layout is None:
        layout, found = _detect(table, [] if listed else free)
        key, free = key or found, free[len(found) :]
    elif layout != "lines" and not items:
        found = [] if key else ROW_LAYOUTS[layout].leading_id(table, free)
        key, free = key or found, listed or free[len(found) :]
    if layout == "lines" and not (key and len(free) == 1):
        raise InputError(
            f"Order lines need {flag('id', 'COLUMN')} and one {flag('item', 'COLUMN')}. "
            f"{table.name} has the columns {listing(table.columns)}."
        )
    if separator is not None and (not separator or len(free) > 1 or layout != "baskets"):
        raise InputError(
            f"{flag('separator')} splits the cells of one column. Name that with {flag('item')}."
        )
    separator = separator and DELIMITERS.get(separator, separator)
    roles = Roles(items=free, id=key, weight=weight, attributes=attributes, separator=separator)
    if layout != "lines":
        table.notices.extend(_repeated_id(table, key) + ROW_LAYOUTS[layout].doubts(table, roles))
    return layout, roles


def layout_words(layout: str, roles: Roles) -> str:
    """A layout, for the line that says how the input was read."""
    if layout == "lines":
        return f"order lines (id {listing(roles.id)}, item {excerpt(roles.items[0])})"
    return ROW_LAYOUTS[layout].words(roles)


def is_padded_baskets(table: TableStream) -> bool:
    """Whether all the cells of a table are plainly items, one in each."""
    _refuse_rankings(table)
    listed = any(holds_lists(table, name) for name in table.columns)
    return not listed and _detect(table, table.columns)[0] == "baskets"


def _refuse_rankings(table: TableStream) -> None:
    if "ranks" in table.defaults or "ranking" in table.defaults:
        raise InputError(f"{table.name} holds rankings. Use `rank` or `interactions` on it.")


def _detect(table: TableStream, free: list[str]) -> tuple[str, list[str]]:
    """The first layout that fits these columns, and the id column that it finds among them."""
    for name, layout in ROW_LAYOUTS.items() if free else ():
        key = layout.leading_id(table, free)
        if layout.fits(table, free[len(key) :]):
            return name, key
    raise _unclear(table)


def _unclear(table: TableStream) -> InputError:
    names = table.columns
    key = next((excerpt(name) for name in names if ID_NAME.search(name.lower())), "COLUMN")
    item = next((excerpt(name) for name in names if ITEM_NAME.search(name.lower())), "COLUMN")
    flat = [name for name in names if not pa.types.is_nested(table.sample[name].type)]
    first = [cell for name in flat for cell in table.cells(name)[:1]]
    heading = f"named {listing(names)}" if table.named else "without a header, so named 1, 2, …"
    offers = {"one item of an order in each row": f"{flag('id')} {key} {flag('item')} {item}"}
    offers |= {layout.summary: flag("layout", name) for name, layout in ROW_LAYOUTS.items()}
    return InputError(
        f"The layout of {table.name} is not clear. It has {counted(len(names), 'column')} "
        f"{heading}, and its first row is {listing(first)}. Say which it is:"
        + "".join(f"\n  {summary:36}{flags}" for summary, flags in offers.items())
    )


def _repeated_id(table: TableStream, key: list[str]) -> list[Notice]:
    ids = values.joined(table.sample.select(key).columns).drop_null() if key else None
    if ids is None or len(ids.unique()) == len(ids):
        return []
    text = (
        f"The id {listing(key)} repeats, but each row counts as a basket of its own. To merge "
        f"rows, give one item in each, for example by unnest in {flag('sql')}."
    )
    return [Notice("repeated_id", text)]
