"""The roles of the columns of a table with one measurement in each row, from a sample."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import pyarrow.compute as pc

from posetra.readers.rankings.form import lowest_wins
from posetra.readers.rankings.guessing import ENDS, LIKELY, POSSIBLE, Guess, Sample
from posetra.readers.rankings.matrix import LABEL_WORDS
from posetra.readers.rankings.measurements import marks_in
from posetra.readers.rankings.side_names import is_named

_HIGH_WINS = "score|accuracy|acc|yield|f|auc|rating|points|reward|quality|correct"
_ALSO_MEASURED = "goals|won|chosen|selected"
"""These are offered, but are no sure sign of measurements."""


def guess_measurements(
    sample: Sample, given: Mapping[str, Sequence[str]], key: Sequence[str]
) -> list[Guess]:
    """The ways to read the table. The user may have ``given`` some columns, and the id's."""
    profile, label = sample.profile, tuple(given.get("label", ()))
    results, is_plain = _results(sample, given, key)
    taken = {*label, *key, *(name for own in results for name in own.values())}
    free = [n for n in profile.columns if n not in taken and profile.kind(n) != "decimal"]
    labels = [(name,) for name in free if is_named(name, LABEL_WORDS)]
    if is_plain or len(results) == 1:
        labels += [(name,) for name in reversed(free) if profile.kind(name) == "text"]
    for own in [label] if label else labels:
        rest = [name for name in free if name not in own]
        keys = (*combinations(rest, 1), *combinations(rest[:8], 2))
        fitting = (k for k in keys if profile.repeats(*k) and not profile.repeats(*k, *own))
        if not (profile.repeats(*own) and (found := tuple(key) or next(fitting, ()))):
            continue
        is_label = bool(label) or is_named(own[0], LABEL_WORDS)
        guesses = []
        for result in results:
            score = result.get("score", "")
            high_wins = "score" in given or (is_named(score, _HIGH_WINS) and not lowest_wins(score))
            strength = LIKELY if is_plain or (is_label and high_wins) else POSSIBLE
            columns = {"id": found, "label": own} | {o: (name,) for o, name in result.items()}
            guesses.append(Guess(strength, columns, lowest_wins(score)))
        return guesses
    return []


def _results(
    sample: Sample, given: Mapping[str, Sequence[str]], key: Sequence[str]
) -> tuple[list[dict[str, str]], bool]:
    """The columns that could hold the results, by option, and whether they mark best and worst."""
    free = [n for n in sample.profile.columns if n not in (*given.get("label", ()), *key)]
    marked = [name for name in free if marks_in(pc.unique(sample.table[name]).to_pylist())]
    if "score" in given:
        return [{"score": name} for name in given["score"]], bool(marked)
    ticked = [name for name in free if 0 < sample.profile.distinct(name) <= 2]
    ends = {option: n for option, words in ENDS.items() for n in ticked if is_named(n, words)}
    ends |= {option: given[option][0] for option in ENDS if option in given}
    if len(ends) == 2:
        return [ends], True
    numbers = [name for name in sample.having("decimal", "whole", "flag") if name in free]
    named = [n for n in numbers if is_named(n, f"{_HIGH_WINS}|{_ALSO_MEASURED}") or lowest_wins(n)]
    decimals = [name for name in numbers if sample.profile.kind(name) == "decimal"]
    return [{"score": name} for name in marked or named or decimals], bool(marked)
