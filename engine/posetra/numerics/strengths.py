"""The Bradley-Terry fit: logit P(a beats b) = strength a - strength b + covariates · effects."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from posetra.numerics.arrays import Floats, Ids
from posetra.numerics.intervals import logistic

_MOST_STEPS = 100
_CLOSE_ENOUGH = 1e-9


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
class StrengthFit:
    """The parameters are the labels' strengths, and then the covariates' effects."""

    parameters: Floats
    information: Floats
    """(parameters, parameters): the curvature of the log-likelihood of the real games."""
    drawn_information: Floats
    """The curvature that the added drawn games give each parameter."""
    variance: float
    """The sum of p (1 - p) over the games."""


def logits_of(parameters: Floats, meetings: Meetings) -> Floats:
    """The log odds that the first label wins."""
    effects = parameters[len(parameters) - meetings.covariates.shape[1] :]
    logits: Floats = parameters[meetings.first] - parameters[meetings.second]
    logits += meetings.covariates @ effects
    return logits


def fit_strengths(labels: int, blocks: list[Meetings], covariates: int = 0) -> StrengthFit:
    """Newton's method. Each label also draws one game against a label of strength 0.

    That keeps an unbeaten label finite. Each effect gets such a game too, in which its covariate
    is 1.
    """

    def loss(parameters: Floats) -> float:
        total = _log_loss(parameters, 0.5).sum()
        return float(
            total + sum(m.games @ _log_loss(logits_of(parameters, m), m.share) for m in blocks)
        )

    parameters = np.zeros(labels + covariates)
    current = loss(parameters)
    for _ in range(_MOST_STEPS):
        slope, information, variance = _derivatives(labels, parameters, blocks)
        drawn = logistic(parameters)
        slope += 0.5 - drawn
        drawn_information = drawn * (1 - drawn)
        step = np.linalg.solve(information + np.diag(drawn_information), slope)
        if np.abs(step).max() < _CLOSE_ENOUGH or slope @ step < current * 1e-20:
            break
        # A full step can overshoot far from the optimum. The margin allows for rounding.
        while (following := loss(parameters + step)) > current * (1 + 1e-12):
            step /= 2
        parameters, current = parameters + step, following
    return StrengthFit(parameters, information, drawn_information, variance)


def _log_loss(logits: Floats, share: Floats | float) -> Floats:
    losses: Floats = np.logaddexp(0, logits) - share * logits
    return losses


def _derivatives(
    labels: int, parameters: Floats, blocks: list[Meetings]
) -> tuple[Floats, Floats, float]:
    """The log-likelihood's slope and curvature, and the games' summed variance."""
    slope, information = np.zeros(len(parameters)), np.zeros((len(parameters),) * 2)
    total = 0.0
    for meetings in blocks:
        first, second, terms = meetings.first, meetings.second, meetings.covariates
        chance = logistic(logits_of(parameters, meetings))
        residual = meetings.games * (meetings.share - chance)
        variance = meetings.games * chance * (1 - chance)
        total += variance.sum()

        slope[:labels] += net(labels, meetings, residual)
        slope[labels:] += residual @ terms
        met = np.bincount(first * labels + second, variance, labels**2).reshape(labels, labels)
        met = met + met.T
        information[:labels, :labels] += np.diag(met.sum(1)) - met
        information[labels:, labels:] += terms.T * variance @ terms
        for column, term in enumerate(terms.T, labels):
            information[:labels, column] += net(labels, meetings, variance * term)
    information[labels:, :labels] = information[:labels, labels:].T
    return slope, information, total


def net(labels: int, meetings: Meetings, values: Floats) -> Floats:
    """For each label, the values where it came first, less those where it came second."""
    first, second = meetings.first, meetings.second
    return np.bincount(first, values, labels) - np.bincount(second, values, labels)
