"""A model's predictions as result tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import check_range, counted
from posetra.numerics.arrays import Counts, blocks
from posetra.numerics.blas import single_blas
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.model import Model
from posetra.ranking.verdicts import TABLES, Judgement, overruled_notices
from posetra.result import Result
from posetra.runtime import progress, resources, using
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.queries import Queries
from posetra.tables.result import summary_table

_MOST_PAIRS_AT_FIRST = 3_000_000
"""Queries × pairs. With more, the two tables of pairs are built only when they are asked for."""


def evidence_blocks(
    model: Model, queries: Queries, complete: bool
) -> Iterator[tuple[slice, PairEvidence]]:
    """The evidence for all the queries, in blocks of bounded size."""
    path = model.path(queries.rows)
    at_once = min(resources().batch_values // len(model.labels) ** 2, 5_000)
    with progress("Predicting", queries.rows) as advance:
        for rows in blocks(queries.rows, at_once):
            size = rows.stop - rows.start
            features = queries.features.slice(rows.start, size)
            yield rows, model.evidence(features, size, path, complete)
            advance(size)


def complete_ranks(model: Model, queries: Queries) -> Counts:
    """(queries, labels) positions, with 1 the best."""
    with single_blas():
        return np.vstack([found.ranks() for _, found in evidence_blocks(model, queries, True)])


def predict(model: Model, queries: Queries, beta: float | None, complete: bool) -> Result:
    """The four tables, at the model's β unless another is given."""
    check_range("beta", beta, 0, 1)
    if beta is not None or complete:
        model = _at_beta(model, model.beta if beta is None else float(beta))
    huge = queries.rows * len(model.labels) ** 2 // 2 > _MOST_PAIRS_AT_FIRST
    built, overruled = _tables(model, queries, complete, TABLES[:2] if huge else TABLES)
    now = resources()

    def later(name: str) -> pa.Table:
        with using(now.threads, now.memory_limit):
            return _tables(model, queries, complete, [name])[0][name]

    tables: dict[str, Any] = {name: built.get(name, partial(later, name)) for name in TABLES}
    tables["summary"] = summary_table(
        queries=queries.rows,
        completeness=pc.mean(tables["orders"]["completeness"]).as_py(),
        **model.summary,
        complete=complete,
        counts=model.path(queries.rows),
    )
    notices = [*queries.origin.notices, *model.space.notices(queries.features)]
    notices += overruled_notices(overruled)
    if far := int((to_numpy(tables["orders"]["neighbours"]) == 0).sum()):
        outcome = "its ranking is a guess" if complete else "the ranker abstains there"
        text = f"{counted(far, 'query row')} had no training row nearby: {outcome}."
        notices.append(Notice("far_queries", text))
    origin = replace(model.origin, inputs=model.origin.inputs + queries.origin.inputs)
    parameters = model.settings.parameters() | {"complete": complete}
    return Result("predict", tables, parameters, origin.noting(*notices))


def _tables(
    model: Model, queries: Queries, complete: bool, wanted: Sequence[str]
) -> tuple[dict[str, pa.Table], int]:
    """The wanted tables, and how many pairs are stated against their own interval."""
    names, parts, overruled = queries.names, [], 0
    with single_blas():
        for rows, evidence in evidence_blocks(model, queries, complete):
            judgement = Judgement(
                evidence,
                model.labels,
                names[rows],
                compared=model.compared,
                beta=model.beta,
                rule=model.summary["rule"],
                complete=complete,
            )
            parts.append(judgement.tables(wanted))
            overruled += judgement.overruled
    return {name: pa.concat_tables([part[name] for part in parts]) for name in wanted}, overruled


def _at_beta(model: Model, beta: float) -> Model:
    """The model at another β, without the estimates and notices that held for its own."""
    stale = ("error_bound", "estimated_error_rate", "estimated_completeness")
    kept = {key: value for key, value in model.summary.items() if key not in stale}
    origin = model.origin.without("abstains", "error_unchecked")
    return replace(model, summary=kept | {"beta": beta, "max_error": None}, origin=origin)
