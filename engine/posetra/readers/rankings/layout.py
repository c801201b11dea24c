"""The registry of layouts, and which one a table has: as the user said, or as a sample shows."""

import re
from dataclasses import dataclass, field, replace

import pyarrow.compute as pc

from posetra.errors import InputError, excerpt, listing
from posetra.options.rankings import LAYOUT_OPTIONS, ReadingOptions
from posetra.readers.detect import header
from posetra.readers.detect.basket_layout import is_basket_lines
from posetra.readers.rankings import (
    choices,
    doubts,
    guessing,
    matrix,
    measurements,
    pairs,
    positions,
    sides,
)
from posetra.readers.rankings.completing import completed, number_columns
from posetra.readers.rankings.form import Form
from posetra.readers.rankings.plain_rankings import place_columns, plain_rankings
from posetra.readers.rankings.side_names import TIES, TOTALS, is_named, scores_by_name, side_named
from posetra.readers.scan import values
from posetra.readers.scan.raw_rows import RawRows
from posetra.readers.scan.table_stream import Columns, TableStream
from posetra.readers.scan.transposed import transposed
from posetra.readers.source import Source
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice
from posetra.tables.rankings import natural_order

FORMS = (
    positions.POSITIONS,
    positions.SCORES,
    choices.CHOICES,
    measurements.MEASUREMENTS,
    measurements.TICKED,
    pairs.PAIRS,
    sides.OUTCOMES,
    sides.SIDE_SCORES,
    sides.BEST_AND_WORST,
    sides.BEST,
    sides.WORST,
)

_TAKE_SEVERAL = ("ranks", "ranking", "scores", "sides", "label")
_MOST_SPELLED_OUT = 20
_COUNTS = "wins?|won|winner|w|victories|votes?|prefer\\w*|better|chosen|count|n|num"
_COUNTS += "|siege|victoires|victorias|vittorie"
_PARTS_OF_A_GAME = "sets?|rounds?|legs?|frames?|maps?|holes?|points?|pts|scores?|goals?"


@dataclass(frozen=True)
class Layout:
    """Where a table has its rankings."""

    stream: TableStream
    """The table, which may have been transposed."""
    form: Form
    columns: dict[str, list[str]]
    """By the option that names them. A form may add ``ties`` or ``names``."""
    key: list[str]
    """The columns of the id."""
    reasons: dict[str, str] = field(default_factory=dict)
    """For each option that was not given, how its columns were found."""
    notices: tuple[Notice, ...] = ()


def find_layout(stream: TableStream, options: ReadingOptions) -> Layout:
    """The one layout in use, once its columns have been checked against their names and cells."""
    key = stream.find(options.id or None, flag("id"))
    wanted: dict[str, Columns] = {o: v for o in LAYOUT_OPTIONS if (v := getattr(options, o))}
    wanted = wanted or {o: stream.defaults[o] for o in LAYOUT_OPTIONS if o in stream.defaults}
    if options.transpose and wanted.keys() & {"scores", "ranks"} and not _has(stream, wanted):
        # The user names the columns that the table has after it is turned.
        stream, options = _turned(stream, key, None), replace(options, transpose=None)
        key = stream.columns[:1]
    columns, reasons = {o: _columns(stream, o, names) for o, names in wanted.items()}, {}
    if _is_incomplete(stream, columns, key, options):
        found = completed(stream, columns, key, options)
        reasons = {o: guessing.REASONS.get(o, "its values fit") for o in found if o not in columns}
        key = key or found.get("id", [])
        columns |= {option: names for option, names in found.items() if option != "id"}
        if not wanted and not key:
            doubts.refuse_level_winners(stream, found)
        if not wanted and not options.weight:
            doubts.refuse_uncounted(stream, found)
    if (form := _form_of(columns)) is None:
        raise _unclear(stream, wanted)
    layout = Layout(stream, form, columns, key, reasons)
    if form in (positions.SCORES, positions.POSITIONS):
        return _with_named_rows(layout, options)
    if options.transpose:
        raise InputError(
            f"{flag('transpose', True)} turns a table of {flag('scores')} or {flag('ranks')}.",
            Remedy(transpose=None),
        )
    if form is pairs.PAIRS and (ties := pairs.tie_columns(stream)):
        return replace(layout, columns=columns | {"ties": ties[:1]})
    return _with_paired_scores(layout, options) if form is sides.SIDE_SCORES else layout


def holds_rankings(source: Source) -> bool:
    """Whether a source that no flag describes is plainly rankings rather than transactions."""
    if source.defaults:
        return "layout" not in source.defaults
    first, surely_headed = source.first, True
    if isinstance(first, RawRows):
        if (
            is_basket_lines(first)
            or header.header_row(first.sample, source.header, (), True) is None
        ):
            return False
        surely_headed = header.header_row(first.sample, source.header) is not None
    stream = source.table()
    if stream.defaults.keys() & {"ranks", "ranking"}:
        return True
    if not stream.named:
        return False
    if surely_headed and plain_rankings(stream, stream.others()):
        return True
    if matrix.labels_on_both_edges(stream):
        return True
    if not any(map(guessing.names_a_result, stream.columns)):
        return False
    games = guessing.guess_games(guessing.Sample.of(stream, stream.others()))
    return any(guess.strength > guessing.LIKELY for guess in games)


def _form_of(columns: dict[str, list[str]]) -> Form | None:
    return next((f for f in FORMS if set(f.needs) <= set(columns) <= {*f.needs, *f.allows}), None)


def _is_incomplete(
    stream: TableStream, columns: dict[str, list[str]], key: list[str], options: ReadingOptions
) -> bool:
    """Whether these columns are no whole layout, or are the scores of sides that were not named."""
    if list(columns) == ["scores"] and len(columns["scores"]) == 2 and options.features == "":
        games = guessing.guess_games(guessing.Sample.of(stream, stream.others()))
        return any({*guess.options.get("scores", ())} == {*columns["scores"]} for guess in games)
    return _form_of(columns) is None or ("label" in columns and not key)


def _has(stream: TableStream, wanted: dict[str, Columns]) -> bool:
    try:
        return all(stream.find(names, option) for option, names in wanted.items())
    except InputError:
        return False


def _columns(stream: TableStream, option: str, wanted: Columns) -> list[str]:
    find = stream.find if option in _TAKE_SEVERAL else stream.find_one
    if not (found := find(wanted, flag(option))):
        raise InputError(f"{flag(option)} names no column. Choose from {listing(stream.columns)}.")
    # A glob gives the file's order, in which rank10 may come before rank2.
    numbered = len({re.sub(r"[0-9]+", "", name.casefold()) for name in found}) == 1
    if option == "ranking" and numbered and "*" in str(wanted):
        return [found[at] for at in natural_order([name.casefold() for name in found])]
    return found


def _unclear(stream: TableStream, named: dict[str, Columns]) -> InputError:
    problem, remedies = f"It is not clear where {stream.name} has its rankings", []
    if named:
        problem = f"{', '.join(map(flag, named))} is not one whole way to describe rankings"
    elif 0 < len(scores := number_columns(stream, stream.others())) <= _MOST_SPELLED_OUT:
        remedies.append(Remedy(scores=tuple(scores)))
        if places := place_columns(stream, stream.others()):
            remedies.insert(0, Remedy(ranks=tuple(places)))
    forms = "\n".join(f"  {form.summary:<40}{form.example}" for form in FORMS)
    text = f"{problem}. Its columns are {listing(stream.columns)}. Give one of:\n{forms}"
    return InputError(text, *remedies)


def _with_paired_scores(layout: Layout, options: ReadingOptions) -> Layout:
    """Give each side the score that shares its name, and see whether the scores count games."""
    own, scores = layout.columns["sides"], layout.columns["scores"]
    if len(own) != len(scores):
        return layout
    paired = scores_by_name(own, scores)
    if paired is None and any("*" in part or "?" in part for part in options.scores):
        # A glob has no order of its own, so the scores follow their sides' order in the file.
        in_file = sorted(own, key=layout.stream.columns.index)
        paired = [scores[in_file.index(side)] for side in own]
    if paired and paired != scores:
        pairs = ", ".join(f"{excerpt(a)} to {excerpt(b)}" for a, b in zip(paired, own, strict=True))
        notice = Notice("paired_scores", f"Matched the scores to their sides: {pairs}.")
        layout = replace(layout, columns=layout.columns | {"scores": paired}, notices=(notice,))
    counting = any(is_named(name, _COUNTS) for name in scores) and len(own) == 2
    others = (n for n in layout.stream.others(own, scores) if side_named(n, own) is None)
    ties = [n for n in others if is_named(n, TIES) and values.is_numeric(layout.stream.sample[n])]
    # A column of ties beside one row for each pair shows counts, whatever their names.
    pairs_once = pc.count_distinct(values.joined([layout.stream.sample[side] for side in own]))
    counting |= bool(ties) and pairs_once.as_py() == layout.stream.sample.num_rows
    if not counting or any(is_named(name, _PARTS_OF_A_GAME) for name in scores):
        return layout
    if options.lower_is_better or options.tie_tolerance:
        return layout
    return replace(layout, form=sides.COUNTS, columns=layout.columns | {"ties": ties[:1]})


def _with_named_rows(layout: Layout, options: ReadingOptions) -> Layout:
    """A wide table whose rows have names may be a matrix of wins, or have its labels in rows."""
    stream, ((option, scores),) = layout.stream, layout.columns.items()
    names = layout.key[0] if layout.key else matrix.names_column(stream, scores)
    if options.transpose is False or (names is None and not options.transpose):
        return layout
    if names and option == "scores" and matrix.is_matrix(stream, names, scores):
        return replace(layout, form=matrix.MATRIX, columns=layout.columns | {"names": [names]})
    doubts.refuse_standings(stream, scores)
    notices: tuple[Notice, ...] = ()
    if names and not options.transpose:
        in_rows = False if layout.key else matrix.has_labels_in_rows(stream, names, scores)
        # A ranker learns from its rows, so only a board may have meant them as the labels.
        if in_rows is False or (options.features != "" and not layout.reasons):
            return layout
        if in_rows is None and stream.sample.num_rows < len(scores):
            raise matrix.unclear_direction(stream, names, scores)
        if in_rows is None:
            text = (
                f"Ranked the columns, such as {excerpt(scores[0])}. To rank the rows, such as "
                f"{excerpt(stream.cells(names)[0])}, add {flag('transpose', True)}."
            )
            return replace(layout, notices=(Notice("named_rows", text),))
        text = (
            f"Ranked the rows, which {excerpt(names)} names, on {listing(scores, 6)}. To rank "
            f"those columns instead, add {flag('transpose', False)}."
        )
        notices = (Notice("transposed", text),)
    stream = _turned(stream, [names] if names else [], scores)
    labels = [name for name in stream.columns[1:] if not re.match(TOTALS, name)]
    return Layout(stream, layout.form, {option: labels}, stream.columns[:1], {}, notices)


def _turned(stream: TableStream, key: list[str], scores: list[str] | None) -> TableStream:
    names = key[0] if key else matrix.names_column(stream, []) or stream.columns[0]
    return transposed(stream, names, scores)
