"""How far the fitted strengths may be off, by two estimates of which the larger counts.

The sandwich takes rows, or groups of rows, as the independent units. It sees dependence, but is
too small where residuals vanish, as in a sweep. The model's own covariance is the floor.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.ranking.leaderboard.games import Schedule
from posetra.ranking.leaderboard.sandwich import spread_of_units
from posetra.ranking.leaderboard.strengths import Fit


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
    spread, freedom, units = spread_of_units(fit, schedule, groups)
    bread = centred(inverse, component)
    return Uncertainty(
        fit.labels,
        model=dispersion * centred(bread.T, component),
        sandwich=bread @ spread @ bread.T,
        freedom=freedom,
        units=units,
    )
