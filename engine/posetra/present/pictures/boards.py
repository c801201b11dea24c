"""The picture of a whole leaderboard, with each label as a thin line."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from posetra.present.charts.axis import Axis
from posetra.present.charts.boards import LOOKS, largest_boards, look_of, strength_axis
from posetra.present.charts.chart import Choice
from posetra.present.pictures import style
from posetra.present.pictures.style import COLOURS, key, label
from posetra.present.views import Row
from posetra.tables.result import ResultTables

_NAMES_IN_AN_INCH = 4.5


def overview(result: ResultTables, choice: Choice) -> Figure:
    """Every label's interval beside the places that it could hold, with a name at even steps."""
    boards, which = largest_boards(result)
    height = 6.5 if len(boards) == 1 else 3.5
    picture = style.figure(9.5, height * len(boards) + 0.5, "The whole leaderboard", which)
    panels = picture.subplots(len(boards), 2, squeeze=False)
    for (name, rows), (left, right) in zip(boards.items(), panels, strict=True):
        shown = rows[: choice.top]
        _spans(left, strength_axis(result, shown), shown, "lower", "upper")
        left.plot([row["strength"] for row in shown], range(len(shown)), "k.", ms=2)
        places = Axis.places("Places that it could hold", len(rows))
        _spans(right, places, shown, "best_rank", "worst_rank")
        named = range(0, len(shown), math.ceil(len(shown) / (_NAMES_IN_AN_INCH * height)))
        names = [label(f"{shown[at]['place']}. {shown[at]['label']}", 30) for at in named]
        left.set_yticks(named, names)
        right.set_yticks([])
        left.set_title(label(name, 50), loc="left", size=10, weight="bold")
    style.legend(picture, [key(look.meaning, COLOURS[look.colour]) for look in LOOKS.values()])
    return picture


def _spans(axes: Axes, axis: Axis, rows: list[Row], low: str, high: str) -> None:
    """A line for each row, from its value in the column ``low`` to that in ``high``."""
    starts, stops = ([axis.clipped(row[end]) for row in rows] for end in (low, high))
    colours = [COLOURS[look_of(row).colour] for row in rows]
    width = min(250 / len(rows), 4)
    axes.hlines(range(len(rows)), starts, stops, colours, lw=width, capstyle="projecting")
    style.tidy(axes).set_xticks(list(axis.ticks), list(axis.ticks.values()))
    axes.set(xlim=(axis.low, axis.high), ylim=(len(rows) * 1.01, -0.6 - len(rows) * 0.01))
    axes.set_xlabel(label(axis.title, 60), size=9)
