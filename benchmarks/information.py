"""The level and the speed of ``information``. Run both, or name one: level or speed."""

import sys

import numpy as np
import pyarrow as pa
from scipy.stats import chi2

import posetra
from common import POSETRA, data_file, show, time_and_peak

RUNS = 100
CASES = {
    # Items, rows, each item's own θ, and the mean and spread of the pairs' θ.
    "dense": (5, 50_000, -0.5, 0.0, 0.3),
    "some empty cells": (7, 1_000, -1.0, 0.0, 0.5),
    "fewer rows than cells": (7, 40, -1.0, 0.0, 0.7),
    "rare items": (7, 2_000, -4.0, 0.5, 1.0),
    "strong links": (6, 300, -2.5, 1.0, 1.0),
}


def pairwise(rng: np.random.Generator, items: int, rows: int, own: float, mean: float, sd: float):
    """The states, and their counts under a random pairwise model."""
    states = np.arange(1 << items)[:, None] >> np.arange(items) & 1
    links = np.triu(rng.normal(mean, sd, (items, items)), 1)
    p = np.exp(own * states.sum(1) + (states @ links * states).sum(1))
    return states, rng.multinomial(rows, p / p.sum())


def level() -> None:
    """Given the other items, the last one follows single items, so it serves as a null outcome."""
    rows = []
    for number, (name, case) in enumerate(CASES.items()):
        log10_p = []
        for run in range(RUNS):
            states, counts = pairwise(np.random.default_rng([number, run]), *case)
            items = [np.flatnonzero(state).tolist() for state in states]
            table = pa.table({"items": items, "n": counts, "y": states[:, -1]})
            log = posetra.read_transactions(table, item="items", weight="n", keep="y")
            seen = np.flatnonzero(counts @ states).tolist()
            triples, rest = posetra.information(log, seen, seed=run)["levels"].to_pylist()[2:]
            about = posetra.information(log, seen[:-1], target="y", max_size=2, seed=run)
            degrees = len(seen) * (len(seen) - 1) * (len(seen) - 2) // 6
            plain = chi2.logsf(triples["g"], degrees) / np.log(10)
            pairs = about["levels"]["log10_p"][2].as_py()
            log10_p.append([triples["log10_p"], rest["log10_p"], pairs, plain])
        rows.append([name, *case[:2], *np.mean(np.array(log10_p) <= np.log10(0.05), axis=0)])
    head = ["table", "items", "rows", "triples", "the rest", "pairs, --target", "triples by χ²"]
    show(f"Share of {RUNS} pairwise models in which an order is significant at 5%", head, rows)


def speed() -> None:
    retina = data_file("states/retina.dat.gz")
    cells = posetra.read_transactions(retina).items.sort_by([("count", "descending")])["name"]
    jobs = {
        "NLTCS, 16 items to order 3": [
            data_file("states/nltcs.csv"),
            *range(1, 17),
            "--layout",
            "onehot",
        ],
        "Retina, 20 cells to order 2": [retina, *cells[:20].to_pylist(), "--max-size", 2],
    }
    rows = [
        [name, *time_and_peak(POSETRA, "information", *job, "-q")] for name, job in jobs.items()
    ]
    show("information, whole process", ["job", "s", "GB"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (level, speed)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
