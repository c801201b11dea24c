"""A log as the model sees it: each basket with its customer and its age, a customer at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.numerics.arrays import Array, Counts, Floats, Ids, run_starts
from posetra.runtime import parallel, release_memory
from posetra.tables.baskets import Baskets
from posetra.tables.columns import floats, to_numpy, whole
from posetra.tables.spool import Spool
from posetra.tables.transactions import Transactions

REMEMBERED_BASKETS = 500
"""A habit rests on this many of a customer's latest baskets."""

SCHEMA = pa.schema(
    [
        ("customer", pa.string()),
        ("age", pa.float64()),
        ("items", pa.list_(pa.int32())),
        ("count", pa.int64()),
    ]
)
ROWS_AT_ONCE = 1 << 14


@dataclass(frozen=True)
class Visits:
    """A batch of baskets. Those of one customer lie side by side, the latest first."""

    customers: pa.Array
    """Null for a stranger."""
    ages: Floats
    """The days from each basket to the end of the log. All are 0 in a log without a time."""
    baskets: Baskets

    @classmethod
    def from_arrow(cls, batch: pa.RecordBatch | pa.Table) -> Self:
        """Read the form of ``SCHEMA``."""
        baskets = Baskets.from_arrow(batch.select(["items", "count"]))
        return cls(whole(batch["customer"]), to_numpy(batch["age"]), baskets)

    @classmethod
    def joined(cls, batches: Iterable[Self]) -> Self:
        """Any number of batches as one."""
        return cls.from_arrow(pa.Table.from_batches([b.to_arrow() for b in batches], SCHEMA))

    def to_arrow(self) -> pa.RecordBatch:
        """The form of ``SCHEMA``."""
        columns = [self.customers, pa.array(self.ages), *self.baskets.to_arrow().columns]
        return pa.record_batch(columns, schema=SCHEMA)

    def __len__(self) -> int:
        return len(self.ages)

    def take(self, rows: Ids) -> Self:
        """These visits, in this order."""
        return type(self)(self.customers.take(rows), self.ages[rows], self.baskets.take(rows))

    def with_counts(self, counts: Counts) -> Self:
        """The same visits, each this many times. Those with a count of 0 are dropped."""
        recounted = replace(self, baskets=replace(self.baskets, counts=counts))
        return recounted.take(np.flatnonzero(counts))

    def customer_numbers(self) -> Ids:
        """0, 1, … for the customers of this batch, and -1 for a stranger."""
        return to_numpy(self.customers.dictionary_encode().indices.fill_null(-1))


History: TypeAlias = Callable[[], Iterable[Visits]]
"""Gives a log's visits afresh."""


@dataclass(frozen=True)
class Timeline:
    """How a log's baskets are spread over time."""

    ages: Floats
    """The distinct ages, to the hour, ascending."""
    shares: Floats
    """The share of the baskets with a known time that are this old or younger."""

    def age_at(self, share: float) -> float:
        """The least age that is not exceeded by this share of the baskets."""
        return float(self.ages[self.shares[:-1].searchsorted(share)])

    def share_before(self, age: float) -> float:
        """The share of the baskets that are younger than this."""
        return float(np.append(0, self.shares)[self.ages.searchsorted(age)])

    @property
    def span(self) -> float:
        """The days that the log covers, unmoved by a few wrong dates. 1 without a time."""
        return self.age_at(0.98) or 1.0


def read_history(data: Transactions, order: Ids) -> tuple[History, Timeline]:
    """The log's visits, with item ``order[i]`` called i. A basket without a time is the oldest."""
    new_ids = data.renumbering(order)

    def described(baskets: Baskets) -> pa.RecordBatch:
        customers, days = pa.nulls(len(baskets), pa.string()), np.zeros(len(baskets))
        if data.customer is not None:
            customers = baskets.attributes[data.find_attribute(data.customer)]
        if data.time is not None:
            hours = data.calendar.days(baskets.attributes[data.find_attribute(data.time)]) * 24
            days = np.floor(hours) / 24
        sets = baskets.renamed(new_ids).as_sets().to_arrow()
        return pa.record_batch([customers, floats(days), sets["items"], sets["count"]], schema=form)

    form = SCHEMA.set(1, pa.field("day", pa.float64()))
    reader = pa.RecordBatchReader.from_batches(form, parallel(described, data.batches()))
    spool, calendar = Spool(), []
    with database.connect({"baskets": reader}) as connection:
        for batch in database.named(connection, "suggest/history").to_arrow_reader(ROWS_AT_ONCE):
            spool.append(batch)
            calendar.append(pa.table(batch).group_by("day").aggregate([("count", "sum")]))
    release_memory()
    by_day = pa.concat_tables(calendar).drop_null()
    days, counts = to_numpy(by_day["day"]), to_numpy(by_day["count_sum"])
    end = _last_day(days, counts)
    timeline = _timeline(np.maximum(end - days, 0), counts)

    def history() -> Iterator[Visits]:
        for batch in spool:
            ages = np.maximum(end - to_numpy(batch["day"]), 0)
            known = pa.array(np.nan_to_num(ages, nan=timeline.ages[-1]))
            yield Visits.from_arrow(batch.set_column(1, "age", known))

    return history, timeline


def _last_day(days: Floats, counts: Counts) -> float:
    """The end of the log. A few dates far in the future do not move it."""
    if not len(days):
        return 0.0
    middle, late = np.quantile(days, [0.5, 0.99], weights=counts, method="inverted_cdf")
    return float(days[days <= late + max(late - middle, 1)].max())


def _timeline(ages: Floats, counts: Counts) -> Timeline:
    if not len(ages):
        return Timeline(np.zeros(1), np.ones(1))
    distinct, which = np.unique(ages, return_inverse=True)
    return Timeline(distinct, np.bincount(which, counts).cumsum() / counts.sum())


def recall(history: History, customers: pa.Array) -> Visits:
    """The remembered baskets of these customers. Only those are ever held in memory."""
    wanted = pc.unique(customers).drop_null()
    if not len(wanted):
        return Visits.joined([])
    found = (v.take(np.flatnonzero(to_numpy(pc.is_in(v.customers, wanted)))) for v in history())
    return _latest(Visits.joined(map(_latest, found)))


def _latest(visits: Visits) -> Visits:
    rows = np.arange(len(visits))
    first = np.maximum.accumulate(rows * run_starts(visits.customer_numbers()))
    return visits.take(np.flatnonzero(rows - first < REMEMBERED_BASKETS))


def incidence(baskets: Baskets, width: int, values: Array | None = None) -> Any:
    """The sparse (baskets, items) matrix with ``values``, or 1, for each item of each basket."""
    from scipy import sparse

    values = np.ones(len(baskets.items), dtype=np.float32) if values is None else values
    places = baskets.items.astype(np.int32), baskets.offsets.astype(np.int32)
    return sparse.csr_array((values, *places), shape=(len(baskets), width))
