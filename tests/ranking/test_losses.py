"""The rule for picks, their expected losses, and values that lie absurdly far out."""

import numpy as np
import pytest
from measured import lists_of, scored, trials

import posetra
from posetra import LabelRanker
from posetra.ranking.outliers import pulled_in
from posetra.ranking.picks.cases import narrowed
from posetra.ranking.picks.expected_loss import LossScale, PowerLaw


def run_times(rows, seed):
    """Four solvers with a time limit of 30, at a penalty of 300. Many rows defeat them all."""
    X, scores = trials(rows, seed)
    times = np.exp(1 - scores + 7 * (np.random.default_rng(seed).random((rows, 1)) < 0.3))
    return X, np.where(times < 30, times, 300)


def first_picks(ranker, X, costs):
    """Each row's expected and real loss."""
    table = ranker.predict_partial(X, pick=1)["shortlist"]
    picked = ["abcd".index(label) for label in table["label"].to_pylist()]
    return table["expected_loss"].to_numpy(), costs[np.arange(len(X)), picked] - costs.min(1)


@pytest.mark.parametrize("method", ["auto", "rpc"])
def test_expected_losses_add_up_to_the_real_ones(method):
    X, scores = trials(2_400)
    scores[::3] = 0
    ranker = LabelRanker(method, pick=1, beta=1).fit(scored(X[:400], scores[:400]))
    expected, real = first_picks(ranker, X[400:], -scores[400:])
    assert 0.75 < expected.sum() / real.sum() < 1.33
    whole = ranker.predict_partial(X[400:], pick=4)["shortlist"]["expected_loss"]
    every = scores[400:].max(1, keepdims=True) - scores[400:]
    assert np.mean(whole) == pytest.approx(every.mean(), rel=0.1)


@pytest.mark.parametrize("power", [0.5, 1])
def test_a_power_law_is_recovered(power):
    rng = np.random.default_rng(0)
    x = rng.exponential(5, 5_000)
    y = rng.exponential(3 * x**power)
    law = PowerLaw.fit(x, y, np.ones(5_000))
    assert law.power == pytest.approx(power, abs=0.06) and law(x).sum() == pytest.approx(y.sum())


@pytest.mark.parametrize("seed", range(5))
def test_the_scale_keeps_the_order_of_the_risks(seed):
    rng = np.random.default_rng(seed)
    risks, losses = rng.random((30, 4)), rng.random((30, 4)) * (seed > 0)
    found = LossScale.fit(risks, losses, rng.integers(1, 9, 30))(risks)
    assert (found.argsort(1) == risks.argsort(1)).all() and (found > 0).all()


def test_only_the_widest_gap_is_narrowed():
    costs = np.array([[1.0, 3], [4, 604]])
    assert narrowed(costs).tolist() == [[0, 2], [3, 5]]
    assert narrowed(costs, 6).tolist() == [[0, 2], [3, 103]]


def test_picks_among_solvers_are_stored_with_their_rule():
    ranker = LabelRanker(pick=1, beta=1).fit(scored(*run_times(150, 0), lower_is_better=True))
    X, times = run_times(500, 1)
    expected, real = first_picks(ranker, X, times)
    assert real.sum() < (times - times.min(1, keepdims=True)).sum(0).min() / 5
    posetra.Store("s").save("model", ranker)
    assert (first_picks(posetra.Store("s").load("model"), X, times)[0] == expected).all()


@pytest.mark.parametrize(("rows", "failing", "penalty"), [(60, 20, 100), (400, 10, 3)])
def test_the_usual_winner_is_not_picked_if_its_failures_cost_more(rows, failing, penalty):
    times = np.column_stack([np.where(np.arange(rows) % failing, 1, penalty), np.full(rows, 1.1)])
    X = np.random.default_rng(0).random((rows, 2))
    data = scored(X, times, lower_is_better=True)
    picks = lists_of(LabelRanker(pick=1, beta=1).fit(data).predict_partial(X))
    assert picks.count(["b"]) > rows / 2


@pytest.mark.parametrize("wild", [-1e300, -1.7e308, 1e9])
def test_one_wild_score_leaves_the_picks_alone(wild):
    (X, scores), (new, truth) = trials(100), trials(300, seed=1)
    scores[3, 0] = wild
    ranker = LabelRanker(pick=1, beta=1).fit(scored(X, scores))
    expected, real = first_picks(ranker, new, -truth)
    assert real.mean() < 0.25 and expected.mean() < 0.6
    assert "wild_scores" in [notice.code for notice in ranker.notices_]


def test_scores_of_any_size_give_the_same_picks():
    X, scores = trials(60)
    lists = [
        lists_of(LabelRanker(pick=2, beta=1).fit(scored(X, scores * size)).predict_partial(X))
        for size in (1, 2.0**700)
    ]
    assert lists[0] == lists[1]


@pytest.mark.parametrize("method", ["auto", "lpc", "rpc"])
def test_one_wild_feature_value_leaves_the_feature_useful(method):
    (X, scores), new = trials(100), scored(*trials(300, seed=1))
    clean = LabelRanker(method, beta=1).fit(scored(X, scores)).score(new)
    X[3, 0] = 1e200
    ranker = LabelRanker(method, beta=1).fit(scored(X, scores))
    assert ranker.score(new) > clean - 0.05
    assert "wild_features" in [notice.code for notice in ranker.notices_]
    assert ranker.predict_partial(X[3:4])["orders"]["prediction"].to_pylist() == ["(abstains)"]


def test_outliers_end_just_beyond_the_others():
    values = np.array([-1e300, 1, 2, 3, 4, 5, 6, np.nan, 1e50])
    assert pulled_in(values, 100) == pytest.approx([-6, 1, 2, 3, 4, 5, 6, np.nan, 12], nan_ok=True)


@pytest.mark.parametrize(
    "values",
    [
        [*np.linspace(0, 10, 80), *[18_000] * 20],
        [*[0.3] * 60, 0.1 + 0.2, *[1] * 3],
        [*[0] * 90, 1e-17, 1, 2],
        10.0 ** -np.arange(0, 300, 12),
        [0] * 99 + [1],
    ],
    ids=["timeouts", "rounding", "rounding near zero", "p-values", "one success"],
)
def test_values_that_are_meant_stay(values):
    assert (pulled_in(np.array(values, float), 100) == values).all()
