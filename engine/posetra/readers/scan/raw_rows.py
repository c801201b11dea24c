"""Rows of text cells, perhaps ragged: a delimited file, a worksheet or lists of baskets."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from posetra.errors import excerpt
from posetra.readers.scan import delimited, values
from posetra.readers.scan.table_stream import SAMPLE_ROWS
from posetra.readers.scan.text import File, damaged
from posetra.tables.origin import Notice

Row: TypeAlias = list[str]

_SPMF_NAME = re.compile(r"(?m)^@ITEM=([^=\n]+)=(.*)$")


@dataclass(frozen=True)
class TextPlan:
    """How a text file divides into rows and cells."""

    delimiter: str
    skip: int
    """Lines at the top that are not read."""
    not_data: bytes = b""
    """A pattern for what the format adds to its cells, such as SPMF's utilities or a code fence."""
    is_baskets: bool = False
    guesses: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class RawRows:
    """Cells before anyone has said what they mean."""

    name: str
    chunks: Callable[[], Iterator[bytes]]
    """Streams whole rows as delimited text."""
    delimiter: str = ","
    is_text: bool = True
    """False for Python's or a workbook's values, which were written out as text."""
    blank_is_basket: bool = False
    is_baskets: bool = False
    """Whether the form itself rules out a table."""
    item_names: dict[str, str] = field(default_factory=dict)
    """SPMF's names for item ids."""
    notices: tuple[Notice, ...] = ()
    sample_rows: int = SAMPLE_ROWS

    @cached_property
    def sample(self) -> list[Row]:
        """The first rows, trimmed. Wide rows make it shorter."""
        rows: list[Row] = []
        cells = 0
        for chunk in self.chunks():
            for row in delimited.python_rows(chunk, self.delimiter):
                rows.append(values.trimmed(row))
                cells += len(row) if any(rows[-1]) else 0
                if len(rows) >= self.sample_rows or (cells > 50_000 and len(rows) >= 50):
                    return rows
        return rows

    def after(self, rows: int) -> Iterator[bytes]:
        """The chunks below the first rows."""
        for chunk in self.chunks():
            if rows:
                chunk, rows = delimited.drop_rows(chunk, self.delimiter, rows)
            if chunk:
                yield chunk

    def line(self, row: Row) -> str:
        """A row as it stands in the file, for a message."""
        return excerpt(self.delimiter.join(row))


def text_rows(file: File, plan: TextPlan) -> RawRows:
    """A delimited text file."""
    names: dict[str, str] = {}

    def chunks() -> Iterator[bytes]:
        left = plan.skip
        for chunk in file.chunks():
            if left:
                *dropped, chunk = chunk.split(b"\n", left)
                left -= len(dropped)
            if plan.not_data:
                _learn_names(chunk, names)
                chunk = re.sub(plan.not_data, b"", chunk, flags=re.MULTILINE)
            yield chunk

    return RawRows(
        file.name,
        lambda: delimited.whole_rows(chunks(), plan.delimiter, file.name),
        plan.delimiter,
        blank_is_basket=file.suffix == "dat" or (plan.delimiter == " " and file.suffix != "csv"),
        is_baskets=plan.is_baskets,
        item_names=names,
        notices=plan.notices,
    )


def _learn_names(chunk: bytes, names: dict[str, str]) -> None:
    """Add a chunk's @ITEM lines to ``names``. Two ids of one name stay two items."""
    found = _SPMF_NAME.findall(chunk.decode())
    taken = set(names.values()) if found else set()
    for key, text in found:
        key, name = key.strip(), values.text_of(text) or key.strip()
        taken.add(names.setdefault(key, f"{name} ({key})" if name in taken else name))


def memory_rows(name: str, rows: Iterable[Iterable[object]], *, is_baskets: bool) -> RawRows:
    """Rows of Python values."""
    chunks, rows = [], iter(rows)
    while block := list(itertools.islice(rows, 50_000)):
        try:
            chunks.append(delimited.as_text((map(values.text_of, row) for row in block), ","))
        except UnicodeError as error:
            raise damaged(name, error) from None
    return RawRows(
        name, lambda: iter(chunks), is_text=False, blank_is_basket=is_baskets, is_baskets=is_baskets
    )
