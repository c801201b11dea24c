"""Columns that the user did not name: the likeliest reading, or a refusal that offers some."""

import re
from collections.abc import Sequence

from posetra.errors import InputError, listing
from posetra.options.rankings import ReadingOptions
from posetra.readers.rankings import doubts, guessing, matrix
from posetra.readers.rankings.guessing import Guess, Sample
from posetra.readers.rankings.guessing_measurements import guess_measurements
from posetra.readers.rankings.plain_rankings import place_columns, plain_rankings
from posetra.readers.rankings.side_names import TOTALS, teams_of
from posetra.readers.rankings.sides import no_teams
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.remedies import Remedy, flag
from posetra.tables.names import same_name, words_of

_NO_SCORE = f"{matrix.ITEM_WORDS}|match|game|year|age|(params|parameters)( [bm])?"
"""Under one of these names, whole numbers describe a row."""
_MOST_OFFERED = 3
_ENOUGH_ROWS = 5
"""So many rows do not count 1, 2, 3 by chance."""


def completed(
    stream: TableStream, given: dict[str, list[str]], key: list[str], options: ReadingOptions
) -> dict[str, list[str]]:
    """The columns that complete the ``given`` ones, by option. Empty if none fit."""
    named = (*options.weight, *options.groups, *options.by, *options.covariates, options.time or "")
    taken = [column for name in named if (column := same_name(name, stream.columns))]
    free = stream.others(taken, key)
    if not given and (plain := plain_rankings(stream, free) or _positions_among(stream, free)):
        doubts.refuse_choices_as_ranks(plain.get("ranks", []))
        return plain
    if not given and (labels := matrix.labels_on_both_edges(stream)):
        return {"scores": labels}
    # A side or a label may well be a group or a covariate too.
    own = [name for names in (key, *given.values()) for name in names]
    sample = Sample.of(stream, stream.others(stream.find(options.weight, flag("weight"))), own)
    guesses = []
    if not given.keys() & {"label", "score", "ranks", "ranking"}:
        guesses = guessing.guess_games(sample, given.get("sides", ()))
        if given and "sides" not in given and guesses and "sides" in guesses[0].options:
            return {"sides": list(guesses[0].options["sides"])}
        if not guesses and teams_of(players := next(guessing.possible_sides(sample), ())):
            raise no_teams(players)
    worded = sample.having("text")
    if not (given or any(name in worded for own in guesses for name in _sides_of(own))):
        doubts.refuse_standings(stream, free)
    if not guesses and given.keys() <= {"label", "score", "status", "best", "worst"}:
        guesses = guess_measurements(sample, given, key)
    if not (given or guesses) and (choices := _choice_columns(sample)):
        return {"ranking": choices}
    if guesses := [own for own in guesses if given.keys() - {"status"} <= own.options.keys()]:
        return {option: list(names) for option, names in _clearly_best(stream, guesses).items()}
    scores = number_columns(stream, free)
    names = matrix.names_column(stream, scores)
    in_rows = names and matrix.has_labels_in_rows(stream, names, scores)
    if given or not scores or not (options.transpose or in_rows):
        return {}
    if not options.lower_is_better:
        doubts.refuse_low_scores(scores)
    return {"scores": scores}


def _sides_of(guess: Guess) -> tuple[str, ...]:
    return guess.options.get("sides") or guess.options["winner"]


def _positions_among(stream: TableStream, names: Sequence[str]) -> dict[str, list[str]]:
    """Position columns beside others, such as a survey's time and ages. Empty if there are none."""
    places = place_columns(stream, names)
    return {"ranks": places} if len(places) > 2 and stream.sample.num_rows >= _ENOUGH_ROWS else {}


def _choice_columns(sample: Sample) -> list[str]:
    """Columns such as 'Choice 1' and 'Choice 2', or 'first' and 'second', that share labels."""
    worded = sample.having("text")
    first = next(filter(doubts.is_first_choice, worded), None)
    names = [name for name in worded if first and sample.profile.overlap(first, name) >= 0.3]
    numbers = ["".join(re.findall(r"\d", name)) for name in names]
    in_order = not any(numbers) or numbers == [str(at + 1) for at in range(len(names))]
    return names if len(names) > 2 and names[0] == first and in_order else []


def number_columns(stream: TableStream, names: Sequence[str]) -> list[str]:
    """Those that hold numbers, if there are enough to be a score for each label."""

    def is_score(name: str) -> bool:
        if re.match(TOTALS, name) or words_of(name)[-1:] == ["id"]:
            return False
        if not values.is_numeric(stream.sample[name]):
            return False
        describes = re.fullmatch(_NO_SCORE, " ".join(words_of(name))) or guessing.names_a_count(
            name
        )
        return not (describes and all(map(str.isdecimal, stream.cells(name))))

    scores = list(filter(is_score, names))
    return scores if len(scores) > 1 else []


def _clearly_best(stream: TableStream, guesses: list[Guess]) -> dict[str, tuple[str, ...]]:
    best, *others = guesses
    if best.strength >= guessing.LIKELY and not (others and others[0].strength == best.strength):
        return best.options
    raise InputError(
        f"It is not clear which columns of {stream.name} hold the results. Its columns are "
        f"{listing(stream.columns)}.",
        *(
            Remedy(**guess.options, **({"lower_is_better": True} if guess.lower_is_better else {}))
            for guess in guesses[:_MOST_OFFERED]
        ),
    )
