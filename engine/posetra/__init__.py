"""Posetra says only what the data support: cautious label rankings, and real item interactions."""

import importlib
from typing import TYPE_CHECKING, Any

from posetra.errors import PosetraError
from posetra.version import __version__ as __version__

if TYPE_CHECKING:
    from posetra.api.boards import consensus, leaderboard
    from posetra.api.changes import changes
    from posetra.api.contrast import contrast
    from posetra.api.decompose import decompose
    from posetra.api.evaluation import compare, evaluate
    from posetra.api.export import export
    from posetra.api.information import information
    from posetra.api.inspection import inspect
    from posetra.api.interactions import explain, interactions
    from posetra.api.poset import Poset
    from posetra.api.ranker import LabelRanker
    from posetra.api.scoring import scorer
    from posetra.api.store import Store
    from posetra.api.suggest import Suggester, suggest
    from posetra.api.variables import variables
    from posetra.readers.rankings.read import read_rankings
    from posetra.readers.transactions.read import read_transactions
    from posetra.result import Result
    from posetra.tables.rankings import Rankings
    from posetra.tables.transactions import Transactions

__all__ = [
    "LabelRanker",
    "Poset",
    "PosetraError",
    "Rankings",
    "Result",
    "Store",
    "Suggester",
    "Transactions",
    "changes",
    "compare",
    "consensus",
    "contrast",
    "decompose",
    "evaluate",
    "explain",
    "export",
    "information",
    "inspect",
    "interactions",
    "leaderboard",
    "read_rankings",
    "read_transactions",
    "scorer",
    "suggest",
    "variables",
]

# A name's module is imported on first use: scikit-learn alone takes longer than most commands.
_HOMES = {
    "LabelRanker": "api.ranker",
    "Poset": "api.poset",
    "Rankings": "tables.rankings",
    "Result": "result",
    "Store": "api.store",
    "Suggester": "api.suggest",
    "Transactions": "tables.transactions",
    "changes": "api.changes",
    "compare": "api.evaluation",
    "consensus": "api.boards",
    "contrast": "api.contrast",
    "decompose": "api.decompose",
    "evaluate": "api.evaluation",
    "explain": "api.interactions",
    "export": "api.export",
    "information": "api.information",
    "inspect": "api.inspection",
    "interactions": "api.interactions",
    "leaderboard": "api.boards",
    "read_rankings": "readers.rankings.read",
    "read_transactions": "readers.transactions.read",
    "scorer": "api.scoring",
    "suggest": "api.suggest",
    "variables": "api.variables",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'posetra' has no attribute {name!r}")
        return getattr(importlib.import_module(f"posetra.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
