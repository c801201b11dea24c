"""Each method's fitting function, and the classes that its stored learner is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from posetra.ranking.folds import Folds
from posetra.ranking.learners import blend, classifiers, local_models, lpc, rpc, trees
from posetra.ranking.learners.base import LearnerFit, Standardiser
from posetra.ranking.learners.forest import Forest
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings


@dataclass(frozen=True)
class Method:
    """A way to learn. The names of its ``parts``, and of their fields, are stored."""

    fit: Callable[[Rows, Settings, Folds], LearnerFit]
    parts: Mapping[str, type[Any]] = field(default_factory=dict)


LEARNERS = {
    "auto": Method(blend.fit, blend.PARTS),
    "lpc": Method(lpc.fit, {"lpc": lpc.Lpc}),
    "rpc": Method(rpc.fit, {"rpc": rpc.Rpc}),
    "lrt": Method(trees.fit_tree, {"forest": Forest}),
    "mallows": Method(local_models.fit, {"local_model": local_models.LocalModel}),
    "plackett-luce": Method(local_models.fit, {"local_model": local_models.LocalModel}),
    "forest": Method(trees.fit_forest, {"forest": Forest}),
    "estimator": Method(classifiers.fit),
}
"""One for each name that ``method`` takes, and one for the user's own estimator."""

PARTS: dict[str, type[Any]] = {"rows": Rows, "standardiser": Standardiser} | {
    name: part for method in LEARNERS.values() for name, part in method.parts.items()
}
