"""The middle of the sandwich covariance: how the independent units' residuals spread."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from posetra.numerics.arrays import Floats, Ids
from posetra.numerics.intervals import logistic
from posetra.ranking.leaderboard.games import Meetings, Schedule
from posetra.ranking.leaderboard.strengths import Fit, logits_of


def spread_of_units(
    fit: Fit, schedule: Schedule, groups: Ids | None
) -> tuple[Floats, Floats, Floats]:
    """The summed outer products of the units' scores, and each parameter's freedom and units.

    A unit's leverage on a parameter is its share of that parameter's information. Its score is
    divided by √(1 - leverage), and equal leverages in n units give n - 1 degrees of freedom.
    """
    size, total = len(fit.parameters), np.diag(fit.information)
    spread, squares, units = np.zeros((size, size)), np.zeros(size), np.zeros(size)
    most_games = 0.0
    for sums in _unit_sums(fit, schedule, groups):
        correction = sums.information.copy()
        leverage = correction.data / (total + fit.drawn_information)[correction.indices]
        correction.data = 1 / np.sqrt(np.maximum(1 - leverage, 1e-9))
        scores = sums.score.multiply(correction)
        spread += (scores.T @ scores.multiply(sums.copies[:, None])).toarray()
        squares += sums.copies @ sums.information.power(2)
        units += sums.copies @ sums.information.sign()
        most_games = max(most_games, sums.games.max())
    if most_games <= 1:
        # One game's variance follows from its chance, so the model's floor needs no allowance.
        return spread, np.full(size, np.inf), np.full(size, np.inf)
    return spread, total**2 / np.maximum(squares, 1e-300) - 1, units


class _UnitSums(NamedTuple):
    """Some units' sums over their games. The two matrices are (units, parameters)."""

    score: sparse.csr_array
    information: sparse.csr_array
    games: Floats
    copies: Floats
    """How many alike units each one stands for."""


def _unit_sums(fit: Fit, schedule: Schedule, groups: Ids | None) -> Iterator[_UnitSums]:
    """Rows come in blocks, where a row of weight n is n units. Groups come all at once."""
    weights = schedule.rankings.weights.astype(np.float64)
    blocks = (block for block in schedule.each_game() if len(block[0].row))
    if groups is None:
        for games, meetings in blocks:
            start, stop = games.row[0], games.row[-1] + 1
            once = meetings._replace(games=np.ones(len(games.row)))
            yield _UnitSums(*_sums(fit, once, games.row - start, stop - start), weights[start:stop])
        return
    units = int(groups.max()) + 1
    parts = (_sums(fit, meetings, groups[games.row], units) for games, meetings in blocks)
    score, information, played = next(parts)
    for part in parts:
        score, information, played = score + part[0], information + part[1], played + part[2]
    yield _UnitSums(score, information, played, np.ones(units))


def _sums(
    fit: Fit, meetings: Meetings, unit: Ids, units: int
) -> tuple[sparse.csr_array, sparse.csr_array, Floats]:
    """Each unit's score, information and number of games."""
    games, covariates = meetings.covariates.shape
    effects = np.broadcast_to(fit.labels + np.arange(covariates), (games, covariates))
    parameter = np.column_stack([meetings.first, meetings.second, effects]).astype(np.int32)
    design = np.column_stack([np.ones(games), -np.ones(games), meetings.covariates])
    cells = np.repeat(unit, 2 + covariates), parameter.ravel()

    def summed(values: Floats) -> sparse.csr_array:
        weighted = values * meetings.games[:, None]
        return sparse.csr_array((weighted.ravel(), cells), (units, len(fit.parameters)))

    chance = logistic(logits_of(fit.parameters, meetings))[:, None]
    score = summed((meetings.share[:, None] - chance) * design)
    information = summed(chance * (1 - chance) * design**2)
    return score, information, np.bincount(unit, meetings.games, units)
