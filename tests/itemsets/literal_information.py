"""The entropies of ``information``, by iterative proportional fitting on a dense table."""

import itertools

import numpy as np
from scipy.stats import entropy


def fitted(p, margins, rounds=400):
    """The distribution of greatest entropy with p's margins on these sets of axes."""
    q = np.full(p.shape, 1 / p.size)
    for _ in range(rounds):
        for kept in margins:
            rest = tuple(set(range(p.ndim)) - set(kept))
            q = q * p.sum(rest, keepdims=True) / q.sum(rest, keepdims=True)
    return q


def entropies(p):
    """H(p_k) for k = 1, 2, …, with an axis for each item."""
    axes = range(p.ndim)
    models = (fitted(p, list(itertools.combinations(axes, k + 1))) for k in axes)
    return [entropy(q.ravel()) for q in models]


def conditional_entropies(p):
    """H_k(Y | X) for k = 0, 1, …, where the last axis is the outcome."""
    items, found = tuple(range(p.ndim - 1)), []
    for size in range(p.ndim):
        margins = [items, *((*s, p.ndim - 1) for s in itertools.combinations(items, size))]
        found.append(entropy(fitted(p, margins).ravel()) - entropy(p.sum(-1).ravel()))
    return found
