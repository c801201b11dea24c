"""The columns that could hold the item of order lines, and the marks of each."""

import math

import numpy as np

from posetra.readers.detect import column_names
from posetra.readers.detect.column_names import is_named
from posetra.readers.detect.marks import Choice, Mark
from posetra.readers.detect.sample import Sample, ends
from posetra.readers.scan.list_text import are_lists


def may_be_item(sample: Sample, name: str) -> bool:
    """An item recurs, and is no time, amount or printed list."""
    if is_named(name, "item", "item name"):
        # 'order_item_id' is new in every line. So may any item be, in a very short file.
        recurs = sample.repeats(name) > 0 or sample.rows < 40
        return recurs and sample.kind(name) != "empty" and not are_lists(sample.examples(name))
    if sample.kind(name) not in ("whole", "text") or name in sample.times:
        return False
    recurs = sample.distinct(name) > 2 and sample.repeats(name) >= 0.1 * sample.rows
    filled = sample.missing(name) <= 0.3 * sample.rows
    measured = column_names.is_measure(name)
    return recurs and filled and not measured and not are_lists(sample.examples(name))


def as_item(sample: Sample, key: tuple[str, ...], name: str) -> Choice | None:
    """The marks of a column as the item of these orders, unless it cannot be that."""
    repeats = sample.repeats(*key)
    # Of the lines below an order's first, the share that brings a new item.
    new = (sample.distinct(*key, name) - sample.distinct(*key)) / max(repeats, 1)
    named = is_named(name, "item", "item name")
    if new < (0.2 if named else 0.5) or _numbers_lines(sample, key, name):
        return None
    shared = sample.distinct(*key, name) >= 1.02 * sample.distinct(name)
    if not named and (not shared or _is_of_one_day(sample, name)):
        return None  # Each value belongs to one key or one day, as an order's id does.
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


def _is_of_one_day(sample: Sample, name: str) -> bool:
    """Whether the rows span days, and those of each value do not."""
    long = (time for time in sample.times if sample.span(time) >= 2)
    return any(sample.within_a_day([name], time) >= 0.9 for time in long)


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
