"""Charts and networks, drawn with matplotlib."""

import math
import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Arc, Patch

from posetra.present.cells import distinct_labels
from posetra.present.charts.chart import Chart, Drawing, Look, Mark, Network
from posetra.present.pictures import style
from posetra.present.pictures.style import COLOURS, GREY, key, label

_WIDTH = 52
"""Characters in one line of a row's name."""

_MARKERS = {"square": "s", "diamond": "D", "triangle": "^", "tick": "|"}


def draw(drawing: Drawing) -> Figure:
    """The figure of a chart or a network."""
    if isinstance(drawing, Network):
        return _network(drawing)
    return _chart(drawing) if drawing.lines else style.nothing(drawing.title, drawing.caption)


def point_style(look: Look) -> dict[str, Any]:
    """matplotlib's keywords for a point."""
    fill = "white" if look.shape == "ring" else COLOURS[look.colour]
    size = 10 if look.shape == "tick" else 5.5
    marker = _MARKERS.get(look.shape, "o")
    return {"color": COLOURS[look.colour], "marker": marker, "mfc": fill, "ms": size, "ls": ""}


def _chart(chart: Chart) -> Figure:
    names = _row_names([line.name for line in chart.lines])
    lanes = max(len(line.marks) for line in chart.lines) if chart.stacked else 1
    row_height = max(0.12 + 0.15 * max(name.count("\n") + 1 for name in names), 0.16 * lanes + 0.15)
    picture = style.figure(9.5, row_height * len(names) + 1.1, chart.title, chart.caption)
    axes, axis = style.tidy(picture.subplots()), chart.axis
    for row, line in enumerate(chart.lines):
        shifts = np.linspace(-0.5, 0.5, len(line.marks) + 2)[1:-1] * chart.stacked
        for mark, shift in zip(line.marks, shifts, strict=True):
            _mark(axes, chart, mark, row + shift, 0.55 / lanes)
        place: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "va": "center"}
        axes.text(1.015, row, label(line.note, 36), size=8.5, color=GREY, **place)
    if chart.reference is not None:
        axes.axvline(chart.reference, color=GREY, lw=1)
    axes.set_xscale("log" if axis.logarithmic else "linear")
    axes.minorticks_off()
    axes.set_xticks(list(axis.ticks), list(axis.ticks.values()))
    axes.set_xlim(axis.low, axis.high)
    axes.set_xlabel(label(axis.title, 70, 2), size=9)
    style.name_rows(axes, names)
    style.legend(picture, [_legend_entry(look) for look in chart.legend if look.meaning])
    return picture


def _row_names(names: list[str]) -> list[str]:
    """Each name in at most three lines. Different names stay different, however they are cut."""
    short = distinct_labels(names, math.floor(2.6 * _WIDTH))
    wrapped = (textwrap.wrap(short[name], _WIDTH) for name in names)
    return ["\n".join(label(line, 2 * _WIDTH) for line in lines) for lines in wrapped]


def _mark(axes: Axes, chart: Chart, mark: Mark, y: float, thickness: float) -> None:
    colour = COLOURS[mark.look.colour]
    if mark.span is not None:
        start, stop = map(chart.axis.clipped, mark.span)
        if mark.look.shape == "bar":
            axes.barh(y, stop - start, thickness, start, color=colour)
        else:
            axes.plot([start, stop], [y, y], color=colour, lw=1.6)
    if mark.point is not None:
        axes.plot(chart.axis.clipped(mark.point), y, clip_on=False, **point_style(mark.look))


def _legend_entry(look: Look) -> Any:
    if look.shape == "bar":
        return Patch(color=COLOURS[look.colour], label=label(look.meaning, 50))
    return key(label(look.meaning, 50), **point_style(look))


def _network(network: Network) -> Figure:
    """The names in a list, with each link as an arc beside it."""
    count = len(network.nodes)
    picture = style.figure(8, 0.24 * count + 0.6, network.title, network.caption)
    axes = picture.subplots()
    for edge in network.edges:
        height = abs(edge.a - edge.b)
        width = 2 * (height / network.longest_edge) ** 0.85
        line = {"lw": 0.9 + 3 * edge.weight, "alpha": 0.75, **_line_style(edge.look)}
        middle = (0, (edge.a + edge.b) / 2)
        axes.add_patch(Arc(middle, width, height, theta1=90, theta2=270, **line))
    axes.plot([0] * count, range(count), "o", color="black", ms=4.5)
    short = distinct_labels(network.nodes, 60)
    for row, name in enumerate(network.nodes):
        axes.text(0, row, f"   {label(short[name], 60)}", size=9, va="center")
    axes.set(xlim=(-1.05, max(1.3, 20 / network.longest_edge)), ylim=(count - 0.5, -0.5))
    axes.set_axis_off()
    style.legend(picture, [key(look.meaning, lw=2, **_line_style(look)) for look in network.legend])
    return picture


def _line_style(look: Look) -> dict[str, Any]:
    return {"color": COLOURS[look.colour], "ls": "-" if look.shape == "circle" else "--"}
