"""The measurements of a log from which a design is chosen. Each is taken when it is first needed.

All come from exact counts over the whole log, so the order of the rows, the batches and Spark
cannot change a design.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.itemsets.counting.passes import totals_by
from posetra.itemsets.counting.size_classes import size_counts
from posetra.numerics.arrays import Counts, Floats, Ids, blocks, count_by, row_sums
from posetra.numerics.blas import single_blas
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy, whole
from posetra.tables.times import Calendar
from posetra.tables.transactions import Transactions, attribute_key

TIMES_OF_DAY = 12
"""A day has this many parts, of two hours each."""

_LEADING_ITEMS = 10
_COMPARED_ITEMS = 32
_BASKETS_AT_ONCE = 1 << 11
_TAIL = 0.01
_CLEAR_Z = 4.0
_FAR_LESS = 1 / 3
_FOLLOWED_ITEMS = 200


class Histories(NamedTuple):
    """How often a log's customers come back."""

    returning: int
    """The customers with two baskets or more."""
    effective: float
    """The number of equally busy customers whose evidence would weigh as much as theirs."""
    one_offs: int
    """The baskets that are anonymous, or their customer's only one."""
    away: int
    """The baskets that returning customers filled elsewhere than at their usual place."""


class Timeline(NamedTuple):
    """The baskets by group and day. Each array has an entry for each such cell that occurs."""

    groups: Ids
    days: Ids
    """Counted from a Monday, where the calendar knows of weekdays."""
    baskets: Counts


class Sales(NamedTuple):
    """When items sell. The rows are the commonest items, and last all the others together."""

    by_day: Counts
    by_time_of_day: Counts


@dataclass(frozen=True, eq=False)
class LogProfile:
    """One log's measurements.

    Attributes:
        between: The columns whose values are analysed one by one, as in ``changes``.
    """

    data: Transactions
    between: tuple[str, ...] = ()

    @cached_property
    def sizes(self) -> Counts:
        """The number of baskets of each size from 0."""
        return size_counts(self.data)

    @property
    def is_categorical(self) -> bool:
        """Whether most of what the rows hold are the values of a table's columns."""
        counts = self.data.item_counts
        of_columns = counts[to_numpy(self.data.items["source"].is_valid())]
        return bool(2 * of_columns.sum() > counts.sum())

    @property
    def size_spread(self) -> float:
        """The variance of basket size, over what it would be among independent items."""
        shares, sizes = self.data.item_counts / self.data.total, np.arange(len(self.sizes))
        variance = self.sizes @ (sizes - shares.sum()) ** 2 / self.data.total
        return float(variance / max(shares @ (1 - shares), 1e-300))

    @property
    def missing_empties(self) -> float:
        """The share of empty baskets that independent items would give, if the log has none."""
        if self.sizes[0]:
            return 0.0
        return float(np.prod(1 - self.data.item_counts / self.data.total))

    @property
    def main_items(self) -> int:
        """The number of items, without the rarest ones that together make 1% of all lines."""
        lines = np.cumsum(np.sort(self.data.item_counts))
        return int(np.count_nonzero(lines > _TAIL * lines[-1]))

    @property
    def lean(self) -> float:
        """The median z of the pairs of the commonest items. A few real links do not move it."""
        covariance = self.covariance[:-1, :-1][:_LEADING_ITEMS, :_LEADING_ITEMS]
        spread = np.sqrt(np.maximum(covariance.diagonal(), 1e-100))
        z = np.sqrt(self.data.total) * covariance / np.outer(spread, spread)
        return float(np.median(z[np.triu_indices(len(z), 1)]))

    @property
    def beneath_size(self) -> float:
        """The share of common pairs that go together far less than basket size predicts.

        Only the pairs count whose predicted covariance is large enough to be seen.
        """
        a, b = np.triu_indices(len(self.covariance) - 1, 1)
        variance, with_size = self.covariance.diagonal(), self.covariance[-1]
        own = self.covariance[a, b]
        # The covariances with the number of other items, and that number's variance.
        first, second = (with_size[item] - variance[item] - own for item in (a, b))
        others = variance[-1] - with_size[a] - with_size[b] - first - second
        predicted = first * second / np.maximum(others, 1e-9)
        is_clear = predicted > _CLEAR_Z * np.sqrt(variance[a] * variance[b] / self.data.total)
        is_beneath = own[is_clear] < _FAR_LESS * predicted[is_clear]
        return float(is_beneath.sum() / max(len(is_beneath), _LEADING_ITEMS))

    @cached_property
    def covariance(self) -> Floats:
        """Of the commonest items' presence, the commonest first, and last of basket size."""
        items, total = self._commonest(_COMPARED_ITEMS), self.data.total
        bit = np.zeros(self.data.items.num_rows, dtype=np.uint32)
        bit[items] = 1 << np.arange(len(items))
        with single_blas():
            sums = self.data.tally(partial(_products, bit, len(items)), "Counting common pairs")
        means = np.append(self.data.item_counts[items], self.data.item_counts.sum()) / total
        covariance: Floats = sums.reshape(len(means), -1) / total - np.outer(means, means)
        return covariance

    def values(self, *columns: str) -> int:
        """The number of distinct combinations of values in some attributes."""
        return len(self.data.levels(self._positions(columns))) if columns else 1

    def histories(self, customer: str, place: str | None) -> Histories:
        """With ``between``, a customer has a history at each of its values."""
        found = database.run("design/histories", {"visits": self._visits(customer, place)})
        return Histories(**found.to_pylist()[0])

    def regulars(self, customer: str) -> pa.Array:
        """The customers who have two baskets or more."""
        found = database.run("design/regulars", {"visits": self._visits(customer, None)})
        return whole(found["customer"]).cast(pa.string())

    def timeline(self, group_of: Callable[[Baskets], pa.Array]) -> Timeline:
        """Baskets without a readable time are left out."""
        columns = partial(_group_and_day, group_of, self._moment_of)
        totals = totals_by(self.data, columns, {"group": pa.string(), "day": pa.float64()})
        found = database.run("design/timeline", {"totals": totals})
        return Timeline(*map(to_numpy, found.columns))

    def sales(self, days: Ids) -> Sales:
        """``days`` are all of the log's days, ascending."""
        items = self._commonest(_FOLLOWED_ITEMS)
        rows = np.full(self.data.items.num_rows, len(items))
        rows[items] = np.arange(len(items))
        kernel = partial(_sales, rows, len(items) + 1, self._moment_of, days)
        counts = self.data.tally(kernel, "Choosing the period").reshape(len(items) + 1, -1)
        return Sales(counts[:, : len(days)], counts[:, len(days) + 1 : -1])

    @property
    def _moment_of(self) -> Callable[[Baskets], Floats]:
        time = self.data.find_attribute(str(self.data.time))
        return partial(moments_of, self.data.calendar, time)

    def _commonest(self, most: int) -> Ids:
        by_name = self.data.by_name
        return by_name[np.argsort(-self.data.item_counts[by_name], kind="stable")[:most]]

    def _positions(self, columns: Sequence[str | None]) -> list[int]:
        return [self.data.find_attribute(name) for name in columns if name is not None]

    def _visits(self, customer: str, place: str | None) -> pa.RecordBatchReader:
        parts = [self._positions(names) for names in ([customer], self.between, [place])]
        types = dict.fromkeys(("customer", "level", "place"), pa.string())
        return totals_by(self.data, partial(_keys, parts), types)


def moments_of(calendar: Calendar, attribute: int, baskets: Baskets) -> Floats:
    """Each basket's time in days, counted from a Monday if they are dates. NaN for no time."""
    coded = pc.dictionary_encode(baskets.attributes[attribute], null_encoding="encode")
    days: Floats = calendar.days(coded.dictionary)
    return (days + 3 if calendar.dated else np.floor(days))[to_numpy(coded.indices)]


def part_of_day(moments: Floats, parts: int = TIMES_OF_DAY) -> Ids:
    """Which of a day's equal parts each moment falls in, from 0. No time gives ``parts``."""
    # The small term keeps rounding from putting a full hour into the part before it.
    part = np.floor((moments - np.floor(moments)) * parts + 1e-7)
    return np.where(np.isnan(part), parts, part).astype(np.int64)


def key_of(attributes: Sequence[int], baskets: Baskets) -> pa.Array:
    """One text for each basket's values in these attributes, and the same for all if none."""
    if not attributes:
        return pa.repeat("", len(baskets))
    return attribute_key([baskets.attributes[at] for at in attributes])


def _keys(parts: Sequence[Sequence[int]], baskets: Baskets) -> list[pa.Array]:
    return [key_of(attributes, baskets) for attributes in parts]


def _group_and_day(
    group_of: Callable[[Baskets], pa.Array],
    moment_of: Callable[[Baskets], Floats],
    baskets: Baskets,
) -> list[pa.Array]:
    return [group_of(baskets), pa.array(np.floor(moment_of(baskets)))]


def _products(bit: Ids, items: int, baskets: Baskets) -> Counts:
    """XᵀX, where a basket's row of X has its bits and then its size."""
    patterns, sizes = row_sums(bit.take(baskets.items), baskets.offsets), baskets.sizes
    sums, octets = np.zeros((items + 1, items + 1)), patterns.astype("<u4")[:, None].view(np.uint8)
    for part in blocks(len(baskets), _BASKETS_AT_ONCE):
        rows = np.unpackbits(octets[part], axis=1, count=items + 1, bitorder="little") * 1.0
        rows[:, items] = sizes[part]
        rows *= np.sqrt(baskets.counts[part, None])
        sums += rows.T @ rows
    return np.rint(sums).astype(np.int64).ravel()


def _sales(
    rows: Ids, height: int, moment_of: Callable[[Baskets], Floats], days: Ids, baskets: Baskets
) -> Counts:
    """The two tables of ``Sales`` side by side. Each has a last column for no readable time."""
    moments, sizes = moment_of(baskets), baskets.sizes
    width = len(days) + TIMES_OF_DAY + 2
    starts, counts = rows.take(baskets.items) * width, np.repeat(baskets.counts, sizes)
    by_day, by_time_of_day = (
        count_by(starts + np.repeat(column, sizes), counts, height * width)
        for column in (days.searchsorted(np.floor(moments)), len(days) + 1 + part_of_day(moments))
    )
    return by_day + by_time_of_day
