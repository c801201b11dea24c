"""The picture of a decomposition: its poset, with each node's coordinates and score."""

from collections import defaultdict

import numpy as np
import pyarrow.compute as pc
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from posetra.present.cells import itemset, number
from posetra.present.charts.chart import Choice
from posetra.present.pictures import style
from posetra.present.pictures.hasse import BOXES, Layout
from posetra.present.pictures.style import key, label
from posetra.tables.result import ResultTables

_NODES = 16


def poset(result: ResultTables, choice: Choice) -> Figure:
    """The most frequent nodes with all that lies below them, from left to right."""
    table = result["nodes"].sort_by([("count", "descending"), ("node", "ascending")])
    below = _choose(table["node"].to_pylist(), result, choice.top or _NODES)
    nodes = table.filter(pc.field("node").isin(list(below))).to_pylist()
    layout = Layout.of(np.array([[a["node"] in below[b["node"]] for b in nodes] for a in nodes]))
    joiner = " → " if result.parameters["poset"] == "prefix" else " + "
    texts = [
        f"{label(itemset(node['items'], joiner), 30, 2) if node['items'] else '⊥ (all the rest)'}\n"
        f"p {node['probability']:.2g}   η {node['eta']:.2g}   "
        f"θ {number(node['theta'], '.2f') or '?'}\n"
        f"score {node['kl']:.3g}"
        for node in nodes
    ]
    about = ""
    if len(nodes) < table.num_rows:
        about = f"{len(nodes)} of {table.num_rows:,} nodes: frequent ones, and all below them. "
    about += (
        "p is a node's share of the data, η the sum of p over the nodes at or above it, θ its own "
        "effect on ln p, and the score the information lost without that effect."
    )
    tall = 0.22 + 0.15 * max(text.count("\n") + 1 for text in texts)
    picture = style.figure(
        max(2.9 * layout.layers, 7.5), tall * layout.breadth + 0.7, "The poset", about
    )
    layout.draw(picture.subplots(), texts, [n["significant"] for n in nodes], sideways=True)
    entries = [
        Patch(label="significant", **BOXES[True]),
        Patch(label="not significant", **BOXES[False]),
    ]
    style.legend(picture, [*entries, key("arrow: below → above", linewidth=0.8)])
    return picture


def _choose(by_count: list[int], result: ResultTables, most: int) -> dict[int, set[int]]:
    """Some nodes, each with those below it. Joins come first, as they show structure."""
    lower: dict[int, list[int]] = defaultdict(list)
    for below, above in zip(*result["edges"].to_pydict().values(), strict=True):
        lower[above].append(below)

    def down_from(node: int) -> set[int]:
        reached: set[int] = set()
        frontier = {node}
        while len(reached) <= most and (
            frontier := {b for a in frontier for b in lower[a]} - reached
        ):
            reached |= frontier
        return reached

    chosen: set[int] = set()
    joins = [node for node in by_count if len(lower[node]) > 1]
    for node in [*joins[: most // 3], *by_count]:
        if len(chosen) < most and len(wider := chosen | down_from(node) | {node}) <= most:
            chosen = wider
    return {node: down_from(node) for node in chosen}
