"""Columns that the user did not name: the likeliest reading, or a refusal that offers some."""

import re
from collections.abc import Sequence

from posetra.errors import InputError, excerpt, listing
from posetra.options.rankings import ReadingOptions
from posetra.readers.rankings import guessing, matrix
from posetra.readers.rankings.guessing import Guess, Sample
from posetra.readers.rankings.plain_rankings import plain_rankings
from posetra.readers.rankings.side_names import TOTALS
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.remedies import Remedy, flag
from posetra.tables.names import same_name, words_of

_CHOICE = re.compile(r"(?i)(choice|pref|preference|pick|rank|place|wahl|choix)[\W_]*1$|first|1st")
_TIMES = re.compile("(?i)count|n|freq(uency)?|times|games|wins|votes|voters|anzahl")
_MOST_OFFERED = 3


def completed(
    stream: TableStream, given: dict[str, list[str]], key: list[str], options: ReadingOptions
) -> dict[str, list[str]]:
    """The columns that complete the ``given`` ones, by option. Empty if none fit."""
    named = (*options.weight, *options.groups, *options.by, *options.covariates, options.time or "")
    taken = [column for name in named if (column := same_name(name, stream.columns))]
    free = stream.others(taken, key)
    if not given and (plain := plain_rankings(stream, free)):
        _refuse_choices_as_ranks(plain.get("ranks", []))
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
    if not guesses and given.keys() <= {"label", "score", "status"}:
        label, score = given.get("label", ()), given.get("score", ())
        guesses = guessing.guess_measurements(sample, label, score, key)
    if not (given or guesses) and (choices := _choice_columns(sample)):
        return {"ranking": choices}
    if guesses := [own for own in guesses if given.keys() - {"status"} <= own.options.keys()]:
        return {option: list(names) for option, names in _clearly_best(stream, guesses).items()}
    scores = number_columns(stream, free)
    names = matrix.names_column(stream, scores)
    in_rows = names and matrix.has_labels_in_rows(stream, names, scores)
    return {"scores": scores} if not given and scores and (options.transpose or in_rows) else {}


def _choice_columns(sample: Sample) -> list[str]:
    """Columns such as 'Choice 1' and 'Choice 2', or 'first' and 'second', that share labels."""
    worded = sample.having("text")
    first = next(filter(_CHOICE.match, worded), None)
    names = [name for name in worded if first and sample.profile.overlap(first, name) >= 0.3]
    numbers = ["".join(re.findall(r"\d", name)) for name in names]
    in_order = not any(numbers) or numbers == [str(at + 1) for at in range(len(names))]
    return names if len(names) > 2 and names[0] == first and in_order else []


def number_columns(stream: TableStream, names: Sequence[str]) -> list[str]:
    """Those that hold numbers, if there are enough to be a score for each label."""
    parts = [name for name in names if not re.match(TOTALS, name) and words_of(name)[-1:] != ["id"]]
    scores = [name for name in parts if values.is_numeric(stream.sample[name])]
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


def refuse_uncounted(stream: TableStream, found: dict[str, list[str]]) -> None:
    """Stop if no game comes twice, and a spare column such as 'count' may hold their numbers."""
    used = [name for names in found.values() for name in names]
    counts = [name for name in stream.others(used) if _TIMES.fullmatch(name)]
    if not counts or not found.keys() & {"winner", "outcome"}:
        return
    rows = list(zip(*map(stream.cells, used), strict=True))
    if len(set(rows)) == len(rows) and all(map(str.isdecimal, stream.cells(counts[0]))):
        columns = {option: tuple(names) for option, names in found.items()}
        raise InputError(
            f"Column {excerpt(counts[0])} of {stream.name} may say how many times each row "
            f"occurred. If so, give it as {flag('weight')}.",
            Remedy(weight=counts[0]),
            Remedy(**columns),
        )


def _refuse_choices_as_ranks(names: Sequence[str]) -> None:
    if names and _CHOICE.match(names[0]):
        raise InputError(
            f"The columns {listing(names)} could hold positions or choices. If the first one holds "
            f"the best label's number, give {flag('ranking')}. If each column is a label, give "
            f"{flag('ranks')}.",
            Remedy(ranking=tuple(names)),
            Remedy(ranks=tuple(names)),
        )
