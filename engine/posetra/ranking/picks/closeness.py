"""How much each training row counts for each query, as a forest's leaves say."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from posetra.numerics.arrays import Floats, Ids


@dataclass(frozen=True)
class Closeness:
    """(queries, rows) weights, as a sum of products that are not multiplied out.

    Where features take few values a leaf holds thousands of rows, and the product would be dense.
    """

    terms: list[tuple[Any, Any]]
    """Sparse (queries, leaves) visits, and sparse (leaves, rows) shares of a leaf's vote."""

    @classmethod
    def mean(cls, parts: Sequence[Self]) -> Self:
        """The average of several."""
        return cls([(visits / len(parts), shares) for p in parts for visits, shares in p.terms])

    @property
    def rows(self) -> int:
        """How many training rows there are."""
        return int(self.terms[0][1].shape[1])

    def __matmul__(self, values: Floats) -> Floats:
        """Each query's weighted mean of (rows, columns) values."""
        return np.asarray(sum(visits @ (shares @ values) for visits, shares in self.terms))

    def take(self, queries: Ids | slice) -> Self:
        """Only these queries."""
        terms = [(visits[queries], shares) for visits, shares in self.terms]
        return type(self)([term for term in terms if term[0].nnz] or terms)

    def dense(self) -> Floats:
        """The weights themselves."""
        return np.asarray(sum((visits @ shares).toarray() for visits, shares in self.terms))
