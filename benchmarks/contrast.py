"""LAMP and Westfall-Young on the mushroom data, beside pyfim's listing of the closed itemsets."""

import fim
import numpy as np

import posetra
from common import best_times, data_file, show

PATH = data_file("labelled/mushroom.dat")
MIN_COUNT = 20


def closed_in_numpy(onehot: np.ndarray) -> int:
    """The search alone without Numba, a matrix product for each node: why it is compiled."""
    onehot = onehot[:, np.argsort(onehot.sum(0))]
    found, waiting = 1, [(onehot, 0)]
    while waiting:
        rows, start = waiting.pop()
        counts = rows.sum(0)
        live = np.flatnonzero((counts >= MIN_COUNT) & (counts < len(rows)))
        rows, first = rows[:, live], np.searchsorted(live, start)
        implied = rows[:, first:].T @ rows == counts[live[first:], None]
        for item in first + np.flatnonzero(~np.tril(implied, first - 1).any(1)):
            found += 1
            waiting.append((rows[rows[:, item] > 0], item + 1))
    return found


if __name__ == "__main__":
    baskets = [line.split() for line in PATH.read_text().splitlines()]
    log = posetra.read_transactions(PATH, target_file=PATH.with_suffix(".labels"))
    items = log.items["name"].to_pylist()
    onehot = np.array([[item in held for item in items] for held in map(set, baskets)], np.float32)
    assert closed_in_numpy(onehot) == posetra.contrast(log).summary["correction_factor"]
    *peers, lamp, permuting, uncompiled = best_times(
        lambda: fim.eclat(baskets, target="c", supp=-MIN_COUNT),
        lambda: fim.fpgrowth(baskets, target="c", supp=-MIN_COUNT),
        lambda: posetra.contrast(log),
        lambda: posetra.contrast(log, method="westfall-young", permutations=1000),
        lambda: closed_in_numpy(onehot),
    )
    jobs = [
        ("pyfim lists the closed itemsets", min(peers), ""),
        ("LAMP", lamp, 4),
        ("Westfall-Young, 1,000 permutations", permuting, 9),
        ("the search alone in NumPy", uncompiled, ""),
    ]
    rows = [[name, seconds, seconds / min(peers), most] for name, seconds, most in jobs]
    show("Mushroom, from data in memory", ["job", "s", "ratio", "at most"], rows)
