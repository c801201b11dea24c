"""The words, tables and pictures of a prediction."""

from typing import TYPE_CHECKING, Any

import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present import views
from posetra.present.fit import held_out_words, setting_words
from posetra.present.presenter import Choice, Draw, Presenter

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ORDER_KEY = "a > b is stated. Labels in braces are left unordered, except as said after a ';'."
ORDER_COLUMNS = [
    views.plain("prediction"),
    views.figures("completeness", ".0%", "stated"),
    views.figures("neighbours", ",.0f"),
]


class PredictPresenter(Presenter):
    """A partial order for each query."""

    title = "Cautious predictions"
    question = "How do the labels rank for each query, as far as the training data can tell?"
    key = ORDER_KEY
    draws_queries = True

    def findings(self) -> list[str]:
        facts = self.facts
        stated = f"For {counted(facts['queries'], 'query row')}, {stated_words(facts)}."
        return [stated] if facts["complete"] else [stated, *held_out_words(facts)]

    def method(self) -> list[str]:
        facts = self.facts
        return [f"Method {facts['method']}." if facts["complete"] else setting_words(facts)]

    def report_tables(self) -> list[str]:
        return ["orders", "scores"]

    def columns(self, name: str) -> list[views.Column] | None:
        return [views.plain("query"), *ORDER_COLUMNS] if name == "orders" else None

    def pictures(self) -> dict[str, Draw]:
        from posetra.present.pictures import predictions

        return {"order": predictions.order, "pair": predictions.pair}

    def report_pictures(self) -> list["Figure"]:
        return [draw(self.result, self._telling_query()) for draw in self.pictures().values()]

    def notebook_pictures(self) -> list["Figure"]:
        return [self.pictures()["order"](self.result, self._telling_query())]

    def _telling_query(self) -> Choice:
        """The first query that states something and leaves something out, if there is one."""
        share = pc.field("completeness")
        partial = self.result["orders"].filter((share > 0) & (share < 1))
        return Choice(query=partial["query"][0].as_py() if partial.num_rows else None)


def stated_words(facts: dict[str, Any]) -> str:
    """How much a prediction states."""
    if facts["complete"]:
        return "every comparison is stated, sure or not"
    return f"{facts['completeness']:.0%} of the comparisons are stated"
