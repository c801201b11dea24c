"""The games of one board: their counts by pair, and their covariates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.errors import InputError, excerpt, listing
from posetra.numerics.arrays import Counts, Floats, Ids
from posetra.remedies import flag
from posetra.tables.columns import to_numpy
from posetra.tables.names import Columns, match_columns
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


def games_table(rankings: Rankings) -> pa.RecordBatchReader:
    """The table ``games`` of the named queries, as a stream. A unit is a group, or else a row."""
    units = rankings.units()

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


class Meetings(NamedTuple):
    """Games in the form that is fitted. An entry may stand for many alike."""

    first: Ids
    second: Ids
    share: Floats
    """The first label's share of the points, where a tie is half a win."""
    games: Floats
    covariates: Floats
    """(entries, covariates): how far each one favours the first label."""


@dataclass(frozen=True)
class Schedule:
    """Rankings as games, with the names of the covariates: features, or columns of sides."""

    rankings: Rankings
    covariates: Sequence[str] = ()

    def each_game(self) -> Iterator[tuple[Games, Meetings]]:
        """Every game on its own, in blocks of whole rows."""
        for games in self.rankings.games():
            terms = np.empty((len(games.row), len(self.covariates)))
            for column, name in enumerate(self.covariates):
                terms[:, column] = self._term(name, games)
            weights = self.rankings.weights[games.row].astype(np.float64)
            yield (
                games,
                Meetings(games.first, games.second, (games.outcome + 1) / 2, weights, terms),
            )

    def meetings(self, counts: PairCounts) -> list[Meetings]:
        """The fewest entries that the fit needs: without covariates, one for each pair."""
        if self.covariates:
            return [meetings for _, meetings in self.each_game()]
        games = (counts.wins + counts.ties + counts.losses).astype(np.float64)
        share = (counts.wins + counts.ties / 2) / games
        return [Meetings(counts.a, counts.b, share, games, np.empty((len(games), 0)))]

    def _term(self, name: str, games: Games) -> Floats:
        """A side's column favours that side by 1, and a number favours the first side by itself."""
        sides = self.rankings.sides
        side = sides.index(name) if name in sides else 0
        favours: Floats = (games.first_side == side).astype(np.float64) - (
            games.second_side == side
        )
        if name not in sides:
            favours *= to_numpy(self.rankings.features[name])[games.row]
        return favours


def covariate_names(rankings: Rankings, wanted: Columns) -> list[str]:
    """The sides and features that ``--covariates`` names, once they are seen to be usable."""
    if wanted is None:
        return []
    if not rankings.sides:
        raise InputError(
            f"{flag('covariates')} favour a side of a game. Read the games with {flag('sides')}, "
            f"or as pairs without {flag('id')}."
        )
    known = [*rankings.sides, *rankings.features.column_names]

    def missing(name: str) -> InputError:
        return InputError(
            f"{excerpt(name)} is no side and no feature, and so cannot be one of "
            f"{flag('covariates')}. Those that were read are {listing(known)}."
        )

    names = match_columns(wanted, known, missing, positions=False)
    for name in names:
        if name in rankings.sides:
            if sides_give_the_outcome(rankings):
                raise InputError(
                    f"{excerpt(name)} holds the outcome. Leave it out of {flag('covariates')}."
                )
        elif not pa.types.is_floating(rankings.features[name].type):
            raise InputError(
                f"The covariate {excerpt(name)} holds text. Turn it into a number with "
                f"{flag('sql')}."
            )
        elif empty := rankings.features[name].null_count:
            raise InputError(
                f"The covariate {excerpt(name)} is empty in {empty:,} of the rows. Write 0 where "
                f"it favours neither side, or leave those rows out with {flag('sql')}."
            )
    return names


def sides_give_the_outcome(rankings: Rankings) -> bool:
    """Whether the first side always wins, as in a table of winners and losers."""
    places = rankings.placings.place.reshape(len(rankings), -1)
    return bool((places[:, 0] < places[:, 1]).all())
