"""Testing every pair and triple of columns on its own table, as one corrected family."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from posetra.itemsets.variables import loglinear
from posetra.itemsets.variables.counting import Block, counted_blocks
from posetra.numerics.arrays import Floats, Ids, LogP, Mask
from posetra.numerics.pvalues import chi2_log_tail
from posetra.runtime import parallel
from posetra.tables.variables import VariableTable

_SHARES = {2: 0.8, 3: 0.2}
"""Of α, for the sets of each size. Triples are many, and must not drown out the pairs."""
_TREND_SHARE = 0.9
"""Of an ordered pair's share. The rest pays for the test of its whole table."""
_BARTLETT_ROWS = 2.5
"""Bartlett's correction of a correlation's likelihood ratio: n rows count as n less this."""


class TestedSets(NamedTuple):
    """All sets of one size. One that cannot be tested has NaN for its p-values."""

    members: Ids
    """(sets, size): positions among the variables, ascending."""
    rows: Floats
    kl: Floats
    trend: Floats
    """NaN unless the set is an ordered pair."""
    log_p: LogP
    log_adjusted: LogP

    def significant(self, alpha: float) -> Mask:
        """False for a set that cannot be tested, too."""
        return self.log_adjusted <= math.log(alpha)


def screen(table: VariableTable, max_size: int, tuned: bool) -> list[TestedSets]:
    """The pairs, and the triples if there are any to test."""
    count = len(table.variables)
    families = [_tested(table, size, tuned) for size in range(2, min(max_size, count) + 1)]
    weights = [
        np.full(len(own.log_p), _SHARES[size] / max(np.isfinite(own.log_p).sum(), 1))
        for size, own in enumerate(families, 2)
    ]
    log_p = np.concatenate([own.log_p for own in families])
    adjusted = np.split(weighted_holm(log_p, np.concatenate(weights)), [len(families[0].log_p)])
    return [own._replace(log_adjusted=part) for own, part in zip(families, adjusted, strict=False)]


def weighted_holm(log_p: LogP, weights: Floats) -> LogP:
    """Holm's adjusted p-values, where each test gets a share of α in proportion to its weight."""
    tests = np.flatnonzero(~np.isnan(log_p))
    scaled = log_p[tests] - np.log(weights[tests])
    order = np.argsort(scaled, kind="stable")
    remaining = np.cumsum(weights[tests[order]][::-1])[::-1]
    adjusted = np.full(len(log_p), np.nan)
    adjusted[tests[order]] = np.maximum.accumulate(scaled[order] + np.log(remaining)).clip(max=0)
    return adjusted


def _tested(table: VariableTable, size: int, tuned: bool) -> TestedSets:
    combinations = itertools.combinations(range(len(table.variables)), size)
    members = np.fromiter(combinations, np.dtype((np.int64, size)))
    results = np.full((5, len(members)), np.nan)
    counted = counted_blocks(table, members, tuned)
    for positions, found in parallel(lambda own: (own[0].positions, _scores(table, *own)), counted):
        results[:4, positions] = found
    return TestedSets(members, *results)


def _scores(table: VariableTable, block: Block, tables: Floats) -> Floats:
    """The rows, kl, trend and log p of a block's sets."""
    whole, rows = loglinear.interaction(tables), tables.reshape(-1, tables.shape[-1]).sum(0)
    log_p, direction = np.full((2, len(rows)), np.nan)
    for df in np.unique(whole.df[whole.df > 0]):
        alike = whole.df == df
        log_p[alike] = chi2_log_tail((whole.g / whole.inflation)[alike], float(df))
    is_pair = block.members.shape[1] == 2
    is_chain = np.array([variable.is_chain for variable in table.variables])
    chains = np.flatnonzero(is_chain[block.members].all(1) & (whole.df > 0))
    if is_pair and len(chains):
        trend = loglinear.trend(tables[..., chains], whole.expected[..., chains])
        g = trend.g / whole.inflation[chains] * (1 - _BARTLETT_ROWS / rows[chains]).clip(0)
        by_trend = chi2_log_tail(g, 1) - math.log(_TREND_SHARE)
        either = np.minimum(by_trend, log_p[chains] - math.log(1 - _TREND_SHARE)).clip(max=0)
        log_p[chains] = np.where(whole.df[chains] > 1, either, log_p[chains])
        is_ordered = np.array([variable.is_ordered for variable in table.variables])
        shown = is_ordered[block.members[chains]].all(1)
        direction[chains[shown]] = trend.correlation[shown]
    if is_pair:
        # No exact p is below the chance of the table itself. That of χ² can be, where rows are few.
        log_p = np.maximum(log_p, loglinear.log_chance(tables))
    return np.stack([rows, whole.g / 2 / np.maximum(rows, 1), direction, log_p])
