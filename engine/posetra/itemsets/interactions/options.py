"""The options of a search for interactions."""

import math
from dataclasses import dataclass

from posetra import limits
from posetra.errors import LimitError, check_choice, check_range, check_whole
from posetra.itemsets.common import COUNTS, check_threshold


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of ``interactions``, checked."""

    min_support: float | None
    min_count: int | None
    max_size: int
    alpha: float
    correction: str
    beta: float
    min_effect: float
    adjust: str | None
    by: str | None
    counts: str
    customer: str | None = None

    def __post_init__(self) -> None:
        check_threshold(self.min_support, self.min_count)
        check_whole("--max-size", "None" if self.max_size is None else self.max_size, 2)
        if self.max_size > limits.ITEMSET_SIZE:
            raise LimitError(
                f"--max-size is {self.max_size}, and itemsets of more than {limits.ITEMSET_SIZE} "
                "items are past the limit. Lower --max-size."
            )
        check_range("--alpha", self.alpha, 0, 1, ends="()")
        check_choice("--correction", self.correction, ("holm", "bonferroni", "fdr", "none"))
        check_range("--beta", self.beta, 0, 1)
        check_range("--min-effect", self.min_effect, 0, math.inf)
        check_choice("--adjust", self.adjust or "size", ("size",))
        check_choice("--counts", self.counts, COUNTS)
