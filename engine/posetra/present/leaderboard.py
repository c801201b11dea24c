"""The words and tables of ``leaderboard``."""

import math
from functools import cached_property
from itertools import groupby, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import number
from posetra.present.presenter import Presenter
from posetra.tables.context import plural_of
from posetra.tables.result import ResultTables

_NAMED = 4
_BOARDS_IN_WORDS = 5
_HEADINGS = {"effects": "What favours a side", "design": "What the board allows for"}
_KEY_OF_WINS = "A lead of 1 in strength takes 73% of the points."
_KEY_OF_RANKS = "The rank is the range of places that the data support."


class LeaderboardPresenter(Presenter):
    """Strengths or means and their ranges of rank, on one board or on several.

    A board that an earlier release stored lacks the newer tables, columns and facts.
    """

    title = "Leaderboard"
    question = "Which labels are the strongest, and which places do the data settle?"

    def __init__(self, result: ResultTables) -> None:
        super().__init__(result)
        self.by_mean = self.facts.get("measure") == "mean"
        keys = [] if self.by_mean else [_KEY_OF_WINS]
        keys.append(_KEY_OF_RANKS)
        if self.facts.get("these_groups"):
            keys.append(f"The rank here holds only for these {self._units}.")
        self.key = " ".join(keys)

    def headlines(self) -> list[str]:
        rows = self.result["leaderboard"].to_pylist()
        if "board" not in rows[0]:
            return [*self._leaders(rows), *map(_effect, self.result["effects"].to_pylist())]
        boards = islice(groupby(rows, lambda row: row["board"]), _BOARDS_IN_WORDS)
        return [f"{board}: {' '.join(self._leaders(list(own)))}" for board, own in boards]

    def findings(self) -> list[str]:
        facts = self.facts
        data = counted(facts["rows"], "item") if self.by_mean else counted(facts["games"], "game")
        boards = f" on {facts['boards']:,} boards" if facts["boards"] > 1 else ""
        verb = "settles" if data.startswith("1 ") else "settle"
        settled = (
            f"{data} {'scoring' if self.by_mean else 'among'} {facts['labels']:,} labels{boards} "
            f"{verb} {facts['stated']:,} of {counted(facts['pairs'], 'pair')}"
        )
        if not facts.get("units"):
            return [f"{settled}.", *self._set_apart()]
        these = " and ".join(
            f"{unit['groups']:,} {plural_of(unit['column'])}" for unit in self._design("unit")
        )
        more = facts["these_groups"]
        here = {0: "No more hold", 1: "1 more holds"}.get(more, f"{more:,} more hold")
        return [
            f"{settled} for {self._units} in general.",
            f"{here} for just these {these}.",
            *self._set_apart(),
        ]

    def method(self) -> list[str]:
        facts = self.facts
        level = f"{100 * (1 - facts['alpha']):.10g}%"
        model = "Bradley-Terry strengths, with a tie as half a win."
        if self.by_mean:
            best = "lowest" if facts["lower_is_better"] else "highest"
            model = f"Ranked by the mean {facts['score'] or 'score'}, the {best} first."
        promise = f"All the statements of a board hold together with {level} confidence"
        if facts["per_pair"]:
            promise = f"Each pair is tested alone at {level}, so some statements may be false"
        looks = ", however often the board is looked at" if facts.get("live") else ""
        independent = ""
        if not facts.get("units"):
            units = "Rows" if facts["groups"] is None else counted(facts["groups"], "group")
            independent = f" {units} count as independent."
        reasons = [
            f"{_ALLOWED[row['role']].format(row['column'])}: {row['reason']}."
            for row in self._design()
            if not row["given"] or row["role"] == "time"
        ]
        return [f"{model}{independent} {promise}{looks}.", *reasons]

    def leading_tables(self) -> list[str]:
        return ["leaderboard", "effects"]

    def report_tables(self) -> list[str]:
        return [name for name in ("leaderboard", "effects", "next") if self.result[name].num_rows]

    def heading(self, name: str) -> str:
        if name == "next":
            return (
                "What would settle the top" if self.by_mean else "The games most worth playing next"
            )
        return _HEADINGS.get(name) or super().heading(name)

    def rows(self, name: str) -> pa.Table:
        """On each board, the labels of which too little is known come last."""
        table: pa.Table = self.result[name]
        if name != "leaderboard" or not self.facts.get("little_known"):
            return table
        keys = {"little_known": table["little_known"]}
        if "board" in table.column_names:
            keys = {"board": pc.index_in(table["board"], pc.unique(table["board"]))} | keys
        return table.take(pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]))

    def columns(self, name: str) -> list[views.Column] | None:
        own = {
            "leaderboard": self._board_columns,
            "comparisons": self._comparison_columns,
            "next": self._next_columns,
            "effects": _effect_columns,
        }
        if name not in own:
            return None
        board = [views.plain("board")] if "board" in self.result[name].column_names else []
        return [*board, *own[name]()]

    def _board_columns(self) -> list[views.Column]:
        table, form = self.result["leaderboard"], self._form
        columns = [
            views.plain("label"),
            views.figures("strength", form, "mean" if self.by_mean else ""),
            views.interval("interval", "lower", "upper", form),
            views.rank_range("rank", "best_rank", "worst_rank"),
        ]
        if "place" in table.column_names:
            columns.insert(0, views.Column("place", "place", _place))
        if self.facts.get("these_groups"):
            columns.append(views.rank_range("rank here", "best_rank_here", "worst_rank_here"))
        if not self.by_mean:
            columns += [views.figures(count, ",.0f") for count in ("wins", "ties", "losses")]
        if pc.max(table["component"]).as_py() > 1:
            columns.append(views.plain("component"))
        return columns

    def _comparison_columns(self) -> list[views.Column]:
        return [
            views.plain("better"),
            views.plain("worse"),
            views.figures("difference", self._form),
            views.figures("chance", ".0%", "share of points"),
        ]

    def _next_columns(self) -> list[views.Column]:
        columns = [
            views.plain("a"),
            views.plain("b"),
            views.figures("chance", ".0%", "a's share of points"),
            views.figures("played", ",.0f", "items" if self.by_mean else ""),
        ]
        if not self.by_mean:
            columns.append(views.figures("gain", ".2%", "doubt that one game removes"))
        if counts := self.facts.get("needed_counts"):
            what = plural_of(counts) if self.facts["units"] else counts
            columns.append(views.figures("needed", ",.0f", f"more {what} to settle it"))
        return columns

    @cached_property
    def _form(self) -> str:
        """Means get the decimals that show their spread to three figures."""
        if not self.by_mean:
            return "+.2f"
        least, most = pc.min_max(self.result["leaderboard"]["strength"]).as_py().values()
        spread = (most - least) or abs(most) or 1
        if not (spread > 1e-6 and max(-least, most) < 1e12):
            return ".4g"
        return f",.{max(2 - math.floor(math.log10(spread)), 0)}f"

    @property
    def _units(self) -> str:
        return " and ".join(plural_of(unit["column"]) for unit in self._design("unit"))

    def _design(self, role: str | None = None) -> list[dict[str, Any]]:
        rows = self.result["design"].to_pylist() if "design" in self.result else []
        return [row for row in rows if role in (None, row["role"])]

    def _set_apart(self) -> list[str]:
        if not self.facts.get("little_known"):
            return []
        table = self.result["leaderboard"]
        names = pc.unique(table.filter(table["little_known"])["label"]).to_pylist()
        return [f"Set apart, since too little is known of them: {_some(names)}."]

    def _leaders(self, rows: list[dict[str, Any]]) -> list[str]:
        """What one board says of its first place."""
        first, *others = [row for row in rows if not row.get("little_known")]
        leader, rivals = first["label"], [row["label"] for row in others if row["could_be_best"]]
        beaten = len(rows) - first["worst_rank"]
        if self.by_mean:
            mean = number(first["strength"], self._form)
            leader += f", with a mean {self.facts['score'] or 'score'} of {mean},"
        if beaten == len(rows) - 1:
            return [f"{leader} is the strongest: the data put it above every other label."]
        level = [row["label"] for row in others if row.get("place", 0) == first.get("place")]
        leads = f"is level at the top with {_some(level)}" if level else "leads"
        lead = f"{leader} {leads}, but the data do not put it surely above any other label."
        if beaten:
            above = f"{beaten:,} of the other {len(rows) - 1:,}"
            lead = f"{leader} {leads}, and is surely above {above}."
        sentences = [lead]
        if (here := len(rows) - first.get("worst_rank_here", len(rows))) > beaten:
            sentences.append(f"For just these {self._units}, it is above {here:,}.")
        if rivals:
            one = "one of " if len(rivals) > 1 else ""
            sentences.append(f"The best could also be {one}{_some(rivals)}.")
        return sentences


_ALLOWED = {
    "unit": "Rows with the same {} count as one unit",
    "advantage": "Allowed for {}",
    "time": "Weighed by {}",
}


def _some(names: list[str]) -> str:
    rest = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + rest


def _place(row: dict[str, Any]) -> str:
    return "?" if row["little_known"] else str(row["place"])


def _effect_columns() -> list[views.Column]:
    return [
        views.plain("covariate"),
        views.figures("effect", "+.3g"),
        views.interval("interval", "lower", "upper", "+.3g"),
        views.plain("significant"),
    ]


def _effect(row: dict[str, Any]) -> str:
    if not row["significant"]:
        return f"{row['covariate']} gives neither side a clear advantage."
    size = f"{abs(math.expm1(min(row['effect'], 700))) * 100:.3g}%"
    change = f"{size} {'higher' if row['effect'] > 0 else 'lower'}"
    if row["side"]:
        return f"Playing as {row['covariate']}, the odds of winning are {change}."
    return f"Where {row['covariate']} is true, or one more, the first side's odds are {change}."
