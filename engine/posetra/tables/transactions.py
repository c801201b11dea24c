"""A transaction log: a vocabulary of items, and a stream of baskets that can be read again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.errors import InputError, excerpt, listing
from posetra.numerics.arrays import Counts, Ids, Offsets
from posetra.remedies import flag
from posetra.runtime import parallel, progress
from posetra.tables.baskets import Baskets, itemset_schema, regrouped
from posetra.tables.columns import lists, to_numpy, whole
from posetra.tables.names import Columns, match_columns, same_name
from posetra.tables.orders import LINE_SCHEMA, Orders, order_schema
from posetra.tables.origin import Origin
from posetra.tables.roles import Roles
from posetra.tables.times import Calendar, is_iso

Kernel: TypeAlias = Callable[[Baskets], Counts]
"""Counts something in one batch. The counts of all batches add up."""

GAPS, GAP_SEPARATOR = "(gaps)", "\x1f"
"""A one-hot table with gaps has this attribute, which lists the items that a row does not know."""


def attribute_key(columns: Sequence[pa.Array]) -> pa.Array:
    """One text for each combination of values. An empty value is a value of its own."""
    return pc.binary_join_element_wise(*(column.fill_null("") for column in columns), "\0")


@dataclass(frozen=True, eq=False, repr=False)
class Transactions:
    """What ``read_transactions`` returns, and what the analyses of itemsets take."""

    items: pa.Table
    """``id`` (the row number), ``name``, ``source`` (its categorical column) and ``count``.

    A product table adds ``label``, a readable name, and ``group``.
    """
    total: int
    """N: the number of baskets, empty ones included."""
    stream: Callable[[], Iterable[pa.RecordBatch]]
    """Gives the baskets afresh, in the form of ``itemset_schema``."""
    attributes: tuple[str, ...] = ()
    """The names of the columns that were kept beside each basket. Their values are text."""
    roles: Roles = field(default_factory=Roles)
    sequences: bool = False
    in_row_order: bool = False
    """Whether the stream has one entry for each row of the source, in its order."""
    from_lines: bool = False
    """Whether the source was order lines, whose baskets have no order that the user can rely on."""
    origin: Origin = field(default_factory=Origin)
    order_stream: Callable[[], Iterable[Orders]] | None = None
    """Gives the same baskets afresh with their ids, if they were read from order lines."""
    read_again: Callable[[Roles], "Transactions"] | None = None
    """Reads the source once more with another log's roles, where that can be done."""

    def __repr__(self) -> str:
        return f"<Transactions: {self.total:,} baskets, {self.items.num_rows:,} items>"

    @property
    def customer(self) -> str | None:
        """The attribute that says whose order it is. It is null for an anonymous order."""
        return self.roles.customer

    @property
    def time(self) -> str | None:
        """The attribute that says when an order was placed. ``calendar`` reads its values."""
        return self.roles.time

    @property
    def place(self) -> str | None:
        """The attribute that says in which shop an order was placed."""
        return self.roles.place

    @property
    def target(self) -> str | None:
        """The attribute that ``contrast`` takes by default."""
        return self.roles.target

    @property
    def value(self) -> str | None:
        """The source's column that says what an order line is worth."""
        return self.roles.value

    @property
    def item_column(self) -> str | None:
        """The source's column of items, if it had just one."""
        return self.roles.items[0] if len(self.roles.items) == 1 else None

    @cached_property
    def calendar(self) -> Calendar:
        """How to read the values of ``time``, decided from some values all over the log."""
        if self.time is None:
            return Calendar()
        return Calendar.of(self.time, self._some_values(self.find_attribute(self.time)))

    def _some_values(self, attribute: int) -> pa.Array:
        picked = [pa.array([], pa.string())]
        for batch in self.stream():
            values = whole(batch.column(1 + attribute)).drop_null()
            picked.append(values.take(np.arange(0, len(values), len(values) // 500 + 1)))
            if len(values) and is_iso(values[0].as_py()):
                break  # No later value can change how these are read.
        return pa.concat_arrays(picked)

    @cached_property
    def item_counts(self) -> Counts:
        """The number of baskets that hold each item."""
        return to_numpy(self.items["count"])

    @cached_property
    def by_name(self) -> Ids:
        """The item ids in the order of their names. Results never depend on the ids themselves."""
        return to_numpy(pc.sort_indices(whole(self.items["name"]))).view(np.int64)

    def renumbering(self, ids: Ids) -> Ids:
        """The argument of ``Baskets.renamed`` that calls these items 0, 1, … and drops the rest."""
        new_ids = np.full(self.items.num_rows, -1, dtype=np.int32)
        new_ids[ids] = np.arange(len(ids), dtype=np.int32)
        return new_ids

    def names(self, offsets: Offsets, ids: Ids) -> pa.ListArray:
        """Itemsets, given as a ragged array of ids, as lists of text."""
        return lists(offsets, whole(self.items["name"]).take(ids))

    def find_item(self, name: object) -> int:
        """An item's id, by its exact key."""
        name = str(name).strip()
        index: int = pc.index(self.items["name"], name).as_py()
        if index < 0:
            raise InputError(f"No basket holds the item {excerpt(name)}.")
        return index

    def find_attribute(self, name: str) -> int:
        """An attribute's position."""
        if (known := same_name(name, self.attributes)) is None:
            raise self._not_kept(name)
        return self.attributes.index(known)

    def find_attributes(self, names: Columns) -> tuple[int, ...]:
        """The positions of the attributes in a comma list of names and globs."""
        found = match_columns(names, self.attributes, self._not_kept, positions=False)
        return tuple(map(self.attributes.index, found))

    def _not_kept(self, name: str) -> InputError:
        if name.isdecimal() and self.attributes:
            return InputError(f"Give the column {name} by its name: {listing(self.attributes)}.")
        kept = f"only {listing(self.attributes)}" if self.attributes else "no other column"
        return InputError(
            f"These baskets were read with {kept}, not {excerpt(name)}. Read or import them again "
            f"with {flag('keep', name)}."
        )

    def as_sets(self) -> Self:
        """The log without the order and repeats that sequences keep."""
        if not self.sequences:
            return self

        def stream() -> Iterator[pa.RecordBatch]:
            return (Baskets.from_arrow(batch).as_sets().to_arrow() for batch in self.stream())

        def order_stream() -> Iterator[Orders]:
            return (Orders(batch.ids, batch.baskets.as_sets()) for batch in self.order_batches())

        orders = order_stream if self.has_orders else None
        return replace(self, stream=stream, order_stream=orders, sequences=False)

    def with_attributes(self, positions: Sequence[int]) -> Self:
        """The log with only these attributes, in this order."""
        if list(positions) == list(range(len(self.attributes))):
            return self

        def chosen(baskets: Baskets) -> Baskets:
            return replace(baskets, attributes=tuple(baskets.attributes[at] for at in positions))

        def stream() -> Iterator[pa.RecordBatch]:
            return (chosen(Baskets.from_arrow(batch)).to_arrow() for batch in self.stream())

        def order_stream() -> Iterator[Orders]:
            return (replace(batch, baskets=chosen(batch.baskets)) for batch in self.order_batches())

        names = tuple(self.attributes[at] for at in positions)
        orders = order_stream if self.has_orders else None
        return replace(self, stream=stream, order_stream=orders, attributes=names)

    @property
    def has_orders(self) -> bool:
        """Whether ``orders`` and ``lines`` can be asked for."""
        return self.order_stream is not None

    def order_batches(self) -> Iterator[Orders]:
        """The orders, in batches."""
        if self.order_stream is None:
            raise InputError(
                f"{self.origin.name} has no order ids. Read or import it as order lines, with "
                f"{flag('id')} and {flag('item')}, and without Spark."
            )
        return iter(self.order_stream())

    def orders(self) -> pa.RecordBatchReader:
        """A stream of ``order_id``, ``items``, ``attribute_0``, …, ``count`` and ``value``."""
        batches = map(Orders.to_arrow, self.order_batches())
        return pa.RecordBatchReader.from_batches(order_schema(len(self.attributes)), batches)

    def lines(self) -> pa.RecordBatchReader:
        """A stream of ``order_id``, ``item`` (its id) and ``value``: each item of each order."""
        batches = map(Orders.lines, self.order_batches())
        return pa.RecordBatchReader.from_batches(LINE_SCHEMA, batches)

    def batches(self) -> Iterator[Baskets]:
        """The baskets, in batches of about the size that the job's memory allows."""
        return regrouped(self.stream(), int(self.item_counts.sum()))

    def tally(self, kernel: Kernel, description: str = "Counting") -> Counts:
        """The sum of a kernel's counts over all batches."""
        total = np.zeros((), dtype=np.int64)
        with progress(description, self.total) as advance:
            for counts, done in parallel(lambda b: (kernel(b), b.counts.sum()), self.batches()):
                total = np.add(total, counts, out=total if total.ndim else None)
                advance(int(done))
        return total

    def levels(self, attributes: Sequence[int]) -> pa.Array:
        """The distinct values of ``attribute_key``, sorted."""
        keys = (attribute_key([b.attributes[at] for at in attributes]) for b in self.batches())
        return pc.unique(pa.concat_arrays([pc.unique(key) for key in keys])).sort()

    def reader(
        self, change: Callable[[Baskets], Baskets], attributes: int = 0
    ) -> pa.RecordBatchReader:
        """The baskets as a stream for DuckDB, each batch changed to have this many attributes."""
        batches = parallel(lambda batch: change(batch).to_arrow(), self.batches())
        return pa.RecordBatchReader.from_batches(itemset_schema(attributes), batches)

    def distinct(self, change: Callable[[Baskets], Baskets], min_count: int, most: int) -> Baskets:
        """Up to ``most`` of the distinct changed baskets that occur at least ``min_count`` times.

        ``change`` drops the attributes. The commonest come first.
        """
        tables = {"itemsets": self.reader(change)}
        return Baskets.from_arrow(
            database.run("orders/basket_counts", tables, min_count=min_count, most=most)
        )
