"""What the user hears about rankings once they are read."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt
from posetra.order.arrays import Array
from posetra.readers.detect.lookalikes import lookalike_notice
from posetra.tables.order_text import describe_orders
from posetra.tables.rankings import Rankings, square

_MANY_CATEGORIES = 15


def described(rankings: Rankings, layout: str) -> Rankings:
    """The rankings with the line that says how they were read, and with their notices."""
    informative = rankings.outcomes.any(1) & (rankings.weights > 0)
    if not informative.any():
        raise InputError(
            f"No row of {rankings.origin.name}, read as {layout}, compares two labels. Check the "
            "flags that describe the rankings. For top-t lists, add --unranked last."
        )
    row, labels = int(informative.argmax()), rankings.labels
    better = square(rankings.outcomes[row] > 0, rankings.outcomes[row] < 0, len(labels))
    shown = np.flatnonzero((better | better.T).any(0))
    echo = describe_orders(better[np.ix_(shown, shown)][None], [labels[i] for i in shown])[
        0
    ].as_py()
    total = int(rankings.weights.sum())
    rows = counted(len(rankings), "row") + (
        f" (weight {total:,})" if total != len(rankings) else ""
    )
    description = (
        f"Read {rankings.origin.name} as {layout}: {rows}, {len(labels)} labels, "
        f"{counted(rankings.features.num_columns, 'feature')}. "
        f"{'The first row' if row == 0 else f'Row {row + 1}'} says: "
        f"{echo if len(echo) < 160 else echo[:159] + '…'}"
    )
    origin = replace(rankings.origin, description=description)
    if silent := int((~rankings.outcomes.any(1)).sum()):
        origin = origin.noting(f"No two labels are compared in {counted(silent, 'row')}.")
    origin = origin.noting(*lookalike_notice(pa.array(labels), "labels"))
    for name, column in zip(rankings.features.column_names, rankings.features.columns, strict=True):
        if pa.types.is_string(column.type):
            levels = pc.unique(column).drop_null()
            origin = origin.noting(*lookalike_notice(levels, f"values of {excerpt(name)}"))
            if len(levels) > max(_MANY_CATEGORIES, len(rankings) / 5):
                origin = origin.noting(
                    f"Read {excerpt(name)} as {len(levels):,} unrelated categories. If they are "
                    "dates or have an order, give numbers instead."
                )
    rankings = replace(rankings, origin=origin)
    return rankings if rankings.weights.all() else rankings.take(np.flatnonzero(rankings.weights))


def position_notices(ranks: Array) -> tuple[str, ...]:
    """A warning where 0 or -1 seems to stand for unranked: counting from 0, every row has one."""
    zeros = (ranks == 0).sum(1)
    notice = (
        "Some positions are 0 or below, which reads as better than 1. If that means unranked, "
        "leave those cells empty."
    )
    return (notice,) * bool((ranks < 0).any() or (zeros.any() and not zeros.all()))
