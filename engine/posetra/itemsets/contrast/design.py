"""Choosing the design of a contrast.

``interactions`` holds fixed what moves the items. A contrast need only hold fixed what moves the
outcome, and each stratum costs it evidence. So each candidate is checked against the outcome in
turn, within the strata so far: the customer, the size, the place and the time.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from posetra.errors import InputError, counted, excerpt
from posetra.itemsets.contrast.cases import Cases, crossed
from posetra.itemsets.contrast.confounding import Residuals, belongs_to, size_trend
from posetra.itemsets.design.choice import TOO_FEW_ITEMS
from posetra.itemsets.design.periods import DAY, FROM_WEEK, WEEK
from posetra.itemsets.design.profile import LogProfile, days_of
from posetra.itemsets.design.record import Design
from posetra.numerics.arrays import Ids
from posetra.options.contrast import ContrastOptions
from posetra.remedies import Remedy, flag

_FOLLOWS = 2.0
"""The z of the outcome's spread from which something is held fixed."""
_FOLLOWS_SIZE = 2.576
"""The same for size, at a two-sided 1%. Holding size costs the most evidence."""
_CLEARLY_FOLLOWS = 3.5
_BEARABLE_LOSS = 0.05
"""Strata that cost under this share of the rows' evidence are taken in any case."""


@dataclass(frozen=True)
class Comparison:
    """A design, with the cases that it compares and their strata."""

    design: Design
    cases: Cases
    groups: Ids
    """Each row's stratum but for its size."""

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

    def calls_for(self, labels: Ids) -> bool:
        """Whether the outcome follows these labels, or holding them costs next to nothing."""
        strata, rows = self.strata, self.cases.rows.counts.sum()
        lost = crossed(strata, labels).max() - strata.max()
        if lost <= _BEARABLE_LOSS * (rows - strata.max() - 1):
            return bool(lost)
        return Residuals(self.cases, strata).spread(labels) > _FOLLOWS


def choose_comparison(cases: Cases, options: ContrastOptions) -> Comparison:
    """Hold fixed what the options name, and under ``auto`` what the outcome calls for as well."""
    log, sizes = cases.log, cases.rows.sizes
    by = tuple(log.attributes[at] for at in log.find_attributes(options.by))
    design = Design(adjust=options.adjust, by=by, size=options.adjust == "size")
    if design.size and sizes.min() == sizes.max():
        raise InputError(
            f"Every basket has {counted(int(sizes[0]), 'item')}, so there is no size to adjust "
            f"for. Leave out {flag('adjust', 'size')}.",
            Remedy(adjust=None),
        )
    comparison = Comparison(design, cases, cases.numbered(*by))
    _check_strata(comparison)
    if options.adjust == "auto":
        for step in (_with_customers, _with_size, _with_place, _with_time):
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
            return comparison.because("habits", reason, often, customer=customer)
        return comparison.because("habits", reason, customer=customer)
    if comparison.calls_for(regular):
        reason = "Customers come back and may differ, so each is compared with themselves."
        one_offs = int(cases.rows.counts[regular == 0].sum())
        if one_offs:
            reason += " Anonymous and one-off baskets are compared among themselves."
        held = {"customer": customer, "customers_as": "strata", "one_offs": one_offs}
        return comparison.because("habits", reason, regular, **held)
    return comparison.because("habits", "The outcome does not differ between customers.")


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


def _with_place(comparison: Comparison) -> Comparison:
    cases, place = comparison.cases, comparison.cases.log.place
    if place is None or not _is_free(place, comparison):
        return comparison
    labels = cases.numbered(place)
    if belongs_to(cases, labels, np.arange(len(labels))):
        return comparison.because("place", f"The outcome is a property of {excerpt(place)}.")
    if comparison.calls_for(labels):
        reason = f"The values of {excerpt(place)} may differ in the outcome."
        return comparison.because("place", reason, labels, place=place)
    return comparison.because("place", f"The outcome does not follow {excerpt(place)}.")


def _with_time(comparison: Comparison) -> Comparison:
    """Take the longest period within which the outcome no longer changes from week to week."""
    cases, time = comparison.cases, comparison.cases.log.time
    if time is None or not _is_free(time, comparison):
        return comparison
    days = days_of(cases.log.calendar, cases.log.find_attribute(time), cases.rows)

    def numbered(length: int) -> Ids:
        """The rows without a readable time share a period."""
        return np.unique(days // length, return_inverse=True)[1]

    def follows(finer: int, within: Ids) -> float:
        return Residuals(cases, crossed(comparison.strata, within)).spread(numbered(finer))

    if belongs_to(cases, numbered(DAY.days), np.arange(len(days))):
        return comparison.because("time", f"The outcome is a property of {excerpt(time)}.")
    weeks = numbered(WEEK.days)
    # A customer seldom comes twice in a day, so within customers the week is the least period.
    if comparison.design.customer is None and follows(DAY.days, weeks) > _CLEARLY_FOLLOWS:
        period = DAY
    elif comparison.design.customer is None and comparison.calls_for(weeks):
        period = WEEK
    elif follows(WEEK.days, np.zeros_like(weeks)) > _FOLLOWS:
        enough = (own for own in FROM_WEEK[::-1] if follows(WEEK.days, numbered(own.days)) < 1)
        period = next(enough, WEEK)
    else:
        return comparison.because("time", "The outcome does not change with time.")
    reason = "The outcome may change with time."
    return comparison.because("time", reason, numbered(period.days), time=time, period=period)
