"""The ``rank`` commands that give one order for all the rows."""

from dataclasses import replace
from typing import Annotated, Literal

import posetra

from . import delivery, loading
from .application import command, rank
from .inputs.rankings import RankingInput
from .inputs.source import Input
from .options import Complete, Data, Output, option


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
    delivery.check(output, [data])
    if not loading.stored_kind(data, output.store):
        ranks = replace(ranks, features="")
    rankings = loading.rankings(data, reading, ranks, output.store)
    delivery.deliver(posetra.consensus(rankings, beta=beta, rule=rule, complete=complete), output)
