"""The words and tables of ``rank explain``."""

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import in_words
from posetra.present.presenter import Presenter


class ImportancePresenter(Presenter):
    """The features by importance, and the training rows behind any queries."""

    title = "What the ranker relies on"
    question = "Which features matter, and which training rows stand behind a query?"
    key = (
        "Importance is the τ lost on held-out rows when a feature is shuffled. Features that "
        "repeat each other share theirs, and it shows what predicts, not what causes."
    )

    def headlines(self) -> list[str]:
        rows = self.result["features"].to_pylist()
        clear = [row for row in rows if row["lower"] > 0]
        if not clear or self.facts["tau"] <= self.facts["tau_without_features"]:
            return ["No feature is shown to help: one order for all the rows may serve as well."]
        lines = [
            f"The ranker relies most on {clear[0]['feature']}: with it shuffled, "
            f"{clear[0]['importance'] * 50:.1f} more pairs of labels in 100 are in the wrong order."
        ]
        if others := [row["feature"] for row in clear[1:]]:
            lines.append(f"It also uses {in_words(others, most=6)}.")
        if unclear := len(rows) - len(clear):
            lines.append(f"For {counted(unclear, 'other feature')}, shuffling does no clear harm.")
        return lines

    def findings(self) -> list[str]:
        facts = self.facts
        return [
            f"Method {facts['method']} puts {(1 + facts['tau']) / 2:.1%} of the pairs in the right "
            f"order on {counted(facts['held_out_rows'], 'held-out row')}. Ignoring the features "
            f"gives {(1 + facts['tau_without_features']) / 2:.1%}."
        ]

    def leading_tables(self) -> list[str]:
        return [name for name in ("features", "rows") if name in self.result]

    def report_tables(self) -> list[str]:
        return ["features"]

    def heading(self, name: str) -> str:
        return "Training rows behind each query" if name == "rows" else super().heading(name)

    def columns(self, name: str) -> list[views.Column] | None:
        if name == "features":
            return [
                views.plain("feature"),
                views.figures("importance", ".3f"),
                views.interval("95% interval", "lower", "upper", ".3f"),
            ]
        return [
            views.plain("query"),
            views.plain("training_row", "training row"),
            views.figures("weight", ".1%"),
            views.figures("distance", ".3g"),
            views.plain("ranking"),
        ]
