"""The program, and the list of its commands."""

import functools
import gc
import importlib
import io
import sys
from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import pyarrow as pa
import typer
from typer.core import TyperGroup

import posetra
from posetra import database
from posetra.passwords import without_quoted_passwords

from . import stopping

COMMANDS = {
    "interactions": "interactions.interactions",
    "explain": "interactions.explain",
    "changes": "interactions.changes",
    "suggest": "suggest.suggest",
    "contrast": "contrast.contrast",
    "information": "information.information",
    "variables": "variables.variables",
    "decompose": "decompose.decompose",
    "inspect": "inspection.inspect",
    "report": "showing.report",
    "plot": "showing.plot",
    "import": "storing.import_data",
    "export": "storing.export",
    "list": "storing.list_names",
    "remove": "storing.remove",
    "sql": "storing.sql",
    "demo": "demo.demo",
    "rank leaderboard": "boards.leaderboard",
    "rank consensus": "boards.consensus",
    "rank fit": "ranking.fit",
    "rank predict": "ranking.predict",
    "rank explain": "ranking.explain",
    "rank evaluate": "ranking.evaluate",
    "rank compare": "ranking.compare",
}
"""Each command's module and function, in the order of ``--help``."""


@functools.cache
def _built(path: str) -> Any:
    module, function = COMMANDS[path].split(".")
    command = getattr(importlib.import_module(f"{__package__}.{module}"), function)
    return command.built(path.split()[-1])


class _OnDemand(Mapping[str, Any]):
    """A group's commands. Only the one that runs is imported and built, which saves start-up."""

    def __init__(self, group: str) -> None:
        self._paths = {p.split()[-1]: p for p in COMMANDS if p.rpartition(" ")[0] == group}

    def __getitem__(self, name: str) -> Any:
        return _built(self._paths[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


class _Group(TyperGroup):
    def __init__(self, *, name: str, **details: Any) -> None:
        super().__init__(name=name, **details)
        own: Any = _OnDemand(name.removeprefix("posetra"))
        self.commands = ChainMap(self.commands, own)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            # Typer quotes an unknown command or a bad value as it was typed. The class of
            # such errors differs between its versions.
            if hasattr(error, "format_message") and hasattr(error, "message"):
                error.message = without_quoted_passwords(error.message)
            raise


class Program(typer.Typer):
    """Adds what is right only for a process of our own."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            stopping.watch(database.interrupt)
            try:
                return self._run(*args, **kwargs)
            finally:
                if stopping.requested.is_set():
                    stopping.leave()
                gc.freeze()  # The exit need not search the libraries for garbage.
        except KeyboardInterrupt:  # It came before the watch, or during the way out.
            stopping.leave()

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        gc.set_threshold(50_000)
        _keep_pandas_out()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # What is piped is data, and is UTF-8 like the files, whatever the locale.
                encoding = None if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        # Posetra reads globs itself, and `--ranks 'L*'` names columns, not files.
        kwargs.setdefault("windows_expand_args", False)
        return typer.Typer.__call__(self, *args, **kwargs)


class _NoPandas:
    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _keep_pandas_out() -> None:
    """Arrow imports pandas, where it is installed, only to rule it out. That doubles start-up.

    It looks once, so pandas is hidden for that one look. No command is ever given a frame.
    """
    finder: Any = _NoPandas()
    sys.meta_path.insert(0, finder)
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)


app = Program(
    name="posetra",
    cls=_Group,
    help="Say only what the data support: cautious label rankings, and real item interactions.",
    epilog="Start with: posetra demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(
    typer.Typer(cls=_Group, no_args_is_help=True),
    name="rank",
    help="Rank labels, leaving out the comparisons that are unsure.",
    epilog="Example: `posetra rank evaluate example:wine`",
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"posetra {posetra.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Typer takes the program's own options from here."""
