"""``changes``: one corrected family of tests that θ is the same at every value of a column."""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import asdict
from statistics import NormalDist
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, excerpt
from posetra.itemsets.changes import heterogeneity
from posetra.itemsets.changes.heterogeneity import Interval, Rough
from posetra.itemsets.changes.levels import split
from posetra.itemsets.common import p_columns, reading_order
from posetra.itemsets.interactions.analysis import holding, same_tables, unit_of
from posetra.itemsets.interactions.cautions import search_notices
from posetra.itemsets.interactions.lookup import find_item
from posetra.itemsets.interactions.options import Options
from posetra.itemsets.interactions.ranks import best_wording
from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.subjects import Items
from posetra.itemsets.interactions.table import is_significant, item_columns
from posetra.order import pvalues
from posetra.order.arrays import Counts, Floats, Ids, LogP
from posetra.order.intervals import level_of
from posetra.runtime import progress
from posetra.tables.columns import floats, to_numpy, whole
from posetra.tables.origin import Notice
from posetra.tables.result import Result, summary_table

_KEPT_LEVELS = 4
"""With more levels than this, each is counted again when it is needed, to save memory."""

_BENEFIT = 2.0
"""An itemset is tested in full if its cheap statistic, times this, would be significant."""


class _Fits(NamedTuple):
    """Some itemsets of one size at every level: arrays of the shape (levels, itemsets)."""

    count: Counts  # type: ignore[assignment]
    expected: Floats
    interval: Interval


class _Levels:
    """The same candidates, screened at each level on its own baskets."""

    def __init__(self, parts: dict[str, Items], options: Options, itemsets: list[Ids]) -> None:
        self.names, self.options, self.itemsets = list(parts), options, itemsets
        self.totals = np.array([part.data.total for part in parts.values()])

        @functools.lru_cache(_KEPT_LEVELS if len(parts) <= _KEPT_LEVELS else 0)
        def screening(name: str) -> Screening:
            return Screening(parts[name], options, exhaustive=True, itemsets=itemsets)

        self._screening: Callable[[str], Screening] = screening

    def _each(self, doing: str) -> Iterator[Screening]:
        with progress(doing, len(self.names)) as advance:
            for name in self.names:
                yield self._screening(name)
                advance(1)

    def rough(self) -> list[Rough]:
        """For each size, the cheap statistic's sums."""
        totals: list[Rough] = []
        for screening in self._each("Screening each level"):
            scores = [screening.scores(f, np.arange(len(f.members))) for f in screening.families]
            own = [Rough.of(s.count, s.expected, s.variance) for s in scores]
            totals = [a + b for a, b in zip(totals, own, strict=True)] if totals else own
        return totals

    def fits(self, rows: list[Ids], g: float) -> list[_Fits]:
        """For each size, the fits of these rows, with the interval in which G rises by ``g``."""
        found: list[list[Floats]] = [[] for _ in rows]
        for screening in self._each("Estimating at each level"):
            for family, own, parts in zip(screening.families, rows, found, strict=True):
                count, fit = screening.estimates(family, own, g / 2)
                expected = np.maximum(count + np.nan_to_num(fit.shift), 0)
                parts.append(np.stack([count, expected, fit.theta, fit.lower, fit.upper]))
        return [
            _Fits(count.astype(np.int64), expected, Interval(theta, lower, upper, g=g))
            for count, expected, theta, lower, upper in (np.stack(parts, 1) for parts in found)
        ]


def find_changes(
    subject: Items, options: Options, *, between: str, wanted: list[str], all: bool
) -> Result:
    """Search all the baskets for candidates, and compare each one's θ between the levels."""
    _check_between(subject, options, between)
    pinned = [find_item(subject, name) for name in wanted]
    parts = split(subject, between)
    pooled = Screening(subject, options, exhaustive=all)
    itemsets = [family.members for family in pooled.families]
    levels = _Levels(parts, options, itemsets)
    tests, log_p = _test(levels, everything=all)
    log_adjusted = _adjusted(log_p, tests, options)

    rows = [
        np.flatnonzero(
            (~np.isnan(adjusted) if all else is_significant(adjusted, options.alpha))
            & holding(subject, members, pinned)
        )
        for members, adjusted in zip(itemsets, log_adjusted, strict=True)
    ]
    changes, by_level = _tables(subject, levels, rows, log_p, log_adjusted)
    facts = {
        "transactions": subject.data.total,
        "items": subject.data.items.num_rows,
        "frequent_items": int(
            (subject.data.item_counts[subject.eligible] >= pooled.min_count).sum()
        ),
        "min_count": pooled.min_count,
        **{f"min_count_{f.size}": pooled.threshold(f.size) for f in pooled.families[1:]},
        "between": between,
        "levels": len(parts),
        "candidates": sum(map(len, itemsets)),
        "tests": tests,
        "significant": sum(int(is_significant(p, options.alpha).sum()) for p in log_adjusted),
        "reported": changes.num_rows,
        "unit": unit_of(subject),
    }
    settings = ("max_size", "alpha", "correction", "beta", "by", "adjust", "customer")
    summary = summary_table(**facts, **{name: getattr(options, name) for name in settings})
    parameters = asdict(options) | {"between": between, "containing": wanted, "all": all}
    tables = {"changes": changes, "levels": by_level, "summary": summary}
    origin = subject.data.origin.noting(*_notices(pooled, tests))
    return Result("changes", tables, parameters, origin)


def _check_between(subject: Items, options: Options, between: str) -> None:
    data = subject.data
    compared = set(data.find_attributes(between))
    if options.customer and data.find_attribute(options.customer) in compared:
        raise InputError(
            f"--between and --customer are both {excerpt(between)}, and one customer is no sample "
            "of customers. Give --between a period or a segment."
        )


def _test(levels: _Levels, *, everything: bool) -> tuple[int, list[LogP]]:
    """The number of tests, and each size's p-values: NaN where none was needed, or possible."""
    options, rough = levels.options, levels.rough()
    tests = sum(int((part.levels > 1).sum()) for part in rough)
    threshold = options.alpha / (1 if options.correction == "none" else max(tests, 1))
    rows = []
    for part in rough:
        hopeful = heterogeneity.log_p_of(_BENEFIT * part.statistic(), part.levels)
        rows.append(np.flatnonzero(hopeful <= (0 if everything else math.log(threshold))))

    # The curves are exact where it matters most: at the critical value, and halfway to it.
    critical = max(NormalDist().inv_cdf(threshold / 2) ** 2, 4.0)
    far = [fit.interval for fit in levels.fits(rows, critical)]
    if options.customer:
        curves = list(map(heterogeneity.clustered_curves, far))
    else:
        near = [fit.interval for fit in levels.fits(rows, critical / 4)]
        curves = list(map(heterogeneity.profile_curves, near, far))
    log_p = [np.full(len(members), np.nan) for members in levels.itemsets]
    for own, chosen, curve, interval in zip(log_p, rows, curves, far, strict=True):
        statistic = heterogeneity.least_total(curve, len(chosen))
        own[chosen] = heterogeneity.log_p_of(statistic, (~np.isnan(interval.theta)).sum(0))
    return tests, log_p


def _adjusted(log_p: list[LogP], tests: int, options: Options) -> list[LogP]:
    flat = np.concatenate([*log_p, np.zeros(0)])
    known, correction = ~np.isnan(flat), cast(pvalues.Correction, options.correction)
    flat[known] = pvalues.adjust(flat[known], tests, correction)
    return np.split(flat, np.cumsum([len(part) for part in log_p], dtype=np.int64))[:-1]


def _tables(
    subject: Items, levels: _Levels, rows: list[Ids], log_p: list[LogP], log_adjusted: list[LogP]
) -> tuple[pa.Table, pa.Table]:
    """``changes``, smallest p first, and ``levels``, in the same order."""
    options, names = levels.options, pa.array(levels.names)
    fits = levels.fits(rows, 2 * level_of(options.beta))
    empty = np.zeros((len(names), 0))
    count, expected, theta, lower, upper = (
        (
            np.hstack([empty, *parts])
            for parts in zip(*((f.count, f.expected, *f.interval[:3]) for f in fits), strict=True)
        )
        if fits
        else [empty] * 5
    )
    itemsets = [members[own] for members, own in zip(levels.itemsets, rows, strict=True)]
    table = pa.concat_tables(
        pa.table(item_columns(subject.data, part) | {"size": np.full(len(part), part.shape[1])})
        for part in itemsets or [np.zeros((0, 2), dtype=np.int32)]
    )
    own_p, adjusted = (
        np.concatenate([np.zeros(0), *(p[own] for p, own in zip(parts, rows, strict=True))])
        for parts in (log_p, log_adjusted)
    )
    lowest = np.where(np.isnan(theta), np.inf, theta).argmin(0)
    highest = np.where(np.isnan(theta), -np.inf, theta).argmax(0)
    at = np.arange(table.num_rows)
    with np.errstate(invalid="ignore"):
        difference = np.nan_to_num(theta[highest, at] - theta[lowest, at], posinf=np.inf)
    columns = {
        **p_columns(own_p, adjusted),
        "significant": is_significant(adjusted, options.alpha),
        "difference": difference,
        "highest": names.take(highest),
        "lowest": names.take(lowest),
    }
    for name, column in columns.items():
        table = table.append_column(name, pa.array(column))

    order = reading_order(whole(table["items"]), to_numpy(table["log10_p"]).round(9))
    order = order[difference[order] >= options.min_effect]
    table, finding = table.take(order), np.arange(1, len(order) + 1)
    wording = finding - 1
    if (same := same_tables(subject, table)) is not None:
        ratio = count.sum(0)[order] / np.maximum(expected.sum(0)[order], 1e-300)
        wording = best_wording(table["items"], ratio, same)
    table = table.append_column("mirror", pa.array(wording != finding - 1))
    table = table.append_column("finding", pa.array(finding)).drop_columns("ids")

    row, level = np.divmod(np.arange(len(order) * len(names)), len(names))
    place = level, order[row]
    listed = [name for name in ("finding", "items", "names") if name in table.column_names]
    by_level = {name: table[name].take(row) for name in listed} | {
        "level": names.take(level),
        "transactions": levels.totals[level],
        "count": count[place].astype(np.int64),
        "expected": expected[place],
        "theta": floats(theta[place]),
        "theta_lower": floats(lower[place]),
        "theta_upper": floats(upper[place]),
    }
    return table, pa.table(by_level)


def _notices(pooled: Screening, tests: int) -> list[Notice]:
    notices = search_notices(pooled)
    if not tests:
        text = "No combination can be tested at two levels. Lower --min-count or --min-support."
        notices.append(Notice("nothing_to_compare", text))
    return notices
