"""The options of ``leaderboard`` and ``consensus``."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from posetra.errors import InputError, excerpt
from posetra.options.declaring import Option, Options, between, columns, whole
from posetra.options.shared import Seed, Time
from posetra.remedies import Remedy, flag

_DAYS_IN = {"h": 1 / 24, "d": 1.0, "w": 7.0, "m": 365.25 / 12, "y": 365.25}
_SPAN = re.compile(
    r"\s*(\d+\.?\d*|\.\d+)\s*(h|hours?|d|days?|w|weeks?|m|mo|months?|y|years?)\s*", re.IGNORECASE
)


def days_of(name: str, span: object) -> float:
    """The value of the option ``name``, such as ``90d`` or ``4y``, in days."""
    match = _SPAN.fullmatch(str(span))
    if match and float(match[1]) > 0:
        return float(match[1]) * _DAYS_IN[match[2][0].lower()]
    bare = re.fullmatch(r"[1-9]\d*(\.\d+)?", str(span))
    raise InputError(
        f"{flag(name)} is {excerpt(span)}. Give a span above 0 in hours, days, weeks, months or "
        "years, such as 12h, 90d, 6w, 18m or 4y.",
        *(Remedy(**{name: f"{span}{unit}"}) for unit in "dy" if bare),
    )


def _check_span(name: str, span: object) -> None:
    days_of(name, span)


@dataclass(frozen=True, kw_only=True)
class BoardOptions(Options):
    """What ``leaderboard`` was asked for."""

    alpha: Annotated[
        float, Option("The chance that any statement is false.", between(0, 1, "()"))
    ] = 0.05
    adjust: Annotated[
        Literal["auto", "none"],
        Option("`auto` finds the prompts, judges and home ground that the board must allow for."),
    ] = "auto"
    measure: Annotated[
        Literal["mean", "wins"] | None,
        Option("What to rank by. By default the mean for measurements, and otherwise wins."),
    ] = None
    by: Annotated[tuple[str, ...], columns("Make a board for each value of this column.")] = ()
    covariates: Annotated[
        tuple[str, ...], columns("Numbers that favour the first side, or a side's column.")
    ] = ()
    live: Annotated[bool, Option("Keep the guarantee however often the board is rerun.")] = False
    half_life: Annotated[
        str | None,
        Option("Rank by present form: a game this old counts half.", _check_span, metavar="SPAN"),
    ] = None
    time: Time = None
    per_pair: Annotated[bool, Option("Test each pair on its own: more statements, some false.")] = (
        False
    )
    min_games: Annotated[int, Option("Rank only the labels with this many games.", whole(1))] = 1
    seed: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.live and self.half_life is not None:
            raise InputError(
                f"{flag('live')} guards statements about lasting strengths, and "
                f"{flag('half_life')} is for strengths that change. Give one of them.",
                Remedy(live=None),
                Remedy(half_life=None),
            )


@dataclass(frozen=True, kw_only=True)
class ConsensusOptions(Options):
    """What ``consensus`` was asked for."""

    beta: Annotated[
        float | None, Option("Caution, from 1 (none) to 0. By default 0.1465.", between(0, 1))
    ] = None
    rule: Annotated[
        Literal["dominance", "pairwise"], Option("By score intervals, or pair by pair.")
    ] = "dominance"
    complete: Annotated[bool, Option("State every comparison, sure or not.")] = False
