"""The questions that a model learns its formula from, in two halves that can test each other."""

from dataclasses import replace

import numpy as np

from posetra.itemsets.suggest.catalogue import Catalogue
from posetra.itemsets.suggest.chances import Formula
from posetra.itemsets.suggest.examples import CANDIDATES, Examples, examples_of
from posetra.itemsets.suggest.habits import Carts
from posetra.itemsets.suggest.holdout import Questions, repeated
from posetra.itemsets.suggest.terms import SITUATIONS, can_matter, term_names
from posetra.itemsets.suggest.weights import calibrate, fit_weights, usual_weights
from posetra.numerics.arrays import Floats
from posetra.runtime import resources

_QUESTIONS = 12_000
_BYTES_PER_QUESTION = 2 * CANDIDATES * 25 * 4
_ENOUGH_BASKETS = 2_000
"""With fewer baskets set aside than this, further splits add to them."""
_EMPTY_SHARE = 0.08
"""The share of the questions that are asked with an empty cart."""


class Lessons:
    """The examples from the splits so far. A half is the even or the odd baskets set aside.

    Each question is asked of a stranger, and again with the customer's history if there is one.
    """

    def __init__(self) -> None:
        self.most = min(_QUESTIONS, max(resources().working_bytes // 6 // _BYTES_PER_QUESTION, 500))
        """About how many questions are wanted."""
        self._enough = min(_ENOUGH_BASKETS, self.most // 2)
        self._customers: tuple[list[Examples], ...] = ([], [])
        self._strangers: tuple[list[Examples], ...] = ([], [])
        self._baskets = self._questions = 0

    @property
    def are_enough(self) -> bool:
        """Whether another split would add little."""
        return self._baskets >= self._enough

    def add(self, aside: Carts, catalogue: Catalogue, seed: int) -> None:
        """Hide items in these baskets, which the catalogue has not counted."""
        rng = np.random.default_rng([seed, 2])
        wanted = self.most if len(aside) >= self._enough else self.most // 2
        questions = Questions.of(aside, repeated(np.arange(len(aside)), wanted), rng)
        questions = questions.emptied(rng.random(len(questions)) < _EMPTY_SHARE)
        for half in (0, 1):
            asked = questions.take(np.flatnonzero(questions.basket % 2 == half))
            known = asked.take(np.flatnonzero(asked.carts.known))
            self._customers[half].extend(examples_of(known, catalogue, seed))
            # A stranger has far fewer weights, so fewer questions will do beside the others.
            step = 2 if len(known) > _ENOUGH_BASKETS else 1
            strangers = asked.take(np.arange(0, len(asked), step)).of_strangers()
            self._strangers[half].extend(examples_of(strangers, catalogue, seed))
        self._baskets += len(aside)
        self._questions += len(questions)

    def formulas(self, catalogue: Catalogue, unseen_share: float) -> list[Formula]:
        """The formula from each half."""
        usual, repeats = usual_weights(catalogue), self._questions / self._baskets
        strangers: list[Floats] = []
        customers: list[Floats] = []
        for half in (0, 1):
            starts = (strangers[0], customers[0]) if half else (None, None)
            strangers.append(fit_weights(self._strangers[half], usual, starts[0], repeats))
            # Where a log shows little of its customers, their weights stay those of strangers.
            alike = np.hstack([strangers[half], np.zeros_like(usual), np.zeros_like(usual)])
            customers.append(fit_weights(self._customers[half], alike, starts[1], repeats))
        factors, dampings = zip(
            calibrate(list(zip(self._strangers, strangers[::-1], strict=True)), repeats),
            calibrate(list(zip(self._customers, customers[::-1], strict=True)), repeats),
            strict=True,
        )

        matter = [[can_matter(s, *name) for name in term_names(catalogue)] for s in SITUATIONS]

        def formula(half: int) -> Formula:
            new, added, often = np.hsplit(factors[1] * customers[half], 3)
            weights = np.stack([factors[0] * strangers[half], new, new + added, often])
            weights = (weights * np.array(matter)[:, None]).astype(np.float32)
            return Formula(weights, dampings[0], dampings[1], unseen_share)

        return [formula(0), formula(1)]


def mean_formula(first: Formula, second: Formula) -> Formula:
    """What the two halves give together. They differ only in their weights."""
    return replace(first, weights=(first.weights + second.weights) / 2)
