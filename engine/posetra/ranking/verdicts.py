"""Evidence as the four tables of a prediction, with the reason for each pair's fate."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted, listing
from posetra.numerics import intervals
from posetra.numerics.arrays import Ids, Mask
from posetra.ranking.evidence import PairEvidence, order_of, stated_outcomes
from posetra.runtime import parallel
from posetra.tables.columns import floats
from posetra.tables.order_text import describe_orders
from posetra.tables.origin import Notice
from posetra.tables.rankings import pairs

TABLES = ("orders", "scores", "comparisons", "pairs")

VERDICTS = ("stated", "overruled", "toss_up", "too_few", "one_sided", "cycle")
"""The first two are stated, ``overruled`` against the pair's own interval. The rest are left out.

The own interval of ``toss_up`` and ``too_few`` holds ½, and for ``too_few`` even unanimity would
not have been enough. That of the last two excludes ½: but the labels' score intervals overlap
(``one_sided``), or the pair is the weakest link of a ``cycle``.
"""

_QUERIES_IN_A_RUN = 64


class Judgement:
    """The orders that the evidence supports for the queries called ``names``."""

    def __init__(
        self,
        evidence: PairEvidence,
        labels: Sequence[str],
        names: pa.Array,
        *,
        compared: Mask,
        beta: float,
        rule: str,
        complete: bool,
    ) -> None:
        self.evidence, self.labels, self.names = evidence, labels, names
        self.beta, self.rule, self.shown = beta, rule, np.flatnonzero(compared | complete)
        self._cuts = evidence.cuts(beta)
        self._score_intervals = evidence.scores(self._cuts, compared)
        if complete:
            self._better = order_of(evidence.ranks())
        elif rule == "dominance":
            self._better = intervals.dominance(*self._score_intervals)
        else:
            self._better = evidence.order(beta, rule, compared)
        self._stated = stated_outcomes(self._better)
        above_even = self._cuts[0] > 0.5 + intervals.MARGIN
        below_even = self._cuts[1] < 0.5 - intervals.MARGIN
        self._own_side = above_even.view(np.int8) - below_even.view(np.int8)

    def tables(self, names: Sequence[str] = TABLES) -> dict[str, pa.Table]:
        """These of the ``TABLES``."""
        builders = {
            "orders": self._orders,
            "scores": self._scores,
            "comparisons": self._comparisons,
            "pairs": self._pairs,
        }
        built = parallel(lambda name: pa.table(builders[name]()), names)
        return dict(zip(names, built, strict=True))

    @property
    def overruled(self) -> int:
        """How many pairs are stated against their own interval."""
        return int(np.count_nonzero(self._stated * self._own_side < 0))

    def _verdicts(self) -> Ids:
        """Positions in ``VERDICTS``."""
        code = {name: np.int8(place) for place, name in enumerate(VERDICTS)}
        clear = code["cycle" if self.rule == "pairwise" else "one_sided"]
        stated, own = self._stated, self._own_side
        return np.select(
            [stated * own < 0, stated != 0, own != 0, self._too_few()],
            [code["overruled"], code["stated"], clear, code["too_few"]],
            code["toss_up"],
        )

    def _too_few(self) -> Mask:
        """The pairs that would stay unstated even if their own total were unanimous, either way."""
        total = self.evidence.total
        if self.rule == "pairwise":
            # A unanimous total gives evidence of total × ln 2 against an even split.
            return total * math.log(2) <= intervals.level_of(self.beta) + intervals.MARGIN
        a, b = pairs(len(self.labels))
        lower, upper = self._score_intervals
        unanimous = intervals.unanimous_cut(total, self.beta)
        a_ahead = lower[:, a] - upper[:, b] + 2 * (unanimous - self._cuts[0])
        b_ahead = lower[:, b] - upper[:, a] + 2 * (unanimous - (1 - self._cuts[1]))
        too_few: Mask = (total == 0) | ~(np.maximum(a_ahead, b_ahead) > intervals.MARGIN)
        return too_few

    def _each_query(self, times: int) -> pa.Array:
        return self.names.take(np.repeat(np.arange(len(self.names)), times))

    def _named(self, labels: Ids) -> pa.Array:
        return pa.array(self.labels, pa.string()).take(labels)

    def _for_each_query(self, labels: Ids) -> pa.Array:
        # Copying a run of queries' text whole is faster than looking up each label.
        run = self._named(np.tile(labels, min(len(self.names), _QUERIES_IN_A_RUN)))
        runs = [run] * (len(self.names) // _QUERIES_IN_A_RUN)
        return pa.concat_arrays([*runs, run[: len(self.names) % _QUERIES_IN_A_RUN * len(labels)]])

    def _orders(self) -> dict[str, object]:
        shown, better = self.shown, self._better
        if len(shown) < len(self.labels):
            better = better[:, shown[:, None], shown]
        text = describe_orders(better, [self.labels[label] for label in shown.tolist()])
        stated = self._stated != 0
        return {
            "query": self.names,
            "prediction": pc.if_else(stated.any(1), text, "(abstains)"),
            "completeness": stated.mean(1),
            "neighbours": np.ascontiguousarray(self.evidence.neighbours, np.int64),
        }

    def _scores(self) -> dict[str, object]:
        size, (lower, upper) = len(self.labels), self._score_intervals
        above, below = self._better.sum(1).ravel(), self._better.sum(2).ravel()
        return {
            "query": self._each_query(size),
            "label": self._for_each_query(np.arange(size)),
            "lower": floats(lower.ravel()),
            "upper": floats(upper.ravel()),
            "best_rank": 1 + above,
            "worst_rank": size - below,
            "could_be_best": above == 0,
        }

    def _comparisons(self) -> dict[str, object]:
        size = len(self.labels)
        query, cell = np.divmod(np.flatnonzero(self._better), size**2)
        winner, loser = (side.ravel()[cell] for side in np.indices((size, size), np.int32))
        return {
            "query": self.names.take(query),
            "better": self._named(winner),
            "worse": self._named(loser),
        }

    def _pairs(self) -> dict[str, object]:
        first, second = pairs(len(self.labels))
        return {
            "query": self._each_query(len(first)),
            "a": self._for_each_query(first),
            "b": self._for_each_query(second),
            "wins": self.evidence.wins.astype(np.float64, copy=False).ravel(),
            "total": self.evidence.total.astype(np.float64, copy=False).ravel(),
            "lower": self._cuts[0].ravel(),
            "upper": self._cuts[1].ravel(),
            "verdict": pa.array(VERDICTS).take(self._verdicts().ravel()),
        }


def uncompared_notices(labels: Sequence[str], compared: Mask) -> list[Notice]:
    """A notice if any label is in no row's comparison."""
    if compared.all():
        return []
    never = listing([labels[label] for label in np.flatnonzero(~compared).tolist()])
    return [Notice("never_compared", f"No row compares {never} with anything: left unordered.")]


def overruled_notices(count: int) -> list[Notice]:
    """A notice if any pair is stated against its own interval."""
    if not count:
        return []
    text = (
        f"In {counted(count, 'comparison')}, the pair's own evidence points the other way, and the "
        "other labels outweigh it. The table pairs has the verdict overruled there."
    )
    return [Notice("overruled", text)]
