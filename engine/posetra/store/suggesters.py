"""A model of suggestions as stored tables, and back. Loading one runs no stored code."""

import itertools
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from posetra.itemsets.suggest import history
from posetra.itemsets.suggest.analysis import describe
from posetra.itemsets.suggest.model import SuggestionModel
from posetra.itemsets.suggest.tables import model_from, model_pieces
from posetra.runtime import release_memory
from posetra.store.entry import Entry, Packed
from posetra.tables.origin import Origin

_PRIVATE = ("history", "suggestions")
"""The tables that are about customers, which an export leaves out."""


class WithSuggestions(NamedTuple):
    """A model to store, with the suggestions that were asked for when it was fitted."""

    model: SuggestionModel
    suggestions: pa.Table


def pack_suggester(model: SuggestionModel, suggestions: pa.Table | None) -> Packed:
    """In the table ``history``, an item is its row number in ``items``."""
    release_memory()
    described = describe(model)
    pieces = model_pieces(model)
    tables: dict[str, Iterable[pa.Table]] = {
        name: pieces[name] if name in pieces else [described[name]] for name in described
    }
    visits = (pa.table(batch.to_arrow()) for batch in model.history() if len(batch))
    tables["history"] = itertools.chain([history.SCHEMA.empty_table()], visits)
    if suggestions is not None:
        tables = {"suggestions": [suggestions], **tables}
    return {"facts": model.facts, "reading": model.reading, "private": _PRIVATE}, tables


def unpack_suggester(entry: Entry, origin: Origin) -> SuggestionModel:
    """The history stays on disk. Its file is kept open, so --replace cannot take it away."""
    file = pa.OSFile(os.fsencode(entry.path("history")))

    def visits() -> Iterator[history.Visits]:
        batches = pq.ParquetFile(file, pre_buffer=False).iter_batches(history.ROWS_AT_ONCE)
        return map(history.Visits.from_arrow, batches)

    details = entry.record["details"]
    tables = {name: entry.read(name) for name in entry.record["tables"] if name not in _PRIVATE}
    return model_from(tables, details["facts"], details["reading"], visits, origin)
