"""The look that all pictures share."""

import io
import textwrap
import warnings
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from posetra.present.cells import shortened, visible

# Okabe and Ito's colours, which the colour-blind can tell apart. Shape always repeats colour.
COLOURS = {
    "blue": "#0072B2",
    "orange": "#D55E00",
    "green": "#009E73",
    "pink": "#CC79A7",
    "yellow": "#E69F00",
    "sky": "#56B4E9",
    "grey": "#666666",
}
*SERIES, GREY = COLOURS.values()
BLUE, ORANGE = SERIES[:2]
PALE_BLUE, PALE_GREY = "#DCECF7", "#F2F2F2"


class Picture(Figure):
    """A figure that shows in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        return encoded(self, "png")


def figure(width: float, height: float, title: str, subtitle: str = "") -> Figure:
    """An empty figure under a heading. Both of its texts may hold users' text."""
    lines = label(subtitle, int(width * 13), 3)
    heading = 0.45 + 0.19 * len(lines.splitlines())
    total = height + heading
    picture = Picture((width, total), dpi=130, facecolor="white")
    picture.set_layout_engine("constrained", rect=(0.005, 0.005, 0.99, height / total))
    picture.text(
        0.012, 1 - 0.12 / total, label(title, int(width * 9)), size=13, weight="bold", va="top"
    )
    picture.text(0.012, 1 - 0.40 / total, lines, size=9.5, color=GREY, va="top")
    return picture


def label(text: str, width: int = 40, lines: int = 1) -> str:
    """Users' text, wrapped and cut to fit, and never read as mathematics."""
    wrapped = (
        textwrap.wrap(visible(text[: width * (lines + 1)]), width) if lines > 1 else [visible(text)]
    )
    kept = [*wrapped[: lines - 1], shortened(" ".join(wrapped[lines - 1 :]), width)]
    return "\n".join(filter(None, kept)).replace("$", r"\$")


def tidy(axes: Axes, grid: Any = "x") -> Axes:
    """Light grid lines, and no frame."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis=grid, color="#E4E4E4")
    axes.set_axisbelow(True)
    axes.tick_params(labelsize=9)
    return axes


def name_rows(axes: Axes, names: list[str]) -> None:
    """Label the rows 0, 1, … from the top down."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def key(text: str, color: str = GREY, **look: Any) -> Line2D:
    """An entry of a legend."""
    return Line2D([], [], label=text, color=color, **look)


def legend(picture: Figure, entries: list[Any]) -> None:
    """One legend, below everything."""
    picture.legend(handles=entries, loc="outside lower center", ncols=4, frameon=False, fontsize=9)


def nothing(title: str, why: str) -> Figure:
    """The picture of an empty result."""
    return figure(7, 0.3, title, why)


def encoded(picture: Figure, form: str) -> bytes:
    """A figure as the bytes of a file. SVG keeps its text as text, in the reader's fonts."""
    content = io.BytesIO()
    with warnings.catch_warnings(), matplotlib.rc_context({"svg.fonttype": "none"}):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        picture.savefig(content, format=form)
    return content.getvalue()
