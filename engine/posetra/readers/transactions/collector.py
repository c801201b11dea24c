"""Where every layout's baskets end up: item names become ids, and batches go to a spool."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, LimitError, counted
from posetra.numerics.arrays import Counts, Ids, offsets_of
from posetra.readers.detect.item_forms import without_quantities
from posetra.readers.detect.lookalikes import lookalike_notice
from posetra.readers.scan import values
from posetra.remedies import flag
from posetra.runtime import release_memory, resources
from posetra.tables.baskets import Baskets
from posetra.tables.columns import lists, ragged, to_numpy
from posetra.tables.orders import Orders
from posetra.tables.origin import Notice, Origin
from posetra.tables.spool import Spool
from posetra.tables.transactions import Transactions
from posetra.tables.vocabulary import Vocabulary

_EVENTS = {
    "repeats": ("repeated item", "Counted {} only once: each was already in its basket."),
    "no id": ("line", "Dropped {} with an empty id."),
    "no item": ("line", "Found no item in {}. An order with only such lines is an empty basket."),
    "returned": ("line", "Left out {} with a quantity of 0 or less."),
    "blank skipped": (
        "blank line",
        f"Skipped {{}}; {flag('blank_lines', 'basket')} would count each as an empty basket.",
    ),
    "blank kept": (
        "blank line",
        f"Counted an empty basket for each of {{}}; {flag('blank_lines', 'skip')} would not.",
    ),
    "missing": ("missing value", "Read {} as absent items."),
    "empty": ("empty cell", "Read {} as gaps, which say nothing about their columns."),
    "gap": ("missing value", "Read {} as gaps: neither present nor absent."),
}
"""What each event counts, and the text of its notice."""

_LARGEST_LOOKED_UP = 1 << 21
"""Integer items up to this are numbered through an array, without being hashed."""


class Collector:
    """Builds one ``Transactions``. All but the ``add`` methods may run on several threads."""

    def __init__(self, sequences: bool, quantity_mark: str | None = None) -> None:
        """``quantity_mark`` is a pattern to take off each item's name, as in '2× Mug'."""
        self.sequences = sequences
        self._quantity_mark = quantity_mark
        self.total = 0
        self.rows = 0
        self.notices: list[Notice] = []
        self._vocabulary = Vocabulary()
        self._sources: dict[int, str] = {}
        self._counts = np.zeros(0, dtype=np.int64)
        self._by_number = np.zeros(0, dtype=np.int32)
        self._events: Counter[str] = Counter()
        self._spool = Spool()
        self._ids_and_values = Spool(resources().working_bytes // 16)
        self._lock = threading.Lock()

    def register(self, names: pa.StringArray, source: str | None = None) -> Ids:
        """The id of each name, and -1 for null. ``source`` is their categorical column."""
        coded = pc.dictionary_encode(names)
        with self._lock:
            ids = self._vocabulary.add(coded.dictionary)
            if source is not None:
                self._sources.update(dict.fromkeys(ids.tolist(), source))
        return np.append(ids, np.int32(-1)).take(to_numpy(coded.indices.fill_null(-1)))

    def item_ids(
        self,
        cells: pa.Array | pa.ChunkedArray,
        rename: Callable[[str], str | None] | None = None,
        source: str | None = None,
    ) -> Ids:
        """The id of the item in each cell, and -1 for an empty cell or one renamed to None."""
        if rename is None and pa.types.is_integer(cells.type) and not cells.null_count:
            numbers = to_numpy(cells)
            if numbers.min(initial=0) >= 0 and numbers.max(initial=0) <= _LARGEST_LOOKED_UP:
                return self.number_ids(numbers.astype(np.intp, copy=False))
        codes, names = values.encode(cells)
        if rename:
            names = pa.array([name and rename(name) for name in names.to_pylist()], pa.string())
        if self._quantity_mark:
            names = without_quantities(names, self._quantity_mark)
        return self.register(names, source).take(codes)

    def number_ids(self, numbers: Ids) -> Ids:
        """The id of the item that each small natural number names."""
        known = self._by_number
        if len(known) <= (largest := int(numbers.max(initial=0))):
            known = np.pad(known, (0, largest + 1 - len(known)), constant_values=-1)
        ids = known.take(numbers)
        if len(new := np.flatnonzero(ids < 0)):
            # Another thread may be doing the same. It gets the same ids, so either table will do.
            unseen = numbers[new]
            distinct = pc.unique(pa.array(unseen))
            known[to_numpy(distinct)] = self.register(distinct.cast(pa.string()))
            ids[new] = known.take(unseen)
        self._by_number = known
        return ids

    def note(self, event: str, times: int) -> None:
        """Count something that the user should hear of."""
        with self._lock:
            self._events[event] += int(times)

    def gather(
        self, rows: Ids, items: Ids, counts: Counts, attributes: Sequence[pa.Array] = ()
    ) -> Baskets:
        """Baskets from (row, item id) pairs. Sequences keep the order in which the pairs come."""
        if items.min(initial=0) < 0:
            rows, items = rows[items >= 0], items[items >= 0]
        if self.sequences:
            sizes = np.bincount(rows, minlength=len(counts))
            baskets = Baskets(offsets_of(sizes), items[np.argsort(rows, kind="stable")], counts)
        else:
            baskets = Baskets.from_lines(rows, items, counts)
            self.note("repeats", len(items) - len(baskets.items))
        if (largest := baskets.sizes.max(initial=0)) > limits.BASKET_ITEMS:
            raise LimitError(
                f"One basket has {largest:,} items, and the limit is {limits.BASKET_ITEMS:,}. "
                f"Check that {flag('id')} names the order, and that each basket has a line of its "
                "own."
            )
        return replace(baskets, attributes=tuple(attributes))

    def add(self, baskets: Baskets) -> None:
        """Count and keep a batch."""
        self.count(baskets)
        self._spool.append(baskets.to_arrow())

    def add_orders(self, orders: Orders) -> None:
        """Count and keep a batch, with its ids and values."""
        self.add(orders.baskets)
        columns = {"id": orders.ids}
        if orders.values is not None:
            columns["values"] = lists(orders.baskets.offsets, orders.values)
        self._ids_and_values.append(pa.record_batch(columns))

    def count(self, baskets: Baskets) -> None:
        """Add a batch to the counts of the baskets and of their items."""
        sets = baskets.as_sets() if self.sequences else baskets
        self._make_room()
        weights = 1 if (sets.counts == 1).all() else np.repeat(sets.counts, sets.sizes)
        np.add.at(self._counts, sets.items, weights)
        self.total += int(baskets.counts.sum())
        self.rows += len(baskets)

    def _make_room(self) -> None:
        """Give every known item a count."""
        with self._lock:
            new = len(self._vocabulary) - len(self._counts)
        if new:
            self._counts = np.pad(self._counts, (0, new))

    def _items(self) -> pa.Table:
        self._make_room()
        names, size = self._vocabulary.names, len(self._vocabulary)
        sources = pa.nulls(size, pa.string())
        if self._sources:
            sources = pa.array(map(self._sources.get, range(size)), pa.string())
        ids = np.arange(size, dtype=np.int32)
        return pa.table({"id": ids, "name": names, "source": sources, "count": self._counts})

    def census(self) -> dict[str, Any]:
        """The vocabulary and the counts, as JSON can hold them."""
        return {**self._items().to_pydict(), "total": self.total, "events": dict(self._events)}

    def absorb(self, census: dict[str, Any]) -> None:
        """Add the census of a collector that has read other baskets."""
        ids = self.register(pa.array(census["name"], pa.string()))
        self._sources.update(zip(ids.tolist(), census["source"], strict=True))
        self._make_room()
        self._counts[ids] += np.array(census["count"], dtype=np.int64)
        self.total += census["total"]
        self._events.update(census["events"])

    @property
    def has_gaps(self) -> bool:
        """Whether a one-hot table had a gap."""
        return self._events["gap"] > 0

    @property
    def skipped_blanks(self) -> int:
        """How many blank lines were not read as baskets."""
        return self._events["blank skipped"]

    def finish(
        self, origin: Origin, layout: str, attributes: Sequence[str], in_row_order: bool
    ) -> Transactions:
        """The log. ``layout`` says in words how it was read."""
        if not self._counts.any():
            raise InputError(
                f"{origin.name}, read as {layout}, holds no item. "
                "Check the file, and the flags that describe its layout."
            )
        size, spool, ids_and_values = len(self._vocabulary), self._spool, self._ids_and_values

        def order_stream() -> Iterator[Orders]:
            for baskets, more in zip(spool, ids_and_values, strict=True):
                worth = to_numpy(ragged(more["values"])[1]) if more.num_columns > 1 else None
                yield Orders(more["id"], Baskets.from_arrow(baskets), worth)

        events = [
            Notice(event.replace(" ", "_"), text.format(counted(self._events[event], noun)))
            for event, (noun, text) in _EVENTS.items()
            if self._events[event]
        ]
        release_memory()
        events += lookalike_notice(self._vocabulary.names, "items")
        return Transactions(
            self._items(),
            self.total,
            lambda: spool,
            attributes=tuple(attributes),
            sequences=self.sequences,
            in_row_order=in_row_order,
            order_stream=order_stream if len(ids_and_values) else None,
            origin=_describe(origin, layout, self.total, size).noting(*self.notices, *events),
        )


def _describe(origin: Origin, layout: str, baskets: int, items: int) -> Origin:
    """An origin with the line that says how a log was read."""
    sizes = f"{origin.baskets(baskets)}, {counted(items, 'item')}"
    return replace(origin, description=f"Read {origin.name} as {layout}: {sizes}.")
