"""What the user should know about a search, beyond its findings."""

from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.serial import looks_serial
from posetra.itemsets.interactions.subjects import Preferences
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice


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
    notice = _why_nothing_was_tested(screening)
    return [*search_notices(screening), *screening.estimator.notices, *filter(None, [notice])]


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
