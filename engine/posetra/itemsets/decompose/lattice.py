"""A finite poset on the nodes 0, 1, …, with the sums over it that SQL defines."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from posetra import database, limits
from posetra.errors import InputError, LimitError, excerpt
from posetra.numerics import mobius
from posetra.numerics.arrays import Floats, Ids
from posetra.remedies import flag
from posetra.runtime import resources
from posetra.tables.columns import to_numpy

_BYTES_PER_PAIR = 64
"""What a comparable pair takes while the Möbius function is computed."""


class Lattice:
    """Built from every pair of the strict order. The sums take node masses of any total."""

    def __init__(self, size: int, below: Ids, above: Ids) -> None:
        self.size, self.below, self.above = size, below, above

    @cached_property
    def _inverse(self) -> tuple[mobius.Incidence, mobius.Incidence]:
        found = mobius.invert(self.size, self.below, self.above)
        if np.abs(found[0].value).max() >= 2**53:
            raise LimitError(
                "This poset's Möbius function passes 2^53, beyond exact arithmetic. Use fewer "
                f"elements, for example with a higher {flag('min_count')}."
            )
        return found

    @property
    def hasse(self) -> mobius.Incidence:
        """The covering pairs."""
        return self._inverse[1]

    def least(self) -> int | None:
        """The node below all others, if there is one."""
        under = np.bincount(self.below, minlength=self.size)
        return int(under.argmax()) if self.size and under.max() == self.size - 1 else None

    def eta(self, mass: Floats) -> Floats:
        """η(x) = Σ p(s) over s ≥ x."""
        relation = pa.table({"below": self.below, "above": self.above})
        return to_numpy(
            database.run("poset/eta", {"nodes": _nodes(mass), "relation": relation})["eta"]
        )

    def theta(self, mass: Floats) -> Floats:
        """θ(x) = Σ μ(s, x) ln p(s)."""
        mu = self._inverse[0]
        table = pa.table({"below": mu.below, "above": mu.above, "mu": mu.value})
        return to_numpy(
            database.run("poset/theta", {"nodes": _nodes(mass), "mobius": table})["theta"]
        )

    def scores(self, mass: Floats) -> Floats:
        """KL(p ‖ r) for each x, where r has θ(x) = 0 and every other η of p. The bottom gets 0."""
        scores: Floats = mobius.divergences(self._inverse[0], mass.astype(np.float64)) / mass.sum()
        return scores


def _nodes(mass: Floats) -> pa.Table:
    return pa.table({"node": np.arange(len(mass)), "mass": mass.astype(np.float64)})


def order_pairs(query: str, **tables: pa.Table) -> tuple[Ids, Ids]:
    """The pairs (below, above) that a query in ``sql/`` gives, within the limit."""
    most = limits.POSET_PAIRS
    if resources().memory_limit:
        most = min(most, resources().working_bytes // _BYTES_PER_PAIR)
    found = database.run(f"poset/{query}", tables, most=most + 1)
    if most < found.num_rows <= limits.POSET_PAIRS:
        raise LimitError(
            f"The poset has more than {most:,} comparable pairs, which do not fit in "
            f"{flag('memory_limit')}. Raise it, or use fewer elements with a higher "
            f"{flag('min_count')}."
        )
    if found.num_rows > limits.POSET_PAIRS:
        raise LimitError(
            f"The poset has more than the limit of {limits.POSET_PAIRS:,} comparable pairs. Use "
            f"fewer elements, for example with a higher {flag('min_count')}."
        )
    return to_numpy(found["below"]).astype(np.int32), to_numpy(found["above"]).astype(np.int32)


def closure(below: Ids, above: Ids, names: list[object]) -> tuple[Ids, Ids]:
    """The strict order that edges generate. An edge from an element to itself says nothing."""
    edges = pa.table({"below": below[below != above], "above": above[below != above]})
    below, above = order_pairs("reachable", edges=edges)
    if (below == above).any():
        raise InputError(
            f"The edges form a cycle through {excerpt(names[below[below == above].min()])}. "
            "A partial order has none: remove an edge."
        )
    return below, above
