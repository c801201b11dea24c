"""The layout with one basket a line."""

from functools import partial

import numpy as np

from posetra.numerics.arrays import owners
from posetra.readers.scan import delimited
from posetra.readers.scan.na_values import NaValues
from posetra.readers.scan.raw_rows import RawRows
from posetra.readers.source import Source
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.integer_lines import split_integers
from posetra.runtime import parallel, progress
from posetra.tables.baskets import Baskets
from posetra.tables.columns import ragged


def read_lines(
    source: Source, collector: Collector, blank_lines: str | None, rows_wanted: int = 0
) -> None:
    """Collect the baskets. Blank lines at the end count only as far as ``rows_wanted`` asks."""
    for text, start in source.lines(collector.notices):
        keep_blanks = blank_lines == "basket" or (blank_lines is None and text.blank_is_basket)
        in_memory = text.is_baskets and not text.is_text

        blanks = kept = trailing = 0
        with progress(f"Reading {text.name}") as advance:
            for baskets in parallel(
                partial(_parse, text, source.na_values, collector), text.after(start)
            ):
                filled = np.flatnonzero(baskets.sizes)
                blanks += len(baskets) - len(filled)
                advance(len(baskets))
                if not len(filled):
                    trailing += len(baskets)
                    continue
                rows = np.arange(filled[-1] + 1) if keep_blanks else filled
                if keep_blanks:
                    _add_empty(collector, trailing)
                    kept += trailing + len(rows) - len(filled)
                collector.add(baskets if len(rows) == len(baskets) else baskets.take(rows))
                trailing = len(baskets) - int(filled[-1]) - 1
        if rows_wanted:
            trailing = min(trailing, max(rows_wanted - collector.rows, 0))
        elif not keep_blanks or not (in_memory or blank_lines):
            trailing = 0
        _add_empty(collector, trailing)
        collector.note("blank kept", 0 if in_memory else kept + trailing)
        collector.note("blank skipped", blanks - kept - trailing)


def _parse(text: RawRows, na_values: NaValues, collector: Collector, chunk: bytes) -> Baskets:
    names = text.item_names
    if not (names or na_values) and (found := split_integers(chunk, text.delimiter)):
        offsets, items = found[0], collector.number_ids(found[1])
    else:
        offsets, cells = ragged(delimited.split(chunk, text.delimiter))
        cells = na_values.blank(cells, "")
        items = collector.item_ids(cells, (lambda key: names.get(key, key)) if names else None)
    counts = np.ones(len(offsets) - 1, dtype=np.int64)
    return collector.gather(owners(np.diff(offsets)), items, counts)


def _add_empty(collector: Collector, count: int) -> None:
    if count:
        offsets = np.zeros(count + 1, dtype=np.int64)
        collector.add(Baskets(offsets, np.zeros(0, np.int32), np.ones(count, dtype=np.int64)))
