"""LPC's fit and all four tables, beside scikit-learn's radius neighbours."""

import warnings

import numpy as np
from sklearn.neighbors import RadiusNeighborsRegressor

import posetra
from common import best_times, data_file, show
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

    ours, peer = best_times(
        lpc, lambda: RadiusNeighborsRegressor(radius, n_jobs=2).fit(points, votes).predict(asked)
    )
    return [ours, peer, peer / ours]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "One or more samples have no neighbors")
    rows = [[name, *times(*split(name)), 2.5] for name in SETS]
    rows.append(["geometric mean", "", "", np.exp(np.mean(np.log([r[3] for r in rows]))), 6.0])
    head = ["set", "LPC, s", "RadiusNeighborsRegressor, s", "times faster", "at least"]
    show(f"LPC's fit and all four tables for {QUERIES:,} queries, radius 0.5", head, rows)
