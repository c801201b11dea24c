"""Posetra's errors, and the checks on options that raise them."""

import difflib
import numbers
from collections.abc import Iterable
from typing import Self

from posetra.passwords import without_password
from posetra.remedies import Remedy, flag, for_terminal, with_keywords


class PosetraError(Exception):
    """The base of every error that Posetra raises. Its message names a cause and a remedy.

    Attributes:
        text: The message, in which options are written with ``flag``.
        remedies: The changes of options that may settle it, the likeliest first.
    """

    def __init__(self, text: str, *remedies: Remedy) -> None:
        super().__init__(text, *remedies)
        self.text = text
        self.remedies = remedies

    @property
    def message(self) -> str:
        """The text as the command line prints it, with flags."""
        return for_terminal(self.text)

    def after(self, words: str) -> Self:
        """The same error with some words in front, such as which board it concerns."""
        return type(self)(words + self.text, *self.remedies)

    def __str__(self) -> str:
        return with_keywords(self.text, self.remedies)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class InputError(PosetraError, ValueError):
    """The data or an option cannot be used as given."""


class LimitError(PosetraError):
    """The job is past one of the limits in ``posetra.limits``."""


class StoreError(PosetraError):
    """A store or an output file cannot be read or written."""


def missing_extra(what: str, extra: str) -> PosetraError:
    """The error for a feature whose optional dependency is not installed."""
    return PosetraError(
        f"{what} needs the '{extra}' extra. In Posetra's folder, run: pip install \".[{extra}]\""
    )


def listing(names: Iterable[object], most: int = 12) -> str:
    """The first few names, quoted, for a message."""
    quoted = [excerpt(name) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def excerpt(value: object, most: int = 60) -> str:
    """A user's value, quoted and kept short. A database's address loses its password."""
    text = without_password(str(value)[:2000])
    return repr(text if len(text) <= most else text[: most - 1] + "…")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known names, or nothing."""
    near = difflib.get_close_matches(name, known, n=3)
    return f" Did you mean {listing(near)}?" if near else ""


def counted(count: int, noun: str) -> str:
    """'1 row' or '2,000 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is not one of the choices."""
    if value not in (choices := list(choices)):
        raise InputError(f"{flag(name)} is {excerpt(value)}. Choose one of: {', '.join(choices)}.")


def check_range(name: str, value: object, low: float, high: float, *, ends: str = "[]") -> None:
    """Refuse a value outside an interval, whose ``ends`` are its two brackets. None passes."""
    if value is None:
        return
    if isinstance(value, numbers.Real):
        number = float(value)
        above = number > low or (number == low and ends[0] == "[")
        if above and (number < high or (number == high and ends[1] == "]")):
            return
    raise InputError(
        f"{flag(name)} is {_shown(value)}. Give a number in {ends[0]}{low:g}, {high:g}{ends[1]}."
    )


def check_whole(name: str, value: object, least: int, most: int = 2**53) -> None:
    """Refuse a value that is not a whole number in a range. None passes."""
    if value is None or (isinstance(value, numbers.Integral) and least <= int(value) <= most):
        return
    bounds = f"of at least {least}" if most == 2**53 else f"from {least} to {most:,}"
    raise InputError(f"{flag(name)} is {_shown(value)}. Give a whole number {bounds}.")


def _shown(value: object) -> object:
    """Text is named as such, since '3' would look like the number that is asked for."""
    return f"the text {value!r}" if isinstance(value, str) and value != "None" else value
