"""The options of ``interactions``, ``explain`` and ``changes``."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from posetra import limits
from posetra.errors import InputError, LimitError
from posetra.numerics.intervals import USUAL_BETA
from posetra.options.declaring import Option, between, columns, whole
from posetra.options.shared import Adjust, Alpha, By, Counts, Customer, Threshold
from posetra.remedies import Remedy, flag

Direct = Annotated[bool, Option("Mark the findings that hold with the others held fixed.")]
Containing = Annotated[
    tuple[str, ...],
    Option("Report only combinations with this item.", metavar="ITEM", many="repeated"),
]
All = Annotated[bool, Option("Report every test, significant or not.")]


@dataclass(frozen=True, kw_only=True)
class SearchOptions(Threshold):
    """The options that the three analyses share."""

    max_size: Annotated[int, Option("The most items in a combination.", whole(2))] = 3
    alpha: Alpha = 0.05
    correction: Annotated[
        Literal["holm", "bonferroni", "fdr", "none"], Option("For the number of tests.")
    ] = "holm"
    beta: Annotated[
        float, Option("The β-cut of θ. The default is a 95% interval.", between(0, 1))
    ] = USUAL_BETA
    min_effect: Annotated[
        float, Option("Report only θ this far from 0, or further.", between(0, math.inf))
    ] = 0.0
    adjust: Adjust = "auto"
    by: By = ()
    customer: Customer = None
    serial: Annotated[bool, Option("The rows are consecutive moments of one recording.")] = False
    counts: Counts = "auto"

    def __post_init__(self) -> None:
        object.__setattr__(self, "adjust", self.adjust or "none")
        super().__post_init__()
        if self.max_size > limits.ITEMSET_SIZE:
            raise LimitError(
                f"{flag('max_size')} is {self.max_size}, and itemsets of more than "
                f"{limits.ITEMSET_SIZE} items are past the limit. Lower {flag('max_size')}.",
                Remedy(max_size=limits.ITEMSET_SIZE),
            )


@dataclass(frozen=True, kw_only=True)
class InteractionsOptions(SearchOptions):
    """The options of ``interactions``."""

    direct: Direct = False
    containing: Containing = ()
    all: All = False


@dataclass(frozen=True, kw_only=True)
class ExplainOptions(SearchOptions):
    """The options of ``explain``."""

    direct: Direct = False


@dataclass(frozen=True, kw_only=True)
class ChangesOptions(SearchOptions):
    """The options of ``changes``."""

    between: Annotated[tuple[str, ...], columns("The column of periods or segments to compare.")]
    containing: Containing = ()
    all: All = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.between:
            raise InputError(f"Give {flag('between')}: the column whose values are to be compared.")
