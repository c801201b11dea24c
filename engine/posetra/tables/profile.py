"""What some rows show of their columns: what each holds, and which ones determine which.

The roles of columns are read from these facts. Each is worked out when it is first asked for.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.numerics.arrays import Counts, Floats, Ids
from posetra.tables.columns import to_numpy, whole
from posetra.tables.times import Calendar

Kind: TypeAlias = Literal["empty", "flag", "whole", "decimal", "date", "clock", "text"]

_FLAGS = {"0", "1", "0.0", "1.0", "true", "false", "t", "f", "yes", "no", "y", "n"}
_NOTHING = {"na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "\\n"}
_WHOLE = r"[-+]?\d+([.,]0)?|\d([.,]\d+)?[eE]\+\d+"
_DECIMAL = r"[-+−(]?[$€£¥]?\s?[-−]?[\d.,]*\d[\d.,' ]*([eE]-\d+)?\s?([%$€£)]|[A-Z]{3})?"
_CLOCK = r"(?i)\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?"
_EXAMPLES = 200
_FIXED = 0.95
"""Real files have slips, so a key fixes a column if that is constant under this share of keys."""


class Profile:
    """Facts about a table of single values, which are compared as text. Null is the empty cell.

    A *key* is one column or several. Rows have the same key if they agree in all of them.
    """

    def __init__(self, table: pa.Table) -> None:
        self.rows: int = table.num_rows
        self.columns: list[str] = table.column_names
        self._table = table
        self._coded: Callable[[str], pa.DictionaryArray] = cache(self._encode)
        self._keys: dict[tuple[str, ...], Ids] = {}
        self._kinds: dict[str, Kind] = {}
        self._agreements: dict[tuple[str, ...], dict[str, float]] = {}

    def _encode(self, column: str) -> pa.DictionaryArray:
        return pc.dictionary_encode(whole(self._table[column]).cast(pa.string()))

    def values(self, column: str) -> pa.StringArray:
        """A column's distinct values, in the order of their first rows."""
        return self._coded(column).dictionary

    def examples(self, column: str) -> list[str]:
        """Up to a few hundred distinct values, from all over the column."""
        values = self.values(column)
        picked = np.arange(0, len(values), len(values) // _EXAMPLES + 1)
        return [text for text in values.take(picked).to_pylist() if text.lower() not in _NOTHING]

    def codes(self, *key: str) -> Ids:
        """Each row's key as a number from 0, and -1 where all its cells are empty."""
        if key not in self._keys:
            codes = to_numpy(self._coded(key[-1]).indices.fill_null(-1)).astype(np.int64)
            if len(key) > 1:
                joined = (self.codes(*key[:-1]) + 1) * (self.rows + 1) + codes + 1
                numbered = pc.dictionary_encode(pa.array(joined, mask=joined == 0))
                codes = to_numpy(numbered.indices.fill_null(-1)).astype(np.int64)
            self._keys[key] = codes
        return self._keys[key]

    def sizes(self, *key: str) -> Counts:
        """The number of rows with each value of a key."""
        return np.bincount(self.codes(*key) + 1)[1:]

    def distinct(self, *key: str) -> int:
        """The number of different values of a key."""
        return int(self.codes(*key).max(initial=-1)) + 1

    def missing(self, *key: str) -> int:
        """The number of rows in which a key is empty."""
        return int(np.count_nonzero(self.codes(*key) < 0))

    def repeats(self, *key: str) -> int:
        """The number of rows whose key an earlier row has too."""
        return self.rows - self.missing(*key) - self.distinct(*key)

    def chance(self, *key: str) -> float:
        """The chance that two rows drawn at random have the same key."""
        sizes = self.sizes(*key).astype(np.float64)
        return float(sizes @ (sizes - 1) / max(sizes.sum() * (sizes.sum() - 1), 1))

    def together(self, *key: str) -> float:
        """The share of a key's repeats that stand right below a row with the same key.

        It is 1 in a file that is sorted by the key, and near ``chance`` in a shuffled one.
        """
        codes = self.codes(*key)
        codes = codes[codes >= 0]
        return int(np.count_nonzero(codes[1:] == codes[:-1])) / max(self.repeats(*key), 1)

    def overlap(self, one: str, other: str) -> float:
        """Of the values in either column, the share that is in both."""
        both = int(pc.sum(pc.is_in(self.values(one), self.values(other)), min_count=0).as_py())
        return both / max(self.distinct(one) + self.distinct(other) - both, 1)

    def agreement(self, key: Sequence[str]) -> dict[str, float]:
        """For each column, the share of the key's repeated values under which it is constant.

        It is 1 where nothing contradicts that, as when no value of the key repeats.
        """
        if (key := tuple(key)) not in self._agreements:
            sample = {f"c{at}": self._coded(name).indices for at, name in enumerate(self.columns)}
            tables = {"sample": pa.table(sample | {"key": self.codes(*key)})}
            shares = [share[0].as_py() for share in database.run("roles/agreement", tables)]
            self._agreements[key] = dict(zip(self.columns, shares, strict=True))
        return self._agreements[key]

    def fixes(self, key: Sequence[str], column: str) -> bool:
        """Whether rows with the same key have the same value in a column, but for a few slips."""
        return self.agreement(key)[column] >= _FIXED

    def kind(self, column: str) -> Kind:
        """What nine in ten of a column's values are."""
        if column not in self._kinds:
            self._kinds[column] = _kind_of(self.examples(column))
        return self._kinds[column]

    def by_row(self, column: str, of_values: Floats) -> Floats:
        """A number for each of a column's ``values``, spread to the rows. NaN for an empty cell."""
        return np.append(of_values, np.nan)[self.codes(column)]

    def numbers(self, column: str) -> Floats:
        """The last number in each cell, such as 12 in 'R-0012' and 2.5 in '$2,50', or else NaN."""
        sign = pc.match_substring_regex(self.values(column), r"^[-−(]")
        parts = pc.extract_regex(self.values(column), r"(?P<number>\d+(?:[.,]\d+)?)\D*$")
        plain = pc.replace_substring(pc.struct_field(parts, "number"), ",", ".")
        numbers = to_numpy(plain.cast(pa.float64()))
        return self.by_row(column, np.where(to_numpy(sign), -numbers, numbers))


def _kind_of(examples: list[str]) -> Kind:
    def mostly(pattern: str) -> bool:
        return sum(bool(re.fullmatch(pattern, text)) for text in examples) >= 0.9 * len(examples)

    if not examples:
        return "empty"
    if len(examples) <= 2 and {text.lower() for text in examples} <= _FLAGS:
        return "flag"
    if mostly(_WHOLE):
        return "whole"
    if mostly(_CLOCK):
        return "clock"
    if mostly(r".*\d\d.*") and not mostly(r"-?\d+[.,]?\d*"):
        texts = pa.array(examples)
        if np.isfinite(Calendar.of("", texts).days(texts)).mean() >= 0.9:
            return "date"
    return "decimal" if mostly(_DECIMAL) else "text"
