"""What rankers must not assume of scikit-learn and pandas."""

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import GridSearchCV

import posetra
from posetra import LabelRanker
from posetra._datasets.generators import utility_rankings
from posetra.ranking.learners import trees
from posetra.ranking.neighbourhoods import Rows
from posetra.tables.rankings import outcomes_of


def test_a_heavy_row_does_not_crowd_the_others_out_of_a_forest():
    X, Y = utility_rankings(500, 3, 4, noise=0.2)
    weights = np.where(np.arange(200) < 3, 5_000, 1)
    plain, weighted = (
        LabelRanker("forest", beta=1).fit(X[:200], Y[:200], sample_weight=w).score(X[200:], Y[200:])
        for w in (None, weights)
    )
    assert weighted > plain - 0.04
    rows = Rows(4, X[:200], outcomes_of(Y[:200] * 1.0), weights)
    drawn = trees.grow(rows, trees.Growth(trees=60, leaf=1), 0).drawn.mean(1)
    assert drawn.min() > 0.35 and drawn.max() < 0.9


def test_without_weights_a_forest_has_scikit_learns_trees():
    X, Y = utility_rankings(50, 3, 3)
    rows = Rows(3, X, outcomes_of(Y * 1.0), np.ones(50, int))
    ours = trees.grow(rows, trees.Growth(trees=5, leaf=2), seed=7).forest
    peer = ExtraTreesRegressor(5, min_samples_leaf=2, bootstrap=True, random_state=7)
    assert (ours.leaves(X) - ours.roots == peer.fit(X, rows.outcomes).apply(X)).all()


def test_rpc_needs_no_logistic_regression_of_scikit_learn(monkeypatch):
    monkeypatch.delattr(linear_model, "LogisticRegression")
    X, Y = utility_rankings(60, 2, 3, noise=0.1)
    assert LabelRanker("rpc", beta=1).fit(X, Y).score(X, Y) > 0.8


def test_a_search_with_several_metrics_passes_its_weights():
    X, Y = utility_rankings(60, 2, 3, noise=1)
    weights, split = np.arange(60) % 4 + 1, [(np.arange(40), np.arange(40, 60))]
    scoring = {"utility": posetra.scorer(), "tau": posetra.scorer("tau")}
    search = GridSearchCV(LabelRanker("rpc"), {"beta": [1]}, scoring=scoring, refit="tau", cv=split)
    search.fit(X, Y, sample_weight=weights)
    alone = LabelRanker("rpc", beta=1).fit(X[:40], Y[:40], sample_weight=weights[:40])
    by_weight = alone.score(X[40:], Y[40:], weights[40:])
    assert by_weight != alone.score(X[40:], Y[40:])
    if hasattr(search, "_check_scorers_accept_sample_weight"):  # Older searches score unweighted.
        assert search.best_score_ == pytest.approx(by_weight)


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
def test_a_frame_with_one_numbered_column_too_many_is_refused(container):
    X, Y = utility_rankings(30, 4, 3)
    ranker = LabelRanker("rpc", beta=1).fit(container(X[:, :3]), Y)
    with pytest.raises(posetra.PosetraError, match=r"It has 4 columns, .* these 3"):
        ranker.predict(pd.DataFrame(X))
    assert (ranker.predict(pd.DataFrame(X[:, :3])) == ranker.predict(X[:, :3])).all()


def test_features_named_by_years_are_still_found_among_other_columns():
    X, Y = utility_rankings(30, 2, 3)
    frame = pd.DataFrame(X, columns=[2020, 2021])
    ranker = LabelRanker("rpc", beta=1).fit(frame, Y)
    assert (ranker.predict(frame.assign(note="x").iloc[:, ::-1]) == ranker.predict(X)).all()
