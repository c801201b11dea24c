"""The options of ``information``."""

from dataclasses import dataclass
from typing import Annotated

from posetra.options.declaring import Option, Options, whole
from posetra.options.shared import Counts, Seed


@dataclass(frozen=True, kw_only=True)
class InformationOptions(Options):
    """The options of ``information``."""

    max_size: Annotated[int, Option("The largest combinations to give a row.", whole(1))] = 3
    seed: Seed = 0
    counts: Counts = "auto"
