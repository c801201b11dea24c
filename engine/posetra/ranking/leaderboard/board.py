"""One board: from its games to its strengths, its statements and its tables."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.numerics.arrays import Counts, Floats, Ids, Mask
from posetra.numerics.intervals import logistic
from posetra.ranking.leaderboard import statements
from posetra.ranking.leaderboard.games import PairCounts, Schedule, pair_counts
from posetra.ranking.leaderboard.next_games import next_games
from posetra.ranking.leaderboard.pooling import pooled
from posetra.ranking.leaderboard.strengths import Fit, fit_strengths
from posetra.ranking.leaderboard.uncertainty import Errors, centred, uncertainty_of
from posetra.tables.rankings import Rankings

_MANY_UNITS = 30
"""With fewer, each difference's standard error is so noisy that normal draws understate the
largest standardised one."""
_UNKNOWN_VARIANCE = 10.0
_VERDICTS = ("stated", "unsettled", "too_few", "unconnected")


@dataclass(frozen=True)
class BoardOptions:
    """What ``leaderboard`` was asked for."""

    alpha: float = 0.05
    per_pair: bool = False
    min_games: int = 1
    seed: int = 0


@dataclass(frozen=True)
class Board:
    """Matrices are [a, b], over the labels that played."""

    schedule: Schedule
    options: BoardOptions
    fit: Fit
    wins: Counts
    ties: Counts
    ranked: Mask
    """The labels with enough games to be on the board. The others only inform the fit."""
    component: Ids
    """Each label's connected set, from 0 for the largest."""
    estimates: Floats
    """The strengths, whose mean is 0 in each connected set, and then the effects."""
    errors: Errors
    covariance: Floats
    """Of the strengths, by the model."""
    z: Floats
    """The standardised differences."""
    enough: Mask
    """Whether enough units bear on a difference."""
    better: Mask

    @classmethod
    def of(
        cls, rankings: Rankings, groups: Ids | None, covariates: list[str], options: BoardOptions
    ) -> Self:
        """Fit and test. The rankings must hold a game, and ``groups`` numbers their units."""
        rankings, counts = _only_players(rankings, pair_counts(rankings))
        size, schedule = len(rankings.labels), Schedule(rankings, covariates)
        wins, ties = counts.matrices(size)
        component = _components(wins + wins.T + ties > 0)
        connected = component[:, None] == component
        fit = fit_strengths(size, schedule.meetings(counts), covariates)
        uncertainty = uncertainty_of(fit, schedule, groups, component, int(counts.ties.sum()))
        few_units = np.median(uncertainty.freedom[:size]) < _MANY_UNITS
        if few_units:
            uncertainty = pooled(uncertainty)

        estimates = centred(fit.parameters, component)
        differences = uncertainty.of_differences()
        z = differences.standardised(estimates[:size, None] - estimates[:size], options.alpha)
        ranked = (wins + wins.T + ties).sum(1) >= options.min_games
        tested = connected & np.outer(ranked, ranked) & ~np.eye(size, dtype=bool)
        z *= tested
        if options.per_pair:
            better = statements.per_pair(z, options.alpha)
        else:
            covariance = None if few_units else uncertainty.model[:size, :size]
            better = statements.step_down(z, tested, covariance, options.alpha, options.seed)
        return cls(
            schedule=schedule,
            options=options,
            fit=fit,
            wins=wins,
            ties=ties,
            ranked=ranked,
            component=component,
            estimates=estimates,
            errors=uncertainty.of_parameters(),
            covariance=uncertainty.model[:size, :size],
            z=z,
            enough=differences.enough(options.alpha),
            better=better,
        )

    @property
    def labels(self) -> tuple[str, ...]:
        """Those that played."""
        return self.schedule.rankings.labels

    def tables(self) -> dict[str, pa.Table]:
        """The result's tables, each in the order of the board."""
        size, names = len(self.labels), pa.array(self.labels, pa.string())
        strength, margin = self.estimates[:size], self.errors.margin(self.options.alpha)
        order = np.lexsort((-np.round(strength, 9), self.component))
        order = order[self.ranked[order]]
        above, below = self.better.sum(0), self.better.sum(1)
        leaderboard = {
            "label": names,
            "strength": strength,
            "lower": strength - margin[:size],
            "upper": strength + margin[:size],
            "best_rank": 1 + above,
            "worst_rank": len(order) - below,
            "could_be_best": above == 0,
            "tier": statements.tiers(self.better, order, self.component),
            "wins": self.wins.sum(1),
            "ties": self.ties.sum(1),
            "losses": self.wins.sum(0),
            "component": self.component + 1,
        }
        effect = self.estimates[size:]
        effects = {
            "covariate": pa.array(self.schedule.covariates, pa.string()),
            "effect": effect,
            "lower": effect - margin[size:],
            "upper": effect + margin[size:],
            "significant": np.abs(effect) > margin[size:],
            "side": np.isin(self.schedule.covariates, self.schedule.rankings.sides),
        }
        pairs = self._pairs(*(order[side] for side in np.triu_indices(len(order), 1)))
        stated = pairs.filter(pc.equal(pairs["verdict"], "stated"))
        comparisons = stated.select(["a", "b", "difference", "chance"])
        return {
            "leaderboard": pa.table(leaderboard).take(order),
            "comparisons": comparisons.rename_columns({"a": "better", "b": "worse"}),
            "pairs": pairs,
            "next": self._next(order),
            "effects": pa.table(effects),
        }

    def _pairs(self, a: Ids, b: Ids) -> pa.Table:
        names = pa.array(self.labels, pa.string())
        apart = self.component[a] != self.component[b]
        difference = self.estimates[a] - self.estimates[b]
        verdict = np.select([self.better[a, b], apart, ~self.enough[a, b]], [0, 3, 2], 1)
        return pa.table(
            {
                "a": names.take(a),
                "b": names.take(b),
                "wins": self.wins[a, b],
                "ties": self.ties[a, b],
                "losses": self.wins[b, a],
                "difference": pa.array(difference, mask=apart),
                "chance": pa.array(logistic(difference), mask=apart),
                "z": pa.array(self.z[a, b], mask=verdict >= 2),
                "verdict": pa.array(_VERDICTS).take(verdict),
            }
        )

    def _next(self, order: Ids) -> pa.Table:
        board = np.ix_(order, order)
        strength, component = self.estimates[order], self.component[order]
        # Nothing is known of the levels of unconnected sets, which a game between them would show.
        levels = _UNKNOWN_VARIANCE * (component[:, None] == component)
        first, second, gain = next_games(
            covariance=self.covariance[board] + levels,
            chance=logistic(strength[:, None] - strength),
            settled=(self.better | self.better.T)[board],
        )
        a, b = order[first], order[second]
        played = self.wins[a, b] + self.ties[a, b] + self.wins[b, a]
        games = self._pairs(a, b).select(["a", "b", "chance"])
        return games.append_column("played", pa.array(played)).append_column("gain", pa.array(gain))


def _only_players(rankings: Rankings, counts: PairCounts) -> tuple[Rankings, PairCounts]:
    """The same without the labels that have no game."""
    plays = np.zeros(len(rankings.labels), dtype=bool)
    plays[counts.a] = plays[counts.b] = True
    if plays.all():
        return rankings, counts
    # A label without a game has no entry that is compared, so any number will do for it.
    number = np.maximum(np.cumsum(plays) - 1, 0).astype(np.int32)
    placings = replace(
        rankings.placings, labels=int(plays.sum()), label=number[rankings.placings.label]
    )
    labels = tuple(name for name, played in zip(rankings.labels, plays, strict=True) if played)
    return (
        replace(rankings, labels=labels, placings=placings),
        counts._replace(a=number[counts.a], b=number[counts.b]),
    )


def _components(met: Mask) -> Ids:
    """Number the sets of labels that chains of games connect, the largest first."""
    least = np.arange(len(met))
    while True:
        reached = np.minimum(least, np.where(met, least, len(met)).min(1))
        if (reached == least).all():
            break
        least = reached[reached]
    _, component, sizes = np.unique(least, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[component]
