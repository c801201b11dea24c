"""The page of a leaderboard, with its two pickers.

The pickers read these from their explorer's ``data``:

- ``labels``: ``[label, board, place, best rank, worst rank, little known, strength]`` for each of
  the explorer's names. ``board`` is a position in ``boards``.
- ``boards``: each board's ``first`` position in ``labels`` and its ``size``, and three things about
  each pair of its labels: ``verdicts`` (a letter each), ``needed`` and ``records``. The pair of the
  board's i-th and j-th label, with i < j, has the position j (j - 1) / 2 + i.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.present import views
from posetra.present.cells import number
from posetra.present.charts import boards as charts
from posetra.present.leaderboard import LeaderboardPresenter
from posetra.present.pages.page import Explorer, Page, Table
from posetra.present.pages.standard import standard_page, table
from posetra.present.views import Row
from posetra.tables.context import plural_of
from posetra.tables.result import ResultTables

_MOST_PAIRS = 200_000
"""The pickers hold no more, which keeps the page small. That is one board of 632 labels."""

_LETTERS = {
    "stated": "s",
    "these_groups": "g",
    "unsettled": "u",
    "too_few": "f",
    "unconnected": "n",
}
_LITTLE_KNOWN = "Too little is known to place these"


def board_page(result: ResultTables, rows: int, explorable: bool) -> Page:
    """The board with places in place of tiers, and with the little known set apart."""
    told = LeaderboardPresenter(result)
    page = standard_page(told, rows)
    others = [own for own in page.tables if own.name != "leaderboard"]
    return replace(
        page,
        tables=[*_board_tables(told, rows), *others],
        explorer=_pickers(told) if explorable else None,
    )


def _board_tables(told: LeaderboardPresenter, most: int) -> list[Table]:
    rows = [row for own in charts.boards_of(told.result).values() for row in own]
    for end, column in (("worse", "above"), ("better", "below")):
        counts = _counts(told.result["comparisons"], end)
        for row in rows:
            row[column] = counts.get((row.get("board"), row["label"]), 0)
    whole = pa.Table.from_pylist(rows)
    given = [column for column in told.columns("leaderboard") or [] if column.key != "place"]
    place = views.figures("place", ",.0f")
    columns = [*given[: "board" in rows[0]], place, *given["board" in rows[0] :]]
    after = 1 + max(at for at, column in enumerate(columns) if column.key.startswith("best_rank"))
    columns[after:after] = [
        views.figures("above", ",.0f", "surely better ones"),
        views.figures("below", ",.0f", "surely worse ones"),
    ]
    apart = pc.field("little_known")
    key = "The data on these are too few, or too one-sided, to say where they belong."
    unplaced = [column for column in columns if column is not place]
    return [
        table(
            "leaderboard", "The board", views.view(whole.filter(~apart), columns, most), told.key
        ),
        table("little_known", _LITTLE_KNOWN, views.view(whole.filter(apart), unplaced, most), key),
    ]


def _counts(comparisons: pa.Table, end: str) -> dict[tuple[str | None, str], int]:
    """How often each label stands at this end of a stated comparison, by board and label."""
    keys = [name for name in ("board", end) if name in comparisons.column_names]
    counts = comparisons.group_by(keys).aggregate([([], "count_all")]).to_pylist()
    return {(row.get("board"), row[end]): row["count_all"] for row in counts}


def _pickers(told: LeaderboardPresenter) -> Explorer | None:
    facts, boards = told.facts, charts.boards_of(told.result)
    names: list[str] = []
    packed: list[dict[str, Any]] = []
    labels, room = [], _MOST_PAIRS
    for board, whole in boards.items():
        rows = whole[: (1 + math.isqrt(1 + 8 * room)) // 2]
        if len(rows) < 2 or (packed and len(rows) < len(whole)):
            continue
        room -= math.comb(len(rows), 2)
        pairs = told.result["pairs"]
        pairs = pairs.filter(pc.field("board") == board) if "board" in rows[0] else pairs
        first = len(names)
        names += [f"{row['label']} ({board})" if board else row["label"] for row in rows]
        labels += [_label(row, len(packed)) for row in rows]
        packed.append({"first": first, "size": len(rows), **_pairs(pairs, rows)})
    if not names:
        return None
    total = sum(map(len, boards.values()))
    data = {
        "labels": labels,
        "boards": packed,
        "mean_of": (facts["score"] or "score") if facts.get("measure") == "mean" else None,
        "needed": _what_is_needed(facts),
        "units": " and ".join(map(plural_of, (facts.get("units") or "").split(", "))),
        "no_match": "No such name is on the board.",
        "left_out": f"These cover the first {len(names):,} of {total:,}." * (len(names) < total),
    }
    return Explorer("board", names, data)


def _what_is_needed(facts: dict[str, Any]) -> str | None:
    """What a pair's ``needed`` counts. Boards of earlier releases do not have it."""
    counts: str | None = facts.get("needed_counts")
    if counts and facts["units"]:
        return plural_of(counts)
    return "games between the two" if counts == "games" else counts


def _label(row: Row, board: int) -> list[Any]:
    places = row["place"], row["best_rank"], row["worst_rank"]
    return [row["label"], board, *places, row["little_known"], number(row["strength"])]


def _pairs(pairs: pa.Table, rows: list[Row]) -> dict[str, Any]:
    """The pairs among these labels. A record is the higher label's wins, ties and losses."""
    labels = pa.array([row["label"] for row in rows])
    pairs = pairs.filter(pc.field("a").isin(labels) & pc.field("b").isin(labels))
    a, b = (pc.index_in(pairs[end], labels).to_numpy().astype(np.int64) for end in "ab")
    lower = np.maximum(a, b)
    position = lower * (lower - 1) // 2 + np.minimum(a, b)
    size = math.comb(len(rows), 2)
    verdicts, needed = np.full(size, _LETTERS["unconnected"]), np.zeros(size, dtype=np.int64)
    verdicts[position] = [_LETTERS[verdict] for verdict in pairs["verdict"].to_pylist()]
    if "needed" in pairs.column_names:
        needed[position] = pairs["needed"].fill_null(0).to_numpy()
    records = np.column_stack([pairs[name].to_numpy() for name in ("wins", "ties", "losses")])
    records = np.where((a < b)[:, None], records, records[:, ::-1]).round().astype(np.int64)
    met = records.any(axis=1)
    return {
        "verdicts": "".join(verdicts),
        "needed": needed.tolist(),
        "records": dict(zip(position[met].tolist(), records[met].tolist(), strict=True)),
    }
