"""The words, tables and pictures of ``consensus``."""

from typing import TYPE_CHECKING

from posetra.errors import counted
from posetra.present import views
from posetra.present.predict import ORDER_COLUMNS, ORDER_KEY, stated_words
from posetra.present.presenter import Choice, Draw, Presenter

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ConsensusPresenter(Presenter):
    """One partial order."""

    title = "Consensus"
    question = "Which order of the labels do all the rankings support together?"
    key = ORDER_KEY
    draws_queries = True

    def findings(self) -> list[str]:
        facts = self.facts
        caution = "" if facts["complete"] else f" ({facts['rule']} rule, β = {facts['beta']:.4g})"
        return [f"From {counted(facts['rows'], 'ranking')}, {stated_words(facts)}{caution}."]

    def report_tables(self) -> list[str]:
        return ["orders", "scores", "pairs"]

    def columns(self, name: str) -> list[views.Column] | None:
        return ORDER_COLUMNS if name == "orders" else None

    def pictures(self) -> dict[str, Draw]:
        from posetra.present.pictures import predictions

        return {"order": predictions.order, "pair": predictions.pair}

    def notebook_pictures(self) -> list["Figure"]:
        return [self.pictures()["order"](self.result, Choice())]
