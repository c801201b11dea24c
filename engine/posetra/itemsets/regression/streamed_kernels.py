"""The compiled loops of ``streamed``: conditional logistic regression, customer by customer.

A customer's own rate for an item is never estimated. The likelihood is conditional on how many of
the customer's baskets hold the item, so a customer with two baskets brings no bias.

A basket's *marks* say which of a regression's items it holds. Bit 0 is the item to be explained.
"""

import math

import numpy as np

from posetra.itemsets.regression.trips import Cells, Trips
from posetra.numerics.arrays import Floats, Ids, Offsets
from posetra.numerics.compiled import inner, lean

_EXACT_UP_TO = 4
"""Purchases for which the chances are exact. Past that, their recursion loses its digits."""


@inner
def conditional_chances(odds: Floats, trials: Floats, hits: float, chances: Floats) -> None:
    """Set the chance of a hit on one trial of each cell, given ``hits`` in all the cells."""
    total = 0.0
    for cell in range(len(odds)):
        total += trials[cell]
        chances[cell] = 0.0
    flipped = 2 * hits > total
    if flipped:
        hits = total - hits
        for cell in range(len(odds)):
            odds[cell] = 1 / odds[cell]
    if hits <= _EXACT_UP_TO:
        for drawn in range(int(hits)):
            mass = 0.0
            for cell in range(len(odds)):
                chances[cell] = odds[cell] * (1 - chances[cell])
                mass += trials[cell] * chances[cell]
            for cell in range(len(odds)):
                chance = chances[cell] * ((drawn + 1) / mass)
                chances[cell] = chance if chance < 1 else 1.0
    else:
        # Fit the customer's rate by Newton's method, then apply Hájek's (1964) correction.
        rate = fitted = spread = typical = 0.0
        for cell in range(len(odds)):
            rate += trials[cell] * odds[cell]
        rate = hits / rate
        for _ in range(200):
            fitted = spread = typical = 0.0
            for cell in range(len(odds)):
                chance = chances[cell] = 1 - 1 / (1 + rate * odds[cell])
                fitted += trials[cell] * chance
                spread += trials[cell] * chance * (1 - chance)
                typical += trials[cell] * chance * chance * (1 - chance)
            if hits - fitted < 1e-4 * spread:
                break
            rate *= 1 + (hits - fitted) / spread
        tilt, typical, share = (hits - fitted) / spread, typical / spread, 1 / max(spread, 1.0)
        for cell in range(len(odds)):
            chance = chances[cell]
            chances[cell] += chance * (1 - chance) * (tilt + (chance - typical) * share)
    if flipped:
        for cell in range(len(odds)):
            chances[cell] = 1 - chances[cell]


@inner
def _fit_customer(
    trips: Trips,
    customer: int | np.int64,
    marks: Ids,
    factors: Floats,
    terms: Ids,
    classes: int,
    cells: Cells,
) -> tuple[int, float, float]:
    """Fill a customer's cells and their chances.

    Args:
        factors: e to the power of the coefficients: the classes of size, the terms, the levels.
        terms: The marks that each term needs.

    Returns:
        The number of cells, or 0 if the customer says nothing. Σ w with w = p(1 - p). Deville's
        factor, which is n / (n - 1) for n like baskets.
    """
    trials, odds, chances, weights, scores, runs, size_class, cell_marks = cells
    first, last = np.uint64(trips.starts[customer]), np.uint64(trips.starts[customer + 1])
    first_run, by_level = trips.run_starts[customer], factors[classes + len(terms) :]
    used, hits, total = trips.run_starts[customer + 1] - first_run, 0.0, 0.0
    for cell in range(used):
        run = np.uint32(first_run + cell)
        trials[cell], size_class[cell] = trips.run_trips[run], trips.run_class[run]
        runs[cell], cell_marks[cell], odds[cell] = run, 0, factors[trips.run_class[run]]
        total += trials[cell]
    for basket in range(first, last):
        if marks[basket]:
            run, count, holds = trips.run[basket], trips.counts[basket], marks[basket] & 1
            trials[run - first_run] -= count
            if holds and trips.class_if_held[basket] < 0:
                total -= count
                continue
            size_class[used] = trips.class_if_held[basket] if holds else trips.run_class[run]
            trials[used], runs[used], cell_marks[used] = count, run, marks[basket]
            odds[used] = factors[size_class[used]]
            for term in range(len(terms)):
                if marks[basket] & terms[term] == terms[term]:
                    odds[used] *= factors[classes + term]
            used, hits = used + 1, hits + count * holds
    if hits == 0 or hits == total:
        return 0, 1.0, 1.0
    for attribute in range(trips.run_levels.shape[1]):
        for cell in range(used):
            odds[cell] *= by_level[trips.run_levels[runs[cell], attribute]]
    conditional_chances(odds[:used], trials[:used], hits, chances[:used])
    spread, squares = 1e-300, 0.0
    for cell in range(used):
        weight = chances[cell] * (1 - chances[cell])
        weights[cell] = trials[cell] * weight + 1e-150
        scores[cell] = trials[cell] * ((cell_marks[cell] & 1) - chances[cell])
        spread += trials[cell] * weight
        squares += trials[cell] * weight * weight
    return used, spread, 1 / (1 - min(squares / spread / spread, 0.5))


@lean
def regression_sums(
    trips: Trips,
    holders: tuple[Offsets, Ids],
    items: Ids,
    factors: Floats,
    terms: Ids,
    directions: Floats,
    room: tuple[Cells, Ids, Ids, Floats],
    sums: Floats,
    parts: Floats,
) -> None:
    """Add up the derivatives of some regressions' log-likelihoods, in ``sums`` or in ``parts``.

    Args:
        holders: The baskets of each item, as a ragged array.
        items: (regressions, items): the item to be explained, then those of the terms.
        directions: (regressions, coefficients) to fill ``parts``, or no rows to fill ``sums``.
        room: Cells, and zeros: one for each basket, and two for each coefficient.
        sums: (regressions, coefficients, classes + terms + 2). Takes the information of each
            coefficient with each class and term, a diagonal bound on that among the levels, and
            the gradient.
        parts: Takes each customer's gradient along the ``directions``.
    """
    (starts, baskets), (cells, marks, touched, weights) = holders, room
    classes = sums.shape[2] - 2 - len(terms)
    for fit in range(len(items)):
        for bit in range(items.shape[1]):
            for at in range(starts[items[fit, bit]], starts[items[fit, bit] + 1]):
                marks[baskets[at]] |= 1 << bit
        customer = np.int64(-1)
        for holder in range(starts[items[fit, 0]], starts[items[fit, 0] + 1]):
            if trips.customer[baskets[holder]] == customer:
                continue
            customer = np.int64(trips.customer[baskets[holder]])
            if len(terms):
                all_marks = np.uint32(0)
                own = marks[trips.starts[customer] : trips.starts[customer + 1]]
                for basket in range(len(own)):
                    all_marks = np.uint32(all_marks | own[basket])
                if all_marks == 1:
                    continue  # Such a customer says nothing of the terms, and would only take time.
            fitted = _fit_customer(trips, customer, marks, factors[fit], terms, classes, cells)
            if len(directions):
                along = directions[fit]
                parts[customer] += _along(trips.run_levels, cells, fitted[0], terms, classes, along)
            elif fitted[0]:
                _add_customer(trips.run_levels, cells, fitted, terms, touched, weights, sums[fit])
        for bit in range(items.shape[1]):
            for at in range(starts[items[fit, bit]], starts[items[fit, bit] + 1]):
                marks[baskets[at]] = 0


@inner
def _along(
    run_levels: Ids, cells: Cells, used: int, terms: Ids, classes: int, direction: Floats
) -> float:
    """A fitted customer's gradient, times a direction."""
    total, first_level = 0.0, classes + len(terms)
    for cell in range(used):
        rise = direction[cells.size_class[cell]]
        for term in range(len(terms)):
            if cells.marks[cell] & terms[term] == terms[term]:
                rise += direction[classes + term]
        for attribute in range(run_levels.shape[1]):
            rise += direction[np.uint32(first_level + run_levels[cells.run[cell], attribute])]
        total += rise * cells.scores[cell]
    return total


@inner
def _add_customer(
    run_levels: Ids,
    cells: Cells,
    fitted: tuple[int, float, float],
    terms: Ids,
    touched: Ids,
    weights: Floats,
    sums: Floats,
) -> None:
    """Add a fitted customer to one regression's sums.

    ``weights`` adds up the cells' weights by coefficient, and ``touched`` lists those with any.
    """
    (used, spread, factor), attributes = fitted, run_levels.shape[1]
    first_level, gradient = np.uint32(sums.shape[1] - 2), np.uint32(sums.shape[1] - 1)
    classes, seen, heaviest_level = first_level - len(terms), np.uint32(0), 0.0
    for cell in range(used):
        size_class, held, weight = cells.size_class[cell], cells.marks[cell], cells.weights[cell]
        weights[size_class] += weight
        sums[size_class, gradient] += cells.scores[cell]
        for term in range(len(terms) if held > 1 else 0):
            if held & terms[term] != terms[term]:
                continue
            column = classes + term
            weights[column] += weight
            sums[column, gradient] += cells.scores[cell]
            sums[column, size_class] += factor * weight
            sums[size_class, column] += factor * weight
            for other in range(len(terms)):
                if held & terms[other] == terms[other]:
                    sums[column, classes + other] += factor * weight
            for level in run_levels[cells.run[cell]]:
                sums[first_level + level, column] += factor * weight
    for attribute in range(attributes):
        for cell in range(used):
            row, weight = first_level + run_levels[cells.run[cell], attribute], cells.weights[cell]
            touched[seen], before = row, weights[row]
            seen, weights[row] = np.uint32(seen + (before == 0)), before + weight
            sums[row, gradient] += cells.scores[cell]
            sums[row, cells.size_class[cell]] += factor * weight
    for at in range(seen):
        if weights[touched[at]] > heaviest_level:
            heaviest_level = weights[touched[at]]
    reach = 0
    for known in range(classes + len(terms)):
        if weights[known]:
            touched[seen], seen, reach = known, np.uint32(seen + 1), known + 1
    for at in range(seen):
        row = touched[at]
        weight, share = factor * weights[row], weights[row] / spread
        for other in range(reach):
            sums[row, other] -= factor * share * weights[other]
        if row < classes:
            sums[row, row] += weight
        elif row >= first_level:
            # Either bound holds. The second is the tighter for one who keeps to one shop.
            bound = 1 if 2 * heaviest_level < spread else 2 * (1 - share)
            sums[row, first_level] += weight * bound * attributes
    for at in range(seen):
        weights[touched[at]] = 0.0


@lean
def pair_sums(
    trips: Trips,
    lines: tuple[Offsets, Ids],
    holders: tuple[Offsets, Ids],
    factors: Floats,
    classes: int,
    room: tuple[Cells, Ids, Ids, Ids, Ids, Floats],
    sums: Floats,
) -> None:
    """Add up the sums of ``CustomerScores``, for the pair of items a > b in row a(a - 1)/2 + b.

    Args:
        lines: The items of each basket, as a ragged array.
        holders: The baskets of each item, likewise.
        factors: Each item's background.
        room: Cells, and zeros: one for each basket, three for each item, and two for each pair of
            the items of any one customer.
    """
    (offsets, items), (starts, baskets) = lines, holders
    cells, marks, place, bought, done, products = room
    for customer in range(len(trips.starts) - 1):
        first, last, distinct = trips.starts[customer], trips.starts[customer + 1], 0
        for at in range(offsets[first], offsets[last]):
            place[items[at]] = len(factors)
        for item in range(len(factors)):
            if place[item] == len(factors):
                place[item], bought[distinct] = distinct, item
                distinct += 1
        # Entry 2j of row i has the score of the baskets that hold the customer's j-th item, in the
        # regression of the i-th. The entry after it has that score's variance.
        for i in range(distinct):
            a, row = bought[i], products[2 * distinct * i :]
            while starts[a] + done[a] < starts[a + 1] and baskets[starts[a] + done[a]] < last:
                marks[baskets[starts[a] + done[a]]] = 1
                done[a] += 1
            used, spread, factor = _fit_customer(
                trips, customer, marks, factors[a], marks[:0], classes, cells
            )
            for j in range(2 * distinct):
                row[j] = 0.0
            marked = trips.run_starts[customer + 1] - trips.run_starts[customer]
            for basket in range(first, last):
                holds, marks[basket] = marks[basket], 0
                if not used or (holds and trips.class_if_held[basket] < 0):
                    continue
                cell = marked if holds else trips.run[basket] - trips.run_starts[customer]
                marked += holds
                chance, count = cells.chances[cell], trips.counts[basket]
                residual, weight = count * (holds - chance), count * chance * (1 - chance)
                for item in items[offsets[basket] : offsets[basket + 1]]:
                    entry = np.uint32(2 * place[np.uint32(item)])
                    row[entry] += residual
                    row[entry + np.uint32(1)] += weight
            for j in range(distinct):
                row[2 * j + 1] *= factor * max(1 - row[2 * j + 1] / spread, 0.0)
        for i in range(distinct):
            base = np.int64(bought[i]) * (bought[i] - 1) // 2
            for j in range(i):
                here, there = 2 * (distinct * i + j), 2 * (distinct * j + i)
                u, v = products[here], products[here + 1]
                u2, v2 = products[there], products[there + 1]
                # Each side's weight rests on the other item alone, so wu keeps a mean of 0.
                w, w2 = 1 / math.sqrt(1 + 4 * v), 1 / math.sqrt(1 + 4 * v2)
                score, evened, pair = (u + u2) / 2, (w * u + w2 * u2) / 2, sums[base + bought[j]]
                pair[0] += score
                pair[1] += (v + v2) / 2
                pair[2] += score * score
                pair[3] += evened
                pair[4] += (w * v + w2 * v2) / 2
                pair[5] += evened * evened
