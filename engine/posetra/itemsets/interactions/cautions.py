"""What the user should know about a search, beyond its findings."""

import math
from typing import TYPE_CHECKING

import numpy as np

from posetra.errors import excerpt
from posetra.itemsets.counting.families import Family
from posetra.itemsets.interactions.subjects import Preferences
from posetra.remedies import flag
from posetra.tables.origin import Notice

if TYPE_CHECKING:
    from posetra.itemsets.interactions.screening import Screening


def search_notices(screening: "Screening") -> list[Notice]:
    """What the options have left out. This runs no test."""
    notices, search, data = [], screening.search, screening.subject.data
    for size, threshold in search.thresholds.items():
        if size in search.raised_for_memory:
            text = (
                f"To stay within {flag('memory_limit')}, the default threshold for itemsets of "
                f"{size} rose to a count of {threshold:,}. A higher limit would search more of "
                "them."
            )
            notices.append(Notice("threshold_raised_for_memory", text))
    column = data.customer
    if column and not screening.options.customer:
        text = (
            f"These tests take baskets as independent, but {excerpt(column)} "
            f"{'names' if data.customer else 'seems to name'} the customer, and a few customers' "
            f"habits can look like an interaction. {flag('customer', column)} finds what holds for "
            "customers in general."
        )
        notices.append(Notice("customer_not_used", text))
    return notices


def cautions(screening: "Screening") -> list[Notice]:
    """Why nothing was tested, or what may be driving the findings."""
    notice = _why_nothing_was_tested(screening) or _driven_by_size(screening)
    return [notice] if notice else []


def _why_nothing_was_tested(screening: "Screening") -> Notice | None:
    subject, data = screening.subject, screening.subject.data
    if isinstance(subject, Preferences) and len(subject.eligible) < 6:
        return Notice(
            "too_few_labels",
            "With under four labels, any two preferences share a label: nothing can be tested.",
        )
    if data.item_counts.sum() <= data.total and not data.tally(lambda b: (b.sizes > 1).sum()):
        return Notice(
            "single_items",
            "No basket holds two items, so all items seem to avoid each other. Check that "
            f"{flag('id')} names the order, and give {flag('separator')} if a cell holds several "
            "items.",
        )
    if not screening.families:
        return Notice(
            "no_candidates",
            f"No two items that can be combined reach a count of {screening.min_count:,}; the "
            f"largest count is {data.item_counts.max():,}. Lower {flag('min_count')} or "
            f"{flag('min_support')}.",
        )
    if not screening.tests and screening.options.customer:
        return Notice(
            "nothing_testable",
            "No candidate can be tested: no customer has both baskets with its items and baskets "
            f"without them. Try {flag('adjust', 'size')} in place of {flag('customer')}.",
        )
    if not screening.tests:
        return Notice(
            "nothing_testable",
            "No candidate can be tested: the counts of its subsets fix each one's own.",
        )
    return None


def _driven_by_size(screening: "Screening") -> Notice | None:
    subject, options = screening.subject, screening.options
    if options.adjust or options.customer or (subject.tags >= 0).all():
        return None
    if (screening.log_adjusted[0] <= math.log(options.alpha)).sum() < 5:
        return None
    share = _share_above_expectation(screening, screening.families[0])
    if share < 0.75:
        return None
    return Notice(
        "driven_by_size",
        f"Basket size seems to drive these results: {share:.0%} of the common pairs occur more "
        "often than independence predicts, as they do when big baskets hold everything. "
        f"{flag('adjust', 'size')} compares baskets of like size.",
    )


def _share_above_expectation(screening: "Screening", pairs: Family) -> float:
    """Among a sample of the pairs that are expected at least 3 times; 0 if under 20 are."""
    sample = 20_000 // (screening.stratification.groups // 50 + 1) + 100
    rows = np.arange(0, len(pairs.members), len(pairs.members) // sample + 1)
    count, expected, *_ = screening.scores(pairs, rows)
    common = expected >= 3
    return float((count > expected + 1e-9)[common].mean()) if common.sum() >= 20 else 0.0
