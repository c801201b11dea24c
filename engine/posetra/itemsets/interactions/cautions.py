"""What the user should know about a search, beyond its findings."""

import math

import numpy as np

from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.subjects import Preferences


def cautions(screening: Screening) -> list[str]:
    """Why nothing was tested, or what may be driving the findings."""
    subject = screening.subject
    if isinstance(subject, Preferences) and len(subject.eligible) < 6:
        return ["With under four labels, any two preferences share a label: nothing can be tested."]
    data = subject.data
    if data.item_counts.sum() <= data.total and not data.tally(lambda b: (b.sizes > 1).sum()):
        return [
            "No basket holds two items, so all items seem to avoid each other. Check that --id "
            "names the order, and give --separator if a cell holds several items."
        ]
    if not screening.families:
        return [
            f"No two items that can be combined reach a count of {screening.min_count:,}; the "
            f"largest count is {subject.data.item_counts.max():,}. "
            "Lower --min-count or --min-support."
        ]
    if not screening.tests:
        return ["No candidate can be tested: the counts of its subsets fix each one's own."]
    if screening.options.adjust or isinstance(subject, Preferences) or (subject.tags >= 0).all():
        return []
    share = _share_above_independence(screening)
    if share < 0.75 or (screening.log_adjusted[0] <= math.log(screening.options.alpha)).sum() < 5:
        return []
    return [
        f"Basket size seems to drive these results: {share:.0%} of the common pairs occur more "
        "often than independence predicts, as they do when big baskets hold everything. "
        "--adjust size compares baskets of like size."
    ]


def _share_above_independence(screening: Screening) -> float:
    """Among up to 20,000 pairs that are expected at least 3 times; 0 if under 20 are."""
    family = screening.families[0]
    rows = np.arange(0, len(family.members), len(family.members) // 20_000 + 1)
    cells = family.cells(rows[:: screening.confounders.classes // 50 + 1]).astype(np.float64)
    expected = ((cells[1] + cells[3]) * (cells[2] + cells[3]) / np.maximum(cells.sum(0), 1)).sum(0)
    common = expected >= 3
    return float((cells[3].sum(0) > expected)[common].mean()) if common.sum() >= 20 else 0.0
