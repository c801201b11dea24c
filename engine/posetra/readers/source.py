"""Whatever the user calls the data, opened: detect makes the plans, and scan follows them."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeAlias

from posetra.errors import InputError, check_whole, listing
from posetra.readers.detect.plans import header_notice, plan_lines, plan_table, plan_text
from posetra.readers.scan.archives import unzipped
from posetra.readers.scan.containers import open_container
from posetra.readers.scan.examples import EXAMPLES, example_file
from posetra.readers.scan.na_values import NaOption, NaValues
from posetra.readers.scan.objects import open_object
from posetra.readers.scan.parts import concatenate
from posetra.readers.scan.paths import files_of, printable
from posetra.readers.scan.raw_rows import RawRows, text_rows
from posetra.readers.scan.table_stream import (
    TableStream,
    rows_per_batch,
    streamed_table,
)
from posetra.readers.scan.text import File
from posetra.readers.scan.text_table import text_table
from posetra.remedies import flag, for_terminal
from posetra.tables.names import Columns
from posetra.tables.origin import Notice
from posetra.user_sql import Query

Part: TypeAlias = RawRows | TableStream

_BINARY = (".parquet", ".arrow", ".feather", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class SourceOptions:
    """What settles an ambiguous text file or workbook, and which cells mean nothing."""

    header: bool | None = None
    delimiter: str | None = None
    encoding: str | None = None
    skip: int = 0
    worksheet: str | None = None
    na_values: NaOption = None


@dataclass
class Source:
    """One or more parts, which open when they are needed."""

    name: str
    openers: Sequence[Callable[[], Part]]
    options: SourceOptions = field(default_factory=SourceOptions)
    files: tuple[str, ...] | Query = ()
    defaults: dict[str, Any] = field(default_factory=dict)
    na_values: NaValues = field(default_factory=NaValues)
    file_guesses: list[str] = field(default_factory=list)
    """What was guessed on the way from bytes to cells."""
    header_guesses: tuple[str, ...] = ()
    """Those of the plan by which the first part was last read."""

    @property
    def header(self) -> bool | None:
        """The user's word on whether there is a header."""
        return self.options.header

    @cached_property
    def first(self) -> Part:
        """The part from which the layout is detected."""
        return self.openers[0]()

    @property
    def inputs(self) -> tuple[str, ...]:
        """The files that were read. A query's are known once its rows have been read."""
        return self.files.inputs if isinstance(self.files, Query) else self.files

    @property
    def reading(self) -> str:
        """The name with each guess, for the "Read …" line. Ask once the rows have been read."""
        guesses = dict.fromkeys([*self.file_guesses, *self.header_guesses])
        return f"{self.name} (guessed {for_terminal(', '.join(guesses))})" if guesses else self.name

    def lines(self, notices: list[Notice]) -> Iterator[tuple[RawRows, int]]:
        """Each part as lines, with its first row of data. What is skipped goes to ``notices``."""
        for part in itertools.chain([self.first], (opener() for opener in self.openers[1:])):
            if not isinstance(part, RawRows):
                raise InputError(f"{part.name} is a table, unlike the first file. Give like files.")
            plan = plan_lines(part, self.header)
            if part is self.first:
                self.header_guesses = plan.guesses
            notices += [*part.notices, *plan.notices]
            yield part, plan.start

    def table(self, wanted: Iterable[Columns] = (), *, expect_header: bool = True) -> TableStream:
        """All the parts as one table. ``wanted`` are the column options that the user gave."""
        names = column_words(wanted)
        if isinstance(self.first, TableStream):
            first = self.first
        else:
            plan = plan_table(self.first, self.header, names, expect_header)
            first, self.header_guesses = text_table(self.first, plan), plan.guesses
            if self.header is None and first.named and column_positions(names):
                first.notices.append(header_notice(first.columns))
        if not first.sample.num_rows and len(self.openers) == 1:
            raise InputError(
                f"{first.name} has a header and no rows. If its only row is data, add "
                f"{flag('header', False)}."
            )

        def later(opener: Callable[[], Part]) -> TableStream:
            if isinstance(part := opener(), TableStream):
                return part
            cells = {cell.casefold() for row in part.sample[:20] for cell in row}
            if first.named and cells.isdisjoint(map(str.casefold, first.columns)):
                raise InputError(
                    f"{part.name} lacks the header of {first.name}: {listing(first.columns)}. "
                    "Give every file the same header."
                )
            return text_table(part, plan_table(part, first.named, names, expect_header))

        whole = concatenate(first, [partial(later, opener) for opener in self.openers[1:]], names)
        return replace(whole, defaults=self.defaults | whole.defaults).without(self.na_values)

    def option_notices(self) -> list[Notice]:
        """What the options did, or did not do. Ask once the rows have been read."""
        first, given = self.first, {}
        if isinstance(first, TableStream) or not first.is_text:
            given[flag("delimiter")] = bool(self.options.delimiter)
        if isinstance(first, TableStream):
            given |= {
                flag("skip"): bool(self.options.skip),
                flag("header", False): self.header is False,
            }
        names = () if isinstance(self.files, Query) else self.files
        if self.name != "standard input" and all(name.endswith(_BINARY) for name in names):
            given[flag("encoding")] = bool(self.options.encoding)
            given[flag("worksheet")] = bool(self.options.worksheet) and not names
        notices = self.na_values.notices()
        if flags := ", ".join(flag for flag in given if given[flag]):
            text = f"{self.name} is no delimited text, so {flags} did nothing."
            notices.append(Notice("unused_option", text))
        return notices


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
    check_whole("skip", options.skip, 0)
    if isinstance(source, Source):
        opened = source
    elif isinstance(source, str | os.PathLike):
        opened = _open_names(os.fspath(source), [os.fspath(source)], options)
    elif isinstance(source, list | tuple) and source and all(map(_is_file, source)):
        opened = _open_names(f"{len(source)} files", list(map(os.fspath, source)), options)
    elif isinstance(source, Query):
        opener = partial(streamed_table, "the query", source.batches(rows_per_batch(8)))
        opened = Source("the query", [opener], options, files=source)
    else:
        part = open_object(source)
        opened = Source(part.name, [lambda: part], options)
    if options.na_values is not None:
        opened.na_values = NaValues(options.na_values)
    return opened


def _is_file(entry: object) -> bool:
    named = isinstance(entry, str) and "." in entry and os.path.isfile(entry)
    return named or isinstance(entry, Path)


def _open_names(title: str, names: list[str], options: SourceOptions) -> Source:
    source = Source("standard input" if title == "-" else printable(title), [], options)
    if title.startswith("example:"):
        key = title.removeprefix("example:")
        files = [(example_file(key), "")]
        source.files, source.defaults = (title,), dict(EXAMPLES[key].options)
    else:
        files = [found for name in names for found in files_of(name)]
        source.files = () if title == "-" else tuple(file.name for file, _ in files)

    def open_file(file: File, folders: str) -> Part:
        file = replace(unzipped(file), encoding=options.encoding, guesses=source.file_guesses)
        if part := open_container(
            file, folders, options.worksheet, options.skip, options.delimiter
        ):
            return part
        plan = plan_text(file, options.delimiter, options.skip)
        file.guesses.extend(plan.guesses)
        return text_rows(file, plan)

    source.openers = [partial(open_file, *found) for found in files]
    return source
