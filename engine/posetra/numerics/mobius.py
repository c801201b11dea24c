"""The Möbius function and the Hasse diagram of a finite poset, and the mixed distribution."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from posetra.numerics import line
from posetra.numerics.arrays import (
    Array,
    Floats,
    Ids,
    Mask,
    blocks,
    offsets_of,
    owners,
    run_starts,
    spans,
)

_PAIRS_AT_ONCE = 1 << 16
_CELLS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Incidence:
    """A sparse function of pairs ``below`` ≤ ``above``."""

    below: Ids
    above: Ids
    value: Floats


class _Columns:
    """An incidence function that grows by whole columns, one for each ``above``."""

    def __init__(self, size: int, kind: type[np.number[Any]]) -> None:
        self.size = size
        self.start, self.length = np.zeros((2, size), dtype=np.int64)
        self.below, self.value = np.empty(size, dtype=np.int32), np.empty(size, dtype=kind)
        self.used = 0

    def add(self, keys: Array, value: Floats) -> None:
        """Append entries whose sorted keys are ``above × size + below``."""
        above, below = np.divmod(keys, self.size)
        end = self.used + len(keys)
        if end > len(self.below):
            self.below.resize(end + end // 4, refcheck=False)
            self.value.resize(end + end // 4, refcheck=False)
        self.below[self.used : end], self.value[self.used : end] = below, value
        first = np.flatnonzero(run_starts(above))
        self.start[above[first]] = self.used + first
        self.length[above[first]] = np.diff(first, append=len(keys))
        self.used = end

    def through(self, middle: Ids, above: Ids) -> tuple[Array, Floats]:
        """For each pair (middle, above), the entries (s, middle), keyed as (s, above)."""
        entries = spans(self.start[middle], self.length[middle])
        keys = np.repeat(above, self.length[middle]) * self.size + self.below[entries]
        return keys, self.value[entries]

    def finish(self) -> Incidence:
        """The entries, sorted by ``above``. The columns cannot be used afterwards."""
        entries = spans(self.start, self.length)
        self.below = self.below[entries]
        self.value = self.value[entries]
        return Incidence(self.below, owners(self.length), self.value)


def invert(size: int, below: Ids, above: Ids) -> tuple[Incidence, Incidence]:
    """The non-zero values of μ, and the covering pairs, both sorted by ``above``.

    The input is every pair of the strict order. μ(x, x) = 1, and μ(s, x) = -Σ μ(s, t) over t < x.
    Elements with equally many below them are incomparable, so each such layer is one step.
    """
    below = below[np.argsort(above, kind="stable")]
    depth = np.bincount(above, minlength=size)
    offsets, by_depth = offsets_of(depth), np.argsort(depth, kind="stable")
    mobius, hasse = _Columns(size, np.float64), _Columns(size, np.int8)
    for layer in np.split(by_depth, np.flatnonzero(run_starts(depth[by_depth]))[1:]):
        for part in blocks(len(layer), _PAIRS_AT_ONCE // int(depth[layer[0]] + 1) ** 2):
            tops = layer[part]
            middle, top = below[spans(offsets[tops], depth[tops])], np.repeat(tops, depth[tops])
            keys, values = mobius.through(middle, top)
            keys, slot = np.unique(np.append(keys, tops * (size + 1)), return_inverse=True)
            values = np.bincount(slot, np.append(-values, np.ones(len(tops))))
            mobius.add(keys[values != 0], values[values != 0])
            pairs = np.sort(top * size + middle)
            direct = np.ones(len(pairs), dtype=bool)
            direct[np.searchsorted(pairs, hasse.through(middle, top)[0])] = False
            hasse.add(pairs[direct], np.ones(np.count_nonzero(direct)))
    del below
    return mobius.finish(), hasse.finish()


def divergences(mobius: Incidence, mass: Floats) -> Floats:
    """For each x, Σ mass·ln(mass / r), where r has θ(x) = 0 and every other η of ``mass``."""
    offsets = offsets_of(np.bincount(mobius.above, minlength=len(mass)))
    cuts = np.flatnonzero(run_starts(offsets[:-1] // _CELLS_AT_ONCE))
    scores = np.empty(len(mass))
    for first, end in itertools.pairwise([*cuts, len(mass)]):
        cells = slice(offsets[first], offsets[end])
        scores[first:end] = line.ragged_divergence(
            mass[mobius.below[cells]], mobius.value[cells], offsets[first : end + 1] - cells.start
        )
    return scores


def mix(at_least: Mask, p: Floats, q: Floats, from_q: Mask) -> Floats:
    """The distribution with q's θ where ``from_q`` is true, and p's η elsewhere.

    ``at_least[s, x]`` says s ≥ x, and ``from_q`` is false at the least element. Starting from q,
    damped Newton steps on the other θ minimise the convex Σ r - Σ p ln r.
    """
    design = at_least[:, ~from_q].astype(np.float64)
    log_r = np.log(q)
    for _ in range(500):
        r = np.exp(log_r)
        gradient = design.T @ (r - p)
        # Least squares on the weighted design keeps twice the digits of the normal equations.
        root = np.sqrt(np.maximum(r, 1e-300))
        step = np.linalg.lstsq(design * root[:, None], (r - p) / root, rcond=1e-14)[0]
        move, decrease = design @ step, gradient @ step
        if np.abs(gradient).max() < 1e-15 or np.abs(move).max() < 1e-12:
            break
        rate = min(1.0, 5 / np.abs(move).max())
        while rate > 1e-8 and (
            r @ np.expm1(-rate * move) + rate * (p @ move) > 1e-15 - rate * decrease / 4
        ):
            rate /= 2
        log_r -= rate * move
    mixed: Floats = np.exp(log_r) / np.exp(log_r).sum()
    return mixed


def kl_divergence(p: Floats, q: Floats) -> float:
    """KL(p ‖ q), in nats."""
    held = p > 0
    return max(float(p[held] @ np.log(p[held] / q[held])), 0.0)
