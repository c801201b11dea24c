"""What speaks for a column in a role."""

from dataclasses import dataclass
from typing import NamedTuple


class Mark(NamedTuple):
    """Something that speaks for a reading, or with negative points against it."""

    points: float
    words: str = ""
    """How ``inspect`` says it."""
    decisive: bool = False
    """Whether a table that is no order lines would hardly have it."""


@dataclass(frozen=True)
class Choice:
    """Some columns for a role, with their marks."""

    columns: tuple[str, ...]
    marks: tuple[Mark, ...] = ()

    @property
    def points(self) -> float:
        return sum(mark.points for mark in self.marks)

    @property
    def is_decisive(self) -> bool:
        return any(mark.decisive for mark in self.marks)

    @property
    def reason(self) -> str:
        """The marks in words."""
        return "; ".join(mark.words for mark in self.marks if mark.words)
