"""What the names of columns say about the sides of a game."""

import re
from collections.abc import Sequence
from itertools import takewhile

from posetra.tables.names import words_of

_WHITE = {"w", "white", "weiss", "blancs", "blancas"}
OPPOSITES = (
    ({"a", "1", "one", "first"}, {"b", "2", "two", "second"}),
    (
        {"h", "home", "host", "heim", "thuis", "hemma", "local", "casa", "domicile", "mandante"},
        {"a", "v", "away", "guest", "visitor", "visiting", "road", "gast", "auswärts", "uit"}
        | {"borta", "visitante", "fora", "ospite", "trasferta", "extérieur", "exterieur"},
    ),
    (_WHITE, {"b", "black", "schwarz", "noirs", "negras"}),
    ({"l", "left", "links", "gauche"}, {"r", "right", "rechts", "droite"}),
)
"""The usual words for the first side and the second, in columns' names and in cells."""
_COLOURS = ("red", "blue")
"""Neither comes first by custom. A column may have only the initial, as R_fighter does."""
WINNING = {"w", "win", "wins", "won", "winner", "victory", "victories", "beat", "beats", "better"}
WINNING |= {"sieg", "victoire", "victoria", "vitória", "vittoria"}
LOSING = {"l", "loss", "losses", "lost", "lose", "loses", "loser", "defeat", "defeats", "worse"}
LOSING |= {"niederlage", "défaite", "derrota", "sconfitta"}
TIES = "ties?|tied|draws?|drawn|equal|both|d|t"
"""The names of a column that counts ties."""
TOTALS = r"(?i)^\W*((grand )?totals?|sum|summe|gesamt|average|avg|mean|overall)\W*$"
"""The names of a row or column that sums the others up."""
_OPPONENT = {"opponent", "opp", "oppo", "opposition", "rival", "against", "vs", "versus", "other"}
_OPPONENT |= {"gegner", "adversaire", "adversario", "adversário", "avversario", "tegenstander"}
_BASELINE = {"baseline", "base", "control", "reference", "ref", "old"}
_OWN_SCORE = WINNING | {"for", "scored", "gf", "pf", "rs", "favor", "pour"}
_OTHERS_SCORE = LOSING | _OPPONENT | {"conceded", "allowed", "ga", "pa", "ra", "contra", "contre"}


def marks_of(sides: Sequence[str]) -> list[set[str]]:
    """The words that set each side's name apart: home for ``HomeTeam`` beside ``AwayTeam``."""
    words = [set(words_of(side)) for side in sides]
    shared = set.intersection(*words)
    return [(own - shared) | {stem} - {""} for own, stem in zip(words, _stems(sides), strict=True)]


def _stems(names: Sequence[str]) -> list[str]:
    """The names without the start and the end that they share."""
    folded = [name.casefold() for name in names]
    start = _shared_length(folded)
    end = _shared_length([name[start:][::-1] for name in folded])
    return [name[start : len(name) - end].strip(" _-.") for name in folded]


def _shared_length(texts: Sequence[str]) -> int:
    alike = (len(set(letters)) == 1 for letters in zip(*texts, strict=False))
    return sum(takewhile(bool, alike))


def side_named(text: str, sides: Sequence[str]) -> int | None:
    """The side that a column's name or a cell mentions. Of several, the one it mentions first."""
    if same := [at for at, side in enumerate(sides) if side.casefold() == text.casefold()]:
        return same[0]
    marks = marks_of(sides)
    for word in words_of(text):
        named = [at for at, own in enumerate(marks) if any(_means(word, mark) for mark in own)]
        if len(named) == 1:
            return named[0]
    return None


def _means(word: str, mark: str) -> bool:
    """Whether a word is the mark, starts with it ('homegoals'), or shortens it ('opp')."""
    shorter, longer = sorted((word, mark), key=len)
    return word == mark or (longer.startswith(shorter) and (len(shorter) > 2 or word in _COLOURS))


def opponent_of(sides: Sequence[str]) -> int | None:
    """Of two sides, the one that is named as the other's opponent, as in a team's own log."""
    named = [at for at, marks in enumerate(marks_of(sides)) if marks & _OPPONENT]
    return named[0] if len(named) == 1 and len(sides) == 2 else None


def first_of(sides: Sequence[str]) -> int | None:
    """Of two sides, the one that comes first by custom, such as home or white."""
    if (opponent := opponent_of(sides)) is not None:
        return 1 - opponent
    one, other = marks_of(sides)
    for first, second in (*OPPOSITES, ({"x", "0"}, {"y", "1"})):
        if first & one and second & other:
            return 0
        if first & other and second & one:
            return 1
    return None


def reporting_side(sides: Sequence[str]) -> int:
    """Of two sides, the one that a result such as 'won' or 'better' speaks of."""
    baselines = [at for at, marks in enumerate(marks_of(sides)) if marks & _BASELINE]
    return 1 - baselines[0] if len(baselines) == 1 else first_of(sides) or 0


def names_the_loser(name: str) -> bool:
    """Whether a column of labels is named as the losers, as who_lost is and lost_to is not."""
    words = set(words_of(name))
    losing = LOSING | {"losing", "rejected", "eliminated", "defeated", "verlierer", "perdant"}
    return bool(words & losing) and not words & (WINNING | {"to", "by", "against"})


def written_first(sides: Sequence[str], header: Sequence[str]) -> int:
    """Of two sides, the one whose score comes first in text such as 8-6.

    It is white, or the team whose log it is. Otherwise it is the side that is first both by custom
    and in the ``header``, and where those two disagree, the first of ``sides``.
    """
    by_custom, in_file = first_of(sides), int(header.index(sides[1]) < header.index(sides[0]))
    if by_custom is None:
        return in_file
    is_fixed = opponent_of(sides) is not None or bool(_WHITE & marks_of(sides)[by_custom])
    return by_custom if is_fixed or by_custom == in_file else 0


def scores_by_name(sides: Sequence[str], scores: Sequence[str]) -> list[str] | None:
    """The score columns in the order of their sides. None if the names do not say."""
    if _is_renamed_twin(scores) and not _is_renamed_twin(sides):
        return None
    owners = [side_named(score, sides) for score in scores]
    if len(sides) == 2 and owners.count(None) == 2:
        owners = _by_initial(sides, scores) or _for_and_against(sides, scores)
    unowned = [side for side in range(len(sides)) if side not in owners]
    if len(unowned) == owners.count(None) == 1:
        owners[owners.index(None)] = unowned.pop()
    return None if unowned else [scores[owners.index(side)] for side in range(len(sides))]


def _is_renamed_twin(names: Sequence[str]) -> bool:
    """Whether names are as Score and Score.1, which programs make of one name that came twice."""
    shorter, longer = min(names, key=len), max(names, key=len)
    return longer in (f"{shorter}.1", f"{shorter}_1", f"{shorter}:1")


def _by_initial(sides: Sequence[str], scores: Sequence[str]) -> list[int | None]:
    """As in FTHG and FTAG, for home and away."""
    initials, letters = [stem[:1] for stem in _stems(sides)], _stems(scores)
    return [initials.index(own) for own in letters] if set(letters) == set(initials) else []


def _for_and_against(sides: Sequence[str], scores: Sequence[str]) -> list[int | None]:
    own = first_of(sides) or 0
    return [
        1 - own if marks & _OTHERS_SCORE else own if marks & _OWN_SCORE else None
        for marks in marks_of(scores)
    ]


def teams_of(sides: Sequence[str]) -> list[str] | None:
    """The two teams that the columns' names fall into, as a1, a2, b1 and b2 do into a and b."""
    words = [words_of(side) for side in sides]
    if len(sides) < 4 or len(set(map(len, words))) > 1:
        return None
    for position in zip(*words, strict=True):
        teams = list(dict.fromkeys(position))
        if len(teams) == 2 and 2 * position.count(teams[0]) == len(sides):
            return teams
    return None


def is_named(name: str, pattern: str) -> bool:
    """Whether some word of a column's name matches a regular expression."""
    return any(re.fullmatch(pattern, word) for word in words_of(name))
