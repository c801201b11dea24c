"""The options of ``suggest``."""

from dataclasses import dataclass
from typing import Annotated

from posetra.options.declaring import Option, Options, whole

_TOPIC = "What to suggest"


@dataclass(frozen=True, kw_only=True)
class SuggestOptions(Options):
    """For whom to suggest, and how much. ``for`` is a word of Python, hence ``for_``."""

    for_: Annotated[
        str | None,
        Option("Whose cart it is. By default, a stranger's.", topic=_TOPIC, metavar="CUSTOMER"),
    ] = None
    carts: Annotated[
        str | None,
        Option("Many carts, in a file with the log's columns.", topic=_TOPIC, metavar="FILE"),
    ] = None
    pick: Annotated[
        int, Option("How many items to suggest.", whole(1, 1_000), topic=_TOPIC, metavar="K")
    ] = 10
