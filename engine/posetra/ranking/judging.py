"""Judging fitted models on test rows, as sums that add up over blocks and folds."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from posetra.errors import InputError, listing
from posetra.numerics.arrays import Floats, Ids, Mask, Outcomes
from posetra.numerics.blas import single_blas
from posetra.ranking.evidence import order_of, stated_outcomes
from posetra.ranking.measures import Agreement, weighted_mean
from posetra.ranking.model import Model
from posetra.ranking.picks.picker import Wish
from posetra.ranking.picks.truth import ListScores, Truth
from posetra.ranking.prediction import evidence_blocks
from posetra.ranking.shortlist import outlook_of, picker_of, shortlists, wish_of
from posetra.remedies import flag
from posetra.tables.origin import Notice
from posetra.tables.queries import Queries, group_rows
from posetra.tables.rankings import Rankings, natural_order

RANKER, NO_FEATURES, RANDOM_CAUTION = "ranker", "no features", "random caution"
"""Who is judged: the model, its baseline, and its complete ranking thinned at random."""


class Tally:
    """Weighted means by key, for all the rows and for each subgroup."""

    def __init__(self, subgroups: int) -> None:
        self._subgroups = subgroups
        self._sums: dict[Hashable, Floats] = {}

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        """The rows of several, together."""
        whole = cls(parts[0]._subgroups)
        for part in parts:
            for key, sums in part._sums.items():
                whole._sums[key] = whole._sums.get(key, 0) + sums
        return whole

    def add(self, key: Hashable, subgroup: Ids, values: Floats, weights: Floats) -> None:
        """Count these rows' values. NaN is no value."""
        weights = weights * ~np.isnan(values)
        parts = weights * np.nan_to_num(values * 1.0), weights
        sums = np.array([np.bincount(subgroup, part, self._subgroups) for part in parts])
        self._sums[key] = self._sums.get(key, 0) + sums

    def mean(self, key: Hashable, subgroup: int | None = None) -> float | None:
        """None for a key that was never counted, or has no row."""
        if key not in self._sums:
            return None
        sums = self._sums[key]
        total, weight = sums.sum(1) if subgroup is None else sums[:, subgroup]
        return float(total / weight) if weight else None


@dataclass(frozen=True)
class Unseen:
    """Test rows: their rankings of the model's labels, and their features as queries."""

    rankings: Rankings
    queries: Queries
    subgroup: Ids
    subgroups: list[str | None]
    """The values of ``rankings.by``, in natural order."""

    @classmethod
    def of(cls, rankings: Rankings, queries: Queries) -> Self:
        """Rows without subgroups are all in one."""
        if rankings.by is None:
            return cls(rankings, queries, np.zeros(len(rankings), dtype=np.int64), [None])
        subgroup, first = group_rows(rankings.by)
        values = rankings.by.take(first).to_pylist()
        order = natural_order([value or "" for value in values])
        return cls(rankings, queries, np.argsort(order)[subgroup], [values[i] for i in order])

    def take(self, rows: Ids) -> Self:
        """Some of the rows."""
        rankings = self.rankings.take(rows)
        return type(self)(
            rankings, Queries(rankings.features, len(rows)), self.subgroup[rows], self.subgroups
        )


def judge(
    models: Sequence[Model], wishes: Sequence[Wish], test: Unseen, rng: np.random.RandomState
) -> Tally:
    """The measures of one learner at several cautions, and of its shortlists.

    A key is (who, "tau"), (who, measure, the model's position) or (who, measure, wish).
    """
    model, tally = models[0], Tally(len(test.subgroups))
    rule = model.summary["rule"]
    fixed: dict[int | None, Outcomes] = {}
    if (baseline := model.baseline) is not None:
        fixed[None] = baseline.complete()
        for at, one in enumerate(models):
            fixed[at] = baseline.partial(one.beta, one.summary["max_error"], rule, one.compared)
    if wishes:
        picker, truth = picker_of(model), Truth.of(test.rankings)
        truth = replace(truth, weights=truth.weights * truth.judged)
        fixed_lists = {wish: picker.fixed_list(wish) for wish in wishes}

    for rows, evidence in evidence_blocks(model, test.queries, complete=True):
        block = _Block(tally, test, rows)
        complete = stated_outcomes(order_of(evidence.ranks()))
        block.add_orders(RANKER, None, complete)
        chance = rng.random_sample(complete.shape)
        for at, one in enumerate(models):
            block.add_orders(
                RANKER, at, stated_outcomes(evidence.order(one.beta, rule, one.compared))
            )
            block.add_orders(RANDOM_CAUTION, at, complete * (chance < one.beta))
        for caution, stated in fixed.items():
            block.add_orders(NO_FEATURES, caution, stated)
        if wishes:
            outlook = outlook_of(model, test.queries.features[rows], evidence)
            for wish in wishes:
                block.add_lists(RANKER, wish, truth.take(rows), picker.lists(outlook, wish))
                block.add_lists(NO_FEATURES, wish, truth.take(rows), fixed_lists[wish])
    return tally


class _Block:
    """Adds the measures of some test rows to a tally."""

    def __init__(self, tally: Tally, test: Unseen, rows: slice) -> None:
        self.tally, self.subgroup = tally, test.subgroup[rows]
        self.outcomes, self.weights = test.rankings.outcomes[rows], test.rankings.weights[rows]

    def add_orders(self, who: str, caution: int | None, stated: Outcomes) -> None:
        """Complete rankings, for which ``caution`` is None, or partial orders."""
        found = Agreement.of(stated, self.outcomes, self.weights)
        subgroup = self.subgroup[self.outcomes.any(1)]
        if caution is None:
            return self.tally.add((who, "tau"), subgroup, found.taus, found.weights)
        said = found.right + found.wrong
        errors = found.wrong / np.maximum(said, 1)
        for measure, values, weights in (
            ("correctness", 1 - 2 * errors, found.weights),
            ("completeness", said / found.ordered, found.weights),
            ("error_rate", errors, found.weights * said),
        ):
            self.tally.add((who, measure, caution), subgroup, values, weights)
        return None

    def add_lists(self, who: str, wish: Wish, truth: Truth, listed: Mask) -> None:
        """A shortlist for each row, or one for all."""
        verdicts = truth.judge(np.broadcast_to(listed, truth.best.shape))
        for measure, values in verdicts._asdict().items():
            self.tally.add((who, measure, wish), self.subgroup, values, truth.weights)


def mean_measure(model: Model, test: Unseen, measure: str, error_cost: float) -> float:
    """One measure of a model at its own settings: ``utility``, or a column of ``evaluation``."""
    with single_blas():
        if measure in ListScores._fields:
            return _mean_verdict(model, test, measure)
        parts = []
        for _, evidence in evidence_blocks(model, test.queries, complete=measure == "tau"):
            if measure == "tau":
                order = order_of(evidence.ranks())
            else:
                order = evidence.order(model.beta, model.summary["rule"], model.compared)
            parts.append(stated_outcomes(order))
    found = Agreement.of(np.vstack(parts), test.rankings.outcomes, test.rankings.weights)
    return found.utility(error_cost) if measure == "utility" else float(getattr(found, measure))


def _mean_verdict(model: Model, test: Unseen, measure: str) -> float:
    if (wish := wish_of(model, None, None)) is None:
        raise InputError(
            f"{measure} judges shortlists. Give the ranker {flag('pick')} or {flag('cover')}."
        )
    truth = Truth.of(test.rankings)
    listed = np.vstack([lists for _, _, lists in shortlists(model, test.queries, wish)])
    mean = weighted_mean(getattr(truth.judge(listed), measure), truth.weights * truth.judged)
    if mean is None:
        raise InputError(f"No row here has a {measure}. Give rankings that were read with scores.")
    return mean


def with_labels(truth: Rankings, labels: tuple[str, ...], columns: Iterable[str]) -> Rankings:
    """Test rankings with a model's labels. Those that the model lacks are left out, with a notice.

    If the labels of either side are only column numbers, they stand for the model's ``columns``.
    """
    names = truth.labels
    numbered = all(map(str.isdecimal, names)) or all(map(str.isdecimal, labels))
    if numbered and len(names) == len(labels) and set(names) != set(labels):
        names = tuple(columns)
    position = np.array([labels.index(name) if name in labels else -1 for name in names])
    if (position >= 0).sum() < 2:
        raise InputError(
            f"The ranker has the labels {listing(labels)}, and these rankings have "
            f"{listing(names)}. Give the same ones."
        )
    origin = truth.origin
    if unknown := [name for name in names if name not in labels]:
        text = f"The ranker does not know {listing(unknown)}: left out of the test rows."
        origin = origin.noting(Notice("unknown_labels", text))
    kept = truth.placings.keeping(position[truth.placings.label] >= 0)
    placings = replace(kept, labels=len(labels), label=position[kept.label].astype(np.int32))
    return replace(truth, labels=labels, placings=placings, origin=origin, sides=())
