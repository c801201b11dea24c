"""The rows that a ranker is asked about."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt
from posetra.numerics.arrays import Ids
from posetra.tables.columns import to_numpy, whole
from posetra.tables.origin import Origin


def group_rows(keys: pa.Array) -> tuple[Ids, Ids]:
    """Each row's group, numbered by first appearance, and each group's first row."""
    group = to_numpy(pc.dictionary_encode(keys, null_encoding="encode").indices)
    return group, np.unique(group, return_index=True)[1]


def first_change(column: pa.Array, group: Ids, first: Ids) -> int | None:
    """The first row whose value differs from that of its group's first row."""
    codes = group_rows(column)[0]
    changed = codes != codes[first][group]
    return int(changed.argmax()) if changed.any() else None


@dataclass(frozen=True)
class Queries:
    """Features in the training data's columns and types."""

    features: pa.Table
    rows: int
    ids: pa.Array | None = None
    origin: Origin = field(default_factory=Origin)

    @property
    def names(self) -> pa.Array:
        """What results call each query: its id, or its data row from 0."""
        return pa.array(np.arange(self.rows)) if self.ids is None else self.ids

    def without_padding(self) -> Self:
        """Without the rows that have neither an id nor a feature, as spreadsheets pad files."""
        if self.ids is None or not self.ids.null_count:
            return self
        filled = self.ids.is_valid()
        for column in self.features.columns:
            filled = pc.or_(filled, whole(column).is_valid())
        ids = self._filled_ids().filter(filled)
        features = self.features.filter(filled) if self.features.num_columns else self.features
        return replace(self, features=features, rows=len(ids), ids=ids) if len(ids) else self

    def _filled_ids(self) -> pa.Array:
        """The ids, with ``row N`` for an empty one. N is the data row from 0."""
        numbers = pa.array(np.arange(self.rows)).cast("string")
        return pc.coalesce(self.ids, pc.binary_join_element_wise("row", numbers, " "))

    def one_for_each_id(self) -> Self:
        """Merge the rows of a long form, which repeat an id and its features.

        A row with an empty id is a query of its own, called by its data row from 0.
        """
        if self.ids is None:
            return self
        if self.ids.null_count:
            return replace(self, ids=self._filled_ids()).one_for_each_id()
        group, first = group_rows(self.ids)
        if len(first) == self.rows:
            return self
        for name in self.features.column_names:
            row = first_change(self.features[name].combine_chunks(), group, first)
            if row is not None:
                raise InputError(
                    f"The query id {excerpt(self.ids[row])} comes with two values of "
                    f"{excerpt(name)}, the second in data row {row + 1}. "
                    "Give each query its own id."
                )
        features = self.features.take(first) if self.features.num_columns else self.features
        return replace(self, features=features, rows=len(first), ids=self.ids.take(first))
