"""The charts of ``interactions``: one finding in each row, and their network."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present.cells import itemset, number
from posetra.present.charts import networks
from posetra.present.charts.axis import Axis
from posetra.present.charts.chart import Chart, Choice, Drawing, Line, Look, Mark, empty, surest
from posetra.present.finding_words import amount, times_expected
from posetra.present.interactions import InteractionsPresenter
from posetra.present.views import Row
from posetra.tables.result import ResultTables

STRENGTH = "Strength: for a pair, the log of the odds ratio"

_ROWS = 15
_LINKS = 22
_LOOKS = {
    True: Look("together more often than expected", "blue", "circle"),
    False: Look("less often", "orange", "square"),
}
_UNSURE = Look("not significant", "grey", "ring")
_PAIRS = pc.field("size") == 2


def strength_axis(rows: Sequence[Row]) -> Axis:
    """An axis that holds 0 and every finite θ. A long interval widens it by half at most."""
    thetas = [row["theta"] for row in rows]
    points = [0.0, *filter(math.isfinite, thetas)]
    reach = (max(points) - min(points)) / 2 if all(map(math.isfinite, thetas)) else math.inf
    low, high = min(points) - (reach or 1), max(points) + (reach or 1)
    ends = [row[end] for row in rows for end in ("theta_lower", "theta_upper")]
    ends = [min(max(end, low), high) for end in ends if math.isfinite(end)]
    return Axis.linear(STRENGTH, [*points, *ends])


def interval_words(rows: Sequence[Row]) -> str:
    """What the lines through the points are."""
    words = "A line is the range of strengths that the data support."
    if any(math.isinf(row["theta"]) for row in rows):
        words += " A point on the edge is infinite: some combination never occurs."
    return words


def intervals(result: ResultTables, choice: Choice) -> Chart:
    """θ with its interval, for the first findings."""
    told, title = InteractionsPresenter(result), "The strength of each finding"
    table = told.leading if told.leading.num_rows else told.rows("interactions")
    rows = table.slice(0, choice.top or _ROWS).to_pylist()
    if not rows:
        return empty(title, "No interaction was found.")
    lines = [
        Line(
            itemset(told.wording.names(row["items"])),
            [Mark(_look(row), row["theta"], (row["theta_lower"], row["theta_upper"]))],
            _against(row),
        )
        for row in sorted(rows, key=lambda row: -row["theta"])
    ]
    caption = surest(len(rows), table.num_rows, _noun(told)) + interval_words(rows)
    caption += f" The figures count {told.noun}s, against the number expected."
    return Chart(title, caption, strength_axis(rows), lines, reference=0)


def complements(result: ResultTables, choice: Choice) -> Chart:
    """The pairs that meet more often than expected. With groups, those across groups."""
    told = InteractionsPresenter(result)
    chosen = pc.field("relation") == "complement" if told.grouped else pc.field("theta") > 0
    title = "What goes together, across groups" if told.grouped else "Pairs that go together"
    return _ratios(told, _pairs(told).filter(chosen), choice, title)


def substitutes(result: ResultTables, choice: Choice) -> Chart:
    """The pairs that meet less often than expected. With groups, those within a group."""
    told = InteractionsPresenter(result)
    chosen = pc.field("relation") == "substitute" if told.grouped else pc.field("theta") < 0
    title = "What replaces what, within a group" if told.grouped else "Pairs that avoid each other"
    return _ratios(told, _pairs(told).filter(chosen), choice, title)


def _pairs(told: InteractionsPresenter) -> pa.Table:
    """The pairs to draw, surest first. With levels, those that only repeat a wider one are not."""
    pairs = told.leading.filter(_PAIRS)
    return pairs.filter(pc.field("leads")).sort_by("log10_p") if told.has("leads") else pairs


def _ratios(told: InteractionsPresenter, pairs: pa.Table, choice: Choice, title: str) -> Chart:
    """A bar from 1 to each pair's count over its expected count."""
    rows = pairs.slice(0, choice.top or _ROWS).to_pylist()
    if not rows:
        return empty(title, "No such pair was found.")
    rows.sort(key=times_expected, reverse=rows[0]["theta"] > 0)
    lines = [
        Line(
            itemset(told.wording.names(row["items"])),
            [Mark(_look(row)._replace(shape="bar"), span=(1, times_expected(row)))],
            _against(row),
        )
        for row in rows
    ]
    caption = surest(len(rows), pairs.num_rows, "pairs")
    if told.has("leads"):
        caption += "A pair that only repeats a wider link is left out. "
    caption += f"The figures are a pair's shared {told.noun}s, against the number expected."
    axis = Axis.ratios("Times the expected number", map(times_expected, rows))
    return Chart(title, caption, axis, lines, reference=1)


def network(result: ResultTables, choice: Choice) -> Drawing:
    """The links of the widest level, or else those between the groups, or else the items' own."""
    told = InteractionsPresenter(result)
    pairs, most, among = _pairs(told), choice.top or _LINKS, ""
    if told.has("level") and pairs.num_rows:
        linked = pairs["level"].unique().to_pylist()
        widest = next(n for n in result["coverage"]["level"].to_pylist()[::-1] if n in linked)
        pairs, among = pairs.filter(pc.field("level") == widest), f", by {widest.replace('_', ' ')}"
    elif told.grouped and (between := _between_groups(pairs)):
        links = [networks.Link(a, b, n, _LOOKS[True]) for (a, b), n in between.most_common(most)]
        caption = "A line joins two groups whose products go together. A thicker one stands for "
        caption += f"more pairs, up to {number(links[0].strength)}."
        if len(links) < len(between):
            caption += f" These are the {most} thickest of {len(between):,}."
        return networks.network("The links between groups", caption, links)
    rows = pairs.slice(0, most).to_pylist()
    if not rows:
        return empty("The network", "No pair is linked.")
    largest = max((abs(row["theta"]) for row in rows if math.isfinite(row["theta"])), default=1)
    links = [
        networks.Link(a, b, min(abs(row["theta"]), largest), _look(row))
        for row in rows
        for a, b in [told.wording.names(row["items"])]
    ]
    which = surest(len(rows), pairs.num_rows, "pairs") or f"{counted(len(rows), 'pair')}. "
    title = f"The network of {'direct ' if told.has('direct') else ''}links{among}"
    return networks.network(title, f"{which}A thicker line is a stronger link.", links)


def _between_groups(pairs: pa.Table) -> Counter[tuple[str, str]]:
    """How many complements each two groups have."""
    groups = pairs.filter(pc.field("relation") == "complement")["groups"].to_pylist()
    return Counter(two for own in groups for two in itertools.combinations(sorted(set(own)), 2))


def _noun(told: InteractionsPresenter) -> str:
    return "direct findings" if told.has("direct") and told.leading.num_rows else "findings"


def _look(row: Row) -> Look:
    return _LOOKS[row["theta"] > 0] if row["significant"] else _UNSURE


def _against(row: Row) -> str:
    return f"{row['count']:,} against {amount(row['expected'])}"
