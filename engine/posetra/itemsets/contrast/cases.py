"""The cases that ``contrast`` compares: baskets, or whole customers, each with its class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt, listing
from posetra.itemsets.outcomes import Outcome
from posetra.numerics.arrays import Counts, Ids, Mask, count_by, crossed, owners, run_starts
from posetra.remedies import Remedy, flag
from posetra.tables.baskets import Baskets, join
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.transactions import Transactions, attribute_key

_USUALLY_POSITIVE = ("1", "1.0", "true", "yes")


@dataclass(frozen=True)
class Cases:
    """The rows of a log that have an outcome, in its order and with its attributes."""

    log: Transactions
    target: str
    positive: str
    rows: Baskets
    is_positive: Mask

    @classmethod
    def of(
        cls, log: Transactions, target: str, positive: str | None, is_gap: Callable[[str], bool]
    ) -> Self:
        """``positive`` is the class to contrast with the rest. None takes the usual one."""
        attribute = log.find_attribute(target)
        rows = join(list(log.as_sets().batches()))
        values = pc.unique(rows.attributes[attribute].filter(rows.counts > 0))
        found = Outcome.of(values, lambda text: text != positive and is_gap(text))
        labelled = to_numpy(pc.is_in(rows.attributes[attribute], found.classes))
        notices = found.notices(int(rows.counts[~labelled].sum()), log.origin)
        chosen = _positive_spellings(found.classes.to_pylist(), positive)
        if len(chosen) > 1:
            text = f"Took {listing(chosen)} as one class, since they differ only in case."
            notices.append(Notice("one_class", text))
        log = replace(log, origin=log.origin.noting(*notices))
        rows = rows.take(np.flatnonzero(labelled & (rows.counts > 0)))
        is_positive = to_numpy(pc.is_in(rows.attributes[attribute], pa.array(chosen)))
        return cls(log, log.attributes[attribute], chosen[0], rows, is_positive)

    def column(self, name: str) -> pa.Array:
        """Each row's value of an attribute."""
        return self.rows.attributes[self.log.find_attribute(name)]

    def numbered(self, *columns: str) -> Ids:
        """Each row's values in these attributes as one number, in the order of the values."""
        if not columns:
            return np.zeros(len(self.rows), dtype=np.int64)
        values = attribute_key([self.column(name) for name in columns])
        return to_numpy(pc.index_in(values, pc.unique(values).sort())).astype(np.int64)

    def regulars(self, customer: str) -> Ids:
        """Each row's customer as a number from 1, or 0 if it is anonymous or someone's only one."""
        number = self.numbered(customer)
        returns = count_by(number, self.rows.counts, 0)[number] > 1
        return np.where(returns & to_numpy(self.column(customer).is_valid()), number + 1, 0)

    def one_for_each(self, customer: str) -> tuple[Self, Counts]:
        """One row for each customer, and the number of baskets behind each row.

        It holds all that they bought, and has their commonest class and attributes. Anonymous rows
        stay as they are.
        """
        rows, regular = self.rows, self.regulars(customer)
        key = np.where(regular > 0, regular, regular.max() + 1 + np.arange(len(rows)))
        _, first, owner = np.unique(key, return_index=True, return_inverse=True)
        counts = np.where(regular[first] > 0, 1, rows.counts[first])
        visits = count_by(owner, rows.counts, 0) // counts
        merged = Baskets.from_lines(owner[owners(rows.sizes)], rows.items, counts)
        attributes = tuple(
            self.column(name).take(_commonest(owner, self.numbered(name), rows.counts))
            for name in self.log.attributes
        )
        is_positive = self.is_positive[_commonest(owner, self.is_positive, rows.counts)]
        merged = replace(merged, attributes=attributes)
        return replace(self, rows=merged, is_positive=is_positive), visits


def _commonest(owner: Ids, values: Ids, counts: Counts) -> Ids:
    """For each owner, a row with their commonest value. Of equally common ones, the least."""
    cell = crossed(owner, values)
    order = np.lexsort((cell, -count_by(cell, counts, 0)[cell], owner))
    return order[run_starts(owner[order])]


def _positive_spellings(classes: list[str], positive: str | None) -> list[str]:
    """The positive class, followed by its other spellings, such as Yes and YES beside yes."""
    words: dict[str, list[str]] = {}
    for name in sorted(classes, key=lambda name: name != positive):
        words.setdefault(name.casefold(), []).append(name)
    if len(words) < 2:  # Only case tells the classes apart, as in the genotypes AA, Aa and aa.
        return [_positive_value(classes, positive)]
    spellings = {own[0]: own for own in words.values()}
    return spellings[_positive_value(sorted(spellings), positive)]


def _positive_value(classes: list[str], positive: str | None) -> str:
    if len(classes) < 2:
        held = f"the class {listing(classes)}" if classes else "empty values"
        raise InputError(
            f"The outcome has only {held}, so nothing can be contrasted. "
            "Give an outcome with two classes."
        )
    choices = [Remedy(positive=name) for name in classes[:3]]
    if positive is None:
        usual = [name for name in classes if name.lower() in _USUALLY_POSITIVE]
        if len(classes) > 2 or len(usual) != 1:
            raise InputError(
                f"The outcome has {len(classes):,} classes: {listing(classes)}. Say with "
                f"{flag('positive')} which one to contrast with the rest.",
                *choices,
            )
        return usual[0]
    matches = [name for name in classes if name.casefold() == positive.casefold()]
    if positive not in classes and len(matches) != 1:
        raise InputError(
            f"{flag('positive')} is {excerpt(positive)}, which is not a class. Choose one of: "
            f"{listing(classes)}.",
            *choices,
        )
    return positive if positive in classes else matches[0]
