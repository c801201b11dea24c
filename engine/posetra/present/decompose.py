"""The words and table of ``decompose``."""

from posetra.errors import counted
from posetra.present import views
from posetra.present.presenter import Presenter, significant_of


class DecomposePresenter(Presenter):
    """The nodes, highest score first."""

    title = "Information decomposition"
    question = "Which of the frequent baskets carry information that those below them do not?"
    key = (
        "kl is what is lost if the node's own effect θ is set to 0. η is the share of baskets at "
        "or above the node."
    )

    def findings(self) -> list[str]:
        facts = self.facts
        return [
            f"{significant_of(facts['significant'], facts['nodes'], 'node')} "
            f"(α = {facts['alpha']:g}, Bonferroni, df = {facts['df']:,})."
        ]

    def method(self) -> list[str]:
        facts = self.facts
        return [
            f"Nodes occur at least {counted(facts['min_count'], 'time')} (support "
            f"{facts['min_support']:.3g}). The bottom holds "
            f"{facts['bottom_count'] / facts['transactions']:.0%} of the baskets."
        ]

    def columns(self, name: str) -> list[views.Column] | None:
        if name != "nodes":
            return None
        joiner = " → " if self.result.parameters["poset"] == "prefix" else " + "
        return [
            views.items("items", joiner=joiner, empty="⊥"),
            views.COUNT,
            views.figures("eta", ".3g", "η"),
            views.THETA,
            views.figures("kl", ".4f"),
            views.ADJUSTED_P,
        ]
