"""How far the fitted strengths may be off, by two estimates of which the larger counts.

The sandwich takes rows, or groups of rows, as the independent units. It sees dependence, but is
too small where residuals vanish, as in a sweep. The model's own covariance is the floor.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy import sparse

from posetra.order.arrays import Floats, Ids, Mask
from posetra.order.intervals import logistic
from posetra.ranking.leaderboard.games import Meetings, Schedule
from posetra.ranking.leaderboard.strengths import Fit, logits_of


def fewest_units(alpha: float) -> int:
    """The fewest units that a sign test finds significant if they all agree: six at 0.05."""
    return math.floor(2 - math.log2(alpha))


@dataclass(frozen=True)
class Errors:
    """The standard errors of some estimates, by the model and by the sandwich."""

    model: Floats
    sandwich: Floats
    freedom: Floats
    """The sandwich's degrees of freedom. Infinite where each unit is one game."""
    units: Floats
    """How many units bear on each estimate. Infinite likewise."""

    def enough(self, alpha: float) -> Mask:
        """Whether there are enough units, and no single one outweighs all the others."""
        enough: Mask = (self.units >= fewest_units(alpha)) & (self.freedom > 1 - 1e-9)
        return enough

    def standardised(self, estimate: Floats, alpha: float) -> Floats:
        """The estimates in standard errors, on the normal scale. 0 where units are too few."""
        size = np.abs(estimate)
        robust = size / np.maximum(self.sandwich, 1e-300)
        if np.isfinite(self.freedom).any():
            from scipy.special import ndtri, stdtr

            robust = -ndtri(stdtr(np.clip(self.freedom, 1, 1e9), -robust))
        standardised = np.minimum(size / np.maximum(self.model, 1e-300), robust)
        return np.where(self.enough(alpha), np.sign(estimate) * standardised, 0.0)

    def margin(self, alpha: float) -> Floats:
        """Half of each estimate's own 1 - α interval. Infinite where units are too few."""
        normal = -NormalDist().inv_cdf(alpha / 2)
        robust = normal * self.sandwich
        if np.isfinite(self.freedom).any():
            from scipy.special import stdtrit

            robust = -stdtrit(np.clip(self.freedom, 1, 1e9), alpha / 2) * self.sandwich
        return np.where(self.enough(alpha), np.maximum(normal * self.model, robust), np.inf)


@dataclass(frozen=True)
class Uncertainty:
    """Two covariance matrices of the centred strengths and the effects, and what each rests on."""

    labels: int
    model: Floats
    sandwich: Floats
    freedom: Floats
    units: Floats

    def of_parameters(self) -> Errors:
        """The errors of each strength and effect."""
        model, sandwich = _root(np.diag(self.model)), _root(np.diag(self.sandwich))
        return Errors(model=model, sandwich=sandwich, freedom=self.freedom, units=self.units)

    def of_differences(self) -> Errors:
        """The errors of strength a - strength b. A pair has the freedom of its poorer label."""
        own = slice(self.labels)
        return Errors(
            model=_root(difference_variances(self.model[own, own])),
            sandwich=_root(difference_variances(self.sandwich[own, own])),
            freedom=np.minimum.outer(self.freedom[own], self.freedom[own]),
            units=np.minimum.outer(self.units[own], self.units[own]),
        )


def centred(values: Floats, component: Ids) -> Floats:
    """Values by parameter (along the first axis), less the mean of each label's connected set."""
    values = values.copy()
    for number in range(component.max() + 1):
        members = np.flatnonzero(component == number)
        values[members] -= values[members].mean(0)
    return values


def difference_variances(covariance: Floats) -> Floats:
    """[a, b] is the variance of the difference between a and b."""
    own = np.diag(covariance)
    variances: Floats = own[:, None] + own - 2 * covariance
    return variances


def _root(variances: Floats) -> Floats:
    roots: Floats = np.sqrt(np.maximum(variances, 0))
    return roots


def uncertainty_of(
    fit: Fit, schedule: Schedule, groups: Ids | None, component: Ids, ties: int
) -> Uncertainty:
    """``groups`` numbers each row's unit, and ``component`` each label's connected set."""
    # The drawn games were never played. Together they count as two in each connected set, or
    # they would seem to fix the level of a large set that few games link to the rest.
    drawn = fit.drawn_information.copy()
    drawn[: fit.labels] *= 2 / np.bincount(component)[component]
    inverse = np.linalg.inv(fit.information + np.diag(drawn))
    # A tie takes 1/4 from a game's variance. One more decisive game keeps the rest above 0.
    dispersion = (max(fit.variance - ties / 4, 0) + 0.25) / (fit.variance + 0.25)
    spread, freedom, units = _spread_of_units(fit, schedule, groups)
    bread = centred(inverse, component)
    return Uncertainty(
        fit.labels,
        model=dispersion * centred(bread.T, component),
        sandwich=bread @ spread @ bread.T,
        freedom=freedom,
        units=units,
    )


def _spread_of_units(
    fit: Fit, schedule: Schedule, groups: Ids | None
) -> tuple[Floats, Floats, Floats]:
    """The summed outer products of the units' scores, and each parameter's freedom and units.

    A unit's leverage on a parameter is its share of that parameter's information. Its score is
    divided by √(1 - leverage), and equal leverages in n units give n - 1 degrees of freedom.
    """
    rankings, size = schedule.rankings, len(fit.parameters)
    # Without groups, a row of weight n is n units.
    copies = rankings.weights if groups is None else np.ones(groups.max() + 1, dtype=np.int64)
    scores = informations = sparse.csr_array((len(copies), size))
    games_in_unit = np.zeros(len(copies))
    for games, meetings in schedule.each_game():
        unit = games.row if groups is None else groups[games.row]
        weight = meetings.games / copies[unit]
        chance = logistic(logits_of(fit.parameters, meetings))
        design = _design(meetings, size)
        scores = scores + _sums(unit, weight * (meetings.share - chance), len(copies)) @ design
        variances = _sums(unit, weight * chance * (1 - chance), len(copies))
        informations = informations + variances @ design.power(2)
        games_in_unit += np.bincount(unit, weight, len(copies))

    total = np.diag(fit.information)
    correction = informations.copy()
    leverage = correction.data / (total + fit.drawn_information)[correction.indices]
    correction.data = 1 / np.sqrt(1 - leverage)
    scores = scores.multiply(correction)
    spread = (scores.T @ scores.multiply(copies[:, None])).toarray()
    if games_in_unit.max() <= 1:
        # One game's variance follows from its chance, so the model's floor needs no allowance.
        return spread, np.full(size, np.inf), np.full(size, np.inf)
    freedom = total**2 / (copies @ informations.power(2)) - 1
    return spread, freedom, copies @ informations.sign()


def _design(meetings: Meetings, parameters: int) -> sparse.csr_array:
    """(games, parameters): 1 for the first label, -1 for the second, and then the covariates."""
    games, covariates = meetings.covariates.shape
    effects = np.broadcast_to(np.arange(parameters - covariates, parameters), (games, covariates))
    columns = np.column_stack([meetings.first, meetings.second, effects]).astype(np.int32)
    values = np.column_stack([np.ones(games), -np.ones(games), meetings.covariates])
    starts = np.arange(games + 1, dtype=np.int32) * (2 + covariates)
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), (games, parameters))


def _sums(unit: Ids, weights: Floats, units: int) -> sparse.csr_array:
    """The (units, games) matrix that adds up each unit's games, with these weights."""
    game = np.arange(len(unit), dtype=np.int32)
    return sparse.csr_array((weights, (unit, game)), (units, len(unit)))
