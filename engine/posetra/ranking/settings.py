"""A ranker's settings: its options, with the code that only Python can give."""

from dataclasses import dataclass
from typing import Annotated, Any

from posetra.errors import InputError, check_choice
from posetra.options.declaring import Option
from posetra.options.ranking import METRICS, RankerOptions
from posetra.ranking.metrics import NORMS
from posetra.remedies import Remedy, flag


@dataclass(frozen=True, kw_only=True)
class Settings(RankerOptions):
    """See ``LabelRanker``. A stored model holds these fields, by their names."""

    metric: Annotated[Any, Option("A metric's name, or a function of two rows.")] = "euclidean"
    estimator: Annotated[Any, Option("A scikit-learn classifier, in place of a method.")] = None

    def __post_init__(self) -> None:
        if not callable(self.metric):
            check_choice("metric", self.metric, METRICS)
        elif self.counts == "sql":
            raise InputError(
                f"SQL cannot call a function as its metric. Leave out {flag('counts')}.",
                Remedy(counts=None),
            )
        super().__post_init__()
        if self.estimator is not None and (self.method != "auto" or self.shapes_neighbourhood):
            raise InputError(
                f"An estimator is the method, so {flag('method')}, {flag('radius')}, {flag('k')} "
                f"and {flag('metric')} cannot apply. Leave them out, or leave out the estimator."
            )

    def parameters(self) -> dict[str, Any]:
        """The options as plain values for a result's record. Code goes by its name."""
        values = super().parameters()
        if callable(self.metric):
            values["metric"] = getattr(self.metric, "__name__", type(self.metric).__name__)
        if self.estimator is not None:
            values["estimator"] = " ".join(repr(self.estimator).split())
        return values

    @property
    def wants_shortlist(self) -> bool:
        """Whether predictions come with a shortlist."""
        return self.pick is not None or self.cover is not None

    @property
    def scales_features(self) -> bool:
        """Whether features are scaled to [0, 1]. Other metrics and estimators get them as given."""
        return isinstance(self.metric, str) and self.metric in NORMS and self.estimator is None

    @property
    def chosen_method(self) -> str:
        """The key of the learner. ``auto`` with a radius, a k or a metric means LPC."""
        if self.estimator is not None:
            return "estimator"
        return "lpc" if self.method == "auto" and self.shapes_neighbourhood else self.method

    @property
    def chosen_rule(self) -> str:
        """By default, the paper's dominance rule for LPC, and the pairwise rule for the rest."""
        return self.rule or ("dominance" if self.chosen_method == "lpc" else "pairwise")
