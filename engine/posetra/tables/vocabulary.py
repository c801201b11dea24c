"""Numbering names, in little more memory than the names themselves take."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.numerics.arrays import Ids
from posetra.tables.columns import to_numpy

_CHUNK_NAMES = 1 << 16


class Vocabulary:
    """Distinct names, each of which has its position as its id."""

    def __init__(self, names: pa.Array | None = None) -> None:
        self._chunks = [pa.array([], pa.string()) if names is None else names]

    def __len__(self) -> int:
        return sum(map(len, self._chunks))

    @property
    def names(self) -> pa.Array:
        """The names in one piece."""
        if len(self._chunks) > 1:
            self._chunks = [pa.concat_arrays(self._chunks)]
        return self._chunks[0]

    def find(self, distinct: pa.Array) -> Ids:
        """The id of each of some distinct names, and -1 for an unknown one.

        Only ``distinct`` is hashed, so a million known names cost no extra memory. A join in DuckDB
        takes twice as long on a shop's vocabulary.
        """
        places = pc.index_in(pa.chunked_array(self._chunks), distinct)
        ids = np.full(len(distinct), -1, dtype=np.int32)
        first = 0
        for chunk in places.chunks:
            ids[to_numpy(chunk.drop_null())] = first + np.flatnonzero(to_numpy(chunk.is_valid()))
            first += len(chunk)
        return ids

    def add(self, distinct: pa.Array) -> Ids:
        """Like ``find``, but unknown names get the next ids."""
        ids = self.find(distinct)
        if len(new := np.flatnonzero(ids < 0)):
            ids[new] = len(self) + np.arange(len(new))
            names = distinct.take(new)
            if len(self._chunks[-1]) < _CHUNK_NAMES:
                names = pa.concat_arrays([self._chunks.pop(), names])
            self._chunks.append(names)
        return ids
