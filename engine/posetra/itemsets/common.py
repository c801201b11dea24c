"""What the analyses of itemsets share: their threshold, and the columns of their results."""

import math
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted
from posetra.numerics.arrays import Array
from posetra.numerics.pvalues import LN_10
from posetra.remedies import Remedy, flag
from posetra.tables.baskets import Baskets
from posetra.tables.columns import lists, ragged, to_numpy, whole
from posetra.tables.transactions import Transactions


def given_count(total: int, min_support: float | None, min_count: int | None) -> int | None:
    """The threshold as a count. The support is taken as the decimal it was written as."""
    if min_support is None:
        return None if min_count is None else int(min_count)
    # 7 / 93 and the like were rounded on their way here, which must not cost a whole basket.
    return max(math.ceil(Fraction(str(min_support)) * total * (1 - Fraction(1, 10**15))), 1)


def one_size_error(size: int) -> InputError:
    """The refusal to adjust for size where all baskets have the same."""
    return InputError(
        f"Every basket has {counted(size, 'item')}, so there is no size to adjust for. Leave out "
        f"{flag('adjust', 'size')}.",
        Remedy(adjust=None),
    )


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


def with_names(table: pa.Table, data: Transactions) -> pa.Table:
    """A table with ``items``, and their readable ``names`` as a last column if the log has any."""
    if "label" not in data.items.column_names:
        return table
    offsets, keys = ragged(table["items"])
    labels = whole(data.items["label"]).take(pc.index_in(keys, whole(data.items["name"])))
    return table.append_column("names", lists(offsets, labels))


def reading_order(items: pa.ListArray, *keys: Array) -> Array:
    """The rows by these keys, then by size and names: an order that no input order affects."""
    columns = [*keys, pc.list_value_length(items), pc.binary_join(items, "\0")]
    table = pa.table({str(position): column for position, column in enumerate(columns)})
    return to_numpy(pc.sort_indices(table, [(name, "ascending") for name in table.column_names]))
