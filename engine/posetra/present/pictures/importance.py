"""The picture of the features' importance."""

from matplotlib.figure import Figure

from posetra.present.cells import distinct_labels
from posetra.present.pictures import style
from posetra.present.pictures.style import BLUE, GREY, key, label
from posetra.present.presenter import Choice
from posetra.tables.result import Result

_FEATURES = 20
_WIDTH = 44


def features(result: Result, choice: Choice) -> Figure:
    """Each feature's importance, with its interval."""
    table = result["features"]
    rows = table.slice(0, choice.top or _FEATURES).to_pylist()
    about = (
        f"Method {result.summary['method']}, with τ = {result.summary['tau']:.3f} on held-out rows."
    )
    if len(rows) < table.num_rows:
        about += f" The top {len(rows)} of {table.num_rows:,} features."
    picture = style.figure(8, 1.2 + 0.28 * len(rows), "Which features matter?", about)
    axes = style.tidy(picture.subplots())
    looks = {True: {"color": BLUE, "marker": "o"}, False: {"color": GREY, "marker": "x"}}
    for place, row in enumerate(rows):
        look = looks[row["lower"] > 0]
        axes.plot([row["lower"], row["upper"]], [place, place], color=look["color"], lw=1.5)
        axes.plot(row["importance"], place, color=look["color"], marker=look["marker"])
    axes.axvline(0, color=GREY, lw=0.8)
    names = distinct_labels([row["feature"] for row in rows], _WIDTH)
    style.name_rows(axes, [label(name, _WIDTH) for name in names.values()])
    axes.set_xlabel("τ lost when the feature is shuffled, with its 95% interval", size=9)
    style.legend(picture, [key("matters", **looks[True]), key("not shown to", **looks[False])])
    return picture
