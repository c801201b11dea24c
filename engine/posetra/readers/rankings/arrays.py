"""Rankings as scikit-learn passes them: ``X``, ``Y``, and a weight or a group for each row."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.errors import InputError
from posetra.readers.rankings.features import typed_feature, usable_features
from posetra.readers.rankings.notices import described
from posetra.readers.rankings.positions import check_positions
from posetra.readers.scan import values
from posetra.readers.scan.containers import column_of
from posetra.readers.source import open_source
from posetra.tables.origin import Origin
from posetra.tables.placings import Placings
from posetra.tables.rankings import Rankings


def rankings_from_arrays(X: object, Y: object) -> Rankings:
    """Features beside positions, with a column of ``Y`` for each label."""
    targets = _whole_table(Y, "Y")
    labels = targets.column_names
    ranks = np.column_stack([values.numbers(targets[name], name) for name in labels])
    notices = check_positions(
        ranks,
        labels,
        if_scores="If Y holds scores, fit on read_rankings(table, scores=COLUMNS) instead.",
        if_unranked="If that means unranked, put NaN in place of {}.",
    )
    typed = {}
    if X is not None:
        table = _whole_table(X, "X")
        if table.num_rows != len(ranks):
            raise InputError(f"X has {table.num_rows} rows and Y has {len(ranks)}. Give as many.")
        typed = {name: typed_feature(table, name, False, "") for name in table.column_names}
    features, empty = usable_features(typed, chosen=True)
    rankings = Rankings(
        tuple(labels),
        placings=Placings.of_ranks(ranks),
        features=features,
        weights=np.ones(len(ranks), dtype=np.int64),
        origin=Origin("X and Y").noting(*notices, *empty),
    )
    return described(rankings, "X and Y", "positions")


def _whole_table(data: object, name: str) -> pa.Table:
    """All the rows, also the empty ones: ``X`` and ``Y`` are joined by position."""
    stream = open_source(as_matrix(data, name)).table(keep_empty_rows=True)
    return stream.collect(stream.columns)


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
