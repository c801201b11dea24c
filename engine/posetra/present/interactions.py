"""The words, table and pictures of ``interactions``."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted, excerpt
from posetra.present import views
from posetra.present.presenter import Draw, Presenter, significant_of

TEST_COLUMNS = [views.items("items"), views.COUNT, views.figures("expected", ",.1f"), views.THETA]


class InteractionsPresenter(Presenter):
    """The findings, smallest p first, without those that restate another."""

    title = "Interactions"
    question = "Which items occur together more, or less, than their smaller combinations explain?"
    key = (
        "expected is the count without the interaction. θ is its strength: for a pair, the log of "
        "the odds ratio. rank is by |θ| within one size."
    )

    def findings(self) -> list[str]:
        facts, parameters = self.facts, self.result.parameters
        found = significant_of(facts["significant"], facts["tests"], "tested combination")
        found += f" (α = {facts['alpha']:g}, {facts['correction']})"
        if parameters["containing"] or parameters["min_effect"]:
            found += f"; the filters leave {facts['reported']:,}"
        sentences = [f"{found}."]
        if mirrors := pc.sum(self.result["interactions"]["mirror"]).as_py():
            rows = counted(mirrors, "row")
            sentences.append(f"Not shown: {rows} about the other value of a two-valued column.")
        return sentences

    def method(self) -> list[str]:
        return [search_words(self.facts)]

    def rows(self, name: str) -> pa.Table:
        table = self.result[name]
        return table.filter(pc.invert(table["mirror"])) if name == "interactions" else table

    def columns(self, name: str) -> list[views.Column] | None:
        if name != "interactions":
            return None
        return [
            *TEST_COLUMNS,
            views.interval("interval", "theta_lower", "theta_upper"),
            views.ADJUSTED_P,
            views.rank_range("rank", "best_rank", "worst_rank"),
        ]

    def pictures(self) -> dict[str, Draw]:
        from posetra.present.pictures import interactions

        return {"intervals": interactions.intervals, "network": interactions.network}


def search_words(facts: dict[str, Any]) -> str:
    """What a search covered, and what it held fixed."""
    controls = ["basket size"] if facts["adjust"] else []
    if facts["by"]:
        controls.append(excerpt(facts["by"]))
    adjusted = f", adjusted for {' and '.join(controls)}" if controls else ""
    return (
        f"Searched up to {facts['max_size']} items at --min-count {facts['min_count']} "
        f"({counted(facts['frequent_items'], 'item')}){adjusted}."
    )
