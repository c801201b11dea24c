"""The picture of ``contrast``."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from posetra.present.contrast import ContrastPresenter
from posetra.present.pictures import style
from posetra.present.pictures.style import GREY, POINTS, itemset_label, key, label, smallest_p_words
from posetra.present.presenter import Choice
from posetra.tables.result import Result

_ROWS = 20


def patterns(result: Result, choice: Choice) -> Figure:
    """Each informative pattern's share of positives, against that of comparable baskets."""
    presenter, title = ContrastPresenter(result), "Patterns that go with the outcome"
    table, facts = presenter.rows("patterns"), result.summary
    rows = table.slice(0, choice.top or _ROWS).to_pylist()
    if not rows:
        return style.nothing(title, "No pattern is significant.")
    rows.sort(key=lambda row: -row["positives"] / row["count"])
    overall = facts["positives"] / facts["transactions"]
    about = (
        smallest_p_words(len(rows), table.num_rows, "informative patterns")
        + "In brackets, each one's baskets."
    )
    picture = style.figure(9.5, 0.34 * len(rows) + 1.2, title, about)
    axes = style.tidy(picture.subplots())
    for index, row in enumerate(rows):
        share = row["positives"] / row["count"]
        expected = presenter.expected_share(row)
        axes.plot([expected, share], [index] * 2, **POINTS[share > expected], markevery=[1], lw=1)
        if presenter.stratified:
            axes.plot(expected, index, color=GREY, marker="|", ms=9)
    baseline = key(label(presenter.peers, 50), marker="|", ms=9, ls="")
    if not presenter.stratified:
        axes.axvline(overall, color=GREY, ls="--", lw=1)
        baseline = key(f"all baskets: {overall:.0%}", ls="--", lw=1)
    style.name_rows(axes, [f"{itemset_label(row['items'])} ({row['count']:,})" for row in rows])
    outcome = label(presenter.outcome)
    right = min(1.1 * axes.dataLim.x1, 1.0)
    axes.set(
        xlim=(-0.02 * right, 1.02 * right), xlabel=f"Share of the pattern's baskets with {outcome}"
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    entries = [key("goes with it", **POINTS[True]), key("goes against it", **POINTS[False])]
    style.legend(picture, [*entries, baseline])
    return picture
