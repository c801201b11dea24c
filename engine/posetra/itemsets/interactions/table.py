"""A family's rows of the result table.

The column ``ids`` lists each row's item ids in the order of their names. It is for the steps that
follow, and no result keeps it.
"""

import math

import numpy as np
import pyarrow as pa

from posetra.itemsets.common import p_columns
from posetra.itemsets.counting.families import Family
from posetra.itemsets.interactions.screening import Screening
from posetra.numerics.arrays import Array, Counts, Floats, Ids, LogP, Mask
from posetra.numerics.intervals import level_of
from posetra.tables.columns import floats, lists, whole
from posetra.tables.transactions import Transactions


def is_significant(log_adjusted: LogP, alpha: float) -> Mask:
    """False for an untested row too."""
    return log_adjusted <= math.log(alpha)


def result_table(screening: Screening, family: Family, log_p: LogP, log_adjusted: LogP) -> pa.Table:
    """The result columns of all the itemsets of a family, without ranks."""
    data, options = screening.subject.data, screening.options
    rows, size = np.arange(len(family.members)), family.members.shape[1]
    count, fit = screening.estimates(family, rows, level_of(options.beta))
    expected = np.maximum(count + np.nan_to_num(fit.shift), 0)
    total = family.tables(rows).sum(0) if screening.subject.gaps else data.total
    columns = {
        **item_columns(data, family.members),
        "size": np.full(len(rows), size),
        "count": count,
        "expected": expected,
        "theta": floats(fit.theta),
        "theta_lower": floats(fit.lower),
        "theta_upper": floats(fit.upper),
        "kl": floats(fit.divergence / np.maximum(total, 1)),
        "g": floats(2 * fit.divergence),
        **{name: floats(column) for name, column in p_columns(log_p, log_adjusted).items()},
        "significant": is_significant(log_adjusted, options.alpha),
        **{name: floats(column) for name, column in measures(family.tables(rows)).items()},
        "excess": count - expected,
    }
    return pa.table(columns | screening.estimator.columns(family, rows))


def item_columns(data: Transactions, members: Ids) -> dict[str, pa.Array]:
    """``ids`` and ``items``, and with a product table ``names``, ``groups`` and ``same_group``."""
    ids = data.by_name[np.sort(data.renumbering(data.by_name)[members], axis=1)].astype(np.int32)
    offsets = np.arange(len(ids) + 1) * ids.shape[1]
    columns = {"ids": lists(offsets, ids.ravel())}
    for column, source in {"items": "name", "names": "label", "groups": "group"}.items():
        if source in data.items.column_names:
            columns[column] = lists(offsets, whole(data.items[source]).take(ids.ravel()))
    if "groups" in columns:
        codes = whole(data.items["group"]).dictionary_encode().indices.fill_null(-1)
        group: Array = codes.to_numpy()[ids]
        columns["same_group"] = pa.array((group == group[:, :1]).all(1), mask=(group < 0).any(1))
    return columns


def measures(cells: Counts) -> dict[str, Floats]:
    """The association-rule measures of tables of shape (2^k, itemsets). None is adjusted.

    ``confidence`` is that of the itemset's best rule: the largest chance of one item given the
    rest. ``lift`` is the support over the product of the items' own.
    """
    full, total, count = len(cells) - 1, cells.sum(0), cells[-1]
    bits = [1 << member for member in range(full.bit_length())]
    with np.errstate(divide="ignore", invalid="ignore"):
        support = count / total
        shares = [cells[np.arange(len(cells)) & bit > 0].sum(0) / total for bit in bits]
        rarest_rest = count + cells[[full - bit for bit in bits]].min(0)
        return {
            "support": support,
            "confidence": count / rarest_rest,
            "lift": support / np.prod(shares, axis=0),
        }
