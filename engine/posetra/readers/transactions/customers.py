"""The columns that a log remembers by name: its items, outcome, customer and value."""

import re
from typing import Any

from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.basket_tables import Roles
from posetra.remedies import flag
from posetra.tables.names import Columns

_CUSTOMER = re.compile(
    r"(customer|cust|client|household|hshd|hh|member|user|shopper|buyer|visitor|account|loyalty)"
    r"[\W_]*(card)?[\W_]*(unique)?[\W_]*(id|key|no|nr|num|number|code|name|email)?",
    re.IGNORECASE,
)


def special_columns(
    table: TableStream, columns: dict[str, Columns], roles: Roles
) -> dict[str, Any]:
    """The fields of a ``Transactions`` that name columns of its source."""
    named = {
        part: next(iter(table.find_one(columns[part], flag(part))), None)
        for part in ("target", "customer", "value")
    }
    return named | {
        "likely_customer": None if named["customer"] else _likely_customer(table, roles),
        "item_column": roles.items[0] if len(roles.items) == 1 else None,
    }


def _likely_customer(table: TableStream, roles: Roles) -> str | None:
    """The first column that is named like a customer's id, unless it is the basket's own."""
    for name in filter(_CUSTOMER.fullmatch, table.columns):
        taken = name in roles.items or name in roles.weight or roles.id == [name]
        if not taken and not values.is_list(table.sample[name].type):
            return name
    return None
