"""False pairs among retinal cells that are each shifted round the recording by a lag of their own.

The shifts keep each cell's bursts and its answer to the repeated film, and remove every link.
"""

import argparse

import numpy as np

import posetra
from common import data_file, show
from posetra._datasets.generators import as_baskets
from posetra.numerics.arrays import owners
from posetra.tables.baskets import join

CELLS, PLANTED = 30, 5


def most_active() -> np.ndarray:
    """(moments, cells): whether each of the most active cells fired."""
    log = posetra.read_transactions(data_file("states/retina.dat.gz"), blank_lines="basket")
    new_ids = log.renumbering(np.argsort(-log.item_counts)[:CELLS])
    rows = join(list(log.batches())).renamed(new_ids)
    onehot = np.zeros((len(rows), CELLS), dtype=bool)
    onehot[owners(rows.sizes), rows.items] = True
    return onehot


def shifted(onehot: np.ndarray, seed: int) -> np.ndarray:
    """Each of the first pairs is linked again: one cell copies the other in 70% of the bins."""
    rng = np.random.default_rng(seed)
    cells = np.column_stack([np.roll(cell, rng.integers(len(cell))) for cell in onehot.T])
    for first in range(0, 2 * PLANTED, 2):
        copies = rng.random(len(cells)) < 0.7
        cells[copies, first + 1] = cells[copies, first]
    return cells


def judged(cells: np.ndarray, serial: bool) -> tuple[int, int]:
    """The false pairs and the planted ones that are reported."""
    result = posetra.interactions(as_baskets(cells), max_size=2, serial=serial)
    found = {tuple(sorted(map(int, row))) for row in result["interactions"]["items"].to_pylist()}
    planted = {(first, first + 1) for first in range(0, 2 * PLANTED, 2)}
    return len(found - planted), len(found & planted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs, onehot, rows = parser.parse_args().runs, most_active(), []
    for serial, times in ((False, min(runs, 2)), (True, runs)):
        false, found = np.transpose([judged(shifted(onehot, s), serial) for s in range(times)])
        share = f"{found.mean() / PLANTED:.0%}"
        rows.append(["--serial" * serial, f"{(false > 0).sum()} of {times}", false.mean(), share])
    head = ["option", "runs with a false pair", "false pairs in a run", "planted found"]
    show(f"The {CELLS} most active retinal cells, shifted", head, rows)
