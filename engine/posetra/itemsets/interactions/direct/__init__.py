"""``--direct``: the findings that survive when all the others are held fixed.

The joint log-linear model ln p(x) = Σ θ(s) is fitted by pseudo-likelihood: each item gets one
logistic regression on the rest of every finding that holds it, on top of the run's background.
"""
