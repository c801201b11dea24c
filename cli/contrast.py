"""The ``contrast`` command."""

from dataclasses import asdict

import posetra
from posetra.options.baskets import OutcomeOptions
from posetra.options.contrast import ContrastOptions

from . import delivery, loading
from .commands import command
from .inputs import BasketInput, Input
from .options import Data, Output


@command("contrast example:titanic --target survived --positive yes")
def contrast(
    *,
    data: Data = None,
    outcome: OutcomeOptions,
    options: ContrastOptions,
    reading: Input,
    baskets: BasketInput,
    output: Output,
) -> None:
    """Find the combinations of items that go with an outcome, with false discoveries controlled."""
    delivery.check(output, [data, outcome.target_file])
    loading.refuse_levels(baskets)
    loading.note_unused(baskets, "value", "item_group")
    loading.note_unused_time(baskets, options.adjust, options.by)
    log = loading.transactions(
        data,
        reading,
        baskets,
        output.store,
        by=options.by,
        spare_columns=options.adjust == "auto",
        **asdict(outcome),
    )
    target = outcome.target if loading.stored_kind(data, output.store) else None
    delivery.deliver(posetra.contrast(log, target=target, **options.keywords()), output)
