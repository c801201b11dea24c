"""Independent units, and the sums of a fit's residuals within them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from posetra.numerics.arrays import Counts, Floats, Ids, blocks

_UNITS_AT_ONCE = 1 << 17


def fewest_units(alpha: float) -> int:
    """The fewest units that a sign test finds significant if they all agree: six at 0.05."""
    return math.floor(2 - math.log2(alpha))


def determines(first: Ids, second: Ids) -> bool:
    """Whether rows that agree in ``first``, which counts from 0, always agree in ``second``."""
    some = np.zeros(int(first.max()) + 1, dtype=second.dtype)
    some[first] = second
    return bool((some[first] == second).all())


def widest(units: Iterable[Ids]) -> list[int]:
    """The positions of the groupings that lie within no other. Of equal ones, the first."""
    units = list(units)
    return [
        own
        for own, inner in enumerate(units)
        if not any(
            determines(inner, outer) and (other < own or not determines(outer, inner))
            for other, outer in enumerate(units)
            if other != own
        )
    ]


@dataclass(frozen=True)
class UnitSums:
    """What each unit adds to a fit. The two matrices are (units, parameters)."""

    residual: sparse.csr_array
    """The slope of the unit's log-likelihood: how much better a label did there than fitted."""
    information: sparse.csr_array
    """The curvature: how much the unit tells about each parameter."""
    copies: Counts
    """How many alike units each one stands for, as a row with a weight does."""

    def within(self, groups: Ids) -> Self:
        """The sums of larger units. ``groups`` has the new number of each present unit."""
        each = np.arange(len(groups))
        members = sparse.csr_array((self.copies.astype(np.float64), (groups, each)))
        once = np.ones(members.shape[0], dtype=np.int64)
        return type(self)(members @ self.residual, members @ self.information, once)

    def total(self) -> Floats:
        """Each parameter's information."""
        total: Floats = self.copies @ self.information
        return total

    def count(self) -> Floats:
        """How many units bear on each parameter."""
        count: Floats = self.copies @ self.information.sign()
        return count

    def freedom(self) -> Floats:
        """Each parameter's degrees of freedom: n - 1 for n equal units, and fewer if uneven."""
        squares: Floats = self.copies @ self.information.power(2)
        even: Floats = self.total() ** 2 / np.maximum(squares, 1e-300)
        return even - 1

    def spread(self, prior: Floats | float = 0.0) -> Floats:
        """The summed outer products of the restored residuals: the middle of the sandwich.

        ``prior`` is the information that each parameter has besides the units'.
        """
        total = self.total() + prior
        spread = np.zeros((len(total), len(total)))
        for units in blocks(len(self.copies), _UNITS_AT_ONCE):
            restored = self._restored(units, total)
            spread += (restored.T @ restored.multiply(self.copies[units, None])).toarray()
        return spread

    def own_spread(self) -> Floats:
        """The diagonal of ``spread``."""
        own: Floats = self.copies @ self._restored(slice(None), self.total()).power(2)
        return own

    def _restored(self, units: slice, total: Floats) -> sparse.csr_array:
        """Some units' residuals over √(1 - leverage), which undoes the fit's pull towards them.

        A unit's leverage is its share of a parameter's ``total`` information.
        """
        factor = self.information[units].copy()
        leverage = factor.data / np.maximum(total, 1e-300)[factor.indices]
        factor.data = 1 / np.sqrt(np.maximum(1 - leverage, 1e-9))
        return sparse.csr_array(self.residual[units].multiply(factor))
