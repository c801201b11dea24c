"""Games: each row names the labels that met, with an outcome, scores, or the best and the worst."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt, listing
from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.readers.rankings import side_names
from posetra.readers.rankings.form import Answers, Form, Found
from posetra.readers.rankings.outcome_codes import EMPTY, NO_SIDE, TIE, Heading, scores_in
from posetra.readers.rankings.outcomes import NamedSides, named_sides, unreadable
from posetra.readers.rankings.played import Played
from posetra.readers.scan import values
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings

_ENOUGH_GAMES = 20
_LOSER = r"(?i)(loser|losing|worse|rejected)[\W_]*(team|side|player|model|name|id)?"


def _read_scores(answers: Answers) -> Found:
    sides, scores = answers.columns["sides"], answers.columns["scores"]
    if len(scores) == 2 and side_names.teams_of(sides):
        raise no_teams(sides)
    if len(scores) != len(sides) and (len(scores), len(sides)) != (1, 2):
        raise InputError(
            f"{flag('sides')} names {listing(sides)}, and {flag('scores')} {listing(scores)}. "
            "Give one score column for each side, in the same order."
        )
    played = Played.of(answers, sides)
    if len(scores) == 1:
        points = _written_scores(played.column(scores[0]), scores[0])
        left = side_names.written_first(sides, answers.stream.columns)
        points = points[:, ::-1] if left else points
        text = f"In {excerpt(scores[0])}, read the first score as that of {excerpt(sides[left])}."
        played = played.noting(Notice("written_scores", text))
    else:
        points = np.column_stack([played.numbers(name) for name in scores])
    merit = -points if answers.options.lower_is_better else points
    return replace(played.checked(merit).found(points, "games"), scored=True)


def _written_scores(column: pa.Array, name: str) -> Floats:
    """The (rows, 2) scores of text such as 8-6, as they are written."""
    cell, distinct = values.encode(column)
    parsed = [None if text is None else scores_in(text) for text in distinct.to_pylist()]
    points: Floats = np.array([own or (np.nan, np.nan) for own in parsed])[cell]
    has_digit = pc.match_substring_regex(distinct, r"\d").fill_null(False).to_pylist()
    faulty = np.array(has_digit)[cell] & np.isnan(points[:, 0])
    if faulty.any() or np.isnan(points).all():
        row = int(faulty.argmax())
        raise InputError(
            f"Column {excerpt(name)} has {excerpt(distinct[cell[row]])} in data row {row + 1}, and "
            f"no two scores such as 8-6. Correct it, give {flag('scores')} a column for each side, "
            f"or give {flag('outcome')} a column that says who won.",
            Remedy(scores=None, outcome=name),
        )
    return points


def _read_counts(answers: Answers) -> Found:
    """Each row becomes three, with weights: the first side's wins, the ties, and its losses."""
    (wins, losses), ties = answers.columns["scores"], answers.columns.get("ties", [])
    played = Played.of(answers, answers.columns["sides"])
    counts = np.nan_to_num(np.column_stack([played.numbers(n) for n in (wins, losses, *ties)]))
    played = played.checked(counts[:, :2])
    row = np.flatnonzero(played.kept)
    drawn = counts[row, 2] if ties else np.zeros(len(row))
    labels, label = played.remaining()
    found = tallied(labels, label, row, counts[row, 0], drawn, counts[row, 1])
    text = (
        f"Read {listing([wins, *ties, losses])} as numbers of games. If they are one game's "
        f"scores, rename them with {flag('sql')}."
    )
    notices = [*played.notices, *[Notice("counted_games", text)] * bool(counts.max() > 1)]
    return replace(found, sides=played.sides, notices=notices)


def tallied(
    labels: Sequence[str], label: Ids, row: Ids, wins: Floats, ties: Floats, losses: Floats
) -> Found:
    """Games from the record of each pair of ``label``. A half for both sides is one more tie."""
    halves = (wins % 1 == 0.5) & (losses % 1 == 0.5)
    times = np.column_stack([wins - halves / 2, ties + halves, losses - halves / 2])
    if (faulty := ((times % 1 != 0) | (times < 0) | (times > 10**12)).any(1)).any():
        at = int(faulty.argmax())
        raise InputError(
            f"The wins of {listing(labels[own] for own in label[at])} against each other are "
            f"{wins[at]:g} and {losses[at]:g}. Give whole numbers of games, with a tie as a half "
            "for each: shares do not say how many games there were."
        )
    pair, result = np.nonzero(times)
    places = np.array([[1.0, 2.0], [1.0, 1.0], [2.0, 1.0]])[result]
    placings = Placings.of_sides(len(labels), label[pair], places)
    weights = times[pair, result].astype(np.int64)
    return Found(labels, placings, "counts of games", source=row[pair], times=weights)


def _read_outcome(answers: Answers) -> Found:
    option = "outcome" if "outcome" in answers.columns else "best"
    played = Played.of(answers, answers.columns["sides"])
    winner = _named(played, option, by_position=False)
    (name,) = answers.columns[option]
    # Codes such as 1 and 0 under red_lost have been read by that name already.
    lost = re.fullmatch(_LOSER, name) or (side_names.names_the_loser(name) and not winner.notices)
    if len(played.sides) == 2 and lost and not answers.options.codes:
        notice = Notice("outcome_codes", f"Read {excerpt(name)} as naming the side that lost.")
        side = np.where(winner.side >= 0, 1 - winner.side, winner.side)
        winner = winner._replace(side=side, notices=[notice])
    # The sides that did not win are not compared with each other.
    places = np.where(np.arange(len(played.sides)) == winner.side[:, None], 1.0, np.inf)
    places[winner.side == TIE] = 1.0
    # Where only one side ever wins, an empty cell may be the code of the other.
    empty = (winner.side == EMPTY) & (len(np.unique(winner.side[winner.side >= 0])) > 1)
    unclear = np.isin(winner.side, (NO_SIDE, EMPTY)) & ~empty
    played = _without_unclear(played, unclear, empty, [option])
    return played.noting(*winner.notices).checked(-places).found(places, "games")


def _read_best_and_worst(answers: Answers) -> Found:
    options = [option for option in ("best", "worst") if option in answers.columns]
    if options == ["best"] and len(answers.columns["sides"]) == 2:
        return _read_outcome(answers)
    played = Played.of(answers, answers.columns["sides"])
    named = [_named(played, option, by_position=True).side for option in options]
    places = np.full(played.label.shape, 2.0)
    for option, side in zip(options, named, strict=True):
        places[np.arange(len(played.sides)) == side[:, None]] = 1.0 if option == "best" else 3.0
    unclear = np.any([side == NO_SIDE for side in named], axis=0)
    empty = np.zeros_like(unclear)
    if len(named) == 2:
        empty = (named[0] == EMPTY) & (named[1] == EMPTY)
        unclear |= (named[0] == named[1]) & ~empty
    played = _without_unclear(played, unclear, empty, options)
    found = played.found(places, "trials with their " + " and ".join(options))
    return replace(found, placings=replace(found.placings, equal_is_tie=False))


def _named(played: Played, option: str, *, by_position: bool) -> NamedSides:
    (name,), sides = played.answers.columns[option], played.sides
    column, codes = played.column(name), played.answers.options.codes
    if codes and len(sides) > 2:
        raise InputError(
            f"{flag('outcome_codes')} are for games of two sides.", Remedy(outcome_codes=None)
        )
    heading = Heading(name, sides, played.answers.stream.columns)
    games = played.labels, played.label
    found = named_sides(column, heading, games, codes=codes, by_position=by_position)
    # Among four or more rivals, the first two would not take all the wins.
    winners = found.side[found.side >= 0]
    two_win = len(sides) in (4, 6) and len(winners) >= _ENOUGH_GAMES and set(winners) == {0, 1}
    if not found.by_label and (two_win or (side_names.teams_of(sides) and len(set(winners)) <= 2)):
        raise no_teams(sides)
    return found


def no_teams(sides: Sequence[str]) -> InputError:
    """The refusal of games between teams of several players."""
    return InputError(
        f"The columns {listing(sides)} are the players of two teams. Teams are not supported: each "
        f"side is one label. To rank the partnerships, join each team's names with {flag('sql')}."
    )


def _without_unclear(played: Played, unclear: Mask, empty: Mask, options: list[str]) -> Played:
    """The games less the ``unclear`` ones, which must be few, and any number of ``empty`` ones."""
    unclear, dropped = unclear & played.kept, (unclear | empty) & played.kept
    if not dropped.any():
        return played
    names, row = [played.answers.columns[option][0] for option in options], int(dropped.argmax())
    columns = [played.column(name) for name in names]
    # A whole code that is not understood would take one side's wins away, or all the ties.
    strange = pc.value_counts(values.texts(columns[0]).filter(pa.array(unclear)))
    commonest, games = pc.max(strange.field("counts")).as_py() or 0, (played.kept & ~empty).sum()
    if 2 * unclear.sum() > games or commonest > max(games / 4, 2):
        raise unreadable(columns[0], names[0], played.sides, unclear)
    text = (
        f"Dropped {counted(int(dropped.sum()), 'row')} in which {' or '.join(map(excerpt, names))} "
        f"names {'no side of its own' if len(played.sides) > 2 else 'neither a side nor a tie'}, "
        f"such as {listing(column[row].as_py() or '' for column in columns)} in data row {row + 1}."
    )
    if len(played.sides) == 2 and len(options) == 1 and (empty & played.kept).any():
        text += (
            f" If an empty cell is a tie, leave the tie's code empty in {flag('outcome_codes')}."
        )
    return played.without(dropped, Notice("unclear_outcomes", text))


OUTCOMES = Form(
    "games with their winners",
    {"sides": ("A", "B"), "outcome": "COLUMN"},
    _read_outcome,
)
SIDE_SCORES = Form(
    "games with their scores", {"sides": ("A", "B"), "scores": ("X", "Y")}, _read_scores
)
COUNTS = replace(SIDE_SCORES, read=_read_counts)
"""It has the options of ``SIDE_SCORES``, and the columns' names choose between the two."""
BEST_AND_WORST = Form(
    "trials with their best and worst",
    {"sides": ("A", "B", "C"), "best": "COLUMN", "worst": "COLUMN"},
    _read_best_and_worst,
)
BEST = Form(
    "trials with only their best",
    {"sides": ("A", "B", "C"), "best": "COLUMN"},
    _read_best_and_worst,
)
WORST = Form(
    "trials with only their worst",
    {"sides": ("A", "B", "C"), "worst": "COLUMN"},
    _read_best_and_worst,
)
