"""The level and speed of ``information``. Run all parts, or name: triples, rest, target, speed."""

import sys

import numpy as np
from scipy.stats import chi2

import posetra
from common import POSETRA, data_file, show, time_and_peak
from posetra.itemsets.information.models import Conditional, Joint
from posetra.itemsets.information.significance import Step
from posetra.itemsets.information.terms import Terms
from posetra.numerics.blas import single_blas
from posetra.runtime import using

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
    """The counts of the states under a random pairwise model."""
    states = np.arange(1 << items)[:, None] >> np.arange(items) & 1
    links = np.triu(rng.normal(mean, sd, (items, items)), 1)
    p = np.exp(own * states.sum(1) + (states @ links * states).sum(1))
    return rng.multinomial(rows, p / p.sum()).astype(float)


def _triples(table: np.ndarray, items: int):
    return Step(Joint(Terms(items, 2)), Joint(Terms(items, 3))), table


def _rest(table: np.ndarray, items: int):
    return Step(Joint(Terms(items, 3)), None), table


def _target(table: np.ndarray, items: int):
    """Given the others, the last item follows single items: an outcome without pairs."""
    table = table.reshape(2, -1)
    seen = np.flatnonzero(table.sum(0))
    return Step(*(Conditional(Terms(items - 1, size), seen, 2) for size in (1, 2))), table[:, seen]


def level(title: str, order) -> None:
    """The test of one order alone, as the command runs it, beside plain χ²."""
    rows = []
    for number, (name, case) in enumerate(CASES.items()):
        p = []
        for run in range(RUNS):
            rng = np.random.default_rng([number, run])
            step, table = order(pairwise(rng, *case), case[0])
            null = step.smaller.fit(table, np.zeros(0))
            free, best = step.smaller.free_cells, step.smaller.least_loss(table)
            if step.larger is not None:
                free, best = len(step.larger.sizes), step.larger.fit(table, null.theta).loss(table)
            g = 2 * (null.loss(table) - best)
            verdict = step.judge(table, null.theta, g if g > 1e-6 else 0.0, rng)
            p.append([np.exp(verdict.log_p), chi2.sf(g, max(free - len(null.theta), 1))])
        rows.append([name, *case[:2], *np.mean(np.array(p) <= 0.05, axis=0)])
    head = ["table", "items", "rows", "information", "χ² alone"]
    show(f"{title}: share of {RUNS} pairwise models in which it is significant", head, rows)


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
    parts = {
        "triples": lambda: level("Order 3", _triples),
        "rest": lambda: level("All above order 3", _rest),
        "target": lambda: level("Order 2 with --target", _target),
        "speed": speed,
    }
    with using(threads=1), single_blas():
        for chosen in sys.argv[1:] or parts:
            parts[chosen]()
