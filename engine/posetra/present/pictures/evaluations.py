"""Pictures of cross-validations: errors against completeness, and critical differences."""

import itertools
from typing import Any

from matplotlib.figure import Figure

from posetra.present.charts.chart import Choice
from posetra.present.evaluate import first_of_each_list
from posetra.present.pictures import style
from posetra.present.pictures.style import BLUE, ORANGE, SERIES, key, label
from posetra.tables.result import ResultTables

_MARKERS = "osD^vP"
_LEAST_STATED = 0.01
"""Where less is stated, an error rate rests on too few pairs to be drawn."""


def curves(result: ResultTables, _: Choice) -> Figure:
    """A panel for each missing rate, and in it a curve for each radius."""
    rows, baseline = result["evaluation"].to_pylist(), result["baseline"].to_pylist()
    # Each caution has a row for each shortlist, with the same measures of its orders.
    lists = len(first_of_each_list(rows))
    rows, baseline = rows[::lists], baseline[::lists]
    rates, radii = result.parameters["missing"], result.parameters["radius"] or [None]
    cautions = len(rows) // len(rates) // len(radii)
    about = f"{rows[0]['dataset']}, method {rows[0]['method']}. "
    about += (
        "As β falls, the ranker states less, and should be wrong less often."
        if cautions > 1
        else "Repeat --beta to trace a curve."
    )
    across = min(len(rates), 3)
    down = -(-len(rates) // across)
    picture = style.figure(
        max(3.9 * across, 7.5), 3.6 * down + 0.6, "Errors against completeness", about
    )
    panels = picture.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
    entries = []
    for index, radius in enumerate(radii):
        look: dict[str, Any] = {
            "color": SERIES[index % 6],
            "marker": _MARKERS[(index + index // 6) % 6],
        }
        entries.append(key(rows[0]["method"] if radius is None else f"radius {radius:g}", **look))
        for place, axes in enumerate(panels[: len(rates)]):
            start = (index * len(rates) + place) * cautions
            for table, line in (
                (baseline, {"ls": ":", "mfc": "white", "ms": 4}),
                (rows, {"ms": 5}),
            ):
                own = sorted(table[start : start + cautions], key=lambda row: row["beta"])
                own = [row for row in own if (row["completeness"] or 0) >= _LEAST_STATED]
                points = [(row["completeness"], row["error_rate"]) for row in own]
                axes.plot([x for x, _ in points], [y for _, y in points], **look, **line)
            last = -1.0
            for row, point in zip(own, points, strict=True):
                if index == 0 and point[0] - last > 0.13:
                    text, last = f"β {row['beta']:.2g}", point[0]
                    axes.annotate(
                        text, point, (0, 7), textcoords="offset points", size=8, ha="center"
                    )
    for axes, rate in itertools.zip_longest(panels, rates):
        axes.set_visible(rate is not None)
        style.tidy(axes, "both").set_title(
            f"{rate or 0:.0%} of the training labels missing", size=10
        )
        axes.set(xlim=(-0.06, 1.06), xlabel="Completeness: share of pairs stated")
        axes.margins(y=0.12)
        if rate is not None and not any(len(line.get_xydata()) for line in axes.lines):
            axes.text(0.5, 0.5, "No pair is stated.", ha="center", transform=axes.transAxes)
    panels[0].set_ylim(0, max(panels[0].get_ylim()[1], 0.1))
    for axes in panels[::across]:
        axes.set_ylabel("Share of the stated pairs that are wrong")
    entries.append(key("baseline: drop pairs at random", ls=":", marker="o", mfc="white", ms=4))
    style.legend(picture, entries)
    return picture


def ranks(result: ResultTables, _: Choice) -> Figure:
    """Demšar's critical-difference diagram."""
    rows, facts = result["friedman"].to_pylist(), result.summary
    average, gap, size = (
        [row["average_rank"] for row in rows],
        facts["critical_difference"],
        len(rows),
    )
    reach = [max(j for j in range(size) if average[j] - low < gap) for low in average]
    groups = [(i, j) for i, j in enumerate(reach) if j > i and (i == 0 or j > reach[i - 1])]
    about = f"Average rank by τ on {facts['datasets']} data sets. "
    about += f"Friedman's p = {facts['p_value']:.2g}."
    half, first = (size + 1) // 2, 0.5 + 0.3 * len(groups)
    picture = style.figure(8.5, 1.7 + 0.3 * (first + half), "Which methods differ?", about)
    axes = picture.subplots()
    margin = 0.42 * (size - 1)
    axes.set(xlim=(1 - margin, size + margin), ylim=(first + 0.7 * half, 0), yticks=[])
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    axes.spines["top"].set_bounds(1, size)
    axes.set_xticks(range(1, size + 1))
    axes.xaxis.tick_top()
    axes.set_title("Average rank (1 is best)", size=10)
    for index, row in enumerate(rows):
        left = index < half
        depth = first + 0.7 * (index if left else size - 1 - index)
        end = 1 - margin / 12 if left else size + margin / 12
        axes.plot([average[index], average[index], end], [0, depth, depth], color=BLUE, lw=1.2)
        text = f" {label(row['method'], 18)} ({average[index]:.2f}) "
        axes.text(end, depth, text, ha="right" if left else "left", va="center", size=10)
    for level, (i, j) in enumerate(groups):
        axes.plot(
            [average[i] - 0.01, average[j] + 0.01],
            [0.3 + 0.3 * level] * 2,
            color=ORANGE,
            lw=4,
            solid_capstyle="round",
        )
    joined = f"not shown to differ: under {gap:.2f} ranks apart (Nemenyi, α = {facts['alpha']:g})"
    style.legend(picture, [key(joined, ORANGE, lw=4)])
    return picture
