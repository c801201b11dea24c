"""Games: each row names the labels that met, with an outcome, scores, or the best and the worst."""

import string
from dataclasses import replace

import numpy as np
import pyarrow as pa

from posetra import limits
from posetra.errors import InputError, counted, excerpt, listing
from posetra.numerics.arrays import Ids, Mask
from posetra.readers.rankings.form import Answers, Form, Found, number_labels
from posetra.readers.scan import values
from posetra.remedies import flag
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings

_NO_SIDE = -1
_TIE = -2
_EMPTY = -3


def check_distinct(labels: list[str], label: Ids) -> None:
    """Refuse a row of (rows, sides) label numbers that has one label on two sides."""
    if label.shape[1] < 2:
        raise InputError("A game has at least two sides. Name a different column for each.")
    ordered = np.sort(label, axis=1)
    if (twice := ordered[:, 1:] == ordered[:, :-1]).any():
        row, side = np.argwhere(twice)[0]
        raise InputError(
            f"Data row {row + 1} sets {excerpt(labels[ordered[row, side]])} against itself. "
            f"Correct it, or leave such rows out with {flag('sql')}."
        )


def _sides(answers: Answers) -> tuple[list[str], Ids]:
    labels, label = number_labels(answers.labels("sides"), limits.BOARD_LABELS)
    check_distinct(labels, label)
    return labels, label


def _read_scores(answers: Answers) -> Found:
    sides, scores = answers.columns["sides"], answers.columns["scores"]
    if len(scores) != len(sides):
        raise InputError(
            f"{flag('sides')} names {listing(sides)}, and {flag('scores')} {listing(scores)}. Give "
            "one score column for each side, in the same order."
        )
    labels, label = _sides(answers)
    places = np.column_stack([answers.numbers(name) for name in scores])
    return Found(labels, Placings.of_sides(len(labels), label, places), "games", sides=sides)


def _read_outcome(answers: Answers) -> Found:
    labels, label = _sides(answers)
    winner = _named_side(answers, "outcome", labels, label)
    # The sides that did not win are not compared with each other.
    places = np.where(np.arange(label.shape[1]) == winner[:, None], 1.0, np.inf)
    places[winner == _TIE] = 1.0
    found = Found(labels, Placings.of_sides(len(labels), label, places), "games")
    unclear = (winner == _NO_SIDE) | (winner == _EMPTY)
    return _without(found, answers, unclear, "names neither a side nor a tie", ["outcome"])


def _read_best_and_worst(answers: Answers) -> Found:
    labels, label = _sides(answers)
    options = [option for option in ("best", "worst") if option in answers.columns]
    named = [_named_side(answers, option, labels, label) for option in options]
    places = np.full(label.shape, 2.0)
    for option, side in zip(options, named, strict=True):
        places[np.arange(label.shape[1]) == side[:, None]] = 1.0 if option == "best" else 3.0
    placings = replace(Placings.of_sides(len(labels), label, places), equal_is_tie=False)
    unclear = np.any([side == _NO_SIDE for side in named], axis=0)
    if len(named) == 2:
        unclear |= named[0] == named[1]
    found = Found(labels, placings, "trials with their " + " and ".join(options))
    return _without(found, answers, unclear, "names no side of its own", options)


def _named_side(answers: Answers, option: str, labels: list[str], label: Ids) -> Ids:
    """The side that each cell names, from 0: by its label, by its column, or as A, B or 1, 2."""
    codes, distinct = values.encode(answers.table[answers.columns[option][0]])
    cells = distinct.to_pylist()
    number = {name: index for index, name in enumerate(labels)}
    is_label = label == np.array([number.get(cell, -1) for cell in cells])[codes][:, None]

    sides = answers.columns["sides"]
    words = {name.casefold(): side for side, name in enumerate(sides)}
    if option != "outcome":
        words |= dict(zip(string.ascii_lowercase, range(len(sides)), strict=False))
        words |= {str(side + 1): side for side in range(len(sides))}

    def side_of(cell: str | None) -> int:
        if cell is None:
            return _EMPTY
        if option == "outcome" and cell not in number and cell.lower().startswith(("tie", "draw")):
            return _TIE
        return words.get(cell.casefold(), _NO_SIDE)

    by_word = np.array([side_of(cell) for cell in cells])[codes]
    by_label = is_label.any(1)
    # Labels may themselves be called A or 1. The reading that fits more rows holds for them all.
    if (by_word >= 0).sum() > by_label.sum():
        return np.where(by_label & (by_word < 0), is_label.argmax(1), by_word)
    another_label = np.array([cell in number for cell in cells])[codes]
    return np.where(by_label, is_label.argmax(1), np.where(another_label, _NO_SIDE, by_word))


def _without(
    found: Found, answers: Answers, unclear: Mask, fault: str, options: list[str]
) -> Found:
    """The games less the unclear ones, which must be the fewer."""
    sides = answers.columns["sides"]
    dropped = np.flatnonzero(unclear)
    if not len(dropped):
        return replace(found, sides=sides)
    names = [answers.columns[option][0] for option in options]
    cells: list[pa.Scalar] = [answers.table[name][int(dropped[0])] for name in names]
    problem = (
        f"{counted(len(dropped), 'row')} in which {' or '.join(map(excerpt, names))} {fault}, "
        f"such as {listing(cell.as_py() or '' for cell in cells)} in data row {dropped[0] + 1}."
    )
    if 2 * len(dropped) > answers.rows:
        raise InputError(
            f"There are {problem} Write the side's label there, or the name of its column: "
            f"{listing(sides)}. Where each side has a number, use {flag('scores')}."
        )
    notice = Notice("unclear_outcomes", f"Dropped {problem}")
    return replace(found, sides=sides, notices=[notice], dropped=dropped)


OUTCOMES = Form(
    "games with their winners",
    f"{flag('sides')} A,B {flag('outcome', 'COLUMN')}",
    ("sides", "outcome"),
    _read_outcome,
)
SIDE_SCORES = Form(
    "games with their scores",
    f"{flag('sides')} A,B {flag('scores')} X,Y",
    ("sides", "scores"),
    _read_scores,
)
BEST = Form(
    "trials with their best and worst",
    f"{flag('sides')} A,B,C {flag('best', 'COLUMN')} {flag('worst', 'COLUMN')}",
    ("sides", "best"),
    _read_best_and_worst,
    allows=("worst",),
)
WORST = Form(
    "trials with only their worst",
    f"{flag('sides')} A,B,C {flag('worst', 'COLUMN')}",
    ("sides", "worst"),
    _read_best_and_worst,
)
