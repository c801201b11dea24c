"""The picture of one itemset's cells."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import StrMethodFormatter

from posetra.present.explain import ExplainPresenter
from posetra.present.pictures import style
from posetra.present.pictures.interactions import row_labels
from posetra.present.pictures.style import BLUE, ORANGE
from posetra.present.presenter import Choice
from posetra.tables.result import Result

_CELLS = 32
_LOOKS: dict[str, dict[str, Any]] = {
    "observed": {"facecolor": BLUE},
    "expected": {"facecolor": "white", "edgecolor": ORANGE, "hatch": "////"},
}
_MEANINGS = {"observed": "observed", "expected": "expected without the interaction"}


def cells(result: Result, choice: Choice) -> Figure:
    """Each cell's observed count beside the one expected without the interaction."""
    title, reason = "Observed and expected", result.summary["reason"]
    known = sorted(result["cells"].drop_null().to_pylist(), key=lambda row: -len(row["items"]))
    rows, total = known[: choice.top or _CELLS], result["cells"].num_rows
    if not rows:
        return style.nothing(title, reason)
    about = f"The {len(rows)} fullest of {total} cells. " if len(rows) < total else ""
    picture = style.figure(9.5, 0.48 * len(rows) + 1.2, title, about + reason)
    axes = style.tidy(picture.subplots())
    for shift, column, digits in ((-0.19, "observed", 0), (0.19, "expected", 1)):
        counts = [row[column] for row in rows]
        bars = axes.barh(np.arange(len(rows)) + shift, counts, 0.36, **_LOOKS[column])
        axes.bar_label(bars, [f"{count:,.{digits}f}" for count in counts], size=8, padding=3)
    names = row_labels([row["items"] for row in rows], ExplainPresenter(result).wording)
    for index, row in enumerate(rows):
        if not row["items"]:
            names[index] = "none of the items"
        elif row["without"]:
            names[index] += ", not the rest"
    style.name_rows(axes, names)
    axes.set_xlabel("Baskets")
    if max(row["observed"] for row in rows) > 30 * max(rows[0]["observed"], rows[0]["expected"]):
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.set_xlabel("Baskets (logarithmic)")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(x=0.12)
    style.legend(picture, [Patch(label=_MEANINGS[name], **look) for name, look in _LOOKS.items()])
    return picture
