"""The model behind a board of means: score = the label's mean + the item's level + noise.

An item is a row of the rankings. Where every item scores every label, the fitted means are the
plain ones. Otherwise they are what each label would average over all the items.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.ranking.leaderboard import statements
from posetra.ranking.leaderboard.flips import Shares
from posetra.ranking.leaderboard.games import Schedule
from posetra.ranking.leaderboard.model import Findings, Promise
from posetra.ranking.leaderboard.uncertainty import Errors, root
from posetra.ranking.leaderboard.units import UnitSums, fewest_units

_UNITS_OF_THE_MIXTURE = 4
"""A live board's mixture expects leads of about half the spread between units."""
_PAIRS_PLANNED = 10


@dataclass(frozen=True)
class MeansModel:
    """Inside it, scores are scaled to about 1, and turned so that the highest is the best."""

    schedule: Schedule

    @cached_property
    def strengths(self) -> Floats:
        """Each label's mean, in the score's own units and direction."""
        sign = -1 if self.schedule.rankings.lower_is_better else 1
        means: Floats = self._leads + self._set_levels[self.schedule.component]
        return means * (sign * self._scale)

    @cached_property
    def merit(self) -> Floats:
        """Each label's lead over the others, rounded."""
        return self._leads.round(13)

    @property
    def effects(self) -> Floats:
        """None: means have no covariates."""
        return np.zeros(0)

    @cached_property
    def rows(self) -> UnitSums:
        """Each item's residuals, and its information: 1 - 1 / (the labels that it scores)."""
        scored, discount = self._scored, self.schedule.discount[:, None]
        residual = (self._scores - self._leads - self._levels[:, None]) * scored * discount
        information = scored * (1 - 1 / self._width)[:, None] * discount
        weights = self.schedule.rankings.weights
        return UnitSums(sparse.csr_array(residual), sparse.csr_array(information), weights)

    @property
    def information(self) -> Floats:
        """How much the items tell of each label."""
        return self.rows.total()

    def findings(self, units: Sequence[Ids], tested: Mask, promise: Promise) -> Findings:
        """State a pair if it holds under each kind of unit, with the variance that the rest add."""
        items = self._shares(self.rows)
        sums = [self.rows.within(groups) for groups in units] or [self.rows]
        shares = [self._shares(own) for own in sums] if units else [items]
        excess = [np.maximum(own.variances - items.variances, 0) for own in shares]
        count = np.min([own.count() for own in sums], axis=0)
        freedom = np.min([own.freedom() for own in sums], axis=0)
        usable = (count >= fewest_units(promise.alpha)) & (freedom > 1 - 1e-9)
        enough = np.outer(usable, usable) & ~self._nearly_always_equal(promise.alpha)
        growth = np.minimum.outer(freedom + 1, freedom + 1) / _UNITS_OF_THE_MIXTURE

        better, each = tested.copy(), []
        for own, added in zip(shares, excess, strict=True):
            each.append(own.standardised(sum(excess) - added) * (tested & enough))
            simulate = partial(own.flipped, promise.seed)
            better &= statements.stated(
                each[-1], tested & enough, promise, growth, simulate, normal=False
            )
        z = np.sign(each[0]) * np.abs(each).min(0)
        more = statements.shortfall(z, tested & ~better, promise, growth) - 1

        error = root(self._variances_of_means(units))
        errors = Errors(model=error, sandwich=error, freedom=freedom, units=count)
        alone = replace(promise, per_pair=True)
        critical = statements.bound(2, alone, (freedom + 1) / _UNITS_OF_THE_MIXTURE)
        margin = errors.margin(critical, promise.alpha) * self._scale
        return Findings(better, z, enough, margin, more * np.minimum.outer(count, count))

    def chances(self, a: Ids, b: Ids) -> Floats:
        """The share of their items on which each a beat its b, with a tie as a half."""
        wins, ties = self.schedule.record
        items = wins[a, b] + ties[a, b] + wins[b, a]
        return np.where(items > 0, (wins[a, b] + ties[a, b] / 2) / np.maximum(items, 1), np.nan)

    def plan(self, order: Ids, settled: Mask) -> tuple[Ids, Ids, Floats]:
        """The unsettled pairs nearest to the top. A new item would count like each present one."""
        first, second = np.nonzero(np.triu(~settled[np.ix_(order, order)], 1))
        top = np.argsort((first + 1) * (second + 1), kind="stable")[:_PAIRS_PLANNED]
        a, b, items = order[first[top]], order[second[top]], self._weights @ self._scored
        return a, b, 1 / (np.minimum(items[a], items[b]) + 1)

    @cached_property
    def _scale(self) -> float:
        """A power of 2 near the largest score. Dividing by it keeps the squares finite."""
        largest = np.nanmax(np.abs(self.schedule.rankings.placings.place))
        return float(np.ldexp(1.0, np.frexp(largest)[1] - 1))

    @property
    def _places(self) -> Floats:
        placings = self.schedule.rankings.placings
        return placings.keeping(~np.isnan(placings.place)).by_label()

    @cached_property
    def _scored(self) -> Mask:
        return ~np.isnan(self._places)

    @cached_property
    def _scores(self) -> Floats:
        """(items, labels), with 0 where there is none."""
        scores: Floats = np.nan_to_num(self._places) / -self._scale
        return scores

    @cached_property
    def _width(self) -> Floats:
        width: Floats = np.maximum(self._scored.sum(1), 1.0)
        return width

    @cached_property
    def _weights(self) -> Floats:
        weights: Floats = self.schedule.rankings.weights * self.schedule.discount
        return np.where(self._scored.any(1), weights, 0.0)

    @cached_property
    def _inverse(self) -> Floats:
        """The pseudo-inverse of the normal equations, from which the items' levels are removed."""
        scored, component = self._scored.astype(np.float64), self.schedule.component
        together = scored.T * (self._weights / self._width) @ scored
        equations = np.diag(together.sum(1)) - together
        # Adding each connected set's mean makes the matrix invertible, and is then taken off again.
        means = (component[:, None] == component) / np.bincount(component)[component]
        size = np.diag(equations).mean()
        inverse: Floats = np.linalg.inv(equations + size * means) - means / size
        return inverse

    @cached_property
    def _leads(self) -> Floats:
        """Each label's mean less the mean of its connected set."""
        above = (self._scores - (self._scores.sum(1) / self._width)[:, None]) * self._scored
        leads: Floats = self._inverse @ (self._weights @ above)
        return leads

    @cached_property
    def _levels(self) -> Floats:
        """The score that an average label would get on each item."""
        levels: Floats = ((self._scores - self._leads) * self._scored).sum(1) / self._width
        return levels

    @cached_property
    def _set_of_item(self) -> Ids:
        sets: Ids = self.schedule.component[self._scored.argmax(1)]
        return sets

    @cached_property
    def _set_levels(self) -> Floats:
        """The mean level of each connected set's items."""
        sums = np.bincount(self._set_of_item, self._weights * self._levels)
        return sums / np.bincount(self._set_of_item, self._weights)

    def _nearly_always_equal(self, alpha: float) -> Mask:
        """The pairs that many items tie and too few tell apart, however they fall."""
        wins, ties = self.schedule.record
        equal: Mask = (wins + wins.T < fewest_units(alpha)) & (ties >= fewest_units(alpha))
        return equal

    def _shares(self, sums: UnitSums) -> Shares:
        return Shares(
            self._leads,
            error=sums.residual @ self._inverse,
            weight=sums.information.toarray() / np.maximum(sums.total(), 1e-300),
            copies=sums.copies,
            doubt=np.diag(self._inverse),
        )

    def _variances_of_means(self, units: Sequence[Ids]) -> Floats:
        """The sandwich variance of each mean, which includes the luck of the items' levels."""
        sets, discount = self._set_of_item, self.schedule.discount * self._scored.any(1)
        level = (self._levels - self._set_levels[sets]) * discount
        level /= np.bincount(sets, self._weights)[sets]
        own_set = sets[:, None] == self.schedule.component
        error = self.rows.residual @ self._inverse + level[:, None] * own_set
        share = self.rows.information + sparse.csr_array(1e-12 * own_set)
        items = UnitSums(sparse.csr_array(error), share, self.rows.copies)
        alone, each = items.own_spread(), [items.within(groups).own_spread() for groups in units]
        return sum((np.maximum(own - alone, 0) for own in each), alone)
