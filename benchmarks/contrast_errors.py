"""How often ``contrast`` reports anything when only a confounder causes the outcome."""

import sys

import numpy as np
import pyarrow as pa

import posetra
from common import show

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 100


def log_of(held: np.ndarray, log_odds: np.ndarray, group: np.ndarray, rng: np.random.Generator):
    offsets = np.append(0, held.sum(1).cumsum())
    items = pa.ListArray.from_arrays(offsets.astype(np.int32), np.nonzero(held)[1])
    outcome = rng.random(len(held)) < 1 / (1 + np.exp(-log_odds))
    table = pa.table({"items": items, "y": outcome, "group": group})
    return posetra.read_transactions(table, item="items", target="y", keep="group")


def by_size(rng: np.random.Generator, rows: int, items: int, log_odds):
    rates = 0.4 * np.arange(1, items + 1) ** -0.6 * rng.lognormal(0, 0.9, (rows, 1))
    held = rng.random((rows, items)) < 1 - np.exp(-rates)
    return log_of(held, log_odds(held.sum(1)), np.zeros(rows, int), rng)


def by_group(rng: np.random.Generator, groups: int, trips: float, size_effect: float = 0.0):
    """Each group has its own habits, so that its baskets often repeat, and its own outcome rate."""
    group = np.repeat(
        np.arange(groups), np.ceil(rng.lognormal(np.log(trips), 1, groups)).astype(int)
    )
    habits = rng.gamma(0.3, 1, (groups, 15))
    held = rng.random((len(group), 15)) < 1 - np.exp(-habits[group])
    log_odds = (habits[:, 0] + rng.normal(-2, 1, groups))[group] + size_effect * (held.sum(1) - 3)
    return log_of(held, log_odds, group, rng)


SIZE, GROUP = {"adjust": "size"}, {"by": "group", "adjust": "none"}
CASES = {
    "size, 12 items, closed itemsets": (lambda r: by_size(r, 2000, 12, lambda n: n - 3.0), SIZE),
    "size, 60 items, a rare outcome, pairs": (
        lambda r: by_size(r, 4000, 60, lambda n: 1.5 * np.log1p(n) - 6),
        {**SIZE, "max_size": 2},
    ),
    "odd sizes, 30 items, pairs": (
        lambda r: by_size(r, 3000, 30, lambda n: 3.0 * (n % 2) - 2),
        {**SIZE, "max_size": 2},
    ),
    "10 shops, triples": (lambda r: by_group(r, 10, 150), {**GROUP, "max_size": 3}),
    "500 customers with habits, triples": (lambda r: by_group(r, 500, 3), {**GROUP, "max_size": 3}),
    "50 customers and size, triples": (
        lambda r: by_group(r, 50, 30, 0.5),
        {**GROUP, **SIZE, "max_size": 3},
    ),
}

if __name__ == "__main__":
    rows = []
    for number, (name, (generate, options)) in enumerate(CASES.items()):
        errors = np.zeros(3)
        for run in range(RUNS):
            log = generate(np.random.default_rng([number, run]))
            results = [
                posetra.contrast(log, max_size=options.get("max_size"), adjust="none"),
                posetra.contrast(log, **options),
                posetra.contrast(log, method="westfall-young", permutations=200, **options),
            ]
            errors += [result.summary["significant"] > 0 for result in results]
        rows.append([name, *(errors / RUNS)])
    head = ["cause of the outcome", "unadjusted", "LAMP", "Westfall-Young"]
    show(f"Share of {RUNS} runs with a false pattern, at α = 0.05", head, rows)
