"""Whether a column could be a customer, and finding one that no name gives away."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from posetra.numerics.arrays import Floats, Ids
from posetra.readers.detect import column_names
from posetra.readers.detect.column_names import is_named
from posetra.readers.detect.item_columns import is_small_count
from posetra.readers.detect.order_ids import rounded_example
from posetra.readers.detect.sample import Sample, Sampler, ends
from posetra.tables.roles import Roles

_LEAST_CUSTOMERS = 8
"""A column with fewer values is a customer only if it is named so."""
_MANY_CUSTOMERS = 500
_SHUFFLES = 20
_BEYOND_CHANCE = 4.0
"""Standard deviations above the mean of the shuffles."""
_NOBODY = (
    r"^(#?n/?a|nan|null|none|\\n|[-?]|unknown|anon|anonym(ous)?|guest|gast|walk.?in|laufkunde"
    r"|cash|barverkauf|consumidor final)( customer| sales?)?$"
)


def may_be_customer(sample: Sample, roles: Roles, name: str) -> bool:
    """Whether a column holds ids that are constant within an order, and is no flag or time."""
    kinds = ("whole", "text") if sample.is_whole else ("whole", "text", "flag", "empty")
    if sample.kind(name) not in kinds or name in sample.times or rounded_example(sample, name):
        return False
    if sample.is_whole and sample.distinct(name) < 2:
        return False
    if name.lower().endswith("s") and is_small_count(sample, name):
        return False  # 'Guests' counts them.
    # 'member' with the values 0 and 1 is a flag, unless the rows are sorted by it and only begin.
    if sample.distinct(name) == 2 and (sample.is_whole or sample.together(name) < 1):
        return column_names.is_code(name) and sample.kind(name) != "flag"
    return not roles.id or sample.fixes(roles.id, name)


def names_for_nobody(sample: Sample, customer: str) -> tuple[str, ...]:
    """The values by which a shop writes that an order is anonymous, such as 'Guest', 'NA' or 0.

    A number may be a real id, so it must be far commoner than any other of many.
    """
    texts, sizes = sample.values(customer), sample.sizes(customer)
    found = texts.filter(pc.match_substring_regex(texts, _NOBODY, ignore_case=True)).to_pylist()
    if len(sizes) >= _LEAST_CUSTOMERS and sizes.max() >= 5 * np.sort(sizes)[-2]:
        commonest = str(texts[int(sizes.argmax())])
        found += re.findall(r"^(?:-?[01]|0+|9{3,})(?:\.0)?$", commonest)
    return tuple(found)


def with_unnamed_customer(
    sample: Sample, sampler: Sampler, roles: Roles, spare: Sequence[str]
) -> Roles:
    """The roles of order lines, with a customer that only the orders' items show."""
    free = [name for name in spare if name not in roles.columns("time", "place", "quantity")]
    possible = [name for name in free if _is_nameless_id(sample, roles, name)]
    # Where the rows are sorted by one of these columns, the first show too few of its values.
    misleading = not sample.is_whole and any(sample.together(name) == 1 for name in possible)
    found = None if misleading else _with_habits(sample, roles, possible)
    if not found and possible and not sample.is_whole:
        columns = list(dict.fromkeys([*roles.columns("id", "items", "time"), *possible]))
        # Of many customers, some are drawn with all their orders, or few would be seen twice.
        finest = max(possible, key=sample.distinct)
        by = [finest] if sample.distinct(finest) > _MANY_CUSTOMERS else roles.id
        found = _with_habits(sampler.spread(columns, by), roles, possible)
    if not found:
        return roles
    reason = "constant within an order; its values recur, each with items of its own"
    return roles.guessing("customer", found, reason)


def _is_nameless_id(sample: Sample, roles: Roles, name: str) -> bool:
    """Whether a column could be a customer, as far as its name and the first rows can say."""
    other = column_names.is_measure(name) or column_names.is_trait(name)
    if other or is_named(name, "order", "place", "week", "day", "month"):
        return False
    # In a file that is sorted by customer, the first rows may show only a few.
    only_begun = not sample.is_whole and sample.together(name) == 1 and sample.has_digits(name)
    if only_begun and sample.distinct(name) > 1 and _follows_time(sample, roles, name):
        return False
    many = sample.distinct(name) >= _LEAST_CUSTOMERS or only_begun
    return many and may_be_customer(sample, roles, name) and not _measures(sample, roles, name)


def _with_habits(sample: Sample, roles: Roles, possible: list[str]) -> str | None:
    """The column whose values have the most marked habits: a customer's exceed a shop's."""
    if sample.repeats(*roles.id) < 20:
        return None  # Nothing shows that any column is constant within an order.
    orders, items = sample.codes(*roles.id), sample.codes(*roles.items)
    habits = {
        name: _habits(orders, sample.codes(name), items)
        for name in possible
        if sample.distinct(name) >= _LEAST_CUSTOMERS and sample.fixes(roles.id, name)
        if not _follows_time(sample, roles, name) and not _measures(sample, roles, name)
    }
    return max(habits, key=habits.__getitem__) if any(habits.values()) else None


def _habits(orders: Ids, owners: Ids, items: Ids) -> float:
    """How far two orders of one owner share more items than when orders are dealt out at random.

    Args:
        orders: Each line's order as a code, or -1 for none. Likewise ``owners`` and ``items``.

    Returns:
        The excess in ``shared_items``, or 0 if it is slight or could be chance.
    """
    known = np.flatnonzero((orders >= 0) & (owners >= 0) & (items >= 0))
    lines = known[np.unique(orders[known] << 32 | items[known], return_index=True)[1]]
    _, first_lines, order = np.unique(orders[lines], return_index=True, return_inverse=True)
    owner, item = owners[lines[first_lines]], items[lines]
    if len(owner) - len(np.unique(owner)) < 20:
        return 0.0
    rng = np.random.RandomState(0)
    dealt = np.array([shared_items(order, item, rng.permutation(owner)) for _ in range(_SHUFFLES)])
    excess = shared_items(order, item, owner) - dealt.mean()
    return (
        float(excess)
        if excess > max(_BEYOND_CHANCE * dealt.std(ddof=1), dealt.mean() / 50)
        else 0.0
    )


def shared_items(order: Ids, item: Ids, owner: Ids) -> float:
    """Of the pairs of lines from two orders of one owner, the share that have the same item.

    ``order`` and ``item`` are those of each distinct line, and ``owner`` is that of each order.
    """
    alike = np.unique(owner[order] << 32 | item, return_counts=True)[1]
    by_order, by_owner = np.bincount(order), np.bincount(owner[order])
    pairs = int(by_owner @ by_owner - by_order @ by_order)
    return int(alike @ (alike - 1)) / max(pairs, 1)


def _follows_time(sample: Sample, roles: Roles, name: str) -> bool:
    """Whether orders next to each other in time, or in the time of day, mostly share a value."""
    if roles.time not in sample.times:
        return False
    days = ends(sample.codes(*roles.id), sample.times[roles.time])[0]
    value = ends(sample.codes(*roles.id), sample.codes(name).astype(np.float64))[0]
    # Orders with the very same time are shuffled, or a file sorted by customer would pass.
    ties = np.random.RandomState(0).permutation(len(days))
    for moments in (days, days % 1):
        in_turn = value[np.lexsort((ties, moments))]
        in_turn = in_turn[in_turn >= 0]
        if np.count_nonzero(in_turn[1:] == in_turn[:-1]) > 0.7 * len(in_turn):
            return True
    return False


def _measures(sample: Sample, roles: Roles, name: str) -> bool:
    """Whether a number is worked out from the order's lines, as a total or a count is."""
    if sample.kind(name) != "whole":
        return False
    orders = sample.codes(*roles.id)
    value = ends(orders, sample.numbers(name))[0]
    amounts = [np.ones(sample.rows)] + [
        np.nan_to_num(sample.numbers(other))
        for other in sample.columns
        if sample.kind(other) in ("whole", "decimal")
        and other not in roles.items
        and not sample.fixes(roles.id, other)
    ]
    # A mark of the order's set of items: orders with the same items get the same.
    marks = np.random.RandomState(0).randint(1 << 30, size=sample.distinct(*roles.items) + 1)
    amounts.append(marks[sample.codes(*roles.items)].astype(np.float64))
    *sums, contents = (np.bincount(orders + 1, amount)[1:] for amount in amounts)
    # An id's few values can go with the orders' sizes by chance, so many must, or very closely.
    bound = min(0.85, max(0.2, 3.5 / np.sqrt(sample.distinct(name))))
    if any(abs(_correlation(value, total)) > bound for total in sums):
        return True
    by_contents = np.argsort(contents, kind="stable")
    twins = np.diff(contents[by_contents]) == 0
    return bool(twins.sum() >= 10 and (np.diff(value[by_contents])[twins] == 0).mean() > 0.98)


def _correlation(one: Floats, other: Floats) -> float:
    known = ~np.isnan(one)
    if known.sum() < 3:
        return 0.0
    one, other = one[known] - one[known].mean(), other[known] - other[known].mean()
    return float(one @ other / max(float(np.sqrt((one @ one) * (other @ other))), 1e-300))
