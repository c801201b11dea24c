"""``changes``."""

from collections.abc import Iterable

from posetra.api.interactions import item_names, subject_of
from posetra.errors import InputError
from posetra.itemsets.changes.analysis import find_changes
from posetra.itemsets.common import comma_list
from posetra.itemsets.interactions.options import Options
from posetra.numerics.intervals import USUAL_BETA
from posetra.runtime import using
from posetra.tables.result import Result


def changes(
    data: object,
    *,
    between: str | Iterable[str],
    min_support: float | None = None,
    min_count: int | None = None,
    max_size: int = 3,
    alpha: float = 0.05,
    correction: str = "holm",
    beta: float = USUAL_BETA,
    min_effect: float = 0.0,
    containing: str | Iterable[str] = (),
    adjust: str | None = None,
    by: str | Iterable[str] | None = None,
    customer: str | None = None,
    all: bool = False,
    counts: str = "auto",
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Test that each itemset's θ is the same at every value of ``between``, its *levels*.

    The other options are those of ``interactions``. The threshold applies to all the baskets
    together, and ``min_effect`` to the difference between the highest θ and the lowest.

    Returns:
        ``changes`` (the significant ones, smallest p first), ``levels`` (each one's count and θ at
        each level) and ``summary``.
    """
    if isinstance(data, Result):
        raise InputError("A run keeps no baskets to compare. Give the data that it searched.")
    columns = comma_list(between)
    if not columns:
        raise InputError("Give --between COL: the column whose values are to be compared.")
    options = Options(
        min_support=min_support,
        min_count=min_count,
        max_size=max_size,
        alpha=alpha,
        correction=correction,
        beta=beta,
        min_effect=min_effect,
        adjust=adjust,
        by=comma_list(by),
        customer=customer,
        counts=counts,
    )
    with using(threads, memory_limit):
        subject, options = subject_of(data, options, also=columns)
        return find_changes(
            subject, options, between=columns, wanted=item_names(containing), all=all
        )
