"""The ``variables`` command."""

import posetra
from posetra.options.variables import VariablesOptions

from . import delivery, loading
from .commands import command
from .inputs import Input
from .options import Data, Output


@command("variables example:titanic")
def variables(
    *, data: Data = None, search: VariablesOptions, reading: Input, output: Output
) -> None:
    """Find which columns of a table are related, and which of them directly.

    The columns may hold categories, answers on a scale, or measurements. A gap is unknown: each
    test uses the rows that have its columns.
    """
    delivery.check(output, [data])
    source = loading.source_of(data, reading, output.store)
    result = posetra.variables(source, weight=reading.weight, id=reading.id, **search.keywords())
    delivery.deliver(result, output)
