"""Evaluation as users judge it, scikit-learn's conventions, and explanations."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from measured import lists_of, scored, trials
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import posetra
from helpers import ROOT, assert_same


def positions(scores):
    return (-scores).argsort(1).argsort(1) + 1


def only_row(result):
    (row,) = result["evaluation"].to_pylist()
    return row


def test_the_measures_of_lists_match_their_definitions():
    (X, scores), (new, truth), counts = trials(80), trials(50, seed=1), np.arange(50) % 3 + 1
    train, test = scored(X, scores), scored(new, truth, more={"n": counts}, weight="n")
    ranker = posetra.LabelRanker("rpc", pick=2).fit(train)
    row = only_row(posetra.evaluate(train, method="rpc", pick=2, test=test))
    assert row == only_row(posetra.evaluate(ranker, test=test))

    pairs = [[a, b] for a in range(4) for b in range(a)]
    fixed = max(pairs, key=lambda pair: scores[:, pair].max(1).sum())
    ours = [["abcd".index(name) for name in own] for own in lists_of(ranker.predict_partial(new))]
    for suffix, lists in ("", ours), ("_without_features", [fixed] * 50):
        gaps = truth.max(1) - np.take_along_axis(truth, np.array(lists), 1).max(1)
        assert row[f"loss{suffix}"] == pytest.approx(np.average(gaps, weights=counts))
        assert row[f"hit_rate{suffix}"] == pytest.approx(np.average(gaps == 0, weights=counts))
        assert row[f"shortlist_size{suffix}"] == 2
    assert posetra.scorer("loss")(ranker, test) == pytest.approx(-row["loss"])


def test_ignoring_the_features_is_the_ranker_of_no_features():
    (X, scores), (new, truth) = trials(80), trials(50, seed=1)
    levels = np.array([0, 0.3, 1, 2])
    scores, truth = scores + levels, truth + levels
    options = {"method": "lpc", "beta": 0.2, "rule": "pairwise", "test": scored(new, truth)}
    row = only_row(posetra.evaluate(scored(X, scores), **options))
    blind = only_row(posetra.evaluate(scored(0 * X, scores), **options))
    for measure in "tau", "correctness", "completeness", "error_rate":
        assert row[f"{measure}_without_features"] == pytest.approx(blind[measure])
    assert row["tau"] > blind["tau"] and 0 < blind["completeness"] < 1


def test_subgroups_split_the_measures_and_stay_features():
    X, scores = trials(120, noise=0)
    noisy = np.arange(120) % 3 == 0
    scores[noisy] = np.random.default_rng(0).normal(size=(40, 4))
    data = scored(X, scores, more={"site": np.where(noisy, "site 10", "site 9")})
    options = {"method": "rpc", "pick": [1, 2], "folds": 3}
    result = posetra.evaluate(data, by="site", **options)
    whole = posetra.evaluate(data, **options)["evaluation"]
    assert result["evaluation"]["loss"].to_pylist() == pytest.approx(whole["loss"].to_pylist())
    rows = result["subgroups"].to_pylist()
    found = [(row["subgroup"], row["rows"], row["pick"]) for row in rows]
    assert found == [("site 9", 80, 1), ("site 9", 80, 2), ("site 10", 40, 1), ("site 10", 40, 2)]
    assert (2 * rows[0]["loss"] + rows[2]["loss"]) / 3 == pytest.approx(
        result["evaluation"]["loss"][0].as_py()
    )
    result.report("r.html")
    assert "It does worst for site 10" in Path("r.html").read_text(encoding="utf-8")
    assert len(result.plot("curves").axes[0].lines) == 2


def test_test_rows_are_matched_by_their_labels_names():
    ranker = posetra.LabelRanker("rpc").fit(scored(*trials(60)))
    X, scores = trials(40, seed=1)
    plain = only_row(posetra.evaluate(ranker, test=scored(X, scores)))
    other = posetra.evaluate(
        ranker, test=scored(X, np.column_stack([X[:, 0], scores[:, ::-1]]), "zdcba")
    )
    assert only_row(other) == plain and "does not know 'z'" in other.notices[-1]
    with pytest.raises(posetra.PosetraError, match="Give the same ones"):
        posetra.evaluate(ranker, test=scored(X, scores, "wxyz"))


def test_the_command_line_tests_files_and_stored_models(cli, rows):
    for name, seed in ("train.csv", 0), ("test.csv", 1):
        table = pd.DataFrame(np.hstack(trials(40, seed)), columns=[*"xyzabcd"])
        table.assign(**{"lab": [*"pq"] * 20} if seed else {}).to_csv(name, index=False)
    flags, how = ("--scores", "a,b,c,d", "--store", "s"), ("--method", "rpc", "--cover", 0.8)
    cli("rank", "fit", "train.csv", *flags, *how, "--name", "m")
    cli("import", "train.csv", *flags, "--name", "train")
    evaluate, test = ("rank", "evaluate"), ("--test", "test.csv", "--by", "lab")
    direct = rows(*evaluate, "train.csv", *flags, *how, *test)
    assert [row["subgroup"] for row in direct] == ["p", "q"]
    assert (
        direct
        == rows(*evaluate, "m", *flags, *test)
        == rows(*evaluate, "train", *flags, *how, *test)
    )
    for words, advice in [
        (["m", "--store", "s"], "--test"),
        (["m", *flags, *test, "--max-error", 0.1], "already fitted"),
        (["train.csv", *flags, *test, "--folds", 3], "Leave out --folds"),
    ]:
        assert advice in " ".join(cli(*evaluate, *words, code=2).stderr.split())


def test_an_estimator_is_evaluated_under_caution():
    data = scored(*trials(150))
    row = only_row(posetra.evaluate(data, estimator=LogisticRegression(), max_error=0.1, folds=2))
    assert row["method"] == "estimator" and row["error_rate"] < 0.13 and row["completeness"] > 0.3


def test_fit_and_score_take_y_and_weights():
    X, scores = trials(40, noise=2)
    Y, weights = positions(scores), np.arange(40) % 3
    ranker = posetra.LabelRanker("rpc").fit(X, y=Y)
    assert ranker.score(X, y=Y) == posetra.LabelRanker("rpc").fit(X, Y=Y).score(X, Y=Y)
    repeated = ranker.score(X.repeat(weights, 0), Y.repeat(weights, 0))
    assert ranker.score(X, Y, sample_weight=weights / 1000) == pytest.approx(repeated)
    with pytest.raises(posetra.PosetraError, match="each of the 40 rows"):
        ranker.score(X, Y, sample_weight=[1, 2])


@pytest.mark.parametrize("scoring", [None, posetra.scorer("tau")])
def test_metadata_is_routed(scoring):
    X, scores = trials(60, noise=2)
    Y, params = (
        positions(scores),
        {"sample_weight": np.arange(60) % 4 + 1, "groups": np.arange(60) // 3},
    )
    with sklearn.config_context(enable_metadata_routing=True):
        ranker = posetra.LabelRanker("rpc", beta=1).set_fit_request(sample_weight=True, groups=True)
        scale = StandardScaler().set_fit_request(sample_weight=False)
        pipeline = make_pipeline(scale, ranker.set_score_request(sample_weight=True))
        if hasattr(pipeline, "set_score_request"):  # Older pipelines ask for themselves too.
            pipeline.set_score_request(sample_weight=True)
        options = {"return_estimator": True, "return_indices": True, "error_score": "raise"}
        found = cross_validate(
            pipeline, X, Y, cv=GroupKFold(2), params=params, scoring=scoring, **options
        )
    own, fitted = found["indices"]["test"][0], found["estimator"][0]
    direct = fitted[-1].score(fitted[0].transform(X[own]), Y[own], params["sample_weight"][own])
    assert found["test_score"][0] == pytest.approx(direct)


@pytest.mark.parametrize(("cost", "beta"), [(0.5, 1), (4, 0.05)])
def test_a_search_tells_cautions_apart(cost, beta):
    X, scores = trials(150, noise=1)
    pipeline = make_pipeline(StandardScaler(), posetra.LabelRanker("rpc"))
    grid, scoring = {"labelranker__beta": [0, 0.05, 1]}, posetra.scorer(error_cost=cost)
    search = GridSearchCV(pipeline, grid, scoring=scoring, cv=2).fit(X, positions(scores))
    assert search.best_params_ == {"labelranker__beta": beta}
    assert search.cv_results_["mean_test_score"][0] == 0


@pytest.mark.parametrize(
    ("index", "names"),
    [
        (["p", "q"], ["p", "q"]),
        ([7, 3], [7, 3]),
        ([7, 7], [0, 1]),
        (pd.MultiIndex.from_tuples([("p", 1), ("p", 2)]), ["p|1", "p|2"]),
    ],
)
def test_queries_keep_a_frames_index(index, names):
    X, scores = trials(20)
    ranker = posetra.LabelRanker("rpc", pick=1).fit(scored(X, scores))
    result = ranker.predict_partial(pd.DataFrame(X[:2], index, ["x0", "x1", "x2"]))
    assert (
        result["orders"]["query"].to_pylist() == result["shortlist"]["query"].to_pylist() == names
    )


def test_importance_finds_the_features_that_made_the_scores():
    result = posetra.LabelRanker("rpc", beta=1).fit(scored(*trials(200))).explain()
    *real, idle = result["features"].to_pylist()
    assert idle["feature"] == "x2" and idle["lower"] < 0.005 and idle["upper"] < 0.03
    assert all(row["lower"] > 0.1 for row in real) and list(result) == ["features", "summary"]
    assert "relies most on x" in result._repr_html_() and result.plot().axes


def test_the_rows_behind_a_query_are_its_neighbours():
    X, scores = trials(30)
    frame = pd.DataFrame(X, [f"r{i}" for i in range(30)], [*"uvw"])
    ranker = posetra.LabelRanker(k=3, beta=1).fit(frame, positions(scores))
    rows = ranker.explain(frame + 0.01, query="r4")["rows"].to_pylist()
    nearest = np.linalg.norm((X - X[4] - 0.01) / np.ptp(X, axis=0), axis=1).argsort()[:3]
    assert [(row["query"], row["training_row"]) for row in rows] == [
        ("r4", f"r{i}") for i in nearest
    ]
    assert [row["weight"] for row in rows] == pytest.approx([1 / 3] * 3)
    assert rows[0]["ranking"] == " > ".join(str(i + 1) for i in (-scores[4]).argsort())


def test_the_command_explains_as_python_does_and_refuses_a_model(cli):
    pd.DataFrame(np.hstack(trials(30)), columns=[*"xyzabcd"]).to_csv("t.csv", index=False)
    flags = "--scores", "a,b,c,d", "--method", "rpc", "--store", "s"
    shown = cli("rank", "explain", "t.csv", "t.csv", *flags, "--query", 2, "--name", "why")
    ranker = posetra.LabelRanker("rpc").fit(posetra.read_rankings("t.csv", scores="a,b,c,d"))
    assert_same(posetra.Store("s").load("why"), ranker.explain("t.csv", query=2))
    assert "nearest rows" in " ".join(shown.stderr.split())
    posetra.Store("s").save("m", ranker)
    assert "training data" in cli("rank", "explain", "m", "--store", "s", code=2).stderr
    assert "Give those too" in " ".join(
        cli("rank", "explain", "t.csv", *flags, "--query", 2, code=2).stderr.split()
    )


def test_a_model_of_format_1_is_tested_without_a_baseline():
    fixtures = ROOT / "tests" / "store" / "fixtures"
    ranker = posetra.Store(shutil.copytree(fixtures / "v1", "v1")).load("rpc")
    queries = pd.DataFrame(json.loads((fixtures / "v1.json").read_text())["queries"])
    own = queries.join(pd.DataFrame(ranker.predict(queries), columns=ranker.labels_))
    result = posetra.evaluate(ranker, test=posetra.read_rankings(own, ranks=list(ranker.labels_)))
    assert (only_row(result)["tau"], only_row(result)["tau_without_features"]) == (1, None)
    assert "older store" in result._repr_html_()
