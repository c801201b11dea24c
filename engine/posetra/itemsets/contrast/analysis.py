"""``contrast``: the patterns that separate two classes, by LAMP or Westfall-Young light."""

import math
from collections.abc import Iterable
from typing import Any, cast

import numpy as np
import pyarrow as pa

from posetra import limits
from posetra.errors import LimitError
from posetra.itemsets.common import p_columns, reading_order, sorted_names
from posetra.itemsets.contrast.classes import Classes
from posetra.itemsets.contrast.closed import find_patterns
from posetra.itemsets.contrast.thresholds import SLACK, Fisher, Lamp, WestfallYoung
from posetra.order.arrays import Array, owners
from posetra.order.exact import Alternative
from posetra.order.pvalues import LN_10
from posetra.runtime import progress
from posetra.tables.baskets import Baskets, join
from posetra.tables.columns import floats
from posetra.tables.result import Result, summary_table

_HITS_AT_ONCE = 1 << 23


def find_contrasts(
    classes: Classes,
    *,
    method: str,
    alternative: str,
    permutations: int | Iterable[Any],
    alpha: float,
    max_size: int | None,
    seed: int,
) -> Result:
    """Search and test. ``permutations`` is a number, or arrays that are true for a positive row."""
    total, positives = int(classes.baskets.counts.sum()), int(classes.positives.sum())
    fisher = Fisher(positives, total, cast(Alternative, alternative))
    judge: Lamp | WestfallYoung = Lamp(fisher, alpha)
    if method != "lamp":
        judge = WestfallYoung(fisher, alpha, classes.permuted(permutations, seed))
    itemsets, hits, log_p = _search(classes, judge, max_size)
    log_threshold, factor, min_count = judge.finish()
    rows = np.flatnonzero((log_p <= log_threshold + SLACK) & (itemsets.counts >= min_count))
    table = _table(classes, judge, itemsets.take(rows), hits[rows], log_p[rows])
    drawn = len(judge.smallest) if isinstance(judge, WestfallYoung) else None
    parameters = {"target": classes.target, "positive": classes.positive, "method": method}
    options = {"alternative": alternative, "alpha": alpha, "max_size": max_size}
    summary = summary_table(
        transactions=total,
        positives=positives,
        **parameters,
        **options,
        permutations=drawn,
        threshold=math.exp(log_threshold),
        log10_threshold=log_threshold / LN_10,
        correction_factor=float(factor),
        min_count=min_count,
        significant=table.num_rows,
        informative=table["informative"].to_pylist().count(True),
    )
    notice = (
        "The permutations leave no threshold, so nothing is significant. Give far more "
        f"--permutations than 1 / α = {math.ceil(1 / alpha):,}, or more rows."
    )
    origin = classes.log.origin.noting(*[notice] * math.isinf(log_threshold))
    record = {**parameters, **options, "permutations": drawn, "seed": seed}
    return Result("contrast", {"patterns": table, "summary": summary}, record, origin)


def _search(
    classes: Classes, judge: Lamp | WestfallYoung, max_size: int | None
) -> tuple[Baskets, Array, Array]:
    """The patterns that may yet prove significant, with their positives and log p-values."""
    permuting = isinstance(judge, WestfallYoung)
    most = _HITS_AT_ONCE // (len(judge.smallest) if isinstance(judge, WestfallYoung) else 1 << 8)
    kept: list[tuple[Baskets, Array, Array]] = []
    held = 0

    def promising(itemsets: Baskets, hits: Array, log_p: Array) -> tuple[Baskets, Array, Array]:
        alive = (log_p <= judge.log_ceiling + SLACK) & (itemsets.counts >= judge.min_count)
        return itemsets.take(np.flatnonzero(alive)), hits[alive], log_p[alive]

    with progress("Searching patterns (Ctrl-C stops; --max-size bounds it)") as advance:
        for patterns in find_patterns(
            classes.baskets,
            classes.positives,
            lambda: judge.min_count,
            max_size,
            most=max(most, 16),
            with_holders=permuting,
        ):
            judge.see(patterns)
            log_p = judge.fisher.log_p(patterns.positives, patterns.itemsets.counts)
            kept.append(promising(patterns.itemsets, patterns.positives, log_p))
            held += len(kept[-1][1])
            if held > limits.PATTERNS * 1.2:
                kept = [promising(*batch) for batch in kept]
                if (held := sum(len(batch[1]) for batch in kept)) > limits.PATTERNS:
                    raise LimitError(
                        f"More than the limit of {limits.PATTERNS:,} patterns may be significant. "
                        "Bound the search with --max-size, such as --max-size 3."
                    )
            advance(len(log_p))
    itemsets, hits, log_ps = zip(*kept, strict=True)
    return join(itemsets), np.concatenate(hits), np.concatenate(log_ps)


def _table(
    classes: Classes, judge: Lamp | WestfallYoung, itemsets: Baskets, hits: Array, log_p: Array
) -> pa.Table:
    names = sorted_names(classes.log, itemsets.renamed(classes.item_ids))
    order = reading_order(names, np.round(log_p, 9))
    itemsets, hits, log_p = itemsets.take(order), hits[order], log_p[order]
    misses = (itemsets.counts - hits).astype(np.float64)
    positives, negatives = judge.fisher.positives, judge.fisher.total - judge.fisher.positives
    with np.errstate(divide="ignore", invalid="ignore"):
        odds_ratio = hits * (negatives - misses) / (misses * (positives - hits))
    columns = {
        "items": names.take(order),
        "size": itemsets.sizes,
        "count": itemsets.counts,
        "positives": hits,
        "odds_ratio": floats(odds_ratio),
        **p_columns(log_p, judge.adjust(log_p)),
        "informative": _informative(itemsets, odds_ratio > 1),
    }
    return pa.table(columns)


def _informative(itemsets: Baskets, upward: Array) -> Array:
    """Which patterns have no sub-pattern of their direction earlier in the list.

    It is enough to strike out the supersets of the informative ones, which is done on bitsets.
    """
    used, item = np.unique(itemsets.items, return_inverse=True)
    pattern = owners(itemsets.sizes)
    holders = np.zeros((len(used), -(-len(upward) // 8)), dtype=np.uint8)
    np.add.at(holders, (item, pattern >> 3), (128 >> (pattern & 7)).astype(np.uint8))
    sides = np.packbits([~upward, upward], axis=1)
    informative, remaining = np.zeros(len(upward), dtype=bool), sides[0] | sides[1]
    for byte in range(len(remaining)):
        while remaining[byte]:
            row = 8 * byte + 8 - int(remaining[byte]).bit_length()
            informative[row] = True
            own = item[itemsets.offsets[row] : itemsets.offsets[row + 1]]
            supersets = np.bitwise_and.reduce(holders[own, byte:]) & sides[int(upward[row]), byte:]
            remaining[byte:] &= ~supersets
    return informative
