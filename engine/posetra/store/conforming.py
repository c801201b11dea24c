"""New orders in the form of the stored log to which they are added."""

from contextlib import suppress
from dataclasses import replace

from posetra.errors import InputError, excerpt
from posetra.remedies import flag
from posetra.store.entry import Entry
from posetra.store.transactions import stored_roles
from posetra.tables.names import same_name
from posetra.tables.roles import Roles
from posetra.tables.transactions import Transactions

_GUESSABLE = ("customer", "time", "place", "quantity")


def conformed(entry: Entry, data: Transactions) -> Transactions:
    """The new orders with the stored log's roles and kept columns, whatever was guessed for them.

    A few new orders may show other roles than the whole log did. They are then read again.
    """
    if entry.record["kind"] != "transactions" or "orders" not in entry.record["tables"]:
        raise InputError(
            f"{excerpt(entry.name)} has no order ids, so nothing can be appended to it. Import all "
            f"its order lines again, with {flag('id')}, {flag('item')} and "
            f"{flag('replace', True)}, or choose another {flag('name')}."
        )
    details = entry.record["details"]
    roles = stored_roles(details)
    guessed = [role for role in _GUESSABLE if roles.is_guessed(role) or data.roles.is_guessed(role)]
    if data.read_again and any(_differ(roles, data.roles, role) for role in guessed):
        with suppress(InputError):  # A stream can be read only once, and a file may be gone.
            data = data.read_again(roles)
    if details["sequences"] != data.sequences:
        how = "with" if details["sequences"] else "without"
        raise _read_otherwise(entry, f"{how} {flag('sequences', True)}")
    _check_given_alike(entry, roles, data.roles)
    positions = []
    for name in details["attributes"]:
        if (own := same_name(name, data.attributes)) is None:
            raise _read_otherwise(entry, f"with {flag('keep', name)}")
        positions.append(data.attributes.index(own))
    data = data.with_attributes(positions)
    return replace(data, attributes=tuple(details["attributes"]), roles=roles)


def _check_given_alike(entry: Entry, stored: Roles, new: Roles) -> None:
    """Refuse what the user gave for the one and not for the other, as something would be lost."""
    for role in ("customer", "time", "value", "target"):
        is_given = any(
            roles.columns(role) and not roles.is_guessed(role) for roles in (stored, new)
        )
        if is_given and _differ(stored, new, role):
            column = getattr(stored, role)
            how = f"with {flag(role, column)}" if column else f"without {flag(role)}"
            raise _read_otherwise(entry, how)
    for name in new.keep:
        if not same_name(name, stored.attributes):
            raise _read_otherwise(entry, f"without {flag('keep', name)}")


def _differ(one: Roles, other: Roles, role: str) -> bool:
    return str(getattr(one, role)).casefold() != str(getattr(other, role)).casefold()


def _read_otherwise(entry: Entry, how: str) -> InputError:
    return InputError(
        f"{excerpt(entry.name)} was imported {how}. Read the new orders in the same way."
    )
