"""Which columns of a table are its order and its item, by their structure and their names.

Each way to read the table gets points for the marks that it shows. The best is taken if it has a
mark that other tables lack, and no different reading comes close.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from posetra.errors import excerpt
from posetra.readers.detect.column_names import is_named
from posetra.readers.detect.item_columns import as_item, determine_each_other, may_be_item
from posetra.readers.detect.marks import Choice, Mark
from posetra.readers.detect.order_keys import as_order, possible_keys
from posetra.readers.detect.sample import Sample
from posetra.tables.columns import to_numpy

_CLEAR_LEAD = 1.5
"""The points by which a reading must beat a different one."""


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
    possible = list(items) or [name for name in free if may_be_item(sample, name)]
    found: list[Reading] = []
    for columns in [tuple(key)] if key else possible_keys(sample, items):
        choices = [as_item(sample, columns, name) for name in possible if name not in columns]
        if fitting := [choice for choice in choices if choice]:
            order = Choice(columns) if key else as_order(sample, columns, fitting)
            found += [Reading(order, item) for item in fitting]
    different: list[Reading] = []
    for reading in sorted(found, key=lambda reading: -reading.points)[:12]:
        if not any(_is_coarser(sample, reading, better) for better in different):
            different.append(reading)
    return [_code_or_text(sample, reading, possible) for reading in different]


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


def is_full_grid(sample: Sample, key: Sequence[str], item: str) -> bool:
    """Whether nearly every order has a row for every item, so that a row is no purchase."""
    orders, items = sample.distinct(*key), sample.distinct(item)
    return orders >= 10 and items >= 3 and sample.distinct(*key, item) >= 0.95 * orders * items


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


def _code_or_text(sample: Sample, reading: Reading, possible: Sequence[str]) -> Reading:
    """Of a code and a text that determine each other, the code is the item, unless it has gaps.

    The text stays the item if only its name says so, as 'product' does beside 'supplier_ref'.
    """
    key, (item,) = reading.order.columns, reading.item.columns
    is_code = sample.has_digits(item)
    for other in (name for name in possible if sample.has_digits(name) != is_code):
        if is_code:
            fits, why = _names_more(sample, key, other, item), "names what has no"
        else:
            outranked = is_named(item, "item") and not is_named(other, "item")
            fits, why = not outranked and _is_code_of(sample, key, other, item), "is the code of"
        if fits:
            marks = (*reading.item.marks, Mark(0, f"{why} {excerpt(item)}"))
            return reading._replace(item=Choice((other,), marks))
    return reading


def _is_code_of(sample: Sample, key: Sequence[str], code: str, text: str) -> bool:
    complete = not (sample.missing(code) or _merges(sample, key, code, text))
    return complete and determine_each_other(sample, code, text)


def _names_more(sample: Sample, key: Sequence[str], text: str, code: str) -> bool:
    """Whether a text goes with a code, and also names several items whose code is empty or 0."""
    if sample.kind(text) != "text" or sample.distinct(text) < sample.distinct(code) + 3:
        return False
    has_gaps = sample.missing(code) > sample.missing(text) or _merges(sample, key, code, text)
    return has_gaps and min(sample.agreement([code])[text], sample.agreement([text])[code]) >= 0.85


def _merges(sample: Sample, key: Sequence[str], code: str, text: str) -> bool:
    """Whether one code stands for different texts within an order, more often than by a slip."""
    return sample.distinct(*key, text) - sample.distinct(*key, code) > sample.rows / 2000
