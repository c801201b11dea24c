"""The picture of changes."""

import numpy as np
from matplotlib.figure import Figure

from posetra.present.cells import distinct_labels
from posetra.present.changes import ChangesPresenter
from posetra.present.pictures import style
from posetra.present.pictures.interactions import (
    THETA_AXIS,
    interval_words,
    row_labels,
    theta_limits,
)
from posetra.present.pictures.style import GREY, SERIES, key, label
from posetra.present.presenter import Choice
from posetra.tables.result import Result

_ROWS = 15
_MARKERS = "os^Dv<"


def levels(result: Result, choice: Choice) -> Figure:
    """Each change's θ at every level. Of many levels, only the highest and lowest are named."""
    told, title = ChangesPresenter(result), "The strength of each link, level by level"
    table = told.rows("changes")
    rows = table.slice(0, choice.top or _ROWS).to_pylist()
    if not rows:
        return style.nothing(title, "No change was found.")
    known = [
        {name: at for name, at in told.at_levels(row).items() if at["theta"] is not None}
        for row in rows
    ]
    points = [at for own in known for at in own.values()]
    ends = [at[end] for at in points for end in ("theta_lower", "theta_upper")]
    low, high = theta_limits([at["theta"] for at in points], ends)
    few = len(told.levels) <= len(SERIES)
    about = style.smallest_p_words(len(rows), table.num_rows, "changes")
    about += interval_words(result)
    if any(np.isinf(at["theta"]) for at in points):
        about += " A point on the edge is infinite: a cell is empty."
    row_height = 0.2 + 0.13 * (len(told.levels) if few else 3)
    picture = style.figure(9.5, row_height * len(rows) + 1.2, title, about)
    axes, short = style.tidy(picture.subplots()), distinct_labels(told.levels, 24)
    names = told.levels if few else ["highest", "lowest"]
    shifts = np.linspace(-0.5, 0.5, len(names) + 2)[1:-1]
    for index, (row, own) in enumerate(zip(rows, known, strict=True)):
        if not few:
            thetas = np.clip([at["theta"] for at in own.values()], low, high)
            axes.plot(thetas, [index] * len(thetas), "|", color=GREY, ms=5)
        for series, name in enumerate(names):
            if (at := own.get(name if few else row[name])) is None:
                continue
            y, colour = index + shifts[series], SERIES[series]
            x, *span = np.clip([at["theta"], at["theta_lower"], at["theta_upper"]], low, high)
            axes.plot(span, [y, y], color=colour, lw=1.5)
            axes.plot(x, y, _MARKERS[series], color=colour, ms=5, clip_on=False)
            if not few:
                side = "top" if series else "bottom"
                axes.text(x, y + shifts[series] / 2, label(short[at["level"]]), size=7.5, va=side)
    axes.axvline(0, color=GREY, lw=1)
    style.name_rows(axes, row_labels([row["items"] for row in rows], told.wording))
    axes.set(xlim=(low, high), xlabel=THETA_AXIS)
    entries = [
        key(label(f"{told.between}: {short.get(name, name)}", 50), SERIES[i], marker=_MARKERS[i])
        for i, name in enumerate(names)
    ]
    if not few:
        entries.append(key("every level", marker="|", ls=""))
    style.legend(picture, entries, 3)
    return picture
