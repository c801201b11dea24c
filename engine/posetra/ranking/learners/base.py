"""What all learners share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Outcomes
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.neighbourhoods import Rows
from posetra.tables.origin import Notice
from posetra.tables.rankings import pairs

MOST_EVIDENCE = 30.0
"""The most weight that a global model gives a pair, since more rows would not remove its bias."""

TUNING_ROWS = 1_000
CHECKING_ROWS = 4_000
_CHECKING_PAIRS = 4_000_000
"""The most rows × pairs whose held-out evidence is kept. A hundred rows are kept in any case."""


class Learner(ABC):
    """A fitted method. A new one needs only ``evidence``."""

    @abstractmethod
    def evidence(self, points: Floats, /) -> PairEvidence:
        """What the training rows say about these queries."""

    def path(self, queries: int, counts: str) -> str | None:
        """``sql`` or ``tiles``: how it counts neighbours for this many queries, if it does."""
        return None

    def answer(self, points: Floats, *, path: str | None, complete: bool) -> PairEvidence:
        """``evidence``, counted by ``path``. With ``complete``, every query needs a best guess."""
        return self.evidence(points)

    def closeness(self, points: Floats) -> Floats | None:
        """(queries, training rows) weights of the rows that vote, if the method has such votes."""
        return None

    @property
    def abstains_far_away(self) -> bool:
        """Whether its own evidence vanishes for a query that is far from every training row."""
        return False


@dataclass(frozen=True)
class LearnerFit:
    """A learner, with what its fitting found out."""

    learner: Learner
    held_out: Callable[[], tuple[Ids, PairEvidence]] | None = None
    """Some training rows, and the evidence for each from the other rows or the other folds.

    Without it, the method is fitted again for each of five folds.
    """
    facts: dict[str, Any] = field(default_factory=dict)
    """Columns for the summary."""
    notices: tuple[Notice, ...] = ()
    used: Ids | None = None
    """The rows that it learned from, if not all."""


def sample(rows: Rows, most: int, seed: int) -> Ids:
    """A seeded sample of the rows that compare anything."""
    informative = np.flatnonzero(rows.outcomes.any(1))
    return np.sort(np.random.RandomState(seed).permutation(informative)[:most])


def checking_sample(rows: Rows, seed: int, most: int = CHECKING_ROWS) -> Ids:
    """The rows to hold out: fewer where the labels are many, as each row has every pair."""
    room = max(_CHECKING_PAIRS // rows.outcomes.shape[1], 100)
    return sample(rows, min(most, room), seed)


def incidence(labels: int) -> Floats:
    """(pairs, labels) with 1 for a pair's first label and -1 for its second."""
    first, second = pairs(labels)
    matrix: Floats = np.eye(labels)[first] - np.eye(labels)[second]
    return matrix


def leads(scores: Floats) -> Floats:
    """Scores by label, on the last axis, as score(a) - score(b) by pair."""
    first, second = pairs(scores.shape[-1])
    by_pair: Floats = scores[..., first] - scores[..., second]
    return by_pair


def logits_of(votes: PairEvidence) -> Floats:
    """The log odds of the shares, kept finite, and 0 where nobody votes."""
    share = np.where(votes.total > 0, 0.01 + 0.98 * votes.share, 0.5)
    logits: Floats = np.log(share / (1 - share))
    return logits


def row_losses(logits: Floats, outcomes: Outcomes) -> Floats:
    """Each row's -ln P of its observed outcomes."""
    margin = outcomes * logits
    losses = np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0)
    by_row: Floats = (losses * (outcomes != 0)).sum(1)
    return by_row


def log_loss(logits: Floats, outcomes: Outcomes, weights: Floats) -> float:
    """The weighted -ln P of the observed outcomes."""
    return float(weights @ row_losses(logits, outcomes))


@dataclass(frozen=True)
class Standardiser:
    """Coordinates with mean 0 and variance 1 on the training rows."""

    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, points: Floats) -> Self:
        """The scaling of these points."""
        spread = points.std(0)
        return cls(points.mean(0), np.where(spread > 1e-12, spread, 1.0))

    def __call__(self, points: Floats) -> Floats:
        scaled: Floats = (points - self.mean) / self.spread
        return scaled
