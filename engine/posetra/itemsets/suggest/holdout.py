"""Baskets that are set aside, and the questions that they pose: a cart, and its hidden item."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from posetra.itemsets.suggest.habits import Carts
from posetra.itemsets.suggest.history import History, Timeline, Visits
from posetra.numerics.arrays import Counts, Ids, Mask, kept_offsets
from posetra.tables.baskets import Baskets

HELD_OUT = 0.2
"""The share of a log's baskets that one split sets aside."""
_MOST_REPEATS = 8
"""The most questions from one basket."""


@dataclass(frozen=True)
class Split:
    """A log's baskets to count, and those that are set aside.

    With ``ages``, those set aside are the baskets in that range of ages, and only older ones are
    counted. Otherwise they are drawn at random.
    """

    history: History
    ages: tuple[float, float] | None = None
    seed: int = 0

    def counted(self) -> Iterator[Visits]:
        """The baskets to count, with their ages taken from the first that is set aside."""
        for visits, aside in self._divided():
            if self.ages is None:
                yield visits.with_counts(visits.baskets.counts - aside)
            else:
                older = visits.take(np.flatnonzero(visits.ages >= self.ages[1]))
                yield replace(older, ages=older.ages - self.ages[1])

    def set_aside(self, most: int) -> Visits:
        """About ``most``, at most, of the baskets of two or more items that are set aside."""

        def usable() -> Iterator[tuple[Visits, Counts]]:
            return ((v, aside * (v.baskets.sizes > 1)) for v, aside in self._divided())

        share = most / max(sum(int(counts.sum()) for _, counts in usable()), most)
        rng = np.random.default_rng([self.seed, 1])
        drawn = Visits.joined(v.with_counts(rng.binomial(n, share)) for v, n in usable())
        return drawn.take(np.repeat(np.arange(len(drawn)), drawn.baskets.counts))

    def _divided(self) -> Iterator[tuple[Visits, Counts]]:
        """Each batch, with how many times each of its baskets is set aside."""
        rng = np.random.default_rng([self.seed, 0])
        for visits in self.history():
            counts = visits.baskets.counts
            if self.ages is None:
                yield visits, rng.binomial(counts, HELD_OUT)
            else:
                yield (
                    visits,
                    counts * ((visits.ages >= self.ages[0]) & (visits.ages < self.ages[1])),
                )


def splits(history: History, timeline: Timeline) -> list[Split]:
    """The backtest's split, and then those from which a small log can learn more weights.

    Baskets of one time stay together. Where the times are too coarse for that, splits are random.
    """
    cuts = [0.0]
    for share in (HELD_OUT, 2 * HELD_OUT):
        cut = timeline.age_at(share)
        if timeline.share_before(cut) < share / 2:
            cut = float(timeline.ages[timeline.ages > cut].min(initial=np.inf))
        if cut > cuts[-1] and timeline.share_before(cut) <= 0.6:
            cuts.append(cut)
    if len(cuts) == 1:
        return [Split(history, seed=seed) for seed in range(4)]
    return [Split(history, (cuts[at], cuts[at + 1]), at) for at in range(len(cuts) - 1)]


@dataclass(frozen=True)
class Questions:
    """Carts, each of which is a basket without one item."""

    carts: Carts
    hidden: Ids
    basket: Ids
    """The basket that each question comes from."""

    @classmethod
    def of(cls, baskets: Carts, rows: Ids, rng: np.random.Generator) -> Self:
        """Hide an item at random in each of these rows. A row may come several times."""
        whole = baskets.take(rows)
        offsets, items = whole.baskets.offsets, whole.baskets.items
        places = offsets[:-1] + rng.integers(whole.baskets.sizes)
        kept = np.ones(len(items), dtype=bool)
        kept[places] = False
        return cls(_with_items(whole, kept), items[places], rows)

    def __len__(self) -> int:
        return len(self.hidden)

    def take(self, rows: Ids) -> Self:
        """These questions, in this order."""
        return type(self)(self.carts.take(rows), self.hidden[rows], self.basket[rows])

    def emptied(self, which: Mask) -> Self:
        """The same questions, but that these have nothing in their carts."""
        kept = np.repeat(~which, self.carts.baskets.sizes)
        return replace(self, carts=_with_items(self.carts, kept))

    def of_strangers(self) -> Self:
        """The same questions, with no customer known."""
        return replace(self, carts=replace(self.carts, customer=np.full(len(self), -1)))


def repeated(rows: Ids, questions: int) -> Ids:
    """Each row equally often, up to a limit, for about this many questions in all."""
    return np.repeat(rows, np.clip(round(questions / len(rows)), 1, _MOST_REPEATS))


def _with_items(carts: Carts, kept: Mask) -> Carts:
    old = carts.baskets
    baskets = Baskets(kept_offsets(kept, old.offsets), old.items[kept], old.counts)
    return replace(carts, baskets=baskets)
