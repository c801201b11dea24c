"""The classes of an outcome, for ``contrast`` and ``information``."""

from collections.abc import Callable
from typing import NamedTuple, Self

import pyarrow as pa

from posetra.errors import listing
from posetra.tables.origin import Notice, Origin


class Outcome(NamedTuple):
    """An outcome's values, divided into its classes and the words that stand for a gap."""

    classes: pa.Array
    """Sorted."""
    gap_words: list[str]

    @classmethod
    def of(cls, values: pa.Array, is_gap: Callable[[str], bool]) -> Self:
        """Divide the distinct values. A word such as NA is a class if there is no second one."""
        texts = sorted(filter(None, values.to_pylist()))
        classes = [text for text in texts if not is_gap(text)]
        if len(classes) < 2:
            return cls(pa.array(texts, pa.string()), [])
        return cls(pa.array(classes), list(filter(is_gap, texts)))

    def notices(self, dropped: int, origin: Origin) -> list[Notice]:
        """A notice if this many baskets are in no class."""
        text = f"Dropped {origin.baskets(dropped)} without an outcome."
        if self.gap_words:
            text += f" Read {listing(self.gap_words)} as a gap."
        return [Notice("no_outcome", text)] if dropped else []
