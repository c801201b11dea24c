"""One column's cells as numbers, with a record of what the column held."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError
from posetra.numerics.arrays import Counts, Floats
from posetra.readers.scan import values
from posetra.remedies import Remedy, flag
from posetra.tables.columns import to_numpy, whole

SHORT_SCALE = 12
"""The most values of a numeric column that is taken for a scale, and not for a measurement."""


@dataclass
class ColumnReader:
    """Turns each batch of a column into numbers. A text's number is its place in ``texts``."""

    name: str
    delimiter: str
    nominal: tuple[str, ...]
    """The columns that the user called nominal."""
    is_text: bool | None = None
    """None until a cell with a value was seen."""
    is_declared: bool = False
    """Whether the source says that the values are categories."""
    declared_order: list[str] = field(default_factory=list)
    """The categories, if the source says that they are ordered."""
    texts: dict[str, int] = field(default_factory=dict)
    placeholders: set[str] = field(default_factory=set)
    """The words such as NA that were read as gaps."""
    distinct: Floats = field(default_factory=lambda: np.zeros(0))
    """The numbers seen, ascending. It stops growing once ``has_many`` is true."""
    gaps: int = 0

    @property
    def has_many(self) -> bool:
        """Whether there are more values than are kept track of."""
        return max(len(self.distinct), len(self.texts)) > limits.CATEGORIES

    def read(self, column: pa.ChunkedArray, counts: Counts, first_row: int) -> Floats:
        """A batch's cells in the narrowest type that holds them, with NaN for a gap."""
        if self.is_text is None:
            self._choose(column)
        cells = self._codes(column) if self.is_text else self._numbers(column, first_row)
        self.gaps += int(counts[np.isnan(cells)].sum())
        if not self.has_many:
            seen = to_numpy(pc.unique(pa.array(cells[counts > 0])))
            self.distinct = np.union1d(self.distinct, seen[~np.isnan(seen)])
        halves = self.distinct.clip(-2048, 2048).astype(np.float16)
        is_narrow = self.is_text or (not self.has_many and (halves == self.distinct).all())
        return cells[counts > 0].astype(np.float16 if is_narrow else np.float64)

    def _choose(self, column: pa.ChunkedArray) -> None:
        """Decide between text and numbers, if this batch has a value to decide by."""
        texts = set(values.encode(column)[1].drop_null().to_pylist())
        if not (words := {text for text in texts if not values.is_placeholder(text)}):
            return
        if pa.types.is_dictionary(column.type):
            self.is_declared = True
            if column.type.ordered:
                self.declared_order = values.texts(whole(column).dictionary).to_pylist()
        elif {word.lower() for word in words} <= {"true", "false"}:
            self.is_declared, self.declared_order = True, sorted(words, key=str.lower)
        # Among a few values, one such as "5+" or "none" is a category, and no misspelt number.
        is_worded = len(words) <= SHORT_SCALE and not all(map(values.looks_numeric, words))
        is_named = self.is_declared or self.name in self.nominal
        self.is_text = is_named or is_worded or not values.is_numeric(column)

    def _codes(self, column: pa.ChunkedArray) -> Floats:
        if self.has_many:
            return np.where(to_numpy(values.texts(column).is_valid()), 0.0, np.nan)
        codes, texts = values.encode(column)
        numbers = np.full(len(texts), np.nan)
        for place, text in enumerate(texts.to_pylist()):
            if text is not None and values.is_placeholder(text):
                self.placeholders.add(text)
            elif text is not None:
                numbers[place] = (
                    0 if self.has_many else self.texts.setdefault(text, len(self.texts))
                )
        return numbers.take(codes)

    def _numbers(self, column: pa.ChunkedArray, first_row: int) -> Floats:
        if self.is_text is None:
            return np.full(len(column), np.nan)
        remedy = (
            f"If that means no answer, name it with {flag('na_values')}. If the column holds "
            f"categories, name it with {flag('nominal')}."
        )
        try:
            return values.numbers(
                column, self.name, first_row=first_row, delimiter=self.delimiter, remedy=remedy
            )
        except InputError as error:
            texts = values.encode(column)[1].drop_null().to_pylist()
            words = [text for text in texts if not values.looks_numeric(text) or "inf" in text]
            remedies = [Remedy(na_values=tuple(words))] if 0 < len(words) <= 3 else []
            as_nominal = Remedy(nominal=(*self.nominal, self.name))
            raise InputError(error.text, *remedies, as_nominal) from None
