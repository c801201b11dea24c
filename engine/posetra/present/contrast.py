"""The words, table and picture of ``contrast``."""

import pyarrow as pa

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import p_value
from posetra.present.presenter import Draw, Presenter
from posetra.tables.result import Result


class ContrastPresenter(Presenter):
    """The informative patterns, smallest p first."""

    title = "Patterns that separate two classes"
    key = (
        "positives counts the pattern's baskets that have the outcome. An odds ratio above 1 goes "
        "with it, and one below 1 against it."
    )

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        target = self.facts["target"]
        column = f"column {target}" if target.isdecimal() else target
        self.outcome = f"{column} = {self.facts['positive']}"
        self.question = (
            f"Which combinations of items go with the outcome {self.outcome}, or against it?"
        )

    def findings(self) -> list[str]:
        facts = self.facts
        found = f"Found {counted(facts['significant'], 'significant pattern')}"
        if facts["significant"]:
            adds = (
                "adds something to its" if facts["informative"] == 1 else "add something to their"
            )
            found += f", of which {facts['informative']:,} {adds} sub-patterns"
        method = "LAMP" if facts["method"] == "lamp" else "Westfall-Young"
        return [f"{found} (α = {facts['alpha']:g}, {method}, {facts['alternative']})."]

    def method(self) -> list[str]:
        facts = self.facts
        baskets = counted(facts["transactions"], "basket")
        return [
            f"Threshold p ≤ {p_value(facts['log10_threshold'])}, correction factor "
            f"{facts['correction_factor']:,.0f}, least count {facts['min_count']:,}. "
            f"{facts['positives']:,} of {baskets} have {self.outcome}."
        ]

    def rows(self, name: str) -> pa.Table:
        table = self.result[name]
        return table.filter(table["informative"]) if name == "patterns" else table

    def columns(self, name: str) -> list[views.Column] | None:
        return [
            views.items("items"),
            views.COUNT,
            views.figures("positives", ",.0f"),
            views.figures("odds_ratio", "", "odds ratio"),
            views.ADJUSTED_P,
        ]

    def pictures(self) -> dict[str, Draw]:
        from posetra.present.pictures import contrast

        return {"patterns": contrast.patterns}
