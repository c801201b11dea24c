"""A product table, which gives items readable names, groups and levels."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.errors import InputError, counted, excerpt, listing
from posetra.readers.scan import values
from posetra.readers.source import open_source
from posetra.readers.transactions.item_names import phrases
from posetra.remedies import Remedy, flag
from posetra.tables.columns import whole
from posetra.tables.levels import LEVEL_PREFIX, level_columns, level_names
from posetra.tables.names import Columns, match_columns, same_name
from posetra.tables.origin import Notice
from posetra.tables.transactions import Transactions


class ItemTable:
    """Opened before the log is read, so that a slip in its options wastes no time."""

    def __init__(
        self, source: object, name: Columns, group: Columns, levels: Columns = None
    ) -> None:
        self._source = open_source(source)
        self._table = self._source.table([name, group, levels])
        wanted = {
            "label": self._table.find(name, flag("item_name")),
            "group": self._table.find(group, flag("item_group")),
        }
        self._details = {detail: columns for detail, columns in wanted.items() if columns}
        self._levels = self._table.find(levels, flag("item_levels"))
        if not self._details and not self._levels:
            raise InputError(
                f"{flag('item_table')} needs {flag('item_name', 'COL')}, "
                f"{flag('item_group', 'COL')} or {flag('item_levels', 'COLS')}. "
                f"{self._table.name} has the columns {listing(self._table.columns)}."
            )

    def describe(self, data: Transactions) -> Transactions:
        """The log with ``label``, ``group`` and the levels among the columns of its items."""
        table = self._table
        key = same_name(data.item_column or "", table.columns) or table.others()[0]
        wanted = [key, *(name for names in self._details.values() for name in names), *self._levels]
        rows = table.collect(list(dict.fromkeys(wanted)))
        keys, items = values.texts(rows[key]), data.items
        notices = self._unlisted(items["name"], keys, key)

        def look_up(columns: list[str]) -> tuple[pa.Array, pa.ChunkedArray]:
            """Each item's text in these columns, and the items that have more than one."""
            products = pa.table({"name": keys, "detail": phrases(rows.select(columns))})
            tables = {"items": data.items.select(["id", "name"]), "products": products}
            found = database.run("orders/item_details", tables)
            return whole(found["detail"]), items["name"].filter(pc.greater(found["versions"], 1))

        for detail, names in self._details.items():
            texts, disputed = look_up(names)
            if detail in items.column_names:
                items = items.drop_columns(detail)
            if detail == "label":
                texts = whole(pc.coalesce(texts, items["name"]))
            items = items.append_column(detail, texts)
            notices += self._disputed(disputed, names)
        if self._levels:
            items = items.drop_columns(level_columns(items))
        for level in self._levels:
            texts, disputed = look_up([level])
            self._check_one_node(level, disputed, keys, rows[level])
            items = items.append_column(LEVEL_PREFIX + level, texts)
            notices += self._left_out(level, items["name"].filter(texts.is_null()), len(texts))
        _check_finest_first(items)
        origin = replace(data.origin, inputs=data.origin.inputs + self._source.inputs)
        return replace(data, items=items, origin=origin.noting(*notices))

    def _check_one_node(
        self, level: str, disputed: pa.ChunkedArray, keys: pa.Array, cells: pa.ChunkedArray
    ) -> None:
        if not len(disputed):
            return
        item = pc.min(disputed)
        texts = pc.unique(values.texts(cells).filter(pc.equal(keys, item))).drop_null().to_pylist()
        more = f", and more than one for {counted(len(disputed) - 1, 'other item')}"
        raise InputError(
            f"{self._table.name} has {listing(texts)} as the {excerpt(level)} of the item "
            f"{excerpt(item.as_py())}{more if len(disputed) > 1 else ''}. An item belongs to one "
            "group of each level. Correct the table, or leave that level out.",
            self._without(level),
        )

    def _without(self, level: str) -> Remedy:
        return Remedy(item_levels=tuple(other for other in self._levels if other != level) or None)

    def _left_out(self, level: str, without: pa.ChunkedArray, items: int) -> list[Notice]:
        if len(without) == items:
            raise InputError(
                f"Column {excerpt(level)} of {self._table.name} is empty for every item. "
                f"Leave it out of {flag('item_levels')}.",
                self._without(level),
            )
        if not len(without):
            return []
        text = (
            f"Left {counted(len(without), 'item')} without a {excerpt(level)} out of that level, "
            f"such as {listing(without[:3].to_pylist())}."
        )
        return [Notice("items_without_level", text)]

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


def with_levels(data: Transactions, wanted: Columns) -> Transactions:
    """A log that is already read, with only these of the levels that it has kept."""
    kept = level_names(data.items)

    def not_kept(name: str) -> InputError:
        return InputError(
            f"These baskets were read without the level {excerpt(name)}. "
            f"Give the product table that has it as {flag('item_table')}."
        )

    items = data.items.drop_columns(level_columns(data.items))
    for level in match_columns(wanted, kept, not_kept, positions=False):
        items = items.append_column(LEVEL_PREFIX + level, data.items[LEVEL_PREFIX + level])
    _check_finest_first(items)
    return replace(data, items=items)


def _check_finest_first(items: pa.Table) -> None:
    """Refuse levels of which a later one plainly divides an earlier one."""
    columns, names = level_columns(items), level_names(items)
    groups = [pc.count_distinct(items[column]).as_py() for column in columns]
    for at in range(len(columns) - 1):
        both = items.select(columns[at : at + 2]).drop_null()
        pairs = both.group_by(both.column_names).aggregate([]).num_rows
        if groups[at] < groups[at + 1] and pairs <= 1.2 * groups[at + 1]:
            ordered = sorted(names, key=lambda name: -groups[names.index(name)])
            raise InputError(
                f"{flag('item_levels')} takes the finest level first, and "
                f"{excerpt(names[at + 1])} is finer than {excerpt(names[at])}.",
                Remedy(item_levels=tuple(ordered)),
            )
