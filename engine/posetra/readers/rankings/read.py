"""``read_rankings``: from any source and layout to a ``Rankings``."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, check_choice, check_range, counted, excerpt, listing
from posetra.order.arrays import Array
from posetra.readers.rankings import choices as ranking_choices
from posetra.readers.rankings import long_forms as long_rankings
from posetra.readers.rankings import text as ranking_text
from posetra.readers.rankings.features import typed_features, without_identifiers
from posetra.readers.rankings.layout import find_form
from posetra.readers.rankings.notices import described, position_notices
from posetra.readers.scan import values
from posetra.readers.scan.sheet import Columns, Sheet
from posetra.readers.scan.sources import TextOptions, open_source
from posetra.readers.transactions.basket_tables import weights
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Origin
from posetra.tables.queries import first_change, group_rows
from posetra.tables.rankings import Rankings, outcomes_of, pairs
from posetra.tables.transactions import Transactions


@dataclass(frozen=True)
class _Preferences:
    labels: list[str]
    outcomes: Array
    listed: Array
    words: str
    notices: tuple[str, ...] = ()


def read_rankings(
    source: object,
    *,
    ranks: Columns = None,
    ranking: Columns = None,
    id: Columns = None,
    label: Columns = None,
    score: Columns = None,
    winner: Columns = None,
    loser: Columns = None,
    features: Columns = None,
    nominal: Columns = None,
    weight: Columns = None,
    groups: Columns = None,
    unranked: str = "unknown",
    lower_is_better: bool = False,
    tie_tolerance: float = 0.0,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    skip: int = 0,
    worksheet: str | None = None,
) -> Rankings:
    """Read rankings and their features from a path, a frame, a stream or a relation.

    Args:
        ranks: Position columns, one for each label: 1 is best, and empty is unranked.
        ranking: A column of text such as ``a>b=c``, a column of lists, or the columns of the first,
            second and further choices.
        id: The columns that name an instance. ``label`` and ``score`` (measurements), or
            ``winner`` and ``loser`` (pairs), spread an instance over several rows.
        features: By default, all other columns that are constant within an instance.
        nominal: Features to read as categories although they look like numbers.
        weight: A column that says how many times each row occurred.
        groups: A column whose rows stay together in cross-validation.
        unranked: ``last`` reads top-t lists, in which a listed label beats every other.
        tie_tolerance: Scores that differ by no more than this are tied.
        header: Whether text has a header. ``delimiter``, ``encoding``, ``skip`` (a number of
            lines) and ``worksheet`` settle the rest of what is otherwise detected.
    """
    given = {"ranks": ranks, "ranking": ranking, "label": label, "score": score}
    given |= {"winner": winner, "loser": loser}
    if isinstance(source, Rankings):
        more = [id, features, nominal, weight, groups]
        changed = unranked != "unknown" or lower_is_better or tie_tolerance
        if changed or any(option is not None for option in [*given.values(), *more]):
            raise InputError(
                "These rankings are already read, so no option can apply. Read their source again."
            )
        return source
    if isinstance(source, Transactions):
        raise InputError(f"{source.origin.name} holds transactions. Give rankings instead.")
    check_choice("--unranked", unranked, ("unknown", "last"))
    check_range("--tie-tolerance", tie_tolerance, 0, math.inf, ends="[)")
    opened = open_source(source, TextOptions(header, delimiter, encoding, skip, worksheet))
    sheet = opened.sheet([*given.values(), id, weight, groups])
    key, group = sheet.find(id, "--id"), sheet.find(groups, "--groups")
    times = sheet.find_one(weight or sheet.defaults.get("weight"), "--weight")
    form = find_form(sheet, given, key + times + group)
    if (lower_is_better or tie_tolerance) and "score" not in form:
        raise InputError(
            "--lower-is-better and --tie-tolerance describe a --score. Leave them out."
        )
    if "score" in form and not key:
        raise InputError("Measurements need --id: the columns whose rows are ranked together.")

    answers = [name for names in form.values() for name in names]
    names = _feature_names(sheet, features, answers, key, times + group)
    table = sheet.collect(list(dict.fromkeys(answers + key + times + group + names)))
    ids = values.joined([table[name] for name in key]) if key else None
    notices = list(sheet.notices)
    is_long = ids is not None and not form.keys() & {"ranks", "ranking"}
    if ids is not None and is_long and ids.null_count:
        notices.append(f"Dropped {counted(ids.null_count, 'row')} with an empty id.")
        table, ids = table.filter(ids.is_valid()), ids.drop_null()
    instance, first = group_rows(ids) if is_long else (np.arange(table.num_rows),) * 2
    ids = None if ids is None else ids.take(first)
    sign = 1 if lower_is_better else -1
    found = _preferences(sheet, table, form, instance, ids, len(first), sign, tie_tolerance)

    categories = sheet.find(nominal, "--nominal") + sheet.defaults.get("nominal", [])
    if is_long and features is None:
        changes = {n: first_change(values.texts(table[n]), instance, first) for n in names}
        names = [name for name in names if changes[name] is None]
        notices += _changing_notice({n: row for n, row in changes.items() if row is not None})
    typed = typed_features(table, names, categories, sheet.delimiter)

    def one_each(name: str, column: pa.Array) -> pa.Array:
        row = first_change(column, instance, first) if is_long else None
        if row is not None:
            raise InputError(
                f"Column {excerpt(name)} changes within one id, in data row {row + 1}. It must "
                "describe the whole instance: leave it out, or add it to --id."
            )
        return column.take(first) if is_long else column

    typed = {name: one_each(name, column) for name, column in typed.items()}
    typed, dropped = without_identifiers(typed, chosen=features is not None)
    grouping = values.joined([table[name] for name in group]) if group else None
    rankings = Rankings(
        tuple(found.labels),
        _with_unranked_last(found) if unranked == "last" else found.outcomes,
        pa.table(typed),
        to_numpy(one_each("".join(times), pa.array(weights(table, sheet, times)))),
        ids,
        tuple(key),
        None if grouping is None else one_each(", ".join(group), grouping),
        Origin(opened.title, "", (*notices, *found.notices, *dropped), opened.inputs),
    )
    return described(rankings, found.words)


def _feature_names(
    sheet: Sheet, features: Columns, answers: list[str], key: list[str], other: list[str]
) -> list[str]:
    if features is None:
        # The worded parts of a compound id, such as a solvent and a base, describe the instance.
        parts = [name for name in key if len(key) > 1 and not values.is_numeric(sheet.sample[name])]
        return sheet.others(answers, other, [name for name in key if name not in parts])
    names = sheet.find(features or None, "--features")
    if leaked := [name for name in names if name in answers]:
        raise InputError(
            f"--features includes {listing(leaked)}, which hold the rankings themselves."
        )
    return names


def _changing_notice(rows: dict[str, int]) -> list[str]:
    """The notice for columns that change within an id. ``rows`` has each one's first change."""
    shown = ", ".join(f"{excerpt(name)} (data row {rows[name] + 1})" for name in list(rows)[:6])
    shown += f" and {len(rows) - 6:,} more" * (len(rows) > 6)
    return [f"Left out of the features, for changing within one id: {shown}."] * bool(rows)


def _preferences(
    sheet: Sheet,
    table: pa.Table,
    form: dict[str, list[str]],
    instance: Array,
    ids: pa.Array | None,
    rows: int,
    sign: int,
    tolerance: float,
) -> _Preferences:
    def numbers(name: str) -> Array:
        return values.numbers(table[name], name, delimiter=sheet.delimiter)

    if "ranks" in form:
        ranks = np.column_stack([numbers(name) for name in form["ranks"]])
        found = form["ranks"], outcomes_of(ranks), ~np.isnan(ranks)
        return _Preferences(*found, "positions", position_notices(ranks))
    if "ranking" in form and (choices := ranking_choices.as_lists(table, form["ranking"])):
        chosen = ranking_choices.read_choices(choices)
        hint = "Took the numbers for labels, best first. If they are positions, use --ranks."
        return _Preferences(*chosen, "lists of choices", (hint,) * "".join(chosen[0]).isdecimal())
    if "ranking" in form:
        parsed = ranking_text.read_text(table[form["ranking"][0]], sheet.defaults.get("labels", ()))
        return _Preferences(*parsed, "ranking text")
    if "score" in form:
        labels, (label,) = long_rankings.read_labels(table, form["label"], rows)
        scores, notices = long_rankings.mean_scores(
            instance, label, numbers(form["score"][0]), (rows, len(labels))
        )
        words = f"measurements ({'lower' if sign > 0 else 'higher'} is better)"
        outcomes = outcomes_of(sign * scores, tolerance)
        return _Preferences(labels, outcomes, ~np.isnan(scores), words, tuple(notices))
    labels, (winner, loser) = long_rankings.read_labels(table, form["winner"] + form["loser"], rows)
    ids = pa.array(np.arange(1, rows + 1)) if ids is None else ids
    compared = long_rankings.pair_outcomes(instance, winner, loser, len(labels), ids)
    return _Preferences(labels, *compared, "winner and loser pairs")


def _with_unranked_last(found: _Preferences) -> Array:
    a, b = (found.listed[:, side].view(np.int8) for side in pairs(len(found.labels)))
    return np.where(a == b, found.outcomes, a - b)
