"""The words and table of ``contrast``."""

import pyarrow as pa

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import itemset, p_value
from posetra.present.presenter import Presenter
from posetra.tables.result import Result

_HEADLINES = 3


class ContrastPresenter(Presenter):
    """The informative patterns, smallest p first."""

    title = "Patterns that separate two classes"
    key = (
        "positives counts the pattern's baskets that have the outcome, and expected is that number "
        "by chance. An odds ratio above 1 goes with it, and one below 1 against it."
    )

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        target = self.facts["target"]
        column = f"column {target}" if target.isdecimal() else target
        self.outcome = f"{column} = {self.facts['positive']}"
        self.question = (
            f"Which combinations of items go with the outcome {self.outcome}, or against it?"
        )
        alike = []
        if self.facts.get("by"):
            alike.append(self.facts["by"].replace(",", ", "))
        if self.facts.get("adjust"):
            alike.append("size")
        self.peers = f"baskets of the same {' and '.join(alike)}" if alike else "all baskets"
        self.stratified = bool(alike)

    def expected_share(self, row: views.Row) -> float:
        """A pattern's share of positives by chance. Older results lack its column."""
        if "expected" in row:
            return float(row["expected"] / row["count"])
        return float(self.facts["positives"] / self.facts["transactions"])

    def headlines(self) -> list[str]:
        rows = self.rows("patterns").slice(0, _HEADLINES).to_pylist()
        if not rows:
            return [f"No combination of items is clearly tied to {self.outcome}."]
        return [
            f"Of the {counted(row['count'], 'basket')} with {itemset(row['items'])}, "
            f"{_percent(row['positives'] / row['count'])} have {self.outcome}, against "
            f"{_percent(self.expected_share(row))} of {self.peers}."
            for row in rows
        ]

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
        threshold = (
            f"Threshold p ≤ {p_value(facts['log10_threshold'])}, "
            f"correction factor {facts['correction_factor']:,.0f}"
        )
        positives = f"{facts['positives']:,} of {baskets} have {self.outcome}."
        if not self.stratified:
            return [f"{threshold}, least count {facts['min_count']:,}. {positives}"]
        strata = "1 stratum" if facts["strata"] == 1 else f"{facts['strata']:,} strata"
        return [f"{threshold}. {positives} Compared only {self.peers}, in {strata}."]

    def rows(self, name: str) -> pa.Table:
        table = self.result[name]
        return table.filter(table["informative"]) if name == "patterns" else table

    def columns(self, name: str) -> list[views.Column] | None:
        columns = [views.items("items"), views.COUNT, views.figures("positives", ",.0f")]
        if "expected" in self.result[name].column_names:
            columns.append(views.figures("expected", ",.1f"))
        return [*columns, views.figures("odds_ratio", "", "odds ratio"), views.ADJUSTED_P]


def _percent(share: float) -> str:
    return f"{100 * share:.2g}%" if share < 0.1 else f"{share:.0%}"
