"""How an option is declared. Its flag, help, check and entry in ``parameters`` follow from that.

    @dataclass(frozen=True, kw_only=True)
    class SearchOptions(Options):
        max_size: Annotated[int, Option("The most items in a combination.", whole(2))] = 3

The type ``Literal[...]`` gives an option its choices.
"""

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, Literal, Self, TypeAlias, get_args, get_origin

from posetra.errors import check_choice, check_range, check_whole

Check: TypeAlias = Callable[[str, Any], None]
"""Takes an option's name and value, and raises an ``InputError`` if the value will not do."""


@dataclass(frozen=True)
class Option:
    """What there is to say of an option, besides its name, type and default."""

    help: str
    check: Check | None = None
    _: KW_ONLY
    topic: str | None = None
    """Its heading in ``--help``."""
    metavar: str | None = None
    """What ``--help`` calls its value, such as ``FILE``."""
    many: Literal["commas", "repeated"] | None = None
    """How the command line gives several values. The record holds them as a tuple."""


def columns(help: str, *, topic: str | None = None) -> Option:
    """An option of the type ``tuple[str, ...]`` that names any number of columns."""
    return Option(help, topic=topic, metavar="COL", many="commas")


def column(help: str, *, topic: str | None = None) -> Option:
    """An option that names one column."""
    return Option(help, topic=topic, metavar="COL")


def whole(least: int, most: int = 2**53) -> Check:
    """The check for a whole number in a range."""
    return functools.partial(check_whole, least=least, most=most)


def between(low: float, high: float, ends: str = "[]") -> Check:
    """The check for a number in an interval, whose ``ends`` are its two brackets."""
    return functools.partial(check_range, low=low, high=high, ends=ends)


@dataclass(frozen=True, kw_only=True)
class Options:
    """A checked record of what was asked. A subclass declares its options as fields.

    A check that concerns two options goes in the subclass's ``__post_init__``, after this one's.
    """

    def __post_init__(self) -> None:
        for field in fields(self):
            kind, option = get_args(field.type)
            value = getattr(self, field.name)
            if option.many:
                object.__setattr__(self, field.name, value := _several(value, option.many))
            if value is None and field.default is None:
                continue
            if choices := _choices(kind):
                check_choice(field.name, value, choices)
            if option.check:
                option.check(field.name, "None" if value is None else value)

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """The record of a public function's arguments, which it passes as ``locals()``."""
        return cls(**{field.name: arguments[field.name] for field in fields(cls)})

    def keywords(self) -> dict[str, Any]:
        """The options as the public function takes them."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def parameters(self) -> dict[str, Any]:
        """The options as a result records them: columns as a comma list, and items as a list."""
        found = self.keywords()
        for field in fields(self):
            many = get_args(field.type)[1].many
            if many == "commas":
                found[field.name] = ",".join(found[field.name]) or None
            elif many == "repeated":
                found[field.name] = list(found[field.name])
        return found


def _several(value: object, many: str) -> tuple[Any, ...]:
    """One value, several, or None, as a tuple. Names of columns are also split at commas."""
    if value is None:
        return ()
    one = isinstance(value, str) or not isinstance(value, Iterable)
    if many == "repeated":
        return (value,) if one else tuple(value)  # type: ignore[arg-type]
    parts = str(value).split(",") if one else map(str, value)  # type: ignore[call-overload]
    return tuple(part for part in parts if part.strip())


def _choices(kind: Any) -> list[str]:
    """The values of a ``Literal``, which may be one side of a union with None."""
    literals = (part for part in (kind, *get_args(kind)) if get_origin(part) is Literal)
    return [choice for literal in literals for choice in get_args(literal)]
