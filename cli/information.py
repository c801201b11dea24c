"""The ``information`` command."""

from dataclasses import asdict
from typing import Annotated

import typer

import posetra
from posetra.options.baskets import OutcomeOptions
from posetra.options.information import InformationOptions

from . import delivery, loading
from .commands import command
from .inputs import BasketInput, Input
from .options import DATA_HELP, Output

_WORDS = f"{DATA_HELP} Then up to 20 items. By default, the ten commonest."


@command("information example:titanic --target survived")
def information(
    *,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="DATA [ITEM...]", help=_WORDS)
    ] = None,
    options: InformationOptions,
    outcome: OutcomeOptions,
    reading: Input,
    baskets: BasketInput,
    output: Output,
) -> None:
    """Say how much of the dependence among a few items lies in pairs, in triples, and beyond.

    With --target, split what the items say about an outcome instead.
    """
    from posetra.itemsets.information.states import check_item_count

    data, items = loading.data_and_items(words, reading)
    check_item_count(len(items))
    delivery.check(output, [data, outcome.target_file])
    loading.refuse_levels(baskets)
    loading.note_unused(baskets, "value", "item_table", "item_name", "item_group")
    log = loading.transactions(data, reading, baskets, output.store, **asdict(outcome))
    target = outcome.target
    if outcome.target_file or (target and not loading.stored_kind(data, output.store)):
        target = log.target
    result = posetra.information(log, items, target=target, **options.keywords())
    delivery.deliver(result, output)
