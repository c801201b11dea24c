"""Boards of scores, against least squares, a literal sign-flip test and simulation."""

import itertools

import numpy as np
import pytest
from scipy import stats
from test_board_design import design
from test_leaderboard import by_label, stated

import posetra
from helpers import assert_same

SCORES = {"id": "item", "label": "model", "score": "score"}


def measured(scores, **by_item):
    item, model = np.nonzero(~np.isnan(scores))
    more = {name: column[item] for name, column in by_item.items()}
    return {"item": item, "model": [f"m{n}" for n in model], "score": scores[item, model]} | more


def scores_of(seed, means, items):
    rng = np.random.default_rng(seed)
    return np.add(means, rng.normal(size=(items, len(means)))) + rng.normal(0, 3, (items, 1))


def test_complete_scores_give_the_plain_means_and_their_t_intervals():
    scores = scores_of(0, [10, 11, 13], 25)
    board = posetra.leaderboard(measured(scores), lower_is_better=True, **SCORES)
    assert list(by_label(board)) == ["m0", "m1", "m2"] and board.summary["measure"] == "mean"
    for own, row in zip(scores.T, by_label(board).values(), strict=True):
        assert row["strength"] == pytest.approx(own.mean())
        interval = stats.ttest_1samp(own, 0).confidence_interval()
        assert (row["lower"], row["upper"]) == pytest.approx(interval)


def test_missing_scores_are_filled_as_least_squares_does():
    scores = scores_of(0, [0, 1, 2, 3], 40)
    scores[scores[:, 0] > 2, 3] = scores[::3, 1] = scores[5, 1:] = np.nan
    item, model = np.nonzero(~np.isnan(scores))
    terms = np.hstack([np.eye(4)[model], np.eye(40)[item]])
    fitted = np.linalg.lstsq(terms, scores[item, model], rcond=None)[0]
    board = by_label(posetra.leaderboard(measured(scores), **SCORES))
    assert [board[f"m{n}"]["strength"] for n in range(4)] == pytest.approx(
        fitted[:4] + fitted[4:].mean()
    )


@pytest.mark.parametrize("seed", range(6))
def test_statements_against_every_flip_of_the_units_signs(seed):
    scores, task = scores_of(seed, [0, 0.6, 1.2, 2.5], 45), np.arange(45) ** 2 // 200
    sums = np.array([scores[task == own].sum(0) for own in range(10)])
    signs = np.array(list(itertools.product([1, -1], repeat=10)))

    def observed(a, b):
        own, share = sums[:, a] - sums[:, b], np.bincount(task) / 45
        z, centred = own.sum() / np.sqrt(own @ own), own - share * own.sum()
        skew = 2.5 * min((centred**3).sum() / (own @ own) ** 1.5, 0)
        return z + skew * (2 * z**2 + 1) / 6 + skew**2 * z**3 / 27 if z > 0 else z

    def literal(alpha):
        terms = {(a, b): sums[:, a] - sums[:, b] for a, b in itertools.permutations(range(4), 2)}
        z = {pair: signs @ own / np.sqrt(own @ own) for pair, own in terms.items()}
        found = set()
        while True:
            largest = np.max([z[pair] for pair in z if pair not in found], axis=0)
            passing = {pair for pair in z if (largest >= observed(*pair) - 1e-9).mean() <= alpha}
            if passing <= found:
                return {(f"m{a}", f"m{b}") for a, b in found}
            found |= passing

    board = posetra.leaderboard(measured(scores, task=task), **SCORES)
    surely, at_most = literal(0.04), literal(0.055)
    at_most |= {(a, d) for a, b in at_most for c, d in at_most if b == c}
    assert surely and surely <= stated(board) <= at_most
    for row in board["pairs"].to_pylist():
        assert row["z"] == pytest.approx(max(observed(int(row["a"][1]), int(row["b"][1])), 0))


def test_the_mean_and_the_wins_can_disagree():
    scores = np.tile([1.0, 2.0], (200, 1))
    scores[:30, 0] = 100
    reading = SCORES | {"lower_is_better": True}
    assert stated(posetra.leaderboard(measured(scores), **reading)) == {("m1", "m0")}
    assert stated(posetra.leaderboard(measured(scores), measure="wins", **reading)) == {
        ("m0", "m1")
    }


def test_places_and_games_stay_wins():
    places = scores_of(0, [0, 1, 2], 30).argsort(1).argsort(1) + 1.0
    found = posetra.leaderboard(measured(places), lower_is_better=True, **SCORES)
    games = {"a": ["u", "v"], "b": ["v", "u"], "x": [3, 1], "y": [0, 2]}
    assert found.summary["measure"] == "wins"
    assert posetra.leaderboard(games, sides="a,b", scores="x,y").summary["measure"] == "wins"
    by_goals = posetra.leaderboard(games, sides="a,b", scores="x,y", measure="mean")
    assert by_goals["pairs"]["difference"].to_pylist() == pytest.approx([2])


def test_uneven_units_and_opposite_skews_keep_the_error_rate():
    wrong = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        sizes = rng.lognormal(0, 1.2, 20)
        task = rng.choice(20, 300, p=sizes / sizes.sum())
        scores = (rng.exponential(size=(300, 6)) - 1) * (-1) ** np.arange(6)
        scores += rng.normal(0, 0.5, (20, 6))[task]
        wrong += bool(stated(posetra.leaderboard(measured(scores, task=task), **SCORES)))
    assert wrong <= 3


def test_an_unnamed_unit_is_found():
    family = np.arange(400) % 16
    scores = scores_of(0, np.zeros(8), 400) + np.random.default_rng(1).normal(size=(16, 8))[family]
    table = measured(scores, family=family, other=np.arange(400) // 25)
    assert design(posetra.leaderboard(table, **SCORES)) == ["family"]


def test_next_says_how_many_more_items_would_settle_the_top():
    scores = scores_of(3, [0, 2, 2.3], 50)
    first = posetra.leaderboard(measured(scores), **SCORES)["next"].to_pylist()[0]
    assert {first["a"], first["b"]} == {"m1", "m2"}
    more = np.tile(scores, (1 + -(-first["needed"] // 50), 1))
    assert len(stated(posetra.leaderboard(measured(more), **SCORES))) == 3


def test_four_items_that_differ_settle_nothing():
    scores = np.tile(np.arange(900.0)[:, None] % 2, 2)
    scores[:8:2, 0] = 1
    assert not stated(posetra.leaderboard(measured(scores), **SCORES))


@pytest.mark.parametrize("size", [1e-150, 1e150, 1e306])
def test_the_scores_scale_changes_no_statement(size):
    scores = scores_of(0, [0, 0.2, 1, 2], 30)
    plain, scaled = (posetra.leaderboard(measured(s), **SCORES) for s in (scores, scores * size))
    assert stated(plain) == stated(scaled) != set()


def test_one_huge_score_gives_no_false_statement_and_no_false_mean():
    scores = scores_of(0, [0, 1, 1, 1], 60)
    for huge in (1e6, 1e9, 1e11):
        scores[0, 0] = -huge
        board = posetra.leaderboard(measured(scores), **SCORES)
        assert not stated(board)
        assert by_label(board)["m1"]["strength"] == pytest.approx(scores[:, 1].mean(), abs=1e-4)
    scores[0, 0] = -1e300
    with pytest.raises(posetra.PosetraError, match=r"'m0' has the score -1e\+300"):
        posetra.leaderboard(measured(scores), **SCORES)


def test_weights_names_and_the_order_of_rows_change_nothing():
    scores, times = scores_of(0, [0, 0.5, 1, 2], 20), np.arange(20) % 3 + 1
    copies = np.random.default_rng(0).permutation(np.repeat(scores, times, axis=0))
    weighted = posetra.leaderboard(measured(scores, n=times), weight="n", **SCORES)
    assert_same(weighted, posetra.leaderboard(measured(copies), **SCORES), ignore=())
    renamed = stated(posetra.leaderboard(measured(copies[:, ::-1]), **SCORES))
    assert {(f"m{3 - int(a[1])}", f"m{3 - int(b[1])}") for a, b in renamed} == stated(weighted)


def test_sets_of_labels_that_share_no_item_are_not_compared():
    scores = scores_of(0, [0, 3, 10, 13], 40)
    scores[:20, :2] = scores[20:, 2:] = np.nan
    board = posetra.leaderboard(measured(scores), **SCORES)
    assert stated(board) == {("m1", "m0"), ("m3", "m2")}
    assert by_label(board)["m3"]["strength"] == pytest.approx(scores[:20, 3].mean())
