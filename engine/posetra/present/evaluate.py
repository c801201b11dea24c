"""The words, table and picture of ``evaluate``."""

import pyarrow as pa
import pyarrow.compute as pc

from posetra.present import views
from posetra.present.presenter import Draw, Presenter


class EvaluatePresenter(Presenter):
    """A row for each setting, beside its baseline."""

    title = "Cross-validation"
    question = (
        "How often is the ranker right on rows that it has not seen, and how much does it say?"
    )
    key = (
        "τ scores the complete ranking and correctness the stated comparisons, from -1 to 1. "
        "baseline is the correctness of dropping comparisons at random, with its completeness."
    )

    def findings(self) -> list[str]:
        facts = self.facts
        repeats = f", repeated {facts['repeats']} times" if facts["repeats"] > 1 else ""
        taus = pc.unique(self.result["evaluation"]["tau"]).to_pylist()
        spread = f"{taus[0]:.3f}" if len(taus) == 1 else f"{min(taus):.3f} to {max(taus):.3f}"
        method = f"{facts['method']}, k {facts['k']}," if facts.get("k") else facts["method"]
        return [f"Method {method} has τ = {spread} over {facts['folds']} folds{repeats}."]

    def rows(self, name: str) -> pa.Table:
        if name != "evaluation":
            return self.result[name]
        baseline = self.result["baseline"]
        table = self.result[name].append_column("baseline", baseline["correctness"])
        return table.append_column("baseline_completeness", baseline["completeness"])

    def columns(self, name: str) -> list[views.Column] | None:
        if name != "evaluation":
            return None
        return [
            *measure_columns(self.result[name]),
            views.Column("baseline", "baseline", _baseline),
        ]

    def pictures(self) -> dict[str, Draw]:
        from posetra.present.pictures import evaluations

        return {"curves": evaluations.curves}


def measure_columns(table: pa.Table) -> list[views.Column]:
    """The settings that an evaluation used, then its measures."""
    used = [name for name in ("radius", "max_error") if table[name].null_count < table.num_rows]
    return [
        *map(views.plain, used),
        views.figures("missing", "g"),
        views.figures("beta", ".4g", "β"),
        views.figures("tau", ".3f", "τ"),
        views.figures("correctness", ".3f"),
        views.figures("completeness", ".3f"),
        views.figures("error_rate", ".3f", "error rate"),
    ]


def _baseline(row: views.Row) -> str:
    return f"{row['baseline']:.3f} ({row['baseline_completeness']:.2f})"
