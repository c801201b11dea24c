"""The two kinds of picture that a page can draw: a chart of named rows, and a network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from posetra.present.charts.axis import Axis

Colour: TypeAlias = Literal["blue", "orange", "green", "pink", "yellow", "sky", "grey"]
Shape: TypeAlias = Literal["circle", "square", "diamond", "triangle", "ring", "tick", "bar"]


class Choice(NamedTuple):
    """Which part of a result to draw."""

    query: object = None
    pair: tuple[str, str] | None = None
    top: int | None = None


class Look(NamedTuple):
    """How one kind of mark is drawn, and what the legend says of it.

    Shape repeats colour, for those who cannot tell colours apart. In a network, a ``circle`` is a
    solid line and any other shape a dashed one.
    """

    meaning: str
    colour: Colour
    shape: Shape


class Mark(NamedTuple):
    """A point, a span, or a point on a span. The span of a ``bar`` is drawn thick."""

    look: Look
    point: float | None = None
    span: tuple[float, float] | None = None


class Line(NamedTuple):
    """One row of a chart: its name, its marks, and its figures in words."""

    name: str
    marks: Sequence[Mark]
    note: str = ""


@dataclass(frozen=True)
class Chart:
    """Named rows on one scale. Without rows, ``caption`` says why there are none.

    Attributes:
        reference: The value at which a line runs down through all the rows.
        stacked: Whether a row's marks stand one under another, so that their spans do not cover
            each other.
    """

    title: str
    caption: str
    axis: Axis
    lines: Sequence[Line]
    reference: float | None = None
    stacked: bool = False

    @property
    def legend(self) -> list[Look]:
        """The looks that are used. A tick marks what the others are compared with, and is last."""
        looks = dict.fromkeys(mark.look for line in self.lines for mark in line.marks)
        return sorted(looks, key=lambda look: look.shape == "tick")


class Edge(NamedTuple):
    """A link between two nodes, by their positions. ``weight`` runs from 0 to 1."""

    a: int
    b: int
    weight: float
    look: Look


@dataclass(frozen=True)
class Network:
    """Named nodes and their links. Linked nodes stand near each other in ``nodes``."""

    title: str
    caption: str
    nodes: Sequence[str]
    edges: Sequence[Edge]

    @property
    def legend(self) -> list[Look]:
        """The looks that are used."""
        return list(dict.fromkeys(edge.look for edge in self.edges))

    @property
    def parts(self) -> list["Network"]:
        """The runs of nodes between which no link passes."""
        spanned = {at for edge in self.edges for at in range(*sorted(edge[:2]))}
        stops = [at + 1 for at in range(len(self.nodes)) if at not in spanned]
        return [self._part(start, stop) for start, stop in pairwise([0, *stops])]

    def _part(self, start: int, stop: int) -> "Network":
        own = (edge for edge in self.edges if start <= edge.a < stop)
        edges = [edge._replace(a=edge.a - start, b=edge.b - start) for edge in own]
        return replace(self, nodes=self.nodes[start:stop], edges=edges)

    @property
    def longest_edge(self) -> int:
        """The most places that lie between two linked nodes."""
        return max((abs(edge.a - edge.b) for edge in self.edges), default=1)


Drawing: TypeAlias = Chart | Network


def empty(title: str, why: str) -> Chart:
    """The chart of a result that has nothing to draw."""
    return Chart(title, why, Axis.linear("", []), [])


def surest(shown: int, total: int, noun: str) -> str:
    """The sentence that says which rows are drawn, or nothing if all of them are."""
    return f"The {shown} surest of {total:,} {noun}. " if shown < total else ""
