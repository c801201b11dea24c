"""Fitting a learner, and setting its caution from held-out predictions."""

import functools
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from posetra.errors import InputError, counted, listing
from posetra.order.arrays import Array, scramble
from posetra.order.intervals import USUAL_BETA
from posetra.ranking import calibration
from posetra.ranking.evidence import Evidence, stated_outcomes
from posetra.ranking.folds import across_folds, as_copies, deal
from posetra.ranking.learners import blend
from posetra.ranking.learners.base import CHECKING_ROWS, sample
from posetra.ranking.learners.registry import FITTERS
from posetra.ranking.measures import Agreement
from posetra.ranking.model import Frontier, Model
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings
from posetra.ranking.space import Space
from posetra.tables.origin import Notice
from posetra.tables.queries import group_rows
from posetra.tables.rankings import Rankings, square

_INNER_FOLDS = 5
_FEW_ROWS = 30

DEFAULT_BETA = {"pairwise": USUAL_BETA, "dominance": 0.5}
"""Dominance adds up the widths of many intervals, so it is as cautious at a larger β."""


def single_blas() -> AbstractContextManager[Any]:
    """Posetra's own threads share the work, and BLAS's would only compete with them."""
    limit: AbstractContextManager[Any] = _blas().limit(limits=1, user_api="blas")
    return limit


@functools.cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@dataclass
class Training:
    """One fit of one learner, from which models of any caution are made."""

    rankings: Rankings
    """With sorted labels."""
    settings: Settings

    def __post_init__(self) -> None:
        self.rankings = as_copies(self.rankings)
        rankings, settings = self.rankings, self.settings
        self.space = Space.of(rankings.features, settings.metric)
        points = self.space.points(rankings.features, len(rankings))
        self.order = _canonical_order(points, rankings)
        rows = Rows(
            len(rankings.labels), points, rankings.outcomes, rankings.weights, settings.metric
        )
        self.rows = rows.take(self.order)
        if not self.rows.totals.any():
            raise InputError(
                "No training row compares two labels. Give more rows, or remove fewer labels."
            )
        self.method = settings.chosen_method if points.shape[1] else "lpc"
        if rankings.groups is not None and not self._groups.any():
            raise InputError(
                "All the training rows are one group, so none can be held out. "
                "Give --groups a column with more values, or leave it out."
            )
        related = None if rankings.groups is None else self._folds
        self.fit = FITTERS[self.method](self.rows, settings, related)
        self.compared = square(self.rows.totals, self.rows.totals, self.rows.labels).sum(0) > 0

    def model(self, beta: float | None, max_error: float | None, *, estimate: bool) -> Model:
        """The model at a β, or at an error rate. ``estimate`` adds its held-out error."""
        rankings, settings = self.rankings, self.settings
        notices = self._notices()
        facts: dict[str, Any] = {"radius": None, "k": None, **self.fit.facts}
        if max_error is not None:
            beta, bound = calibration.least_cautious(self._error_bound, max_error)
            facts["error_bound"] = bound if beta else None
            notices += [] if beta else [Notice("abstains", self._why_abstain(max_error, bound))]
        beta = DEFAULT_BETA[settings.chosen_rule] if beta is None else float(beta)
        if estimate and beta:
            found = self._agreement(beta)
            facts["estimated_error_rate"] = found.error_rate if found.completeness else None
            facts["estimated_completeness"] = found.completeness
            notices += [] if found.completeness else [Notice("abstains", self._why_silent(beta))]
        within_radius = self.method == "lpc" and settings.k is None
        frontier = None if within_radius or not self.rows.points.shape[1] else self._frontier
        summary = {
            "rows": int(rankings.weights.sum()),
            "labels": len(rankings.labels),
            "features": rankings.features.num_columns,
            "method": self.method,
            "rule": settings.chosen_rule,
            "beta": beta,
            "max_error": max_error,
        }
        parts = self.space, self.fit.learner, frontier, self.compared
        origin = rankings.origin.noting(*notices)
        return Model(
            rankings.labels, rankings.id_columns, *parts, settings, summary | facts, origin
        )

    @cached_property
    def _frontier(self) -> Frontier:
        return Frontier.of(self.rows, self.settings.seed)

    def _notices(self) -> list[Notice]:
        notices = []
        if never := [
            name for name, seen in zip(self.rankings.labels, self.compared, strict=True) if not seen
        ]:
            notices.append(
                Notice(
                    "never_compared",
                    f"No row compares {listing(never)} with anything: left unordered.",
                )
            )
        if self.method != self.settings.chosen_method:
            notices.append(
                Notice(
                    "no_features",
                    "No feature varies, so every query gets the consensus of all rows.",
                )
            )
        if self.method == "auto" and len(self.rows) > blend.MOST_ROWS:
            notices.append(
                Notice(
                    "sampled_rows",
                    f"auto learns from a sample of {blend.MOST_ROWS:,} rows; "
                    "lpc and forest use all.",
                )
            )
        return notices

    @property
    def _units(self) -> tuple[int, str]:
        """How many independent things are held out, and what they are."""
        chosen = self._held_out[0]
        if self.rankings.groups is None:
            return int(self.rows.weights[chosen].sum()), "row"
        return len(np.unique(self._groups[chosen])), "group"

    def _why_silent(self, beta: float) -> str:
        units, noun = self._units
        cause = "the rankings are too noisy, or the features do not predict them"
        cause = f"{counted(units, noun)} of evidence is too little" if units < _FEW_ROWS else cause
        return (
            f"Abstaining on every held-out row at β = {beta:.4g}: {cause}. Add rows or better "
            "features, raise --beta, or ask for a best guess with --complete."
        )

    def _why_abstain(self, max_error: float, best: float) -> str:
        units, noun = self._units
        needed = int(np.ceil(np.log(1 - calibration.CONFIDENCE) / np.log1p(-max_error)))
        cause = f"the best that held-out rows support is {best:.0%}, so the rankings are too noisy"
        if units < needed:
            cause = f"that takes at least {needed} {noun}s, and the data have {units}"
        elif best > 0.4:
            cause = f"on {counted(units, noun)} held out, predictions are little better than chance"
        return (
            f"Abstaining on everything: no setting shows an error rate of at most {max_error:.3g}; "
            f"{cause}. Add rows or better features, raise --max-error, or set --beta."
        )

    @cached_property
    def _groups(self) -> Array:
        if self.rankings.groups is None:
            return np.arange(len(self.rows))
        return group_rows(self.rankings.groups.take(self.order))[0]

    @cached_property
    def _folds(self) -> Array:
        return deal(self._groups, _INNER_FOLDS, np.random.RandomState(self.settings.seed))

    @cached_property
    def _held_out(self) -> tuple[Array, Evidence]:
        """Some training rows, with the evidence for each from outside its own group."""
        if self.fit.held_out is not None:
            return self.fit.held_out()

        def refitted(rest: Array, own: Array) -> Evidence:
            fit = FITTERS[self.method](self.rows.take(rest), self.settings, None)
            return fit.learner.evidence(self.rows.points[own])

        chosen = sample(self.rows, CHECKING_ROWS, self.settings.seed)
        return chosen, across_folds(self.rows, self._folds, chosen, refitted)

    def _agreement(self, beta: float) -> Agreement:
        chosen, evidence = self._held_out
        stated = stated_outcomes(evidence.order(beta, self.settings.chosen_rule, self.compared))
        return Agreement.of(stated, self.rows.outcomes[chosen], self.rows.weights[chosen])

    def _error_bound(self, beta: float) -> float:
        found = self._agreement(beta)
        wrong, stated, weights = found.wrong, found.right + found.wrong, found.weights
        if self.rankings.groups is not None:
            group = self._groups[self._held_out[0]]
            wrong, stated = (
                np.bincount(group, wrong * weights),
                np.bincount(group, stated * weights),
            )
            weights = np.ones(len(wrong))
        return calibration.error_bound(wrong, stated, weights)


def _canonical_order(points: Array, rankings: Rankings) -> Array:
    """The rows by a hash of their content, so that no seeded step depends on the input's order."""
    mixers = scramble(np.arange(rankings.outcomes.shape[1])).view(np.int64)
    key = scramble(np.einsum("ij,j->i", rankings.outcomes, mixers)) + scramble(rankings.weights)
    for column in points.T:
        key = scramble(key ^ (column + 0.0).view(np.uint64))
    return np.argsort(key)


def fit_model(rankings: Rankings, settings: Settings) -> Model:
    """A model at the caution that the settings give."""
    with single_blas():
        training = Training(rankings.with_sorted_labels(), settings)
        return training.model(settings.beta, settings.max_error, estimate=settings.beta is None)
