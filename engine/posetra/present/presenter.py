"""What every kind of result tells the terminal, a notebook and a report."""

from typing import Any

import pyarrow as pa

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import cell
from posetra.tables.result import ResultTables


class Presenter:
    """The words and readable tables of one kind of result.

    A subclass sets ``title`` and ``question``, writes ``findings``, and may override the rest.
    """

    title = ""
    question = ""
    key = ""
    """How to read the main table."""

    def __init__(self, result: ResultTables) -> None:
        self.result = result
        self.facts: dict[str, Any] = result.summary
        self.noun: str = result.origin.noun or self.facts.get("unit") or "basket"
        """What the data call one of the things that are counted: a basket, an order, a row."""

    def headlines(self) -> list[str]:
        """The few main findings, in sentences that need no statistics. A report opens with them."""
        return []

    def headline_sections(self) -> dict[str, list[str]]:
        """The headlines under headings, where they are of several kinds."""
        return {"": self.headlines()}

    def findings(self) -> list[str]:
        """How much was found. The terminal opens with these, and a report has them next."""
        raise NotImplementedError

    def method(self) -> list[str]:
        """What was searched or fitted, and with which settings. A report ends with these."""
        return []

    def main_table(self) -> str:
        """The table that ``--out`` and ``--format`` write when none is asked for."""
        return next(iter(self.result))

    def leading_tables(self) -> list[str]:
        """The tables to show when none is asked for."""
        return [self.main_table()]

    def report_tables(self) -> list[str]:
        """The tables of a report, which people share: none may hold an order's or customer's id."""
        return self.leading_tables()

    def heading(self, name: str) -> str:
        """A table's heading."""
        return name.replace("_", " ").capitalize()

    def rows(self, name: str) -> pa.Table:
        """A table's rows that are worth showing, in the order in which to show them."""
        return self.result[name]

    def columns(self, name: str) -> list[views.Column] | None:
        """The columns of ``rows(name)`` that a person needs first. None shows them all."""
        return None

    def view(self, name: str, top: int) -> views.View:
        """The first rows of a table, as text."""
        if name == "summary":
            facts = {key: cell(value) for key, value in self.facts.items() if value is not None}
            table = pa.table({"fact": [*facts], "value": [*facts.values()]})
            return views.plain_view(table, len(facts))
        table, columns = self.rows(name), self.columns(name)
        if columns is None:
            return views.plain_view(table, top)
        return views.view(table, columns, top)


def significant_of(significant: int, tests: int, noun: str) -> str:
    """'3 of 20 nodes are significant'."""
    verb = "is" if 1 in (tests, significant) else "are"
    return f"{significant:,} of {counted(tests, noun)} {verb} significant"
