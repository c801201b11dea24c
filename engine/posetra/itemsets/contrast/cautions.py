"""What the user should know about the strata and customers of a contrast."""

from posetra.itemsets.contrast.classes import Classes
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice


def customer_notices(classes: Classes) -> list[Notice]:
    """A notice if the user named a customer who comes back, and turned the adjustment off."""
    design, cases = classes.comparison.design, classes.comparison.cases
    customer = cases.log.customer
    if design.adjust == "auto" or customer is None or customer in design.by:
        return []
    if not (repeated := int(cases.rows.counts[cases.regulars(customer) > 0].sum())):
        return []
    text = (
        f"{cases.log.origin.baskets(repeated)} come from customers who have several, and under "
        f"{flag('adjust', design.adjust)} the test takes them as independent. A few customers' "
        "habits can then make a pattern significant."
    )
    return [Notice("customers_repeat", text, Remedy(adjust="auto"))]


def strata_notices(classes: Classes) -> list[Notice]:
    """A notice if most of the rarer class lies in strata that hold no other."""
    rows, positives = classes.stratum_totals()
    rarer = positives if 2 * positives.sum() <= rows.sum() else rows - positives
    share = rarer[rarer == rows].sum() / max(rarer.sum(), 1)
    if share <= 0.5:
        return []
    text = f"{share:.0%} of the smaller class lie in strata without the other, and say nothing."
    if classes.comparison.design.by:
        text += f" Fewer or coarser columns in {flag('by')} would use more of them."
    return [Notice("thin_strata", text)]
