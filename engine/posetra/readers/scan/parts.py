"""Several files as one table."""

import glob
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from posetra.errors import listing
from posetra.readers.scan.peeking import is_peeking
from posetra.readers.scan.table_stream import TableStream
from posetra.tables.origin import Notice


def concatenate(
    first: TableStream, rest: Sequence[Callable[[], TableStream]], wanted: Sequence[str]
) -> TableStream:
    """The parts' rows, with their columns matched by name.

    A column that only some parts have is empty in the others, unless it is ``wanted`` by name or
    position. The parts are opened again when they are read, so that few are in memory at once.
    """
    if not rest:
        return first
    openers = [lambda: first, *rest]
    parts = (part for opener in openers if (part := opener()).sample.num_rows)
    whole = next(parts, first)
    exact = [word for word in wanted if not glob.has_magic(word)]
    required = [name for word in exact for name in whole.find(word, "the flags")]
    uneven: dict[str, None] = {}
    for part in parts:
        part.find(required, f"the columns of {whole.name}")
        own = _own_names(part, whole.columns)
        added = part.others(list(own.values()))
        uneven |= dict.fromkeys(whole.others(list(own)) + added)
        whole = _widened(whole, part, added)
    notices = []
    if uneven:
        text = f"Only some of the files have {listing(uneven, 6)}: read as empty in the others."
        notices.append(Notice("uneven_files", text))

    def read(columns: list[str]) -> Iterator[pa.Table]:
        for part in (opener() for opener in openers):
            own = _own_names(part, columns)
            for batch in part.read(list(dict.fromkeys(own.values())) or part.columns[:1]):
                cells = [
                    batch[own[name]]
                    if name in own
                    else pa.nulls(len(batch), whole.sample[name].type)
                    for name in columns
                ]
                yield pa.table(cells, columns)
            if not is_peeking():
                notices.extend(part.notices)

    return replace(whole, read=read, notices=notices)


def _own_names(part: TableStream, names: list[str]) -> dict[str, str]:
    """What a part calls each of these columns, if it has it: case may differ."""
    known = {name.casefold(): name for name in part.columns} | {n: n for n in part.columns}
    found = {name: known.get(name) or known.get(name.casefold()) for name in names}
    return {name: own for name, own in found.items() if own}


def _widened(table: TableStream, part: TableStream, added: list[str]) -> TableStream:
    """The table with some more of a part's columns, in the parts that its format gives them."""
    if not added:
        return table
    empty = [pa.nulls(table.sample.num_rows, part.sample[name].type) for name in added]
    defaults = dict(table.defaults)
    for option in ("ranks", "nominal", "weight"):
        if more := [name for name in part.defaults.get(option, ()) if name in added]:
            defaults[option] = [*defaults.get(option, ()), *more]
    sample = pa.table(table.sample.columns + empty, table.columns + added)
    return replace(table, sample=sample, defaults=defaults)
