"""What the design accounts for: the table ``explained``, and the ladders that split a lift."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from posetra.itemsets.counting.families import Family
from posetra.itemsets.counting.supports import SupportCounter
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.estimator import Pooled
from posetra.itemsets.interactions.estimators import estimator_for
from posetra.itemsets.interactions.screening import Part, Screening, tested_together
from posetra.itemsets.interactions.subjects import Items
from posetra.itemsets.interactions.table import is_significant, item_columns, measures
from posetra.numerics.arrays import Floats, Ids, LogP
from posetra.tables.columns import floats


def explained_rows(screenings: Sequence[Screening]) -> list[list[Ids]]:
    """For each screening and family, the rows that the plain test finds and the design does not."""
    design, options = screenings[0].design, screenings[0].options
    if not design.held and not design.serial:
        return [[np.zeros(0, dtype=np.int64) for _ in own.families] for own in screenings]
    plain = tested_together([Part(Pooled(), own.families, False) for own in screenings], options)

    def only_plainly(plainly: LogP, by_design: LogP) -> Ids:
        found = is_significant(plainly, options.alpha) & ~is_significant(by_design, options.alpha)
        return np.flatnonzero(found)

    return [
        list(map(only_plainly, tested.log_adjusted, own.tested.log_adjusted))
        for tested, own in zip(plain, screenings, strict=True)
    ]


def explained_table(screening: Screening, rows: Sequence[Ids], first: int) -> pa.Table:
    """Of these rows of each family, the ``first`` that are most striking to the plain test."""
    data, parts = screening.subject.data, []
    striking = [_striking(*own) for own in zip(screening.families, rows, strict=True)]
    overall = np.argsort(np.argsort(-np.concatenate([*striking, []]), kind="stable"))
    places = np.split(overall, np.cumsum([*map(len, rows)], dtype=np.int64))[:-1]
    for family, own, place in zip(screening.families, rows, places, strict=True):
        if not len(chosen := own[place < first]):
            continue
        cells = family.tables(chosen)
        columns = {
            "count": cells[-1],
            "lift": floats(measures(cells)["lift"]),
            "expected": screening.estimator.expected(family, chosen),
            "place": place[place < first],
        }
        parts.append(pa.table(item_columns(data, family.members[chosen]) | columns))
    if not parts:
        empty = dict.fromkeys(("lift", "expected", "place"), np.zeros(0))
        columns = {"count": np.zeros(0, dtype=np.int64), **empty}
        parts.append(pa.table(item_columns(data, np.zeros((0, 2), dtype=np.int32)) | columns))
    return pa.concat_tables(parts).sort_by("place").drop_columns("place")


def _striking(family: Family, rows: Ids) -> Floats:
    """The squared z of the plain test."""
    if not len(rows):
        return np.zeros(0)
    count, expected, variance, _ = Pooled().scores(family, rows)
    squares: Floats = (count - expected) ** 2 / np.maximum(variance, 1e-9)
    return squares


def ladders(
    subject: Items, design: Design, counter: SupportCounter, members: Ids, expected: Floats
) -> pa.Table:
    """``step``, ``expected`` and ``factor`` for each of some itemsets of one size, in turn.

    Each step holds one more thing fixed, and the last, ``link``, is the count itself. The factors
    of an itemset multiply to its lift.

    Args:
        expected: The counts that the whole design expects.
    """
    family, rows = subject.family_of(counter, members), np.arange(len(members))
    cells = family.tables(rows)
    steps = {"independence": _under_independence(cells)}
    if family.size > 2:
        steps["parts"] = Pooled().expected(family, rows)
    steps |= _held_in_turn(subject, design, counter, family, expected)
    return ladder_table(steps | {"link": cells[-1].astype(np.float64)})


def ladder_table(steps: dict[str, Floats]) -> pa.Table:
    """The table of ``ladders``, from each step's expected counts."""
    counts = np.column_stack([*steps.values()])
    factors = np.ones_like(counts)
    with np.errstate(divide="ignore", invalid="ignore"):
        factors[:, 1:] = counts[:, 1:] / counts[:, :-1]
    names = pa.array([*steps]).take(np.tile(np.arange(len(steps)), len(counts)))
    return pa.table(
        {"step": names, "expected": floats(counts.ravel()), "factor": floats(factors.ravel())}
    )


def _under_independence(cells: Floats) -> Floats:
    holds = np.arange(len(cells))[:, None] >> np.arange(len(cells).bit_length() - 1) & 1
    total = np.maximum(cells.sum(0), 1)
    expected: Floats = total * np.prod(holds.T @ cells / total, axis=0)
    return expected


def _held_in_turn(
    subject: Items, design: Design, counter: SupportCounter, family: Family, final: Floats
) -> dict[str, Floats]:
    held, rows = design.held, np.arange(len(family.members))
    if not held:
        return {}
    # In strata, the design's own count includes offsets, which are a trace of size. The steps are
    # made without them, so there the last step is needed too, to tell how much they add.
    has_offsets = design.size and not design.customers_are_units and len(held) > 1
    steps = {}
    for number, step in enumerate(held if has_offsets else held[:-1], 1):
        estimator = estimator_for(design.holding(held[:number]), subject, counter, candidates=())
        steps[step] = estimator.scores(family, rows).expected
    if has_offsets:
        last = steps[held[-1]]
        trace = np.divide(final, last, out=np.ones(len(last)), where=last > 0)
        steps = {step: counts * trace for step, counts in steps.items()}
    return steps | {held[-1]: final}
