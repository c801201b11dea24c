"""``changes``."""

from collections.abc import Iterable
from dataclasses import replace

from posetra.api.interactions import item_names, prepared
from posetra.errors import InputError
from posetra.itemsets.changes.analysis import find_changes
from posetra.itemsets.levels.changes import changes_at_levels
from posetra.itemsets.levels.hierarchy import has_levels
from posetra.options.interactions import ChangesOptions, SearchOptions
from posetra.result import Result
from posetra.runtime import using


def changes(
    data: object,
    *,
    between: str | Iterable[str],
    min_support: float | None = None,
    min_count: int | None = None,
    max_size: int = SearchOptions.max_size,
    alpha: float = SearchOptions.alpha,
    correction: str = SearchOptions.correction,
    beta: float = SearchOptions.beta,
    min_effect: float = SearchOptions.min_effect,
    containing: str | Iterable[str] = (),
    adjust: str | None = SearchOptions.adjust,
    by: str | Iterable[str] | None = None,
    customer: str | None = None,
    serial: bool = False,
    all: bool = False,
    counts: str = SearchOptions.counts,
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
    options = ChangesOptions.among(locals())
    with using(threads, memory_limit):
        options = replace(options, containing=item_names(options.containing))
        subject, design = prepared(data, options, options.between)
        find = changes_at_levels if has_levels(subject) else find_changes
        return find(subject, design, options)
