"""Posetra's errors, and the checks on options that raise them."""

import difflib
import numbers
from collections.abc import Iterable

from posetra.keywords import with_keywords


class PosetraError(Exception):
    """The base of every error that Posetra raises. Its message names a cause and a remedy.

    Messages are written with the command line's flags. As text, an error has Python's keywords.
    """

    @property
    def message(self) -> str:
        """The message as the command line prints it."""
        return str(self.args[0]) if self.args else ""

    def __str__(self) -> str:
        return with_keywords(self.message)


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
    """A user's value, quoted and kept short."""
    text = str(value)
    return repr(text if len(text) <= most else text[: most - 1] + "…")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known names, or nothing."""
    near = difflib.get_close_matches(name, known, n=3)
    return f" Did you mean {listing(near)}?" if near else ""


def counted(count: int, noun: str) -> str:
    """'1 row' or '2,000 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def check_choice(flag: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is not one of the choices."""
    if value not in (choices := list(choices)):
        raise InputError(f"{flag} is {excerpt(value)}. Choose one of: {', '.join(choices)}.")


def check_range(flag: str, value: object, low: float, high: float, *, ends: str = "[]") -> None:
    """Refuse a value outside an interval, whose ``ends`` are its two brackets. None passes."""
    if value is None:
        return
    if isinstance(value, numbers.Real):
        number = float(value)
        above = number > low or (number == low and ends[0] == "[")
        if above and (number < high or (number == high and ends[1] == "]")):
            return
    shown = f"the text {value!r}" if isinstance(value, str) else value
    raise InputError(f"{flag} is {shown}. Give a number in {ends[0]}{low:g}, {high:g}{ends[1]}.")


def check_whole(flag: str, value: object, least: int, most: int = 2**53) -> None:
    """Refuse a value that is not a whole number in a range. None passes."""
    if value is None or (isinstance(value, numbers.Integral) and least <= int(value) <= most):
        return
    bounds = f"of at least {least}" if most == 2**53 else f"from {least} to {most:,}"
    raise InputError(f"{flag} is {value}. Give a whole number {bounds}.")


def check_seed(seed: object) -> None:
    """Refuse a seed that NumPy's generators would."""
    check_whole("--seed", seed, 0, 2**32 - 1)
