"""From a log to a model.

The baskets are split. The links and habits are counted on one part, and the weights of the terms
are fitted on questions from the other. Those questions form two halves, each of which is
backtested with the weights that the other gave. The model has the mean of the two halves' weights,
and the counts of the whole log.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from posetra.errors import InputError
from posetra.itemsets.suggest.backtest import FEW_BASKETS, Backtest, run_backtest
from posetra.itemsets.suggest.catalogue import Catalogue, count_catalogue
from posetra.itemsets.suggest.chances import FORMULA_FACTS
from posetra.itemsets.suggest.habits import Carts
from posetra.itemsets.suggest.history import History, Visits, read_history
from posetra.itemsets.suggest.holdout import Split, splits
from posetra.itemsets.suggest.lessons import Lessons, mean_formula
from posetra.itemsets.suggest.links import MOST_LINKED, most_linked
from posetra.itemsets.suggest.model import SuggestionModel, how_to_read
from posetra.numerics.arrays import Ids
from posetra.numerics.blas import single_blas
from posetra.remedies import flag
from posetra.runtime import progress, release_memory
from posetra.tables.columns import to_numpy
from posetra.tables.levels import Level, levels_of
from posetra.tables.origin import Notice, Origin
from posetra.tables.transactions import Transactions


def fit_model(data: Transactions, pick: int) -> SuggestionModel:
    """Fit and backtest. ``pick`` is the number of suggestions that the backtest counts."""
    data = data.as_sets()
    order = data.by_name[np.argsort(-data.item_counts[data.by_name], kind="stable")]
    order = order[data.item_counts[order] > 0]
    history, timeline = read_history(data, order)
    levels = tuple(_commonest_nodes(data, order))

    def count(history: History) -> Catalogue:
        release_memory()
        return count_catalogue(history, len(order), levels, timeline.span / 4)

    lessons, first = Lessons(), None
    for split, aside in _usable(splits(history, timeline), history, lessons.most):
        catalogue = count(split.counted)
        release_memory()
        carts = Carts.of(aside.baskets, aside.customers, split.counted)
        with single_blas(), progress("Hiding items"):
            lessons.add(carts, catalogue, split.seed)
        first = first or (split, catalogue, carts)
        if lessons.are_enough:
            break
    if first is None:
        raise InputError(
            f"{data.origin.name} has too few baskets of two or more items to learn from and to "
            f"test on. Give a longer log, and check that {flag('id')} names the order."
        )
    split, catalogue, carts = first
    with single_blas(), progress("Backtesting"):
        halves = lessons.formulas(catalogue, _unseen_share(carts, catalogue))
        del lessons
        release_memory()
        tested = run_backtest(carts, catalogue, halves, pick, data.customer is not None)
    del first, catalogue, carts  # They make room for the counts of the whole log.
    catalogue = count(history)
    release_memory()
    facts = {
        "transactions": data.total,
        "items": len(order),
        "linked_items": catalogue.linked,
        "customers": _count_customers(history),
        "customer": data.customer,
        "time": data.time,
        "half_life": catalogue.half_life,
        **{name: getattr(halves[0], name) for name in FORMULA_FACTS},
        "held_out": "random" if split.ages is None else "latest",
        "backtest_baskets": tested.baskets,
        "backtest_pick": pick,
        "beats_baselines": not tested.unbeaten,
        "not_beaten": ",".join(tested.unbeaten),
    }
    named = [column for column in ("name", "label") if column in data.items.column_names]
    return SuggestionModel(
        items=data.items.select(named).take(order),
        catalogue=catalogue,
        formula=mean_formula(*halves),
        history=lambda: (_of_customers(visits) for visits in history()),
        backtest=tested.methods,
        calibration=tested.calibration,
        facts=facts,
        reading=how_to_read(data),
        origin=data.origin.noting(*_notices(tested, catalogue, data.origin)),
    )


def _commonest_nodes(data: Transactions, order: Ids) -> Iterator[Level]:
    """The log's levels for the model's items, with as many nodes as can have links."""
    for level in levels_of(data.items):
        lines = level.totals(data.item_counts)
        kept = np.argsort(-lines, kind="stable")[: min(most_linked(), np.count_nonzero(lines))]
        if len(kept):
            yield level.with_nodes(kept).of_items(order)


def _usable(planned: list[Split], history: History, most: int) -> Iterator[tuple[Split, Visits]]:
    """The splits that leave baskets on both sides, each with those that it sets aside.

    Where none of those planned does, random ones are tried.
    """
    for candidates in (planned, [Split(history, seed=seed) for seed in range(4, 12)]):
        found = False
        for split in candidates:
            aside = split.set_aside(most)
            if len(aside) and any((v.baskets.sizes > 1).any() for v in split.counted()):
                found = True
                yield split, aside
        if found:
            return


def _unseen_share(aside: Carts, catalogue: Catalogue) -> float:
    """The chance that a hidden item is in none of the counted baskets."""
    sizes = aside.baskets.sizes
    unseen = (catalogue.counts[aside.baskets.items] == 0) / np.repeat(sizes, sizes)
    return float(unseen.sum() / (len(aside) + 1))


def _of_customers(visits: Visits) -> Visits:
    return visits.take(np.flatnonzero(to_numpy(visits.customers.is_valid())))


def _count_customers(history: History) -> int:
    count, last = 0, pa.scalar(None, pa.string())
    for visits in history():
        if len(distinct := visits.customers.drop_null().unique()):
            count += len(distinct) - (distinct[0] == last)
            last = distinct[-1]
    return count


def _notices(tested: Backtest, catalogue: Catalogue, origin: Origin) -> Iterator[Notice]:
    if tested.unbeaten:
        rules = " or ".join(tested.unbeaten).replace("own", "the customer's own")
        yield Notice("no_better", f"In the backtest, the model does not clearly beat {rules}.")
    if tested.baskets < FEW_BASKETS:
        text = f"The backtest has only {origin.baskets(tested.baskets)}, so the chances are rough."
        yield Notice("few_baskets", text)
    if catalogue.linked < min(len(catalogue), MOST_LINKED):
        yield Notice(
            "fewer_links",
            f"Within this memory, only the {catalogue.linked:,} commonest items have links. "
            f"A higher {flag('memory_limit')} gives more of them links.",
        )
