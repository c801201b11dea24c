"""Fitting a learner, and setting its caution from held-out predictions."""

from functools import cached_property
from typing import Any

import numpy as np

from posetra.errors import InputError, counted, listing
from posetra.numerics.arrays import Floats, Ids, scramble
from posetra.numerics.intervals import USUAL_BETA
from posetra.ranking import calibration
from posetra.ranking.evidence import PairEvidence, stated_outcomes
from posetra.ranking.folds import across_folds, deal, units_of
from posetra.ranking.learners.base import checking_sample
from posetra.ranking.learners.registry import LEARNERS
from posetra.ranking.measures import Agreement
from posetra.ranking.metrics import Metric, OwnMetric
from posetra.ranking.model import Frontier, Model
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.repeats import as_units, near_copies, outcome_keys
from posetra.ranking.settings import Settings
from posetra.ranking.space import Space
from posetra.remedies import flag
from posetra.tables.origin import Notice
from posetra.tables.queries import group_rows
from posetra.tables.rankings import Rankings, square

_INNER_FOLDS = 5
_FEW_ROWS = 30

DEFAULT_BETA = {"pairwise": USUAL_BETA, "dominance": 0.5}
"""Dominance adds up the widths of many intervals, so it is as cautious at a larger β."""


class Training:
    """One fit of one learner, from which models of any caution are made.

    Attributes:
        rankings: The data, whose labels must be sorted, after ``as_units``.
        rows: The same as points, in an order that does not depend on the input's.
        order: Row i of ``rows`` is row ``order[i]`` of ``rankings``.
    """

    def __init__(self, rankings: Rankings, settings: Settings) -> None:
        self.rankings = rankings = as_units(rankings)
        self.settings = settings
        self.space, metric = _space_and_metric(rankings, settings)
        points = self.space.points(rankings.features, len(rankings))
        rows = Rows(len(rankings.labels), points, rankings.outcomes, rankings.weights, metric)
        self.order = _canonical_order(rows)
        self.rows = rows.take(self.order)
        if not self.rows.totals.any():
            raise InputError(
                "No training row compares two labels. Give more rows, or remove fewer labels."
            )
        self.method = settings.chosen_method if points.shape[1] else "lpc"
        if rankings.groups is not None and not units_of(rankings).any():
            raise InputError(
                "All the training rows are one group, so none can be held out. Give "
                f"{flag('groups')} a column with more values, or leave it out."
            )
        related = None if rankings.groups is None else self._folds
        self.fit = LEARNERS[self.method].fit(self.rows, settings, related)
        self.compared = square(self.rows.totals, self.rows.totals, self.rows.labels).sum(0) > 0

    @cached_property
    def units(self) -> Ids:
        """A number for each of ``rows``. Rows that share one are held out together."""
        if self.rankings.groups is None:
            return np.arange(len(self.rows))
        return group_rows(self.rankings.groups.take(self.order))[0]

    @cached_property
    def held_out(self) -> tuple[Ids, PairEvidence]:
        """Some of ``rows``, with the evidence for each from outside its own unit."""
        if self.fit.held_out is not None:
            return self.fit.held_out()

        def refitted(rest: Ids, own: Ids) -> PairEvidence:
            fit = LEARNERS[self.method].fit(self.rows.take(rest), self.settings, None)
            return fit.learner.evidence(self.rows.points[own])

        chosen = checking_sample(self.rows, self.settings.seed)
        return chosen, across_folds(self.rows, self._folds, chosen, refitted)

    def closeness(self, points: Floats) -> Floats | None:
        """(queries, ``rows``) weights of the rows behind each query, if the method has such."""
        found = self.fit.learner.closeness(points)
        if found is None or self.fit.used is None:
            return found
        weights = np.zeros((len(points), len(self.rows)))
        weights[:, self.fit.used] = found
        return weights

    def model(self, beta: float | None, max_error: float | None, *, estimate: bool) -> Model:
        """The model at a β, or at an error rate. ``estimate`` adds its held-out error."""
        rankings, settings = self.rankings, self.settings
        notices = list(self._notices)
        facts: dict[str, Any] = {"radius": None, "k": None, **self.fit.facts}
        if max_error is not None:
            beta, bound = calibration.least_cautious(self._error_bound, max_error)
            facts["error_bound"] = bound if beta else None
            if not beta:
                notices.append(Notice("abstains", self._why_abstain(max_error, bound)))
        beta = DEFAULT_BETA[settings.chosen_rule] if beta is None else float(beta)
        if estimate and beta:
            found = self._agreement(beta)
            facts["estimated_error_rate"] = found.error_rate if found.completeness else None
            facts["estimated_completeness"] = found.completeness
            if not found.completeness:
                notices.append(Notice("abstains", self._why_silent(beta)))
        if self.fit.learner.path(0, "tiles") and (estimate or max_error or self._tuned):
            facts["held_out_counts"] = "tiles"
        summary = {
            "rows": int(rankings.weights.sum()),
            "labels": len(rankings.labels),
            "features": rankings.features.num_columns,
            "method": self.method,
            "rule": settings.chosen_rule,
            "beta": beta,
            "max_error": max_error,
        }
        return Model(
            labels=rankings.labels,
            id_columns=rankings.id_columns,
            space=self.space,
            learner=self.fit.learner,
            frontier=self._frontier,
            compared=self.compared,
            settings=settings,
            summary=summary | facts,
            origin=rankings.origin.noting(*notices),
            local_cycles=True,
        )

    @property
    def _tuned(self) -> bool:
        """Whether a method that counts neighbours had to choose its neighbourhood."""
        return self.settings.radius is None and self.settings.k is None

    @cached_property
    def _frontier(self) -> Frontier | None:
        if self.fit.learner.abstains_far_away or not self.rows.points.shape[1]:
            return None
        return Frontier.of(self.rows, self.settings.seed)

    @cached_property
    def _notices(self) -> tuple[Notice, ...]:
        notices = list(self.fit.notices)
        # At a given β nothing is estimated, so near-copies mislead nobody.
        if self.rankings.groups is None and self.settings.beta is None:
            notices += near_copies(self.rows)
        if never := [self.rankings.labels[label] for label in np.flatnonzero(~self.compared)]:
            text = f"No row compares {listing(never)} with anything: left unordered."
            notices.append(Notice("never_compared", text))
        if self.method != self.settings.chosen_method:
            text = "No feature varies, so every query gets the consensus of all rows."
            notices.append(Notice("no_features", text))
        return tuple(notices)

    @property
    def _held_out_units(self) -> tuple[int, str]:
        """How many independent things are held out, and what they are."""
        noun = "row" if self.rankings.groups is None else "group"
        return len(np.unique(self.units[self.held_out[0]])), noun

    def _why_silent(self, beta: float) -> str:
        units, noun = self._held_out_units
        cause = "the rankings are too noisy, or the features do not predict them"
        if units < _FEW_ROWS:
            cause = f"{counted(units, noun)} of evidence is too little"
        return (
            f"Abstaining on every held-out row at β = {beta:.4g}: {cause}. Add rows or better "
            f"features, raise {flag('beta')}, or ask for a best guess with "
            f"{flag('complete', True)}."
        )

    def _why_abstain(self, max_error: float, best: float) -> str:
        units, noun = self._held_out_units
        needed = int(np.ceil(np.log(1 - calibration.CONFIDENCE) / np.log1p(-max_error)))
        cause = f"the best that held-out rows support is {best:.0%}, so the rankings are too noisy"
        if units < needed:
            cause = f"that takes at least {needed} {noun}s, and the data have {units}"
        elif best > 0.4:
            cause = f"on {counted(units, noun)} held out, predictions are little better than chance"
        return (
            f"Abstaining on everything: no setting shows an error rate of at most {max_error:.3g}; "
            f"{cause}. Add rows or better features, raise {flag('max_error')}, or set "
            f"{flag('beta')}."
        )

    @cached_property
    def _folds(self) -> Ids:
        return deal(self.units, _INNER_FOLDS, np.random.RandomState(self.settings.seed))

    def _agreement(self, beta: float) -> Agreement:
        chosen, evidence = self.held_out
        stated = stated_outcomes(evidence.order(beta, self.settings.chosen_rule, self.compared))
        return Agreement.of(stated, self.rows.outcomes[chosen], self.rows.weights[chosen])

    def _error_bound(self, beta: float) -> float:
        """Each unit is one trial, whatever its weight: its copies are all right or all wrong."""
        found, unit = self._agreement(beta), self.units[self.held_out[0]]
        wrong = np.bincount(unit, found.wrong * found.weights)
        stated = np.bincount(unit, (found.right + found.wrong) * found.weights)
        return calibration.error_bound(wrong, stated, np.ones(len(wrong)))


def _space_and_metric(rankings: Rankings, settings: Settings) -> tuple[Space, Metric]:
    """The user's own function or estimator gets the features as they are."""
    if not isinstance(settings.metric, str):
        return Space.of(rankings.features, "own"), OwnMetric(settings.metric)
    scaling = settings.metric if settings.estimator is None else "own"
    return Space.of(rankings.features, scaling), settings.metric


def _canonical_order(rows: Rows) -> Ids:
    """The rows by a hash of their content, so that no seeded step depends on the input's order."""
    key = outcome_keys(rows.outcomes) + scramble(rows.weights)
    for column in rows.points.T:
        key = scramble(key ^ (column + 0.0).view(np.uint64))
    return np.argsort(key)
