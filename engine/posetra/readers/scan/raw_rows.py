"""Rows of text cells, perhaps ragged: a delimited file, a worksheet or lists of baskets."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt
from posetra.order.arrays import Array, row_sums
from posetra.readers.detect import header
from posetra.readers.scan import delimited, values
from posetra.readers.scan.table_stream import SAMPLE_ROWS, TableStream, column_names
from posetra.readers.scan.text import File
from posetra.runtime import parallel
from posetra.tables.columns import ragged, to_numpy

_SPMF_LINES = re.compile(rb"(?m)^[@#%].*\n")
_SPMF_NAME = re.compile(r"(?m)^@ITEM=([^=\n]+)=(.*)$")


@dataclass(frozen=True)
class RawRows:
    """Cells before anyone has said what they mean."""

    name: str
    pieces: Callable[[], Iterator[bytes | pa.ListArray]]
    """Streams the input of ``delimited.split``."""
    delimiter: str = ""
    blank_is_basket: bool = False
    is_baskets: bool = False
    """Whether the form itself rules out a table."""
    item_names: dict[str, str] = field(default_factory=dict)
    """SPMF's names for item ids."""

    @cached_property
    def sample(self) -> list[header.Row]:
        """The first rows, trimmed."""
        rows: list[header.Row] = []
        cells, filled = 0, False
        for piece in self.pieces():
            if isinstance(piece, bytes):
                piece = b"\n".join(piece.split(b"\n", SAMPLE_ROWS)[:-1]) + b"\n"
            for row in delimited.split(piece, self.delimiter).slice(0, SAMPLE_ROWS).to_pylist():
                rows.append([values.text_of(cell) or "" for cell in row])
                cells, filled = cells + len(row), filled or any(rows[-1])
                if filled and (len(rows) >= SAMPLE_ROWS or (cells > 50_000 and len(rows) >= 50)):
                    return rows
            if not filled and len(rows) >= SAMPLE_ROWS:
                return rows
        return rows

    def after(self, skip: int) -> Iterator[bytes | pa.ListArray]:
        """The pieces below the first ``skip`` rows."""
        for piece in self.pieces():
            if skip:
                rows = delimited.split(piece, self.delimiter)
                piece, skip = rows.slice(min(skip, len(rows))), max(skip - len(rows), 0)
            if len(piece):
                yield piece

    def line(self, row: header.Row) -> str:
        """A row as it stands in the file, for a message."""
        return excerpt((self.delimiter or ",").join(cell or "" for cell in row))

    def header_row(self, stated: bool | None, wanted: Sequence[str], expected: bool) -> int | None:
        """Where the header is. ``stated`` is the user's word on whether there is one."""
        if stated is False:
            return None
        found = header.find_header(self.sample, wanted, expected)
        return header.first_row(self.sample) if stated and found is None else found

    def to_sheet(self, header_row: int | None) -> TableStream:
        """The rows below the header as a table. Blank rows are skipped, and uneven ones refused."""
        start = header.first_row(self.sample) if header_row is None else header_row
        top = self.sample[start] if self.sample else [""]
        width = max(map(header.used_width, self.sample[start:]), default=0)
        if header_row is None:
            width = max(min(width, header.usual_width(self.sample[start:])[0]), 1)
            names, unnamed = column_names([""] * width, self.name), []
        else:
            cells = top[: max(width, 1)]
            names = column_names(cells, self.name)
            unnamed = [name for name, cell in zip(names, cells, strict=True) if not cell]
        notices = title_notice(self.sample[:start])
        cutter = _Cutter(self, names, None if header_row is None else top)
        start += header_row is not None
        if header_row is not None and header.is_units(self.sample[start:]):
            notices.append(f"Skipped the units below the header: {self.line(self.sample[start])}.")
            start += 1

        def read(columns: list[str]) -> Iterator[pa.Table]:
            skipped, last = 0, [""]
            for cut in parallel(lambda piece: cutter.cut(piece, columns), self.after(start)):
                skipped, last = skipped + cut.skipped, cut.last_row or last
                yield cut.table
            if header.is_total(last):
                notices.append(
                    f"The last row, {self.line(last)}, was read as data. If it is a sum, delete it."
                )
            if skipped:
                notices.append(f"Skipped {counted(skipped, 'empty or repeated header row')}.")

        sample = cutter.cut(pa.array(self.sample[start:], delimited.ROWS), names).table
        named = header_row is not None
        return TableStream(
            self.name, sample, read, named, self.delimiter, {}, tuple(unnamed), notices
        )


def title_notice(rows: Sequence[header.Row]) -> list[str]:
    """The notice for rows skipped above the data."""
    filled = [" ".join(filter(None, row)) for row in rows if any(row)]
    return (
        [f"Skipped {counted(len(filled), 'title line')}: {excerpt(filled[0])}."] if filled else []
    )


def header_notice(row: header.Row) -> str:
    """The notice for a header that was guessed."""
    return (
        f"Took {excerpt(', '.join(filter(None, row)), 40)} for a header; --no-header would keep it."
    )


def filled_cells(cells: pa.StringArray) -> Array:
    """Which cells hold more than spaces."""
    return to_numpy(pc.binary_length(pc.utf8_trim_whitespace(cells)).fill_null(0)) > 0


class _Cut(NamedTuple):
    table: pa.Table
    skipped: int
    last_row: header.Row


@dataclass(frozen=True)
class _Cutter:
    """Cuts rows into columns."""

    grid: RawRows
    names: list[str]
    header: header.Row | None

    def cut(self, piece: bytes | pa.ListArray, columns: list[str]) -> _Cut:
        rows = delimited.split(piece, self.grid.delimiter)
        offsets, cells = ragged(rows)
        filled, width = filled_cells(cells), len(self.names)
        kept = np.flatnonzero(row_sums(filled, offsets))
        starts, ends = offsets[kept], offsets[kept + 1]
        uneven = ends - starts < width
        if (ends - starts > width).any():
            running = np.append(0, np.cumsum(filled))
            uneven |= running[ends] > running[np.minimum(starts + width, ends)]
        if uneven.any():
            raise self._uneven(rows[kept[uneven.argmax()]].as_py())
        if self.header and not all(name.isdecimal() for name in self.names):
            same = (
                to_numpy(pc.equal(pc.utf8_trim_whitespace(cells.take(starts + i)), self.header[i]))
                for i in range(width)
            )
            if (first := next(same)).any() and width > 1:
                starts = starts[~reduce(np.logical_and, same, first)]
        position = {name: index for index, name in enumerate(self.names)}
        table = pa.table([cells.take(starts + position[name]) for name in columns], columns)
        return _Cut(table, len(rows) - len(starts), rows[kept[-1]].as_py() if len(kept) else [])

    def _uneven(self, row: list[str]) -> InputError:
        line = self.grid.line(row)
        return InputError(
            f"{self.grid.name} has {counted(len(self.names), 'column')}, but the row {line} has "
            f"{counted(len(row), 'cell')}. The file may be cut short, or a value that holds the "
            "delimiter may lack its quotes. Correct that row, or give the right --delimiter."
        )


def text_grid(file: File, delimiter: str | None, skip: int) -> RawRows:
    """A delimited text file, below its first ``skip`` lines."""
    start = next(file.chunks(), b"")
    skip += bool(re.match(rb'"?sep=[,;\t|]"?\n', start))
    spmf = bool(re.search(rb"(?m)^@(ITEM=|CONVERTED_FROM)", start[:4096]))
    mark = delimited.resolve_delimiter(delimiter) if delimiter else delimited.detect_delimiter(file)
    names: dict[str, str] = {}

    def chunks() -> Iterator[bytes]:
        left = skip
        for chunk in file.chunks():
            if left:
                *dropped, chunk = chunk.split(b"\n", left)
                left -= len(dropped)
            if spmf:
                _learn_names(chunk, names)
                chunk = _SPMF_LINES.sub(b"", chunk)
            if chunk:
                yield chunk

    return RawRows(
        file.name,
        lambda: delimited.pieces(chunks(), mark, file.name),
        mark,
        blank_is_basket=file.suffix == "dat" or (mark == " " and file.suffix != "csv"),
        is_baskets=spmf,
        item_names=names,
    )


def _learn_names(chunk: bytes, names: dict[str, str]) -> None:
    """Add a chunk's @ITEM lines to ``names``. Two ids of one name stay two items."""
    found = _SPMF_NAME.findall(chunk.decode())
    taken = set(names.values()) if found else set()
    for key, text in found:
        key, name = key.strip(), values.text_of(text) or key.strip()
        taken.add(names.setdefault(key, f"{name} ({key})" if name in taken else name))


def memory_grid(name: str, rows: Iterable[Iterable[object]], *, is_baskets: bool) -> RawRows:
    """Rows of Python values."""
    batches, rows = [], iter(rows)
    while block := list(itertools.islice(rows, 50_000)):
        cells = [[values.text_of(cell) or "" for cell in row] for row in block]
        batches.append(pa.array(cells, delimited.ROWS))
    return RawRows(name, lambda: iter(batches), blank_is_basket=is_baskets, is_baskets=is_baskets)
