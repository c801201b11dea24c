"""The columns that describe a whole ranking, from its own table or from feature files."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt, listing
from posetra.numerics.arrays import Counts, Ids
from posetra.readers.rankings.features import typed_feature
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.source import Source
from posetra.remedies import flag
from posetra.tables.origin import Notice
from posetra.tables.queries import first_change, group_rows


@dataclass(frozen=True)
class Rows:
    """A collected table, and which of its rows describes each ranking."""

    stream: TableStream
    table: pa.Table
    instance: Ids
    """For each row, a number that the rows of one id share."""
    first: Ids
    """The first row of each such number."""
    lookup: pa.Array | None = None
    """For a feature file: each ranking's number, or null if the file lacks its id."""

    def change(self, column: pa.Array) -> int | None:
        """The first row in which a column changes within an id."""
        if len(self.first) == len(self.instance):
            return None
        return first_change(column, self.instance, self.first)

    def one_each(self, name: str, column: pa.Array) -> pa.Array:
        """A column with one value for each ranking."""
        if (row := self.change(column)) is not None:
            raise InputError(
                f"Column {excerpt(name)} of {self.stream.name} changes within one id, in data row "
                f"{row + 1}. It must describe the whole instance: leave it out, or add it to "
                f"{flag('id')}."
            )
        if len(self.first) < len(self.instance):
            column = column.take(self.first)
        return column if self.lookup is None else column.take(self.lookup)


@dataclass
class Instances:
    """The rankings' own table, and then each feature file. The first to have a column gives it."""

    tables: list[Rows]
    notices: list[Notice] = field(default_factory=list)

    def join(self, stream: TableStream, key: Sequence[str], ids: pa.Array) -> None:
        """Add a feature file, whose ``key`` columns hold the ids."""
        table = stream.collect(stream.columns)
        keys = values.joined([table[name] for name in stream.find(key, flag("id"))])
        instance, first = group_rows(keys)
        lookup = pc.index_in(ids, keys.take(first), skip_nulls=True)
        if lookup.null_count == len(ids):
            raise InputError(
                f"{stream.name} has ids such as {excerpt(keys[0])}, and none of the rankings' "
                f"ids, such as {excerpt(ids[0])}. Write the ids alike in both."
            )
        if lookup.null_count:
            text = (
                f"{stream.name} lacks {counted(lookup.null_count, 'id')}, such as "
                f"{excerpt(ids.filter(lookup.is_null())[0])}. Their features are missing."
            )
            self.notices.append(Notice("unmatched_ids", text))
        self.tables.append(Rows(stream, table, instance, first, lookup))

    def _holder(self, name: str) -> Rows:
        return next(rows for rows in self.tables if name in rows.table.column_names)

    def texts(self, names: list[str]) -> pa.Array | None:
        """One text for each ranking, joined from these columns."""
        if not names:
            return None
        held = [(self._holder(name), name) for name in names]
        return values.joined([rows.one_each(n, values.texts(rows.table[n])) for rows, n in held])

    def weights(self, names: list[str]) -> Counts:
        """How many times each ranking occurred."""
        own = self.tables[0]
        if not names:
            return np.ones(len(own.first), dtype=np.int64)
        counts = values.counts(own.table[names[0]], names[0], delimiter=own.stream.delimiter)
        return np.asarray(own.one_each(names[0], pa.array(counts)))

    def constant(self, names: list[str]) -> list[str]:
        """The columns that keep one value within each id. A notice names the others."""
        changes = {}
        for name in names:
            rows = self._holder(name)
            repeated = len(rows.first) < len(rows.instance)
            if repeated and (row := rows.change(values.texts(rows.table[name]))) is not None:
                changes[name] = f"{excerpt(name)} (data row {row + 1})"
        if changes:
            shown = ", ".join(list(changes.values())[:6])
            if len(changes) > 6:
                shown += f" and {len(changes) - 6:,} more"
            text = f"Left out of the features, for changing within one id: {shown}."
            self.notices.append(Notice("changing_columns", text))
        return [name for name in names if name not in changes]

    def feature(self, name: str, nominal: list[str]) -> pa.Array:
        """A feature in its canonical type, with one value for each ranking."""
        rows = self._holder(name)
        is_nominal = name in nominal or name in rows.stream.defaults.get("nominal", ())
        column = typed_feature(rows.table, name, is_nominal, rows.stream.delimiter)
        return rows.one_each(name, column)

    def note_shadowed(self, names: list[str]) -> None:
        """Say where a later file has other values under the name of a feature."""
        shadowed = []
        for name in names:
            having = [rows for rows in self.tables if name in rows.table.column_names]
            if len(having) > 1:
                distinct = [set(pc.unique(values.texts(rows.table[name]))) for rows in having]
                if len(set.union(*distinct)) > 1:
                    shadowed.append(name)
        if shadowed:
            text = f"Several files have {listing(shadowed)}. The first file's values are used."
            self.notices.append(Notice("shadowed_columns", text))


def all_columns(own: TableStream, others: Sequence[TableStream], key: list[str]) -> TableStream:
    """A stream in which to look names up: it has the columns of every file, and no rows."""
    names = list(own.columns)
    for other in others:
        names += other.others(names, other.find(key, flag("id")))
    return replace(own, sample=pa.table({name: pa.nulls(0) for name in names}))


def row_numbers(source: Source, stream: TableStream, table: pa.Table) -> pa.Array | None:
    """Each row's number in its file, from 0, if empty rows were skipped. Otherwise None.

    ``table`` was collected from ``stream``, the table of ``source``. Results call a row without an
    id by its number, and an empty row must not shift the numbers of those below it.
    """
    if not any(notice.code == "skipped_rows" for notice in stream.notices):
        return None
    # Naming a column finds the same header again. The copy keeps that out of the source's guesses.
    again = copy(source).table([stream.columns[:1] * stream.named], keep_empty_rows=True)
    if again.columns != stream.columns:
        return None
    cells = again.collect(again.columns).columns
    filled = np.flatnonzero(np.any([values.texts(column).is_valid() for column in cells], axis=0))
    shifted = len(filled) == len(table) and filled[-1] >= len(table)
    return pa.array(filled) if shifted else None
