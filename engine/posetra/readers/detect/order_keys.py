"""The columns that could name an order, and the marks of each."""

import math
from collections.abc import Sequence

import numpy as np

from posetra.errors import excerpt, listing
from posetra.readers.detect import column_names
from posetra.readers.detect.column_names import is_named
from posetra.readers.detect.marks import Choice, Mark
from posetra.readers.detect.order_ids import restarts_with
from posetra.readers.detect.sample import Sample

_MOST_KEYS = 12
_LEAST_ORDERS = 5
"""With fewer, only names can show that a column holds orders."""


def possible_keys(sample: Sample, items: Sequence[str]) -> list[tuple[str, ...]]:
    """Single columns, and where none of them fixes the time, pairs with the time."""
    single = [name for name in sample.columns if name not in items and _may_be_key(sample, name)]
    # In a wide table, only the likeliest are worth a query each.
    single.sort(key=lambda name: (not is_named(name, "order", "subject"), -sample.together(name)))
    single = [name for name in single if sample.repeats(name)][:_MOST_KEYS]
    keys = [(*restarts_with(sample, [name], items), name) for name in single]
    ids = [key for key in keys if key[-1] not in sample.times and sample.kind(key[-1]) != "clock"]
    time = next(iter(sample.times), None)
    if time and not any(_fixes_time(sample, key) for key in ids):
        keys += [(time, name) for name in single if name not in sample.times]
    if time and sample.distinct(time) > 1:
        # The same time of day comes again on other days.
        keys = [(time, *key) if [*map(sample.kind, key)] == ["clock"] else key for key in keys]
    keys = [key for key in keys if not _lists_items_by_day(sample, key, ids)]
    named = [key for key in keys if is_named(key[-1], "order", "subject")]
    return [
        key
        for key in dict.fromkeys(keys)
        if sample.repeats(*key) and sample.distinct(*key) >= (2 if key in named else _LEAST_ORDERS)
    ]


def _lists_items_by_day(sample: Sample, key: tuple[str, ...], ids: list[tuple[str, ...]]) -> bool:
    """Whether a key's numbers, which come again each day, differ within a finer id of one day.

    They are then the codes of items that sell daily, and no receipts.
    """
    if len(key) == 1 or is_named(key[-1], "order", "customer"):
        return False
    finer = (
        own for own in ids if len(own) == 1 and 2 * sample.distinct(*own) > sample.distinct(*key)
    )
    return any(_fixes_time(sample, own) and sample.agreement(own)[key[-1]] < 0.5 for own in finer)


def _may_be_key(sample: Sample, name: str) -> bool:
    measured = column_names.is_measure(name) or sample.kind(name) in ("empty", "flag", "decimal")
    # One value of a quantity or a flag fills much of the file, and no order's id does.
    named = is_named(name, "order", "subject", "customer") or name in sample.times
    lopsided = sample.chance(name) > 0.25 and not named
    other_date = sample.kind(name) == "date" and name not in sample.times
    return not (measured or lopsided or other_date) and sample.missing(name) <= 0.3 * sample.rows


def _fixes_time(sample: Sample, key: Sequence[str]) -> str | None:
    """The first time that is constant within a key, if it changes at all."""
    changing = (name for name in sample.times if name not in key and sample.distinct(name) > 1)
    for name in changing:
        # Within a single day, only the very same time says anything.
        one_day = sample.span(name) < 2
        if sample.fixes(key, name) if one_day else sample.within_a_day(key, name) >= 0.9:
            return name
    return None


def as_order(sample: Sample, key: tuple[str, ...], items: list[Choice]) -> Choice:
    """The marks of a key as the order of lines that hold one of these items."""
    last, marks = key[-1], []
    is_moment = last in sample.times or sample.kind(last) == "clock"
    if is_named(last, "order"):
        marks.append(Mark(4, "named as an order", decisive=True))
    elif is_named(last, "subject"):
        marks.append(Mark(3, "named as a sample or a person", decisive=True))
    elif (
        is_named(last, "item", "place")
        or column_names.is_trait(last)
        or (is_named(last, "item name") and not sample.is_serial(last))
    ):
        marks.append(Mark(-4))
    if len(key) > 1:
        whose = is_named(last, "customer") or is_moment
        words = f"each value of {excerpt(last)} comes again with another {listing(key[:-1])}"
        # A customer's day is an order, but a customer's week is not plainly one.
        daily = not is_named(key[0], "week", "month")
        marks.append(Mark(3 if whose else 2, words, decisive=whose and daily))
    marks += _time_marks(sample, key)
    coded = sample.is_serial(last)
    marks.append(Mark(-1 if is_moment else 1 if coded else -1))
    if sample.kind(last) == "whole":
        # Between two columns of numbers, the one with hundreds of rows a value is the item.
        marks.append(Mark(-math.log2(max(sample.rows / sample.distinct(*key) / 40, 1))))
    # Items differ in how often they are bought far more than orders do in size.
    marks.append(Mark(-math.log2(max(sample.chance(*key) * sample.distinct(*key) / 3, 1))))
    if sample.together(*key) >= 0.9 and sample.distinct(*key) >= _LEAST_ORDERS:
        # A file may as well be sorted by its days, or by its items.
        is_day = last in sample.times and not _has_clock(sample, last)
        is_day = is_day or is_named(key[0], "week", "month")
        decisive = coded and not is_day and not _varies_widely(sample, key)
        marks.append(Mark(2.5, "its lines stand together", decisive))
    if any(_never_meet(sample, key, item.columns[0]) for item in items):
        marks.append(Mark(1, "no item comes twice in it", decisive=coded and len(key) == 1))
    others = [name for name in sample.columns if name not in key and sample.chance(name) < 0.9]
    if fixed := [name for name in others if sample.fixes(key, name)]:
        marks.append(Mark(math.log2(1 + len(fixed)), f"fixes {listing(fixed, 4)}"))
    return Choice(key, tuple(marks))


def _varies_widely(sample: Sample, key: tuple[str, ...]) -> bool:
    """Whether more categories vary within a key than an item, its name and a quantity would.

    A survey that is sorted by school has such a key, and is no order lines.
    """
    categories = (name for name in sample.columns if sample.kind(name) != "decimal")
    return sum(not sample.fixes(key, name) for name in categories) > 3


def _time_marks(sample: Sample, key: tuple[str, ...]) -> list[Mark]:
    """An order has one time."""
    if any(name in sample.times for name in key):
        return [Mark(1)]
    if _fixes_time(sample, key):
        return [Mark(3, decisive=sample.repeats(*key) >= _LEAST_ORDERS)]
    return [Mark(-3)] if any(sample.distinct(name) > 1 for name in sample.times) else []


def _has_clock(sample: Sample, time: str) -> bool:
    return bool(np.nanmax(sample.times[time] % 1) > 0)


def _never_meet(sample: Sample, key: tuple[str, ...], item: str) -> bool:
    """Whether an item is twice in an order far less often than in columns that are unrelated."""
    pairs = sample.rows * (sample.rows - 1) / 2
    expected = pairs * sample.chance(*key) * sample.chance(item)
    return expected >= 8 and pairs * sample.chance(*key, item) <= expected / 10
