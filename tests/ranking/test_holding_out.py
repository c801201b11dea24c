"""Held-out estimates must not see the row, its group, or too little of its copies."""

import numpy as np
import pyarrow as pa
import pytest

import posetra
from helpers import assert_same
from posetra import LabelRanker, read_rankings
from posetra.options.ranking import METHODS
from posetra.ranking import repeats
from posetra.ranking.learners import kernel, utility
from posetra.ranking.learners.lpc import Lpc
from posetra.ranking.neighbourhoods import Rows


def two_labels(first_wins):
    return np.column_stack([2 - first_wins, 1 + first_wins])


def patients(rng, count=40, visits=5):
    """Rankings that depend a little on x, in groups of nearly equal rows."""
    x = rng.random((count, 2))
    utilities = x @ [[2, 0, -2], [0, 1, 0]] + rng.normal(size=(count, 3))
    group = np.repeat(np.arange(count), visits)
    X = x[group] + rng.normal(0, 1e-3, (len(group), 2))
    return X, (-utilities[group]).argsort(1).argsort(1) + 1, group


@pytest.mark.parametrize("seed", range(3))
def test_coin_flips_beside_one_feature_are_not_learned(seed):
    rng = np.random.default_rng(seed)
    ranker = LabelRanker(max_error=0.3).fit(rng.random((400, 1)), two_labels(rng.random(400) < 0.5))
    assert ranker.summary_["beta"] == 0


@pytest.mark.parametrize("method", METHODS)
def test_the_estimate_holds_where_many_rows_are_alike(method):
    rng = np.random.default_rng(0)
    segment = rng.integers(0, 3, 600)
    Y = two_labels(rng.random(600) < np.array([0.75, 0.25, 0.75])[segment])
    ranker = LabelRanker(method, max_error=0.4 if method == "auto" else None)
    ranker.fit({"segment": np.array(["x", "y", "z"])[segment]}, Y)
    assert ranker.summary_["estimated_error_rate"] == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize("method", ["auto", "lpc", "forest", "plackett-luce", "lrt"])
def test_the_estimate_holds_for_new_groups(method):
    X, Y, group = patients(np.random.default_rng(0))
    ranker = LabelRanker(method, max_error=0.05).fit(X, Y, groups=group)
    assert ranker.summary_.get("estimated_completeness", 0) < 0.5
    assert LabelRanker(method, max_error=0.05).fit(X, Y).summary_["estimated_completeness"] > 0.5


def test_the_radius_is_chosen_across_groups():
    X, Y, group = patients(np.random.default_rng(0))
    radii = [LabelRanker("lpc").fit(X, Y, groups=g).summary_["radius"] for g in (None, group)]
    assert radii[0] < 0.2 < radii[1]


def test_a_fold_is_judged_by_a_fit_without_it():
    rng = np.random.default_rng(0)
    outcomes = np.where(rng.random((60, 3)) < 0.7, 1, -1).astype(np.int8)
    rows, fold = Rows(3, rng.random((60, 2)), outcomes, np.ones(60, int)), np.arange(60) % 3
    own, basis = np.flatnonzero(fold == 0), np.column_stack([rows.points, np.ones(60)])
    rest = rows.take(fold != 0)

    found = Lpc(rows, 0.4, None).left_out(own, fold)
    near = np.linalg.norm(rows.points[own, None] - rest.points, axis=2) <= 0.4
    assert (found.wins == near @ (rest.outcomes > 0).astype(int)).all()

    held_out = kernel._cross_fit(basis, outcomes * 1.0, rows.weights, fold)[1]
    design = basis[fold != 0]
    ridge = np.linalg.solve(design.T @ design + np.eye(3), design.T @ rest.outcomes)
    assert held_out[list(kernel.PENALTIES).index(1), own] == pytest.approx(basis[own] @ ridge)

    start = np.zeros((3, 3))
    scores = utility._Problem(basis, rows).leave_folds_out(start, 1.0, fold)
    refitted = utility._Problem(design, rest).minimise(start, 1.0)
    assert scores[own] == pytest.approx(basis[own] @ refitted)


@pytest.mark.parametrize("method", ["auto", "lpc", "mallows"])
def test_a_weight_is_that_many_rows(method):
    table = pa.table({"g": [*"xxyy"], "r": ["a>b", "b>a"] * 2, "n": [47, 3, 3, 47]})
    counted = read_rankings(table, weight="n")
    listed = read_rankings(table.drop_columns("n").take(np.repeat(np.arange(4), table["n"])))
    fits = [LabelRanker(method, max_error=0.15).fit(data) for data in (counted, listed)]
    assert_same(*(fit.predict_partial({"g": ["x", "y"]}) for fit in fits), ignore=())
    assert fits[0].summary_["estimated_completeness"] == 1
    runs = [posetra.evaluate(data, method=method, folds=2) for data in (counted, listed)]
    assert_same(*runs)
    assert runs[0]["evaluation"]["tau"].to_pylist() == [pytest.approx(0.88)]


@pytest.mark.parametrize("seed", range(5))
def test_heavy_rows_become_a_bounded_number_of_parts(seed):
    weights = np.random.default_rng(seed).integers(1, 10 ** (2 * seed + 1), 6)
    data = read_rankings({"id": [*"uvwxyz"], "r": ["a>b"] * 6, "n": weights}, id="id", weight="n")
    parts = repeats.as_units(data)
    owner = np.unique(parts.ids.to_pylist(), return_inverse=True)[1]
    assert (np.bincount(owner, parts.weights) == weights).all() and parts.weights.min() > 0
    assert len(parts) <= 20_006 and parts.weights.max() <= 1 + weights.sum() / 20_000


@pytest.mark.parametrize("method", ["auto", "forest", "lpc"])
def test_a_weight_does_not_give_a_lone_rows_answer_away(method):
    rng = np.random.default_rng(0)
    X, Y, weights = rng.random((150, 3)), two_labels(rng.random(150) < 0.5), rng.integers(1, 9, 150)
    assert LabelRanker(method, max_error=0.1).fit(X, Y, sample_weight=weights).summary_["beta"] == 0


def test_too_few_groups_are_named_as_the_cause():
    X, Y, group = patients(np.random.default_rng(0))
    ranker = LabelRanker("lpc", max_error=0.05).fit(X, Y, groups=group % 3)
    assert "at least 45 groups, and the data have 3" in ranker.notices_[-1]
    with pytest.raises(posetra.PosetraError, match="one group"):
        ranker.fit(X, Y, groups=group * 0)


def codes(fitted):
    return [notice.code for notice in fitted.notices_]


def written(rng, rows, times):
    """Row numbers, each of them ``times`` times, shuffled."""
    return rng.permutation(np.repeat(np.arange(rows), times))


def as_rankings(X, Y):
    columns = {f"x{i}": c for i, c in enumerate(X.T)} | {f"L{i}": c for i, c in enumerate(Y.T)}
    return read_rankings(columns, ranks="L*")


@pytest.mark.parametrize("method", METHODS)
def test_copies_of_noise_are_not_learned(method):
    rng = np.random.default_rng(0)
    X, Y = rng.random((80, 3)), rng.random((80, 4)).argsort(1) + 1
    rows = written(rng, 80, rng.integers(2, 6, 80))
    ranker = LabelRanker(method, max_error=0.05).fit(X[rows], Y[rows])
    assert ranker.summary_["beta"] == 0 and ranker.summary_["rows"] == len(rows)
    assert "copied_rows" in codes(ranker)


def test_copies_change_neither_the_tuning_nor_the_bound_nor_the_evaluation():
    rng = np.random.default_rng(0)
    X, Y, _ = patients(rng, 150, 1)
    rows = written(rng, 150, 3)
    once, thrice = (LabelRanker("lpc", max_error=0.2).fit(X[r], Y[r]) for r in (slice(None), rows))
    assert thrice.summary_["radius"] == once.summary_["radius"]
    assert thrice.summary_["error_bound"] - thrice.summary_[
        "estimated_error_rate"
    ] == pytest.approx(
        once.summary_["error_bound"] - once.summary_["estimated_error_rate"], abs=0.015
    )
    noise = as_rankings(X[rows], rng.permutation(Y)[rows] % 3 + 1)
    assert posetra.evaluate(noise, k=1, counts="tiles")["evaluation"]["tau"][0].as_py() < 0.35


@pytest.mark.parametrize("times", ["twice", "two to five times", "some twice"])
@pytest.mark.parametrize("features", ["measured", "bits"])
def test_copies_are_found(features, times):
    rng = np.random.default_rng(0)
    bits = 20 if times == "some twice" else 7
    X = rng.random((80, 3)) if features == "measured" else rng.integers(0, 2, (80, bits))
    Y = rng.random((80, 5)).argsort(1) + 1
    counts = {"twice": 2, "some twice": rng.integers(1, 3, 80)}.get(times, rng.integers(2, 6, 80))
    rows = written(rng, 80, counts)
    units = repeats.as_units(as_rankings(X[rows], Y[rows]))
    assert 78 <= len(units) <= 80 and units.weights.sum() == len(rows)
    assert len(repeats.as_units(units)) == len(units)


@pytest.mark.parametrize(("segments", "agreement"), [(3, 1), (30, 1), (30, 0.8), (200, 0.85)])
def test_people_who_share_their_features_stay_apart(segments, agreement):
    rng = np.random.default_rng(0)
    segment = rng.integers(0, segments, 600)
    Y = two_labels((segment % 2 == 0) == (rng.random(600) < agreement))
    assert len(repeats.as_units(as_rankings(segment[:, None], Y))) == 600


def test_the_advice_on_copies_and_near_copies_works():
    rng = np.random.default_rng(0)
    X, Y = np.repeat(rng.random((60, 2)), 4, 0), np.repeat(two_labels(rng.random(60) < 0.5), 4, 0)
    ranker = LabelRanker("lpc", max_error=0.1)
    assert "copied_rows" in codes(ranker.fit(X, Y))
    assert not codes(ranker.fit(X, Y, groups=np.arange(240))) and ranker.summary_["beta"] > 0

    X, Y, group = patients(rng)
    assert "near_copies" in codes(ranker.fit(X, Y))
    assert "near_copies" not in codes(ranker.fit(X, Y, groups=group))
    assert "near_copies" not in codes(ranker.fit(X[::5], Y[::5]))


@pytest.mark.parametrize("width", [1, 2, 8])
def test_unrelated_rows_are_no_near_copies(width):
    rng = np.random.default_rng(width)
    outcomes = np.where(rng.random((300, 1)) < 0.5, 1, -1).astype(np.int8)
    assert not repeats.near_copies(Rows(2, rng.random((300, width)), outcomes, np.ones(300, int)))


def test_repeated_measurements_with_other_scores_are_no_copies():
    rng = np.random.default_rng(0)
    table = {"x": np.repeat(rng.random(30), 2), "a": rng.random(60), "b": 2 + rng.random(60)}
    assert len(repeats.as_units(read_rankings(table, scores="a,b"))) == 60
