"""``rank leaderboard``: its false statements, its forecasts, and its time beside evalica's.

Name the parts to run: errors, forecasts, speed. By default, all.
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from scipy.special import expit

import posetra
from common import POSETRA, data_file, show, time_and_peak
from posetra.ranking.leaderboard.board import Board, BoardOptions
from posetra.tables.placings import Placings
from posetra.tables.rankings import Rankings

RUNS = 200
FOOTBALL_RUNS = 100
RESAMPLES = 100
FOOTBALL = {"sides": "home_team,away_team", "scores": "home_score,away_score"}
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

Draw = Callable[[np.random.Generator], Rankings]


def outcomes(rng: np.random.Generator, logits: np.ndarray, ties: float) -> np.ndarray:
    """1, 0 or -1 for each game. ``ties`` is the share of ties between equal labels."""
    share = expit(logits)
    tie = ties * 4 * share * (1 - share)
    luck = rng.random(len(logits))
    return np.select([luck < tie, luck < share + tie / 2], [0.0, 1.0], -1.0)


def replayed(
    schedule: Rankings,
    strengths: np.ndarray,
    ties: float,
    shifts: Callable[[np.random.Generator, int], np.ndarray] | None = None,
) -> Draw:
    """The same games with new outcomes. ``shifts`` draws each group's change to each strength."""
    first, second = schedule.placings.label.reshape(-1, 2).T
    group = schedule.units()

    def draw(rng: np.random.Generator) -> Rankings:
        logits = strengths[first] - strengths[second]
        if shifts is not None:
            shift = shifts(rng, group.max() + 1)
            logits = logits + shift[group, first] - shift[group, second]
        places = np.column_stack([np.zeros(len(first)), outcomes(rng, logits, ties)])
        return replace(schedule, placings=replace(schedule.placings, place=places.ravel()))

    return draw


def judges(rows: int, strengths: np.ndarray) -> Draw:
    """Whole rankings from the Plackett-Luce model, whose pairs depend on each other."""
    labels = tuple(f"L{label}" for label in range(len(strengths)))
    return lambda rng: Rankings(
        labels, placings=Placings.of_ranks(-strengths - rng.gumbel(size=(rows, len(labels))))
    )


def rate(name: str, draw: Draw, strengths: np.ndarray, runs: int = RUNS) -> list[object]:
    """How often a run states a ≻ b where a is no stronger."""
    rng, wrong, stated = np.random.default_rng(1), 0, 0
    for run in range(runs):
        games = draw(rng)
        better = Board.of(games, games.units(), [], BoardOptions(seed=run)).better
        wrong += (better & (strengths[:, None] <= strengths)).any()
        stated += better.sum()
    print(f"{name}: {wrong} of {runs}", file=sys.stderr, flush=True)
    return [name, runs, f"{wrong / runs:.1%}", f"{stated / runs:,.1f}"]


def fitted(games: Rankings) -> np.ndarray:
    return Board.of(games, None, [], BoardOptions(per_pair=True)).estimates


def errors() -> None:
    prompts = posetra.read_rankings(
        data_file("battles/llmfao.csv"), sides="left,right", outcome="winner", groups="prompt"
    )
    votes = replace(prompts, groups=None)
    size = len(votes.labels)
    equal, real = np.zeros(size), fitted(votes)
    rows = [
        rate("LLMFAO, equal", replayed(votes, equal, 0.39), equal),
        rate("LLMFAO, fitted", replayed(votes, real, 0.42), real),
        rate("LLMFAO, fitted and rounded", replayed(votes, real.round(), 0.42), real.round()),
    ]
    shifts = {
        "no shifts": None,
        "shifts of 0.5": lambda rng, n: rng.normal(0, 0.5, (n, size)),
        "shifts of 1.5": lambda rng, n: rng.normal(0, 1.5, (n, size)),
        "shifts of unlike sizes": lambda rng, n: rng.normal(
            0, rng.lognormal(-0.7, 0.7, size), (n, size)
        ),
        "a tenth of the labels shift": lambda rng, n: rng.normal(
            0, 1.5 * (rng.random(size) < 0.1), (n, size)
        ),
        "all shift along one trait": lambda rng, n: np.outer(
            rng.normal(size=n), rng.normal(size=size)
        ),
    }
    for name, shift in shifts.items():
        rows.append(
            rate(f"13 prompts, equal, {name}", replayed(prompts, equal, 0.39, shift), equal)
        )
    usual = shifts["shifts of 0.5"]
    rows.append(
        rate("13 prompts, fitted, shifts of 0.5", replayed(prompts, real, 0.42, usual), real)
    )
    for groups in (6, 13, 40, 200):
        even = replace(
            votes, groups=pa.array(np.random.default_rng(0).integers(groups, size=len(votes)))
        )
        name = f"{groups} even groups, equal, shifts of 1.5"
        rows.append(rate(name, replayed(even, equal, 0.39, shifts["shifts of 1.5"]), equal))
    for count, labels in ((10, 2), (30, 2), (8, 5), (50, 10)):
        level = np.zeros(labels)
        rows.append(
            rate(
                f"{count} rankings of {labels} equal labels", judges(count, level), level, 2 * RUNS
            )
        )

    matches = posetra.read_rankings(data_file("battles/football.csv"), **FOOTBALL, features="")
    for name, strengths in (("equal", np.zeros(len(matches.labels))), ("fitted", fitted(matches))):
        draw = replayed(matches, strengths, 0.28)
        rows.append(rate(f"Football, {name}", draw, strengths, FOOTBALL_RUNS))
    head = ["Schedule and strengths", "Runs", "With a false statement", "Statements in a run"]
    show("False statements at α = 0.05", head, rows)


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


def write_games(path: Path, games: int = 1_000_000, labels: int = 200) -> None:
    rng = np.random.default_rng(0)
    strengths, left = rng.normal(size=labels), rng.integers(labels, size=games)
    right = (left + rng.integers(1, labels, size=games)) % labels
    outcome = outcomes(rng, strengths[left] - strengths[right], 0.2).astype(int)
    names = pa.array([f"model-{label}" for label in range(labels)])
    winner = pa.array(["right", "tie", "left"]).take(outcome + 1)
    table = pa.table({"left": names.take(left), "right": names.take(right), "winner": winner})
    pyarrow.csv.write_csv(table, path)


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
    parts = {"errors": errors, "forecasts": forecasts, "speed": speed}
    for part in sys.argv[1:] or parts:
        parts[part]()
