"""``evaluate`` and ``compare``."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from posetra.errors import InputError
from posetra.ranking.comparison import compare_methods
from posetra.ranking.evaluation import (
    Grid,
    Several,
    cross_validate,
    dataset_name,
    validate_model,
    validate_on,
)
from posetra.ranking.judging import Unseen, with_labels
from posetra.ranking.model import Model
from posetra.ranking.settings import Settings
from posetra.ranking.space import Space
from posetra.readers.rankings.features import read_queries
from posetra.readers.rankings.read import read_rankings
from posetra.remedies import flag
from posetra.runtime import using
from posetra.tables.columns import free_names
from posetra.tables.names import Columns
from posetra.tables.rankings import Rankings
from posetra.tables.result import Result


def evaluate(
    data: Any,
    *,
    method: str = "auto",
    radius: Several = None,
    beta: Several = None,
    max_error: Several = None,
    missing: Several = 0.0,
    pick: Several = None,
    cover: Several = None,
    test: object = None,
    by: Columns = None,
    folds: int = 10,
    repeats: int = 1,
    k: int | None = None,
    metric: str | Callable[..., float] = "euclidean",
    estimator: Any = None,
    rule: str | None = None,
    counts: str = "auto",
    seed: int = 0,
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Judge a method on rows that it has not seen. Every choice is made on the training rows.

    Args:
        data: Rankings, or a source that ``read_rankings`` reads without options. Rows of one of
            its ``groups`` stay in one fold. With ``test``, it may be a fitted ``LabelRanker``.
        radius: One value or several, as are ``beta``, ``max_error``, ``missing``, ``pick`` and
            ``cover``. All the cautions and shortlists share one fit.
        missing: The probability with which each label of each training row is removed.
        test: Rankings to test on, instead of cross-validating.
        by: A column of the tested rows. The table ``subgroups`` has the measures for each value.

    Returns:
        The tables ``evaluation``, ``baseline`` (the complete ranking, with each comparison kept at
        random with probability β) and ``summary``. A chosen radius or β is the folds' median.
    """
    settings = Settings(
        method=method, k=k, metric=metric, estimator=estimator, rule=rule, counts=counts, seed=seed
    )
    grid = Grid.of(
        settings,
        radii=radius,
        betas=beta,
        max_errors=max_error,
        missing=missing,
        picks=pick,
        covers=cover,
    )
    if test is not None and (folds, repeats) != (10, 1):
        raise InputError(
            f"{flag('test')} replaces the folds. Leave out {flag('folds')} and {flag('repeats')}."
        )
    with using(threads, memory_limit):
        if hasattr(data, "predict_partial"):
            model: Model = data._fitted
            grid = _fitted_grid(model, grid, test)
            unseen = _unseen(read_rankings(test, by=by), model.labels, data.labels_, model.space)
            return validate_model(model, grid, unseen)
        if test is None:
            return cross_validate(read_rankings(data, by=by), grid, folds=folds, repeats=repeats)
        given = read_rankings(data)
        train, space = given.with_sorted_labels(), Space.of(given.features, "euclidean")
        unseen = _unseen(read_rankings(test, by=by), train.labels, given.labels, space)
        return validate_on(train, grid, unseen)


def _fitted_grid(model: Model, grid: Grid, test: object) -> Grid:
    """What is asked of a fitted model: by default, the shortlist that it was fitted for."""
    if test is None:
        raise InputError(
            f"A fitted model has seen its training rows. Give new ones with {flag('test')}."
        )
    refits = grid.radii or grid.max_errors or any(grid.missing)
    if refits or grid.settings != Settings(seed=grid.settings.seed):
        raise InputError(
            f"The model is already fitted, so only {flag('beta')}, {flag('pick')} and "
            f"{flag('cover')} can change. Leave the other settings out, or give the training data "
            "instead."
        )
    own = model.settings
    if not grid.wishes:
        grid = replace(grid, picks=[own.pick] if own.pick else [])
        grid = replace(grid, covers=[own.cover] if own.cover else [])
    return replace(grid, settings=replace(own, pick=None, cover=None, seed=grid.settings.seed))


def _unseen(
    test: Rankings, labels: tuple[str, ...], columns: Iterable[str], space: Space
) -> Unseen:
    queries = read_queries(replace(test, ids=None), space.numeric)
    test = replace(test, origin=test.origin.noting(*space.notices(queries.features)))
    return Unseen.of(with_labels(test, labels, columns), queries)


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
        own_names = (dataset_name(one.origin) for one in sets)
        names = free_names(map(str, data) if isinstance(data, Mapping) else own_names)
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
