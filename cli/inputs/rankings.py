"""The options that describe rankings."""

from dataclasses import dataclass
from typing import Annotated, Literal

from ..options import column, option

_RANKINGS = "Describing rankings"


@dataclass(frozen=True)
class RankingInput:
    """The layout of rankings."""

    ranks: Annotated[
        str | None, column(_RANKINGS, "Position columns, as a glob or a comma list. 1 is best.")
    ] = None
    scores: Annotated[
        str | None, column(_RANKINGS, "A score column for each label, or for each of --sides.")
    ] = None
    ranking: Annotated[
        str | None, column(_RANKINGS, "Text such as `a>b=c`, or the choices' columns, best first.")
    ] = None
    separator: Annotated[
        str | None, option(_RANKINGS, "What divides the labels of a --ranking cell, best first.")
    ] = None
    label: Annotated[str | None, column(_RANKINGS, "Measurements: what was measured.")] = None
    score: Annotated[str | None, column(_RANKINGS, "Measurements: the value.")] = None
    cutoff: Annotated[
        float | None, option(_RANKINGS, "Measurements: a time limit. A failed run costs ten.")
    ] = None
    status: Annotated[
        str | None, column(_RANKINGS, "Measurements: a run failed unless this is `ok`.")
    ] = None
    lower_is_better: Annotated[
        bool, option(_RANKINGS, "The lowest score wins.", "--lower-is-better")
    ] = False
    tie_tolerance: Annotated[float, option(_RANKINGS, "Scores this close are tied.")] = 0.0
    winner: Annotated[str | None, column(_RANKINGS, "Pairs: the preferred label.")] = None
    loser: Annotated[str | None, column(_RANKINGS, "Pairs: the other label.")] = None
    sides: Annotated[str | None, column(_RANKINGS, "Games: the labels that met.")] = None
    outcome: Annotated[
        str | None, column(_RANKINGS, "Games: the winner, its column's name, or `tie`.")
    ] = None
    best: Annotated[
        str | None, column(_RANKINGS, "Games: the best label, or its side as A, B, C or 1, 2, 3.")
    ] = None
    worst: Annotated[str | None, column(_RANKINGS, "Games: the worst, likewise.")] = None
    features: Annotated[str | None, column(_RANKINGS, "By default, the other columns.")] = None
    feature_file: Annotated[
        list[str] | None,
        option(_RANKINGS, "More columns for each --id. May be repeated.", metavar="FILE"),
    ] = None
    nominal: Annotated[
        str | None, column(_RANKINGS, "Features whose numbers stand for categories.")
    ] = None
    groups: Annotated[
        str | None, column(_RANKINGS, "Rows that share this value depend on each other.")
    ] = None
    unranked: Annotated[
        Literal["unknown", "last"], option(_RANKINGS, "`last` reads top-t lists.")
    ] = "unknown"
