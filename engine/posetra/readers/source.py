"""Whatever the user calls the data, opened: detect makes the plans, and scan follows them."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeAlias

from posetra.errors import InputError, listing
from posetra.options.source import SourceOptions as SourceOptions
from posetra.readers.databases import opening as databases
from posetra.readers.databases.base import Database
from posetra.readers.detect import remarks
from posetra.readers.detect.plans import header_notice, plan_lines, plan_table, plan_text
from posetra.readers.scan.containers import open_container
from posetra.readers.scan.examples import EXAMPLES, example_file
from posetra.readers.scan.na_values import NaValues
from posetra.readers.scan.objects import open_object
from posetra.readers.scan.parts import concatenate
from posetra.readers.scan.paths import files_of, printable, unzipped
from posetra.readers.scan.raw_rows import RawRows, TextPlan, text_rows
from posetra.readers.scan.streams import streamed_table
from posetra.readers.scan.table_stream import TableStream, rows_per_batch
from posetra.readers.scan.text import File
from posetra.readers.scan.text_table import TablePlan, text_table
from posetra.remedies import Remedy, flag, for_terminal
from posetra.tables.names import Columns
from posetra.tables.origin import Notice
from posetra.user_sql import Query

Part: TypeAlias = RawRows | TableStream

_BINARY = (".parquet", ".arrow", ".feather", ".xlsx", ".xls", ".ods")
_SELECT = re.compile(r"(?i)\s*(--|/\*|\(|(select|with|from)\s)")


@dataclass
class Source:
    """One or more parts, which open when they are needed."""

    name: str
    openers: Sequence[Callable[[], Part]]
    options: SourceOptions = field(default_factory=SourceOptions)
    files: tuple[str, ...] | Query | Database = ()
    defaults: dict[str, Any] = field(default_factory=dict)
    na_values: NaValues = field(default_factory=NaValues)
    file_guesses: list[str] = field(default_factory=list)
    """What was guessed on the way from bytes to cells."""
    header_guesses: tuple[str, ...] = ()
    """Those of the plan by which the first part was last read."""
    skipped: dict[str, Notice] = field(default_factory=dict)
    """By its code, the first notice of each kind of line that was skipped among the data."""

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
        return self.files if isinstance(self.files, tuple) else self.files.inputs

    @property
    def reading(self) -> str:
        """The name with each guess, for the "Read …" line. Ask once the rows have been read."""
        guesses = dict.fromkeys([*self.file_guesses, *self.header_guesses])
        return f"{self.name} (guessed {for_terminal(', '.join(guesses))})" if guesses else self.name

    def note_skipped(self, notice: Notice) -> None:
        """Keep a notice for ``option_notices``, once, however often its lines are scanned."""
        self.skipped.setdefault(notice.code, notice)

    def lines(self, notices: list[Notice]) -> Iterator[tuple[RawRows, int]]:
        """Each part as lines, with its first row of data. What is skipped goes to ``notices``."""
        for part in itertools.chain([self.first], (opener() for opener in self.openers[1:])):
            if not isinstance(part, RawRows):
                raise InputError(f"{part.name} is a table, unlike the first file. Give like files.")
            plan = plan_lines(part, self.header)
            if part is self.first:
                self.header_guesses = plan.guesses
            notices += [*part.notices, *plan.notices]
            if self.header or any(notice.code == "guessed_header" for notice in plan.notices):
                part = remarks.without_copies(part, plan.start - 1, self.note_skipped)
            yield part, plan.start

    def table(
        self,
        wanted: Iterable[Columns] = (),
        *,
        expect_header: bool = True,
        keep_empty_rows: bool = False,
    ) -> TableStream:
        """All the parts as one table. ``wanted`` are the column options that the user gave.

        ``keep_empty_rows`` is for tables whose rows are known by their positions.
        """
        as_table = partial(text_table, keep_empty_rows=keep_empty_rows)
        names, plan = column_words(wanted), TablePlan(0)
        if isinstance(self.first, TableStream):
            first = self.first
        else:
            plan = plan_table(self.first, self.header, names, expect_header)
            first, self.header_guesses = as_table(self.first, plan), plan.guesses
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
            if self._starts_as_first(top := replace(part, sample_rows=plan.start + 20), plan):
                return as_table(top, plan)
            cells = {cell.casefold() for row in part.sample[:20] for cell in row}
            if first.named and cells.isdisjoint(map(str.casefold, first.columns)):
                raise InputError(
                    f"{part.name} lacks the header of {first.name}: {listing(first.columns)}. "
                    "Give every file the same header."
                )
            return as_table(part, plan_table(part, first.named, names, expect_header))

        whole = concatenate(first, [partial(later, opener) for opener in self.openers[1:]], names)
        return replace(whole, defaults=self.defaults | whole.defaults).without(self.na_values)

    def _starts_as_first(self, part: RawRows, plan: TablePlan) -> bool:
        """Whether a later file has the first one's header, and even rows, so that its plan fits."""
        if not plan.header or not isinstance(self.first, RawRows):
            return False
        top, below = part.sample[: plan.start], part.sample[plan.start :]
        even = all(len(row) == len(plan.names) for row in below)
        return even and top == self.first.sample[: plan.start]

    def option_notices(self) -> list[Notice]:
        """What was skipped, and what the options did or did not do. Ask once the rows are read."""
        first, given = self.first, {}
        if isinstance(first, TableStream) or not first.is_text:
            given[flag("delimiter")] = bool(self.options.delimiter)
        if isinstance(first, TableStream):
            given[flag("skip")] = bool(self.options.skip)
            given[flag("header", False)] = self.header is False
        names = self.files if isinstance(self.files, tuple) else ()
        if self.name != "standard input" and all(name.endswith(_BINARY) for name in names):
            given[flag("encoding")] = bool(self.options.encoding)
            given[flag("worksheet")] = bool(self.options.worksheet) and not names
        notices = [*self.skipped.values(), *self.na_values.notices()]
        if flags := ", ".join(option for option in given if given[option]):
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
    """A path, glob, folder, database, '-', 'example:NAME', query, frame, stream or lists.

    Without ``options`` it is a side table, such as one of products, for which no query can stand.
    """
    is_main, options = options is not None, options or SourceOptions()
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    if isinstance(source, Source):
        opened = source
    elif options.database is not None and (name is not None or source is None):
        database = databases.require_database(os.fspath(options.database))
        opened = _open_database(database, name, options, is_main)
    elif name is not None and (found := databases.database_at(name)):
        opened = _open_database(found, None, options, is_main)
    elif (source is None) == (options.sql is None) or options.database is not None:
        raise InputError(
            "Give either DATA (a file, a database, a stored name or example:NAME) or "
            f"{flag('sql')}."
        )
    elif isinstance(source, Query) or options.sql is not None:
        query = source if isinstance(source, Query) else Query(str(options.sql))
        opener = partial(streamed_table, "the query", partial(query.batches, rows_per_batch(8)))
        opened = Source("the query", [opener], options, files=query)
    elif name is not None:
        opened = _open_files(name, [name], options)
    elif isinstance(source, list | tuple) and source and all(map(_is_file, source)):
        opened = _open_files(f"{len(source)} files", list(map(os.fspath, source)), options)
    else:
        part = open_object(source)
        opened = Source(part.name, [lambda: part], options)
    if options.na_values is not None:
        opened.na_values = NaValues(options.na_values)
    return opened


def _is_file(entry: object) -> bool:
    named = isinstance(entry, str) and "." in entry and os.path.isfile(entry)
    return named or isinstance(entry, Path)


def _open_database(
    database: Database, data: str | None, options: SourceOptions, is_main: bool
) -> Source:
    """``data`` is a table's name or a query. With neither, the only table is read."""
    if data is not None and options.sql is not None:
        raise InputError(f"Give either a table or {flag('sql')}.", Remedy(data=None))
    query = data if data and _SELECT.match(data) else options.sql
    if query is None:
        table = databases.whole_table(database, data, offer=is_main)
    else:
        table = databases.query_table(database, query)
    return Source(table.name, [lambda: table], options, files=database)


def _open_files(title: str, names: list[str], options: SourceOptions) -> Source:
    source = Source("standard input" if title == "-" else printable(title), [], options)
    if title.startswith("example:"):
        key = title.removeprefix("example:")
        files = [example_file(key)]
        source.files, source.defaults = (title,), dict(EXAMPLES[key].options)
    else:
        files = [file for name in names for file in files_of(name)]
        source.files = () if title == "-" else tuple(file.name for file in files)
    # Files that start with the same line, as a rule their header, are divided in the same way.
    plans: dict[bytes, TextPlan] = {}

    def open_file(given: File) -> Part:
        file = unzipped(given)
        file.encoding, file.guesses = options.encoding, source.file_guesses
        if database := databases.database_in(file):
            return databases.whole_table(database, None, offer=False)
        if part := open_container(file, options.worksheet, options.skip, options.delimiter):
            return part
        first_line = next(file.chunks(), b"").partition(b"\n")[0]
        plan = plans.get(first_line) or plan_text(file, options.delimiter, options.skip)
        if plan.delimiter != " " and plan.delimiter.encode() in first_line and not plan.not_data:
            plans[first_line] = plan
        file.guesses.extend(plan.guesses)
        return remarks.without_remarks(text_rows(file, plan), source.note_skipped)

    source.openers = [partial(open_file, file) for file in files]
    return source
