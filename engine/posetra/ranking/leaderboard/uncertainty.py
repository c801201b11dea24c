"""How far fitted strengths may be off, by two estimates of which the larger counts.

The sandwich takes rows, or groups of rows, as the independent units. It sees dependence, but is
too small where residuals vanish, as in a sweep. The model's own covariance is the floor.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.ranking.leaderboard.units import fewest_units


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

    def margin(self, z: Floats, alpha: float) -> Floats:
        """The distances that ``standardised`` turns into z. Infinite where units are too few."""
        robust = z
        if np.isfinite(self.freedom).any():
            from scipy.special import ndtr, stdtrit

            robust = -stdtrit(np.clip(self.freedom, 1, 1e9), ndtr(-np.minimum(z, 30)))
        margin = np.maximum(z * self.model, robust * self.sandwich)
        return np.where(self.enough(alpha), margin, np.inf)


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
        model, sandwich = root(np.diag(self.model)), root(np.diag(self.sandwich))
        return Errors(model=model, sandwich=sandwich, freedom=self.freedom, units=self.units)

    def of_differences(self) -> Errors:
        """The errors of strength a - strength b. A pair has the freedom of its poorer label."""
        own = slice(self.labels)
        return Errors(
            model=root(difference_variances(self.model[own, own])),
            sandwich=root(difference_variances(self.sandwich[own, own])),
            freedom=np.minimum.outer(self.freedom[own], self.freedom[own]),
            units=np.minimum.outer(self.units[own], self.units[own]),
        )


def multi_way(rows: Uncertainty, groupings: Sequence[Uncertainty]) -> Uncertainty:
    """The uncertainty of independent rows, plus what each of several groupings adds to it.

    The degrees of freedom and the number of units are those of the poorest grouping.
    """
    return Uncertainty(
        rows.labels,
        model=sum((own.model - rows.model for own in groupings), rows.model),
        sandwich=sum((own.sandwich - rows.sandwich for own in groupings), rows.sandwich),
        freedom=np.min([own.freedom for own in groupings], axis=0),
        units=np.min([own.units for own in groupings], axis=0),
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


def root(variances: Floats) -> Floats:
    """Standard errors. A variance that has come out below 0 gives 0."""
    roots: Floats = np.sqrt(np.maximum(variances, 0))
    return roots
