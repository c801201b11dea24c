"""The test of one order: G between two nested models, against χ² or against simulated tables."""

import math
from dataclasses import dataclass

import numpy as np

from posetra.itemsets.information.models import Fit, Model
from posetra.order.arrays import Array
from posetra.order.pvalues import chi2_log_tail
from posetra.runtime import progress

PRIOR_PRECISION = 1.0
"""A standard normal prior on each θ above the baseline, for fits that must predict new rows."""

_TOLERATED_BIAS = 0.02
"""How far the mean of G may lie from that of χ², in standard deviations."""

_FEWEST_ROUNDS, _MOST_ROUNDS = 16, 100
_CELLS_SIMULATED = 3_000_000
"""The rounds times the cells and squared parameters of each, between those two bounds."""


@dataclass(frozen=True)
class Verdict:
    """The test of an order. ``simulations`` is 0 where χ² gave the p-value."""

    log_p: float
    simulations: int


@dataclass(frozen=True)
class Step:
    """From one model to the next. Without a ``larger`` one, to the table's own frequencies."""

    smaller: Model
    larger: Model | None

    def judge(self, table: Array, null: Fit, g: float, rng: np.random.Generator) -> Verdict:
        """Test the smaller model, whose best fit is ``null``, by the observed ``g``."""
        if g <= 1e-6:
            return Verdict(0.0, 0)
        free = self.smaller.free_cells if self.larger is None else len(self.larger.sizes)
        degrees = max(free - len(self.smaller.sizes), 1)
        # Williams's term bounds how much small expected counts raise the mean of G.
        bias = (1 / np.maximum(self.smaller.expected(null, table), 1e-100)).sum() / 6
        if bias <= _TOLERATED_BIAS * math.sqrt(2 * degrees) and self.smaller.complete:
            return Verdict(float(chi2_log_tail(np.array([g]), degrees)[0]), 0)
        first, second = self._simulate(table, null, rng).T
        return Verdict(_log_tail(g, first, second), 2 * len(first))

    def _simulate(self, table: Array, null: Fit, rng: np.random.Generator) -> Array:
        """G in tables drawn from the data's fit, each beside G in a table drawn from its own fit."""
        parameters = len((self.larger or self.smaller).sizes)
        rounds = _CELLS_SIMULATED // (table.size + parameters**2)
        rounds = min(max(rounds, _FEWEST_ROUNDS), _MOST_ROUNDS)
        tolerance = 0.01 * math.sqrt(parameters)
        source = self.smaller.fit(table, null.theta, precision=PRIOR_PRECISION, tolerance=1e-3)
        simulated = np.empty((rounds, 2))
        with progress("Simulating tables", rounds) as advance:
            for pair in simulated:
                fit = source
                for generation in range(2):
                    drawn = self.smaller.draw(fit, table, rng)
                    fit = self.smaller.fit(
                        drawn, fit.theta, precision=PRIOR_PRECISION, tolerance=tolerance
                    )
                    pair[generation] = self._g(drawn, fit.theta, tolerance)
                advance(1)
        return simulated

    def _g(self, table: Array, start: Array, tolerance: float) -> float:
        before = self.smaller.fit(table, start, tolerance=tolerance).loss(table)
        if self.larger is None:
            after = self.smaller.least_loss(table)
        else:
            after = self.larger.fit(table, start, tolerance=tolerance).loss(table)
        return max(2 * (before - after), 0.0)


def _log_tail(g: float, first: Array, second: Array) -> float:
    """ln P(G ≥ g), from two generations of simulated G.

    A fit to a sparse table is sparser than the truth, so tables drawn from it give too small a G.
    The second generation shows by how much, and the first is moved up by that (the fast double
    bootstrap). The cube root of G is close to normal, so Student's t gives the tail.
    """
    from scipy.special import stdtr

    rounds = len(first)
    moved = first + max(float(first.mean() - second.mean()), 0.0)
    roots = np.cbrt(moved)
    # G is never taken to vary less than a χ² of its mean, whose cube root has this variance.
    least = 2 / 9 / np.cbrt(max(float(moved.mean()), 1.0))
    spread = math.sqrt(max(float(roots.var(ddof=1)), least) * (1 + 5 / rounds))
    tail = float(stdtr(rounds - 1, (roots.mean() - np.cbrt(g)) / spread))
    reached = np.count_nonzero(moved >= g - 1e-6) / rounds
    return math.log(max(tail, reached, 1e-300))
