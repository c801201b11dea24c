"""The ``inspect`` command."""

from dataclasses import replace

import posetra
from posetra.remedies import Remedy

from . import delivery, loading, retrying, terminal
from .commands import command
from .inputs import BasketInput, Input, RankingInput
from .options import Data, Output

_OF_THIS_OUTPUT = ("table", "out", "format", "top", "name", "replace")


@command("inspect orders.csv")
def inspect(
    *, data: Data = None, reading: Input, baskets: BasketInput, ranks: RankingInput, output: Output
) -> None:
    """Show what each column is taken for and why, the first baskets or games, and what to run."""
    delivery.check(output, [data])
    if baskets.spark:
        result = posetra.inspect(loading.transactions(data, reading, baskets, output.store))
    else:
        given = loading.given(baskets, ranks)
        given |= {
            name: getattr(reading, name) for name in ("id", "weight") if getattr(reading, name)
        }
        source = loading.source_of(data, reading, output.store, baskets, ranks)
        result = posetra.inspect(source, **given)
    # Looking at a file leaves nothing in the store, unless a name asks for that.
    delivery.deliver(result, output if output.name else replace(output, store=None))
    if analysis := result.summary["analysis"]:
        lines = retrying.commands([Remedy(analysis, **dict.fromkeys(_OF_THIS_OUTPUT))])
        lines = [f"{line} {result.summary['flags']}".strip() for line in lines]
        if output.format == "table":
            print(*(f"\nTry: {line}" for line in lines))
        elif not output.quiet:
            terminal.offer(lines)
