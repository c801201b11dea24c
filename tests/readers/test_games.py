"""Games as people really save them: each gives the true record, at once or by a Try line."""

import shlex

import numpy as np
import pytest
from game_files import (
    ARDEN,
    BOTH_WAYS,
    GAMES,
    MORE_FLAGS,
    OTTER,
    OWN,
    SAVED,
    SAVED_FLAGS,
    TEAMS,
    board,
    coded,
    named,
    points,
    records,
    save,
)

import posetra
from posetra import PosetraError


def codes(source, **options):
    return {notice.code for notice in posetra.read_rankings(source, **options).origin.notices}


@pytest.mark.parametrize(("name", "flags"), [*SAVED_FLAGS.items(), *MORE_FLAGS])
def test_saved_games_with_their_natural_flags(name, flags):
    assert records(board(SAVED / f"{name}.csv", flags)) == ARDEN


@pytest.mark.parametrize("name", SAVED_FLAGS)
def test_saved_games_need_no_flags(name):
    assert records(posetra.leaderboard(SAVED / f"{name}.csv")["leaderboard"].to_pylist()) == ARDEN


@pytest.mark.parametrize("name", OWN)
def test_other_files_of_the_same_kinds(name):
    head, rows, flags = OWN[name]
    assert records(board(save(head, rows), flags)) == OTTER
    assert records(board("games.csv")) == OTTER


@pytest.mark.parametrize(
    ("corner", "diagonal", "cell"),
    [("", 0, points), ("loser \\ winner", "-", lambda a, b: points(b, a)), ("Team", "X", points)],
)
def test_matrices_of_wins(corner, diagonal, cell):
    rows = [[a, *(diagonal if a == b else cell(a, b) for b in TEAMS)] for a in sorted(TEAMS)]
    save(",".join([corner, *TEAMS]), rows)
    for flags in ("", f"--scores {','.join(TEAMS)}"):
        found = {
            k: wins + ties / 2 for k, (wins, ties, _) in records(board("games.csv", flags)).items()
        }
        assert found == {team: wins + ties / 2 for team, (wins, ties, _) in OTTER.items()}


def test_a_matrix_of_shares_has_no_games_to_count():
    save("model,u,v,w", [["u", "", 0.7, 0.9], ["v", 0.3, "", 0.6], ["w", 0.1, 0.4, ""]])
    with pytest.raises(PosetraError, match="numbers of games"):
        posetra.leaderboard("games.csv", scores="u,v,w")


SCORES = [
    [team, *np.round(0.9 - 0.1 * n + np.sin(np.arange(8) + n) / 50, 3)]
    for n, team in enumerate(TEAMS)
]


@pytest.mark.parametrize(
    ("head", "flags"),
    [
        ("System,arc,mmlu,gsm,drop,math,bbh,gpqa,mbpp", "--scores 2,3,4,5,6,7,8,9"),
        ("name,q1,q2,q3,q4,q5,q6,q7,q8", "--scores q*"),
        (",arc,mmlu,gsm,drop,math,bbh,gpqa,mbpp", "--scores arc,mmlu,gsm,drop,math,bbh,gpqa,mbpp"),
        ("who,a1,a2,a3,a4,a5,a6,a7,a8", "--transpose"),
        ("solver,a1,a2,a3,a4,a5,a6,a7,a8", ""),
    ],
)
def test_labels_in_rows(head, flags):
    assert [row["label"] for row in board(save(head, SCORES), flags)] == TEAMS


def test_averages_are_neither_labels_nor_tests():
    rows = [[*row, 0.5] for row in SCORES] + [["Average", *[0.7] * 9]]
    found = posetra.read_rankings(save("model,a,b,c,d,e,f,g,h,Mean", rows))
    assert found.labels == tuple(TEAMS) and len(found) == 8


def test_the_saved_models_in_rows_can_be_read_either_way():
    path = SAVED / "models_in_rows.csv"
    assert [row["label"] for row in board(path, "--scores test_*")] == list(ARDEN)
    assert len(board(path, "--scores test_* --no-transpose")) == 10


def test_named_tests_in_rows_stay_the_rows():
    save("dataset,fig,kiwi,lime", [["iris", 3, 2, 1], ["wine", 5, 3, 2]])
    assert posetra.read_rankings("games.csv", scores="fig,kiwi,lime").labels == (
        "fig",
        "kiwi",
        "lime",
    )


@pytest.mark.parametrize("other", ["Héron", "He-ron", "HERON."])
def test_other_spellings_are_shown(other):
    assert "lookalikes" in codes(SAVED / "spellings.csv")
    assert "lookalikes" in codes(save("a,b,winner", [*named(), [other, "Lynx", "Lynx"]]))


@pytest.mark.parametrize(
    ("head", "flags"),
    [
        (None, "--sides a1,a2,b1,b2 --outcome winner"),
        (None, "--sides a1,a2,b1,b2 --best winner"),
        (None, ""),
        ("red_front,red_back,blue_front,blue_back,won", "--sides red*,blue* --best won"),
        ("team1_p1,team1_p2,team2_p1,team2_p2,result", "--sides team* --best result"),
    ],
)
def test_teams_are_refused(cli, head, flags):
    rng, path = np.random.default_rng(0), SAVED / "doubles.csv"
    if head:
        sides = ["red", "blue"] if "red" in head else [1, 2]
        path = save(head, [[*rng.permutation(TEAMS)[:4], sides[n % 2]] for n in range(30)])
    said = cli("rank", "leaderboard", path, *flags.split(), code=2).stderr
    assert "Teams are not supported" in " ".join(said.split())


def test_the_saved_best_and_worst_of_each_set():
    wanted = {"Arden": (23, 0, 5), "Belmar": (25, 0, 13), "Corvo": (8, 0, 16), "Dunlin": (4, 0, 26)}
    flags = "--id respondent,set --label item --score choice"
    assert records(board(SAVED / "maxdiff.csv", flags)) == wanted
    assert records(board(SAVED / "maxdiff.csv")) == wanted


@pytest.mark.parametrize("marks", [("Most", "", "", "Least"), ("B", "-", "-", "W"), (1, 0, 0, -1)])
def test_best_and_worst_by_other_marks(marks):
    rows = [[marks[n], TEAMS[n], screen] for screen in range(6) for n in (2, 0, 3, 1)]
    found = records(
        board(save("pick,brand,screen", rows), "--id screen --label brand --score pick")
    )
    assert found == {
        "Otter": (18, 0, 0),
        "Heron": (6, 0, 6),
        "Lynx": (6, 0, 6),
        "Marten": (0, 0, 18),
    }


def test_a_misspelt_mark_is_refused():
    marks = {"set": [1, 1, 1, 2, 2, 2], "item": list("uvwuvw")}
    marks["pick"] = ["best", "", "worst", "best.", "", "worst"]
    with pytest.raises(PosetraError, match="'best'"):
        posetra.read_rankings(marks, id="set", label="item", score="pick")


def test_measurements_find_their_id_and_are_asked_for_their_direction():
    runs = [[task, team, 5 + n + task % 3] for task in range(8) for n, team in enumerate(TEAMS)]
    save("task,solver,runtime", runs)
    for flags in ("", "--label solver --score runtime --lower-is-better"):
        assert [row["label"] for row in board("games.csv", flags)] == TEAMS


def test_an_id_is_no_side():
    save("game,opponent,pts,opp_pts", [[n, b, x, y] for n, _, _, b, x, y in BOTH_WAYS])
    with pytest.raises(PosetraError, match="not clear"):
        posetra.read_rankings("games.csv")


def test_unknown_codes_stop_and_can_be_given(cli):
    save("u,v,ausgang", coded("vorn", "offen", "hinten"))
    flags = "--sides u,v --outcome ausgang"
    assert (
        "--outcome-codes" in cli("rank", "leaderboard", "games.csv", *flags.split(), code=2).stderr
    )
    assert records(board("games.csv", f"{flags} --outcome-codes vorn,offen,hinten")) == OTTER


def test_one_and_zero_say_nothing_of_their_direction():
    games = {"a": ["u", "v"], "b": ["v", "u"], "winner": [0, 1]}
    with pytest.raises(PosetraError, match="outcome_codes"):
        posetra.read_rankings(games, sides="a,b", outcome="winner")
    found = posetra.leaderboard(games, sides="a,b", outcome="winner", outcome_codes="0,,1")
    assert records(found["leaderboard"].to_pylist()) == {"u": (2, 0, 0), "v": (0, 0, 2)}


def test_return_matches_are_no_second_rows():
    games = [[a, b, min(a, b)] for a in TEAMS for b in TEAMS if a != b]
    assert len(posetra.read_rankings(save("home,away,winner", games))) == 20
    dated = [[f"2024-01-{n + 1:02}", *game] for n, game in enumerate(games)]
    assert len(posetra.read_rankings(save("date,team,opponent,winner", dated))) == 20


def test_sets_won_are_scores_and_a_weak_team_is_no_bye():
    rows = [*(row[2:] for row in GAMES), *([t, "Vole", 2 + n, n % 2] for n, t in enumerate(TEAMS))]
    found = posetra.read_rankings(save("p1,p2,sets_won_p1,sets_won_p2", rows))
    assert found.weights.sum() == 85 and "Vole" in found.labels


def test_games_that_are_all_ties():
    with pytest.raises(PosetraError, match="is a tie") as refusal:
        posetra.leaderboard(
            save("a,b,winner", coded("tie", "tie", "tie")), sides="a,b", outcome="winner"
        )
    assert "unranked" not in str(refusal.value)


def test_zero_for_unranked():
    rows = [[1, 2, 0, 0], [1, 0, 2, 0], [0, 1, 2, 0], [1, 2, 3, 0]]
    save("fig,kiwi,lime,plum", rows)
    assert records(board("games.csv", "--ranks *"))["fig"] == (4, 0, 0)
    assert records(board("games.csv", "--ranks * --unranked last"))["plum"] == (0, 0, 9)
    assert "zero_position" in codes(save("fig,kiwi,lime,plum", rows[3:]), ranks="*")


def test_a_glob_takes_a_numbered_family_in_any_case():
    table = {"rank1": ["fig"], "Rank2": ["kiwi"], "rank3": ["lime"], "Ranked by": ["Ito"]}
    assert posetra.read_rankings(table, ranking="rank*").ranks.tolist() == [[1, 2, 3]]


def test_scores_without_their_sides_find_them():
    assert records(board(SAVED / "glob_order.csv", "--scores *_goals")) == ARDEN


def test_inspect_shows_the_roles_of_games_and_a_command_that_works(cli, rows):
    games = [[d, f"j{n % 9}", a, b, x, y] for n, d, a, b, x, y in GAMES]
    found = posetra.inspect(save("day,judge,home,away,home_goals,away_goals", games))
    assert found["columns"]["role"].to_pylist() == ["time", "unit", *["side"] * 2, *["score"] * 2]
    assert found["sample"].column_names == ["home", "away", "result"]
    command = shlex.split("{analysis} games.csv {flags}".format(**found.summary))
    assert records(rows(*command)) == OTTER
    assert "Try: posetra rank leaderboard games.csv --sides" in cli("inspect", "games.csv").stdout


@pytest.mark.parametrize("name", SAVED_FLAGS)
def test_saved_games_are_imported_as_games(cli, rows, name):
    cli("import", SAVED / f"{name}.csv", "--store", "s", "--name", "games")
    assert records(rows("rank", "leaderboard", "games", "--store", "s")) == ARDEN
