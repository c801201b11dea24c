"""Pictures of one prediction: its partial order, and the likelihood of one pair."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from posetra.errors import InputError, listing
from posetra.present.cells import distinct_labels, number, percent
from posetra.present.charts.chart import Choice
from posetra.present.charts.rankers import rows_of
from posetra.present.pictures import style
from posetra.present.pictures.hasse import BOXES, Layout
from posetra.present.pictures.style import BLUE, GREY, ORANGE, PALE_BLUE, key, label
from posetra.remedies import flag
from posetra.tables.result import ResultTables

_LABELS = 20
_WIDTH = 44
_BOX_LINE = 16
_BESIDE = 9
"""Inches. A wider diagram has the intervals below it."""
_VERDICTS = {
    "stated": "The comparison is stated.",
    "too_few": "Left out: there is too little evidence, even had it been unanimous.",
    "toss_up": "Left out: there is enough evidence, but it does not settle the pair.",
    "one_sided": "Left out: the pair leans one way, but the other labels do not bear that out.",
    "cycle": "Left out: the pair leans one way, but it is the weakest link of a cycle.",
    "overruled": "Stated the other way round: the other labels outweigh the pair's own evidence.",
}


def _box_text(name: str) -> str:
    """A label in lines that break only between words."""
    lines = textwrap.wrap(name, _BOX_LINE, break_long_words=False, break_on_hyphens=False)
    return "\n".join(label(line, _WIDTH) for line in lines)


def _which_query(result: ResultTables, query: object) -> str:
    """A consensus has one query, which needs no name."""
    return f"Query {query}: " if "queries" in result.summary else ""


def order(result: ResultTables, choice: Choice, ranking: Sequence[str] = ()) -> Figure:
    """The Hasse diagram beside the score intervals. ``ranking`` lists the labels by strength."""
    (prediction,) = rows_of(result, "orders", choice.query)[:1]
    scores = rows_of(result, "scores", choice.query)
    scores.sort(
        key=lambda r: (r["best_rank"] + r["worst_rank"], -(r["lower"] or 0) - (r["upper"] or 0))
    )
    if ranking:
        scores.sort(key=lambda row: ranking.index(row["label"]))
    shown = scores[: choice.top or _LABELS]
    position = {row["label"]: index for index, row in enumerate(shown)}
    better = np.zeros((len(shown), len(shown)), dtype=bool)
    for row in rows_of(result, "comparisons", choice.query):
        if row["better"] in position and row["worse"] in position:
            better[position[row["better"]], position[row["worse"]]] = True

    names = list(distinct_labels(position, _WIDTH).values())
    layout, texts = Layout.of(better), [_box_text(name) for name in names]
    wide = 0.45 + 0.075 * max(len(line) for text in texts for line in text.split("\n"))
    tall = 0.45 + 0.15 * max(text.count("\n") for text in texts)
    sideways = layout.breadth * wide > max(7, layout.layers * (wide + 0.4))
    width = max(layout.layers * (wide + 0.4) if sideways else layout.breadth * wide, 3.2)
    height = max(tall * (layout.breadth if sideways else 1.2 * layout.layers), 0.3 * len(shown), 2)
    if not better.any():
        width, height = 3.2, max(0.3 * len(shown), 2)
    about = _which_query(result, prediction["query"])
    about += f"{percent(prediction['completeness'])} of the comparisons are stated, "
    about += f"at β = {result.summary['beta']:.4g}."
    if len(shown) < len(scores):
        some = f"{len(shown)} of {len(scores)} labels"
        strongest = f" The {some} with the highest fitted strength."
        about += strongest if ranking else f" The first {some}."
    title = "Predicted order" if "queries" in result.summary else "Consensus order"
    if width <= _BESIDE:
        picture = style.figure(
            width + 4.3 + 0.07 * max(map(len, names)), height + 1.1, title, about
        )
        left, right = picture.subplots(1, 2, width_ratios=[width, 3.8])
    else:
        heights = [height if sideways else 0.8 * layout.layers, 0.25 * len(shown) + 0.6]
        picture = style.figure(width, sum(heights) + 0.5, title, about)
        parts = np.ravel(np.array(picture.subfigures(2, 1, height_ratios=heights)))
        left, right = (part.subplots() for part in parts)

    if better.any():
        layout.draw(left, texts, [row["could_be_best"] for row in shown], sideways=sideways)
    else:
        left.text(0.5, 0.5, "No comparison is stated.", ha="center", color=GREY)
        left.set_axis_off()
    for index, row in enumerate(shown):
        if row["lower"] is None:
            right.text(0, index, " never compared", va="center", size=8.5, color=GREY)
        else:
            color = BLUE if row["could_be_best"] else GREY
            right.plot(
                [row["lower"], row["upper"]], [index] * 2, "|-", color=color, lw=3, ms=9, mew=1.5
            )
    style.name_rows(style.tidy(right), [label(name, _WIDTH) for name in names])
    right.set_xlim(-0.03 * len(scores), 1.03 * len(scores) - 1)
    right.set_xlabel("Score interval: how many other labels it beats", size=9)
    entries = [
        Patch(label="could be the best", **BOXES[True]),
        Patch(label="is beaten by some label", **BOXES[False]),
        key("arrow: better → worse (no path: not stated)", linewidth=0.8),
    ]
    style.legend(picture, entries)
    return picture


def pair(result: ResultTables, choice: Choice) -> Figure:
    """The likelihood of P(a ≻ b) with its β-cut. By default, for the closest pair."""
    rows = rows_of(result, "pairs", choice.query)
    if choice.pair is not None:
        labels = sorted({row[end] for row in rows for end in "ab"})
        rows = [row for row in rows if {row["a"], row["b"]} == set(map(str, choice.pair))]
        if not rows:
            raise InputError(
                f"{flag('pair')} takes two different labels of these: {listing(labels)}."
            )
    row = min(rows, key=lambda r: abs(r["wins"] / r["total"] - 0.5) if r["total"] else 1)
    a, b, wins, total, low, high = (row[k] for k in ("a", "b", "wins", "total", "lower", "upper"))
    if choice.pair is not None and str(choice.pair[0]) == b:
        a, b, wins, low, high = b, a, total - wins, 1 - high, 1 - low

    share, beta = wins / total if total else 0.5, result.summary["beta"]
    # A narrow peak gets a closer look, with ½ still in view.
    reach = max(abs(share - 0.5) * 1.15, 5 / math.sqrt(total + 1) / 2 + abs(share - 0.5))
    start, stop = max(0.5 - reach, 0), min(0.5 + reach, 1)
    grid = np.concatenate([np.linspace(start, stop, 600), np.linspace(low, high, 200), [share]])
    t = np.unique(np.clip(grid, max(start, 1e-12), min(stop, 1 - 1e-12)))
    log_likelihood = wins * np.log(t) + (total - wins) * np.log1p(-t)
    likelihood = np.exp(log_likelihood - log_likelihood.max())

    about = _which_query(result, row["query"])
    verdict = row["verdict"]
    if verdict == "toss_up" and not low <= 0.5 <= high:  # A result of format 1.
        verdict = "one_sided"
    about += f"{a} wins {number(wins)} of {number(total)} against {b}. {_VERDICTS[verdict]}"
    picture = style.figure(7.5, 3.8, "The evidence on one pair", about)
    axes = style.tidy(picture.subplots(), "y")
    inside = (t >= low - 1e-9) & (t <= high + 1e-9)
    cut = axes.fill_between(
        t[inside], likelihood[inside], color=PALE_BLUE, label=f"β-cut: {low:.3f} to {high:.3f}"
    )
    (curve,) = axes.plot(t, likelihood, color=BLUE, lw=2, label="likelihood")
    level = axes.axhline(beta, color=ORANGE, linestyle="--", label=f"β = {beta:.4g}")
    even = axes.axvline(0.5, color=GREY, linestyle=":", label="an even split")
    axes.set(xlim=(start, stop), ylim=(0, 1.05), ylabel="Relative likelihood")
    first, second = (label(name, 36) for name in distinct_labels([a, b], 36).values())
    axes.set_xlabel(f"Probability that {first} beats {second}", size=9)
    style.legend(picture, [curve, cut, level, even])
    return picture
