"""The solver for one regression with many terms, whose rows are all in memory."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from posetra.itemsets.regression import in_memory_kernels as kernels
from posetra.itemsets.regression.model import Derivatives, Maximum, Objective, maximum_of
from posetra.numerics.arrays import Counts, Floats, Ids, Mask, Offsets

if TYPE_CHECKING:
    from scipy.sparse import csr_array

RIDGE = 0.01
"""A prior with a standard deviation of 10. It only keeps aliased and infinite effects finite."""

_PINNED = 1e7


@dataclass(frozen=True)
class InMemoryRegression:
    """Rows are sorted by unit, and each unit has both outcomes."""

    matrix: "csr_array"
    """(rows, coefficients) of zeros and ones: the terms, then the background."""
    present: Mask
    """Each row's outcome."""
    counts: Counts
    units: Offsets
    """Unit u has the rows ``units[u]:units[u + 1]``."""

    def fit(self) -> Maximum:
        """The maximum."""
        width, hits = self.matrix.shape[1], self._by_unit(self.counts * self.present)
        intercepts = np.log(hits / (self._by_unit(self.counts) - hits))
        start = np.concatenate([np.zeros(width), intercepts])
        return maximum_of(self._objective(RIDGE * np.eye(width)), start)

    def likelihood_ratio(self, fit: Maximum, contrast: Floats) -> float:
        """G for the hypothesis that this contrast of the coefficients is 0."""
        if not contrast.any():
            return 0.0
        penalty = RIDGE * np.eye(len(contrast)) + _PINNED * np.outer(contrast, contrast)
        start = fit.parameters.copy()
        start[: len(contrast)] -= contrast * (contrast @ fit.coefficients) / (contrast @ contrast)
        return max(2 * (fit.objective - maximum_of(self._objective(penalty), start).objective), 0.0)

    def clustered_scores(self, fit: Maximum) -> Floats:
        """Σ ssᵀ over the units, where s is a unit's score: the middle of the sandwich."""
        residuals = self.counts * (self.present - self._chances(fit))
        scales, width = np.ones(len(self.units) - 1), self.matrix.shape[1]
        return kernels.squares_by_unit(*self._ones, residuals, self.units, scales, width)

    def shrinkage(self, fit: Maximum) -> float:
        """The factor that undoes the bias of fitting an intercept to each unit's n rows.

        It is 1 - 1/n, averaged by information: exact for units of two, and 1 for large ones.
        """
        chances = self._chances(fit)
        weights = self._by_unit(self.counts * chances * (1 - chances))
        return 1 - float(np.average(1 / self._by_unit(self.counts), weights=weights))

    def variances_alone(self, fit: Maximum, effects: Floats) -> tuple[Floats, Floats]:
        """Two variances of the first coefficients, each as if all else were known.

        The first is the usual one, at the estimate. The second is effect² / G, where G is the
        likelihood ratio for removing that much effect. They differ where events are few.
        """
        chances, terms = self._chances(fit), len(effects)
        by_column = self.matrix.tocsc()
        rows = by_column.indices[: by_column.indptr[terms]]
        term = np.repeat(np.arange(terms), np.diff(by_column.indptr[: terms + 1]))
        lost = np.log1p(chances[rows] * np.expm1(-effects)[term]) * self.counts[rows]
        hits = (self.counts * self.present) @ self.matrix
        g = 2 * (np.bincount(term, lost, terms) + hits[:terms] * effects)
        information = ((self.counts * chances * (1 - chances)) @ self.matrix)[:terms] + RIDGE
        # Near 0 the two agree, and G is no more than the error of the fit.
        tiny = effects**2 * information < 1
        return 1 / information, np.where(tiny, 1 / information, effects**2 / np.maximum(g, 1e-9))

    @cached_property
    def _ones(self) -> tuple[Offsets, Ids]:
        return self.matrix.indptr.astype(np.uint64), self.matrix.indices.astype(np.uint32)

    def _by_unit(self, values: Floats) -> Floats:
        sums: Floats = np.add.reduceat(values, self.units[:-1])
        return sums

    def _logits(self, parameters: Floats) -> Floats:
        coefficients, intercepts = np.split(parameters, [self.matrix.shape[1]])
        logits: Floats = self.matrix @ coefficients + np.repeat(intercepts, np.diff(self.units))
        return logits.clip(-30, 30, out=logits)

    def _chances(self, fit: Maximum) -> Floats:
        odds: Floats = np.exp(self._logits(fit.parameters))
        chances: Floats = odds / (1 + odds)
        return chances

    def _objective(self, penalty: Floats) -> Objective:
        def at(parameters: Floats) -> tuple[float, partial[Derivatives]]:
            coefficients, logits = parameters[: len(penalty)], self._logits(parameters)
            odds = np.exp(logits)
            likelihood = self.counts @ (self.present * logits - np.log(1 + odds))
            height = float(likelihood - coefficients @ penalty @ coefficients / 2)
            return height, partial(self._derivatives, coefficients, odds / (1 + odds), penalty)

        return at

    def _derivatives(self, coefficients: Floats, chances: Floats, penalty: Floats) -> Derivatives:
        width = len(coefficients)
        weights = self.counts * chances * (1 - chances)
        residuals = self.counts * (self.present - chances)
        unit_weights, unit_residuals = self._by_unit(weights), self._by_unit(residuals)
        information = kernels.gram(*self._ones, weights, width) + penalty
        information -= kernels.squares_by_unit(
            *self._ones, weights, self.units, 1 / unit_weights, width
        )
        intercept_step = unit_residuals / unit_weights
        residuals -= weights * np.repeat(intercept_step, np.diff(self.units))
        return Derivatives(
            gradient=residuals @ self.matrix - penalty @ coefficients,
            information=information,
            intercept_step=intercept_step,
            intercept_gain=float(intercept_step @ unit_residuals),
            absorbed=lambda step: self._by_unit(weights * (self.matrix @ step)) / unit_weights,
        )
