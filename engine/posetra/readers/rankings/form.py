"""What every layout of rankings is given and gives back, and the steps that they share."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, excerpt
from posetra.numerics.arrays import Floats, Ids
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.remedies import flag
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings
from posetra.tables.rankings import check_size, natural_order

_LOW_WINS = re.compile(r"(^|[\W_])(rank|place|position|(run)?time|error|loss|cost)s?($|[\W_])")


@dataclass(frozen=True)
class Answers:
    """The cells that hold the rankings."""

    stream: TableStream
    table: pa.Table
    columns: Mapping[str, list[str]]
    """The columns that each option names."""
    instance: Ids
    """The ranking that each data row belongs to. Only the long layouts spread one over several."""
    rows: int
    """How many rankings there are."""
    ids: pa.Array | None
    separator: str | None = None
    top_lists: bool = False
    cutoff: float | None = None

    def numbers(self, name: str) -> Floats:
        """A column as floats, with NaN for missing."""
        return values.numbers(self.table[name], name, delimiter=self.stream.delimiter)

    def labels(self, option: str) -> dict[str, pa.Array]:
        """The columns of an option as text, by name."""
        return {name: values.texts(self.table[name]) for name in self.columns[option]}


@dataclass(frozen=True)
class Found:
    """What a layout makes of the cells. Where there are scores, they are the places as written."""

    labels: Sequence[str]
    placings: Placings
    words: str
    """The layout, for the line that says how the data were read."""
    notices: Sequence[Notice] = ()
    sides: Sequence[str] = ()
    dropped: Ids = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    """The rankings to leave out. A notice says why."""


@dataclass(frozen=True)
class Form:
    """One layout: the options that describe it, and its reader."""

    summary: str
    example: str
    needs: tuple[str, ...]
    read: Callable[[Answers], Found]
    allows: tuple[str, ...] = ()
    long: bool = False
    """Whether rows with one id make one ranking."""


def number_labels(
    columns: Mapping[str, pa.Array], most: int = limits.LABELS
) -> tuple[list[str], Ids]:
    """The labels of some text columns in natural order, and the (rows, columns) label numbers."""
    for name, column in columns.items():
        if column.null_count:
            raise InputError(
                f"Column {excerpt(name)} is empty in data row "
                f"{pc.index(column.is_null(), True).as_py() + 1}. Give each row its label."
            )
    found = pc.unique(pa.chunked_array(list(columns.values())))
    check_size(0, len(found), most)
    ordered = found.take(natural_order(found.to_pylist()))
    numbers = [to_numpy(pc.index_in(column, ordered)) for column in columns.values()]
    return ordered.to_pylist(), np.column_stack(numbers)


def direction_notices(names: Sequence[str], scores: Placings) -> list[Notice]:
    """A warning, for scores whose highest wins, if their names or values suggest the opposite."""
    sample = np.sort(scores.take(np.arange(min(len(scores), 200))).by_label(), axis=1)
    in_place = (sample == np.arange(1, scores.labels + 1)) | np.isnan(sample)
    if not (in_place.all(1).mean() > 0.8 or all(_LOW_WINS.search(n.lower()) for n in names)):
        return []
    text = (
        f"The highest score wins, but {excerpt(names[0])} looks like a place, a time or a "
        f"cost. If the lowest should win, add {flag('lower_is_better', True)}."
    )
    return [Notice("score_direction", text)]
