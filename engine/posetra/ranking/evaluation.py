"""``evaluate``: how a ranker does on rows that it has not seen, beside ignoring the features."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, counted
from posetra.numerics.arrays import Mask
from posetra.numerics.blas import single_blas
from posetra.options.ranking import EvaluateOptions
from posetra.ranking.baseline import Baseline
from posetra.ranking.caution import Caution
from posetra.ranking.evaluation_tables import Run, Trial, evaluation_tables
from posetra.ranking.folds import deal, units_of
from posetra.ranking.judging import Unseen, judge
from posetra.ranking.model import Model
from posetra.ranking.picker_training import PickerTraining
from posetra.ranking.picks.picker import Wish
from posetra.ranking.repeats import as_units
from posetra.ranking.settings import Settings
from posetra.ranking.shortlist import cover_notices, picker_of
from posetra.ranking.training import Training
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.runtime import parallel, progress
from posetra.tables.origin import Notice, Origin
from posetra.tables.queries import Queries
from posetra.tables.rankings import Rankings
from posetra.tables.result import summary_table


@dataclass(frozen=True)
class Grid:
    """The settings to try. Each radius and missing rate takes a fit, which the rest share."""

    settings: Settings
    """The learner, without a radius, a caution or a shortlist."""
    asked: EvaluateOptions

    def __post_init__(self) -> None:
        for radius in self.asked.radius:
            replace(self.settings, radius=radius)  # Settings refuse a radius that cannot apply.

    def values(self, option: str) -> list[Any]:
        """The different values that were given for an option, in their order."""
        return list(dict.fromkeys(getattr(self.asked, option)))

    @property
    def fits(self) -> list[tuple[float | None, float]]:
        """Each radius with each missing rate."""
        radii, rates = self.values("radius") or [None], self.values("missing") or [0.0]
        return list(itertools.product(radii, rates))

    @property
    def cautions(self) -> list[Caution]:
        """The βs, then the maximum errors. Without either, the default caution."""
        given = [Caution(beta=beta) for beta in self.values("beta")]
        given += [Caution(max_error=error) for error in self.values("max_error")]
        return given or [Caution()]

    @property
    def wishes(self) -> list[Wish]:
        """The picks, then the covers."""
        picks = [Wish(pick=size) for size in self.values("pick")]
        return picks + [Wish(cover=share) for share in self.values("cover")]

    def parameters(self) -> dict[str, Any]:
        """The options, for a result's record."""
        learner = self.settings.parameters()
        found = {name: learner[name] for name in ("method", "k", "metric", "estimator", "seed")}
        for name in ("radius", "beta", "max_error", "missing", "pick", "cover"):
            found[name] = self.values(name)
        return found | {"missing": found["missing"] or [0.0]}


def cross_validate(data: Rankings, grid: Grid) -> Result:
    """Fit on all folds but one, and test on that one."""
    folds, repeats = grid.asked.folds, grid.asked.repeats
    rankings = as_units(data.with_sorted_labels())
    everything = Unseen.of(rankings, Queries(rankings.features, len(rankings)))
    tested = _splits(rankings, folds, repeats, grid.settings.seed)

    def split(number: int) -> tuple[Rankings, Unseen]:
        rest, own = np.flatnonzero(~tested[number]), np.flatnonzero(tested[number])
        return rankings.take(rest), everything.take(own)

    runs = _fit_and_judge(grid, split, len(tested))
    facts = _sizes(rankings) | {"folds": folds, "repeats": repeats}
    return _result(runs, grid, everything, rankings.origin, facts)


def validate_on(data: Rankings, grid: Grid, test: Unseen) -> Result:
    """Fit on all the data, whose labels are sorted, and test on other rows."""
    runs = _fit_and_judge(grid, lambda _: (data, test), 1)
    return _result(runs, grid, test, _with_test(data.origin, test), _sizes(data) | _tested(test))


def validate_model(model: Model, grid: Grid, test: Unseen) -> Result:
    """Test a fitted model, at its own caution unless the grid has βs."""
    models = [
        replace(model, summary=model.summary | {"beta": float(beta), "max_error": None})
        for beta in grid.values("beta")
    ] or [model]
    notices = []
    for wish in grid.wishes:
        wish.check(len(model.labels))
        notices += cover_notices(picker_of(model), wish)
    if model.baseline is None:
        text = (
            "This model is from an older store, so nothing shows what ignoring the features gives."
        )
        notices.append(Notice("no_baseline", text))
    with single_blas():
        trial = _trial(models, grid, test, np.random.RandomState(grid.settings.seed), [])
    origin = model.origin.without("lists_everything")
    if grid.asked.beta:
        origin = origin.without("abstains", "error_unchecked")
    origin = _with_test(origin.noting(*notices), test)
    facts = {name: model.summary[name] for name in ("rows", "labels", "features")}
    return _result([Run(0.0, [trial])], grid, test, origin, facts | _tested(test))


def dataset_name(origin: Origin) -> str:
    """A short name: the file's, without its folder and extensions."""
    name = PurePath(origin.name.removeprefix("example:")).name
    return re.sub(r"(?<=.)\.\w+(\.gz|\.zst)?$", "", name)


def _splits(rankings: Rankings, folds: int, repeats: int, seed: int) -> list[Mask]:
    """Which rows each fold tests."""
    units = units_of(rankings)
    if (count := int(units.max()) + 1) < folds:
        noun = "row" if rankings.groups is None else "group"
        text = f"{counted(count, noun)} cannot fill {folds} folds."
        if count < 2:
            raise InputError(f"{text} Give more data.")
        raise InputError(f"{text} Lower {flag('folds')}.", Remedy(folds=count))
    rng = np.random.RandomState(seed)
    dealt = [deal(units, folds, rng) for _ in range(repeats)]
    return [fold == number for fold in dealt for number in range(folds)]


def _fit_and_judge(
    grid: Grid, split: Callable[[int], tuple[Rankings, Unseen]], splits: int
) -> list[Run]:
    def run(task: tuple[tuple[float | None, float], int]) -> Trial:
        (radius, missing), number = task
        train, test = split(number)
        for wish in grid.wishes:
            wish.check(len(train.labels))
        rng = np.random.RandomState([grid.settings.seed, number])
        hidden = rng.random_sample((len(train), len(train.labels))) < missing
        training = Training(train.hiding(hidden), replace(grid.settings, radius=radius))
        picker, notices = None, []
        if grid.wishes:
            fit = PickerTraining(training)
            picker = fit.picker
            notices = fit.notices + [n for w in grid.wishes for n in cover_notices(fit.picker, w)]
        baseline = Baseline.of(training.rows)
        models = [
            replace(training.model(caution, estimate=False), baseline=baseline, picker=picker)
            for caution in grid.cautions
        ]
        notices += [n for m in models for n in m.origin.notices if n not in train.origin.notices]
        if grid.wishes and grid.cautions == [Caution()]:
            # Only shortlists were asked for, and the caution does not touch them.
            notices = [n for n in notices if n.code not in ("abstains", "error_unchecked")]
        return _trial(models, grid, test, rng, notices)

    trials = []
    doing = f"Evaluating {grid.settings.chosen_method}"
    with single_blas(), progress(doing, len(grid.fits) * splits) as advance:
        for trial in parallel(run, itertools.product(grid.fits, range(splits))):
            trials.append(trial)
            advance(1)
    return [
        Run(missing, trials[at * splits : (at + 1) * splits])
        for at, (_, missing) in enumerate(grid.fits)
    ]


def _trial(
    models: Sequence[Model],
    grid: Grid,
    test: Unseen,
    rng: np.random.RandomState,
    notices: list[Notice],
) -> Trial:
    return Trial(
        tally=judge(models, grid.wishes, test, rng),
        summaries=[model.summary for model in models],
        path=models[0].path(len(test.rankings)),
        notices=notices,
    )


def _sizes(rankings: Rankings) -> dict[str, Any]:
    return {
        "rows": int(rankings.weights.sum()),
        "labels": len(rankings.labels),
        "features": rankings.features.num_columns,
    }


def _tested(test: Unseen) -> dict[str, Any]:
    name, rows = dataset_name(test.rankings.origin), int(test.rankings.weights.sum())
    return {"folds": None, "repeats": None, "test": name, "test_rows": rows}


def _with_test(origin: Origin, test: Unseen) -> Origin:
    own = test.rankings.origin
    notices = [n.after("In the test rows: ") for n in own.notices]
    description = f"{origin.description}\n{own.description}"
    return replace(origin, description=description, inputs=origin.inputs + own.inputs).noting(
        *notices
    )


def _result(
    runs: list[Run], grid: Grid, test: Unseen, origin: Origin, facts: dict[str, Any]
) -> Result:
    name, first = dataset_name(origin), runs[0].trials[0]
    tables: dict[str, pa.Table] = evaluation_tables(name, runs, grid.wishes, test)
    tables["summary"] = summary_table(
        dataset=name,
        **facts,
        method=first.summaries[0]["method"],
        k=grid.settings.k,
        rule=first.summaries[0]["rule"],
        seed=grid.settings.seed,
        counts=first.path,
        score=test.rankings.score_name or None,
    )
    parameters = grid.parameters() | {key: facts[key] for key in ("folds", "repeats")}
    trials = [trial for run in runs for trial in run.trials]
    return Result("evaluate", tables, parameters, origin.noting(*_notices(trials)))


def _notices(trials: list[Trial]) -> list[Notice]:
    """One notice of each code, with the number of fits that gave it."""
    by_code: dict[str, list[Notice]] = {}
    for trial in trials:
        for code, notice in {notice.code: notice for notice in trial.notices}.items():
            by_code.setdefault(code, []).append(notice)
    if len(trials) == 1:
        return [found[0] for found in by_code.values()]
    return [
        found[0].after(f"In {len(found)} of {len(trials)} fits: ") for found in by_code.values()
    ]
