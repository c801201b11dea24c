"""``rank explain``: which features matter, and which training rows stand behind a query."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt, listing
from posetra.numerics.arrays import Floats, Ids, blocks
from posetra.numerics.blas import single_blas
from posetra.ranking.importance import feature_importance
from posetra.ranking.metrics import distances
from posetra.ranking.repeats import as_units
from posetra.ranking.settings import Settings
from posetra.ranking.training import Training
from posetra.remedies import flag
from posetra.result import Result
from posetra.runtime import progress
from posetra.tables.order_text import describe_orders
from posetra.tables.origin import Notice
from posetra.tables.queries import Queries
from posetra.tables.rankings import Rankings, square
from posetra.tables.result import summary_table

ROWS_PER_QUERY = 10
_WEIGHTS_AT_ONCE = 1 << 22


def explain_ranker(
    rankings: Rankings, settings: Settings, queries: Queries | None, query: object
) -> Result:
    """The tables ``features`` and, with queries, ``rows``."""
    if not rankings.features.num_columns:
        raise InputError("These rankings have no features to explain. Try rank consensus.")
    if query is not None:
        queries = _one_query(queries, query)
    rankings = rankings.with_sorted_labels()
    if rankings.ids is None:
        rankings = replace(rankings, ids=pa.array(np.arange(len(rankings))))
    rankings = as_units(rankings)
    origin = rankings.origin
    with single_blas():
        features, facts = feature_importance(rankings, settings)
        tables = {"features": features}
        if queries is not None:
            with progress("Finding the rows behind the queries"):
                training = Training(rankings, settings)
                tables["rows"], notices = _rows_behind(training, queries)
            notices += training.space.notices(queries.features)
            origin = replace(origin, inputs=origin.inputs + queries.origin.inputs)
            origin = origin.noting(*queries.origin.notices, *notices)
    tables["summary"] = summary_table(
        rows=int(rankings.weights.sum()),
        labels=len(rankings.labels),
        features=rankings.features.num_columns,
        queries=0 if queries is None else queries.rows,
        **facts,
    )
    return Result("importance", tables, settings.parameters() | {"query": query}, origin)


def _one_query(queries: Queries | None, query: object) -> Queries:
    if queries is None:
        raise InputError(
            f"{flag('query')} chooses among the rows to explain. Give those too, or leave it out."
        )
    names = queries.names
    position = pc.index(names.cast(pa.string()), str(query)).as_py()
    if position < 0:
        raise InputError(
            f"There is no query {excerpt(query)}. "
            f"Choose one such as {listing(names[:5].to_pylist())}."
        )
    own = slice(position, position + 1)
    return replace(queries, features=queries.features[own], rows=1, ids=names[own])


def _rows_behind(training: Training, queries: Queries) -> tuple[pa.Table, list[Notice]]:
    """Each query's weightiest training rows. A method without neighbours gives the nearest ones."""
    rows, names, parts, notices = training.rows, queries.names, [], {}
    all_points = training.space.points(queries.features, queries.rows)
    for block in blocks(queries.rows, _WEIGHTS_AT_ONCE // len(rows)):
        points = all_points[block]
        closeness, apart = training.closeness(points), distances(points, rows.points, rows.metric)
        if closeness is None:
            notices["nearest_rows"] = (
                f"{training.method} has no neighbours of its own, so these are the nearest rows."
            )
            weights = np.full(apart.shape, np.nan)
            order = np.argsort(apart, axis=1, kind="stable")[:, :ROWS_PER_QUERY]
        else:
            weights = closeness / np.maximum(closeness.sum(1, keepdims=True), 1e-300)
            order = np.lexsort((apart, -weights))[:, :ROWS_PER_QUERY]
            if not weights.any(1).all():
                notices["far_queries"] = "A query with no training row nearby has no rows here."
        query, place = np.nonzero(np.take_along_axis(weights, order, axis=1) != 0)
        row = order[query, place]
        columns = {"query": names[block].take(query)}
        columns |= _training_rows(training, row, weights[query, row], apart[query, row])
        parts.append(pa.table(columns))
    return pa.concat_tables(parts), [Notice(code, text) for code, text in notices.items()]


def _training_rows(
    training: Training, rows: Ids, weight: Floats, apart: Floats
) -> dict[str, pa.Array]:
    own = training.rankings.take(training.order[rows])
    better = square(own.outcomes > 0, own.outcomes < 0, len(own.labels))
    return {
        "training_row": own.ids,
        "weight": pa.array(weight, from_pandas=True),
        "distance": pa.array(apart),
        "ranking": describe_orders(better, list(own.labels)),
    }
