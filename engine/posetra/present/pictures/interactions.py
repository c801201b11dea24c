"""Pictures of interactions and of one itemset's cells."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import StrMethodFormatter

from posetra.present.interactions import InteractionsPresenter
from posetra.present.pictures import style
from posetra.present.pictures.style import (
    BLUE,
    GREY,
    ORANGE,
    POINTS,
    itemset_label,
    key,
    label,
    smallest_p_words,
)
from posetra.present.presenter import Choice
from posetra.tables.result import Result

_ROWS = 20
_CELLS = 32
_LINES: dict[bool, dict[str, Any]] = {
    True: {"color": BLUE, "linestyle": "-"},
    False: {"color": ORANGE, "linestyle": (0, (2, 1))},
}
_DIRECTIONS = {True: "more often than its parts explain", False: "less often"}


def intervals(result: Result, choice: Choice) -> Figure:
    """θ with its β-cut, for the first rows."""
    table, title = (
        InteractionsPresenter(result).rows("interactions"),
        "The strength of each interaction",
    )
    rows = table.slice(0, choice.top or _ROWS).to_pylist()
    if not rows:
        return style.nothing(title, "No interaction was found.")
    rows.sort(key=lambda row: -row["theta"])
    ends = [row[end] for row in rows for end in ("theta_lower", "theta_upper")]
    finite = [0.0, *filter(math.isfinite, ends)]
    pad = 0.1 * (max(finite) - min(finite)) or 1.0
    low, high = min(finite) - pad, max(finite) + pad
    about = smallest_p_words(len(rows), table.num_rows, "interactions")
    about += f"Lines show the interval of θ at β = {result.summary['beta']:g}."
    picture = style.figure(9.5, 0.34 * len(rows) + 1.2, title, about)
    axes = style.tidy(picture.subplots())
    for index, row in enumerate(rows):
        look, theta = POINTS[row["theta"] > 0], row["theta"]
        span = np.clip([row["theta_lower"], row["theta_upper"]], low, high)
        axes.plot(span, [index] * 2, color=look["color"], lw=2)
        arrow: dict[str, Any] = (
            {} if math.isfinite(theta) else {"marker": ">" if theta > 0 else "<", "ms": 8}
        )
        fill = None if row["significant"] else "white"
        axes.plot(np.clip(theta, low, high), index, **look | arrow, mfc=fill, clip_on=False)
    axes.axvline(0, color=GREY, lw=1)
    style.name_rows(axes, [itemset_label(row["items"]) for row in rows])
    axes.set(xlim=(low, high), xlabel="θ (for a pair, the log odds ratio; 0 is no interaction)")
    entries = [key(text, **POINTS[side]) for side, text in _DIRECTIONS.items()]
    entries += [key("not significant", marker="o", mfc="white")] * any(
        not r["significant"] for r in rows
    )
    entries += [key("infinite: a cell is empty", marker=">")] * any(
        math.isinf(r["theta"]) for r in rows
    )
    style.legend(picture, entries)
    return picture


def network(result: Result, choice: Choice) -> Figure:
    """Items round an oval, joined by their pairs, and through a hub for three or more."""
    table, title = InteractionsPresenter(result).rows("interactions"), "The network of interactions"
    table = table.filter(table["significant"])
    rows = table.slice(0, choice.top or 25).to_pylist()
    if not rows:
        return style.nothing(title, "No interaction is significant.")
    items = _linked_order([row["items"] for row in rows])
    half = (len(items) + 1) // 2
    heights = np.linspace(1, -1, half + 2)[1:-1]
    places = {}
    for index, item in enumerate(items):
        side, y = (1, heights[index]) if index < half else (-1, heights[2 * half - 1 - index])
        places[item] = np.array([side * math.sqrt(1 - y**2), y])
    about = (
        smallest_p_words(len(rows), table.num_rows, "significant interactions")
        + "Thicker lines are stronger."
    )
    picture = style.figure(10.5, max(0.36 * half, 3) + 0.6, title, about)
    axes = picture.subplots()
    strongest = max((abs(r["theta"]) for r in rows if math.isfinite(r["theta"])), default=1.0)
    for row in rows:
        look, points = _LINES[row["theta"] > 0], [places[item] for item in row["items"]]
        width = 0.7 + 2.8 * min(abs(row["theta"]) / strongest, 1)
        hub = np.mean(points, axis=0) * 0.55
        if len(points) == 2:
            t = np.linspace(0, 1, 40)[:, None]
            hub *= 1.3 - np.linalg.norm(points[0] - points[1]) / 2
            curve = (1 - t) ** 2 * points[0] + 2 * t * (1 - t) * hub + t**2 * points[1]
            axes.plot(*curve.T, lw=width, alpha=0.85, **look)
        else:
            for point in points:
                axes.plot(*np.array([hub, point]).T, lw=width * 0.6, alpha=0.7, **look)
            axes.plot(*hub, "D", color=look["color"], mec="white", ms=8, zorder=3)
    for item, (x, y) in places.items():
        axes.plot(x, y, "o", color="black", ms=4.5, zorder=4)
        align = "left" if x > 0 else "right"
        axes.text(
            x + math.copysign(0.04, x), y, label(item, 32, 2), size=8.5, ha=align, va="center"
        )
    axes.set(xlim=(-2.1, 2.1), ylim=(-1, 1))
    axes.set_axis_off()
    entries = [key(text, lw=2, **_LINES[side]) for side, text in _DIRECTIONS.items()]
    entries += [key("three or more items", marker="D", ls="")] * any(r["size"] > 2 for r in rows)
    style.legend(picture, entries)
    return picture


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


def cells(result: Result, choice: Choice) -> Figure:
    """Each cell's observed count beside the one expected without the interaction."""
    everything = sorted(result["cells"].to_pylist(), key=lambda row: -len(row["items"]))
    rows = everything[: choice.top or _CELLS]
    about = f"The {len(rows)} fullest of {len(everything)} cells. " * (len(rows) < len(everything))
    picture = style.figure(
        9.5, 0.48 * len(rows) + 1.2, "Observed and expected", about + result.summary["reason"]
    )
    axes = style.tidy(picture.subplots())
    looks: dict[str, dict[str, Any]] = {
        "observed": {"facecolor": BLUE},
        "expected": {"facecolor": "white", "edgecolor": ORANGE, "hatch": "////"},
    }
    for shift, (column, look) in zip((-0.19, 0.19), looks.items(), strict=True):
        counts = [row[column] for row in rows]
        bars = axes.barh(np.arange(len(rows)) + shift, counts, 0.36, **look)
        digits = int(column == "expected")
        axes.bar_label(bars, [f"{count:,.{digits}f}" for count in counts], size=8, padding=3)
    names = [
        itemset_label(row["items"]) + ", not the rest" * bool(row["without"])
        if row["items"]
        else "none of the items"
        for row in rows
    ]
    style.name_rows(axes, names)
    skewed = max(row["observed"] for row in rows) > 30 * max(
        rows[0]["observed"], rows[0]["expected"]
    )
    if skewed:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(x=0.12)
    axes.set_xlabel("Baskets" + " (logarithmic)" * skewed)
    texts = "observed", "expected without the interaction"
    style.legend(
        picture, [Patch(label=t, **look) for t, look in zip(texts, looks.values(), strict=True)]
    )
    return picture
