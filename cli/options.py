"""The options that only the command line has: where a result goes, and what a job may use."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import typer

from posetra.options.shared import RESOURCES


def option(panel: str | None, help: str, *names: str, **details: Any) -> Any:
    """An option under a heading of ``--help``."""
    return typer.Option(*names, help=help, rich_help_panel=panel, **details)


_OUTPUT = "Output"
_STORE = "Store"

DATA_HELP = "A file, a glob, a folder of Parquet, `-`, a stored name, or `example:NAME`."
Data = Annotated[str | None, typer.Argument(help=DATA_HELP, show_default=False)]
StorePath = Annotated[
    str | None, option(_STORE, "The store's folder.", envvar="POSETRA_STORE", metavar="DIR")
]
Quiet = Annotated[bool, option(_OUTPUT, "No progress and no notices.", "--quiet", "-q")]
Threads = Annotated[int | None, option(RESOURCES, "At most this many. By default, all cores.")]
MemoryLimit = Annotated[
    str | None, option(RESOURCES, "For the whole process, such as 1GB.", metavar="SIZE")
]
Complete = Annotated[bool, option(None, "State every comparison, sure or not.", "--complete")]


@dataclass(frozen=True)
class Printing:
    """Where a table goes, and what the job may use."""

    out: Annotated[
        str | None,
        option(_OUTPUT, "Write the whole table: .parquet, .csv, .json or .xlsx.", metavar="FILE"),
    ] = None
    format: Annotated[Literal["table", "csv", "json"], option(_OUTPUT, "What to print.")] = "table"
    top: Annotated[
        int | None, option(_OUTPUT, "Rows to print. By default 20, or all as CSV and JSON.", min=0)
    ] = None
    quiet: Quiet = False
    store: StorePath = None
    threads: Threads = None
    memory_limit: MemoryLimit = None


@dataclass(frozen=True)
class Storing(Printing):
    """The same, for a command that can store what it makes."""

    name: Annotated[
        str | None, option(_STORE, "The name in the store. By default, made from the input's.")
    ] = None
    replace: Annotated[bool, option(_STORE, "Replace what has that name.", "--replace")] = False


@dataclass(frozen=True)
class Output(Storing):
    """The same, for an analysis."""

    table: Annotated[
        str | None, option(_OUTPUT, "Another of the result's tables, such as summary.")
    ] = None
