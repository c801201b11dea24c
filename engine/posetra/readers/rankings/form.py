"""What every layout of rankings is given and gives back, and the steps that they share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, excerpt
from posetra.numerics.arrays import Counts, Floats, Ids
from posetra.options.rankings import ReadingOptions
from posetra.readers.rankings.side_names import is_named
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.remedies import Remedy, flag
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings
from posetra.tables.rankings import check_size, natural_order

_LOW_WINS = (
    "(rank|place|position|(run)?time|error|cost|latency|duration|stroke)s?|loss(es)?|seconds|ms"
    "|elapsed|r?mse|mae|s?mape|[wc]er|perplexity|brier|logloss|regret|penalty|conceded|allowed"
    "|against"
)


@dataclass(frozen=True)
class Answers:
    """The cells that hold the rankings."""

    stream: TableStream
    table: pa.Table
    columns: Mapping[str, list[str]]
    """The columns that each option names."""
    options: ReadingOptions
    instance: Ids
    """The ranking that each data row belongs to. Only the long layouts spread one over several."""
    rows: int
    """How many rankings there are."""
    ids: pa.Array | None
    weight: Sequence[str]
    """The column that counts each row, if there is one."""
    keys: Sequence[str]
    """The columns that might say which rows are one game."""
    time: str | None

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
    scored: bool = False
    source: Ids | None = None
    """The row that each of the placings came from, unless each row gave exactly one."""
    times: Counts | None = None
    """How many games each one stands for, where the cells count games."""


@dataclass(frozen=True, eq=False)
class Form:
    """One layout: the options that describe it, and its reader."""

    summary: str
    needs: Mapping[str, object]
    """The options, each with an example of its value."""
    read: Callable[[Answers], Found]
    allows: tuple[str, ...] = ()
    long: bool = False
    """Whether rows with one id make one ranking."""

    @property
    def example(self) -> str:
        """Its options, for a message."""
        return " ".join(flag(option, value) for option, value in self.needs.items())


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


def lowest_wins(name: str) -> bool:
    """Whether a column is named as a score of which the lowest is the best."""
    is_stage = is_named(name, "time") and is_named(name, "full|half|extra|regular")
    return is_named(name, _LOW_WINS) and not is_stage  # As in full_time_goals.


def direction_notices(names: Sequence[str], scores: Placings) -> list[Notice]:
    """A warning, for scores whose highest wins, if their names or values suggest the opposite."""
    sample = np.sort(scores.take(np.arange(min(len(scores), 200))).by_label(), axis=1)
    in_place = (sample == np.arange(1, scores.labels + 1)) | np.isnan(sample)
    if not (in_place.all(1).mean() > 0.8 or all(map(lowest_wins, names))):
        return []
    text = (
        f"The highest score wins, but {excerpt(names[0])} looks like a place, a time or a "
        f"cost. If the lowest should win, add {flag('lower_is_better', True)}."
    )
    return [Notice("score_direction", text, Remedy(lower_is_better=True))]
