"""Rankings as scikit-learn passes them: ``X``, ``Y``, and a weight or a group for each row."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.errors import InputError
from posetra.readers.rankings.features import typed_features, without_identifiers
from posetra.readers.rankings.notices import described, position_notices
from posetra.readers.scan import values
from posetra.readers.scan.containers import column_of
from posetra.readers.scan.sources import open_source
from posetra.tables.origin import Origin
from posetra.tables.rankings import Rankings, outcomes_of


def rankings_from_arrays(X: object, Y: object) -> Rankings:
    """Features beside positions, with a column of ``Y`` for each label."""
    targets = open_source(as_matrix(Y, "Y")).sheet()
    table = targets.collect(targets.columns)
    ranks = np.column_stack([values.numbers(table[name], name) for name in targets.columns])
    typed: dict[str, pa.Array] = {}
    if X is not None:
        sheet = open_source(as_matrix(X, "X")).sheet()
        table = sheet.collect(sheet.columns)
        if table.num_rows != len(ranks):
            raise InputError(f"X has {table.num_rows} rows and Y has {len(ranks)}. Give as many.")
        typed = without_identifiers(typed_features(table, sheet.columns, (), ""), chosen=True)[0]
    counts = np.ones(len(ranks), dtype=np.int64)
    rankings = Rankings(tuple(targets.columns), outcomes_of(ranks), pa.table(typed), counts)
    return described(
        replace(rankings, origin=Origin("X and Y", notices=position_notices(ranks))), "positions"
    )


def as_matrix(data: object, name: str) -> object:
    """Nested lists and sparse matrices as a dense array. Other sources pass."""
    if hasattr(data, "toarray"):
        data = data.toarray()
    elif isinstance(data, list | tuple) and not (data and isinstance(data[0], dict)):
        data = np.array(data, dtype=object)
    if isinstance(data, np.ndarray) and (data.ndim != 2 or not data.size):
        raise InputError(f"{name} has shape {data.shape}. Give a matrix with one row an instance.")
    return data


def with_row_values(rankings: Rankings, weights: Any, groups: Any) -> Rankings:
    """The rankings with these weights and groups, where they are given."""

    def column(name: str, given: Any) -> pa.Array:
        if isinstance(given, str) or np.shape(given) != (len(rankings),):
            raise InputError(f"{name} needs one value for each of the {len(rankings):,} rows.")
        return column_of(given)

    if groups is not None:
        rankings = replace(rankings, groups=values.texts(column("groups", groups)))
    if weights is None:
        return rankings
    counts = values.counts(column("sample_weight", weights), "sample_weight")
    if not counts.any():
        raise InputError("sample_weight is 0 for every row. Give some row a weight.")
    return replace(rankings, weights=counts).take(np.flatnonzero(counts))
