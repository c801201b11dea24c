"""``inspect``."""

import shlex
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import pyarrow as pa

from posetra.errors import InputError
from posetra.options.baskets import BasketOptions
from posetra.options.rankings import ReadingOptions
from posetra.readers import inspection
from posetra.readers.rankings import inspection as of_rankings
from posetra.readers.rankings.layout import holds_rankings
from posetra.readers.rankings.read import read_rankings
from posetra.readers.rankings.reading import feature_sources, layout_of, rankings_of
from posetra.readers.source import Source, SourceOptions, is_spark, open_source
from posetra.readers.transactions.layouts import read_layout, understand
from posetra.readers.transactions.plan import Request
from posetra.readers.transactions.read import checked, product_table, read_transactions
from posetra.remedies import as_words, flag
from posetra.result import Result
from posetra.runtime import using
from posetra.tables.origin import Notice, Origin
from posetra.tables.rankings import Rankings
from posetra.tables.result import summary_table
from posetra.tables.transactions import Transactions

_SCANNING = [field.name for field in fields(SourceOptions)]
_OF_BASKETS = [field.name for field in fields(BasketOptions)]
_OF_RANKINGS = {"feature_file", *(field.name for field in fields(ReadingOptions))}
_ONLY_OF_RANKINGS = _OF_RANKINGS - {"id", "weight", *_OF_BASKETS}
_BOARD = "rank leaderboard"


def inspect(
    data: object = None,
    *,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    **reading: Any,
) -> Result:
    """Show how a source is read: what each column is taken for, and why.

    Args:
        data: Any source of transactions, games or rankings, or a log that is already read.
        reading: Keywords of ``read_transactions`` or of ``read_rankings``, to try their effect.

    Returns:
        ``columns`` (``column``, ``role``, ``reason``, and the ``distinct`` values and ``missing``
        cells of the whole source), ``sample`` (the first baskets or games as they were understood)
        and ``summary``, with the ``analysis`` that suits the data and its ``flags``. If the source
        cannot be read without more keywords, no column has a role, and a notice offers them.
    """
    with using(threads, memory_limit):
        if isinstance(data, Transactions) or is_spark(data):
            return _of_log(read_transactions(data, **reading), {}, "interactions", {})
        if isinstance(data, Rankings):
            rankings = read_rankings(data, **reading)
            sample = of_rankings.first_rankings(rankings, inspection.SAMPLE_SIZE)
            return _result(inspection.column_table({}, {}), sample, data.origin, _BOARD, {}, {})
        scanning = {name: reading.pop(name) for name in _SCANNING if name in reading}
        source = open_source(data, SourceOptions(**scanning))
        if reading.keys() & _ONLY_OF_RANKINGS or (
            not reading.keys() - _OF_RANKINGS and holds_rankings(source)
        ):
            return _of_rankings(source, reading)
        return _of_transactions(source, reading)


def _of_rankings(source: Source, reading: dict[str, Any]) -> Result:
    if unknown := [name for name in reading if name not in _OF_RANKINGS]:
        raise InputError(f"{flag(unknown[0])} does not describe rankings. Leave it out.")
    files = feature_sources(reading.pop("feature_file", None))
    options = ReadingOptions(**reading)
    try:
        layout = layout_of(source, options, files)
        if options.features is None and layout.columns.keys() & {"sides", "names"}:
            options = replace(options, features="")
        tallies = inspection.tallies_of(layout.stream)
        rankings = rankings_of(source, layout, options, files)
    except InputError as error:
        if not error.remedies:
            raise
        return _of_unclear(source, Notice("unclear", error.text, *error.remedies))
    parts = of_rankings.parts_of(layout, rankings, options)
    is_board = bool(rankings.sides or not rankings.features.num_columns)
    if is_board:
        from posetra.ranking.leaderboard.analysis import design_of

        design = design_of(rankings)
        parts |= {unit.column: ("unit", unit.reason) for unit in design.units}
        found = (own for own in design.advantages if own.column not in rankings.sides)
        parts |= {own.column: ("covariate", own.reason) for own in found}
    return _result(
        inspection.column_table(parts, tallies),
        of_rankings.first_rankings(rankings, inspection.SAMPLE_SIZE),
        rankings.origin,
        _BOARD if is_board else "rank evaluate",
        of_rankings.found_options(layout),
        {"rows": int(rankings.weights.sum()), "labels": len(rankings.labels)},
    )


def _of_transactions(source: Source, reading: Mapping[str, Any]) -> Result:
    shared = {name: reading.get(name) for name in ("id", "weight", "target")}
    if unknown := [name for name in reading if name not in (*shared, *_OF_BASKETS)]:
        raise InputError(f"{flag(unknown[0])} does not describe a source. Leave it out.")
    options = BasketOptions(**{name: reading[name] for name in _OF_BASKETS if name in reading})
    request, products = Request.of(options, **shared), product_table(options, source)
    try:
        found = understand(source, request)
    except InputError as error:
        if not error.remedies:
            raise
        if error.remedies[0].command == _BOARD and not reading.keys() - _OF_RANKINGS:
            return _of_rankings(source, dict(reading))
        return _of_unclear(source, Notice("unclear", error.text, *error.remedies))
    tallies = inspection.tallies_of(found.table) if found else {}
    log = checked(read_layout(source, request, found, None), request)
    roles = log.roles
    guessed = {"id": roles.id, "item": roles.items} if log.from_lines else {}
    guessed = {name: columns for name, columns in guessed.items() if not reading.get(name)}
    is_plain_table = found is not None and found.plan.layout == "categorical"
    analysis = "variables" if is_plain_table and not reading else "interactions"
    return _of_log(products.describe(log) if products else log, tallies, analysis, guessed)


def _of_log(
    log: Transactions, tallies: inspection.Tallies, analysis: str, guessed: Mapping[str, object]
) -> Result:
    columns = inspection.column_table(inspection.parts_of(log.roles), tallies)
    sizes = {"transactions": log.total, "items": log.items.num_rows}
    return _result(columns, inspection.first_baskets(log), log.origin, analysis, guessed, sizes)


def _of_unclear(source: Source, why: Notice) -> Result:
    table = source.table(expect_header=False)
    columns = inspection.column_table({}, inspection.tallies_of(table))
    description = f"{source.name} cannot be read without more options."
    origin = Origin(source.name, description, (why,), source.inputs)
    return _result(columns, table.sample.slice(0, inspection.SAMPLE_SIZE), origin, None, {}, {})


def _result(
    columns: pa.Table,
    sample: pa.Table,
    origin: Origin,
    analysis: str | None,
    guessed: Mapping[str, object],
    sizes: Mapping[str, int],
) -> Result:
    """``guessed`` are the options that would spell out what was found."""
    flags = shlex.join(word for name, value in guessed.items() for word in as_words(name, value))
    summary = summary_table(**sizes, analysis=analysis, flags=flags)
    return Result("inspect", {"columns": columns, "sample": sample, "summary": summary}, {}, origin)
