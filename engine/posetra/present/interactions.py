"""The words and tables of ``interactions``."""

from dataclasses import replace
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present import level_words, views
from posetra.present.cells import number
from posetra.present.finding_words import (
    LIFT_DISAGREES,
    Wording,
    amount,
    lift_disagrees,
    mirror_words,
    times_expected,
)
from posetra.present.presenter import Presenter, significant_of
from posetra.present.views import Row
from posetra.tables.result import ResultTables

EXPECTED = views.figures("expected", ",.1f")

_SECTIONS = {
    "complements": "Complements: from different groups, and bought together",
    "substitutes": "Substitutes: from one group, and seldom bought together",
    "variety": "Variety: from one group, and bought together",
}
_ADVICE = {
    "Sell these together": ("complement", 3),
    "Promote these one at a time: they replace each other": ("substitute", 3),
    "Offer these as a mix": ("variety", 2),
}
"""A heading, the relation that it follows from, and how many findings stand under it."""

_LOOKED_AT = 200
"""Rows among which the headlines are chosen."""

_ACCOUNTED_FOR = 0.1
"""A count within this share of the expected one is a fair example of what a design explains."""

EXPLAINED = "Explained away, or too little is left to tell"

_PAIR, _MORE = pc.field("size") == 2, pc.field("theta") > 0


class InteractionsPresenter(Presenter):
    """The findings: direct ones first, then smallest p first, without those that restate another.

    Runs from an earlier release lack the newer columns.
    """

    title = "Interactions"
    question = "Which items occur together more, or less, than their smaller combinations explain?"

    def __init__(self, result: ResultTables) -> None:
        super().__init__(result)
        self.table = result["interactions"]
        self.wording = Wording(self.facts, self.table, self.noun)
        self.grouped = any(name in result and result[name].num_rows for name in _SECTIONS)
        self.of_catalogue = self.grouped or self.has("level")
        if self.of_catalogue:
            self.title = "What sells together"
            self.question = "Which products are bought together, and which instead of each other?"
        self.key = self._key()

    def has(self, column: str) -> bool:
        """Whether the main table has a column."""
        return column in self.table.column_names

    @cached_property
    def leading(self) -> pa.Table:
        """The findings to speak of: the significant ones, or under ``--direct`` the direct ones."""
        table = self.rows("interactions")
        return table.filter(table["direct" if self.has("direct") else "significant"])

    def headlines(self) -> list[str]:
        return [sentence for section in self.headline_sections().values() for sentence in section]

    def headline_sections(self) -> dict[str, list[str]]:
        if self.grouped:
            chosen = {
                advice: self._unlike(pc.field("relation") == relation, most)
                for advice, (relation, most) in _ADVICE.items()
            }
        else:
            chosen = {
                "More often together": self._unlike(_PAIR & _MORE, 3),
                "Less often together": self._unlike(_PAIR & ~_MORE, 2),
                "Beyond pairs": self._unlike(~_PAIR & _MORE, 1) or self._unlike(~_PAIR, 1),
            }
        chosen = {heading: rows for heading, rows in chosen.items() if rows}
        first = next((rows[0] for rows in chosen.values()), None)
        sections = {
            heading: [self.wording.sentence(row, brief=row is not first) for row in rows]
            for heading, rows in chosen.items()
        }
        if self._only_explained:
            return {"Links are not ruled out": [self._not_ruled_out()]}
        if warnings := [*self._explained_away(), *self._indirect(), *self._misleading_lift()]:
            sections["Do not be misled"] = warnings
        return sections

    def _unlike(self, chosen: pc.Expression, most: int) -> list[Row]:
        """The first of these findings, without a second one about the same groups."""
        first: dict[frozenset[str], Row] = {}
        for row in self.leading.filter(chosen).slice(0, _LOOKED_AT).to_pylist():
            first.setdefault(frozenset(row["groups"] if self.grouped else row["items"]), row)
        return list(first.values())[:most]

    def _indirect(self) -> list[str]:
        if not self.has("direct"):
            return []
        table = self.rows("interactions")
        explained = table.filter(pc.greater(pc.list_value_length(table["explained_by"]), 0))
        if not explained.num_rows:
            return []
        row = explained.slice(0, 1).to_pylist()[0]
        return [
            f"Other items explain {counted(explained.num_rows, 'further link')}. That of "
            f"{self.wording.listed(row['items'])} runs through "
            f"{self.wording.listed(row['explained_by'][:1])}."
        ]

    def _explained_away(self) -> list[str]:
        """The most striking pair that the design accounts for."""
        if not self.facts.get("explained") or not self.wording.held_fixed:
            return []
        is_near = pc.abs(pc.field("count") / pc.field("expected") - 1) <= _ACCOUNTED_FOR
        is_pair = pc.list_value_length(pc.field("items")) == 2
        pairs = self.rows("explained").filter(is_pair & is_near)
        return [
            f"{self.wording.listed(row['items'])} have a lift of {_lift_figure(row['lift'])}, but "
            f"no sure link: they share {counted(row['count'], self.noun)}, and "
            f"{self.wording.basis} alone predict {amount(row['expected'])}."
            for row in pairs[:1].to_pylist()
        ]

    @property
    def _only_explained(self) -> bool:
        """Whether the plain test found something, and the design left nothing of it."""
        if self.facts["significant"] or "explained" not in self.result:
            return False
        return bool(self.result.size("explained"))

    def _not_ruled_out(self) -> str:
        return (
            f"No sure link is not the same as no link: the {self.noun}s that are alike may be too "
            "few to tell. A count well above the expected one may still be a real link."
        )

    @cached_property
    def _misled(self) -> pa.Table:
        """The findings whose lift is shown, and points the other way."""
        if not self.has("lift") or not self.wording.of_baskets:
            return self.table[:0]
        return self.rows("interactions").filter(LIFT_DISAGREES)

    def _misleading_lift(self) -> list[str]:
        if not (misled := self._misled):
            return []
        row = (misled.filter(_PAIR) or misled)[:1].to_pylist()[0]
        return [
            f"Plain lift points the wrong way for {counted(len(misled), 'finding')}. "
            f"{self.wording.listed(row['items'])} have a lift of {_lift_figure(row['lift'])}, yet "
            f"share {'more' if row['theta'] > 0 else 'fewer'} {self.noun}s than predicted."
        ]

    def findings(self) -> list[str]:
        facts, parameters = self.facts, self.result.parameters
        found = significant_of(facts["significant"], facts["tests"], "tested combination")
        if self.has("direct"):
            found += f", and {facts['direct']:,} {'is' if facts['direct'] == 1 else 'are'} direct"
        if parameters["containing"] or parameters["min_effect"]:
            found += f"; the filters leave {facts['reported']:,}"
        sentences = [f"{found}.", *level_words.coverage(self.result)]
        if self.grouped:
            pairs = {name: self.result[name].num_rows for name in _SECTIONS}
            sentences.append(
                f"Pairs: {counted(pairs['complements'], 'complement')} across groups, "
                f"{counted(pairs['substitutes'], 'substitute')}, and {pairs['variety']:,} of "
                "variety within a group."
            )
        sentences += self.wording.design()
        if self._only_explained:
            sentences.append(self._not_ruled_out())
        if self._has_overlaps:
            overlaps = pc.sum(pc.equal(self.table["relation"], "overlap")).as_py()
            sentences.append(
                f"In {counted(overlaps, 'overlap')}, any two items go together and their links do "
                "not add up in full. That is no reason to keep them apart."
            )
        return [*sentences, *self._misleading_lift(), *mirror_words(self.table)]

    def method(self) -> list[str]:
        return [*self.wording.method(), *level_words.thresholds(self.result)]

    def _key(self) -> str:
        if self.grouped:
            parts = [f"expected is what {self.wording.basis} predict, and times is count over it."]
        else:
            parts = [
                "expected is the count without the interaction. θ is its strength: for a pair, the "
                "log of the odds ratio. rank is by |θ| within one size."
            ]
        return " ".join([*parts, *self.further_keys()])

    def further_keys(self) -> list[str]:
        """How to read the columns that only some runs have."""
        parts = [level_words.KEY] if self.has("level") else []
        if self.has("value"):
            parts.append(
                f"value is what their lines are worth in the {self.noun}s that they share."
            )
        if self.has("direct"):
            parts.append("direct says whether it holds with all the other findings held fixed.")
        if self._misled:
            parts.append("A ! marks a lift that points the other way.")
        return parts

    @cached_property
    def _has_overlaps(self) -> bool:
        if not self.has("relation") or not self.wording.of_baskets:
            return False
        return bool(pc.index(self.table["relation"], "overlap").as_py() >= 0)

    def leading_tables(self) -> list[str]:
        sections = [name for name in _SECTIONS if self.grouped and self.result[name].num_rows]
        return sections or ["interactions", *["explained"] * self._only_explained]

    def report_tables(self) -> list[str]:
        return list(dict.fromkeys([*self.leading_tables(), "interactions"]))

    def heading(self, name: str) -> str:
        if name == "interactions" and self.grouped:
            return "All the findings, with their statistics"
        if name == "explained":
            return EXPLAINED
        return _SECTIONS.get(name) or super().heading(name)

    def rows(self, name: str) -> pa.Table:
        table = self.result[name]
        if name == "explained":
            self.wording.learn(table)
        if name != "interactions" and name not in _SECTIONS:
            return table
        if pc.any(table["mirror"]).as_py():
            table = table.filter(pc.invert(table["mirror"]))
        return table.sort_by([("direct", "descending")]) if self.has("direct") else table

    def view(self, name: str, top: int) -> views.View:
        if name != "explained":
            return super().view(name, top)
        # Each of these rows costs an estimate, and they may be very many.
        table = self.result.head(name, top)
        self.wording.learn(table)
        view = views.view(table, self._explained_columns(table), top)
        return replace(view, total=self.result.size(name))

    def _counts(self, table: pa.Table) -> list[views.Column]:
        return [self.wording.column(), *level_words.columns(table), views.COUNT, EXPECTED]

    def _explained_columns(self, table: pa.Table) -> list[views.Column]:
        lift = views.Column("lift", "lift", lambda row: _lift_figure(row["lift"]))
        return [*self._counts(table), lift]

    def columns(self, name: str) -> list[views.Column] | None:
        counts = self._counts(self.result[name])
        if name in _SECTIONS:
            times = views.Column("times", "theta", _times)
            measures = measure_columns(self.table, self.wording)
            return [
                *counts,
                times,
                *(column for column in measures if column.key != "theta_direct"),
            ]
        if name == "explained":
            return self._explained_columns(self.result[name])
        if name != "interactions":
            return None
        columns = [
            *counts,
            views.THETA,
            views.interval("interval", "theta_lower", "theta_upper"),
            views.ADJUSTED_P,
            views.rank_range("rank", "best_rank", "worst_rank"),
            *measure_columns(self.table, self.wording),
        ]
        if self.grouped or self._has_overlaps:
            columns.append(views.plain("relation"))
        return columns


def measure_columns(table: pa.Table, wording: Wording) -> list[views.Column]:
    """The columns that follow a test's, as far as the table has them."""
    columns = [
        views.figures("customers", ",.0f"),
        views.figures("value", ",.0f"),
        views.figures("theta_direct", "+.2f", "direct θ"),
        views.Column("direct", "explained_by", lambda row: _directness(row, wording)),
    ]
    if wording.of_baskets:
        columns.insert(0, views.Column("lift", "lift", _lift))
    return [column for column in columns if column.key in table.column_names]


def _times(row: Row) -> str:
    ratio = times_expected(row)
    return amount(ratio) if ratio >= 2 else f"{ratio:.2f}"


def _lift(row: Row) -> str:
    text = _lift_figure(row["lift"])
    return f"! {text}" if lift_disagrees(row) else text


def _lift_figure(lift: float | None) -> str:
    return number(lift, ",.1f" if (lift or 0) >= 10 else ".2f")


def _directness(row: Row, wording: Wording) -> str:
    if row["direct"] or not row["significant"]:
        return "yes" if row["direct"] else ""
    return f"no, through {wording.listed(row['explained_by'])}" if row["explained_by"] else "unsure"
