"""From a log to its table: which items to take, and how many baskets are in each state."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database, limits
from posetra.errors import InputError, LimitError, counted, excerpt, listing
from posetra.itemsets.counting.gaps import Gaps
from posetra.itemsets.interactions.lookup import find_among
from posetra.itemsets.outcomes import Outcome
from posetra.numerics.arrays import Array, Counts, Ids, count_by, row_sums, scramble
from posetra.remedies import flag
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.transactions import Transactions, attribute_key

FOLDS = 5
_USUAL_ITEMS = 10
_MOST_CLASSES = 20


@dataclass(frozen=True)
class States:
    """The cells that occur: ``counts[i]`` baskets have this state, outcome and fold."""

    state: Ids
    outcome: Ids
    """A position among the classes. Their number means no outcome."""
    fold: Ids
    """The fold of the baskets' customers. ``FOLDS`` means no customer."""
    counts: Counts


def check_item_count(count: int) -> None:
    """Refuse more items than the fit on all states can take."""
    if count > limits.INFORMATION_ITEMS:
        raise LimitError(
            f"{count:,} items are more than the limit of {limits.INFORMATION_ITEMS}: each one "
            "doubles the states to fit. Name fewer. For the direct links among many items, use "
            f"`interactions {flag('direct', True)}`."
        )


def choose_items(log: Transactions, names: Sequence[str]) -> Ids:
    """The named items, or else the commonest that vary, with one value of any one column."""
    if names:
        ids = [find_among(log.items, name, "No basket holds the item") for name in names]
        if twice := [name for at, name in enumerate(names) if ids[at] in ids[:at]]:
            raise InputError(f"The item {excerpt(twice[0])} is named twice. Name each once.")
        return np.array(ids)
    chosen: dict[object, int] = {}
    counts, sources = log.item_counts, log.items["source"]
    for item in log.by_name[np.argsort(-counts[log.by_name], kind="stable")]:
        if 0 < counts[item] < log.total:
            chosen.setdefault(sources[item].as_py() or int(item), int(item))
        if len(chosen) == _USUAL_ITEMS:
            break
    return np.array(list(chosen.values()), dtype=np.int64)


def rows_that_know(log: Transactions, ids: Ids) -> Transactions:
    """A table without the rows that have a gap in the column of one of these items."""
    gaps = Gaps.of(log)
    if gaps is None or (gaps.column[ids] < 0).all():
        return log
    known = gaps.rows_with(log, ids)
    if not known.total:
        raise InputError("Every row has a gap in the column of one of the items. Name fewer items.")
    text = f"Left out {counted(log.total - known.total, 'row')} with a gap in an item's column."
    return replace(known, origin=log.origin.noting(Notice("rows_with_gaps", text)))


def outcome_of(log: Transactions, attribute: int, is_gap: Callable[[str], bool]) -> Outcome:
    """An attribute as the outcome, if it has neither too few classes nor too many."""
    outcome = Outcome.of(log.levels([attribute]), is_gap)
    classes = outcome.classes
    name = excerpt(log.attributes[attribute])
    if len(classes) < 2:
        raise InputError(
            f"The outcome {name} never varies, so there is no information about it. "
            "Give an outcome with two classes or more."
        )
    if len(classes) > _MOST_CLASSES:
        raise LimitError(
            f"The outcome {name} has {len(classes):,} classes, such as "
            f"{listing(classes[:3].to_pylist())}, and the limit is {_MOST_CLASSES}. Group its "
            f"values first, for example with {flag('sql')}."
        )
    return outcome


@dataclass(frozen=True)
class Census:
    """How to count a log's baskets by state and *cohort*, which is an outcome and a fold."""

    new_ids: Ids
    """Each item's bit in a state, or -1."""
    target: int | None
    classes: pa.Array | None
    customer: int | None

    @property
    def _items(self) -> int:
        return int(self.new_ids.max()) + 1

    @property
    def _folds(self) -> int:
        return 1 if self.customer is None else FOLDS + 1

    @property
    def cells(self) -> int:
        """The size of the dense table that the tuned path fills."""
        outcomes = 1 if self.classes is None else len(self.classes) + 1
        return outcomes * self._folds << self._items

    def by_sql(self, log: Transactions) -> States:
        """The definition."""

        def labelled(baskets: Baskets) -> Baskets:
            cohorts = pa.array(self._cohorts(baskets)).cast(pa.string())
            return replace(baskets.renamed(self.new_ids), attributes=(cohorts,))

        found = database.run("information/states", {"itemsets": log.reader(labelled, 1)})
        cohort, state, counts = map(to_numpy, found.columns)
        return self._states(cohort, state, counts)

    def by_tiles(self, log: Transactions) -> States:
        """The same integers, from a table of all cells."""
        bits = np.where(self.new_ids < 0, 0, 1 << np.maximum(self.new_ids, 0)).astype(np.int32)
        items, cells = self._items, self.cells

        def kernel(baskets: Baskets) -> Counts:
            state = row_sums(bits[baskets.items], baskets.offsets)
            return count_by(self._cohorts(baskets) << items | state, baskets.counts, cells)

        counts = log.tally(kernel)
        seen = np.flatnonzero(counts)
        return self._states(seen >> items, seen % (1 << items), counts[seen])

    def _cohorts(self, baskets: Baskets) -> Ids:
        cohorts = np.zeros(len(baskets), dtype=np.int64)
        if self.target is not None and self.classes is not None:
            outcome = pc.index_in(baskets.attributes[self.target], self.classes)
            cohorts += to_numpy(outcome.fill_null(len(self.classes)))
        if self.customer is not None:
            cohorts = cohorts * self._folds + _folds_of(baskets.attributes[self.customer])
        return cohorts

    def _states(self, cohort: Ids, state: Ids, counts: Counts) -> States:
        outcome, fold = np.divmod(cohort, self._folds)
        if self.customer is None:
            fold = np.full_like(fold, FOLDS)
        return States(state=state, outcome=outcome, fold=fold, counts=counts)


def _folds_of(customers: pa.Array) -> Ids:
    """A fold that depends on the customer's name alone, so that all batches agree."""
    encoded = attribute_key([customers]).dictionary_encode()
    names: list[str] = encoded.dictionary.to_pylist()
    hashes: Array = scramble(np.array([zlib.crc32(name.encode()) for name in names]))
    folds = np.where([bool(name) for name in names], (hashes % FOLDS).astype(np.int64), FOLDS)
    return folds[to_numpy(encoded.indices)]
