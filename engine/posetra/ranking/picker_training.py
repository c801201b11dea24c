"""Fitting a ``Picker`` on top of a ranker's training, and judging it on held-out rows."""

from dataclasses import replace

import numpy as np

from posetra.numerics.arrays import Floats, Ids, renumbered
from posetra.ranking.caution import ROWS_TO_ESTIMATE
from posetra.ranking.folds import deal
from posetra.ranking.measures import weighted_mean
from posetra.ranking.outliers import pulled_in
from posetra.ranking.picks.cases import Cases, additive_costs, filled_costs, narrowed
from posetra.ranking.picks.chances import Chances, couple
from posetra.ranking.picks.closeness import Closeness
from posetra.ranking.picks.cover import CoverCalibration
from posetra.ranking.picks.discount import Discount
from posetra.ranking.picks.expected_loss import LossScale
from posetra.ranking.picks.forest import ScoreForest
from posetra.ranking.picks.picker import Picker, Wish
from posetra.ranking.picks.rehearsal import LEAST_TRUST, Rehearsal
from posetra.ranking.picks.truth import Truth
from posetra.ranking.training import Training
from posetra.remedies import flag
from posetra.tables.origin import Notice

MOST_CASES = 20_000
_FOLDS = 10
_FOREST_UNITS = 10
"""With fewer independent rows or groups, no forest is grown."""
_FAR_SCORE = 1e4
"""A lone score this many times as far out as all others is a code or a slip, and no real cost."""
_SOFTENING = 6.0
"""The steady rule shrinks the penalty for a failure by up to this factor."""


class PickerTraining:
    """A picker, with the held-out rows that tuned it.

    Only ``auto`` grows a forest on the scores. Any other method is the user's choice of model, so
    it alone says which label is likely best, and the scores say what each mistake costs.

    Attributes:
        picker: What a model keeps.
        notices: What the user should know about the rows that it learned from.
    """

    def __init__(self, training: Training) -> None:
        given, seed = Truth.of(training.rankings).take(training.order), training.settings.seed
        everything = given
        if given.costs is not None:
            everything = replace(given, costs=pulled_in(given.costs, _FAR_SCORE))
        self.notices = _notices(given, everything)

        chosen, evidence = training.held_out
        kept = _kept_rows(everything, chosen, seed)
        truth = self._truth = everything.take(kept)
        units = renumbered(training.units[kept])
        folds = deal(units, _FOLDS, np.random.RandomState(seed))
        forest, neighbours, costs = _learn_scores(training, truth, kept, folds, units)

        coupled = couple(evidence)
        chances = Chances.fit(coupled, everything.take(chosen), truth.frequencies())
        judged = everything.judged[chosen]
        if not judged.any():
            judged = np.ones(len(chosen), dtype=bool)
        rows = np.searchsorted(kept, chosen[judged])
        rehearsal = self._rehearsal = Rehearsal(rows, chances(coupled[judged]), folds, neighbours)

        picker = Picker(
            chances=chances,
            cases=Cases.of(truth, costs),
            forest=forest,
            trust_for_chances=1.0,
            trust_for_losses=1.0,
            calibration=CoverCalibration.without_rows(),
            score_name=None if costs is None else training.rankings.score_name,
        )
        if forest is not None and costs is not None:
            picker = _with_better_rule(rehearsal.with_trusts(picker), rehearsal, truth, costs)
        checked = truth.take(rows)
        decided = weighted_mean(truth.decided, truth.weights * truth.judged) or 1.0
        held_out = rehearsal.each(picker, lambda outlook: outlook.chances)
        calibration = CoverCalibration.of(
            held_out, checked.best, checked.weights, units[rows], decided
        )
        self.picker = replace(picker, calibration=calibration)
        if costs is not None and len(rows) >= ROWS_TO_ESTIMATE:
            self.picker = replace(self.picker, scale=self._loss_scale(training, kept))

    def estimates(self, wish: Wish) -> dict[str, float | None]:
        """How such lists did on the held-out rows, and how one fixed list did. None if too few."""
        picker, checked = self.picker, self._truth.take(self._rehearsal.rows)
        listed = self._rehearsal.each(picker, lambda outlook: picker.lists(outlook, wish))
        fixed = np.broadcast_to(picker.fixed_list(wish), listed.shape)
        decided = picker.calibration.decided
        facts: dict[str, float | None] = {}
        for suffix, lists in (("", listed), ("_without_features", fixed)):
            hits, size, loss = (weighted_mean(v, checked.weights) for v in checked.judge(lists))
            # The rows in which all labels tie were not held out. They are hits without loss.
            facts[f"estimated_hit_rate{suffix}"] = 1 - decided * (1 - (hits or 0))
            facts[f"estimated_shortlist_size{suffix}"] = size
            facts[f"estimated_loss{suffix}"] = None if loss is None else decided * loss
        return facts if len(listed) >= ROWS_TO_ESTIMATE else dict.fromkeys(facts)

    def _loss_scale(self, training: Training, kept: Ids) -> LossScale:
        """The scale for the held-out rows, together with those in which all labels tie.

        No pick loses anything in the latter, so without them every loss would be overstated. No
        learner learns from them, so they need no holding out.
        """
        picker, truth, rehearsal = self.picker, self._truth, self._rehearsal
        weights = truth.weights[rehearsal.rows] / truth.weights[rehearsal.rows].sum()
        risks = rehearsal.each(picker, lambda outlook: outlook.risks)
        losses = picker.cases.losses[rehearsal.rows]
        all_tie = truth.judged & ~training.rows.outcomes[kept].any(1)
        if len(tied := np.flatnonzero(all_tie)[: len(weights)]):
            evidence = training.fit.learner.evidence(training.rows.points[kept[tied]])
            more = replace(rehearsal, rows=tied, by_ranker=picker.chances(couple(evidence)))
            share = weighted_mean(all_tie, truth.weights * truth.judged) or 0.0
            own = truth.weights[tied] / truth.weights[tied].sum()
            weights = np.concatenate([(1 - share) * weights, share * own])
            risks = np.vstack([risks, more.each(picker, lambda outlook: outlook.risks)])
            losses = np.vstack([losses, picker.cases.losses[tied]])
        return LossScale.fit(risks, losses, weights)


def _learn_scores(
    training: Training, truth: Truth, kept: Ids, folds: Ids, units: Ids
) -> tuple[ScoreForest | None, Closeness | None, Floats | None]:
    """The forest, if one is grown; each row's held-out neighbours in it; and the filled costs."""
    if truth.costs is None:
        return None, None, None
    additive = additive_costs(truth.costs, truth.weights)
    if training.method != "auto" or units.max() + 1 < _FOREST_UNITS:
        return None, None, filled_costs(truth.costs, additive)
    forest, neighbours = ScoreForest.grow(
        points=training.rows.points[kept],
        costs=filled_costs(truth.costs, additive),
        weights=truth.weights,
        folds=folds,
        seed=training.settings.seed,
    )
    return forest, neighbours, filled_costs(truth.costs, additive, neighbours)


def _with_better_rule(plain: Picker, rehearsal: Rehearsal, truth: Truth, costs: Floats) -> Picker:
    """The steady rule, unless the plain one picks clearly better on the held-out rows.

    The plain rule takes the least mean loss among like cases. That is right with enough rows, but
    otherwise follows a few costly failures. The steady rule softens their penalty, and multiplies
    each loss by the ranker's chance that the label is not the best, which rests on every row.
    """
    softened = Cases.of(truth, narrowed(costs, _SOFTENING)).losses
    # Only the forest's means rest on few rows, so the power falls from 1 with the forest's share.
    power = (1 - plain.trust_for_losses) / (1 - LEAST_TRUST)
    steady = replace(plain, softened_losses=softened, discount=Discount(power))
    rows, unit = rehearsal.rows, plain.cases.losses.max() or 1.0

    def lost(picker: Picker) -> Floats:
        picks = rehearsal.each(picker, lambda outlook: outlook.risks).argmin(1)
        weighted: Floats = plain.cases.losses[rows, picks] / unit * truth.weights[rows]
        return weighted

    by_plain, by_steady = lost(plain), lost(steady)
    gains = by_steady - by_plain
    clear = gains.sum() > 2 * np.sqrt(gains @ gains) or by_plain.sum() < by_steady.sum() / 2
    return plain if clear else steady


def _kept_rows(truth: Truth, chosen: Ids, seed: int) -> Ids:
    """A seeded sample of the usable rows that includes the held-out ones, in ascending order."""
    others = np.setdiff1d(np.flatnonzero(truth.usable), chosen)
    drawn = np.random.RandomState(seed).permutation(others)[: MOST_CASES - len(chosen)]
    return np.union1d(chosen, drawn)


def _notices(given: Truth, learned: Truth) -> list[Notice]:
    notices = []
    if given.is_partial:
        text = (
            "Most rows leave some labels out, so their true best is unknown. A shortlist is "
            "judged on whether it holds the best of a row's own labels: hit rates are "
            f"understated, and lists for {flag('cover')} are longer than they need be."
        )
        notices.append(Notice("best_unknown", text))
    if given.costs is not None and (moved := (np.abs(given.costs - learned.costs) > 0)).any():
        text = (
            f"Of the scores, {moved.sum():,} lay so far from all others, at a size of "
            f"{np.abs(given.costs[moved]).max():.3g}, that no other would have counted. They are "
            "learned as just beyond the others. If they stand for no value, empty those cells."
        )
        notices.append(Notice("wild_scores", text))
    return notices
