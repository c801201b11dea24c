"""What the user asked of a source of transactions, and the plan by which its rows are then read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from posetra.errors import excerpt, listing
from posetra.options.baskets import BasketOptions
from posetra.tables.names import Columns
from posetra.tables.roles import ROLE_NAMES, Roles
from posetra.tables.transactions import GAPS


@dataclass(frozen=True)
class Request:
    """The options of ``read_transactions`` that say what the rows mean."""

    columns: Mapping[str, Columns]
    """What the user gave for each field of ``Roles``, not yet matched to the source's names."""
    layout: str | None = None
    separator: str | None = None
    sequences: bool = False
    blank_lines: str | None = None
    transpose: bool | None = None
    spare_columns: bool = True
    earlier: Roles | None = None
    """The roles of another log, which stand in for every guess."""
    has_product_names: bool = False
    """Whether a product table names the items, so that the order lines need not."""

    @classmethod
    def of(cls, options: BasketOptions, *, id: Columns, weight: Columns, target: Columns) -> Self:
        """The request that these options make."""
        has_product_names = options.item_table is not None and bool(options.item_name)
        columns: dict[str, Columns] = {
            "id": id,
            "items": options.item,
            "item_name": () if has_product_names else options.item_name,
            "weight": weight,
            "keep": options.keep,
            "customer": options.customer,
            "time": options.time,
            "quantity": options.quantity,
            "value": options.value,
            "target": target,
        }
        return cls(
            {role: None if wanted == () else wanted for role, wanted in columns.items()},
            layout=options.layout,
            separator=options.separator,
            blank_lines=options.blank_lines,
            transpose=options.transpose,
            has_product_names=has_product_names,
        )


@dataclass(frozen=True)
class Plan:
    """How the rows of a table become baskets."""

    layout: str
    roles: Roles
    separator: str | None = None
    field: str | None = None
    """Where cells list objects, the field that names each one's item."""
    quantity_mark: str | None = None
    """A pattern for the quantity that stands beside each item's name, as in '2× Mug'."""
    ids_on_first_lines: bool = False
    lines_stand_together: bool = False
    """Whether each order's lines were next to each other in the sample."""
    unheeded_quantity: str | None = None
    """A column like a quantity that drops no line. The user hears if it has returns."""
    nobody: tuple[str, ...] = ()
    """The values of order lines' customer that mean an anonymous order, such as 'Guest'."""
    with_zeros: tuple[str, ...] = ()
    """The one-hot columns in which an empty cell is a gap, since they write absence as 0."""
    keep_id: bool = False
    """Whether the id becomes a last attribute, to match a file of outcomes."""

    @property
    def attributes(self) -> tuple[str, ...]:
        """The attributes that the baskets are read with."""
        return *self.roles.attributes, *[GAPS] * bool(self.with_zeros), *["id"] * self.keep_id

    def columns(self, with_id: bool) -> list[str]:
        """The columns of the items, the id, the weight and the attributes."""
        roles = self.roles
        ids = roles.id if with_id or self.keep_id else ()
        return list(
            dict.fromkeys([*roles.items, *ids, *roles.columns("weight"), *roles.attributes])
        )

    def is_lenient(self, column: str) -> bool:
        """Whether an attribute may differ between an order's lines without that being an error.

        A guess must not make a run fail, and an order may take some minutes.
        """
        roles = self.roles
        given = [role for role in ("customer", "target", "weight") if not roles.is_guessed(role)]
        return column not in roles.columns("keep", *given)


def role_words(roles: Roles, *shown: str) -> str:
    """Which column was taken for what, such as "id 'order'; guessed item 'sku', time 'date'"."""

    def named(role: str) -> str:
        columns = roles.columns(role)
        word = "id" if role == "id" else ROLE_NAMES[role]
        return f"{word} {listing(columns) if len(columns) > 1 else excerpt(columns[0])}"

    present = [role for role in shown if roles.columns(role)]
    given = ", ".join(named(role) for role in present if not roles.is_guessed(role))
    guessed = ", ".join(named(role) for role in present if roles.is_guessed(role))
    return "; ".join(filter(None, [given, guessed and f"guessed {guessed}"]))
