"""The ``suggest`` command."""

from typing import Annotated

import typer

import posetra
from posetra.errors import InputError, excerpt
from posetra.options.suggest import SuggestOptions
from posetra.remedies import Remedy, flag

from . import delivery, loading
from .commands import command
from .inputs import BasketInput, Input
from .options import DATA_HELP, Output


@command('suggest orders.csv gin "tortilla chips" --for 17')
def suggest(
    *,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="DATA [ITEM...]", help=f"{DATA_HELP} Then the cart's items."),
    ] = None,
    wanted: SuggestOptions,
    reading: Input,
    baskets: BasketInput,
    output: Output,
) -> None:
    """Suggest what belongs with a cart, for a known customer or a stranger.

    It learns from the log, and backtests on baskets that it has not seen. With a store, the model
    is kept, and its name can be DATA: then nothing is learned again.
    """
    data, items = loading.data_and_items(words, reading)
    delivery.check(output, [data, wanted.carts])
    if loading.stored_kind(data, output.store) == "suggester":
        fixed = loading.given(reading, baskets)
        loading.refuse_given(fixed, f"{excerpt(data)} is a fitted model", "give the log instead")
        suggester = loading.require_store(output.store).load(str(data))
        delivery.deliver(posetra.suggest(suggester, items, **wanted.keywords()), output)
        return
    from posetra.api.suggest import fit_and_suggest
    from posetra.store.suggesters import WithSuggestions

    if baskets.spark is not None:
        raise InputError(
            f"Suggestions are learned on this machine, so {flag('spark')} cannot apply.",
            Remedy(spark=None),
        )
    loading.note_unused(baskets, "value", "item_group")
    log = loading.transactions(data, reading, baskets, output.store)
    model, result = fit_and_suggest(log, items, wanted)
    delivery.deliver(result, output, WithSuggestions(model, result["suggestions"]))
