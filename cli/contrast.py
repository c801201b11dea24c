"""The ``contrast`` command."""

from dataclasses import asdict
from typing import Annotated, Literal

import posetra
from posetra.options.shared import Alpha, Seed

from . import delivery, loading
from .application import app, command
from .inputs.baskets import BasketInput, Outcome
from .inputs.source import Input
from .options import Data, Output, option


@command(app, "contrast example:titanic --target survived --positive yes")
def contrast(
    *,
    data: Data = None,
    outcome: Outcome,
    positive: Annotated[
        str | None, option(None, "The class to contrast with the rest. By default 1, true or yes.")
    ] = None,
    method: Annotated[
        Literal["lamp", "westfall-young"], option(None, "Westfall-Young is slower, and finds more.")
    ] = "lamp",
    alternative: Annotated[
        Literal["two-sided", "greater", "less"],
        option(None, "`greater` finds only what goes with the positive class."),
    ] = "two-sided",
    permutations: Annotated[int, option(None, "For Westfall-Young.")] = 1000,
    alpha: Alpha = 0.05,
    max_size: Annotated[
        int | None, option(None, "Bound the search: test all itemsets of up to this many items.")
    ] = None,
    by: Annotated[
        str | None,
        option(None, "Compare only baskets that agree in these columns.", metavar="COL"),
    ] = None,
    adjust: Annotated[
        Literal["size"] | None, option(None, "Compare only baskets of the same size.")
    ] = None,
    seed: Seed = 0,
    reading: Input,
    baskets: BasketInput,
    output: Output,
) -> None:
    """Find the combinations of items that go with an outcome, with false discoveries controlled."""
    delivery.check(output, [data, outcome.target_file])
    result = posetra.contrast(
        loading.transactions(
            data,
            reading,
            baskets,
            output.store,
            by=tuple(by.split(",")) if by else (),
            **asdict(outcome),
        ),
        target=outcome.target if loading.stored_kind(data, output.store) else None,
        positive=positive,
        method=method,
        alternative=alternative,
        permutations=permutations,
        alpha=alpha,
        max_size=max_size,
        by=by,
        adjust=adjust,
        seed=seed,
    )
    delivery.deliver(result, output)
