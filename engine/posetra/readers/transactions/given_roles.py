"""The roles that need no guess, matched to the columns of a table."""

from posetra.errors import listing
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.plan import Request
from posetra.remedies import flag
from posetra.tables.names import same_name
from posetra.tables.origin import Notice
from posetra.tables.roles import ROLE_NAMES, Roles

_SEVERAL = ("id", "items", "item_name", "keep")
"""The roles that more than one column may have."""


def given_roles(table: TableStream, request: Request) -> Roles:
    """The roles that the options name, and those of an earlier log that is to be followed."""
    found: dict[str, object] = {}
    for role, wanted in request.columns.items():
        if role == "weight" and wanted is None:
            wanted = table.defaults.get(role)
        option = {"items": flag("item"), "keep": f"{flag('keep')} or {flag('by')}"}.get(role)
        if role in _SEVERAL:
            found[role] = tuple(table.find(wanted, option or flag(role)))
        else:
            found[role] = next(iter(table.find_one(wanted, flag(role))), None)
    roles = Roles.from_record(found)
    return _following(table, roles, request.earlier) if request.earlier else roles


def _following(table: TableStream, roles: Roles, earlier: Roles) -> Roles:
    """The given roles, and the rest as in an earlier log."""
    for role in ROLE_NAMES:
        wanted = earlier.columns(role)
        own = tuple(same_name(name, table.columns) or name for name in wanted)
        if not wanted or roles.columns(role) not in ((), own):
            continue
        absent = [name for name in own if name not in table.columns]
        if absent and role in ("id", "items", "item_name", "target"):
            continue  # These may come from elsewhere, or be found again.
        if absent and not earlier.is_guessed(role):
            table.find(absent, f"the {ROLE_NAMES[role]} column of the earlier orders")
        elif absent:
            text = f"{table.name} lacks the column {listing(absent)}, which was read as empty."
            table.notices.append(Notice("absent_column", text))
        columns = own if role in _SEVERAL else own[0]
        if earlier.is_guessed(role):
            roles = roles.guessing(role, columns, earlier.reasons[role])
        else:
            roles = roles.giving(role, columns)
    return roles
