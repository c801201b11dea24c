import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import literal
import posetra
from helpers import assert_same, preferences_of
from posetra._datasets.generators import utility_rankings
from posetra.options.ranking import METHODS
from posetra.ranking.calibration import error_bound
from posetra.ranking.evidence import PairEvidence


def frames(part=slice(120), rows=270):
    """Numeric, missing and nominal features; rankings with ties, gaps and a label never seen."""
    X, Y = utility_rankings(rows, 2, 4, noise=0.2)
    rng = np.random.default_rng(0)
    kind = rng.choice(["x", "y", None], rows)
    Y[kind == "x", 0] = 0
    X = pd.DataFrame(
        {"u": X[:, 0], "v": np.where(rng.random(rows) < 0.1, np.nan, X[:, 1]), "kind": kind}
    )
    Y = np.where(rng.random(Y.shape) < 0.15, np.nan, np.minimum(Y, 3))
    return X[part], pd.DataFrame(Y, columns=list("dbca")).assign(never=np.nan)[part]


@pytest.fixture(scope="module", params=METHODS)
def fitted(request):
    return posetra.LabelRanker(request.param).fit(*frames())


def test_every_method_learns_from_messy_data(fitted):
    assert fitted.score(*frames(slice(120, None))) > 0.5
    assert "'never'" in fitted.notices_[-1]


@pytest.mark.parametrize("beta", [None, 1])
def test_every_prediction_is_a_strict_order_that_its_text_repeats(fitted, beta):
    result = fitted.predict_partial(frames()[0][:25], beta=beta)
    assert result["comparisons"].num_rows
    for order in result["orders"].to_pylist():
        own = [r for r in result["comparisons"].to_pylist() if r["query"] == order["query"]]
        stated = {(row["better"], row["worse"]) for row in own}
        assert literal.closure(stated) == stated and all(
            "never" not in p and p[0] != p[1] for p in stated
        )
        if stated:
            (text,) = preferences_of(
                posetra.read_rankings({"r": [order["prediction"]]}, ranking="r")
            )
            assert literal.closure({tuple(pair.split(">")) for pair in text}) == stated


def test_every_method_abstains_far_from_the_data(fitted):
    near = frames()[0][:3]
    result = fitted.predict_partial(pd.concat([near, near[:1].assign(u=1e300)]), beta=1)
    assert (
        result["orders"].to_pylist()[:3]
        == fitted.predict_partial(near, beta=1)["orders"].to_pylist()
    )
    assert result["orders"].to_pylist()[3] == {
        "query": 3,
        "prediction": "(abstains)",
        "completeness": 0,
        "neighbours": 0,
    }
    assert set(result.sql("FROM pairs WHERE query = 3")["verdict"].to_pylist()) == {"too_few"}


def test_every_method_is_stored_and_predicts_the_same(fitted):
    posetra.Store("s").save("model", fitted)
    loaded, queries = posetra.Store("s").load("model"), frames(slice(220, None))[0]
    assert loaded.get_params() == fitted.get_params()
    assert_same(loaded.predict_partial(queries), fitted.predict_partial(queries), ignore=())
    assert np.array_equal(loaded.predict(queries), fitted.predict(queries))


def test_no_order_of_rows_or_labels_and_no_thread_count_matters(fitted):
    X, Y = frames()
    rows = np.random.default_rng(1).permutation(len(X))
    other = posetra.LabelRanker(fitted.method, threads=1).fit(X.iloc[rows], Y.iloc[rows, ::-1])
    assert_same(other.predict_partial(X[X.columns[::-1]]), fitted.predict_partial(X))
    assert np.array_equal(other.predict(X)[:, ::-1], fitted.predict(X))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [1, 5])
def test_a_few_rows_abstain_and_say_why(method, rows):
    X, Y = utility_rankings(rows, 2, 8, noise=0)
    ranker = posetra.LabelRanker(method, max_error=0.05).fit(X, Y)
    assert not ranker.predict_partial(X)["comparisons"].num_rows
    assert "at least 45 rows" in ranker.notices_[-1]


@pytest.mark.parametrize("method", ["auto", "lpc", "forest"])
def test_noise_abstains_and_says_why(method):
    X, Y = utility_rankings(250, 3, 4, noise=1e6)
    ranker = posetra.LabelRanker(method, max_error=0.05).fit(X, Y)
    assert not ranker.predict_partial(X)["comparisons"].num_rows
    assert "Abstaining on everything" in ranker.notices_[-1]


@pytest.mark.parametrize(
    ("method", "rule"), [("auto", None), ("auto", "dominance"), ("lpc", None), ("rpc", None)]
)
def test_max_error_holds_on_new_rows(method, rule):
    X, Y = utility_rankings(2_500, 3, 4, noise=0.5)
    result = (
        posetra.LabelRanker(method, rule=rule, max_error=0.05)
        .fit(X[:500], Y[:500])
        .predict_partial(X[500:])
    )
    query, better, worse = (
        np.array(c.to_pylist(), dtype=int) for c in result["comparisons"].columns
    )
    assert (Y[500 + query, better - 1] > Y[500 + query, worse - 1]).mean() < 0.06
    assert 0.4 < result.summary["completeness"] < 0.98


def test_the_bound_counts_rows_and_not_pairs():
    rows = np.ones(20)
    assert error_bound(0 * rows, 55 * rows) == pytest.approx(1 - 0.1 ** (1 / 20))
    wrong = (np.arange(200) < 12) * 1.0
    truth = stats.beta.ppf(0.9, 13, 188)
    assert error_bound(wrong, np.ones(200)) == pytest.approx(truth, rel=1e-3)
    assert error_bound(6 * wrong, np.full(200, 6)) == pytest.approx(truth, rel=1e-3)


def test_the_bound_covers_the_true_rate():
    rng, rows = np.random.default_rng(0), np.ones(60)
    bounds = [error_bound(rng.binomial(10, rng.beta(0.3, 2.7, 60)), 10 * rows) for _ in range(400)]
    assert np.mean(np.array(bounds) >= 0.1) >= 0.88


def test_too_few_is_told_from_a_toss_up():
    X, Y = [[0]] * 40 + [[1]], [[1, 2], [2, 1]] * 20 + [[1, 2]]
    result = posetra.LabelRanker(radius=0.1, beta=0.2).fit(X, Y).predict_partial([[0], [1]])
    assert result["pairs"]["verdict"].to_pylist() == ["toss_up", "too_few"]


def test_scikit_learn_tools():
    X, Y = utility_rankings(90, 3, 3, noise=0.1)
    pipeline = Pipeline(
        [("scale", StandardScaler()), ("rank", posetra.LabelRanker("lpc", counts="tiles"))]
    )
    assert cross_val_score(pipeline, X, Y, cv=3).min() > 0.5
    search = GridSearchCV(pipeline, {"rank__radius": [0.4, 5.0]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"rank__radius": 0.4} and search.predict(X).shape == Y.shape
    with pytest.raises(NotFittedError):
        posetra.LabelRanker().predict(X)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "svm"}, "Choose one of"),
        ({"beta": 0.5, "max_error": 0.1}, "Give one"),
        ({"beta": 1.5}, "`beta`"),
        ({"beta": float("nan")}, "`beta`"),
        ({"method": "rpc", "radius": 1}, "no radius"),
        ({"k": 0}, "`k`"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(posetra.PosetraError, match=message):
        posetra.LabelRanker(**options).fit([[0], [1]], [[1, 2], [2, 1]])


@pytest.mark.parametrize("seed", range(5))
def test_under_dominance_too_few_means_that_unanimity_would_not_do(seed):
    rng = np.random.default_rng(seed)
    Y = (rng.normal(size=(12, 4)) + np.arange(4) * rng.random()).argsort(1).argsort(1) + 1
    result = posetra.LabelRanker("lpc", beta=0.4).fit(None, Y).predict_partial({"x": [0]})
    rows, ends = result["pairs"].to_pylist(), list(zip(*np.triu_indices(4, 1), strict=True))
    for pair, row in enumerate(rows):
        could = []
        for wins in (0, row["total"]):
            counts = np.array([[[r["wins"], r["total"]] for r in rows]])
            counts[0, pair, 0] = wins
            evidence = PairEvidence.of_counts(4, *counts.transpose(2, 0, 1), np.ones(1), 0.5)
            order = evidence.order(0.4, "dominance", np.ones(4, bool))[0]
            could.append((order | order.T)[ends[pair]])
        unclear = "toss_up" if any(could) else "too_few"
        assert row["verdict"] in ("stated", "overruled", "one_sided", unclear)


def test_complete_rankings_claim_nothing_of_the_cautious_ones():
    X, Y = utility_rankings(5, 2, 3)
    result = posetra.LabelRanker("lpc", max_error=0.05).fit(X, Y).predict_partial(X, complete=True)
    assert "Abstaining" not in " ".join(result.notices) and "sure or not" in result._repr_html_()


def test_the_default_caution_says_why_it_abstains():
    Y = [[1, 2], [2, 1], [1, 2], [2, 1], [1, 2]]
    assert "5 rows of evidence" in posetra.LabelRanker().fit(np.arange(5.0)[:, None], Y).notices_[0]


def test_predict_has_a_row_for_each_row():
    trials = {"plot": [*"ppqq"], "x": [1, 1, 2, 2], "label": [*"abab"], "y": [1, 2, 2, 1]}
    data = posetra.read_rankings(trials, id="plot", label="label", score="y")
    ranker = posetra.LabelRanker("lpc", k=1).fit(data)
    assert ranker.predict(trials).tolist() == [[2, 1], [2, 1], [1, 2], [1, 2]]
    assert len(ranker.predict(trials, id="plot")) == 2 and [*ranker.feature_names_in_] == ["x"]
