"""Options in messages, as data that the terminal shows as flags and Python as keywords.

A message names an option in its text with ``flag``, and offers a change of options that would
settle the matter with a ``Remedy``.
"""

import shlex
from collections.abc import Iterable
from typing import Any

# Unicode keeps these three code points for a program's own use, so no user's text has them.
_OPEN, _OR, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"

_OBJECTS = {"store": "a Store", "spark": "Spark"}
"""The flags for which Python takes an object, and has no keyword."""


def flag(name: str, value: object = None) -> str:
    """An option for the text of an error or a notice, which keeps both of its spellings.

    ``flag("max_size", 3)`` is shown as ``--max-size 3`` in the terminal, and as ``max_size=3`` in
    Python. Any other text must go through ``for_terminal`` or ``for_python`` to be shown.
    """
    in_terminal = shlex.join(as_words(name, True if value is None else value))
    return f"{_OPEN}{in_terminal}{_OR}{_as_keyword(name, value)}{_CLOSE}"


def for_terminal(text: str) -> str:
    """A text with each of its options as a flag."""
    return _spelled(text, 0)


def for_python(text: str) -> str:
    """A text with each of its options as a keyword."""
    return _spelled(text, 2)


def _spelled(text: str, side: int) -> str:
    first, *rest = text.split(_OPEN)
    mentions = (part.partition(_CLOSE) for part in rest)
    return first + "".join(both.partition(_OR)[side] + after for both, _, after in mentions)


def as_words(name: str, value: object) -> list[str]:
    """An option as words of a command line.

    A boolean is a switch, a tuple is a comma list, and a list repeats the flag.
    """
    dashed = name.rstrip("_").replace("_", "-")  # The keyword ``for_`` is the flag ``--for``.
    if isinstance(value, bool):
        return [f"--{dashed}" if value else f"--no-{dashed}"]
    if isinstance(value, list):
        return [word for one in value for word in as_words(name, one)]
    return [f"--{dashed}", ",".join(map(str, value)) if isinstance(value, tuple) else str(value)]


def _as_keyword(name: str, value: object) -> str:
    if name in _OBJECTS:
        return _OBJECTS[name]
    if isinstance(value, tuple):
        value = value[0] if len(value) == 1 else list(value)
    return f"`{name}`" if value is None else f"{name}={value!r}"


class Remedy:
    """A change to what the user asked for. The command line shows it as a whole command.

    ``Remedy(id=("date", "receipt"), item="product")`` sets two options, and keeps the others as
    they were given. None leaves an option out, and ``data=None`` leaves out the source itself.

    Attributes:
        options: The new values, by their keywords.
        command: Another command to run in place of this one, such as ``"rank leaderboard"``.
    """

    def __init__(self, command: str | None = None, /, **options: Any) -> None:
        self.command = command
        self.options = options

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Remedy) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.command)

    def __repr__(self) -> str:
        return f"<Remedy: {self.keywords()}>"

    def keywords(self) -> str:
        """The change as Python's keywords, such as ``id='order', item='product'``."""
        words = [
            f"without `{name}`" if value is None else _as_keyword(name, value)
            for name, value in self.options.items()
            if name != "data"
        ]
        if "data" in self.options:
            words.insert(0, f"source={self.options['data']!r}")
        if self.command is not None:
            words.insert(0, f"posetra.{self.command.split()[-1]}")
        return ", ".join(words)


def with_keywords(text: str, remedies: Iterable[Remedy]) -> str:
    """A message as Python shows it: its text, then a line for each remedy."""
    return "\n".join([for_python(text), *(f"Try: {remedy.keywords()}" for remedy in remedies)])
