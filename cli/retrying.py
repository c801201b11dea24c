"""The ``Try:`` lines: the command that was given, with a remedy's changes."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from posetra.passwords import without_password, without_quoted_passwords
from posetra.remedies import Remedy, as_words


@dataclass(frozen=True)
class Call:
    """A command as it was typed."""

    context: Any
    """Typer's record of the command and its group."""
    arguments: tuple[str, ...]
    """DATA, and whatever follows it."""
    options: dict[str, Any]
    """The options that were given, in their order, and as text."""

    def changed(self, remedy: Remedy) -> str | None:
        """The command line with the remedy's changes. None if the command lacks their flags."""
        path = (remedy.command or self.context.command_path.partition(" ")[2]).split()
        command = self.context.find_root().command
        for name in path:
            command = command.commands[name]
        known = {p.name for p in command.params if p.param_type_name == "option"}
        changes = dict(remedy.options)
        arguments = list(self.arguments)
        if "data" in changes:
            data, has_data = changes.pop("data"), "sql" not in self.options
            arguments[:has_data] = [] if data is None else [data]
        if any(name not in known and value is not None for name, value in changes.items()):
            return None
        options = self.options | changes
        given = {k: v for k, v in options.items() if k in known and v is not None}
        return shlex.join(["posetra", *path, *_words(arguments, given, _shown)])


def _shown(word: str) -> str:
    """A word of a command without any password. It may be an address, or a query with some."""
    is_query = re.match(r"(?i)\W*(select|with|from|pivot)\s", word)
    return without_quoted_passwords(word if is_query else without_password(word))


def _words(
    arguments: Iterable[str], options: dict[str, Any], shown: Callable[[str], str]
) -> list[str]:
    """A command's words, each of which goes through ``shown``."""
    words = list(map(shown, arguments))
    for name, value in options.items():
        words += map(shown, as_words(name, value))
    return words


_current: ContextVar[Call | None] = ContextVar("call", default=None)


@contextmanager
def running(call: Call) -> Iterator[None]:
    """A block in which ``commands`` builds on this call."""
    token = _current.set(call)
    try:
        yield
    finally:
        _current.reset(token)


def has_password() -> bool:
    """Whether a database's address was typed with its password, which ``commands`` leaves out."""
    if (call := _current.get()) is None:
        return False
    typed = call.arguments, call.options
    return _words(*typed, _shown) != _words(*typed, str)


def commands(remedies: Iterable[Remedy]) -> list[str]:
    """The running command with each remedy's changes, where it can take them."""
    call = _current.get()
    lines = (call.changed(remedy) for remedy in remedies) if call else ()
    return list(dict.fromkeys(line for line in lines if line))
