"""Why an item is suggested: which of the cart's items, or the habit, raised its score most."""

import numpy as np

from posetra.itemsets.suggest.catalogue import ITEM_TERMS
from posetra.itemsets.suggest.terms import Terms
from posetra.numerics.arrays import Floats, Ids, Offsets, offsets_of, owners, spans

HABIT, POPULARITY = -1, -2
"""The reasons that are no item of the cart."""

_LEAST_RISE = np.log(1.5)
"""A reason must raise the item's odds by half."""
_LEAST_OF_BEST = 1 / 3
_MOST_REASONS = 3


def reasons(terms: Terms, weights: Floats, carts: Ids, items: Ids) -> tuple[Offsets, Ids]:
    """For each pair of a cart and a suggested item, its reasons, the strongest first.

    A reason is an item of the cart, or ``HABIT``. Where nothing stands out, it is ``POPULARITY``.
    """
    entries = terms.habits.find(carts, items)
    values = terms.at(carts, items, entries)
    new = terms.weights_if_new(weights)[carts]
    again = terms.weights_if_bought(weights, carts, values)
    parts = values * np.where(entries[:, None] >= 0, again, new)

    baskets = terms.carts.baskets
    sizes = baskets.sizes[carts]
    pair, held = owners(sizes), baskets.items[spans(baskets.offsets[carts], sizes)]
    by_item = np.zeros(len(pair))
    # The habit is all that the links and the item's own terms, as a new item, do not account for.
    own = slice(len(ITEM_TERMS))
    by_habit = parts.sum(1) - (values[:, own] * new[:, own]).sum(1)
    for group in terms.groups:
        if group.links is not None:
            raised = parts[:, group.columns].sum(1)
            node_of = terms.catalogue.node_of[group.level]
            by_item += _shared_out(raised, pair, group.links.weights, node_of[held], node_of[items])
            by_habit -= raised

    every = np.arange(len(items))
    pair = np.concatenate([pair, every, every])
    cause = np.concatenate([held, np.full(len(items), HABIT), np.full(len(items), POPULARITY)])
    rise = np.concatenate([by_item, by_habit, np.full(len(items), _LEAST_RISE)])
    order = np.lexsort((-rise, pair))
    pair, cause, rise = pair[order], cause[order], rise[order]
    first = pair.searchsorted(every)[pair]
    place = np.arange(len(pair)) - first
    strong = (rise > _LEAST_RISE) & (rise >= _LEAST_OF_BEST * rise[first])
    kept = (place == 0) | (strong & (place < _MOST_REASONS))
    return offsets_of(np.bincount(pair[kept], minlength=len(items))), cause[kept]


def _shared_out(raised: Floats, pair: Ids, links: Floats, sources: Ids, targets: Ids) -> Floats:
    """What the links added to each suggestion, divided among the cart's items by their links.

    Only the links with the sign of their sum have a share, so that the shares are at most 1.
    """
    linked = np.flatnonzero((sources >= 0) & (targets[pair] >= 0))
    link = np.zeros(len(pair))
    if len(linked):
        link[linked] = links[sources[linked], targets[pair[linked]]]
    link = np.maximum(link * np.sign(np.bincount(pair, link, len(targets)))[pair], 0)
    shares: Floats = (
        link * (raised / np.maximum(np.bincount(pair, link, len(targets)), 1e-30))[pair]
    )
    return shares
