"""The ``rank`` commands that give one order for all the rows."""

from dataclasses import asdict, replace
from typing import Any

import posetra
from posetra.options.boards import BoardOptions, ConsensusOptions

from . import delivery, loading
from .commands import command
from .inputs import Input, RankingInput
from .options import Data, Output


@command("rank leaderboard votes.csv")
def leaderboard(
    *, data: Data = None, asked: BoardOptions, reading: Input, ranks: RankingInput, output: Output
) -> None:
    """Rank the labels by strength, each with the range of ranks that the data support."""
    source, options = _source(data, reading, ranks, output)
    delivery.deliver(posetra.leaderboard(source, **options | asked.keywords()), output)


@command("rank consensus ballots.toi --unranked last")
def consensus(
    *,
    data: Data = None,
    asked: ConsensusOptions,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Find the partial order that all the rankings support together. Features play no part."""
    source, options = _source(data, reading, ranks, output)
    delivery.deliver(posetra.consensus(source, **options | asked.keywords()), output)


def _source(
    data: str | None, reading: Input, ranks: RankingInput, output: Output
) -> tuple[Any, dict[str, Any]]:
    """DATA, and the keywords that describe it. Stored rankings take ``--groups`` too."""
    delivery.check(output, [data])
    source = loading.source_of(data, reading, output.store, replace(ranks, groups=()))
    return source, {"id": reading.id, "weight": reading.weight, **asdict(ranks)}
