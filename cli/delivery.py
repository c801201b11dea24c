"""From a result to the terminal, a file and the store. All is checked before any write."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Any

import pyarrow as pa

from posetra import files
from posetra.api.store import Store
from posetra.errors import InputError, StoreError
from posetra.present import views
from posetra.present.presenter import Presenter
from posetra.present.registry import presenter_of
from posetra.result import Result
from posetra.store import export, workbook
from posetra.store.folders import numbered
from posetra.tables.origin import Origin

from . import retrying, terminal
from .options import Output, Printing, Storing

_TABLE_ROWS = 20


def check(options: Printing, inputs: Iterable[str | None] = ()) -> None:
    """Refuse a bad destination, so that no work is wasted on it."""
    if options.out is not None:
        files.check_output(options.out, export.SUFFIXES, filter(None, inputs))
        if options.out.lower().endswith(".xlsx"):
            workbook.library()
    if options.store and os.path.isfile(options.store):
        raise InputError(f"The store {options.store} is a file. Give a folder.")
    if isinstance(options, Storing) and options.name is not None:
        if not options.store:
            raise InputError("--name needs a store. Give --store DIR, or set POSETRA_STORE.")
        Store(options.store).check_free(options.name, replace=options.replace)


def deliver(result: Result, options: Output, stored: Any = None) -> None:
    """Keep and show an analysis. ``stored`` is what to keep in place of the result."""
    told = presenter_of(result)
    shown = [options.table] if options.table else told.leading_tables()
    table = result[options.table or (told.main_table() if shown else "summary")]
    check(options, result.origin.inputs)
    tell(result.origin, options)
    try:
        write(table, options)
        if options.store and _can_store(options):
            keep(result if stored is None else stored, result.origin, options, result.kind)
        elif options.replace and not options.store and not options.quiet:
            terminal.note("Note: Nothing was stored, as --replace needs --store DIR.", "yellow")
    finally:  # A full disk must not cost the user the answer as well.
        _show(told, table, shown, options)


def _can_store(options: Storing) -> bool:
    """Whether a result that was given no name can be kept. A read-only store may still be asked."""
    try:
        Store(str(options.store)).check_writable()
    except StoreError:
        if options.name is not None:
            raise
        terminal.note(f"Note: Nothing was stored, as {options.store} is read-only.", "yellow")
        return False
    return True


def _show(told: Presenter, table: pa.Table, shown: list[str], options: Output) -> None:
    sentences = [*told.findings(), *told.method()]
    if options.format != "table":
        if not options.quiet:
            terminal.note("\n".join(sentences))
        return emit(table, options)
    for position, sentence in enumerate(sentences):
        terminal.say(sentence, "" if position else "bold")
    for name in shown:
        view = told.view(name, _TABLE_ROWS if options.top is None else options.top)
        if view.total:
            terminal.say(f"\n{told.heading(name)}" if len(shown) > 1 else "", "bold")
            terminal.show(view)
    if told.key and table.num_rows and not options.table and not options.quiet:
        terminal.note(told.key)
    return None


def tell(origin: Origin, options: Printing) -> None:
    """Say how the input was read, and any notices."""
    if not options.quiet:
        terminal.note(origin.description)
        for notice in origin.notices:
            terminal.note(f"Note: {notice.message}", "yellow")
            terminal.offer(retrying.commands(notice.remedies))


def write(table: pa.Table, options: Printing) -> None:
    """Write the whole table to ``--out``, if there is one."""
    if options.out is not None:
        path = files.check_output(options.out, export.SUFFIXES)
        export.write(table, path, Path(options.out).suffix.lower())
        if not options.quiet:
            terminal.note(f"Wrote {table.num_rows:,} rows to {options.out}.")


def emit(table: pa.Table, options: Printing) -> None:
    """Print a table in the chosen format."""
    if options.format == "table":
        terminal.show(views.plain_view(table, _TABLE_ROWS if options.top is None else options.top))
    else:
        rows = table.slice(0, options.top)
        sys.stdout.writelines((export.as_csv if options.format == "csv" else export.as_json)(rows))


def keep(content: Any, origin: Origin, options: Storing, kind: str = "") -> None:
    """Store under ``--name``, or under the input's name and the analysis's, numbered if taken."""
    store, name = Store(str(options.store)), options.name
    if name is None:
        stem = PurePath(origin.name.removeprefix("example:")).name.split(".")[0]
        words_in_name = re.findall(r"[a-z0-9]+", f"{stem[:60]} {kind}".lower())
        if not stem[:1].isalpha() or not words_in_name:
            words_in_name.insert(0, "data")
        name = "_".join(words_in_name)
        if kind and not options.replace:
            name = next(free for free in numbered(name) if free not in store)
    store.save(name, content, replace=options.replace)
    if not options.quiet:
        terminal.note(f"Stored as {name.lower()} in {options.store}.")
