"""Slow, literal twins of the tests of ``variables``: Poisson and multinomial regressions."""

import itertools

import numpy as np
import statsmodels.api as sm
from scipy.stats import norm


def _deviance(table, margins, extra=()):
    places = np.indices(table.shape).reshape(table.ndim, -1)
    columns = [*extra]
    for margin in margins:
        cell = np.ravel_multi_index(places[list(margin)], [table.shape[axis] for axis in margin])
        columns += list(np.eye(cell.max() + 1)[cell].T)
    basis, sizes, _ = np.linalg.svd(np.column_stack(columns), full_matrices=False)
    if (sizes > 1e-8).sum() == table.size:
        return 0.0
    return sm.GLM(table.ravel(), basis[:, sizes > 1e-8], sm.families.Poisson()).fit().deviance


def table_of(*columns):
    """The counts of the rows without a NaN."""
    cells = np.column_stack(columns)
    cells = cells[~np.isnan(cells).any(1)].astype(int)
    table = np.zeros(cells.max(0) + 1)
    np.add.at(table, tuple(cells.T), 1)
    return table


def interaction_g(table):
    """G for one common interaction of all axes but the first, which holds the strata."""
    columns = tuple(range(1, table.ndim))
    smaller = [(0, *own) for own in itertools.combinations(columns, len(columns) - 1)]
    return _deviance(table, smaller) - _deviance(table, [*smaller, columns])


def trend_g(table):
    """G for the product of two columns' normal scores, within strata."""
    _, u, v = np.indices(table.shape).reshape(3, -1)
    shares = table.sum((0, 2)) / table.sum(), table.sum((0, 1)) / table.sum()
    u, v = (norm.ppf(own.cumsum() - own / 2)[at] for own, at in zip(shares, (u, v), strict=True))
    return _deviance(table, [(0, 1), (0, 2)]) - _deviance(table, [(0, 1), (0, 2)], [u * v])


def regression_g(outcome, given, added):
    """G for adding one nominal column to the multinomial regression on another."""

    def likelihood(*columns):
        dummies = [np.eye(column.max() + 1)[column][:, 1:] for column in columns]
        return sm.MNLogit(outcome, sm.add_constant(np.hstack(dummies))).fit(disp=False).llf

    return 2 * (likelihood(given, added) - likelihood(given))
