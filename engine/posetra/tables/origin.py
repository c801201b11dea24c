"""Where a data set came from, how it was read, and what the user should know about it."""

from dataclasses import dataclass, replace
from typing import Self

from posetra.errors import counted
from posetra.remedies import Remedy, for_terminal, with_keywords


class Notice(str):
    """Something that the user should know, and that is no error. As a string it names keywords.

    Attributes:
        code: What programs read, such as ``abstains``. The wording may change.
        text: The wording, in which options are written with ``flag``.
        remedies: Changes of options that the user may want.
    """

    code: str
    text: str
    remedies: tuple[Remedy, ...]

    def __new__(cls, code: str, text: str, *remedies: Remedy) -> Self:
        notice = super().__new__(cls, with_keywords(text, remedies))
        notice.code, notice.text, notice.remedies = code, text, remedies
        return notice

    def __getnewargs__(self) -> tuple[str, str, *tuple[Remedy, ...]]:  # type: ignore[override]
        return self.code, self.text, *self.remedies

    @property
    def message(self) -> str:
        """The text as the command line prints it, with flags."""
        return for_terminal(self.text)

    def after(self, words: str) -> Self:
        """The same notice with some words in front, such as which file it concerns."""
        return type(self)(self.code, words + self.text, *self.remedies)


@dataclass(frozen=True)
class Origin:
    """Travels with a data set into every result."""

    name: str = "data"
    description: str = ""
    """One line: the layout, the rows, and the items or labels."""
    notices: tuple[Notice, ...] = ()
    inputs: tuple[str, ...] = ()
    """The files that were read."""
    noun: str = ""
    """What the data call one basket, such as ``invoice`` or ``passenger``, if they say."""

    def __post_init__(self) -> None:
        # A notice from a store of format 1 is bare text.
        coded = (n if isinstance(n, Notice) else Notice("uncoded", n) for n in self.notices)
        object.__setattr__(self, "notices", tuple(coded))

    def baskets(self, count: int) -> str:
        """So many baskets, as the data call them: '1 invoice' or '2,201 passengers'."""
        return counted(count, self.noun or "basket")

    def noting(self, *notices: Notice) -> Self:
        """The same origin with more notices."""
        return replace(self, notices=(*self.notices, *notices))

    def without(self, *codes: str) -> Self:
        """The same origin without the notices of these codes."""
        return replace(self, notices=tuple(n for n in self.notices if n.code not in codes))
