"""How often the hidden item is among the suggestions, for the model and for two plain rules."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pyarrow as pa

from posetra.itemsets.suggest.catalogue import Catalogue
from posetra.itemsets.suggest.chances import Formula
from posetra.itemsets.suggest.habits import Carts
from posetra.itemsets.suggest.holdout import Questions, repeated
from posetra.itemsets.suggest.terms import Terms, cart_blocks
from posetra.numerics.arrays import Floats, Ids, Mask, owners
from posetra.runtime import parallel
from posetra.tables.levels import ITEM_LEVEL

METHODS = ("model", "popularity", "own frequency")

_BOUNDS = np.array([0, 0.01, 0.03, 0.1, 0.3, 0.6, 1])
"""The ranges of chances in the table ``calibration``."""
FEW_BASKETS = 100
_QUESTIONS = 6_000


@dataclass(frozen=True)
class Answers:
    """What the methods made of some questions."""

    ranks: Floats
    """(questions, ``METHODS``): the hidden item's place from 1, and ∞ if it was never bought."""
    chances: Floats
    """(questions, pick): the chances of the model's suggestions."""
    right: Mask
    """(questions, pick): whether a suggestion is the hidden item."""
    basket: Ids

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """Several blocks as one."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Backtest:
    """How the model did on baskets that it had not seen."""

    methods: pa.Table
    calibration: pa.Table
    unbeaten: list[str]
    baskets: int


def run_backtest(
    aside: Carts, catalogue: Catalogue, halves: list[Formula], pick: int, customers: bool
) -> Backtest:
    """Hide items in the baskets that are set aside.

    ``halves`` are the formulas from the even and from the odd baskets. Each is asked of the others.
    """
    questions, parts = _questions(aside), []
    for half, formula in enumerate(halves):
        asked = questions.take(np.flatnonzero(questions.basket % 2 != half))
        parts += _answer(asked, catalogue, formula, pick)
    answers, baskets = Answers.joined(parts), len(np.unique(questions.basket))
    ranks = answers.ranks if customers else answers.ranks[:, :-1]
    return Backtest(
        _backtest_table(ranks, answers.chances, pick),
        _calibration_table(answers.chances, answers.right),
        _unbeaten(ranks, answers.basket, pick),
        baskets,
    )


def _questions(aside: Carts) -> Questions:
    """An item hidden in baskets of three or more, or of two or more where those are few."""
    rng = np.random.default_rng(3)
    rows = np.flatnonzero(aside.baskets.sizes > 2)
    if len(rows) < min(FEW_BASKETS, len(aside) / 2):
        rows = np.arange(len(aside))
    rows = np.sort(rng.permutation(rows)[:_QUESTIONS])
    return Questions.of(aside, repeated(rows, _QUESTIONS), rng)


def _answer(
    questions: Questions, catalogue: Catalogue, formula: Formula, pick: int
) -> list[Answers]:
    """Ask each method the questions, a block at a time."""

    def block(rows: Ids) -> Answers:
        asked = questions.take(rows)
        terms, carts = Terms(asked.carts, catalogue), asked.carts.baskets
        scores, items, chances = formula.suggest(terms, pick)
        ranks = [_rank(scores, asked.hidden)]
        scores[:] = np.log(catalogue.shares[ITEM_LEVEL])  # Below 0, and so below any purchase.
        in_cart = owners(carts.sizes), carts.items
        scores[in_cart] = -np.inf
        ranks.append(_rank(scores, asked.hidden))
        scores[terms.habits.cart, terms.habits.item] = terms.habits.frequency * (
            1 + 1e-3 * catalogue.shares[ITEM_LEVEL][terms.habits.item]  # Popularity breaks ties.
        )
        scores[in_cart] = -np.inf
        ranks.append(_rank(scores, asked.hidden))
        seen = catalogue.counts[asked.hidden, None] > 0
        right = (items == asked.hidden[:, None]) & seen
        return Answers(np.where(seen, np.column_stack(ranks), np.inf), chances, right, asked.basket)

    if not len(questions):
        return []
    return list(parallel(block, cart_blocks(questions.carts, len(catalogue) + catalogue.linked)))


def _rank(scores: Floats, hidden: Ids) -> Floats:
    """The hidden item's place in each row. Of equal scores, the commoner item comes first."""
    places = [
        np.count_nonzero(row[:item] >= row[item]) + np.count_nonzero(row[item:] > row[item])
        for row, item in zip(scores, hidden.tolist(), strict=True)
    ]
    return np.array(places) + 1.0


def _backtest_table(ranks: Floats, chances: Floats, pick: int) -> pa.Table:
    """A row for each column of ``ranks``. ``chances`` are those of the model's suggestions."""
    methods, predicted = ranks.shape[1], chances.sum(1).mean()
    return pa.table(
        {
            "method": METHODS[:methods],
            "hit_rate": (ranks <= pick).mean(0),
            "mrr": (1 / ranks).mean(0),
            "predicted_hit_rate": [float(predicted)] + [None] * (methods - 1),
        }
    )


def _calibration_table(chances: Floats, right: Mask) -> pa.Table:
    """For each range of chances, their mean and the share of the suggestions that were right."""
    chances, right = chances[chances > 0], right[chances > 0]
    ranges = _BOUNDS[1:-1].searchsorted(chances)
    filled = np.unique(ranges)
    counts = np.bincount(ranges)[filled]
    return pa.table(
        {
            "lower": _BOUNDS[filled],
            "upper": _BOUNDS[filled + 1],
            "suggestions": counts,
            "chance": np.bincount(ranges, chances)[filled] / counts,
            "share": np.bincount(ranges, right)[filled] / counts,
        }
    )


def _unbeaten(ranks: Floats, baskets: Ids, pick: int) -> list[str]:
    """The plain rules that the model does not clearly beat.

    To beat one, it must hit no less often, and its mean reciprocal rank must be two standard errors
    higher. The baskets are the independent units.
    """
    hits = (ranks <= pick).sum(0)

    def is_beaten(rule: int) -> bool:
        gains = np.bincount(baskets, 1 / ranks[:, 0] - 1 / ranks[:, rule])
        return bool(hits[0] >= hits[rule] and gains.sum() > 2 * np.sqrt(gains @ gains))

    return [METHODS[rule] for rule in range(1, ranks.shape[1]) if not is_beaten(rule)]
