"""The chart of a leaderboard."""

import math
import statistics
from itertools import groupby

from posetra.present.charts.axis import Axis
from posetra.present.charts.chart import Chart, Choice, Line, Look, Mark
from posetra.present.charts.rankers import place_range
from posetra.present.views import Row
from posetra.tables.result import ResultTables

LOOKS = {
    "best": Look("could be the best", "blue", "circle"),
    "beaten": Look("is surely below another", "grey", "square"),
    "unknown": Look("too little is known", "yellow", "ring"),
}

_LABELS = 20
_LABELS_OF_EACH = 5
_BOARDS = 6


def boards_of(result: ResultTables) -> dict[str, list[Row]]:
    """Each board's rows from the top down. A single board has the empty name.

    Boards of earlier releases lack ``place`` and ``little_known``, which are filled in here.
    """
    rows = result["leaderboard"].to_pylist()
    return {
        name: [{"place": at, "little_known": False} | row for at, row in enumerate(own, 1)]
        for name, own in groupby(rows, lambda row: row.get("board", ""))
    }


def largest_boards(result: ResultTables) -> tuple[dict[str, list[Row]], str]:
    """The boards to draw, and a sentence if some are left out."""
    boards = boards_of(result)
    if len(boards) <= _BOARDS:
        return boards, ""

    def games(name: str) -> int:
        return sum(row["wins"] + row["ties"] + row["losses"] for row in boards[name])

    largest = sorted(boards, key=games, reverse=True)[:_BOARDS]
    which = f"The {_BOARDS} of {len(boards):,} boards with the most games. "
    return {name: boards[name] for name in largest}, which


def look_of(row: Row) -> Look:
    """How a label is marked."""
    return LOOKS["unknown" if row["little_known"] else "best" if row["could_be_best"] else "beaten"]


def strength_axis(result: ResultTables, rows: list[Row]) -> Axis:
    """A very long interval runs off the edge, so that it cannot squeeze the others."""
    facts, strengths = result.summary, [row["strength"] for row in rows]
    title = "Strength"
    if facts.get("measure") == "mean":
        better = "lower" if facts["lower_is_better"] else "higher"
        title = f"Mean {facts['score'] or 'score'} ({better} is better)"
    margins = [row["upper"] - row["strength"] for row in rows if math.isfinite(row["upper"])]
    room = min(max(margins), 3 * statistics.median(margins)) if margins else 0
    return Axis.linear(title, [min(strengths) - room, max(strengths) + room])


def leaderboard(result: ResultTables, choice: Choice) -> Chart:
    """The strongest labels with their intervals, and the places that each could hold."""
    boards, caption = largest_boards(result)
    top = choice.top or (_LABELS if len(boards) == 1 else _LABELS_OF_EACH)
    known = [[row for row in own if not row["little_known"]] or own for own in boards.values()]
    rows = [row for own in known for row in own[:top]]
    lines = [
        Line(
            f"{row['board'] + ': ' if 'board' in row else ''}{row['place']}. {row['label']}",
            [Mark(look_of(row), row["strength"], (row["lower"], row["upper"]))],
            place_range(row),
        )
        for row in rows
    ]
    if (total := sum(map(len, known))) > len(rows):
        caption += f"{len(rows)} of {total:,}, from the top. "
    caption += (
        "A line is one label's own interval. To compare labels, go by the places that each could "
        "hold, and not by whether their lines overlap."
    )
    return Chart("The top of the board", caption, strength_axis(result, rows), lines)
