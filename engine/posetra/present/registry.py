"""The presenter of each kind of result. Nothing else switches on a result's kind."""

import importlib

from posetra.present.presenter import Presenter
from posetra.tables.result import ResultTables

KINDS = {
    "changes": "ChangesPresenter",
    "compare": "ComparePresenter",
    "consensus": "ConsensusPresenter",
    "contrast": "ContrastPresenter",
    "decompose": "DecomposePresenter",
    "evaluate": "EvaluatePresenter",
    "explain": "ExplainPresenter",
    "fit": "FitPresenter",
    "importance": "ImportancePresenter",
    "information": "InformationPresenter",
    "inspect": "InspectPresenter",
    "interactions": "InteractionsPresenter",
    "leaderboard": "LeaderboardPresenter",
    "predict": "PredictPresenter",
    "suggest": "SuggestPresenter",
    "variables": "VariablesPresenter",
}
"""The class in ``present/KIND.py``. A command imports only the one that it needs."""


def presenter_of(result: ResultTables) -> Presenter:
    """The presenter of this result."""
    module = importlib.import_module(f"posetra.present.{result.kind}")
    presenter: Presenter = getattr(module, KINDS[result.kind])(result)
    return presenter
