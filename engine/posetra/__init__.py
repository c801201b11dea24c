"""Posetra says only what the data support: cautious label rankings, and real item interactions."""

import importlib
from typing import TYPE_CHECKING, Any

from posetra.errors import PosetraError

if TYPE_CHECKING:
    from posetra.itemsets.contrast import contrast
    from posetra.itemsets.decompose import decompose
    from posetra.itemsets.explain import explain
    from posetra.itemsets.interactions import interactions
    from posetra.itemsets.poset import Poset
    from posetra.ranking.comparison import compare
    from posetra.ranking.estimator import LabelRanker
    from posetra.ranking.evaluation import evaluate
    from posetra.ranking.prediction import consensus
    from posetra.readers.rankings.read import read_rankings
    from posetra.readers.transactions.read import read_transactions
    from posetra.result import Result
    from posetra.store.store import Store
    from posetra.tables.rankings import Rankings
    from posetra.tables.transactions import Transactions

__version__ = "0.1.0"

__all__ = [
    "LabelRanker",
    "Poset",
    "PosetraError",
    "Rankings",
    "Result",
    "Store",
    "Transactions",
    "compare",
    "consensus",
    "contrast",
    "decompose",
    "evaluate",
    "explain",
    "interactions",
    "read_rankings",
    "read_transactions",
]

# A name's module is imported on first use: scikit-learn alone takes longer than most commands.
_HOMES = {
    "LabelRanker": "ranking.estimator",
    "Poset": "itemsets.poset",
    "Rankings": "tables.rankings",
    "Result": "result",
    "Store": "store.store",
    "Transactions": "tables.transactions",
    "compare": "ranking.comparison",
    "consensus": "ranking.prediction",
    "contrast": "itemsets.contrast",
    "decompose": "itemsets.decompose",
    "evaluate": "ranking.evaluation",
    "explain": "itemsets.explain",
    "interactions": "itemsets.interactions",
    "read_rankings": "readers.rankings.read",
    "read_transactions": "readers.transactions.read",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'posetra' has no attribute {name!r}")
        return getattr(importlib.import_module(f"posetra.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
