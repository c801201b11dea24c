"""``contrast``: the patterns that separate two classes, by LAMP or Westfall-Young light."""

import math
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from posetra.itemsets.common import p_columns, reading_order, sorted_names
from posetra.itemsets.contrast import cautions
from posetra.itemsets.contrast.classes import Classes
from posetra.itemsets.contrast.permutations import permuted_positives
from posetra.itemsets.contrast.search import Tested, search
from posetra.itemsets.contrast.statistics import Fisher, Stratified
from posetra.itemsets.contrast.thresholds import Correction, Lamp, Tarone, WestfallYoung
from posetra.numerics.arrays import Mask, owners
from posetra.numerics.exact import Alternative
from posetra.numerics.pvalues import LN_10
from posetra.remedies import flag
from posetra.tables.baskets import Baskets
from posetra.tables.columns import floats
from posetra.tables.origin import Notice
from posetra.tables.result import Result, summary_table


def find_contrasts(
    classes: Classes,
    *,
    method: str,
    alternative: Alternative,
    permutations: int | Iterable[Mask],
    alpha: float,
    max_size: int | None,
    seed: int,
) -> Result:
    """Search and test. ``permutations`` is a number, or arrays that are true for a positive row."""
    total, positives = int(classes.counts.sum()), int(classes.positives.sum())
    test: Fisher | Stratified = Fisher(positives, total, alternative)
    if classes.stratified:
        test = Stratified(classes, alternative)
    correction: Correction
    drawn = None
    if method == "lamp":
        correction = Lamp(test, alpha) if isinstance(test, Fisher) else Tarone(test, alpha)
    else:
        permuted = permuted_positives(classes, permutations, seed)
        correction, drawn = WestfallYoung(test, alpha, permuted), permuted.shape[1]
    found = search(classes, test, correction, max_size)
    threshold = correction.finish()
    found = found.passing(threshold.log_p, threshold.min_count)
    names = sorted_names(classes.log, found.itemsets.renamed(classes.item_ids))
    order = reading_order(names, np.round(found.log_p, 9))
    found, names = found.take(order), names.take(order)
    informative = _informative(found.itemsets, found.odds_ratio > 1)

    options = {
        "target": classes.target,
        "positive": classes.positive,
        "method": method,
        "alternative": alternative,
        "alpha": alpha,
        "max_size": max_size,
        "permutations": drawn,
    }
    strata = {"by": classes.by, "adjust": classes.adjust}
    summary = summary_table(
        transactions=total,
        positives=positives,
        **options,
        threshold=math.exp(threshold.log_p),
        log10_threshold=threshold.log_p / LN_10,
        correction_factor=float(threshold.factor),
        min_count=None if classes.stratified else threshold.min_count,
        significant=len(informative),
        informative=int(informative.sum()),
        **strata,
        strata=int(classes.strata[-1]) + 1,
    )
    leaders = np.flatnonzero(informative)[: cautions.LEADERS]
    notices = cautions.size_notices(classes, found.take(leaders), names.take(leaders).to_pylist())
    notices += cautions.customer_notices(classes) + cautions.strata_notices(classes)
    if math.isinf(threshold.log_p):
        text = (
            "The permutations leave no threshold, so nothing is significant. Give far more "
            f"{flag('permutations')} than 1 / α = {math.ceil(1 / alpha):,}, or more rows."
        )
        notices.append(Notice("no_threshold", text))
    tables = {"patterns": _table(found, names, correction, informative), "summary": summary}
    parameters = {**options, **strata, "seed": seed}
    return Result("contrast", tables, parameters, classes.log.origin.noting(*notices))


def _table(
    found: Tested, names: pa.ListArray, correction: Correction, informative: Mask
) -> pa.Table:
    columns = {
        "items": names,
        "size": found.itemsets.sizes,
        "count": found.itemsets.counts,
        "positives": found.positives,
        "odds_ratio": floats(found.odds_ratio),
        **p_columns(found.log_p, correction.adjust(found.log_p)),
        "informative": informative,
        "expected": found.expected.astype(np.float64),
    }
    return pa.table(columns)


def _informative(itemsets: Baskets, upward: Mask) -> Mask:
    """Which patterns have no sub-pattern of their direction earlier in the list.

    It is enough to strike out the supersets of the informative ones, which is done on bitsets.
    """
    is_used = np.bincount(itemsets.items) > 0
    item = (np.cumsum(is_used) - 1)[itemsets.items]
    pattern = owners(itemsets.sizes)
    holders = np.zeros((is_used.sum(), -(-len(upward) // 8)), dtype=np.uint8)
    bits = (128 >> (pattern & 7)).astype(np.uint8)
    np.add.at(holders.ravel(), item * holders.shape[1] + (pattern >> 3), bits)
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
