"""The ``interactions``, ``explain`` and ``changes`` commands."""

from dataclasses import replace
from typing import Annotated, Any

import typer

import posetra
from posetra.errors import excerpt
from posetra.options.interactions import (
    ChangesOptions,
    ExplainOptions,
    InteractionsOptions,
    SearchOptions,
)

from . import delivery, loading
from .commands import command
from .inputs import BasketInput, Input, RankingInput
from .options import DATA_HELP, Data, Output


@command("interactions orders.csv")
def interactions(
    *,
    data: Data = None,
    search: InteractionsOptions,
    reading: Input,
    baskets: BasketInput,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Find items that occur together more, or less, than their smaller combinations explain.

    Basket size, customers' habits, time and place are held fixed where the data call for it. On
    rankings, the items are preferences such as `a>b`. DATA may be a stored run, which
    `--containing` and `--min-effect` narrow without a new search.
    """
    delivery.check(output, [data])
    source = _stored_run(data, output.store, reading, baskets, ranks)
    if source is None:
        source = loading.either(
            data, reading, baskets, ranks, output.store, **_needed(search, baskets)
        )
    options = _keywords(search, source, baskets)
    result = posetra.interactions(source, **options)
    delivery.deliver(result, output)


@command("explain example:titanic class=3rd sex=female survived=yes")
def explain(
    *,
    words: Annotated[
        list[str], typer.Argument(metavar="DATA ITEM...", help=f"{DATA_HELP} Then the items.")
    ],
    search: ExplainOptions,
    reading: Input,
    baskets: BasketInput,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Show one combination's counts, its subsets' results, and why it was or was not reported.

    For order lines it also lists the orders. DATA may be a stored run of `interactions`, which is
    read and not searched again.
    """
    data, items = loading.data_and_items(words, reading)
    delivery.check(output, [data])
    source, log = _stored_run(data, output.store, reading, baskets, ranks), None
    if source is None:
        source = loading.either(
            data, reading, baskets, ranks, output.store, **_needed(search, baskets)
        )
    elif loading.stored_kind(source.origin.name, output.store) == "transactions":
        log = loading.require_store(output.store).load(source.origin.name)
    options = _keywords(search, source, baskets)
    delivery.deliver(posetra.explain(source, items, log=log, **options), output)


@command("changes orders.csv --between month")
def changes(
    *,
    data: Data = None,
    search: ChangesOptions,
    reading: Input,
    baskets: BasketInput,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Find the interactions whose strength differs between periods or segments.

    `--min-effect` applies to the difference between the highest θ and the lowest.
    """
    delivery.check(output, [data])
    loading.note_unused(baskets, "value")
    needed = _needed(search, baskets, search.between)
    source = loading.either(data, reading, baskets, ranks, output.store, **needed)
    options = _keywords(search, source, baskets)
    result = posetra.changes(source, **options)
    delivery.deliver(result, output)


def _needed(
    search: SearchOptions, baskets: BasketInput, between: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Which columns to read beside the items. Only ``auto`` uses those that nobody named."""
    named = (*search.by, *between)
    loading.note_unused_time(baskets, search.adjust, named)
    return {"by": named, "spare_columns": search.adjust == "auto"}


def _keywords(search: SearchOptions, source: Any, baskets: BasketInput) -> dict[str, Any]:
    """The shared options. ``--customer`` may have given a position, and goes on as the name."""
    customer = baskets.customer
    if customer is not None and isinstance(source, posetra.Transactions):
        customer = source.customer
    return search.keywords() | {"customer": customer}


def _stored_run(
    data: str | None, store: str | None, reading: Input, baskets: BasketInput, ranks: RankingInput
) -> Any:
    """The run of ``interactions`` that DATA names, or None."""
    if loading.stored_kind(data, store) != "interactions":
        return None
    fixed = loading.given(reading, replace(baskets, customer=None), ranks)
    loading.refuse_given(fixed, f"{excerpt(data)} is a stored run", "give the data in its place")
    return loading.require_store(store).load(str(data))
