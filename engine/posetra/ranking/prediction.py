"""A model's predictions as result tables."""

import math
from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import check_range, counted
from posetra.order import intervals
from posetra.order.arrays import Array, blocks
from posetra.ranking.evidence import Evidence, order_of, stated_outcomes
from posetra.ranking.model import Model
from posetra.ranking.training import single_blas
from posetra.runtime import progress, resources
from posetra.tables.columns import floats, to_numpy
from posetra.tables.order_text import describe_orders
from posetra.tables.queries import Queries
from posetra.tables.rankings import pairs
from posetra.tables.result import Result, summary_table

TABLES = ("orders", "scores", "comparisons", "pairs")
_VERDICTS = ("stated", "too_few", "toss_up")


def evidence_blocks(
    model: Model, queries: Queries, complete: bool
) -> Iterator[tuple[slice, Evidence]]:
    """The evidence for all the queries, in blocks of bounded size."""
    path = model.path(queries.rows)
    at_once = min(resources().batch_values // len(model.labels) ** 2, 5_000)
    with progress("Predicting", queries.rows) as advance:
        for rows in blocks(queries.rows, at_once):
            size = rows.stop - rows.start
            yield (
                rows,
                model.evidence(queries.features.slice(rows.start, size), size, path, complete),
            )
            advance(size)


def complete_ranks(model: Model, queries: Queries) -> Array:
    """(queries, labels) positions, with 1 the best."""
    with single_blas():
        return np.vstack([found.ranks() for _, found in evidence_blocks(model, queries, True)])


def predict(model: Model, queries: Queries, beta: float | None, complete: bool) -> Result:
    """The four tables, at the model's β unless another is given."""
    check_range("--beta", beta, 0, 1)
    if beta is not None or complete:
        model = _overruled(model, model.beta if beta is None else float(beta))
    names = queries.names
    with single_blas():
        parts = [
            _tables(model, names[rows], evidence, complete)
            for rows, evidence in evidence_blocks(model, queries, complete)
        ]
    tables = {name: pa.concat_tables([part[name] for part in parts]) for name in TABLES}
    tables["summary"] = summary_table(
        queries=queries.rows,
        completeness=pc.mean(tables["orders"]["completeness"]).as_py(),
        **model.summary,
        complete=complete,
        counts=model.path(queries.rows),
    )
    notices = (*queries.origin.notices, *model.space.notices(queries.features))
    if far := int((to_numpy(tables["orders"]["neighbours"]) == 0).sum()):
        outcome = "its ranking is a guess" if complete else "the ranker abstains there"
        notices += (f"{counted(far, 'query row')} had no training row nearby: {outcome}.",)
    origin = replace(model.origin, inputs=model.origin.inputs + queries.origin.inputs)
    parameters = asdict(model.settings) | {"complete": complete}
    return Result("predict", tables, parameters, origin.noting(*notices))


def _overruled(model: Model, beta: float) -> Model:
    """The model without what it says of its own caution."""
    stale = ("error_bound", "estimated_error_rate", "estimated_completeness")
    kept = {key: value for key, value in model.summary.items() if key not in stale}
    origin = model.origin.without("abstains")
    return replace(model, summary=kept | {"beta": beta, "max_error": None}, origin=origin)


def _too_few(
    model: Model, total: Array, cuts: tuple[Array, Array], lower: Array, upper: Array
) -> Array:
    """The pairs that would stay unstated even if their own total were unanimous, either way."""
    if model.summary["rule"] == "pairwise":
        # A unanimous total gives evidence of total × ln 2 against an even split.
        return total * math.log(2) <= intervals.level_of(model.beta) + intervals.MARGIN
    a, b = pairs(len(model.labels))
    unanimous = intervals.beta_cut(total, total, model.beta)[0]
    a_ahead = lower[:, a] - upper[:, b] + 2 * (unanimous - cuts[0])
    b_ahead = lower[:, b] - upper[:, a] + 2 * (unanimous - (1 - cuts[1]))
    too_few: Array = (total == 0) | ~(np.maximum(a_ahead, b_ahead) > intervals.MARGIN)
    return too_few


def _tables(
    model: Model, names: pa.Array, evidence: Evidence, complete: bool
) -> dict[str, pa.Table]:
    size, labels = len(model.labels), pa.array(model.labels, pa.string())
    cuts = evidence.cuts(model.beta)
    lower, upper = evidence.scores(cuts, model.compared)
    if complete:
        better = order_of(evidence.ranks())
    elif model.summary["rule"] == "dominance":
        better = intervals.dominance(lower, upper)
    else:
        better = evidence.order(model.beta, "pairwise", model.compared)
    stated = stated_outcomes(better) != 0
    shown = np.flatnonzero(model.compared | complete)
    text = describe_orders(better[:, shown[:, None], shown], [model.labels[i] for i in shown])
    above, below = better.sum(1), better.sum(2)
    query, winner, loser = np.nonzero(better)
    first, second = pairs(size)
    too_few = _too_few(model, evidence.total, cuts, lower, upper)

    def each(times: int) -> pa.Array:
        return names.take(np.repeat(np.arange(len(names)), times))

    tables = {
        "orders": {
            "query": names,
            "prediction": pc.if_else(stated.any(1), text, "(abstains)"),
            "completeness": stated.mean(1),
            "neighbours": np.ascontiguousarray(evidence.neighbours, np.int64),
        },
        "scores": {
            "query": each(size),
            "label": labels.take(np.tile(np.arange(size), len(names))),
            "lower": floats(lower.ravel()),
            "upper": floats(upper.ravel()),
            "best_rank": 1 + above.ravel(),
            "worst_rank": size - below.ravel(),
            "could_be_best": above.ravel() == 0,
        },
        "comparisons": {
            "query": names.take(query),
            "better": labels.take(winner),
            "worse": labels.take(loser),
        },
        "pairs": {
            "query": each(len(first)),
            "a": labels.take(np.tile(first, len(names))),
            "b": labels.take(np.tile(second, len(names))),
            "wins": evidence.wins.ravel().astype(np.float64),
            "total": evidence.total.ravel().astype(np.float64),
            "lower": cuts[0].ravel(),
            "upper": cuts[1].ravel(),
            "verdict": pa.array(_VERDICTS).take(np.where(stated, 0, 2 - too_few).ravel()),
        },
    }
    return {name: pa.table(columns) for name, columns in tables.items()}
