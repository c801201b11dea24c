"""From numbered order lines to orders.

The lines have the columns ``key`` and ``item``, perhaps ``value``, and ``order_0``,
``order_1``, … for the kept columns and then the weight. DuckDB groups them. Bare lines that fit in
memory go through Arrow instead, which takes a third of the time.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.errors import InputError, excerpt
from posetra.numerics.arrays import Floats, Ids, owners, run_starts
from posetra.readers.transactions.collector import Collector
from posetra.remedies import flag
from posetra.runtime import parallel, resources
from posetra.tables.baskets import Baskets
from posetra.tables.columns import ragged, to_numpy, whole
from posetra.tables.orders import Orders, known_sums


@dataclass(frozen=True)
class Grouper:
    """Groups tables that each hold whole orders."""

    collector: Collector
    attributes: list[str]
    weight: list[str]

    def in_first_line_order(self, lines: pa.Table) -> Iterator[Orders]:
        """The orders of a whole log."""
        if lines.num_columns > 2:
            yield self.by_sql(lines, keep_order=True)
        elif _ascends(lines["key"]):
            yield from parallel(self._by_runs, _cut_between_orders(lines))
        else:
            coded = pc.dictionary_encode(whole(lines["key"]))
            yield self._bare(coded.dictionary, to_numpy(coded.indices), lines)

    def _by_runs(self, lines: pa.Table) -> Orders:
        keys = to_numpy(lines["key"])
        starts = np.flatnonzero(run_starts(keys))
        rows = owners(np.diff(starts, append=len(keys)))
        return self._bare(pa.array(keys[starts]), rows, lines)

    def _bare(self, ids: pa.Array, rows: Ids, lines: pa.Table) -> Orders:
        counts = np.ones(len(ids), dtype=np.int64)
        return Orders(ids, self.collector.gather(rows, to_numpy(lines["item"]), counts))

    def by_sql(self, lines: pa.Table, keep_order: bool = False) -> Orders:
        """The orders. With ``keep_order``, they come in the order of their first lines."""
        numbered = lines.append_column("line", pa.array(np.arange(len(lines), dtype=np.int32)))
        found = database.run("orders/group_lines", {"lines": numbered})
        if keep_order:
            found = found.sort_by("least_line")
        names = self.attributes + self.weight
        described = [_one_value(found, at, name) for at, name in enumerate(names)]
        counts = to_numpy(described.pop()) if self.weight else np.ones(len(found), dtype=np.int64)

        offsets, listed = ragged(found["lines"])
        rows, line = owners(np.diff(offsets)), to_numpy(listed)
        if self.collector.sequences:
            as_read = np.argsort(line)
            rows, line = rows[as_read], line[as_read]
        items = to_numpy(lines["item"]).take(line)
        baskets = self.collector.gather(rows, items, counts, described)
        orders = Orders(_copied(found["key"]), baskets)
        if "value" not in lines.column_names:
            return orders
        values = to_numpy(lines["value"]).take(line)
        return replace(orders, values=_summed(orders.baskets, rows, items, values))


def _copied(column: pa.ChunkedArray) -> pa.Array:
    """A column to keep. DuckDB's own holds on to the whole result, with room for a million rows."""
    return pa.concat_arrays([whole(column)])


def _one_value(found: pa.Table, position: int, name: str) -> pa.Array:
    least, most = _copied(found[f"least_order_{position}"]), found[f"most_order_{position}"]
    clash = pc.index(pc.not_equal(least, most), True).as_py()
    if clash >= 0:
        raise varies_within_order(name, found["key"][clash], least[clash], most[clash])
    return least


def varies_within_order(name: str, order: object, one: object, other: object) -> InputError:
    """The error for a basket's attribute or weight that differs between its lines."""
    return InputError(
        f"Column {excerpt(name)} is both {excerpt(one)} and {excerpt(other)} in order "
        f"{excerpt(order)}, but it must describe the whole basket. Choose another column, or "
        f"add this one to {flag('id')} if ids repeat between its values."
    )


def _summed(baskets: Baskets, rows: Ids, items: Ids, values: Floats) -> Floats:
    """The value of each item of each basket, from lines that may repeat or have no item."""
    named = items >= 0
    entries = owners(baskets.sizes).astype(np.int64) << 32 | baskets.items
    entry = entries.searchsorted(rows[named].astype(np.int64) << 32 | items[named])
    return known_sums(entry, values[named], len(entries))


def _ascends(keys: pa.ChunkedArray) -> bool:
    """Whether the ids are integers in order, so that each order's lines stand together."""
    return pa.types.is_integer(keys.type) and not pc.any(pc.less(keys[1:], keys[:-1])).as_py()


def _cut_between_orders(lines: pa.Table) -> Iterator[pa.Table]:
    keys, start = lines["key"], 0
    while start < lines.num_rows:
        stop = min(start + resources().batch_values // 4, lines.num_rows)
        last = keys[stop - 1]
        while stop < lines.num_rows and keys[stop] == last:
            stop += pc.sum(pc.equal(keys[stop : stop + 1024], last)).as_py()
        yield lines[start:stop]
        start = stop
