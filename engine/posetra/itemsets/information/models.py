"""The two log-linear models of ``information``, and the Newton solver that fits both.

A *table* holds counts: one for each of the 2^n states, or with an outcome one for each class and
each state that occurs. θ lists its terms by size, so a smaller model's θ begins a larger one's.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.linalg.lapack import dpotri

from posetra.itemsets.information.terms import Terms
from posetra.numerics.arrays import Counts, Floats, Ids

PRIOR_PRECISION = 1.0
"""A standard normal prior on each θ above the baseline, for fits that must predict new rows."""

_MOST_STEPS = 300
_LONGEST_STEP = 8.0
"""No θ moves further in one step."""

_FAST = 10
"""The factor by which what is left to gain should fall in one step."""

_DAMPING = 1e-11
"""Added to the unit diagonal of the curvature, which is singular where a margin is empty."""


@dataclass(frozen=True)
class Distribution:
    """A model's parameters, and the log probability that they give each cell of a table."""

    theta: Floats
    log_p: Floats

    def loss(self, table: Floats) -> float:
        """-ln of the table's likelihood."""
        return -float(np.vdot(table, self.log_p))


class Model(ABC):
    """The distributions whose θ is 0 above some size."""

    sizes: Counts
    """The size of each parameter's term."""
    baseline: int
    """The size of the model without any dependence."""
    free_cells: int
    """The number of parameters that would fit any table."""
    complete: bool
    """Whether a table has a cell for every state, so that each parameter is a degree of freedom."""

    @abstractmethod
    def at(self, theta: Floats) -> Distribution:
        """The distribution with these parameters."""

    @abstractmethod
    def totals(self, table: Floats) -> Floats:
        """The rows that share each cell's distribution, in a shape that broadcasts to the table."""

    @abstractmethod
    def margins(self, table: Floats) -> Floats:
        """For each parameter, the rows that it applies to."""

    @abstractmethod
    def curvature(self, expected: Floats) -> Floats:
        """The Hessian of the loss, from a fit's expected counts."""

    @abstractmethod
    def draw(self, fit: Distribution, table: Floats, rng: np.random.Generator) -> Floats:
        """A random table from a fit, with this table's totals."""

    def expected(self, fit: Distribution, table: Floats) -> Floats:
        """A fit's counts for a table of these totals."""
        expected: Floats = np.exp(fit.log_p)
        expected *= self.totals(table)
        return expected

    def least_loss(self, table: Floats) -> float:
        """The loss of the table's own frequencies, which no model can beat."""
        seen = table > 0
        totals = np.broadcast_to(self.totals(table), table.shape)
        return -float(table[seen] @ np.log(table[seen] / totals[seen]))

    def fit(
        self, table: Floats, start: Floats, *, precision: float = 0.0, tolerance: float = 1e-9
    ) -> Distribution:
        """Maximise the likelihood by damped Newton steps, until one gains under ``tolerance`` nats.

        ``start`` is the θ of this model or a smaller one. ``precision`` is that of a normal prior
        around 0 for each θ above the baseline. Without it, an empty margin has no finite best θ,
        and the fit stops when the probabilities are within the tolerance of their limit.
        """
        prior = np.where(self.sizes > self.baseline, precision, 0.0)
        observed = self.margins(table)
        fit = self.at(np.pad(start, (0, len(self.sizes) - len(start))))

        def cost(candidate: Distribution) -> float:
            return candidate.loss(table) + float(prior @ candidate.theta**2) / 2

        now, inverse, promised = cost(fit), None, np.inf
        for _ in range(_MOST_STEPS):
            expected = self.expected(fit, table)
            slope = self.margins(expected) - observed + prior * fit.theta
            # The curvature is the costly part, so the last one serves while it converges fast.
            if inverse is None or slope @ inverse.times(slope) > promised / _FAST:
                inverse = None  # Among 20 items, each of these arrays takes 8 to 30 MB.
                inverse = Inverse(self.curvature(expected), prior)
            del expected
            step = inverse.times(slope)
            promised = float(slope @ step)
            rate = _LONGEST_STEP / max(float(np.abs(step).max()), _LONGEST_STEP)
            trial = self.at(fit.theta - rate * step)
            while (then := cost(trial)) > now - rate * promised / 10:
                if rate * promised < max(tolerance, 1e-14 * now):
                    return fit
                rate /= 2
                trial = self.at(fit.theta - rate * step)
            fit, now = trial, then
            if promised < tolerance:
                break
        return fit


class Joint(Model):
    """ln p(x) = Σ θ(s) over the terms s that the state x holds. The empty term normalises."""

    baseline = 1

    def __init__(self, terms: Terms) -> None:
        self.terms, self.sizes = terms, terms.sizes[1:]
        self.free_cells, self.complete = (1 << terms.items) - 1, True

    def at(self, theta: Floats) -> Distribution:
        log_p = self.terms.state_sums(np.append(0.0, theta))
        log_p -= log_p.max()
        log_p -= np.log(np.exp(log_p).sum())
        return Distribution(theta, log_p)

    def totals(self, table: Floats) -> Floats:
        totals: Floats = table.sum(keepdims=True)
        return totals

    def margins(self, table: Floats) -> Floats:
        return self.terms.margins(table)[1:]

    def curvature(self, expected: Floats) -> Floats:
        joint = self.terms.joint_margins(expected)
        single = joint[0, 1:]
        curvature: Floats = np.outer(single, -single / joint[0, 0])
        curvature += joint[1:, 1:]
        return curvature

    def draw(self, fit: Distribution, table: Floats, rng: np.random.Generator) -> Floats:
        p = np.exp(fit.log_p)
        p /= p.sum()
        return rng.multinomial(int(table.sum()), p).astype(np.float64)


class Conditional(Model):
    """ln p(y | x) / p(first class | x) = Σ θ(s, y) over the terms s that the state x holds.

    This keeps p(x), and the margins of the outcome with every term. A table has the shape
    (classes, ``states``), and θ is the flattened array of shape (terms, classes - 1).
    """

    baseline = 0

    def __init__(self, terms: Terms, states: Ids, classes: int) -> None:
        self.terms, self.states, self.others = terms, states, classes - 1
        self.sizes = np.repeat(terms.sizes, self.others)
        self.free_cells = len(states) * self.others
        self.complete = len(states) == 1 << terms.items

    def at(self, theta: Floats) -> Distribution:
        log_p = np.zeros((self.others + 1, len(self.states)))
        for other, own in enumerate(theta.reshape(-1, self.others).T, start=1):
            log_p[other] = self.terms.state_sums(own)[self.states]
        return Distribution(theta, log_p - np.logaddexp.reduce(log_p))

    def totals(self, table: Floats) -> Floats:
        totals: Floats = table.sum(0)
        return totals

    def margins(self, table: Floats) -> Floats:
        margins = [self.terms.margins(self._on_all_states(row)) for row in table[1:]]
        return np.column_stack(margins).ravel()

    def curvature(self, expected: Floats) -> Floats:
        p = expected[1:] / np.maximum(expected.sum(0), 1e-300)
        blocks = np.empty((len(self.terms), self.others) * 2)
        for a, b in zip(*np.triu_indices(self.others), strict=True):
            covariance = expected[a + 1] * (float(a == b) - p[b])
            joint = self.terms.joint_margins(self._on_all_states(covariance))
            blocks[:, a, :, b] = blocks[:, b, :, a] = joint
        return blocks.reshape(len(self.sizes), -1)

    def draw(self, fit: Distribution, table: Floats, rng: np.random.Generator) -> Floats:
        p = np.exp(fit.log_p)
        rows = table.sum(0).astype(np.int64)
        return rng.multinomial(rows, (p / p.sum(0)).T).T.astype(np.float64)

    def _on_all_states(self, weights: Floats) -> Floats:
        return np.bincount(self.states, weights, 1 << self.terms.items)


class Inverse:
    """The inverse of a curvature plus a prior's precision, as a Cholesky factor.

    The curvature is overwritten.
    """

    def __init__(self, curvature: Floats, prior: Floats | float = 0.0) -> None:
        curvature.flat[:: len(curvature) + 1] += prior
        self._scale = 1 / np.sqrt(np.maximum(curvature.diagonal(), 0.0) + 1e-10)
        curvature *= self._scale
        curvature *= self._scale[:, None]
        damping = _DAMPING
        while True:
            curvature.flat[:: len(curvature) + 1] += damping
            try:
                self._factor = cho_factor(curvature.T, check_finite=False)
            except LinAlgError:
                damping *= 100
            else:
                break

    def times(self, vector: Floats) -> Floats:
        """Its product with a vector."""
        product: Floats = cho_solve(self._factor, vector * self._scale, check_finite=False)
        return product * self._scale

    def diagonal(self) -> Floats:
        """The variances of the parameters."""
        factor, lower = self._factor
        variances: Floats = dpotri(factor, lower=lower)[0].diagonal()
        return variances * self._scale**2
