"""``compare``: several methods on several data sets, with Friedman's and Nemenyi's tests."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, check_choice, check_range
from posetra.numerics.arrays import Floats
from posetra.numerics.pvalues import chi2_log_tail
from posetra.ranking.evaluation import Grid, cross_validate
from posetra.ranking.settings import METHODS, Settings
from posetra.remedies import flag
from posetra.tables.origin import Notice, Origin
from posetra.tables.rankings import Rankings
from posetra.tables.result import Result, summary_table

_USUAL = ("lpc", "rpc", "lrt", "auto")


def compare_methods(
    sets: list[Rankings],
    names: list[str],
    *,
    method: Iterable[str] | None,
    radius: float | None,
    beta: float | None,
    max_error: float | None,
    rule: str | None,
    missing: float,
    folds: int,
    repeats: int,
    alpha: float,
    seed: int,
) -> Result:
    """The tables of ``posetra.compare``."""
    methods = list(dict.fromkeys([method] if isinstance(method, str) else method or _USUAL))
    for name in methods:
        check_choice("method", name, METHODS)
    if len(methods) < 2:
        raise InputError(f"A comparison needs two methods. Give {flag('method')} once for each.")
    if beta is not None and max_error is not None:
        raise InputError(
            f"{flag('beta')} and {flag('max_error')} both set the caution. Give one of them."
        )
    if radius is not None and "lpc" not in methods:
        raise InputError(f"Only lpc has a radius. Leave it out, or add {flag('method', 'lpc')}.")
    check_range("alpha", alpha, 0, 1, ends="()")
    options: dict[str, Any] = {"beta": beta, "max_error": max_error, "missing": missing}
    options |= {"rule": rule, "folds": folds, "repeats": repeats, "seed": seed}

    def grid(name: str) -> Grid:
        return Grid.of(
            Settings(method=name, rule=rule, seed=seed),
            radii=radius if name == "lpc" else None,
            betas=beta,
            max_errors=max_error,
            missing=missing,
        )

    runs = [
        cross_validate(one, grid(name), folds=folds, repeats=repeats)
        for one, name in itertools.product(sets, methods)
    ]
    evaluation = pa.concat_tables(run["evaluation"] for run in runs)
    for position, column in enumerate(zip(*itertools.product(names, methods), strict=True)):
        evaluation = evaluation.set_column(position, evaluation.field(position), [column])
    tables, facts = friedman(evaluation["tau"].to_numpy().reshape(len(sets), -1), methods, alpha)
    summary = summary_table(datasets=len(sets), methods=len(methods), **facts, **options)
    owners = evaluation["dataset"].to_pylist()
    notices = [
        n.after(f"{name}: ") for name, run in zip(owners, runs, strict=True) for n in run.notices
    ]
    if len(sets) < 5:
        notices.append(
            Notice("few_datasets", "With under five data sets, Friedman's test can show little.")
        )
    origin = Origin(
        name=", ".join(names),
        description="\n".join(one.origin.description for one in sets),
        notices=tuple(dict.fromkeys(notices)),
        inputs=tuple(path for one in sets for path in one.origin.inputs),
    )
    parameters = {"method": methods, "radius": radius, "alpha": alpha, **options}
    return Result(
        "compare", {"evaluation": evaluation, **tables, "summary": summary}, parameters, origin
    )


def friedman(
    scores: Floats, methods: Sequence[str], alpha: float
) -> tuple[dict[str, pa.Table], dict[str, float]]:
    """The tests on (data sets, methods) scores. Higher is better, and ties share their ranks."""
    from scipy.stats import rankdata, studentized_range

    sets, size = scores.shape
    ranks = rankdata(-np.round(scores, 12), axis=1)
    average, centred = ranks.mean(0), ranks - (size + 1) / 2
    # This form of the statistic has the correction for ties built in.
    statistic = (size - 1) * (centred.sum(0) ** 2).sum() / max((centred**2).sum(), 1e-300)
    unit = math.sqrt(size * (size + 1) / (12 * sets))
    facts = {
        "statistic": float(statistic),
        "p_value": float(np.exp(chi2_log_tail(np.array([statistic]), size - 1))[0]),
        "critical_difference": float(studentized_range.isf(alpha, size, np.inf) * unit),
    }
    order = np.argsort(average, kind="stable")
    a, b = (order[side] for side in np.triu_indices(size, 1))
    p_value = studentized_range.sf((average[b] - average[a]) / unit, size, np.inf)
    names = pa.array(methods)
    by_method = {"method": names, "average_rank": average, "mean_tau": scores.mean(0)}
    posthoc = {
        "better": names.take(a),
        "worse": names.take(b),
        "rank_difference": average[b] - average[a],
        "p_adjusted": p_value,
        "significant": (p_value <= alpha) & (facts["p_value"] <= alpha),
    }
    repeated = {name: np.full(size, value) for name, value in facts.items()}
    tables = {"friedman": pa.table(by_method | repeated).take(order), "posthoc": pa.table(posthoc)}
    return tables, facts | {"alpha": alpha}
