"""Checks of a reading that was guessed. Each stops where the table shows a likely other meaning."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from posetra.errors import InputError, excerpt, listing
from posetra.readers.rankings import guessing, matrix
from posetra.readers.rankings.form import lowest_wins
from posetra.readers.rankings.outcome_codes import number_of
from posetra.readers.rankings.side_names import is_named
from posetra.readers.scan.table_stream import TableStream
from posetra.remedies import Remedy, flag
from posetra.tables.names import words_of

Guessed: TypeAlias = Mapping[str, Sequence[str]]
"""Columns, by the option that would name them."""

_MANY_MEETINGS = 10
"""Of single games, so many return matches that never repeat a result have a chance below 2%."""
_RECORD = ("w|wins?|won", "l|loss(es)?|lost", "played|pld|gp|mp")
"""The columns of a league table, of which it has at least two."""


def refuse_uncounted(stream: TableStream, found: Guessed) -> None:
    """Stop if no row comes twice, and a spare column may say how often each occurred."""
    if not found.keys() & {"winner", "outcome", "ranking", "ranks"}:
        return
    used = [name for names in found.values() for name in names]
    rows = list(zip(*(_cells(stream, name) for name in used), strict=True))
    if len(set(rows)) < len(rows):
        return
    spare = stream.others(used)
    cells = {name: _cells(stream, name) for name in spare}
    whole = {n: list(map(int, own)) for n, own in cells.items() if all(map(str.isdecimal, own))}
    counts = [name for name in whole if guessing.names_a_count(name)]
    if found.keys() & {"ranking", "ranks"}:
        # Long rankings differ anyway, and the columns beside them may be features.
        counts = counts if len(spare) == 1 else []
    elif _is_tally(stream, found):
        # A column that only rises numbers the rounds, and one that never repeats numbers the rows.
        counts += [n for n, own in whole.items() if own != sorted(own) and len({*own}) < len(own)]
    if not counts:
        return
    text = f"Column {excerpt(counts[0])} of {stream.name} may say how many times each row occurred."
    outcome = found.get("outcome", ())
    if outcome and len({*map(number_of, stream.cells(outcome[0]))}) > 4:
        raise InputError(
            f"{text} If {excerpt(outcome[0])} sums up those games, use {flag('sql')} to give each "
            f"side its number of wins, such as wins_a and wins_b. If each row is one game, name "
            f"its {flag('sides')} and its {flag('outcome')}."
        )
    raise InputError(
        f"{text} If so, give it as {flag('weight')}.", Remedy(weight=counts[0]), _as_found(found)
    )


def _cells(stream: TableStream, name: str) -> list[str]:
    """The sample of a column as text, also where it holds lists."""
    return [str(cell).strip() for cell in stream.sample[name].to_pylist()]


def _is_tally(stream: TableStream, found: Guessed) -> bool:
    """Whether rows that all differ have too many return matches for that to be chance."""
    sides = found.get("sides") or (*found["winner"], *found["loser"])
    meetings = list(zip(*map(stream.cells, sides), strict=True))
    if "outcome" not in found:
        return len(meetings) - len({*map(frozenset, meetings)}) >= _MANY_MEETINGS
    # Results such as 8-6 are so many that they seldom repeat anyway.
    codes = {*stream.cells(found["outcome"][0])}.difference(*meetings)
    return len(codes) <= 3 and len(meetings) - len({*meetings}) >= _MANY_MEETINGS


def _as_found(found: Guessed) -> Remedy:
    return Remedy(**{option: tuple(names) for option, names in found.items()})


def refuse_level_winners(stream: TableStream, found: Guessed) -> None:
    """Stop if a winner and a loser have scores that are sometimes equal, as in a drawn game."""
    if "winner" not in found:
        return
    sides = (*found["winner"], *found["loser"])
    sample = guessing.Sample.of(stream, stream.others(sides))
    for guess in guessing.score_pairs(sides, sample.having("whole", "decimal")):
        scores = guess.options["scores"]
        lead = sample.profile.numbers(scores[0]) - sample.profile.numbers(scores[1])
        if guess.strength >= guessing.LIKELY and (lead == 0).any() and not (lead < 0).any():
            raise InputError(
                f"In data row {(lead == 0).argmax() + 1} of {stream.name}, {listing(scores)} are "
                f"equal. If that is a tie, give them as {flag('scores')}. If "
                f"{excerpt(sides[0])} won all the same, give it as {flag('winner')}.",
                Remedy(sides=sides, scores=scores),
                _as_found(found),
            )


def refuse_standings(stream: TableStream, among: Sequence[str]) -> None:
    """Stop if each row has a label of its own, and these columns sum up its wins and losses."""
    whole = [name for name in among if all(map(str.isdecimal, _cells(stream, name)))]
    record = [
        name
        for words in _RECORD
        for name in whole
        if re.fullmatch(f"((games|matches|total) )?({words})", " ".join(words_of(name)))
    ]
    names = matrix.names_column(stream, record) if len(record) > 1 else None
    if names and not is_named(names, f"{matrix.ITEM_WORDS}|match|game|date|time"):
        raise InputError(
            f"{stream.name} is a league table: {listing(record)} sum up the games of each "
            f"{excerpt(names)}, and do not say who met whom. Give the games themselves, or a row "
            "for each pair with its numbers of wins."
        )


def refuse_choices_as_ranks(names: Sequence[str]) -> None:
    """Stop if columns of positions are named as choices, whose numbers would be labels."""
    if names and is_first_choice(names[0]):
        raise InputError(
            f"The columns {listing(names)} could hold positions or choices. If the first one holds "
            f"the best label's number, give {flag('ranking')}. If each column is a label, give "
            f"{flag('ranks')}.",
            Remedy(ranking=tuple(names)),
            Remedy(ranks=tuple(names)),
        )


def is_first_choice(name: str) -> bool:
    """Whether a column is named like 'Choice 1' or 'first'."""
    numbered = "(choice|pref|preference|pick|rank|place|wahl|choix) 1$"
    return bool(re.match(f"{numbered}|first|1 st", " ".join(words_of(name))))


def refuse_low_scores(scores: Sequence[str]) -> None:
    """Stop if the highest score is to win, though some columns are named as errors or costs."""
    low = tuple(filter(lowest_wins, scores))
    high = tuple(name for name in scores if name not in low)
    if low:
        raise InputError(
            f"By its name, the lowest value of {listing(low, 6)} is the best. Choose "
            f"{flag('scores')} that run one way, with {flag('lower_is_better', True)} if the "
            "lowest wins.",
            *([Remedy(scores=high)] if len(high) > 1 else []),
            *([Remedy(scores=low, lower_is_better=True)] if len(low) > 1 else []),
            Remedy(scores=tuple(scores)),
        )
