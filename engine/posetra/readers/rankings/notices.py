"""What the user hears about rankings once they are read."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt
from posetra.readers.detect.lookalikes import lookalike_notice
from posetra.remedies import flag
from posetra.tables.order_text import describe_orders
from posetra.tables.origin import Notice
from posetra.tables.rankings import Rankings

_MANY_CATEGORIES = 15


def described(rankings: Rankings, reading: str, layout: str, *, games: bool = False) -> Rankings:
    """The rankings with the line that says how they were read, and with their notices."""
    decided = rankings.placings.decided()
    informative = decided & (rankings.weights > 0)
    if games and not informative.any() and any(len(own.row) for own in rankings.games()):
        raise InputError(
            f"Every game of {rankings.origin.name}, read as {layout}, is a tie, so nothing ranks "
            "the labels. If some had a winner, check the columns that hold the results."
        )
    if not informative.any():
        raise InputError(
            f"No row of {rankings.origin.name}, read as {layout}, compares two labels. Check the "
            f"flags that describe the rankings. For top-t lists, add {flag('unranked', 'last')}."
        )
    row, rows = int(informative.argmax()), counted(len(rankings), "row")
    if (total := int(rankings.weights.sum())) != len(rankings):
        rows += f" (weight {total:,})"
    description = (
        f"Read {reading} as {layout}: {rows}, {len(rankings.labels):,} labels, "
        f"{counted(rankings.features.num_columns, 'feature')}. "
        f"{'The first row' if row == 0 else f'Row {row + 1}'} says: {in_words(rankings, row)}"
    )
    origin = replace(rankings.origin, description=description)
    silent = ~decided
    if games:
        # A tie is an ordinary result of a game.
        silent &= np.isnan(rankings.placings.place).reshape(len(rankings), -1).any(1)
    if silent.any():
        text = f"No label is preferred to another in {counted(int(silent.sum()), 'row')}."
        origin = origin.noting(Notice("uncompared_rows", text))
    alike = lookalike_notice(pa.array(rankings.labels), "labels", loosely=True)
    rankings = replace(rankings, origin=origin.noting(*alike, *_category_notices(rankings)))
    return rankings if rankings.weights.all() else rankings.take(np.flatnonzero(rankings.weights))


def in_words(rankings: Rankings, row: int) -> str:
    """One row's preferences in words."""
    games = next(rankings.placings.take(np.array([row])).games())
    better = np.zeros((len(rankings.labels),) * 2, dtype=bool)
    better[games.first, games.second] = games.outcome > 0
    better[games.second, games.first] |= games.outcome < 0
    shown = np.flatnonzero(better.any(0) | better.any(1))
    if not len(shown):
        return "a tie" if len(games.row) else "no result"
    names = [rankings.labels[label] for label in shown]
    text: str = describe_orders(better[np.ix_(shown, shown)][None], names)[0].as_py()
    return text if len(text) < 160 else text[:159] + "…"


def _category_notices(rankings: Rankings) -> Iterator[Notice]:
    for name, column in zip(rankings.features.column_names, rankings.features.columns, strict=True):
        if not pa.types.is_string(column.type):
            continue
        levels = pc.unique(column).drop_null()
        yield from lookalike_notice(levels, f"values of {excerpt(name)}")
        if len(levels) > max(_MANY_CATEGORIES, len(rankings) / 5):
            text = (
                f"Read {excerpt(name)} as {len(levels):,} unrelated categories. If they are "
                "dates or have an order, give numbers instead."
            )
            yield Notice("many_categories", text)
