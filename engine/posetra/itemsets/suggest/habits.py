"""What a customer's earlier baskets say of each item, given the cart in hand."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.suggest.catalogue import Catalogue
from posetra.itemsets.suggest.history import History, Visits, recall
from posetra.numerics.arrays import Floats, Ids, Mask, Offsets, offsets_of, owners, spans
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.levels import ITEM_LEVEL, Level

HABIT_TERMS = ("times", "lately", "small_trips", "similar_baskets", "same_company", "habit")
"""The terms of an item that the customer has bought. They are 0 for any other."""

_PRIOR_LINES = 10
"""Added to a customer's lines, so that a short history gives small shares."""


@dataclass(frozen=True)
class Carts:
    """Carts, each with the earlier baskets of its customer."""

    baskets: Baskets
    customer: Ids
    """For each cart, its customer's number, or -1 for a stranger."""
    past: Visits
    bounds: Offsets
    """Customer c has the rows ``bounds[c]:bounds[c + 1]`` of ``past``."""

    @classmethod
    def of(cls, baskets: Baskets, customers: pa.Array, history: History) -> Self:
        """Look the customers up. One who is not in the history is a stranger."""
        past = recall(history, customers)
        number = pc.index_in(customers, pc.unique(past.customers)).fill_null(-1)
        bounds = offsets_of(np.bincount(past.customer_numbers()))
        return cls(baskets, to_numpy(number), past, bounds)

    def __len__(self) -> int:
        return len(self.baskets)

    def take(self, rows: Ids) -> Self:
        """These carts, in this order."""
        return type(self)(self.baskets.take(rows), self.customer[rows], self.past, self.bounds)

    @property
    def known(self) -> Mask:
        """Whether each cart's customer has a history."""
        return self.customer >= 0


class Habits:
    """An *entry* for each cart and each item that its customer has bought, in that order."""

    def __init__(self, carts: Carts, catalogue: Catalogue) -> None:
        self._catalogue, self._carts = catalogue, len(carts)
        lengths = np.append(np.diff(carts.bounds), 0)[carts.customer]
        rows = spans(carts.bounds[carts.customer], lengths)
        past, cart_of = carts.past.baskets.take(rows), owners(lengths)
        basket_of = owners(past.sizes)
        self._keys, entry_of = np.unique(
            self._key(cart_of[basket_of], past.items), return_inverse=True
        )
        self.cart, self.item = np.divmod(self._keys, len(catalogue))

        def summed(weights: Floats) -> Floats:
            """For each entry, the sum of the weights of the earlier baskets that hold its item."""
            return np.bincount(entry_of, (past.counts * weights)[basket_of], len(self._keys))

        decay = 0.5 ** (carts.past.ages[rows] / catalogue.half_life)
        times = summed(np.ones(len(past)))
        self.frequency = summed(decay)
        """For each entry, the purchases, of which older ones count less."""
        self.lines = np.bincount(self.cart, times, len(carts))
        """For each cart, the lines of its customer's history."""
        self._decayed_lines = np.bincount(self.cart, self.frequency, len(carts)) + _PRIOR_LINES

        sizes = carts.baskets.sizes
        found = self.find(owners(sizes), carts.baskets.items)
        in_cart = np.zeros(len(self._keys))
        in_cart[found[found >= 0]] = 1
        self.familiar = np.bincount(self.cart, in_cart, len(carts))
        """For each cart, how many of its items the customer has bought before."""

        scale = np.sqrt(past.sizes * np.maximum(sizes, 1)[cart_of])
        cosine = np.bincount(basket_of, in_cart[entry_of], len(past)) / scale
        telling = np.bincount(basket_of, (in_cart / times)[entry_of], len(past)) / scale
        share = self.frequency / self._decayed_lines[self.cart]
        evidence = [
            times,
            summed(decay**4),
            5 * summed(decay / past.sizes),
            10 * summed(decay * cosine**2),
            30 * summed(decay * telling),
            share / catalogue.shares[ITEM_LEVEL][self.item],
        ]
        self.terms = np.zeros((len(self._keys) + 1, len(HABIT_TERMS)), dtype=np.float32)
        """(entries + 1, ``HABIT_TERMS``). The last row, of zeros, is that of the entry -1."""
        self.terms[:-1] = np.log1p(np.array(evidence, dtype=np.float32)).T

    def _key(self, carts: Ids, items: Ids) -> Ids:
        return carts.astype(np.int64) * len(self._catalogue) + items

    def find(self, carts: Ids, items: Ids) -> Ids:
        """The entry of each cart and item, or -1 if the customer has never bought the item."""
        keys = self._key(carts, items)
        places = self._keys.searchsorted(keys)
        return np.where(np.append(self._keys, -1)[places] == keys, places, -1)

    def of_level(self, level: Level) -> Floats:
        """(carts, nodes): the term ``habit`` for the nodes of a level."""
        nodes = level.node_of[self.item]
        placed = nodes >= 0
        cells = self.cart[placed] * len(level) + nodes[placed]
        bought = np.bincount(cells, self.frequency[placed], self._carts * len(level))
        share = bought.reshape(self._carts, -1) / self._decayed_lines[:, None]
        term: Floats = np.log1p(share.astype(np.float32) / self._catalogue.shares[level.name])
        return term
