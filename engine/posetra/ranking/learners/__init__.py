"""The methods. Each module has a ``fit(rows, options, folds)`` and the ``Learner`` that it makes.

A learner is a frozen dataclass of arrays, numbers, text and other such dataclasses, so that it can
be stored without pickle. ``registry`` has a line for each method.
"""
