"""Why an item is suggested: which of the cart's items, or the habit, raised its chance most.

What raises all scores alike changes no chance. So each part of a score is measured from what that
part adds to the items in general, which count by their popularity.
"""

import numpy as np

from posetra.itemsets.suggest.terms import Group, Terms
from posetra.numerics.arrays import Floats, Ids, Offsets, offsets_of, owners, spans
from posetra.tables.levels import ITEM_LEVEL

HABIT, POPULARITY = -1, -2
"""The reasons that are no item of the cart."""

_LEAST_RISE = np.log(1.5)
"""A reason must raise the item's chance by half."""
_LEAST_OF_BEST = 1 / 3
_MOST_REASONS = 3


def reasons(terms: Terms, weights: Floats, carts: Ids, items: Ids) -> tuple[Offsets, Ids]:
    """For each pair of a cart and a suggested item, its reasons, the strongest first.

    A reason is an item of the cart, or ``HABIT``. Where nothing stands out, it is ``POPULARITY``.
    """
    entries, new = terms.habits.find(carts, items), terms.weights_if_new(weights)
    values = terms.at(carts, items, entries)
    again = terms.weights_if_bought(weights, carts, values)
    parts = values * np.where(entries[:, None] >= 0, again, new[carts])

    baskets = terms.carts.baskets
    sizes = baskets.sizes[carts]
    pair, held = owners(sizes), baskets.items[spans(baskets.offsets[carts], sizes)]
    by_item = np.zeros(len(pair))
    by_habit = np.append(_raised_by_buying(terms, weights), 0)[entries]
    for group in terms.groups:
        usual = _usual_rise(group, new, terms.catalogue.shares[group.level])
        raised = parts[:, group.columns].sum(1) - usual[carts]
        if group.links is None:
            by_habit += raised
        else:
            node_of = terms.catalogue.node_of[group.level]
            by_item += _shared_out(raised, pair, group.links.weights, node_of[held], node_of[items])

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


def _usual_rise(group: Group, weights: Floats, shares: Floats) -> Floats:
    """For each cart, ln of the factor by which some terms raise the odds of all items together."""
    rises = np.einsum("tcn,ct->cn", group.values[:, :, :-1], weights[:, group.columns])
    usual: Floats = np.log1p((np.exp(rises.clip(-10, 50)) - 1) @ shares[: rises.shape[1]])
    return usual


def _raised_by_buying(terms: Terms, weights: Floats) -> Floats:
    """For each entry of the habits, what having bought the item adds, beyond the cart's usual."""
    cart, item, habits = terms.habits.cart, terms.habits.item, terms.habits.terms[:-1]
    own = terms.catalogue.item_terms[item]
    values = np.hstack([own, habits])
    weights = weights[:, :, : values.shape[1]]
    bought = np.einsum("et,et->e", values, terms.weights_if_bought(weights, cart, values))
    rises = bought - np.einsum("et,et->e", own, terms.weights_if_new(weights)[cart, : own.shape[1]])
    gains = (np.exp(rises.clip(-10, 50)) - 1) * terms.catalogue.shares[ITEM_LEVEL][item]
    beyond: Floats = rises - np.log1p(np.bincount(cart, gains))[cart]
    return beyond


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
