"""The edges of a graph that gives an order."""

from dataclasses import dataclass

from posetra.numerics.arrays import Ids


@dataclass(frozen=True)
class Edges:
    """Pairs of positions in ``names``."""

    names: list[str]
    below: Ids
    above: Ids
    inputs: tuple[str, ...]
