"""Reading a well-formed command line without Typer's parser.

That parser loads Pydantic and builds a validator for each of fifty options, which is a fifth of a
small run. Help, slips and every unusual form are still left to it.
"""

import inspect
import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args, get_origin

from typer.models import ArgumentInfo


class _Unusual(ValueError):
    """Typer must read this line."""


def parse(parameters: Iterable[inspect.Parameter], words: Sequence[str]) -> dict[str, Any] | None:
    """Each parameter's value, as Typer would give it. None if the line is not plain."""
    try:
        return _parse(list(parameters), list(words))
    except ValueError:
        return None


def _parse(parameters: list[inspect.Parameter], words: list[str]) -> dict[str, Any]:
    arguments = [p for p in parameters if isinstance(_details(p), ArgumentInfo)]
    options = {f"--{p.name.replace('_', '-')}": p for p in parameters if p not in arguments}
    given: dict[str, Any] = {}
    while words:
        word = words.pop(0)
        if word in options and _kind(options[word]) is bool:
            parameter, value = options[word], True
        elif word in options and words:
            parameter, value = options[word], _value(options[word], words.pop(0))
        elif arguments and not word.startswith("-"):
            parameter = arguments.pop(0)
            value = _value(parameter, word)
        else:
            raise _Unusual
        if parameter.name in given:
            raise _Unusual
        given[parameter.name] = value
    return {p.name: given[p.name] if p.name in given else _default(p) for p in parameters}


def _details(parameter: inspect.Parameter) -> Any:
    return get_args(parameter.annotation)[1]


def _kind(parameter: inspect.Parameter) -> Any:
    """The annotated type, without ``| None``."""
    kind = get_args(parameter.annotation)[0]
    return get_args(kind)[0] if type(None) in get_args(kind) else kind


def _value(parameter: inspect.Parameter, word: str) -> Any:
    kind, details = _kind(parameter), _details(parameter)
    if kind is str or (get_origin(kind) is Literal and word in get_args(kind)):
        return word
    if kind not in (int, float) or not word.isascii() or details.max is not None:
        raise _Unusual
    if details.min is not None and kind(word) < details.min:
        raise _Unusual
    return kind(word)


def _default(parameter: inspect.Parameter) -> Any:
    if text := os.environ.get(_details(parameter).envvar or ""):
        return _value(parameter, text)
    if parameter.default is parameter.empty:
        raise _Unusual
    return parameter.default
