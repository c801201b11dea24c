"""For ``inspect``: what each column of rankings was taken for, and the first games."""

import numpy as np
import pyarrow as pa

from posetra.options.rankings import ReadingOptions
from posetra.readers.rankings.layout import Layout
from posetra.readers.rankings.notices import in_words
from posetra.tables.columns import free_names
from posetra.tables.rankings import Rankings

_ROLES = {"sides": "side", "scores": "score", "ranks": "position", "names": "label"}
_BESIDE = {"ties": "it is named as the ties", "names": "it has the names of the columns"}


def parts_of(
    layout: Layout, rankings: Rankings, options: ReadingOptions
) -> dict[str, tuple[str, str]]:
    """Each column's role and the reason for it. A column with two has the more telling."""
    parts = dict.fromkeys(rankings.features.column_names, ("feature", "has no other role"))
    if time := rankings.context.time:
        parts[time] = "time", "given" if options.time else "it holds dates"
    weight = layout.stream.find(options.weight, "weight")
    for option, names in ({"id": layout.key, "weight": weight} | layout.columns).items():
        reason = (layout.reasons | _BESIDE).get(option, "given")
        parts |= dict.fromkeys(names, (_ROLES.get(option, option), reason))
    return parts


def found_options(layout: Layout) -> dict[str, object]:
    """The options that would spell out what was found."""
    columns = layout.columns | {"id": layout.key}
    return {option: tuple(columns[option]) for option in layout.reasons}


def first_rankings(rankings: Rankings, most: int) -> pa.Table:
    """The table ``sample``: each row's id and sides, and its ``result`` in words."""
    some = rankings.take(np.arange(min(len(rankings), most)))
    columns = [] if some.ids is None else [("id", some.ids)]
    if some.sides:
        labels = pa.array(some.labels)
        sides = some.placings.label.reshape(len(some), -1).T
        columns += [(name, labels.take(own)) for name, own in zip(some.sides, sides, strict=True)]
    columns.append(("result", pa.array([in_words(some, row) for row in range(len(some))])))
    if (rankings.weights != 1).any():
        columns.append(("count", pa.array(some.weights)))
    return pa.table([cells for _, cells in columns], free_names(name for name, _ in columns))
