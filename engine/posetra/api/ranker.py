"""``LabelRanker``: every ranking method, as a scikit-learn estimator."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from posetra.errors import InputError, PosetraError, listing
from posetra.ranking import prediction
from posetra.ranking.explanation import explain_ranker
from posetra.ranking.fitting import fit_ranker
from posetra.ranking.judging import Unseen, mean_measure, with_labels
from posetra.ranking.model import Model
from posetra.ranking.settings import Settings
from posetra.ranking.shortlist import wish_of, with_shortlist
from posetra.ranking.space import Space
from posetra.readers.rankings.arrays import as_matrix, rankings_from_arrays, with_row_values
from posetra.readers.rankings.features import read_queries
from posetra.readers.rankings.read import read_rankings
from posetra.readers.source import is_spark
from posetra.result import Result
from posetra.runtime import using
from posetra.tables.names import Columns
from posetra.tables.origin import Notice
from posetra.tables.queries import Queries
from posetra.tables.rankings import Rankings


class NotFitted(PosetraError, NotFittedError):  # type: ignore[misc]
    """The ranker was used before ``fit``."""


class LabelRanker(BaseEstimator):  # type: ignore[misc]
    """Predicts rankings of labels from features, and can leave out what it is unsure of.

    Args:
        method: ``auto``, ``lpc``, ``rpc``, ``lrt``, ``mallows``, ``plackett-luce`` or ``forest``.
        radius: LPC's neighbourhood, as a multiple of the mean distance between training rows.
            By default it is chosen by leave-one-out.
        k: The number of nearest rows instead. With ``radius``, ``k`` or ``metric``, auto is LPC.
        metric: ``euclidean``, ``manhattan`` or ``chebyshev``, on features scaled to [0, 1];
            ``tanimoto`` or ``cosine``; or a function of two rows that returns their distance.
        estimator: Instead of ``method``: a scikit-learn classifier, which learns each pair.
        beta: The caution, from 1 (none) to 0 (abstain always). By default 0.1465 under the
            pairwise rule, and 0.5 under dominance. ``auto`` lowers that where more than 10% of
            what it states on held-out rows would be wrong.
        max_error: Instead of ``beta``: the share of stated comparisons that may be wrong. It is an
            estimate for data like the training data, not a guarantee.
        rule: ``dominance`` (the default for LPC) or ``pairwise`` (for the other methods).
        pick: Also give each query a shortlist of this many labels, with the least expected loss.
        cover: Instead of ``pick``: the shortest lists that hold the best label in this share of
            queries.
        counts: How LPC counts neighbours: ``sql``, ``tiles`` or ``auto``.

    Attributes:
        labels_: The labels, in the order of the columns of ``Y`` and of ``predict``.
        summary_: What the fit chose, such as β and the radius, and its held-out error.
        notices_: What the user should know, such as why it abstains.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        radius: float | None = None,
        k: int | None = None,
        metric: str | Callable[..., float] = "euclidean",
        estimator: Any = None,
        beta: float | None = None,
        max_error: float | None = None,
        rule: str | None = None,
        pick: int | None = None,
        cover: float | None = None,
        counts: str = "auto",
        seed: int = 0,
        threads: int | None = None,
        memory_limit: int | str | None = None,
    ) -> None:
        self.method = method
        self.radius = radius
        self.k = k
        self.metric = metric
        self.estimator = estimator
        self.beta = beta
        self.max_error = max_error
        self.rule = rule
        self.pick = pick
        self.cover = cover
        self.counts = counts
        self.seed = seed
        self.threads = threads
        self.memory_limit = memory_limit

    def fit(
        self, X: Any, Y: Any = None, *, y: Any = None, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        """Learn from ``Rankings``, or from features ``X`` and positions ``Y`` (or ``y``).

        ``Y`` has a column for each label: 1 is the best, equal positions tie, and NaN is unranked.
        ``sample_weight`` says how many times each row occurred, and rows that share a value of
        ``groups`` are held out together. To learn from scores, give what ``read_rankings`` reads.
        """
        settings = Settings.among(vars(self))
        with using(self.threads, self.memory_limit):
            rankings = _rankings(X, _either(Y, y))
            if rankings.ids is None:
                names = _row_names(X, len(rankings))
                numbers = pa.array(np.arange(len(rankings)))
                rankings = replace(rankings, ids=numbers if names is None else names)
            rankings = with_row_values(rankings, sample_weight, groups)
            return self._adopt(fit_ranker(rankings, settings), rankings.labels, rankings)

    @classmethod
    def _from_model(cls, model: Model, labels: tuple[str, ...]) -> Self:
        ranker = cls(**model.settings.keywords())
        return ranker._adopt(model, labels, None)

    def _adopt(self, model: Model, labels: tuple[str, ...], rankings: Rankings | None) -> Self:
        self._model, self._rankings = model, rankings
        self.labels_ = labels
        self.summary_ = dict(model.summary)
        self.notices_ = model.origin.notices
        self.n_features_in_ = len(model.space.features)
        self.__dict__.pop("feature_names_in_", None)
        if not all(name.isdecimal() for name in model.space.numeric):
            self.feature_names_in_ = np.array(list(model.space.numeric), dtype=object)
        return self

    @property
    def _fitted(self) -> Model:
        if not hasattr(self, "_model"):
            raise NotFitted("This LabelRanker is not fitted. Call fit first.")
        return self._model

    def predict(self, X: Any, *, id: Columns = None) -> Any:
        """Complete rankings: an array of positions, with a column for each of ``labels_``.

        It has a row for each row of ``X``, or with ``id`` for each id. A Spark DataFrame gives one
        of ``query`` and a column for each label.
        """
        model = self._fitted
        if is_spark(X):
            from posetra.api.spark import spark_ranks

            return spark_ranks(model, X, id)
        with using(self.threads, self.memory_limit):
            ranks = prediction.complete_ranks(model, self._queries(X, id, merge=False))
        return np.ascontiguousarray(ranks[:, [model.labels.index(name) for name in self.labels_]])

    def predict_partial(
        self,
        X: Any,
        *,
        id: Columns = None,
        beta: float | None = None,
        complete: bool = False,
        pick: int | None = None,
        cover: float | None = None,
    ) -> Any:
        """Partial orders: a ``Result`` with ``orders``, ``scores``, ``comparisons`` and ``pairs``.

        A ranker with ``pick`` or ``cover`` puts the table ``shortlist`` first, and either keyword
        here asks it for another list. ``beta`` overrides the fitted caution. A query is named by
        the column ``id``, or else by a pandas frame's index. A Spark DataFrame gives a dictionary
        of lazy DataFrames.
        """
        model = self._fitted
        wish = wish_of(model, pick, cover)

        def predict(queries: Queries) -> Result:
            result = prediction.predict(model, queries, beta, complete)
            return result if wish is None else with_shortlist(result, model, queries, wish)

        if is_spark(X):
            from posetra.api.spark import on_spark

            return on_spark(model, X, id, predict)
        with using(self.threads, self.memory_limit):
            return predict(self._named_queries(X, id))

    def describe(self) -> Result:
        """The fit as a result, with the tables ``labels`` and ``summary``."""
        return self._fitted.describe()

    def explain(self, X: Any = None, *, id: Columns = None, query: object = None) -> Result:
        """Which features matter, and which training rows stand behind the queries ``X``.

        The table ``features`` has the τ that is lost on held-out rows when a feature is shuffled.
        With ``X``, ``rows`` has the weightiest training rows for each query, or for one ``query``.
        """
        model = self._fitted
        if self._rankings is None:
            raise InputError(
                "A stored model does not keep its training data, and an explanation refits on "
                "them. Give the training data instead."
            )
        with using(self.threads, self.memory_limit):
            queries = None if X is None else self._named_queries(X, id)
            return explain_ranker(self._rankings, model.settings, queries, query)

    def score(self, X: Any, Y: Any = None, sample_weight: Any = None, *, y: Any = None) -> float:
        """The mean Kendall τ of the complete rankings, over the pairs that the truth orders.

        It does not depend on the caution. ``posetra.scorer`` has measures that do.
        """
        return self._measure("tau", X, _either(Y, y), sample_weight)

    def _measure(
        self, measure: str, X: Any, Y: Any, sample_weight: Any, error_cost: float = 1.0
    ) -> float:
        model = self._fitted
        with using(self.threads, self.memory_limit):
            truth = with_labels(_rankings(X, Y), model.labels, self.labels_)
            if any(notice.code == "unknown_labels" for notice in truth.origin.notices):
                raise InputError(f"The ranker has the labels {listing(model.labels)}. Give those.")
            if sample_weight is not None:
                truth = replace(truth, weights=_weights(sample_weight, len(truth)))
            queries = self._queries(truth if Y is None else X, None, merge=False)
            return mean_measure(model, Unseen.of(truth, queries), measure, error_cost)

    def _queries(self, X: Any, id: Columns, merge: bool = True) -> Queries:
        model = self._fitted
        trained_id = model.id_columns if merge else ()
        return read_queries(as_matrix(X, "X"), model.space.numeric, id, trained_id)

    def _named_queries(self, X: Any, id: Columns) -> Queries:
        queries = self._queries(X, id)
        if queries.ids is not None or not _is_pandas(X):
            return queries
        if (names := _row_names(X, queries.rows)) is not None:
            return replace(queries, ids=names)
        text = "The frame's index repeats values or has gaps, so queries go by their row from 0."
        return replace(queries, origin=queries.origin.noting(Notice("index_unused", text)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags


def explain_rankings(rankings: Rankings, X: Any, *, query: object, **settings: Any) -> Result:
    """``LabelRanker(**settings).fit(rankings).explain(X)``, without the first fit."""
    numeric = Space.of(rankings.features, "euclidean").numeric
    queries = None if X is None else read_queries(X, numeric, None, rankings.id_columns)
    return explain_ranker(rankings, Settings(**settings), queries, query)


def _rankings(X: Any, Y: Any) -> Rankings:
    if Y is not None:
        return rankings_from_arrays(X, Y)
    if isinstance(X, np.ndarray):
        raise InputError("Y is missing. Give the positions, with a column for each label.")
    return read_rankings(X)


def _either(Y: Any, y: Any) -> Any:
    if Y is not None and y is not None:
        raise InputError("Y and y are two names for the positions. Give one of them.")
    return y if Y is None else Y


def _weights(given: Any, rows: int) -> Any:
    """``sample_weight`` for a score. Unlike the weights of a fit, these need not be whole."""
    weights = np.asarray(given)
    fits = weights.shape == (rows,) and weights.dtype.kind in "biuf"
    if not (fits and np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError(
            f"sample_weight needs a number of at least 0 for each of the {rows:,} rows, not all 0."
        )
    return weights.astype(np.float64)


def _is_pandas(X: Any) -> bool:
    return hasattr(getattr(X, "index", None), "is_unique")


def _row_names(X: Any, rows: int) -> pa.Array | None:
    """A pandas frame's index, if it tells the rows apart. Whole numbers stay numbers."""
    if not _is_pandas(X) or len(X) != rows or not X.index.is_unique:
        return None
    if X.index.nlevels > 1:
        return pa.array(["|".join(map(str, levels)) for levels in X.index])
    if X.index.hasnans:
        return None
    return pa.array(X.index.tolist() if X.index.dtype.kind == "i" else map(str, X.index))
