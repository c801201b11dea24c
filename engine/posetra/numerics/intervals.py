"""β-cuts of win counts, and the partial orders that intervals imply."""

import math

import numpy as np

from posetra.numerics import line
from posetra.numerics.arrays import Counts, Floats, Ids, Mask, blocks

USUAL_BETA = 0.1465
"""The β whose cut is the usual 95% likelihood interval."""

MARGIN = 1e-9
"""One value beats another only by more than this, so that rounding states nothing."""

WINS_STEP = 1 / 256
"""Fractional counts that are multiples of this share their solutions, as whole ones do."""

_AT_ONCE = 6_000
_MANY_LABELS = 48
_WIN_LOSS = np.array([[1.0], [-1.0]])


def level_of(beta: float) -> float:
    """-ln β: how much divergence a β-cut allows."""
    return abs(math.log(beta)) if beta > 0 else math.inf


def logistic(theta: Floats) -> Floats:
    """1 / (1 + e^-θ), without overflow and with its digits near 0."""
    small = np.exp(-np.abs(theta))
    probability: Floats = np.where(theta >= 0, 1.0, small) / (1 + small)
    return probability


def beta_cut(wins: Floats, total: Floats, beta: float) -> tuple[Floats, Floats]:
    """The ends of {t : t^wins (1 - t)^(total - wins) ≥ β × its maximum}, elementwise.

    Counts may be fractional. The cut is [0, 1] where ``total`` or β is 0.
    """
    if beta == 1:
        share = wins / np.where(total > 0, total, 1)
        return share, np.where(total > 0, share, 1.0)
    cells, inverse = _distinct(wins.ravel(), total.ravel())
    level = level_of(beta)
    usual = wins.dtype.kind != "f" and total.dtype.kind != "f" and 0.001 < level < 30
    parts = [
        _cut_of_counts(cells[0, part], cells[1, part], level)
        if usual
        else line.cut(cells[:, part], _WIN_LOSS, level)
        for part in blocks(cells.shape[1], _AT_ONCE)
    ]
    lower, upper = (np.concatenate(ends) for ends in zip(*parts, strict=True))
    # Each was solved for the side with fewer wins. The other side's cut is its mirror image.
    inverse = inverse.reshape(wins.shape) + cells.shape[1] * (2 * wins > total)
    return logistic(np.append(lower, -upper))[inverse], logistic(np.append(upper, -lower))[inverse]


def _cut_of_counts(fewer: Counts, more: Counts, level: float) -> tuple[Floats, Floats]:
    """``line.cut`` for whole counts and a moderate level, several times faster.

    At a step d in the log odds, the divergence n ln(1 + p(e^d - 1)) - npd is convex, so Newton's
    method needs no bracket.
    """
    total, wins = np.maximum(fewer + more, 2), np.maximum(fewer, 1)
    share = wins / total
    variance = wins * (1 - share)
    step = np.sqrt(2 * level / variance) * np.array([[-1.0], [1.0]])
    step *= np.exp(np.clip((2 * share - 1) * step / 6, -1, 1))
    for _ in range(50):
        grown = share * np.expm1(step)
        excess = total * np.log1p(grown) - wins * step - level
        change = excess * (1 + grown) / ((total - wins) * grown)
        step -= change
        if not (np.abs(change) > 1e-6 * np.abs(step)).any():
            break
    lower, upper = np.log(share / (1 - share)) + step
    with np.errstate(divide="ignore"):
        never_won = np.log(np.expm1(level / more))
    return np.where(fewer > 0, lower, -np.inf), np.where(fewer > 0, upper, never_won)


def unanimous_cut(total: Floats, beta: float) -> Floats:
    """The lower end of the β-cut where one side wins every time: β^(1 / total)."""
    return np.where(total > 0, np.exp(-level_of(beta) / np.where(total > 0, total, 1)), 0.0)


def _distinct(wins: Floats, total: Floats) -> tuple[Floats, Ids]:
    """The distinct (fewer, more) of wins and losses as columns, and each input's column."""
    fewer = np.maximum(np.minimum(wins, total - wins), 0)
    step = WINS_STEP if wins.dtype.kind == "f" or total.dtype.kind == "f" else 1
    few, games = (fewer, total) if step == 1 else (fewer / step, total / step)
    span = int(few.max(initial=0)) + 1
    on_grid = step == 1 or ((few == np.floor(few)).all() and (games == np.floor(games)).all())
    if not on_grid or span * int(games.max(initial=0)) >= 2**62:
        return np.stack([fewer, total - fewer]).astype(np.float64), np.arange(len(wins))
    keys = games.astype(np.int64, copy=False) * span + few.astype(np.int64, copy=False)
    if len(keys) and np.ptp(keys) < 8 * len(keys):
        least = keys.min()
        keys -= least
        present = np.zeros(keys.max() + 1, dtype=bool)
        present[keys] = True
        taken, column = np.flatnonzero(present), np.empty(len(present), dtype=np.int32)
        column[taken] = np.arange(len(taken))
        distinct, inverse = taken + least, column.take(keys)
    else:
        distinct, inverse = np.unique(keys, return_inverse=True)
    cells = np.stack([distinct % span, distinct // span - distinct % span])
    return cells * float(step), inverse


def evidence_against_even(wins: Floats, total: Floats) -> Floats:
    """total × KL(wins / total ‖ ½): the -ln β at which a β-cut reaches ½. Negative for a loser."""
    share = np.where(total > 0, wins / np.where(total > 0, total, 1), 0.5)
    entropy = sum(p * np.log(np.maximum(2 * p, 1e-300)) for p in (share, 1 - share))
    evidence: Floats = total * np.maximum(entropy, 0) * np.sign(share - 0.5)
    return evidence


def dominance(lower: Floats, upper: Floats) -> Mask:
    """The interval order: ``[..., a, b]`` is true when a's interval lies wholly above b's."""
    above: Mask = lower[..., :, None] > upper[..., None, :] + MARGIN
    return above


def rank_ranges(lower: Floats, upper: Floats) -> tuple[Counts, Counts]:
    """The best and the worst rank of each interval under dominance, where 1 is the highest."""
    beaten_by = len(lower) - np.searchsorted(np.sort(lower), upper + MARGIN, side="right")
    beats = np.searchsorted(np.sort(upper) + MARGIN, lower, side="left")
    return beaten_by + 1, len(lower) - beats


def strongest_chains(strength: Floats) -> Floats:
    """Close ``strength[..., a, b]``, the evidence for a ≻ b, under chains a ≻ … ≻ b.

    A chain is as strong as its weakest link, and a pair as its strongest chain. So the diagonal
    has the strongest cycle through each label.
    """
    closed = np.maximum(strength, 0.0)
    size = closed.shape[-1]
    if size >= _MANY_LABELS:
        for matrix in closed.reshape(-1, size, size):
            _close_sorted(matrix)
        return closed
    for via in range(size):
        chain = np.minimum(closed[..., :, via, None], closed[..., None, via, :])
        np.maximum(closed, chain, out=closed)
    return closed


def _close_sorted(matrix: Floats) -> None:
    """Close one matrix in place. With the labels best first, chains touch only a corner of it."""
    order = np.argsort(-np.count_nonzero(matrix, axis=1))
    closed = matrix[np.ix_(order, order)]
    for via in range(len(closed)):
        above, below = closed[:, via].nonzero()[0], closed[via].nonzero()[0]
        if len(above) and len(below):
            rows, columns = slice(above[-1] + 1), slice(below[0], None)
            corner = closed[rows, columns]
            np.maximum(
                corner, np.minimum(closed[rows, via, None], closed[via, columns]), out=corner
            )
    matrix[np.ix_(order, order)] = closed


def strengths_without_cycles(strength: Floats) -> Floats:
    """``strongest_chains`` without each cycle's weakest links, so any threshold gives an order.

    A link goes if a chain that is as strong leads back, as in Holliday and Pacuit's Split Cycle.
    Links outside cycles all stay.
    """
    closed = strongest_chains(strength)
    cyclic = np.diagonal(closed, axis1=-2, axis2=-1).any(-1)
    if cyclic.any():
        links, back = strength[cyclic], np.swapaxes(closed[cyclic], -2, -1)
        closed[cyclic] = strongest_chains(np.where(links > back + MARGIN, links, 0.0))
    return closed


def acyclic_strengths(strength: Floats) -> Floats:
    """``strongest_chains`` without whatever is no stronger than the strongest cycle anywhere.

    Thresholding the result equals raising the threshold until no cycle is left, then closing
    transitively. Models stored in format 1 had their β chosen under this rule, and keep it.
    """
    closed = strongest_chains(strength)
    cycle = np.diagonal(closed, axis1=-2, axis2=-1).max(-1, initial=0.0)
    return np.where(closed > cycle[..., None, None] + MARGIN, closed, 0.0)


def covers(order: Mask) -> Mask:
    """The Hasse diagram of transitively closed orders, as matrices of the same shape."""
    steps = order.astype(np.float32)
    direct: Mask = order & (steps @ steps == 0)
    return direct
