"""The picture of ``information``."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from posetra.present.information import InformationPresenter, is_clear, p_text
from posetra.present.pictures import style
from posetra.present.presenter import Choice
from posetra.present.views import Row
from posetra.tables.result import Result

_BARS: dict[bool, dict[str, Any]] = {
    True: {"facecolor": style.SKY, "edgecolor": style.BLUE},
    False: {"facecolor": style.PALE_GREY, "edgecolor": style.GREY, "hatch": "///"},
}
"""The look of an order that is, and is not, significant."""


def levels(result: Result, choice: Choice) -> Figure:
    """What each order adds in the data, beside what it adds on held-out baskets."""
    presenter = InformationPresenter(result)
    steps = presenter.steps[: choice.top]
    about = (
        f"What each order adds to {presenter.subject}. A diamond far short of its bar shows an "
        "order that mostly fits noise."
    )
    picture = style.figure(8.5, 0.55 * len(steps) + 1.2, presenter.title, about)
    axes = style.tidy(picture.subplots())
    for index, level in enumerate(steps):
        axes.barh(index, level["kl"], height=0.6, **_BARS[is_clear(level)])
        if level["held_out_gain"] is not None:
            axes.plot(level["held_out_gain"], index, "D", color="black", ms=6)
    axes.axvline(0, color=style.GREY, lw=1)
    axes.use_sticky_edges = False
    axes.margins(x=0.04)
    names = [f"{presenter.order_name(r)}\n{r['share']:.0%}, p {_p(r)}" for r in steps]
    style.name_rows(axes, names)
    axes.set_xlabel("Nats for each basket")
    entries = [
        Patch(label="in the data: significant at 5%", **_BARS[True]),
        Patch(label="in the data: could be chance", **_BARS[False]),
        style.key("on held-out baskets", color="black", marker="D", ls=""),
    ]
    style.legend(picture, entries)
    return picture


def _p(level: Row) -> str:
    text = p_text(level)
    return text if text.startswith("<") else f"= {text}"
