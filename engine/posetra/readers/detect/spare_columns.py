"""The roles of the columns beside order and item: time, place, customer, quantity and item name."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from posetra.errors import excerpt
from posetra.readers.detect import column_names
from posetra.readers.detect.column_names import is_named
from posetra.readers.detect.customers import may_be_customer
from posetra.readers.detect.item_columns import determine_each_other, is_small_count
from posetra.readers.detect.sample import Sample, ends
from posetra.tables.roles import Roles
from posetra.tables.times import Calendar


class Guess(NamedTuple):
    """A column, and how the data showed its role."""

    column: str
    reason: str


Finder: TypeAlias = Callable[[Sample, Roles, list[str]], Guess | None]


def with_circumstances(sample: Sample, roles: Roles, spare: Sequence[str]) -> Roles:
    """The roles, with the time, place and customer that these columns plainly hold.

    Without an id in ``roles``, each row is a basket.
    """
    finders: dict[str, Finder] = {"time": _time, "place": _place, "customer": _named_customer}
    for role, finder in finders.items():
        free = [name for name in spare if name not in roles.columns(*finders)]
        if getattr(roles, role) is None and (guess := finder(sample, roles, free)):
            roles = roles.guessing(role, *guess)
    return roles


def _describes_orders(sample: Sample, roles: Roles, name: str) -> bool:
    return sample.kind(name) != "empty" and (not roles.id or sample.fixes(roles.id, name))


def _time(sample: Sample, roles: Roles, free: list[str]) -> Guess | None:
    for name in sample.times:
        if name in free and (not roles.id or sample.within_a_day(roles.id, name) >= 0.9):
            what = "holds dates" if sample.kind(name) == "date" else "numbers, named as a time"
            return Guess(name, f"{what}; constant within an order")
    return None


def unreadable_time(name: str, cells: list[str]) -> str | None:
    """A cell that shows that a column holds no times, if most of them are none."""
    texts = pa.array(cells, pa.string())
    unreadable = np.isnan(Calendar.of(name, texts).days(texts))
    return cells[int(unreadable.argmax())] if 2 * unreadable.sum() > len(cells) else None


def _place(sample: Sample, roles: Roles, free: list[str]) -> Guess | None:
    named = [name for name in free if is_named(name, "place")]
    for name in sorted(named, key=lambda name: -sample.distinct(name)):
        one_place = sample.is_whole and sample.distinct(name) < 2
        if not one_place and _describes_orders(sample, roles, name):
            return Guess(name, "named as a place; constant within an order")
    return None


def _named_customer(sample: Sample, roles: Roles, free: list[str]) -> Guess | None:
    """Of several, the one that recurs, has many values, is an id, and is seldom empty.

    A 'User' or an 'Account' with far fewer values than another is a cashier or a ledger.
    """
    named = [
        name for name in free if is_named(name, "customer") and may_be_customer(sample, roles, name)
    ]
    if not named:
        return None
    if roles.id:
        named = [n for n in named if sample.distinct(n) < sample.distinct(*roles.id, n)] or named
    most = max(map(sample.distinct, named))

    def merit(name: str) -> tuple[bool, bool, bool, int]:
        many = 2 * sample.distinct(name) >= most
        return many, "unique" in name.lower(), sample.has_digits(name), -sample.missing(name)

    return Guess(max(named, key=merit), "named as a customer; constant within an order")


def likely_quantity(sample: Sample, roles: Roles, spare: Sequence[str]) -> Guess | None:
    """A column of numbers that is named as a quantity, or that shows returns as only one does.

    Of several, it is the one with the plainest name, and then the one with the fewest zeros.
    """

    def doubt(name: str) -> tuple[bool, float, bool]:
        zeros = float((sample.numbers(name) == 0).mean())
        return not column_names.is_plain_quantity(name), zeros, not is_named(name, "quantity")

    named = [
        name
        for name in filter(column_names.mentions_quantity, spare)
        if sample.kind(name) in ("whole", "decimal", "flag")
        # Under a longer name, such as 'Qty Returned', the numbers must show that it is what sold.
        if is_named(name, "quantity") or (sample.numbers(name) > 0).mean() >= 0.9
    ]
    if named:
        return Guess(min(named, key=doubt), "named as a quantity")
    nameless = (name for name in spare if not column_names.is_measure(name))
    for name in nameless:
        if is_small_count(sample, name) and _shows_returns(sample, roles, name):
            return Guess(name, "small whole numbers, which are negative in a few whole orders")
    return None


def _shows_returns(sample: Sample, roles: Roles, name: str) -> bool:
    numbers = sample.numbers(name)
    least, most = ends(sample.codes(*roles.id), numbers)
    returned, mixed = np.count_nonzero(most < 0), np.count_nonzero((least < 0) & (most > 0))
    mostly_bought = (numbers > 0).mean() >= 0.8
    return bool(mostly_bought and returned > 10 * mixed and not sample.fixes(roles.id, name))


def likely_item_name(sample: Sample, roles: Roles, spare: Sequence[str]) -> Guess | None:
    """The words that go with each item, where the items are codes."""
    (item,) = roles.items
    if not (sample.has_digits(item) or column_names.is_code(item)):
        return None
    worded = [name for name in spare if sample.kind(name) == "text"]
    for name in worded:
        named = is_named(name, "item name", "item") and not column_names.is_code(name)
        if named and sample.agreement([item])[name] >= 0.8:
            return Guess(name, f"named as an item's name; fixed by {excerpt(item)}")
    for name in worded:
        if not sample.has_digits(name) and determine_each_other(sample, item, name):
            return Guess(name, f"a text for each value of {excerpt(item)}")
    return None
