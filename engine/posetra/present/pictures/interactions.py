"""Pictures of interactions, one finding a row."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from posetra.numerics.intervals import USUAL_BETA
from posetra.present.cells import distinct_labels, itemset
from posetra.present.finding_words import Wording, amount
from posetra.present.interactions import InteractionsPresenter
from posetra.present.pictures import style
from posetra.present.pictures.style import BLUE, GREY, ORANGE, POINTS, key, label
from posetra.present.presenter import Choice
from posetra.tables.result import Result

ROWS = 20
DIRECTIONS = {True: "more often than its parts explain", False: "less often"}
THETA_AXIS = "θ (for a pair, the log odds ratio; 0 is no interaction)"
_WIDTH = 52
"""Characters in one line of a row's name."""


def row_labels(itemsets: Sequence[list[str]], wording: Wording) -> list[str]:
    """Each itemset in one line or two. Different items stay different, however they are cut."""
    named = [wording.names(items) for items in itemsets]
    on_a_line = math.ceil(max(map(len, named)) / 2)
    short = distinct_labels((name for names in named for name in names), _WIDTH // on_a_line - 2)
    labels = []
    for names in named:
        parts = names if len(itemset(names)) <= _WIDTH else [short[name] for name in names]
        lines = [itemset(parts)]
        if len(lines[0]) > _WIDTH:
            half = math.ceil(len(parts) / 2)
            lines = [itemset(parts[:half]), f"+ {itemset(parts[half:])}"]
        labels.append("\n".join(label(line, 2 * _WIDTH) for line in lines))
    return labels


def theta_limits(thetas: Sequence[float], ends: Sequence[float]) -> tuple[float, float]:
    """An axis that holds 0 and every finite θ. A long interval widens it by half at most."""
    points = [0.0, *filter(math.isfinite, thetas)]
    everything = [*points, *filter(math.isfinite, ends)]
    reach = (max(points) - min(points)) / 2 if all(map(math.isfinite, thetas)) else math.inf
    low = max(min(everything), min(points) - (reach or 1))
    high = min(max(everything), max(points) + (reach or 1))
    pad = 0.06 * (high - low) or 1.0
    return low - pad, high + pad


def interval_words(result: Result) -> str:
    """What the lines through the estimates are."""
    if (beta := result.summary["beta"]) == USUAL_BETA:
        return "Lines show the 95% interval of θ."
    return f"Lines show the interval of θ at β = {beta:g}."


def intervals(result: Result, choice: Choice) -> Figure:
    """θ with its β-cut, for the first rows."""
    told, title = InteractionsPresenter(result), "The strength of each interaction"
    table, noun = told.rows("interactions"), "interactions"
    if told.has("direct") and told.leading.num_rows:
        table, noun = told.leading, "direct interactions"
    rows = table.slice(0, choice.top or ROWS).to_pylist()
    if not rows:
        return style.nothing(title, "No interaction was found.")
    rows.sort(key=lambda row: -row["theta"])
    ends = [row[end] for row in rows for end in ("theta_lower", "theta_upper")]
    low, high = theta_limits([row["theta"] for row in rows], ends)
    about = style.smallest_p_words(len(rows), table.num_rows, noun)
    about += interval_words(result)
    picture = style.figure(9.5, 0.34 * len(rows) + 1.2, title, about)
    axes = style.tidy(picture.subplots())
    for index, row in enumerate(rows):
        look, theta = POINTS[row["theta"] > 0], row["theta"]
        span = np.clip([row["theta_lower"], row["theta_upper"]], low, high)
        axes.plot(span, [index] * 2, color=look["color"], lw=2)
        if math.isinf(theta):
            look = look | {"marker": ">" if theta > 0 else "<", "ms": 8}
        fill = None if row["significant"] else "white"
        axes.plot(np.clip(theta, low, high), index, **look, mfc=fill, clip_on=False)
    axes.axvline(0, color=GREY, lw=1)
    style.name_rows(axes, row_labels([row["items"] for row in rows], told.wording))
    axes.set(xlim=(low, high), xlabel=THETA_AXIS)
    entries = [key(text, **POINTS[side]) for side, text in DIRECTIONS.items()]
    if not all(row["significant"] for row in rows):
        entries.append(key("not significant", marker="o", mfc="white"))
    if any(math.isinf(row["theta"]) for row in rows):
        entries.append(key("infinite: a cell is empty", marker=">"))
    style.legend(picture, entries)
    return picture


def complements(result: Result, choice: Choice) -> Figure:
    """The pairs that share more baskets than expected. With groups, those across groups."""
    told = InteractionsPresenter(result)
    pairs = told.leading.filter((pc.field("size") == 2) & (pc.field("theta") > 0))
    title = "Pairs that go together"
    if told.grouped:
        pairs = pairs.filter(pc.field("relation") == "complement")
        title = "Complements: from different groups, and bought together"
    return _ratios(pairs, told.wording, choice, title=title, more=True)


def substitutes(result: Result, choice: Choice) -> Figure:
    """The pairs that share fewer baskets than expected. With groups, those within a group."""
    told = InteractionsPresenter(result)
    pairs = told.leading.filter((pc.field("size") == 2) & (pc.field("theta") < 0))
    title = "Pairs that avoid each other: substitutes, or items of different occasions"
    if told.grouped:
        pairs = pairs.filter(pc.field("relation") == "substitute")
        title = "Substitutes: from one group, and seldom bought together"
    return _ratios(pairs, told.wording, choice, title=title, more=False)


def _ratios(pairs: pa.Table, wording: Wording, choice: Choice, *, title: str, more: bool) -> Figure:
    """A bar for each pair's count over its expected count."""
    rows: list[dict[str, Any]] = pairs.slice(0, choice.top or ROWS).to_pylist()
    if not rows:
        return style.nothing(title, "No such pair was found.")
    for row in rows:
        row["ratio"] = row["count"] / max(row["expected"], 0.05)
    rows.sort(key=lambda row: row["ratio"], reverse=more)
    about = f"The {len(rows)} surest of {pairs.num_rows:,}. " if len(rows) < pairs.num_rows else ""
    about += f"Each bar sets the shared {wording.unit}s against those that {wording.basis} predict."
    picture = style.figure(9.5, 0.36 * len(rows) + 1.2, title, about)
    axes, colour = style.tidy(picture.subplots()), BLUE if more else ORANGE
    ratios = [row["ratio"] for row in rows]
    bars = axes.barh(range(len(rows)), ratios, 0.6, color=colour)
    texts = [f"{row['count']:,} against {amount(row['expected'])}" for row in rows]
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    axes.bar_label(bars, texts, size=8, padding=4, color=GREY, bbox=backing)
    axes.axvline(1, color="black", lw=1, ls="--")
    style.name_rows(axes, row_labels([row["items"] for row in rows], wording))
    axes.set_xlim(0, max(1.3 * max(ratios), 1.03))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}×") if more else PercentFormatter(1))
    axes.set_xlabel(f"Shared {wording.unit}s, against the prediction")
    entries = [Patch(color=colour, label="observed"), key("predicted", "black", lw=1, ls="--")]
    style.legend(picture, entries)
    return picture
