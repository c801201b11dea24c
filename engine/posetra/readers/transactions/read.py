"""``read_transactions``: from any source and layout to a ``Transactions``."""

from dataclasses import replace

from posetra.errors import InputError, check_choice
from posetra.readers.detect import basket_layout
from posetra.readers.scan.delimited import DELIMITERS
from posetra.readers.scan.grid import Grid
from posetra.readers.scan.sheet import Columns
from posetra.readers.scan.sources import (
    Source,
    TextOptions,
    column_positions,
    is_spark,
    open_source,
)
from posetra.readers.transactions.basket_lines import read_lines
from posetra.readers.transactions.basket_tables import read_rows
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.leading_columns import leading_sheet
from posetra.readers.transactions.order_lines import read_order_lines
from posetra.readers.transactions.roles import assign_roles, layout_words
from posetra.readers.transactions.targets import Outcomes, read_outcomes, with_outcomes
from posetra.runtime import using
from posetra.tables.origin import Origin
from posetra.tables.rankings import Rankings
from posetra.tables.transactions import Transactions

_MOST_LEADING_COLUMNS = 20


def read_transactions(
    source: object,
    *,
    layout: str | None = None,
    id: Columns = None,
    item: Columns = None,
    weight: Columns = None,
    keep: Columns = None,
    target: Columns = None,
    target_file: object = None,
    separator: str | None = None,
    sequences: bool = False,
    blank_lines: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    skip: int = 0,
    worksheet: str | None = None,
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Transactions:
    """Read baskets from a path, a glob, a frame, a stream, a relation, a matrix or lists.

    The source is streamed once. Baskets that do not fit in memory wait in a temporary file, and
    those of a Spark DataFrame stay on its executors.

    Args:
        layout: ``baskets``, ``lines``, ``onehot`` or ``categorical``. Detected where it is clear.
        id: The column or columns that name a basket. With ``item``, the layout is order lines.
        item: The column of order lines' items, or the columns that hold items in other layouts.
        weight: A column that says how many times each basket occurred.
        keep: Columns to keep beside each basket, for ``by`` and ``target``.
        target: The column to keep as the outcome for ``contrast``.
        target_file: Outcomes of their own: a file with a value a line, or an id and a value; a
            mapping from ids; or a pandas Series whose named index holds the ids.
        separator: What divides the items within the cells of a single column.
        sequences: Keep the items' order and repeats, for the prefix order.
        blank_lines: ``basket`` or ``skip``.
        header: Whether text has a header. ``delimiter``, ``encoding``, ``skip`` (a number of
            lines) and ``worksheet`` settle the rest of what is otherwise detected.
    """
    if layout is not None:
        check_choice("--layout", layout, basket_layout.LAYOUTS)
    if blank_lines is not None:
        check_choice("--blank-lines", blank_lines, ("basket", "skip"))
    if target is not None and target_file is not None:
        raise InputError("Both --target and --target-file give the outcome. Keep one.")
    if isinstance(source, Rankings):
        raise InputError(f"{source.origin.name} holds rankings. Give transactions instead.")
    columns = {"id": id, "item": item, "weight": weight, "keep": keep, "target": target}
    with using(threads, memory_limit):
        if is_spark(source):
            from posetra.readers.transactions.spark import read_spark

            if target_file is not None:
                raise InputError("With Spark, join the outcomes to the data and give --target.")
            return read_spark(source, layout, columns, separator, sequences)
        has_ids = source.from_lines if isinstance(source, Transactions) else id is not None
        outcomes = None if target_file is None else read_outcomes(target_file, has_ids)
        if isinstance(source, Transactions):
            if outcomes and outcomes.keys is not None:
                raise InputError(
                    "The outcomes are keyed by id, and these baskets no longer have theirs. "
                    "Give the outcomes as --target-file when reading or importing the baskets."
                )
            data = source
        else:
            opened = open_source(source, TextOptions(header, delimiter, encoding, skip, worksheet))
            if layout is None and item is None:
                layout = opened.defaults.get("layout")
            columns["weight"] = weight or opened.defaults.get("weight")
            data = _read(opened, layout, columns, separator, sequences, blank_lines, outcomes)
        return with_outcomes(data, outcomes) if outcomes else data


def _read(
    source: Source,
    layout: str | None,
    columns: dict[str, Columns],
    separator: str | None,
    sequences: bool,
    blank_lines: str | None,
    outcomes: Outcomes | None,
) -> Transactions:
    keyed = outcomes is not None and outcomes.keys is not None
    described = separator is not None or any(value is not None for value in columns.values())
    first = source.first
    as_lines = isinstance(first, Grid) and not described and layout in (None, "baskets")
    if isinstance(first, Grid) and as_lines and (layout or basket_layout.is_basket_lines(first)):
        return _read_lines(source, sequences, blank_lines, outcomes)

    tabular = layout not in (None, "baskets") or columns["item"] is not None or bool(separator)
    leading = 0 if tabular else _leading_columns(first, columns, stated=layout == "baskets")
    sheet = (
        leading_sheet(source, leading)
        if leading
        else source.sheet(columns.values(), expect_header=tabular)
    )
    layout, roles = assign_roles(sheet, layout, columns, separator)
    one_a_cell = not basket_layout.holds_lists(sheet, roles.items[0])
    if as_lines and layout == "baskets" and one_a_cell and not sheet.unnamed:
        return _read_lines(source, sequences, blank_lines, outcomes)
    if keyed and not roles.id:
        raise _no_ids(source)

    collector, roles = Collector(sequences), replace(roles, keep_id=keyed)
    in_row_order = True
    if layout == "lines":
        in_row_order = read_order_lines(sheet, roles, collector)
    else:
        read_rows(sheet, layout, roles, collector)
    origin = Origin(source.title, notices=tuple(sheet.notices), inputs=source.inputs)
    attributes = roles.attributes + ["id"] * keyed
    data = collector.finish(origin, layout_words(layout, roles), attributes, in_row_order)
    target = next(iter(sheet.find_one(columns["target"], "--target")), None)
    return replace(data, target=target, from_lines=layout == "lines")


def _leading_columns(first: object, columns: dict[str, Columns], stated: bool) -> int:
    """How many cells at the start of ragged lines the flags name by position."""
    width = max(column_positions(columns.values()), default=0)
    possible = 0 < width <= _MOST_LEADING_COLUMNS
    return (
        width
        if possible and isinstance(first, Grid) and basket_layout.is_ragged(first, stated)
        else 0
    )


def _read_lines(
    source: Source, sequences: bool, blank_lines: str | None, outcomes: Outcomes | None
) -> Transactions:
    if outcomes is not None and outcomes.keys is not None:
        raise _no_ids(source)
    collector = Collector(sequences)
    read_lines(source.grids(), collector, source.header, blank_lines)
    wanted = len(outcomes.values) if outcomes and blank_lines is None else 0
    if collector.rows < wanted <= collector.rows + collector.skipped_blanks:
        collector = Collector(sequences)
        read_lines(source.grids(), collector, source.header, "basket", wanted)
    marks = {mark: f", split at {name}s" for name, mark in DELIMITERS.items()}
    words = "one basket a line" + marks.get(source.first.delimiter, "")
    return collector.finish(Origin(source.title, inputs=source.inputs), words, (), True)


def _no_ids(source: Source) -> InputError:
    return InputError(
        f"The outcomes are keyed by id, but {source.name} was read without ids. "
        "Name its id column with --id, or give one outcome a line."
    )
