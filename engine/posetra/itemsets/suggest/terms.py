"""The terms of the model, for a block of carts and any items.

An item's score is the sum of its terms, each times its weight. A term's weight depends on the
*situation*, and is linear in a few facts about the cart, its *context*.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from posetra.itemsets.suggest.catalogue import ITEM_TERMS, Catalogue
from posetra.itemsets.suggest.habits import HABIT_TERMS, Carts, Habits
from posetra.itemsets.suggest.history import incidence
from posetra.itemsets.suggest.links import REGRESSIONS, Links
from posetra.numerics.arrays import Floats, Ids, blocks, owners
from posetra.runtime import resources
from posetra.tables.levels import ITEM_LEVEL

SITUATIONS = ("stranger", "new", "again", "often")
"""The customer has no history; has one without this item; or has bought the item.

The weights of ``often`` are added to those of ``again``, times the term ``times``.
"""
TIMES = len(ITEM_TERMS) + HABIT_TERMS.index("times")
"""The column of that term. It is 0 for an item that the customer has never bought."""

CONTEXT = ("base", "cart_size", "empty_cart", "familiar_cart", "history_size")

_FORMS = ("faint", "strong", "relative")
"""The three scales on which a cart's sum of regression links enters."""
_SCALES = (0.003, 0.03)
"""The first two scales. The third is the item's share of all lines, times the cart's size."""


@dataclass(frozen=True)
class Group:
    """Terms that have one value for each cart and each node of a level."""

    values: Floats
    """(terms, carts, nodes + 1). The last column, of zeros, is that of the node -1."""
    level: str
    columns: slice
    """Where these terms stand among all."""
    links: Links | None = None


def term_names(catalogue: Catalogue) -> list[tuple[str, str]]:
    """The level and the name of each term, in the order of their columns."""
    names = [(ITEM_LEVEL, name) for name in (*ITEM_TERMS, *HABIT_TERMS)]
    for links in catalogue.links:
        forms = [f"{links.kind}_{form}" for form in _FORMS]
        names += [(links.level, n) for n in (forms if links.kind in REGRESSIONS else [links.kind])]
    return names + [(level.name, "habit") for level in catalogue.levels]


def can_matter(situation: str, level: str, term: str) -> bool:
    """Whether a term can be other than 0 in a situation."""
    if term not in HABIT_TERMS or situation in ("again", "often"):
        return True
    return situation == "new" and level != ITEM_LEVEL


def cart_blocks(carts: Carts, width: int) -> Iterator[Ids]:
    """The carts' rows, in blocks for which ``width`` numbers a cart fit the job's memory."""
    history = len(carts.past.baskets.items) // max(len(carts.bounds) - 1, 1)
    size = 4 * resources().batch_values // (width + 40 * history)
    return (np.arange(rows.start, rows.stop) for rows in blocks(len(carts), min(size, 512)))


class Terms:
    """All terms for a block of carts."""

    def __init__(self, carts: Carts, catalogue: Catalogue) -> None:
        self.carts, self.catalogue = carts, catalogue
        self.habits = Habits(carts, catalogue)
        self.groups: list[Group] = []
        self.count = len(ITEM_TERMS) + len(HABIT_TERMS)
        for links in catalogue.links:
            self._add_links(links)
        for level in catalogue.levels:
            self._add(np.pad(self.habits.of_level(level), [(0, 0), (0, 1)])[None], level.name)
        sizes = carts.baskets.sizes
        context = [
            np.ones(len(carts)),
            np.log1p(sizes),
            sizes == 0,
            carts.known * (self.habits.familiar + 0.5) / (sizes + 1),
            np.log1p(self.habits.lines),
        ]
        self.context = np.column_stack(context).astype(np.float32)
        """(carts, ``CONTEXT``)."""

    def _add_links(self, links: Links) -> None:
        nodes, baskets = links.weights.shape[0], self.carts.baskets
        held = baskets.renamed(self.catalogue.node_of[links.level])
        sums = incidence(held, nodes) @ links.weights
        cart = owners(np.diff(sums.indptr))
        sizes = baskets.sizes.astype(np.float32)[cart]
        if links.kind in REGRESSIONS:
            usual = sizes * self.catalogue.shares[links.level][sums.indices]
            terms = [_signed_log(sums.data / scale) for scale in (*_SCALES, usual)]
        else:
            terms = [sums.data / np.sqrt(sizes)]
        values = np.zeros((len(terms), len(baskets), nodes + 1), dtype=np.float32)
        cells = cart.astype(np.intp) * (nodes + 1) + sums.indices
        for row, term in zip(values, terms, strict=True):
            row.ravel()[cells] = term
        self._add(values, links.level, links)

    def _add(self, values: Floats, level: str, links: Links | None = None) -> None:
        columns = slice(self.count, self.count + len(values))
        self.groups.append(Group(values, level, columns, links))
        self.count = columns.stop

    @property
    def strong_links(self) -> Floats:
        """(carts, linked items + 1): the term ``all_baskets_strong``."""
        term: Floats = self.groups[0].values[_FORMS.index("strong")]
        return term

    def at(self, carts: Ids, items: Ids, entries: Ids) -> Floats:
        """(pairs, terms) for pairs of a cart and an item, with their entries among the habits."""
        parts = [self.catalogue.item_terms[items], self.habits.terms[entries]]
        nodes = {level: node_of[items] for level, node_of in self.catalogue.node_of.items()}
        parts += [group.values[:, carts, nodes[group.level]].T for group in self.groups]
        return np.concatenate(parts, axis=1)

    def weights_if_new(self, weights: Floats) -> Floats:
        """(carts, terms): the weights for an item that the customer, if any, has never bought.

        ``weights`` is (``SITUATIONS``, ``CONTEXT``, terms).
        """
        stranger, new = self.context @ weights[:2]
        by_cart: Floats = np.where(self.carts.known[:, None], new, stranger)
        return by_cart

    def weights_if_bought(self, weights: Floats, carts: Ids, terms: Floats) -> Floats:
        """(pairs, terms): the weights for pairs of a cart and a bought item with these terms."""
        again, often = self.context @ weights[2:]
        by_pair: Floats = again[carts] + often[carts] * terms[:, [TIMES]]
        return by_pair

    def scores(self, weights: Floats) -> Floats:
        """(carts, items). It is -∞ for an item that is in the cart or has never been bought."""
        new = self.weights_if_new(weights)
        scores: Floats = new[:, : len(ITEM_TERMS)] @ self.catalogue.item_terms.T
        for level, node_of in self.catalogue.node_of.items():
            part: Any = sum(
                np.einsum("tcn,ct->cn", group.values, new[:, group.columns])
                for group in self.groups
                if group.level == level
            )
            if level == ITEM_LEVEL:  # The linked items come first, so no look-up is needed.
                scores[:, : part.shape[1] - 1] += part[:, :-1]
            else:
                scores += part.take(node_of, axis=1)
        carts, items = self.habits.cart, self.habits.item
        bought = self.at(carts, items, np.arange(len(items)))
        again = self.weights_if_bought(weights, carts, bought)
        scores[carts, items] = np.einsum("et,et->e", bought, again)
        scores[:, self.catalogue.counts == 0] = -np.inf
        scores[owners(self.carts.baskets.sizes), self.carts.baskets.items] = -np.inf
        return scores


def _signed_log(values: Floats) -> Floats:
    """sign(x) ln(1 + |x|): like x near 0, and like a logarithm far from it."""
    logs: Floats = np.copysign(np.log(1 + np.abs(values)), values)
    return logs
