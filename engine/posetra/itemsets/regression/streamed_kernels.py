"""The compiled loops of ``streamed``: conditional logistic regression, customer by customer.

A customer's own rate for an item is never estimated. The likelihood is conditional on how many of
the customer's baskets hold the item, so a customer with two baskets brings no bias.
"""

import math
from typing import NamedTuple

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Mask, Offsets
from posetra.numerics.compiled import compiled

_EXACT_UP_TO = 4
"""Purchases for which the chances are exact. Past that, their recursion loses its digits."""


class Trips(NamedTuple):
    """A batch of whole customers. A basket of count n stands for n trips."""

    starts: Offsets
    """Where each customer's baskets start."""
    customer: Ids
    counts: Floats
    size_class: Ids
    """(baskets, 2): the class of the other items without an item, and with it. -1 is no class."""
    levels: Ids
    """(baskets, columns of --by), numbered across the columns."""
    like_previous: Mask
    """Whether a basket has the class and levels of the one before it."""


class Predictors(NamedTuple):
    """One regression in one batch. Its coefficients are the size classes, terms, then levels."""

    holders: Ids
    """The baskets that hold the item, ascending."""
    term_baskets: Ids
    """The baskets that hold a term, ascending, once for each of their terms."""
    term_columns: Ids
    """The coefficient of each of those."""
    factors: Floats
    """e to the power of each coefficient."""
    first_level: int


class _Cells(NamedTuple):
    """Room for one customer's baskets, of which neighbours that are alike share a cell."""

    trials: Floats
    hits: Floats
    odds: Floats
    chances: Floats
    column_starts: Offsets
    columns: Ids
    """The coefficients that apply to each cell."""
    of_basket: Ids


@compiled
def _first_from(baskets: Ids, basket: int) -> int:
    """``np.searchsorted``, which takes Numba seconds to compile."""
    low, high = 0, len(baskets)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if baskets[middle] < basket else (low, middle)
    return low


@compiled
def conditional_chances(odds: Floats, trials: Floats, hits: float, chances: Floats) -> None:
    """Set the chance of a hit on one trial of each cell, given ``hits`` in all the cells."""
    total = 0.0
    for cell in range(len(odds)):
        total, chances[cell] = total + trials[cell], 0.0
    flipped = 2 * hits > total
    if flipped:
        hits = total - hits
        for cell in range(len(odds)):
            odds[cell] = 1 / odds[cell]
    if hits <= _EXACT_UP_TO:
        for drawn in range(1, int(hits) + 1):
            mass = 0.0
            for cell in range(len(odds)):
                chances[cell] = odds[cell] * max(1 - chances[cell], 0.0)
                mass += trials[cell] * chances[cell]
            for cell in range(len(odds)):
                chances[cell] = min(chances[cell] * (drawn / mass), 1.0)
    else:
        _approximate_chances(odds, trials, hits, chances)
    if flipped:
        for cell in range(len(odds)):
            chances[cell] = 1 - chances[cell]


@compiled
def _approximate_chances(odds: Floats, trials: Floats, hits: float, chances: Floats) -> None:
    """Fit the customer's rate by Newton's method, then apply Hájek's (1964) correction."""
    rate, fitted, spread = 0.0, 0.0, 0.0
    for cell in range(len(odds)):
        rate += trials[cell] * odds[cell]
    rate = hits / rate
    for _ in range(200):
        fitted, spread = 0.0, 0.0
        for cell in range(len(odds)):
            chance = chances[cell] = 1 - 1 / (1 + rate * odds[cell])
            fitted += trials[cell] * chance
            spread += trials[cell] * chance * (1 - chance)
        if hits - fitted < 1e-4 * spread:
            break
        rate *= 1 + (hits - fitted) / spread
    typical = 0.0
    for cell in range(len(odds)):
        typical += trials[cell] * chances[cell] * chances[cell] * (1 - chances[cell]) / spread
    for cell in range(len(odds)):
        tilt = (hits - fitted) / spread + (chances[cell] - typical) / max(spread, 1.0)
        chances[cell] += chances[cell] * (1 - chances[cell]) * tilt


@compiled
def _room(trips: Trips, term_baskets: Ids) -> _Cells:
    most = 0
    for customer in range(len(trips.starts) - 1):
        most = max(most, trips.starts[customer + 1] - trips.starts[customer])
    columns = np.empty(most * (1 + trips.levels.shape[1]) + len(term_baskets), dtype=np.int64)
    starts, of_basket = np.zeros(most + 1, dtype=np.int64), np.empty(most, dtype=np.int64)
    trials, hits, odds, chances = np.empty(most), np.empty(most), np.empty(most), np.empty(most)
    return _Cells(trials, hits, odds, chances, starts, columns, of_basket)


@compiled
def _fit_customer(trips: Trips, predictors: Predictors, customer: int, cells: _Cells) -> int:
    """Fill the cells and their chances. Return their number, or 0 if the customer says nothing."""
    first = trips.starts[customer]
    holders, term_baskets, _, factors, _ = predictors
    holder, term = _first_from(holders, first), _first_from(term_baskets, first)
    used, written, hits, trials, last_is_plain = 0, 0, 0.0, 0.0, False
    for basket in range(first, trips.starts[customer + 1]):
        holds = int(holder < len(holders) and holders[holder] == basket)
        holder += holds
        first_term = term
        while term < len(term_baskets) and term_baskets[term] == basket:
            term += 1
        is_plain, count = not holds and term == first_term, trips.counts[basket]
        if is_plain and last_is_plain and trips.like_previous[basket]:
            cells.trials[used - 1] += count
        elif trips.size_class[basket, holds] < 0:
            cells.of_basket[basket - first], last_is_plain = -1, False
            continue
        else:
            cells.columns[written] = trips.size_class[basket, holds]
            written += 1
            for at in range(first_term, term):
                cells.columns[written] = predictors.term_columns[at]
                written += 1
            for column in range(trips.levels.shape[1]):
                cells.columns[written] = predictors.first_level + trips.levels[basket, column]
                written += 1
            odds = 1.0
            for at in range(cells.column_starts[used], written):
                odds *= factors[cells.columns[at]]
            cells.odds[used], cells.trials[used], cells.hits[used] = odds, count, count * holds
            used += 1
            cells.column_starts[used] = written
        cells.of_basket[basket - first], last_is_plain = used - 1, is_plain
        hits += count * holds
        trials += count
    if hits == 0 or hits == trials:
        return 0
    conditional_chances(cells.odds[:used], cells.trials[:used], hits, cells.chances[:used])
    return used


@compiled
def _spread(cells: _Cells, used: int) -> tuple[float, float]:
    """Σ w with w = p(1 - p), and Deville's factor, which is n / (n - 1) for n like baskets."""
    spread, squares = 1e-300, 0.0
    for cell in range(used):
        weight = cells.chances[cell] * (1 - cells.chances[cell])
        spread += cells.trials[cell] * weight
        squares += cells.trials[cell] * weight * weight
    return spread, 1 / (1 - min(squares / spread / spread, 0.5))


@compiled
def regression_sums(
    trips: Trips, predictors: Predictors, customers: Ids, direction: Floats
) -> tuple[Floats, Floats]:
    """The derivatives of the log-likelihood over these customers, and each one's own part.

    Returns:
        A row of the information matrix for each size class and term. Below them is a row that
        bounds the levels' own block by a diagonal, and last the gradient.
        Each customer's gradient along ``direction``.
    """
    width, first_level = len(predictors.factors), predictors.first_level
    sums = np.zeros((first_level + 2, width))
    parts = np.zeros(len(customers))
    cells = _room(trips, predictors.term_baskets)
    weights, scores = np.zeros(width), np.zeros(width)
    touched = np.empty(width, dtype=np.int64)
    for place in range(len(customers)):
        used, seen = _fit_customer(trips, predictors, customers[place], cells), 0
        spread, factor = _spread(cells, used)
        for cell in range(used):
            chance = cells.chances[cell]
            weight = cells.trials[cell] * chance * (1 - chance) + 1e-300
            start, stop = cells.column_starts[cell], cells.column_starts[cell + 1]
            for at in range(start, stop):
                column = cells.columns[at]
                if weights[column] == 0:
                    touched[seen] = column
                    seen += 1
                weights[column] += weight
                scores[column] += cells.hits[cell] - cells.trials[cell] * chance
                if column < first_level:
                    for other in range(start, stop):
                        sums[column, cells.columns[other]] += factor * weight
        heaviest_level = 0.0
        for column in touched[:seen]:
            sums[-1, column] += scores[column]
            parts[place] += direction[column] * scores[column]
            if column < first_level:
                share = factor * weights[column] / spread
                for at in range(seen):
                    sums[column, touched[at]] -= share * weights[touched[at]]
            else:
                heaviest_level = max(heaviest_level, weights[column])
        for column in touched[:seen]:
            if column >= first_level:
                # Either bound holds. The second is the tighter for one who keeps to one shop.
                bound = 1 if 2 * heaviest_level < spread else 2 * (1 - weights[column] / spread)
                sums[-2, column] += factor * weights[column] * bound * trips.levels.shape[1]
            weights[column], scores[column] = 0.0, 0.0
    return sums, parts


@compiled
def pair_sums(
    trips: Trips,
    lines: tuple[Offsets, Ids],
    holders: tuple[Offsets, Ids],
    factors: Floats,
    classes: int,
) -> Floats:
    """The sums of ``CustomerScores``, for the pair of items a > b in row a(a - 1)/2 + b.

    ``lines`` has each basket's items, ``holders`` each item's baskets, and ``factors`` each
    item's background.
    """
    (offsets, items), (starts, baskets), vocabulary = lines, holders, len(factors)
    sums = np.zeros((vocabulary * (vocabulary - 1) // 2, 6))
    cells, no_terms = _room(trips, baskets[:0]), baskets[:0]
    place, bought = np.zeros(vocabulary, dtype=np.int64), np.zeros(vocabulary, dtype=np.int64)
    for customer in range(len(trips.starts) - 1):
        first, last, distinct = trips.starts[customer], trips.starts[customer + 1], 0
        for item in items[offsets[first] : offsets[last]]:
            place[item] = -1
        for item in range(vocabulary):
            if place[item] < 0:
                place[item], bought[distinct] = distinct, item
                distinct += 1
        # [i, j] is for the baskets of the customer's j-th item, in the regression of the i-th.
        scores, variances = np.zeros((distinct, distinct)), np.zeros((distinct, distinct))
        for i in range(distinct):
            a = bought[i]
            own = baskets[starts[a] : starts[a + 1]]
            predictors = Predictors(own, no_terms, no_terms, factors[a], classes)
            used = _fit_customer(trips, predictors, customer, cells)
            if not used:
                continue
            for basket in range(first, last):
                cell = cells.of_basket[basket - first]
                if cell >= 0:
                    chance, count = cells.chances[cell], trips.counts[basket]
                    residual = count * ((cells.hits[cell] > 0) - chance)
                    weight = count * chance * (1 - chance)
                    for at in range(offsets[basket], offsets[basket + 1]):
                        scores[i, place[items[at]]] += residual
                        variances[i, place[items[at]]] += weight
            spread, factor = _spread(cells, used)
            for j in range(distinct):
                variances[i, j] *= factor * max(1 - variances[i, j] / spread, 0.0)
        for i in range(distinct):
            for j in range(i):
                row = bought[i] * (bought[i] - 1) // 2 + bought[j]
                # Each side's weight rests on the other item alone, so wu keeps a mean of 0.
                u, v, w = scores[i, j], variances[i, j], 1 / math.sqrt(1 + 4 * variances[i, j])
                u2, v2, w2 = scores[j, i], variances[j, i], 1 / math.sqrt(1 + 4 * variances[j, i])
                score, evened = (u + u2) / 2, (w * u + w2 * u2) / 2
                sums[row, 0] += score
                sums[row, 1] += (v + v2) / 2
                sums[row, 2] += score * score
                sums[row, 3] += evened
                sums[row, 4] += (w * v + w2 * v2) / 2
                sums[row, 5] += evened * evened
    return sums
