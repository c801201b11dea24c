"""What all commands share: their flags from records of options, their resources, and errors."""

import dataclasses
import functools
import inspect
import os
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

import typer

import posetra
from posetra.passwords import without_password
from posetra.runtime import using

from . import flags, helping, retrying, stopping, terminal

_BAD_INPUT = 2
_ONCE = ("method", "k", "metric", "rule")
"""Options that stand beside repeatable ones, and so might be taken for them."""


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


@dataclasses.dataclass(frozen=True)
class Command:
    """A function to run from the command line, and the example that its help ends in.

    A parameter that is a dataclass stands for its fields as options. Two dataclasses may share a
    field, which is then one option.
    """

    function: Callable[..., None]
    example: str

    def built(self, name: str) -> Any:
        """Typer's command of this name."""
        groups: dict[str, Any] = {}
        flat: dict[str, inspect.Parameter] = {}
        wanted = inspect.signature(self.function).parameters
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

        @functools.wraps(self.function)
        def run(**given: Any) -> None:
            limits = given.get("threads"), given.get("memory_limit")
            display = None if given.get("quiet") else terminal.progress_display()
            terminal.print_advice(not given.get("quiet"))
            _guarded(lambda: self.function(**gathered(given)), *limits, display)

        parameters = [
            flags.as_flag(p).replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in flat.values()
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        alone = typer.Typer(add_completion=False, rich_markup_mode="markdown")
        alone.command(name, cls=_Strict, epilog=f"Example: `posetra {self.example}`")(run)
        return typer.main.get_command(alone)


def command(example: str) -> Callable[[Callable[..., None]], Command]:
    """Make a function a ``Command``. ``application.COMMANDS`` gives it its name."""
    return lambda function: Command(function, example)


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
