"""What the reader of a board should know about its games."""

from collections.abc import Iterator

import numpy as np

from posetra.errors import counted, excerpt, listing
from posetra.options.boards import BoardOptions
from posetra.ranking.leaderboard.board import Board
from posetra.ranking.leaderboard.design import BoardDesign
from posetra.ranking.leaderboard.games import Schedule
from posetra.ranking.leaderboard.units import fewest_units
from posetra.ranking.leaderboard.wins import WinsModel
from posetra.remedies import Remedy, flag
from posetra.tables.context import plural_of
from posetra.tables.origin import Notice

_ENOUGH_COUNTS = 20
"""With fewer, a common factor may be chance."""


def design_cautions(design: BoardDesign, options: BoardOptions) -> Iterator[Notice]:
    """The notices for a whole run."""
    if design.kinds:
        text = (
            f"The strengths differ with {listing(design.kinds)}, and the board holds for the mix "
            f"in these data. For a board of each value, add {flag('by', design.kinds[0])}."
        )
        yield Notice("mixed_kinds", text, Remedy(by=(*options.by, design.kinds[0])))
    if options.time is not None and options.half_life is None:
        text = f"Old and new games count alike. To rank by present form, add {flag('half_life')}."
        yield Notice("no_half_life", text)


def cautions(board: Board, design: BoardDesign, options: BoardOptions) -> Iterator[Notice]:
    """The notices for one board."""
    yield from _on_the_rows(board.schedule, options)
    names, (wins, ties) = np.array(board.labels, dtype=object), board.schedule.record
    if (apart := board.ranked & (board.schedule.component > 0)).any():
        text = (
            f"No chain of games links {listing(names[apart], 6)} to the largest set "
            "of labels. Labels are compared, and strengths comparable, only within a set: see the "
            "column 'component'."
        )
        yield Notice("disconnected", text)
    shown = board.ranked & ~board.little_known
    never_tied = shown & (ties.sum(1) == 0) & isinstance(board.model, WinsModel)
    if (unbeaten := never_tied & (wins.sum(0) == 0)).any():
        text = (
            f"{listing(names[unbeaten], 6)} won every game, which sets no upper limit on strength. "
            "The figure shown is held finite by one added draw."
        )
        yield Notice("unbeaten", text)
    if (winless := never_tied & (wins.sum(1) == 0)).any():
        text = (
            f"{listing(names[winless], 6)} lost every game, which sets no lower limit on strength."
        )
        yield Notice("winless", text)
    if (thin := shown & np.isinf(board.general.margin[: len(names)])).any():
        columns = " or ".join(plural_of(unit.column) for unit in design.units) or "rows"
        text = (
            f"The results of {counted(int(thin.sum()), 'label')}, such as "
            f"{excerpt(names[thin][0])}, lie in too few {columns} "
            f"to give an interval. It takes {fewest_units(options.alpha)}, none of which outweighs "
            "the rest."
        )
        yield Notice("few_units", text)
    if (contenders := board.little_known & ~board.here.any(0)).any():
        games = (wins + wins.T + ties).sum(1)
        enough = int(games[contenders].max()) + 1
        text = (
            f"First place cannot be ruled out for {int(contenders.sum()):,} of the labels that are "
            "set apart, which widens the others' ranges of rank."
        )
        if enough <= np.median(games[board.ranked]):
            text += f" To leave such labels off the board, add {flag('min_games', enough)}."
            yield Notice("thin_contenders", text, Remedy(min_games=enough))
        else:
            yield Notice("thin_contenders", text)


def _on_the_rows(schedule: Schedule, options: BoardOptions) -> Iterator[Notice]:
    """Signs of a slip in the file: rows that were written twice, or a date far after the rest."""
    rankings, (_, _, *results) = schedule.rankings, schedule.counts
    counts = np.concatenate(results)
    times = int(np.gcd.reduce(counts))
    many = min(int(np.count_nonzero(counts)), len(rankings) // times) >= _ENOUGH_COUNTS
    if times > 1 and many and rankings.weights.max() == 1:
        text = (
            f"Every pair's wins, ties and losses are multiples of {times}, as if each row were "
            f"written {times} times. A copy counts as new evidence, so keep only one of each."
        )
        yield Notice("copied_rows", text)
    if (left := float(rankings.weights @ schedule.discount)) < min(len(rankings) / 100, 10):
        text = (
            f"Under {flag('half_life', options.half_life)}, all {len(rankings):,} rows together "
            f"count as only {left:.1f}. Check the latest value of {excerpt(rankings.context.time)}"
            ", or give a longer span."
        )
        yield Notice("little_present", text)
