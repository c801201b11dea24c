"""The partial order that rankings support together, whatever their features."""

from dataclasses import replace

import pyarrow as pa

from posetra.order import intervals
from posetra.ranking.prediction import predict
from posetra.ranking.settings import Settings
from posetra.ranking.training import fit_model
from posetra.tables.queries import Queries
from posetra.tables.rankings import Rankings
from posetra.tables.result import Result, summary_table


def consensus_of(rankings: Rankings, *, beta: float | None, rule: str, complete: bool) -> Result:
    """LPC for one query, whose neighbours are all the rows."""
    settings = Settings("lpc", beta=intervals.USUAL_BETA if beta is None else beta, rule=rule)
    model = fit_model(replace(rankings, features=pa.table({})), settings)
    result = predict(model, Queries(pa.table({}), 1), None, complete)
    facts = {key: result.summary[key] for key in ("completeness", "rows", "labels", "rule", "beta")}
    tables = {**result, "summary": summary_table(**facts, complete=complete)}
    parameters = {"beta": beta, "rule": rule, "complete": complete}
    return Result("consensus", tables, parameters, result.origin)
