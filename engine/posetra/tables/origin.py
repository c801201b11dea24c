"""Where a data set came from, how it was read, and what the user should know about it."""

from dataclasses import dataclass, replace
from typing import Self


class Notice(str):
    """Something that the user should know, and that is no error.

    People read its text, which may be reworded. Programs read its ``code``, such as ``abstains``.
    """

    code: str

    def __new__(cls, code: str, text: str) -> Self:
        notice = super().__new__(cls, text)
        notice.code = code
        return notice

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.code, str(self)


@dataclass(frozen=True)
class Origin:
    """Travels with a data set into every result."""

    name: str = "data"
    description: str = ""
    """One line: the layout, the rows, and the items or labels."""
    notices: tuple[Notice, ...] = ()
    inputs: tuple[str, ...] = ()
    """The files that were read."""

    def __post_init__(self) -> None:
        # A notice from a store of format 1 is bare text.
        coded = (n if isinstance(n, Notice) else Notice("uncoded", n) for n in self.notices)
        object.__setattr__(self, "notices", tuple(coded))

    def noting(self, *notices: Notice) -> Self:
        """The same origin with more notices."""
        return replace(self, notices=(*self.notices, *notices))

    def without(self, *codes: str) -> Self:
        """The same origin without the notices of these codes."""
        return replace(self, notices=tuple(n for n in self.notices if n.code not in codes))
