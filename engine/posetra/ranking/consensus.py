"""The partial order that rankings support together, whatever their features."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.numerics.arrays import Counts, Floats, blocks
from posetra.numerics.intervals import USUAL_BETA
from posetra.options.boards import ConsensusOptions
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.leaderboard.games import games_table, pair_counts
from posetra.ranking.verdicts import Judgement, overruled_notices, uncompared_notices
from posetra.remedies import Remedy
from posetra.result import Result
from posetra.runtime import progress
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.rankings import Rankings, check_size, pair_index, pairs
from posetra.tables.result import summary_table

_MANY_PAIRS = 20


def consensus_of(rankings: Rankings, options: ConsensusOptions) -> Result:
    """LPC for one query, whose neighbours are all the rows. Ties count for neither label."""
    check_size(0, len(rankings.labels))
    rankings, rule, complete = rankings.with_sorted_labels(), options.rule, options.complete
    cut = USUAL_BETA if options.beta is None else float(options.beta)
    size, rows = len(rankings.labels), int(rankings.weights.sum())
    units = rankings.units()
    groups = None if units is None else int(units.max()) + 1
    with progress("Counting the votes"):
        wins, total = _votes(rankings)
    compared = np.zeros(size, dtype=bool)
    for side in pairs(size):
        compared[side[total > 0]] = True

    even = np.full(len(total), 0.5)
    judgement = Judgement(
        PairEvidence.of_counts(size, wins[None], total[None], np.array([rows]), even),
        rankings.labels,
        pa.array([0]),
        compared=compared,
        beta=cut,
        rule=rule,
        complete=complete,
    )
    tables = judgement.tables()
    completeness = tables["orders"]["completeness"][0].as_py()
    notices = uncompared_notices(rankings.labels, compared) + overruled_notices(judgement.overruled)
    if not complete:
        sparse = total.mean() < (groups or rows) / 2
        notices += _pointers(rule, completeness, len(total), sparse=sparse or not total.all())
    tables["summary"] = summary_table(
        completeness=completeness,
        rows=rows,
        labels=size,
        rule=rule,
        beta=cut,
        complete=complete,
        groups=groups,
    )
    return Result("consensus", tables, options.parameters(), rankings.origin.noting(*notices))


def _votes(rankings: Rankings) -> tuple[Floats, Counts]:
    """For each pair a < b, the votes for a and all the votes. A group shares out one vote."""
    size = len(rankings.labels)
    if rankings.groups is None and 2 * len(rankings.placings.label) > len(rankings) * size:
        return _dense_votes(rankings)
    if rankings.groups is None:
        a, b, own_wins, _, losses = pair_counts(rankings)
        votes = own_wins + losses
    else:
        shared = database.run(
            "leaderboard/group_votes", {"games": games_table(rankings, rankings.units())}
        )
        a, b, own_wins, votes = map(to_numpy, shared.columns)
    wins, total = np.zeros((2, size * (size - 1) // 2), dtype=own_wins.dtype)
    pair = pair_index(a, b, size)
    wins[pair], total[pair] = own_wins, votes
    return wins, total


def _dense_votes(rankings: Rankings) -> tuple[Counts, Counts]:
    """The query's integers, several times faster where the rows rank most labels."""
    width = len(pairs(len(rankings.labels))[0])
    wins, total = np.zeros((2, width), dtype=np.int64)
    for rows in blocks(len(rankings), (1 << 20) // width):
        outcomes = rankings.placings.take(np.arange(rows.start, rows.stop)).outcomes
        wins += np.einsum("r,rp->p", rankings.weights[rows], outcomes > 0)
        total += np.einsum("r,rp->p", rankings.weights[rows], outcomes != 0)
    return wins, total


def _pointers(rule: str, completeness: float, tests: int, *, sparse: bool) -> Iterator[Notice]:
    """Where a leaderboard would serve better."""
    if rule == "pairwise" and tests >= _MANY_PAIRS:
        text = (
            f"Each of the {tests:,} pairs is judged alone, so some statements may be chance. For "
            "statements that hold together, use rank leaderboard."
        )
        yield Notice("pairs_alone", text, Remedy("rank leaderboard"))
    elif sparse and completeness < 0.5:
        text = (
            "The rows compare few of the pairs, and a consensus counts only direct meetings. "
            "For games like these, use rank leaderboard, which also weighs common opponents."
        )
        yield Notice("sparse_games", text, Remedy("rank leaderboard"))
