"""Each method's fitting function, and the classes that a stored learner is made of."""

from collections.abc import Callable
from typing import Any

from posetra.ranking.folds import Folds
from posetra.ranking.learners import base, blend, kernel, local_models, lpc, rpc, trees, utility
from posetra.ranking.learners.base import Fit
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings

FITTERS: dict[str, Callable[[Rows, Settings, Folds], Fit]] = {
    "auto": blend.fit,
    "lpc": lpc.fit,
    "rpc": rpc.fit,
    "lrt": trees.fit_tree,
    "mallows": local_models.fit,
    "plackett-luce": local_models.fit,
    "forest": trees.fit_forest,
}

# These names, and the classes' field names, are part of the store's format.
PARTS: dict[str, type[Any]] = {
    "blend": blend.Blend,
    "forest": trees.Forest,
    "kernel": kernel.Kernel,
    "local_model": local_models.LocalModel,
    "lpc": lpc.Lpc,
    "rows": Rows,
    "rpc": rpc.Rpc,
    "standardiser": base.Standardiser,
    "utility": utility.Utility,
}
