"""The side that each row's cell names as its winner, its best or its worst."""

import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, counted, excerpt, listing
from posetra.numerics.arrays import Ids, Mask
from posetra.readers.rankings import outcome_codes, side_names
from posetra.readers.rankings.outcome_codes import (
    EMPTY,
    NO_SIDE,
    TIE,
    Decoding,
    Heading,
    number_of,
    subjects_of,
)
from posetra.readers.scan import values
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice


class NamedSides(NamedTuple):
    """One column, read."""

    side: Ids
    """For each row: a side from 0, ``TIE``, ``EMPTY`` or ``NO_SIDE``."""
    by_label: bool
    """Whether the cells are mostly the labels themselves."""
    notices: list[Notice]


def named_sides(
    column: pa.ChunkedArray,
    heading: Heading,
    played: tuple[Sequence[str], Ids],
    *,
    codes: Sequence[str] = (),
    by_position: bool = False,
) -> NamedSides:
    """Read a column in the games that were ``played``: their labels, and (rows, sides) of those.

    A cell is a label of its row, or else one of the user's ``codes`` or of the usual ones. With
    ``by_position``, these are a side's column, or its place among the sides as A, B or 1, 2.
    """
    name, sides, _ = heading
    (labels, label), (cell, distinct) = played, values.encode(column)
    cells, rows = distinct.to_pylist(), np.bincount(cell, minlength=len(distinct)).tolist()
    if codes:
        decoding = outcome_codes.decode_given(cells, codes)
    elif by_position:
        decoding = _by_position(cells, sides)
    else:
        decoding = outcome_codes.decode(cells, rows, heading)
    if decoding.by_custom:
        decoding = _without_sentences(decoding, cells, labels)
    as_label, lost = np.array(list(_labels_in(cells, labels))).reshape(-1, 2)[cell].T
    is_side = label == as_label[:, None]
    # A loser shows the winner only in a game of two.
    is_side[lost > 0] = is_side[lost > 0, ::-1] & (len(sides) == 2 and not by_position)
    by_label, by_code = is_side.any(1), np.array(decoding.sides)[cell]
    # Labels may themselves be called A or 1. The reading that fits more rows holds for them all.
    if codes or (by_code >= 0).sum() > by_label.sum():
        side = np.where(by_label & (by_code == NO_SIDE), is_side.argmax(1), by_code)
        return NamedSides(side, False, list(_key_notice(name, sides, cells, rows, decoding)))
    side = np.where(by_label, is_side.argmax(1), np.where(as_label >= 0, NO_SIDE, by_code))
    if decoding.by_custom:
        # Among labels, a stray W or 1-0 is no more than a slip.
        side[~by_label & (side >= 0)] = NO_SIDE
    return NamedSides(side, bool(by_label.any()), [])


def _labels_in(cells: Sequence[str | None], labels: Sequence[str]) -> Iterator[tuple[int, bool]]:
    """For each cell, the label that it is or speaks of (or -1), and whether it says 'lost'."""
    number = {own.casefold(): index for index, own in enumerate(labels)}
    number |= {own: index for index, own in enumerate(labels)}
    for cell in cells:
        said = {cell: False, cell.casefold(): False, **subjects_of(cell)} if cell else {}
        yield next(((number[who], said[who]) for who in said if who in number), (-1, False))


def _without_sentences(
    decoding: Decoding, cells: Sequence[str | None], labels: Sequence[str]
) -> Decoding:
    """The decoding without cells such as 'Kent lost', whose verb is not about one side's column.

    They start with a label. Or 'Red won' and 'Blue won' were read alike, as if the names were none.
    """
    texts = [(cell or "").casefold() for cell in cells]
    alike: dict[tuple[int, bool], set[str]] = defaultdict(set)
    for text, side in zip(texts, decoding.sides, strict=True):
        # In 'big win', the first word is no name.
        if side >= 0 and not text.endswith(" win"):
            for who, lost in islice(subjects_of(text).items(), 1):
                alike[side, lost].add(who)
    names = {label.casefold() for label in labels}
    if any(len(own) > 1 for own in alike.values()):
        names = names.union(*alike.values())
    sides = [
        NO_SIDE if side >= 0 and not names.isdisjoint(subjects_of(text)) else side
        for text, side in zip(texts, decoding.sides, strict=True)
    ]
    return decoding._replace(sides=sides)


def _by_position(cells: Sequence[str | None], sides: Sequence[str]) -> Decoding:
    words = dict(zip(string.ascii_lowercase, range(len(sides)), strict=False))
    words |= {name.casefold(): side for side, name in enumerate(sides)}
    words |= {str(side + 1): side for side in range(len(sides))}
    return Decoding([EMPTY if c is None else words.get(c.casefold(), NO_SIDE) for c in cells])


def _key_notice(
    name: str, sides: Sequence[str], cells: list[str | None], rows: list[int], decoding: Decoding
) -> Iterator[Notice]:
    """Say what the codes were taken to mean, by the commonest cell of each meaning."""
    commonest = {
        side: cell
        for _, side, cell in sorted(zip(rows, decoding.sides, map(str, cells), strict=True))
    }
    meanings = {
        0: f"a win for {excerpt(sides[0])}",
        TIE: "a tie",
        1: f"a win for {excerpt(sides[-1])}",
    }
    parts = [
        f"{excerpt(commonest[s])} as {words}" for s, words in meanings.items() if s in commonest
    ]
    if decoding.by_custom and parts:
        alike = " Likewise for the other values." if len(cells) > 6 else ""
        text = f"In {excerpt(name)}, read {', '.join(parts)}.{alike}"
        yield Notice("outcome_codes", f"{text} To change that, give {flag('outcome_codes')}.")


def unreadable(column: pa.Array, name: str, sides: Sequence[str], unclear: Mask) -> InputError:
    """The refusal of a column whose ``unclear`` rows name neither a side nor a tie."""
    rows = int(unclear.sum())
    counts = Counter(cell for cell in values.texts(column).to_pylist() if cell is not None)
    text = (
        f"Found {counted(rows, 'row')} in which {excerpt(name)} names neither a side nor a tie. "
        "It has "
        f"{listing((cell for cell, _ in counts.most_common()), 6) or 'only empty cells'}."
    )
    if len(sides) > 2:
        teams = " Teams are not supported: each side is one label." * (len(counts) <= 3)
        return InputError(f"{text} Write the label there, or its column: {listing(sides)}.{teams}")
    text += (
        f" Give {flag('outcome_codes')} the codes for a win of {excerpt(sides[0])}, a tie, and a "
        f"win of {excerpt(sides[1])}. Where each side has a number, use {flag('scores')}."
    )
    guess = _likely_codes(counts, name)
    if side_names.first_of(sides) == 1:
        guess.reverse()
    offers = [guess, guess[::-1]] if guess else []
    strange = values.texts(column).filter(pa.array(unclear)).drop_null().unique().to_pylist()
    if not guess and len(strange) == 1:
        offers = [[sides[0], *strange, sides[1]]]  # The one cell that is no label may be the tie.
    return InputError(text, *(Remedy(outcome_codes=",".join(codes)) for codes in offers))


def _likely_codes(counts: Counter[str], name: str) -> list[str]:
    """A guess at the first side's code, the tie's and the second side's. Ties are the rarest."""
    numbers = {cell: number for cell in counts if (number := number_of(cell)) is not None}
    # A winner's number counts the sides. Under other names, the higher number is mostly a win.
    low_is_first = side_names.is_named(name, r"winner|choice|chosen|best|vote|pick|side|prefer\w*")
    if len(counts) > 3 and len(numbers) == len(counts):
        low, high = min(numbers.values()), max(numbers.values())
        if low >= 0 and high <= 1:
            return ["1", "0.5", "0"]  # The first side's chance.
        middle = 0 if low < 0 < high else (low + high) / 2
        return [f"{n:g}" for n in sorted((low, middle, high), reverse=not low_is_first)]
    if len(counts) not in (2, 3) or any("," in cell for cell in counts):
        return []
    if len(counts) == 3 and all(map(subjects_of, counts)):
        return []  # Each names a winner or a loser, so none is the tie.
    first, second, *tie = (cell for cell, _ in counts.most_common())
    first, second = sorted((first, second), key=lambda cell: (numbers.get(cell, 0), cell))
    if numbers and not low_is_first:
        first, second = second, first
    return [first, "".join(tie), second]
