"""How often a board with default flags makes a false statement, on real and generated schedules.

Name the parts to run: units, shifts, means, live, football. By default, all. ``RUNS`` in the
environment sets the number of runs.
"""

import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from scipy.special import expit

import posetra
from common import data_file, show

RUNS = int(os.environ.get("RUNS", "200"))
LOOKS = 20
VOTES = {"sides": "left,right", "outcome": "winner"}
SCORES = {"id": "item", "label": "model", "score": "score"}

Columns = dict[str, Any]
Draw = Callable[[np.random.Generator], Columns]
Shifts = Callable[[np.random.Generator, int, int], np.ndarray]
"""From the numbers of groups and labels: each group's change to each strength."""


def winners(rng: np.random.Generator, logits: np.ndarray, ties: float) -> pa.Array:
    """Each game's winner. ``ties`` is the share of ties between equal labels."""
    share = expit(logits)
    tie = ties * 4 * share * (1 - share)
    luck = rng.random(len(logits))
    outcome = np.select([luck < tie, luck < share + tie / 2], [0, 1], 2)
    return pa.array(["tie", "left", "right"]).take(outcome)


def normal(sd: float) -> Shifts:
    return lambda rng, groups, labels: rng.normal(0, sd, (groups, labels))


class Games:
    """A real schedule, whose labels are numbers, to be played again with new outcomes."""

    def __init__(self, path: str, sides: tuple[str, str], ties: float) -> None:
        self.table, self.ties = pyarrow.csv.read_csv(data_file(path)), ties
        self.names = pc.unique(pa.chunked_array([c for s in sides for c in self.table[s].chunks]))
        self.left, self.right = (pc.index_in(self.table[s], self.names).to_numpy() for s in sides)
        self.equal = np.zeros(len(self.names))

    def column(self, name: str) -> np.ndarray:
        return np.unique(self.table[name].to_numpy(), return_inverse=True)[1]

    def fitted(self, **reading: str) -> np.ndarray:
        board = posetra.leaderboard(self.table, adjust="none", **reading)["leaderboard"]
        return board["strength"].take(pc.index_in(self.names, board["label"])).to_numpy()

    def replayed(self, strengths: np.ndarray, kept: Columns, **shifts: Shifts) -> Draw:
        """The ``kept`` columns go into the data, and ``shifts`` act on some of them."""

        def draw(rng: np.random.Generator) -> Columns:
            logits = strengths[self.left] - strengths[self.right]
            for name, shifted in shifts.items():
                group = kept[name]
                shift = shifted(rng, group.max() + 1, len(strengths))
                logits = logits + shift[group, self.left] - shift[group, self.right]
            won = winners(rng, logits, self.ties)
            return {"left": self.left, "right": self.right, "winner": won} | kept

        return draw

    def shuffled(self, kept: Columns) -> Draw:
        """The real votes, with the models' names dealt anew within each prompt."""
        prompt = self.column("prompt")

        def draw(rng: np.random.Generator) -> Columns:
            names = rng.random((prompt.max() + 1, len(self.names))).argsort(1)
            sides = {"left": names[prompt, self.left], "right": names[prompt, self.right]}
            return sides | {"winner": self.table["winner"]} | kept

        return draw


def llmfao() -> Games:
    return Games("battles/llmfao.csv", ("left", "right"), 0.39)


def is_false(board: posetra.Result, strengths: np.ndarray) -> bool:
    better, worse = (
        board["comparisons"][side].cast(pa.int64()).to_numpy() for side in ("better", "worse")
    )
    return bool((strengths[better] <= strengths[worse]).any())


def rate(name: str, draw: Draw, strengths: np.ndarray, runs: int = RUNS, **flags: Any) -> list[Any]:
    """How often a run states a ≻ b where a is no stronger."""
    rng, wrong, stated = np.random.default_rng(1), 0, 0
    for run in range(runs):
        board = posetra.leaderboard(pa.table(draw(rng)), seed=run, **flags)
        wrong += is_false(board, strengths)
        stated += board.summary["stated"]
    print(f"{name}: {wrong} of {runs}, {stated / runs:.1f} stated", file=sys.stderr, flush=True)
    return [name, runs, f"{wrong / runs:.1%}", f"{stated / runs:,.1f}"]


def units() -> Iterator[list[Any]]:
    games = llmfao()
    both = {name: games.column(name) for name in ("id", "prompt", "worker")}
    unnamed = {"id": both["id"], "c7": both["prompt"], "worker": both["worker"]}
    draws = {
        "independent votes, no other column": games.replayed(games.equal, {}),
        "independent votes": games.replayed(games.equal, both),
        "prompt shifts of 0.25": games.replayed(games.equal, both, prompt=normal(0.25)),
        "prompt shifts of 0.5": games.replayed(games.equal, both, prompt=normal(0.5)),
        "judge shifts of 0.5": games.replayed(games.equal, both, worker=normal(0.5)),
        "both shifts": games.replayed(games.equal, both, prompt=normal(0.5), worker=normal(0.5)),
        "shuffled real votes": games.shuffled(both),
        "shuffled real votes, prompts as c7": games.shuffled(unnamed),
    }
    for name, draw in draws.items():
        yield rate(f"LLMFAO, equal, {name}", draw, games.equal, **VOTES)


def shifts() -> Iterator[list[Any]]:
    games, rng = llmfao(), np.random.default_rng(0)
    prompts, real = {"prompt": games.column("prompt")}, games.fitted(**VOTES)
    yield rate(
        "LLMFAO, fitted and rounded", games.replayed(real.round(), {}), real.round(), **VOTES
    )
    draw = games.replayed(real, prompts, prompt=normal(0.5))
    yield rate("LLMFAO, fitted, prompt shifts of 0.5", draw, real, **VOTES)
    kinds: dict[str, Shifts] = {
        "shifts of 1.5": normal(1.5),
        "shifts of unlike sizes": lambda r, n, k: r.normal(0, r.lognormal(-0.7, 0.7, k), (n, k)),
        "a tenth shift": lambda r, n, k: r.normal(0, 1.5 * (r.random(k) < 0.1), (n, k)),
        "shifts along one trait": lambda r, n, k: np.outer(r.normal(size=n), r.normal(size=k)),
    }
    for name, kind in kinds.items():
        draw = games.replayed(games.equal, prompts, prompt=kind)
        yield rate(f"13 prompts, equal, {name}", draw, games.equal, **VOTES)
    for count in (6, 200):
        even = {name: rng.integers(count, size=len(games.left)) for name in ("prompt", "judge")}
        draw = games.replayed(games.equal, even, prompt=normal(1), judge=normal(1))
        yield rate(
            f"{count} prompts and {count} judges, equal, shifts of 1", draw, games.equal, **VOTES
        )
    for rows, labels in ((10, 2), (50, 10)):

        def ranked(rng: np.random.Generator, shape: tuple[int, int] = (rows, labels)) -> Columns:
            return {"r": [">".join(map(str, order)) for order in rng.random(shape).argsort(1)]}

        yield rate(f"{rows} rankings of {labels} equal labels", ranked, np.zeros(labels))


def scored(
    strengths: np.ndarray,
    items: int,
    *,
    tasks: int = 0,
    uneven: float = 0.0,
    skewed: bool = False,
    missing: float = 0.0,
) -> Draw:
    """Scores of models on items, which lie in tasks on which the models shift."""
    labels = len(strengths)

    def draw(rng: np.random.Generator) -> Columns:
        noise = rng.normal(size=(items, labels))
        if skewed:
            noise = (rng.exponential(size=(items, labels)) - 1) * (-1) ** np.arange(labels)
        scores = strengths + noise + rng.normal(0, 2, (items, 1))
        item, model = np.nonzero(rng.random(scores.shape) >= missing * rng.random(labels) ** 0.25)
        columns = {"item": item, "model": model}
        if tasks:
            sizes = rng.lognormal(0, uneven, tasks)
            task = rng.choice(tasks, items, p=sizes / sizes.sum())
            scores += rng.normal(0, 0.3, (tasks, labels))[task]
            columns["task"] = task[item]
        return columns | {"score": scores[item, model]}

    return draw


def means() -> Iterator[list[Any]]:
    equal, steps = np.zeros(12), np.repeat([0.0, 0.5, 3.0], 4)
    cases = {
        "20 even tasks": (equal, scored(equal, 600, tasks=20)),
        "20 uneven tasks": (equal, scored(equal, 600, tasks=20, uneven=1.2)),
        "opposite skews in 20 tasks": (equal, scored(equal, 600, tasks=20, skewed=True)),
        "opposite skews, 600 items": (equal, scored(equal, 600, skewed=True)),
        "opposite skews, 60 items": (equal, scored(equal, 60, skewed=True)),
        "three levels, 40% missing": (steps, scored(steps, 200, missing=0.5)),
        "three levels, 75% missing": (steps, scored(steps, 200, missing=0.95)),
        "three levels, uneven tasks, 40% missing": (
            steps,
            scored(steps, 600, tasks=20, uneven=1.2, missing=0.5),
        ),
    }
    for name, (strengths, draw) in cases.items():
        yield rate(f"Means of 12 models, {name}", draw, strengths, **SCORES)


def live() -> Iterator[list[Any]]:
    games, equal = llmfao(), np.zeros(12)
    cases = {
        "LLMFAO, equal": (games.replayed(games.equal, {}), games.equal, VOTES),
        "Means of 12 equal models": (scored(equal, 600), equal, SCORES),
    }
    for name, (draw, strengths, flags) in cases.items():
        rng, wrong = np.random.default_rng(1), 0
        for _ in range(RUNS):
            rows = posetra.read_rankings(pa.table(draw(rng)), **flags)
            arrival = rng.permutation(len(rows))
            seen = (arrival[: len(rows) * look // LOOKS] for look in range(1, LOOKS + 1))
            boards = (posetra.leaderboard(rows.take(own), live=True) for own in seen)
            wrong += any(is_false(board, strengths) for board in boards)
        print(f"{name}, live: {wrong} of {RUNS}", file=sys.stderr, flush=True)
        yield [f"{name}, {LOOKS} looks with --live", RUNS, f"{wrong / RUNS:.1%}", ""]


def football() -> Iterator[list[Any]]:
    games = Games("battles/football.csv", ("home_team", "away_team"), 0.28)
    real = games.fitted(sides="home_team,away_team", scores="home_score,away_score")
    for name, strengths in (("equal", games.equal), ("fitted", real)):
        yield rate(
            f"Football, {name}", games.replayed(strengths, {}), strengths, RUNS // 2, **VOTES
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (units, shifts, means, live, football)}
    found = [row for part in sys.argv[1:] or parts for row in parts[part]()]
    head = ["Schedule and strengths", "Runs", "With a false statement", "Statements in a run"]
    show("False statements at α = 0.05", head, found)
