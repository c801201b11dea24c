"""The words and table of ``decompose``."""

import math

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import itemset
from posetra.present.finding_words import Wording, amount
from posetra.present.presenter import Presenter, significant_of
from posetra.tables.result import ResultTables

_HEADLINES = 3
_LARGEST_THETA = 30
"""Beyond this, the count that the lower nodes suggest is too extreme to be worth saying."""

_ORDERS = {
    "subset": ("combination", "their parts"),
    "prefix": ("path", "their beginnings"),
    "divides": ("number", "their divisors"),
    "edges": ("state", "the lower states"),
}
"""For each poset: what a node is called, and what lies below one."""


class DecomposePresenter(Presenter):
    """The nodes, highest score first."""

    title = "Information decomposition"

    def __init__(self, result: ResultTables) -> None:
        super().__init__(result)
        self.node, self.parts = _ORDERS[result.parameters["poset"]]
        self.wording = Wording(self.facts, result["nodes"], self.noun)
        self.question = f"Which {self.node}s occur more, or less, than {self.parts} suggest?"
        self.key = (
            f"count is the {self.noun}s that are exactly this {self.node}. The share at or above "
            f"adds those of the scored {self.node}s above it, and leaves out the rare ones. The "
            f"score is the information, in nats, that is lost without its own strength."
        )

    @property
    def _bottom(self) -> str:
        is_pool = pc.min(self.result["nodes"]["size"]).as_py() == 0
        return "that are empty or rare" if is_pool else f"with the lowest {self.node}"

    def name(self, row: views.Row) -> str:
        """A node as people know it. The bottom holds the empty baskets and all the rare ones."""
        if not row["items"]:
            return "(empty or rare)"
        return itemset(self.wording.names(row["items"]), " → " if self.node == "path" else " + ")

    @property
    def _rarity_drives(self) -> bool:
        return any(notice.code == "rarity_drives" for notice in self.result.notices)

    def telling(self) -> pa.Table:
        """The nodes to speak of. Where rarity drives the scores, those above another node."""
        nodes = self.rows("nodes")
        if not self._rarity_drives:
            return nodes
        suggested = pc.field("count") / pc.exp(pc.field("theta"))
        above = nodes.filter(pc.abs(suggested / float(self.facts["bottom_count"]) - 1) > 1e-9)
        return above.filter(pc.field("size") > 0) or nodes

    def headlines(self) -> list[str]:
        return [sentence for section in self.headline_sections().values() for sentence in section]

    def headline_sections(self) -> dict[str, list[str]]:
        found = self.telling().filter(pc.field("significant") & (pc.field("size") > 0))
        sides = {"Commoner": pc.field("theta") > 0, "Rarer": pc.field("theta") < 0}
        sections = {
            f"{side} than {self.parts} suggest": [
                self._sentence(row) for row in found.filter(own)[:_HEADLINES].to_pylist()
            ]
            for side, own in sides.items()
        }
        if not found.num_rows:
            sections = {
                "": [f"No {self.node}s are clearly commoner or rarer than {self.parts} suggest."]
            }
        if self._rarity_drives:
            sections["Do not be misled"] = [
                f"The {counted(self.facts['bottom_count'], self.noun)} that are empty or rare form "
                f"one pool. A {self.node} with no other below it is compared only with that pool, "
                "so the rarest of them score highest."
            ]
        return sections

    def _sentence(self, row: views.Row) -> str:
        """exp(θ) is a node's count over the one that the nodes below it give."""
        found = f"Exactly “{self.name(row)}” is in {counted(row['count'], self.noun)}"
        if abs(row["theta"]) > _LARGEST_THETA:
            return f"{found}."
        suggested = row["count"] / math.exp(row["theta"])
        if math.isclose(suggested, self.facts["bottom_count"]):
            return f"{found}, against {suggested:,.0f} {self._bottom}."
        return f"{found}, where {amount(suggested)} would be expected."

    def findings(self) -> list[str]:
        facts = self.facts
        return [
            f"{significant_of(facts['significant'], facts['nodes'], 'scored ' + self.node)}, "
            f"in {counted(facts['transactions'], self.noun)}."
        ]

    def method(self) -> list[str]:
        facts = self.facts
        return [
            f"Nodes occur at least {counted(facts['min_count'], 'time')} (support "
            f"{facts['min_support']:.3g}). The bottom holds "
            f"{facts['bottom_count'] / facts['transactions']:.0%} of the {self.noun}s. "
            f"α = {facts['alpha']:g}, Bonferroni, df = {facts['df']:,}."
        ]

    def heading(self, name: str) -> str:
        return f"The {self.node}s, by score" if name == "nodes" else super().heading(name)

    def columns(self, name: str) -> list[views.Column] | None:
        if name != "nodes":
            return None
        return [
            views.Column("items", "items", self.name),
            views.COUNT,
            views.figures("eta", ".3g", "share at or above"),
            views.figures("theta", "+.2f", "strength"),
            views.figures("kl", ".4f", "score"),
            views.ADJUSTED_P,
        ]
