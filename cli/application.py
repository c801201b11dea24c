"""The Typer application, and what all its commands share: option groups, resources and errors."""

import dataclasses
import functools
import gc
import inspect
import io
import os
import sys
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import pyarrow as pa
import typer

import posetra
from posetra import database
from posetra.passwords import without_password
from posetra.runtime import using

from . import flags, helping, retrying, stopping, terminal

Command = TypeVar("Command", bound=Callable[..., None])

_BAD_INPUT = 2
_ONCE = ("method", "k", "metric", "rule")
"""Options that stand beside repeatable ones, and so might be taken for them."""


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
    help="Say only what the data support: cautious label rankings, and real item interactions.",
    epilog="Start with: posetra demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
rank = typer.Typer(no_args_is_help=True, epilog="Example: `posetra rank evaluate example:wine`")
app.add_typer(rank, name="rank", help="Rank labels, leaving out the comparisons that are unsure.")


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


class _Strict(helping.CommandWithTopics):
    """Names the remedy for two slips: a flag whose first value would be lost, and a bare glob."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        typed, extra, given = self.make_parser(ctx).parse_args(args=list(args))
        for flag, times in Counter(given).items():
            if times > 1 and not flag.multiple and (flag.metavar == "COL" or flag.name in _ONCE):
                remedy = "Give a comma list." if flag.metavar == "COL" else "Give it once."
                terminal.fail(f"{flag.opts[0]} is given {times} times. {remedy}")
                raise typer.Exit(_BAD_INPUT)
        if extra and all(map(os.path.isfile, extra)):
            terminal.fail(
                "There are too many files. To read several as one, quote a glob: '*.csv'."
            )
            raise typer.Exit(_BAD_INPUT)
        if extra != list(map(without_password, extra)):  # Typer would print them as they are.
            terminal.fail("There are too many arguments. Give the database with --database.")
            raise typer.Exit(_BAD_INPUT)
        ctx.obj = _as_typed(ctx, typed, given)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with retrying.running(ctx.obj):
            return super().invoke(ctx)


def _as_typed(ctx: Any, typed: dict[str, Any], given: list[Any]) -> retrying.Call:
    """The call that Typer's parser read: its values by name, and its parameters in order."""
    arguments: list[str] = []
    for value in (typed.get(p.name) for p in given if p.param_type_name == "argument"):
        if isinstance(value, str):
            arguments.append(value)
        elif isinstance(value, tuple | list):
            arguments += value
    options = {p.name: typed[p.name] for p in given if p.param_type_name == "option"}
    return retrying.Call(ctx, tuple(arguments), options)


def command(
    group: typer.Typer, example: str, name: str | None = None
) -> Callable[[Command], Command]:
    """Register a command. A parameter that is a dataclass stands for its fields as options.

    Two dataclasses may share a field, which is then one option.
    """

    def register(function: Command) -> Command:
        groups: dict[str, Any] = {}
        flat: dict[str, inspect.Parameter] = {}
        wanted = inspect.signature(function).parameters
        for parameter in wanted.values():
            if dataclasses.is_dataclass(kind := parameter.annotation) and isinstance(kind, type):
                groups[parameter.name] = kind
                flat |= inspect.signature(kind).parameters
            else:
                flat[parameter.name] = parameter

        def gathered(given: dict[str, Any]) -> dict[str, Any]:
            own = {key: given[key] for key in wanted if key not in groups}
            for key, kind in groups.items():
                own[key] = kind(**{f.name: given[f.name] for f in dataclasses.fields(kind)})
            return own

        @functools.wraps(function)
        def run(**given: Any) -> None:
            limits = given.get("threads"), given.get("memory_limit")
            display = None if given.get("quiet") else terminal.progress_display()
            terminal.print_advice(not given.get("quiet"))
            _guarded(lambda: function(**gathered(given)), *limits, display)

        parameters = [
            flags.as_flag(p).replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in flat.values()
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        epilog = f"Example: `posetra {example}`"
        group.command(name or function.__name__, cls=_Strict, epilog=epilog)(run)
        return function

    return register


def _guarded(job: Callable[[], None], *resources: Any) -> None:
    try:
        with using(*resources):
            job()
        sys.stdout.flush()
    except posetra.PosetraError as error:
        if stopping.requested.is_set():
            raise
        terminal.fail(error.message)
        if error.remedies and retrying.has_password():
            terminal.note("The password is left out below. Put it back, or set PGPASSWORD.")
        terminal.offer(retrying.commands(error.remedies))
        raise typer.Exit(_BAD_INPUT) from None
    except MemoryError:
        terminal.fail("Out of memory. Set --memory-limit to what the machine has, or ask for less.")
        raise typer.Exit(_BAD_INPUT) from None
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        terminal.fail(f"{error}. Check the disk's free space and the files' permissions.")
        raise typer.Exit(_BAD_INPUT) from None
