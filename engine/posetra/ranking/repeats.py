"""Rows that repeat: copies of one observation, or different people who are alike.

A copy that stays in the training data gives a held-out row's answer away. People who share their
features must stay apart, though, or nothing could be learned about such people.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted
from posetra.numerics.arrays import (
    Array,
    Counts,
    Ids,
    count_by,
    offsets_of,
    owners,
    renumbered,
    scramble,
)
from posetra.ranking.metrics import distances
from posetra.ranking.neighbourhoods import Rows
from posetra.remedies import flag
from posetra.tables.columns import to_numpy, whole
from posetra.tables.origin import Notice
from posetra.tables.queries import group_rows
from posetra.tables.rankings import Rankings

_MOST_PARTS = 20_000
_MOST_SPLIT_PAIRS = 20_000_000
_FEW_VALUES = 8
_CROWD = 10
"""Rows for each combination of features, above which coarse features are taken for segments."""
_ENOUGH_ROWS = 20
"""With fewer distinct rows than this, a pattern in their counts may be chance."""
_NEAR_ROWS = 10
"""A row and its near-copies are looked for among this many nearest rows."""

_INDEPENDENT = Notice(
    "weights_independent",
    "A weight of n counts as n independent rows. If the weights only say how much a row "
    f"matters, give each row a value of {flag('groups')}, or the held-out error will be "
    "too low.",
)


def as_units(rankings: Rankings) -> Rankings:
    """The same data, in rows that can each be held out alone.

    Copies become one row, whose weight is their number. A weighted row that stands for different
    people becomes a row for each. Under ``groups``, the user has said which rows are related.
    """
    if not rankings.features.num_columns:
        return _split(rankings, rankings.weights)
    keys = _feature_keys(rankings.features)
    if np.diff(np.sort(keys)).all():
        return rankings
    cell = renumbered(keys)
    if rankings.groups is None:
        kinds = _row_keys(rankings, keys)
        first, kind = np.unique(kinds, return_index=True, return_inverse=True)[1:]
        counts = count_by(kind, rankings.weights, len(first))
        people = _people(counts, cell[first], rankings.features)
        if (people < counts).any():
            return _merged(rankings, first, counts, people)
    # A row whose features no other row has stays whole: nothing shows that they could come again.
    split = _split(rankings, np.where(np.bincount(cell)[cell] > 1, rankings.weights, 1))
    if len(split) > len(rankings) and rankings.groups is None:
        return replace(split, origin=split.origin.noting(_INDEPENDENT))
    return split


def _people(counts: Counts, cell: Ids, features: pa.Table) -> Counts:
    """How many independent observations each distinct row stands for.

    A *cell* is a combination of features. Different people in one cell sometimes disagree, and
    some of their rankings occur only once. Copies do neither.
    """
    answers, sizes = np.bincount(cell), np.bincount(cell, counts)
    if len(sizes) == 1:
        return counts
    unanimous, coarse = answers[cell] == 1, all(map(_is_coarse, features.columns))
    multiple = _times_written(counts)
    segments = coarse and (len(sizes) <= _FEW_VALUES or sizes.mean() > _CROWD)
    disagreement = np.count_nonzero(answers > 1) / np.count_nonzero(sizes > 1)
    people: Counts = np.maximum(counts // multiple, 1)
    if not segments and disagreement <= (0.05 if coarse else 0.25):
        return np.where(unanimous, 1, people)
    return people


def _times_written(counts: Counts) -> int:
    """How often the whole table was written, to judge by counts that chance would not give."""
    if len(counts) < _ENOUGH_ROWS or counts.min() == 1:
        return 1
    if (common := int(np.gcd.reduce(counts))) > 1:
        return common
    # Among counts of people, many as small as 2 or 3 would come with some of 1.
    smallest = np.count_nonzero(counts <= 3)
    if smallest >= max(_ENOUGH_ROWS / 2, len(counts) / 6):
        return round(float(counts[counts <= 5].mean()) + 0.5)
    return 1


def _is_coarse(column: pa.ChunkedArray) -> bool:
    """Whether different people could well have the same value: no fine measurement."""
    if pa.types.is_string(column.type):
        return True
    values = to_numpy(pc.unique(column).drop_null())
    return len(values) <= _FEW_VALUES or bool((values == np.round(values)).all())


def _merged(rankings: Rankings, first: Ids, counts: Counts, people: Counts) -> Rankings:
    order = np.argsort(first)
    distinct = replace(rankings.take(first[order]), weights=counts[order])
    merged = _split(distinct, people[order])
    copies = len(rankings) - len(merged)
    if copies < len(rankings) / 20:
        return merged
    text = (
        f"{counted(copies, 'row')} of {len(rankings):,} repeat another's features and ranking, "
        "and look like copies: each is held out with its original. If they are different "
        f"people, give {flag('groups')} a column that tells them apart."
    )
    return replace(merged, origin=merged.origin.noting(Notice("copied_rows", text)))


def _split(rankings: Rankings, wanted: Counts) -> Rankings:
    """Each row as the wanted number of parts of nearly equal weight, or fewer if too many."""
    if wanted.max(initial=1) <= 1:
        return rankings
    pairs = len(rankings.labels) * (len(rankings.labels) - 1) // 2
    room = max(min(_MOST_PARTS, _MOST_SPLIT_PAIRS // pairs), len(rankings))
    unit = -(-int(wanted.sum()) // room)
    parts = -(-wanted // unit)
    row = owners(parts)
    each, spare = np.divmod(rankings.weights, parts)
    gets_spare = np.arange(len(row)) - offsets_of(parts)[row] < spare[row]
    return replace(rankings.take(row), weights=each[row] + gets_spare)


def _feature_keys(features: pa.Table) -> Array:
    """A 64-bit hash of each row's features."""
    keys = np.zeros(features.num_rows, dtype=np.uint64)
    for column in features.columns:
        text = pa.types.is_string(column.type)
        keys = _mixed(keys, group_rows(whole(column))[0] if text else to_numpy(column))
    return keys


def _row_keys(rankings: Rankings, feature_keys: Array) -> Array:
    """A hash of all that each row says. Rows whose scores differ are no copies."""
    keys = feature_keys ^ outcome_keys(rankings.outcomes)
    if (scores := rankings.scores) is not None:
        for column in scores.T:
            keys = _mixed(keys, np.nan_to_num(column, nan=np.inf))
    return keys if rankings.by is None else _mixed(keys, group_rows(rankings.by)[0])


def _mixed(keys: Array, values: Array) -> Array:
    return scramble(keys ^ (values.astype(np.float64, copy=False) + 0.0).view(np.uint64))


def outcome_keys(outcomes: Array) -> Array:
    """A 64-bit hash of each row's outcomes."""
    mixers = scramble(np.arange(outcomes.shape[1])).view(np.int64)
    return scramble(np.einsum("ij,j->i", outcomes, mixers))


def near_copies(rows: Rows) -> list[Notice]:
    """A notice if many rows have a twin that is far closer, and agrees far more, than the rest.

    The rows are in a random order, so the first are a fair sample.
    """
    width = rows.points.shape[1]
    if len(rows) < 2 * _NEAR_ROWS or not width:
        return []
    asked = min(len(rows), 200, max(200_000_000 // rows.points.size, 40))
    # By chance, one distance is under this share of the next in about one row of twenty.
    gap = min(0.05 ** (1 / width), 0.25)
    advantages = np.zeros(asked)
    for row in range(asked):
        away = distances(rows.points[row, None], rows.points, rows.metric)[0]
        away[away == 0] = np.inf
        nearest = np.argpartition(away, _NEAR_ROWS)[:_NEAR_ROWS]
        nearest = nearest[np.argsort(away[nearest])]
        nearest = nearest[np.isfinite(away[nearest])]
        jumps = np.flatnonzero(away[nearest[:-1]] < gap * away[nearest[1:]])
        if len(jumps):
            twin, stranger = rows.outcomes[nearest[[0, jumps[-1] + 1]]] == rows.outcomes[row]
            advantages[row] = int(twin.all()) - int(stranger.all())
    if advantages.mean() < max(0.1, 3 * advantages.std() / np.sqrt(asked)):
        return []
    text = (
        "Many rows have a near-copy: a row with almost the same features and the same "
        "ranking. Held out apart, they predict each other, and the error on new rows will be "
        f"higher than estimated. Name what they share with {flag('groups')}, or keep one of "
        "each."
    )
    return [Notice("near_copies", text)]
