"""``Poset``: information decomposition on any finite partial order."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from posetra import limits
from posetra.errors import InputError, LimitError, excerpt
from posetra.itemsets.decompose.lattice import Lattice, closure
from posetra.numerics import mobius
from posetra.numerics.arrays import Floats

Distribution: TypeAlias = ArrayLike | Mapping[Any, float]
Chain: TypeAlias = Iterable[Iterable[Hashable]]


class Poset:
    """A finite partial order with a least element.

    ``edges`` are pairs (below, above), and need not be closed or minimal. A distribution is a
    sequence in the order of ``elements``, or a mapping from them; counts are normalised. Results
    are arrays in that order, and logarithms are natural.

    >>> square = Poset("0ab1", ["0a", "0b", "a1", "b1"])
    >>> square.eta([1, 3, 4, 2]).tolist()
    [1.0, 0.5, 0.6, 0.2]
    """

    def __init__(self, elements: Iterable[Hashable], edges: Iterable[Iterable[Hashable]]) -> None:
        self.elements = tuple(elements)
        self._index = {element: index for index, element in enumerate(self.elements)}
        if len(self._index) < len(self.elements):
            raise InputError("An element is listed twice. List each once.")
        if len(self.elements) > limits.POSET_NODES:
            raise LimitError(f"A poset may have {limits.POSET_NODES:,} elements. Use fewer.")
        ends = [self._positions(edge) for edge in edges]
        if any(len(edge) != 2 for edge in ends):
            raise InputError("An edge is not a pair. Give each as (below, above).")
        below, above = np.array(ends, dtype=np.int64).reshape(-1, 2).T
        self._lattice = Lattice(len(self), *closure(below, above, list(self.elements)))
        least = self._lattice.least()
        if least is None:
            raise InputError("The poset has no least element. Add one below the minimal elements.")
        self._bottom = least

    @classmethod
    def from_order(cls, elements: Iterable[Any], at_most: Callable[[Any, Any], bool]) -> Self:
        """The elements under a test of a ≤ b, such as ``lambda a, b: b % a == 0``."""
        elements = list(elements)
        return cls(
            elements, [pair for pair in itertools.permutations(elements, 2) if at_most(*pair)]
        )

    def __len__(self) -> int:
        return len(self.elements)

    def __repr__(self) -> str:
        return f"<Poset: {len(self):,} elements above {self.bottom!r}>"

    @property
    def bottom(self) -> Hashable:
        """The least element, ⊥."""
        return self.elements[self._bottom]

    @property
    def edges(self) -> list[tuple[Hashable, Hashable]]:
        """The Hasse diagram, as pairs (below, above)."""
        hasse, names = self._lattice.hasse, self.elements
        return [(names[a], names[b]) for a, b in zip(hasse.below, hasse.above, strict=True)]

    def eta(self, p: Distribution) -> Floats:
        """η(x) = Σ p(s) over s ≥ x."""
        return self._lattice.eta(self._mass(p))

    def theta(self, p: Distribution) -> Floats:
        """The θ for which ln p(x) = Σ θ(s) over s ≤ x. Zeros in p make it infinite or NaN."""
        return self._lattice.theta(self._mass(p))

    def scores(self, p: Distribution) -> Floats:
        """For each x, KL(p ‖ r), where r has θ(x) = 0 and every other η of p."""
        return self._lattice.scores(self._mass(p))

    def mixed(self, p: Distribution, q: Distribution, theta_from_q: Iterable[Hashable]) -> Floats:
        """The distribution r with q's θ on these elements and p's η on the rest.

        It splits the divergence: KL(p ‖ q) = KL(p ‖ r) + KL(r ‖ q). q must be positive.
        """
        if len(self) > limits.MIXED_ELEMENTS:
            raise LimitError(
                f"The mixed distribution is limited to {limits.MIXED_ELEMENTS:,} elements, and "
                f"this poset has {len(self):,}. Use fewer, or `scores` for single elements."
            )
        p, q = self._probabilities(p), self._probabilities(q)
        if not q.all():
            raise InputError("q has a zero, where its θ is not finite. Give a positive q.")
        from_q = np.zeros(len(self), dtype=bool)
        from_q[self._positions(theta_from_q)] = True
        if from_q[self._bottom]:
            raise InputError("θ of the least element only normalises. Leave it out of the set.")
        at_least = np.eye(len(self), dtype=bool)
        at_least[self._lattice.above, self._lattice.below] = True
        return mobius.mix(at_least, p, q, from_q) if from_q.any() else p

    def split_kl(self, p: Distribution, q: Distribution, chain: Chain) -> Floats:
        """Terms that sum to KL(p ‖ q): one for each set of a growing chain.

        Each is the divergence between successive mixed distributions. If the last set leaves
        elements other than ⊥ out, a final term holds the rest.
        """
        sets = [set(step) for step in chain]
        if any(not small <= large for small, large in itertools.pairwise(sets)):
            raise InputError("The chain does not grow. Make each set hold the one before it.")
        if not sets or len(sets[-1]) < len(self) - 1:
            sets.append(set(self.elements) - {self.bottom})
        stops = [self._probabilities(p), *(self.mixed(p, q, step) for step in sets)]
        return np.array([mobius.kl_divergence(*step) for step in itertools.pairwise(stops)])

    def split_entropy(self, p: Distribution, chain: Chain) -> Floats:
        """Terms that sum to ln|S| - H(p): ``split_kl`` against the uniform distribution."""
        return self.split_kl(p, np.ones(len(self)), chain)

    def split_information(
        self, joint: Iterable[Distribution] | Mapping[Any, Distribution], chain: Chain
    ) -> Floats:
        """Terms that sum to the mutual information between the element and an outcome.

        ``joint`` holds, for each outcome y, the counts or probabilities p(x, y) of the elements.
        The terms are the mean over y of ``split_kl`` of p(·|y) against p, which must be positive.

        >>> square = Poset("0ab1", ["0a", "0b", "a1", "b1"])
        >>> square.split_information([[1, 0, 0, 1], [0, 1, 1, 0]], [["1"]]).round(3).tolist()
        [0.693, 0.0]
        """
        rows = joint.values() if isinstance(joint, Mapping) else joint
        masses = [self._mass(row) for row in rows]
        if not masses or not (p := np.sum(masses, axis=0)).all():
            raise InputError(
                "An element has no mass under any outcome, so its θ is not finite. "
                "Leave it out of the poset, or add a small count to it."
            )
        steps = [list(step) for step in chain]
        terms = [mass.sum() * self.split_kl(mass, p, steps) for mass in masses]
        split: Floats = np.sum(terms, axis=0) / p.sum()
        return split

    def _positions(self, elements: Iterable[Hashable]) -> list[int]:
        try:
            return [self._index[element] for element in elements]
        except KeyError as error:
            name = excerpt(error.args[0])
            raise InputError(f"{name} is not an element. Add it, or correct its name.") from None

    def _mass(self, p: Distribution) -> Floats:
        series: Any = p
        if hasattr(p, "iloc") and type(series.index).__name__ != "RangeIndex":
            p = series.to_dict()
        if isinstance(p, Mapping):
            mass = np.zeros(len(self))
            mass[self._positions(p)] = list(p.values())
        else:
            mass = np.asarray(p, dtype=np.float64)
        if mass.shape != (len(self),) or not (mass >= 0).all() or not 0 < mass.sum() < np.inf:
            raise InputError(
                f"This is not a distribution on the poset. Give {len(self)} finite numbers, "
                "none negative and not all zero."
            )
        return mass

    def _probabilities(self, p: Distribution) -> Floats:
        mass = self._mass(p)
        return mass / float(mass.sum())
