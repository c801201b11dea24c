"""The roles of the columns of a table with one measurement in each row, from a sample."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import pyarrow.compute as pc

from posetra.readers.rankings.form import lowest_wins
from posetra.readers.rankings.guessing import ENDS, LIKELY, POSSIBLE, Guess, Sample
from posetra.readers.rankings.matrix import ITEM_WORDS, LABEL_WORDS
from posetra.readers.rankings.measurements import marks_in
from posetra.readers.rankings.side_names import is_named
from posetra.tables.profile import Profile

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
        is_label = bool(label) or is_named(own[0], LABEL_WORDS)
        rest = [name for name in free if name not in own]
        found = tuple(key) or _id_of(profile, own, rest, is_label=is_label)
        if not (found and profile.repeats(*own)):
            continue
        guesses = []
        for result in results:
            score = result.get("score", "")
            high_wins = "score" in given or (is_named(score, _HIGH_WINS) and not lowest_wins(score))
            strength = LIKELY if is_plain or (is_label and high_wins) else POSSIBLE
            columns = {"id": found, "label": own} | {o: (name,) for o, name in result.items()}
            guesses.append(Guess(strength, columns, lowest_wins(score)))
        return guesses
    return []


def _id_of(
    profile: Profile, label: tuple[str, ...], among: list[str], *, is_label: bool
) -> tuple[str, ...]:
    """The one or two columns under whose values each label comes once. Empty if none do."""
    keys = [*combinations(among, 1), *combinations(among[:8], 2)]
    if is_label and profile.distinct(*label) == 1:
        # A long table that is sorted by label shows only its first, so names must tell.
        keys = [key for key in keys if all(is_named(name, ITEM_WORDS) for name in key)]
        keys.sort(key=lambda key: "id" in map(str.casefold, key))  # It may number the rows.
        return next((key for key in keys if not profile.repeats(*key)), ())
    return next((k for k in keys if profile.repeats(*k) and not profile.repeats(*k, *label)), ())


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
