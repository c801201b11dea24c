"""From the rankings and the options to the games of each board, with the checks on the way."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, LimitError, counted, excerpt
from posetra.numerics.arrays import Floats, Ids
from posetra.options.boards import BoardOptions, days_of
from posetra.ranking.leaderboard.covariates import check_distinct, covariate_names
from posetra.ranking.leaderboard.games import Schedule
from posetra.ranking.leaderboard.profile import BoardProfile
from posetra.remedies import Remedy, flag
from posetra.runtime import resources
from posetra.tables.columns import to_numpy
from posetra.tables.names import words_of
from posetra.tables.rankings import Rankings, check_size, natural_order

_BOARDS_PROFILED = 20
"""The design of many boards is chosen from the largest."""
_EMPTY = "(empty)"
_WIDEST_RANGE = 1e11
_LEAST_DISCOUNT = 1e-12
"""The oldest games still connect their labels."""
_BYTES_PER_PAIR = 300
"""For each ordered pair of a board's labels: the matrices of its fit and tests."""
_BYTES_PER_RESULT = 150
"""For each row of ``pairs``, which every board adds to."""
_BYTES_PER_ENTRY = 80
"""For each label of each row."""
_BYTES_PER_SCORE = 120
"""For each item and label of a board of means, whose matrices are dense."""


class BoardRun:
    """The rows of each board, and the profile from which their one design is chosen."""

    def __init__(self, rankings: Rankings, options: BoardOptions) -> None:
        check_size(0, len(rankings.labels), limits.BOARD_LABELS)
        self.rankings = rankings = rankings.with_sorted_labels()
        self.covariates = covariate_names(rankings, options.covariates)
        self.by_mean = _ranks_by_mean(rankings, options)
        if self.by_mean:
            _check_range(rankings)
        self.rows = _subgroups(rankings)
        _check_memory(rankings, self.rows, by_mean=self.by_mean)
        self._half_lives = _times_in_half_lives(rankings, options.half_life)
        self._bare = replace(rankings, ids=None, by=None, groups=None)
        largest = sorted(self.rows, key=lambda name: -len(self.rows[name]))[:_BOARDS_PROFILED]
        self._profiled = {name: self._counted(name) for name in largest}
        schedules = [schedule for schedule in self._profiled.values() if schedule]
        self.profile = BoardProfile(rankings, schedules, self.by_mean)

    def schedule(self, name: str | None) -> Schedule | None:
        """A board's games. None if it has none."""
        return self._profiled[name] if name in self._profiled else self._counted(name)

    def _counted(self, name: str | None) -> Schedule | None:
        rows = self.rows[name]
        rankings = self._bare if name is None else self._bare.take(rows)
        schedule = Schedule.of(rankings, self._discounts(rows), self.covariates)
        try:
            return schedule and check_distinct(schedule)
        except InputError as error:
            raise error.after("" if name is None else f"On the board {excerpt(name)}: ") from None

    def _discounts(self, rows: Ids) -> Floats:
        """What each row of a board counts for: 2^(-age / half-life). Its latest has the age 0."""
        if self._half_lives is None:
            return np.ones(len(rows))
        times = self._half_lives[rows]
        discounts: Floats = np.maximum(0.5 ** (times.max() - times), _LEAST_DISCOUNT)
        return discounts


def _ranks_by_mean(rankings: Rankings, options: BoardOptions) -> bool:
    """Whether the measure is the mean: as asked, or else wherever the rows are measurements."""
    obstacle = None
    if rankings.lower_is_better is None:
        obstacle = "these rankings have no scores"
    elif np.isinf(rankings.placings.place).any():
        obstacle = f"{flag('unranked', 'last')} gives no score to the labels that it adds"
    elif options.covariates:
        obstacle = f"{flag('covariates')} act on wins"
    if options.measure is None:
        return not (obstacle or rankings.sides or _scores_are_places(rankings))
    if options.measure == "mean" and obstacle:
        raise InputError(
            f"{flag('measure', 'mean')} averages scores, but {obstacle}.", Remedy(measure="wins")
        )
    return options.measure == "mean"


def _scores_are_places(rankings: Rankings) -> bool:
    """Whether the scores are called ranks, or most rows count 1, 2, 3 up to their labels."""
    if {"rank", "ranking", "place", "placing", "position", "pos", "finish"} & set(
        words_of(rankings.score_name)
    ):
        return True
    some = rankings.placings.take(np.arange(min(len(rankings), 200)))
    scores = np.sort(np.abs(some.by_label()), axis=1)
    if np.nanmax(scores, initial=0) > some.labels or not rankings.lower_is_better:
        return False
    # With ties, a place is one more than the number above it, or the mean of the shared places.
    counting = np.arange(1, some.labels + 1)
    first = np.maximum.accumulate(counting * (np.diff(scores, prepend=np.nan) != 0), axis=1)
    in_order = (np.isnan(scores) | (scores == first)).all(1)
    in_order |= np.nansum(scores, axis=1) == (counting * ~np.isnan(scores)).sum(1)
    return bool(in_order.mean() > 0.8)


def _check_range(rankings: Rankings) -> None:
    """Refuse a score so large that, in a sum with it, the others would be lost to rounding."""
    place = rankings.placings.place
    sizes = np.nan_to_num(np.abs(place))
    if sizes.any() and sizes.max() / _WIDEST_RANGE > np.quantile(
        sizes[sizes > 0], 0.75, method="lower"
    ):
        at = int(sizes.argmax())
        score = place[at] if rankings.lower_is_better else -place[at]
        raise InputError(
            f"{excerpt(rankings.labels[rankings.placings.label[at]])} has the score {score:g}, "
            "which would swamp every mean. If it marks a failure, write what a failure should "
            f"cost, or rank by {flag('measure', 'wins')}.",
            Remedy(measure="wins"),
        )


def _subgroups(rankings: Rankings) -> dict[str | None, Ids]:
    """Each board's rows. The one board of all the rows has no name."""
    if rankings.by is None:
        return {None: np.arange(len(rankings))}
    coded = pc.dictionary_encode(rankings.by.fill_null(_EMPTY))
    codes, values = to_numpy(coded.indices), coded.dictionary.to_pylist()
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return {values[code]: rows[code] for code in natural_order(values)}


def _check_memory(rankings: Rankings, boards: dict[str | None, Ids], *, by_mean: bool) -> None:
    """Refuse boards that cannot fit in the memory limit, before any is fitted."""
    limit = resources().memory_limit
    if limit is None:
        return
    labels = np.array(
        [len(np.unique(rankings.placings.take(rows).label)) for rows in boards.values()]
    )
    items = np.array([len(rows) for rows in boards.values()])
    largest = (_BYTES_PER_PAIR * labels**2 + by_mean * _BYTES_PER_SCORE * items * labels).max()
    largest += _BYTES_PER_ENTRY * len(rankings.placings.label)
    missing = largest + _BYTES_PER_RESULT * (labels**2 // 2).sum() - resources().working_bytes
    if missing > 0:
        enough = f"{-(-(limit + int(missing)) // 10**8) * 100}MB"
        what = "A board" if len(boards) == 1 else f"A run of {len(boards):,} boards"
        raise LimitError(
            f"{what} of {'' if len(boards) == 1 else 'up to '}{labels.max():,} labels needs about "
            f"{enough}. Raise {flag('memory_limit')}, or keep fewer labels with {flag('sql')}.",
            Remedy(memory_limit=enough),
        )


def _times_in_half_lives(rankings: Rankings, half_life: str | None) -> Floats | None:
    """When each row took place, with the half-life as the unit of time. None without one."""
    if half_life is None:
        return None
    time, days = rankings.context.time, rankings.context.days
    if days is None:
        raise InputError(
            f"{flag('half_life')} needs to know when each game took place, and no column looks "
            f"like dates. Name one with {flag('time')}."
        )
    if unknown := int(np.isnan(days).sum()):
        raise InputError(
            f"Column {excerpt(time)} has no time in {counted(unknown, 'row')}, so their age is "
            f"unknown. Fill them in, or leave them out with {flag('sql')}."
        )
    return days / days_of("half_life", half_life)
