"""Logistic regression on columns of zeros and ones, with an intercept for each unit.

The intercepts are eliminated from each Newton step, so their number costs nothing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from posetra.itemsets.interactions.direct import kernels
from posetra.numerics.arrays import Counts, Floats, Ids, Mask, Offsets

RIDGE = 0.01
"""A prior with a standard deviation of 10. It only keeps aliased and infinite effects finite."""

_PINNED = 1e7
_ROUNDS = 60
_CONVERGED = 0.01
"""The gain in twice the log likelihood that a last step may promise."""


class Fit(NamedTuple):
    """A regression's maximum."""

    coefficients: Floats
    intercepts: Floats
    objective: float
    """The log likelihood, less the prior's penalty."""
    information: Floats
    """The coefficients' information matrix, given the intercepts and with the prior's."""


@dataclass(frozen=True)
class Regression:
    """Rows are sorted by unit, and each unit has both outcomes."""

    design: csr_array
    present: Mask
    """Each row's outcome, as a flag."""
    counts: Counts
    units: Offsets
    """Unit u has the rows ``units[u]:units[u + 1]``."""

    @cached_property
    def _ones(self) -> tuple[Offsets, Ids]:
        return self.design.indptr.astype(np.uint64), self.design.indices.astype(np.uint32)

    def fit(self, start: Fit | None = None, pinned: Floats | None = None) -> Fit:
        """The maximum. With ``pinned``, the one at which that contrast of coefficients is 0."""
        width = self.design.shape[1]
        penalty = RIDGE * np.eye(width)
        if start is None:
            hits = self._by_unit(self.counts * self.present)
            coefficients = np.zeros(width)
            intercepts = np.log(hits / (self._by_unit(self.counts) - hits))
        else:
            coefficients, intercepts = start.coefficients, start.intercepts
        if pinned is not None:
            penalty += _PINNED * np.outer(pinned, pinned)
            coefficients = coefficients - pinned * (pinned @ coefficients) / (pinned @ pinned)

        objective, chances = self._objective(coefficients, intercepts, penalty)
        for _ in range(_ROUNDS):
            step, intercept_step, gain, information = self._newton(coefficients, chances, penalty)
            if gain < _CONVERGED:
                reached = coefficients + step, intercepts + intercept_step
                return Fit(*reached, objective=objective + gain / 2, information=information)
            # A full step overshoots by far for a rare item, so the first try is a tamed one.
            largest = max(np.abs(step).max(), np.abs(intercept_step).max(), 2.0)
            tries = [(np.arcsinh(step), np.arcsinh(intercept_step))]
            tries += [(step * s, intercept_step * s) for s in 2 / largest / 2.0 ** np.arange(8)]
            for change, intercept_change in tries:
                moved = coefficients + change, intercepts + intercept_change
                better, new_chances = self._objective(*moved, penalty)
                if better > objective:
                    (coefficients, intercepts), objective, chances = moved, better, new_chances
                    break
            else:
                break
        return Fit(coefficients, intercepts, objective=objective, information=information)

    def clustered_scores(self, fit: Fit) -> Floats:
        """Σ ssᵀ over the units, where s is a unit's score: the middle of the sandwich."""
        residuals = self.counts * (self.present - self._chances(fit))
        scales = np.ones(len(fit.intercepts))
        width = self.design.shape[1]
        return kernels.squares_by_unit(*self._ones, residuals, self.units, scales, width)

    def shrinkage(self, fit: Fit) -> float:
        """The factor that undoes the bias of fitting an intercept to each unit's n rows.

        It is 1 - 1/n, averaged by information: exact for units of two, and 1 for large ones.
        """
        chances = self._chances(fit)
        weights = self._by_unit(self.counts * chances * (1 - chances))
        return 1 - float(np.average(1 / self._by_unit(self.counts), weights=weights))

    def variances_alone(self, fit: Fit, effects: Floats) -> tuple[Floats, Floats]:
        """Two variances of the first coefficients, each as if all else were known.

        The first is the usual one, at the estimate. The second is effect² / G, where G is the
        likelihood ratio for removing that much effect. They differ where events are few.
        """
        chances, terms = self._chances(fit), len(effects)
        by_column = self.design.tocsc()
        rows = by_column.indices[: by_column.indptr[terms]]
        term = np.repeat(np.arange(terms), np.diff(by_column.indptr[: terms + 1]))
        lost = np.log1p(chances[rows] * np.expm1(-effects)[term]) * self.counts[rows]
        hits = (self.counts * self.present) @ self.design
        g = 2 * (np.bincount(term, lost, terms) + hits[:terms] * effects)
        information = ((self.counts * chances * (1 - chances)) @ self.design)[:terms] + RIDGE
        # Near 0 the two agree, and G is no more than the error of the fit.
        tiny = effects**2 * information < 1
        return 1 / information, np.where(tiny, 1 / information, effects**2 / np.maximum(g, 1e-9))

    def _by_unit(self, values: Floats) -> Floats:
        sums: Floats = np.add.reduceat(values, self.units[:-1])
        return sums

    def _chances(self, fit: Fit) -> Floats:
        return self._objective(fit.coefficients, fit.intercepts, 0 * fit.information)[1]

    def _objective(
        self, coefficients: Floats, intercepts: Floats, penalty: Floats
    ) -> tuple[float, Floats]:
        logits = self.design @ coefficients + np.repeat(intercepts, np.diff(self.units))
        np.clip(logits, -30, 30, out=logits)
        odds = np.exp(logits)
        likelihood = self.counts @ (self.present * logits - np.log(1 + odds))
        return float(likelihood - coefficients @ penalty @ coefficients / 2), odds / (1 + odds)

    def _newton(
        self, coefficients: Floats, chances: Floats, penalty: Floats
    ) -> tuple[Floats, Floats, float, Floats]:
        """The steps of the coefficients and intercepts, twice their gain, and the information."""
        width, sizes = self.design.shape[1], np.diff(self.units)
        weights = self.counts * chances * (1 - chances)
        residuals = self.counts * (self.present - chances)
        unit_weights, unit_residuals = self._by_unit(weights), self._by_unit(residuals)
        information = kernels.gram(*self._ones, weights, width) + penalty
        information -= kernels.squares_by_unit(
            *self._ones, weights, self.units, 1 / unit_weights, width
        )
        alone = unit_residuals / unit_weights
        score = (residuals - weights * np.repeat(alone, sizes)) @ self.design
        score -= penalty @ coefficients
        step = np.linalg.solve(information, score)
        intercept_step = alone - self._by_unit(weights * (self.design @ step)) / unit_weights
        return step, intercept_step, float(step @ score + alone @ unit_residuals), information
