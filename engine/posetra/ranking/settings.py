"""A ranker's options, checked."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from posetra.errors import InputError, check_choice, check_range, check_seed, check_whole
from posetra.ranking.evidence import RULES
from posetra.ranking.learners import registry
from posetra.ranking.metrics import METRICS
from posetra.remedies import flag

METHODS = registry.METHODS
_LOCAL = ("auto", "lpc", "mallows", "plackett-luce")


@dataclass(frozen=True)
class Settings:
    """See ``LabelRanker``."""

    method: str = "auto"
    radius: float | None = None
    k: int | None = None
    metric: str | Callable[..., float] = "euclidean"
    beta: float | None = None
    max_error: float | None = None
    rule: str | None = None
    counts: str = "auto"
    seed: int = 0
    pick: int | None = None
    cover: float | None = None
    estimator: Any = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        if not callable(self.metric):
            check_choice("metric", self.metric, METRICS)
        check_choice("rule", self.rule or RULES[0], RULES)
        check_choice("counts", self.counts, ("auto", "sql", "tiles"))
        check_range("radius", self.radius, 0, math.inf, ends="[)")
        check_range("beta", self.beta, 0, 1)
        check_range("max_error", self.max_error, 0, 1, ends="()")
        check_whole("k", self.k, 1)
        check_whole("pick", self.pick, 1)
        check_range("cover", self.cover, 0, 1, ends="()")
        check_seed(self.seed)
        if self.estimator is not None:
            self._check_estimator()
        if callable(self.metric) and self.counts == "sql":
            raise InputError(
                f"SQL cannot call a function as its metric. Leave out {flag('counts')}."
            )
        if self.pick is not None and self.cover is not None:
            raise InputError(
                f"{flag('pick')} and {flag('cover')} both set a shortlist's length. Give one of "
                "them."
            )
        if self.beta is not None and self.max_error is not None:
            raise InputError(
                f"{flag('beta')} and {flag('max_error')} both set the caution. Give one of them."
            )
        if self.radius is not None and self.k is not None:
            raise InputError(
                f"{flag('radius')} and {flag('k')} both set the neighbourhood. Give one of them."
            )
        if self.radius is not None and self.method not in _LOCAL[:2]:
            raise InputError(
                f"{self.method} has no radius. Leave it out, or use {flag('method', 'lpc')}."
            )
        if self._shapes_neighbourhood and self.method not in _LOCAL:
            raise InputError(
                f"{self.method} takes neither {flag('k')} nor {flag('metric')}. Leave them out, "
                f"or use one of: {', '.join(_LOCAL[1:])}."
            )

    def _check_estimator(self) -> None:
        if self.method != "auto" or self._shapes_neighbourhood:
            raise InputError(
                f"An estimator is the method, so {flag('method')}, {flag('radius')}, {flag('k')} "
                f"and {flag('metric')} cannot apply. Leave them out, or leave out the estimator."
            )

    def parameters(self) -> dict[str, Any]:
        """The options as plain values for a result's record. Code goes by its name."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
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
    def _shapes_neighbourhood(self) -> bool:
        return self.radius is not None or self.k is not None or self.metric != "euclidean"

    @property
    def chosen_method(self) -> str:
        """``auto`` with a radius, a k or a metric means LPC."""
        if self.estimator is not None:
            return "estimator"
        return "lpc" if self.method == "auto" and self._shapes_neighbourhood else self.method

    @property
    def chosen_rule(self) -> str:
        """By default, the paper's rule for LPC and the more expressive one for the rest."""
        return self.rule or ("dominance" if self.chosen_method == "lpc" else "pairwise")
