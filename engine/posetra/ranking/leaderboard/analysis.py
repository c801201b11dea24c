"""``leaderboard_of``: a board for all the rows, or for each subgroup."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import (
    InputError,
    check_range,
    check_seed,
    check_whole,
    counted,
    excerpt,
    listing,
)
from posetra.numerics.arrays import Ids
from posetra.ranking.leaderboard.board import Board, BoardOptions
from posetra.ranking.leaderboard.cautions import cautions
from posetra.ranking.leaderboard.games import covariate_names
from posetra.remedies import flag
from posetra.runtime import progress
from posetra.tables.columns import to_numpy
from posetra.tables.names import Columns
from posetra.tables.origin import Notice
from posetra.tables.rankings import Rankings, check_size, natural_order
from posetra.tables.result import Result, summary_table

_EMPTY = "(empty)"


def leaderboard_of(rankings: Rankings, covariates: Columns, options: BoardOptions) -> Result:
    """The rankings' ``groups`` are the independent units, and their ``by`` divides the boards."""
    check_range("alpha", options.alpha, 0, 1, ends="()")
    check_whole("min_games", options.min_games, 1)
    check_seed(options.seed)
    check_size(0, len(rankings.labels), limits.BOARD_LABELS)
    rankings = rankings.with_sorted_labels()
    names = covariate_names(rankings, covariates)

    parts: list[dict[str, pa.Table]] = []
    notices: dict[str, list[tuple[str | None, Notice]]] = {}
    skipped: list[str | None] = []
    played: set[str] = set()
    games = ties = 0
    subgroups = _subgroups(rankings)
    with progress("Fitting boards", len(subgroups)) as advance:
        for value, rows in subgroups.items():
            own = rankings if value is None else rankings.take(rows)
            advance(1)
            board = _board(own, value, names, options)
            if board is None or board.ranked.sum() < 2:
                skipped.append(value)
                continue
            played.update(compress(board.labels, board.ranked))
            games += int(board.wins.sum() + board.ties.sum() // 2)
            ties += int(board.ties.sum() // 2)
            parts.append({k: _with_board(table, value) for k, table in board.tables().items()})
            for notice in cautions(board):
                notices.setdefault(notice.code, []).append((value, notice))
    if not parts:
        raise InputError(
            f"No two labels of a board have {counted(options.min_games, 'game')}. Lower "
            f"{flag('min_games')}, or check the flags that describe the rankings."
        )

    tables = {name: pa.concat_tables([part[name] for part in parts]) for name in parts[0]}
    tables["summary"] = _summary(
        rankings, tables, options, boards=len(parts), games=games, ties=ties
    )
    origin = rankings.origin.noting(*map(_merged, notices.values()))
    origin = origin.noting(*_left_out([n for n in rankings.labels if n not in played], skipped))
    return Result("leaderboard", tables, asdict(options) | {"covariates": names}, origin)


def _subgroups(rankings: Rankings) -> dict[str | None, Ids]:
    """Each board's rows. The one board of all the rows has no name."""
    if rankings.by is None:
        return {None: np.zeros(0, dtype=np.int64)}
    coded = pc.dictionary_encode(rankings.by.fill_null(_EMPTY))
    codes, values = to_numpy(coded.indices), coded.dictionary.to_pylist()
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return {values[code]: rows[code] for code in natural_order(values)}


def _board(
    rankings: Rankings, value: str | None, covariates: list[str], options: BoardOptions
) -> Board | None:
    if not any(len(games.row) for games in rankings.games()):
        return None
    try:
        return Board.of(rankings, rankings.units(), covariates, options)
    except InputError as error:
        if value is None:
            raise
        raise error.after(f"On the board {excerpt(value)}: ") from None


def _with_board(table: pa.Table, value: str | None) -> pa.Table:
    if value is None:
        return table
    return table.add_column(0, "board", pa.repeat(pa.scalar(value, pa.string()), table.num_rows))


def _merged(found: list[tuple[str | None, Notice]]) -> Notice:
    """One notice for all the boards that have one of its kind."""
    value, notice = found[0]
    if value is None:
        return notice
    others = f" (and likewise on {len(found) - 1:,} more)" if len(found) > 1 else ""
    return notice.after(f"On the board {excerpt(value)}{others}: ")


def _left_out(labels: list[str], boards: list[str | None]) -> Iterator[Notice]:
    if labels:
        text = f"Left {listing(labels, 6)} off the board, for having too few games."
        yield Notice("no_games", text)
    if boards:
        text = f"Left out {counted(len(boards), 'board')} with too few games: {listing(boards, 6)}."
        yield Notice("empty_boards", text)


def _summary(
    rankings: Rankings, tables: dict[str, pa.Table], options: BoardOptions, **sizes: int
) -> pa.Table:
    units = rankings.units()
    return summary_table(
        labels=pc.count_distinct(tables["leaderboard"]["label"]).as_py(),
        rows=int(rankings.weights.sum()),
        **sizes,
        groups=None if units is None else int(units.max()) + 1,
        pairs=tables["pairs"].num_rows,
        stated=tables["comparisons"].num_rows,
        alpha=float(options.alpha),
        per_pair=bool(options.per_pair),
        min_games=int(options.min_games),
        seed=int(options.seed),
        counts="sql",
    )
