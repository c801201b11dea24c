"""What rows say about their best labels, and how a shortlist fares against that."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from posetra.numerics.arrays import Counts, Floats, Ids, Mask
from posetra.tables.rankings import Rankings


class ListScores(NamedTuple):
    """How each row's shortlist did."""

    hit_rate: Mask
    shortlist_size: Counts
    loss: Floats
    """The gap from the list's best measured score to the row's best. NaN where there is none."""


@dataclass(frozen=True)
class Truth:
    """Arrays of shape (rows, labels), and each row's weight."""

    known: Mask
    """The labels that a row compares or measures."""
    best: Mask
    """The known labels that no other beats. Several may tie."""
    costs: Floats | None
    """The scores, signed so that lower is better. NaN is unmeasured."""
    weights: Counts

    @classmethod
    def of(cls, rankings: Rankings) -> Self:
        """A label that is ranked last without a score costs as much as the worst score seen."""
        places = rankings.ranks
        if places is None:
            known, beaten = _known_and_beaten(rankings)
            return cls(known, known & ~beaten, None, rankings.weights)
        least = np.fmin.reduce(places, axis=1, keepdims=True)
        best = places <= least + rankings.placings.tolerance * (1 + 1e-9)
        costs, measured = None, places[np.isfinite(places)]
        if rankings.lower_is_better is not None and len(measured):
            costs = np.clip(places, measured.min(), measured.max()).astype(np.float64)
        return cls(~np.isnan(places), best, costs, rankings.weights)

    def take(self, rows: Ids | slice) -> Self:
        """These rows, in this order."""
        costs = None if self.costs is None else self.costs[rows]
        return type(self)(self.known[rows], self.best[rows], costs, self.weights[rows])

    @property
    def usable(self) -> Mask:
        """The rows that know at least two labels."""
        usable: Mask = self.known.sum(1) > 1
        return usable

    @property
    def decided(self) -> Mask:
        """The rows in which some label is beaten, so that a list can miss."""
        decided: Mask = (self.known & ~self.best).sum(1) > 0
        return decided

    @property
    def is_partial(self) -> bool:
        """Whether most rows leave labels out, so that their true best is unknown."""
        return bool(2 * self.known.all(1).sum() < self.usable.sum())

    @property
    def judged(self) -> Mask:
        """The rows that lists are judged on: those that know every label, unless they are few."""
        return self.usable if self.is_partial else np.asarray(self.known.all(1))

    def frequencies(self) -> Floats:
        """How often each label is best among the rows that know it, scaled to sum to 1."""
        weights = self.weights * self.usable
        wins = (weights / np.maximum(self.best.sum(1), 1)) @ self.best
        rates: Floats = (wins + 1 / self.best.shape[1]) / (weights @ self.known + 1)
        return rates / float(rates.sum())

    def judge(self, listed: Mask) -> ListScores:
        """The verdicts on a (rows, labels) mask of shortlists."""
        loss = np.full(len(listed), np.nan)
        if self.costs is not None:
            found = np.fmin.reduce(np.where(listed, self.costs, np.nan), axis=1)
            loss = found - np.fmin.reduce(self.costs, axis=1)
        return ListScores((listed & self.best).sum(1) > 0, listed.sum(1), loss)


def _known_and_beaten(rankings: Rankings) -> tuple[Mask, Mask]:
    known = np.zeros((len(rankings), len(rankings.labels)), dtype=bool)
    beaten = known.copy()
    for games in rankings.games():
        known[games.row, games.first] = known[games.row, games.second] = True
        won = games.take(games.outcome != 0)
        beaten[won.row, np.where(won.outcome > 0, won.second, won.first)] = True
    return known, beaten
