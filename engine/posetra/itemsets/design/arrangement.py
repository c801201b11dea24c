"""Each basket's stratum under a design."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.counting.passes import rewritten
from posetra.itemsets.design.profile import moments_of, part_of_day
from posetra.itemsets.design.record import Design
from posetra.numerics.arrays import Floats
from posetra.tables.baskets import Baskets
from posetra.tables.transactions import Transactions

_Column = Callable[[Baskets], pa.Array]


class Arranged(NamedTuple):
    """A log with an attribute for everything that a design holds fixed, but for size.

    The log's own attributes keep their positions, and its baskets their order.
    """

    log: Transactions
    groups: tuple[int, ...]
    """The attributes in which baskets must agree to be compared.

    Few customers are among them, and the place comes last.
    """
    customer: int | None
    """The attribute of the customers, if they are the units."""


def arranged(data: Transactions, design: Design) -> Arranged:
    """The log under a design. It is copied only if the design needs a column that it lacks."""
    groups = [data.find_attribute(name) for name in design.by]
    derived: dict[str, _Column] = {}
    customer = data.find_attribute(design.customer) if design.customer else None
    if customer is not None and not design.customers_are_units:
        if design.regulars is None:
            groups.append(customer)
        else:
            derived["(regular)"] = partial(regular_of, customer, design.regulars)
        customer = None
    if design.time:
        moment_of = partial(moments_of, design.calendar, data.find_attribute(design.time))
        if design.period:
            derived["(period)"] = partial(_period_of, moment_of, design.period.days)
        if design.times_of_day:
            derived["(time of day)"] = partial(_time_of_day, moment_of)
    groups += range(len(data.attributes), len(data.attributes) + len(derived))
    if design.place:
        groups.append(data.find_attribute(design.place))
    if derived:
        change = partial(_with_columns, [*derived.values()])
        data = rewritten(data, change, attributes=(*data.attributes, *derived))
    return Arranged(data, tuple(groups), customer)


def regular_of(attribute: int, regulars: pa.Array, baskets: Baskets) -> pa.Array:
    """Each basket's customer, or the empty text if it is none of these."""
    customers = baskets.attributes[attribute]
    return pc.if_else(pc.is_in(customers, regulars), customers, "")


def _period_of(moment_of: Callable[[Baskets], Floats], days: int, baskets: Baskets) -> pa.Array:
    """The baskets without a readable time share a period."""
    periods = np.floor(moment_of(baskets) / days)
    return pa.array(periods, mask=np.isnan(periods)).cast(pa.int64()).cast(pa.string())


def _time_of_day(moment_of: Callable[[Baskets], Floats], baskets: Baskets) -> pa.Array:
    return pa.array(part_of_day(moment_of(baskets))).cast(pa.string())


def _with_columns(columns: Sequence[_Column], baskets: Baskets) -> Baskets:
    added = (column(baskets) for column in columns)
    return replace(baskets, attributes=(*baskets.attributes, *added))
