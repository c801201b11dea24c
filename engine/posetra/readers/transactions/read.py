"""``read_transactions``: from any source and layout to a ``Transactions``."""

from dataclasses import replace

from posetra.errors import InputError, check_choice
from posetra.readers.scan.na_values import NaOption
from posetra.readers.scan.table_stream import Columns
from posetra.readers.source import (
    SourceOptions,
    is_spark,
    open_source,
)
from posetra.readers.transactions.basket_tables import LAYOUTS
from posetra.readers.transactions.layouts import read_layout
from posetra.readers.transactions.targets import read_outcomes, with_outcomes
from posetra.runtime import using
from posetra.tables.rankings import Rankings
from posetra.tables.transactions import Transactions


def read_transactions(
    source: object,
    *,
    layout: str | None = None,
    id: Columns = None,
    item: Columns = None,
    weight: Columns = None,
    keep: Columns = None,
    customer: Columns = None,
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
        layout: ``baskets``, ``lines``, ``onehot`` or ``categorical``. Detected where it is clear.
        id: The column or columns that name a basket. With ``item``, the layout is order lines.
        item: The column of order lines' items, or the columns that hold items in other layouts.
        weight: A column that says how many times each basket occurred.
        keep: Columns to keep beside each basket, for ``by`` and ``target``.
        customer: The column that says whose order it is. It is kept too.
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
        check_choice("--layout", layout, LAYOUTS)
    if blank_lines is not None:
        check_choice("--blank-lines", blank_lines, ("basket", "skip"))
    if target is not None and target_file is not None:
        raise InputError("Both --target and --target-file give the outcome. Keep one.")
    if isinstance(source, Rankings):
        raise InputError(f"{source.origin.name} holds rankings. Give transactions instead.")
    columns = {
        "id": id,
        "item": item,
        "weight": weight,
        "keep": keep,
        "customer": customer,
        "target": target,
    }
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
            if customer is not None:
                name = data.attributes[data.find_attribute(str(customer))]
                data = replace(data, customer=name, likely_customer=None)
        else:
            opened = open_source(
                source,
                SourceOptions(
                    header=header,
                    delimiter=delimiter,
                    encoding=encoding,
                    skip=skip,
                    worksheet=worksheet,
                    na_values=na_values,
                ),
            )
            data = read_layout(opened, layout, columns, separator, sequences, blank_lines, outcomes)
        return with_outcomes(data, outcomes) if outcomes else data
