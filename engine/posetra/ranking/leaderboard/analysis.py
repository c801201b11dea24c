"""``leaderboard_of``: one design, and a board for all the rows or for each subgroup."""

from collections.abc import Iterator
from contextlib import nullcontext
from itertools import compress

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt, listing
from posetra.numerics.blas import single_blas
from posetra.options.boards import BoardOptions
from posetra.ranking.leaderboard.board import Board
from posetra.ranking.leaderboard.cautions import cautions, design_cautions
from posetra.ranking.leaderboard.design import BoardDesign, choose_design
from posetra.ranking.leaderboard.preparing import BoardRun
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.runtime import progress, resources
from posetra.tables.origin import Notice
from posetra.tables.rankings import Rankings
from posetra.tables.result import summary_table

_LABELS_FOR_THREADS = 500
"""On the matrices of fewer labels, the threads of BLAS only wait for each other."""
_DESIGN = pa.schema(
    {
        "column": pa.string(),
        "role": pa.string(),
        "groups": pa.int64(),
        "given": pa.bool_(),
        "reason": pa.string(),
    }
)


def leaderboard_of(rankings: Rankings, options: BoardOptions) -> Result:
    """The rankings' context has the possible units, and their ``by`` divides the boards."""
    shared = len(rankings.labels) > _LABELS_FOR_THREADS and resources().threads > 1
    with nullcontext() if shared else single_blas():
        return _leaderboard(rankings, options)


def _leaderboard(rankings: Rankings, options: BoardOptions) -> Result:
    with progress("Counting the games"):
        run = BoardRun(rankings, options)
    with progress("Choosing the design"):
        design = choose_design(run.profile, run.covariates, options)
    rankings, boards = run.rankings, _Boards()
    with progress("Fitting boards", len(run.rows)) as advance:
        for name in run.rows:
            board = None
            if schedule := run.schedule(name):
                board = Board.of(run.profile.model(schedule, design.added), design, options)
            boards.add(name, board, design, options)
            advance(1)
    if not boards.parts:
        raise InputError(
            f"No two labels of a board have {counted(options.min_games, 'game')}. Lower "
            f"{flag('min_games')}, or check the flags that describe the rankings.",
            *([Remedy(min_games=None)] if options.min_games > 1 else []),
        )

    tables = boards.tables() | {"design": _design_table(design, rankings, options)}
    tables["summary"] = _summary(rankings, tables, boards, design, options, by_mean=run.by_mean)
    origin = rankings.origin.noting(*design_cautions(design, options), *boards.notices(rankings))
    return Result(
        "leaderboard", tables, options.parameters() | {"covariates": run.covariates}, origin
    )


def design_of(rankings: Rankings) -> BoardDesign:
    """What a board of these rankings would allow for by default."""
    options = BoardOptions()
    return choose_design(BoardRun(rankings, options).profile, (), options)


class _Boards:
    """The tables, notices and totals of the boards so far."""

    def __init__(self) -> None:
        self.parts: list[dict[str, pa.Table]] = []
        self.games = self.ties = 0
        self._cautions: dict[str, list[tuple[str | None, Notice]]] = {}
        self._skipped: list[str | None] = []
        self._played: set[str] = set()

    def add(
        self, name: str | None, board: Board | None, design: BoardDesign, options: BoardOptions
    ) -> None:
        if board is None or board.ranked.sum() < 2:
            self._skipped.append(name)
            return
        counts = board.schedule.counts
        self._played.update(compress(board.labels, board.ranked))
        self.games += int((counts.wins + counts.ties + counts.losses).sum())
        self.ties += int(counts.ties.sum())
        self.parts.append({key: _with_board(table, name) for key, table in board.tables().items()})
        for notice in cautions(board, design, options):
            self._cautions.setdefault(notice.code, []).append((name, notice))

    def tables(self) -> dict[str, pa.Table]:
        joined = {key: pa.concat_tables(part[key] for part in self.parts) for key in self.parts[0]}
        return {key: table.combine_chunks() for key, table in joined.items()}

    def notices(self, rankings: Rankings) -> Iterator[Notice]:
        """One notice for all the boards that have one of its kind, and what was left out."""
        for (name, notice), *others in self._cautions.values():
            more = f" (and likewise on {len(others):,} more)" if others else ""
            yield notice if name is None else notice.after(f"On the board {excerpt(name)}{more}: ")
        if labels := [label for label in rankings.labels if label not in self._played]:
            text = f"Left {listing(labels, 6)} off the board, for having too few games."
            yield Notice("no_games", text)
        if self._skipped:
            boards = counted(len(self._skipped), "board")
            text = f"Left out {boards} with too few games: {listing(self._skipped, 6)}."
            yield Notice("empty_boards", text)


def _with_board(table: pa.Table, name: str | None) -> pa.Table:
    if name is None:
        return table
    return table.add_column(0, "board", pa.repeat(pa.scalar(name, pa.string()), table.num_rows))


def _design_table(design: BoardDesign, rankings: Rankings, options: BoardOptions) -> pa.Table:
    rows = [vars(own) | {"role": "unit"} for own in design.units]
    rows += [vars(own) | {"role": "advantage"} for own in design.advantages]
    if options.half_life is not None:
        reason = f"a game counts half for each {options.half_life} of its age"
        time = {"column": rankings.context.time, "given": options.time is not None}
        rows.append(time | {"role": "time", "reason": reason})
    return pa.Table.from_pylist(rows, _DESIGN)


def _summary(
    rankings: Rankings,
    tables: dict[str, pa.Table],
    boards: _Boards,
    design: BoardDesign,
    options: BoardOptions,
    *,
    by_mean: bool,
) -> pa.Table:
    scarcest = min(design.units, key=lambda unit: unit.groups or 0, default=None)
    return summary_table(
        labels=pc.count_distinct(tables["leaderboard"]["label"]).as_py(),
        rows=int(rankings.weights.sum()),
        boards=len(boards.parts),
        games=boards.games,
        ties=boards.ties,
        groups=scarcest and scarcest.groups,
        pairs=tables["pairs"].num_rows,
        stated=tables["comparisons"].num_rows,
        alpha=float(options.alpha),
        per_pair=bool(options.per_pair),
        min_games=int(options.min_games),
        seed=int(options.seed),
        counts="sql",
        these_groups=pc.sum(pc.equal(tables["pairs"]["verdict"], "these_groups")).as_py(),
        little_known=pc.sum(tables["leaderboard"]["little_known"]).as_py(),
        units=", ".join(unit.column for unit in design.units) or None,
        needed_counts=scarcest.column if scarcest else "items" if by_mean else "games",
        adjust=options.adjust,
        measure="mean" if by_mean else "wins",
        score=rankings.score_name or None,
        lower_is_better=bool(by_mean and rankings.lower_is_better),
        live=bool(options.live),
        half_life=options.half_life,
    )
