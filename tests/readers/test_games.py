"""Games as people really save them: each gives the true record, at once or by a Try line."""

import csv
import json
import shlex
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import posetra
from helpers import tries
from posetra import PosetraError
from posetra.cli import app

SAVED = Path(__file__).with_name("games")
ARDEN = {"Arden": (22, 2, 6), "Belmar": (17, 3, 10), "Corvo": (13, 2, 15), "Dunlin": (4, 1, 25)}
SAVED_FLAGS = {
    "glob_order": "--sides home,away --scores *_goals",
    "win_matrix": "--scores Arden,Belmar,Corvo,Dunlin",
    "second_won": "--sides first,second --best second_won",
    "team_points": "--sides team,opponent --scores pts,opp_pts",
    "win_counts": "--sides a,b --scores wins_a,wins_b",
    "bye": "--sides player1,player2 --outcome winner",
    "both_bad": "--sides model_a,model_b --outcome winner",
    "team_log": "--sides team,opponent --outcome result",
    "chess": "--sides white,black --outcome result",
    "home_draw_away": "--sides HomeTeam,AwayTeam --outcome Result",
    "score_text": "--sides 'Team 1,Team 2' --scores Score",
    "one_two_zero": "--sides player1,player2 --outcome winner",
    "soft": "--sides model_a,model_b --outcome p_a_wins",
}
MORE_FLAGS = [
    ("second_won", "--sides first,second --outcome second_won"),
    ("team_points", "--sides team,opponent --scores pts,opp_pts --id game_id"),
    ("team_log", "--sides opponent,team --outcome result"),
    ("bye", "--sides player1,player2 --outcome winner --na-values BYE"),
    ("chess", "--sides black,white --outcome result"),
    ("home_draw_away", "--sides AwayTeam,HomeTeam --outcome Result"),
    ("score_text", "--sides 'Team 1,Team 2' --outcome Score"),
    ("one_two_zero", "--sides player1,player2 --best winner"),
    ("one_two_zero", "--sides player1,player2 --outcome winner --outcome-codes 1,0,2"),
    ("glob_order", "--sides home,away"),
]

TEAMS = ["Otter", "Heron", "Lynx", "Marten", "Stoat"]


def _play():
    """(number, date, first, second, the first's goals, the second's) for 80 games."""
    rng = np.random.default_rng(5)
    for number in range(80):
        a, b = rng.permutation(5)[:2]
        goals = rng.poisson([3.2 - 0.5 * a, 3.2 - 0.5 * b]).tolist()
        yield (
            number + 500,
            str(np.datetime64("2023-01-01") + number // 3),
            TEAMS[a],
            TEAMS[b],
            *goals,
        )


GAMES = list(_play())
BEAT = Counter((a, b) if x > y else (b, a) for *_, a, b, x, y in GAMES if x != y)
DREW = Counter(frozenset((a, b)) for *_, a, b, x, y in GAMES if x == y)
OTTER = {
    team: (
        sum(BEAT[team, other] for other in TEAMS),
        sum(n for pair, n in DREW.items() if team in pair),
        sum(BEAT[other, team] for other in TEAMS),
    )
    for team in TEAMS
}
BOTH_WAYS = [row for n, d, a, b, x, y in GAMES for row in ((n, d, a, b, x, y), (n, d, b, a, y, x))]
PAIRS = [(a, b) for a in TEAMS for b in TEAMS if a < b]


def coded(win, tie, loss, games=GAMES):
    return [[a, b, win if x > y else tie if x == y else loss] for *_, a, b, x, y in games]


def named(games=GAMES):
    return [[a, b, a if x > y else "draw" if x == y else b] for *_, a, b, x, y in games]


def points(a, b):
    return BEAT[a, b] + DREW[frozenset((a, b))] / 2


# Each file has a header, its rows, and the flags that its owner would try.
OWN = {
    "scores before their sides": (
        "visitor_pts,host,visitor,host_pts",
        [[y, a, b, x] for *_, a, b, x, y in GAMES],
        "--sides host,visitor --scores *_pts",
    ),
    "numbered scores, reversed": (
        "Score2,Team1,Team2,Score1",
        [[y, a, b, x] for *_, a, b, x, y in GAMES],
        "--sides Team1,Team2 --scores Score*",
    ),
    "scores by initials": (
        "HomeTeam,AwayTeam,FTAG,FTHG",
        [[a, b, y, x] for *_, a, b, x, y in GAMES],
        "--sides HomeTeam,AwayTeam --scores FT*",
    ),
    "the second side's win as a truth": (
        "away_win,home,away",
        [[c, a, b] for a, b, c in coded(0, 0.5, 1)],
        "--sides home,away --outcome away_win",
    ),
    "the first side's loss": (
        "red,blue,red_lost",
        coded("no", "tie", "yes"),
        "--sides red,blue --best red_lost",
    ),
    "both rows, shuffled, with dates": (
        "Opp,Date,Tm,GF,GA",
        [[b, d, a, x, y] for _, d, a, b, x, y in sorted(BOTH_WAYS, key=lambda r: r[4:] + r[2:4])],
        "--sides Tm,Opp --scores GF,GA",
    ),
    "both rows, by team, without a key": (
        "club,rival,scored,conceded",
        sorted([a, b, x, y] for *_, a, b, x, y in BOTH_WAYS),
        "--sides club,rival --scores scored,conceded",
    ),
    "both rows, but for one team's": (
        "match,side,against,outcome",
        [
            [row[0], *coded("Won", "Drew", "Lost", [row])[0]]
            for row in BOTH_WAYS
            if row[2] != "Lynx"
        ],
        "--sides side,against --outcome outcome",
    ),
    "both rows, with a venue": (
        "wl,player,opponent,venue",
        [[c, a, b, "HA"[n % 2]] for n, (a, b, c) in enumerate(coded("w", "t", "l", BOTH_WAYS))],
        "--sides player,opponent --outcome wl",
    ),
    "a record for each opponent": (
        "Player,Opponent,W,D,L",
        [
            [a, b, BEAT[a, b], DREW[frozenset((a, b))], BEAT[b, a]]
            for a in TEAMS
            for b in TEAMS
            if a != b
        ],
        "--sides Player,Opponent --scores W,L",
    ),
    "votes for each side": (
        "draws,right_votes,left_votes,left,right",
        [[DREW[frozenset((a, b))], BEAT[b, a], BEAT[a, b], a, b] for a, b in PAIRS],
        "--sides left,right --scores *_votes",
    ),
    "byes in brackets, on either side": (
        "p1,p2,won_by",
        [*named(), ["(bye)", "Lynx", "Lynx"], ["Otter", "(bye)", "Otter"]],
        "--sides p1,p2 --outcome won_by",
    ),
    "byes without an opponent": (
        "home,away,home_score,away_score",
        [["Lynx", "", 3, 0], *(row[2:] for row in GAMES), ["Stoat", "", "", ""]],
        "--sides home,away --scores home_score,away_score",
    ),
    "a label that only forfeits": (
        "home,away,home_score,away_score",
        [*(row[2:] for row in GAMES), *([team, "Vrij", 3, 0] for team in TEAMS)],
        "--sides home,away --scores home_score,away_score",
    ),
    "a last row of totals": (
        "date,home,away,home_score,away_score",
        [*(row[1:] for row in GAMES), ["Total", "", "", 170, 165]],
        "--sides home,away --scores home_score,away_score",
    ),
    "neither is good": (
        "system_a,system_b,preference",
        coded("A", "Neither", "B"),
        "--sides system_a,system_b --outcome preference",
    ),
    "sentences": (
        "left_model,right_model,vote",
        coded("Left is better", "Both are good", "Right is better"),
        "--sides left_model,right_model --outcome vote",
    ),
    "chess as in PGN": (
        "Result,Black,White",
        [[c, b, a] for a, b, c in coded("1-0", "1/2-1/2", "0-1")],
        "--sides White,Black --outcome Result",
    ),
    "chess with colons": (
        "weiss,schwarz,ergebnis",
        coded("1:0", "0.5:0.5", "0:1"),
        "--sides weiss,schwarz --outcome ergebnis",
    ),
    "the pools' 1X2": (
        "guest,host,tip",
        [[b, a, c] for a, b, c in coded("1", "X", "2")],
        "--sides guest,host --outcome tip",
    ),
    "home win": (
        "Away Team,Home Team,FTR",
        [[b, a, c] for a, b, c in coded("Home win", "Draw", "Away win")],
        "--sides 'Away Team,Home Team' --outcome FTR",
    ),
    "scores with an en dash and remarks": (
        "Home,FT,Away",
        [[a, f"{x} – {y}" + " (aet)" * (n % 9 == 0), b] for n, _, a, b, x, y in GAMES],
        "--sides Home,Away --scores FT",
    ),
    "scores after a letter": (
        "team,opponent,result",
        [
            [a, b, f"{'W' if x > y else 'T' if x == y else 'L'} {max(x, y)}:{min(x, y)}"]
            for *_, a, b, x, y in GAMES
        ],
        "--sides team,opponent --outcome result",
    ),
    "scores between the sides, away first": (
        "Away,Score,Home",
        [[b, f"{y}-{x}", a] for *_, a, b, x, y in GAMES],
        "--sides Away,Home --scores Score",
    ),
    "counts under other names": (
        "sys1,sys2,sys1_better,equal,sys2_better",
        [[a, b, BEAT[a, b], DREW[frozenset((a, b))], BEAT[b, a]] for a, b in PAIRS],
        "--sides sys1,sys2 --scores *_better",
    ),
    "a bye for half a point": (
        "white,black,result",
        [*coded("1-0", "½-½", "0-1"), ["Lynx", "BYE", "½-½"]],
        "--sides white,black --outcome result",
    ),
    "letters and a zero": ("x,y,choice", coded("A", 0, "B"), "--sides x,y --outcome choice"),
    "signs": ("x,y,result", coded(1, 0, -1), "--sides x,y --outcome result"),
    "a judge's verdicts": (
        "answer_a,answer_b,verdict",
        coded("A>>B", "A=B", "B>A"),
        "--sides answer_a,answer_b --outcome verdict",
    ),
    "the second side's chance": (
        "prob_b,model_a,model_b",
        [[0.5 + (y - x) / 25, a, b] for *_, a, b, x, y in GAMES],
        "--sides model_a,model_b --outcome prob_b",
    ),
    "a chance in per cent": (
        "left,right,left_win_pct",
        [[a, b, 50 + 4 * (x - y)] for *_, a, b, x, y in GAMES],
        "--sides left,right --outcome left_win_pct",
    ),
    "a column for each result": (
        "model_a,model_b,winner_model_a,winner_model_b,winner_tie",
        [[a, b, int(x > y), int(x < y), int(x == y)] for *_, a, b, x, y in GAMES],
        "--sides model_a,model_b --scores winner_model_*",
    ),
}


def save(head, rows, name="games.csv"):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([head.split(","), *rows])
    return name


@pytest.fixture
def board(cli):
    """The board's rows, by the first Try line if the command is refused."""

    def board(path, flags=""):
        words = ["rank", "leaderboard", str(path), *shlex.split(flags), "--format", "json"]
        run = CliRunner().invoke(app, words, catch_exceptions=False)
        if run.exit_code:
            assert tries(run), run.stderr
            run = cli(*tries(run)[0])
        return json.loads(run.stdout)

    return board


def records(rows):
    return {row["label"]: (row["wins"], row["ties"], row["losses"]) for row in rows}


def codes(source, **options):
    return {notice.code for notice in posetra.read_rankings(source, **options).origin.notices}


@pytest.mark.parametrize(("name", "flags"), [*SAVED_FLAGS.items(), *MORE_FLAGS])
def test_saved_games_with_their_natural_flags(board, name, flags):
    assert records(board(SAVED / f"{name}.csv", flags)) == ARDEN


@pytest.mark.parametrize("name", SAVED_FLAGS)
def test_saved_games_need_no_flags(name):
    assert records(posetra.leaderboard(SAVED / f"{name}.csv")["leaderboard"].to_pylist()) == ARDEN


@pytest.mark.parametrize("name", OWN)
def test_other_files_of_the_same_kinds(board, name):
    head, rows, flags = OWN[name]
    assert records(board(save(head, rows), flags)) == OTTER
    assert records(board("games.csv")) == OTTER


@pytest.mark.parametrize(
    ("corner", "diagonal", "cell"),
    [("", 0, points), ("loser \\ winner", "-", lambda a, b: points(b, a)), ("Team", "X", points)],
)
def test_matrices_of_wins(board, corner, diagonal, cell):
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
def test_labels_in_rows(board, head, flags):
    assert [row["label"] for row in board(save(head, SCORES), flags)] == TEAMS


def test_averages_are_neither_labels_nor_tests():
    rows = [[*row, 0.5] for row in SCORES] + [["Average", *[0.7] * 9]]
    found = posetra.read_rankings(save("model,a,b,c,d,e,f,g,h,Mean", rows))
    assert found.labels == tuple(TEAMS) and len(found) == 8


def test_the_saved_models_in_rows_can_be_read_either_way(board):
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


def test_the_saved_best_and_worst_of_each_set(board):
    wanted = {"Arden": (23, 0, 5), "Belmar": (25, 0, 13), "Corvo": (8, 0, 16), "Dunlin": (4, 0, 26)}
    flags = "--id respondent,set --label item --score choice"
    assert records(board(SAVED / "maxdiff.csv", flags)) == wanted
    assert records(board(SAVED / "maxdiff.csv")) == wanted


@pytest.mark.parametrize("marks", [("Most", "", "", "Least"), ("B", "-", "-", "W"), (1, 0, 0, -1)])
def test_best_and_worst_by_other_marks(board, marks):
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


def test_measurements_find_their_id_and_are_asked_for_their_direction(board):
    runs = [[task, team, 5 + n + task % 3] for task in range(8) for n, team in enumerate(TEAMS)]
    save("task,solver,runtime", runs)
    for flags in ("", "--label solver --score runtime --lower-is-better"):
        assert [row["label"] for row in board("games.csv", flags)] == TEAMS


def test_an_id_is_no_side():
    save("game,opponent,pts,opp_pts", [[n, b, x, y] for n, _, _, b, x, y in BOTH_WAYS])
    with pytest.raises(PosetraError, match="not clear"):
        posetra.read_rankings("games.csv")


def test_unknown_codes_stop_and_can_be_given(cli, board):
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


def test_zero_for_unranked(board):
    rows = [[1, 2, 0, 0], [1, 0, 2, 0], [0, 1, 2, 0], [1, 2, 3, 0]]
    save("fig,kiwi,lime,plum", rows)
    assert records(board("games.csv", "--ranks *"))["fig"] == (4, 0, 0)
    assert records(board("games.csv", "--ranks * --unranked last"))["plum"] == (0, 0, 9)
    assert "zero_position" in codes(save("fig,kiwi,lime,plum", rows[3:]), ranks="*")


def test_a_glob_takes_a_numbered_family_in_any_case():
    table = {"rank1": ["fig"], "Rank2": ["kiwi"], "rank3": ["lime"], "Ranked by": ["Ito"]}
    assert posetra.read_rankings(table, ranking="rank*").ranks.tolist() == [[1, 2, 3]]


def test_scores_without_their_sides_find_them(board):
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
