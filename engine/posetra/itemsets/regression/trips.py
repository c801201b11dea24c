"""The arrays that the compiled loops of ``streamed_kernels`` read and fill."""

from typing import NamedTuple, Self

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Offsets


class Trips(NamedTuple):
    """A batch of whole customers. A basket of count n stands for n trips.

    A *run* is a stretch of one customer's baskets that have the same class of size and levels.
    """

    starts: Offsets
    """Where each customer's baskets start."""
    customer: Ids
    counts: Floats
    class_if_held: Ids
    """Each basket's class of size without one of its items, or -1 if that is in no class."""
    run: Ids
    run_starts: Offsets
    """Where each customer's runs start."""
    run_trips: Floats
    run_class: Ids
    run_levels: Ids
    """(runs, attributes): the period, place and so on, numbered on through the attributes."""


class Cells(NamedTuple):
    """Room for one customer: a cell for each run's unmarked baskets, then for each marked one."""

    trials: Floats
    odds: Floats
    chances: Floats
    weights: Floats
    """The variance of each cell's hits."""
    scores: Floats
    """Each cell's hits, less the expected ones."""
    run: Ids
    size_class: Ids
    marks: Ids

    @classmethod
    def room(cls, trips: Trips) -> Self:
        """Enough for any customer of a batch."""
        most = 2 * int(np.diff(trips.starts).max())
        return cls(*np.zeros((5, most)), *np.zeros((3, most), dtype=np.uint32))
