"""``Picker``: the stored part of a model that turns evidence into shortlists."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from posetra.errors import InputError, check_range, check_whole
from posetra.numerics.arrays import Floats, Mask, blocks
from posetra.ranking.picks.cases import Cases
from posetra.ranking.picks.chances import Chances
from posetra.ranking.picks.choice import best_lists
from posetra.ranking.picks.cover import CoverCalibration, covering_lists
from posetra.ranking.picks.discount import NO_DISCOUNT, Discount
from posetra.ranking.picks.forest import Closeness, ScoreForest
from posetra.remedies import flag

_WEIGHTS_AT_ONCE = 1 << 21


class Wish(NamedTuple):
    """The list that is wanted: ``pick`` labels, or the best one in a share ``cover`` of queries."""

    pick: int | None = None
    cover: float | None = None

    def check(self, labels: int) -> None:
        """Refuse a list that cannot be made."""
        check_whole("pick", self.pick, 1, labels)
        check_range("cover", self.cover, 0, 1, ends="()")
        if self.pick is not None and self.cover is not None:
            raise InputError(
                f"{flag('pick')} and {flag('cover')} both set a shortlist's length. Give one of "
                "them."
            )


@dataclass(frozen=True)
class Outlook:
    """What may happen to some queries: the cases, weighted by the ranker and by the forest."""

    cases: Cases
    given_best: Floats
    """(labels, cases)."""
    by_ranker: Floats
    """(queries, labels): the ranker's chance that each label is best."""
    neighbours: Closeness | None
    """The forest's weights for the training rows."""
    trust_for_chances: float
    trust_for_losses: float
    """The ranker's share of the weight, for each of the two. The forest has the rest."""
    discount: Discount = NO_DISCOUNT

    def opinions(self, values: Floats) -> tuple[Floats, Floats]:
        """The ranker's and the forest's expectation of some (cases, labels) values."""
        ranker = self.by_ranker @ (self.given_best @ values)
        if self.neighbours is None:
            return ranker, ranker
        return ranker, self.neighbours @ values[: self.neighbours.rows]

    @cached_property
    def chances(self) -> Floats:
        """(queries, labels): the chance that a label is best, alone or in a tie."""
        ranker, forest = self.opinions(self.cases.best.astype(np.float64))
        chances: Floats = np.round(forest + self.trust_for_chances * (ranker - forest), 12)
        return chances

    @cached_property
    def losses(self) -> Floats:
        """(queries, labels) expected losses."""
        ranker, forest = self.opinions(self.cases.losses)
        mixed = forest + self.trust_for_losses * (ranker - forest)
        losses: Floats = mixed * self.discount(self.by_ranker)
        return losses

    def picks(self, size: int) -> Mask:
        """(queries, labels) lists of this many labels, with the least expected loss."""
        if size == 1:
            first: Mask = np.arange(self.losses.shape[1]) == self.losses.argmin(1)[:, None]
            return first
        parts = blocks(len(self.by_ranker), _WEIGHTS_AT_ONCE // len(self.cases.weights))
        lists = [
            best_lists(self._weights(q), self.cases.losses, size, self.by_ranker[q], self.discount)
            for q in parts
        ]
        return np.vstack(lists)

    def _weights(self, queries: slice) -> Floats:
        weights: Floats = self.trust_for_losses * self.by_ranker[queries] @ self.given_best
        if self.neighbours is not None:
            near = self.neighbours.take(queries).dense()
            weights[:, : near.shape[1]] += (1 - self.trust_for_losses) * near
        return weights


@dataclass(frozen=True)
class Picker:
    """It can make a list of any length, or for any cover."""

    chances: Chances
    cases: Cases
    forest: ScoreForest | None
    trust_for_chances: float
    trust_for_losses: float
    calibration: CoverCalibration
    score_name: str | None
    """None without scores."""
    discount: Discount = NO_DISCOUNT

    def outlook(self, points: Floats, coupled: Floats) -> Outlook:
        """For queries at these points, of which ``couple`` says this."""
        return Outlook(
            cases=self.cases,
            given_best=self._given_best,
            by_ranker=self.chances(coupled),
            neighbours=None if self.forest is None else self.forest.closeness(points),
            trust_for_chances=self.trust_for_chances,
            trust_for_losses=self.trust_for_losses,
            discount=self.discount,
        )

    def lists(self, outlook: Outlook, wish: Wish) -> Mask:
        """(queries, labels) shortlists."""
        if wish.cover is not None:
            return covering_lists(outlook.chances, self.calibration.threshold(wish.cover))
        assert wish.pick is not None
        return outlook.picks(wish.pick)

    def fixed_list(self, wish: Wish) -> Mask:
        """The (1, labels) list that suits the training rows best, whatever their features."""
        labels = self.cases.best.shape[1]
        best, losses = self.cases.best[:-labels], self.cases.losses[:-labels]
        weights = self.cases.weights[None, :-labels] / self.cases.weights[:-labels].sum()
        if wish.pick is not None:
            return best_lists(weights, losses, wish.pick)
        listed, missed = np.zeros((1, labels), dtype=bool), weights[0].copy()
        while not listed.all() and 1 - missed.sum() < (wish.cover or 0) - 1e-12:
            label = np.where(listed[0], -1, missed @ best).argmax()
            listed[0, label], missed[best[:, label]] = True, 0
        return listed

    @cached_property
    def _given_best(self) -> Floats:
        return self.cases.given_best()
