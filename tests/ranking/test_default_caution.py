"""With no caution given, auto keeps its error within 10%. The published methods do as they did."""

import numpy as np
import pytest

import posetra
from helpers import tries
from posetra import LabelRanker
from posetra._datasets.generators import utility_rankings
from posetra.options.ranking import METHODS
from posetra.ranking import calibration
from posetra.ranking.learners.registry import LEARNERS


def rankings(X, Y):
    columns = {f"x{i}": c for i, c in enumerate(X.T)} | {f"L{i}": c for i, c in enumerate(Y.T)}
    return posetra.read_rankings(columns, ranks="L*")


def measured(ranker, X, Y):
    return posetra.evaluate(ranker, test=rankings(X, Y))["evaluation"].to_pylist()[0]


def codes(ranker):
    return [notice.code for notice in ranker.notices_]


def test_the_default_keeps_its_error_on_new_rows_and_the_old_beta_does_not():
    errors = []
    for seed in range(3):
        X, Y = utility_rankings(1_200, 3, 5, noise=0.9, seed=seed)
        ranker = LabelRanker().fit(rankings(X[:200], Y[:200]))
        assert ranker.summary_["estimated_error_rate"] <= 0.1 == ranker.summary_["max_error"]
        mild = posetra.evaluate(ranker, test=rankings(X[200:], Y[200:]), beta=0.1465)
        (old,), new = mild["evaluation"].to_pylist(), measured(ranker, X[200:], Y[200:])
        assert new["tau"] == old["tau"] and new["completeness"] > 0.05
        errors.append([new["error_rate"], old["error_rate"]])
    new, old = np.mean(errors, axis=0)
    assert new < 0.12 and old > 0.13


def test_the_default_is_never_less_cautious_than_the_usual_beta():
    summary = LabelRanker().fit(*utility_rankings(60, 2, 3, noise=0.05)).summary_
    assert summary["beta"] == 0.1465 and summary["estimated_completeness"] > 0.8


@pytest.mark.parametrize("method", [name for name in METHODS if name != "auto"])
def test_the_other_methods_keep_their_defaults(method):
    summary = LabelRanker(method).fit(*utility_rankings(60, 2, 3, noise=5)).summary_
    assert (summary["beta"], summary["max_error"]) == (0.5 if method == "lpc" else 0.1465, None)


def test_a_few_groups_of_many_rows_can_tell():
    X, Y = utility_rankings(200, 3, 4, noise=2)
    summary = LabelRanker().fit(X, Y, groups=np.arange(200) % 5).summary_
    assert summary["beta"] < 0.1465 and (summary["estimated_error_rate"] or 0) <= 0.1


def test_too_few_rows_to_tell_keep_the_usual_beta_and_say_so():
    ranker = LabelRanker().fit(*utility_rankings(15, 2, 3, noise=0.1))
    assert ranker.summary_["beta"] == 0.1465 and "error_unchecked" in codes(ranker)


@pytest.mark.parametrize("rows", [1, 4])
def test_a_handful_of_rows_gives_no_held_out_rate(cli, write, rows):
    write("t.csv", "x,a,b,c\n" + "".join(f"{x},9,{x},0\n" for x in range(1, rows + 1)))
    run = cli("rank", "predict", "t.csv", "t.csv", "--scores", "a,b,c", "--pick", 1)
    assert "On held-out rows" not in run.stdout
    summary = LabelRanker(pick=1).fit(posetra.read_rankings("t.csv", scores="a,b,c")).summary_
    assert {value for key, value in summary.items() if key.startswith("estimated")} == {None}


def test_the_remedy_for_abstaining_states_something(cli, rows, write):
    lines = [f"{row % 7},{'a>b' if row % 4 else 'b>a'}" for row in range(140)]
    write("t.csv", "\n".join(["x,order", *lines]))
    run = cli("rank", "predict", "t.csv", "t.csv", "--ranking", "order")
    assert "(abstains)" in run.stdout and "25% of those would be wrong" in " ".join(
        run.stderr.split()
    )
    assert {row["prediction"] for row in rows(*tries(run)[0])} == {"a > b"}


def test_the_padded_error_counts_one_more_wrong_unit():
    wrong, stated = np.array([0.0, 1, 0, 0]), np.array([6.0, 6, 6, 0])
    assert calibration.padded_error(wrong, stated) == pytest.approx((1 + 6) / (18 + 6))
    assert calibration.padded_error(0 * wrong, 0 * stated) == 1


@pytest.mark.parametrize(("at_most", "wanted"), [(1, 0.3), (0.2, 0.2)])
def test_the_search_finds_the_largest_beta_that_will_do(at_most, wanted):
    beta, error = calibration.least_cautious(lambda beta: beta / 3, 0.1, at_most)
    assert beta == pytest.approx(wanted, rel=0.02) and error == beta / 3 <= 0.1


def test_every_method_has_a_learner():
    assert set(LEARNERS) == {*METHODS, "estimator"}
