"""From scores to chances.

The softmax p of the scores is too sure where it is surest, since a habit can end and a link can
fail. So a chance is p / (1 + damping p), scaled so that a cart's chances sum to 1 - unseen_share.
The rest is the chance that the missing item is one that the log has never had.
"""

from dataclasses import dataclass

import numpy as np

from posetra.itemsets.suggest.terms import Terms
from posetra.numerics.arrays import Floats, Ids

FORMULA_FACTS = ("stranger_damping", "customer_damping", "unseen_share")
"""The fields of a ``Formula`` that stand in the summary."""


@dataclass(frozen=True)
class Formula:
    """The fitted numbers that turn a cart's terms into chances."""

    weights: Floats
    """(``SITUATIONS``, ``CONTEXT``, terms)."""
    stranger_damping: float
    customer_damping: float
    unseen_share: float

    def suggest(self, terms: Terms, pick: int) -> tuple[Floats, Ids, Floats]:
        """The scores of all items, and (carts, pick) the likeliest items and their chances.

        Where a cart has too few items left to suggest, the last have a chance of 0.
        """
        scores = terms.scores(self.weights)
        items = likeliest(scores, pick)
        odds = scores - np.nan_to_num(np.take_along_axis(scores, items[:, :1], 1), neginf=0)
        np.exp(odds, out=odds)
        damping = np.where(terms.carts.known, self.customer_damping, self.stranger_damping)
        odds /= odds * (damping / np.maximum(odds.sum(1), 1)).astype(np.float32)[:, None] + 1
        total = np.maximum(odds.sum(1, keepdims=True).astype(np.float64), 1e-30)
        return scores, items, np.take_along_axis(odds, items, 1) / total * (1 - self.unseen_share)


def likeliest(scores: Floats, pick: int) -> Ids:
    """(carts, pick): the items with the highest scores, the best first, and then the commonest."""
    pick = min(pick, scores.shape[1])
    # Each of ``pick`` strides holds an item that is as good as its best, which bounds the search.
    least = np.min([scores[:, start::pick][:, :256].max(1) for start in range(pick)], axis=0)
    cart, item = np.divmod(np.flatnonzero(scores >= least[:, None]), scores.shape[1])
    order = np.lexsort((-scores[cart, item], cart))
    items: Ids = item[order][cart.searchsorted(np.arange(len(scores)))[:, None] + np.arange(pick)]
    return items
