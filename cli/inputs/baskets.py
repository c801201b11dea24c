"""The options that describe transactions, with the one that only the command line has."""

from dataclasses import dataclass
from typing import Annotated

from posetra.options.baskets import BasketOptions
from posetra.options.baskets import OutcomeOptions as Outcome
from posetra.options.declaring import Option
from posetra.options.shared import RESOURCES

__all__ = ["BasketInput", "Outcome"]


@dataclass(frozen=True, kw_only=True)
class BasketInput(BasketOptions):
    """In Python, the source itself says whether Spark counts."""

    spark: Annotated[
        str | None, Option("Count on this Spark cluster.", topic=RESOURCES, metavar="MASTER_URL")
    ] = None
