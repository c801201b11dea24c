"""From numbered order lines to orders.

The lines have the columns ``key`` and ``item``, perhaps ``value``, and ``order_0``,
``order_1``, … for the kept columns and then the weight. DuckDB groups them. Bare lines that fit in
memory go through Arrow instead, which takes a third of the time.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.errors import InputError, counted, excerpt, listing
from posetra.numerics.arrays import Floats, Ids, owners, run_starts
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.plan import Plan
from posetra.remedies import Remedy, flag
from posetra.runtime import parallel, resources
from posetra.tables.baskets import Baskets
from posetra.tables.columns import ragged, to_numpy, whole
from posetra.tables.orders import Orders, known_sums
from posetra.tables.origin import Notice
from posetra.tables.roles import CIRCUMSTANCES

_MOST_CLASHES = 0.1
"""A guessed customer or place that differs within more than this share of orders was wrong."""


class Clash(NamedTuple):
    """How many orders have more than one value in a column that should describe them."""

    column: str
    orders: int
    scattered: int = 0
    """How many of them have lines of other orders between their own."""


class Grouper:
    """Groups tables that each hold whole orders."""

    def __init__(self, collector: Collector, plan: Plan) -> None:
        self.collector, self.plan = collector, plan
        self.clashes: list[Clash] = []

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
        roles = self.plan.roles
        names = [*roles.attributes, *roles.columns("weight")]
        described = [self._one_value(found, at, name) for at, name in enumerate(names)]
        counts = to_numpy(described.pop()) if roles.weight else np.ones(len(found), dtype=np.int64)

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

    def _one_value(self, found: pa.Table, position: int, name: str) -> pa.Array:
        """Each order's value in a column. Where the plan allows several, the lowest."""
        least, most = _copied(found[f"least_order_{position}"]), found[f"most_order_{position}"]
        differs = pc.not_equal(least, most)
        if (first := pc.index(differs, True).as_py()) < 0:
            return least
        if not self.plan.is_lenient(name):
            order = found["key"][first]
            raise varies_within_order(self.plan, name, order, least[first], most[first])
        spans = pc.subtract(found["most_line"], found["least_line"])
        scattered = pc.and_(differs, pc.greater_equal(spans, pc.list_value_length(found["lines"])))
        self.clashes.append(Clash(name, pc.sum(differs).as_py(), pc.sum(scattered).as_py()))
        return least


def _copied(column: pa.ChunkedArray) -> pa.Array:
    """A column to keep. DuckDB's own holds on to the whole result, with room for a million rows."""
    return pa.concat_arrays([whole(column)])


def varies_within_order(
    plan: Plan, name: str, order: object, one: object, other: object
) -> InputError:
    """The error for a basket's attribute or weight that differs between its lines."""
    return InputError(
        f"Column {excerpt(name)} is both {excerpt(one)} and {excerpt(other)} in order "
        f"{excerpt(order)}, but it must describe the whole basket. Choose another column, or add "
        f"this one to {flag('id')} if ids repeat between its values.",
        Remedy(id=(name, *plan.roles.id)),
    )


def settle_clashes(
    plan: Plan, clashes: list[Clash], orders: int, notices: list[Notice], may_drop: bool
) -> Plan:
    """The plan without any guess that the whole log refutes. Each clash goes to ``notices``."""
    roles = plan.roles
    if may_drop and plan.lines_stand_together:
        _check_ids_do_not_return(plan, clashes, orders, notices)
    for role in CIRCUMSTANCES:
        name = getattr(roles, role)
        if not (count := sum(clash.orders for clash in clashes if clash.column == name)):
            continue
        text = f"Column {excerpt(name)} has more than one value in {counted(count, 'order')}"
        if may_drop and role != "time" and count > _MOST_CLASHES * orders:
            roles = roles.without(role)
            notices.append(Notice("guess_dropped", f"{text}, so it is not taken for the {role}."))
        else:
            notices.append(Notice("several_values", f"{text}. Took the lowest as their {role}."))
    return replace(plan, roles=roles)


def _check_ids_do_not_return(
    plan: Plan, clashes: list[Clash], orders: int, notices: list[Notice]
) -> None:
    """Refuse a guessed id whose numbers start again beyond the sample, as with a new year or shop.

    Of an id that the user gave, this only warns: the time and the place may be wrong guesses.
    """
    roles = plan.roles
    counts = {
        name: sum(clash.scattered for clash in clashes if clash.column == name)
        for name in roles.columns("time", "place")
    }
    if not (names := [name for name in counts if counts[name] > _MOST_CLASHES * orders]):
        return
    text = (
        f"{counted(max(counts.values()), 'value')} of {listing(roles.id)} come again further down "
        f"with another {listing(names)}, so one id seems to stand for several orders. Add that to "
        f"{flag('id')}."
    )
    apart = Remedy(id=(*names, *roles.id), item=roles.items)
    if roles.is_guessed("id"):
        raise InputError(text, apart, Remedy(id=roles.id, item=roles.items))
    notices.append(Notice("ids_come_again", text, apart))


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
