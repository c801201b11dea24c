"""From what a user calls an item to the item."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt, listing, suggestion
from posetra.itemsets.interactions.subjects import Items
from posetra.numerics.arrays import Ids
from posetra.tables.columns import to_numpy

_OFFERED = 6
_SPELLED_AGAINST = 20_000


def find_item(subject: Items, name: str) -> int:
    """An item's id, by its key or by its name in the product table."""
    try:
        return subject.find(name)
    except InputError:
        return find_among(subject.data.items, name, "No basket holds the item")


def find_among(items: pa.Table, name: str, absent: str) -> int:
    """A row of a table with ``name``, ``count`` and perhaps ``label``.

    ``absent`` opens the error for a name that fits none.
    """
    name = name.strip()
    columns = [column for column in ("name", "label") if column in items.column_names]
    for column in columns:
        rows = _commonest_first(items, pc.equal(items[column], name))
        if len(rows) == 1:
            return int(rows[0])
        if len(rows):
            keys = listing(items["name"].take(rows).to_pylist(), _OFFERED)
            raise InputError(f"{len(rows):,} items are called {excerpt(name)}. Give one of {keys}.")
    raise InputError(f"{absent} {excerpt(name)}.{_hint(items, name, columns[-1])}")


def _commonest_first(items: pa.Table, chosen: pa.ChunkedArray) -> Ids:
    rows = np.flatnonzero(to_numpy(chosen))
    return rows[np.argsort(-to_numpy(items["count"])[rows], kind="stable")]


def _hint(items: pa.Table, name: str, column: str) -> str:
    """The names that hold every word that was given, or else those that are spelled most alike."""
    names = items[column]
    holding = pc.is_valid(names)
    everything = _commonest_first(items, holding)
    for word in name.split():
        holding = pc.and_(holding, pc.match_substring(names, word, ignore_case=True))
    if len(rows := _commonest_first(items, holding)):
        return f" Did you mean {listing(pc.unique(names.take(rows)).to_pylist(), _OFFERED)}?"
    common = names.take(everything[:_SPELLED_AGAINST]).to_pylist()
    if not common:
        return ""
    return suggestion(name, common) or f" The commonest are {listing(common[:5])}."
