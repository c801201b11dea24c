"""The options that describe DATA: the library's records, with what the command line adds."""

from dataclasses import dataclass
from typing import Annotated

from posetra.options.baskets import BasketOptions
from posetra.options.declaring import Option, column
from posetra.options.rankings import RANKINGS, RankingOptions
from posetra.options.shared import RESOURCES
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


@dataclass(frozen=True, kw_only=True)
class BasketInput(BasketOptions):
    """How to read transactions. In Python, the source itself says whether Spark counts."""

    spark: Annotated[
        str | None, Option("Count on this Spark cluster.", topic=RESOURCES, metavar="MASTER_URL")
    ] = None


@dataclass(frozen=True, kw_only=True)
class RankingInput(RankingOptions):
    """How to read rankings. In Python, a feature file may be any source."""

    feature_file: Annotated[
        tuple[str, ...],
        Option(
            "More columns for each --id. May be repeated.",
            topic=RANKINGS,
            metavar="FILE",
            many="repeated",
        ),
    ] = ()
