"""The words of a fitted ranker."""

from typing import Any

from posetra.errors import counted
from posetra.present.cells import number
from posetra.present.presenter import Presenter


class FitPresenter(Presenter):
    """What the fit chose, and its held-out error."""

    title = "A fitted ranker"
    question = "What did the ranker learn?"

    def headlines(self) -> list[str]:
        return shortlist_words(self.facts)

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
    target = f", chosen for --max-error {facts['max_error']:g}" if facts["max_error"] else ""
    setting = ", ".join([f"Method {facts['method']}", *shape, f"{facts['rule']} rule"])
    return f"{setting}, β = {facts['beta']:.4g}{target}."


def held_out_words(facts: dict[str, Any]) -> list[str]:
    """How the ranker did on held-out rows, where that was estimated."""
    if facts.get("estimated_error_rate") is None:
        return []
    return [
        f"On held-out rows it states {facts['estimated_completeness']:.0%} of the comparisons, "
        f"and {facts['estimated_error_rate']:.1%} of those are wrong: an estimate for data "
        "like these, not a guarantee."
    ]


def shortlist_words(facts: dict[str, Any]) -> list[str]:
    """How the ranker's shortlists did on held-out rows, where that was estimated."""
    if facts.get("estimated_hit_rate") is None:
        return []
    measures = {key.removeprefix("estimated_"): value for key, value in facts.items()}
    return [f"On held-out rows, {list_words(measures, facts['score'])}"]


def list_words(row: dict[str, Any], score: str | None) -> str:
    """What shortlists achieve, beside the best fixed list. It starts in lower case."""
    if row["pick"] is None:
        noun = "label" if round(row["shortlist_size"], 1) == 1 else "labels"
        ours = f"a list of {row['shortlist_size']:.1f} {noun} on average holds the best one"
        plain = f"a fixed list of {row['shortlist_size_without_features']:.2g} holds it in"
    elif row["pick"] == 1:
        ours, plain = "the picked label is the best one", "always picking the same one gives"
    else:
        ours, plain = f"the {row['pick']} picks include the best label", "a fixed list gives"
    ours += f" in {row['hit_rate']:.0%} of cases"
    plain += f" {row['hit_rate_without_features']:.0%}"
    if row["loss"] is not None and row["loss_without_features"] is not None:
        ours += f". The {score or 'score'} is then {_amount(row['loss'])} from the best on average"
        plain += f" and is {_amount(row['loss_without_features'])} from it"
    return f"{ours}. Without the features, {plain}."


def _amount(value: float) -> str:
    return number(value, ",.0f" if value >= 100 else ".3g")
