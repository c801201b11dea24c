"""The words and tables of ``changes``."""

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present import level_words, views
from posetra.present.cells import number
from posetra.present.finding_words import Wording, amount, mirror_words
from posetra.present.interactions import EXPECTED
from posetra.present.presenter import Presenter
from posetra.present.views import Row
from posetra.tables.result import ResultTables

_HEADLINES = 5
_SIDE_BY_SIDE = 4
"""With more levels than this, the table has only the highest θ and the lowest."""


class ChangesPresenter(Presenter):
    """The changes, smallest p first, without those that restate another."""

    title = "What changed"
    key = (
        "θ is the strength of a link: for a pair, the log of the odds ratio. "
        "An item that only sells more, or less, changes no θ."
    )

    def __init__(self, result: ResultTables) -> None:
        super().__init__(result)
        self.wording = Wording(self.facts, result["changes"], self.noun)
        self.between: str = self.facts["between"]
        self.question = f"Which links between items differ by {self.between}?"
        self.levels: list[str] = result["levels"]["level"][: self.facts["levels"]].to_pylist()

    def at_levels(self, row: Row) -> dict[str, Row]:
        """A change's rows of ``levels``, by level."""
        start = (row["finding"] - 1) * len(self.levels)
        own = self.result["levels"].slice(start, len(self.levels)).to_pylist()
        return {level["level"]: level for level in own}

    def headlines(self) -> list[str]:
        table = self.rows("changes")
        rows = table.filter(table["significant"]).slice(0, _HEADLINES).to_pylist()
        if not rows and self.facts["tests"] and not self.facts["significant"]:
            return [f"No link between items differs by {self.between} more than chance allows."]
        return list(map(self._sentence, rows))

    def _sentence(self, row: Row) -> str:
        """The two levels that are most surely apart, which need not have the extreme θ."""
        wording = self.wording
        known = [level for level in self.at_levels(row).values() if level["theta"] is not None]
        high = max(known, key=lambda level: level["theta_lower"])
        low = min(known, key=lambda level: level["theta_upper"])
        if high["theta"] <= low["theta"]:
            high, low = (self.at_levels(row)[row[end]] for end in ("highest", "lowest"))
        claim = (
            f"{wording.listed(row['items'])} go together more where {self.between} is "
            f"{high['level']} than where it is {low['level']}"
        )
        if high["count"] * low["expected"] <= low["count"] * high["expected"]:
            # A count near its greatest possible value hides a strong link.
            thetas = " against ".join(number(level["theta"], ".1f") for level in (high, low))
            return f"{claim}: the link's strength is {thetas}."
        basis = wording.basis if row["size"] == 2 else "their smaller combinations"
        return (
            f"{claim}: {counted(high['count'], f'shared {self.noun}')} where {basis} predict "
            f"{amount(high['expected'])}, against {low['count']:,} where they predict "
            f"{amount(low['expected'])}."
        )

    def findings(self) -> list[str]:
        facts, parameters = self.facts, self.result.parameters
        verb = "differs" if 1 in (facts["tests"], facts["significant"]) else "differ"
        found = (
            f"{facts['significant']:,} of {counted(facts['tests'], 'tested combination')} {verb} "
            f"between the {facts['levels']} values of {self.between}"
        )
        if parameters["containing"] or parameters["min_effect"]:
            found += f"; the filters leave {facts['reported']:,}"
        sentences = [f"{found}.", *level_words.coverage(self.result), *self.wording.design()]
        return [*sentences, *mirror_words(self.result["changes"])]

    def method(self) -> list[str]:
        return [*self.wording.method(), *level_words.thresholds(self.result)]

    def report_tables(self) -> list[str]:
        return ["changes", "levels"]

    def rows(self, name: str) -> pa.Table:
        table, changes = self.result[name], self.result["changes"]
        if "finding" not in table.column_names:
            return table
        shown = changes.filter(pc.invert(changes["mirror"]))["finding"]
        return table.filter(pc.is_in(table["finding"], shown))

    def columns(self, name: str) -> list[views.Column] | None:
        if name == "levels":
            return [
                self.wording.column(),
                views.plain("level", self.between),
                views.COUNT,
                EXPECTED,
                views.THETA,
                views.interval("interval", "theta_lower", "theta_upper"),
            ]
        if name != "changes":
            return None
        if len(self.levels) <= _SIDE_BY_SIDE:
            thetas = [self._theta_at(level) for level in self.levels]
        else:
            thetas = [self._extreme("highest"), self._extreme("lowest")]
        difference = views.figures("difference", ".2f")
        levels = level_words.columns(self.result[name])
        return [self.wording.column(), *levels, *thetas, difference, views.ADJUSTED_P]

    def _theta_at(self, level: str) -> views.Column:
        def text(row: Row) -> str:
            return number(self.at_levels(row)[level]["theta"], "+.2f")

        return views.Column(f"θ at {level}", "difference", text)

    def _extreme(self, end: str) -> views.Column:
        def text(row: Row) -> str:
            return f"{number(self.at_levels(row)[row[end]]['theta'], '+.2f')} at {row[end]}"

        return views.Column(f"{end} θ", "difference", text)
