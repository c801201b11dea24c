"""LAMP and Westfall-Young on the mushroom data, beside pyfim's listing of the closed itemsets."""

from pathlib import Path

import fim
import numpy as np

import posetra
from common import Race, best_times, data_file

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


def mushroom(_: Path) -> list[Race]:
    """From data in memory."""
    path = data_file("labelled/mushroom.dat")
    baskets = [line.split() for line in path.read_text().splitlines()]
    log = posetra.read_transactions(path, target_file=path.with_suffix(".labels"))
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
    peer = "pyfim's closed sets", min(peers)
    return [
        Race("LAMP on mushroom", lamp, *peer, 4),
        Race("Westfall-Young on mushroom, 1,000 permutations", permuting, *peer, 9),
        Race("LAMP's search alone, in NumPy", uncompiled, *peer),
    ]
