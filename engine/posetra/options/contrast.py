"""The options of ``contrast``."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

from posetra.errors import check_whole
from posetra.options.declaring import Option, Options, whole
from posetra.options.shared import Adjust, Alpha, By, Seed


def _check_permutations(name: str, value: object) -> None:
    """Python may give the permuted outcomes themselves, in place of their number."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        check_whole(name, value, 1)


@dataclass(frozen=True, kw_only=True)
class ContrastOptions(Options):
    """The options of ``contrast``."""

    positive: Annotated[
        str | None, Option("The class to contrast with the rest. By default 1, true or yes.")
    ] = None
    method: Annotated[
        Literal["lamp", "westfall-young"], Option("Westfall-Young is slower, and finds more.")
    ] = "lamp"
    alternative: Annotated[
        Literal["two-sided", "greater", "less"],
        Option("`greater` finds only what goes with the positive class."),
    ] = "two-sided"
    permutations: Annotated[int, Option("For Westfall-Young.", _check_permutations)] = 1000
    alpha: Alpha = 0.05
    max_size: Annotated[
        int | None,
        Option("Bound the search: test all itemsets of up to this many items.", whole(1)),
    ] = None
    by: By = ()
    adjust: Adjust = "auto"
    seed: Seed = 0
