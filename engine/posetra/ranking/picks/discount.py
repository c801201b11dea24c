"""Lowering the risk of the labels that the ranker expects to be best.

A mean over similar cases is swayed by a few costly failures. The ranker's chances rest on every
comparison and are steadier, so they are allowed to tip the balance.
"""

from dataclasses import dataclass

from posetra.numerics.arrays import Floats

_LEAST_MISS = 0.02
"""However sure the ranker is, a list keeps some of its loss."""


@dataclass(frozen=True)
class Discount:
    """A list's loss is multiplied by scale × (the chance that it misses the best label)^power."""

    power: float = 0.0
    scale: float = 1.0
    """Other than 1 only in stored models that have no ``LossScale``."""

    def __call__(self, chances: Floats) -> Floats:
        """The factor for lists that hold the best label with these chances."""
        factors: Floats = self.scale * (1 + _LEAST_MISS - chances) ** self.power
        return factors


NO_DISCOUNT = Discount()
