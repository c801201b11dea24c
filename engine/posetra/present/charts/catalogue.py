"""The charts of each kind of result, by their ``--kind``. The first is the main one."""

from collections.abc import Callable
from typing import TypeAlias

from posetra.present.charts import boards, interactions, itemsets, rankers, suggest, variables
from posetra.present.charts.chart import Choice, Drawing
from posetra.tables.result import ResultTables

Charts: TypeAlias = dict[str, Callable[[ResultTables, Choice], Drawing]]

_CHARTS: dict[str, Charts] = {
    "changes": {"levels": itemsets.changes},
    "compare": {"averages": rankers.average_ranks},
    "consensus": {"places": rankers.places},
    "contrast": {"patterns": itemsets.patterns},
    "decompose": {"scores": itemsets.scores},
    "evaluate": {"statements": rankers.statements},
    "explain": {"cells": itemsets.cells, "ladder": itemsets.ladder},
    "importance": {"features": rankers.features},
    "information": {"levels": itemsets.orders},
    "interactions": {
        "intervals": interactions.intervals,
        "network": interactions.network,
        "complements": interactions.complements,
        "substitutes": interactions.substitutes,
    },
    "leaderboard": {"leaderboard": boards.leaderboard},
    "predict": {"places": rankers.places},
    "suggest": {"backtest": suggest.backtest, "calibration": suggest.calibration},
    "variables": {"network": variables.network, "strengths": variables.strengths},
}


def charts_of(result: ResultTables) -> Charts:
    """The charts that this result has."""
    charts = _CHARTS.get(result.kind, {})
    if result.kind == "predict" and "shortlist" in result:
        return {"chances": rankers.chances, **charts}
    if result.kind == "evaluate" and _has_hit_rates(result):
        return {"shortlists": rankers.hit_rates, **charts}
    return charts


def _has_hit_rates(result: ResultTables) -> bool:
    return result["evaluation"].to_pylist()[0].get("hit_rate") is not None
