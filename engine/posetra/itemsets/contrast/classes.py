"""A log with a two-class outcome, as distinct baskets with a count for each class."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, LimitError, counted, excerpt, listing
from posetra.order.arrays import Array, count_by
from posetra.runtime import progress
from posetra.tables.baskets import Baskets, join
from posetra.tables.columns import to_numpy
from posetra.tables.transactions import Transactions

_USUALLY_POSITIVE = ("1", "1.0", "true", "yes")


@dataclass(frozen=True)
class Classes:
    """``baskets`` number their items by rising count; ``item_ids`` leads back to the log's ids."""

    log: Transactions
    target: str
    positive: str
    baskets: Baskets
    positives: Array
    item_ids: Array
    rows: Array
    """The distinct basket of each labelled row of the log, in its order."""
    row_counts: Array
    row_is_positive: Array

    def permuted(self, permutations: int | Iterable[Any], seed: int) -> Array:
        """(distinct baskets, permutations) counts of positives."""
        given = None if isinstance(permutations, int | np.integer) else list(permutations)
        number = int(permutations) if given is None else len(given)  # type: ignore[arg-type]
        if not 0 < int(self.row_counts.sum()) * number <= limits.PERMUTED_ROWS:
            raise LimitError(
                f"{self.row_counts.sum():,} rows × {number:,} permutations is outside the limit of "
                f"1 to {limits.PERMUTED_ROWS:,}. Change --permutations, or use --method lamp."
            )
        rows = np.repeat(self.rows, self.row_counts)
        truth = np.repeat(self.row_is_positive, self.row_counts)
        rng = np.random.RandomState(seed)
        drawn = (rng.permutation(truth) for _ in range(number))
        matrix = np.empty(
            (len(self.baskets), number), np.min_scalar_type(self.baskets.counts.max())
        )
        with progress("Permuting the outcomes", number) as advance:
            for column, labels in enumerate(
                drawn if given is None else self._checked(given, truth)
            ):
                matrix[:, column] = np.bincount(rows, labels, len(matrix))
                advance(1)
        return matrix

    def _checked(self, permutations: list[Any], truth: Array) -> Iterator[Array]:
        for number, permutation in enumerate(permutations):
            labels = np.asarray(permutation)
            if labels.shape != truth.shape or labels.sum() != truth.sum():
                raise InputError(
                    f"Permutation {number} is not a rearrangement of the outcomes. Give "
                    f"{len(truth):,} values in each, of which {truth.sum():,} are the positive one."
                )
            yield labels


def classes_of(log: Transactions, name: str, positive: str | None) -> Classes:
    """The baskets that have a value of the attribute ``name``."""
    attribute = log.find_attribute(name)
    rows = join(list(log.as_sets().batches()))
    outcome = rows.attributes[attribute]
    if unlabelled := int(rows.counts[to_numpy(outcome.is_null())].sum()):
        origin = log.origin.noting(f"Dropped {counted(unlabelled, 'basket')} without an outcome.")
        log = replace(log, origin=origin)
    rows = rows.take(np.flatnonzero(to_numpy(outcome.is_valid()) & (rows.counts > 0)))
    outcome = rows.attributes[attribute]
    chosen = _positive_value(pc.unique(outcome).sort(), positive)
    is_positive = to_numpy(pc.equal(outcome, chosen))
    item_ids = log.by_name[np.argsort(log.item_counts[log.by_name], kind="stable")]
    baskets, group = rows.renamed(log.renumbering(item_ids)).as_sets().grouped()
    positives = count_by(group, rows.counts * is_positive, len(baskets))
    name = log.attributes[attribute]
    return Classes(log, name, chosen, baskets, positives, item_ids, group, rows.counts, is_positive)


def _positive_value(found: pa.Array, positive: str | None) -> str:
    classes: list[str] = found.to_pylist()
    if len(classes) < 2:
        raise InputError(
            f"The outcome has only {f'the class {listing(classes)}' if classes else 'empty values'}"
            ", so nothing can be contrasted. Give an outcome with two classes."
        )
    if positive is None:
        usual = [name for name in classes if name.lower() in _USUALLY_POSITIVE]
        if len(classes) > 2 or len(usual) != 1:
            raise InputError(
                f"The outcome has {len(classes):,} classes: {listing(classes)}. "
                "Say with --positive which one to contrast with the rest."
            )
        return usual[0]
    wanted = positive
    matches = [name for name in classes if name.casefold() == wanted.casefold()]
    if wanted not in classes and len(matches) != 1:
        raise InputError(
            f"--positive {excerpt(wanted)} is not a class. Choose one of: {listing(classes)}."
        )
    return wanted if wanted in classes else matches[0]
