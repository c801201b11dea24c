"""Pictures of shortlists: what to try for each query, and how such lists did."""

from collections import Counter

import pyarrow.compute as pc
from matplotlib.figure import Figure

from posetra.present.cells import distinct_labels, number
from posetra.present.evaluate import first_of_each_list
from posetra.present.pictures import style
from posetra.present.pictures.predictions import rows_of
from posetra.present.pictures.style import BLUE, GREY, PALE_BLUE, key, label
from posetra.present.presenter import Choice
from posetra.tables.result import Result

_QUERIES = 12
_LABELS = 25
_WIDTH = 44


def grid(result: Result, choice: Choice) -> Figure:
    """Labels down and queries across. A disc marks a listed label, and shows its position."""
    if choice.query is None:
        first = result["orders"]["query"][: choice.top or _QUERIES].combine_chunks()
        rows = result["shortlist"].filter(pc.is_in(result["shortlist"]["query"], first)).to_pylist()
    else:
        rows = rows_of(result, "shortlist", choice.query)
    queries = distinct_labels((str(row["query"]) for row in rows), 32)
    listed = Counter(row["label"] for row in rows)
    labels = distinct_labels((name for name, _ in listed.most_common(_LABELS)), _WIDTH)

    about = "The number is the order in which to try. A larger disc is likelier to be the best."
    if choice.query is None and len(queries) < result.summary["queries"]:
        about += f" The first {len(queries)} of {result.summary['queries']:,} queries."
    if len(labels) < len(listed):
        about += f" The {len(labels)} of {len(listed)} labels that are listed most often."
    slanted = max(map(len, queries.values())) > 5
    width = max(1 + 0.075 * max(map(len, labels.values())) + 0.55 * len(queries), 7)
    height = 0.8 + 0.45 * len(labels) + (0.05 * max(map(len, queries.values())) if slanted else 0)
    picture = style.figure(width, height, "What to try", about)
    axes = style.tidy(picture.subplots(), "both")
    across, down = ({name: at for at, name in enumerate(names)} for names in (queries, labels))
    for row in (row for row in rows if row["label"] in down):
        x, y, leads = across[str(row["query"])], down[row["label"]], row["position"] == 1
        size = 130 + 520 * row["chance_best"]
        axes.scatter(x, y, size, BLUE if leads else PALE_BLUE, edgecolors=BLUE, zorder=2)
        ink = "white" if leads else "black"
        axes.text(x, y, row["position"], ha="center", va="center_baseline", size=8.5, color=ink)
    style.name_rows(axes, [label(name, _WIDTH) for name in labels.values()])
    axes.set_xticks(range(len(queries)), [label(name, 32) for name in queries.values()])
    for text in axes.get_xticklabels() if slanted else []:
        text.set(rotation=35, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.6, len(queries) - 0.4)
    axes.set_xlabel("Query", size=9)
    return picture


def hit_rates(result: Result, _: Choice) -> Figure:
    """For each kind of list: its hit rate and loss, beside those of a fixed list."""
    table = result["evaluation"].to_pylist()
    rows = first_of_each_list(table)
    panels = {"hit_rate": "Share of lists that hold the best label"}
    if any(row["cover"] for row in rows):
        panels["shortlist_size"] = "Labels in a list"
    if rows[0]["loss"] is not None:
        panels["loss"] = f"Mean gap to the best {label(result.summary['score'] or 'score', 24)}"
    about = f"{rows[0]['dataset']}, method {rows[0]['method']}, on rows that it has not seen."
    if len(rows) < len(table):
        about += " At the first of the other settings."
    size = max(3.4 * len(panels), 7), 1.2 + 0.6 * len(rows)
    picture = style.figure(*size, "How good are the shortlists?", about)
    all_axes = picture.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (measure, title) in zip(all_axes, panels.items(), strict=True):
        for shift, suffix, color in ((-0.18, "", BLUE), (0.18, "_without_features", "#BBBBBB")):
            values = [row[measure + suffix] or 0 for row in rows]
            bars = axes.barh([at + shift for at in range(len(rows))], values, 0.34, color=color)
            texts = [number(value, ".0%" if measure == "hit_rate" else "") for value in values]
            axes.bar_label(bars, texts, padding=3, size=8.5, color=GREY)
        style.tidy(axes).set_xlabel(title, size=9)
        axes.margins(x=0.18)
    names = [f"pick {row['pick']}" if row["pick"] else f"cover {row['cover']:g}" for row in rows]
    style.name_rows(all_axes[0], names)
    entries = [key("the ranker", BLUE, lw=8), key("ignoring the features", "#BBBBBB", lw=8)]
    style.legend(picture, entries)
    return picture
