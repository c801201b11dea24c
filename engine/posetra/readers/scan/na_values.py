"""``--na-values``: the cells that the user says mean nothing."""

import fnmatch
import threading
from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt, listing
from posetra.readers.scan import values
from posetra.remedies import flag
from posetra.tables.columns import lists, ragged
from posetra.tables.origin import Notice

NaOption: TypeAlias = str | float | Iterable[str | float] | None
"""A value, a comma list or a sequence. ``COLUMN=VALUE`` holds for the columns that match."""


class NaValues:
    """Empties the listed cells, on any thread, and counts them for a notice."""

    def __init__(self, given: NaOption = None) -> None:
        if isinstance(given, str):
            given = given.split(",")
        entries = given if isinstance(given, Iterable) else [given]
        self.entries = list(filter(None, map(values.text_of, entries)))
        if given is not None and not self.entries:
            raise InputError(f"{flag('na_values')} lists no value. Give some, such as NA or 0.")
        self._emptied: Counter[str] = Counter()
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self.entries)

    def blank(self, cells: pa.Array | pa.ChunkedArray, column: str, count: bool = True) -> pa.Array:
        """The cells of a column, with null for each listed value, also inside lists."""
        if not self:
            return cells
        if values.is_list(cells.type):
            offsets, items = ragged(cells)
            return lists(offsets, self.blank(items, column, count))
        if pa.types.is_nested(cells.type):
            return cells
        listed = pc.is_in(values.texts(cells), pa.array(self._values_for(column), pa.string()))
        if count:
            with self._lock:
                self._emptied[column] += pc.sum(listed).as_py() or 0
        blanked = pc.if_else(listed, None, values.plain(cells))
        return blanked.dictionary_encode() if pa.types.is_dictionary(cells.type) else blanked

    def _values_for(self, column: str) -> list[str]:
        found = list(self.entries)
        for pattern, _, value in (entry.rpartition("=") for entry in self.entries):
            name, pattern = column.casefold(), pattern.casefold()
            if pattern and (name == pattern or fnmatch.fnmatchcase(name, pattern)):
                found.append(value)
        # A column that has gaps is often saved as floats.
        return found + [f"{value}.0" for value in found if value.lstrip("-").isdecimal()]

    def notices(self) -> list[Notice]:
        """What was emptied, and where."""
        if not self:
            return []
        emptied = +self._emptied
        if not emptied:
            text = f"No cell that was read holds the {flag('na_values')} {listing(self.entries)}."
            return [Notice("na_values_unused", text)]
        text = f"Read {counted(emptied.total(), 'cell')} as empty, by {flag('na_values')}"
        if columns := [name for name in emptied if name]:
            text += f", in {listing(columns, 8)}"
        if len(columns) > 1 and not any("=" in entry for entry in self.entries):
            example = excerpt(f"{columns[0]}={self.entries[0]}")
            text += f". A value can be kept to some columns, as in {example}"
        return [Notice("na_values", text + ".")]
