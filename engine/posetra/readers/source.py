"""Whatever the user calls the data, as grids and sheets."""

import glob
import itertools
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from posetra import database
from posetra.errors import InputError, check_whole, excerpt, listing, suggestion
from posetra.readers.scan.containers import open_file, stream_sheet
from posetra.readers.scan.examples import EXAMPLES, example_file
from posetra.readers.scan.na_values import NaOption, NaValues
from posetra.readers.scan.objects import open_object
from posetra.readers.scan.raw_rows import RawRows, header_notice
from posetra.readers.scan.table_stream import Columns, TableStream, concatenate, rows_per_batch
from posetra.readers.scan.text import File


@dataclass(frozen=True)
class Query:
    """The rows of a SELECT, as a source."""

    text: str
    connect: Callable[[], AbstractContextManager[database.Connection]] = database.connect
    """Gives the database to ask, such as one with a store's views."""

    @property
    def inputs(self) -> tuple[str, ...]:
        """The files that the query names, as far as its text shows."""
        words = re.findall(r"""'((?:[^']|'')+)'|"([^"]+)"|([\w./-]+\.\w+)""", self.text)
        names = [os.path.expanduser("".join(word).replace("''", "'")) for word in words]
        found = (glob.glob(n, recursive=True) or [n] for n in names if "." in n and "\0" not in n)
        return tuple(path for paths in found for path in paths if os.path.isfile(path))


@dataclass(frozen=True)
class SourceOptions:
    """What settles an ambiguous text file or workbook."""

    header: bool | None = None
    delimiter: str | None = None
    encoding: str | None = None
    skip: int = 0
    worksheet: str | None = None
    na_values: NaOption = None


@dataclass(frozen=True)
class Source:
    """One or more parts, which open when they are needed."""

    name: str
    openers: Sequence[Callable[[], RawRows | TableStream]]
    header: bool | None = None
    inputs: tuple[str, ...] = ()
    defaults: dict[str, Any] = field(default_factory=dict)
    na_values: NaValues = field(default_factory=NaValues)

    @cached_property
    def first(self) -> RawRows | TableStream:
        """The part from which the layout is detected."""
        return self.openers[0]()

    @property
    def title(self) -> str:
        """What results call the source. For a workbook that includes the sheet."""
        return self.first.name if self.first.name.startswith(f"{self.name} (") else self.name

    @property
    def reading(self) -> str:
        """The name with each guess, for the "Read …" line. Ask once the rows have been read."""
        return self.title

    def parts(self) -> Iterator[RawRows | TableStream]:
        """All the parts, in order."""
        return itertools.chain([self.first], (opener() for opener in self.openers[1:]))

    def grids(self) -> Iterator[RawRows]:
        """All the parts, which must be lines of text as the first is."""
        for part in self.parts():
            if not isinstance(part, RawRows):
                raise InputError(f"{part.name} is a table, unlike the first file. Give like files.")
            yield part

    def table(self, wanted: Iterable[Columns] = (), *, expect_header: bool = True) -> TableStream:
        """All the parts as one table. ``wanted`` are the column options that the user gave."""
        names = column_words(wanted)

        def as_sheet(part: RawRows | TableStream, header: bool | None) -> TableStream:
            if isinstance(part, TableStream):
                return part
            return part.to_sheet(part.header_row(header, names, expect_header))

        def later(opener: Callable[[], RawRows | TableStream]) -> TableStream:
            part = opener()
            if isinstance(part, RawRows) and isinstance(self.first, RawRows) and first.named:
                cells = {cell.casefold() for row in part.sample[:20] for cell in row}
                if not cells & {name.casefold() for name in first.columns}:
                    raise InputError(
                        f"{part.name} lacks the header of {first.name}: {listing(first.columns)}. "
                        "Give every file the same header."
                    )
            return as_sheet(part, first.named)

        first = as_sheet(self.first, self.header)
        first = replace(first, defaults=self.defaults | first.defaults)
        guessed = self.header is None and isinstance(self.first, RawRows) and first.named
        if guessed and column_positions(names):
            first.notices.append(header_notice(first.columns))
        if not first.sample.num_rows and len(self.openers) == 1:
            raise InputError(
                f"{first.name} has a header and no rows. If its only row is data, add --no-header."
            )
        rest = [partial(later, opener) for opener in self.openers[1:]]
        return concatenate(first, rest).without(self.na_values)

    sheet = table


def column_words(options: Iterable[Columns]) -> list[str]:
    """The names and globs in some column options."""
    given = [[o] if isinstance(o, str | int) else o for o in options if o is not None]
    return [str(name) for names in given for name in names]


def column_positions(options: Iterable[Columns]) -> list[int]:
    """The positions that some column options give, and none if any gives a name."""
    parts = [part for word in column_words(options) for part in word.split(",")]
    return list(map(int, parts)) if all(map(str.isdecimal, parts)) else []


def is_spark(source: object) -> bool:
    """Whether this is a Spark DataFrame, without importing Spark."""
    return type(source).__module__.startswith("pyspark.sql") and hasattr(source, "mapInArrow")


def open_source(source: object, options: SourceOptions | None = None) -> Source:
    """A path, a glob, a folder, '-', 'example:NAME', a query, a frame, a stream or lists."""
    options = options or SourceOptions()
    opened = source if isinstance(source, Source) else _open(source, options)
    if options.na_values is None:
        return opened
    return replace(opened, na_values=NaValues(options.na_values))


def _open(source: object, options: SourceOptions) -> Source:
    check_whole("--skip", options.skip, 0)
    if isinstance(source, str | os.PathLike):
        return _open_path(os.fspath(source), options)
    if isinstance(source, list | tuple) and source and all(map(_is_file, source)):
        files = [open_source(path, options) for path in source]
        openers = [opener for file in files for opener in file.openers]
        inputs = tuple(name for file in files for name in file.inputs)
        return Source(f"{len(files)} files", openers, options.header, inputs)
    if isinstance(source, Query):
        return Source("the query", [partial(_query_sheet, source)], inputs=source.inputs)
    part = open_object(source)
    return Source(part.name, [lambda: part], options.header)


def _is_file(entry: object) -> bool:
    named = isinstance(entry, str) and "." in entry and os.path.isfile(entry)
    return named or isinstance(entry, Path)


def paths_of(name: str) -> list[Path]:
    """The files that a path, a glob or a folder of Parquet stands for."""
    path = Path(name).expanduser()
    try:
        if name and path.is_dir():
            found = [
                file
                for file in sorted(path.rglob("*.parquet"))
                if file.is_file() and all(p[0] not in "._" for p in file.relative_to(path).parts)
            ]
            if not found:
                raise InputError(
                    f"The folder {excerpt(name)} holds no Parquet file. "
                    f"For other files give a glob, such as '{path / '*.csv'}'."
                )
            return found
        if name and path.exists():
            return [path]
        matches = sorted(glob.glob(str(path), recursive=True))
        if found := [Path(match) for match in matches if os.path.isfile(match)]:
            return found
        near = suggestion(path.name, os.listdir(path.parent)) if path.parent.is_dir() else ""
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        near = f" ({getattr(error, 'strerror', error)}.)"
    raise InputError(
        f"There is no file {excerpt(name, 200)}.{near} Give a file, a glob, a folder of Parquet, "
        "example:NAME, or a stored name with --store."
    )


def _open_path(name: str, options: SourceOptions) -> Source:
    def opener(file: File, folders: str = "") -> Callable[[], RawRows | TableStream]:
        file = replace(file, encoding=options.encoding)
        return partial(open_file, file, options.delimiter, options.skip, options.worksheet, folders)

    if name.startswith("example:"):
        key = name.removeprefix("example:")
        file = example_file(key)
        return Source(name, [opener(file)], options.header, (name,), dict(EXAMPLES[key].options))
    if name == "-":
        return Source(
            "standard input", [opener(_copy("standard input", sys.stdin.buffer))], options.header
        )
    paths, openers = paths_of(name), []
    for path in paths:
        file = File(_printable(str(path)), partial(_open_bytes, path))
        if not path.is_file():
            with file.open() as pipe:
                file = _copy(file.name, pipe)
        below = os.path.relpath(path, os.path.commonpath([os.path.abspath(name), path.absolute()]))
        openers.append(opener(file, Path(below).as_posix()))
    inputs = tuple(_printable(str(path)) for path in paths)
    return Source(_printable(name), openers, options.header, inputs)


def _printable(path: str) -> str:
    """A path whose bytes need not be UTF-8, as text."""
    return os.fsencode(path).decode(errors="replace")


def _open_bytes(path: Path | str) -> IO[bytes]:
    try:
        return open(path, "rb")
    except OSError as error:
        raise InputError(
            f"{_printable(str(path))} cannot be opened: {error.strerror}. Check its permissions."
        ) from error


def _copy(name: str, pipe: IO[bytes]) -> File:
    """A pipe can be read only once, so it goes to a file that lasts as long as it is in use."""
    handle, path = tempfile.mkstemp(prefix="posetra-")
    reopen = partial(_open_bytes, path)
    weakref.finalize(reopen, os.unlink, path)
    with open(handle, "wb") as copy:
        shutil.copyfileobj(pipe, copy)
    return File(name, reopen)


def _query_sheet(query: Query) -> TableStream:
    def batches() -> Iterator[pa.RecordBatch]:
        with query.connect() as connection, database.user_errors():
            yield from database.select(connection, query.text).to_arrow_reader(rows_per_batch(8))

    return stream_sheet("the query", batches)
