"""The picture of interactions as a network of items."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from posetra.numerics.arrays import Floats
from posetra.present.cells import distinct_labels
from posetra.present.interactions import InteractionsPresenter
from posetra.present.pictures import style
from posetra.present.pictures.interactions import DIRECTIONS
from posetra.present.pictures.style import BLUE, GREY, ORANGE, key, label
from posetra.present.presenter import Choice
from posetra.tables.result import Result

_LINKS = 25
_LINES: dict[str, dict[str, Any]] = {
    DIRECTIONS[True]: {"color": BLUE, "linestyle": "-"},
    DIRECTIONS[False]: {"color": ORANGE, "linestyle": (0, (2, 1))},
    "any two go together, and their links overlap": {"color": GREY, "linestyle": ":"},
}


def network(result: Result, choice: Choice) -> Figure:
    """Items round an oval, joined by their pairs, and through a hub for three or more."""
    told = InteractionsPresenter(result)
    kind, strength = ("direct", "theta_direct") if told.has("direct") else ("significant", "theta")
    title = f"The network of {'direct ' if told.has('direct') else ''}interactions"
    rows = told.leading.slice(0, choice.top or _LINKS).to_pylist()
    if not rows:
        return style.nothing(title, f"No interaction is {kind}.")
    places = _round_an_oval(_linked_order([row["items"] for row in rows]))
    about = style.smallest_p_words(len(rows), told.leading.num_rows, f"{kind} interactions")
    height = max(0.18 * (len(places) + 1), 3) + 0.6
    picture = style.figure(10.5, height, title, f"{about}Thicker lines are stronger.")
    axes = picture.subplots()
    strongest = max((abs(r[strength]) for r in rows if math.isfinite(r[strength])), default=1.0)
    for row in rows:
        width = 0.7 + 2.8 * min(abs(row[strength]) / strongest, 1)
        _link(axes, [places[item] for item in row["items"]], width, _LINES[_meaning(row)])
    short = distinct_labels(told.wording.names(list(places)), 56)
    for item, (x, y) in places.items():
        axes.plot(x, y, "o", color="black", ms=4.5, zorder=4)
        text, align = label(short[told.wording.name(item)], 36, 2), "left" if x > 0 else "right"
        axes.text(x + math.copysign(0.04, x), y, text, size=8.5, ha=align, va="center")
    axes.set(xlim=(-2.2, 2.2), ylim=(-1, 1))
    axes.set_axis_off()
    drawn = set(map(_meaning, rows))
    entries = [key(text, lw=2, **look) for text, look in _LINES.items() if text in drawn]
    if any(row["size"] > 2 for row in rows):
        entries.append(key("three or more items", marker="D", ls=""))
    style.legend(picture, entries)
    return picture


def _meaning(row: dict[str, Any]) -> str:
    return list(_LINES)[-1] if row.get("relation") == "overlap" else DIRECTIONS[row["theta"] > 0]


def _round_an_oval(items: list[str]) -> dict[str, Floats]:
    """Down the right side and up the left, at even heights, so that no two names touch."""
    half = (len(items) + 1) // 2
    heights = np.linspace(1, -1, half + 2)[1:-1]
    places = {}
    for index, item in enumerate(items):
        side, y = (1, heights[index]) if index < half else (-1, heights[2 * half - 1 - index])
        places[item] = np.array([side * math.sqrt(1 - y**2), y])
    return places


def _link(axes: Axes, points: list[Floats], width: float, look: dict[str, Any]) -> None:
    hub = np.mean(points, axis=0) * 0.55
    if len(points) == 2:
        t = np.linspace(0, 1, 40)[:, None]
        hub *= 1.3 - np.linalg.norm(points[0] - points[1]) / 2
        curve = (1 - t) ** 2 * points[0] + 2 * t * (1 - t) * hub + t**2 * points[1]
        axes.plot(*curve.T, lw=width, alpha=0.85, **look)
        return
    for point in points:
        axes.plot(*np.array([hub, point]).T, lw=width * 0.6, alpha=0.7, **look)
    axes.plot(*hub, "D", color=look["color"], mec="white", ms=8, zorder=3)


def _linked_order(itemsets: list[list[str]]) -> list[str]:
    """The items depth first, so that linked ones stand side by side."""
    links: dict[str, list[str]] = defaultdict(list)
    for items in itemsets:
        for item in items:
            links[item] += items
    ordered: dict[str, None] = {}
    waiting = list(links)[::-1]
    while waiting:
        if (item := waiting.pop()) not in ordered:
            ordered[item] = None
            waiting += sorted(links[item], key=lambda other: -len(links[other]))
    return list(ordered)
