"""The realised error at --max-error 0.05 when training rows are written several times.

Each run draws new training rows, fits, and is judged on 1,000 new rows. Name the methods to run;
by default, all.
"""

import argparse
from collections.abc import Callable

import numpy as np

import posetra
from common import show
from posetra.options.ranking import METHODS
from posetra.tables.rankings import outcomes_of, pair_index

LABELS, NEW_ROWS, MAX_ERROR = 4, 1_000, 0.05

Draw = Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]


def ranks(utilities: np.ndarray) -> np.ndarray:
    return (-utilities).argsort(1).argsort(1) + 1


def noise(rng: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    return rng.random((rows, 3)), ranks(rng.random((rows, LABELS)))


def measurements(rng: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    X = rng.random((rows, 3))
    utilities = (X - 0.5) @ rng.normal(0, 3, (3, LABELS))
    return X, ranks(utilities + rng.normal(0, 0.5, utilities.shape))


def segments(rng: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Different people, who share 12 combinations of features."""
    segment = rng.integers(0, 12, rows)
    utilities = rng.normal(0, 1.5, (12, LABELS))[segment]
    X = np.column_stack(np.divmod(segment, 3))
    return X, ranks(utilities + rng.normal(0, 0.5, utilities.shape))


DESIGNS: dict[str, tuple[Draw, int]] = {
    "noise": (noise, 80),
    "measurements": (measurements, 150),
    "segments": (segments, 300),
}


def judge(method: str, draw: Draw, rows: int, copied: bool, seed: int) -> tuple[int, int]:
    """The wrong and the stated comparisons on new rows."""
    rng = np.random.default_rng(seed)
    X, Y = draw(rng, rows + NEW_ROWS)
    times = rng.integers(2, 6, rows) if copied else 1
    train = rng.permutation(np.repeat(np.arange(rows), times))
    ranker = posetra.LabelRanker(method, max_error=MAX_ERROR, counts="tiles", threads=1)
    stated = ranker.fit(X[train], Y[train]).predict_partial(X[rows:])["comparisons"]
    query, better, worse = (column.cast("int64").to_numpy() for column in stated.columns)
    truth = outcomes_of(Y[rows:])[query, pair_index(better - 1, worse - 1, LABELS)]
    return int((truth != np.sign(worse - better)).sum()), len(query)


def measure(method: str, design: str, copied: bool, runs: int) -> list[float]:
    found = [judge(method, *DESIGNS[design], copied, seed) for seed in range(runs)]
    wrong, stated = np.array(found).T
    pairs = runs * NEW_ROWS * LABELS * (LABELS - 1) / 2
    return [wrong.sum() / max(stated.sum(), 1), stated.sum() / pairs]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", nargs="*", default=METHODS)
    parser.add_argument("--runs", type=int, default=100)
    arguments = parser.parse_args()
    head = ["design", "error, once", "completeness", "error, 2 to 5 times", "completeness"]
    for method in arguments.method:
        table = [
            [
                design,
                *measure(method, design, False, arguments.runs),
                *measure(method, design, True, arguments.runs),
            ]
            for design in DESIGNS
        ]
        show(f"{method} at --max-error {MAX_ERROR}, {arguments.runs} runs", head, table)
