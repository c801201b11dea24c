"""The picture of shortlists: what to try for each query."""

from collections import Counter

import pyarrow.compute as pc
from matplotlib.figure import Figure

from posetra.present.cells import distinct_labels
from posetra.present.charts.chart import Choice
from posetra.present.charts.rankers import rows_of
from posetra.present.pictures import style
from posetra.present.pictures.style import BLUE, PALE_BLUE, label
from posetra.tables.result import ResultTables

_QUERIES = 12
_LABELS = 25
_WIDTH = 44


def grid(result: ResultTables, choice: Choice) -> Figure:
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
