"""Choosing the design of a contrast.

``interactions`` holds fixed what moves the items. A contrast need only hold fixed what moves the
outcome, and each stratum costs it evidence. So each candidate is checked against the outcome in
turn, within the strata so far: the customer, the size, and then the place and the time.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from posetra.errors import InputError, excerpt
from posetra.itemsets.common import one_size_error
from posetra.itemsets.contrast.cases import Cases
from posetra.itemsets.contrast.confounding import Residuals, belongs_to, size_trend
from posetra.itemsets.design.choice import TOO_FEW_ITEMS
from posetra.itemsets.design.periods import DAY, WEEK
from posetra.itemsets.design.profile import LogProfile, moments_of, part_of_day
from posetra.itemsets.design.record import Design
from posetra.numerics.arrays import Ids, crossed, renumbered
from posetra.options.contrast import ContrastOptions
from posetra.remedies import Remedy, flag

_FOLLOWS = 2.0
"""The z of the outcome's spread from which something is held fixed."""
_FOLLOWS_SIZE = 2.576
"""The same for size, at a two-sided 1%. Holding size costs the most evidence."""
_CLEARLY_FOLLOWS = 3.5
_QUARTER_HOURS = 96
_BEARABLE_LOSS = 0.05
"""Strata that cost under this share of the rows' evidence are taken in any case."""


@dataclass(frozen=True)
class Comparison:
    """A design, with the cases that it compares and their strata."""

    design: Design
    cases: Cases
    groups: Ids
    """Each row's stratum but for its size."""
    by_visits: bool = False
    """Whether customers are compared only with those who come about as often."""

    @property
    def strata(self) -> Ids:
        """Each row's stratum.

        A stratum of size is one exact number of items, the pattern's own included. If the outcome
        follows size alone, only such baskets can swap their outcomes: within a range of sizes the
        larger ones still hold more patterns and more positives.
        """
        return crossed(self.groups, self.cases.rows.sizes) if self.design.size else self.groups

    def because(self, part: str, reason: str, labels: Ids | None = None, **held: Any) -> Self:
        """The same, with a reason, and with the rows of each group split by their ``labels``."""
        design = replace(self.design, reasons={**self.design.reasons, part: reason}, **held)
        groups = self.groups if labels is None else crossed(self.groups, labels)
        return replace(self, design=design, groups=groups)

    def can_afford(self, labels: Ids) -> bool:
        """Whether splitting the strata by these labels costs next to nothing."""
        strata, rows = self.strata, self.cases.rows.counts.sum()
        lost = crossed(strata, labels).max() - strata.max()
        return bool(lost <= _BEARABLE_LOSS * (rows - strata.max() - 1))

    def calls_for(self, labels: Ids) -> bool:
        """Whether these labels vary, and either the outcome follows them or they cost little."""
        if labels.min() == labels.max():
            return False
        return (
            self.can_afford(labels) or Residuals(self.cases, self.strata).spread(labels) > _FOLLOWS
        )


def choose_comparison(cases: Cases, options: ContrastOptions) -> Comparison:
    """Hold fixed what the options name, and under ``auto`` what the outcome calls for as well."""
    log, sizes = cases.log, cases.rows.sizes
    by = tuple(log.attributes[at] for at in log.find_attributes(options.by))
    design = Design(adjust=options.adjust, by=by, size=options.adjust == "size")
    if design.size and sizes.min() == sizes.max():
        raise one_size_error(int(sizes[0]))
    comparison = Comparison(design, cases, cases.numbered(*by))
    _check_strata(comparison)
    if options.adjust == "auto":
        for step in (_with_customers, _with_size, _with_place_and_time):
            comparison = step(comparison)
    return comparison


def _check_strata(comparison: Comparison) -> None:
    strata, is_positive = comparison.strata, comparison.cases.is_positive
    if not np.intersect1d(strata[is_positive], strata[~is_positive]).size:
        text = "No stratum holds both classes, so nothing can be compared within one. Leave out "
        if comparison.design.by:
            raise InputError(f"{text}{flag('by')}, or give a coarser column.", Remedy(by=None))
        raise InputError(f"{text}{flag('adjust', 'size')}.", Remedy(adjust="none"))


def _is_free(column: str, comparison: Comparison) -> bool:
    """Whether the options leave it open what to do with a column."""
    return column not in (comparison.cases.target, *comparison.design.by)


def _with_customers(comparison: Comparison) -> Comparison:
    cases, customer = comparison.cases, comparison.cases.log.customer
    if customer is None or not _is_free(customer, comparison):
        return comparison
    regular = cases.regulars(customer)
    if belongs_to(cases, regular, np.flatnonzero(regular)):
        merged, visits = cases.one_for_each(customer)
        comparison = Comparison(comparison.design, merged, merged.numbered(*comparison.design.by))
        reason = "The outcome belongs to the customer, so each counts once, with all they bought."
        often = np.log2(visits).astype(np.int64)
        if abs(Residuals(merged, comparison.strata).trend(often)) > _FOLLOWS:
            reason += " It follows how often they come, so those alike in that are compared."
            comparison = replace(comparison, by_visits=True)
            return comparison.because("habits", reason, often, customer=customer)
        return comparison.because("habits", reason, customer=customer)
    if comparison.calls_for(regular):
        reason = "Customers come back and may differ, so each is compared with themselves."
        one_offs = int(cases.rows.counts[regular == 0].sum())
        if one_offs:
            reason += " Anonymous and one-off baskets are compared among themselves."
        held = {"customer": customer, "customers_as": "strata", "one_offs": one_offs}
        return comparison.because("habits", reason, regular, **held)
    return comparison.because("habits", "The outcome does not differ between customers who return.")


def _with_size(comparison: Comparison) -> Comparison:
    cases, items = comparison.cases, comparison.cases.log.items.num_rows
    if LogProfile(cases.log).is_categorical or np.ptp(cases.rows.sizes) == 0:
        return comparison
    if items < TOO_FEW_ITEMS:
        return comparison.because("size", f"Among {items} items, size is the items themselves.")
    trend, spread = size_trend(cases, comparison.groups)
    if abs(trend) > _FOLLOWS_SIZE or spread > _CLEARLY_FOLLOWS:
        return comparison.because("size", "The outcome follows the number of items.", size=True)
    return comparison.because("size", "The outcome does not follow the number of items.")


def _with_place_and_time(comparison: Comparison) -> Comparison:
    """Where a stratum for each place and period would be too thin, like ones share a stratum."""
    comparison, places = _with_place(comparison)
    comparison, periods = _with_time(comparison)
    comparison, hours = _with_time_of_day(comparison)
    held = [labels for labels in (places, periods, hours) if labels is not None]
    if not held:
        return comparison
    labels = crossed(*held)
    if not comparison.can_afford(labels):
        labels = Residuals(comparison.cases, comparison.strata).classes_of_like_rate(held)
    return replace(comparison, groups=crossed(comparison.groups, labels))


def _with_place(comparison: Comparison) -> tuple[Comparison, Ids | None]:
    """The comparison with its verdict on the place, and each row's place if that is to be held."""
    cases, place = comparison.cases, comparison.cases.log.place
    if place is None or not _is_free(place, comparison):
        return comparison, None
    places, name = cases.numbered(place), excerpt(place)
    if belongs_to(cases, places, np.arange(len(places))):
        return comparison.because("place", f"The outcome is a property of {name}."), None
    if not comparison.calls_for(places):
        return comparison.because("place", f"The outcome does not follow {name}."), None
    reason = f"The values of {name} may differ in the outcome."
    return comparison.because("place", reason, place=place), places


def _with_time(comparison: Comparison) -> tuple[Comparison, Ids | None]:
    """The same for the week, or for the day if the outcome differs within weeks."""
    cases, time = comparison.cases, comparison.cases.log.time
    if time is None or not _is_free(time, comparison):
        return comparison, None
    moments = moments_of(cases.log.calendar, cases.log.find_attribute(time), cases.rows)
    # The rows without a readable time share a period.
    days, weeks = (renumbered(moments // own.days) for own in (DAY, WEEK))
    if belongs_to(cases, days, np.arange(len(days))):
        return comparison.because("time", f"The outcome is a property of {excerpt(time)}."), None
    reason = "The outcome may change with time."
    if Residuals(cases, weeks).spread(days) > _CLEARLY_FOLLOWS:
        return comparison.because("time", reason, time=time, period=DAY), days
    if comparison.calls_for(weeks):
        return comparison.because("time", reason, time=time, period=WEEK), weeks
    return comparison.because("time", "The outcome does not change with time."), None


def _with_time_of_day(comparison: Comparison) -> tuple[Comparison, Ids | None]:
    """The same for the two hours of the day, unless the outcome is itself a time of day."""
    cases, time = comparison.cases, comparison.cases.log.time
    if time is None or not _is_free(time, comparison):
        return comparison, None
    moments = moments_of(cases.log.calendar, cases.log.find_attribute(time), cases.rows)
    hours, rows = part_of_day(moments), np.arange(len(moments))
    if Residuals(cases, comparison.strata).spread(hours) <= _CLEARLY_FOLLOWS or any(
        belongs_to(cases, labels, rows)
        for labels in (part_of_day(moments, _QUARTER_HOURS), renumbered(np.floor(moments)))
    ):
        return comparison, None
    reason = "The outcome follows the time of day."
    if comparison.design.period:
        reason = "The outcome follows the time of day, and may change with time."
    return comparison.because("time", reason, time=time, times_of_day=True), hours
