"""What a board makes of its rows' order, copies and ages, and of merging those that are alike."""

import numpy as np
import pytest
from test_board_design import design, votes
from test_board_means import measured, scores_of
from test_leaderboard import GAMES, codes, duels, season, stated

import posetra
from helpers import assert_same
from posetra.present.registry import presenter_of
from posetra.ranking.leaderboard import games


def taken(table, rows):
    return {name: np.asarray(column)[rows] for name, column in table.items()}


@pytest.mark.parametrize("covariates", [None, "away", "home,neutral", "home,rest"])
def test_merging_alike_games_changes_nothing(monkeypatch, covariates):
    table = season(games=1_000, home=0.6) | {"neutral": np.arange(1_000) % 3 == 0}
    options = GAMES | {"covariates": covariates, "weight": "n"}
    assert len(games.merged_rows(posetra.read_rankings(table, **GAMES))) <= 90
    merged = posetra.leaderboard(table, **options)
    monkeypatch.setattr(games, "merged_rows", lambda rankings, *_: rankings)
    assert_same(merged, posetra.leaderboard(table, **options), ignore=())


def test_a_unit_is_found_although_its_rows_lie_far_apart():
    rng = np.random.default_rng(0)
    home, away, qid = np.zeros(12_000, int), np.ones(12_000, int), np.arange(12_000) % 3_000
    leaning = rng.choice([0.05, 0.95], 3_000)[qid]
    won = np.where(rng.random(12_000) < leaning, "home", "away")
    table = {"home": home, "away": away, "won": won, "qid": qid, "serial": np.arange(12_000)}
    in_rounds = posetra.leaderboard(table, **GAMES)
    assert design(in_rounds) == ["qid"]
    assert_same(in_rounds, posetra.leaderboard(taken(table, np.argsort(qid)), **GAMES), ignore=())
    assert list(posetra.read_rankings(table, **GAMES).context.codes) == ["qid"]


def test_votes_that_were_written_twice():
    table, twice = votes(0, labels=20), np.tile(np.arange(3_000), 2)
    assert "copied_rows" not in codes(posetra.leaderboard(table, **GAMES))
    assert "copied_rows" in codes(posetra.leaderboard(taken(table, twice), **GAMES))
    numbered = posetra.leaderboard(taken(table | {"no": np.arange(3_000)}, twice), **GAMES)
    assert design(numbered) == ["no"] and not stated(numbered)


def test_each_board_counts_ages_from_its_own_latest_game():
    table = season(games=600, groups=2, spread=2)
    table["year"] = 1990 + 30 * table["judge"] + np.arange(600) % 3
    options = GAMES | {"half_life": "2y", "time": "year"}
    both = posetra.leaderboard(table, by="judge", **options)
    old = posetra.leaderboard(taken(table, table["judge"] == 0), **options)
    found = both.sql("SELECT * EXCLUDE (board) FROM leaderboard WHERE board = '0'")
    assert stated(old) and found == old["leaderboard"]


def test_a_date_far_after_the_rest_is_pointed_out():
    table, options = season() | {"year": [2024] * 300}, GAMES | {"half_life": "2y"}
    assert "little_present" not in codes(posetra.leaderboard(table, **options))
    table["year"][7] = 2204
    assert "little_present" in codes(posetra.leaderboard(table, **options))


def test_a_label_does_not_lead_by_its_name():
    board = posetra.leaderboard(duels(("a", "b", 5), ("b", "c", 5), ("c", "a", 5)))
    assert presenter_of(board).headlines()[0].startswith("a is level at the top with b, c,")


def test_scores_below_zero_need_no_flags():
    scores = scores_of(0, [0, 1, 2], 40).round(3)
    board = posetra.leaderboard(measured(scores))
    assert board["leaderboard"]["strength"].to_pylist() == pytest.approx(scores.mean(0)[::-1])
    with pytest.raises(posetra.PosetraError, match="no column looks like dates"):
        posetra.leaderboard(season(), half_life="1y", **GAMES)
