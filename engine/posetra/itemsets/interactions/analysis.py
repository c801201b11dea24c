"""``interactions``: the itemsets that occur more or less than their smaller parts explain."""

import math
from dataclasses import asdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.common import as_itemsets, p_columns, reading_order, sorted_names
from posetra.itemsets.counting.candidates import Family
from posetra.itemsets.interactions.cautions import cautions
from posetra.itemsets.interactions.options import Options
from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.subjects import Items
from posetra.order.arrays import Array
from posetra.order.intervals import level_of, rank_ranges
from posetra.tables.columns import floats, to_numpy, whole
from posetra.tables.result import Result, summary_table


def find_interactions(subject: Items, options: Options, *, wanted: list[str], all: bool) -> Result:
    """Search and test. Only itemsets with every ``wanted`` item are reported."""
    pinned = [subject.find(name) for name in wanted]
    screening = Screening(subject, options, exhaustive=all)
    parts = [_report(screening, index, pinned, all) for index in range(len(screening.families))]
    table = pa.concat_tables(parts or [_report_nothing(screening)])
    order = reading_order(whole(table["items"]), np.round(to_numpy(table["log10_p"]), 9))
    tables = {"interactions": table.take(order), **_offsets(screening)}
    tables["summary"] = summary_table(**facts(screening), reported=table.num_rows)
    parameters = asdict(options) | {"containing": list(map(str, wanted)), "all": all}
    origin = subject.data.origin.noting(*screening.notices, *cautions(screening))
    return Result("interactions", tables, parameters, origin)


def facts(screening: Screening) -> dict[str, object]:
    """What the summary says of a search."""
    options, data = screening.options, screening.subject.data
    offsets = {f"offset_{size}": mean for size, (_, mean) in screening.offsets.items()}
    sizes = range(2, len(screening.families) + 2) if options.adjust else ()
    return {
        "transactions": data.total,
        "items": data.items.num_rows,
        "frequent_items": screening.frequent_items,
        "min_count": screening.min_count,
        "min_support": screening.min_count / data.total,
        "max_size": options.max_size,
        "candidates": sum(len(family.members) for family in screening.families),
        "tests": screening.tests,
        **{f"tests_{size}": tests for size, tests in enumerate(screening.tests_by_size, 2)},
        "significant": sum(int(_significant(screening, p).sum()) for p in screening.log_adjusted),
        "alpha": options.alpha,
        "correction": options.correction,
        "beta": options.beta,
        "by": options.by,
        "adjust": options.adjust,
        "strata": screening.confounders.strata,
        **{f"offset_{size}": 0.0 for size in sizes},
        **offsets,
        "counts": "tiles" if screening.counter.tuned else "sql",
    }


def result_table(
    screening: Screening, family: Family, log_p: Array, log_adjusted: Array
) -> pa.Table:
    """The result columns of all the itemsets of a family, without ranks."""
    data, (rows, size) = screening.subject.data, family.members.shape
    count, fit = screening.estimates(family, np.arange(rows), level_of(screening.options.beta))
    columns = {
        "items": sorted_names(data, as_itemsets(family.members)),
        "size": np.full(rows, size),
        "count": count,
        "expected": np.maximum(count + np.nan_to_num(fit.shift), 0),
        "theta": floats(fit.theta),
        "theta_lower": floats(fit.lower),
        "theta_upper": floats(fit.upper),
        "kl": floats(fit.divergence / data.total),
        "g": floats(2 * fit.divergence),
        **{name: floats(column) for name, column in p_columns(log_p, log_adjusted).items()},
        "significant": _significant(screening, log_adjusted),
    }
    return pa.table(columns)


def _significant(screening: Screening, log_adjusted: Array) -> Array:
    return log_adjusted <= math.log(screening.options.alpha)


def _report(screening: Screening, index: int, pinned: list[int], everything: bool) -> pa.Table:
    subject, family = screening.subject, screening.families[index]
    log_p, log_adjusted = screening.log_p[index], screening.log_adjusted[index]
    wanted = ~np.isnan(log_p) if everything else _significant(screening, log_adjusted)
    for item in subject.identity(np.array(pinned, dtype=np.int64)):
        wanted &= (subject.identity(family.members) == item).any(1)
    rows = np.flatnonzero(wanted)
    worded = subject.worded(
        family, rows, pinned, lambda: screening.estimates(family, rows, 0)[1].theta
    )
    table = result_table(screening, worded, log_p[rows], log_adjusted[rows])
    strong = np.abs(to_numpy(table["theta"])) >= screening.options.min_effect
    return _ranked(table.filter(strong), subject.tables(worded.members[strong]))


def _report_nothing(screening: Screening) -> pa.Table:
    cells = np.zeros((4, screening.confounders.classes, 0), dtype=np.int64)
    nothing = Family(np.zeros((0, 2), dtype=np.int32), lambda _: cells)
    return _ranked(result_table(screening, nothing, np.zeros(0), np.zeros(0)), nothing.members)


def _best_wording(table: pa.Table, tables: Array) -> Array:
    """For each row, the one that best words its table: in excess, and then with the fewest noes."""
    if tables.min(initial=0) >= 0:
        return np.arange(len(tables))
    excess = to_numpy(table["count"]) / np.maximum(to_numpy(table["expected"]), 1e-300)
    noes = pc.match_substring_regex(whole(table["items"]).flatten(), "(?i)=(0|no?|f(alse)?)$")
    order = np.lexsort((-excess.round(9), to_numpy(noes).reshape(tables.shape).sum(1), excess <= 1))
    _, first, same = np.unique(np.sort(tables[order]), True, True, axis=0)
    rows: Array = order[first][same.ravel()][np.argsort(order)]
    return rows


def _ranked(table: pa.Table, tables: Array) -> pa.Table:
    """Add ``mirror``, and each row's range of ranks by |θ| among the rows that are none."""
    distinct, place = np.unique(_best_wording(table, tables), return_inverse=True)
    lower, upper = (to_numpy(table[end])[distinct] for end in ("theta_lower", "theta_upper"))
    best, worst = rank_ranges(np.maximum(np.maximum(lower, -upper), 0), np.maximum(-lower, upper))
    table = table.append_column("mirror", [distinct[place] != np.arange(len(place))])
    return table.append_column("best_rank", [best[place]]).append_column(
        "worst_rank", [worst[place]]
    )


def _offsets(screening: Screening) -> dict[str, pa.Table]:
    others = screening.confounders.others
    if others is None:
        return {}
    sizes = np.array(list(screening.offsets), dtype=np.int64)
    values = [offsets for offsets, _ in screening.offsets.values()]
    columns = {"size": np.repeat(sizes, len(others)), "other_items": np.tile(others, len(sizes))}
    return {"offsets": pa.table(columns | {"offset": np.concatenate([*values, np.zeros(0)])})}
