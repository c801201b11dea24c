import csv

import numpy as np
import pytest
from scipy import stats

import literal
import posetra
from posetra._datasets.generators import utility_rankings
from posetra.ranking.comparison import friedman


def table(X, Y, **more):
    return {f"x{i}": c for i, c in enumerate(X.T)} | {f"L{i}": c for i, c in enumerate(Y.T)} | more


def test_leave_one_out_measures_match_their_definitions():
    X, Y = utility_rankings(14, 2, 4)
    Y[::3, 0] = np.nan
    counts = []
    for row in range(14):
        rest = np.arange(14) != row
        stated = literal.lpc(X[rest].tolist(), Y[rest].tolist(), X[row].tolist(), 0.9, 0.8)[2]
        signs = [np.sign(Y[row, b] - Y[row, a]) for a, b in stated]
        counts.append((signs.count(1), signs.count(-1), 3 if row % 3 == 0 else 6))
    rankings = posetra.read_rankings(table(X, Y), ranks="L*")
    (found,) = posetra.evaluate(rankings, radius=0.9, beta=0.8, folds=14, counts="tiles")[
        "evaluation"
    ].to_pylist()
    assert found["correctness"] == pytest.approx(
        np.mean([(c - d) / (c + d) if c + d else 1 for c, d, _ in counts])
    )
    assert found["completeness"] == pytest.approx(np.mean([(c + d) / m for c, d, m in counts]))
    assert found["error_rate"] == pytest.approx(
        sum(d for _, d, _ in counts) / sum(c + d for c, d, _ in counts)
    )


@pytest.mark.parametrize("name", ["vowel", "wisconsin"])
def test_caution_raises_correctness_and_the_baseline_stays_level(data, name):
    options = {"radius": 0.5, "beta": [1, 0.5, 0.1], "missing": [0, 0.3, 0.6], "counts": "tiles"}
    result = posetra.evaluate(data / f"rankings/benchmark/{name}.csv", **options)
    ours, baseline = (
        result[t]["correctness"].to_numpy().reshape(3, 3) for t in ("evaluation", "baseline")
    )
    assert (np.diff(ours) >= 0).all() and (ours[:, 2] > ours[:, 0]).all()
    assert np.ptp(baseline, axis=1).max() < 0.06


def test_caution_lowers_the_error_of_generated_rows_and_random_abstention_does_not():
    data = posetra.read_rankings(table(*utility_rankings(200, 2, 6, noise=0.7)), ranks="L*")
    result = posetra.evaluate(data, radius=0.4, beta=[1, 0.5, 0.1], folds=3, counts="tiles")
    ours, at_random = (result[t]["error_rate"].to_numpy() for t in ("evaluation", "baseline"))
    assert (np.diff(ours) < 0).all() and ours[2] < 0.7 * ours[0] and np.ptp(at_random) < 0.04


def test_groups_keep_copies_out_of_their_own_training():
    X, Y = (np.repeat(a, 4, axis=0) for a in utility_rankings(40, 3, 4, noise=1e6))
    X += np.random.default_rng(0).normal(0, 1e-4, X.shape)
    source = table(X, Y, patient=np.arange(160) // 4)
    leaky, honest = (
        posetra.read_rankings(source, ranks="L*", features="x*", groups=g)
        for g in (None, "patient")
    )
    taus = [
        posetra.evaluate(d, k=1, counts="tiles")["evaluation"]["tau"][0].as_py()
        for d in (leaky, honest)
    ]
    assert taus[0] > 0.9 and abs(taus[1]) < 0.3
    assert posetra.LabelRanker(k=1, max_error=0.1).fit(honest).summary_["beta"] == 0


def test_friedman_on_the_published_columns(data):
    with open(data.parent / "expected/ranking_accuracy.csv") as file:
        scores = np.array([row[1:4] for row in list(csv.reader(file))[1:]], dtype=float)
    facts = friedman(scores, ["lpc", "rpc", "lrt"], 0.05)[1]
    assert (facts["statistic"], round(facts["p_value"], 2)) == (1.125, 0.57)
    assert facts["critical_difference"] == pytest.approx(2.343 * (12 / 96) ** 0.5, abs=1e-3)


def test_friedman_and_nemenyi_on_ranks_worked_by_hand():
    scores = np.array([[3, 2, 1]] * 6 + [[2, 3, 1]] * 2)
    tables, facts = friedman(scores, [*"abc"], 0.05)
    assert tables["friedman"]["average_rank"].to_pylist() == [1.25, 1.75, 3]
    assert (facts["statistic"], facts["p_value"]) == pytest.approx((13, np.exp(-13 / 2)))
    assert facts["critical_difference"] == pytest.approx(2.343 * (12 / 48) ** 0.5, abs=1e-3)
    assert tables["posthoc"]["significant"].to_pylist() == [False, True, True]


def test_friedman_with_ties_matches_scipy():
    scores = np.random.default_rng(0).integers(0, 4, (12, 4)) + np.array([0, 0, 1, 3])
    tables, facts = friedman(scores, list("abcd"), 0.05)
    assert (facts["statistic"], facts["p_value"]) == pytest.approx(
        tuple(stats.friedmanchisquare(*scores.T))
    )
    assert tables["friedman"]["method"][0].as_py() == "d" and any(
        tables["posthoc"]["significant"].to_pylist()
    )


def test_compare_gives_each_method_the_same_folds():
    sets = {
        str(s): posetra.read_rankings(table(*utility_rankings(50, 2, 3, seed=s)), ranks="L*")
        for s in (1, 2)
    }
    result = posetra.compare(sets, method=["lrt", "rpc"], folds=3)
    alone = posetra.evaluate(sets["2"], method="rpc", folds=3)["evaluation"]
    assert result["evaluation"].to_pylist()[3] == alone.to_pylist()[0] | {"dataset": "2"}
    assert sum(result["friedman"]["average_rank"].to_pylist()) == 3
