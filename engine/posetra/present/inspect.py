"""The words and tables of ``inspect``."""

from posetra.errors import counted
from posetra.present import views
from posetra.present.presenter import Presenter


class InspectPresenter(Presenter):
    """How a source was read."""

    title = "How the data were read"
    question = "What is each column taken for?"
    key = "A flag such as --id, --item, --sides or --time overrides what was found."

    def findings(self) -> list[str]:
        roles = self.result["columns"]["role"]
        if not len(roles):
            if self.facts["analysis"] == "rank leaderboard":
                return ["These rankings are already read, and no longer have their columns."]
            return [f"There are no columns: each row lists the items of one {self.noun}."]
        used = len(roles) - roles.null_count
        return [
            f"{used:,} of {counted(len(roles), 'column')} {'has' if used == 1 else 'have'} a role."
        ]

    def leading_tables(self) -> list[str]:
        return ["columns", "sample"]

    def report_tables(self) -> list[str]:
        return ["columns"]

    def heading(self, name: str) -> str:
        return (
            "The first rows, as they were understood" if name == "sample" else super().heading(name)
        )

    def columns(self, name: str) -> list[views.Column] | None:
        names = self.result[name].column_names
        if name == "columns":
            return [views.plain(key) for key in ("column", "role", "distinct", "missing", "reason")]
        if "labels" in names:
            return [views.plain(key) for key in names if key != "items"]
        return None
