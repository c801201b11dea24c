"""The search for one column's neighbours: those that predict it with the others held fixed."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from posetra import limits
from posetra.itemsets.variables.models import EXTENTS, TREND, Gain, Known, Model, Regressions, Term
from posetra.numerics.arrays import Floats

_MOST_SWEEPS = 6
_MOST_SEEDS = 8
"""The strongest triples that may bring in a column which no pair does."""
_UNDERSTATED = 1.5
"""G is seldom more than this many times the score statistic."""
_KEPT_ROWS = 1 / 3
"""The share of a test's rows that it keeps, where further neighbours' gaps would take more."""


class _Offer(NamedTuple):
    """A larger model, with the evidence for it against the model that it adds to."""

    log_p: float
    model: Model
    adds_to: Model | None = None
    is_exact: bool = False


class Neighbours:
    """Adds terms to one column's regression, and drops columns from it, until neither helps.

    Args:
        kl: (columns, columns): the strength of each significant pair, and 0 for the others.
        log_level: The corrected level that a term must reach.
    """

    def __init__(
        self, regressions: Regressions, outcome: int, kl: Floats, log_level: float
    ) -> None:
        self._regressions, self._outcome, self._kl = regressions, outcome, kl
        self._log_level = log_level
        self.model: Model = {}
        self._drops: Counter[int] = Counter()
        self.is_full = False
        """Whether a term was passed over because the model had no room for it."""

    @property
    def columns(self) -> list[int]:
        """The neighbours so far."""
        return [term[0] for term in self.model if len(term) == 1]

    def search(self, candidates: Sequence[int], triples: Sequence[Term]) -> None:
        """Choose among these columns, and the rest of these triples, the clearest first."""
        related = [column for column in candidates if self._kl[self._outcome, column]]
        self._grow([(column,) for column in related])
        # No pair leads to a triple whose columns are unrelated on their own, so it is a seed.
        seeds = [term for term in triples if set(term).isdisjoint(related)]
        seen: list[Model] = []
        while self.model not in seen and len(seen) < _MOST_SWEEPS:
            seen.append(self.model)
            # A column that is unrelated on its own can matter only by way of a neighbour.
            closeness = self._kl[[self._outcome, *self.columns]].max(0)
            self._grow([(column,) for column in candidates if closeness[column]])
            self._grow([term for term in triples if set(term) <= set(self.columns)])
            self._prune()
            if self.model in seen:
                near = [term for term in triples if len(set(term) - set(self.columns)) == 1]
                unused = [term for term in seeds if term not in self.model]
                self._grow(list(dict.fromkeys(near[:_MOST_SEEDS] + unused[:_MOST_SEEDS])))
                self._prune()
        self._regressions.forget_rows()

    def evidence(self, term: Term) -> Gain:
        """The best test of a term, and of those that hold it, with the rest of the model fixed."""
        return min(self._tests(term), key=lambda gain: gain.log_p, default=Gain(0.0, 1.0, 0.0))

    def _tests(self, term: Term) -> Iterator[Gain]:
        """The term as the model has it. Then its other extents, up to one that is significant."""
        without = {own: extent for own, extent in self.model.items() if not set(term) <= set(own)}
        others = [model for model in self._ladder(without, term) if model != self.model]
        for model in [self.model, *others] if term in self.model else others:
            yield (gain := self._regressions.ratio(without, model, self._known(term)))
            if gain.log_p <= self._log_level:
                return

    def _grow(self, terms: Iterable[Term]) -> None:
        """Add the best of these terms, again and again.

        A term's evidence mostly falls as others are added. So only the leading offer is brought up
        to date: first by its score, then by its likelihood ratio. If it still leads, it is taken.
        All rows count here, so that the offers share one fit. ``_prune`` minds the gaps.
        """
        offers = {term: _Offer(-math.inf, {}) for term in terms if self._may_return(term)}
        while offers:
            term = min(offers, key=lambda term: offers[term].log_p)
            offer = offers.pop(term)
            if offer.adds_to is not self.model:
                offers.update(self._scored(term))
            elif not offer.is_exact:
                gain = self._regressions.ratio(self.model, offer.model, frozenset())
                if gain.log_p <= self._log_level:
                    offers[term] = offer._replace(log_p=gain.log_p, is_exact=True)
            else:
                self.model, offers[term] = offer.model, offer

    def _may_return(self, term: Term) -> bool:
        """A column that was dropped twice is on the edge, and would only go back and forth."""
        return all(self._drops[column] < 2 for column in term)

    def _scored(self, term: Term) -> dict[Term, _Offer]:
        """The term's best extent, if it may be significant."""
        ladder = self._ladder(self.model, term)
        scores = self._regressions.scores(self.model, ladder, frozenset()) if ladder else []
        offers = [
            _Offer(score.log_p, model, self.model)
            for score, model in zip(scores, ladder, strict=True)
            if score._replace(g=score.g * _UNDERSTATED).log_p <= self._log_level
        ]
        return {term: min(offers, key=lambda offer: offer.log_p)} if offers else {}

    def _prune(self) -> None:
        """Drop the weakest column that is not needed, again and again."""
        doubtful = self.columns
        while weak := self._too_weak(doubtful):
            weakest, *doubtful = weak
            self.model = {term: own for term, own in self.model.items() if weakest not in term}
            self._drops[weakest] += 1

    def _too_weak(self, columns: Sequence[int]) -> list[int]:
        """Those of these neighbours that miss the level, the weakest first."""
        log_p = {column: self.evidence((column,)).log_p for column in columns}
        weak = [column for column in columns if log_p[column] > self._log_level]
        return sorted(weak, key=lambda column: -log_p[column])

    def _ladder(self, model: Model, term: Term) -> list[Model]:
        """The model with each extent of the term that makes it larger."""
        ladder: list[Model] = []
        width = self._regressions.width(model)
        for extent in EXTENTS:
            parts = [*((column,) for column in term), term]
            larger = {**model, **{part: max(model.get(part, 0), extent) for part in parts}}
            wider = self._regressions.width(larger)
            if wider > limits.VARIABLE_TERMS:
                self.is_full |= len(term) == 1 and extent == TREND
            elif wider > width:
                ladder.append(larger)
                width = wider
        return ladder

    def _known(self, term: Term) -> Known:
        """The columns that a row must have to take part in the test of a term.

        Where a neighbour is missing, a related column stands in for it and seems needed. So rows
        must have the neighbours that could carry the term's own link. They must have the other
        related neighbours too, for as long as enough rows remain.
        """
        gappy = self._regressions.gappy
        known = gappy.intersection(term)
        closeness = self._kl[list(term)].max(0)
        related = [at for at in self.columns if at in gappy - known and closeness[at]]
        if not related:
            return known
        enough = _KEPT_ROWS * self._regressions.weights(known).sum()
        own = closeness[self._outcome]
        for place, column in enumerate(sorted(related, key=lambda at: -closeness[at])):
            could_carry = (
                place < 2 and min(closeness[column], self._kl[self._outcome, column]) > own
            )
            if could_carry or self._regressions.weights(known | {column}).sum() >= enough:
                known |= {column}
        return known
