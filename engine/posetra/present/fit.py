"""The words of a fitted ranker."""

from collections.abc import Mapping
from typing import Any

from posetra.errors import counted
from posetra.present.cells import number, percent
from posetra.present.presenter import Presenter


class FitPresenter(Presenter):
    """What the fit chose, and its held-out error."""

    title = "A fitted ranker"
    question = "What did the ranker learn?"

    def findings(self) -> list[str]:
        facts = self.facts
        fitted = f"Fitted on {counted(facts['rows'], 'row')} of {facts['labels']} labels."
        return [fitted, *held_out_words(facts), *shortlist_words(facts)]

    def method(self) -> list[str]:
        return [setting_words(self.facts)]

    def leading_tables(self) -> list[str]:
        return []

    def report_tables(self) -> list[str]:
        return ["labels"]


def setting_words(facts: dict[str, Any]) -> str:
    """A ranker's method and caution."""
    shape = [f"{key} {facts[key]:g}" for key in ("radius", "k") if facts.get(key) is not None]
    target = (
        f", for an error rate within {facts['max_error'] * 100:g}%" if facts["max_error"] else ""
    )
    setting = ", ".join([f"Method {facts['method']}", *shape, f"{facts['rule']} rule"])
    return f"{setting}, β = {facts['beta']:.4g}{target}."


def held_out_words(facts: dict[str, Any]) -> list[str]:
    """How the ranker did on held-out rows, where that was estimated."""
    if facts.get("estimated_error_rate") is None:
        return []
    return [
        f"On held-out rows it states {percent(facts['estimated_completeness'])} of the "
        f"comparisons, and {facts['estimated_error_rate']:.1%} of those are wrong: an estimate for "
        "data like these, not a guarantee."
    ]


def shortlist_words(facts: dict[str, Any]) -> list[str]:
    """How the ranker's shortlists did on held-out rows, where that was estimated."""
    if facts.get("estimated_hit_rate") is None:
        return []
    measures = {key.removeprefix("estimated_"): value for key, value in facts.items()}
    return [f"On held-out rows, {list_words(measures, facts['score'], facts['labels'])}"]


def list_words(row: dict[str, Any], score: str | None, labels: int) -> str:
    """What shortlists achieve, beside the best fixed list. It starts in lower case."""
    if row["pick"] is None:
        ours = f"a list holds the best label {_hits(row)}, with {row['shortlist_size']:.1f} labels"
    elif row["pick"] == 1:
        ours = f"the pick is the best label {_hits(row)}"
    else:
        ours = f"the {row['pick']} picks include the best label {_hits(row)}"
    if row["loss"] is not None:
        ours += f", and the mean loss in {score or 'score'} is {_amount(row['loss'])}"
    return f"{ours}. {_fixed_list_words(row, labels)}"


def _fixed_list_words(row: dict[str, Any], labels: int) -> str:
    size = row["shortlist_size_without_features"]
    if not fixed_list_compares(row, labels):
        needed = "every label" if size >= labels else counted(round(size), "label")
        return f"A fixed list, whatever the features, needs {needed} for that."
    words = "Always picking one label" if row["pick"] == 1 else f"A fixed list of {size:.0f}"
    words += f", whatever the features, gives {percent(row['hit_rate_without_features'])}"
    if row["loss"] is not None and row["loss_without_features"] is not None:
        words += f" and {_amount(row['loss_without_features'])}"
    return f"{words}."


def fixed_list_compares(row: Mapping[str, Any], labels: int) -> bool:
    """Whether the fixed list's hit rate and loss may stand beside the ranker's.

    A longer list hits more often for its length alone, and a list of every label always does.
    """
    size = row.get("shortlist_size_without_features")
    return size is not None and size < labels and size <= row["shortlist_size"] + 0.25


def _hits(row: dict[str, Any]) -> str:
    return f"in {percent(row['hit_rate'])} of cases"


def _amount(value: float) -> str:
    return number(value, ",.0f" if 100 <= value < 1e15 else ".3g")
