"""A product table, which gives items readable names and groups."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.errors import InputError, counted, excerpt, listing
from posetra.readers.scan import values
from posetra.readers.source import open_source
from posetra.remedies import flag
from posetra.tables.columns import whole
from posetra.tables.names import Columns, same_name
from posetra.tables.origin import Notice
from posetra.tables.transactions import Transactions


class ItemTable:
    """Opened before the log is read, so that a slip in its options wastes no time."""

    def __init__(self, source: object, name: Columns, group: Columns) -> None:
        if source is None:
            raise InputError(
                f"{flag('item_name')} and {flag('item_group')} are columns of a product table. "
                f"Give it as {flag('item_table')}, which may be the file of order lines itself."
            )
        self._source = open_source(source)
        self._table = self._source.table([name, group])
        wanted = {
            "label": self._table.find(name, flag("item_name")),
            "group": self._table.find(group, flag("item_group")),
        }
        self._details = {detail: columns for detail, columns in wanted.items() if columns}
        if not self._details:
            raise InputError(
                f"{flag('item_table')} needs {flag('item_name', 'COL')}, "
                f"{flag('item_group', 'COL')} or both. {self._table.name} has the columns "
                f"{listing(self._table.columns)}."
            )

    def describe(self, data: Transactions) -> Transactions:
        """The log with ``label`` and ``group`` among the columns of its items."""
        table = self._table
        key = same_name(data.item_column or "", table.columns) or table.others()[0]
        wanted = [key, *(name for names in self._details.values() for name in names)]
        rows = table.collect(list(dict.fromkeys(wanted)))
        keys, items = values.texts(rows[key]), data.items
        notices = self._unlisted(items["name"], keys, key)
        for detail, names in self._details.items():
            products = pa.table({"name": keys, "detail": _phrases(rows.select(names))})
            tables = {"items": items.select(["id", "name"]), "products": products}
            found = database.run("orders/item_details", tables)
            column = found["detail"]
            if detail == "label":
                column = pc.coalesce(column, items["name"])
            if detail in items.column_names:
                items = items.drop_columns(detail)
            items = items.append_column(detail, whole(column))
            notices += self._disputed(items["name"].filter(pc.greater(found["versions"], 1)), names)
        origin = replace(data.origin, inputs=data.origin.inputs + self._source.inputs)
        return replace(data, items=items, origin=origin.noting(*notices))

    def _unlisted(self, names: pa.ChunkedArray, keys: pa.Array, key: str) -> list[Notice]:
        absent = names.filter(pc.invert(pc.is_in(names, keys)))
        examples = listing(absent[:3].to_pylist())
        if len(absent) == len(names):
            raise InputError(
                f"Column {excerpt(key)} of {self._table.name} holds none of the items, such as "
                f"{examples}. Put the items' column first, or name it as the one that "
                f"{flag('item')} names."
            )
        if not len(absent):
            return []
        text = f"{self._table.name} lacks {counted(len(absent), 'item')}, such as {examples}."
        return [Notice("items_unlisted", text)]

    def _disputed(self, items: pa.ChunkedArray, columns: list[str]) -> list[Notice]:
        if not len(items):
            return []
        text = (
            f"{self._table.name} has more than one {listing(columns)} for "
            f"{counted(len(items), 'item')}, such as {excerpt(items[0])}. Took the commonest."
        )
        return [Notice("items_disputed", text)]


def _phrases(columns: pa.Table) -> pa.Array:
    """Each row's filled cells, joined by spaces. Null where there are none."""
    phrases, *more = map(values.texts, columns.columns)
    for words in more:
        phrases = pc.coalesce(pc.binary_join_element_wise(phrases, words, " "), phrases, words)
    return phrases
