"""The one root finder: Newton's method inside a bracket, on many problems at once."""

from collections.abc import Callable

import numpy as np

from posetra.numerics.arrays import Array, Floats, Ids, Mask

_NEWTON_ROUNDS = 40
_HALVING_ROUNDS = 200


def find_roots(
    function: Callable[..., tuple[Floats, Floats]],
    low: Floats,
    high: Floats,
    start: Floats,
    *data: Array,
    tolerance: float = 1e-9,
) -> Floats:
    """Solve ``function(x, *data) = 0`` for increasing functions with roots in [low, high].

    ``function`` returns values and slopes. The last axis of each array in ``data`` runs over the
    problems. A step that leaves the bracket halves it instead, and after a fixed number of rounds
    every step does, so the search always ends.
    """
    # Sums over the other axes are several times faster when the problems lie side by side.
    data = tuple(map(np.ascontiguousarray, data))
    x: Floats = np.clip(start, low, high).astype(np.float64)
    roots = x.copy()
    unsolved: Ids = np.arange(len(x))
    done: Mask = np.zeros(len(x), dtype=bool)
    for attempt in range(_NEWTON_ROUNDS + _HALVING_ROUNDS):
        if done.all():
            break
        with np.errstate(all="ignore"):
            value, slope = function(x, *data)
            proposal = x - np.where(value == 0, 0.0, value / slope)
        low, high = np.where(value < 0, x, low), np.where(value > 0, x, high)
        slack = tolerance * (1 + np.abs(x))
        trusted = (proposal >= low - slack) & (proposal <= high + slack) & np.isfinite(slope)
        trusted &= attempt < _NEWTON_ROUNDS
        proposal = np.where(trusted, np.clip(proposal, low, high), (low + high) / 2)
        settled = np.abs(proposal - x) <= np.where(trusted, slack, slack * 1e-4)
        # A solved problem keeps its root, so that no result depends on the rest of the batch.
        x = np.where(done, x, proposal)
        done |= settled
        roots[unsolved] = x
        if 2 * np.count_nonzero(done) >= len(done):
            keep = np.flatnonzero(~done)
            x, low, high, unsolved, done = (a[keep] for a in (x, low, high, unsolved, done))
            data = tuple(a.take(keep, -1) for a in data)
    return roots
