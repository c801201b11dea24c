"""A log with a two-class outcome, as distinct baskets with a count for each class."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt, listing
from posetra.numerics.arrays import Counts, Ids, Mask, count_by
from posetra.remedies import flag
from posetra.tables.baskets import Baskets, join
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.transactions import Transactions, attribute_key

_USUALLY_POSITIVE = ("1", "1.0", "true", "yes")


class Labelled(NamedTuple):
    """The log's rows that have an outcome, in its order."""

    basket: Ids
    """Each one's place in ``Classes.baskets``."""
    counts: Counts
    is_positive: Mask
    customers: pa.Array | None


@dataclass(frozen=True)
class Classes:
    """The distinct baskets of each stratum, one stratum after another.

    ``baskets`` number their items by rising count, and ``item_ids`` leads back to the log's ids.
    """

    log: Transactions
    target: str
    positive: str
    by: str | None
    adjust: str | None
    baskets: Baskets
    positives: Counts
    strata: Ids
    item_ids: Ids
    rows: Labelled

    @property
    def counts(self) -> Counts:
        """How often each distinct basket occurs."""
        return self.baskets.counts

    @property
    def stratified(self) -> bool:
        """Whether strata were asked for."""
        return self.by is not None or self.adjust is not None

    def stratum_totals(self) -> tuple[Counts, Counts]:
        """The baskets of each stratum, and the positive ones."""
        return count_by(self.strata, self.counts, 1), count_by(self.strata, self.positives, 1)


def classes_of(
    log: Transactions, name: str, positive: str | None, *, by: str | None, adjust: str | None
) -> Classes:
    """The baskets that have a value of the attribute ``name``."""
    attribute = log.find_attribute(name)
    by_attributes = () if by is None else log.find_attributes(by)
    rows = join(list(log.as_sets().batches()))
    labelled = to_numpy(rows.attributes[attribute].is_valid())
    if unlabelled := int(rows.counts[~labelled].sum()):
        dropped = f"Dropped {counted(unlabelled, 'basket')} without an outcome."
        log = replace(log, origin=log.origin.noting(Notice("no_outcome", dropped)))
    rows = rows.take(np.flatnonzero(labelled & (rows.counts > 0)))
    outcome = rows.attributes[attribute]
    chosen = _positive_value(pc.unique(outcome).sort(), positive)
    is_positive = to_numpy(pc.equal(outcome, chosen))

    item_ids = log.by_name[np.argsort(log.item_counts[log.by_name], kind="stable")]
    distinct, basket = rows.renamed(log.renumbering(item_ids)).as_sets().grouped()
    stratum = _strata(rows, by_attributes, adjust)
    pairs, basket = np.unique(stratum * len(distinct) + basket, return_inverse=True)
    counts = count_by(basket, rows.counts, len(pairs))
    customers = None if log.customer is None else rows.attributes[log.find_attribute(log.customer)]
    classes = Classes(
        log=log,
        target=log.attributes[attribute],
        positive=chosen,
        by=",".join(log.attributes[at] for at in by_attributes) or None,
        adjust=adjust,
        baskets=replace(distinct.take(pairs % len(distinct)), counts=counts),
        positives=count_by(basket, rows.counts * is_positive, len(pairs)),
        strata=pairs // len(distinct),
        item_ids=item_ids,
        rows=Labelled(basket, rows.counts, is_positive, customers),
    )
    _check_strata(classes)
    return classes


def _strata(rows: Baskets, attributes: tuple[int, ...], adjust: str | None) -> Ids:
    """Each row's stratum, numbered in the order of the values.

    A stratum of size is one exact number of items, the pattern's own included. If the outcome
    follows size alone, only such baskets can swap their outcomes: within a range of sizes the
    larger ones still hold more patterns and more positives.
    """
    keys = np.zeros(len(rows), dtype=np.int64)
    if attributes:
        values = attribute_key([rows.attributes[at] for at in attributes])
        keys += to_numpy(pc.index_in(values, pc.unique(values).sort()))
    if adjust is not None:
        if rows.sizes.min() == rows.sizes.max():
            raise InputError(
                f"Every basket has {counted(int(rows.sizes[0]), 'item')}, so there is no size to "
                f"adjust for. Leave out {flag('adjust', 'size')}."
            )
        keys = keys * (rows.sizes.max() + 1) + rows.sizes
    return np.unique(keys, return_inverse=True)[1].astype(np.int64)


def _check_strata(classes: Classes) -> None:
    rows, positives = classes.stratum_totals()
    if ((positives == 0) | (positives == rows)).all():
        remedy = (
            flag("adjust", "size")
            if classes.by is None
            else f"{flag('by')}, or give a coarser column"
        )
        raise InputError(
            "No stratum holds both classes, so nothing can be compared within one. "
            f"Leave out {remedy}."
        )


def _positive_value(found: pa.Array, positive: str | None) -> str:
    classes: list[str] = found.to_pylist()
    if len(classes) < 2:
        held = f"the class {listing(classes)}" if classes else "empty values"
        raise InputError(
            f"The outcome has only {held}, so nothing can be contrasted. "
            "Give an outcome with two classes."
        )
    if positive is None:
        usual = [name for name in classes if name.lower() in _USUALLY_POSITIVE]
        if len(classes) > 2 or len(usual) != 1:
            raise InputError(
                f"The outcome has {len(classes):,} classes: {listing(classes)}. Say with "
                f"{flag('positive')} which one to contrast with the rest."
            )
        return usual[0]
    matches = [name for name in classes if name.casefold() == positive.casefold()]
    if positive not in classes and len(matches) != 1:
        raise InputError(
            f"{flag('positive')} is {excerpt(positive)}, which is not a class. Choose one of: "
            f"{listing(classes)}."
        )
    return positive if positive in classes else matches[0]
