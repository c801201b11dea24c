"""Findings about itemsets in sentences that need no statistics."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import distinct_labels, in_words, itemset
from posetra.present.views import Row

_LONGEST_NAME = 80
_NEAR_ONE = 0.005
"""A lift that prints as 1.00 points neither way."""


class Wording:
    """How one result speaks of its items, and of what it held fixed."""

    def __init__(self, facts: dict[str, Any], table: pa.Table, noun: str) -> None:
        """``table`` has the column ``items``, and with a product table ``names``."""
        self.facts = facts
        self.noun = noun
        self.of_baskets = (facts.get("unit") or "basket") == "basket"
        """False for the rows of a table of categories, and for rankings."""
        self._names: dict[str, str] = {}
        self.learn(table)

    def learn(self, table: pa.Table) -> None:
        """Take in the names of this table's items. A name that is shared gets the key too."""
        if "names" not in table.column_names:
            return
        both = pa.table({column: pc.list_flatten(table[column]) for column in ("items", "names")})
        distinct = both.group_by(["items", "names"]).aggregate([]).to_pylist()
        uses = Counter(row["names"] for row in distinct)
        taken = set(self._names.values())
        for key, name in (row.values() for row in distinct if row["items"] not in self._names):
            is_shared = name != key and (uses[name] > 1 or name in taken)
            self._names[key] = f"{name} ({key})" if is_shared else name

    def name(self, item: str) -> str:
        """An item as people know it."""
        return self._names.get(item, item)

    def names(self, items: Sequence[str]) -> list[str]:
        """Several items as people know them."""
        return list(map(self.name, items))

    def column(
        self, key: str = "items", heading: str = "", joiner: str = " + ", empty: str = "(none)"
    ) -> views.Column:
        """A column of itemsets, by their names."""

        def text(row: Row) -> str:
            return itemset(self.names(row[key]), joiner) if row[key] else empty

        return views.Column(heading or key, key, text)

    def listed(self, items: Sequence[str]) -> str:
        """'A, B and C'."""
        return in_words(list(distinct_labels(self.names(items), _LONGEST_NAME).values()))

    @property
    def held_fixed(self) -> list[str]:
        """What the search held fixed, in plain words."""
        facts = self.facts
        held = ["customers' habits"] if facts.get("customer") else []
        if "size" in facts["held_fixed"] if "held_fixed" in facts else facts["adjust"] or held:
            held.append("basket sizes")
        held += self._times
        held += [f"differences by {facts[key]}" for key in ("place", "by") if facts.get(key)]
        return held

    @property
    def _times(self) -> list[str]:
        held = self.facts.get("period"), self.facts.get("times_of_day") and "times of day"
        return [words for words in held if words]

    def design(self) -> list[str]:
        """What was held fixed, and what that means for the findings."""
        facts, sentences = self.facts, []
        if self.held_fixed:
            sentences.append(f"Held fixed: {in_words(self.held_fixed)}.")
        if facts.get("customers_as") == "strata":
            sentences.append(
                "Few customers come back often, so the findings are about these customers, and not "
                "about customers in general."
            )
        if facts.get("one_off_baskets"):
            sentences.append(
                f"The {counted(facts['one_off_baskets'], self.noun)} that are anonymous or "
                "someone's only one are compared among themselves."
            )
        if facts.get("serial"):
            sentences.append("The tests allow for consecutive rows being alike.")
        if facts.get("explained"):
            noun = "further combination" if facts.get("significant", 1) else "combination"
            sentences.append(
                f"A plain test would report {counted(facts['explained'], noun)}, "
                "for which no sure link is then left: see the table “explained”."
            )
        if facts.get("one_common_cause"):
            sentences.append(
                "All the items go together. One common cause, such as basket size, would do that, "
                "and among so few items it cannot be told from their links."
            )
        return sentences

    def method(self) -> list[str]:
        """What a search covered, and why it held each thing fixed or did not."""
        return [self.search(), *(self.facts.get("reasons") or ())]

    def step(self, code: str) -> str:
        """What to call a step of a ladder."""
        facts = self.facts
        held = {
            "parts": "their smaller combinations",
            "size": "basket sizes",
            "habits": "customers' habits",
            "time": " and ".join(self._times),
            "place": f"differences by {facts.get('place')}",
            "by": f"differences by {facts.get('by')}",
            "design": self.basis,
        }
        ends = {"independence": "By chance alone", "link": "The link itself"}
        return ends.get(code) or f"With {held[code]}"

    @property
    def basis(self) -> str:
        """What predicts a pair's count. It takes a verb in the plural."""
        return in_words(self.held_fixed or ["their separate counts"])

    def sentence(self, row: Row, *, brief: bool = False) -> str:
        """What one finding says. A ``brief`` one leaves the basis to a sentence before it."""
        names, count, expected = self.listed(row["items"]), row["count"], amount(row["expected"])
        parts = {2: self.basis, 3: "their pairs"}.get(row["size"], "their smaller combinations")
        if row.get("relation") == "overlap":
            return (
                f"Any two of {names} go together, but the links do not add up in full: all are in "
                f"{counted(count, self.noun)}, where {parts} predict {expected}. That is no reason "
                "to keep them apart."
            )
        if not count:
            return f"{names} share no {self.noun}, where {parts} predict {expected}."
        predicted = "predicted" if brief and row["size"] == 2 else f"{parts} predict"
        worth = (
            f", in lines worth {row['value']:,.0f}" if row.get("value") and row["theta"] > 0 else ""
        )
        return (
            f"{names} share {self._compared(row)} {predicted}: {count:,} against {expected}{worth}."
        )

    def _compared(self, row: Row) -> str:
        ratio = times_expected(row)
        if ratio >= 1.95:
            return f"{amount(ratio)} times as many {self.noun}s as"
        digits = 0 if 0.01 < abs(ratio - 1) < 0.99 or not ratio else 1
        return f"{abs(ratio - 1):.{digits}%} {'more' if ratio > 1 else 'fewer'} {self.noun}s than"

    def search(self) -> str:
        """What a search covered, and at which level it tested."""
        facts = self.facts
        covered, least = [counted(facts["frequent_items"], "item")], facts["min_count"]
        for size in range(3, facts["max_size"] + 1):
            if (facts.get(f"min_count_{size}") or 0) > least:
                least = facts[f"min_count_{size}"]
                covered.append(f"{least} for sets of {size}")
        return (
            f"Searched up to {facts['max_size']} items at --min-count {facts['min_count']} "
            f"({'; '.join(covered)}), at α = {facts['alpha']:g} ({facts['correction']})."
        )


def amount(value: float) -> str:
    """An expected count or a ratio, with a decimal only where it is small."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}"


def times_expected(row: Row, count: str = "count") -> float:
    """A count over the expected one. A floor under that keeps the ratio finite."""
    return float(row[count] / max(row["expected"], 0.05))


def mirror_words(table: pa.Table) -> list[str]:
    """How many of a table's rows only restate another."""
    if not (mirrors := pc.sum(table["mirror"]).as_py()):
        return []
    return [f"Not shown: {counted(mirrors, 'row')} about the other value of a two-valued column."]


def lift_disagrees(row: Row) -> bool:
    """Whether a finding's lift is on the other side of 1 than its θ is of 0."""
    if not row["significant"] or row.get("lift") is None:
        return False
    return bool(row["lift"] < 1 - _NEAR_ONE if row["theta"] > 0 else row["lift"] > 1 + _NEAR_ONE)


LIFT_DISAGREES = pc.field("significant") & pc.if_else(
    pc.field("theta") > 0, pc.field("lift") < 1 - _NEAR_ONE, pc.field("lift") > 1 + _NEAR_ONE
)
"""``lift_disagrees`` as a filter."""
