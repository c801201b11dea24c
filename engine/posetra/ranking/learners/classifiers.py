"""The user's own scikit-learn classifier, with a copy for each pair of labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from posetra.errors import InputError
from posetra.numerics.arrays import Floats
from posetra.numerics.intervals import logistic
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.folds import Folds
from posetra.ranking.learners.base import MOST_EVIDENCE, Learner, LearnerFit
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings
from posetra.runtime import parallel

_MOST_REPEATS = 1_000_000


@dataclass(frozen=True)
class Classifiers(Learner):
    """A pair that one label always wins, or that no row compares, has None for a classifier."""

    labels: int
    classifiers: tuple[Any, ...]
    prior: Floats
    total: Floats
    rows: int

    def evidence(self, points: Floats) -> PairEvidence:
        """The classifiers' probabilities, with the same weight for every query."""
        share = np.tile(self.prior, (len(points), 1))
        for pair, classifier in enumerate(self.classifiers):
            if classifier is not None and len(points):
                share[:, pair] = _chance_of_a_win(classifier, points)
        return PairEvidence.of_shares(self.labels, share, self.total, self.rows)


def fit(rows: Rows, settings: Settings, folds: Folds) -> LearnerFit:
    """Each copy learns from the rows that compare its pair, with class 1 where a ≻ b."""
    template = _seeded_copy(settings.estimator, settings.seed)

    def fit_pair(pair: int) -> Any:
        if not (rows.totals[pair] and 0 < rows.prior[pair] < 1):
            return None
        seen = np.flatnonzero(rows.outcomes[:, pair])
        won = (rows.outcomes[seen, pair] > 0).astype(np.int64)
        return _fitted(template, rows.points[seen], won, rows.weights[seen])

    learner = Classifiers(
        labels=rows.labels,
        classifiers=tuple(parallel(fit_pair, range(len(rows.totals)))),
        prior=rows.prior,
        total=np.minimum(rows.totals, MOST_EVIDENCE),
        rows=int(rows.weights.sum()),
    )
    return LearnerFit(learner)


def _seeded_copy(estimator: Any, seed: int) -> Any:
    """An unfitted copy, in which the ranker's seed fills each ``random_state`` that is None."""
    from sklearn.base import clone, is_classifier

    is_instance = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    if not (is_instance and is_classifier(estimator)):
        raise InputError(
            f"The estimator {estimator!r} is no scikit-learn classifier. "
            "Give one such as LogisticRegression(), with its brackets."
        )
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))


def _fitted(template: Any, points: Floats, won: Floats, weights: Floats) -> Any:
    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    classifier = clone(template)
    if (weights == 1).all():
        return classifier.fit(points, won)
    if has_fit_parameter(classifier, "sample_weight"):
        return classifier.fit(points, won, sample_weight=weights)
    repeats = np.ceil(weights * min(_MOST_REPEATS / weights.sum(), 1)).astype(np.int64)
    return classifier.fit(np.repeat(points, repeats, axis=0), np.repeat(won, repeats))


def _chance_of_a_win(classifier: Any, points: Floats) -> Floats:
    """Scores that are no probabilities will do, as held-out rows set the caution."""
    if hasattr(classifier, "predict_proba"):
        return np.asarray(classifier.predict_proba(points), dtype=np.float64)[:, 1].clip(0, 1)
    if hasattr(classifier, "decision_function"):
        return logistic(np.ravel(classifier.decision_function(points)))
    return np.asarray(classifier.predict(points), dtype=np.float64)
