"""``evaluate``: cross-validated accuracy and completeness, as in Destercke's experiments."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, check_range, check_whole, counted
from posetra.order.arrays import Array
from posetra.ranking.evidence import order_of, stated_outcomes
from posetra.ranking.folds import as_copies, deal
from posetra.ranking.measures import Agreement
from posetra.ranking.prediction import evidence_blocks
from posetra.ranking.settings import Settings
from posetra.ranking.training import Training, single_blas
from posetra.runtime import parallel, progress
from posetra.tables.origin import Notice
from posetra.tables.queries import Queries, group_rows
from posetra.tables.rankings import Rankings, pairs
from posetra.tables.result import Result, summary_table

Several: TypeAlias = float | Iterable[float] | None
Caution: TypeAlias = tuple[float | None, float | None]
"""A β or a maximum error."""

_NUMBERS = ("radius", "beta", "max_error", "missing", "tau", "correctness", "completeness")
_SCHEMA = pa.schema(
    [("dataset", pa.string()), ("method", pa.string())]
    + [(name, pa.float64()) for name in (*_NUMBERS, "error_rate")]
)


@dataclass(frozen=True)
class _Fold:
    """One test fold's outcome. The lists have an entry for each caution."""

    method: str
    radius: float | None
    path: str | None
    complete: Agreement
    betas: list[float]
    partial: list[Agreement]
    baseline: list[Agreement]
    notices: list[Notice]


def cross_validate(
    data: Rankings,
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
) -> Result:
    """The tables of ``posetra.evaluate``."""
    radii, rates = _values(radius) or [None], _values(missing) or [0.0]
    cautions: list[Caution] = [(b, None) for b in _values(beta)]
    cautions = (cautions + [(None, e) for e in _values(max_error)]) or [(None, None)]
    base = Settings(method, None, k, metric, None, None, rule, counts, seed)
    for value, (one_beta, one_error) in itertools.product(radii, cautions):
        replace(base, radius=value, beta=one_beta, max_error=one_error)  # Checks each of them.
    for rate in rates:
        check_range("--missing", rate, 0, 1, ends="[)")
    check_whole("--folds", folds, 2)
    check_whole("--repeats", repeats, 1)

    with single_blas():
        rankings = as_copies(data.with_sorted_labels())
        splits = _splits(rankings, folds, repeats, seed)
        grid = list(itertools.product(radii, rates))

        def run(task: tuple[tuple[float | None, float], int]) -> _Fold:
            (value, rate), number = task
            rng = np.random.RandomState([seed, number])
            return _fold(rankings, splits[number], replace(base, radius=value), cautions, rate, rng)

        done = []
        with progress(f"Cross-validating {base.chosen_method}", len(grid) * len(splits)) as advance:
            for fold in parallel(run, itertools.product(grid, range(len(splits)))):
                done.append(fold)
                advance(1)

    name = dataset_name(rankings)
    rows: dict[str, list[dict[str, Any]]] = {"evaluation": [], "baseline": []}
    for place, (_, rate) in enumerate(grid):
        own = done[place * len(splits) : (place + 1) * len(splits)]
        for (index, caution), table in itertools.product(enumerate(cautions), rows):
            row = {"dataset": name, "max_error": caution[1], "missing": rate}
            rows[table].append(row | _measures(own, index, table == "baseline"))
    tables = {table: pa.Table.from_pylist(found, _SCHEMA) for table, found in rows.items()}
    options = {"folds": folds, "repeats": repeats, "seed": seed}
    tables["summary"] = summary_table(
        dataset=name,
        rows=int(rankings.weights.sum()),
        labels=len(rankings.labels),
        features=rankings.features.num_columns,
        method=done[0].method,
        k=k,
        rule=base.chosen_rule,
        **options,
        counts=done[0].path,
    )
    parameters = {"method": method, "radius": _values(radius), "beta": _values(beta), "k": k}
    parameters |= {"max_error": _values(max_error), "missing": rates, "metric": metric, **options}
    return Result("evaluate", tables, parameters, rankings.origin.noting(*_notices(done)))


def dataset_name(rankings: Rankings) -> str:
    """A short name: the file's, without its folder and extensions."""
    name = PurePath(rankings.origin.name.removeprefix("example:")).name
    return re.sub(r"(?<=.)\.\w+(\.gz|\.zst)?$", "", name)


def _values(given: Several) -> list[Any]:
    if given is None:
        return []
    return list(dict.fromkeys(given)) if isinstance(given, Iterable) else [given]


def _splits(rankings: Rankings, folds: int, repeats: int, seed: int) -> list[Array]:
    """Which rows each fold tests."""
    grouped = rankings.groups is not None
    groups = group_rows(rankings.groups)[0] if grouped else np.arange(len(rankings))
    if (units := int(groups.max()) + 1) < folds:
        raise InputError(
            f"{counted(units, 'group' if grouped else 'row')} cannot fill {folds} folds. "
            f"{'Lower --folds.' if units > 1 else 'Give more data.'}"
        )
    rng = np.random.RandomState(seed)
    dealt = [deal(groups, folds, rng) for _ in range(repeats)]
    return [fold == number for fold in dealt for number in range(folds)]


def _fold(
    rankings: Rankings,
    tested: Array,
    settings: Settings,
    cautions: list[Caution],
    missing: float,
    rng: np.random.RandomState,
) -> _Fold:
    train, test = rankings.take(np.flatnonzero(~tested)), rankings.take(np.flatnonzero(tested))
    first, second = pairs(len(train.labels))
    kept = rng.random_sample((len(train), len(train.labels))) >= missing
    train = replace(train, outcomes=train.outcomes * (kept[:, first] & kept[:, second]))
    training = Training(train, settings)
    models = [training.model(beta, max_error, estimate=False) for beta, max_error in cautions]
    model = models[0]

    found: list[list[Agreement]] = []
    for rows, evidence in evidence_blocks(model, Queries(test.features, len(test)), complete=True):
        complete = stated_outcomes(order_of(evidence.ranks()))
        chance = rng.random_sample(complete.shape)
        orders = [evidence.order(m.beta, settings.chosen_rule, m.compared) for m in models]
        stated = [complete, *map(stated_outcomes, orders)]
        stated += [complete * (chance < m.beta) for m in models]
        found.append([Agreement.of(s, test.outcomes[rows], test.weights[rows]) for s in stated])
    whole, *rest = (Agreement.pooled(list(parts)) for parts in zip(*found, strict=True))
    notices = [n for m in models for n in m.origin.notices[len(train.origin.notices) :]]
    facts = training.method, model.summary["radius"], model.path(len(test))
    betas = [m.beta for m in models]
    return _Fold(*facts, whole, betas, rest[: len(models)], rest[len(models) :], notices)


def _measures(folds: list[_Fold], caution: int, baseline: bool) -> dict[str, Any]:
    found = Agreement.pooled([(f.baseline if baseline else f.partial)[caution] for f in folds])
    radii = sorted(fold.radius for fold in folds if fold.radius is not None)
    return {
        "method": folds[0].method,
        "radius": radii[len(radii) // 2] if radii else None,
        "beta": sorted(fold.betas[caution] for fold in folds)[len(folds) // 2],
        "tau": Agreement.pooled([fold.complete for fold in folds]).tau,
        "correctness": found.correctness,
        "completeness": found.completeness,
        "error_rate": found.error_rate,
    }


def _notices(folds: list[_Fold]) -> list[Notice]:
    """One notice of each kind, with the number of fits that gave it."""
    kinds: dict[str, list[Notice]] = {}
    for fold in folds:
        for kind, notice in {notice.code: notice for notice in fold.notices}.items():
            kinds.setdefault(kind, []).append(notice)
    return [
        Notice(code, f"In {len(found)} of {len(folds)} fits: {found[0]}")
        for code, found in kinds.items()
    ]
