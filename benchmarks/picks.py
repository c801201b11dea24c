"""Picks and shortlists, beside scikit-learn's forests on the same folds.

Name the parts to run: selection (--pick 1 on the nine ASlib scenarios that its rule was designed
with), unseen (the same on three others), cover (--cover 0.9 on the 16 label ranking sets), yields
(the same, with whole halides held out) and simulation (the stated rates). By default, all.
"""

import csv
import math
import sys
import time
from dataclasses import replace

import numpy as np
import pyarrow as pa
from sklearn.ensemble import ExtraTreesClassifier, RandomForestRegressor
from sklearn.model_selection import GroupKFold, GroupShuffleSplit

import posetra
from common import data_file, show
from posetra.ranking.folds import units_of
from posetra.ranking.picker_training import PickerTraining
from posetra.ranking.picks.chances import couple
from posetra.ranking.settings import Settings
from posetra.ranking.space import Space
from posetra.ranking.training import Training
from posetra.runtime import using

SEED = 1
COVER = 0.9
MOST_ROWS = 1_000
"""Larger label ranking sets are sampled."""
COVER_HEAD = ["set", "hit rate", "list size", "extra-trees' hit rate", "extra-trees' list size"]
DESIGNED_WITH = {
    "selection/SAT11-HAND": 5000,
    "selection/SAT11-RAND": 5000,
    "selection/MAXSAT12-PMS": 2100,
    "selection/QBF-2011": 3600,
    "selection/ASP-POTASSCO": 600,
    "selection/CSP-2010": 5000,
    "selection-more/CSP-Minizinc-Time-2016": 1200,
    "selection-more/MAXSAT-WPMS-2016": 1800,
    "selection-more/MIP-2016": 7200,
}
"""Each scenario's folder and time limit."""
UNSEEN = {
    "selection-more/QBF-2016": 1800,
    "selection-more/SAT15-INDU": 3600,
    "selection-more/SAT16-MAIN": 5000,
}


def matrices(train: posetra.Rankings, test: posetra.Rankings) -> tuple[np.ndarray, np.ndarray]:
    """The features for a peer: medians for gaps, flags for them, and one-hot categories."""
    space = Space.of(train.features, "euclidean")
    return space.points(train.features, len(train)), space.points(test.features, len(test))


def with_mean(rows: list[list]) -> list[list]:
    return [*rows, ["**mean**", *np.mean([row[1:] for row in rows], axis=0)]]


def scenario(name: str, cutoff: float) -> posetra.Rankings:
    """The run times, with the scenario's own folds as the groups."""
    folder = data_file(name)
    runs = folder / "algorithm_runs.arff"
    header = runs.read_text().upper().partition("@DATA")[0]
    return posetra.read_rankings(
        runs,
        id="instance_id",
        label="algorithm",
        score="PAR10" if "@ATTRIBUTE PAR10" in header else "runtime",
        lower_is_better=True,
        cutoff=cutoff,
        feature_file=[folder / "feature_values.arff", folder / "cv.arff"],
        groups="fold",
    ).with_sorted_labels()


def picks_of(train: posetra.Rankings, test: posetra.Rankings) -> tuple[np.ndarray, np.ndarray]:
    """(rows, 4) labels by the four ways of picking, and the expected losses of the first way."""
    training = Training(train, Settings(pick=1))
    known, new = matrices(train, test)
    points = training.space.points(test.features, len(test))
    evidence = training.fit.learner.evidence(points)
    ours = PickerTraining(training).picker.outlook(points, couple(evidence))
    # The learner saw only the ranks, so the same fit serves for a picker without scores.
    training.rankings = replace(training.rankings, lower_is_better=None)
    by_ranks = PickerTraining(training).picker.outlook(points, couple(evidence))
    forest = RandomForestRegressor(100, max_features="sqrt", random_state=SEED)
    times = forest.fit(known, train.scores).predict(new)
    ways = ours.risks, times, by_ranks.risks, evidence.ranks()
    return np.column_stack([way.argmin(1) for way in ways]), ours.expected_losses.min(1)


def one_pick(scenarios: dict[str, int]) -> None:
    """(picked − best possible) / (best single solver − best possible), on the official folds."""
    rows = []
    for name, cutoff in scenarios.items():
        data = scenario(name, cutoff)
        # The folds were dealt at random, so they are no groups to the ranker.
        folds, data = np.array(data.groups), replace(data, groups=None)
        losses = data.scores - data.scores.min(1, keepdims=True)
        lost, expected = np.zeros((len(data), 4)), 0.0
        for fold in np.unique(folds):
            rest, own = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            picked, said = picks_of(data.take(rest), data.take(own))
            lost[own], expected = losses[own[:, None], picked], expected + said.sum()
        totals = lost.sum(0)
        error = lost[:, 0].std() * len(data) ** 0.5 / totals[0]
        normalised = totals / losses.sum(0).min()
        rows.append([name.partition("/")[2], *normalised, expected / totals[0], error])
        print(rows[-1], file=sys.stderr, flush=True)
    head = ["scenario", "--pick 1", "random forest", "--pick 1 from ranks", "first of the ranking"]
    head += ["expected / real loss", "real loss's relative standard error"]
    show("Normalised loss of one pick", head, with_mean(rows))


def selection() -> None:
    one_pick(DESIGNED_WITH)


def unseen() -> None:
    one_pick(UNSEEN)


def best_labels(data: posetra.Rankings) -> np.ndarray:
    return data.ranks == np.nanmin(data.ranks, axis=1, keepdims=True)


def conformal_lists(train: posetra.Rankings, test: posetra.Rankings) -> np.ndarray:
    """Extra-trees on three quarters of the rows or groups, and a threshold from the rest."""
    known, new = matrices(train, test)
    units = units_of(train)
    split = GroupShuffleSplit(1, test_size=0.25, random_state=SEED)
    ((fitted, held),) = split.split(known, groups=units)
    best = best_labels(train)
    fitted = fitted[~best[fitted].all(1)]
    forest = ExtraTreesClassifier(100, random_state=SEED).fit(known[fitted], best[fitted].argmax(1))

    def chances(points: np.ndarray) -> np.ndarray:
        found = np.zeros((len(points), best.shape[1]))
        found[:, forest.classes_] = forest.predict_proba(points)
        return found

    # A row in which every label is best is held by any list, as it is for Posetra.
    scores = np.sort(np.where(best[held].all(1), 1, (chances(known[held]) * best[held]).max(1)))
    allowed = math.floor((1 - COVER) * (len(held) + 1) + 1e-9) - 1
    found = chances(new)
    listed = found >= (scores[allowed] if allowed >= 0 else 0)
    # Posetra never gives an empty list, so neither does its peer.
    listed[np.arange(len(found)), found.argmax(1)] = True
    return listed


def cover_row(name: str, data: posetra.Rankings, folds: int) -> list:
    units = units_of(data)
    sums = np.zeros(4)
    for rest, own in GroupKFold(folds, shuffle=True, random_state=SEED).split(units, groups=units):
        train, test = data.take(rest), data.take(own)
        (ours,) = posetra.evaluate(train, test=test, cover=COVER, beta=1)["evaluation"].to_pylist()
        listed = conformal_lists(train, test)
        hits = (listed & best_labels(test)).any(1).mean()
        sums += len(own) * np.array(
            [ours["hit_rate"], ours["shortlist_size"], hits, listed.sum(1).mean()]
        )
    print(name, sums / len(data), file=sys.stderr, flush=True)
    return [name, *(sums / len(data))]


def cover() -> None:
    with data_file("../expected/ranking_accuracy.csv").open() as file:
        names = [row["dataset"] for row in csv.DictReader(file)]
    rows = []
    for name in names:
        data = posetra.read_rankings(data_file(f"rankings/benchmark/{name}.csv"), ranks="L*")
        data = data.take(np.random.RandomState(SEED).permutation(len(data))[:MOST_ROWS])
        rows.append(cover_row(name, data, folds=3))
    show(f"--cover {COVER}", COVER_HEAD, with_mean(rows))
    print(f"\nHit rate of at least 0.88: {sum(row[1] >= 0.88 for row in rows)} of {len(rows)} sets")


def yields() -> None:
    data = posetra.read_rankings(
        data_file("rankings/other/reaction_yields.csv"),
        id="aryl_halide,additive,base",
        label="ligand",
        score="yield",
        features="aryl_halide,additive,base",
        groups="aryl_halide",
    )
    show(f"--cover {COVER}, two halides held out", COVER_HEAD, [cover_row("yields", data, folds=8)])


def generated(
    rng: np.random.RandomState, groups: int, size: int, copies: int = 1
) -> posetra.Rankings:
    """Five labels whose scores follow two of three features. A group shares most of its noise."""
    points = rng.normal(size=(groups, 1, 3)) + 0.5 * rng.normal(size=(groups, size, 3))
    slopes = np.array([[1.0, -1, 0.5, 0, 0], [0, 0.5, -1, 1, 0], [0, 0, 0, 0, 0]])
    scores = points @ slopes + 0.7 * rng.normal(size=(groups, 1, 5))
    scores += 0.3 * rng.normal(size=scores.shape)
    columns = {f"x{i}": column for i, column in enumerate(points.reshape(-1, 3).T)}
    columns |= {f"L{i}": column for i, column in enumerate(scores.reshape(-1, 5).T)}
    table = pa.table(columns | {"group": np.repeat(np.arange(groups), size)})
    table = table.take(rng.permutation(np.tile(np.arange(len(table)), copies)))
    return posetra.read_rankings(
        table, scores="L*", features="x*", groups="group" if size > 1 else None
    )


def simulation(runs: int = 100) -> None:
    """Coverage on new rows and new groups, and how often an idle feature seems to matter."""
    designs = [
        ("100 rows", "auto", {"groups": 100, "size": 1}),
        ("100 rows, each written three times", "lpc", {"groups": 100, "size": 1, "copies": 3}),
        ("15 groups of 10 rows", "rpc", {"groups": 15, "size": 10}),
    ]
    rows = []
    for name, method, design in designs:
        found = []
        for run in range(runs):
            rng = np.random.RandomState([SEED, run])
            train, test = generated(rng, **design), generated(rng, groups=500, size=1)
            result = posetra.evaluate(train, test=test, method=method, cover=COVER, beta=1)
            (row,) = result["evaluation"].to_pylist()
            features = posetra.LabelRanker("rpc", beta=1).fit(train).explain()["features"]
            idle = features["lower"][features["feature"].to_pylist().index("x2")].as_py() > 0
            found.append([row["hit_rate"], row["shortlist_size"], idle])
        (hits, size, idle), error = np.mean(found, axis=0), np.std(found, axis=0)[0] / runs**0.5
        rows.append([name, method, hits, error, size, idle])
        print(rows[-1], file=sys.stderr, flush=True)
    head = ["training data", "method", "hit rate", "standard error", "list size"]
    show(f"--cover {COVER}, in {runs} runs", [*head, "rpc's idle feature matters"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (selection, unseen, cover, yields, simulation)}
    for chosen in sys.argv[1:] or parts:
        start = time.process_time()
        with using(threads=1):
            parts[chosen]()
        print(f"\n{chosen}: {(time.process_time() - start) / 60:.1f} CPU minutes", flush=True)
