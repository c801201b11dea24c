"""LPC's fit and all four tables, beside scikit-learn's radius neighbours."""

import warnings
from pathlib import Path

import numpy as np
from sklearn.neighbors import RadiusNeighborsRegressor

import posetra
from common import Race, best_times, data_file
from posetra.ranking.metrics import mean_distance
from posetra.tables.rankings import outcomes_of

QUERIES = 4_000
SETS = ("fried", "pendigits", "calhousing")


def split(name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A set's training features and ranks, and the queries."""
    path = data_file(f"rankings/benchmark/{name}.csv")
    table = np.random.default_rng(0).permutation(np.loadtxt(path, delimiter=",", skiprows=1))
    features = path.read_text().split("\n", 1)[0].count("A")
    return table[QUERIES:, :features], table[QUERIES:, features:], table[:QUERIES, :features]


def times(X: np.ndarray, Y: np.ndarray, queries: np.ndarray) -> list[float]:
    # The peer is given the scaling, the radius and the votes. Posetra's time includes them.
    points, asked = ((part - X.min(0)) / np.ptp(X, axis=0) for part in (X, queries))
    radius = 0.5 * mean_distance(points, np.ones(len(X)), "euclidean", 0)
    votes = (outcomes_of(Y) > 0).astype(float)

    def lpc() -> object:
        ranker = posetra.LabelRanker("lpc", radius=0.5, beta=0.5).fit(X, Y)
        return dict(ranker.predict_partial(queries))

    return best_times(
        lpc, lambda: RadiusNeighborsRegressor(radius, n_jobs=2).fit(points, votes).predict(asked)
    )


def neighbours(_: Path) -> list[Race]:
    """At least 2.5 times faster on each set, and 6 times by the geometric mean."""
    warnings.filterwarnings("ignore", "One or more samples have no neighbors")
    found = {f"on {name}": (*times(*split(name)), 0.4) for name in SETS}
    found["by the geometric mean"] = *np.exp(np.log([*found.values()]).mean(0))[:2], 0.167
    return [
        Race(
            f"LPC {where}", ours, "radius neighbours", peer, most, f"{peer / ours:.1f} times faster"
        )
        for where, (ours, peer, most) in found.items()
    ]
