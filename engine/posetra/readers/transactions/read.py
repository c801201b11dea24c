"""``read_transactions``: from any source and layout to a ``Transactions``."""

import os
from collections.abc import Mapping
from dataclasses import replace

from posetra.errors import InputError, check_choice, excerpt, listing
from posetra.readers.scan.na_values import NaOption
from posetra.readers.source import SourceOptions, is_spark, open_source
from posetra.readers.transactions.basket_tables import LAYOUTS
from posetra.readers.transactions.item_table import ItemTable
from posetra.readers.transactions.layouts import read_layout
from posetra.readers.transactions.targets import read_outcomes, with_id_attribute, with_outcomes
from posetra.remedies import flag
from posetra.runtime import using
from posetra.tables.names import Columns, same_name
from posetra.tables.rankings import Rankings
from posetra.tables.transactions import Transactions


def read_transactions(
    source: object = None,
    *,
    sql: str | None = None,
    database: str | os.PathLike[str] | None = None,
    layout: str | None = None,
    id: Columns = None,
    item: Columns = None,
    weight: Columns = None,
    keep: Columns = None,
    customer: Columns = None,
    quantity: Columns = None,
    value: Columns = None,
    item_table: object = None,
    item_name: Columns = None,
    item_group: Columns = None,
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
    na_values: NaOption = None,
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Transactions:
    """Read baskets from a path, a glob, a frame, a stream, a relation, a matrix or lists.

    The source is streamed once. Baskets that do not fit in memory wait in a temporary file, and
    those of a Spark DataFrame stay on its executors.

    Args:
        sql: A SELECT that stands in for the source.
        database: Where ``sql`` runs: a DuckDB or SQLite file, or ``postgresql://…``. The source
            may instead name one of its tables.
        layout: ``baskets``, ``lines``, ``onehot`` or ``categorical``. Detected where it is clear.
        id: The column or columns that name a basket. With ``item``, the layout is order lines.
        item: The column of order lines' items, or the columns that hold items in other layouts.
        weight: A column that says how many times each basket occurred.
        keep: Columns to keep beside each basket, for ``by`` and ``target``.
        customer: The column that says whose order it is. It is kept too.
        quantity: Order lines with 0 or less in this column are no purchase.
        value: The column that says what an order line is worth.
        item_table: A product table, keyed by the column that ``item`` names, or else its first.
            ``item_name`` and ``item_group`` are its columns of readable names and of groups.
        target: The column to keep as the outcome for ``contrast``.
        target_file: Outcomes of their own: a file with a value a line, or an id and a value; a
            mapping from ids; or a pandas Series whose named index holds the ids.
        separator: What divides the items within the cells of a single column.
        sequences: Keep the items' order and repeats, for the prefix order.
        blank_lines: ``basket`` or ``skip``.
        na_values: Cells that mean nothing, such as ``"NA"``.
        header: Whether text has a header. ``delimiter``, ``encoding``, ``skip`` (a number of
            lines) and ``worksheet`` settle the rest of what is otherwise detected.
    """
    if layout is not None:
        check_choice("layout", layout, LAYOUTS)
    if blank_lines is not None:
        check_choice("blank_lines", blank_lines, ("basket", "skip"))
    if target is not None and target_file is not None:
        raise InputError(
            f"Both {flag('target')} and {flag('target_file')} give the outcome. Keep one."
        )
    if isinstance(source, Rankings):
        raise InputError(f"{source.origin.name} holds rankings. Give transactions instead.")
    if value is not None and sequences:
        raise InputError(
            f"{flag('value')} sums an item's lines, and {flag('sequences', True)} keeps them. Keep "
            "one."
        )
    columns = {
        "id": id,
        "item": item,
        "weight": weight,
        "keep": keep,
        "customer": customer,
        "quantity": quantity,
        "value": value,
        "target": target,
    }
    options = SourceOptions(
        header=header,
        delimiter=delimiter,
        encoding=encoding,
        skip=skip,
        worksheet=worksheet,
        na_values=na_values,
        sql=sql,
        database=database,
    )
    for_files = vars(options) | {"skip": skip or None, "blank_lines": blank_lines}
    with using(threads, memory_limit):
        products = None
        if any(option is not None for option in (item_table, item_name, item_group)):
            products = ItemTable(item_table, item_name, item_group)
        if is_spark(source):
            from posetra.readers.transactions.spark import read_spark

            if target_file is not None:
                raise InputError(
                    f"With Spark, join the outcomes to the data and give {flag('target')}."
                )
            _refuse(for_files | {"value": value}, "Spark reads these data", "Leave that out.")
            data: Transactions = read_spark(source, layout, columns, separator, sequences)
        elif isinstance(source, Transactions):
            fixed = {name: columns[name] for name in ("id", "item", "weight", "quantity")}
            _refuse(
                fixed | for_files | {"layout": layout, "separator": separator},
                f"{excerpt(source.origin.name)} is already read",
                "Leave that out, or read the source again.",
            )
            data = _reuse(source, columns, sequences, target_file)
        else:
            outcomes = None if target_file is None else read_outcomes(target_file, id is not None)
            opened = open_source(source, options)
            data = read_layout(opened, layout, columns, separator, sequences, blank_lines, outcomes)
            if not data.from_lines:
                _refuse(
                    {"quantity": quantity, "value": value},
                    f"{data.origin.name} was not read as order lines",
                    f"Leave that out, or give one item in each row, with {flag('id')} and "
                    f"{flag('item')}.",
                )
            if outcomes:
                data = with_outcomes(data, outcomes)
        return products.describe(data) if products else data


def _refuse(options: Mapping[str, object], reason: str, remedy: str) -> None:
    """Refuse any of these options that was given."""
    given = [flag(name) for name, value in options.items() if value is not None]
    if given:
        raise InputError(f"{reason}, so {', '.join(given)} cannot apply. {remedy}")


def _reuse(
    data: Transactions, columns: dict[str, Columns], sequences: bool, target_file: object
) -> Transactions:
    """A log that is already read. The options can only choose among what it has kept."""
    if sequences and not data.sequences:
        raise InputError(
            "These baskets were read as sets, without their order. Read or import them again with "
            f"{flag('sequences', True)}."
        )
    value = columns["value"]
    if value is not None and not same_name(str(value), [data.value or ""]):
        raise InputError(
            f"These baskets were read without the values in {excerpt(value)}. Read or import them "
            f"again with {flag('value', value)}."
        )
    data.find_attributes(columns["keep"])
    if columns["customer"] is not None:
        name = _kept_column(data, columns["customer"], flag("customer"))
        data = replace(data, customer=name, likely_customer=None)
    if columns["target"] is not None:
        data = replace(data, target=_kept_column(data, columns["target"], flag("target")))
    if target_file is None:
        return data
    outcomes = read_outcomes(target_file, data.from_lines)
    return with_outcomes(data if outcomes.keys is None else with_id_attribute(data), outcomes)


def _kept_column(data: Transactions, wanted: Columns, flag: str) -> str:
    names = [data.attributes[position] for position in data.find_attributes(wanted)]
    if len(names) != 1:
        raise InputError(f"{flag} matches {listing(names) or 'nothing'}. Name one column.")
    return names[0]
