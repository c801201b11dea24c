"""The options that describe rankings."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from posetra.errors import InputError, excerpt
from posetra.options import declaring
from posetra.options.declaring import Option, Options, between
from posetra.options.shared import Time, Transpose
from posetra.remedies import flag

RANKINGS = "Describing rankings"
LAYOUT_OPTIONS = (
    *("ranks", "scores", "ranking", "label", "score", "status", "winner", "loser"),
    *("sides", "outcome", "best", "worst"),
)
"""Those that name the columns of the rankings themselves, and so choose the layout."""

_option = partial(Option, topic=RANKINGS)
_column = partial(declaring.column, topic=RANKINGS)
_columns = partial(declaring.columns, topic=RANKINGS)
_Names = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class RankingOptions(Options):
    """The layout of rankings, and their columns. Games are found from the data if none is given."""

    ranks: Annotated[_Names, _columns("Position columns, as a glob or a list. 1 is best.")] = ()
    scores: Annotated[_Names, _columns("A score column for each label, or for each side.")] = ()
    ranking: Annotated[
        _Names, _columns("Text such as `a>b=c`, or the choices' columns, best first.")
    ] = ()
    separator: Annotated[
        str | None, _option("What divides the labels of a --ranking cell, best first.")
    ] = None
    label: Annotated[_Names, _columns("Measurements: what was measured.")] = ()
    score: Annotated[_Names, _columns("Measurements: the value, or `best` and `worst`.")] = ()
    cutoff: Annotated[
        float | None,
        _option("Measurements: a time limit. A failed run costs ten.", between(0, math.inf, "()")),
    ] = None
    status: Annotated[_Names, _columns("Measurements: a run failed unless this is `ok`.")] = ()
    lower_is_better: Annotated[bool, _option("The lowest score wins.")] = False
    tie_tolerance: Annotated[
        float, _option("Scores this close are tied.", between(0, math.inf, "[)"))
    ] = 0.0
    winner: Annotated[_Names, _columns("Pairs: the preferred label.")] = ()
    loser: Annotated[_Names, _columns("Pairs: the other label.")] = ()
    sides: Annotated[_Names, _columns("Games: the labels that met.")] = ()
    outcome: Annotated[
        _Names, _columns("Games: the winner, its side, or a code such as W, H or 1-0.")
    ] = ()
    outcome_codes: Annotated[
        str | None,
        _option(
            "Games: the codes for a win of the first side, a tie, and a win of the second.",
            metavar="FIRST,TIE,SECOND",
        ),
    ] = None
    best: Annotated[
        _Names, _columns("Games: the best label, or its side as A, B, C or 1, 2, 3.")
    ] = ()
    worst: Annotated[_Names, _columns("Games: the worst, likewise.")] = ()
    features: Annotated[str | None, _column("By default, the other columns.")] = None
    """Unlike the other lists, it tells none (``""``) from not given."""
    nominal: Annotated[_Names, _columns("Features whose numbers stand for categories.")] = ()
    groups: Annotated[
        _Names,
        _columns(
            "Rows that share a value depend on each other. On a board, each column is a unit."
        ),
    ] = ()
    unranked: Annotated[Literal["unknown", "last"], _option("`last` reads top-t lists.")] = (
        "unknown"
    )
    time: Time = None
    transpose: Transpose = None

    @property
    def codes(self) -> tuple[str, ...]:
        """The ``outcome_codes``: the first side's, one or more for a tie, and the second side's."""
        given: Any = self.outcome_codes
        if given is None:
            return ()
        parts = given.split(",") if isinstance(given, str) else given
        codes = tuple("" if part is None else str(part).strip() for part in parts)
        if len(codes) < 3 or not (codes[0] and codes[-1]) or len(set(codes)) < len(codes):
            raise InputError(
                f"{flag('outcome_codes')} is {excerpt(given)}. Give three different codes, such as "
                "W,D,L. Where there are no ties, leave the middle one empty: W,,L."
            )
        return codes


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(RankingOptions):
    """With the columns that each command asks for in its own way."""

    id: Annotated[_Names, _columns("The columns that name an instance.")] = ()
    weight: Annotated[_Names, _columns("How many times each row occurred.")] = ()
    by: Annotated[_Names, _columns("The columns that divide the rows into subgroups.")] = ()
    covariates: Annotated[_Names, _columns("Columns to keep beside the features.")] = ()
