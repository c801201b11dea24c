"""``contrast``: the patterns that separate two classes, by LAMP or Westfall-Young light."""

import math
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from posetra.itemsets.common import p_columns, reading_order, sorted_names, with_names
from posetra.itemsets.contrast import cautions
from posetra.itemsets.contrast.cases import Cases
from posetra.itemsets.contrast.classes import Classes
from posetra.itemsets.contrast.design import Comparison, choose_comparison
from posetra.itemsets.contrast.permutations import permuted_positives
from posetra.itemsets.contrast.search import Tested, search
from posetra.itemsets.contrast.statistics import Fisher, Stratified
from posetra.itemsets.contrast.thresholds import Correction, Lamp, Tarone, WestfallYoung
from posetra.numerics.arrays import Mask, owners
from posetra.numerics.pvalues import LN_10
from posetra.options.contrast import ContrastOptions
from posetra.remedies import flag
from posetra.result import Result
from posetra.tables.baskets import Baskets
from posetra.tables.columns import floats
from posetra.tables.origin import Notice
from posetra.tables.result import summary_table

_AFFORDABLE_SUBSETS = 10**8


def find_contrasts(
    cases: Cases, options: ContrastOptions, permutations: int | Iterable[Mask]
) -> Result:
    """Choose a design, search and test.

    ``permutations`` is a number, or arrays that are true for a positive row.
    """
    classes = Classes.of(choose_comparison(cases, options))
    log = cases.log
    total, positives = int(classes.counts.sum()), int(classes.positives.sum())
    test: Fisher | Stratified = Fisher(positives, total, options.alternative)
    if classes.stratified:
        test = Stratified(classes, options.alternative)
    correction: Correction
    alpha, drawn = options.alpha, None
    if options.method == "lamp":
        correction = Lamp(test, alpha) if isinstance(test, Fisher) else Tarone(test, alpha)
    else:
        permuted = permuted_positives(classes, permutations, options.seed)
        correction, drawn = WestfallYoung(test, alpha, permuted), permuted.shape[1]
    max_size = options.max_size or _affordable_size(classes)
    found = search(classes, test, correction, max_size)
    threshold = correction.finish()
    found = found.passing(threshold.log_p, threshold.min_count)
    names = sorted_names(log, found.itemsets.renamed(classes.item_ids))
    order = reading_order(names, np.round(found.log_p, 9))
    found, names = found.take(order), names.take(order)
    informative = _informative(found.itemsets, found.odds_ratio > 1)

    outcome = {"target": cases.target, "positive": cases.positive}
    summary = summary_table(
        transactions=total,
        positives=positives,
        **outcome,
        method=options.method,
        alternative=options.alternative,
        alpha=alpha,
        max_size=max_size,
        permutations=drawn,
        threshold=math.exp(threshold.log_p),
        log10_threshold=threshold.log_p / LN_10,
        correction_factor=float(threshold.factor),
        min_count=None if classes.stratified else threshold.min_count,
        significant=len(informative),
        informative=int(informative.sum()),
        **_design_facts(classes.comparison),
        strata=int(classes.strata[-1]) + 1,
    )
    notices = cautions.customer_notices(classes) + cautions.strata_notices(classes)
    if math.isinf(threshold.log_p):
        text = (
            "The permutations leave no threshold, so nothing is significant. Give far more "
            f"{flag('permutations')} than 1 / α = {math.ceil(1 / alpha):,}, or more rows."
        )
        notices.append(Notice("no_threshold", text))
    patterns = with_names(_table(found, names, correction, informative), log)
    tables = {"patterns": patterns, "summary": summary}
    parameters = options.parameters() | outcome | {"permutations": drawn}
    return Result("contrast", tables, parameters, log.origin.noting(*notices))


def _design_facts(comparison: Comparison) -> dict[str, object]:
    """What the summary says of the design. Only ``auto`` can hold the customer fixed."""
    facts = comparison.design.facts()
    if comparison.design.adjust != "auto":
        return {key: facts[key] for key in ("by", "adjust")}
    return facts | {"by_visits": comparison.by_visits}


def _affordable_size(classes: Classes) -> int | None:
    """The default of ``max_size``. None asks for the closed itemsets, of any size.

    All that a customer ever bought is too large a basket for that, so there the patterns have up
    to three items: the most for which the baskets' subsets can be visited in a short time.
    """
    if not classes.comparison.design.customers_are_units:
        return None
    sizes = classes.baskets.sizes.astype(np.float64)
    fits = (k for k in (3, 2) if (sizes**k).sum() / math.factorial(k) <= _AFFORDABLE_SUBSETS)
    return next(fits, 1)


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
