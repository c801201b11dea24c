"""The test of one order: G between two nested models, against χ² or against simulated tables."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from posetra.itemsets.information.models import PRIOR_PRECISION, Model
from posetra.numerics.arrays import Floats
from posetra.numerics.pvalues import chi2_log_tail
from posetra.runtime import parallel, progress

_TOLERATED_BIAS = 0.02
"""How far the mean of G may lie from that of χ², in standard deviations."""

_ROUNDS, _MOST_ROUNDS = 8, 64
_CLEAR_BELOW, _CLEAR_ABOVE = 1e-3, 0.5
"""The simulation stops after any ``_ROUNDS`` that leave p outside these."""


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

    def judge(self, table: Floats, null: Floats, g: float, rng: np.random.Generator) -> Verdict:
        """Test the smaller model, whose best θ is ``null``, by the observed ``g``."""
        if g == 0:
            return Verdict(0.0, 0)
        free = self.smaller.free_cells if self.larger is None else len(self.larger.sizes)
        degrees = max(free - len(self.smaller.sizes), 1)
        # Williams's term estimates how much small expected counts raise the mean of G.
        expected = self.smaller.expected(self.smaller.at(null), table)
        bias = (1 / np.maximum(expected, 1e-100)).sum() / 6
        del expected
        if self.smaller.complete and bias <= _TOLERATED_BIAS * math.sqrt(2 * degrees):
            return Verdict(float(chi2_log_tail(np.array([g]), degrees)[0]), 0)

        source = self.smaller.fit(
            table, np.zeros(0), precision=PRIOR_PRECISION, tolerance=1e-3
        ).theta
        rounds: list[Floats] = []
        p = 1.0
        with progress("Simulating tables") as advance:
            while len(rounds) < _MOST_ROUNDS and (not rounds or _CLEAR_BELOW < p < _CLEAR_ABOVE):
                for pair in parallel(partial(self._round, table, source), rng.spawn(_ROUNDS)):
                    rounds.append(pair)
                    advance(2)
                p = _tail(g, *np.transpose(rounds))
        return Verdict(math.log(p), 2 * len(rounds))

    def _round(self, table: Floats, theta: Floats, rng: np.random.Generator) -> Floats:
        """G in a table drawn at θ, and in a table drawn from that table's fit."""
        tolerance = 0.01 * math.sqrt(len((self.larger or self.smaller).sizes))
        model = self.smaller
        drawn = model.draw(model.at(theta), table, rng)
        theta = model.fit(drawn, theta, precision=PRIOR_PRECISION, tolerance=tolerance).theta
        first = self._g(drawn, theta, tolerance)
        drawn = model.draw(model.at(theta), table, rng)
        return np.array([first, self._g(drawn, theta, tolerance)])

    def _g(self, table: Floats, start: Floats, tolerance: float) -> float:
        before = self.smaller.fit(table, start, tolerance=tolerance).loss(table)
        if self.larger is None:
            after = self.smaller.least_loss(table)
        else:
            after = self.larger.fit(table, start, tolerance=tolerance).loss(table)
        return max(2 * (before - after), 0.0)


def _tail(g: float, first: Floats, second: Floats) -> float:
    """P(G ≥ g), from two generations of simulated G.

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
    # The centre, twice one mean less another, has five times the variance of a mean.
    spread = math.sqrt(max(float(roots.var(ddof=1)), least) * (1 + 5 / rounds))
    tail = float(stdtr(rounds - 1, (roots.mean() - np.cbrt(g)) / spread))
    return max(tail, float(np.mean(moved >= g - 1e-6)), 1e-300)
