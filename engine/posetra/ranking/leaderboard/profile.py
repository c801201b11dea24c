"""What the data show about each spare column and each side, for ``design`` to choose from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from posetra.numerics.arrays import Ids, crossed, renumbered
from posetra.ranking.leaderboard.games import Schedule
from posetra.ranking.leaderboard.means import MeansModel
from posetra.ranking.leaderboard.units import determines
from posetra.ranking.leaderboard.wins import WinsModel
from posetra.tables.context import EMPTY
from posetra.tables.rankings import Rankings

_CLEAR_CORRELATION = 5
"""Standard errors."""
_ROWS_OF_A_CODE = 5
"""Smaller groups may agree in their result by chance."""
_FOLLOWS_A_SIDE = 0.35
"""Labels in common: 1 for a team's code, about 0.5 for its home town, and 0 for a prompt."""
_AS_ALIKE = 0.6
_VALUES_OF_A_SIDE = 10
"""For each label. A column with more, such as the id of a model's answer, may be a unit."""


class Clustering(NamedTuple):
    """How much alike the residuals are within the groups of a column."""

    ratio: float
    """The labels' variance with these groups as units, over that with smaller units."""
    chance: float
    """Of so large a ratio, if the groups did not matter."""
    groups: float
    """How many groups a typical label is seen in."""
    even_groups: float
    """How many groups of equal size would tell as much of it."""


def groups_of(rankings: Rankings, column: str) -> Ids:
    """Each row's group, from 0. Empty cells are one group only if ``--groups`` named the column."""
    codes = rankings.context.codes[column]
    if column not in rankings.context.groups:
        codes = np.where(codes == EMPTY, -1 - np.arange(len(codes)), codes)
    return renumbered(codes)


@dataclass(frozen=True)
class BoardProfile:
    """Questions about the rows, whose answers are worked out when they are asked."""

    rankings: Rankings
    """All the rows."""
    schedules: Sequence[Schedule]
    """The boards that are fitted to answer: all, or the largest of many."""
    by_mean: bool
    _models: dict[tuple[Schedule, tuple[str, ...]], WinsModel | MeansModel] = field(
        default_factory=dict
    )

    def model(self, schedule: Schedule, added: Sequence[str]) -> WinsModel | MeansModel:
        """A board's model, with those of the ``added`` covariates that its games tell apart."""
        key = schedule, tuple(added)
        if key in self._models:
            return self._models[key]
        for covariate in added:
            if (wider := schedule.adding(covariate)).has_distinct_covariates():
                schedule = wider
        model = MeansModel(schedule) if self.by_mean else WinsModel(schedule)
        if key[0] in self.schedules:
            self._models[key] = model
        return model

    def groups(self, column: str) -> Ids:
        """Each row's group."""
        return groups_of(self.rankings, column)

    def divides_rows(self, column: str) -> bool:
        """Whether some board has several groups, and a group of several rows."""
        boards = (schedule.rankings for schedule in self.schedules)
        return any(0 < groups_of(own, column).max() < own.weights.sum() - 1 for own in boards)

    def restates_the_games(self, column: str) -> bool:
        """Whether a column says who played or how it ended, and so is no unit."""
        if not self.rankings.sides:
            return False
        groups, (label, best) = self.groups(column), self._games
        shared = _labels_in_common(groups, label)
        if shared > label.shape[1] - 0.5 and len(self.rankings.labels) > label.shape[1]:
            return False  # Each value is one meeting, which may have several votes.
        few_values = groups.max() < _VALUES_OF_A_SIDE * len(self.rankings.labels)
        if few_values and shared > _FOLLOWS_A_SIDE:
            return True
        winner = np.where(best < 0, -1, label[np.arange(len(label)), best])
        return _follows_the_result(groups, best, winner)

    def is_a_feature(self, column: str) -> bool:
        """Whether rankings with nearby values are about as alike as those with equal ones.

        That is so of an age or a size, and not of an id. Games are not asked, since the numbers of
        their prompts may well run through one topic after another.
        """
        if self.rankings.sides:
            return False
        nearby = equal = nearby_pairs = equal_pairs = 0.0
        for schedule in self.schedules:
            rows, groups = self.model(schedule, ()).rows, groups_of(schedule.rankings, column)
            sums, sizes = rows.within(groups).residual, np.bincount(groups, rows.copies)
            nearby += sums[1:].multiply(sums[:-1]).sum()
            equal += sums.power(2).sum() - (rows.copies @ rows.residual.power(2)).sum()
            nearby_pairs += float(sizes[1:] @ sizes[:-1])
            equal_pairs += float(sizes @ (sizes - 1))
        return nearby * equal_pairs > _AS_ALIKE * equal * nearby_pairs

    def clustering(self, column: str, beyond: str | None, added: Sequence[str]) -> Clustering:
        """Compare the groups of a column with their rows, or their parts within ``beyond``."""
        from scipy.special import chdtrc

        wide = narrow = freedom = 0.0
        counts, even = [], []
        for schedule in self.schedules:
            rows, own = self.model(schedule, added).rows, slice(len(schedule.rankings.labels))
            groups = groups_of(schedule.rankings, column)
            whole = rows.within(groups)
            if beyond is not None:
                rows = rows.within(crossed(groups, groups_of(schedule.rankings, beyond)))
            spread, total = rows.own_spread()[own], rows.total()[own]
            # Each label counts by its degrees of freedom, on a scale that a sweep cannot shrink.
            scale = np.maximum(spread + total * spread.sum() / total.sum(), 1e-300)
            weight = np.maximum(whole.freedom()[own], 0)
            wide += float(weight @ (whole.own_spread()[own] / scale))
            narrow += float(weight @ (spread / scale))
            freedom += weight.sum() * (1 - 1 / len(weight))
            counts.append(whole.count()[own])
            even.append(weight + 1)
        ratio = wide / narrow if narrow > 0 else 1.0
        chance = float(chdtrc(freedom, freedom * ratio)) if freedom > 0 else 1.0
        return Clustering(ratio, chance, *(np.median(np.concatenate(c)) for c in (counts, even)))

    def advantage(self, covariate: str, added: Sequence[str]) -> float:
        """By how many standard errors a side or a column wins more than the fit explains."""
        slope = variance = 0.0
        for schedule in self.schedules:
            model = self.model(schedule, added)
            if isinstance(model, WinsModel):
                own = model.unexplained(covariate)
                slope, variance = slope + own[0], variance + own[1]
        return slope / np.sqrt(variance) if variance > 1e-9 else 0.0

    def share_of_wins(self, side: int) -> float:
        """Of the games that one side won outright, the share that this one did."""
        best, weights = self._games[1], self.rankings.weights
        return float(weights @ (best == side) / max(weights @ (best >= 0), 1))

    @cached_property
    def _games(self) -> tuple[Ids, Ids]:
        """For games: the (rows, sides) labels, and the side that won each row, or -1."""
        placings = self.rankings.placings
        places = np.nan_to_num(placings.place.reshape(len(placings), -1), nan=np.inf)
        alone = (places == places.min(1, keepdims=True)).sum(1) == 1
        return placings.label.reshape(places.shape), np.where(alone, places.argmin(1), -1)


def _labels_in_common(groups: Ids, label: Ids) -> float:
    """How many labels two rows of one group share, on a scale on which chance gives 0."""
    sides, rows = label.shape[1], np.bincount(groups).astype(np.float64)
    seen = np.bincount(crossed(np.repeat(groups, sides), label.ravel())).astype(np.float64)
    shared = seen @ (seen - 1) / max(float(rows @ (rows - 1)), 1)
    by_chance = ((np.bincount(label.ravel()) / len(label)) ** 2).sum()
    return float(sides * (shared - by_chance) / max(sides - by_chance, 1e-9))


def _follows_the_result(groups: Ids, best: Ids, winner: Ids) -> bool:
    """Whether a column is a code for the winner, or rises with the result as goals and odds do."""
    rows = np.bincount(groups)
    is_code = determines(groups, best) or determines(groups, winner)
    if is_code and rows.mean() >= _ROWS_OF_A_CODE:
        return True
    result = (best == 0).astype(np.float64) - (best > 0)
    sums = np.bincount(groups, result - result.mean())
    value = np.arange(len(rows)) - groups.mean()
    trend = abs(value @ sums) / np.sqrt(value**2 @ rows)
    # The groups of a true unit differ in their results too, but not in the order of their values.
    orderly = trend > 0.8 * np.sqrt((sums**2 / rows).sum())
    return bool(orderly and trend > _CLEAR_CORRELATION * result.std())
