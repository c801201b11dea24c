"""Each learner against a slow or independent version of itself."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import ExtraTreeClassifier
from threadpoolctl import threadpool_info, threadpool_limits

import posetra
from helpers import assert_same
from posetra._datasets.generators import utility_rankings
from posetra.numerics.blas import single_blas
from posetra.ranking.evidence import PairEvidence, order_of
from posetra.ranking.learners import (
    additive,
    blend,
    classifiers,
    kernel,
    local_models,
    many_labels,
    pair_forests,
    rpc,
    stacking,
    trees,
    utility,
)
from posetra.ranking.learners.base import incidence
from posetra.ranking.learners.forest import Forest
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings
from posetra.tables.rankings import outcomes_of, square

PAIRS = list(itertools.combinations(range(4), 2))


def make_rows(rows=80, missing=0.25):
    X, Y = utility_rankings(rows, 2, 4, noise=0.8)
    Y[np.random.default_rng(0).random(Y.shape) < missing] = np.nan
    return Rows(4, X, outcomes_of(Y), np.ones(rows, dtype=np.int64))


def counts_of(shares, total=1e6):
    shares = np.array([shares])
    return PairEvidence.of_shares(4, shares, np.full(1, total), 1)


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
    found = Forest.of(grown.estimators_, rows, 0).evidence(queries)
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


def test_additive_curves_come_near_the_least_loss_and_hold_their_fold_out(monkeypatch):
    monkeypatch.setattr(additive, "PENALTIES", (1.0,))
    rows, folds = make_rows(120), np.arange(120) % 2
    model, held_out = additive.fit(rows, folds, np.arange(120))
    design, outcomes = model.design(rows.points), rows.outcomes[folds == 1]

    def loss(flat):
        leads = design[folds == 1] @ flat.reshape(-1, 4) @ incidence(4).T
        return np.logaddexp(0, -outcomes * leads)[outcomes != 0].sum() + flat @ flat / 2

    best = optimize.minimize(loss, model.coefficients.ravel()).x.reshape(-1, 4)
    assert held_out[folds == 0] == pytest.approx(
        design[folds == 0] @ best @ incidence(4).T, abs=0.1
    )


def test_a_further_part_joins_the_blend_only_if_it_helps():
    rng = np.random.default_rng(0)
    truth, noise = rng.normal(size=(2, 500, 1)) * 2
    rows = Rows(2, truth, np.where(rng.logistic(size=(500, 1)) < truth, 1, -1), np.ones(500))
    mixture = blend._Mixture({"rough": truth + 2 * rng.normal(size=(500, 1))}, rows)
    mixture.offer("noise", ("part", noise))
    mixture.offer("truth", ("part", truth))
    assert list(mixture.shares) == ["rough", "truth"] and mixture.shares["truth"] > 0.8


@pytest.mark.parametrize("folds", [None, np.arange(200) % 2])
def test_each_pairs_forest_learns_its_own_boundary_and_no_noise(monkeypatch, folds):
    monkeypatch.setattr(pair_forests, "_FEWEST_ROWS", 10)
    rng = np.random.default_rng(0)
    points = rng.random((200, 3))
    outcomes = np.sign(np.column_stack([points[:, :2], rng.random(200)]) - 0.5).astype(np.int8)
    outcomes[::4, 0] = 0
    rows = Rows(3, points, outcomes, np.ones(200, int))
    model, held_out = pair_forests.fit(rows, folds, np.arange(200), 0)
    right = (held_out * outcomes > 0).sum(0) / np.count_nonzero(outcomes, axis=0)
    assert right[:2].min() > 0.9 and right[2] < 0.62
    assert np.sign(model.logits(np.array([[0.9, 0.1, 0.5]]))[0, :2]).tolist() == [1, -1]


def test_extra_parts_are_stored(monkeypatch):
    monkeypatch.setattr(pair_forests, "_FEWEST_ROWS", 10)
    monkeypatch.setattr(blend, "clearly_better", lambda *_: True)
    monkeypatch.setattr(blend, "sway", lambda weights, _: np.ones(len(weights)))
    X, Y = utility_rankings(60, 2, 3)
    ranker = posetra.LabelRanker().fit(X, Y)
    assert {"weight_additive", "weight_pair_forests"} <= set(ranker.summary_)
    posetra.Store("s").save("model", ranker)
    assert_same(posetra.Store("s").load("model").predict_partial(X), ranker.predict_partial(X))


def test_by_majority_no_neighbour_is_likelier_to_win_and_no_ranking_is_worse():
    shares = np.random.default_rng(0).random((200, 6))
    summed = PairEvidence.of_shares(4, shares, np.ones(1), 1)
    settled = replace(summed, by_majority=True)
    chance = square(shares, 1 - shares, 4)
    order = settled.ranks().argsort(1)
    assert (chance[np.arange(200)[:, None], order[:, :-1], order[:, 1:]] >= 0.5).all()
    gain = (chance * (1.0 * order_of(settled.ranks()) - order_of(summed.ranks()))).sum((1, 2))
    assert gain.min() >= 0 and gain.max() > 0


@pytest.mark.parametrize(("missing", "grouped"), [(0, False), (0.5, False), (0, True)])
def test_many_labels_are_learned_with_an_honest_estimate(monkeypatch, missing, grouped):
    monkeypatch.setattr(many_labels, "ABOVE", 8)
    monkeypatch.setattr(trees, "_MOST_TARGETS", 8)
    monkeypatch.setattr(trees.Growth, "usual", lambda _: trees.Growth(20, 2))
    X, Y = utility_rankings(400, 3, 34, noise=0.3)
    seen = np.where(np.random.default_rng(0).random((100, 34)) < missing, np.nan, Y[:100])
    groups = np.arange(100) // 2 if grouped else None
    ranker = posetra.LabelRanker().fit(X[:100], seen, groups=groups)
    assert "weight_guided_forest" not in ranker.summary_ and ranker.score(X[100:], Y[100:]) > 0.5
    posetra.Store("s").save("model", ranker)
    stated = posetra.Store("s").load("model").predict_partial(X[100:])["comparisons"]
    query, better, worse = (column.cast("int64").to_numpy() for column in stated.columns)
    error = (Y[100 + query, better - 1] > Y[100 + query, worse - 1]).mean()
    assert error == pytest.approx(ranker.summary_["estimated_error_rate"], abs=0.02)


def test_own_classifiers_learn_each_pair_from_its_rows_and_weights():
    rows = replace(make_rows(), weights=np.arange(80) % 3 + 1)
    for estimator in (LogisticRegression(), make_pipeline(LogisticRegression())):
        learner = classifiers.fit(rows, Settings(estimator=estimator), None).learner
        for pair, outcomes in enumerate(rows.outcomes.T):
            model = LogisticRegression().fit(
                rows.points, outcomes > 0, rows.weights * abs(outcomes)
            )
            assert learner.evidence(rows.points).share[:, pair] == pytest.approx(
                model.predict_proba(rows.points)[:, 1], abs=1e-3
            )


@pytest.mark.parametrize("estimator", [RidgeClassifier(), ExtraTreeClassifier()])
def test_own_classifiers_need_no_probabilities_and_are_seeded(estimator):
    rows = make_rows()
    fits = [classifiers.fit(rows, Settings(estimator=estimator), None).learner for _ in range(2)]
    first, second = (learner.evidence(rows.points + 0.1).share for learner in fits)
    assert np.array_equal(first, second) and estimator.random_state is None
    assert (np.sign(fits[0].evidence(rows.points).share - 0.5) * rows.outcomes).mean() > 0.2


@pytest.mark.parametrize("estimator", [KernelRidge(), LogisticRegression, "svm"])
def test_what_is_no_classifier_is_refused(estimator):
    with pytest.raises(posetra.PosetraError, match="no scikit-learn classifier"):
        classifiers.fit(make_rows(), Settings(estimator=estimator), None)


def test_overlapping_jobs_give_blas_its_threads_back():
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    with threadpool_limits(2, "blas"):
        before, first, second = threads(), single_blas(), single_blas()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in threads()
        second.__exit__(None, None, None)
        assert threads() == before
