"""A small made-up recording in the form of the retina's: two repeats of 953 moments."""

import gzip

import numpy as np


def prepare():
    rng = np.random.default_rng(0)
    drive = np.tile(rng.beta(1, 3, (953, 1)), (2, 1))
    fires = rng.random((len(drive), 4)) < drive
    cells = np.array(["19", "21", "51", "91"])
    with gzip.open("retina.dat.gz", "wt") as bins:
        bins.writelines(" ".join(cells[row]) + "\n" for row in fires)
