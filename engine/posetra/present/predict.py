"""The words and tables of a prediction."""

from typing import Any

import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import in_words, percent
from posetra.present.fit import held_out_words, setting_words, shortlist_words
from posetra.present.presenter import Presenter
from posetra.tables.result import ResultTables

ORDER_KEY = "a > b is stated. Labels in braces are left unordered, except as said after a ';'."
ORDER_COLUMNS = [
    views.plain("prediction"),
    views.figures("completeness", ".0%", "stated"),
    views.figures("neighbours", ",.0f"),
]
PLACE_COLUMNS = [
    views.plain("label"),
    views.rank_range("places", "best_rank", "worst_rank"),
    views.plain("could_be_best", "could be the best"),
    views.interval("labels that it beats", "lower", "upper", ".1f"),
]
_HEADINGS = {"orders": "Each query's order", "scores": "Each label's places"}
_HEADLINES = 3
_NAMED = 6


class PredictPresenter(Presenter):
    """A partial order for each query."""

    title = "Cautious predictions"
    question = "How do the labels rank for each query, as far as the training data can tell?"

    def __init__(self, result: ResultTables) -> None:
        super().__init__(result)
        self.key = ORDER_KEY
        if "shortlist" in result:
            self.title, self.question = (
                "Shortlists",
                "Which labels are worth trying for each query?",
            )
            self.key = "A list is in the order in which to try it."
            if "expected_loss" in result["shortlist"].column_names:
                self.key += (
                    " Expected loss is how far a label's score should fall from the best one."
                )

    def headlines(self) -> list[str]:
        first = self.result["orders"]["query"][:_HEADLINES]
        lines = [self._advice(query) for query in first.to_pylist()]
        if (more := self.facts["queries"] - len(first)) > 0:
            lines.append(f"The tables have {counted(more, 'more query row')}.")
        return lines

    def _advice(self, query: object) -> str:
        own = pc.field("query") == query
        if "shortlist" in self.result:
            labels = self.result["shortlist"].filter(own)["label"].to_pylist()
            return f"For query {query}, try {in_words(labels, 'then', _NAMED)}."
        scores = self.result["scores"].filter(own)
        labels = scores.filter(scores["could_be_best"])["label"].to_pylist()
        if len(labels) == 1:
            return f"For query {query}, {labels[0]} comes first."
        if len(labels) == scores.num_rows:
            return f"For query {query}, the data put no label above another."
        return f"For query {query}, no label is shown to beat {in_words(labels, 'or', _NAMED)}."

    def findings(self) -> list[str]:
        facts = self.facts
        queries = counted(facts["queries"], "query row")
        if "shortlist" in self.result:
            return [f"For {queries}, {_wish_words(facts)}.", *shortlist_words(facts)]
        stated = f"For {queries}, {stated_words(facts)}."
        return [stated] if facts["complete"] else [stated, *held_out_words(facts)]

    def method(self) -> list[str]:
        facts = self.facts
        return [f"Method {facts['method']}." if facts["complete"] else setting_words(facts)]

    def report_tables(self) -> list[str]:
        return ["shortlist", "orders"] if "shortlist" in self.result else ["orders", "scores"]

    def heading(self, name: str) -> str:
        return _HEADINGS.get(name) or super().heading(name)

    def columns(self, name: str) -> list[views.Column] | None:
        if name == "scores":
            return [views.plain("query"), *PLACE_COLUMNS]
        if name != "shortlist":
            return [views.plain("query"), *ORDER_COLUMNS] if name == "orders" else None
        columns = [views.plain("query"), views.plain("position"), views.plain("label")]
        if "expected_loss" in self.result[name].column_names:
            columns.append(views.figures("expected_loss", "", "expected loss"))
        return [*columns, views.figures("chance_best", ".0%", "chance of being best")]


def stated_words(facts: dict[str, Any]) -> str:
    """How much a prediction states."""
    if facts["complete"]:
        return "every comparison is stated, sure or not"
    return f"{percent(facts['completeness'])} of the comparisons are stated"


def _wish_words(facts: dict[str, Any]) -> str:
    if facts["pick"] is not None:
        return f"the {counted(facts['pick'], 'label')} to try"
    return (
        f"lists that should hold the best label {facts['cover'] * 100:g}% of the time. They have "
        f"{facts['shortlist_size']:.1f} of the {facts['labels']} labels on average"
    )
