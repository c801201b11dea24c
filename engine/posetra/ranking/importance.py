"""Permutation importance: the τ that is lost on held-out rows when one feature is shuffled."""

from typing import Any

import numpy as np
import pyarrow as pa

from posetra.errors import InputError
from posetra.numerics.arrays import Floats, Ids, blocks, renumbered
from posetra.ranking.baseline import Baseline
from posetra.ranking.caution import Caution
from posetra.ranking.evidence import order_of, stated_outcomes
from posetra.ranking.folds import deal, units_of
from posetra.ranking.measures import Agreement
from posetra.ranking.model import Model
from posetra.ranking.prediction import complete_ranks
from posetra.ranking.settings import Settings
from posetra.ranking.training import Training
from posetra.runtime import parallel, progress
from posetra.tables.queries import Queries
from posetra.tables.rankings import Rankings

_FOLDS = 5
_SHUFFLED_ROWS = 1_500
"""Predictions for each feature. Larger data are sampled, and smaller are shuffled repeatedly."""
_PREDICTIONS = 150_000
"""The most predictions for all the features together. Each feature still gets a hundred."""


def feature_importance(rankings: Rankings, settings: Settings) -> tuple[pa.Table, dict[str, Any]]:
    """The features by importance, with 95% intervals over the rows (``as_units``) or groups."""
    names = rankings.features.column_names
    units, rng = units_of(rankings), np.random.RandomState(settings.seed)
    folds, wanted = (
        deal(units, _FOLDS, rng),
        np.clip(_PREDICTIONS // len(names), 100, _SHUFFLED_ROWS),
    )
    judged = rng.permutation(np.flatnonzero(rankings.placings.decided()))
    if len(np.unique(units[judged])) < _FOLDS:
        raise InputError(
            f"Fewer than {_FOLDS} independent rows or groups compare any labels, so too little "
            "can be held out to judge the features. Give more data."
        )
    # Large data need one fit only. Groups need them all, since each fold has few of them.
    if rankings.groups is None:
        judged = judged[np.argsort(folds[judged], kind="stable")]
    judged = judged[:wanted]
    shuffles = min(wanted // len(judged), 10)

    def run(fold: int) -> tuple[Ids, Floats, str]:
        own = judged[folds[judged] == fold]
        training = Training(rankings.take(np.flatnonzero(folds != fold)), settings)
        model, test = training.model(Caution(beta=1), estimate=False), rankings.take(own)
        plain = Agreement.of(
            Baseline.of(training.rows).complete(), test.outcomes, test.weights
        ).taus
        repeated = test.take(np.tile(np.arange(len(own)), shuffles))
        donors = np.random.RandomState([settings.seed, fold]).randint(
            len(rankings), size=len(repeated)
        )
        taus = [_taus(model, test, test.features), plain]
        for at, name in enumerate(names):
            shuffled = repeated.features.set_column(at, name, rankings.features[name].take(donors))
            taus.append(_taus(model, repeated, shuffled).reshape(shuffles, -1).mean(0))
        return own, np.column_stack(taus), training.method

    parts, used = [], np.unique(folds[judged])
    with progress("Shuffling features", len(used)) as advance:
        for part in parallel(run, used):
            parts.append(part)
            advance(1)
    rows, taus = (np.concatenate([part[at] for part in parts]) for at in (0, 1))
    weights = rankings.weights[rows] / rankings.weights[rows].sum()
    mean, reach = _mean_and_reach(taus[:, :1] - taus[:, 2:], weights, units[rows])
    columns = {"feature": names, "importance": mean, "lower": mean - reach, "upper": mean + reach}
    facts = {
        "method": parts[0][2],
        "held_out_rows": len(rows),
        "tau": float(weights @ taus[:, 0]),
        "tau_without_features": float(weights @ taus[:, 1]),
    }
    return pa.table(columns).take(np.argsort(-mean, kind="stable")), facts


def _taus(model: Model, truth: Rankings, features: pa.Table) -> Floats:
    ranks = complete_ranks(model, Queries(features, len(truth)))
    return np.concatenate(
        [
            Agreement.of(
                stated_outcomes(order_of(ranks[rows])), truth.outcomes[rows], truth.weights[rows]
            ).taus
            for rows in blocks(len(ranks), (1 << 22) // ranks.shape[1] ** 2)
        ]
    )


def _mean_and_reach(values: Floats, weights: Floats, units: Ids) -> tuple[Floats, Floats]:
    """The columns' means under weights that sum to 1, and half the width of their t intervals."""
    from scipy.special import stdtrit

    mean, unit = weights @ values, renumbered(units)
    sums = np.zeros((unit.max() + 1, values.shape[1]))
    np.add.at(sums, unit, weights[:, None] * (values - mean))
    freedom = max(len(sums) - 1, 1)
    return mean, stdtrit(freedom, 0.975) * np.sqrt((sums**2).sum(0) * len(sums) / freedom)
