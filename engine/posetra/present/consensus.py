"""The words and tables of ``consensus``."""

from posetra.errors import counted
from posetra.present import views
from posetra.present.predict import ORDER_COLUMNS, ORDER_KEY, stated_words
from posetra.present.presenter import Presenter

_NAMED = 6


class ConsensusPresenter(Presenter):
    """One partial order."""

    title = "Consensus"
    question = "Which order of the labels do all the rankings support together?"
    key = ORDER_KEY

    def headlines(self) -> list[str]:
        scores = self.result["scores"].to_pylist()
        best = [row["label"] for row in scores if row["could_be_best"]]
        if len(best) == len(scores):
            return ["The rankings do not put any label surely above another."]
        if len(best) == 1:
            return [f"The rankings put {best[0]} above every other label."]
        names = f": {', '.join(best)}" if len(best) <= _NAMED else ""
        return [f"Any of {len(best):,} of the {len(scores):,} labels could be the best{names}."]

    def findings(self) -> list[str]:
        facts = self.facts
        caution = "" if facts["complete"] else f" ({facts['rule']} rule, β = {facts['beta']:.4g})"
        rankings = counted(facts["rows"], "ranking")
        if facts.get("groups"):
            rankings += f" in {counted(facts['groups'], 'group')} with one vote each"
        return [f"From {rankings}, {stated_words(facts)}{caution}."]

    def report_tables(self) -> list[str]:
        return ["orders", "scores", "pairs"]

    def columns(self, name: str) -> list[views.Column] | None:
        return ORDER_COLUMNS if name == "orders" else None
