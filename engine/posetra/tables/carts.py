"""Carts for which suggestions are wanted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from posetra.numerics.arrays import offsets_of
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy


@dataclass(frozen=True)
class NamedCarts:
    """Cart i has the id ``ids[i]``, the customer ``customers[i]``, and the items of basket i."""

    ids: pa.Array
    customers: pa.Array
    """Null for a stranger."""
    baskets: Baskets
    """The items, as positions in ``names``."""
    names: pa.Array
    inputs: tuple[str, ...] = ()
    """The files that were read."""

    @classmethod
    def numbered(cls, baskets: Baskets, names: pa.Array, inputs: tuple[str, ...] = ()) -> Self:
        """Strangers' carts, with the ids 1, 2, …"""
        ids = pa.array(np.arange(1, len(baskets) + 1))
        return cls(ids, pa.nulls(len(baskets), pa.string()), baskets, names, inputs)

    @classmethod
    def of_lists(cls, carts: Sequence[Sequence[str]]) -> Self:
        """Numbered carts from the names of their items."""
        coded = pa.array([item for cart in carts for item in cart], pa.string()).dictionary_encode()
        offsets = offsets_of(np.array([len(cart) for cart in carts], dtype=np.int64))
        baskets = Baskets(offsets, to_numpy(coded.indices), np.ones(len(carts), dtype=np.int64))
        return cls.numbered(baskets, coded.dictionary)

    def __len__(self) -> int:
        return len(self.baskets)
