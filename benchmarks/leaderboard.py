"""``rank leaderboard``: its forecasts, its means on ASlib, and its time beside evalica's.

Name the parts to run: forecasts, form, solvers, speed, boards. By default, all.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from scipy.special import expit

import posetra
from common import POSETRA, data_file, show, time_and_peak
from leaderboard_errors import winners

RESAMPLES = 100
FOOTBALL = {"sides": "home_team,away_team", "scores": "home_score,away_score"}
CUTOFFS = {"ASP-POTASSCO": 600, "MAXSAT12-PMS": 2_100, "QBF-2011": 3_600}
CUTOFFS |= dict.fromkeys(["CSP-2010", "SAT11-HAND", "SAT11-RAND"], 5_000)
EVALICA = """
import evalica, pandas, sys
games = pandas.read_csv(sys.argv[1])
won = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
columns = games["left"], games["right"], games["winner"].map(won)
if resamples := int(sys.argv[2]):
    evalica.bootstrap(
        evalica.bradley_terry, *columns, n_resamples=resamples, bootstrap_method="percentile"
    )
else:
    evalica.bradley_terry(*columns)
"""


def forecasts() -> None:
    matches = pyarrow.csv.read_csv(data_file("battles/football.csv"))
    year = pc.year(pc.field("date"))
    past = matches.filter((year >= 2014) & (year <= 2021))
    decisive = pc.field("home_score") != pc.field("away_score")
    later = matches.filter((year >= 2022) & (year <= 2023) & decisive).to_pylist()
    results = [
        (m["home_team"], m["away_team"])[:: 1 if m["home_score"] > m["away_score"] else -1]
        for m in later
    ]
    rows = []
    for name, per_pair in (("together", False), ("--per-pair", True)):
        board = posetra.leaderboard(past, per_pair=per_pair, **FOOTBALL)
        stated = {(row["better"], row["worse"]) for row in board["comparisons"].to_pylist()}
        right = sum(result in stated for result in results)
        covered = right + sum(result[::-1] in stated for result in results)
        rows.append([name, f"{covered / len(results):.0%}", f"{right / covered:.0%}"])
    title = f"A board of 2014 to 2021, on the {len(results):,} decisive matches of 2022 and 2023"
    show(title, ["Statements", "Matches covered", "Right"], rows)


def form() -> None:
    """Each year's matches, foretold by the board of all the years before it."""
    matches = pyarrow.csv.read_csv(data_file("battles/football.csv"))
    year, rows = pc.year(pc.field("date")), []
    for half_life in (None, "6y"):
        losses = []
        for coming in range(2015, 2025):
            board = posetra.leaderboard(
                matches.filter(year < coming), half_life=half_life, **FOOTBALL
            )
            strength = {row["label"]: row["strength"] for row in board["leaderboard"].to_pylist()}
            home, neutral = board["effects"]["effect"].to_pylist()
            for match in matches.filter(year == coming).to_pylist():
                lead = strength.get(match["home_team"], 0) - strength.get(match["away_team"], 0)
                chance = expit(lead + home + neutral * match["neutral"])
                share = (np.sign(match["home_score"] - match["away_score"]) + 1) / 2
                losses.append(-share * np.log(chance) - (1 - share) * np.log1p(-chance))
        rows.append([half_life or "none", len(losses), f"{np.mean(losses):.4f}"])
    show("Next year's football, 2015 to 2024", ["Half-life", "Matches", "Log loss"], rows)


def solvers() -> None:
    """The statements about each scenario's solvers that oppose the order of their mean PAR10."""
    rows = []
    for name, cutoff in CUTOFFS.items():
        runs = posetra.read_rankings(
            data_file(f"selection/{name}/algorithm_runs.arff"),
            id="instance_id",
            label="algorithm",
            score="runtime",
            lower_is_better=True,
            cutoff=cutoff,
            status="runstatus",
        )
        mean = dict(zip(runs.labels, np.mean(np.asarray(runs.scores), axis=0), strict=True))
        for measure in ("mean", "wins"):
            board = posetra.leaderboard(runs, measure=measure)
            stated = board["comparisons"].to_pylist()
            opposed = sum(mean[row["better"]] > mean[row["worse"]] for row in stated)
            same = board["leaderboard"]["label"].to_pylist() == sorted(mean, key=mean.__getitem__)
            rows.append([name, measure, len(stated), opposed, "yes" if same else "no"])
    show("ASlib", ["Scenario", "Measure", "Stated", "Against the means", "In their order"], rows)


def write_games(path: Path, games: int = 1_000_000, labels: int = 200, boards: int = 0) -> None:
    rng = np.random.default_rng(0)
    strengths, left = rng.normal(size=labels), rng.integers(labels, size=games)
    right = (left + rng.integers(1, labels, size=games)) % labels
    names = pa.array([f"model-{label}" for label in range(labels)])
    winner = winners(rng, strengths[left] - strengths[right], 0.2)
    columns = {"left": names.take(left), "right": names.take(right), "winner": winner}
    league = {"league": rng.integers(boards, size=games)} if boards else {}
    pyarrow.csv.write_csv(pa.table(columns | league), path)


def boards() -> None:
    measured = {}
    with tempfile.TemporaryDirectory() as folder:
        for count in (100, 1_000):
            write_games(games := Path(folder, "games.csv"), 300 * count, 10, count)
            measured[count] = time_and_peak(POSETRA, "rank", "leaderboard", games, "--by", "league")
    rows = [
        [n, seconds, seconds / measured[100][0], peak] for n, (seconds, peak) in measured.items()
    ]
    show("Boards of 300 games among 10 labels", ["Boards", "Seconds", "Ratio", "Peak GB"], rows)


def speed() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_games(games := Path(folder, "games.csv"))
        flags = "--sides", "left,right", "--outcome", "winner"
        jobs = {
            "Posetra, with intervals and ranks": (
                POSETRA,
                "rank",
                "leaderboard",
                games,
                *flags,
                "-q",
            ),
            "evalica, strengths alone": (sys.executable, "-c", EVALICA, games, 0),
            f"evalica, {RESAMPLES} resamples": (sys.executable, "-c", EVALICA, games, RESAMPLES),
        }
        measured = {name: time_and_peak(*command) for name, command in jobs.items()}
    own = next(iter(measured.values()))[0]
    rows = [[name, seconds, seconds / own, peak] for name, (seconds, peak) in measured.items()]
    show("A million games among 200 labels", ["Process", "Seconds", "Ratio", "Peak GB"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (forecasts, form, solvers, speed, boards)}
    for part in sys.argv[1:] or parts:
        parts[part]()
