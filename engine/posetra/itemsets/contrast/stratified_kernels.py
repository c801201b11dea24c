"""The exact form of the Cochran-Mantel-Haenszel test (Birch 1964), compiled.

Given all margins, a pattern's positives are a sum of hypergeometric variables, one a stratum.
Their distribution is a convolution. Far in a tail it is computed under a *tilt*, a common log odds
ratio that moves the mass to the observed value, so that no p-value underflows.

``margins`` has a row (rows, positives, the pattern's count) for each stratum of a pattern.
"""

import math

import numpy as np

from posetra.numerics.arrays import Array, Floats, LogP, Offsets
from posetra.numerics.compiled import compiled

_NEGLIGIBLE = 1e-22
"""Smaller probabilities are dropped from a distribution."""

_ACCURATE = 1e-10
"""So a probability of at least this has eleven good digits."""

_MOST_TILTS = 200


@compiled
def log_tails(offsets: Offsets, margins: Array, hits: Array, upper: bool, lower: bool) -> LogP:
    """For each pattern and each of its ``hits``, ln of the smaller of the tails asked for."""
    log_p = np.zeros(hits.shape)
    for pattern in range(len(hits)):
        own = margins[offsets[pattern] : offsets[pattern + 1]]
        first, null, _ = _distribution(own, 0.0)
        at_most, at_least = np.cumsum(null), np.cumsum(null[::-1])[::-1]
        mode = np.argmax(null)
        for column in range(hits.shape[1]):
            at = hits[pattern, column] - first
            if 0 <= at < len(null) and null[at] >= _ACCURATE:
                tail = min(at_least[at] if upper else 1.0, at_most[at] if lower else 1.0, 1.0)
                log_p[pattern, column] = math.log(tail)
            elif upper and at > mode:
                log_p[pattern, column] = _far_tail(own, first + at, 1, first, null)
            elif lower and at < mode:
                log_p[pattern, column] = _far_tail(own, first + at, -1, first, null)
    return log_p


@compiled
def least_tails(offsets: Offsets, margins: Array, upper: bool, lower: bool) -> Floats:
    """For each pattern, the least tail that its margins allow. One below 1e-300 is not exact."""
    least = np.ones(len(offsets) - 1)
    for pattern in range(len(least)):
        own = margins[offsets[pattern] : offsets[pattern + 1]]
        if upper:
            least[pattern] = _chance_of_most(own, True)
        if lower:
            least[pattern] = min(least[pattern], _chance_of_most(own, False))
    return least


@compiled
def _chance_of_most(margins: Array, positive: bool) -> float:
    """The chance that a pattern holds as much of one class as it can, in every stratum."""
    chance = 1.0
    for stratum in range(len(margins)):
        rows, positives, count = margins[stratum, 0], margins[stratum, 1], margins[stratum, 2]
        size = positives if positive else rows - positives
        larger = max(size, count)
        for drawn in range(min(size, count) if larger < rows else 0):
            chance *= float(larger - drawn) / float(rows - drawn)
            if chance < 1e-300:
                return chance
    return chance


@compiled
def _far_tail(margins: Array, hits: int, direction: int, first: int, chances: Floats) -> float:
    """ln of the tail from ``hits`` outward. The search starts from the null distribution."""
    tilt, low, high, log_scale = 0.0, 0.0, np.inf, 0.0
    for _ in range(_MOST_TILTS):
        if 0 <= hits - first < len(chances) and chances[hits - first] >= _ACCURATE:
            break
        values = np.arange(len(chances))
        mean = (chances * values).sum()
        variance = (chances * (values - mean) ** 2).sum()
        short = direction * (hits - first - mean)
        if short > 0:
            low = tilt
        else:
            high = tilt
        tilt += math.asinh(short / max(variance, 1e-6))
        if not low < tilt < high:
            tilt = (low + high) / 2
        first, chances, log_scale = _distribution(margins, direction * tilt)
    tail, factor, at = 0.0, 1.0, hits - first
    while 0 <= at < len(chances):
        tail += chances[at] * factor
        factor *= math.exp(-tilt)
        at += direction
    return log_scale - direction * tilt * hits + math.log(tail)


@compiled
def _distribution(margins: Array, tilt: float) -> tuple[int, Floats, float]:
    """The least value that is kept, the tilted chances from there on, and ln E[e^(tilt·hits)]."""
    # By Hoeffding's inequality, what is not negligible lies within 6·√count of the mean.
    room = 32 + int(13 * math.sqrt(margins[:, 2].sum()))
    total, product, single = np.empty(2 * room), np.empty(2 * room), np.empty(2 * room)
    total[0] = 1.0
    first, length, log_scale, odds = 0, 1, 0.0, math.exp(tilt)
    for stratum in range(len(margins)):
        rows, positives, count = margins[stratum, 0], margins[stratum, 1], margins[stratum, 2]
        mode, start, end = _weights(rows, positives, count, odds, single)
        mass = single[start:end].sum()
        if tilt:
            log_scale += tilt * mode + math.log(mass) + _log_choose(positives, mode)
            log_scale += _log_choose(rows - positives, count - mode) - _log_choose(rows, count)
        last = length + end - start - 1
        product[:last] = 0.0
        for shift in range(end - start):
            chance, moved = single[start + shift] / mass, product[shift:]
            for at in range(length):
                moved[at] += chance * total[at]
        skipped = 0
        while product[skipped] < _NEGLIGIBLE:
            skipped += 1
        while product[last - 1] < _NEGLIGIBLE:
            last -= 1
        first, length = first + mode + start - room + skipped, last - skipped
        for at in range(length):
            total[at] = product[skipped + at]
    return first, total[:length], log_scale


@compiled
def _weights(
    rows: int, positives: int, count: int, odds: float, weights: Floats
) -> tuple[int, int, int]:
    """Write one stratum's tilted weights around the middle of ``weights``, where the mode has 1.

    Returns the mode, and the start and the end of what was written.
    """
    spare = rows - positives - count

    def ratio(hits: int) -> float:
        return odds * (positives - hits) * (count - hits) / ((hits + 1.0) * (spare + hits + 1))

    least, most = max(-spare, 0), min(positives, count)
    mode, above = least, most
    while mode < above:
        middle = (mode + above) // 2
        if ratio(middle) > 1:
            mode = middle + 1
        else:
            above = middle
    start = end = centre = len(weights) // 2
    weights[centre] = 1.0
    while mode + end - centre < most and weights[end] > _NEGLIGIBLE:
        weights[end + 1] = weights[end] * ratio(mode + end - centre)
        end += 1
    while mode + start - centre > least and weights[start] > _NEGLIGIBLE:
        weights[start - 1] = weights[start] / ratio(mode + start - centre - 1)
        start -= 1
    return mode, start, end + 1


@compiled
def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
