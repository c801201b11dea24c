"""The options that describe transactions."""

from dataclasses import dataclass
from typing import Annotated, Literal

from posetra.options.declaring import Option, Options, column, columns
from posetra.options.shared import Customer, Time, Transpose

_TOPIC = "Describing transactions"


@dataclass(frozen=True, kw_only=True)
class BasketOptions(Options):
    """The layout of transactions, and their columns. What is left out is found from the data."""

    layout: Annotated[
        Literal["lines", "onehot", "baskets", "categorical"] | None,
        Option("Detected where it is clear.", topic=_TOPIC),
    ] = None
    item: Annotated[
        tuple[str, ...],
        columns("The items' column. With --id, rows are order lines.", topic=_TOPIC),
    ] = ()
    keep: Annotated[
        tuple[str, ...], columns("Columns that describe a basket and are not items.", topic=_TOPIC)
    ] = ()
    customer: Customer = None
    time: Time = None
    quantity: Annotated[
        str | None, column("Order lines with 0 or less here are no purchase.", topic=_TOPIC)
    ] = None
    value: Annotated[str | None, column("What an order line is worth.", topic=_TOPIC)] = None
    item_table: Annotated[
        str | None,
        Option(
            "A product table, keyed by --item's column or its first.", topic=_TOPIC, metavar="FILE"
        ),
    ] = None
    item_name: Annotated[
        tuple[str, ...],
        columns(
            "The readable names, in the product table or else in the order lines.", topic=_TOPIC
        ),
    ] = ()
    item_group: Annotated[
        tuple[str, ...], columns("The product table's column of groups.", topic=_TOPIC)
    ] = ()
    item_levels: Annotated[
        tuple[str, ...],
        columns("The product table's columns of ever wider groups, finest first.", topic=_TOPIC),
    ] = ()
    separator: Annotated[
        str | None, Option("What divides items within one cell.", topic=_TOPIC)
    ] = None
    transpose: Transpose = None
    blank_lines: Annotated[
        Literal["basket", "skip"] | None,
        Option("By default, empty baskets in .dat files, and skipped in CSV.", topic=_TOPIC),
    ] = None


@dataclass(frozen=True, kw_only=True)
class OutcomeOptions(Options):
    """Where each basket's class is."""

    target: Annotated[str | None, column("The outcome's column.", topic=_TOPIC)] = None
    target_file: Annotated[
        str | None,
        Option("Outcomes: a value a line, or an id and a value.", topic=_TOPIC, metavar="FILE"),
    ] = None
