"""How predictions compare with the truth."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from posetra.numerics.arrays import Counts, Floats, Outcomes


@dataclass(frozen=True)
class Agreement:
    """For each row, the stated comparisons that are right (C) and wrong (D), of M true ones.

    Rows whose truth orders nothing count in no measure.
    """

    right: Counts
    wrong: Counts
    ordered: Counts
    weights: Floats

    @classmethod
    def of(cls, stated: Outcomes, truth: Outcomes, weights: Floats) -> Self:
        """Compare two outcomes matrices."""
        product, ordered = stated * truth, np.count_nonzero(truth, axis=1)
        kept = ordered > 0
        return cls(
            right=(product > 0).sum(1)[kept],
            wrong=(product < 0).sum(1)[kept],
            ordered=ordered[kept],
            weights=weights[kept],
        )

    def _mean(self, values: Floats) -> float:
        return float(self.weights @ values / (self.weights.sum() or 1))

    @property
    def taus(self) -> Floats:
        """Each row's (C - D) / M."""
        taus: Floats = (self.right - self.wrong) / self.ordered
        return taus

    @property
    def tau(self) -> float:
        """The mean of (C - D) / M."""
        return self._mean(self.taus)

    def utility(self, error_cost: float) -> float:
        """The mean of (C - ``error_cost`` × D) / M."""
        return self._mean((self.right - error_cost * self.wrong) / self.ordered)

    @property
    def correctness(self) -> float:
        """The mean of (C - D) / (C + D), which is 1 where nothing is stated."""
        return self._mean(1 - 2 * self.wrong / np.maximum(self.right + self.wrong, 1))

    @property
    def completeness(self) -> float:
        """The mean of (C + D) / M."""
        return self._mean((self.right + self.wrong) / self.ordered)

    @property
    def error_rate(self) -> float:
        """ΣD / Σ(C + D), and 0 if nothing is stated."""
        return float(self.weights @ self.wrong / (self.weights @ (self.right + self.wrong) or 1))


def weighted_mean(values: Floats, weights: Floats) -> float | None:
    """The mean of the values that are not NaN, or None if there is none."""
    weights = weights * ~np.isnan(values)
    return float(weights @ np.nan_to_num(values * 1.0) / weights.sum()) if weights.any() else None
