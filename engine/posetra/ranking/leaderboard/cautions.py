"""What the reader of a board should know about its games."""

from collections.abc import Iterator

import numpy as np

from posetra.errors import counted, excerpt, listing
from posetra.numerics.intervals import logistic
from posetra.ranking.leaderboard.board import Board
from posetra.ranking.leaderboard.games import sides_give_the_outcome
from posetra.ranking.leaderboard.strengths import logits_of
from posetra.ranking.leaderboard.uncertainty import fewest_units
from posetra.remedies import flag
from posetra.tables.origin import Notice

_CLEAR_ADVANTAGE = 4
"""Standard errors."""


def cautions(board: Board) -> Iterator[Notice]:
    """The notices for one board."""
    names = np.array(board.labels, dtype=object)
    if (apart := board.ranked & (board.component > 0)).any():
        text = (
            f"No chain of games links {listing(names[apart], 6)} to the largest set "
            "of labels. Labels are compared, and strengths comparable, only within a set: see the "
            "column 'component'."
        )
        yield Notice("disconnected", text)
    never_tied = board.ranked & (board.ties.sum(1) == 0)
    if (unbeaten := never_tied & (board.wins.sum(0) == 0)).any():
        text = (
            f"{listing(names[unbeaten], 6)} won every game, which sets no upper limit on strength. "
            "The figure shown is held finite by one added draw."
        )
        yield Notice("unbeaten", text)
    if (winless := never_tied & (board.wins.sum(1) == 0)).any():
        text = (
            f"{listing(names[winless], 6)} lost every game, which sets no lower limit on strength."
        )
        yield Notice("winless", text)
    if (thin := board.ranked & ~board.errors.enough(board.options.alpha)[: len(names)]).any():
        unit = "rows" if board.schedule.rankings.groups is None else "groups"
        text = (
            f"The games of {counted(int(thin.sum()), 'label')}, such as {excerpt(names[thin][0])}, "
            f"lie in too few {unit} to give an interval. It takes "
            f"{fewest_units(board.options.alpha)}, none of which outweighs the rest."
        )
        yield Notice("few_units", text)
    yield from _thin_contenders(board)
    yield from _side_advantage(board)


def _thin_contenders(board: Board) -> Iterator[Notice]:
    """A notice if labels with very few games could be the best, which widens every range."""
    games = (board.wins + board.wins.T + board.ties).sum(1)
    enough = int(np.median(games[board.ranked]) / 5)
    thin = board.ranked & (games < enough) & ~board.better.any(0)
    if thin.any():
        text = (
            f"Too little is known of {counted(int(thin.sum()), 'label')} with under {enough:,} "
            "games to rule out first place, which widens the others' ranges of rank. To rank only "
            f"the others, add {flag('min_games', enough)}."
        )
        yield Notice("thin_contenders", text)


def _side_advantage(board: Board) -> Iterator[Notice]:
    """A notice if the first side wins more, or less, than the fit explains."""
    rankings = board.schedule.rankings
    sides = rankings.sides
    if not sides or set(sides) & set(board.schedule.covariates) or sides_give_the_outcome(rankings):
        return
    excess = played = 0.0
    for games, meetings in board.schedule.each_game():
        chance = logistic(logits_of(board.fit.parameters, meetings))
        weights = meetings.games * (games.first_side == 0)
        excess += weights @ (meetings.share - chance)
        played += weights.sum()
    if abs(excess) > _CLEAR_ADVANTAGE * np.sqrt(played) / 2:
        text = (
            f"The side {excerpt(sides[0])} wins {'more' if excess > 0 else 'less'} often than the "
            f"strengths explain, by {abs(excess) / played * 100:.1f} games in 100. To allow for "
            f"that, add {excerpt(sides[0])} to {flag('covariates')}."
        )
        yield Notice("side_advantage", text)
