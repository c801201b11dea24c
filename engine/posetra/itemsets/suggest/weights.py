"""The weights of the terms, by Newton's method on the likelihood of the hidden items.

The chance of an item is the softmax of the scores over the items that are not in the cart. Fitted
on baskets that the counts have not seen, those chances are calibrated.
"""

import functools
from collections.abc import Sequence

import numpy as np

from posetra.itemsets.suggest.catalogue import Catalogue
from posetra.itemsets.suggest.examples import Examples
from posetra.itemsets.suggest.terms import CONTEXT, TIMES, term_names
from posetra.numerics.arrays import Floats
from posetra.runtime import parallel
from posetra.tables.levels import ITEM_LEVEL

_USUAL = {
    "popularity": 1.0,
    "habit": 0.7,
    "all_baskets_strong": 0.5,
    "small_baskets_strong": 0.5,
    "beyond_habit": 0.5,
}
"""What the weights are drawn towards, which decides them where a log is small."""
_RIDGES = (3.0, 30.0, 3.0, 30.0, 300.0)
"""The pull on each part of the context. It is strongest where that has the largest values."""
_MOST_STEPS = 30
_FACTOR_STEPS, _DAMPING_STEPS = 128, 8
"""The points for each unit of the grid on which ``calibrate`` searches."""


def usual_weights(catalogue: Catalogue) -> Floats:
    """(``CONTEXT``, terms): the weights before any question is seen."""
    weights = np.zeros((len(CONTEXT), len(term_names(catalogue))))
    weights[0] = [_USUAL.get(n, 0) * (at == ITEM_LEVEL) for at, n in term_names(catalogue)]
    return weights


def fit_weights(
    examples: Sequence[Examples], usual: Floats, start: Floats | None, repeats: float
) -> Floats:
    """(``CONTEXT``, terms): the weights that maximise the likelihood, less a ridge about ``usual``.

    For customers, each term has three columns: for a new item, what is added for a bought one, and
    ``often``. ``repeats`` is the number of questions from each basket.
    """
    ridge = np.repeat(_RIDGES, usual.shape[1]) * repeats**0.5

    def penalised(weights: Floats) -> tuple[float, Floats, Floats]:
        away = (weights - usual).ravel()
        loss, gradient, hessian = away @ (ridge * away) / 2, ridge * away, np.diag(ridge)
        for part in parallel(lambda block: _derivatives(block, weights), examples):
            loss, gradient, hessian = loss + part[0], gradient + part[1], hessian + part[2]
        return float(loss), gradient, hessian

    weights = usual if start is None else start
    loss, gradient, hessian = penalised(weights)
    length = 1.0
    for _ in range(_MOST_STEPS):
        step = np.linalg.solve(hessian, gradient)
        trial = weights - length * step.reshape(usual.shape)
        if step @ gradient < 1:  # What is left to gain is far below the noise.
            return trial
        if (found := penalised(trial))[0] < loss:
            weights, (loss, gradient, hessian), length = trial, found, min(2 * length, 1)
        else:
            length /= 3
    return weights


def calibrate(
    tests: Sequence[tuple[Sequence[Examples], Floats]], repeats: float
) -> tuple[float, float]:
    """The factor on the scores, and the damping, under which the hidden items are likeliest.

    Each test is some examples, with weights that were fitted without them. Penalties keep the
    factor near 1 and the damping near 0 where there are few.
    """
    scored = [(_scores(b, w)[1], b.log_weights) for blocks, w in tests for b in blocks]
    if not scored:
        return 1.0, 0.0
    scores = np.concatenate([part for part, _ in scored])
    stands_for = np.exp(np.concatenate([part for _, part in scored]))
    scores[stands_for == 0] = -1e3
    scores -= scores.max(1, keepdims=True)

    @functools.lru_cache(maxsize=3)
    def softmax(factor: float) -> Floats:
        odds: Floats = np.exp((factor * scores).clip(-60))
        odds /= np.einsum("qc,qc->q", odds, stands_for)[:, None]
        return odds

    @functools.cache
    def loss(steps: tuple[int, int]) -> float:
        factor, damping = steps[0] / _FACTOR_STEPS, steps[1] / _DAMPING_STEPS
        if factor < 0.25 or damping < 0:
            return np.inf
        odds = softmax(factor) / (1 + damping * softmax(factor))
        surprises = np.log(np.einsum("qc,qc->q", odds, stands_for) / odds[:, 0])
        penalty = 10 * (factor - 1) ** 2 + damping**2 / 16
        return float(surprises.sum(dtype=np.float64) / repeats + penalty)

    # A walk downhill on a grid, in ever shorter strides. SciPy's optimisers take 45 MB to import.
    best = _FACTOR_STEPS, 0
    for stride in (8, 4, 2, 1):
        moves = [(a * stride, b * stride) for a in (0, 1, -1) for b in (0, 1, -1)]
        while (lowest := min(((best[0] + a, best[1] + b) for a, b in moves), key=loss)) != best:
            best = lowest
    return best[0] / _FACTOR_STEPS, best[1] / _DAMPING_STEPS


def _scores(block: Examples, weights: Floats) -> tuple[Floats, Floats]:
    """The candidates' terms in the columns of ``weights``, and their scores."""
    terms = block.terms
    if weights.shape[1] > terms.shape[2]:
        times = terms[:, :, [TIMES]]
        terms = np.concatenate([terms, terms * (times > 0), terms * times], axis=2)
    return terms, (terms @ (block.context @ weights).astype(np.float32)[:, :, None])[:, :, 0]


def _derivatives(block: Examples, weights: Floats) -> tuple[float, Floats, Floats]:
    """The negative log-likelihood of a block, with its gradient and Hessian by the flat weights."""
    (terms, scores), context = _scores(block, weights), block.context
    scores += block.log_weights
    scores -= scores.max(1, keepdims=True)
    chances = np.exp(scores.clip(-40))  # Smaller numbers would make the products slow.
    total = chances.sum(1, keepdims=True)
    chances /= total
    centred = terms - chances[:, None] @ terms
    gradient = -context.T @ centred[:, 0]
    centred *= np.sqrt(chances)[:, :, None]
    covariances = (centred.transpose(0, 2, 1) @ centred).reshape(len(block), -1)
    products = (context[:, :, None] * context[:, None]).reshape(len(block), -1)
    facts, count = weights.shape
    hessian = (products.T @ covariances).reshape(facts, facts, count, count).swapaxes(1, 2)
    loss = (np.log(total[:, 0]) - scores[:, 0]).sum(dtype=np.float64)
    return float(loss), gradient.ravel(), hessian.reshape(weights.size, -1)
