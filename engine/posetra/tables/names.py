"""The one way in which an option's value is matched to the names of columns."""

import fnmatch
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

Columns: TypeAlias = str | int | Sequence[str | int] | None
"""A name, a comma list or a sequence. A name may be a glob, or a position from 1."""


def same_name(wanted: str, known: Sequence[str]) -> str | None:
    """The known name that is spelled so, or else the first that differs only in case."""
    if wanted in known:
        return wanted
    return next((name for name in known if name.casefold() == wanted.casefold()), None)


def words_of(name: str) -> list[str]:
    """The words and numbers of a name, in lower case: ``HomeTeam_2`` has home, team and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def as_people_sort(name: str) -> tuple[list[str | float], str]:
    """A key by which '9 kg' comes before '10 kg'."""
    parts = re.split(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)", name.casefold())
    return [float(part) if at % 2 else part for at, part in enumerate(parts)], name


def match_columns(
    wanted: Columns,
    known: Sequence[str],
    missing: Callable[[str], Exception],
    *,
    positions: bool = True,
) -> list[str]:
    """The known names that an option stands for, each once, in the order that it gives them.

    Each part is tried as a name, then as a position, then as a glob. ``missing`` makes the error
    for a part that matches nothing. Turn ``positions`` off unless ``known`` is a whole header.
    """
    if wanted is None:
        return []
    if isinstance(wanted, str | int):
        wanted = str(wanted).strip(", ").split(",")
    found: list[str] = []
    for part in _rejoined(list(map(str, wanted)), known):
        matches = _matches(part, known, positions)
        if not matches:
            raise missing(part)
        found += matches
    return list(dict.fromkeys(found))


def _rejoined(parts: list[str], known: Sequence[str]) -> Iterator[str]:
    """The parts of a comma list, with any name that itself has commas put together again."""
    most = 1 + max((name.count(",") for name in known), default=0)
    while parts:
        runs = range(min(len(parts), most), 1, -1)
        length = next((n for n in runs if same_name(",".join(parts[:n]).strip(), known)), 1)
        yield ",".join(parts[:length]).strip()
        parts = parts[length:]


def _matches(part: str, known: Sequence[str], positions: bool) -> list[str]:
    if (name := same_name(part, known)) is not None:
        return [name]
    if positions and part.isdecimal() and 1 <= int(part) <= len(known):
        return [known[int(part) - 1]]
    globbed = [name for name in known if fnmatch.fnmatchcase(name, part)]
    loosely = [name for name in known if fnmatch.fnmatchcase(name.casefold(), part.casefold())]
    # 'rank*' takes Rank2 along with rank1, but 'L*' does not take length along with L1.
    families = {_unnumbered(name) for name in globbed}
    return [name for name in loosely if not globbed or _unnumbered(name) in families]


def _unnumbered(name: str) -> str:
    """What the columns of a numbered family share. A name without a number is its own family."""
    return re.sub(r"\d+", "0", name.casefold()) if re.search(r"\d", name) else name
