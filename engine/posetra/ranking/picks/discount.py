"""Lowering the expected loss of the labels that the ranker expects to be best.

A mean over similar cases is swayed by a few costly failures. The ranker's chances rest on every
comparison and are steadier, so they are allowed to tip the balance.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from posetra.numerics.arrays import Counts, Floats

_LEAST_MISS = 0.02
"""However sure the ranker is, a list keeps some of its loss."""
_MOST_POWER = 4.0


@dataclass(frozen=True)
class Discount:
    """A list's loss is multiplied by scale × (the chance that it misses the best label)^power."""

    power: float = 0.0
    scale: float = 1.0

    @classmethod
    def fit(cls, expected: Floats, chances: Floats, losses: Floats, weights: Counts) -> Self:
        """From held-out (rows, labels) expected losses, chances of being best, and true losses.

        The power best predicts how each row's loss divides among its labels, by the multinomial
        likelihood with a unit ridge. The scale makes the expected losses add up to the true ones.
        """
        from scipy.optimize import minimize_scalar
        from scipy.special import log_softmax

        usual = float(np.average(losses.mean(1), weights=weights))
        if not usual > 0:
            return cls()
        shares = losses / usual * weights[:, None]
        log_expected = np.log(np.maximum(expected / usual, 1e-6))
        log_miss = np.log(1 + _LEAST_MISS - chances)

        def misfit(power: float) -> float:
            logs = log_softmax(log_expected + power * log_miss, axis=1)
            return float(power**2 / 2 - (shares * logs).sum())

        power = float(minimize_scalar(misfit, bounds=(0, _MOST_POWER), method="bounded").x)
        said = weights @ np.exp(log_expected + power * log_miss).sum(1)
        return cls(power, float(shares.sum() / said))

    def __call__(self, chances: Floats) -> Floats:
        """The factor for lists that hold the best label with these chances."""
        factors: Floats = self.scale * (1 + _LEAST_MISS - chances) ** self.power
        return factors


NO_DISCOUNT = Discount()
