"""``scorer``: measures for scikit-learn's searches that see the caution and the shortlists."""

import math
from dataclasses import dataclass
from typing import Any

from posetra.errors import InputError, check_choice, check_range

_HIGHER_IS_BETTER = ("utility", "tau", "correctness", "completeness", "hit_rate")
_LOWER_IS_BETTER = ("error_rate", "shortlist_size", "loss")
_ERROR_COST = 4.0


@dataclass(frozen=True)
class Scorer:
    """What ``scorer`` returns. It finds the ranker inside any pipelines and searches."""

    measure: str
    error_cost: float

    def __call__(self, estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        while hasattr(estimator, "steps") or hasattr(estimator, "best_estimator_"):
            if not hasattr(estimator, "steps"):
                estimator = estimator.best_estimator_
                continue
            if len(estimator.steps) > 1:
                X = estimator[:-1].transform(X)
            estimator = estimator[-1]
        if not hasattr(estimator, "predict_partial"):
            raise InputError("This scorer needs a LabelRanker, or a pipeline that ends in one.")
        value: float = estimator._measure(self.measure, X, y, sample_weight, self.error_cost)
        return -value if self.measure in _LOWER_IS_BETTER else value

    def _accept_sample_weight(self) -> bool:
        """A search with several metrics and no metadata routing asks each of its scorers this."""
        return True

    def get_metadata_routing(self) -> Any:
        """Under metadata routing, it takes ``sample_weight``."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner="scorer")
        request.score.add_request(param="sample_weight", alias=True)
        return request


def scorer(measure: str = "utility", *, error_cost: float | None = None) -> Scorer:
    """A ``scoring=`` for ``GridSearchCV`` and ``cross_val_score``. Higher is always better.

    Args:
        measure: ``utility``, or a measure of ``evaluate``. ``error_rate``, ``shortlist_size`` and
            ``loss`` are negated. Utility gives 1 for a right comparison, 0 for one that is left
            out and ``-error_cost`` for a wrong one, averaged over the pairs that the truth orders.
        error_cost: By default 4, at which a comparison is worth stating if it is 80% sure.
    """
    check_choice("measure", measure, _HIGHER_IS_BETTER + _LOWER_IS_BETTER)
    check_range("error_cost", error_cost, 0, math.inf, ends="[)")
    if error_cost is not None and measure != "utility":
        raise InputError(f"{measure} has no error_cost. Leave it out, or use the measure utility.")
    return Scorer(measure, _ERROR_COST if error_cost is None else error_cost)
