"""The games that would most narrow the unsettled places at the top."""

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.ranking.leaderboard.uncertainty import difference_variances

_GAMES = 10
_GAMES_FOR_A_LABEL = 3


def next_games(covariance: Floats, chance: Floats, settled: Mask) -> tuple[Ids, Ids, Floats]:
    """Pairs a, b and their gains, the greatest first. The labels are in the board's order.

    A gain is the share by which one more game would cut the variance of the unsettled differences,
    in an average that weights a pair by 1 / (a's position × b's position)².
    """
    position = np.arange(1.0, len(chance) + 1)
    unsettled = ~settled & (position[:, None] != position)
    chosen: list[tuple[int, int]] = []
    gain = np.zeros_like(chance)
    if unsettled.any():
        weights = unsettled / np.outer(position, position) ** 2
        variances = np.maximum(difference_variances(covariance), 1e-300)
        weights /= weights.sum() / 2 * variances
        laplacian = np.diag(weights.sum(1)) - weights
        # A game of information w along x takes w (V x)(V x)' / (1 + w x' V x) from V.
        information = chance * (1 - chance)
        gain = difference_variances(covariance @ laplacian @ covariance)
        gain *= information / (1 + information * variances)

    left = np.triu(gain, 1)
    while len(chosen) < _GAMES and left.max(initial=0) > 1e-12:
        a, b = divmod(int(left.argmax()), len(left))
        chosen.append((a, b))
        left[a, b] = 0
        for label in (a, b):
            if sum(label in pair for pair in chosen) == _GAMES_FOR_A_LABEL:
                left[label] = left[:, label] = 0
    first, second = np.array(chosen, dtype=np.int64).reshape(-1, 2).T
    return first, second, gain[first, second]
