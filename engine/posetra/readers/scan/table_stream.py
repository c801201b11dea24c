"""A table with named columns, read in batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from posetra.errors import InputError, excerpt, listing, suggestion
from posetra.readers.scan import values
from posetra.readers.scan.na_values import NaValues
from posetra.readers.scan.peeking import is_peeking, peeked
from posetra.remedies import flag
from posetra.runtime import resources
from posetra.tables.names import Columns as Columns
from posetra.tables.names import match_columns
from posetra.tables.origin import Notice

SAMPLE_ROWS = 2000
_BATCH_BYTES = 1 << 27


@dataclass(frozen=True)
class TableStream:
    """One source, or several with the same columns."""

    name: str
    sample: pa.Table
    """The first rows, from which layouts are detected."""
    read: Callable[[list[str]], Iterator[pa.Table]]
    """Streams these columns."""
    named: bool = True
    """False where there is no header, and the columns are called 1, 2, 3."""
    delimiter: str = ""
    defaults: dict[str, Any] = field(default_factory=dict)
    """The reading options that the format itself implies."""
    unnamed: tuple[str, ...] = ()
    """Columns with an empty header cell, such as a saved row index. No default uses them."""
    notices: list[Notice] = field(default_factory=list)
    na_values: NaValues = field(default_factory=NaValues)
    _cells: dict[str, list[str]] = field(default_factory=dict, init=False)

    @property
    def columns(self) -> list[str]:
        """The names, left to right."""
        names: list[str] = self.sample.column_names
        return names

    def cells(self, column: str) -> list[str]:
        """The sample of a column, as trimmed text."""
        if column not in self._cells:
            cells = self.sample[column]
            texts = cells if pa.types.is_string(cells.type) else values.texts(cells)
            self._cells[column] = values.trimmed([cell or "" for cell in texts.to_pylist()])
        return self._cells[column]

    def others(self, *used: Sequence[str]) -> list[str]:
        """The named columns that have no part yet."""
        taken = {name for names in used for name in names}.union(self.unnamed)
        return [name for name in self.columns if name not in taken]

    def find(self, wanted: Columns, option: str) -> list[str]:
        """The columns that an option names, without regard to case."""

        def missing(name: str) -> InputError:
            hint = (
                suggestion(name, self.columns)
                if self.named
                else f" If it has one, add {flag('header', True)}."
            )
            seen = "Its columns are" if self.named else "No header was seen, so its columns are"
            return InputError(
                f"{self.name} has no column {excerpt(name)} for {option}. "
                f"{seen} {listing(self.columns) or 'none'}.{hint}"
            )

        if f"column {wanted}" in self.unnamed:
            return [f"column {wanted}"]  # A saved index beside columns that are numbered.
        return match_columns(wanted, self.columns, missing)

    def find_one(self, wanted: Columns, option: str) -> list[str]:
        """Like ``find``, for an option that takes at most one column."""
        if len(found := self.find(wanted, option)) > 1:
            raise InputError(f"{option} matches {listing(found)}. Name one column.")
        return found

    def blanked(self, cells: pa.Array, column: str) -> pa.Array:
        """The parts into which a column's cells were split, with null for the ``na_values``."""
        return self.na_values.blank(cells, column)

    def without(self, na_values: NaValues) -> "TableStream":
        """The same table, with null for these values."""

        def blank(table: pa.Table, count: bool) -> pa.Table:
            names = table.column_names
            return pa.table([na_values.blank(table[name], name, count) for name in names], names)

        def read(columns: list[str]) -> Iterator[pa.Table]:
            return (blank(table, count=not is_peeking()) for table in self.read(columns))

        if not na_values:
            return self
        return replace(self, sample=blank(self.sample, count=False), read=read, na_values=na_values)

    def peek(self, columns: list[str]) -> Iterator[pa.Table]:
        """The batches of ``read``, without counts or notices, and without using up a stream."""
        return peeked(self.read(columns))

    def collect(self, columns: list[str]) -> pa.Table:
        """These columns, whole."""
        batches = list(self.read(columns)) or [self.sample.select(columns)]
        if any(batch.schema != batches[0].schema for batch in batches):
            batches = [pa.table([values.texts(c) for c in b.columns], columns) for b in batches]
        return pa.concat_tables(batches)


def rows_per_batch(columns: int) -> int:
    """How many rows of this width make one batch."""
    return max(resources().batch_values // max(columns // 2, 1), 1)


def memory_table(name: str, table: pa.Table, **details: Any) -> TableStream:
    """A table that is whole in memory."""
    table = table.rename_columns(column_names(table.column_names, name))
    sample = without_views(table.slice(0, SAMPLE_ROWS))
    return TableStream(name, sample, lambda columns: in_batches([table], columns), **details)


def in_batches(tables: Iterable[pa.Table], columns: list[str]) -> Iterator[pa.Table]:
    """These columns, with long tables cut and short ones joined."""
    step, waiting, rows, size = rows_per_batch(len(columns)), [], 0, 0
    for table in tables:
        for start in range(0, len(table), step):
            part = without_views(table.select(columns).slice(start, step))
            pieces = part.nbytes // _BATCH_BYTES + 1
            height = -(-len(part) // pieces)
            for piece in (part.slice(at, height) for at in range(0, len(part), height)):
                waiting.append(piece)
                rows, size = rows + len(piece), size + piece.nbytes
                if rows >= step // 2 or size >= _BATCH_BYTES // 2:
                    yield pa.concat_tables(waiting)
                    waiting, rows, size = [], 0, 0
    if waiting:
        yield pa.concat_tables(waiting)


def without_views(table: pa.Table) -> pa.Table:
    """A table without the view types of Polars, which Arrow can neither filter nor take from."""

    def plain(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_dictionary(kind):
            return pa.dictionary(kind.index_type, plain(kind.value_type), kind.ordered)
        if values.is_list(kind) and plain(kind.value_type) != kind.value_type:
            return pa.large_list(plain(kind.value_type))
        if pa.types.is_string_view(kind):
            return pa.large_string()
        return pa.large_binary() if pa.types.is_binary_view(kind) else kind

    kinds = list(map(plain, table.schema.types))
    if kinds == table.schema.types:
        return table
    return table.cast(pa.schema(zip(table.column_names, kinds, strict=True)))


def column_names(cells: Sequence[object], source: str) -> list[str]:
    """A header's names, trimmed. A column without a name is called by its position."""
    given = list(map(values.text_of, cells))
    taken = set(given)
    names = [
        name or (f"column {position}" if str(position) in taken else str(position))
        for position, name in enumerate(given, 1)
    ]
    if len(set(names)) < len(names):
        twice = next(name for position, name in enumerate(names) if name in names[:position])
        raise InputError(
            f"{source} has two columns named {excerpt(twice)}. Rename one, or add "
            f"{flag('header', False)} if the first row is data."
        )
    return names
