"""From a model and some carts to the result of ``suggest``."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt, listing, suggestion
from posetra.itemsets.suggest.habits import Carts
from posetra.itemsets.suggest.model import SuggestionModel
from posetra.itemsets.suggest.reasons import reasons
from posetra.itemsets.suggest.tables import model_tables
from posetra.itemsets.suggest.terms import Terms, cart_blocks
from posetra.numerics.arrays import Ids, blocks
from posetra.numerics.blas import single_blas
from posetra.remedies import flag
from posetra.result import Result
from posetra.runtime import parallel, progress, resources
from posetra.tables.carts import NamedCarts
from posetra.tables.columns import lists, to_numpy, whole
from posetra.tables.origin import Notice
from posetra.tables.result import summary_table

_OTHER_REASONS = pa.array(["habit", "popularity"])
"""The words for the reasons -1 and -2."""


def suggest_for(model: SuggestionModel, wanted: NamedCarts, pick: int, *, weights: bool) -> Result:
    """The ``pick`` likeliest items for each cart. ``weights`` adds the model's own tables."""
    if not len(wanted):
        raise InputError(f"{flag('carts')} holds no cart. Give at least one, or leave it out.")
    ids = _item_ids(model, wanted.names)
    width = len(model.catalogue) + 4 * model.catalogue.linked
    parts: list[pa.Table] = []
    known = 0
    with single_blas(), progress("Suggesting", len(wanted)) as advance:
        # Only the histories of one part's customers are in memory at a time.
        for rows in blocks(len(wanted), resources().batch_values // 100):
            baskets = wanted.baskets.take(np.arange(rows.start, rows.stop)).renamed(ids).as_sets()
            carts = Carts.of(baskets, wanted.customers[rows], model.history)
            known += int(carts.known.sum())
            work = partial(_suggestions, model, pick, wanted.ids[rows], carts)
            parts += parallel(work, cart_blocks(carts, width))
            advance(len(carts))
    named = len(wanted) - wanted.customers.null_count
    origin = replace(model.origin, inputs=model.origin.inputs + wanted.inputs).noting(
        *_unknown_items(model, wanted.names.filter(ids < 0)),
        *_unknown_customers(named - known, len(wanted)),
    )
    tables = {
        "suggestions": pa.concat_tables(parts).combine_chunks(),
        "backtest": model.backtest,
        "calibration": model.calibration,
        **(model_tables(model) if weights else {}),
        "summary": summary_table(**model.facts, pick=pick, carts=len(wanted), personal=named > 0),
    }
    parameters: dict[str, object] = {"pick": pick}
    if len(wanted) == 1 and not named:  # A customer's cart must not reach a page.
        parameters["items"] = _readable(model, ids[ids >= 0])
    return Result("suggest", tables, parameters, origin)


def describe(model: SuggestionModel) -> Result:
    """The backtest and the weights, without any cart."""
    pick = model.facts["backtest_pick"]
    tables = {
        "backtest": model.backtest,
        "calibration": model.calibration,
        **model_tables(model),
        "summary": summary_table(**model.facts, pick=pick, carts=0, personal=False),
    }
    return Result("suggest", tables, {"pick": pick}, model.origin)


def _suggestions(
    model: SuggestionModel, pick: int, cart_ids: pa.Array, carts: Carts, rows: Ids
) -> pa.Table:
    terms = Terms(carts.take(rows), model.catalogue)
    _, items, chances = model.formula.suggest(terms, pick)
    cart, place = np.nonzero(chances > 0)
    items = items[cart, place]
    offsets, causes = reasons(terms, model.formula.weights, cart, items)

    def because(texts: pa.ChunkedArray) -> pa.ListArray:
        of_items = whole(texts.take(np.maximum(causes, 0)))
        others = _OTHER_REASONS.take(np.maximum(-causes - 1, 0))
        return lists(offsets, pc.if_else(causes >= 0, of_items, others))

    columns = {
        "cart": cart_ids.take(rows[cart]),
        "item": model.items["name"].take(items),
        "position": place + 1,
        "chance": chances[cart, place],
        "because": because(model.items["name"]),
    }
    if "label" in model.items.column_names:
        labels = model.items["label"]
        columns |= {"name": labels.take(items), "because_names": because(labels)}
    return pa.table(columns)


def _item_ids(model: SuggestionModel, names: pa.Array) -> Ids:
    """Each name's item, by its key or else by its readable name. -1 for an unknown one."""
    ids = pc.index_in(names, whole(model.items["name"]))
    if ids.null_count and "label" in model.items.column_names:
        called = model.items.filter(pc.is_in(model.items["label"], names.filter(ids.is_null())))
        for label, times in Counter(called["label"].to_pylist()).items():
            if times > 1:
                keys = listing(called.filter(pc.field("label") == label)["name"].to_pylist())
                raise InputError(
                    f"{times:,} items are called {excerpt(label)}. Give one of {keys}."
                )
        ids = pc.coalesce(ids, pc.index_in(names, whole(model.items["label"])))
    return to_numpy(ids.fill_null(-1))


def _readable(model: SuggestionModel, ids: Ids) -> list[str]:
    """These items' readable names, once each."""
    names = model.items["label" if "label" in model.items.column_names else "name"]
    return list(dict.fromkeys(names.take(ids).to_pylist()))


def _unknown_items(model: SuggestionModel, names: pa.Array) -> Iterator[Notice]:
    if len(names):
        examples = names[:3].to_pylist()
        known = model.items.columns[-1][: model.catalogue.linked].to_pylist()
        yield Notice(
            "items_unknown",
            f"Ignored {counted(len(names), 'item')} that the model has never seen: "
            f"{listing(examples)}{', …' if len(names) > 3 else '.'}"
            f"{suggestion(examples[0], known) if len(names) == 1 else ''}",
        )


def _unknown_customers(strangers: int, carts: int) -> Iterator[Notice]:
    if strangers:
        whose = "this cart" if carts == 1 else counted(strangers, "cart")
        text = f"The customer of {whose} is not in the log, and was taken for a stranger."
        yield Notice("customers_unknown", text)
