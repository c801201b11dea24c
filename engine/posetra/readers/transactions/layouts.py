"""Choosing the layout of an opened source, and handing over to its reader."""

from dataclasses import replace

from posetra.errors import InputError
from posetra.readers.detect import basket_layout
from posetra.readers.scan.delimited import DELIMITERS
from posetra.readers.scan.raw_rows import RawRows
from posetra.readers.scan.table_stream import Columns
from posetra.readers.source import (
    Source,
    column_positions,
)
from posetra.readers.transactions.basket_lines import read_lines
from posetra.readers.transactions.basket_tables import read_rows
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.customers import special_columns
from posetra.readers.transactions.item_cells import holds_lists
from posetra.readers.transactions.leading_columns import leading_table
from posetra.readers.transactions.order_lines import read_order_lines
from posetra.readers.transactions.roles import assign_roles, layout_words
from posetra.readers.transactions.targets import Outcomes
from posetra.tables.origin import Origin
from posetra.tables.transactions import Transactions

_MOST_LEADING_COLUMNS = 20


def read_layout(
    source: Source,
    layout: str | None,
    columns: dict[str, Columns],
    separator: str | None,
    sequences: bool,
    blank_lines: str | None,
    outcomes: Outcomes | None,
) -> Transactions:
    """The baskets of an opened source. ``columns`` are the options that name columns."""
    data = _read(source, layout, columns, separator, sequences, blank_lines, outcomes)
    description = data.origin.description.replace(
        f"Read {source.name}", f"Read {source.reading}", 1
    )
    return replace(data, origin=replace(data.origin, description=description, inputs=source.inputs))


def _read(
    source: Source,
    layout: str | None,
    columns: dict[str, Columns],
    separator: str | None,
    sequences: bool,
    blank_lines: str | None,
    outcomes: Outcomes | None,
) -> Transactions:
    if layout is None and columns["item"] is None:
        layout = source.defaults.get("layout")
    columns = columns | {"weight": columns["weight"] or source.defaults.get("weight")}
    keyed = outcomes is not None and outcomes.keys is not None
    described = separator is not None or any(value is not None for value in columns.values())
    first = source.first
    as_lines = isinstance(first, RawRows) and not described and layout in (None, "baskets")
    if isinstance(first, RawRows) and as_lines and (layout or basket_layout.is_basket_lines(first)):
        return _read_lines(source, sequences, blank_lines, outcomes)

    tabular = layout not in (None, "baskets") or columns["item"] is not None or bool(separator)
    leading = 0 if tabular else _leading_columns(first, columns, stated=layout == "baskets")
    sheet = (
        leading_table(source, leading)
        if leading
        else source.table(columns.values(), expect_header=tabular)
    )
    layout, roles = assign_roles(sheet, layout, columns, separator)
    one_a_cell = not holds_lists(sheet, roles.items[0])
    if as_lines and layout == "baskets" and one_a_cell and not sheet.unnamed:
        return _read_lines(source, sequences, blank_lines, outcomes)
    if keyed and not roles.id:
        raise _no_ids(source)

    collector, roles = Collector(sequences), replace(roles, keep_id=keyed)
    in_row_order = True
    if layout == "lines":
        in_row_order = read_order_lines(sheet, roles, collector, columns)
    else:
        read_rows(sheet, layout, roles, collector)
    origin = Origin(source.name, notices=tuple(sheet.notices), inputs=source.inputs)
    attributes = roles.attributes + ["id"] * keyed
    data = collector.finish(origin, layout_words(layout, roles), attributes, in_row_order)
    return replace(data, from_lines=layout == "lines", **special_columns(sheet, columns, roles))


def _leading_columns(first: object, columns: dict[str, Columns], stated: bool) -> int:
    """How many cells at the start of ragged lines the flags name by position."""
    width = max(column_positions(columns.values()), default=0)
    possible = 0 < width <= _MOST_LEADING_COLUMNS
    return (
        width
        if possible and isinstance(first, RawRows) and basket_layout.is_ragged(first, stated)
        else 0
    )


def _read_lines(
    source: Source, sequences: bool, blank_lines: str | None, outcomes: Outcomes | None
) -> Transactions:
    if outcomes is not None and outcomes.keys is not None:
        raise _no_ids(source)
    collector = Collector(sequences)
    read_lines(source, collector, blank_lines)
    wanted = len(outcomes.values) if outcomes and blank_lines is None else 0
    if collector.rows < wanted <= collector.rows + collector.skipped_blanks:
        collector = Collector(sequences)
        read_lines(source, collector, "basket", wanted)
    marks = {mark: f", split at {name}s" for name, mark in DELIMITERS.items()}
    words, first = "one basket a line", source.first
    if isinstance(first, RawRows) and first.is_text:
        words += marks.get(first.delimiter, "")
    return collector.finish(Origin(source.name, inputs=source.inputs), words, (), True)


def _no_ids(source: Source) -> InputError:
    return InputError(
        f"The outcomes are keyed by id, but {source.name} was read without ids. "
        "Name its id column with --id, or give one outcome a line."
    )
