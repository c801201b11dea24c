"""The ``decompose`` command."""

import posetra
from posetra import database
from posetra.options.decompose import DecomposeOptions

from . import delivery, loading
from .commands import command
from .inputs import BasketInput, Input
from .options import Data, Output


@command("decompose example:ten-baskets --min-support 0.2")
def decompose(
    *,
    data: Data = None,
    options: DecomposeOptions,
    reading: Input,
    baskets: BasketInput,
    output: Output,
) -> None:
    """Score each frequent basket by the information that it adds to those below it."""
    delivery.check(output, [data, options.edges])
    database.warm_up()
    loading.refuse_levels(baskets)
    loading.note_unused(baskets, "value", "item_table", "item_name", "item_group")
    log = loading.transactions(
        data,
        reading,
        baskets,
        output.store,
        sequences=options.poset == "prefix",
        spare_columns=False,
    )
    delivery.deliver(posetra.decompose(log, **options.keywords()), output)
