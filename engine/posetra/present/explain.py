"""The words, tables and picture of ``explain``."""

from posetra.present import views
from posetra.present.cells import itemset
from posetra.present.interactions import TEST_COLUMNS, search_words
from posetra.present.presenter import Draw, Presenter
from posetra.tables.result import Result


class ExplainPresenter(Presenter):
    """One itemset's cells, and its subsets' results."""

    title = "One interaction, explained"
    key = (
        "Each row counts the baskets with exactly these of the items. expected keeps the counts "
        "of all smaller combinations, and removes only the full interaction."
    )

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        items = itemset(self.facts["itemset"])
        self.question = f"Does {items} occur as often as its smaller combinations explain?"

    def findings(self) -> list[str]:
        return [self.facts["reason"]]

    def method(self) -> list[str]:
        return [search_words(self.facts)]

    def leading_tables(self) -> list[str]:
        return ["cells", "subsets"]

    def columns(self, name: str) -> list[views.Column] | None:
        return {
            "subsets": [*TEST_COLUMNS, views.ADJUSTED_P, views.plain("reported")],
            "cells": [
                views.items("items", "with"),
                views.items("without", joiner=", "),
                views.figures("observed", ",.0f"),
                views.figures("expected", ",.1f"),
            ],
        }.get(name)

    def pictures(self) -> dict[str, Draw]:
        from posetra.present.pictures import interactions

        return {"cells": interactions.cells}
