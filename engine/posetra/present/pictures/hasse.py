"""Hasse diagrams, laid out in layers."""

import itertools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.numerics.intervals import covers
from posetra.present.pictures.style import BLUE, GREY, PALE_BLUE, PALE_GREY

BOXES: dict[bool, dict[str, Any]] = {
    True: {"facecolor": PALE_BLUE, "edgecolor": BLUE, "linewidth": 1.8},
    False: {"facecolor": PALE_GREY, "edgecolor": GREY, "linewidth": 0.7},
}
"""The look of a box that stands out, and of one that does not."""


_BEND_WIDTH = 0.3


@dataclass(frozen=True)
class Layout:
    """The layer, from 0, and the place across it, of each element and then of each bend.

    An edge has a bend in each layer that it skips. A bend takes room there as an element does, so
    that the edge never seems to touch a box on its way.
    """

    routes: list[list[int]]
    layer: Ids
    place: Floats
    breadth: float

    @classmethod
    def of(cls, before: Mask) -> Self:
        """``before[a, b]`` is a strict order. Each point moves near those that it is joined to."""
        depth = np.zeros(len(before), dtype=np.int64)
        for element in np.argsort(before.sum(0), kind="stable"):
            depth[element] = depth[before[:, element]].max(initial=-1) + 1
        layers, routes = depth.tolist(), []
        for a, b in zip(*np.nonzero(covers(before)), strict=True):
            skipped = range(depth[a] + 1, depth[b])
            routes.append([a, *range(len(layers), len(layers) + len(skipped)), b])
            layers += skipped
        layer, links = np.array(layers), np.zeros((len(layers), len(layers)), dtype=bool)
        for route in routes:
            links[route[1:], route[:-1]] = True
        width = np.where(np.arange(len(layer)) < len(before), 1.0, _BEND_WIDTH)
        place = np.arange(len(layer), dtype=np.float64)
        for sweep in range(7):
            for level in range(layer.max() + 1)[:: -1 if sweep % 2 else 1]:
                own = np.flatnonzero(layer == level)
                near = (links.T if sweep % 2 else links)[own]
                pull = np.where(near.any(1), near @ place / np.maximum(near.sum(1), 1), place[own])
                own = own[np.argsort(pull, kind="stable")]
                place[own] = np.cumsum(width[own]) - (width[own] + width[own].sum()) / 2
        return cls(routes, layer, place, float(np.bincount(layer, width).max()))

    @property
    def layers(self) -> int:
        """The length of the longest chain."""
        return int(self.layer.max()) + 1

    def draw(self, axes: Axes, texts: list[str], marked: list[bool], *, sideways: bool) -> None:
        """Boxes joined by arrows, from the top down or from left to right."""
        points = np.column_stack((self.layer, self.place) if sideways else (self.place, self.layer))
        boxes = []
        for (x, y), text, mark in zip(points[: len(texts)], texts, marked, strict=True):
            frame = {"boxstyle": "round,pad=0.35", **BOXES[mark]}
            boxes.append(axes.text(x, y, text, ha="center", va="center", size=8.5, bbox=frame))
        half = np.array([0.3, 0] if sideways else [0, 0.2])
        for first, *bends, last in self.routes:
            stops: list[tuple[Any, Any]] = [((1.03, 0.5) if sideways else (0.5, 0), boxes[first])]
            stops += [(points[bend] + side * half, "data") for bend in bends for side in (-1, 1)]
            stops.append(((-0.03, 0.5) if sideways else (0.5, 1), boxes[last]))
            for (start, start_frame), (end, end_frame) in itertools.pairwise(stops):
                final = end_frame is boxes[last]
                look = {"arrowstyle": "-|>" if final else "-", "color": GREY, "linewidth": 0.8}
                look["shrinkA"] = 3 if start_frame is boxes[first] else 0
                look["shrinkB"] = 4 if final else 0
                axes.annotate(
                    "", end, start, end_frame, start_frame, {**look, "patchA": None}, zorder=1
                )
        for text_or_arrow in axes.texts:
            text_or_arrow.set_in_layout(False)
        along, across = (-0.5, self.layers - 0.5), (-self.breadth / 2, self.breadth / 2)
        axes.set_xlim(*(along if sideways else across))
        axes.set_ylim(*(across if sideways else along)[::-1])
        axes.set_axis_off()
