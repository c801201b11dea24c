"""The charts of ``suggest``. They draw the backtest, and so show nothing of any one customer."""

from posetra.present.cells import percent
from posetra.present.charts.axis import Axis
from posetra.present.charts.chart import Chart, Choice, Line, Look, Mark, empty
from posetra.tables.result import ResultTables


def backtest(result: ResultTables, _: Choice) -> Chart:
    """How often the model's list held the hidden item, beside the simple rules' lists."""
    rows = result["backtest"].to_pylist()
    looks = {True: Look("the model", "blue", "bar"), False: Look("a simple rule", "grey", "bar")}
    lines = [
        Line(
            row["method"],
            [Mark(looks[row["method"] == "model"], span=(0, row["hit_rate"]))],
            percent(row["hit_rate"]),
        )
        for row in rows
        if row["hit_rate"] is not None
    ]
    title = "Does the model beat simple rules?"
    if not lines:
        return empty(title, "There was too little to test it on.")
    pick = result.summary["backtest_pick"]
    shares = [row["hit_rate"] for row in rows]
    axis = Axis.shares(f"Share of the lists of {pick} that held the hidden item", shares)
    return Chart(title, "One item at a time was hidden, in data that it had not seen.", axis, lines)


def calibration(result: ResultTables, _: Choice) -> Chart:
    """For each band of chances: their mean, beside the share of suggestions that were right."""
    title = "Can the chances be believed?"
    rows = [row for row in result["calibration"].to_pylist() if row["suggestions"]]
    if not rows:
        return empty(title, "There was too little to test it on.")
    said, real = Look("mean chance", "grey", "tick"), Look("were right", "blue", "circle")
    lines = [
        Line(
            f"chances of {percent(row['lower'])} to {percent(row['upper'])}",
            [Mark(said, row["chance"]), Mark(real, row["share"], (row["chance"], row["share"]))],
            f"{percent(row['share'])} of {row['suggestions']:,}",
        )
        for row in rows
    ]
    shares = [row[column] for row in rows for column in ("chance", "share")]
    caption = "They can where each point lies near its tick."
    return Chart(title, caption, Axis.shares("Share of the suggestions", shares), lines)
