"""``compare``: several methods on several data sets, with Friedman's and Nemenyi's tests."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.numerics.arrays import Floats
from posetra.numerics.pvalues import chi2_log_tail
from posetra.options.ranking import CompareOptions, EvaluateOptions
from posetra.ranking.evaluation import Grid, cross_validate
from posetra.ranking.settings import Settings
from posetra.result import Result
from posetra.tables.origin import Notice, Origin
from posetra.tables.rankings import Rankings
from posetra.tables.result import summary_table


def compare_methods(sets: list[Rankings], names: list[str], asked: CompareOptions) -> Result:
    """The tables of ``posetra.compare``, for the data sets called ``names``."""
    methods, alpha = asked.methods, asked.alpha
    shared = {name: getattr(asked, name) for name in ("beta", "max_error", "missing")}
    shared |= {"folds": asked.folds, "repeats": asked.repeats}
    options = shared | {"rule": asked.rule, "seed": asked.seed}

    def grid(method: Any) -> Grid:
        tried: dict[str, Any] = shared | {"radius": asked.radius if method == "lpc" else None}
        settings = Settings(method=method, rule=asked.rule, seed=asked.seed)
        return Grid(settings, EvaluateOptions(**tried))

    runs = [cross_validate(one, grid(method)) for one, method in itertools.product(sets, methods)]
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
    parameters = {"method": methods, "radius": asked.radius, "alpha": alpha, **options}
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
