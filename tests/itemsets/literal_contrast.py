"""Contrast within strata, from its definitions and in exact fractions."""

import math
from collections import Counter
from fractions import Fraction


def null_distribution(rows, labels, strata):
    """The chance of each number of positives in these rows, if labels shuffle within strata."""
    chances = {0: Fraction(1)}
    for stratum, count in Counter(strata[i] for i in rows).items():
        own = [label for label, s in zip(labels, strata, strict=True) if s == stratum]
        ones, zeros = sum(own), len(own) - sum(own)
        summed = Counter()
        for hits in range(count + 1):
            ways = math.comb(ones, hits) * math.comb(zeros, count - hits)
            for before, chance in chances.items():
                summed[before + hits] += chance * Fraction(ways, math.comb(len(own), count))
        chances = +summed
    return chances


def p_values(rows, labels, strata, alternative):
    """The p of each possible number of positives."""
    chances, p = null_distribution(rows, labels, strata), {}
    for hits in chances:
        upper = sum(chance for value, chance in chances.items() if value >= hits)
        lower = sum(chance for value, chance in chances.items() if value <= hits)
        p[hits] = {"greater": upper, "less": lower}.get(alternative, min(2 * upper, 2 * lower, 1))
    return p


def odds_ratio(rows, labels, strata):
    cells = Counter((s, i in rows, labels[i]) for i, s in enumerate(strata))
    sizes = Counter(strata).items()
    above = sum(Fraction(cells[s, True, 1] * cells[s, False, 0], n) for s, n in sizes)
    below = sum(Fraction(cells[s, True, 0] * cells[s, False, 1], n) for s, n in sizes)
    return float(above / below) if below else math.inf


def tarone(patterns, labels, strata, alternative, alpha):
    """The correction factor, and the p of each significant pattern."""
    tests = {x: p_values(rows, labels, strata, alternative) for x, rows in patterns.items()}
    least = [min(p.values()) for p in tests.values()]
    factors = (math.ceil(1.01**power) for power in range(4000))
    factor = next(k for k in factors if sum(p <= alpha / k for p in least) <= k)
    observed = {x: tests[x][sum(labels[i] for i in rows)] for x, rows in patterns.items()}
    return factor, {x: p for x, p in observed.items() if p <= alpha / factor}


def westfall_young(patterns, labels, strata, permutations, alternative, alpha):
    """The threshold, and the significant patterns."""
    tests = {x: p_values(rows, labels, strata, alternative) for x, rows in patterns.items()}

    def observed(outcomes):
        return {x: tests[x][sum(outcomes[i] for i in rows)] for x, rows in patterns.items()}

    smallest = sorted(min(observed(outcomes).values()) for outcomes in permutations)
    threshold = max((p for p in smallest if p < smallest[int(alpha * len(smallest))]), default=0)
    return threshold, {x for x, p in observed(labels).items() if p <= threshold}
