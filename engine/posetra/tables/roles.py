"""The part that each column of a source plays in a transaction log."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

ROLE_NAMES = {
    "id": "order",
    "items": "item",
    "item_name": "item name",
    "customer": "customer",
    "time": "time",
    "place": "place",
    "quantity": "quantity",
    "value": "value",
    "weight": "weight",
    "target": "outcome",
    "keep": "kept",
}
"""What the user is told that each field of ``Roles`` is."""

CIRCUMSTANCES = ("customer", "time", "place")
"""The roles that say by whom, when and where a basket was bought."""


@dataclass(frozen=True)
class Roles:
    """Made once for a source, from the options and from what a sample shows.

    Each field holds the names of the source's columns, as the source spells them.
    """

    id: tuple[str, ...] = ()
    """The columns that together name an order."""
    items: tuple[str, ...] = ()
    item_name: tuple[str, ...] = ()
    """The columns of order lines that give each item a readable name."""
    customer: str | None = None
    time: str | None = None
    place: str | None = None
    quantity: str | None = None
    """An order line with 0 or less here is no purchase."""
    value: str | None = None
    weight: str | None = None
    target: str | None = None
    keep: tuple[str, ...] = ()
    """The columns that the user asked to keep. One of them may have another role too."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """For each role that the data showed, how they showed it. A role that was given has none."""

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """The inverse of ``dataclasses.asdict``, also after JSON has turned tuples into lists."""
        values: dict[str, Any] = {
            role: tuple(value) if isinstance(value, list) else value
            for role, value in record.items()
        }
        return cls(**values)

    def columns(self, *roles: str) -> tuple[str, ...]:
        """The columns that have any of these roles, each once."""
        values = (getattr(self, role) for role in roles)
        groups = ((value,) if isinstance(value, str) else value or () for value in values)
        return tuple(dict.fromkeys(name for group in groups for name in group))

    def is_guessed(self, role: str) -> bool:
        """Whether the data showed this role, and the user did not give it."""
        return role in self.reasons

    @property
    def attributes(self) -> tuple[str, ...]:
        """The columns that stay beside each basket: those that were given, then the guessed."""
        roles = ("keep", "customer", "target", "time", "place")
        return self.columns(*sorted(roles, key=self.is_guessed))

    def giving(self, role: str, columns: str | tuple[str, ...]) -> Self:
        """The same roles, but that the user has given these columns for one of them."""
        changes: dict[str, Any] = {role: columns}
        return replace(self.without(role), **changes)

    def guessing(self, role: str, columns: str | tuple[str, ...], reason: str) -> Self:
        """The same roles, with one more that the data showed."""
        changes: dict[str, Any] = {role: columns}
        return replace(self, **changes, reasons={**self.reasons, role: reason})

    def without(self, *roles: str) -> Self:
        """The same roles, but that no column has these."""
        empty = {role: getattr(Roles, role) for role in roles}
        reasons = {role: why for role, why in self.reasons.items() if role not in roles}
        return replace(self, **empty, reasons=reasons)
