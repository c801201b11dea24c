import numpy as np
import pytest
from scipy import stats

import literal
from posetra.numerics import exact, line, pvalues
from posetra.numerics.roots import find_roots


def column(values):
    return np.array(values, dtype=float)[:, None]


@pytest.mark.parametrize("seed", range(25))
def test_solver_matches_high_precision(seed):
    rng = np.random.default_rng(seed)
    mu = rng.integers(-4, 5, rng.integers(2, 8))
    mu = np.append(mu, [1, -mu.sum() - 1])
    cells, theta = rng.integers(0, 10 ** rng.integers(1, 5), len(mu)), rng.normal() * (seed % 2)
    point = line.point_at(column(cells), column(mu), theta)
    assert (point.shift[0], point.divergence[0]) == pytest.approx(
        literal.point_at(cells, mu, theta)
    )


def test_a_root_closer_to_an_end_than_a_double_can_tell():
    cells, mu = [11, 2_000, *[12] * 20], [1, 19, *[-1] * 20]
    shift, divergence = literal.point_at(cells, mu)
    assert shift == -11
    assert line.point_at(column(cells), column(mu)).divergence[0] == pytest.approx(divergence)


def test_the_root_finder_ends_where_newton_would_cycle():
    def cube_root(x):
        return np.cbrt(x - 0.3), np.abs(x - 0.3) ** (-2 / 3) / 3

    assert find_roots(cube_root, -np.ones(1), np.ones(1), np.zeros(1)) == pytest.approx(
        [0.3], abs=1e-8
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_cut_is_where_the_divergence_reaches_its_level(seed):
    rng = np.random.default_rng(seed)
    cells, mu = rng.integers(1, 300, (8, 1)).astype(float), exact.signs(3)
    for end in line.cut(cells, mu, 1.92):
        assert literal.point_at(cells[:, 0], mu[:, 0], end[0])[1] == pytest.approx(1.92)


@pytest.mark.parametrize("size", [2, 3, 4])
def test_exact_p_and_its_bound(size):
    rng = np.random.default_rng(size)
    cells = rng.integers(0, rng.choice([4, 40], (2**size, 60)))
    truth = [float(literal.exact_p(table) or 1) for table in cells.T.tolist()]
    log_p = exact.log_p_value(cells.astype(float), exact.signs(size))
    assert log_p == pytest.approx(np.log(truth), abs=1e-9)
    assert (exact.log_p_bound(cells.astype(float), exact.signs(size)) <= log_p + 1e-9).all()


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("positives", [3, 12, 17])
def test_fisher_on_every_table(alternative, positives):
    tables = [(a, a + b) for a in range(positives + 1) for b in range(25 - positives) if a + b]
    found = exact.fisher_log_p(*np.array(tables).T, positives, 24, alternative)
    truth = [float(literal.fisher(*table, positives, 24, alternative)) for table in tables]
    assert np.exp(found) == pytest.approx(truth)


@pytest.mark.parametrize("df", [1, 2, 7, 64, 3_000, 90_000])
def test_chi2_tail(df):
    g = np.append(df * np.array([1e-6, 0.5, 0.99, 1, 1.01, 1.05]), [0, df + 2.01, df + 900])
    assert pvalues.chi2_log_tail(g, df) == pytest.approx(
        stats.chi2.logsf(g, df), rel=1e-7, abs=1e-9
    )


def test_chi2_tail_where_scipy_underflows():
    truth = literal.mpmath.log(literal.mpmath.gammainc(2, 50_000, regularized=True))
    assert pvalues.chi2_log_tail(np.array([1e5]), 4) == pytest.approx([float(truth)])


@pytest.mark.parametrize("correction", ["holm", "bonferroni", "fdr", "none"])
def test_corrections_and_their_screen(correction):
    p = np.random.default_rng(0).random(40).round(2) ** 6 + 1e-9
    adjusted = np.exp(pvalues.adjust(np.log(p), len(p), correction))
    assert adjusted == pytest.approx(literal.adjust(p.tolist(), correction))
    assert pvalues.could_be_significant(np.log(p), len(p), 0.05, correction)[adjusted <= 0.05].all()
