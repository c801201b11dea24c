"""The options that describe transactions."""

from dataclasses import dataclass
from typing import Annotated, Literal

from posetra.options.shared import RESOURCES, Customer
from posetra.readers.transactions.basket_tables import LAYOUTS

from ..options import column, option

_BASKETS = "Describing transactions"


@dataclass(frozen=True)
class BasketInput:
    """The layout of transactions."""

    layout: Annotated[
        str | None, option(_BASKETS, "Detected where it is clear.", metavar="|".join(LAYOUTS))
    ] = None
    item: Annotated[
        str | None, column(_BASKETS, "The items' column. With --id, rows are order lines.")
    ] = None
    keep: Annotated[
        str | None, column(_BASKETS, "Columns that describe a basket and are not items.")
    ] = None
    customer: Customer = None
    quantity: Annotated[
        str | None, column(_BASKETS, "Order lines with 0 or less here are no purchase.")
    ] = None
    value: Annotated[str | None, column(_BASKETS, "What an order line is worth.")] = None
    item_table: Annotated[
        str | None,
        option(_BASKETS, "A product table, keyed by --item's column or its first.", metavar="FILE"),
    ] = None
    item_name: Annotated[
        str | None, column(_BASKETS, "The product table's columns of readable names.")
    ] = None
    item_group: Annotated[str | None, column(_BASKETS, "The product table's column of groups.")] = (
        None
    )
    separator: Annotated[str | None, option(_BASKETS, "What divides items within one cell.")] = None
    blank_lines: Annotated[
        Literal["basket", "skip"] | None,
        option(_BASKETS, "By default, empty baskets in .dat files, and skipped in CSV."),
    ] = None
    spark: Annotated[
        str | None, option(RESOURCES, "Count on this Spark cluster.", metavar="MASTER_URL")
    ] = None


@dataclass(frozen=True)
class Outcome:
    """Where each basket's class is."""

    target: Annotated[str | None, column(_BASKETS, "The outcome's column.")] = None
    target_file: Annotated[
        str | None,
        option(_BASKETS, "Outcomes: a value a line, or an id and a value.", metavar="FILE"),
    ] = None
