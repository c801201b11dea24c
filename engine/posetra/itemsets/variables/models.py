"""The regressions of one column on terms of the others, and the test between two of them."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import chdtrc

from posetra import limits
from posetra.itemsets.regression.model import PRIOR_PRECISION, maximum_of
from posetra.itemsets.regression.multinomial import MultinomialRegression
from posetra.itemsets.variables.sample import Sample, contrasts
from posetra.numerics.arrays import Floats, Ids

TREND, BEND, FULL = EXTENTS = 1, 2, limits.VARIABLE_LEVELS
"""How much of a term a model has: so many contrasts of an ordered column, and all of any other."""

Term: TypeAlias = tuple[int, ...]
"""The predictors that it multiplies: one column for a pair, and two for a triple."""
Model: TypeAlias = Mapping[Term, int]
Known: TypeAlias = frozenset[int]
"""The columns that a row must have to be used. A gap in another predictor is a level of its own."""

_INTERCEPTS: Term = ()
_GAPS = -1
"""The term (_GAPS, column) is the effect of a gap in that column."""


class Gain(NamedTuple):
    """What a larger model adds to a smaller one."""

    g: float
    df: float
    rows: float
    direction: float = 0.0
    """The sign of the first new coefficient's score: between two ordered columns, their trend."""

    @property
    def log_p(self) -> float:
        """Past the range of floats, a value that still falls with G."""
        p = chdtrc(self.df, self.g)
        return math.log(p) if p > 0 else -745 - self.g / 2


class _Fitted(NamedTuple):
    objective: float
    ids: Ids
    coefficients: Floats


class Regressions:
    """All the models of one outcome. Each has the stratum, and is fitted once on any rows.

    A coefficient has an id, which it keeps in every model, so one fit can start from another.
    """

    def __init__(self, sample: Sample, outcome: int) -> None:
        self._columns, column = sample.columns, sample.columns[outcome]
        self._outcomes = np.append(column.outcomes, 0)[column.values]
        self._counts = sample.counts * column.known
        self._contrasts = contrasts(int(column.outcomes.max(initial=1)) + 1)
        self._side = min(self._contrasts.shape[1], len(column.features)), column.is_chain
        self._stratum = len(sample.columns) - 1
        self.gappy = sample.gappy
        self._layouts: dict[tuple[Term, int], Ids] = {}
        self._id_count = 0
        self._fits: dict[object, _Fitted] = {}
        self._scores: dict[object, Gain] = {}
        self._latest = _Fitted(0.0, np.zeros(0, dtype=np.int64), np.zeros(0))
        self._groups = lru_cache(maxsize=16)(self._grouped)

    def forget_rows(self) -> None:
        """Free what takes memory for each row. It is worked out again where it is needed."""
        self._groups.cache_clear()

    def weights(self, known: Known) -> Floats:
        """Each row's count, or 0 if it lacks the outcome or one of these columns."""
        return reduce(np.multiply, (self._columns[at].known for at in known), self._counts)

    def width(self, model: Model) -> int:
        """The number of coefficients of a model's terms."""
        return sum(self._layout(*term).shape[1] for term in model.items())

    def scores(self, smaller: Model, larger: Sequence[Model], known: Known) -> list[Gain]:
        """Score tests of nested larger models, the largest last. They take one Newton step in all.

        A coefficient that the rows say little about counts as a fraction of a degree of freedom:
        the share of its precision that is not the prior's.
        """
        keys = [(known, frozenset(smaller.items()), frozenset(own.items())) for own in larger]
        if not all(key in self._scores for key in keys):
            self._scores.update(zip(keys, self._new_scores(smaller, larger, known), strict=True))
        return [self._scores[key] for key in keys]

    def _new_scores(self, smaller: Model, larger: Sequence[Model], known: Known) -> list[Gain]:
        null = self._fitted(smaller, known)
        regression, ids = self._regression(larger[-1], known)
        gradient, information, *_ = regression.objective(self._taken(null, ids))[1]()
        rung = np.zeros(self._id_count, dtype=np.int64)
        for place, model in reversed(list(enumerate(larger, 1))):
            for term in model.items() - smaller.items():
                rung[self._layout(*term)[2]] = place
        rung[null.ids] = 0
        old, rungs = rung[ids] == 0, rung[ids]
        cross = information[old][:, ~old]
        slopes = np.linalg.solve(information[old][:, old], cross)
        information = information[~old][:, ~old] - cross.T @ slopes
        gradient = gradient[~old] - gradient[old] @ slopes
        gains = []
        for place in range(1, len(larger) + 1):
            new = rungs[~old] <= place
            covariance = np.linalg.inv(information[new][:, new])
            df = len(covariance) - PRIOR_PRECISION * covariance.trace()
            g = gradient[new] @ covariance @ gradient[new]
            direction = np.sign(gradient[new][0])
            gains.append(Gain(max(g, 0.0), max(df, 1.0), regression.counts.sum(), direction))
        return gains

    def ratio(self, smaller: Model, larger: Model, known: Known) -> Gain:
        """The likelihood ratio test. Unlike the score, it is not inflated by rare values."""
        score = self.scores(smaller, [larger], known)[0]
        low = self._fitted(smaller, known).objective
        g = 2 * (self._fitted(larger, known).objective - low)
        # As in a linear model, each fitted feature uses up a row.
        terms = {_INTERCEPTS: FULL, **larger}
        spent = sum(np.count_nonzero(self._layout(*term)[0] == 0) for term in terms.items())
        return score._replace(g=max(g, 0.0) * max(1 - int(spent) / max(score.rows, 1), 0))

    def _fitted(self, model: Model, known: Known) -> _Fitted:
        key = frozenset(model.items()), known
        if key not in self._fits:
            regression, ids = self._regression(model, known)
            starts = self._taken(self._latest, ids), np.zeros(len(ids))
            start = max(starts, key=lambda at: regression.objective(at)[0])
            found = maximum_of(regression.objective, start)
            self._fits[key] = _Fitted(found.objective, ids, found.parameters)
        self._latest = self._fits[key]
        return self._latest

    def _taken(self, fitted: _Fitted, ids: Ids) -> Floats:
        """A fit's values of these coefficients, and 0 for those that it lacks."""
        values = np.zeros(self._id_count)
        values[fitted.ids] = fitted.coefficients
        return values[ids]

    def _regression(self, model: Model, known: Known) -> tuple[MultinomialRegression, Ids]:
        """A model's regression, with one row for equal rows, and its coefficients' ids."""
        predictors = self._stratum, *(term[0] for term in model if len(term) == 1)
        group, example = self._groups(predictors)
        levels = len(self._contrasts)
        keys = self._outcomes * len(example) + group
        counts = np.bincount(keys, self.weights(known), levels * len(example)).reshape(levels, -1)
        if self.gappy:
            example, counts = example[counts.any(0)], counts.compress(counts.any(0), 1)
        values = {at: self._columns[at].values[example] for at in predictors}
        own = {at: self._columns[at].features.take(values[at], 1) for at in predictors}

        terms = {_INTERCEPTS: FULL, **model}
        features = [np.vstack([np.ones(len(example)), own[self._stratum]])]
        for first, *second in model:
            features.append(_products(own[first], own[second[0]]) if second else own[first])
        for at in sorted(self.gappy.intersection(predictors) - known):
            terms[_GAPS, at] = FULL
            features.append((values[at] == len(self._columns[at].outcomes))[None])
        layouts = [self._layout(*term) for term in terms.items()]
        acts_on, feature, ids = np.concatenate(layouts, axis=1)
        starts = np.cumsum([0, *map(len, features[:-1])])
        feature += starts.repeat([layout.shape[1] for layout in layouts])
        order = acts_on.argsort(kind="stable")
        matrix = np.concatenate(features).take(feature[order], 0)
        return MultinomialRegression(matrix, acts_on[order], self._contrasts, counts), ids[order]

    def _layout(self, term: Term, extent: int) -> Ids:
        """(3, coefficients): each one's contrast of the outcome, its feature, and its id."""
        if (term, extent) not in self._layouts:
            sides = [(self._contrasts.shape[1], False) if term == _INTERCEPTS else self._side]
            if term == _INTERCEPTS:
                sides.append((len(self._columns[self._stratum].outcomes), False))
            elif term[0] != _GAPS:
                sides += [
                    (len(self._columns[at].features), self._columns[at].is_chain) for at in term
                ]
            shape = [width for width, _ in sides]
            place = np.arange(math.prod(shape))
            layout = np.stack([*np.divmod(place, len(place) // shape[0]), self._id_count + place])
            for own in EXTENTS:
                part = tuple(slice(own if is_chain else None) for _, is_chain in sides)
                self._layouts[term, own] = layout[:, place.reshape(shape)[part].ravel()]
            self._id_count += len(place)
        return self._layouts[term, extent]

    def _grouped(self, predictors: tuple[int, ...]) -> tuple[Ids, Ids]:
        """Each row's number among the distinct rows of these columns, and one row of each."""
        rows = len(self._counts)
        if not predictors:
            return np.zeros(rows, dtype=np.int64), np.zeros(1, dtype=np.int64)
        (group, example), column = self._groups(predictors[:-1]), self._columns[predictors[-1]]
        if len(example) == rows:
            return group, example
        keys = group * (len(column.outcomes) + 1) + column.values
        if (slots := len(example) * (len(column.outcomes) + 1)) > 8 * rows:
            _, example, group = np.unique(keys, return_index=True, return_inverse=True)
            return group, example
        example = np.full(slots, -1)
        example[keys] = np.arange(rows)
        return (np.cumsum(example >= 0) - 1).take(keys), example[example >= 0]


def _products(first: Floats, second: Floats) -> Floats:
    products: Floats = (first[:, None] * second).reshape(len(first) * len(second), first.shape[1])
    return products
