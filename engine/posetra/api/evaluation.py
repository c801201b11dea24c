"""``evaluate`` and ``compare``."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from posetra.errors import InputError
from posetra.options.ranking import CompareOptions, EvaluateOptions
from posetra.ranking.comparison import compare_methods
from posetra.ranking.evaluation import (
    Grid,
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
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.runtime import using
from posetra.tables.columns import free_names
from posetra.tables.names import Columns
from posetra.tables.rankings import Rankings

Several: TypeAlias = float | Iterable[float] | None

_TRIED = ("radius", "beta", "max_error", "pick", "cover")
"""The settings of a ranker for which ``evaluate`` takes several values."""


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
    folds: int = EvaluateOptions.folds,
    repeats: int = EvaluateOptions.repeats,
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
    arguments = locals()
    settings = Settings.among(arguments | dict.fromkeys(_TRIED))
    grid = Grid(settings, EvaluateOptions.among(arguments))
    by = grid.asked.by or None
    if test is not None and (folds, repeats) != (EvaluateOptions.folds, EvaluateOptions.repeats):
        raise InputError(
            f"{flag('test')} replaces the folds. Leave out {flag('folds')} and {flag('repeats')}.",
            Remedy(folds=None, repeats=None),
        )
    with using(threads, memory_limit):
        if hasattr(data, "predict_partial"):
            model: Model = data._fitted
            grid = _fitted_grid(model, grid, test)
            unseen = _unseen(read_rankings(test, by=by), model.labels, data.labels_, model.space)
            return validate_model(model, grid, unseen)
        if test is None:
            return cross_validate(read_rankings(data, by=by), grid)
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
    asked, own, seed = grid.asked, model.settings, grid.settings.seed
    refitting = [name for name in ("radius", "max_error") if getattr(asked, name)]
    refitting += ["missing"] * any(asked.missing) + grid.settings.changed(but=("seed",))
    if refitting:
        raise InputError(
            f"The model is already fitted, so only {flag('beta')}, {flag('pick')} and "
            f"{flag('cover')} can change. Leave the other settings out, or give the training data "
            "instead.",
            Remedy(**dict.fromkeys(refitting)),
        )
    if not grid.wishes:
        asked = replace(asked, pick=(own.pick,) if own.pick else ())
        asked = replace(asked, cover=(own.cover,) if own.cover else ())
    return Grid(replace(own, pick=None, cover=None, seed=seed), asked)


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
    folds: int = EvaluateOptions.folds,
    repeats: int = EvaluateOptions.repeats,
    alpha: float = CompareOptions.alpha,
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
    options = CompareOptions.among(locals())
    if not isinstance(data, list | tuple | set | Iterator | Mapping):
        data = [data]
    with using(threads, memory_limit):
        sets = [read_rankings(s) for s in (data.values() if isinstance(data, Mapping) else data)]
        if not sets:
            raise InputError("There is no data set to compare on. Give at least one.")
        own_names = (dataset_name(one.origin) for one in sets)
        names = free_names(map(str, data) if isinstance(data, Mapping) else own_names)
        return compare_methods(sets, names, options)
