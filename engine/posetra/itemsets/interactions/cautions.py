"""What the user should know about a search, beyond its findings."""

import numpy as np

from posetra.itemsets.design.choice import TOO_FEW_ITEMS
from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.serial import looks_serial
from posetra.itemsets.interactions.subjects import Preferences
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice

_PRESENT = ("=1", "=1.0", "=true", "=yes", "=y")
_CLEAR_Z = 2.0


def search_notices(screening: Screening) -> list[Notice]:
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
    design = screening.design
    may_be_recording = design.adjust == "auto" and not (design.serial or design.customer)
    # A table that is sorted by a column also has like neighbours, and is no recording.
    if may_be_recording and (screening.subject.tags < 0).all() and looks_serial(data):
        text = (
            "Consecutive rows are far more alike than chance gives. If they are the moments of "
            f"one recording, these p-values are too small, and {flag('serial')} corrects them."
        )
        notices.append(Notice("rows_look_serial", text, Remedy(serial=True)))
    return notices


def cautions(screening: Screening) -> list[Notice]:
    """What the options and the estimator have left out, and why nothing was tested, if so."""
    notices = filter(None, [_shared_burden(screening), _why_nothing_was_tested(screening)])
    return [*search_notices(screening), *screening.estimator.notices, *notices]


def _shared_burden(screening: Screening) -> Notice | None:
    """A table of categories has no size. Say so if its yes-or-no columns seem to need one."""
    subject = screening.subject
    if screening.design.adjust != "auto" or not screening.families:
        return None
    if isinstance(subject, Preferences) or (subject.tags < 0).any():
        return None
    items, pairs = subject.data.items, screening.families[0]
    is_yes = np.array([name.lower().endswith(_PRESENT) for name in items["name"].to_pylist()])
    is_yes &= np.bincount(subject.tags[:, 0])[subject.tags[:, 0]] == 2
    if is_yes.sum() < TOO_FEW_ITEMS:
        return None
    scores = screening.estimator.scores(pairs, np.flatnonzero(is_yes[pairs.members].all(1)))
    together = scores.count - scores.expected > _CLEAR_Z * np.sqrt(scores.variance)
    if 2 * together.sum() <= len(together):
        return None
    text = (
        "Most pairs of the yes-or-no columns go together, as they would if some rows simply had "
        f"more of everything. {flag('layout', 'onehot')} reads each yes as an item, and compares "
        "rows with about as many."
    )
    columns = tuple(items["source"].filter(is_yes).to_pylist())
    return Notice("shared_burden", text, Remedy(layout="onehot", item=columns))


def _why_nothing_was_tested(screening: Screening) -> Notice | None:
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
    if not screening.tests and screening.design.customers_are_units:
        return Notice(
            "nothing_testable",
            "No candidate can be tested: no customer has both baskets with its items and baskets "
            "without them.",
            Remedy(customer=None, adjust="size"),
        )
    if not screening.tests:
        return Notice(
            "nothing_testable",
            "No candidate can be tested: the counts of its subsets fix each one's own.",
        )
    return None
