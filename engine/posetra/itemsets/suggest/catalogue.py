"""What the counts of a log say of its items: how common each is, and how they are linked."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from posetra.itemsets.suggest.history import History, Visits
from posetra.itemsets.suggest.links import Links, item_links, level_links, most_linked
from posetra.numerics.arrays import Counts, Floats, Ids
from posetra.runtime import progress
from posetra.tables.levels import ITEM_LEVEL, Level

ITEM_TERMS = ("constant", "popularity", "in_small_baskets", "trend", "loyalty")
"""The terms that depend on the item only."""

_PRIOR_LINES = 0.3
"""Added to each item's count, so that no share is 0."""
_TREND_PRIOR_LINES = 2.0


@dataclass(frozen=True)
class Catalogue:
    """The part of a model that comes from counts. Items are numbered from the commonest."""

    counts: Counts
    """The baskets that hold each item. An item with none is never suggested."""
    item_terms: Floats
    """(items, ``ITEM_TERMS``)."""
    levels: tuple[Level, ...]
    links: tuple[Links, ...]
    half_life: float
    """The days after which a purchase counts half towards a habit."""

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def linked(self) -> int:
        """How many items have links. They are the first."""
        return int(self.links[0].weights.shape[0])

    @cached_property
    def node_of(self) -> dict[str, Ids]:
        """By level, each item's row among that level's links, or -1."""
        ids = np.arange(len(self), dtype=np.int32)
        wider = {level.name: level.node_of for level in self.levels}
        return {ITEM_LEVEL: np.where(ids < self.linked, ids, -1), **wider}

    @cached_property
    def shares(self) -> dict[str, Floats]:
        """By level, each node's share of all lines. The items are a level too."""
        nodes = {level.name: level.totals(self.counts) for level in self.levels}
        total = self.counts.sum() + _PRIOR_LINES * len(self)
        return {
            name: ((counts + _PRIOR_LINES) / total).astype(np.float32)
            for name, counts in {ITEM_LEVEL: self.counts, **nodes}.items()
        }


def count_catalogue(
    history: History, items: int, levels: tuple[Level, ...], half_life: float
) -> Catalogue:
    """Count a log's items and links."""
    with progress("Finding the links", 2 + len(levels)) as advance:
        sums = sum((_item_sums(visits, items, half_life) for visits in history()), np.zeros(()))
        links = list(item_links(history, min(items, most_linked())))
        advance(2)
        for level in levels:
            links.append(level_links(history, level))
            advance(1)
    return Catalogue(sums[0].astype(np.int64), _item_terms(sums), levels, tuple(links), half_life)


def _item_sums(visits: Visits, items: int, half_life: float) -> Floats:
    """(5, items): four sums over each item's lines, and the number of customers who bought it.

    The sums count a line as 1, as 1 / its basket's size, by its recency, and if it has a customer.
    """
    baskets, numbers = visits.baskets, visits.customer_numbers()
    sizes, counts = baskets.sizes, baskets.counts
    weights = [
        counts,
        counts * (sizes > 1) / sizes,
        counts * 0.5 ** (5 * visits.ages / half_life),
        counts * (numbers >= 0),
    ]
    sums = [np.bincount(baskets.items, np.repeat(weight, sizes), items) for weight in weights]
    keys = np.repeat(numbers.astype(np.int64), sizes) * items + baskets.items
    bought = np.unique(keys[keys >= 0]) % items
    return np.stack([*sums, np.bincount(bought, minlength=items)])


def _item_terms(sums: Floats) -> Floats:
    lines, in_small, recent, of_customers, customers = sums
    share = (lines + _PRIOR_LINES) / (lines + _PRIOR_LINES).sum()

    def log_ratio(weighed: Floats, prior: float) -> Floats:
        """ln(an item's share of the weighed lines / its share of all lines), shrunk to 0."""
        ratio: Floats = np.log((weighed + prior) / (share * weighed.sum() + prior))
        return ratio

    terms = [
        np.ones(len(lines)),
        np.log(share) - share @ np.log(share),
        log_ratio(in_small, _PRIOR_LINES),
        log_ratio(recent, _TREND_PRIOR_LINES),
        np.log((of_customers + 1) / (customers + 1)),
    ]
    return np.column_stack(terms).astype(np.float32)
