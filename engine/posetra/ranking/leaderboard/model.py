"""What a board needs from the model behind it, and what it asks the model to promise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.ranking.leaderboard.games import Schedule


@dataclass(frozen=True)
class Promise:
    """The chance of a false statement, and what it covers."""

    alpha: float = 0.05
    per_pair: bool = False
    """It covers each pair on its own, and not the whole board."""
    live: bool = False
    """It covers all looks at a growing board."""
    seed: int = 0


@dataclass(frozen=True)
class Findings:
    """What holds if some units are independent. Matrices are [a, b], over the labels."""

    better: Mask
    """Where a is stated to be better than b."""
    z: Floats
    """The standardised differences."""
    enough: Mask
    """Whether enough units bear on a difference to test it."""
    margin: Floats
    """Half the interval of each strength and then each effect. Infinite where units are too few."""
    needed: Floats
    """How many more games, items or groups would settle a pair, if its gap stayed as it is."""


class Model(Protocol):
    """A fit to the rows of one board."""

    @property
    def schedule(self) -> Schedule:
        """The rows."""

    @property
    def strengths(self) -> Floats:
        """The labels' figures, as the board shows them."""

    @property
    def merit(self) -> Floats:
        """Their order: the highest is best, and those that differ only by rounding are equal."""

    @property
    def effects(self) -> Floats:
        """Those of the covariates, each at its typical size."""

    @property
    def information(self) -> Floats:
        """How much the rows tell of each label."""

    def findings(self, units: Sequence[Ids], tested: Mask, promise: Promise) -> Findings:
        """Test the pairs [a, b] of ``tested``.

        Each of ``units`` numbers the rows' groups, and two rows count as independent only if they
        share no group. Without any, all the rows do.
        """

    def chances(self, a: Ids, b: Ids) -> Floats:
        """The share of the points that each a takes against its b."""

    def plan(self, order: Ids, settled: Mask) -> tuple[Ids, Ids, Floats]:
        """The pairs a, b that most need more data, among labels in the board's ``order``.

        The third array is the share of the doubt that one more game or item would remove.
        """
