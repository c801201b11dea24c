"""The words of a fitted ranker."""

from typing import Any

from posetra.errors import counted
from posetra.present.presenter import Presenter


class FitPresenter(Presenter):
    """What the fit chose, and its held-out error."""

    title = "A fitted ranker"
    question = "What did the ranker learn?"

    def findings(self) -> list[str]:
        facts = self.facts
        fitted = f"Fitted on {counted(facts['rows'], 'row')} of {facts['labels']} labels."
        return [fitted, *held_out_words(facts)]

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
