import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from measured import lists_of, scored, trials
from sklearn.linear_model import LogisticRegression

import posetra
from helpers import HOSTILE, assert_same
from posetra.options.ranking import METHODS
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.picks import choice
from posetra.ranking.picks.chances import couple
from posetra.ranking.picks.cover import CoverCalibration
from posetra.ranking.picks.discount import Discount
from posetra.ranking.picks.forest import Grove
from posetra.ranking.picks.truth import Truth


@pytest.fixture(scope="module")
def fitted():
    return posetra.LabelRanker(pick=2, beta=0.2).fit(scored(*trials(150)))


def literal_loss(weights, losses, members, chances, power):
    mean = sum(w * min(case[m] for m in members) for w, case in zip(weights, losses, strict=True))
    return mean * (1.02 - sum(chances[m] for m in members)) ** power


@pytest.mark.parametrize("power", [0, 1.5])
@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_the_chosen_list_has_the_least_expected_loss(size, power, monkeypatch):
    rng = np.random.default_rng(size)
    weights, losses = rng.dirichlet(np.full(12, 0.3), 20), rng.random((12, 6))
    chances = rng.dirichlet(np.ones(6), 20)

    def loss(query, members):
        return literal_loss(weights[query], losses, members, chances[query], power)

    least = [min(loss(q, m) for m in itertools.combinations(range(6), size)) for q in range(20)]

    def found():
        lists = choice.best_lists(weights, losses, size, chances, Discount(power))
        assert (lists.sum(1) == size).all()
        return [loss(query, np.flatnonzero(listed)) for query, listed in enumerate(lists)]

    assert found() == pytest.approx(least)
    monkeypatch.setattr(choice, "_LISTS_TRIED", 0)
    assert np.mean(found()) <= 1.03 * np.mean(least)


def test_coupling_recovers_a_luce_model():
    worth = np.array([5.0, 1, 2, 8])
    share = np.array(
        [[worth[a] / (worth[a] + worth[b]) for a, b in itertools.combinations(range(4), 2)]]
    )
    logs = couple(PairEvidence.of_shares(4, share, np.array(1e9), 1))
    assert np.exp(logs[0]) == pytest.approx(worth / worth.sum())


def test_a_groves_neighbours_give_scikit_learns_prediction():
    from sklearn.ensemble import ExtraTreesRegressor

    X, scores = trials(60)
    X, weights = np.floor(500 * X), np.arange(60) % 3 + 1
    options = {"min_samples_leaf": 2, "random_state": 3}
    grove = Grove.grow(X, scores, weights, np.arange(40), leaf=2, seed=3)
    peer = ExtraTreesRegressor(12, **options).fit(X[:40], scores[:40], sample_weight=weights[:40])
    closeness = grove.closeness(X[40:], np.arange(20), weights * (np.arange(60) < 40))
    assert closeness @ scores == pytest.approx(peer.predict(X[40:]))
    assert closeness.take(slice(5)).dense() @ scores == pytest.approx(peer.predict(X[40:45]))


@pytest.mark.parametrize(("rows", "cover"), [(8, 0.9), (9, 0.9), (19, 0.9), (57, 0.8), (200, 0.95)])
def test_the_threshold_is_the_conformal_quantile(rows, cover):
    of_best = np.random.default_rng(rows).uniform(0.01, 0.49, rows)
    chances, best = np.column_stack([of_best, 1 - of_best]), np.tile([True, False], (rows, 1))
    calibration = CoverCalibration.of(chances, best, np.ones(rows), np.arange(rows), 1.0)
    place = math.ceil(round((rows + 1) * cover, 9))
    assert calibration.threshold(cover) == ([*sorted(of_best, reverse=True), 0][place - 1])


def test_groups_that_fail_together_count_as_few_rows():
    of_best = np.linspace(0.01, 0.49, 200)
    chances, best = np.column_stack([of_best, 1 - of_best]), np.tile([True, False], (200, 1))
    together, mixed, alone = (
        CoverCalibration.of(chances, best, np.ones(200), units, 1.0).threshold(0.9)
        for units in (np.arange(200) // 10, np.arange(200) % 19, np.arange(200))
    )
    assert together < 0.7 * alone and mixed == alone


@pytest.mark.parametrize("method", ["auto", "lpc", "rpc"])
def test_scores_outweigh_how_often_a_label_wins(method):
    rng = np.random.default_rng(0)
    times = np.column_stack([np.where(rng.random(120) < 0.3, 1000, 1), np.full(120, 2)])
    X = rng.random((120, 2))
    ranker = posetra.LabelRanker(method, pick=1, beta=1)
    by_time = ranker.fit(scored(X, times, lower_is_better=True)).predict_partial(X[:20] + 0.01)
    by_rank = (
        ranker.set_params(method="rpc").fit(X, times.argsort(1) + 1).predict_partial(X[:20] + 0.01)
    )
    assert lists_of(by_time) == [["b"]] * 20 and lists_of(by_rank).count(["1"]) > 15
    assert np.mean(by_time["shortlist"]["expected_loss"]) == pytest.approx(0.7, abs=0.2)
    assert "expected_loss" not in by_rank["shortlist"].column_names


def test_two_picks_cover_each_others_failures():
    rng = np.random.default_rng(0)
    heads = rng.random(100) < 0.5
    scores = np.column_stack([10 * heads, 10 * ~heads, np.full(100, 7)]) * 1.0
    ranker = posetra.LabelRanker("rpc", pick=1, beta=1).fit(scored(rng.random((100, 1)), scores))
    assert lists_of(ranker.predict_partial([[0.5]])) == [["c"]]
    assert sorted(*lists_of(ranker.predict_partial([[0.5]], pick=2))) == ["a", "b"]


def test_labels_that_always_tie_are_not_both_picked():
    Y = [[1, 1, 3]] * 45 + [[2, 2, 1]] * 15
    ranker = posetra.LabelRanker(pick=2, beta=1).fit(None, Y)
    assert lists_of(ranker.predict_partial({"x": [0]})) == [["1", "3"]]


@pytest.mark.parametrize("method", [*METHODS, "estimator"])
def test_every_method_keeps_its_cover_with_short_lists(method):
    how = {"estimator": LogisticRegression()} if method == "estimator" else {"method": method}
    ranker = posetra.LabelRanker(**how, cover=0.9, beta=1).fit(scored(*trials(200)))
    X, scores = trials(400, seed=1)
    lists = lists_of(ranker.predict_partial(X))
    hits = np.mean(["abcd"[best] in own for best, own in zip(scores.argmax(1), lists, strict=True)])
    assert 0.82 < hits < 0.98 and np.mean([*map(len, lists)]) < 2.7


def test_a_shortlist_leads_the_result_in_the_order_to_try(fitted):
    result = fitted.predict_partial(trials(6, seed=1)[0])
    assert list(result) == ["shortlist", "orders", "scores", "comparisons", "pairs", "summary"]
    table = result["shortlist"].to_pydict()
    assert table["position"] == [1, 2] * 6 and (np.diff(table["expected_loss"])[::2] >= 0).all()
    facts = result.summary
    assert facts["estimated_loss"] < facts["estimated_loss_without_features"] / 2
    assert "estimated_loss" not in fitted.predict_partial([[0, 0, 0]], pick=3).summary


@pytest.mark.parametrize("wish", [{}, {"pick": 3}, {"cover": 0.8}])
def test_a_stored_or_pickled_ranker_makes_the_same_lists(fitted, wish):
    posetra.Store("s").save("model", fitted)
    X = trials(20, seed=1)[0]
    for copy in posetra.Store("s").load("model"), pickle.loads(pickle.dumps(fitted)):
        assert_same(copy.predict_partial(X, **wish), fitted.predict_partial(X, **wish), ignore=())


def test_no_order_unit_or_direction_of_the_scores_matters(fitted):
    X, scores = trials(150)
    rows = np.random.default_rng(1).permutation(150)
    costs = scored(X[rows], -1024 * scores[rows, ::-1], "dcba", lower_is_better=True)
    other = posetra.LabelRanker(pick=2, beta=0.2, threads=1).fit(costs).predict_partial(X[:30])
    same = fitted.predict_partial(X[:30])
    assert lists_of(other) == lists_of(same)
    losses = [result["shortlist"]["expected_loss"].to_numpy() for result in (other, same)]
    assert losses[0] == pytest.approx(1024 * losses[1])


def test_gaps_in_the_measurements_are_no_losses():
    X, scores = trials(200, noise=0.2)
    scores += 50 * np.random.default_rng(2).random((200, 1))
    scores[np.random.default_rng(1).random(scores.shape) < 0.4] = np.nan
    ranker = posetra.LabelRanker(pick=1, beta=1).fit(scored(X, scores))
    (row,) = posetra.evaluate(ranker, test=scored(*trials(300, 1, 0.2)))["evaluation"].to_pylist()
    assert row["loss"] < row["loss_without_features"] / 5
    assert "best_unknown" in [notice.code for notice in ranker.notices_]


def test_the_best_labels_of_ties_top_lists_and_pairs():
    runs = {"id": [1, 1, 2, 2, 2], "label": [*"ababc"], "time": [1.0, 1.05, 9, 3, 5]}
    options = {"id": "id", "label": "label", "score": "time", "lower_is_better": True}
    truth = Truth.of(posetra.read_rankings(runs, **options, tie_tolerance=0.1, unranked="last"))
    assert truth.best.tolist() == [[True, True, False], [False, True, False]]
    assert truth.judge(np.array([[False, False, True]] * 2)).loss.tolist() == [8, 2]
    games = {"id": [1, 1], "w": [*"ac"], "l": [*"bb"]}
    truth = Truth.of(posetra.read_rankings(games, id="id", winner="w", loser="l"))
    assert truth.best.tolist() == [[True, False, True]]


@pytest.mark.parametrize("rows", [1, 2, 6])
def test_too_few_rows_list_everything_and_say_why(rows):
    ranker = posetra.LabelRanker(cover=0.9).fit(scored(*trials(rows)))
    result = ranker.predict_partial([[0.5] * 3])
    assert sorted(*lists_of(result)) == [*"abcd"] and "at least 9 rows" in " ".join(result.notices)
    fewer = ranker.predict_partial([[0.5] * 3], pick=1)
    assert len(*lists_of(fewer)) == 1 and "at least 9 rows" not in " ".join(fewer.notices)


def test_a_label_that_was_never_measured_is_not_picked():
    X, scores = trials(60)
    scores[:, 0] = np.nan
    for data in (
        (scored(X, scores),),
        (X, pd.DataFrame((-scores).argsort().argsort() + 1 + 0 * scores, columns=[*"abcd"])),
    ):
        result = posetra.LabelRanker("rpc", pick=1, beta=1).fit(*data).predict_partial(X)
        assert ["a"] not in lists_of(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pick": 5}, "from 1 to 4"),
        ({"pick": 1.5}, "whole number"),
        ({"cover": 90}, r"in \(0, 1\)"),
        ({"pick": 1, "cover": 0.9}, "Give one"),
        ({"estimator": LogisticRegression(), "method": "lpc"}, "An estimator is the method"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(posetra.PosetraError, match=message):
        posetra.LabelRanker(**options).fit(scored(*trials(5)))


@pytest.mark.parametrize(
    "own", [{"estimator": LogisticRegression()}, {"metric": lambda a, b: abs(a - b).sum(), "k": 3}]
)
def test_code_is_not_stored_but_its_predictions_are(own):
    ranker, store = posetra.LabelRanker(**own, pick=1).fit(scored(*trials(30))), posetra.Store("s")
    with pytest.raises(posetra.PosetraError, match=r"cannot be stored.*Store its predictions"):
        store.save("model", ranker)
    store.save("model", ranker.predict_partial([[0.5] * 3]))
    assert store.load("model")["shortlist"].num_rows == 1


def test_the_command_line_fits_picks_and_follows_its_advice(cli, rows):
    X, scores = trials(40)
    pd.DataFrame(np.hstack([X, scores]), columns=[*"xyzabcd"]).to_csv("t.csv", index=False)
    fit = "rank", "fit", "t.csv", "--scores", "a,b,c,d", "--method", "rpc", "--store", "s"
    predict = "rank", "predict", "m", "t.csv", "--store", "s"
    cli(*fit, "--name", "m")
    assert "Fit it again" in cli(*predict, "--pick", 2, code=2).stderr
    assert "2 picks include the best" in " ".join(
        cli(*fit, "--name", "m", "--replace", "--pick", 2).stdout.split()
    )
    direct = rows("rank", "predict", "t.csv", "t.csv", *fit[3:7], "--pick", 2)
    assert rows(*predict) == direct and len(direct) == 80
    assert len(rows(*predict, "--pick", 3)) == 120


def test_pictures_and_reports_keep_long_labels_apart_and_whole():
    names = [
        f"SAT09referencesolver_with_preprocessing_and_restarts_{year}" for year in (2009, 2011)
    ]
    names += ["2-(Di-tert-butylphosphino)biphenyl", HOSTILE[-1]]
    X, scores = trials(60)
    result = posetra.LabelRanker("rpc", pick=4).fit(scored(X, scores, names)).predict_partial(X[:2])
    for kind in "shortlist", "order":
        figure = result.plot(kind, out="p.svg")
        shown = [text.get_text() for text in figure.axes[-1].get_yticklabels()]
        assert len(set(shown)) == 4 and names[2] in shown
    boxes = [text.get_text() for text in figure.axes[0].texts if text.get_text()]
    assert sorted(boxes) == sorted(shown)
    assert "For query 0, try" in result._repr_html_()
