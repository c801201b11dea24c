"""The layout with one basket a line."""

import re
from collections.abc import Iterable
from functools import partial

import numpy as np
import pyarrow as pa

from posetra.order.arrays import owners
from posetra.readers.detect import header
from posetra.readers.scan import delimited
from posetra.readers.scan.raw_rows import RawRows, header_notice, title_notice
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.integer_lines import split_integers
from posetra.runtime import parallel, progress
from posetra.tables.baskets import Baskets
from posetra.tables.columns import ragged

_COMMENT = re.compile(r"# +[^\W\d]")


def read_lines(
    grids: Iterable[RawRows],
    collector: Collector,
    stated_header: bool | None,
    blank_lines: str | None,
    rows_wanted: int = 0,
) -> None:
    """Collect the baskets. Blank lines at the end count only as far as ``rows_wanted`` asks."""
    for grid in grids:
        start = first_basket(grid, stated_header, collector.notices)
        keep_blanks = blank_lines == "basket" or (blank_lines is None and grid.blank_is_basket)
        in_memory = grid.is_baskets and not grid.delimiter

        blanks = kept = 0
        trailing = 0
        with progress(f"Reading {grid.name}") as advance:
            for baskets in parallel(partial(_parse, grid, collector), grid.after(start)):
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


def _parse(grid: RawRows, collector: Collector, piece: bytes | pa.ListArray) -> Baskets:
    names = grid.item_names
    if isinstance(piece, bytes) and not names and (found := split_integers(piece, grid.delimiter)):
        offsets, items = found[0], collector.number_ids(found[1])
    else:
        offsets, cells = ragged(delimited.split(piece, grid.delimiter))
        items = collector.item_ids(cells, (lambda key: names.get(key, key)) if names else None)
    counts = np.ones(len(offsets) - 1, dtype=np.int64)
    return collector.gather(owners(np.diff(offsets)), items, counts)


def _add_empty(collector: Collector, count: int) -> None:
    if count:
        offsets = np.zeros(count + 1, dtype=np.int64)
        collector.add(Baskets(offsets, np.zeros(0, np.int32), np.ones(count, dtype=np.int64)))


def first_basket(grid: RawRows, stated_header: bool | None, notices: list[str]) -> int:
    """The row below any title and header. What is skipped is added to ``notices``."""
    rows = grid.sample
    if stated_header is False or (grid.is_baskets and not stated_header):
        return 0
    rectangular = header.usual_width(rows[header.first_row(rows) :])[1] == 1
    if stated_header and not rectangular:
        start = _below_comments(rows)
        notices += title_notice(rows[:start])
        return start + 1
    if stated_header or (rectangular and grid.delimiter != " "):
        found = grid.header_row(stated_header, [], expected=False)
        if found is not None:
            notices += title_notice(rows[:found])
            notices.append(header_notice(rows[found]))
            return found + 1
    start = _below_title(rows)
    notices += title_notice(rows[:start])
    return start


def _below_comments(rows: list[header.Row]) -> int:
    """The first row that is neither blank nor a comment."""
    return next((i for i, r in enumerate(rows) if any(r) and not _COMMENT.match(" ".join(r))), 0)


def _below_title(rows: list[header.Row]) -> int:
    """Without a header, a title is comments, words above numbers, or phrases above the only gap."""
    start = _below_comments(rows)
    if any(map(any, rows[:start])):
        return start
    filled = [index for index, row in enumerate(rows) if any(row)]
    worded = [i for i in filled if not all(cell.isdecimal() or not cell for cell in rows[i])]
    gaps = [index for index in range(filled[-1] if filled else 0) if not any(rows[index])]
    if worded and worded == filled[: len(worded)] and len(worded) <= min(5, len(filled) / 6):
        return filled[len(worded)]
    if gaps and len(filled) >= 10 and gaps[0] <= 5 and gaps[-1] - gaps[0] < len(gaps):
        later = {cell for row in rows[gaps[-1] :] for cell in row}
        titles = rows[: gaps[0]]
        if titles and all(" " in r[0] and not any(r[1:]) and r[0] not in later for r in titles):
            return gaps[-1] + 1
    return 0
