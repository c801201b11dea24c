"""What the analyses of itemsets share: their threshold, and the columns of their results."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, check_range, check_whole
from posetra.numerics.arrays import Array
from posetra.numerics.pvalues import LN_10
from posetra.remedies import flag
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.transactions import Transactions

COUNTS = ("auto", "sql", "tiles")


def check_threshold(min_support: float | None, min_count: int | None) -> None:
    """Refuse a threshold that makes no sense, before any data are read."""
    if min_support is not None and min_count is not None:
        raise InputError(
            f"{flag('min_support')} and {flag('min_count')} set the same threshold. Give one of "
            "them."
        )
    check_range("min_support", min_support, 0, 1)
    check_whole("min_count", min_count, 1)


def comma_list(names: str | Iterable[str] | None) -> str | None:
    """Column names as the command line gives them."""
    if names is None or isinstance(names, str | int):
        return None if names is None else str(names)
    return ",".join(map(str, names)) or None


def given_count(total: int, min_support: float | None, min_count: int | None) -> int | None:
    """The threshold as a count. The support is taken as the decimal it was written as."""
    if min_support is None:
        return None if min_count is None else int(min_count)
    # 7 / 93 and the like were rounded on their way here, which must not cost a whole basket.
    return max(math.ceil(Fraction(str(min_support)) * total * (1 - Fraction(1, 10**15))), 1)


def p_columns(log_p: Array, log_adjusted: Array) -> dict[str, Array]:
    """The three columns of p-values, from natural logarithms."""
    return {
        "log10_p": log_p / LN_10 + 0.0,
        "p_adjusted": np.exp(log_adjusted),
        "log10_p_adjusted": log_adjusted / LN_10 + 0.0,
    }


def sorted_names(data: Transactions, itemsets: Baskets) -> pa.ListArray:
    """Itemsets as lists of text, each sorted by name."""
    ranked = itemsets.renamed(data.renumbering(data.by_name)).as_sets()
    return data.names(ranked.offsets, data.by_name[ranked.items])


def reading_order(items: pa.ListArray, *keys: Array) -> Array:
    """The rows by these keys, then by size and names: an order that no input order affects."""
    columns = [*keys, pc.list_value_length(items), pc.binary_join(items, "\0")]
    table = pa.table({str(position): column for position, column in enumerate(columns)})
    return to_numpy(pc.sort_indices(table, [(name, "ascending") for name in table.column_names]))
