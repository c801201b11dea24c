"""``information``: Amari's split of the dependence among items, or with an outcome, by order."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from posetra import limits
from posetra.errors import InputError, LimitError, counted, excerpt
from posetra.itemsets.common import with_names
from posetra.itemsets.information import held_out
from posetra.itemsets.information.models import Conditional, Inverse, Joint, Model
from posetra.itemsets.information.significance import Step
from posetra.itemsets.information.states import (
    Census,
    States,
    choose_items,
    outcome_of,
    rows_that_know,
)
from posetra.itemsets.information.terms import Terms
from posetra.numerics.arrays import Counts, Floats, Ids
from posetra.numerics.blas import single_blas
from posetra.numerics.pvalues import LN_10
from posetra.options.information import InformationOptions
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.tables.columns import floats
from posetra.tables.origin import Notice
from posetra.tables.result import summary_table
from posetra.tables.spark import SparkTransactions
from posetra.tables.transactions import Transactions

_TUNED_ABOVE = 200_000
"""Baskets."""

_MOST_TUNED_CELLS = 1 << 21
_Z_95 = 1.959964
_UNDETERMINED = 10.0
"""A θ with a larger standard error is on its way to infinity, or has no rows to fix it."""


@dataclass(frozen=True)
class Problem:
    """The models from the baseline up, and the way from counted cells to their table."""

    terms: Terms
    """Those of the largest model."""
    models: list[Model]
    shape: tuple[int, ...]
    places: Ids
    """Each counted cell's place in the flattened table, or its size if it has no outcome."""

    def table(self, counts: Counts) -> Floats:
        """The table of these counts of the cells."""
        size = math.prod(self.shape)
        return np.bincount(self.places, counts, size + 1)[:size].reshape(self.shape)


def split_by_order(
    log: Transactions,
    names: Sequence[str],
    target: str | None,
    options: InformationOptions,
    is_gap: Callable[[str], bool],
) -> Result:
    """Fit the models of each size to the named items, or the commonest.

    ``is_gap`` says which values of the ``target`` stand for no outcome.
    """
    max_size, counts = int(options.max_size), options.counts
    parameters = {"items": list(names), "target": target} | options.parameters()
    log = log.as_sets()
    ids = choose_items(log, names)
    log = rows_that_know(log, ids)
    attribute = None if target is None else log.find_attribute(target)
    outcome = None if attribute is None else outcome_of(log, attribute, is_gap)
    classes = None if outcome is None else outcome.classes
    _check_size(len(ids), max_size, classes)
    customer = None if log.customer is None else log.find_attribute(log.customer)
    census = Census(log.renumbering(ids), target=attribute, classes=classes, customer=customer)
    large = log.total > _TUNED_ABOVE and census.cells <= _MOST_TUNED_CELLS
    tuned = counts == "tiles" or (
        counts == "auto" and (large or isinstance(log, SparkTransactions))
    )
    states = census.by_tiles(log) if tuned else census.by_sql(log)

    problem = _problem(states, len(ids), min(max_size, len(ids)), classes)
    table, items = problem.table(states.counts), log.items["name"].take(ids).to_pylist()
    with single_blas():
        thetas: list[Floats] = []
        for model in problem.models:
            thetas.append(model.fit(table, thetas[-1] if thetas else np.zeros(0)).theta)
        levels = _levels(problem, table, thetas, states, np.random.default_rng(options.seed))
        terms = _terms(problem, thetas[-1], table, items, classes)

    entropy, total = levels["entropy"].to_pylist(), int(table.sum())
    summary = summary_table(
        transactions=total,
        items=len(ids),
        all_items=log.items.num_rows,
        item_names=items,
        states=int(np.count_nonzero(table.reshape(-1, table.shape[-1]).sum(0))),
        target=None if attribute is None else log.attributes[attribute],
        reference=None if classes is None else classes[0].as_py(),
        max_size=problem.terms.max_size,
        information=entropy[0] - entropy[-1],
        folds_by=log.customer,
        counts="tiles" if tuned else "sql",
    )
    notices = (outcome.notices(log.total - total, log.origin) if outcome else []) + _notices(
        log, ids, terms
    )
    tables = {"levels": levels, "terms": with_names(terms, log), "summary": summary}
    return Result("information", tables, parameters, log.origin.noting(*notices))


def _check_size(items: int, max_size: int, classes: pa.Array | None) -> None:
    if items < (2 if classes is None else 1):
        raise InputError(
            f"With {counted(items, 'item')} there is no dependence to split. Name two items or "
            "more that some baskets hold and others lack."
        )
    copies = 1 if classes is None else len(classes) - 1
    needed = np.cumsum([copies * math.comb(items, size) for size in range(items + 1)])
    if (parameters := needed[min(max_size, items)]) > limits.MIXED_ELEMENTS:
        largest = int(np.count_nonzero(needed <= limits.MIXED_ELEMENTS)) - 1
        raise LimitError(
            f"{items} items up to size {max_size} need {parameters:,} parameters, and the limit is "
            f"{limits.MIXED_ELEMENTS:,}. Give {flag('max_size', largest)}, or name fewer items.",
            Remedy(max_size=largest),
        )


def _problem(states: States, items: int, max_size: int, classes: pa.Array | None) -> Problem:
    terms = [Terms(items, size) for size in range(max_size + 1)]
    if classes is None:
        return Problem(terms[-1], [Joint(own) for own in terms[1:]], (1 << items,), states.state)
    labelled = states.outcome < len(classes)
    seen = np.unique(states.state[labelled])
    places = states.outcome * len(seen) + np.where(labelled, seen.searchsorted(states.state), 0)
    models: list[Model] = [Conditional(own, seen, len(classes)) for own in terms]
    return Problem(terms[-1], models, (len(classes), len(seen)), places)


def _levels(
    problem: Problem, table: Floats, thetas: list[Floats], states: States, rng: np.random.Generator
) -> pa.Table:
    """A row for each model. The last is the data themselves, whose size is that of all items."""
    models, terms = problem.models, problem.terms
    sizes = list(range(models[0].baseline, terms.max_size + 1))
    fitted = list(zip(models, thetas, strict=True))[: terms.items - sizes[0]]
    losses = [model.at(theta).loss(table) for model, theta in fitted]
    steps = [Step(smaller, larger) for smaller, larger in itertools.pairwise(models)]
    with_rest = terms.max_size < terms.items
    if with_rest:
        sizes.append(terms.items)
        steps.append(Step(models[-1], None))
    # Each fit stops just short of its optimum, which must not make a step negative.
    least = models[0].least_loss(table)
    loss = np.maximum(np.minimum.accumulate([*losses, least]), least)
    g = 2 * (loss[:-1] - loss[1:])
    g[g < 1e-6] = 0.0
    folds = map(problem.table, held_out.deal(states, rng))
    gain = -np.diff(held_out.held_out_losses(models, table, folds, with_rest=with_rest))
    verdicts = [step.judge(table, thetas[at], g[at], rng) for at, step in enumerate(steps)]
    columns = {
        "size": sizes,
        "entropy": loss / table.sum() + 0.0,
        "kl": np.append(0.0, g / 2 / table.sum()),
        "share": np.append(0.0, g / (g.sum() or 1.0)),
        "g": floats(np.append(np.nan, g)),
        "log10_p": [None, *(verdict.log_p / LN_10 for verdict in verdicts)],
        "held_out_gain": floats(np.append(np.nan, gain)),
        "simulations": [None, *(verdict.simulations for verdict in verdicts)],
    }
    return pa.table(columns)


def _terms(
    problem: Problem, theta: Floats, table: Floats, items: list[str], classes: pa.Array | None
) -> pa.Table:
    """The largest model's θ with their 95% intervals: by size, and then the clearest first."""
    model, masks = problem.models[-1], problem.terms.masks
    error = np.sqrt(Inverse(model.curvature(model.expected(model.at(theta), table))).diagonal())
    theta = np.where(error < _UNDETERMINED, theta, np.nan)
    masks = masks[1:] if classes is None else np.repeat(masks, len(classes) - 1)
    held = [sorted(name for bit, name in enumerate(items) if mask >> bit & 1) for mask in masks]
    columns: dict[str, Any] = {"items": pa.array(held, pa.list_(pa.string())), "size": model.sizes}
    if classes is not None:
        columns["outcome"] = classes[1:].to_pylist() * len(problem.terms)
    columns |= {
        "count": model.margins(table).round().astype(np.int64),
        "theta": floats(theta),
        "theta_lower": floats(theta - _Z_95 * error),
        "theta_upper": floats(theta + _Z_95 * error),
    }
    clarity = np.nan_to_num(np.abs(theta) / error, nan=-1.0).round(6)
    return pa.table(columns).take(np.lexsort((-clarity, model.sizes)))


def _notices(log: Transactions, ids: Ids, terms: pa.Table) -> list[Notice]:
    notices = []
    sources = log.items["source"].take(ids).drop_null().to_pylist()
    if shared := [source for source in sources if sources.count(source) > 1]:
        text = (
            f"Several items are values of the column {excerpt(shared[0])}. They exclude each "
            "other, which counts as a link. Name one value of each column to leave that out."
        )
        notices.append(Notice("exclusive_items", text))
    if unknown := terms["theta"].null_count:
        text = (
            f"θ is null for {unknown:,} of the {terms.num_rows:,} terms, because some combination "
            "of their items never occurs. The levels are not affected."
        )
        notices.append(Notice("empty_margins", text))
    if log.customer is not None:
        text = (
            f"held_out_gain holds out whole values of {excerpt(log.customer)}. The p-values and "
            "intervals still take baskets as independent, so where they disagree, trust the gain."
        )
        notices.append(Notice("customers_repeat", text))
    return notices
