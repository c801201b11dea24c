"""From the options and a log's profile to its ``Design``."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, counted, excerpt
from posetra.itemsets.counting.size_classes import size_edges
from posetra.itemsets.design.arrangement import regular_of
from posetra.itemsets.design.periods import choose_times
from posetra.itemsets.design.profile import LogProfile, key_of
from posetra.itemsets.design.record import Design
from posetra.numerics.arrays import Floats
from posetra.remedies import Remedy, flag
from posetra.runtime import progress
from posetra.tables.baskets import Baskets
from posetra.tables.transactions import attribute_key

FEW_ITEMS = 50
"""Among fewer items, holding size fixed can invent links."""
TOO_FEW_ITEMS = 10
"""Among fewer items, a cause that they all share cannot be told from their links."""

_MANY_CUSTOMERS = 50
_WIDE_SIZES = 1.5
_CLEAR_LEAN = 0.5
_MANY_BENEATH = 0.2
_MANY_EMPTIES = 0.002
_MANY_ONE_OFFS = 0.1
_OFTEN_AWAY = 0.02


def choose_design(
    profile: LogProfile,
    *,
    adjust: Literal["auto", "size", "none"],
    by: tuple[str, ...] = (),
    customer: str | None = None,
    serial: bool = False,
) -> Design:
    """Hold fixed what the options name, and under ``auto`` what the data call for as well."""
    data = profile.data
    by = tuple(data.attributes[at] for at in data.find_attributes(by))
    customer = customer and data.attributes[data.find_attribute(customer)]
    if customer in by:
        raise InputError(
            f"{flag('customer')} already compares the baskets of one {excerpt(customer)}. "
            f"Leave it out of {flag('by')}.",
            Remedy(by=tuple(name for name in by if name != customer) or None),
        )
    design = Design(adjust=adjust, by=by, customer=customer, serial=serial)
    if adjust == "auto":
        steps = _with_customers, _with_size, _with_place, _with_time
        with progress("Choosing the design", len(steps)) as advance:
            for step in steps:
                design = step(design, profile)
                advance(1)
    elif adjust == "size":
        design = replace(design, size=True)
    else:
        return replace(design, size=customer is not None)
    return replace(design, size_free_too=design.size and _size_may_invent(profile, adjust))


def _size_may_invent(profile: LogProfile, adjust: str) -> bool:
    """Whether size is mostly a few items, or a few unrelated groups, and no cause of them all."""
    if profile.main_items < FEW_ITEMS:
        return True
    return adjust == "auto" and profile.beneath_size >= _MANY_BENEATH


def _because(design: Design, part: str, reason: str, **changes: Any) -> Design:
    return replace(design, reasons={**design.reasons, part: reason}, **changes)


def _is_named(column: str, design: Design, profile: LogProfile) -> bool:
    """Whether the options already say what to do with a column."""
    return column in (*design.by, *profile.between, design.customer)


def _with_customers(design: Design, profile: LogProfile) -> Design:
    data = profile.data
    customer = design.customer or data.customer
    if customer is None or (design.customer is None and _is_named(customer, design, profile)):
        return design
    histories = profile.histories(customer, data.place)
    if not histories.returning:
        if design.customer:
            return design  # The estimator refuses this, and says why.
        return _because(design, "habits", f"No value of {excerpt(customer)} has two baskets.")

    one_offs = histories.one_offs
    are_many = histories.effective >= _MANY_CUSTOMERS * profile.values(*profile.between)
    if are_many:
        reason = "Customers come back, so each is compared with themselves and counts once"
        design = replace(
            design, one_offs=one_offs if one_offs >= _MANY_ONE_OFFS * data.total else 0
        )
        if data.place and histories.away >= _OFTEN_AWAY * data.total:
            design = replace(design, place=data.place)
    else:
        reason = "Too few customers come back often to stand for others, so each is a stratum"
        regulars = profile.regulars(customer) if one_offs else None
        design = replace(design, customers_as="strata", one_offs=one_offs, regulars=regulars)
    return _because(design, "habits", f"{reason}.", customer=customer)


def _with_size(design: Design, profile: LogProfile) -> Design:
    if profile.is_categorical or np.count_nonzero(profile.sizes) == 1:
        return design
    if design.serial and not design.customers_are_units:
        reason = "In a recording, the test itself allows for the ups and downs that items share."
        return _because(design, "size", reason)
    is_held, reason = _size_verdict(profile, within_customers=design.customers_are_units)
    return _because(design, "size", reason, size=is_held)


def _size_verdict(profile: LogProfile, *, within_customers: bool) -> tuple[bool, str]:
    """Whether to hold size fixed, and why."""
    items, spread = profile.data.items.num_rows, profile.size_spread
    enough = items >= TOO_FEW_ITEMS
    varies = f"Basket size varies {spread:.1f} times as much as independent items would make it"
    if enough and spread >= _WIDE_SIZES:
        return True, f"{varies}."
    if within_customers and (enough or spread >= _WIDE_SIZES):
        return True, "A customer's baskets vary in size."
    if enough and spread > 1 and profile.lean > _CLEAR_LEAN:
        return True, f"{varies}, and most pairs of the commonest items go together."
    lacks_empties = profile.missing_empties > _MANY_EMPTIES and (
        enough or (items > 4 and spread < 1)
    )
    if lacks_empties and profile.lean < -_CLEAR_LEAN:
        return (
            True,
            "Baskets are small and never empty, which makes all items seem to avoid others.",
        )
    if enough:
        return False, f"{varies}, which is too little to matter."
    return False, f"Among {items} items, basket size is the items themselves, so it is left free."


def _with_place(design: Design, profile: LogProfile) -> Design:
    place = profile.data.place
    if place is None or _is_named(place, design, profile):
        return replace(design, place=None)
    if (places := profile.values(place)) == 1:
        return design
    if not design.customers_are_units or design.one_offs:
        reason = f"The {places:,} values of {excerpt(place)} may differ in what they sell."
        return _because(design, "place", reason, place=place)
    if design.place:
        return _because(design, "place", f"Customers move between the values of {excerpt(place)}.")
    return _because(design, "place", f"Customers keep to one value of {excerpt(place)}.")


def _with_time(design: Design, profile: LogProfile) -> Design:
    data = profile.data
    if data.time is None or _is_named(data.time, design, profile):
        return design
    # Within customers, a period is one more term of a regression, and splits no strata.
    in_strata = not design.customers_are_units or design.one_offs > 0
    columns = [*design.by, *profile.between]
    if in_strata and design.place:
        columns.append(design.place)
    regulars = None
    if design.customer and not design.customers_are_units:
        regulars = data.find_attribute(design.customer), design.regulars
    positions = [data.find_attribute(name) for name in columns]
    timeline = profile.timeline(partial(_group_of, positions, regulars))
    shares = _size_shares(profile) if in_strata and design.size else np.ones(1)
    sales = cache(partial(profile.sales, np.unique(timeline.days)))
    period, times_of_day = choose_times(timeline, shares, sales, dated=data.calendar.dated)
    if period is None and not times_of_day:
        reason = (
            f"The log is too short, or split finely enough, for {excerpt(data.time)} to matter."
        )
        return _because(design, "time", reason)
    span = counted(int(np.ptp(timeline.days)) // 7 + 1, "week")
    reason = f"The log spans {span}, and what sells changes with time." if period else ""
    if times_of_day:
        reason = f"{reason} Some items sell mostly at certain hours.".lstrip()
    design = replace(design, period=period, times_of_day=times_of_day, calendar=data.calendar)
    return _because(design, "time", reason, time=data.time)


def _group_of(
    attributes: Sequence[int], regulars: tuple[int, pa.Array | None] | None, baskets: Baskets
) -> pa.Array:
    """Each basket's stratum before time and size split it. ``regulars`` are the few customers."""
    key = key_of(attributes, baskets)
    if regulars is None:
        return key
    at, known = regulars
    customer = baskets.attributes[at] if known is None else regular_of(at, known, baskets)
    return attribute_key([key, customer])


def _size_shares(profile: LogProfile) -> Floats:
    """The share of the baskets in each class of size."""
    sizes = np.flatnonzero(profile.sizes)
    shares: Floats = np.add.reduceat(profile.sizes, size_edges(sizes[0], sizes[-1]))
    return shares / profile.data.total
