"""Where every layout's baskets end up: item names become ids, and batches go to a spool."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, LimitError, counted
from posetra.order.arrays import Array, offsets_of
from posetra.readers.detect.lookalikes import lookalike_notice
from posetra.readers.scan import values
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Origin
from posetra.tables.spool import Spool
from posetra.tables.transactions import Transactions

_NOTICES = {
    "repeats": "Counted {} only once: each was already in its basket.",
    "no id": "Dropped {} with an empty id.",
    "blank skipped": "Skipped {}; --blank-lines basket would count each as an empty basket.",
    "blank kept": "Counted an empty basket for each of {}; --blank-lines skip would not.",
    "missing": "Read {} as absent items.",
    "empty": "Read {} as no item. Columns that are empty in the same rows will seem to interact, "
    "unless --sql leaves those rows out.",
}
_NOUNS = {
    "repeats": "repeated item",
    "no id": "line",
    "missing": "missing value",
    "empty": "empty cell",
}


class Collector:
    """Builds one ``Transactions``. All methods but ``add`` may run on several threads at once."""

    def __init__(self, sequences: bool) -> None:
        self.sequences = sequences
        self.total = 0
        self.rows = 0
        self.notices: list[str] = []
        self._names = pa.array([], pa.string())
        self._sources: dict[int, str] = {}
        self._counts = np.zeros(0, dtype=np.int64)
        self._by_number = np.zeros(0, dtype=np.int32)
        self._events: Counter[str] = Counter()
        self._spool = Spool()
        self._lock = threading.Lock()

    def register(self, names: pa.StringArray, source: str | None = None) -> Array:
        """The id of each name, and -1 for null. ``source`` is their categorical column."""
        with self._lock:
            known = len(self._names)
            # Encoding the known names first gives them their old ids, and new names the next ones.
            coded = pc.dictionary_encode(pa.concat_arrays([self._names, names]))
            self._names, ids = coded.dictionary, to_numpy(coded.indices[known:].fill_null(-1))
            if source is not None:
                self._sources.update(dict.fromkeys(ids.tolist(), source))
        return ids

    def item_ids(
        self,
        cells: pa.Array | pa.ChunkedArray,
        rename: Callable[[str], str] | None = None,
        source: str | None = None,
    ) -> Array:
        """The id of the item in each cell, and -1 for an empty cell."""
        codes, names = values.encode(cells)
        if rename:
            names = pa.array([name and rename(name) for name in names.to_pylist()], pa.string())
        return self.register(names, source).take(codes)

    def number_ids(self, numbers: Array) -> Array:
        """The id of the item that each small natural number names."""
        known = self._by_number
        if len(known) <= (largest := int(numbers.max(initial=0))):
            known = np.pad(known, (0, largest + 1 - len(known)), constant_values=-1)
        ids = known.take(numbers)
        if len(new := np.flatnonzero(ids < 0)):
            # Another thread may be doing the same. It gets the same ids, so either table will do.
            ids[new] = known[numbers[new]] = self.item_ids(pa.array(numbers[new]))
        self._by_number = known
        return ids

    def note(self, event: str, times: int) -> None:
        """Count something that the user should hear of."""
        with self._lock:
            self._events[event] += int(times)

    def gather(
        self, rows: Array, items: Array, counts: Array, attributes: Sequence[pa.Array] = ()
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
                "Check that --id names the order, and that each basket has a line of its own."
            )
        return replace(baskets, attributes=tuple(attributes))

    def add(self, baskets: Baskets) -> None:
        """Count and keep a batch."""
        self.count(baskets)
        self._spool.append(baskets.to_arrow())

    def count(self, baskets: Baskets) -> None:
        """Add a batch to the counts of the baskets and of their items."""
        sets = baskets.as_sets() if self.sequences else baskets
        weights = None if (sets.counts == 1).all() else np.repeat(sets.counts, sets.sizes)
        counts = np.bincount(sets.items, weights, len(self._counts)).astype(np.int64)
        counts[: len(self._counts)] += self._counts
        self._counts = counts
        self.total += int(baskets.counts.sum())
        self.rows += len(baskets)

    def _items(self) -> pa.Table:
        size = len(self._names)
        sources = [self._sources.get(i) for i in range(size)] if self._sources else [None] * size
        counts = np.pad(self._counts, (0, size - len(self._counts)))
        columns = (
            np.arange(size, dtype=np.int32),
            self._names,
            pa.array(sources, pa.string()),
            counts,
        )
        return pa.table(list(columns), ["id", "name", "source", "count"])

    def census(self) -> dict[str, Any]:
        """The vocabulary and the counts, as JSON can hold them."""
        return {**self._items().to_pydict(), "total": self.total, "events": dict(self._events)}

    def absorb(self, census: dict[str, Any]) -> None:
        """Add the census of a collector that has read other baskets."""
        ids = self.register(pa.array(census["name"], pa.string()))
        self._sources.update(zip(ids.tolist(), census["source"], strict=True))
        self._counts = np.pad(self._counts, (0, len(self._names) - len(self._counts)))
        self._counts[ids] += np.array(census["count"], dtype=np.int64)
        self.total += census["total"]
        self._events.update(census["events"])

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
        size, spool = len(self._names), self._spool
        events = [
            text.format(counted(self._events[event], _NOUNS.get(event, "blank line")))
            for event, text in _NOTICES.items()
            if self._events[event]
        ]
        events += lookalike_notice(self._names, "items")
        return Transactions(
            self._items(),
            self.total,
            lambda: spool,
            attributes=tuple(attributes),
            sequences=self.sequences,
            in_row_order=in_row_order,
            origin=_describe(origin, layout, self.total, size).noting(*self.notices, *events),
        )


def _describe(origin: Origin, layout: str, baskets: int, items: int) -> Origin:
    """An origin with the line that says how a log was read."""
    sizes = f"{counted(baskets, 'basket')}, {counted(items, 'item')}"
    return replace(origin, description=f"Read {origin.name} as {layout}: {sizes}.")
