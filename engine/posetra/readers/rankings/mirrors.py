"""Games that have a row for each side: the same two labels, swapped, with the result mirrored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from posetra.errors import counted, excerpt
from posetra.numerics.arrays import Floats, Ids, Mask, crossed, run_starts
from posetra.readers.rankings import side_names
from posetra.readers.rankings.form import Answers
from posetra.readers.scan import values
from posetra.remedies import flag
from posetra.tables.origin import Notice

_ROWS_TESTED = 3_000
_ROWS_OF_A_MEETING = 4
"""Under a key that tells games apart, two labels have at most this many rows, on average."""
_SEVERAL = 4
"""So many agreements are no coincidence."""


class _Rows(NamedTuple):
    """Games in a form that is the same whichever side is listed first."""

    pair: Ids
    result: Ids
    swapped: Mask

    def take(self, rows: Ids) -> "_Rows":
        return _Rows(*(column[rows] for column in self))


def second_rows(
    answers: Answers, sides: Sequence[str], rows: Ids, label: Ids, merit: Floats
) -> tuple[Ids, Notice | None]:
    """Those of the data ``rows`` that repeat an earlier one from the other side, and a notice.

    Return matches can mirror each other too. So nearly all rows must, far beyond chance, and
    something more must show that two rows are one game: a shared id or date, a side that is called
    the opponent, whole scores that agree, or the order of the rows.
    """
    nothing = rows[:0]
    if len(rows) < _SEVERAL:
        return nothing, None
    swapped = label[:, 0] > label[:, 1]
    pair = np.minimum(*label.T).astype(np.int64) * (int(label.max()) + 1) + np.maximum(*label.T)
    # Whole pairs are tested, so that each row's twin is among them.
    some = np.flatnonzero((pair - pair[0]) % -(-len(rows) // _ROWS_TESTED) == 0)

    def codes(name: str, chosen: Ids) -> Ids:
        return values.encode(values.texts(answers.table[name].take(rows[chosen])))[0]

    def games(chosen: Ids) -> _Rows:
        own = np.where(swapped[chosen, None], merit[chosen, ::-1], merit[chosen])
        weights = [codes(name, chosen) for name in answers.weight]
        return _Rows(pair[chosen], crossed(*own.T, *weights), swapped[chosen])

    tested, is_log = games(some), side_names.opponent_of(sides) is not None
    varied = crossed(tested.pair, tested.result).max() - len(set(tested.pair)) + 1 >= _SEVERAL
    everything = np.arange(len(rows))
    for name in answers.keys:
        key = codes(name, some)
        meetings = crossed(key, tested.pair).max() + 1
        names_games = meetings == key.max() + 1 >= _SEVERAL
        tells_games_apart = len(some) <= _ROWS_OF_A_MEETING * meetings
        believable = tells_games_apart and (is_log or varied or names_games)
        if believable and _are_mirrored(tested, key, partly=is_log):
            again = _repeats(games(everything), codes(name, everything))
            return rows[again], _notice(again, f" and the same {excerpt(name)}")

    if answers.time or not _are_mirrored(tested, np.zeros_like(some), partly=False):
        return nothing, None
    whole = games(everything)
    if is_log or (varied and tested.result.max() > 2) or _in_step(whole):
        again = _repeats(whole, np.zeros_like(everything))
        return rows[again], _notice(again, "")
    text = (
        "Every game appears again with its sides swapped and the same winner. Both rows count. If "
        f"they are one game, keep one of them with {flag('sql')}."
    )
    return nothing, Notice("mirrored_games", text) if varied else None


def _are_mirrored(rows: _Rows, key: Ids, *, partly: bool) -> bool:
    """Whether the rows with one key pair off. ``partly``: some teams' own rows may be missing."""
    meeting = crossed(key, rows.pair)
    cell = crossed(meeting, rows.result)

    def twins(group: Ids) -> Floats:
        swapped = np.bincount(group, rows.swapped)
        fewer: Floats = np.minimum(swapped, np.bincount(group) - swapped)
        return fewer

    both_ways = (twins(meeting) > 0)[meeting]
    unmatched = both_ways.sum() - 2 * twins(cell).sum()
    by_chance = 0.8 * np.sqrt(np.bincount(cell, both_ways)).sum()
    most = both_ways.mean() >= (0.2 if partly else 0.8)
    return bool(most and unmatched <= by_chance / 10)


def _in_step(rows: _Rows) -> bool:
    """Whether each twin comes right after its row, or all the twins after all the rows."""
    half = len(rows.pair) // 2
    for first, second in (
        (np.arange(half) * 2, np.arange(half) * 2 + 1),
        (np.arange(half), np.arange(half) + half),
    ):
        one, other = rows.take(first), rows.take(second)
        twins = (
            (one.pair == other.pair) & (one.result == other.result) & (one.swapped != other.swapped)
        )
        # A generated table that lists every case in turn is in step too, but is not in disorder.
        if twins.all() and run_starts(one.result).sum() >= 2 * _SEVERAL:
            return True
    return False


def _repeats(rows: _Rows, key: Ids) -> Ids:
    """The later row of each two twins."""
    cell = crossed(key, rows.pair, rows.result)
    order = np.lexsort((rows.swapped, cell))
    at = np.arange(len(order))
    turn = np.empty_like(at)
    turn[order] = at - np.maximum.accumulate(at * run_starts((2 * cell + rows.swapped)[order]))
    return np.setdiff1d(at, np.unique(crossed(cell, turn), return_index=True)[1])


def _notice(again: Ids, shared: str) -> Notice:
    text = (
        f"Counted {counted(len(again), 'game')} once, which had a row for each side, with the "
        f"result mirrored{shared}."
    )
    return Notice("mirrored_games", text)
