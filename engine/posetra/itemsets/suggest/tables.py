"""A model as tables, and back. The tables are all that is stored, so SQL sees the real model."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.suggest.catalogue import ITEM_TERMS, Catalogue
from posetra.itemsets.suggest.chances import FORMULA_FACTS, Formula
from posetra.itemsets.suggest.history import History
from posetra.itemsets.suggest.links import BEYOND_HABIT, KEPT, REGRESSIONS, Links
from posetra.itemsets.suggest.model import SuggestionModel
from posetra.itemsets.suggest.terms import CONTEXT, SITUATIONS, can_matter, term_names
from posetra.numerics.arrays import blocks
from posetra.tables.columns import to_numpy, whole
from posetra.tables.levels import ITEM_LEVEL, Level
from posetra.tables.origin import Origin

_ROWS_AT_ONCE = 50_000


def model_pieces(model: SuggestionModel) -> dict[str, Iterator[pa.Table]]:
    """The model's tables, in pieces that are made as they are read. None is about a customer."""
    makers = {"weights": _weights, "items": _items, "nodes": _nodes, "links": _links}
    return {name: make(model) for name, make in makers.items()}


def model_tables(model: SuggestionModel) -> dict[str, Callable[[], pa.Table]]:
    """The same tables whole, each made when it is asked for."""
    return {name: partial(pa.concat_tables, pieces) for name, pieces in model_pieces(model).items()}


def _weights(model: SuggestionModel) -> Iterator[pa.Table]:
    """A row for each term in each situation in which it can tell items apart."""
    rows = [
        {"situation": situation, "level": level, "term": term}
        | dict(zip(CONTEXT, weights.tolist(), strict=True))
        for situation, of_terms in zip(SITUATIONS, model.formula.weights, strict=True)
        for (level, term), weights in zip(term_names(model.catalogue), of_terms.T, strict=True)
        if can_matter(situation, level, term)
    ]
    yield pa.Table.from_pylist(rows)


def _items(model: SuggestionModel) -> Iterator[pa.Table]:
    catalogue = model.catalogue
    columns = {"item": model.items["name"]}
    if "label" in model.items.column_names:
        columns["name"] = model.items["label"]
    columns["count"] = catalogue.counts
    yield pa.table(columns | dict(zip(ITEM_TERMS[1:], catalogue.item_terms.T[1:], strict=True)))


def _levels(model: SuggestionModel) -> list[Level]:
    items = Level(ITEM_LEVEL, np.arange(model.items.num_rows), whole(model.items["name"]))
    return [items, *model.catalogue.levels]


def _nodes(model: SuggestionModel) -> Iterator[pa.Table]:
    """Each item's node at each level, the commonest node first. An item is a node of its own."""
    for level in _levels(model):
        placed = np.argsort(level.node_of, kind="stable")[np.count_nonzero(level.node_of < 0) :]
        for rows in blocks(len(placed), _ROWS_AT_ONCE):
            nodes = level.node_of[placed[rows]]
            yield pa.table(
                {
                    "level": pa.repeat(level.name, len(nodes)),
                    "node": level.nodes.take(nodes),
                    "share": model.catalogue.shares[level.name][nodes],
                    "item": model.items["name"].take(placed[rows]),
                }
            )


def _links(model: SuggestionModel) -> Iterator[pa.Table]:
    names = {level.name: level.nodes for level in _levels(model)}
    for links in model.catalogue.links:
        for rows in blocks(links.weights.shape[0], _ROWS_AT_ONCE // KEPT):
            pairs = links.weights[rows].tocoo()
            yield pa.table(
                {
                    "level": pa.repeat(links.level, pairs.nnz),
                    "kind": pa.repeat(links.kind, pairs.nnz),
                    "source": names[links.level].take(pairs.row + rows.start),
                    "target": names[links.level].take(pairs.col),
                    "weight": pairs.data,
                }
            )


def model_from(
    tables: Mapping[str, pa.Table],
    facts: Mapping[str, Any],
    reading: dict[str, Any],
    history: History,
    origin: Origin,
) -> SuggestionModel:
    """The inverse of ``model_tables``. ``tables`` also has ``backtest`` and ``calibration``."""
    items, weights, links = tables["items"], tables["weights"], tables["links"]
    names = whole(items["item"])
    wider = [name for name in pc.unique(weights["level"]).to_pylist() if name != ITEM_LEVEL]
    levels = tuple(_level_from(tables["nodes"], name, names) for name in wider)
    linked = names[: facts["linked_items"]]
    kinds = [(kind, ITEM_LEVEL, linked) for kind in (*REGRESSIONS, BEYOND_HABIT)]
    kinds += [(BEYOND_HABIT, level.name, level.nodes) for level in levels]
    terms = [np.ones(len(names)), *(to_numpy(items[term]) for term in ITEM_TERMS[1:])]
    catalogue = Catalogue(
        counts=to_numpy(items["count"]),
        item_terms=np.column_stack(terms).astype(np.float32),
        levels=levels,
        links=tuple(_links_from(links, *kind) for kind in kinds),
        half_life=facts["half_life"],
    )
    terms_at = {name: at for at, name in enumerate(term_names(catalogue))}
    by_situation = np.zeros((len(SITUATIONS), len(CONTEXT), len(terms_at)), dtype=np.float32)
    for row in weights.to_pylist():
        place = SITUATIONS.index(row["situation"]), ..., terms_at[row["level"], row["term"]]
        by_situation[place] = [row[fact] for fact in CONTEXT]
    labels = {"label": items["name"]} if "name" in items.column_names else {}
    return SuggestionModel(
        items=pa.table({"name": names, **labels}),
        catalogue=catalogue,
        formula=Formula(by_situation, **{name: facts[name] for name in FORMULA_FACTS}),
        history=history,
        backtest=tables["backtest"],
        calibration=tables["calibration"],
        facts=facts,
        reading=reading,
        origin=origin,
    )


def _level_from(nodes: pa.Table, name: str, items: pa.Array) -> Level:
    rows = nodes.filter(pc.field("level") == name)
    coded = whole(rows["node"]).dictionary_encode()
    node_of = coded.indices.take(pc.index_in(items, whole(rows["item"]))).fill_null(-1)
    return Level(name, to_numpy(node_of), coded.dictionary)


def _links_from(links: pa.Table, kind: str, level: str, nodes: pa.Array) -> Links:
    from scipy import sparse

    rows = links.filter((pc.field("kind") == kind) & (pc.field("level") == level))
    places = tuple(to_numpy(pc.index_in(rows[side], nodes)) for side in ("source", "target"))
    shape = len(nodes), len(nodes)
    return Links(kind, level, sparse.csr_array((to_numpy(rows["weight"]), places), shape))
