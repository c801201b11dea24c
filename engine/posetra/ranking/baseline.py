"""What the training rows say when their features are ignored."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from posetra.numerics.arrays import Floats, Mask, Outcomes
from posetra.ranking import calibration
from posetra.ranking.evidence import PairEvidence, order_of, stated_outcomes
from posetra.ranking.neighbourhoods import Rows


@dataclass(frozen=True)
class Baseline:
    """For each pair a < b, the rows that prefer a, and those that compare the two."""

    labels: int
    wins: Floats
    totals: Floats

    @classmethod
    def of(cls, rows: Rows) -> Self:
        """The votes of all these rows."""
        leads = np.einsum("r,rp->p", rows.weights, rows.outcomes)
        return cls(rows.labels, (rows.totals + leads) / 2, rows.totals.astype(np.float64))

    @property
    def _evidence(self) -> PairEvidence:
        even = np.array(0.5)
        return PairEvidence.of_counts(
            self.labels, self.wins[None], self.totals[None], np.ones(1), even
        )

    def complete(self) -> Outcomes:
        """The one complete ranking, as a single row."""
        return stated_outcomes(order_of(self._evidence.ranks()))

    def partial(self, beta: float, max_error: float | None, rule: str, compared: Mask) -> Outcomes:
        """The one partial order: at β, or the fullest with a training error of ``max_error``."""
        evidence = self._evidence

        def stated_at(beta: float) -> Outcomes:
            return stated_outcomes(evidence.order(beta, rule, compared))

        def error_at(beta: float) -> float:
            stated = stated_at(beta)[0]
            wrong = (stated > 0) @ (self.totals - self.wins) + (stated < 0) @ self.wins
            return float(wrong / ((stated != 0) @ self.totals)) if stated.any() else 1.0

        if max_error is not None:
            beta = calibration.least_cautious(error_at, max_error)[0]
        return stated_at(beta)
