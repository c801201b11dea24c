"""The ways in which a column fails to tell orders apart, and what mends each."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.numerics.arrays import Ids
from posetra.readers.detect.column_names import is_named, is_till
from posetra.readers.detect.sample import Sample, ends

_SCIENTIFIC = r"^\d([.,]\d{1,8})?[eE]\+(1[1-9]|[2-9]\d)$"
"""How a spreadsheet shows, and then saves, a number of 12 digits or more."""
_PAST_15_DIGITS = r"^\d{15}0+$"
_EXACT_UP_TO = {pa.float32(): 2**24, pa.float64(): 2**53}


def rounded_example(sample: Sample, column: str) -> str | None:
    """A value that shows that a column's long numbers have lost their last digits, if one does."""
    values = sample.values(column)
    if len(shown := values.filter(pc.match_substring_regex(values, _SCIENTIFIC))):
        return str(shown[0])
    if sample.kind(column) != "whole":
        return None
    stored = sample.source_rows[column]
    too_long = stored.type in _EXACT_UP_TO and pc.max(stored).as_py() > _EXACT_UP_TO[stored.type]
    cut = len(values) >= 5 and pc.all(pc.match_substring_regex(values, _PAST_15_DIGITS)).as_py()
    # Saved once more, 1.23004E+11 is 123004000000. Such an id shows itself by spanning days.
    zeros = all(re.fullmatch(r"\d{6,}0{6}", text) for text in sample.examples(column))
    spans_times = zeros and any(not sample.fixes([column], time) for time in sample.times)
    is_time = column in sample.times or re.fullmatch(r"1\d{9}(000){2,3}", str(values[0]))
    return str(values[0]) if (too_long or cut or spans_times) and not is_time else None


def is_on_first_lines(sample: Sample, column: str) -> bool:
    """Whether each order's id stands only on its first line, as in a report or a pivot table."""
    codes = sample.codes(column)
    filled = codes >= 0
    above_blanks = np.count_nonzero(filled[:-1] & ~filled[1:])
    if not filled[:1].any() or above_blanks < max(2, 0.1 * np.count_nonzero(filled)):
        return False
    # An id may come again where numbers start afresh, but then as the same run of numbers.
    ids = codes[filled]
    follows_on = (np.diff(ids) == 1) | ((ids[1:] == 0) & (ids[:-1] > 0))
    follows_on |= (np.diff(ids) == 0) & (np.diff(np.flatnonzero(filled)) > 1)  # A new page.
    return bool(follows_on.mean() >= 0.99 and ids.max() >= 2)


def restarts_with(sample: Sample, key: Sequence[str], items: Sequence[str]) -> list[str]:
    """The columns, such as a date or a till, with each of whose values an id starts again."""
    if any(name in sample.times or is_named(name, "customer", "subject") for name in key):
        return []
    partners: list[str] = []
    for name in dict.fromkeys([*sample.times, *sample.columns]):
        if name not in (*key, *items) and _starts_again(sample, [*partners, *key], name):
            partners.append(name)
    return partners


def _starts_again(sample: Sample, key: list[str], partner: str) -> bool:
    """Whether ``partner`` splits the key's rows into what are plainly different orders."""
    is_time = partner in sample.times
    split = sample.distinct(*key, partner)
    if sample.rows < 1.2 * split:
        return False
    if split < 1.3 * sample.distinct(*key):
        # Beside the date, few numbers are left that two shops have both given out on one day.
        is_second = len(key) > 1 and is_till(partner) and split > sample.distinct(*key)
        return is_second and sample.together(*key, partner) == 1
    if is_time and any(sample.within_a_day(key, time) >= 0.9 for time in sample.times):
        return False
    # The lines of each order stand together, and those of each id do not.
    regrouped = sample.together(*key, partner) >= 0.95 and sample.together(*key) < 0.99
    groups = _days(sample, partner) if is_time else sample.codes(partner)
    if (is_time or regrouped or is_till(partner)) and _counts_up(sample, key[-1], groups):
        return True
    fixed_by_an_order = is_time or is_named(partner, "place", "customer")
    return regrouped and fixed_by_an_order and is_named(key[-1], "order")


def _days(sample: Sample, time: str) -> Ids:
    days = np.nan_to_num(np.floor(sample.times[time]))
    return np.unique(days, return_inverse=True)[1]


def _counts_up(sample: Sample, column: str, groups: Ids) -> bool:
    """Whether in most groups the column's numbers run from one start with few gaps: 1, 2, 3, …"""
    numbers = sample.numbers(column)
    known = (groups >= 0) & ~np.isnan(numbers)
    if not known.any():
        return False
    least, most = ends(groups, numbers)
    pairs = np.unique(groups[known] * sample.rows + sample.codes(column)[known])
    distinct = np.bincount(pairs // sample.rows, minlength=len(least))
    counting = (most - np.nanmin(least) + 1 <= 1.25 * distinct) & (distinct > 1)
    return bool(counting.mean() >= 0.7)
