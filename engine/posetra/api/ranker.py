"""``LabelRanker``: the scikit-learn face of every method."""

from dataclasses import asdict
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from posetra.errors import InputError, PosetraError, listing
from posetra.order.arrays import Array
from posetra.ranking import prediction
from posetra.ranking.evidence import order_of, stated_outcomes
from posetra.ranking.measures import Agreement
from posetra.ranking.model import Model
from posetra.ranking.settings import Settings
from posetra.ranking.training import fit_model
from posetra.readers.rankings.arrays import as_matrix, rankings_from_arrays, with_row_values
from posetra.readers.rankings.features import read_queries
from posetra.readers.rankings.read import read_rankings
from posetra.readers.scan.sheet import Columns
from posetra.readers.scan.sources import is_spark
from posetra.runtime import using
from posetra.tables.queries import Queries
from posetra.tables.rankings import Rankings
from posetra.tables.result import Result


class NotFitted(PosetraError, NotFittedError):  # type: ignore[misc]
    """The ranker was used before ``fit``."""


class LabelRanker(BaseEstimator):  # type: ignore[misc]
    """Predicts rankings of labels from features, and can leave out what it is unsure of.

    Args:
        method: ``auto``, ``lpc``, ``rpc``, ``lrt``, ``mallows``, ``plackett-luce`` or ``forest``.
        radius: LPC's neighbourhood, as a multiple of the mean distance between training rows.
            By default it is chosen by leave-one-out.
        k: The number of nearest rows instead. With ``radius``, ``k`` or ``metric``, auto is LPC.
        metric: ``euclidean``, ``manhattan`` or ``chebyshev``, on features scaled to [0, 1].
        beta: The caution, from 1 (none) to 0 (abstain always). By default 0.1465 under the
            pairwise rule, and 0.5 under dominance.
        max_error: Instead of ``beta``: the share of stated comparisons that may be wrong. It is an
            estimate for data like the training data, not a guarantee.
        rule: ``dominance`` (the default for LPC) or ``pairwise`` (for the other methods).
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
        metric: str = "euclidean",
        beta: float | None = None,
        max_error: float | None = None,
        rule: str | None = None,
        counts: str = "auto",
        seed: int = 0,
        threads: int | None = None,
        memory_limit: int | str | None = None,
    ) -> None:
        self.method = method
        self.radius = radius
        self.k = k
        self.metric = metric
        self.beta = beta
        self.max_error = max_error
        self.rule = rule
        self.counts = counts
        self.seed = seed
        self.threads = threads
        self.memory_limit = memory_limit

    def fit(self, X: Any, Y: Any = None, *, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from ``Rankings``, or from features ``X`` and positions ``Y``.

        ``Y`` has a column for each label: 1 is the best, equal positions tie, and NaN is unranked.
        ``sample_weight`` says how many times each row occurred, and rows that share a value of
        ``groups`` are held out together.
        """
        options = {
            key: value for key, value in self.get_params().items() if key in vars(Settings())
        }
        settings = Settings(**options)
        with using(self.threads, self.memory_limit):
            rankings = with_row_values(_rankings(X, Y), sample_weight, groups)
            return self._adopt(fit_model(rankings, settings), rankings.labels)

    @classmethod
    def _from_model(cls, model: Model, labels: tuple[str, ...]) -> Self:
        return cls(**asdict(model.settings))._adopt(model, labels)

    def _adopt(self, model: Model, labels: tuple[str, ...]) -> Self:
        self._model = model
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
            return self._ranks(self._queries(X, id, merge=False), self.labels_)

    def predict_partial(
        self, X: Any, *, id: Columns = None, beta: float | None = None, complete: bool = False
    ) -> Any:
        """Partial orders: a ``Result`` with ``orders``, ``scores``, ``comparisons`` and ``pairs``.

        ``id`` names the column that identifies a query, and ``beta`` overrides the fitted caution.
        A Spark DataFrame gives a dictionary of four lazy DataFrames.
        """
        model = self._fitted
        if is_spark(X):
            from posetra.api.spark import spark_tables

            return spark_tables(model, X, id, beta, complete)
        with using(self.threads, self.memory_limit):
            return prediction.predict(model, self._queries(X, id), beta, complete)

    def describe(self) -> Result:
        """The fit as a result, with the tables ``labels`` and ``summary``."""
        return self._fitted.describe()

    def score(self, X: Any, Y: Any = None) -> float:
        """The mean Kendall τ of the complete rankings, over the pairs that the truth orders."""
        truth, known = _rankings(X, Y), self._fitted.labels
        labels = truth.labels
        if set(labels) != set(known):
            by_position = all(n.isdecimal() for n in labels) or all(n.isdecimal() for n in known)
            if not by_position or len(labels) != len(known):
                raise InputError(f"The ranker has the labels {listing(known)}. Give the same ones.")
            labels = self.labels_
        with using(self.threads, self.memory_limit):
            ranks = self._ranks(self._queries(truth if Y is None else X, None, merge=False), labels)
        return Agreement.of(stated_outcomes(order_of(ranks)), truth.outcomes, truth.weights).tau

    def _queries(self, X: Any, id: Columns, merge: bool = True) -> Queries:
        model = self._fitted
        trained_id = model.id_columns if merge else ()
        return read_queries(as_matrix(X, "X"), model.space.numeric, id, trained_id)

    def _ranks(self, queries: Queries, labels: tuple[str, ...]) -> Array:
        ranks = prediction.complete_ranks(self._fitted, queries)
        return np.ascontiguousarray(ranks[:, [self._fitted.labels.index(name) for name in labels]])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags


def _rankings(X: Any, Y: Any) -> Rankings:
    if Y is not None:
        return rankings_from_arrays(X, Y)
    if isinstance(X, np.ndarray):
        raise InputError("Y is missing. Give the positions, with a column for each label.")
    return read_rankings(X)
