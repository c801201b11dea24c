"""The pictures of each kind of result, by their ``--kind``. The first is the default."""

from collections.abc import Callable
from typing import TypeAlias

from matplotlib.figure import Figure

from posetra.present.pictures import (
    boards,
    changes,
    contrast,
    decompositions,
    evaluations,
    explain,
    importance,
    information,
    interactions,
    network,
    predictions,
    shortlists,
)
from posetra.present.presenter import Choice
from posetra.ranking.consensus import by_strength
from posetra.tables.result import Result

Draw: TypeAlias = Callable[[Result, Choice], Figure]


def _consensus_order(result: Result, choice: Choice) -> Figure:
    return predictions.order(result, choice, ranking=by_strength(result["pairs"]))


_PICTURES: dict[str, dict[str, Draw]] = {
    "changes": {"levels": changes.levels},
    "compare": {"ranks": evaluations.ranks},
    "consensus": {"order": _consensus_order, "pair": predictions.pair},
    "contrast": {"patterns": contrast.patterns},
    "decompose": {"poset": decompositions.poset},
    "evaluate": {"curves": evaluations.curves},
    "explain": {"cells": explain.cells},
    "importance": {"features": importance.features},
    "information": {"levels": information.levels},
    "interactions": {
        "intervals": interactions.intervals,
        "network": network.network,
        "complements": interactions.complements,
        "substitutes": interactions.substitutes,
    },
    "leaderboard": {"leaderboard": boards.leaderboard, "overview": boards.overview},
    "predict": {"order": predictions.order, "pair": predictions.pair},
}


def pictures_of(result: Result) -> dict[str, Draw]:
    """The pictures that this result has."""
    pictures = _PICTURES.get(result.kind, {})
    if "shortlist" in result:
        return {"shortlist": shortlists.grid, **pictures}
    if result.kind == "evaluate" and result["evaluation"].to_pylist()[0].get("hit_rate"):
        return {"shortlists": shortlists.hit_rates, **pictures}
    return pictures
