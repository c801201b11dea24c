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
    ranking: Annotated[str | None, column(_RANKINGS, "Text such as `a>b=c`.")] = None
    label: Annotated[str | None, column(_RANKINGS, "Measurements: what was measured.")] = None
    score: Annotated[str | None, column(_RANKINGS, "Measurements: the value.")] = None
    lower_is_better: Annotated[
        bool, option(_RANKINGS, "The lowest score wins.", "--lower-is-better")
    ] = False
    tie_tolerance: Annotated[float, option(_RANKINGS, "Scores this close are tied.")] = 0.0
    winner: Annotated[str | None, column(_RANKINGS, "Pairs: the preferred label.")] = None
    loser: Annotated[str | None, column(_RANKINGS, "Pairs: the other label.")] = None
    features: Annotated[str | None, column(_RANKINGS, "By default, the other columns.")] = None
    nominal: Annotated[
        str | None, column(_RANKINGS, "Features whose numbers stand for categories.")
    ] = None
    groups: Annotated[
        str | None, column(_RANKINGS, "Rows that share this value are held out together.")
    ] = None
    unranked: Annotated[
        Literal["unknown", "last"], option(_RANKINGS, "`last` reads top-t lists.")
    ] = "unknown"
