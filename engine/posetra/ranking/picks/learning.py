"""Fitting a ``Picker`` on top of a ranker's training, and judging it on held-out rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.ranking.folds import deal
from posetra.ranking.measures import weighted_mean
from posetra.ranking.picks.cases import Cases, additive_costs, filled_costs
from posetra.ranking.picks.chances import Chances, couple
from posetra.ranking.picks.cover import CoverCalibration
from posetra.ranking.picks.discount import NO_DISCOUNT, Discount
from posetra.ranking.picks.forest import Closeness, ScoreForest
from posetra.ranking.picks.picker import Outlook, Picker, Wish
from posetra.ranking.picks.truth import Truth
from posetra.ranking.training import Training
from posetra.remedies import flag
from posetra.tables.origin import Notice

MOST_CASES = 20_000
_FOLDS = 10
_LEAST_TRUST = 0.1
"""A forest's neighbours often tie, and the ranker then decides."""
_FOREST_UNITS = 10
"""With fewer independent rows or groups, no forest is grown."""


class PickerTraining:
    """A picker, with the held-out rows that tuned it.

    Only ``auto`` grows a forest on the scores. Any other method is the user's choice of model, so
    it alone says which label is likely best, and the scores say what each mistake costs.
    """

    def __init__(self, training: Training) -> None:
        everything = Truth.of(training.rankings).take(training.order)
        chosen, evidence = training.held_out
        kept = _kept_rows(everything, chosen, training.settings.seed)
        truth = self._truth = everything.take(kept)
        units = np.unique(training.units[kept], return_inverse=True)[1]
        self._folds = deal(units, _FOLDS, np.random.RandomState(training.settings.seed))

        coupled = couple(evidence)
        chances = Chances.fit(coupled, everything.take(chosen), truth.frequencies())
        judged = everything.judged[chosen]
        if not judged.any():
            judged = np.ones(len(chosen), dtype=bool)
        self._checked = np.searchsorted(kept, chosen[judged])
        self._by_ranker = chances(coupled[judged])

        self._neighbours: Closeness | None = None
        forest, costs = None, None
        if truth.costs is not None:
            additive = additive_costs(truth.costs, truth.weights)
            if training.method == "auto" and units.max() + 1 >= _FOREST_UNITS:
                forest, self._neighbours = ScoreForest.grow(
                    points=training.rows.points[kept],
                    costs=filled_costs(truth.costs, additive),
                    weights=truth.weights,
                    folds=self._folds,
                    seed=training.settings.seed,
                )
            costs = filled_costs(truth.costs, additive, self._neighbours)
        self._cases = Cases.of(truth, costs)
        self._trusts = (1.0, 1.0) if forest is None else self._fit_trusts()
        self.picker = Picker(
            chances=chances,
            cases=self._cases,
            forest=forest,
            trust_for_chances=self._trusts[0],
            trust_for_losses=self._trusts[1],
            calibration=self._calibration(units),
            score_name=None if costs is None else training.rankings.score_name,
            discount=NO_DISCOUNT if forest is None else self._fit_discount(),
        )
        self.notices = _notices(everything)

    def estimates(self, wish: Wish) -> dict[str, float | None]:
        """How such lists did on the held-out rows, and how one fixed list did."""
        checked, decided = self._truth.take(self._checked), self.picker.calibration.decided
        listed = np.empty(checked.best.shape, dtype=bool)
        for places, outlook in self._outlooks(*self._trusts):
            discounted = replace(outlook, discount=self.picker.discount)
            listed[places] = self.picker.lists(discounted, wish)
        fixed = np.broadcast_to(self.picker.fixed_list(wish), listed.shape)
        facts: dict[str, float | None] = {}
        for suffix, lists in (("", listed), ("_without_features", fixed)):
            hits, size, loss = (weighted_mean(v, checked.weights) for v in checked.judge(lists))
            # The rows in which all labels tie were not held out. They are hits without loss.
            facts[f"estimated_hit_rate{suffix}"] = 1 - decided * (1 - (hits or 0))
            facts[f"estimated_shortlist_size{suffix}"] = size
            facts[f"estimated_loss{suffix}"] = None if loss is None else decided * loss
        return facts

    def _calibration(self, units: Ids) -> CoverCalibration:
        truth, checked = self._truth, self._truth.take(self._checked)
        chances = np.empty(checked.best.shape)
        for places, outlook in self._outlooks(*self._trusts):
            chances[places] = outlook.chances
        decided = weighted_mean(truth.decided, truth.weights * truth.judged) or 1.0
        return CoverCalibration.of(
            chances, checked.best, checked.weights, units[self._checked], decided
        )

    def _outlooks(self, for_chances: float, for_losses: float) -> Iterator[tuple[Mask, Outlook]]:
        """For each fold: its places among the checked rows, and their outlook from the others."""
        folds = self._folds[self._checked]
        for fold in np.unique(folds):
            places = folds == fold
            # Without scores a case is a pattern of ties and no row, so it gives no row away.
            own = None if self._truth.costs is None else self._folds == fold
            near = self._neighbours
            yield (
                places,
                Outlook(
                    cases=self._cases,
                    given_best=self._cases.given_best(without=own),
                    by_ranker=self._by_ranker[places],
                    neighbours=None if near is None else near.take(self._checked[places]),
                    trust_for_chances=for_chances,
                    trust_for_losses=for_losses,
                ),
            )

    def _fit_discount(self) -> Discount:
        expected = np.empty(self._by_ranker.shape)
        for places, outlook in self._outlooks(*self._trusts):
            expected[places] = outlook.losses
        losses, weights = self._cases.losses[self._checked], self._truth.weights[self._checked]
        return Discount.fit(expected, self._by_ranker, losses, weights)

    def _fit_trusts(self) -> tuple[float, float]:
        losses = self._cases.losses
        centred = losses - losses.mean(1, keepdims=True)
        return self._fit_trust(self._cases.best.astype(np.float64)), self._fit_trust(centred)

    def _fit_trust(self, values: Floats) -> float:
        """The ranker's share in the mixture that predicts held-out values with least squares."""
        along = length = 0.0
        for places, outlook in self._outlooks(1.0, 1.0):
            rows = self._checked[places]
            ranker, forest = outlook.opinions(values)
            weights, step = self._truth.weights[rows], ranker - forest
            along += weights @ (step * (values[rows] - forest)).sum(1)
            length += weights @ (step**2).sum(1)
        return float(np.clip(along / (length or 1.0), _LEAST_TRUST, 1 - _LEAST_TRUST))


def _kept_rows(truth: Truth, chosen: Ids, seed: int) -> Ids:
    """A seeded sample of the usable rows that includes the held-out ones, in ascending order."""
    others = np.setdiff1d(np.flatnonzero(truth.usable), chosen)
    drawn = np.random.RandomState(seed).permutation(others)[: MOST_CASES - len(chosen)]
    return np.union1d(chosen, drawn)


def _notices(truth: Truth) -> list[Notice]:
    if not truth.is_partial:
        return []
    text = (
        "Most rows leave some labels out, so their true best is unknown. A shortlist is "
        "judged on whether it holds the best of a row's own labels: hit rates are "
        f"understated, and lists for {flag('cover')} are longer than they need be."
    )
    return [Notice("best_unknown", text)]
