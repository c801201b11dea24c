"""The rows from which the roles of a table's columns are read.

The first rows are enough where a file is sorted by its orders. Where it is sorted by item or by
customer they may show only one of these, so a second sample can be spread over much more of it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Protocol, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.numerics.arrays import Floats, Ids
from posetra.readers.detect import column_names
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import SAMPLE_ROWS, TableStream
from posetra.tables.columns import to_numpy
from posetra.tables.profile import Profile
from posetra.tables.times import Calendar

HEAD_ROWS = 20_000
SPREAD_ROWS = 50_000
_STALE_DAYS = 90
_PACKED_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_SPREAD_OVER = 4_000_000
"""The rows among which a spread sample is drawn. It bounds what that adds to a long run."""


class Sample(Profile):
    """A profile that also knows which columns are times, and whether it covers the whole table."""

    def __init__(self, rows: pa.Table, is_whole: bool) -> None:
        super().__init__(_as_text(rows))
        self.is_whole = is_whole
        self.source_rows = rows

    @classmethod
    def of_first_rows(cls, table: TableStream, columns: list[str]) -> Self:
        """The few rows that were read when the table was opened, which cost nothing more."""
        return cls(table.sample.select(columns), table.sample.num_rows < SAMPLE_ROWS // 2)

    def select(self, columns: list[str]) -> Self:
        """The sample of only these columns."""
        return type(self)(self.source_rows.select(columns), self.is_whole)

    def filled_down(self, columns: Sequence[str]) -> Self:
        """The sample with the empty cells of these columns taken from the row above.

        So are those of any column that is empty wherever one of these is, such as an order's date.
        """
        rows = self.source_rows
        gaps = [self.codes(name) < 0 for name in columns if self.missing(name)]
        for name in self.columns:
            if not any((self.codes(name)[gap] < 0).all() for gap in gaps):
                continue
            filled = pc.fill_null_forward(values.texts(rows[name]))
            rows = rows.set_column(self.columns.index(name), name, filled)
        return type(self)(rows, self.is_whole) if columns else self

    @cached_property
    def times(self) -> dict[str, Floats]:
        """Each row's day, by each column that could be its time of sale, the likeliest first."""
        ranks = {name: rank for name in self.columns if (rank := self._time_rank(name))}
        days = {}
        for name in sorted(ranks, key=ranks.__getitem__):
            texts = self.values(name)
            if np.isfinite(of_values := Calendar.of(name, texts).days(texts)).any():
                days[name] = self.by_row(name, of_values)
        # A date that typically lies months before another is that of a birth or a signing up.
        dates = {name: np.nanmedian(days[name]) for name in days if ranks[name] == 1}
        stale = [name for name in dates if dates[name] < max(dates.values()) - _STALE_DAYS]
        return {name: days[name] for name in days if name not in stale}

    def _time_rank(self, name: str) -> int:
        """1 for a date, more for a coarser or less likely time, and 0 for a column that is none."""
        kind = self.kind(name)
        if kind not in ("date", "whole", "decimal", "flag") or column_names.is_other_time(name):
            return 0
        if kind == "date":
            return 6 if column_names.is_later_time(name) else 1
        if column_names.is_time(name):
            return 2 if Calendar.of(name, self.values(name)).dated else 0
        if not self.repeats(name) or not self.has_digits(name):
            return 0
        examples = self.examples(name)
        # Ids such as 20250101 and 20250102 would soon run past the month's last day.
        if all(map(_PACKED_DATE.fullmatch, examples)) and len({day[:6] for day in examples}) > 1:
            return 6
        if column_names.is_named(name, "week"):
            return 3
        if column_names.is_named(name, "day"):
            # Up to 31, it may be the day of a month.
            return 2 if np.nanmax(self.numbers(name)) > 31 else 5
        return 4 if column_names.is_named(name, "month") else 0

    def span(self, time: str) -> float:
        """The days from the first row to the last, by one of the ``times``."""
        return float(np.nanmax(self.times[time]) - np.nanmin(self.times[time]))

    def within_a_day(self, key: Sequence[str], time: str) -> float:
        """The share of a key's repeated values whose rows lie less than a day apart."""
        least, most = ends(self.codes(*key), self.times[time])
        apart = (most - least >= 1)[self.sizes(*key) > 1]
        return 1 - float(apart.mean()) if len(apart) else 1.0

    def has_digits(self, column: str) -> bool:
        """Whether a column's values are codes, such as 17 or 'SO-2001', and not words."""
        examples = self.examples(column)
        coded = [text for text in examples if re.search(r"\d", text) and text.count(" ") < 2]
        return bool(examples) and len(coded) >= 0.8 * len(examples)

    def is_serial(self, column: str) -> bool:
        """Whether a program made a column's values, all of one length or with one start.

        'TCGA-05-4244' and 'TCGA-44-A47A' are, and the genes 'TP53' and 'ABCA13' are not.
        """
        examples = self.examples(column)
        starts = Counter(re.split(r"\d", text)[0] for text in examples)
        alike = max([0, *starts.values(), *Counter(map(len, examples)).values()])
        return self.has_digits(column) and alike >= 0.8 * len(examples)


def flat_columns(table: TableStream, columns: Sequence[str]) -> list[str]:
    """Those of these columns that hold single values, and so can be sampled."""
    return [name for name in columns if not pa.types.is_nested(table.sample[name].type)]


def ends(groups: Ids, numbers: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest number of each group from 0 on. NaN where it has none."""
    least, most = np.full((2, int(groups.max(initial=-1)) + 2), np.nan)
    np.fmin.at(least, groups, numbers)
    np.fmax.at(most, groups, numbers)
    return least[:-1], most[:-1]  # The last place took the rows of group -1.


class Sampler(Protocol):
    """Draws samples from a table, wherever that is."""

    def head(self, columns: list[str]) -> Sample:
        """The first ``HEAD_ROWS`` rows."""

    def spread(self, columns: list[str], by: Sequence[str] = ()) -> Sample:
        """``SPREAD_ROWS`` rows from all over. Rows that agree in ``by`` are drawn together."""


class StreamSampler:
    """Samples a table that this process reads."""

    def __init__(self, table: TableStream) -> None:
        self._table = table
        self._head: Sample | None = None

    def head(self, columns: list[str]) -> Sample:
        if self._head is None or self._head.columns != columns:
            self._head = self._read_head(columns)
        return self._head

    def _read_head(self, columns: list[str]) -> Sample:
        parts = list(self._first(columns, HEAD_ROWS + 1)) or [self._table.sample.select(columns)]
        if any(part.schema != parts[0].schema for part in parts):
            parts = list(map(_as_text, parts))
        rows = pa.concat_tables(parts)
        return Sample(rows.slice(0, HEAD_ROWS), is_whole=rows.num_rows <= HEAD_ROWS)

    def spread(self, columns: list[str], by: Sequence[str] = ()) -> Sample:
        """Keeps the rows whose key has one of the lowest hashes so far, so memory stays small."""
        kept: list[pa.Table] = []
        hashes = np.zeros(0, dtype=np.uint64)
        highest, seen = np.uint64(np.iinfo(np.uint64).max), 0
        for part in self._first(columns, _SPREAD_OVER):
            numbers = np.arange(seen, seen := seen + part.num_rows)
            key = values.joined(part.select(by).columns) if by else pa.nulls(len(part), pa.string())
            keys = pa.table({"key": key, "row": numbers})
            new = to_numpy(database.run("roles/hashes", {"keys": keys})["hash"])
            hashes = np.append(hashes, new)
            if len(hashes) > SPREAD_ROWS:
                highest = min(highest, np.partition(hashes, SPREAD_ROWS)[SPREAD_ROWS])
            earlier, later = np.split(hashes <= highest, [len(hashes) - len(new)])
            kept = [rows.filter(earlier) for rows in kept] + [_as_text(part.filter(later))]
            kept, hashes = [pa.concat_tables(kept)], hashes[hashes <= highest]
        return Sample(kept[0], is_whole=len(hashes) == seen)

    def _first(self, columns: list[str], rows: int) -> Iterator[pa.Table]:
        for part in self._table.peek(columns):
            yield part.slice(0, rows)
            if (rows := rows - part.num_rows) <= 0:
                return


def _as_text(rows: pa.Table) -> pa.Table:
    return pa.table(list(map(values.texts, rows.columns)), rows.column_names)
