"""Printing. Results go to standard output; progress, notices and errors go to standard error."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from posetra.present.cells import shortened, visible
from posetra.present.views import View
from posetra.runtime import Advance, Display

_PIPED_WIDTH = 160
_LONGEST_CELL = 240
_PROGRESS_AFTER_SECONDS = 0.5


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit with 1, but a reader that has seen enough is no failure."""
        raise BrokenPipeError


def _console(stderr: bool = False) -> Console:
    console = _Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = max(console.width, _PIPED_WIDTH)
    return console


def _print(text: str, style: str, stderr: bool) -> None:
    console = _console(stderr)
    lines = "\n".join(map(visible, text.split("\n")))
    console.print(Text(lines, style), soft_wrap=not console.is_terminal)


def say(text: str, style: str = "") -> None:
    """A line of the result."""
    _print(text, style, stderr=False)


def note(text: str, style: str = "dim") -> None:
    """A line about the run."""
    _print(text, style, stderr=True)


class _Advice(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(f"Note: {record.getMessage()}", "yellow")


def print_advice(wanted: bool) -> None:
    """Print what the library advises while it works, or stop doing so."""
    logger = logging.getLogger("posetra.advice")
    logger.setLevel(logging.INFO)
    logger.handlers = [_Advice()] if wanted else []


def fail(message: str) -> None:
    """The one message of a failed run."""
    note(f"Error: {message}", "red")


def offer(commands: list[str]) -> None:
    """Commands to try, each on a line that is never wrapped, so that it can be copied."""
    for command in commands:
        _console(stderr=True).print(Text(f"Try: {visible(command)}"), soft_wrap=True)


def show(view: View) -> None:
    """A table, with a line for the rows that are left out."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    least = [
        max(len(row[i]) for row in [view.headings, *(view.cells if numeric else [])])
        for i, numeric in enumerate(view.numeric)
    ]
    for heading, numeric in zip(view.headings, view.numeric, strict=True):
        justify: JustifyMethod = "right" if numeric else "left"
        table.add_column(
            Text(heading), justify=justify, no_wrap=numeric, overflow="fold", min_width=len(heading)
        )
    for row in view.cells:
        table.add_row(*(Text(shortened(cell, _LONGEST_CELL)) for cell in row))
    console = _console()
    # A table that cannot fit runs over the edge: no number is ever cut short.
    console.width = max(console.width, sum(least) + 2 * len(least) + 8 * view.numeric.count(False))
    console.print(table)
    if view.total > len(view.cells):
        say(
            f"{len(view.cells):,} of {view.total:,} rows. --top N shows more, and --out FILE all.",
            "dim",
        )


def progress_display() -> Display | None:
    """Progress bars, if a person is watching."""
    return _bar if sys.stderr.isatty() else None


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[Advance]:
    from rich import progress

    start, counter = time.monotonic(), "{task.completed:,.0f}"
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn() if total else progress.TextColumn(counter),
        progress.TimeElapsedColumn(),
    )
    bar = progress.Progress(*columns, console=_console(True), transient=True, redirect_stdout=False)
    task = bar.add_task(visible(shortened(description, 60)), total=total)
    with ExitStack() as stack:

        def advance(amount: int) -> None:
            bar.advance(task, amount)
            if not bar.live.is_started and time.monotonic() - start > _PROGRESS_AFTER_SECONDS:
                stack.enter_context(bar)

        yield advance
