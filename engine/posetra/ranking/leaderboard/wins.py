"""The model behind a board of wins: Bradley-Terry strengths, with sandwich errors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.numerics.intervals import logistic
from posetra.numerics.strengths import Meetings, StrengthFit, fit_strengths, logits_of, net
from posetra.ranking.leaderboard import statements
from posetra.ranking.leaderboard.games import Schedule
from posetra.ranking.leaderboard.model import Findings, Promise
from posetra.ranking.leaderboard.next_games import next_games
from posetra.ranking.leaderboard.pooling import pooled
from posetra.ranking.leaderboard.uncertainty import (
    Errors,
    Uncertainty,
    centred,
    difference_variances,
    multi_way,
    root,
)
from posetra.ranking.leaderboard.units import UnitSums

_MANY_UNITS = 30
"""With fewer, each difference's standard error is so noisy that normal draws understate the
largest standardised one."""
_UNKNOWN_VARIANCE = 10.0


@dataclass(frozen=True)
class WinsModel:
    """The strengths have a mean of 0 in each connected set, and the effects follow them."""

    schedule: Schedule

    @cached_property
    def fit(self) -> StrengthFit:
        """The most likely strengths and effects."""
        return fit_strengths(self._size, self.schedule.meetings(), len(self.schedule.covariates))

    @cached_property
    def estimates(self) -> Floats:
        """The strengths and the effects."""
        return centred(self.fit.parameters, self.schedule.component)

    @property
    def strengths(self) -> Floats:
        """On the scale of log odds."""
        return self.estimates[: self._size]

    @cached_property
    def merit(self) -> Floats:
        """The strengths, rounded."""
        return self.strengths.round(8)

    @property
    def effects(self) -> Floats:
        """Of the covariates, each at its typical size."""
        return self.estimates[self._size :]

    @cached_property
    def rows(self) -> UnitSums:
        """Each row's residuals and information, summed over its games."""
        return self._sums(self.schedule)

    @property
    def information(self) -> Floats:
        """How much the games tell of each label."""
        return np.diag(self.fit.information)[: self._size]

    @cached_property
    def covariance(self) -> Floats:
        """Of the estimates, by the model, in which all the games are independent."""
        return self._dispersion * centred(self._bread.T, self.schedule.component)

    def findings(self, units: Sequence[Ids], tested: Mask, promise: Promise) -> Findings:
        """Test the pairs by the larger of the model's and the sandwich's standard errors."""
        alpha = promise.alpha
        uncertainty, few_units = self._uncertainty(units)
        differences, own = uncertainty.of_differences(), uncertainty.of_parameters()
        strength = self.strengths
        z = differences.standardised(strength[:, None] - strength, alpha) * tested
        growth = _growth(differences)
        simulate = None if few_units else partial(self._chance, promise.seed)
        better = statements.stated(z, tested, promise, growth, simulate)

        more = statements.shortfall(z, tested & ~better, promise, growth) - 1
        if units:
            needed = more * differences.units
        else:
            chance = logistic(strength[:, None] - strength)
            needed = more * growth * self._dispersion / np.maximum(chance * (1 - chance), 1e-12)
        alone = replace(promise, per_pair=True)
        margin = own.margin(statements.bound(2, alone, _growth(own)), alpha)
        return Findings(better, z, differences.enough(alpha), margin, needed)

    def chances(self, a: Ids, b: Ids) -> Floats:
        """The share of the points that each a should take against its b."""
        return logistic(self.strengths[a] - self.strengths[b])

    def plan(self, order: Ids, settled: Mask) -> tuple[Ids, Ids, Floats]:
        """The games that would most narrow the unsettled places at the top."""
        board, component = np.ix_(order, order), self.schedule.component[order]
        # Nothing is known of the levels of unconnected sets, which a game between them would show.
        levels = _UNKNOWN_VARIANCE * (component[:, None] == component)
        a, b, gain = next_games(
            self.covariance[board] + levels, self.chances(*board), settled[board]
        )
        return order[a], order[b], gain

    def unexplained(self, term: str) -> tuple[float, float]:
        """The slope of the log-likelihood along a covariate that is not fitted, and its variance.

        The variance leaves out what the fitted parameters could explain, as a score test does.
        """
        known, slope, variance = len(self.schedule.covariates), 0.0, 0.0
        shared = np.zeros(len(self.estimates))
        for _, meetings in self.schedule.adding(term).merged.each_game():
            values, fitted = meetings.covariates[:, -1], meetings.covariates[:, :known]
            chance = logistic(logits_of(self.fit.parameters, meetings._replace(covariates=fitted)))
            weighted = meetings.games * chance * (1 - chance) * values
            slope += meetings.games * values @ (meetings.share - chance)
            variance += weighted @ values
            shared += np.concatenate([net(self._size, meetings, weighted), weighted @ fitted])
        curvature = self.fit.information + np.diag(self.fit.drawn_information)
        explained = float(shared @ np.linalg.solve(curvature, shared))
        return slope, self._dispersion * (variance - explained)

    @property
    def _size(self) -> int:
        return len(self.schedule.rankings.labels)

    @cached_property
    def _bread(self) -> Floats:
        # The drawn games were never played. Together they count as two in each connected set, or
        # they would seem to fix the level of a large set that few games link to the rest.
        component, drawn = self.schedule.component, self.fit.drawn_information.copy()
        drawn[: self._size] *= 2 / np.bincount(component)[component]
        return centred(np.linalg.inv(self.fit.information + np.diag(drawn)), component)

    @cached_property
    def _dispersion(self) -> float:
        """A tie takes 1/4 from a game's variance. One more decisive game keeps the rest above 0."""
        variance = self.fit.variance
        return (max(variance - self.schedule.discounted_ties() / 4, 0) + 0.25) / (variance + 0.25)

    @cached_property
    def _of_rows(self) -> Uncertainty:
        merged = self.schedule.merged
        uncertainty = self._sandwich(self.rows if merged is self.schedule else self._sums(merged))
        if not self.schedule.one_game_in_a_row:
            return uncertainty
        # One game's variance follows from its chance, so the model's floor needs no allowance.
        endless = np.full(len(self.estimates), np.inf)
        return replace(uncertainty, freedom=endless, units=endless)

    def _sandwich(self, sums: UnitSums) -> Uncertainty:
        sandwich = self._bread @ sums.spread(self.fit.drawn_information) @ self._bread.T
        return Uncertainty(self._size, self.covariance, sandwich, sums.freedom(), sums.count())

    def _uncertainty(self, units: Sequence[Ids]) -> tuple[Uncertainty, bool]:
        """The uncertainty under these units, and whether any kind of them is scarce."""
        each = [self._sandwich(self.rows.within(groups)) for groups in units] or [self._of_rows]
        few = [bool(np.median(own.freedom[: self._size]) < _MANY_UNITS) for own in each]
        each = [pooled(own) if scarce else own for own, scarce in zip(each, few, strict=True)]
        return each[0] if len(each) == 1 else multi_way(self._of_rows, each), any(few)

    def _chance(self, seed: int, draws: int) -> statements.Chance:
        """Standardised differences of normal errors with the model's covariance."""
        covariance = self.covariance[: self._size, : self._size]
        order = np.lexsort((np.diag(covariance).round(9), self.merit))
        errors = statements.normal_draws(covariance, order, draws, seed)
        scale = (1 / np.maximum(root(difference_variances(covariance)), 1e-15)).astype(np.float32)

        def chance(a: int, others: Mask, chosen: Ids) -> Floats:
            drawn = errors if len(chosen) == draws else errors[:, chosen]
            z: Floats = (drawn[a] - drawn[others]) * scale[a, others, None]
            return z

        return chance

    def _sums(self, schedule: Schedule) -> UnitSums:
        size = len(schedule.rankings)
        start, parts = 0, []
        for games, meetings in schedule.each_game():
            stop = int(games.row[-1]) + 1
            once = meetings._replace(games=schedule.discount[games.row])
            parts.append(self._row_sums(once, games.row - start, stop - start))
            start = stop
        nothing = sparse.csr_array((size - start, len(self.estimates)))
        residual, information = (
            sparse.csr_array(sparse.vstack([*blocks, nothing], format="csr"))
            for blocks in zip(*parts, strict=True)
        )
        return UnitSums(residual, information, schedule.rankings.weights)

    def _row_sums(
        self, meetings: Meetings, row: Ids, rows: int
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        games, covariates = meetings.covariates.shape
        effects = np.broadcast_to(self._size + np.arange(covariates), (games, covariates))
        parameter = np.column_stack([meetings.first, meetings.second, effects]).astype(np.int32)
        terms = np.column_stack([np.ones(games), -np.ones(games), meetings.covariates])
        cells = np.repeat(row.astype(np.int32), 2 + covariates), parameter.ravel()

        def summed(values: Floats) -> sparse.csr_array:
            weighted = values * meetings.games[:, None]
            return sparse.csr_array((weighted.ravel(), cells), (rows, len(self.estimates)))

        chance = logistic(logits_of(self.fit.parameters, meetings))[:, None]
        residual = (meetings.share[:, None] - chance) * terms
        return summed(residual), summed(chance * (1 - chance) * terms**2)


def _growth(errors: Errors) -> Floats:
    """The information of each estimate. A live board's mixture has 1: leads of about ±1."""
    growth: Floats = 1 / np.maximum(np.maximum(errors.model, errors.sandwich), 1e-15) ** 2
    return growth
