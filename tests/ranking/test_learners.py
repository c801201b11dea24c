"""Each learner against a slow or independent version of itself."""

import itertools

import numpy as np
import pytest
from scipy import optimize
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

from posetra._datasets.generators import utility_rankings
from posetra.ranking.evidence import Evidence
from posetra.ranking.learners import kernel, local_models, rpc, stacking, trees, utility
from posetra.ranking.learners.base import incidence
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings
from posetra.tables.rankings import outcomes_of

PAIRS = list(itertools.combinations(range(4), 2))


def make_rows(rows=80, missing=0.25):
    X, Y = utility_rankings(rows, 2, 4, noise=0.8)
    Y[np.random.default_rng(0).random(Y.shape) < missing] = np.nan
    return Rows(4, X, outcomes_of(Y), np.ones(rows, dtype=np.int64))


def counts_of(shares, total=1e6):
    shares = np.array([shares])
    return Evidence.of_shares(4, shares, np.full(1, total), 1)


@pytest.mark.parametrize("spread", [0.2, 1.5])
def test_mallows_recovers_an_enumerated_model(spread):
    orders = list(itertools.permutations(range(4)))
    weights = np.array([np.exp(-spread * sum(r[a] > r[b] for a, b in PAIRS)) for r in orders])
    shares = [weights @ [r[a] < r[b] for r in orders] / weights.sum() for a, b in PAIRS]
    assert local_models.mallows_shares(counts_of(shares))[0] == pytest.approx(shares, abs=1e-6)


def test_plackett_luce_recovers_an_enumerated_model():
    worth, shares = np.array([1.0, 5.0, 0.3, 2.0]), np.zeros(6)
    for order in itertools.permutations(range(4)):
        chance = np.prod([worth[order[i]] / worth[list(order[i:])].sum() for i in range(4)])
        shares += chance * np.array([order.index(a) < order.index(b) for a, b in PAIRS])
    assert local_models.plackett_luce_shares(counts_of(shares))[0] == pytest.approx(
        shares, abs=1e-6
    )


def test_rpc_is_a_logistic_regression_for_each_pair():
    rows = make_rows()
    scaled = (rows.points - rows.points.mean(0)) / rows.points.std(0)
    found = rpc.fit(rows, Settings(), None).learner.evidence(rows.points).share
    for pair, outcomes in enumerate(rows.outcomes.T):
        model = LogisticRegression(C=100).fit(scaled[outcomes != 0], outcomes[outcomes != 0])
        assert found[:, pair] == pytest.approx(model.predict_proba(scaled)[:, 1], abs=1e-6)


def test_forest_votes_are_those_of_the_rows_that_share_a_leaf():
    rows, queries = make_rows(), np.random.default_rng(1).random((5, 2))
    grown = ExtraTreesRegressor(7, min_samples_leaf=4, random_state=0).fit(
        rows.points, rows.outcomes
    )
    found = trees.Forest.of(grown.estimators_, rows, 0).evidence(queries)
    for query, leaves in enumerate(grown.apply(queries)):
        shared = grown.apply(rows.points) == leaves
        weights = (shared / shared.sum(0)).sum(1)[:, None] * (rows.outcomes != 0)
        assert found.share[query] == pytest.approx(
            (weights * (rows.outcomes > 0)).sum(0) / weights.sum(0)
        )
        assert found.total[query] == pytest.approx(weights.sum(0) ** 2 / (weights**2).sum(0))


def test_the_tree_splits_where_the_rankings_change():
    points = np.arange(20.0)[:, None]
    ranks = np.where(points < 8, [1.0, 2, 3], [2, 3, 1])
    tree = trees.fit_tree(
        Rows(3, points, outcomes_of(ranks), np.ones(20, dtype=int)), Settings(), None
    )
    found = tree.learner.evidence(np.array([[7.0], [8.0]]))
    assert found.ranks().tolist() == [[1, 2, 3], [2, 3, 1]] and found.neighbours.tolist() == [8, 12]


def test_utility_minimises_its_loss_and_approximates_leave_one_out(monkeypatch):
    monkeypatch.setattr(utility, "PENALTIES", (3.0,))
    rows = make_rows()
    model, held_out = utility.fit(rows, None, quadratic=True)
    design = model.design(rows.points)

    def refit(kept):
        def loss(flat):
            leads = design[kept] @ flat.reshape(-1, 4) @ incidence(4).T
            outcomes = rows.outcomes[kept]
            return np.logaddexp(0, -outcomes * leads)[outcomes != 0].sum() + 1.5 * flat @ flat

        return design @ optimize.minimize(loss, model.coefficients.ravel()).x.reshape(-1, 4)

    assert model.scores(rows.points) == pytest.approx(refit(np.arange(80)), abs=0.02)
    for row in range(4):
        assert held_out[row] == pytest.approx(refit(np.arange(80) != row)[row], abs=0.03)


def test_kernel_leave_one_out_is_kernel_ridge_refitted(monkeypatch):
    monkeypatch.setattr(kernel, "PENALTIES", np.array([1.0]))
    rows = make_rows(40)
    model, held_out = kernel.fit(rows, None, 0)
    games, points = (rows.outcomes != 0) @ np.abs(incidence(4)), model.scale(rows.points)
    targets = rows.outcomes @ incidence(4) / np.maximum(games, 1) - model.mean
    for row, label in itertools.product(range(5), range(4)):
        kept = (games[:, label] > 0) & (np.arange(40) != row)
        ridge = KernelRidge(kernel="rbf", gamma=model.sharpness).fit(
            points[kept], targets[kept, label]
        )
        assert held_out[row, label] == pytest.approx(
            ridge.predict(points[[row]])[0] + model.mean[label], abs=1e-4
        )


def test_the_blend_weighs_a_true_part_and_ignores_a_misleading_one():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(2, 3_000, 1)) * 2
    outcomes = np.where(rng.logistic(size=(3_000, 1)) < logits[0] / 2 - logits[1] / 10, 1, -1)
    weights = stacking.stack(logits, Rows(2, logits[0], outcomes, np.ones(3_000)))
    assert weights == pytest.approx([0.5, 0], abs=0.05)
