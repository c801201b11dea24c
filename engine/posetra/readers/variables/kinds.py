"""From what a column held to its kind and its levels."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from posetra import limits
from posetra.errors import LimitError, excerpt
from posetra.numerics.arrays import Floats
from posetra.readers.scan import values
from posetra.readers.variables.columns import SHORT_SCALE, ColumnReader
from posetra.remedies import flag
from posetra.tables.names import as_people_sort
from posetra.tables.variables import Kind, Variable

OTHER = "(other)"
_ID_NAME = re.compile(r"(^|[\W_])(?i:id|uuid|index)$|[a-z]I[Dd]$")
_SCALES = (
    "none, zero, very low, low, normal, mid, medium, moderate, high, very high",
    "very small, small, medium, large, very large",
    "no, none, mild, moderate, severe",
    "no, maybe, yes",
    "never, rarely, seldom, occasionally, sometimes, often, usually, very often, always",
    "very poor, very bad, poor, bad, fair, average, good, very good, excellent",
    "strongly disagree, disagree, somewhat disagree, slightly disagree, neutral, "
    "neither agree nor disagree, slightly agree, somewhat agree, agree, strongly agree",
    "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
)
"""The usual worded scales, for a text column that the user calls ordered."""


def variable_of(
    column: ColumnReader, sample: Floats, counts: Floats, total: int, ordered: bool
) -> Variable:
    """A column's kind.

    Args:
        sample: Its cells in evenly spaced rows, which occur ``counts`` times.
        total: The count of all rows.
        ordered: Whether the user called it ordered.
    """

    def left_out(kind: Kind, reason: str) -> Variable:
        return Variable(column.name, kind, reason, column.gaps)

    is_known, rows = ~np.isnan(sample), total - column.gaps
    sample, counts = sample[is_known].astype(np.float64), counts[is_known]
    is_given = ordered or column.name in column.nominal
    if not rows:
        return left_out("empty", "it has no values")
    if len(column.distinct) == 1:
        return left_out("constant", "it has one value")
    if is_given and column.is_text and column.has_many:
        raise _too_many(column, ordered, limits.CATEGORIES)
    if not is_given and (reason := _why_an_id(column, sample, rows)):
        return left_out("id", reason)
    if column.is_text:
        return _categories(column, sample, counts, ordered)
    if len(column.distinct) <= (limits.VARIABLE_LEVELS if ordered else SHORT_SCALE):
        names, count = tuple(map(_written, column.distinct)), len(column.distinct)
        reason = "as given" if ordered else "numbers on a short scale"
        tops = column.distinct
        return Variable(column.name, "ordered", reason, column.gaps, names, tops, np.arange(count))
    return _measurement(column, sample, counts, rows)


def _why_an_id(column: ColumnReader, sample: Floats, rows: int) -> str | None:
    count = len(column.distinct)
    if column.is_text and column.has_many:
        return f"it has over {limits.CATEGORIES:,} different texts"
    if column.is_text and count > 2 and 2 * count > rows and not column.declared_order:
        return "most of its texts differ"
    if count > SHORT_SCALE and _ID_NAME.search(column.name):
        return "it is named as one"
    if column.is_text or len(sample) <= SHORT_SCALE or (sample != sample.round()).any():
        return None
    # A count or an amount may differ in every row too, but it then leaves holes in its range.
    all_differ = len(np.unique(sample)) == len(sample) and (column.has_many or count == rows)
    is_dense = np.ptp(sample) < 1.5 * rows
    return "it numbers the rows" if all_differ and is_dense else None


def _categories(column: ColumnReader, sample: Floats, counts: Floats, ordered: bool) -> Variable:
    texts = list(column.texts)
    seen = [texts[int(number)] for number in column.distinct]
    kind: Kind = "nominal"
    reason = "categories" if column.is_declared else "text"
    names = sorted(seen, key=as_people_sort)
    if column.name in column.nominal:
        reason = "as given"
    elif ordered or column.declared_order:
        kind, reason = "ordered", "as given" if ordered else "ordered categories"
        names = _in_order(names, column.declared_order)
    if len(names) > limits.VARIABLE_LEVELS and kind == "ordered":
        raise _too_many(column, True, limits.VARIABLE_LEVELS)
    if len(names) > limits.VARIABLE_LEVELS:
        mass = np.bincount(sample.astype(np.int64), counts, len(texts))
        common = sorted(names, key=lambda name: -mass[column.texts[name]])
        names = [*sorted(common[: limits.VARIABLE_LEVELS - 1], key=as_people_sort), OTHER]
        reason += f", of which the {len(seen) - len(names) + 1:,} rarest values are one level"
    place = {name: level for level, name in enumerate(names)}
    levels = np.array([place.get(text, len(names) - 1) for text in seen])
    return Variable(column.name, kind, reason, column.gaps, tuple(names), column.distinct, levels)


def _in_order(names: list[str], declared: Sequence[str]) -> list[str]:
    """By the source's own order, or else by a usual scale, or else as they are."""
    if set(names) <= set(declared):
        return sorted(names, key=declared.index)
    words = {name: re.sub(r"[\W_]+", " ", name.lower()) for name in names}
    scales = [scale.split(", ") for scale in _SCALES]
    scale = next((scale for scale in scales if set(words.values()) <= set(scale)), None)
    return names if scale is None else sorted(names, key=lambda name: scale.index(words[name]))


def _measurement(column: ColumnReader, sample: Floats, counts: Floats, rows: int) -> Variable:
    """Three to five parts of like size: as many as leave five rows in each cell of a triple."""
    distinct, place = np.unique(np.append(sample, column.distinct[:2]), return_inverse=True)
    below = np.bincount(place[:-2], counts, len(distinct)).cumsum()[:-1]
    cuts: list[int] = []
    done, whole = 0.0, counts.sum()
    # Each cut divides what is left, so a value that most rows share does not use up all the parts.
    for parts in range(int(np.clip(np.cbrt(rows / 5), 3, 5)), 1, -1):
        cuts.append(int(np.abs(below - done - (whole - done) / parts).argmin()))
        done = below[cuts[-1]]
    tops = distinct[np.unique(cuts)]
    ends = _short_texts(tops)
    names = [f"{low} to {high}" for low, high in itertools.pairwise(ends)]
    return Variable(
        column.name,
        "measurement",
        "numbers, cut at their quantiles",
        column.gaps,
        levels=(f"up to {ends[0]}", *names, f"over {ends[-1]}"),
        tops=np.append(tops, np.inf),
        level_of_top=np.arange(len(tops) + 1),
    )


def _short_texts(numbers: Floats) -> list[str]:
    """The numbers with four digits, or as many more as keep them apart."""
    for digits in range(4, 18):
        texts = [_written(n if n == round(n) else float(f"{n:.{digits}g}")) for n in numbers]
        if len(set(texts)) == len(texts):
            break
    return texts


def _written(number: float) -> str:
    return values.text_of(float(number)) or ""


def _too_many(column: ColumnReader, ordered: bool, limit: int) -> LimitError:
    return LimitError(
        f"{excerpt(column.name)} has more than {limit:,} values, which is the limit for "
        f"{'ordered ' if ordered else ''}categories. Group its values first, for example with "
        f"{flag('sql')}, or leave it out of {flag('columns')}."
    )
