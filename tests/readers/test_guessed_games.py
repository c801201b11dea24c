"""Tables that invite a wrong guess. With no flags, each is read right or offers the right way."""

from collections import Counter

import numpy as np
import pytest
from game_files import BEAT, GAMES, OTTER, PAIRS, TEAMS, board, coded, named, records, save

import posetra
from posetra import PosetraError

GOALS = [row[2:] for row in GAMES]
WINNER_FIRST = [(a, b, x, y) if x >= y else (b, a, y, x) for a, b, x, y in GOALS]
TALLY = [[*game, times] for game, times in Counter(map(tuple, named())).items()]
PLACES = [[1, 2, 3, 4, 5]] * 6 + [[2, 1, 3, 4, 5], [1, 2, 3, 5, 4], [1, 3, 2, 4, 5]]

FILES = {
    "Team 1,Score,Team 2,Score.1": [[a, x, b, y] for a, b, x, y in GOALS],
    "Winner/tie,Loser/tie,PtsW,PtsL": WINNER_FIRST,
    "winner,loser,winner_score,loser_score": WINNER_FIRST,
    "winner,loser,is_draw": [[a, b, x == y] for a, b, x, y in WINNER_FIRST],
    "a,b,toss_winner,total_a,total_b": [[a, b, max(a, b), x, y] for a, b, x, y in GOALS],
    "home,away,predicted_winner,actual": [[a, b, max(a, b), won] for a, b, won in named()],
    "p1,p2,who_lost": [[a, b, {a: b, b: a}.get(won, won)] for a, b, won in named()],
    "p1,p2,eliminated": [[a, b, {a: b, b: a}.get(won, won)] for a, b, won in named()],
    "home,away,home_conceded,away_conceded": [[a, b, y, x] for a, b, x, y in GOALS],
    "home,away,full_time_home_goals,full_time_away_goals": GOALS,
    "p1,p2,strokes1,strokes2": [[a, b, 80 - x, 80 - y] for a, b, x, y in GOALS],
    "baseline,candidate,verdict": coded("worse", "same", "better"),
    "a,b,preference": coded(1, 2, 3),
    "a,b,overall_preference": [[a, b, 4 + np.clip(y - x, -3, 3)] for a, b, x, y in GOALS],
    "a,b,winner,num_votes": TALLY,
    "a,b,winner,k": TALLY,
    "home,away,result": [*coded("H", "D", "A"), *[[a, b, ""] for a, b in PAIRS * 20]],
}


def labels(head, rows, flags=""):
    return [row["label"] for row in board(save(head, rows), flags)]


@pytest.mark.parametrize("head", FILES)
def test_games(head):
    assert records(board(save(head, FILES[head]))) == OTTER


@pytest.mark.parametrize(
    "forms",
    [
        ["{loser} lost", "{loser}\N{NO-BREAK SPACE}lost"],
        ["{loser} lost to {winner}", "{winner} won by 2"],
        ["{winner} defeated {loser}", "{loser} was defeated by {winner}", "{loser} resigned"],
        ["{won} wins, {lost} resigned", "{lost} resigned", "{won} defeats {lost}"],
    ],
)
@pytest.mark.parametrize("sides", ["home,away", "team1,team2"])
def test_a_result_in_a_sentence(sides, forms):
    def said(at, a, b, x, y):
        (winner, won), (loser, lost) = [(a, "Home"), (b, "Away")][:: 1 if x > y else -1]
        form = forms[at % len(forms)] if x != y else "draw"
        return [a, b, form.format(winner=winner, loser=loser, won=won, lost=lost)]

    rows = [said(at, *game) for at, game in enumerate(GOALS)]
    assert records(board(save(f"{sides},result", rows))) == OTTER


def test_a_misspelt_winner_costs_only_its_game():
    rows = [[a, b, f"{won} won" if won in (a, b) else won] for a, b, won in named()]
    assert records(board(save("home,away,result", [*rows, [*TEAMS[:2], "Oter won"]]))) == OTTER
    short = [[a, b, f"{won[:3]} lost"] for a, b, won in named() if won in (a, b)]
    with pytest.raises(PosetraError, match="neither a side nor a tie"):
        posetra.read_rankings(save("home,away,result", short))


def test_unknown_winners_are_not_all_the_first_side():
    with pytest.raises(PosetraError, match="outcome_codes"):
        posetra.read_rankings(save("p1,p2,result", coded("North won", "draw", "South won")))


@pytest.mark.parametrize(
    ("head", "options"),
    [
        ("Club,Played,Won,Drawn,Lost", {}),
        ("Team,P,W,D,L", {}),
        ("model,elo,wins,ties,losses", {}),
        ("model,elo,wins,ties,losses", {"scores": "wins,losses"}),
    ],
)
def test_a_league_table_is_no_list_of_games(head, options):
    rows = [[f"Club {'ABCDEF'[at]}", 10, 8 - at, at % 2, 2 + at - at % 2] for at in range(6)]
    with pytest.raises(PosetraError, match="league table"):
        posetra.read_rankings(save(head, rows), **options)


def test_a_name_that_came_twice_does_not_swap_given_scores():
    head = "Team 1,Score,Team 2,Score.1"
    flags = "--sides 'Team 1,Team 2' --scores Score,Score.1"
    assert records(board(save(head, FILES[head]), flags)) == OTTER


def test_two_pairs_of_scores_are_not_chosen_by_their_length():
    head = "home,away,home_points,away_points,home_team_goals,away_team_goals"
    with pytest.raises(PosetraError, match=r"(?s)not clear.*home_team_goals"):
        posetra.read_rankings(save(head, [[a, b, 9 - x, 9 - y, x, y] for a, b, x, y in GOALS]))


def test_an_empty_cell_may_be_the_other_sides_win():
    with pytest.raises(PosetraError, match="outcome_codes"):
        posetra.read_rankings(save("home,away,home_win", coded("yes", "yes", "")))


def test_a_share_of_many_games_is_not_weighted_as_one_result():
    rows = [[a, b, BEAT[a, b] / (n := BEAT[a, b] + BEAT[b, a]), n] for a, b in PAIRS]
    with pytest.raises(PosetraError, match="number of wins") as refusal:
        posetra.read_rankings(save("model_a,model_b,win_rate,n", rows))
    assert not refusal.value.remedies


def test_a_round_beside_results_that_all_differ_is_no_count():
    rows = [[n % 7, a, b, f"{n + x}-{n + y}"] for n, (a, b, x, y) in enumerate(GOALS)]
    assert len(posetra.read_rankings(save("round,home,away,result", rows))) == len(GOALS)


def test_dates_with_points_are_no_numbers():
    rows = [[f"{n % 3 + 1:02}.01.2024", *game] for n, game in enumerate(named())]
    assert len(posetra.read_rankings(save("Datum,Heim,Gast,Sieger", rows))) == len(GOALS)


def test_a_word_among_the_scores_is_named():
    rows = [*GOALS, ["Otter", "Lynx", "P", "P"]]
    with pytest.raises(PosetraError, match="'home_goals' has 'P' in data row 81"):
        posetra.read_rankings(save("home,away,home_goals,away_goals", rows))


def test_counted_ballots():
    found = records(board(save("ranking,count", [["u>v>w", 30], ["w>v>u", 2]])))
    assert found["u"] == (60, 0, 4)


def test_doubles_with_scores_are_refused():
    rng = np.random.default_rng(0)
    rows = [[*rng.permutation(TEAMS)[:4], *rng.integers(0, 10, 2)] for _ in range(30)]
    with pytest.raises(PosetraError, match="Teams are not supported"):
        posetra.read_rankings(save("red_front,red_back,blue_front,blue_back,red,blue", rows))


@pytest.mark.parametrize(("tick", "blank"), [(1, 0), ("x", ""), (True, False)])
@pytest.mark.parametrize("flags", ["", "--label brand --best is_most --worst is_least"])
def test_best_and_worst_as_columns_of_ticks(tick, blank, flags):
    rows = [
        [screen, TEAMS[n], tick if n == 0 else blank, tick if n == 3 else blank]
        for screen in range(6)
        for n in (2, 0, 3, 1)
    ]
    found = records(board(save("screen,brand,is_most,is_least", rows), flags))
    assert [found[team] for team in TEAMS[:4]] == [(18, 0, 0), (6, 0, 6), (6, 0, 6), (0, 0, 18)]


def test_positions_beside_other_columns_are_no_games():
    rows = [[n + 1, 20 + n, *places] for n, places in enumerate(PLACES)]
    assert labels(",".join(["respondent", "age", *TEAMS]), rows) == TEAMS


def test_a_number_of_the_row_is_not_offered_as_a_label():
    rows = [[fold, *np.round(0.9 - np.arange(5) / 10 + fold / 99, 3)] for fold in range(8)]
    assert labels(",".join(["fold", *TEAMS]), rows) == TEAMS


@pytest.mark.parametrize(
    ("name", "cell"),
    [("rmse", "{}.5"), ("brier_score", "0.{}"), ("seconds", "1{}"), ("accuracy", "-{}.5%")],
)
def test_the_direction_of_measurements(name, cell):
    rows = [
        [task, team, cell.format(n + task % 3)] for task in range(8) for n, team in enumerate(TEAMS)
    ]
    assert labels(f"task,model,{name}", rows) == TEAMS


def test_measurements_that_are_sorted_by_label_beyond_the_sample():
    rows = [[n * 2100 + q, q, TEAMS[n], q % 7 / 10 - n] for n in range(3) for q in range(2100)]
    found = posetra.read_rankings(save("id,question,model,score", rows))
    assert (len(found), set(found.labels)) == (2100, set(TEAMS[:3]))


def test_per_cents_do_not_mix_with_shares():
    with pytest.raises(PosetraError, match="'12%'"):
        posetra.read_rankings({"u": ["12%", "0.5"], "v": ["1%", "2%"]}, scores="u,v")


def test_costs_and_sizes_are_not_averaged_with_accuracies():
    rows = [
        [n + 1, team, 7 * n, 0.9 - n / 10, 0.8 - n / 10, 99 * n] for n, team in enumerate(TEAMS)
    ]
    assert labels("Rank,Model,Params (B),MMLU,ARC,latency_ms", rows) == TEAMS
    assert (
        labels("model,rmse_a,rmse_b", [[team, n, n + 1] for n, team in enumerate(TEAMS)]) == TEAMS
    )


@pytest.mark.parametrize("options", [{}, {"scores": TEAMS}])
def test_a_frame_of_wins_with_the_names_as_its_index(options):
    import pandas as pd

    frame = pd.DataFrame([[BEAT[a, b] for b in TEAMS] for a in TEAMS], TEAMS, TEAMS)
    found = records(posetra.leaderboard(frame, **options)["leaderboard"].to_pylist())
    assert found == {team: (wins, 0, losses) for team, (wins, _, losses) in OTTER.items()}
