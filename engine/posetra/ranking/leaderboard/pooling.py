"""With few groups, labels lend each other what they show about the spread between groups.

A label's own sandwich variance rests on few degrees of freedom, and is often far too small. The
labels together estimate τ², the variance of a strength from one group to the next, much better.
This is the empirical Bayes idea of Smyth (2004), used only to raise variances, never to lower them.
"""

from dataclasses import replace

import numpy as np

from posetra.ranking.leaderboard.uncertainty import Uncertainty

_FEWEST_LENDERS = 10
_LEAST_FREEDOM = 3
"""A label with fewer degrees of freedom has nothing to lend."""
_MOST_BORROWED = 3
"""A label borrows at most this many times its own degrees of freedom."""


def pooled(uncertainty: Uncertainty) -> Uncertainty:
    """Add τ² to the model's floor, and degrees of freedom as far as the labels agree on τ²."""
    from scipy.special import polygamma

    own = np.arange(uncertainty.labels)
    model, sandwich = uncertainty.model[own, own], uncertainty.sandwich[own, own]
    freedom = uncertainty.freedom[own]
    lends = (freedom >= _LEAST_FREEDOM) & (sandwich > 0)
    if lends.sum() < _FEWEST_LENDERS:
        return uncertainty

    # A strength is a mean over groups, which has the variance τ² / (their effective number).
    groups = freedom + 1
    between = max(np.average(((sandwich - model) * groups)[lends], weights=freedom[lends]), 0)
    floor = uncertainty.model.copy()
    floor[own, own] += between / groups

    # Beyond chance, log(own variance / pooled) varies by about 2 / (the freedom to be borrowed).
    # Its variance is taken one standard error high.
    variation = np.log(sandwich / floor[own, own])[lends].var(ddof=1)
    variation *= 1 + np.sqrt(2 / lends.sum())
    excess = max(variation - polygamma(1, freedom[lends] / 2).mean(), 1e-9)
    raised = uncertainty.freedom.copy()
    raised[own] += np.minimum(2 / excess, _MOST_BORROWED * freedom)
    return replace(uncertainty, model=floor, freedom=raised)
