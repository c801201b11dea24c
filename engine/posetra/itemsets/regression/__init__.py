"""The one logistic regression, under ``--customer``, ``--direct`` and ``variables``.

    log odds of an item = its unit's own rate + the background + the terms that the basket holds

A unit is a customer or a stratum. The background is what the design holds fixed besides: the
basket's size and further factors. ``model`` has Newton's method and the variance, and three solvers
supply it with derivatives:

- ``streamed`` fits many small regressions side by side, in one pass over the log for each step. It
  conditions on the units' rates, which is exact even for a customer with two baskets.
- ``in_memory`` fits one regression with thousands of terms. It estimates the units' rates.
- ``multinomial`` fits an outcome with several levels, and has no units.
"""
