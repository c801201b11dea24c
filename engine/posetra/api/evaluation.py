"""``evaluate`` and ``compare``."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from posetra.errors import InputError
from posetra.ranking.comparison import compare_methods
from posetra.ranking.evaluation import Several, cross_validate, dataset_name
from posetra.readers.rankings.read import read_rankings
from posetra.runtime import using
from posetra.tables.columns import free_names
from posetra.tables.result import Result


def evaluate(
    data: object,
    *,
    method: str = "auto",
    radius: Several = None,
    beta: Several = None,
    max_error: Several = None,
    missing: Several = 0.0,
    folds: int = 10,
    repeats: int = 1,
    k: int | None = None,
    metric: str = "euclidean",
    rule: str | None = None,
    counts: str = "auto",
    seed: int = 0,
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Cross-validate a method. Every choice is made inside the training folds.

    Args:
        data: Rankings, or a source that ``read_rankings`` reads without options. Rows of one of
            its ``groups`` stay in one fold.
        radius: One value or several, as are ``beta``, ``max_error`` and ``missing``. All the
            cautions share one fit and one pass over the counts.
        missing: The probability with which each label of each training row is removed.

    Returns:
        The tables ``evaluation``, ``baseline`` (the complete ranking, with each comparison kept at
        random with probability β) and ``summary``. A chosen radius or β is the folds' median.
    """
    with using(threads, memory_limit):
        return cross_validate(
            read_rankings(data),
            method=method,
            radius=radius,
            beta=beta,
            max_error=max_error,
            missing=missing,
            folds=folds,
            repeats=repeats,
            k=k,
            metric=metric,
            rule=rule,
            counts=counts,
            seed=seed,
        )


def compare(
    data: Iterable[Any] | Mapping[str, Any],
    *,
    method: Iterable[str] | None = None,
    radius: float | None = None,
    beta: float | None = None,
    max_error: float | None = None,
    rule: str | None = None,
    missing: float = 0.0,
    folds: int = 10,
    repeats: int = 1,
    alpha: float = 0.05,
    seed: int = 0,
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Rank methods by their τ on each data set. All methods get the same folds.

    ``data`` is a list of what ``evaluate`` takes, or a mapping from names. The methods are by
    default lpc, rpc, lrt and auto, and ``radius`` is LPC's.

    Returns:
        The tables ``evaluation``, ``friedman`` (each method's average rank), ``posthoc`` (Nemenyi's
        test of each two methods) and ``summary``.
    """
    if not isinstance(data, list | tuple | set | Iterator | Mapping):
        data = [data]
    with using(threads, memory_limit):
        sets = [read_rankings(s) for s in (data.values() if isinstance(data, Mapping) else data)]
        if not sets:
            raise InputError("There is no data set to compare on. Give at least one.")
        names = free_names(map(str, data) if isinstance(data, Mapping) else map(dataset_name, sets))
        return compare_methods(
            sets,
            names,
            method=method,
            radius=radius,
            beta=beta,
            max_error=max_error,
            rule=rule,
            missing=missing,
            folds=folds,
            repeats=repeats,
            alpha=alpha,
            seed=seed,
        )
