"""The words and tables of ``leaderboard``."""

import math
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present import views
from posetra.present.presenter import Presenter

_NAMED = 4
_BOARDS_IN_WORDS = 5
_TOP_OF_REPORT = 30

_COLUMNS = {
    "leaderboard": [
        views.plain("label"),
        views.figures("strength", "+.2f"),
        views.interval("interval", "lower", "upper", "+.2f"),
        views.rank_range("rank", "best_rank", "worst_rank"),
        views.plain("tier"),
        views.figures("wins", ",.0f"),
        views.figures("ties", ",.0f"),
        views.figures("losses", ",.0f"),
    ],
    "comparisons": [
        views.plain("better"),
        views.plain("worse"),
        views.figures("difference", "+.2f"),
        views.figures("chance", ".0%", "share of points"),
    ],
    "next": [
        views.plain("a"),
        views.plain("b"),
        views.figures("chance", ".0%", "a's share of points"),
        views.figures("played", ",.0f"),
        views.figures("gain", ".2%", "doubt that one game removes"),
    ],
    "effects": [
        views.plain("covariate"),
        views.figures("effect", "+.3g"),
        views.interval("interval", "lower", "upper", "+.3g"),
        views.plain("significant"),
    ],
}
_HEADINGS = {"next": "The games most worth playing next", "effects": "What favours a side"}


class LeaderboardPresenter(Presenter):
    """Strengths and ranges of rank, on one board or on several."""

    title = "Leaderboard"
    question = "Which labels are the strongest, and which places do the games settle?"
    key = (
        "A lead of 1 in strength takes 73% of the points. The rank is the range that the games "
        "support, and labels in one tier cannot be told apart."
    )

    def headlines(self) -> list[str]:
        rows = self.result["leaderboard"].to_pylist()
        if "board" not in rows[0]:
            return [*_leaders(rows), *map(_effect, self.result["effects"].to_pylist())]
        boards = list(dict.fromkeys(row["board"] for row in rows))
        return [
            f"{board}: {' '.join(_leaders([row for row in rows if row['board'] == board]))}"
            for board in boards[:_BOARDS_IN_WORDS]
        ]

    def findings(self) -> list[str]:
        facts = self.facts
        boards = f" on {facts['boards']:,} boards" if facts["boards"] > 1 else ""
        return [
            f"{counted(facts['games'], 'game')} among {facts['labels']:,} labels{boards} settle "
            f"{facts['stated']:,} of {counted(facts['pairs'], 'pair')}."
        ]

    def method(self) -> list[str]:
        facts = self.facts
        level = f"{100 * (1 - facts['alpha']):.10g}%"
        units = "Rows" if facts["groups"] is None else counted(facts["groups"], "group")
        promise = f"All the statements of a board hold together with {level} confidence."
        if facts["per_pair"]:
            promise = f"Each pair is tested alone at {level}, so some statements may be false."
        model = "Bradley-Terry strengths, with a tie as half a win."
        return [f"{model} {units} count as independent. {promise}"]

    def leading_tables(self) -> list[str]:
        return ["leaderboard", "effects"]

    def report_tables(self) -> list[str]:
        return [name for name in ("leaderboard", "effects", "next") if self.result[name].num_rows]

    def heading(self, name: str) -> str:
        return _HEADINGS.get(name) or super().heading(name)

    def columns(self, name: str) -> list[views.Column] | None:
        if name not in _COLUMNS:
            return None
        table: pa.Table = self.result[name]
        columns = list(_COLUMNS[name])
        if "board" in table.column_names:
            columns.insert(0, views.plain("board"))
        if name == "leaderboard" and pc.max(table["component"]).as_py() > 1:
            columns.append(views.plain("component"))
        return columns


def _leaders(rows: list[dict[str, Any]]) -> list[str]:
    """What one board says of its first place."""
    leader = rows[0]["label"]
    rivals = [row["label"] for row in rows[1:] if row["could_be_best"]]
    beaten = len(rows) - rows[0]["worst_rank"]
    if not rivals:
        return [f"{leader} is the strongest: the games put it above every other label."]
    if not beaten:
        lead = f"{leader} leads, but the games do not put it surely above any other label."
    else:
        lead = f"{leader} leads, and is surely above {beaten:,} of the other {len(rows) - 1:,}."
    names = ", ".join(rivals[:_NAMED])
    if len(rivals) > _NAMED:
        names += f" and {len(rivals) - _NAMED:,} more"
    return [lead, f"The best could also be {'one of ' if len(rivals) > 1 else ''}{names}."]


def _effect(row: dict[str, Any]) -> str:
    if not row["significant"]:
        return f"{row['covariate']} gives neither side a clear advantage."
    change = f"{math.expm1(min(row['effect'], 700)) * 100:+.3g}%"
    if row["side"]:
        return f"Playing as {row['covariate']} changes the odds of winning by {change}."
    return f"Each unit of {row['covariate']} changes the first side's odds by {change}."
