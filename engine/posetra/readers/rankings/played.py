"""Who met in each row, and which rows are no games of their own: byes, totals and second rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, counted, excerpt
from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.readers.rankings.form import Answers, Found, number_labels
from posetra.readers.rankings.mirrors import second_rows
from posetra.readers.rankings.side_names import TOTALS
from posetra.readers.scan import values
from posetra.remedies import Remedy, flag
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings
from posetra.tables.rankings import check_size

_BYE = re.compile(
    r"\(none\)|\W*(bye\W*\d*|walk ?over|w/o|forfeit|free|spielfrei|freilos|exempt"
    r"|ghost|nobody|no opponent|tb[ad]|n/a)?\W*",
    re.IGNORECASE,
)
_FORFEITS = 4
"""It takes this many to show that a label never plays."""


@dataclass(frozen=True)
class Played:
    """The sides of every data row. Rows that are left out stay here, and keep their numbers."""

    answers: Answers
    sides: Sequence[str]
    labels: list[str]
    label: Ids
    """(rows, sides)."""
    kept: Mask
    notices: tuple[Notice, ...] = ()

    @classmethod
    def of(cls, answers: Answers, sides: Sequence[str]) -> Self:
        """Read these columns. Of two sides, a few may be empty, as in a bye or a row of totals."""
        if len(sides) < 2:
            raise InputError("A game has at least two sides. Name a different column for each.")
        columns = {name: values.texts(answers.table[name]) for name in sides}
        lacking = np.any([to_numpy(pc.is_null(column)) for column in columns.values()], axis=0)
        total = np.zeros(len(lacking), dtype=bool)
        last = pa.concat_arrays([column[-1:] for column in columns.values()])
        total[-1] = len(total) > 1 and bool(pc.any(pc.match_substring_regex(last, TOTALS)).as_py())
        if (len(sides) == 2 and 2 * lacking.sum() < len(lacking)) or not lacking[~total].any():
            columns = {name: column.fill_null("") for name, column in columns.items()}
        played = cls(answers, sides, *number_labels(columns, limits.BOARD_LABELS + 1), ~total)
        if total.any():
            played = played.noting(Notice("total_row", "Left out the last row, which has totals."))
        if (lacking := lacking & ~total).any():
            text = (
                f"Left out {counted(int(lacking.sum()), 'row')} without two sides, such as a bye "
                f"or a total, from data row {lacking.argmax() + 1} on."
            )
            played = played.without(lacking, Notice("byes", text))
        check_distinct(played.labels, played.label, played.kept)
        return played

    def column(self, name: str) -> pa.Array:
        """A column, with nothing in the rows that are left out."""
        column = values.plain(self.answers.table[name])
        return (
            column
            if self.kept.all()
            else column.take(pa.array(np.arange(len(column)), mask=~self.kept))
        )

    def numbers(self, name: str) -> Floats:
        """The same as floats."""
        return values.numbers(self.column(name), name, delimiter=self.answers.stream.delimiter)

    def noting(self, *notices: Notice) -> Self:
        """The same with more notices."""
        return replace(self, notices=(*self.notices, *notices))

    def without(self, rows: Mask, why: Notice) -> Self:
        """The same with more rows left out."""
        return replace(self.noting(why), kept=self.kept & ~rows)

    def checked(self, merit: Floats) -> Self:
        """Leave out byes, and a game's second row. Of a row's ``merit``, the higher side wins."""
        if len(self.sides) > 2:
            return self
        played = self.without_byes(merit)
        rows = np.flatnonzero(played.kept)
        again, notice = second_rows(self.answers, self.sides, rows, self.label[rows], merit[rows])
        if notice is None:
            return played
        return played.without(np.isin(np.arange(len(merit)), again), notice)

    def remaining(self) -> tuple[list[str], Ids]:
        """The labels of the rows that are kept, and those rows' numbers for them."""
        if self.kept.all():
            return self.labels, self.label
        label = self.label[self.kept]
        used = np.bincount(label.ravel(), minlength=len(self.labels)) > 0
        return list(compress(self.labels, used)), (np.cumsum(used) - 1)[label]

    def found(self, places: Floats, words: str) -> Found:
        """The rows that are kept, with these (rows, sides) places."""
        labels, label = self.remaining()
        check_size(0, len(labels), limits.BOARD_LABELS)
        placings = Placings.of_sides(len(labels), label, places[self.kept])
        source = None if self.kept.all() else np.flatnonzero(self.kept)
        return Found(labels, placings, words, self.notices, self.sides, source=source)

    def without_byes(self, merit: Floats) -> Self:
        """Leave out a label that never wins, if it is named as a bye or only ever forfeits."""
        label, merit, size = self.label[self.kept], merit[self.kept], len(self.labels)
        holds_own = np.bincount(label[merit >= merit[:, ::-1]], minlength=size) > 0
        on_side = np.array([np.bincount(side, minlength=size) for side in label.T])
        # Where the sides are dealt freely, no real label keeps to one of them.
        mixed = (on_side.min(0) > 0).sum() > 0.8 * holds_own.sum()
        mixed &= (merit[:, 0] > merit[:, 1]).any() and (merit[:, 0] < merit[:, 1]).any()
        played = self
        # A bye in chess may be worth half a point.
        holds_own &= [name.strip("()").casefold() != "bye" for name in self.labels]
        for own in np.flatnonzero(~holds_own & on_side.any(0)):
            name, results = self.labels[own], merit[(label == own).any(1)]
            named = bool(_BYE.fullmatch(name))
            if not named and not (
                mixed and on_side[:, own].min() == 0 and len(results) >= _FORFEITS
            ):
                continue
            games = counted(len(results), "game")
            if named or (np.isfinite(results).all() and (results == results[0]).all()):
                text = f"Left out {games} against {excerpt(name)}, which is a bye."
                played = played.without((self.label == own).any(1), Notice("byes", text))
            else:
                text = (
                    f"{excerpt(name)} lost all its {games}, always on the same side. If it stands "
                    f"for a bye, add {flag('na_values', name)}."
                )
                played = played.noting(Notice("likely_bye", text, Remedy(na_values=name)))
        return played


def check_distinct(labels: Sequence[str], label: Ids, rows: Mask | bool = True) -> None:
    """Refuse any of these rows of (rows, sides) label numbers that has one label on two sides."""
    ordered = np.sort(label, axis=1)
    if (twice := (ordered[:, 1:] == ordered[:, :-1]).T & rows).any():
        row, side = np.argwhere(twice.T)[0]
        raise InputError(
            f"Data row {row + 1} sets {excerpt(labels[ordered[row, side]])} against itself. "
            f"Correct it, or leave such rows out with {flag('sql')}."
        )
