"""The options that every source takes."""

from dataclasses import dataclass
from typing import Annotated

from posetra.options.declaring import column
from posetra.options.source import INPUT, SourceOptions


@dataclass(frozen=True, kw_only=True)
class Input(SourceOptions):
    """How to read any data."""

    id: Annotated[
        str | None, column("The columns that name a basket or an instance.", topic=INPUT)
    ] = None
    weight: Annotated[str | None, column("How many times each row occurred.", topic=INPUT)] = None

    def source_options(self) -> SourceOptions:
        """What ``open_source`` takes of these."""
        return SourceOptions.among(vars(self))
