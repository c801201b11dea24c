"""The ``rank`` commands that give one order for all the rows."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

import posetra
from posetra.options.shared import Seed

from . import delivery, loading
from .application import command, rank
from .inputs.rankings import RankingInput
from .inputs.source import Input
from .options import Complete, Data, Output, option


@command(rank, "rank leaderboard votes.csv --sides left,right --outcome winner")
def leaderboard(
    *,
    data: Data = None,
    alpha: Annotated[float, option(None, "The chance that any statement is false.")] = 0.05,
    by: Annotated[
        str | None, option(None, "Make a board for each value of this column.", metavar="COL")
    ] = None,
    covariates: Annotated[
        str | None,
        option(None, "Numbers that favour the first side, or a side's column.", metavar="COL"),
    ] = None,
    per_pair: Annotated[
        bool, option(None, "Test each pair on its own: more statements, some false.", "--per-pair")
    ] = False,
    min_games: Annotated[int, option(None, "Rank only the labels with this many games.")] = 1,
    seed: Seed = 0,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Rank the labels by strength, each with the range of ranks that the games support."""
    source, options = _source(data, reading, ranks, output)
    result = posetra.leaderboard(
        source,
        alpha=alpha,
        by=by,
        covariates=covariates,
        per_pair=per_pair,
        min_games=min_games,
        seed=seed,
        **options,
    )
    delivery.deliver(result, output)


@command(rank, "rank consensus ballots.toi --unranked last")
def consensus(
    *,
    data: Data = None,
    beta: Annotated[
        float | None, option(None, "Caution, from 1 (none) to 0. By default 0.1465.")
    ] = None,
    rule: Annotated[
        Literal["dominance", "pairwise"], option(None, "By score intervals, or pair by pair.")
    ] = "dominance",
    complete: Complete = False,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Find the partial order that all the rankings support together. Features play no part."""
    source, options = _source(data, reading, ranks, output)
    result = posetra.consensus(source, beta=beta, rule=rule, complete=complete, **options)
    delivery.deliver(result, output)


def _source(
    data: str | None, reading: Input, ranks: RankingInput, output: Output
) -> tuple[Any, dict[str, Any]]:
    """DATA, and the keywords that describe it. Stored rankings take ``--groups`` too."""
    delivery.check(output, [data])
    source = loading.source_of(data, reading, output.store, replace(ranks, groups=None))
    return source, {"id": reading.id, "weight": reading.weight, **asdict(ranks)}
