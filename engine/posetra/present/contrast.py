"""The words and table of ``contrast``."""

import pyarrow as pa

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import in_words, itemset, p_value, percent
from posetra.present.finding_words import Wording
from posetra.present.presenter import Presenter
from posetra.tables.result import ResultTables

_HEADLINES = 3


class ContrastPresenter(Presenter):
    """The informative patterns, smallest p first."""

    title = "Patterns that separate two classes"
    key = (
        "positives counts those with the pattern that have the outcome, and expected is that "
        "number by chance. An odds ratio above 1 goes with it, and one below 1 against it."
    )

    def __init__(self, result: ResultTables) -> None:
        super().__init__(result)
        target = self.facts["target"]
        column = f"column {target}" if target.isdecimal() else target
        self.outcome = f"{column} = {self.facts['positive']}"
        self.question = (
            f"Which combinations of items go with the outcome {self.outcome}, or against it?"
        )
        if self.facts.get("customers_as") == "units":
            self.noun = "customer"
        self.wording = Wording(self.facts, result["patterns"], self.noun)
        held = self._held_fixed()
        alike = in_words(held)
        is_rough = any(map(self.facts.get, ("place", "period", "times_of_day", "by_visits")))
        how = "alike in" if is_rough else "of the same"
        self.peers = f"{self.noun}s {how} {alike}" if alike else f"all {self.noun}s"

    def _held_fixed(self) -> list[str]:
        """What the compared rows have in common."""
        facts = self.facts
        held = [facts["by"].replace(",", ", ")] if facts.get("by") else []
        if facts.get("customers_as") == "strata":
            held.append("customer")
        if facts.get("by_visits"):
            held.append("number of visits")
        if facts.get("adjust") == "size" or "size" in (facts.get("held_fixed") or ()):
            held.append("size")
        if facts.get("place"):
            held.append(facts["place"])
        if facts.get("period"):
            held.append(facts["period"].removesuffix("s"))
        if facts.get("times_of_day"):
            held.append("time of day")
        return held

    def name(self, row: views.Row) -> str:
        """A pattern as people know it."""
        return itemset(self.wording.names(row["items"]))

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
            f"Of the {counted(row['count'], self.noun)} with {self.name(row)}, "
            f"{percent(row['positives'] / row['count'])} have {self.outcome}, against "
            f"{percent(self.expected_share(row))} of {self.peers}."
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
        sentences = [f"{found}."]
        if self.facts.get("customers_as") == "units":
            sentences.append("The outcome belongs to the customer, so each customer counts once.")
        if self._held_fixed():
            sentences.append(f"Compared only {self.peers}.")
        return sentences

    def method(self) -> list[str]:
        facts = self.facts
        baskets = counted(facts["transactions"], self.noun)
        name = "LAMP" if facts["method"] == "lamp" else "Westfall-Young"
        test = (
            f"{name}, {facts['alternative']}, α = {facts['alpha']:g}. Threshold p ≤ "
            f"{p_value(facts['log10_threshold'])}, correction factor "
            f"{facts['correction_factor']:,.0f}"
        )
        if facts["min_count"] is not None:
            test += f", least count {facts['min_count']:,}"
        if (facts.get("strata") or 1) > 1:
            test += f", {facts['strata']:,} strata"
        if facts["max_size"]:
            test += f", patterns of up to {counted(facts['max_size'], 'item')}"
        sentences = [f"{test}. {facts['positives']:,} of {baskets} have {self.outcome}."]
        return [*sentences, " ".join(facts["reasons"])] if facts.get("reasons") else sentences

    def rows(self, name: str) -> pa.Table:
        table = self.result[name]
        return table.filter(table["informative"]) if name == "patterns" else table

    def columns(self, name: str) -> list[views.Column] | None:
        columns = [self.wording.column(), views.COUNT, views.figures("positives", ",.0f")]
        if "expected" in self.result[name].column_names:
            columns.append(views.figures("expected", ",.1f"))
        return [*columns, views.figures("odds_ratio", "", "odds ratio"), views.ADJUSTED_P]
