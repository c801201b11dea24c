"""Evidence as the four tables of a prediction, with the reason for each pair's fate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.order import intervals
from posetra.order.arrays import Floats, Ids, Mask, Outcomes
from posetra.ranking.evidence import Evidence, order_of, stated_outcomes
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


@dataclass(frozen=True)
class Judgement:
    """The orders that some queries' evidence supports. Each table is built when asked for."""

    evidence: Evidence
    labels: Sequence[str]
    names: pa.Array
    """Of the queries."""
    compared: Mask
    beta: float
    rule: str
    complete: bool

    def table(self, name: str) -> pa.Table:
        """One of the ``TABLES``."""
        builders = self._orders, self._scores, self._comparisons, self._pairs
        return pa.table(builders[TABLES.index(name)]())

    @property
    def overruled(self) -> int:
        """How many pairs are stated against their own interval."""
        return int(np.count_nonzero(self._stated * self._own_side < 0))

    @cached_property
    def _cuts(self) -> tuple[Floats, Floats]:
        return self.evidence.cuts(self.beta)

    @cached_property
    def _score_intervals(self) -> tuple[Floats, Floats]:
        return self.evidence.scores(self._cuts, self.compared)

    @cached_property
    def _better(self) -> Mask:
        if self.complete:
            return order_of(self.evidence.ranks())
        if self.rule == "dominance":
            return intervals.dominance(*self._score_intervals)
        return self.evidence.order(self.beta, self.rule, self.compared)

    @cached_property
    def _stated(self) -> Outcomes:
        return stated_outcomes(self._better)

    @cached_property
    def _own_side(self) -> Outcomes:
        """1 where a pair's interval lies above ½, and -1 where it lies below."""
        above, below = (
            self._cuts[0] > 0.5 + intervals.MARGIN,
            self._cuts[1] < 0.5 - intervals.MARGIN,
        )
        side: Outcomes = above.view(np.int8) - below.view(np.int8)
        return side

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
        return pa.concat_arrays([self._named(labels[:0]), *[self._named(labels)] * len(self.names)])

    def _orders(self) -> dict[str, object]:
        shown = np.flatnonzero(self.compared | self.complete)
        better = self._better[:, shown[:, None], shown]
        text = describe_orders(better, [self.labels[label] for label in shown])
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
        query, winner, loser = np.nonzero(self._better)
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
            "wins": self.evidence.wins.ravel().astype(np.float64),
            "total": self.evidence.total.ravel().astype(np.float64),
            "lower": self._cuts[0].ravel(),
            "upper": self._cuts[1].ravel(),
            "verdict": pa.array(VERDICTS).take(self._verdicts().ravel()),
        }


def tables_of(
    evidence: Evidence,
    labels: Sequence[str],
    names: pa.Array,
    *,
    compared: Mask,
    beta: float,
    rule: str,
    complete: bool,
) -> dict[str, pa.Table]:
    """The four tables for the queries called ``names``."""
    judgement = Judgement(
        evidence, labels, names, compared=compared, beta=beta, rule=rule, complete=complete
    )
    return {name: judgement.table(name) for name in TABLES}


def verdict_notices(pairs_table: pa.Table) -> list[Notice]:
    """What a reader of the orders alone would miss."""
    return overruled_notices(pc.sum(pc.equal(pairs_table["verdict"], "overruled")).as_py() or 0)


def overruled_notices(count: int) -> list[Notice]:
    """A notice if any pair is stated against its own interval."""
    if not count:
        return []
    text = (
        f"In {counted(count, 'comparison')}, the pair's own evidence points the other way, and the "
        "other labels outweigh it. The table pairs has the verdict overruled there."
    )
    return [Notice("overruled", text)]
