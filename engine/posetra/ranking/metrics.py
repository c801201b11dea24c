"""The distances between points."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from posetra.errors import InputError
from posetra.numerics.arrays import Counts, Floats

NORMS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf}
"""The metrics that are the length of a difference, each with its exponent."""

EXACT_UP_TO = 2_000
_SAMPLED_PAIRS = 100_000
_REMEMBERED_DISTANCES = 20_000_000


class OwnMetric:
    """A user's function of two rows. Tuning asks for the same distances often, so they are kept."""

    def __init__(self, function: Callable[..., float]) -> None:
        self.function = function
        self._known: dict[tuple[bytes, int], Floats] = {}
        self._size = 0

    def __reduce__(self) -> tuple[type, tuple[object]]:
        """A pickle leaves the remembered distances behind."""
        return OwnMetric, (self.function,)

    def between(self, a: Floats, b: Floats) -> Floats:
        """All the distances between two sets of points."""
        others, found = hash(b.tobytes()), np.empty((len(a), len(b)))
        for row, point in enumerate(a):
            key = point.tobytes(), others
            if key in self._known:
                found[row] = self._known[key]
                continue
            found[row] = distances = self._from(point, b)
            if self._size < _REMEMBERED_DISTANCES:
                self._known[key] = distances
                self._size += len(b)
        return found

    def _from(self, point: Floats, others: Floats) -> Floats:
        distances = np.round(np.array([self.function(point, other) for other in others], float), 12)
        if distances.shape != (len(others),) or not (distances >= 0).all():
            raise InputError(
                "The metric must give one number, 0 or more, for two rows of features. "
                "Make it do so for every two rows, such as rows of zeros."
            )
        same = (others == point).all(1)
        if (distances[same] > 1e-6).any():
            raise InputError(
                f"The metric puts a row at {distances[same].max():.3g} from itself. "
                "Give a distance, such as 1 minus a similarity."
            )
        return np.where(same, 0.0, distances)


Metric: TypeAlias = str | OwnMetric


def lengths(differences: Floats, metric: Metric) -> Floats:
    """The lengths of vectors along the last axis, under one of the ``NORMS``."""
    if metric == "euclidean":
        euclidean: Floats = np.sqrt(np.einsum("...i,...i->...", differences, differences))
        return euclidean
    sizes = np.abs(differences)
    length: Floats = sizes.sum(-1) if metric == "manhattan" else sizes.max(-1, initial=0.0)
    return length


def distances(a: Floats, b: Floats, metric: Metric) -> Floats:
    """All the distances between two sets of points."""
    if isinstance(metric, OwnMetric):
        return metric.between(a, b)
    if metric not in NORMS:
        return _dissimilarities(a, b, metric)
    from scipy.spatial.distance import cdist

    matrix: Floats = cdist(a, b, "cityblock" if metric == "manhattan" else metric)
    return matrix


def _dissimilarities(a: Floats, b: Floats, metric: str) -> Floats:
    """1 - a·b / (|a|² + |b|² - a·b) for Tanimoto, and 1 - a·b / |a||b| for the cosine.

    A row of zeros is at 0 from another such row, and at 1 from the rest. Rounding to 12 places
    puts a row at exactly 0 from itself.
    """
    shared = a @ b.T
    own, other = np.einsum("ij,ij->i", a, a)[:, None], np.einsum("ij,ij->i", b, b)
    whole = own + other - shared if metric == "tanimoto" else np.sqrt(own * other)
    similarity = np.where(whole > 0, shared / np.where(whole > 0, whole, 1), own == other)
    rounded: Floats = np.round(1 - similarity, 12)
    return rounded


def mean_distance(points: Floats, weights: Counts, metric: Metric, seed: int) -> float:
    """E: the mean distance over all pairs of rows, or over a seeded sample of pairs."""
    total = float(weights.sum())
    if total < 2 or not points.shape[1]:
        return 0.0
    if len(points) <= EXACT_UP_TO:
        return float(weights @ distances(points, points, metric) @ weights / total / (total - 1))
    draws = np.random.RandomState(seed).randint(0, int(total), (2, _SAMPLED_PAIRS))
    a, b = draws if total == len(points) else np.searchsorted(np.cumsum(weights), draws, "right")
    if metric in NORMS:
        parts = zip(np.array_split(a, 25), np.array_split(b, 25), strict=True)
        sums = [lengths(points.take(i, 0) - points.take(j, 0), metric).sum() for i, j in parts]
        mean = sum(sums) / _SAMPLED_PAIRS
    else:
        mean = distances(points[a[:500]], points[b[:500]], metric).mean()
    return float(mean * total / (total - 1))
