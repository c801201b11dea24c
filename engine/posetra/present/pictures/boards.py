"""Pictures of a leaderboard: its top places by name, and all its labels at a glance."""

from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from posetra.present.cells import distinct_labels
from posetra.present.pictures import style
from posetra.present.pictures.style import BLUE, GREY, PALE_GREY, key, label
from posetra.present.presenter import Choice
from posetra.tables.result import Result

Rows: TypeAlias = list[dict[str, Any]]

_LABELS = 30
_LABELS_OF_EACH = 10
_BOARDS = 6
_NAMES_IN_OVERVIEW = 30
_LOOKS: dict[bool, dict[str, Any]] = {
    True: {"color": BLUE, "marker": "o"},
    False: {"color": GREY, "marker": "s"},
}
_KEYS = {True: "could be the best", False: "is surely below some label"}


def leaderboard(result: Result, choice: Choice) -> Figure:
    """The strongest labels' intervals, beside their ranges of rank."""
    boards, which = _boards(result)
    top = choice.top or (_LABELS if len(boards) == 1 else _LABELS_OF_EACH)
    if (longest := max(map(len, boards.values()))) > top:
        which += f"The first {top} of {'up to ' if len(boards) > 1 else ''}{longest:,} labels. "
    heights = [0.24 * len(rows[:top]) + 0.8 for rows in boards.values()]
    picture = style.figure(9.5, sum(heights) + 0.5, "Leaderboard", which + _promise(result))
    panels = picture.subplots(len(boards), 2, height_ratios=heights, squeeze=False)
    for (name, rows), (left, right) in zip(boards.items(), panels, strict=True):
        shown = rows[:top]
        _strengths(left, shown, size=5, width=1.6)
        _ranks(right, shown, len(rows), thickness=0.55)
        _tiers(left, right, shown)
        short = distinct_labels([row["label"] for row in shown], 32)
        style.name_rows(left, [label(text, 32) for text in short.values()])
        style.name_rows(right, [""] * len(shown))
        left.set_title(label(name, 50), loc="left", size=10, weight="bold")
    _finish(picture, result, *panels[-1])
    return picture


def overview(result: Result, choice: Choice) -> Figure:
    """Every label as a thin line, with a name at even steps."""
    boards, which = _boards(result)
    height = 6.5 if len(boards) == 1 else 3.5
    title = "The whole leaderboard"
    picture = style.figure(9.5, height * len(boards) + 0.5, title, which + _promise(result))
    panels = picture.subplots(len(boards), 2, squeeze=False)
    for (name, rows), (left, right) in zip(boards.items(), panels, strict=True):
        shown = rows[: choice.top]
        _strengths(left, shown, size=2, width=0.6)
        _ranks(right, shown, len(rows), thickness=0.75)
        step = -(-len(shown) * 6.5 // (_NAMES_IN_OVERVIEW * height))
        named = range(0, len(shown), int(step))
        left.set_yticks(named, [label(f"{i + 1}. {shown[i]['label']}", 30) for i in named])
        right.set_yticks([])
        for axes in (left, right):
            axes.set_ylim(len(shown) * 1.01, -0.6 - len(shown) * 0.01)
        left.set_title(label(name, 50), loc="left", size=10, weight="bold")
    _finish(picture, result, *panels[-1])
    return picture


def _boards(result: Result) -> tuple[dict[str, Rows], str]:
    """The boards to draw, and a sentence if some are left out."""
    rows = result["leaderboard"].to_pylist()
    boards = {name: list(own) for name, own in groupby(rows, lambda row: row.get("board", ""))}
    if len(boards) <= _BOARDS:
        return boards, ""

    def games(name: str) -> int:
        return sum(row["wins"] + row["ties"] + row["losses"] for row in boards[name])

    largest = sorted(boards, key=games, reverse=True)[:_BOARDS]
    which = f"The {_BOARDS} of {len(boards):,} boards with the most games. "
    return {name: boards[name] for name in largest}, which


def _promise(result: Result) -> str:
    facts = result.summary
    settled = f"The games settle {facts['stated']:,} of {facts['pairs']:,} pairs"
    if facts["per_pair"]:
        return f"{settled}, each tested alone."
    return f"{settled}, and a board's ranks hold together with {_level(result)} confidence."


def _level(result: Result) -> str:
    return f"{100 * (1 - result.summary['alpha']):.10g}%"


def _strengths(axes: Axes, rows: Rows, *, size: float, width: float) -> None:
    """A very long interval runs off the edge, so that it cannot squeeze the others."""
    strength, lower, upper, best = (
        np.array([row[column] for row in rows])
        for column in ("strength", "lower", "upper", "could_be_best")
    )
    margins = (upper - strength)[np.isfinite(upper)]
    room = min(margins.max(), 3 * np.median(margins)) * 1.1 if len(margins) else 1.0
    start, stop = strength.min() - room, strength.max() + room
    for flag, look in _LOOKS.items():
        own = np.flatnonzero(best == flag)
        ends = np.maximum(lower[own], start), np.minimum(upper[own], stop)
        axes.hlines(own, *ends, color=look["color"], linewidth=width)
        axes.plot(strength[own], own, linestyle="", markersize=size, **look)
    style.tidy(axes).set_xlim(start, stop)


def _ranks(axes: Axes, rows: Rows, labels: int, *, thickness: float) -> None:
    axes.barh(
        range(len(rows)),
        [row["worst_rank"] - row["best_rank"] + 0.8 for row in rows],
        left=[row["best_rank"] - 0.4 for row in rows],
        height=thickness,
        color=[_LOOKS[row["could_be_best"]]["color"] for row in rows],
        alpha=0.75,
    )
    last = min(max(row["worst_rank"] for row in rows) * 1.05, labels)
    ticks = MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]).tick_values(0, last)
    style.tidy(axes).set_xticks([1, *(tick for tick in ticks if 1 < tick <= last)])
    axes.set_xlim(0.4, last + 0.6)


def _tiers(left: Axes, right: Axes, rows: Rows) -> None:
    """Shade every other tier, and name each at the right."""
    several_sets = rows[-1]["component"] > 1
    start = 0
    runs = groupby(rows, lambda row: (row["component"], row["tier"]))
    for number, ((component, tier), members) in enumerate(runs):
        stop = start + len(list(members))
        if number % 2:
            for axes in (left, right):
                axes.axhspan(start - 0.5, stop - 0.5, color=PALE_GREY, zorder=0)
        name = f"set {component}, tier {tier}" if several_sets else f"tier {tier}"
        right.text(
            1.01,
            start,
            name,
            transform=right.get_yaxis_transform(),
            va="center",
            size=8,
            color=GREY,
        )
        start = stop


def _finish(picture: Figure, result: Result, left: Axes, right: Axes) -> None:
    left.set_xlabel(f"Strength, with its own {_level(result)} interval", size=9)
    right.set_xlabel("Ranks that it could hold", size=9)
    entries: list[Any] = [key(_KEYS[flag], **look) for flag, look in _LOOKS.items()]
    style.legend(picture, entries)
