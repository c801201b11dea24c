"""``changes``: one corrected family of tests that θ is the same at every value of a column."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, counted, excerpt, listing
from posetra.itemsets.changes import heterogeneity
from posetra.itemsets.changes.levels import split
from posetra.itemsets.changes.screenings import LevelFits, Screenings
from posetra.itemsets.common import p_columns, reading_order
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.analysis import holding, same_tables, unit_of
from posetra.itemsets.interactions.cautions import search_notices
from posetra.itemsets.interactions.lookup import find_item
from posetra.itemsets.interactions.ranks import best_wording
from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.subjects import Items
from posetra.itemsets.interactions.table import is_significant, item_columns
from posetra.numerics import pvalues
from posetra.numerics.arrays import Floats, Ids, LogP
from posetra.numerics.intervals import level_of
from posetra.options.interactions import ChangesOptions, SearchOptions
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.tables.columns import floats, to_numpy, whole
from posetra.tables.origin import Notice, Origin
from posetra.tables.result import summary_table

_BENEFIT = 2.0
"""An itemset is tested in full if its cheap statistic, times this, would be significant."""


class ChangeTests(NamedTuple):
    """The candidates that were tested in full, and their p-values before and after correction."""

    candidates: Ids
    log_p: LogP
    log_adjusted: LogP


def find_changes(subject: Items, design: Design, options: ChangesOptions) -> Result:
    """Search all the baskets for candidates, and compare each one's θ between the levels."""
    pinned = [find_item(subject, name) for name in options.containing]
    search = ChangeSearch(subject, design, options)
    return search.result(compare_as_one([search])[0], pinned)


class ChangeSearch:
    """The candidates of one search, each with a cheap statistic of how much its θ differs."""

    def __init__(self, subject: Items, design: Design, options: ChangesOptions) -> None:
        _check_between(subject, options, options.between)
        self.options, levels = options, split(subject, options.between)
        self.pooled = Screening(subject, design, options, exhaustive=options.all)
        itemsets = [family.members for family in self.pooled.families]
        self._screenings = Screenings(
            levels,
            replace(design, size_free_too=False),
            options,
            itemsets or [np.zeros((0, 2), dtype=np.int32)],
        )
        self._rough = self._screenings.rough()
        self.tests = int((self._rough.levels > 1).sum())

    def tested(self, tests: int) -> tuple[Ids, LogP]:
        """The candidates that are worth testing in full among this many, and their p-values."""
        screenings, options, rough = self._screenings, self.options, self._rough
        hopeful = heterogeneity.log_p_of(_BENEFIT * rough.statistic(), rough.levels)
        chosen = np.flatnonzero(
            hopeful <= (0 if options.all else math.log(_threshold(options, tests)))
        )
        log_p = _log_p(screenings, chosen, tests)
        chosen, log_p = chosen[~np.isnan(log_p)], log_p[~np.isnan(log_p)]
        if self.pooled.design.size_free_too:
            design = replace(screenings.design, size=False)
            free = Screenings(screenings.levels, design, options, screenings.itemsets)
            log_p = np.maximum(log_p, np.nan_to_num(_log_p(free, chosen, tests)))
        return chosen, log_p

    def significant(self, outcome: ChangeTests) -> list[Ids]:
        """The members of each itemset that has changed."""
        found = outcome.candidates[is_significant(outcome.log_adjusted, self.options.alpha)]
        by_size = zip(self._screenings.itemsets, self._screenings.by_size(found), strict=True)
        return [members for itemsets, rows in by_size for members in itemsets[rows]]

    def facts(self) -> dict[str, object]:
        """What the summary says of the search."""
        between, levels = ",".join(self.options.between), len(self._screenings.levels)
        return _facts(self.pooled) | {"between": between, "levels": levels, "tests": self.tests}

    def result(self, outcome: ChangeTests, pinned: list[int]) -> Result:
        """The tables, with the itemsets that hold all the pinned items."""
        subject, screenings, options = self.pooled.subject, self._screenings, self.options
        (tested, log_p, log_adjusted), levels = outcome, screenings.levels
        significant = is_significant(log_adjusted, options.alpha)
        asked = np.concatenate([holding(subject, m, pinned) for m in screenings.itemsets])[tested]
        rows = np.flatnonzero(asked if options.all else asked & significant)
        fits = screenings.fits(tested[rows], 2 * level_of(options.beta))
        columns = {
            **p_columns(log_p[rows], log_adjusted[rows]),
            "significant": significant[rows],
            **_extremes(fits.interval.theta, list(levels)),
        }
        table = _items(subject, screenings, tested[rows])
        for name, column in columns.items():
            table = table.append_column(name, pa.array(column))
        order = reading_order(whole(table["items"]), to_numpy(table["log10_p"]).round(9))
        order = order[to_numpy(table["difference"])[order] >= options.min_effect]
        table = _numbered(subject, table.take(order), fits, order)

        counts = {"significant": int(significant.sum()), "reported": table.num_rows}
        tables = {
            "changes": table,
            "levels": _by_level(table, levels, fits, order),
            "summary": summary_table(**self.facts() | counts),
        }
        notices = (
            *search_notices(self.pooled),
            *_notices(screenings, self.tests, subject.data.origin),
        )
        return Result("changes", tables, options.parameters(), subject.data.origin.noting(*notices))


def compare_as_one(searches: Sequence[ChangeSearch]) -> list[ChangeTests]:
    """Test the candidates of several searches with the same options, as one family."""
    tests = sum(search.tests for search in searches)
    candidates, log_p = zip(*(search.tested(tests) for search in searches), strict=True)
    adjusted = pvalues.adjust(np.concatenate(log_p), tests, searches[0].options.correction)
    return list(
        map(ChangeTests, candidates, log_p, np.split(adjusted, np.cumsum([*map(len, log_p)])))
    )


def _notices(screenings: Screenings, tests: int, origin: Origin) -> list[Notice]:
    notices = []
    if left_out := screenings.left_out:
        text = (
            f"Left out {counted(len(left_out), 'level')} with "
            f"{origin.baskets(sum(left_out.values()))}, too few or too alike to adjust as "
            f"asked: {listing(left_out)}."
        )
        notices.append(Notice("levels_left_out", text))
    if not tests:
        text = (
            f"No combination can be tested at two levels. Lower {flag('min_count')} or "
            f"{flag('min_support')}."
        )
        notices.append(Notice("nothing_to_compare", text))
    return notices


def _check_between(subject: Items, options: SearchOptions, between: tuple[str, ...]) -> None:
    compared = subject.data.find_attributes(between)
    if options.customer and subject.data.find_attribute(options.customer) in compared:
        raise InputError(
            f"{flag('between')} and {flag('customer')} are both {excerpt(options.customer)}, and "
            f"one customer is no sample of customers. Give {flag('between')} a period or a "
            "segment.",
            Remedy(customer=None),
        )


def _threshold(options: SearchOptions, tests: int) -> float:
    """The p-value that the first of the tests must reach."""
    return options.alpha / (1 if options.correction == "none" else max(tests, 1))


def _log_p(screenings: Screenings, chosen: Ids, tests: int) -> LogP:
    """The full test of these candidates.

    A level's curve of G is exact where it matters most: at the critical value, and halfway to it.
    """
    critical = max(NormalDist().inv_cdf(_threshold(screenings.options, tests) / 2) ** 2, 4.0)
    far = screenings.fits(chosen, critical).interval
    if screenings.design.customers_are_units:
        curves = heterogeneity.clustered_curves(far)
    else:
        curves = heterogeneity.profile_curves(screenings.fits(chosen, critical / 4).interval, far)
    statistic = heterogeneity.least_total(curves, len(chosen))
    return heterogeneity.log_p_of(statistic, (~np.isnan(far.theta)).sum(0))


def _items(subject: Items, screenings: Screenings, candidates: Ids) -> pa.Table:
    parts = []
    for members, rows in zip(screenings.itemsets, screenings.by_size(candidates), strict=True):
        sizes = np.full(len(rows), members.shape[1])
        parts.append(pa.table(item_columns(subject.data, members[rows]) | {"size": sizes}))
    return pa.concat_tables(parts)


def _extremes(theta: Floats, names: list[str]) -> dict[str, pa.Array]:
    """The levels with the highest and the lowest θ of each itemset, and the gap between them."""
    highest = np.where(np.isnan(theta), -np.inf, theta).argmax(0)
    lowest = np.where(np.isnan(theta), np.inf, theta).argmin(0)
    high, low = np.fmax.reduce(theta), np.fmin.reduce(theta)
    return {
        "difference": pa.array(np.subtract(high, low, out=np.zeros(len(high)), where=high > low)),
        "highest": pa.array(names).take(highest),
        "lowest": pa.array(names).take(lowest),
    }


def _numbered(subject: Items, table: pa.Table, fits: LevelFits, order: Ids) -> pa.Table:
    """Add ``mirror`` and ``finding``. Row i of the table is column ``order[i]`` of the fits."""
    wording = rows = np.arange(table.num_rows)
    if (same := same_tables(subject, table)) is not None:
        ratio = fits.count.sum(0) / np.maximum(fits.expected.sum(0), 1e-300)
        wording = best_wording(table["items"], ratio[order], same)
    table = table.drop_columns("ids").append_column("mirror", pa.array(wording != rows))
    return table.append_column("finding", pa.array(rows + 1))


def _by_level(table: pa.Table, levels: dict[str, Items], fits: LevelFits, order: Ids) -> pa.Table:
    """The table ``levels``: each change's rows together, in the order of the changes."""
    row, level = np.divmod(np.arange(len(order) * len(levels)), len(levels))
    place = level, order[row]
    repeated = [name for name in ("finding", "items", "names") if name in table.column_names]
    columns = {name: table[name].take(row) for name in repeated} | {
        "level": pa.array(list(levels)).take(level),
        "transactions": np.array([part.data.total for part in levels.values()])[level],
        "count": fits.count[place],
        "expected": fits.expected[place],
        "theta": floats(fits.interval.theta[place]),
        "theta_lower": floats(fits.interval.lower[place]),
        "theta_upper": floats(fits.interval.upper[place]),
    }
    return pa.table(columns)


def _facts(pooled: Screening) -> dict[str, object]:
    """What the summary says of the search. ``Screening.facts`` would run the pooled tests."""
    subject, data = pooled.subject, pooled.subject.data
    settings = ("max_size", "alpha", "correction", "beta")
    return {
        "transactions": data.total,
        "unit": unit_of(subject),
        "items": data.items.num_rows,
        "frequent_items": int((data.item_counts[subject.eligible] >= pooled.min_count).sum()),
        "min_count": pooled.min_count,
        **{f"min_count_{f.size}": pooled.threshold(f.size) for f in pooled.families[1:]},
        **{name: pooled.options.parameters()[name] for name in settings},
        **pooled.design.facts(),
    }
