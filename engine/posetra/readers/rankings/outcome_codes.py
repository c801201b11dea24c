"""The one table of the codes in which people write who won, and the reading of a column by it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from posetra.readers.rankings import side_names
from posetra.readers.rankings.side_names import LOSING, WINNING, is_named
from posetra.readers.scan.values import MISSING, TRUTH
from posetra.tables.names import words_of

NO_SIDE, TIE, EMPTY = -1, -2, -3
"""What a cell says where it names no winner. Otherwise it is a side's number, from 0."""

_RESULTS = (WINNING | {">", "otw"}, LOSING | {"<", "otl"})
"""With a win and a loss in overtime."""
_INITIALS = "vnd", "ved", "gep", "gnp", "vnp", "sun"
"""Of a win, a tie and a loss in other languages, as of victoire, nul and défaite."""
_TIES = re.compile(
    r"(its a |it s a |about the |match )?(tie\w*|draw\w*|drew|both\w*|neither|equal\w*|same|even"
    r"|level|remis|unentschieden|empate|pareggio|nul|no (preference|difference|winner|decision))"
    r"( .*)?|[dtxu]|none"
)
_SCORE = r"(\d+(?:[.,]\d+)?½?|½)"
_SCORES = re.compile(rf"(?i)([wldt]\W+)?{_SCORE}\s*[-–—−:x]\s*{_SCORE}(\s*(\(.*\)|[a-z*][a-z.]*))*")
_OWN_RESULT = "result|outcome|score|points?|pts|margin|diff|difference"
_CHANCE = "p|prob|probability|chance|share|pct|percent|rate"

_VERB = re.compile(
    r" (?:(?P<won>won|wins?|beats?|defeats|def|defeated(?= (?!by\b)))|lost|loses?|withdrew"
    r"|(?:resign|forfeit)(?:s|ed)|retire[sd]|(?:was |were )?(?:beaten|defeated|disqualified))\b"
)

Reader: TypeAlias = Callable[[str], int]


class Decoding(NamedTuple):
    """How a column of outcomes is read."""

    sides: list[int]
    """For each distinct cell: the winning side, ``TIE``, ``EMPTY`` or ``NO_SIDE``."""
    by_custom: bool = False
    """Whether the cells are codes, whose meaning the user should be told."""


class Heading(NamedTuple):
    """Where a column of outcomes stands."""

    name: str
    sides: Sequence[str]
    header: Sequence[str]
    """All the table's columns."""


def decode(cells: Sequence[str | None], rows: Sequence[int], heading: Heading) -> Decoding:
    """Read a column's distinct cells in the way that fits the most ``rows``."""
    name, sides, _ = heading
    numbers: Counter[float] = Counter()
    for cell, times in zip(cells, rows, strict=True):
        if cell is not None and (number := number_of(cell)) is not None:
            numbers[number] += times
    filled = sum(times for cell, times in zip(cells, rows, strict=True) if cell)
    readers = list(_word_readers(heading))
    if len(sides) == 2 and 2 * numbers.total() > filled:
        readers = [(_number_reader(numbers, name, sides), True)]

    def fit(decoding: Decoding) -> int:
        """D is a draw beside W and L, and a loss beside V: a cell that is not understood tells."""
        worth = (1 if side >= 0 else -3 * (side == NO_SIDE) for side in decoding.sides)
        return sum(own * times for own, times in zip(worth, rows, strict=True))

    each = (Decoding([_read(cell, read) for cell in cells], custom) for read, custom in readers)
    return max(each, key=fit)


def decode_given(cells: Sequence[str | None], codes: Sequence[str]) -> Decoding:
    """Read cells by the user's codes: the first side's, any for a tie, and the second side's.

    Where the three are numbers and the tie's lies between, each side has all those on its side.
    """
    meanings = dict(zip(map(str.casefold, codes), [0, *[TIE] * (len(codes) - 2), 1], strict=True))
    by_number = {number_of(code): side for code, side in meanings.items()}
    first, tie, second = (number_of(codes[at]) for at in (0, 1, -1))

    def side_of(cell: str | None) -> int:
        if (text := (cell or "").casefold()) in meanings or cell is None:
            return meanings.get(text, EMPTY)
        if (number := number_of(text)) is None:
            return NO_SIDE
        if number in by_number or first is None or tie is None or second is None:
            return by_number.get(number, NO_SIDE)
        between = (first - tie) * (second - tie) < 0
        return int((number > tie) != (first > tie)) if between else NO_SIDE

    return Decoding([side_of(cell) for cell in cells])


def number_of(cell: str) -> float | None:
    """A cell as a number, with true as 1."""
    text = cell.casefold().replace("−", "-").replace(",", ".").removesuffix("%")
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", text):
        return float(text)
    if text in ("½", "1/2"):
        return 0.5
    return TRUTH.get(text) if text != "t" else None


def scores_in(cell: str) -> tuple[float, float] | None:
    """The two scores of text such as 8-6, ½:½, '2-1 (aet)' or 'L 3-1', which is lost 1-3."""
    if not (match := _SCORES.fullmatch(cell.replace("1/2", "½"))):
        return None
    first, second = (
        float(own.replace(",", ".").rstrip("½") or 0) + own.count("½") / 2
        for own in match.group(2, 3)
    )
    letter = (match[1] or " ")[0].casefold()
    if letter in "wl" and (first > second) != (letter == "w"):
        return second, first
    return first, second


def subjects_of(cell: str) -> dict[str, bool]:
    """Whom a sentence such as 'Kent won by 6 runs' may speak of, and whether they lost.

    There are several for 'Paradise Lost won', the shortest first. All are in lower case.
    """
    text = " ".join(cell.casefold().split())
    return {text[: verb.start()]: not verb["won"] for verb in _VERB.finditer(text)}


def _says_lost(cell: str) -> bool:
    """Whether the side that a cell starts with lost, as in 'Black resigned' or 'A is worse'."""
    return next(iter(subjects_of(cell).values()), bool(LOSING & set(words_of(cell)[1:])))


def _read(cell: str | None, reader: Reader) -> int:
    if cell is None:
        return EMPTY
    if (side := reader(cell)) != NO_SIDE:
        return side
    if cell == "=" or _TIES.fullmatch(" ".join(words_of(cell))):
        return TIE
    return EMPTY if cell.casefold() in MISSING else NO_SIDE


def _is_tie_in_words(words: list[str]) -> bool:
    """As in "it's a tie", whose 'a' is no side. A single letter such as X may well be one."""
    return len(words) > 1 and bool(_TIES.fullmatch(" ".join(words)))


def _word_readers(heading: Heading) -> Iterator[tuple[Reader, bool]]:
    """The ways to read words, of which the earlier is preferred, and whether each is a custom."""
    sides = heading.sides

    def by_name(cell: str) -> int:
        words = words_of(cell)
        if _is_tie_in_words(words) or scores_in(cell):
            return NO_SIDE
        if (side := side_names.side_named(cell, sides)) is None:
            return TIE if cell == "0" else NO_SIDE
        if len(sides) == 2 and ("<" in cell or _says_lost(cell)):
            return 1 - side
        return TIE if "=" in cell else side

    yield by_name, False
    if len(sides) != 2:
        return
    first, left = side_names.first_of(sides) or 0, side_names.written_first(sides, heading.header)

    def by_score(cell: str) -> int:
        if (scores := scores_in(cell)) is None:
            return NO_SIDE
        return TIE if scores[0] == scores[1] else left if scores[0] > scores[1] else 1 - left

    def by_code(own: set[str], other: set[str], side: int) -> Reader:
        def side_of(cell: str) -> int:
            words = words_of(cell) or [cell]
            if _is_tie_in_words(words) or "=" in cell or cell == "0":
                return TIE
            if scores_in(cell):
                return NO_SIDE
            if not (code := next((word for word in words if word in own | other), None)):
                return NO_SIDE
            lost = code not in WINNING | LOSING and _says_lost(cell)
            return side if (code in own) != lost else 1 - side

        return side_of

    yield by_score, True
    initials = [{mark[0] for mark in marks} for marks in side_names.marks_of(sides)]
    by_initial = initials[first], initials[1 - first]
    yield by_code(*_RESULTS, side_names.reporting_side(sides)), True
    for own, other in (by_initial, *side_names.OPPOSITES):
        yield by_code(own - other, other - own, first), True
    for letters in _INITIALS if is_named(heading.name, r"r[eé]s\w*|ergebnis|risultato") else ():
        yield _by_letter(dict(zip(letters, (first, TIE, 1 - first), strict=True))), True


def _by_letter(sides: dict[str, int]) -> Reader:
    return lambda cell: sides.get(cell.casefold(), NO_SIDE)


def _number_reader(rows: Counter[float], name: str, sides: Sequence[str]) -> Reader:
    """Numbers name a side, or measure how well one did. ``rows`` counts each number."""
    first, numbers = side_names.first_of(sides) or 0, set(rows)
    subject = _subject(name, sides)
    named = {n: side_names.side_named(f"{n:g}", sides) for n in numbers if n >= 0 and n % 1 == 0}
    middle, high = None, subject
    if subject is None and {0, 1} <= set(named) and None not in (named[0], named[1]):
        return _by_table({0: named[0] or 0, 1: named[1] or 0, 2: TIE, -1: TIE, 0.5: TIE})
    if numbers <= {0, 1, 2, 3} and 1 in numbers and len(numbers) <= 3 and max(numbers) > 1:
        if is_named(name, "points?|pts") or (side_names.side_named(name, sides) is not None):
            middle = 1.0
        elif rows[2] < min(rows[1], rows[3]) and not is_named(name, "winner|result|outcome"):
            return _by_table({})  # Ties are the rarest, so this may be a scale around 2.
        elif 2 in numbers and rows[0] <= 2 * rows[2]:
            return _by_table({1: first, 2: 1 - first, 0: TIE, 3: TIE})
    elif numbers == {2}:
        return _by_table({2: 1 - first})
    elif min(numbers) >= 1 and max(numbers) <= 2 and subject is None:
        middle, high = 1.5, 1 - first
    elif min(numbers) >= 0 and max(numbers) <= 1:
        middle = 0.5
    elif min(numbers) < 0:
        middle = 0.0
    elif max(numbers) <= 100 and is_named(name, _CHANCE):
        middle = 50.0
    if middle is None or high is None:
        return _by_table({})

    def by_number(cell: str) -> int:
        if (number := number_of(cell)) is None:
            return NO_SIDE
        return TIE if number == middle else high if number > middle else 1 - high

    return by_number


def _by_table(sides: dict[float, int]) -> Reader:
    def by_number(cell: str) -> int:
        number = number_of(cell)
        return NO_SIDE if number is None else sides.get(number, NO_SIDE)

    return by_number


def _subject(name: str, sides: Sequence[str]) -> int | None:
    """The side whose win a high number means, if the column's name says so."""
    words, side = set(words_of(name)), side_names.side_named(name, sides)
    for position, usual in enumerate(({"first", "left", "home"}, {"second", "right", "away"})):
        if side is None and words & usual:
            side = position ^ (side_names.first_of(sides) or 0)
    if side is None and (
        (words & (WINNING | LOSING)) - {"winner", "loser"} or is_named(name, _OWN_RESULT)
    ):
        side = side_names.reporting_side(sides)
    return 1 - side if side is not None and words & LOSING else side
