"""The words and tables of ``compare``."""

from posetra.errors import counted
from posetra.present import views
from posetra.present.evaluate import ORDER_KEY, setting_columns, wrong_column
from posetra.present.presenter import Presenter

_HEADINGS = {
    "evaluation": "Each method on each data set",
    "friedman": "Average ranks",
    "posthoc": "Each pair of methods",
}


class ComparePresenter(Presenter):
    """Each method on each data set, and the methods' average ranks."""

    title = "Comparison of methods"
    question = "Which method ranks best, and is its lead more than chance?"
    key = f"{ORDER_KEY} A method that states less has an easier task, so only τ is compared."

    def headlines(self) -> list[str]:
        leader = self.result["friedman"]["method"][0].as_py()
        pairs = self.result["posthoc"].to_pylist()
        beaten = [row["worse"] for row in pairs if row["significant"] and row["better"] == leader]
        if not beaten:
            return [f"No method is shown to be the best. Where one is needed, take {leader}."]
        return [f"Take {leader}: it leads {' and '.join(beaten)} by more than chance."]

    def findings(self) -> list[str]:
        facts, rows = self.facts, self.result["friedman"].to_pylist()
        best = [row["method"] for row in rows if row["average_rank"] == rows[0]["average_rank"]]
        verdict = "differ" if facts["p_value"] <= facts["alpha"] else "are not shown to differ"
        return [
            f"{' and '.join(best)} {'share' if best[1:] else 'has'} the best average rank, "
            f"{rows[0]['average_rank']:.2f}, on {counted(facts['datasets'], 'data set')}.",
            f"The methods {verdict}.",
        ]

    def method(self) -> list[str]:
        facts = self.facts
        return [
            f"Friedman's χ² = {facts['statistic']:.3g}, p = {facts['p_value']:.2g}. Average ranks "
            f"that are {facts['critical_difference']:.2f} apart differ by Nemenyi's test."
        ]

    def heading(self, name: str) -> str:
        return _HEADINGS.get(name) or super().heading(name)

    def leading_tables(self) -> list[str]:
        return ["evaluation", "friedman"]

    def report_tables(self) -> list[str]:
        return ["evaluation", "friedman", "posthoc"]

    def columns(self, name: str) -> list[views.Column] | None:
        if name == "evaluation":
            return [
                views.plain("dataset"),
                views.plain("method"),
                *setting_columns(self.result[name]),
                views.figures("tau", ".3f", "τ"),
                views.figures("completeness", ".1%", "stated"),
                wrong_column(compares=lambda _: False),
            ]
        if name == "friedman":
            return [
                views.plain("method"),
                views.figures("average_rank", ".2f", "average rank"),
                views.figures("mean_tau", ".3f", "mean τ"),
            ]
        return None
