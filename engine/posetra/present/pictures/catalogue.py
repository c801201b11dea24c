"""The pictures of each kind of result, by their ``--kind``. The first is the default."""

from collections.abc import Callable
from typing import TypeAlias

from matplotlib.figure import Figure

from posetra.present.charts.catalogue import charts_of
from posetra.present.charts.chart import Choice, Drawing
from posetra.present.pictures import (
    boards,
    charts,
    decompositions,
    evaluations,
    predictions,
    shortlists,
)
from posetra.ranking.consensus import by_strength
from posetra.tables.result import Result

Draw: TypeAlias = Callable[[Result, Choice], Figure]


def _consensus_order(result: Result, choice: Choice) -> Figure:
    return predictions.order(result, choice, ranking=by_strength(result["pairs"]))


_FIGURES: dict[str, dict[str, Draw]] = {
    "compare": {"ranks": evaluations.ranks},
    "consensus": {"order": _consensus_order, "pair": predictions.pair},
    "decompose": {"poset": decompositions.poset},
    "evaluate": {"curves": evaluations.curves},
    "leaderboard": {"overview": boards.overview},
    "predict": {"order": predictions.order, "pair": predictions.pair},
}
"""The pictures that are too wide for a page, and which only ``plot`` draws."""

_MAIN = ("leaderboard", "shortlist", "shortlists")
"""Where a result has one of these, it is the default."""


def pictures_of(result: Result) -> dict[str, Draw]:
    """The pictures that this result has."""
    pictures = _FIGURES.get(result.kind, {}) | {
        kind: _as_figure(chart) for kind, chart in charts_of(result).items()
    }
    if "shortlist" in result:
        pictures["shortlist"] = shortlists.grid
    return dict(sorted(pictures.items(), key=lambda entry: entry[0] not in _MAIN))


def _as_figure(chart: Callable[[Result, Choice], Drawing]) -> Draw:
    return lambda result, choice: charts.draw(chart(result, choice))
