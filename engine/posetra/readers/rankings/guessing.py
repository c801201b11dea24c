"""The roles of the columns of games, from the structure of a sample.

Sides share their labels, and differ within a row. A result names one of a row's sides, or is a
number for each of them. Names only choose among the columns that fit.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.readers.rankings import side_names
from posetra.readers.rankings.form import lowest_wins, number_labels
from posetra.readers.rankings.outcome_codes import EMPTY, NO_SIDE, TIE, Heading, scores_in
from posetra.readers.rankings.outcomes import named_sides
from posetra.readers.rankings.side_names import is_named
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.tables.names import words_of
from posetra.tables.profile import Profile

_MOST_COLUMNS = 60
_RESULT = (
    "winner|result|outcome|verdict|vote|preference|preferred|choice|won|win|wins|lost|ftr|wl|res"
    "|ergebnis|r[eé]sultat|resultado|risultato|uitslag|sieger|judge?ment|decision"
    "|victor|winning( team| side)?|won by"
)
_SCORE = (
    r"\w*(scores?|goals?)|points?|pts|runs|wins?|won|winner|votes|better|scored|sets|tore|(ft)?[ha]g"
    r"|g[fa]|p[fa]|[wl]|\w+tore|punkte|gol(es|s)?|puntos|placar|buts|reti|doelpunten"
    "|conceded|allowed|against|loss(es)?|lost|defeats|siege"
)
_NO_RESULT = (
    r"toss|predict\w*|pred|expected|forecast|favou?rite|favou?red|underdog|odds|spread|venue"
    "|location|country|city|kickoff|server?"
)
"""Such a column may name a side of its row, but is known before the game."""
_COUNT = "counts?|n|num|freq(uency)?|times|games|matches|wins|votes|voters|ballots|weight|anzahl"
_CHANCE = "p|prob|probability|chance"
ENDS = {"best": "best|most", "worst": "worst|least"}
_WINNERS = {"winner": "winner|winning|chosen|won", "loser": "loser|losing|rejected|lost"}

SURE, LIKELY, POSSIBLE = 3, 2, 1
"""How strongly the names bear a guess out. One that is merely possible is only offered."""


class Guess(NamedTuple):
    """One way to read a table."""

    strength: float
    options: dict[str, tuple[str, ...]]
    """The columns, by the option that would name them."""
    lower_is_better: bool = False


REASONS = {
    "sides": "these columns share their labels, and differ in every row",
    "outcome": "it names a side of its row, or a tie",
    "scores": "each side has a number, and their names match",
    "best": "it is named so, and names a side of its row",
    "worst": "it is named so, and names a side of its row",
    "winner": "it is named so",
    "loser": "it is named so",
    "label": "each id has each of its values once",
    "score": "it holds the measurements",
    "id": "its rows measure different labels",
}


@dataclass(frozen=True)
class Sample:
    """The first rows of the columns that have no part yet."""

    table: pa.Table
    profile: Profile

    @classmethod
    def of(cls, stream: TableStream, names: Sequence[str], given: Sequence[str] = ()) -> "Sample":
        """The first columns of single values among these, and any that the user has ``given``."""
        flat = [name for name in names if not pa.types.is_nested(stream.sample[name].type)]
        chosen = [*flat[:_MOST_COLUMNS], *given]
        table = pa.table({name: values.texts(stream.sample[name]) for name in chosen})
        last = (column[-1].as_py() or "" for column in table.columns if len(column) > 1)
        if any(re.match(side_names.TOTALS, cell) for cell in last):
            table = table.slice(0, table.num_rows - 1)
        return cls(table, Profile(table))

    def having(self, *kinds: str) -> list[str]:
        """The columns of these kinds."""
        return [name for name in self.profile.columns if self.profile.kind(name) in kinds]

    def differ(self, one: str, other: str) -> bool:
        """Whether two columns have different values in nearly every row."""
        same = pc.sum(pc.equal(self.table[one], self.table[other]), min_count=0).as_py()
        return bool(same <= self.profile.rows // 100)


def names_a_result(name: str) -> bool:
    """Whether a column is named as a result. Without one, no guess of games is more than likely."""
    return is_named(name, "|".join([_RESULT, _SCORE, _CHANCE, *ENDS.values(), *_WINNERS.values()]))


def names_a_count(name: str) -> bool:
    """Whether a column is named as a number of games or of votes, as n_games is."""
    words = [word for word in words_of(name) if word not in ("number", "of", "total")]
    return bool(words) and all(re.fullmatch(_COUNT, word) for word in words)


def guess_games(sample: Sample, sides: Sequence[str] = ()) -> list[Guess]:
    """The ways to read games, the likeliest first. Any ``sides`` are the user's."""
    candidates = [tuple(sides)] if sides else list(possible_sides(sample))
    for own in candidates:
        found = [*_winner_and_loser(own)] if not sides else []
        results = found or _results(sample, own)
        found = found or [r._replace(options={"sides": own} | r.options) for r in results]
        if found and not sides and _could_run_either_way(sample, found):
            best = max(found, key=lambda guess: guess.strength)
            return [Guess(POSSIBLE, best.options | {"sides": order}) for order in (own[::-1], own)]
        if found:
            return sorted(found, key=lambda guess: -guess.strength)
    return _by_place(sample, candidates[0]) if candidates else []


def _by_place(sample: Sample, sides: tuple[str, ...]) -> list[Guess]:
    """Where no name helps, two columns of like numbers may be the scores, in their sides' order."""
    profile = sample.profile
    if len(sides) != 2 or not {*sides} <= {*sample.having("text")}:
        return []
    in_file = tuple(sorted(sides, key=profile.columns.index))
    numbers = [n for n in sample.having("whole", "decimal", "flag") if not names_a_count(n)]
    pairs = list(combinations(numbers, 2))
    alike = [pair for pair in pairs if profile.overlap(*pair) >= 0.3 or len(pairs) == 1]
    alike.sort(key=lambda pair: -profile.overlap(*pair))
    return [Guess(POSSIBLE, {"sides": in_file, "scores": pair}) for pair in alike]


def _could_run_either_way(sample: Sample, guesses: list[Guess]) -> bool:
    """Whether the best guess has text such as 8-6, and the away side's column before the home's."""
    options = max(guesses, key=lambda guess: guess.strength).options
    if "outcome" not in options or len(sides := options["sides"]) != 2:
        return False
    header, cells = sample.profile.columns, sample.profile.examples(options["outcome"][0])
    by_order = side_names.written_first(sides, header) == side_names.written_first(
        sides[::-1], header
    )
    return by_order and any(map(scores_in, cells))


def possible_sides(sample: Sample) -> Iterator[tuple[str, ...]]:
    """Sets of columns that may be the sides: words before numbers, and the better named first."""
    profile = sample.profile
    names = [
        name
        for name in sample.having("text", "whole")
        if 2 * profile.missing(name) < profile.rows and not is_named(name, "|".join(ENDS.values()))
    ]
    pairs = []
    for pair in combinations(names, 2):
        named = side_names.first_of(pair) is not None or any(_winner_and_loser(pair))
        overlap = profile.overlap(*pair)
        # Two sides may share no label, as when each model meets one baseline.
        recur = profile.distinct(pair[0]) + profile.distinct(pair[1]) <= max(profile.rows, 20)
        apart = (
            recur and side_names.opponent_of(pair) is None and len({*map(profile.kind, pair)}) == 1
        )
        if (overlap >= 0.3 or (named and (apart or overlap > 0))) and sample.differ(*pair):
            worded = all(profile.kind(name) == "text" for name in pair)
            pairs.append(((worded, named and overlap > 0, overlap), pair))
    for _, pair in sorted(pairs, key=lambda found: found[0], reverse=True)[:6]:
        sides = list(pair)
        for name in names:
            shares = (profile.overlap(name, s) >= 0.3 and sample.differ(name, s) for s in sides)
            # The players of doubles may keep their places, as in a1, a2, b1 and b2.
            numbered = re.sub(r"\d", "", name) == re.sub(r"\d", "", pair[0]) != ""
            if name not in sides and (all(shares) or (numbered and profile.kind(name) == "text")):
                sides.append(name)
        sides.sort(key=names.index)
        yield tuple(reversed(sides) if len(sides) == 2 and side_names.first_of(sides) else sides)


def _winner_and_loser(sides: Sequence[str]) -> Iterator[Guess]:
    for winner, loser in (sides, sides[::-1]) if len(sides) == 2 else ():
        if is_named(winner, _WINNERS["winner"]) and is_named(loser, _WINNERS["loser"]):
            yield Guess(SURE, {"winner": (winner,), "loser": (loser,)})


def _results(sample: Sample, sides: tuple[str, ...]) -> Iterator[Guess]:
    """The columns that could say how these sides' games ended."""
    others = [name for name in sample.profile.columns if name not in sides]
    others = [name for name in others if not is_named(name, _NO_RESULT)]
    numbers = [name for name in sample.having("whole", "decimal", "flag") if name in others]
    labels = {side: sample.table[side].combine_chunks().fill_null("") for side in sides}
    played = number_labels(labels, most=len(sides) * sample.profile.rows)

    def fits(name: str, *, by_position: bool = False) -> float:
        """0 if the column names no sides. Otherwise more, the less that could be a coincidence."""
        heading = Heading(name, sides, sample.profile.columns)
        found = named_sides(sample.table[name], heading, played, by_position=by_position)
        side = found.side[found.side != EMPTY]
        if (side != NO_SIDE).sum() < max(0.8 * len(side), 1):
            return 0
        both_win = np.bincount(side[side >= 0], minlength=2)[:2].min() >= len(side) // 50
        telling = found.by_label or (side == TIE).any() or not found.notices
        return LIKELY if both_win and telling and name not in numbers else POSSIBLE

    ends: dict[str, tuple[str, ...]] = {}
    for option, words in ENDS.items():
        named = [name for name in others if is_named(name, words) and fits(name, by_position=True)]
        ends |= {option: (named[0],)} if named else {}
    if ends:
        yield Guess(SURE + 1, ends)
    # A word among the scores, such as P for postponed, is for the reading to point out.
    spoilt = [
        n for n in sample.having("text") if n in others and values.is_numeric(sample.table[n])
    ]
    pairs = list(score_pairs(sides, numbers + spoilt))
    yield from pairs
    paired = {name for guess in pairs for name in guess.options["scores"]}
    for name in (name for name in others if name not in paired):
        if re.fullmatch(
            f"((final|match|game|human|overall) )?({_RESULT})", " ".join(words_of(name))
        ):
            # If its codes are unknown, reading it says how to give them.
            yield Guess(SURE + (0.5 if fits(name) else -0.5), {"outcome": (name,)})
        elif strength := fits(name):
            words = f"{_RESULT}|{_CHANCE}|" + ("points|margin" if name in numbers else "score|ft")
            if is_named(name, words):
                yield Guess(LIKELY + 0.5, {"outcome": (name,)})
            elif len(sides) == 2:
                yield Guess(strength, {"outcome": (name,)})


def score_pairs(sides: tuple[str, ...], numbers: list[str]) -> Iterator[Guess]:
    """Two columns of numbers whose names say which side's each one is, the plainest names first."""
    numbers = [name for name in numbers if not is_named(name, side_names.TIES)]
    pairs = filter(_are_alike, combinations(numbers, 2) if len(sides) == 2 else ())
    plainer: list[set[str]] = []
    for pair in sorted(pairs, key=lambda pair: len(words_of(" ".join(pair)))):
        if not (scores := side_names.scores_by_name(sides, pair)):
            continue
        words, low_wins = set(words_of(" ".join(pair))), all(map(lowest_wins, pair))
        strength: float = POSSIBLE
        if any(is_named(name, _SCORE) for name in pair) and not low_wins:
            # Beside home_score, home_ht_score is a part of it, but home_points is a rival.
            strength = SURE - (0.2 if any(own < words for own in plainer) else 0.1)
            plainer.append(words)
        yield Guess(strength, {"scores": tuple(scores)}, low_wins)


def _are_alike(pair: tuple[str, str]) -> bool:
    """Whether two names differ only in saying whose they are, as pts and opp_pts do."""
    one, other = (words_of(name) for name in pair)
    glued = len(one) == len(other) == 1 and (
        len(one[0]) == len(other[0]) or all(is_named(name, _SCORE) for name in pair)
    )
    return glued or (len(set(one) ^ set(other)) <= 2 and bool(set(one) & set(other)))
