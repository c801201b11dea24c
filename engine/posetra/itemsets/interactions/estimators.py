"""From a design to the estimator that follows it."""

from collections.abc import Sequence
from dataclasses import replace

from posetra.itemsets.common import one_size_error
from posetra.itemsets.counting.classes import Stratification
from posetra.itemsets.counting.families import Family
from posetra.itemsets.counting.size_classes import basket_sizes
from posetra.itemsets.counting.supports import SupportCounter
from posetra.itemsets.design.arrangement import Arranged, arranged
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.estimator import Estimator, Pooled
from posetra.itemsets.interactions.serial import Serial
from posetra.itemsets.interactions.size_free import SizeFreeToo
from posetra.itemsets.interactions.subjects import Items


def estimator_for(
    design: Design, subject: Items, counter: SupportCounter, candidates: Sequence[Family]
) -> Estimator:
    """Pooled, within strata or within customers, with the further checks that the design asks for.

    Args:
        candidates: The families from which to learn the θ that nearly all itemsets share.
    """
    if design.adjust == "size" and design.size and len(sizes := basket_sizes(subject.data)) == 1:
        raise one_size_error(int(sizes[0]))
    arrangement = arranged(subject.data, design)
    within = _within_customers if design.customers_are_units else _within_strata
    estimator = within(design, arrangement, subject, counter, candidates)
    if design.size_free_too:
        free = within(replace(design, size=False), arrangement, subject, counter, ())
        estimator = SizeFreeToo(estimator, free, candidates)
    return Serial(estimator, subject.data, candidates) if design.serial else estimator


def _within_strata(
    design: Design,
    arrangement: Arranged,
    subject: Items,
    counter: SupportCounter,
    candidates: Sequence[Family],
) -> Estimator:
    strata = Stratification.of(arrangement.log, arrangement.groups, by_size=design.size)
    if strata.sizes is None and strata.groups == 1:
        return Pooled()
    # These imports are late because they load Numba, which the pooled test does without.
    from posetra.itemsets.counting.by_stratum import StratumCounter
    from posetra.itemsets.interactions.stratified import WithinStrata

    tables = StratumCounter(replace(counter, data=arrangement.log), strata, subject.parts_of)
    return WithinStrata(tables, candidates, allow_for_trace=design.adjust == "auto")


def _within_customers(
    design: Design,
    arrangement: Arranged,
    subject: Items,
    counter: SupportCounter,
    candidates: Sequence[Family],
) -> Estimator:
    from posetra.itemsets.interactions.by_customer import WithinCustomers
    from posetra.itemsets.interactions.customer_fits import CustomerFits
    from posetra.itemsets.interactions.one_offs import OneOffs, one_off_baskets

    log = one_off_baskets(arrangement) if design.one_offs else None
    if log and log.total == subject.data.total:  # As at one level of ``changes``: nobody came back.
        return _within_strata(design, arrangement, subject, counter, candidates)
    fits, one_offs = CustomerFits(arrangement, design), None
    if log and log.total:
        own_subject, own_counter = Items(log), replace(counter, data=log)
        among = arrangement._replace(log=log)
        one_offs = OneOffs(
            lambda families: _within_strata(design, among, own_subject, own_counter, families),
            lambda members: own_subject.family_of(own_counter, members),
            fits.scores,
            candidates,
        )
    larger = [family for family in candidates if family.size > 2]
    by_size = _within_strata(design, Arranged(subject.data, (), None), subject, counter, larger)
    return WithinCustomers(design, fits, by_size, one_offs, candidates)
