"""Choosing the period within which baskets are compared, and whether the time of day counts too.

The period is the week, or longer where weeks are so thin that comparing within them would waste
evidence. But it is never so long that the items' ups and downs within it could pass for a link.
"""

import math
from collections.abc import Callable

import numpy as np

from posetra.itemsets.design.profile import Sales, Timeline
from posetra.itemsets.design.record import Period
from posetra.numerics.arrays import Counts, Floats, Ids, count_by, renumbered

DAY, WEEK = Period("days", 1), Period("weeks", 7)
_ALL_TIME = Period("", 10**9)
_FROM_WEEK = (WEEK, Period("four-week periods", 28), Period("quarters", 91), Period("years", 364))

_LEAST_SPAN = 22
"""Days from the first to the last, both counted: the least that reaches into a fourth week."""
_BEARABLE_LOSS = 0.03
"""The share of the evidence that a period may cost, if the items' rates give no cause for it."""
_BEARABLE_SHIFT = 1.0
"""How far the rates' changes from week to week may move a pair's z, within a longer period."""
_FINDING_SHIFT = 4.0
"""Days are always held where their differences alone could be a finding."""
_MARKED_SHIFT, _MARKED_CORRELATION = 2.0, 0.03
"""Every shop has a weekly and a daily rhythm. It is *marked* if it could do both: move a pair's z
by this much, and give two items this correlation."""


def choose_times(
    timeline: Timeline, size_shares: Floats, sales: Callable[[], Sales], *, dated: bool
) -> tuple[Period | None, bool]:
    """The period, or None if no period is best held, and whether to hold the time of day.

    Args:
        size_shares: The share of the baskets in each class of size that splits a period's strata.
        sales: ``LogProfile.sales``. It is called only if its counts can matter.
        dated: Whether the times are dates, and so may have a time of day.
    """
    days, baskets = np.unique(timeline.days), int(timeline.baskets.sum())
    times_of_day = False
    if dated and (len(days) == 1 or (np.diff(days) < WEEK.days).any()):
        counts = sales().by_time_of_day
        if _largest_shift(counts, np.zeros(counts.shape[1], int), baskets) > _marked(baskets):
            times_of_day = True
            size_shares = np.outer(size_shares, counts.sum(0) / counts.sum()).ravel()
    return _period(timeline, size_shares, sales), times_of_day


def _marked(baskets: int) -> float:
    """The shift of z from which a rhythm is marked."""
    return max(_MARKED_SHIFT, _MARKED_CORRELATION * math.sqrt(baskets))


def _period(timeline: Timeline, size_shares: Floats, sales: Callable[[], Sales]) -> Period | None:
    days = np.unique(timeline.days)
    if len(days) < 2 or _is_split_by_week(timeline):
        return None
    baskets = int(timeline.baskets.sum())

    def hides_changes(period: Period, finer: Period) -> bool:
        if len(np.unique(days // finer.days)) == len(np.unique(_number(days, period))):
            return False
        bearable = min(_FINDING_SHIFT, _marked(baskets)) if finer == DAY else _BEARABLE_SHIFT
        starts = np.unique(_number(days, finer), return_index=True)[1]
        counts = np.add.reduceat(sales().by_day, starts, axis=1)
        return _largest_shift(counts, _number(days[starts], period), baskets) > bearable

    def follows_weekdays() -> bool:
        """Summed over the weeks, a weekly rhythm stands out from chance far more clearly."""
        if np.diff(days).min() >= WEEK.days:
            return False
        counts = sales().by_day @ (days[:, None] % WEEK.days == np.arange(WEEK.days))
        return _largest_shift(counts, np.zeros(WEEK.days, int), baskets) > _marked(baskets)

    def is_thick(period: Period) -> bool:
        strata, at_best = (_strata(timeline, size_shares, own) for own in (period, _ALL_TIME))
        return strata - at_best <= _BEARABLE_LOSS * (baskets - at_best)

    choices = [*_FROM_WEEK, _ALL_TIME]
    if days[-1] - days[0] + 1 < _LEAST_SPAN and np.diff(days).min() < WEEK.days:
        thick = len(choices) - 1
    else:
        thick = next(place for place, period in enumerate(choices) if is_thick(period))
    period = next(own for own in choices[thick::-1] if not hides_changes(own, WEEK))
    if hides_changes(WEEK, DAY) or follows_weekdays():
        return DAY
    if len(np.unique(_number(days, period))) == 1:
        return None
    # A column of months has one value in each week that it has at all.
    is_monthly = period.days <= 28 <= np.diff(days).min() <= 31
    return period._replace(name="months") if is_monthly else period


def _is_split_by_week(timeline: Timeline) -> bool:
    """Whether no group lasts longer than a week, as when the user has named a column of weeks."""
    first = np.full(timeline.groups.max() + 1, timeline.days.max())
    np.minimum.at(first, timeline.groups, timeline.days)
    return bool((timeline.days - first[timeline.groups]).max() < WEEK.days < np.ptp(timeline.days))


def _number(days: Ids, period: Period) -> Ids:
    """The number of each day's period."""
    return np.zeros_like(days) if period == _ALL_TIME else days // period.days


def _strata(timeline: Timeline, size_shares: Floats, period: Period) -> float:
    """The strata that can be expected to hold a basket. Each costs one basket's evidence."""
    periods = _number(timeline.days, period)
    keys = timeline.groups * (np.ptp(periods) + 1) + periods
    baskets = count_by(renumbered(keys), timeline.baskets, 0)
    sizes, cells = np.unique(baskets, return_counts=True)
    return float(cells @ (1 - (1 - size_shares) ** sizes[:, None]).sum(1))


def _largest_shift(counts: Counts, periods: Ids, baskets: int) -> float:
    """How far a pair's z could move because two items' rates change within periods.

    If an item's χ² between the columns of a period exceeds chance by X, and another's by Y, their
    common changes add up to about √(XY / baskets) to the pair's z.

    Args:
        counts: A table of ``Sales``.
        periods: The period of each column, ascending.
    """
    observed = counts.astype(np.float64)
    _, firsts, within = np.unique(periods, return_index=True, return_inverse=True)
    by_period = np.add.reduceat(observed, firsts, axis=1)
    expected = (by_period / np.maximum(by_period.sum(0), 1))[:, within] * observed.sum(0)
    # Subtracting the count leaves each term a mean of 0 and a variance of 2, however rare the item.
    terms = ((observed - expected) ** 2 - observed) / np.maximum(expected, 0.25)
    excess = terms.sum(1) + len(firsts) - 4 * np.sqrt(2 * len(periods))
    # A basket holds an item at most once, so a common item's count varies less than Poisson's.
    excess[:-1] /= np.maximum(1 - observed[:-1].sum(1) / baskets, 0.5)
    two_largest = np.sort(np.append(excess, [0.0, 0.0]))[-2:]
    return float(np.sqrt(two_largest.prod() / baskets))
