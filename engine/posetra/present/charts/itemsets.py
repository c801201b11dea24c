"""The charts of ``explain``, ``changes``, ``contrast``, ``information`` and ``decompose``."""

from posetra.errors import counted
from posetra.present.cells import itemset, number, percent
from posetra.present.changes import ChangesPresenter
from posetra.present.charts.axis import Axis
from posetra.present.charts.chart import Chart, Choice, Line, Look, Mark, empty, surest
from posetra.present.charts.interactions import interval_words, strength_axis
from posetra.present.contrast import ContrastPresenter
from posetra.present.decompose import DecomposePresenter
from posetra.present.explain import ExplainPresenter
from posetra.present.finding_words import amount, times_expected
from posetra.present.information import InformationPresenter, is_clear
from posetra.present.views import Row
from posetra.tables.result import ResultTables

_ROWS = 15
_CHANGES = 10
_CELLS = 32
_SERIES = (
    Look("", "blue", "circle"),
    Look("", "orange", "square"),
    Look("", "green", "triangle"),
    Look("", "pink", "diamond"),
    Look("", "yellow", "ring"),
)


def cells(result: ResultTables, choice: Choice) -> Chart:
    """Each cell's observed count, against the one expected without the interaction."""
    told, title = ExplainPresenter(result), "Observed and expected"
    known = sorted(result["cells"].drop_null().to_pylist(), key=lambda row: -len(row["items"]))
    rows = known[: choice.top or _CELLS]
    if not rows:
        return empty(title, "These items could not be tested.")
    more, fewer = Look("more than expected", "blue", "bar"), Look("fewer", "orange", "bar")
    ratios = [times_expected(row, "observed") for row in rows]

    def name(row: Row) -> str:
        if not row["items"]:
            return "none of them"
        return itemset(told.wording.names(row["items"])) + (" only" if row["without"] else "")

    lines = [
        Line(
            name(row),
            [Mark(more if ratio > 1 else fewer, span=(1, ratio))],
            f"{row['observed']:,.0f} against {amount(row['expected'])}",
        )
        for row, ratio in zip(rows, ratios, strict=True)
    ]
    caption = f"The {told.noun}s with each mix of the items, against the number without their link."
    if len(rows) < len(known):
        caption += f" These are the {len(rows)} fullest of {len(known):,} mixes."
    return Chart(title, caption, Axis.ratios("Times the expected number", ratios), lines, 1)


def ladder(result: ResultTables, _: Choice) -> Chart:
    """From the count that chance gives, through each thing that is held fixed, to the real one."""
    told, title = ExplainPresenter(result), "From lift to link"
    rows = result["ladder"].drop_null().to_pylist() if "ladder" in result else []
    if len(rows) < 3:
        return empty(title, "Nothing was held fixed, so the lift is the link.")
    looks = {True: Look("observed", "blue", "bar"), False: Look("expected", "grey", "bar")}
    lines = [
        Line(
            told.wording.step(row["step"]),
            [Mark(looks[row["step"] == "link"], span=(0, row["expected"]))],
            amount(row["expected"]) + f" (× {row['factor']:,.2f})" * (row is not rows[0]),
        )
        for row in rows
    ]
    caption = "Each step holds one more thing fixed. The steps' factors multiply to the lift."
    axis = Axis.linear(f"Shared {told.noun}s", [0, *(row["expected"] for row in rows)])
    return Chart(title, caption, axis, lines)


def changes(result: ResultTables, choice: Choice) -> Chart:
    """Each change's θ at every level. Of many levels, only the highest and lowest are named."""
    told, title = ChangesPresenter(result), "The strength of each link"
    table = told.rows("changes")
    rows = table.slice(0, choice.top or _CHANGES).to_pylist()
    if not rows:
        return empty(title, "No change was found.")
    is_few, lines, drawn = len(told.levels) <= len(_SERIES), [], []
    for row in rows:
        own = told.at_levels(row)
        meanings = {name: name for name in told.levels}
        if not is_few:
            meanings = {row["highest"]: "highest", row["lowest"]: "lowest"}
        marks = []
        for look, (name, meaning) in zip(_SERIES, meanings.items(), strict=False):
            if (at := own[name])["theta"] is not None:
                span = at["theta_lower"], at["theta_upper"]
                marks.append(Mark(look._replace(meaning=meaning), at["theta"], span))
                drawn.append(at)
        note = f"highest: {row['highest']}; lowest: {row['lowest']}" * (not is_few)
        lines.append(Line(itemset(told.wording.names(row["items"])), marks, note))
    caption = surest(len(rows), table.num_rows, "changes") + interval_words(drawn)
    title += f", by {told.between}"
    return Chart(title, caption, strength_axis(drawn), lines, reference=0, stacked=True)


def patterns(result: ResultTables, choice: Choice) -> Chart:
    """Each informative pattern's share with the outcome, against that of its peers."""
    told, title = ContrastPresenter(result), "Patterns that go with the outcome, or against it"
    table = told.rows("patterns")
    rows = table.slice(0, choice.top or _ROWS).to_pylist()
    if not rows:
        return empty(title, "No pattern is significant.")
    looks = {
        True: Look("goes with it", "blue", "circle"),
        False: Look("goes against it", "orange", "square"),
    }
    peers, lines, shares = Look(told.peers, "grey", "tick"), [], []
    for row in sorted(rows, key=lambda row: -row["positives"] / row["count"]):
        share, expected = row["positives"] / row["count"], told.expected_share(row)
        marks = [Mark(looks[share > expected], share, (expected, share)), Mark(peers, expected)]
        lines.append(Line(told.name(row), marks, f"{percent(share)} of {row['count']:,}"))
        shares += [share, expected]
    caption = surest(len(rows), table.num_rows, "patterns")
    caption += f"The figures count the {told.noun}s that have a pattern."
    return Chart(title, caption, Axis.shares(f"Share with {told.outcome}", shares), lines)


def orders(result: ResultTables, choice: Choice) -> Chart:
    """What each size of set adds in the data, beside what it adds on held-out rows."""
    told = InformationPresenter(result)
    steps, total = told.steps[: choice.top], told.facts["information"] or 1
    bars = {
        True: Look("in the data: more than chance", "sky", "bar"),
        False: Look("in the data: could be chance", "grey", "bar"),
    }
    held_out = Look(f"on new {told.noun}s", "orange", "diamond")
    lines, shares = [], []
    for level in steps:
        marks = [Mark(bars[is_clear(level)], span=(0, level["share"]))]
        shares.append(level["share"])
        if level["held_out_gain"] is not None:
            shares.append(max(level["held_out_gain"] / total, -0.25))
            marks.append(Mark(held_out, shares[-1]))
        lines.append(Line(told.order_name(level), marks, percent(level["share"])))
    caption = "A diamond far short of its bar marks sets that mostly fit noise."
    axis = Axis.shares(f"Share of {told.subject}", shares)
    return Chart("What each size of set adds", caption, axis, lines, reference=0)


def scores(result: ResultTables, choice: Choice) -> Chart:
    """The nodes that carry the most information."""
    told, title = DecomposePresenter(result), "What carries the most information"
    table = told.telling()
    rows = table.slice(0, choice.top or _ROWS).to_pylist()
    if not rows:
        return empty(title, "Nothing occurs often enough to be scored.")

    def look(row: Row) -> Look:
        if not row["significant"]:
            return Look("could be chance", "grey", "bar")
        if (row["theta"] or 0) > 0:
            return Look(f"commoner than {told.parts} suggest", "blue", "bar")
        return Look("rarer", "orange", "bar")

    lines = [
        Line(
            told.name(row),
            [Mark(look(row), span=(0, row["kl"]))],
            f"{number(row['kl'], '.4f')}, in {counted(row['count'], told.noun)}",
        )
        for row in rows
    ]
    caption = f"The {len(rows)} highest of {table.num_rows:,} scores." * (
        len(rows) < table.num_rows
    )
    if apart := result["nodes"].num_rows - table.num_rows:
        caption += f" Left out are the {apart:,} that owe their scores to the pool."
    axis = Axis.linear("Score, in nats", [0, *(row["kl"] for row in rows)])
    return Chart(title, caption, axis, lines)
