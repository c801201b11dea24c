"""From a table and its layout to ``Rankings``: the answers, the features and the context."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, counted, listing
from posetra.numerics.arrays import Ids
from posetra.options.rankings import LAYOUT_OPTIONS, ReadingOptions
from posetra.readers.rankings.features import usable_features
from posetra.readers.rankings.form import Answers, Form, Found, direction_notices
from posetra.readers.rankings.instances import Instances, Rows, all_columns, row_numbers
from posetra.readers.rankings.layout import Layout, find_layout
from posetra.readers.rankings.notices import described
from posetra.readers.rankings.spare import SpareColumns
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.source import Source, open_source
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice, Origin
from posetra.tables.placings import Placings
from posetra.tables.queries import group_rows
from posetra.tables.rankings import Rankings, check_size


def feature_sources(given: object) -> list[Source]:
    """``feature_file`` as sources: none, one, or a list of them."""
    if given is None:
        return []
    if isinstance(given, list | tuple) and not any(isinstance(row, dict) for row in given):
        return [open_source(file) for file in given]
    return [open_source(given)]


def layout_of(source: Source, options: ReadingOptions, files: Sequence[Source]) -> Layout:
    """Find the layout in a sample, and refuse options that it has no use for."""
    if files and not options.id:
        raise InputError(
            f"{flag('feature_file')} needs {flag('id')}: the columns that both tables have."
        )
    wanted = [getattr(options, name) for name in (*LAYOUT_OPTIONS, "id", "weight")]
    layout = find_layout(source.table([*wanted, () if files else options.groups]), options)
    _check_options(options, set(layout.columns))
    return layout


def rankings_of(
    source: Source, layout: Layout, options: ReadingOptions, files: Sequence[Source]
) -> Rankings:
    """Read the whole table, and join the feature ``files`` to it."""
    stream, key, form = layout.stream, layout.key, layout.form
    weight = stream.find_one(options.weight or stream.defaults.get("weight"), flag("weight"))
    files = [replace(file, na_values=source.na_values) for file in files]
    others = [file.table([key]) for file in files]
    everything = all_columns(stream, others, key)
    groups, by, covariates, nominal = (
        everything.find(getattr(options, name), flag(name))
        for name in ("groups", "by", "covariates", "nominal")
    )
    answering = [name for names in layout.columns.values() for name in names]
    time = everything.find_one(options.time, flag("time"))
    names = _feature_names(stream, everything, options, answering, key, weight + groups + time)
    names += [name for name in covariates if name not in names + answering]
    own_id = key if form.long and len(key) == 1 else []
    spare = SpareColumns.of(stream, answering + weight + covariates + own_id, time)

    needed = dict.fromkeys(answering + key + weight + groups + by + names + spare.names)
    table = stream.collect([name for name in needed if name in stream.columns])
    rows, ids, notices = _rows(stream, table, key, form)
    answers = Answers(
        stream,
        rows.table,
        layout.columns,
        options,
        instance=rows.instance,
        rows=len(rows.first),
        ids=ids,
        weight=weight,
        keys=[name for name in dict.fromkeys(key + spare.names) if name in stream.columns],
        time=spare.time,
    )
    found = _oriented(form.read(answers), layout, options)

    if not (key or form.long or found.sides):
        ids = row_numbers(source, stream, table)

    instances = Instances([rows], notices)
    for other in others:
        instances.join(other, key, ids)
    chosen = options.features is not None
    features = _features(instances, names, nominal, chosen=chosen, games=bool(found.sides))
    if groups and not chosen:
        notices.append(_grouping_notice(groups))
    scanned = [notice for opened in (stream, *others) for notice in opened.notices]
    inputs = tuple(name for opened in (source, *files) for name in opened.inputs)
    origin = Origin(source.name, inputs=inputs).noting(*scanned, *source.option_notices())
    scored = layout.columns.get("score") or layout.columns.get("scores") or []
    rankings = Rankings(
        tuple(found.labels),
        placings=found.placings,
        features=features,
        weights=instances.weights(weight),
        ids=ids,
        id_columns=tuple(key),
        groups=instances.texts(groups),
        origin=origin.noting(*layout.notices, *found.notices, *notices),
        lower_is_better=bool(options.lower_is_better) if found.scored else None,
        score_name=scored[0] if found.scored and len(scored) == 1 else "",
        by=instances.texts(by),
        sides=tuple(found.sides),
        context=spare.context(instances, groups),
    )
    if found.source is not None:
        rankings = _from_rows(rankings, found.source)
    if found.times is not None:
        rankings = replace(rankings, weights=rankings.weights * found.times)
    games = bool(found.sides) or found.times is not None
    return described(rankings, source.reading, found.words + _found_columns(layout), games=games)


def _from_rows(rankings: Rankings, source: Ids) -> Rankings:
    """Give each of the placings the features and context of the row that it came from."""
    nothing = Placings.of_ranks(np.empty((len(rankings.weights), 0)))
    return replace(replace(rankings, placings=nothing).take(source), placings=rankings.placings)


def _found_columns(layout: Layout) -> str:
    """The columns that were not given, for the line that says how the data were read."""
    columns = layout.columns | {"id": layout.key}
    found = [f"{option} {listing(columns[option], 4)}" for option in layout.reasons]
    return (
        f", with {'; '.join(found)}"
        if found and layout.form.needs.keys() - {"ranks", "ranking"}
        else ""
    )


def _check_options(options: ReadingOptions, named: set[str]) -> None:
    if (options.lower_is_better or options.tie_tolerance) and not named & {"score", "scores"}:
        raise InputError(
            f"{flag('lower_is_better', True)} and {flag('tie_tolerance')} describe a "
            f"{flag('score')} or {flag('scores')}. Leave them out.",
            Remedy(lower_is_better=None, tie_tolerance=None),
        )
    if options.cutoff is not None and not (options.lower_is_better and "score" in named):
        raise InputError(
            f"{flag('cutoff')} limits a time. Give it with {flag('score')} and "
            f"{flag('lower_is_better', True)}.",
            Remedy(lower_is_better=True) if "score" in named else Remedy(cutoff=None),
        )
    if options.separator is not None and not (options.separator and "ranking" in named):
        raise InputError(
            f"{flag('separator')} is the text between the labels of a {flag('ranking')} cell.",
            Remedy(separator=None),
        )
    if options.codes and ("worst" in named or not named & {"outcome", "best"}):
        raise InputError(
            f"{flag('outcome_codes')} describes an {flag('outcome')}. Give that column, or leave "
            "the codes out.",
            Remedy(outcome_codes=None),
        )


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


def _oriented(found: Found, layout: Layout, options: ReadingOptions) -> Found:
    """Turn scores into places, of which the lowest wins, and complete top-t lists."""
    if found.scored:
        placings = replace(found.placings, tolerance=options.tie_tolerance)
        notices, direction = list(found.notices), "lower"
        if not options.lower_is_better:
            names = layout.columns.get("score") or layout.columns["scores"]
            notices += direction_notices(names, placings)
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
    options: ReadingOptions,
    answering: list[str],
    key: list[str],
    other: list[str],
) -> list[str]:
    if options.features is None:
        # The worded parts of a compound id, such as a solvent and a base, describe the instance.
        worded = [name for name in key if len(key) > 1 and not values.is_numeric(own.sample[name])]
        return everything.others(answering, other, [name for name in key if name not in worded])
    names = everything.find(options.features or None, flag("features"))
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
