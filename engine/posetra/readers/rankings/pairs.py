"""Pairs: each row names a winner and a loser. Rows with one id make one partial order."""

import re

import numpy as np

from posetra import limits
from posetra.errors import InputError, counted, excerpt
from posetra.numerics.arrays import Ids
from posetra.readers.rankings.form import Answers, Form, Found, number_labels
from posetra.readers.rankings.played import Played, check_distinct
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.scan.values import TRUTH
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings

_WORDS = "winner and loser pairs"


def tie_columns(stream: TableStream) -> list[str]:
    """The columns that are named as ties, and are true or false."""
    named = filter(re.compile(r"(?i)(is[\W_]?)?(tied?|drawn?)").fullmatch, stream.columns)
    return [n for n in named if {*map(str.lower, stream.cells(n))} <= {*TRUTH, "0", "1", ""}]


def _read(answers: Answers) -> Found:
    sides = [*dict.fromkeys(answers.columns["winner"] + answers.columns["loser"])]
    if answers.rows == answers.table.num_rows:
        return _as_games(Played.of(answers, sides))
    labels, label = number_labels(
        answers.labels("winner") | answers.labels("loser"), limits.BOARD_LABELS
    )
    check_distinct(labels, label)

    each_alone = Remedy(id=None, groups=answers.options.id)
    # A node is one label of one id, so that the pairs of all the ids make one graph.
    nodes = answers.instance[:, None].astype(np.int64) * len(labels) + label
    if len(cyclic := _behind_cycles(nodes)):
        assert answers.ids is not None
        row = int(np.isin(answers.instance, answers.instance[cyclic]).argmax())
        raise InputError(
            f"The pairs of the id {excerpt(answers.ids[answers.instance[row]])}, from data row "
            f"{row + 1} on, form a cycle. Correct them, or give {flag('groups')} in place of "
            f"{flag('id')} to count each pair on its own.",
            each_alone,
        )
    first = np.unique(nodes[:, 0] * len(labels) + label[:, 1], return_index=True)[1]
    notices = []
    if repeats := len(label) - len(first):
        text = (
            f"Merged {counted(repeats, 'repeat')} of a pair within one id. To count each, give "
            f"{flag('groups')} in place of {flag('id')}."
        )
        notices.append(Notice("merged_pairs", text, each_alone))
    winner, loser = label[first].T
    placings = Placings.of_pairs(len(labels), answers.rows, answers.instance[first], winner, loser)
    return Found(labels, placings, _WORDS, notices)


def _as_games(played: Played) -> Found:
    """Each row is a game of its own, which a column of ``ties`` may mark as drawn."""
    places = np.tile([1.0, 2.0], (len(played.kept), 1))
    for name in played.answers.columns.get("ties", ()):
        drawn = played.numbers(name) == 1
        places[drawn] = 1.0
        text = f"Read {counted(int(drawn.sum()), 'game')} as tied, by {excerpt(name)}."
        played = played.noting(Notice("marked_ties", text))
    return played.without_byes(-places).found(places, _WORDS)


def _behind_cycles(edges: Ids) -> Ids:
    """The (winner, loser) rows that remain after dropping unbeaten winners over and over."""
    distinct, numbered = np.unique(edges.ravel(), return_inverse=True)
    winner, loser = numbered.reshape(-1, 2).T
    left = np.arange(len(edges))
    while True:
        beaten = np.zeros(len(distinct), dtype=bool)
        beaten[loser[left]] = True
        stays = beaten[winner[left]]
        if stays.all():
            return left
        left = left[stays]


PAIRS = Form(
    "a winner and a loser in each row", {"winner": "COLUMN", "loser": "COLUMN"}, _read, long=True
)
