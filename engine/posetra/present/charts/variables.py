"""The charts of ``variables``."""

import itertools
import math

import pyarrow.compute as pc

from posetra.present.cells import itemset, number
from posetra.present.charts import networks
from posetra.present.charts.axis import Axis
from posetra.present.charts.chart import Chart, Choice, Drawing, Line, Look, Mark, empty
from posetra.present.views import Row
from posetra.tables.result import ResultTables

_LINKS = 50
_ROWS = 15
_RISING = Look("rise together", "blue", "circle")
_FALLING = Look("one rises, one falls", "orange", "square")
_RELATED = Look("related in another way", "green", "circle")
_TRIPLE = Look("only as part of a triple", "grey", "square")


def network(result: ResultTables, choice: Choice) -> Drawing:
    """The direct links, strongest first. A triple joins those of its pairs that have no link."""
    title, table = "The direct links", result["links"]
    direct = table.filter(pc.field("direct"))
    rows = direct.sort_by([("size", "ascending"), ("kl_direct", "descending")])
    links: dict[frozenset[str], networks.Link] = {}
    for row in rows.to_pylist():
        for a, b in itertools.combinations(row["columns"], 2):
            # The root of a strength in nats is about in proportion to a correlation.
            links.setdefault(
                frozenset((a, b)), networks.Link(a, b, math.sqrt(row["kl_direct"] or 0), _look(row))
            )
    if not links:
        return empty(title, "No link between columns is direct.")
    shown = list(links.values())[: choice.top or _LINKS]
    caption = "A line joins two columns that stay related with the others held fixed. "
    caption += "A thicker line is a stronger link."
    if len(shown) < len(links):
        caption += f" These are the {len(shown)} strongest of {len(links):,} lines."
    return networks.network(title, caption, shown)


def _look(row: Row) -> Look:
    if row["size"] > 2:
        return _TRIPLE
    if row["trend_direct"] is None:
        return _RELATED
    return _RISING if row["trend_direct"] > 0 else _FALLING


def strengths(result: ResultTables, choice: Choice) -> Chart:
    """The strongest links, direct or not."""
    title, table = "The strongest links", result["links"].filter(pc.field("significant"))
    rows = table.sort_by([("kl", "descending")])[: choice.top or _ROWS].to_pylist()
    if not rows:
        return empty(title, "No link is beyond chance.")
    looks = {True: Look("direct", "blue", "bar"), False: Look("not direct", "grey", "bar")}
    lines = [
        Line(
            itemset(row["columns"]),
            [Mark(looks[bool(row["direct"])], span=(0, row["kl"]))],
            number(row["kl"], ".3f"),
        )
        for row in rows
    ]
    caption = f"The first {len(rows)} of {table.num_rows:,}." * (len(rows) < table.num_rows)
    axis = Axis.linear("Strength, in nats", [0, *(row["kl"] for row in rows)])
    return Chart(title, caption, axis, lines)
