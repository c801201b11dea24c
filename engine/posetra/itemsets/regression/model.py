"""What the solvers share: Newton's method, and the variance of an estimate.

A regression's parameters are its *coefficients*, followed by its *intercepts*: one for each unit or
level of a factor. The intercepts' information is diagonal, so a solver eliminates them from each
step, and their number costs nothing.
"""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from posetra.numerics.arrays import Floats

PRIOR_PRECISION = 0.04
"""A normal prior of deviation 5 keeps every coefficient finite, as for items that never meet."""

LONGEST_STEP = 2.0
"""In log odds. A full step of Newton's method overshoots by far for a rare item."""

_MOST_STEPS = 60
_CONVERGED = 0.01
"""The gain in twice the log likelihood that a last step may promise."""


class Effects(NamedTuple):
    """Estimates of θ with their variances."""

    theta: Floats
    variance: Floats

    @classmethod
    def of(cls, theta: Floats, by_model: Floats, by_units: Floats) -> Self:
        """Take the larger of two variances: the model's, and the spread between the units.

        The model's is too small where units differ in θ, and the other where few units have data.
        """
        return cls(theta, np.maximum(by_model, by_units))


class Derivatives(NamedTuple):
    """The slope and curvature of the log likelihood and prior, with the intercepts eliminated.

    Regressions that are fitted side by side share one record, with a leading axis in each array.
    """

    gradient: Floats
    information: Floats
    intercept_step: Floats = np.zeros(0)
    """The intercepts' step if the coefficients stayed where they are."""
    intercept_gain: Floats | float = 0.0
    """What that step would gain, in twice the log likelihood."""
    absorbed: Callable[[Floats], Floats] = lambda _: np.zeros(0)
    """By how much the intercepts fall, to make up for a given rise of the coefficients."""

    def step(self, free: int | None = None) -> tuple[Floats, Floats]:
        """Newton's step for all parameters, and twice its gain. Only ``free`` coefficients move."""
        step = np.zeros(self.gradient.shape)
        moving = self.information[..., :free, :free], self.gradient[..., :free, None]
        step[..., :free] = np.linalg.solve(*moving)[..., 0]
        gain = np.vecdot(step, self.gradient) + self.intercept_gain
        return np.concatenate([step, self.intercept_step - self.absorbed(step)], axis=-1), gain

    def covariance(self, contrasts: Floats) -> Floats:
        """The covariance of each row of ``contrasts`` of the coefficients with each coefficient."""
        covariance: Floats = np.linalg.solve(self.information, contrasts.T)
        return covariance if contrasts.ndim == 1 else covariance.mT


class Maximum(NamedTuple):
    """A fitted regression."""

    parameters: Floats
    objective: float
    """The log likelihood, less the prior's penalty."""
    derivatives: Derivatives
    """Those of the last step."""

    @property
    def coefficients(self) -> Floats:
        """The parameters without the intercepts."""
        return self.parameters[: len(self.derivatives.gradient)]


Objective: TypeAlias = Callable[[Floats], tuple[float, Callable[[], Derivatives]]]
"""From parameters to the objective there, and a function that computes its derivatives."""


def maximum_of(objective: Objective, parameters: Floats) -> Maximum:
    """Climb from these parameters by Newton's method, with steps shortened until they gain."""
    height, derive = objective(parameters)
    for _ in range(_MOST_STEPS):
        derivatives = derive()
        step, gain = derivatives.step()
        if gain < _CONVERGED:
            return Maximum(parameters + step, height + float(gain) / 2, derivatives)
        scales = LONGEST_STEP / max(np.abs(step).max(), LONGEST_STEP) / 2.0 ** np.arange(8)
        for change in (np.arcsinh(step), *np.outer(scales, step)):
            higher, derive = objective(parameters + change)
            if higher > height:
                parameters, height = parameters + change, higher
                break
        else:
            break
    return Maximum(parameters, height, derivatives)
