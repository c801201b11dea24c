"""Questions as the numbers that fit the weights: the terms of the hidden item and of its rivals.

The likelihood sums over every item that could be the hidden one. In a large catalogue a sample of
rivals stands for them, each weighed by the inverse of its chance to be drawn.
"""

from dataclasses import dataclass

import numpy as np

from posetra.itemsets.suggest.catalogue import Catalogue
from posetra.itemsets.suggest.holdout import Questions
from posetra.itemsets.suggest.terms import Terms, cart_blocks
from posetra.numerics.arrays import Floats, Ids, owners
from posetra.runtime import parallel
from posetra.tables.levels import ITEM_LEVEL

_DRAWS = 32
"""The rivals drawn in each of three ways: by popularity, by the cart's links and by habit."""
CANDIDATES = 1 + 3 * _DRAWS


@dataclass(frozen=True)
class Examples:
    """For each question, its candidates. The first is the hidden item."""

    terms: Floats
    """(questions, candidates, terms)."""
    log_weights: Floats
    """(questions, candidates): ln of how many items a candidate stands for. -∞ for none."""
    context: Floats
    basket: Ids

    def __len__(self) -> int:
        return len(self.basket)


def examples_of(questions: Questions, catalogue: Catalogue, seed: int) -> list[Examples]:
    """The examples, in blocks. A question whose item the catalogue has never seen gives none."""
    questions = questions.take(np.flatnonzero(catalogue.counts[questions.hidden] > 0))
    starts = np.random.default_rng(seed).random((len(questions), 3))

    def block(rows: Ids) -> Examples:
        asked = questions.take(rows)
        terms = Terms(asked.carts, catalogue)
        rivals, expected = _rivals(terms, starts[rows])
        in_cart = np.zeros((len(rows), len(catalogue)), dtype=bool)
        in_cart[owners(asked.carts.baskets.sizes), asked.carts.baskets.items] = True
        barred = np.take_along_axis(in_cart, rivals, 1) | (catalogue.counts[rivals] == 0)
        barred |= rivals == asked.hidden[:, None]
        log_weights = np.pad(np.where(barred, -np.inf, -np.log(expected)), [(0, 0), (1, 0)])
        items = np.column_stack([asked.hidden, rivals])
        carts = np.repeat(np.arange(len(rows)), items.shape[1])
        entries = terms.habits.find(carts, items.ravel())
        values = terms.at(carts, items.ravel(), entries).reshape(*items.shape, -1)
        return Examples(values, log_weights.astype(np.float32), terms.context, asked.basket)

    if not len(questions):
        return []
    return list(parallel(block, cart_blocks(questions.carts, 4 * catalogue.linked)))


def _rivals(terms: Terms, starts: Floats) -> tuple[Ids, Floats]:
    """(carts, rivals): the items drawn, and how many draws of each were to be expected."""
    catalogue, carts = terms.catalogue, len(terms.carts)
    if len(catalogue) < CANDIDATES:
        everything = np.tile(np.arange(len(catalogue)), (carts, 1))
        return everything, np.ones(everything.shape)
    # Evenly spaced points from a random start vary less than free draws.
    points = (starts.T[:, :, None] + np.arange(_DRAWS)) / _DRAWS
    habits, cart = terms.habits, np.arange(carts)[:, None]
    popular = catalogue.shares[ITEM_LEVEL].astype(np.float64) ** 0.8
    popular /= popular.sum()
    by_popularity = popular.cumsum()[:-1].searchsorted(points[0])

    # A cart without links draws by popularity among the linked items.
    linked = np.maximum(terms.strong_links, 0) + np.append(popular[: catalogue.linked], 0)
    linked /= linked.sum(1, keepdims=True)
    by_links = linked.cumsum().searchsorted(cart + points[1]) - cart * linked.shape[1]

    # A cart without habits spends those draws on popularity too.
    bought = habits.frequency + 0.05  # An old purchase keeps some chance.
    bought /= np.bincount(habits.cart, bought)[habits.cart]
    known = terms.carts.known[:, None]
    entries = bought.cumsum()[:-1].searchsorted(known.cumsum(0) - 1 + points[2])
    otherwise = popular.cumsum()[:-1].searchsorted(points[2])
    by_habit = np.where(known, np.append(habits.item, 0)[entries], otherwise)

    rivals = np.hstack([by_popularity, by_links.clip(0, catalogue.linked - 1), by_habit])
    chance = popular[rivals] * (2 - known) + linked[cart, catalogue.node_of[ITEM_LEVEL][rivals]]
    return rivals, _DRAWS * (chance + np.append(bought, 0)[habits.find(cart, rivals)])
