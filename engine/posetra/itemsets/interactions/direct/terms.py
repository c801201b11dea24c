"""The terms of one item's regression, and the θ that each stands for."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from scipy.sparse import csc_array

from posetra.numerics.arrays import Floats, Ids, Mask

Itemset: TypeAlias = tuple[int, ...]
"""Item ids, ascending."""


def subsets(itemset: Itemset, most: int) -> Iterable[Itemset]:
    """The subsets of 1 to ``most`` items."""
    sizes = range(1, most + 1)
    return itertools.chain.from_iterable(itertools.combinations(itemset, k) for k in sizes)


@dataclass(frozen=True)
class Terms:
    """The rest of each finding that holds the item, and all the subsets of those."""

    rests: list[Itemset]
    position: dict[Itemset, int]
    """Smaller terms come first, so term n is neighbour n alone."""

    @classmethod
    def of(cls, rests: Iterable[Itemset]) -> Self:
        """The terms for these findings."""
        rests = list(rests)
        closed = {subset for rest in rests for subset in subsets(rest, len(rest))}
        ordered = sorted(closed, key=lambda term: (len(term), term))
        return cls(rests, {term: at for at, term in enumerate(ordered)})

    def __len__(self) -> int:
        return len(self.position)

    @cached_property
    def neighbours(self) -> Ids:
        """The items that are in any term, ascending."""
        return np.array([term[0] for term in self.position if len(term) == 1])

    @cached_property
    def holds(self) -> Mask:
        """(terms, neighbours) flags."""
        holds = np.zeros((len(self), len(self.neighbours)), dtype=bool)
        for term, at in self.position.items():
            holds[at, [self.position[item,] for item in term]] = True
        return holds

    def children(self) -> Ids:
        """The tree that ``kernels.terms_held`` walks."""
        child = np.full((len(self) + 1, len(self.neighbours)), -1, dtype=np.int32)
        for term, at in self.position.items():
            child[self.position.get(term[:-1], -1), self.position[term[-1:]]] = at
        return child

    def contrasts(self, sources: Ids, shares: Floats) -> Floats:
        """(terms, terms): each term's θ as a combination of the coefficients.

        For plain items it is the term's own coefficient. The values of a categorical column have no
        natural zero, so a value is set against the column's other values, and a term that lacks the
        column is averaged over it. ``sources`` has each item's column, or a negative number of its
        own, and ``shares`` its share of the baskets.
        """
        sources, shares = sources[self.neighbours], shares[self.neighbours]
        if (sources < 0).all():
            return np.eye(len(self))
        contrasts = np.ones((len(self), len(self)))
        for source in np.unique(sources):
            own = np.flatnonzero(sources == source)
            factor = np.eye(len(own) + 1)  # By a term's value in this column; 0 for none.
            if source >= 0:
                factor[0, 1:] = shares[own]
                factor[1:, 1:] = -shares[own] / (1 - shares[own, None])
                np.fill_diagonal(factor, 1)
            value = self.holds[:, own] @ np.arange(1, len(own) + 1)
            contrasts *= factor[np.ix_(value, value)]
        return contrasts

    def carried(self, information: Floats, coefficients: Floats) -> Floats:
        """(rests, neighbours): how much of each finding's own θ arrives through each other item.

        This is the formula for omitted variables. Left out of the regression, a term adds its
        coefficient times its slope on the finding's term, given the finding's lower terms.
        ``information`` is that of the terms, given the background.
        """
        carried = np.zeros((len(self.rests), len(self.neighbours)))
        holds, sizes = csc_array(self.holds.astype(np.float64)).T, self.holds.sum(1)
        for row, rest in enumerate(self.rests):
            own = [self.position[subset] for subset in subsets(rest, len(rest))]
            slopes = np.linalg.inv(information[np.ix_(own, own)])[-1] @ information[own]
            shared = own[: len(rest)]
            outside = sizes - self.holds[:, shared].sum(1)
            carried[row] = holds @ (slopes * coefficients / np.maximum(outside, 1))
            carried[row, shared] = 0
        return carried
