"""Which columns of a table are its order and its item, by their structure and their names.

Each way to read the table gets points for the marks that it shows. The best is taken if it has a
mark that other tables lack, and no different reading comes close.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from posetra.errors import excerpt, listing
from posetra.readers.detect import column_names
from posetra.readers.detect.column_names import is_named
from posetra.readers.detect.order_ids import restarts_with
from posetra.readers.detect.sample import Sample, ends
from posetra.readers.scan.list_text import are_lists
from posetra.tables.columns import to_numpy

_CLEAR_LEAD = 1.5
"""The points by which a reading must beat a different one."""
_MOST_KEYS = 12
_LEAST_ORDERS = 5
"""With fewer, only names can show that a column holds orders."""


class Mark(NamedTuple):
    """Something that speaks for a reading, or with negative points against it."""

    points: float
    words: str = ""
    """How ``inspect`` says it."""
    decisive: bool = False
    """Whether a table that is no order lines would hardly have it."""


@dataclass(frozen=True)
class Choice:
    """Some columns for a role, with their marks."""

    columns: tuple[str, ...]
    marks: tuple[Mark, ...] = ()

    @property
    def points(self) -> float:
        return sum(mark.points for mark in self.marks)

    @property
    def is_decisive(self) -> bool:
        return any(mark.decisive for mark in self.marks)

    @property
    def reason(self) -> str:
        """The marks in words."""
        return "; ".join(mark.words for mark in self.marks if mark.words)


class Reading(NamedTuple):
    """A way to read a table as order lines."""

    order: Choice
    item: Choice

    @property
    def points(self) -> float:
        return self.order.points + self.item.points


def readings(
    sample: Sample, free: Sequence[str], key: Sequence[str], items: Sequence[str]
) -> list[Reading]:
    """The ways to read a sample as order lines that differ from each other, the best first.

    Args:
        free: The columns that may be the item.
        key: The order's columns, if the user gave them, and likewise ``items``.
    """
    possible = list(items) or [name for name in free if _may_be_item(sample, name)]
    found: list[Reading] = []
    for columns in [tuple(key)] if key else _possible_keys(sample, items):
        choices = [_item(sample, columns, name) for name in possible if name not in columns]
        if fitting := [choice for choice in choices if choice]:
            order = Choice(columns) if key else _order(sample, columns, fitting)
            found += [Reading(order, item) for item in fitting]
    different: list[Reading] = []
    for reading in sorted(found, key=lambda reading: -reading.points)[:12]:
        if not any(_is_coarser(sample, reading, better) for better in different):
            different.append(reading)
    return [_with_code(sample, reading, possible) for reading in different]


def is_plain(sample: Sample, found: Sequence[Reading]) -> bool:
    """Whether the first of these readings can be taken without asking."""
    if not found:
        return False
    best, *rivals = found
    if best.order.marks and not best.order.is_decisive:
        return False
    if has_two_sides(sample, best) or (rivals and best.points - rivals[0].points < _CLEAR_LEAD):
        return False
    # Where the names point to another order than the structure does, the user decides.
    return _is_named_order(best) or not any(map(_is_named_order, rivals))


def _is_named_order(reading: Reading) -> bool:
    return any(is_named(name, "order") for name in reading.order.columns)


def _is_coarser(sample: Sample, reading: Reading, better: Reading) -> bool:
    """Whether a reading only merges the orders or the items of a better one, or renames them."""
    return all(
        own.columns == other.columns or all(sample.fixes(other.columns, n) for n in own.columns)
        for own, other in zip(reading, better, strict=True)
    )


def has_two_sides(sample: Sample, reading: Reading) -> bool:
    """Whether two columns draw on the same names, as in games, or in baskets of two."""
    (item,) = reading.item.columns
    if is_named(item, "item", "item name") and _is_named_order(reading):
        return False
    worded = [name for name in sample.columns if sample.kind(name) == "text"]
    beside_item = [(item, name) for name in sample.columns if name != item]
    return any(
        sample.overlap(*pair) > 0.5 and sample.distinct(pair[0]) > 2 and _never_equal(sample, *pair)
        for pair in (*beside_item, *itertools.combinations(worded, 2))
    )


def _never_equal(sample: Sample, one: str, other: str) -> bool:
    """Unlike a billing town and a shipping town, or two ids that both count from 1."""
    places = pc.index_in(sample.values(one), sample.values(other)).fill_null(-1)
    same = sample.by_row(one, to_numpy(places)) == sample.codes(other)
    expected = sample.rows * min(sample.chance(one), sample.chance(other))
    return bool(np.count_nonzero(same) <= expected / 10)


def _possible_keys(sample: Sample, items: Sequence[str]) -> list[tuple[str, ...]]:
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
    named = [key for key in keys if is_named(key[-1], "order", "subject")]
    return [
        key
        for key in dict.fromkeys(keys)
        if sample.repeats(*key) and sample.distinct(*key) >= (2 if key in named else _LEAST_ORDERS)
    ]


def _may_be_key(sample: Sample, name: str) -> bool:
    measured = column_names.is_measure(name) or sample.kind(name) in ("empty", "flag", "decimal")
    # One value of a quantity or a flag fills much of the file, and no order's id does.
    named = is_named(name, "order", "subject", "customer") or name in sample.times
    lopsided = sample.chance(name) > 0.25 and not named
    return not (measured or lopsided) and sample.missing(name) <= 0.3 * sample.rows


def _fixes_time(sample: Sample, key: Sequence[str]) -> str | None:
    """The first time that is constant within a key, if it changes at all."""
    changing = (name for name in sample.times if name not in key and sample.distinct(name) > 1)
    for name in changing:
        # Within a single day, only the very same time says anything.
        one_day = np.nanmax(sample.times[name]) - np.nanmin(sample.times[name]) < 2
        if sample.fixes(key, name) if one_day else sample.within_a_day(key, name) >= 0.9:
            return name
    return None


def _order(sample: Sample, key: tuple[str, ...], items: list[Choice]) -> Choice:
    last, marks = key[-1], []
    is_moment = last in sample.times or sample.kind(last) == "clock"
    if is_named(last, "order"):
        marks.append(Mark(4, "named as an order", decisive=True))
    elif is_named(last, "subject"):
        marks.append(Mark(3, "named as a sample or a person", decisive=True))
    elif is_named(last, "item", "item name", "place") or column_names.is_trait(last):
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
        marks.append(Mark(2.5, "its lines stand together", decisive=coded and not is_day))
    if any(_never_meet(sample, key, item.columns[0]) for item in items):
        marks.append(Mark(1, "no item comes twice in it", decisive=coded and len(key) == 1))
    others = [name for name in sample.columns if name not in key and sample.chance(name) < 0.9]
    if fixed := [name for name in others if sample.fixes(key, name)]:
        marks.append(Mark(math.log2(1 + len(fixed)), f"fixes {listing(fixed, 4)}"))
    return Choice(key, tuple(marks))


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


def _may_be_item(sample: Sample, name: str) -> bool:
    """An item recurs, and is no time, amount or printed list."""
    if is_named(name, "item", "item name"):
        return sample.kind(name) != "empty" and not are_lists(sample.examples(name))
    if sample.kind(name) not in ("whole", "text") or name in sample.times:
        return False
    recurs = sample.distinct(name) > 2 and sample.repeats(name) >= 0.1 * sample.rows
    filled = sample.missing(name) <= 0.3 * sample.rows
    measured = column_names.is_measure(name)
    return recurs and filled and not measured and not are_lists(sample.examples(name))


def _item(sample: Sample, key: tuple[str, ...], name: str) -> Choice | None:
    """The marks of a column as the item of these orders, unless it cannot be that."""
    repeats = sample.repeats(*key)
    # Of the lines below an order's first, the share that brings a new item.
    new = (sample.distinct(*key, name) - sample.distinct(*key)) / max(repeats, 1)
    named = is_named(name, "item", "item name")
    if new < (0.2 if named else 0.5) or _numbers_lines(sample, key, name):
        return None
    shared = sample.distinct(*key, name) >= 1.02 * sample.distinct(name)
    if not (named or shared):
        return None  # Each value belongs to one key, as an order does to its customer.
    variety = math.log2(min(sample.distinct(name), 256)) / 3
    marks = [Mark(4 * new + variety, "differs within an order")]
    if shared:
        marks.append(Mark(1, "recurs across orders"))
    if named:
        marks.append(Mark(4 if is_named(name, "item") else 3.5, "named as an item"))
    elif is_named(name, "order", "subject", "customer", "place") or column_names.is_trait(name):
        marks.append(Mark(-3))
    if is_small_count(sample, name):
        marks.append(Mark(-2))
    elif sample.kind(name) == "text" and not sample.is_serial(name):
        marks.append(Mark(1))
    return Choice((name,), tuple(marks))


def _numbers_lines(sample: Sample, key: tuple[str, ...], name: str) -> bool:
    """Whether a column runs 1, 2, 3 or 10, 20, 30 within each order."""
    if sample.kind(name) != "whole":
        return False
    least, most = ends(sample.codes(*key), sample.numbers(name))
    sizes, start = sample.sizes(*key), np.nanmin(least)
    runs = (least == start) & (most == start + max(start, 1) * (sizes - 1))
    return bool(runs.mean() >= 0.9)


def is_small_count(sample: Sample, name: str) -> bool:
    """Whether a column is like quantities: whole numbers of which most are small."""
    return sample.kind(name) == "whole" and 0 <= np.nanmedian(sample.numbers(name)) <= 12


def determine_each_other(sample: Sample, one: str, other: str) -> bool:
    """Whether two columns say the same, as a code and its text do. Texts get reworded at times."""
    counts = sample.distinct(one), sample.distinct(other)
    if min(counts) < max(0.8 * max(counts), 2) or not sample.repeats(one):
        return False
    return min(sample.agreement([one])[other], sample.agreement([other])[one]) >= 0.85


def _with_code(sample: Sample, reading: Reading, possible: Sequence[str]) -> Reading:
    """Of a code and a text that determine each other, the code is the item.

    The text stays the item if only its name says so, as 'product' does beside 'supplier_ref'.
    """
    (text,) = reading.item.columns
    if sample.has_digits(text):
        return reading
    for code in possible:
        outranked = is_named(text, "item") and not is_named(code, "item")
        if code == text or outranked or not sample.has_digits(code) or sample.missing(code):
            continue
        if determine_each_other(sample, code, text):
            marks = (*reading.item.marks, Mark(0, f"is the code of {excerpt(text)}"))
            return reading._replace(item=Choice((code,), marks))
    return reading
