"""The ``interactions``, ``explain`` and ``changes`` commands."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Literal

import typer

import posetra
from posetra.errors import InputError, excerpt
from posetra.numerics.intervals import USUAL_BETA

from . import delivery, loading
from .application import app, command
from .inputs.baskets import BasketInput
from .inputs.rankings import RankingInput
from .inputs.source import Input
from .options import DATA_HELP, Alpha, Counts, Data, MinCount, MinSupport, Output, option


@dataclass(frozen=True)
class Search:
    """The options that the three commands share."""

    min_support: MinSupport = None
    min_count: MinCount = None
    max_size: Annotated[int, option(None, "The most items in a combination.")] = 3
    alpha: Alpha = 0.05
    correction: Annotated[
        Literal["holm", "bonferroni", "fdr", "none"], option(None, "For the number of tests.")
    ] = "holm"
    beta: Annotated[float, option(None, "The β-cut of θ. The default is a 95% interval.")] = (
        USUAL_BETA
    )
    min_effect: Annotated[float, option(None, "Report only θ this far from 0, or further.")] = 0.0
    adjust: Annotated[
        Literal["size"] | None, option(None, "Compare only baskets of like size.")
    ] = None
    by: Annotated[
        str | None,
        option(None, "Compare only baskets that agree in these columns.", metavar="COL"),
    ] = None
    counts: Counts = "auto"


Direct = Annotated[
    bool, option(None, "Mark the findings that hold with the others held fixed.", "--direct")
]
Containing = Annotated[
    list[str] | None, option(None, "Report only combinations with this item.", metavar="ITEM")
]
All = Annotated[bool, option(None, "Report every test, significant or not.", "--all")]


@command(app, "interactions orders.csv --id order --item product --customer household")
def interactions(
    *,
    data: Data = None,
    search: Search,
    direct: Direct = False,
    containing: Containing = None,
    all: All = False,
    reading: Input,
    baskets: BasketInput,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Find items that occur together more, or less, than their smaller combinations explain.

    With `--customer`, only what holds for customers in general is reported. On rankings, the items
    are preferences such as `a>b`. DATA may be a stored run, which `--containing` and
    `--min-effect` narrow without a new search.
    """
    delivery.check(output, [data])
    source = _stored_run(data, output.store, reading, baskets, ranks)
    if source is None:
        source = loading.either(data, reading, baskets, ranks, output.store, by=search.by)
    options = _keywords(search, source, baskets)
    result = posetra.interactions(
        source, containing=containing or (), all=all, direct=direct, **options
    )
    delivery.deliver(result, output)


@command(app, "explain example:titanic class=3rd sex=female survived=yes")
def explain(
    *,
    words: Annotated[
        list[str], typer.Argument(metavar="DATA ITEM...", help=f"{DATA_HELP} Then the items.")
    ],
    search: Search,
    direct: Direct = False,
    reading: Input,
    baskets: BasketInput,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Show one combination's counts, its subsets' results, and why it was or was not reported.

    For order lines it also lists the orders. DATA may be a stored run of `interactions`, which is
    read and not searched again.
    """
    data, items = (None, words) if reading.sql else (words[0], words[1:])
    delivery.check(output, [data])
    source, log = _stored_run(data, output.store, reading, baskets, ranks), None
    if source is None:
        source = loading.either(data, reading, baskets, ranks, output.store, by=search.by)
    elif loading.stored_kind(source.origin.name, output.store) == "transactions":
        log = loading.require_store(output.store).load(source.origin.name)
    options = _keywords(search, source, baskets)
    delivery.deliver(posetra.explain(source, items, log=log, direct=direct, **options), output)


@command(app, "changes orders.csv --id order --item product --between month --customer household")
def changes(
    *,
    data: Data = None,
    between: Annotated[
        str, option(None, "The column of periods or segments to compare.", metavar="COL")
    ],
    search: Search,
    containing: Containing = None,
    all: All = False,
    reading: Input,
    baskets: BasketInput,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Find the interactions whose strength differs between periods or segments.

    `--min-effect` applies to the difference between the highest θ and the lowest.
    """
    delivery.check(output, [data])
    kept = f"{search.by},{between}" if search.by else between
    source = loading.either(data, reading, baskets, ranks, output.store, by=kept)
    options = _keywords(search, source, baskets)
    result = posetra.changes(
        source, between=between, containing=containing or (), all=all, **options
    )
    delivery.deliver(result, output)


def _keywords(search: Search, source: Any, baskets: BasketInput) -> dict[str, Any]:
    """The shared options. ``--customer`` may have given a position, and goes on as the name."""
    customer = baskets.customer
    if customer is not None and isinstance(source, posetra.Transactions):
        customer = source.customer
    return asdict(search) | {"customer": customer}


def _stored_run(
    data: str | None, store: str | None, reading: Input, baskets: BasketInput, ranks: RankingInput
) -> Any:
    """The run of ``interactions`` that DATA names, or None."""
    if loading.stored_kind(data, store) != "interactions":
        return None
    if flags := loading.given_flags(reading, replace(baskets, customer=None), ranks):
        raise InputError(
            f"{excerpt(data)} is a stored run, so {', '.join(flags)} cannot apply. Leave that out."
        )
    return loading.require_store(store).load(str(data))
