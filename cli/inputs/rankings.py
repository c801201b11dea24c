"""The options that describe rankings, with the one that is only a path on the command line."""

from dataclasses import dataclass
from typing import Annotated

from posetra.options.declaring import Option
from posetra.options.rankings import RANKINGS, RankingOptions


@dataclass(frozen=True, kw_only=True)
class RankingInput(RankingOptions):
    """In Python, a feature file may be any source."""

    feature_file: Annotated[
        tuple[str, ...],
        Option(
            "More columns for each --id. May be repeated.",
            topic=RANKINGS,
            metavar="FILE",
            many="repeated",
        ),
    ] = ()
