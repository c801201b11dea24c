"""One board: what its model finds under the design, and the tables of that."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.numerics.arrays import Counts, Ids, Mask, run_starts
from posetra.options.boards import BoardOptions
from posetra.ranking.leaderboard import statements
from posetra.ranking.leaderboard.design import BoardDesign
from posetra.ranking.leaderboard.games import Schedule
from posetra.ranking.leaderboard.model import Findings, Model, Promise
from posetra.ranking.leaderboard.profile import groups_of

_VERDICTS = ("stated", "these_groups", "unconnected", "too_few", "unsettled")
_STATED, _THESE_GROUPS, _UNCONNECTED, _TOO_FEW, _UNSETTLED = range(5)
_LITTLE_KNOWN = 8
"""A label is set apart if the typical one has this many times its information."""
_HOPELESS = 10**9


@dataclass(frozen=True)
class Board:
    """Matrices are [a, b], over the labels that played."""

    model: Model
    ranked: Mask
    """The labels with enough games to be on the board. The others only inform the fit."""
    general: Findings
    """What holds for other units than these: other prompts, say, and other judges."""
    here: Mask
    """Where a is better than b at least for these units."""

    @classmethod
    def of(cls, model: Model, design: BoardDesign, options: BoardOptions) -> Self:
        """Test the pairs of labels that games connect."""
        schedule = model.schedule
        wins, ties = schedule.record
        ranked = (wins + wins.T + ties).sum(1) >= options.min_games
        tested = (schedule.component[:, None] == schedule.component) & np.outer(ranked, ranked)
        np.fill_diagonal(tested, False)
        promise = Promise(options.alpha, options.per_pair, options.live, options.seed)
        units = [groups_of(schedule.rankings, unit.column) for unit in design.units]
        general = model.findings(units, tested, promise)
        here = general.better
        if units:
            here = statements.closed(here | model.findings([], tested, promise).better)
        return cls(model, ranked, general, here)

    @property
    def schedule(self) -> Schedule:
        """The games."""
        return self.model.schedule

    @property
    def labels(self) -> tuple[str, ...]:
        """Those that played."""
        return self.schedule.rankings.labels

    @cached_property
    def little_known(self) -> Mask:
        """The labels of which the games tell far less than of most, unless their place is sure."""
        information = self.model.information
        thin = information * _LITTLE_KNOWN < np.median(information[self.ranked])
        sure = (self.here | self.here.T).sum(1) >= self.ranked.sum() - 1
        known_best = self.here.sum(1) >= self.ranked.sum() / 2
        little: Mask = self.ranked & thin & ~sure & ~known_best
        return little

    def tables(self) -> dict[str, pa.Table]:
        """The result's tables, each in the order of the board."""
        pairs = self._pairs(*(self._order[side] for side in np.triu_indices(len(self._order), 1)))
        stated = pairs.filter(pc.equal(pairs["verdict"], "stated"))
        comparisons = stated.select(["a", "b", "difference", "chance"])
        return {
            "leaderboard": self._leaderboard(),
            "comparisons": comparisons.rename_columns({"a": "better", "b": "worse"}),
            "pairs": pairs,
            "next": self._next(),
            "effects": self._effects(),
        }

    @cached_property
    def _names(self) -> pa.Array:
        return pa.array(self.labels, pa.string())

    @cached_property
    def _order(self) -> Ids:
        """The ranked labels, by connected set and then the best first."""
        order = np.lexsort((-self.model.merit, self.schedule.component))
        return order[self.ranked[order]]

    def _leaderboard(self) -> pa.Table:
        order, (wins, ties) = self._order, self.schedule.record
        strength, margin = self.model.strengths[order], self.general.margin[order]
        better, here = (stated[np.ix_(order, order)] for stated in (self.general.better, self.here))
        component = self.schedule.component[order]
        starts = run_starts(self.model.merit[order]) | run_starts(component)
        place: Counts = np.maximum.accumulate(np.arange(1, len(order) + 1) * starts)
        columns = {
            "label": self._names.take(order),
            "strength": strength,
            "lower": strength - margin,
            "upper": strength + margin,
            "best_rank": 1 + better.sum(0),
            "worst_rank": len(order) - better.sum(1),
            "could_be_best": ~better.any(0),
            "tier": statements.tiers(better, place, component),
            "wins": wins.sum(1)[order],
            "ties": ties.sum(1)[order],
            "losses": wins.sum(0)[order],
            "component": component + 1,
            "place": place,
            "little_known": self.little_known[order],
            "best_rank_here": 1 + here.sum(0),
            "worst_rank_here": len(order) - here.sum(1),
        }
        return pa.table(columns)

    def _effects(self) -> pa.Table:
        size, names, scales = len(self.labels), self.schedule.covariates, self.schedule.scales
        effect, margin = self.model.effects / scales, self.general.margin[size:] / scales
        columns = {
            "covariate": pa.array(names, pa.string()),
            "effect": effect,
            "lower": effect - margin,
            "upper": effect + margin,
            "significant": np.abs(effect) > margin,
            "side": pa.array([name in self.schedule.rankings.sides for name in names], pa.bool_()),
        }
        return pa.table(columns)

    def _pairs(self, a: Ids, b: Ids) -> pa.Table:
        general, (wins, ties) = self.general, self.schedule.record
        apart = self.schedule.component[a] != self.schedule.component[b]
        untested = apart | ~general.enough[a, b]
        conditions = [general.better[a, b], self.here[a, b], apart, untested]
        verdict = np.select(
            conditions, [_STATED, _THESE_GROUPS, _UNCONNECTED, _TOO_FEW], _UNSETTLED
        )
        needed = np.ceil(np.clip(np.nan_to_num(general.needed[a, b], nan=np.inf), 1, _HOPELESS))
        chance = self.model.chances(a, b)
        columns = {
            "a": self._names.take(a),
            "b": self._names.take(b),
            "wins": wins[a, b],
            "ties": ties[a, b],
            "losses": wins[b, a],
            "difference": pa.array(self.model.strengths[a] - self.model.strengths[b], mask=apart),
            "chance": pa.array(chance, mask=apart | np.isnan(chance)),
            "z": pa.array(general.z[a, b], mask=untested),
            "verdict": pa.array(_VERDICTS).take(verdict),
            "needed": pa.array(
                needed.astype(np.int64),
                mask=untested | (verdict == _STATED) | (needed == _HOPELESS),
            ),
        }
        return pa.table(columns)

    def _next(self) -> pa.Table:
        order, (wins, ties) = self._order, self.schedule.record
        settled = self.general.better | self.general.better.T
        # Games of an obscure label would teach the most, and are not what a reader came for.
        a, b, gain = self.model.plan(order[~self.little_known[order]], settled)
        pairs = self._pairs(a, b)
        columns = {name: pairs[name] for name in ("a", "b", "chance")}
        played = wins[a, b] + ties[a, b] + wins[b, a]
        return pa.table(columns | {"played": played, "gain": gain, "needed": pairs["needed"]})
