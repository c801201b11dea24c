"""The pictures of each kind of result, by their ``--kind``. The first is the default."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from matplotlib.figure import Figure

from posetra.numerics.strengths import Meetings, fit_strengths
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
from posetra.tables.columns import to_numpy
from posetra.tables.result import ResultTables

Draw: TypeAlias = Callable[[ResultTables, Choice], Figure]


def _by_strength(pairs_table: pa.Table) -> list[str]:
    """The labels of a consensus, strongest first by Bradley-Terry.

    Score intervals cannot order them on sparse games, where they mostly show who met whom.
    """
    labels = pc.unique(pa.chunked_array(pairs_table["a"].chunks + pairs_table["b"].chunks))
    a, b = (to_numpy(pc.index_in(pairs_table[end], labels)) for end in "ab")
    wins, total = to_numpy(pairs_table["wins"]), to_numpy(pairs_table["total"])
    meetings = Meetings(a, b, wins / np.maximum(total, 1), total, np.empty((len(total), 0)))
    strengths = fit_strengths(len(labels), [meetings]).parameters
    names: list[str] = labels.take(np.argsort(-strengths.round(9), kind="stable")).to_pylist()
    return names


def _consensus_order(result: ResultTables, choice: Choice) -> Figure:
    return predictions.order(result, choice, ranking=_by_strength(result["pairs"]))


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


def pictures_of(result: ResultTables) -> dict[str, Draw]:
    """The pictures that this result has."""
    pictures = _FIGURES.get(result.kind, {}) | {
        kind: _as_figure(chart) for kind, chart in charts_of(result).items()
    }
    if "shortlist" in result:
        pictures["shortlist"] = shortlists.grid
    return dict(sorted(pictures.items(), key=lambda entry: entry[0] not in _MAIN))


def _as_figure(chart: Callable[[ResultTables, Choice], Drawing]) -> Draw:
    return lambda result, choice: charts.draw(chart(result, choice))
