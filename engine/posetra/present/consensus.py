"""The words and tables of ``consensus``."""

from posetra.errors import counted
from posetra.present import views
from posetra.present.predict import ORDER_COLUMNS, ORDER_KEY, PLACE_COLUMNS, stated_words
from posetra.present.presenter import Presenter

_NAMED = 6
_HEADINGS = {"orders": "The order", "scores": "Each label's places", "pairs": "Each pair"}
_PAIRS = [
    views.plain("a"),
    views.plain("b"),
    views.figures("wins", "", "a came first in"),
    views.figures("total", "", "out of"),
    views.interval("a's likely share", "lower", "upper", ".0%"),
    views.Column("verdict", "verdict", lambda row: row["verdict"].replace("_", " ")),
]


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
        rankings = counted(facts["rows"], "ranking")
        if facts.get("groups"):
            rankings += f" in {counted(facts['groups'], 'group')} with one vote each"
        return [f"From {rankings}, {stated_words(facts)}."]

    def method(self) -> list[str]:
        facts = self.facts
        return (
            [] if facts["complete"] else [f"The {facts['rule']} rule, at β = {facts['beta']:.4g}."]
        )

    def report_tables(self) -> list[str]:
        return ["orders", "scores", "pairs"]

    def columns(self, name: str) -> list[views.Column] | None:
        return {"orders": ORDER_COLUMNS[:2], "scores": PLACE_COLUMNS, "pairs": _PAIRS}.get(name)

    def heading(self, name: str) -> str:
        return _HEADINGS.get(name) or super().heading(name)
