"""The plan for order lines: finding their order and item, checking the ids, and the other roles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from posetra.database import quote
from posetra.errors import InputError, excerpt, listing
from posetra.readers.detect import customers, order_ids, order_lines, spare_columns
from posetra.readers.detect.column_names import is_named
from posetra.readers.detect.order_lines import Reading
from posetra.readers.detect.sample import Sample, Sampler, flat_columns
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.plan import Plan, Request
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice
from posetra.tables.roles import ROLE_NAMES, Roles

_MOST_COLUMNS = 300
"""A wider table is not searched for roles."""
_MANY_VALUES = 100


@dataclass(frozen=True)
class Search:
    """What came of looking for an order and an item."""

    plan: Plan | None = None
    """The reading, if it is plain."""
    offers: tuple[Remedy, ...] = ()
    """Otherwise the readings to offer, the best first."""
    likely: bool = False
    """Whether the table seems to be order lines, in one of these ways."""


def search(
    table: TableStream, roles: Roles, free: list[str], sampler: Sampler, *, widely: bool
) -> Search:
    """Look for the order and the item, as far as ``roles`` lacks them.

    With ``widely``, a second sample is drawn where the first rows do not show whole orders.
    """
    columns = _sampled_columns(table, roles)
    if not 2 <= len(columns) <= _MOST_COLUMNS or not set(columns) >= {*roles.id, *roles.items}:
        return Search()
    free = [name for name in free if name in columns]
    sample = sampler.head(columns)
    sparse = [name for name in columns if _stands_on_first_lines(sample, sampler, name)]
    sample = sample.filled_down(sparse)
    found = _readings(sample, roles, free)
    settled = order_lines.is_plain(sample, found) and _is_settled(sample, found[0])
    has_ids = any(sample.distinct(name) > min(_MANY_VALUES, sample.rows / 4) for name in columns)
    if widely and has_ids and not (settled or sample.is_whole or sparse):
        sample = sampler.spread(columns, by=roles.id)
        found = _readings(sample, roles, free)
    if not order_lines.is_plain(sample, found):
        found = [reading for reading in found if not order_lines.has_two_sides(sample, reading)]
        likely = any(reading.order.is_decisive for reading in found)
        return Search(None, _offers(found if likely or len(columns) < 4 else [], columns), likely)
    order, item = found[0]
    if not roles.id:
        roles = roles.guessing("id", order.columns, order.reason)
    if not roles.items:
        roles = roles.guessing("items", item.columns, item.reason)
    return Search(Plan("lines", roles))


def _readings(sample: Sample, roles: Roles, free: list[str]) -> list[Reading]:
    """An order that no name shows must also fix the columns that the user says describe one."""
    described = [
        name for name in roles.columns("keep", "target", "weight") if name in sample.columns
    ]
    return [
        reading
        for reading in order_lines.readings(sample, free, roles.id, roles.items)
        if roles.id
        or is_named(reading.order.columns[-1], "order")
        or all(sample.fixes(reading.order.columns, name) for name in described)
    ]


def _is_settled(sample: Sample, reading: Reading) -> bool:
    """Whether little speaks against an order, and it is named so or the rows are sorted by it."""
    order = reading.order
    seen = is_named(order.columns[-1], "order") or sample.together(*order.columns) > 0.9
    return seen and all(mark.points > -1.5 for mark in order.marks)


def _sampled_columns(table: TableStream, roles: Roles) -> list[str]:
    return flat_columns(table, list(dict.fromkeys([*table.others(), *roles.id, *roles.items])))


def _offers(found: Sequence[Reading], columns: list[str]) -> tuple[Remedy, ...]:
    """The best readings, or else what the names or the places of the columns suggest."""
    pairs = [(order.columns, item.columns[0]) for order, item in found[:3]]
    orders = [name for name in columns if is_named(name, "order")]
    items = [name for name in columns if is_named(name, "item", "item name")]
    if not pairs and (len(columns) == 2 or (orders and items)):
        order = next(name for name in (*orders, *columns) if name not in items[:1])
        pairs = [((order,), next(name for name in (*items, *columns) if name != order))]
    return tuple(Remedy(id=key, item=item) for key, item in pairs)


def _stands_on_first_lines(sample: Sample, sampler: Sampler, column: str) -> bool:
    if not order_ids.is_on_first_lines(sample, column):
        return False
    if sample.is_whole or sample.repeats(column):
        return True
    # The first rows of a long file in another order look the same, until its ids come again.
    wider = sampler.spread([column], by=[column])
    return wider.repeats(column) <= 0.01 * wider.distinct(column)


def completed(table: TableStream, request: Request, plan: Plan, sampler: Sampler) -> Plan:
    """The plan, once its ids are checked, with the roles of the spare columns."""
    roles = plan.roles
    columns = _sampled_columns(table, roles)
    if not set(columns) >= {*roles.id, *roles.items}:
        return plan  # Reading will say what is wrong with a column of lists.
    if len(columns) > _MOST_COLUMNS:
        columns = list(roles.columns("id", "items"))
    taken = roles.columns(*ROLE_NAMES)
    spare = [name for name in columns if name not in taken]
    sampled = roles.is_guessed("items") or (request.spare_columns and (spare or roles.keep))
    sample = sampler.head(columns) if sampled else Sample.of_first_rows(table, columns)
    if any(_stands_on_first_lines(sample, sampler, name) for name in roles.id):
        plan, sample = replace(plan, ids_on_first_lines=True), sample.filled_down(roles.id)
    _check_not_rounded(table, sample, roles)
    if not roles.is_guessed("id"):
        _check_no_restart(table, sample, roles)

    if sampled and not sample.is_whole and _shows_few_items(sample, roles):
        sample = sampler.spread(columns, by=roles.id)

    # Without the spare columns, a file that was read by flags gives just what those describe.
    describe = not request.earlier and (request.spare_columns or roles.is_guessed("items"))
    if roles.quantity is None and (quantity := spare_columns.likely_quantity(sample, roles, spare)):
        mostly_bought = (sample.numbers(quantity.column) <= 0).mean() < 0.5
        if describe and (mostly_bought or order_lines.is_full_grid(sample, roles.id, *roles.items)):
            roles = roles.guessing("quantity", *quantity)
        else:
            plan = replace(plan, unheeded_quantity=quantity.column)
    if roles.is_guessed("items") and not (roles.quantity or request.earlier):
        _check_no_grid(table, sample, roles, spare)
    unnamed = describe and not (roles.item_name or request.has_product_names)
    if unnamed and (name := spare_columns.likely_item_name(sample, roles, spare)):
        roles = roles.guessing("item_name", (name.column,), name.reason)
    if request.spare_columns and not request.earlier:
        roles = _with_circumstances(sample, sampler, roles)
    if request.spare_columns and roles.customer in sample.columns:
        plan = replace(plan, nobody=customers.names_for_nobody(sample, str(roles.customer)))
    if plan.nobody:
        text = f"Took the orders of the customer {listing(plan.nobody)} as anonymous."
        table.notices.append(Notice("anonymous_orders", text))
    in_runs = bool(roles.columns("time", "place")) and sample.together(*roles.id) >= 0.95
    return replace(plan, roles=roles, lines_stand_together=in_runs)


def _shows_few_items(sample: Sample, roles: Roles) -> bool:
    """As the first rows of a file that is sorted by item do."""
    return sample.together(*roles.items) == 1 and sample.distinct(*roles.items) < 10


def _with_circumstances(sample: Sample, sampler: Sampler, roles: Roles) -> Roles:
    """A kept column may be the customer, time or place, and so may a part of a compound id."""
    taken = roles.columns("items", "item_name", "quantity", "value", "weight", "target")
    own = roles.id if len(roles.id) == 1 and not _is_long_time(sample, roles.id[0]) else ()
    spare = [name for name in sample.columns if name not in (*taken, *own)]
    roles = spare_columns.with_circumstances(sample, roles, spare)
    if roles.customer is None:
        nameless = [name for name in spare if name not in roles.columns("id", "keep")]
        roles = customers.with_unnamed_customer(sample, sampler, roles, nameless)
    return roles


def _is_long_time(sample: Sample, name: str) -> bool:
    """Whether a column holds times over more than a day, as far as the sample can say."""
    return name in sample.times and (not sample.is_whole or sample.span(name) > 1)


def _check_not_rounded(table: TableStream, sample: Sample, roles: Roles) -> None:
    for name in roles.columns("id", "items"):
        if not (example := order_ids.rounded_example(sample, name)):
            continue
        sound = [other for other in sample.columns if not order_ids.rounded_example(sample, other)]
        key, items = (() if name in given else given for given in (roles.id, roles.items))
        rest = sample.select(sound)
        found = order_lines.readings(rest, sound, key, items) if {*key, *items} <= {*sound} else []
        raise InputError(
            f"Column {excerpt(name)} of {table.name} has values such as {excerpt(example)}: a "
            "spreadsheet or a type of floats has rounded its long numbers, so different "
            f"{'orders' if name in roles.id else 'items'} have become one. Export the column "
            "again as text, or use another that tells them apart.",
            *_offers(found[:1], []),
        )


def _check_no_grid(table: TableStream, sample: Sample, roles: Roles, spare: list[str]) -> None:
    (item,) = roles.items
    if not order_lines.is_full_grid(sample, roles.id, item):
        return
    numeric = [name for name in spare if sample.kind(name) in ("flag", "whole", "decimal")]
    varying = [name for name in numeric if not sample.fixes(roles.id, name)]
    counts = [
        n for n in varying if sample.kind(n) == "flag" or (sample.numbers(n) == 0).mean() > 0.2
    ]
    raise InputError(
        f"{table.name} has a row for nearly every {excerpt(item)} with every {listing(roles.id)}, "
        f"so its baskets would all be alike. If a column says what was bought, give it as "
        f"{flag('quantity')}. If the rows are measurements, use `rank leaderboard`.",
        *(Remedy(quantity=name) for name in counts[:2]),
        *[Remedy("rank leaderboard")] * bool(varying),
        Remedy(id=roles.id, item=item),
    )


def _check_no_restart(table: TableStream, sample: Sample, roles: Roles) -> None:
    if not (partners := order_ids.restarts_with(sample, roles.id, roles.items)):
        return
    needed = ", ".join(map(quote, roles.columns(*ROLE_NAMES)))
    raise InputError(
        f"The numbers in {listing(roles.id)} of {table.name} start again with each "
        f"{listing(partners)}, so one id stands for several orders. Add that to {flag('id')}. "
        f"To merge those orders on purpose, select only {needed} with {flag('sql')}.",
        Remedy(id=(*partners, *roles.id)),
    )
