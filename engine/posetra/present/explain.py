"""The words and tables of ``explain``."""

from posetra.errors import counted
from posetra.present import level_words, views
from posetra.present.cells import itemset
from posetra.present.finding_words import Wording, lift_disagrees
from posetra.present.interactions import EXPECTED, measure_columns
from posetra.present.presenter import Presenter
from posetra.tables.result import ResultTables

_HEADINGS = {
    "cells": "Each mix of the items",
    "subsets": "The combination and its parts",
    "ladder": "The ladder from lift to link",
    "related": "The findings above and beneath it",
}


class ExplainPresenter(Presenter):
    """One itemset's cells, its subsets' results, and its orders."""

    title = "One interaction, explained"

    def __init__(self, result: ResultTables) -> None:
        super().__init__(result)
        self.wording = Wording(self.facts, result["subsets"], self.noun)
        self.own = result["subsets"].slice(0, 1).to_pylist()[0]
        items = itemset(self.wording.names(self.facts["itemset"]))
        self.question = f"Does {items} occur as often as its smaller combinations explain?"
        self.key = (
            f"Each row counts the {self.noun}s with exactly these of the items. expected keeps the "
            "counts of all smaller combinations, and removes only the full interaction."
        )

    def headlines(self) -> list[str]:
        if not self.own["significant"]:
            return []
        return [self.wording.sentence(self.own), *self._remarks()]

    def findings(self) -> list[str]:
        return [self.facts["reason"], *self.wording.design(), *self._remarks()]

    def _remarks(self) -> list[str]:
        own, remarks = self.own, []
        if own.get("direct"):
            remarks.append("It is direct: it holds with all the other findings held fixed.")
        elif own.get("explained_by"):
            through = self.wording.listed(own["explained_by"])
            remarks.append(f"It is not direct: most of what it loses runs through {through}.")
        elif own.get("direct") is False:
            remarks.append("With the other findings held fixed, it is no longer significant.")
        if lift_disagrees(own):
            remarks.append(
                f"Its lift of {own['lift']:.2f} points the other way, as lift allows for nothing "
                "but each item's own count."
            )
        if own.get("customers"):
            remarks.append(f"It is in the {self.noun}s of {counted(own['customers'], 'customer')}.")
        return remarks

    def method(self) -> list[str]:
        return self.wording.method()

    def leading_tables(self) -> list[str]:
        return [n for n in ("cells", "subsets", "ladder", "related", "orders") if n in self.result]

    def report_tables(self) -> list[str]:
        return [name for name in self.leading_tables() if name != "orders"]

    def heading(self, name: str) -> str:
        return _HEADINGS.get(name) or super().heading(name)

    def columns(self, name: str) -> list[views.Column] | None:
        wording = self.wording
        if name == "related":
            wording.learn(self.result[name])
            named = [wording.column(), *level_words.columns(self.result[name])]
            return [*named, views.COUNT, EXPECTED, views.THETA, views.ADJUSTED_P]
        return {
            "subsets": [
                wording.column(),
                *level_words.columns(self.result["subsets"]),
                views.COUNT,
                EXPECTED,
                views.THETA,
                views.ADJUSTED_P,
                views.plain("reported"),
                *measure_columns(self.result["subsets"], wording),
            ],
            "ladder": [
                views.Column("step", "step", lambda row: wording.step(row["step"])),
                EXPECTED,
                views.figures("factor", ",.2f"),
            ],
            "cells": [
                wording.column("items", "with"),
                wording.column("without", joiner=", "),
                views.figures("observed", ",.0f"),
                EXPECTED,
            ],
        }.get(name)
