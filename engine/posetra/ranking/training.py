"""Fitting a learner once, and making models of any caution from it."""

from functools import cached_property
from typing import Any

import numpy as np

from posetra.errors import InputError
from posetra.numerics.arrays import Floats, Ids, scramble
from posetra.ranking.caution import Caution, HeldOut, choose_caution, estimates
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.folds import across_folds, deal, units_of
from posetra.ranking.learners.base import checking_sample
from posetra.ranking.learners.registry import LEARNERS
from posetra.ranking.metrics import Metric, OwnMetric
from posetra.ranking.model import Frontier, Model
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.outliers import without_wild_features
from posetra.ranking.repeats import as_units, near_copies, outcome_keys
from posetra.ranking.settings import Settings
from posetra.ranking.space import Space
from posetra.ranking.verdicts import uncompared_notices
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice
from posetra.tables.queries import group_rows
from posetra.tables.rankings import Rankings, square

_INNER_FOLDS = 5


class Training:
    """One fit of one learner, from which models of any caution are made.

    Attributes:
        rankings: The data, in rows that can each be held out alone. Their labels must be sorted.
        rows: The same as points, in an order that does not depend on the input's.
        order: Row i of ``rows`` is row ``order[i]`` of ``rankings``.
    """

    def __init__(self, rankings: Rankings, settings: Settings) -> None:
        if settings.scales_features:
            rankings = without_wild_features(rankings)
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
                f"{flag('groups')} a column with more values, or leave it out.",
                Remedy(groups=None),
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

    def model(self, asked: Caution, *, estimate: bool) -> Model:
        """The model at the caution that is asked for. ``estimate`` adds its held-out error."""
        rankings, settings = self.rankings, self.settings
        chosen = choose_caution(asked, settings, lambda: self._checked)
        notices = [*self._notices, *chosen.notices]
        facts: dict[str, Any] = {"radius": None, "k": None, **self.fit.facts, **chosen.facts}
        if estimate:
            rates, silent = estimates(self._checked, chosen.beta)
            facts |= rates
            if silent and chosen.beta:
                notices = [*self._notices, *silent]
        if self.fit.learner.path(0, "tiles") and (estimate or chosen.max_error or self._tuned):
            facts["held_out_counts"] = "tiles"
        summary = {
            "rows": int(rankings.weights.sum()),
            "labels": len(rankings.labels),
            "features": rankings.features.num_columns,
            "method": self.method,
            "rule": settings.chosen_rule,
            "beta": chosen.beta,
            "max_error": chosen.max_error,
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
        notices += uncompared_notices(self.rankings.labels, self.compared)
        if self.method != self.settings.chosen_method:
            text = "No feature varies, so every query gets the consensus of all rows."
            notices.append(Notice("no_features", text))
        return tuple(notices)

    @cached_property
    def _checked(self) -> HeldOut:
        chosen, evidence = self.held_out
        return HeldOut(
            rows=self.rows.take(chosen),
            evidence=evidence,
            units=self.units[chosen],
            unit_name="row" if self.rankings.groups is None else "group",
            rule=self.settings.chosen_rule,
            compared=self.compared,
        )

    @cached_property
    def _folds(self) -> Ids:
        return deal(self.units, _INNER_FOLDS, np.random.RandomState(self.settings.seed))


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
