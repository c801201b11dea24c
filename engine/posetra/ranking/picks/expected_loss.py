"""Calibrating ``expected_loss``: from the risks that order a query's labels to real losses."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from posetra.numerics.arrays import Floats

_POWERS = np.linspace(0.3, 1.2, 19)
_PULL_TO_PROPORTIONAL = 4.0
"""The weight of the penalty (power - 1)², against the log likelihood of the held-out rows."""


@dataclass(frozen=True)
class PowerLaw:
    """y = ``height`` × (x / ``unit``) ^ ``power``, for x ≥ 0. It rises with x."""

    unit: float
    height: float
    power: float

    @classmethod
    def fit(cls, x: Floats, y: Floats, weights: Floats) -> Self:
        """The law whose values add up to those of ``y``. All three arrays have one shape.

        The power has the best Poisson likelihood, which suits losses: most are near 0, and a few
        are large. One made-up point with y = x keeps the height above 0 where no y is.
        """
        shares = weights / weights.sum()
        unit = float((shares * x).sum())
        if not unit > 0:
            return cls(1.0, 1.0, 1.0)
        x, mean = x / unit, max(float((shares * y).sum()), unit / (len(x) + 1))
        # A few large losses say no more about the power than a few rows would.
        y = np.maximum(y / mean, 0)
        counts = shares * y * len(x) / max(float((shares * y**2).sum()), 1.0)
        slope = float((counts * np.log(np.maximum(x, 1e-3))).sum())
        sizes = np.array([(shares * x**power).sum() for power in _POWERS])
        likelihood = _POWERS * slope - counts.sum() * np.log(sizes)
        best = (likelihood - _PULL_TO_PROPORTIONAL * (_POWERS - 1) ** 2).argmax()
        return cls(unit, mean / float(sizes[best]), float(_POWERS[best]))

    def __call__(self, x: Floats) -> Floats:
        """The y for each x."""
        y: Floats = self.height * (x / self.unit) ** self.power
        return y


@dataclass(frozen=True)
class LossScale:
    """Turns risks into expected losses in the score's units, and keeps each query's order.

    The first pick has a law of its own. It is chosen for its low risk, so its risk is low partly by
    luck, and a law for all the labels would be wrong just where it matters most.
    """

    first: PowerLaw
    """From a query's least risk to the loss of its first pick."""
    others: PowerLaw
    """From a label's risk above the least to its loss above the first pick's."""

    @classmethod
    def fit(cls, risks: Floats, losses: Floats, weights: Floats) -> Self:
        """From held-out rows: (rows, labels) risks and real losses, and each row's weight."""
        risks = np.maximum(risks, 0)  # Rounding can leave a mixture of zeros below 0.
        first = risks.argmin(1)[:, None]
        least, lost = (np.take_along_axis(values, first, axis=1) for values in (risks, losses))
        by_cell = np.broadcast_to(weights[:, None], risks.shape)
        return cls(
            first=PowerLaw.fit(least, lost, weights[:, None]),
            others=PowerLaw.fit(risks - least, losses - lost, by_cell),
        )

    def __call__(self, risks: Floats) -> Floats:
        """(queries, labels) expected losses."""
        risks = np.maximum(risks, 0)
        least = risks.min(1, keepdims=True)
        return self.first(least) + self.others(risks - least)
