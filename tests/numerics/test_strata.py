import math

import numpy as np
import pytest
from scipy import optimize

import literal
from posetra.numerics import exact, pvalues, strata


def one_table(cells, offsets=0.0):
    """``cells`` is (2^k, strata)."""
    columns = np.empty(cells.T.shape)
    columns[:, strata.column_order(len(cells).bit_length() - 1)] = cells.T
    odds = np.exp(np.zeros(len(columns)) + offsets)
    return strata.Strata(columns, np.array([0, len(columns)]), odds)


@pytest.mark.parametrize("seed", range(30))
def test_stratified_p_is_close_to_the_exact_convolution(seed):
    rng = np.random.default_rng(seed)
    size = 2 + seed % 2
    cells = rng.poisson(rng.choice([2, 12], (2**size, 1)), (2**size, 4))
    cells[-1] += rng.integers(0, 9, 4)
    truth = np.log10(float(literal.exact_p(*cells.T.tolist())))
    table = one_table(cells)
    found = pvalues.normal_log_two_sided(strata.z_value(table, table.moments()))
    assert found[0] / np.log(10) == pytest.approx(truth, abs=0.06, rel=0.02)


@pytest.mark.parametrize("seed", range(12))
def test_the_compiled_moments_are_those_of_one_table(seed):
    rng = np.random.default_rng(seed)
    size, theta = 2 + seed % 3, rng.normal(size=1) * 2
    cells = rng.integers(1, 10 ** rng.integers(1, 6, (2**size, 1)))
    wanted = exact.moments(cells.astype(float), exact.signs(size), theta)
    assert np.ravel(one_table(cells).moments(theta=theta)) == pytest.approx(np.ravel(wanted))


@pytest.mark.parametrize("size", [2, 3, 4])
def test_rough_moments_are_near_the_exact_ones(size):
    rng, mu = np.random.default_rng(size), exact.signs(size)
    cells = rng.integers(0, 10 ** rng.integers(1, 6, (2**size, 3000))).astype(float)
    cells = cells[:, exact.testable(cells, mu)]
    theta = rng.normal(size=cells.shape[1]) * rng.choice([0.1, 2], cells.shape[1])
    wanted = exact.moments(cells, mu, theta)
    tables = one_table(cells, theta)._replace(starts=np.arange(len(theta) + 1))
    mean, variance = tables.rough_moments()
    assert (abs(mean - wanted.mean) < 0.02 * wanted.variance**0.5).all()
    assert variance == pytest.approx(wanted.variance, rel=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_common_theta_is_the_conditional_likelihoods(seed):
    rng = np.random.default_rng(seed)
    cells, offsets = rng.integers(0, 30, (4, 3)), rng.normal(size=3) / 3
    nulls = [literal.conditional(stratum) for stratum in cells.T.tolist()]

    def surprise(theta):
        return sum(
            math.log(sum(p * math.exp((theta + offset) * d) for d, p in null.items()) / null[0])
            for null, offset in zip(nulls, offsets, strict=True)
        )

    found = strata.estimate(one_table(cells, offsets), 1.92)
    best = optimize.minimize_scalar(surprise, (-1, 1), tol=1e-5)
    assert found.theta[0] == pytest.approx(best.x, abs=1e-3)
    assert found.divergence[0] == pytest.approx(surprise(0) - best.fun, abs=1e-5)
    assert [surprise(found.lower[0]), surprise(found.upper[0])] == pytest.approx(
        [best.fun + 1.92] * 2
    )


def test_matched_pairs_give_the_ratio_of_the_discordant_ones():
    """Fitting each stratum's margins would give twice this θ."""
    cells = np.repeat([[1, 0, 0, 1], [0, 1, 1, 0]], [30, 10], axis=0).T
    assert strata.estimate(one_table(cells), 1.92).theta[0] == pytest.approx(math.log(3))


def test_common_theta_is_infinite_when_no_stratum_has_the_itemset():
    found = strata.estimate(one_table(np.array([[50, 30], [20, 25], [30, 10], [0, 0]])), 1.92)
    assert found.theta[0] == found.lower[0] == -np.inf
    assert -10 < found.upper[0] < 0 < found.divergence[0] < np.inf
