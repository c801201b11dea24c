"""``Picker``: the stored part of a model that turns evidence into shortlists."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from posetra.errors import check_range, check_whole
from posetra.numerics.arrays import Floats, Mask, blocks
from posetra.options.ranking import check_one_of
from posetra.ranking.picks.cases import Cases
from posetra.ranking.picks.chances import Chances
from posetra.ranking.picks.choice import best_lists
from posetra.ranking.picks.closeness import Closeness
from posetra.ranking.picks.cover import CoverCalibration, covering_lists
from posetra.ranking.picks.discount import NO_DISCOUNT, Discount
from posetra.ranking.picks.expected_loss import LossScale
from posetra.ranking.picks.forest import ScoreForest

_WEIGHTS_AT_ONCE = 1 << 21


class Wish(NamedTuple):
    """The list that is wanted: ``pick`` labels, or the best one in a share ``cover`` of queries."""

    pick: int | None = None
    cover: float | None = None

    def check(self, labels: int) -> None:
        """Refuse a list that cannot be made."""
        check_whole("pick", self.pick, 1, labels)
        check_range("cover", self.cover, 0, 1, ends="()")
        check_one_of("a shortlist's length", pick=self.pick, cover=self.cover)


@dataclass(frozen=True)
class Outlook:
    """What may happen to some queries: a picker's cases, weighted by the ranker and the forest."""

    picker: "Picker"
    given_best: Floats
    """(labels, cases): the chance of each case, given which label is best."""
    by_ranker: Floats
    """(queries, labels): the ranker's chance that each label is best."""
    neighbours: Closeness | None
    """The forest's weights for the training rows."""

    def opinions(self, values: Floats) -> tuple[Floats, Floats]:
        """The ranker's and the forest's expectation of some (cases, labels) values."""
        ranker = self.by_ranker @ (self.given_best @ values)
        if self.neighbours is None:
            return ranker, ranker
        return ranker, self.neighbours @ values[: self.neighbours.rows]

    @cached_property
    def chances(self) -> Floats:
        """(queries, labels): the chance that a label is best, alone or in a tie."""
        ranker, forest = self.opinions(self.picker.cases.best.astype(np.float64))
        chances: Floats = np.round(forest + self.picker.trust_for_chances * (ranker - forest), 12)
        return chances

    @cached_property
    def risks(self) -> Floats:
        """(queries, labels): what picks go by. The least is the best."""
        ranker, forest = self.opinions(self.picker.deciding_losses)
        mixed = forest + self.picker.trust_for_losses * (ranker - forest)
        risks: Floats = mixed * self.picker.discount(self.by_ranker)
        return risks

    @property
    def expected_losses(self) -> Floats:
        """(queries, labels) losses in the score's units, in the order of the risks."""
        return self.risks if self.picker.scale is None else self.picker.scale(self.risks)

    def picks(self, size: int) -> Mask:
        """(queries, labels) lists of this many labels, with the least risk."""
        if size == 1:
            first: Mask = np.arange(self.risks.shape[1]) == self.risks.argmin(1)[:, None]
            return first
        losses, discount = self.picker.deciding_losses, self.picker.discount
        parts = blocks(len(self.by_ranker), _WEIGHTS_AT_ONCE // len(losses))
        return np.vstack(
            [best_lists(self._weights(q), losses, size, self.by_ranker[q], discount) for q in parts]
        )

    def _weights(self, queries: slice) -> Floats:
        trust = self.picker.trust_for_losses
        weights: Floats = trust * self.by_ranker[queries] @ self.given_best
        if self.neighbours is not None:
            near = self.neighbours.take(queries).dense()
            weights[:, : near.shape[1]] += (1 - trust) * near
        return weights


@dataclass(frozen=True)
class Picker:
    """Makes a shortlist of any length, or for any cover. Its fields are stored by their names."""

    chances: Chances
    cases: Cases
    forest: ScoreForest | None
    trust_for_chances: float
    trust_for_losses: float
    """The ranker's share of the cases' weight, for each of the two. The forest has the rest."""
    calibration: CoverCalibration
    score_name: str | None
    """None without scores."""
    discount: Discount = NO_DISCOUNT
    softened_losses: Floats | None = None
    """(cases, labels) losses with a smaller penalty for a failure, where picks go by those."""
    scale: LossScale | None = None
    """From risks to expected losses. Without it, the risks stand for them."""

    @property
    def deciding_losses(self) -> Floats:
        """The (cases, labels) losses that picks go by."""
        return self.cases.losses if self.softened_losses is None else self.softened_losses

    def outlook(self, points: Floats, coupled: Floats) -> Outlook:
        """The outlook of queries at these points, whose log chances from ``couple`` are given."""
        neighbours = None if self.forest is None else self.forest.closeness(points)
        return Outlook(self, self._given_best, self.chances(coupled), neighbours)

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
