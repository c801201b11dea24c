"""Printing. Results go to standard output; progress, notices and errors go to standard error."""

import functools
import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from posetra.present.cells import shortened, visible
from posetra.present.views import View
from posetra.process_wide import ProcessWide
from posetra.runtime import Advance, Display

_PIPED_WIDTH = 160
_LONGEST_CELL = 240
_PROGRESS_AFTER_SECONDS = 0.5


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit with 1, but a reader that has seen enough is no failure."""
        raise BrokenPipeError


_new_console = functools.partial(_Console, markup=False, highlight=False, emoji=False)


@functools.cache
def _screen() -> Console:
    """Notes and progress bars share one console, so that a note is printed above the bars."""
    return _new_console(stderr=True)


def _console(stderr: bool = False) -> Console:
    if stderr and sys.stderr.isatty():
        return _screen()
    console = _new_console(stderr=stderr)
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
    return _Bars().step if sys.stderr.isatty() else None


class _Bars:
    """A line for each running step that has taken a while, whether or not it counts its work."""

    def __init__(self) -> None:
        from rich import progress

        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(text_format_no_percentage="{task.fields[done]}"),
            progress.TimeElapsedColumn(),
            console=_screen(),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._on_screen = ProcessWide(lambda: self._bars)

    @contextmanager
    def step(self, description: str, total: int | None) -> Iterator[Advance]:
        """The ``Display`` of one step."""
        bars, shown, done = self._bars, ExitStack(), 0
        task = bars.add_task(
            visible(shortened(description, 60)), total=total, visible=False, done=""
        )

        def advance(amount: int) -> None:
            nonlocal done
            done += amount
            bars.update(task, completed=done, done=f"{done:,}")

        def show() -> None:
            bars.update(task, visible=True)
            shown.enter_context(self._on_screen())

        timer = threading.Timer(_PROGRESS_AFTER_SECONDS, show)
        timer.start()
        try:
            yield advance
        finally:
            timer.cancel()
            timer.join()
            shown.close()
            bars.remove_task(task)
