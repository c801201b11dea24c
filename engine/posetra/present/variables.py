"""The words and tables of ``variables``."""

from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import cell, in_words, shortened
from posetra.present.finding_words import amount
from posetra.present.presenter import Presenter

_HEADLINES = 5
_CLEAR_TREND = 0.25
"""A trend describes a link if it accounts for at least this share of its strength."""


class VariablesPresenter(Presenter):
    """The direct links first, each with the pattern that carries it."""

    title = "Links between variables"
    question = "Which columns are related, and which of them directly?"
    key = (
        "A direct link holds with the other columns held fixed. Strength (kl) is in nats: about "
        "0.005 is weak, 0.05 moderate and 0.15 strong. The trend is a correlation. A triple means "
        "that the link of two columns depends on the third. --table variables shows how each "
        "column was read, and --table cells the counts."
    )

    def headlines(self) -> list[str]:
        links = self.result["links"]
        leading = links.filter(pc.field("direct") & pc.field("significant")).slice(0, _HEADLINES)
        sentences = [self._sentence(link) for link in leading.to_pylist()]
        return sentences or self.findings()

    def findings(self) -> list[str]:
        facts = self.facts
        among = f"the {facts['variables']:,} columns"
        if not facts["significant"]:
            return [f"No link among {among} is beyond chance."]
        found = [
            counted(facts[f"{noun}s"], noun) for noun in ("pair", "triple") if facts[f"{noun}s"]
        ]
        verb = "is" if facts["significant"] == 1 else "are"
        text = f"{in_words(found)} of {among} {verb} related"
        if facts["direct"] == facts["significant"]:
            return [f"{text}, {'and' if facts['direct'] == 1 else 'all'} directly."]
        return [
            f"{text}, {facts['direct']:,} of them directly. The others do not show once the "
            "remaining columns are held fixed."
        ]

    def method(self) -> list[str]:
        facts = self.facts
        sets = "pair" if min(facts["max_size"], facts["variables"]) == 2 else "pair and triple"
        within = f", within each {facts['by']}" if facts["by"] else ""
        return [
            f"Tested each {sets} on the rows that have its columns{within}: "
            f"{counted(facts['tests'], 'test')}, corrected together at α = {facts['alpha']:g}."
        ]

    def report_tables(self) -> list[str]:
        return ["links", "variables"]

    def columns(self, name: str) -> list[views.Column] | None:
        if name == "variables":
            values = views.Column(
                "values", "values", lambda row: shortened(cell(row["values"]), 60)
            )
            return [*map(views.plain, ("column", "kind", "levels", "gaps")), values]
        if name == "cells":
            return [
                views.plain("link"),
                views.Column("values", "values", _combination),
                views.figures("observed", ",.0f"),
                views.figures("expected", ",.1f"),
                views.figures("residual", "+.1f"),
            ]
        return [
            views.items("columns"),
            views.figures("kl", ".3f", "strength"),
            views.ADJUSTED_P,
            views.plain("direct"),
            views.Column("pattern", "columns", self.pattern),
        ]

    def pattern(self, link: views.Row) -> str:
        """What carries a link: its trend, or else the values that most exceed their expectation."""
        if link["given"] or not link["significant"]:
            return "only with others held fixed" if link["direct"] else ""
        if _is_trend(link):
            verb = "rise together" if link["trend"] > 0 else "one rises, one falls"
            return f"{verb} ({link['trend']:+.2f}){_reversal(link)}"
        if (top := self._largest_excess.get(link["link"])) is None:
            return ""
        counts = f"{top['observed']:,} rows, {amount(top['expected'])} expected"
        return f"{' + '.join(top['values'])}: {counts}"

    def _sentence(self, link: views.Row) -> str:
        names = link["columns"]
        if link["given"]:
            return f"{in_words(names)} are related only with {in_words(link['given'])} held fixed."
        if _is_trend(link):
            way = "higher" if link["trend"] > 0 else "lower"
            correlation = f"correlation {link['trend']:+.2f}"
            return f"The higher {names[0]}, the {way} {names[1]} ({correlation}){_reversal(link)}."
        top, opening = self._largest_excess[link["link"]], f"{in_words(names)} are related"
        if link["size"] == 3:
            opening = f"How {in_words(names[:2])} are related depends on {names[2]}"
        return (
            f"{opening}: {_combination(top)} occurs in {counted(top['observed'], 'row')}, where "
            f"{amount(top['expected'])} would be expected."
        )

    @cached_property
    def _largest_excess(self) -> dict[int, views.Row]:
        """The first row of each link in ``cells``."""
        cells: pa.Table = self.result["cells"]
        first = pc.index_in(pc.unique(cells["link"]), cells["link"].combine_chunks())
        return {row["link"]: row for row in cells.take(first).to_pylist()}


def _is_trend(link: views.Row) -> bool:
    """A correlation r has a strength of about r² / 2."""
    return link["trend"] is not None and link["trend"] ** 2 / 2 >= _CLEAR_TREND * link["kl"]


def _reversal(link: views.Row) -> str:
    is_reversed = (link["trend_direct"] or 0) * link["trend"] < 0
    return "; the reverse with others held fixed" if is_reversed else ""


def _combination(row: views.Row) -> str:
    pairs = zip(row["columns"], row["values"], strict=True)
    return " with ".join(f"{column} {value}" for column, value in pairs)
