"""``auto``: a blend of smooth models and forests, weighted by their held-out predictions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from posetra.numerics.arrays import Floats, Ids
from posetra.numerics.intervals import logistic
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.folds import Folds
from posetra.ranking.learners import additive, kernel, many_labels, pair_forests, trees, utility
from posetra.ranking.learners.base import (
    MOST_EVIDENCE,
    Learner,
    LearnerFit,
    checking_sample,
    leads,
    logits_of,
    sample,
)
from posetra.ranking.learners.forest import Forest
from posetra.ranking.learners.stacking import clearly_better, stack, sway
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings
from posetra.runtime import parallel
from posetra.tables.origin import Notice

MOST_ROWS = 60_000
_NEARLY_PERFECT = 0.001
"""The held-out error rate below which no further part is tried."""

Smooth: TypeAlias = utility.Utility | kernel.Kernel
Extra: TypeAlias = additive.Additive | pair_forests.PairForests


@dataclass(frozen=True)
class Blend(Learner):
    """P(a ≻ b) is the logistic of a weighted sum of the parts' logits.

    The second forest also splits on the smooth parts' blended scores, so it can follow an oblique
    boundary and correct it locally. The defaults are those of a model stored in format 1.
    """

    labels: int
    smooth: tuple[Smooth, ...]
    smooth_weights: Floats
    forest: Forest
    guided_forest: Forest
    weights: Floats
    total: Floats
    rows: int
    extras: tuple[Extra, ...] = ()
    by_majority: bool = False

    def evidence(self, points: Floats) -> PairEvidence:
        """The blend's probabilities, with the same weight for every query."""
        scores = np.array([part.scores(points) for part in self.smooth])
        guided = _guided(points, np.tensordot(self.smooth_weights, scores, 1))
        votes = self.forest.evidence(points), self.guided_forest.evidence(guided)
        extras = [part.logits(points) for part in self.extras]
        return self.combine(np.array([*leads(scores), *map(logits_of, votes), *extras]))

    def combine(self, logits: Floats) -> PairEvidence:
        """The evidence from (parts, queries, pairs) logits."""
        share = logistic(np.tensordot(self.weights, logits, 1))
        evidence = PairEvidence.of_shares(self.labels, share, self.total, self.rows)
        return replace(evidence, by_majority=self.by_majority)

    def closeness(self, points: Floats) -> Floats:
        """The votes in the forest that splits on the features alone."""
        return self.forest.closeness(points)


PARTS: dict[str, type[Any]] = {
    "additive": additive.Additive,
    "blend": Blend,
    "kernel": kernel.Kernel,
    "pair_forests": pair_forests.PairForests,
    "score_blend": many_labels.ScoreBlend,
    "utility": utility.Utility,
}


def fit(everything: Rows, settings: Settings, folds: Folds) -> LearnerFit:
    """The blend that suits the number of labels, from a sample if the rows are very many."""
    used = sample(everything, MOST_ROWS, settings.seed)
    rows = everything if len(used) == len(everything) else everything.take(used)
    chosen = checking_sample(rows, settings.seed)
    blend = many_labels.fit if rows.labels > many_labels.ABOVE else _fit
    learner, held_out, facts = blend(
        rows,
        None if folds is None else folds[used],
        chosen,
        total=np.minimum(everything.totals, MOST_EVIDENCE),
        seed=settings.seed,
    )
    notices: tuple[Notice, ...] = ()
    if len(everything) > MOST_ROWS:
        text = f"auto learns from a sample of {MOST_ROWS:,} rows; lpc and forest use all."
        notices = (Notice("sampled_rows", text),)
    return LearnerFit(learner, lambda: (used[chosen], held_out), facts, notices, used)


def _fit(
    rows: Rows, folds: Folds, chosen: Ids, *, total: Floats, seed: int
) -> tuple[Learner, PairEvidence, dict[str, float]]:
    """The blend, its held-out evidence for the chosen rows, and its parts' shares."""
    checked, smooth = rows.take(chosen), _fit_smooth(rows, folds, seed)
    parts = tuple(part for part, _ in smooth.values())
    scores = np.array([held_out for _, held_out in smooth.values()])
    held_out = dict(zip(smooth, leads(scores[:, chosen]), strict=True))
    smooth_weights = stack(np.array(list(held_out.values())), checked)

    growth = trees.Growth.usual(rows)
    plain = trees.grow(rows, growth, seed)
    held_out["forest"] = logits_of(plain.held_out(chosen, folds))
    # The trees must not grow on held-out scores: among like rows, each falls as the row's own
    # outcome rises, and the trees would read the outcome back from it.
    seen = np.tensordot(smooth_weights, [part.scores(rows.points) for part in parts], 1)
    unseen = np.tensordot(smooth_weights, scores, 1)
    guided = trees.grow(
        replace(rows, points=_guided(rows.points, seen)),
        replace(growth, features=0.5),
        seed,
        guesses=2 * logistic(leads(unseen)) - 1,
    )
    held_out["guided_forest"] = logits_of(
        guided.held_out(chosen, folds, _guided(rows.points, unseen))
    )

    mixture = _Mixture(held_out, checked)
    if mixture.error_rate > _NEARLY_PERFECT:
        mixture.offer("additive", additive.fit(rows, folds, chosen))
        if mixture.shares["forest"] > 0.5:
            mixture.offer("pair_forests", pair_forests.fit(rows, folds, chosen, seed))
    blend = Blend(
        labels=rows.labels,
        smooth=parts,
        smooth_weights=smooth_weights,
        forest=plain.forest,
        guided_forest=guided.forest,
        weights=mixture.weights,
        total=total,
        rows=int(rows.weights.sum()),
        extras=tuple(mixture.extras),
        by_majority=True,
    )
    facts = {f"weight_{name}": share for name, share in mixture.shares.items()}
    return blend, blend.combine(mixture.logits), facts


def _fit_smooth(rows: Rows, folds: Folds, seed: int) -> dict[str, tuple[Smooth, Floats]]:
    """The smooth parts that suit these rows, each with its held-out scores."""
    fitters: dict[str, Callable[[], tuple[Smooth, Floats] | None]] = {
        "quadratic": lambda: utility.fit(rows, folds, quadratic=True),
        "kernel": lambda: kernel.fit(rows, folds, seed),
        "linear": lambda: utility.fit(rows, folds, quadratic=False),
    }
    found = zip(fitters, parallel(lambda fitter: fitter(), fitters.values()), strict=True)
    return {name: part for name, part in found if part is not None}


class _Mixture:
    """The parts' held-out logits and weights. A further part must earn its place."""

    def __init__(self, held_out: dict[str, Floats], checked: Rows) -> None:
        self.names, self.checked = list(held_out), checked
        self.logits = np.array(list(held_out.values()))
        self.weights = stack(self.logits, checked)
        self.extras: list[Extra] = []

    @property
    def blended(self) -> Floats:
        return np.tensordot(self.weights, self.logits, 1)

    @property
    def error_rate(self) -> float:
        outcomes = self.checked.outcomes
        return float(np.count_nonzero(self.blended * outcomes < 0) / np.count_nonzero(outcomes))

    @property
    def shares(self) -> dict[str, float]:
        return dict(zip(self.names, sway(self.weights, self.logits).tolist(), strict=True))

    def offer(self, name: str, fitted: tuple[Extra, Floats] | None) -> None:
        """Take a part and its held-out logits, if they make the blend clearly better."""
        if fitted is None:
            return
        logits = np.array([*self.logits, fitted[1]])
        weights = stack(logits, self.checked)
        if clearly_better(np.tensordot(weights, logits, 1), self.blended, self.checked):
            self.logits, self.weights = logits, weights
            self.names.append(name)
            self.extras.append(fitted[0])


def _guided(points: Floats, scores: Floats) -> Floats:
    few_labels = scores.shape[1] <= 6
    guide = leads(scores) if few_labels else scores - scores.mean(1, keepdims=True)
    return np.hstack([points, np.clip(guide, -1e6, 1e6)])
