"""One set of games, in the many ways that people save it."""

import csv
import json
import shlex
from collections import Counter
from pathlib import Path

import numpy as np
from typer.testing import CliRunner

from helpers import tries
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


def board(path, flags=""):
    """The board's rows, by the first Try line if the command is refused."""
    words = ["rank", "leaderboard", str(path), *shlex.split(flags), "--format", "json"]
    run = CliRunner().invoke(app, words, catch_exceptions=False)
    if run.exit_code:
        assert tries(run), run.stderr
        run = CliRunner().invoke(app, tries(run)[0], catch_exceptions=False)
    assert run.exit_code == 0, run.stderr
    return json.loads(run.stdout)


def records(rows):
    return {row["label"]: (row["wins"], row["ties"], row["losses"]) for row in rows}
