"""The words and tables of ``information``."""

import math

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import number, p_value, percent
from posetra.present.finding_words import Wording
from posetra.present.presenter import Presenter
from posetra.tables.result import ResultTables

_NAMES = {1: "single items", 2: "pairs", 3: "triples"}
_HEADINGS = {"levels": "By the size of the sets", "terms": "Each set's own part"}
_LEAST_SIMULATED = -3
"""A simulation does not tell smaller log10 p apart."""

_LEAST_GAIN = 1e-4
_LEAST_SHARE = 0.005
"""To be called a help, a held-out gain needs this many nats, and this share of all there is."""


def is_clear(level: views.Row) -> bool:
    """Whether an order is significant at 5%."""
    return bool(level["log10_p"] <= math.log10(0.05))


def p_text(level: views.Row) -> str:
    """An order's p-value."""
    if level["simulations"] and level["log10_p"] < _LEAST_SIMULATED:
        return "< 0.001"
    return p_value(level["log10_p"])


class InformationPresenter(Presenter):
    """What each order adds."""

    title = "Information by order"

    def __init__(self, result: ResultTables) -> None:
        super().__init__(result)
        items, target = counted(self.facts["items"], "item"), self.facts["target"]
        self.subject = f"the dependence among the {items}"
        if target is not None:
            column = f"column {target}" if target.isdecimal() else target
            self.subject = f"the information in the {items} about {column}"
        self.question = f"How much of {self.subject} needs pairs, triples or more?"
        self.key = (
            f"information is what sets of that size add to the smaller ones, in nats for each "
            f"{self.noun}. Chance alone makes it positive. The held-out gain is what they add on "
            f"{self.noun}s that the model was not fitted to."
        )
        self.wording = Wording(self.facts, result["terms"], self.noun)
        self.steps: list[views.Row] = result["levels"].to_pylist()[1:]

    def order_name(self, level: views.Row) -> str:
        """'pairs', or 'sets of 4 or more'."""
        size, fitted = level["size"], self.facts["max_size"]
        if size > fitted + 1:
            return f"sets of {fitted + 1} or more"
        if size == 0:
            return "no item"
        return _NAMES.get(size, f"sets of {size}")

    def headlines(self) -> list[str]:
        if not any(map(is_clear, self.steps)):
            return [f"Chance alone could explain {self.subject}."]
        sentences: list[str] = []
        for level in self.steps:
            what = "it" if sentences else self.subject
            opening = (
                f"{self.order_name(level).capitalize()} hold {percent(level['share'])} of {what}"
            )
            if not is_clear(level):
                sentences.append(f"{opening}, which could be chance.")
            elif self._helps(level):
                sentences.append(f"{opening}, and help to predict new {self.noun}s.")
            else:
                sentences.append(f"{opening}: more than chance, but no help on new {self.noun}s.")
        return sentences

    def _helps(self, level: views.Row) -> bool:
        """Whether an order's held-out gain is large enough to show, and to matter."""
        least = max(_LEAST_GAIN, _LEAST_SHARE * self.facts["information"])
        return bool((level["held_out_gain"] or 0) >= least)

    def findings(self) -> list[str]:
        subject = self.subject[0].upper() + self.subject[1:]
        if not any(level["kl"] for level in self.steps):
            return [f"{subject} is 0.", *self._items_left_out()]
        shares = ", ".join(
            f"{percent(row['share'])} in {self.order_name(row)}" for row in self.steps
        )
        total = f"{subject} is {self.facts['information']:.3g} nats: {shares}."
        return [total, *self._items_left_out()]

    def _items_left_out(self) -> list[str]:
        """Runs of earlier releases do not record how many items the data have."""
        used, total = self.facts["items"], self.facts.get("all_items")
        if total is not None and total <= used:
            return []
        among = "the data's items" if total is None else f"the data's {total:,} items"
        return [f"Of {among}, this covers only {used:,}."]

    def method(self) -> list[str]:
        facts = self.facts
        which = "Items" if self.result.parameters["items"] else "The commonest items"
        text = (
            f"{which}: {', '.join(self.wording.names(facts['item_names']))}. "
            f"{counted(facts['transactions'], self.noun)} "
            f"show {facts['states']:,} of their {2 ** facts['items']:,} combinations."
        )
        if any(level["simulations"] for level in self.steps):
            text += " Where counts are small, p comes from simulated tables."
        return [text]

    def report_tables(self) -> list[str]:
        return ["levels", "terms"]

    def heading(self, name: str) -> str:
        if name == "terms" and self.facts["target"] is not None:
            return f"Terms: log odds against {self.facts['reference']}"
        return _HEADINGS.get(name) or super().heading(name)

    def rows(self, name: str) -> pa.Table:
        table = self.result[name]
        if name == "terms":
            # The baseline's terms are no dependence, so they go last.
            baseline = pc.equal(table["size"], table["size"][0])
            return pa.concat_tables([table.filter(pc.invert(baseline)), table.filter(baseline)])
        return table

    def columns(self, name: str) -> list[views.Column] | None:
        if name == "terms":
            columns = [self.wording.column()]
            if self.facts["target"] is not None:
                columns.append(views.plain("outcome"))
            interval = views.interval("95% interval", "theta_lower", "theta_upper")
            return [*columns, views.COUNT, views.THETA, interval]

        def beyond_baseline(key: str, form: str, heading: str = "") -> views.Column:
            return views.Column(
                heading or key, key, lambda row: "" if row["g"] is None else number(row[key], form)
            )

        return [
            views.Column("sets", "size", self.order_name),
            views.figures("entropy", ".4f"),
            beyond_baseline("kl", ".4f", "information"),
            beyond_baseline("share", ".1%"),
            views.Column("p", "log10_p", p_text),
            beyond_baseline("held_out_gain", "+.4f", "held-out gain"),
        ]
