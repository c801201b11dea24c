"""The words and tables of ``evaluate``."""

import math
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import number, percent
from posetra.present.fit import fixed_list_compares, list_words
from posetra.present.presenter import Presenter
from posetra.tables.result import ResultTables

ORDER_KEY = (
    "τ scores the complete ranking, from -1 to 1. Stated is the share of the pairs that it is sure "
    "enough of, and wrong is the share of those that it gets wrong."
)
_LIST_KEY = "Hit rate is how often a list holds the best label."
_SMALL_GAIN = 0.02
_SMALL_SUBGROUP = 20


class EvaluatePresenter(Presenter):
    """A row for each setting, beside what ignoring the features gives."""

    title = "Cross-validation"
    question = (
        "How often is the ranker right on rows that it has not seen, and how much does it say?"
    )

    def __init__(self, result: ResultTables) -> None:
        super().__init__(result)
        self._rows: list[dict[str, Any]] = result["evaluation"].to_pylist()
        self._has_lists = self._rows[0].get("hit_rate") is not None
        self._lists = first_of_each_list(self._rows)
        self._has_plain = self._rows[0].get("tau_without_features") is not None
        if self.facts.get("test") is not None:
            self.title = "Test on new rows"
        keys = [_LIST_KEY if self._has_lists else ORDER_KEY]
        if self._rows[0].get("loss") is not None:
            keys.append("Loss is the mean gap from a list's best score to the best of all.")
        if self._has_plain:
            keys.append("In brackets is what ignoring the features gives, where that compares.")
        self.key = " ".join(keys)

    def headlines(self) -> list[str]:
        first = self._rows[0]
        if first["tau"] is None:
            return []
        lines = self._list_lines() if self._has_lists else [_order_words(first)]
        if len(self._rows) > (min(len(self._lists), 3) if self._has_lists else 1):
            lines.append("The table has the other settings.")
        return lines + self._weakest_subgroup()

    def _list_lines(self) -> list[str]:
        lines = [list_words(row, self.facts["score"], self.facts["labels"]) for row in self._lists]
        lines = [line[0].upper() + line[1:] for line in lines[:3]]
        picks = [row for row in self._lists if (row["pick"] or math.inf) < self.facts["labels"]]
        if picks and not any(map(_beats_fixed_list, picks)):
            lines.append("The features add little here: one fixed list does about as well.")
        return lines

    def _weakest_subgroup(self) -> list[str]:
        if "subgroups" not in self.result:
            return []
        measure = "hit_rate" if self._has_lists else "tau"
        rows = self.result["subgroups"].to_pylist()[:: len(self._rows)]
        rows = [row for row in rows if row[measure] is not None and row["rows"] >= _SMALL_SUBGROUP]
        if len(rows) < 2:
            return []
        worst = min(rows, key=lambda row: row[measure])
        if self._has_lists:
            how = f"the list holds the best label in {percent(worst['hit_rate'])} of cases"
        else:
            how = f"{percent((1 + worst['tau']) / 2)} of the pairs are in the right order"
        name = worst["subgroup"] or "(empty)"
        return [f"It does worst for {name} ({counted(worst['rows'], 'row')}), where {how}."]

    def findings(self) -> list[str]:
        facts = self.facts
        if self._rows[0]["tau"] is None:
            return ["No tested row orders any two labels, so there is nothing to measure."]
        if facts.get("test") is not None:
            where = f"on {counted(facts['test_rows'], 'row')} of {facts['test']}"
        else:
            repeats = f", repeated {facts['repeats']} times" if facts["repeats"] > 1 else ""
            where = f"over {facts['folds']} folds{repeats}"
        method = f"{facts['method']}, k {facts['k']}," if facts.get("k") else facts["method"]
        line = f"Method {method} puts {self._right('tau')} of the pairs in the right order {where}."
        if self._has_plain:
            line += f" Ignoring the features gives {self._right('tau_without_features')}."
        return [line]

    def _right(self, measure: str) -> str:
        """The share of the pairs that a τ stands for, as a range if the settings differ in it."""
        shares = [(1 + row[measure]) / 2 for row in self._rows]
        return " to ".join(dict.fromkeys(f"{end:.1%}" for end in (min(shares), max(shares))))

    def leading_tables(self) -> list[str]:
        return [name for name in ("evaluation", "subgroups") if name in self.result]

    def columns(self, name: str) -> list[views.Column] | None:
        if name not in ("evaluation", "subgroups", "baseline"):
            return None
        table, asked = self.result[name], self.result.parameters
        of_lists = self._has_lists and name != "baseline"
        of_orders = bool(not of_lists or asked.get("max_error") or asked.get("beta"))
        settings = setting_columns(table, of_orders)
        measures = measure_columns(
            table, self.facts["labels"], of_lists=of_lists, of_orders=of_orders
        )
        if name != "subgroups":
            return [*settings, *measures]
        varying = [column for column in settings if len(pc.unique(table[column.key])) > 1]
        return [views.plain("subgroup"), views.figures("rows", ",.0f"), *varying, *measures]


def first_of_each_list(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """An evaluation's rows for its first caution: one for each kind of shortlist."""
    return rows[: len({(row.get("pick"), row.get("cover")) for row in rows})]


def setting_columns(table: pa.Table, of_orders: bool = True) -> list[views.Column]:
    """The settings that an evaluation used. The caution concerns only the orders."""
    optional = ["pick", "cover", "radius", *["max_error"] * of_orders]
    columns = [views.plain(name) for name in optional if _is_filled(table, name)]
    if pc.max(table["missing"]).as_py():
        columns.append(views.figures("missing", "g"))
    if of_orders:
        columns.append(views.figures("beta", ".4g", "β"))
    return columns


def measure_columns(
    table: pa.Table, labels: int, *, of_lists: bool, of_orders: bool
) -> list[views.Column]:
    """The measures of the shortlists or of the orders, beside those without features.

    ``correctness`` is never shown. It scores an abstention as 1, so it rises as less is said.
    """

    def like_lists(row: views.Row) -> bool:
        return fixed_list_compares(row, labels)

    columns = [_beside("tau", ".3f", "τ")]
    if of_lists:
        hits = _beside("hit_rate", ".1%", "hit rate", like_lists)
        size, loss = (
            _beside("shortlist_size", ".2f", "size"),
            _beside("loss", "", "loss", like_lists),
        )
        columns = [hits, size, loss, *columns]
    if of_orders:
        columns += [_beside("completeness", ".1%", "stated"), wrong_column(_states_as_much)]
    return [column for column in columns if _is_filled(table, column.key)]


def wrong_column(compares: Callable[[views.Row], bool]) -> views.Column:
    """The error rate. Where nothing is stated it is left empty, as 0% would look like success."""
    beside = _beside("error_rate", ".1%", "wrong", compares)
    return views.Column(
        "wrong", beside.key, lambda row: beside.text(row) * bool(row["completeness"])
    )


def _states_as_much(row: views.Row) -> bool:
    """Whether the two error rates compare. Stating only the few easiest pairs lowers the rate."""
    return bool((row.get("completeness_without_features") or 0) >= 0.8 * row["completeness"])


def _is_filled(table: pa.Table, name: str) -> bool:
    return name in table.column_names and table[name].null_count < table.num_rows


def _beside(
    key: str, form: str, heading: str, compares: Callable[[views.Row], bool] | None = None
) -> views.Column:
    """A measure, with its value without features in brackets wherever that ``compares``."""

    def text(row: views.Row) -> str:
        own, plain = number(row[key], form), number(row.get(f"{key}_without_features"), form)
        return f"{own} ({plain})" if own and plain and (compares is None or compares(row)) else own

    return views.Column(heading, key, text)


def _beats_fixed_list(row: dict[str, Any]) -> bool:
    """Whether the ranker's lists lose, or miss, at least a tenth less."""
    if row["loss"] is not None and row["loss_without_features"] is not None:
        return bool(row["loss"] < 0.9 * row["loss_without_features"])
    return bool(1 - row["hit_rate"] < 0.9 * (1 - row["hit_rate_without_features"]))


def _order_words(row: dict[str, Any]) -> str:
    """(1 + τ) / 2 is the share of pairs that a complete ranking gets right."""
    words = (
        f"Its best guess puts {(1 + row['tau']) / 2:.1%} of the pairs of labels in the right order"
    )
    if (plain := row.get("tau_without_features")) is not None:
        words += f", where one order for all rows gets {(1 + plain) / 2:.1%}"
        if row["tau"] - plain < _SMALL_GAIN:
            words += ", so the features add little or nothing"
    if not row["completeness"]:
        return f"{words}. It is sure of no pair."
    return (
        f"{words}. It is sure enough to state {percent(row['completeness'])} of the pairs, and "
        f"{row['error_rate']:.1%} of those are wrong."
    )
