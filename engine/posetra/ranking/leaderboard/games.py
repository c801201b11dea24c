"""The games of one board: their counts by pair, and their covariates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.numerics.arrays import Counts, Floats, Ids, count_by
from posetra.numerics.strengths import Meetings
from posetra.tables.columns import to_numpy
from posetra.tables.context import TRUE
from posetra.tables.placings import Games
from posetra.tables.rankings import Rankings

_SCHEMA = pa.schema(
    {
        "left_label": pa.int32(),
        "right_label": pa.int32(),
        "outcome": pa.int8(),
        "weight": pa.int64(),
        "unit": pa.int32(),
    }
)


class PairCounts(NamedTuple):
    """For the pairs a < b that met: a's wins, the ties, and a's losses."""

    a: Ids
    b: Ids
    wins: Counts
    ties: Counts
    losses: Counts

    def matrices(self, labels: int) -> tuple[Counts, Counts]:
        """``wins[a, b]``, how often a beat b, and ``ties[a, b]``."""
        wins, ties = np.zeros((2, labels, labels), dtype=np.int64)
        wins[self.a, self.b], wins[self.b, self.a] = self.wins, self.losses
        ties[self.a, self.b] = ties[self.b, self.a] = self.ties
        return wins, ties


def games_table(rankings: Rankings, units: Ids | None = None) -> pa.RecordBatchReader:
    """The table ``games`` of the named queries, as a stream. A unit is a group, or else a row."""

    def batches() -> Iterator[pa.RecordBatch]:
        for games in rankings.games():
            unit = games.row if units is None else units[games.row]
            columns = [games.first, games.second, games.outcome, rankings.weights[games.row], unit]
            yield pa.record_batch(columns, schema=_SCHEMA)

    return pa.RecordBatchReader.from_batches(_SCHEMA, batches())


def pair_counts(rankings: Rankings) -> PairCounts:
    """The wins and ties of all the rows, counted in SQL."""
    counts = database.run("leaderboard/pair_counts", {"games": games_table(rankings)})
    return PairCounts(*map(to_numpy, counts.columns))


def merged_rows(rankings: Rankings, covariates: Sequence[str] = ()) -> Rankings:
    """Games that agree in their two sides, result and covariates, as one row with their weight.

    A million votes among a few labels become a few thousand rows. Rankings of another kind, and
    games of which few can be alike, are returned as they are.
    """
    size, marks = len(rankings.labels), [n for n in covariates if n not in rankings.sides]
    kinds = 4 * size**2 * 2 ** len(marks)
    if len(rankings.sides) != 2 or rankings.placings.tolerance or kinds > len(rankings):
        return rankings
    label, place = rankings.placings.label, rankings.placings.place
    first, second = place[::2], place[1::2]
    result = (first <= second) + np.int8(2) * (first >= second)
    kind = (label[::2].astype(np.int64) * size + label[1::2]) * 4 + result
    for amounts in (_amounts(rankings, name) for name in marks):
        if not np.isin(amounts, (0, 1)).all():
            return rankings
        kind = 2 * kind + (amounts == 1)
    example = np.full(kinds, -1)
    example[kind] = np.arange(len(kind))
    seen = example >= 0
    weights = count_by(kind, rankings.weights, kinds)
    return replace(rankings.take(example[seen]), weights=weights[seen])


@dataclass(frozen=True, eq=False)
class Schedule:
    """The rows of one board, as games. Every label has at least one."""

    rankings: Rankings
    counts: PairCounts
    discount: Floats
    """What each row counts for: 1, or less for an old one under ``--half-life``."""
    covariates: tuple[str, ...] = ()
    """Columns of sides, numeric features, or true-or-false columns of the context."""

    @classmethod
    def of(
        cls, rankings: Rankings, discount: Floats, covariates: Sequence[str] = ()
    ) -> Self | None:
        """The schedule of the labels that played. None if there was no game."""
        counts = pair_counts(merged_rows(rankings))
        if not len(counts.a):
            return None
        plays = np.zeros(len(rankings.labels), dtype=bool)
        plays[counts.a] = plays[counts.b] = True
        if plays.all():
            return cls(rankings, counts, discount, tuple(covariates))
        # A label without a game is compared with nothing, so any number will do for its entries.
        number = np.maximum(np.cumsum(plays) - 1, 0).astype(np.int32)
        placings = rankings.placings
        placings = replace(
            placings,
            labels=int(plays.sum()),
            label=number[placings.label],
            place=np.where(plays[placings.label], placings.place, np.nan),
        )
        labels = tuple(compress(rankings.labels, plays))
        counts = counts._replace(a=number[counts.a], b=number[counts.b])
        return cls(
            replace(rankings, labels=labels, placings=placings), counts, discount, tuple(covariates)
        )

    def adding(self, *covariates: str) -> Self:
        """The same games with more covariates."""
        return replace(self, covariates=(*self.covariates, *covariates)) if covariates else self

    @cached_property
    def merged(self) -> Self:
        """The same games in the fewest rows, for every sum that needs no units."""
        if (self.discount < 1).any():
            return self
        rankings = merged_rows(self.rankings, self.covariates)
        if rankings is self.rankings:
            return self
        return replace(self, rankings=rankings, discount=np.ones(len(rankings)))

    @cached_property
    def record(self) -> tuple[Counts, Counts]:
        """``wins[a, b]``, how often a beat b, and ``ties[a, b]``."""
        return self.counts.matrices(len(self.rankings.labels))

    @cached_property
    def component(self) -> Ids:
        """Number the sets of labels that chains of games connect, from 0 for the largest."""
        wins, ties = self.record
        met, least = wins + wins.T + ties > 0, np.arange(len(wins))
        while True:
            reached = np.minimum(least, np.where(met, least, len(met)).min(1))
            if (reached == least).all():
                break
            least = reached[reached]
        _, component, sizes = np.unique(least, return_inverse=True, return_counts=True)
        games = np.bincount(component, (2 * wins + ties).sum(1))
        return np.argsort(np.lexsort((-games, -sizes)))[component]

    @property
    def one_game_in_a_row(self) -> bool:
        """Whether no row holds several games."""
        if np.diff(self.rankings.placings.offsets).max() <= 2:
            return True
        return all((np.diff(games.row) > 0).all() for games in self.rankings.games())

    @cached_property
    def scales(self) -> Floats:
        """Each covariate's root mean square, by which the fit sees it divided."""
        scales = np.zeros(len(self.covariates))
        for column, name in enumerate(self.covariates):
            amounts = _amounts(self.rankings, name)
            # The largest value is taken out first, since a square may overflow.
            if largest := np.abs(amounts).max():
                squares = np.average((amounts / largest) ** 2, weights=self.rankings.weights)
                scales[column] = largest * np.sqrt(squares)
        return scales

    def has_distinct_covariates(self) -> bool:
        """Whether no covariate is always 0, or follows from the others."""
        if not self.covariates or not self.scales.all():
            return not self.covariates
        products = sum(m.covariates.T @ m.covariates for _, m in self.merged.each_game())
        values = np.linalg.eigvalsh(products)
        return bool(values[0] > 1e-10 * values[-1])

    def each_game(self) -> Iterator[tuple[Games, Meetings]]:
        """Every game on its own, in blocks of whole rows.

        A side's column favours that side by 1, and a number favours the first side by itself.
        """
        rankings, weights = self.rankings, self.rankings.weights * self.discount
        favoured = [rankings.sides.index(n) if n in rankings.sides else 0 for n in self.covariates]
        amounts = [
            _amounts(rankings, name) / (scale or 1)
            for name, scale in zip(self.covariates, self.scales, strict=True)
        ]
        for games in rankings.games():
            terms = np.empty((len(games.row), len(amounts)))
            for column, (side, amount) in enumerate(zip(favoured, amounts, strict=True)):
                sign = (games.first_side == side).astype(np.int8) - (games.second_side == side)
                terms[:, column] = sign * amount[games.row]
            if len(terms):
                share = (games.outcome + 1) / 2
                yield games, Meetings(games.first, games.second, share, weights[games.row], terms)

    def meetings(self) -> list[Meetings]:
        """The fewest entries that the fit needs: without covariates, one for each pair."""
        if self.covariates:
            return [meetings for _, meetings in self.merged.each_game()]
        a, b, wins, ties, losses = self.counts
        own, other = wins + ties / 2, losses + ties / 2
        if (self.discount < 1).any():
            points = np.zeros((len(self.rankings.labels),) * 2)
            for _, m in self.each_game():
                np.add.at(points, (m.first, m.second), m.games * m.share)
                np.add.at(points, (m.second, m.first), m.games * (1 - m.share))
            own, other = points[a, b], points[b, a]
        return [Meetings(a, b, own / (own + other), own + other, np.empty((len(a), 0)))]

    def discounted_ties(self) -> float:
        """The tied games, each counted as the fit counts it."""
        if (self.discount == 1).all():
            return float(self.counts.ties.sum())
        return float(sum(m.games @ (games.outcome == 0) for games, m in self.each_game()))


def _amounts(rankings: Rankings, covariate: str) -> Floats:
    """A covariate's value in each row."""
    if covariate in rankings.sides:
        return np.ones(len(rankings))
    features = rankings.features
    if covariate in features.column_names and pa.types.is_floating(features[covariate].type):
        return to_numpy(features[covariate].fill_null(0.0))
    return np.where(rankings.context.codes[covariate] == TRUE, 1.0, 0.0)
