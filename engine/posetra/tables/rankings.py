"""Rankings beside each row's features."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa

from posetra import limits
from posetra.errors import InputError, LimitError
from posetra.numerics.arrays import Array, Counts, Floats, Ids, Mask, Outcomes
from posetra.remedies import flag
from posetra.tables.context import Context
from posetra.tables.origin import Origin
from posetra.tables.placings import Games, Placings, outcomes_of, pair_index, pairs
from posetra.tables.queries import group_rows

__all__ = [
    "Rankings",
    "check_size",
    "natural_order",
    "outcomes_of",
    "pair_index",
    "pairs",
    "preferences_of",
    "square",
]


def square(forward: Array, backward: Array, labels: int) -> Array:
    """Values by pair as matrices: ``forward`` at [a, b], ``backward`` at [b, a], 0 between."""
    first, second = pairs(labels)
    matrices = np.zeros((*forward.shape[:-1], labels, labels), dtype=forward.dtype)
    matrices[..., first, second], matrices[..., second, first] = forward, backward
    return matrices


def check_size(rows: int, labels: int, most_labels: int = limits.LABELS) -> None:
    """Refuse too few labels to compare, or too many to hold every pair for each of the rows."""
    if labels < 2:
        raise InputError(
            f"A ranking needs at least two labels, and these data have {labels}. "
            "Check the flags that name the ranking's columns."
        )
    if labels > most_labels:
        raise LimitError(
            f"The data have {labels:,} labels, and the limit is {most_labels:,}. Check the flags "
            f"that name the ranking's columns, or keep the labels that matter with {flag('sql')}."
        )
    if rows * labels * (labels - 1) // 2 > limits.ROW_PAIRS:
        raise LimitError(
            f"{rows:,} rows of {labels} labels pass the limit of {limits.ROW_PAIRS:,} "
            "rows × pairs of labels. Use fewer rows or labels. For games, use rank leaderboard."
        )


def natural_order(labels: Sequence[str]) -> list[int]:
    """The positions that sort labels by name, with L2 before L10."""

    def key(position: int) -> tuple[list[str], str]:
        parts = re.split(r"([0-9]+)", labels[position])
        return [p.zfill(20) if i % 2 else p for i, p in enumerate(parts)], labels[position]

    return sorted(range(len(labels)), key=key)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rankings:
    """What ``read_rankings`` returns, and what rankers learn from."""

    labels: tuple[str, ...] = field(kw_only=False)
    placings: Placings
    features: pa.Table
    """Float columns are numeric and text columns are nominal. Null is missing."""
    weights: Counts
    """How many times each row occurred."""
    ids: pa.Array | None = None
    id_columns: tuple[str, ...] = ()
    groups: pa.Array | None = None
    origin: Origin = field(default_factory=Origin)
    lower_is_better: bool | None = None
    """The direction of the scores. None where the data have only an order."""
    score_name: str = ""
    """What the scores measure, where one column names it."""
    by: pa.Array | None = None
    """Each row's subgroup, as text."""
    sides: tuple[str, ...] = ()
    """For games: the columns that held each row's labels, in the order of its entries."""
    context: Context = field(default_factory=Context)
    """What a board needs to know of each row: its prompt or judge, and its time."""

    def __len__(self) -> int:
        return len(self.placings)

    def __repr__(self) -> str:
        sizes = f"{len(self.labels)} labels, {self.features.num_columns} features"
        return f"<Rankings: {len(self):,} rows, {sizes}>"

    @property
    def outcomes(self) -> Outcomes:
        """(rows, pairs) of int8: 1 where a ≻ b, -1 where b ≻ a, and 0 for a tie or no comparison.

        It is made on first use and kept, and takes a byte for each row and pair.
        """
        check_size(len(self), len(self.labels))
        return self.placings.outcomes

    @property
    def ranks(self) -> Floats | None:
        """(rows, labels) places, in which only the order counts and lower is better.

        NaN is unranked, and infinity is after a top-t list. None if some row is no single chain.
        """
        return self.placings.by_label() if self.placings.chain is None else None

    @property
    def scores(self) -> Floats | None:
        """(rows, labels) scores in their own units, NaN where unmeasured. None without scores."""
        if self.lower_is_better is None:
            return None
        places = self.placings.by_label()
        places[np.isinf(places)] = np.nan
        return places if self.lower_is_better else -places

    def games(self) -> Iterator[Games]:
        """Every comparison and tie of two labels, in blocks of whole rows."""
        return self.placings.games()

    def units(self) -> Ids | None:
        """Each row's group as a number from 0. The rows with an empty group make one group."""
        return None if self.groups is None else group_rows(self.groups)[0]

    def take(self, rows: Ids) -> Self:
        """These rows, in this order."""
        return replace(
            self,
            placings=self.placings.take(rows),
            features=self.features.take(rows) if self.features.num_columns else self.features,
            weights=self.weights[rows],
            ids=None if self.ids is None else self.ids.take(rows),
            groups=None if self.groups is None else self.groups.take(rows),
            by=None if self.by is None else self.by.take(rows),
            context=self.context.take(rows),
        )

    def hiding(self, hidden: Mask) -> Self:
        """The same rows without the places and scores that a (rows, labels) mask marks."""
        shown = ~hidden[self.placings.row, self.placings.label]
        return replace(self, placings=self.placings.keeping(shown), sides=())

    def with_sorted_labels(self) -> Self:
        """The same rankings with their labels in natural order, which is how ties are broken."""
        order = np.array(natural_order(self.labels))
        if (np.diff(order) > 0).all():
            return self
        renumbered = np.argsort(order).astype(np.int32)[self.placings.label]
        return replace(
            self,
            labels=tuple(self.labels[i] for i in order),
            placings=replace(self.placings, label=renumbered),
        )


def preferences_of(outcomes: Outcomes, labels: int, first_row: int = 0) -> pa.Table:
    """Outcomes as a table of (instance, winner, loser), in ids from 0."""
    instance, pair = np.nonzero(outcomes)
    a, b = (side.astype(np.int32)[pair] for side in pairs(labels))
    won = outcomes[instance, pair] > 0
    winner, loser = np.where(won, a, b), np.where(won, b, a)
    return pa.table({"instance": instance + first_row, "winner": winner, "loser": loser})
