"""``read_rankings``: from any source and layout to a ``Rankings``."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, counted, listing
from posetra.readers.rankings.features import feature_texts, usable_features
from posetra.readers.rankings.form import Answers, Form, Found, direction_notices
from posetra.readers.rankings.instances import Instances, Rows, all_columns, row_numbers
from posetra.readers.rankings.layout import find_form
from posetra.readers.rankings.notices import described
from posetra.readers.rankings.options import Options
from posetra.readers.rankings.spare import SpareColumns
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import Columns, TableStream
from posetra.readers.source import Source, SourceOptions, open_source
from posetra.remedies import flag
from posetra.tables.origin import Notice, Origin
from posetra.tables.queries import group_rows
from posetra.tables.rankings import Rankings, check_size
from posetra.tables.transactions import Transactions


def read_rankings(
    source: object = None,
    *,
    sql: str | None = None,
    database: str | os.PathLike[str] | None = None,
    ranks: Columns = None,
    scores: Columns = None,
    ranking: Columns = None,
    separator: str | None = None,
    id: Columns = None,
    label: Columns = None,
    score: Columns = None,
    status: Columns = None,
    cutoff: float | None = None,
    winner: Columns = None,
    loser: Columns = None,
    sides: Columns = None,
    outcome: Columns = None,
    best: Columns = None,
    worst: Columns = None,
    features: Columns = None,
    feature_file: object = None,
    nominal: Columns = None,
    weight: Columns = None,
    groups: Columns = None,
    by: Columns = None,
    covariates: Columns = None,
    time: Columns = None,
    unranked: str = "unknown",
    lower_is_better: bool = False,
    tie_tolerance: float = 0.0,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    skip: int = 0,
    worksheet: str | None = None,
    na_values: str | Sequence[str] | None = None,
) -> Rankings:
    """Read rankings and their features from a path, a frame, a stream or a relation.

    Args:
        sql: A SELECT that stands in for the source.
        database: Where ``sql`` runs: a DuckDB or SQLite file, or ``postgresql://…``. The source
            may instead name one of its tables.
        ranks: Position columns, one for each label: 1 is best, and empty is unranked.
        scores: Score columns, one for each label, or with ``sides`` one for each side.
        ranking: A column of text such as ``a>b=c`` (or of labels between ``separator``), a column
            of lists, or the columns of the first, second and further choices.
        id: The columns that name an instance. ``label`` and ``score`` (measurements), or
            ``winner`` and ``loser`` (pairs), spread an instance over several rows.
        cutoff: A measured run that reaches this time, or whose ``status`` is not ``ok``, counts as
            ten times as long.
        sides: The columns of the labels that met. ``outcome`` names the winner or a tie, and
            ``best`` and ``worst`` name a label, or its side as A, B, C or 1, 2, 3.
        features: By default, all other columns that are constant within an instance.
        feature_file: A table with more columns for each id, or a list of such tables.
        nominal: Features to read as categories although they look like numbers.
        weight: A column that says how many times each row occurred.
        groups: A column whose rows depend on each other, and stay together in cross-validation.
        by: A column that divides the rows into subgroups.
        covariates: Columns to keep beside ``features``, for ``leaderboard``.
        unranked: ``last`` reads top-t lists, in which a listed label beats every other.
        tie_tolerance: Scores that differ by no more than this are tied.
        header: Whether text has a header. ``delimiter``, ``encoding``, ``skip`` (a number of
            lines) and ``worksheet`` settle the rest of what is otherwise detected.
        na_values: Cells that mean nothing, such as ``undervote``.
    """
    given = {"ranks": ranks, "scores": scores, "ranking": ranking}
    given |= {"label": label, "score": score, "status": status, "winner": winner, "loser": loser}
    given |= {"sides": sides, "outcome": outcome, "best": best, "worst": worst}
    options = Options(
        id=id,
        features=features,
        feature_file=feature_file,
        nominal=nominal,
        weight=weight,
        groups=groups,
        covariates=covariates,
        time=time,
        separator=separator,
        unranked=unranked,
        lower_is_better=lower_is_better,
        tie_tolerance=tie_tolerance,
        cutoff=cutoff,
    )
    text = SourceOptions(
        header=header,
        delimiter=delimiter,
        encoding=encoding,
        skip=skip,
        worksheet=worksheet,
        na_values=na_values,
        sql=sql,
        database=database,
    )
    if isinstance(source, Transactions):
        raise InputError(f"{source.origin.name} holds transactions. Give rankings instead.")
    if not isinstance(source, Rankings):
        return _read(open_source(source, text), given, options, by)
    named = any(option is not None for option in [*given.values(), feature_file])
    if named or options != Options() or text != SourceOptions():
        raise InputError(
            "These rankings are already read, so no option can apply. Read their source again."
        )
    return source if by is None else replace(source, by=feature_texts(source, by, flag("by")))


def _read(source: Source, given: Mapping[str, Columns], options: Options, by: Columns) -> Rankings:
    joining = options.feature_file is not None
    wanted = [*given.values(), options.id, options.weight, None if joining else options.groups]
    stream = source.table(wanted)
    key = stream.find(options.id, flag("id"))
    weight = stream.find_one(options.weight or stream.defaults.get("weight"), flag("weight"))
    files = [replace(file, na_values=source.na_values) for file in _open_all(options.feature_file)]
    others = [file.table([key]) for file in files]
    everything = all_columns(stream, others, key)
    groups, subgroups = (
        everything.find(options.groups, flag("groups")),
        everything.find(by, flag("by")),
    )
    form, columns = find_form(stream, given, key + weight + groups)
    options.check(columns)

    answering = [name for names in columns.values() for name in names]
    names = _feature_names(stream, everything, options.features, answering, key, weight + groups)
    covariates = everything.find(options.covariates, flag("covariates"))
    names += [name for name in covariates if name not in names + answering]
    time = everything.find_one(options.time, flag("time"))
    own_id = key if form.long and len(key) == 1 else []
    spare = SpareColumns.of(stream, answering + weight + covariates + own_id, time)
    needed = dict.fromkeys(answering + key + weight + groups + subgroups + names + spare.names)
    table = stream.collect([name for name in needed if name in stream.columns])
    rows, ids, notices = _rows(stream, table, key, form)
    answers = Answers(
        stream,
        rows.table,
        columns,
        instance=rows.instance,
        rows=len(rows.first),
        ids=ids,
        separator=options.separator,
        top_lists=options.unranked == "last",
        cutoff=options.cutoff,
    )
    scored = columns.get("score") or columns.get("scores") or []
    found = _oriented(form.read(answers), scored, options)

    instances = Instances([rows], notices)
    for other in others:
        instances.join(other, key, ids)
    nominal = everything.find(options.nominal, flag("nominal"))
    features = _features(
        instances, names, nominal, chosen=options.features is not None, games=bool(found.sides)
    )
    if groups and options.features is None:
        notices.append(_grouping_notice(groups))
    inputs = tuple(name for opened in (source, *files) for name in opened.inputs)
    read_notices = [notice for opened in (stream, *others) for notice in opened.notices]
    read_notices += source.option_notices()
    rankings = Rankings(
        tuple(found.labels),
        placings=found.placings,
        features=features,
        weights=instances.weights(weight),
        ids=ids if key or form.long or found.sides else row_numbers(source, wanted, stream, table),
        id_columns=tuple(key),
        groups=instances.texts(groups),
        origin=Origin(source.name, inputs=inputs).noting(*read_notices, *found.notices, *notices),
        lower_is_better=bool(options.lower_is_better) if scored else None,
        score_name=scored[0] if len(scored) == 1 else "",
        by=instances.texts(subgroups),
        sides=tuple(found.sides),
        context=spare.context(instances, groups),
    )
    if len(found.dropped):
        rankings = rankings.take(np.delete(np.arange(len(rankings)), found.dropped))
    return described(rankings, source.reading, found.words)


def _open_all(given: object) -> list[Source]:
    if given is None:
        return []
    if isinstance(given, list | tuple) and not any(isinstance(row, dict) for row in given):
        return [open_source(file) for file in given]
    return [open_source(given)]


def _rows(
    stream: TableStream, table: pa.Table, key: list[str], form: Form
) -> tuple[Rows, pa.Array | None, list[Notice]]:
    """Which ranking each row belongs to, and each ranking's id."""
    ids = values.joined([table[name] for name in key]) if key else None
    if ids is None or not form.long:
        each = np.arange(table.num_rows)
        return Rows(stream, table, each, each), ids, []
    notices = []
    if ids.null_count:
        text = f"Dropped {counted(ids.null_count, 'row')} with an empty id."
        notices.append(Notice("empty_ids", text))
        table, ids = table.filter(ids.is_valid()), ids.drop_null()
    instance, first = group_rows(ids)
    return Rows(stream, table, instance, first), ids.take(first), notices


def _oriented(found: Found, scored: list[str], options: Options) -> Found:
    """Turn scores into places, of which the lowest wins, and complete top-t lists."""
    if scored:
        placings = replace(found.placings, tolerance=options.tie_tolerance)
        notices, direction = list(found.notices), "lower"
        if not options.lower_is_better:
            notices += direction_notices(scored, placings)
            placings, direction = replace(placings, place=-placings.place), "higher"
        words = f"{found.words} ({direction} is better)"
        found = replace(found, placings=placings, notices=notices, words=words)
    if options.unranked == "last":
        check_size(len(found.placings), len(found.labels))
        found = replace(found, placings=found.placings.with_unranked_last(), sides=())
    return found


def _feature_names(
    own: TableStream,
    everything: TableStream,
    features: Columns,
    answering: list[str],
    key: list[str],
    other: list[str],
) -> list[str]:
    if features is None:
        # The worded parts of a compound id, such as a solvent and a base, describe the instance.
        worded = [name for name in key if len(key) > 1 and not values.is_numeric(own.sample[name])]
        return everything.others(answering, other, [name for name in key if name not in worded])
    names = everything.find(features or None, flag("features"))
    if leaked := [name for name in names if name in answering]:
        raise InputError(
            f"{flag('features')} includes {listing(leaked)}, which hold the rankings themselves."
        )
    return names


def _features(
    instances: Instances, names: list[str], nominal: list[str], *, chosen: bool, games: bool
) -> pa.Table:
    if not chosen:
        names = instances.constant(names)
    instances.note_shadowed(names)
    typed = {name: instances.feature(name, nominal) for name in names}
    # Games come with dates and towns, and are mostly read for a board, which needs no features.
    features, notices = usable_features(typed, chosen=chosen, drop_many=games and not chosen)
    instances.notices += notices
    return features


def _grouping_notice(groups: list[str]) -> Notice:
    text = (
        f"Left {listing(groups)} out of the features, since {flag('groups')} names it. To "
        f"learn from it too, list it with the others in {flag('features')}."
    )
    return Notice("groups_not_features", text)
