"""From the user's options and a sample of a table to its layout and the role of each column."""

from dataclasses import replace

from posetra.errors import InputError, excerpt, listing
from posetra.readers.detect import spare_columns
from posetra.readers.detect.basket_layout import (
    baskets_are_columns,
    is_padded,
)
from posetra.readers.detect.column_names import counted_noun, is_code, is_named, item_series
from posetra.readers.detect.header import kind_of
from posetra.readers.detect.sample import Sample, Sampler, flat_columns
from posetra.readers.scan import values
from posetra.readers.scan.delimited import DELIMITERS
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions import line_plans
from posetra.readers.transactions.basket_tables import ROW_LAYOUTS
from posetra.readers.transactions.given_roles import given_roles
from posetra.readers.transactions.item_cells import (
    holds_lists,
    joined_columns,
    several_in_a_cell,
    with_cell_forms,
)
from posetra.readers.transactions.onehot import flag_columns
from posetra.readers.transactions.plan import Plan, Request, role_words
from posetra.readers.transactions.unclear import unclear_layout
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice
from posetra.tables.roles import CIRCUMSTANCES, ROLE_NAMES, Roles


def plan_baskets(table: TableStream, request: Request, sampler: Sampler) -> Plan:
    """How to read a table. What the user gave always wins over what the sample shows."""
    if "ranks" in table.defaults or "ranking" in table.defaults:
        raise InputError(f"{table.name} holds rankings. Use `rank` or `interactions` on it.")
    roles = given_roles(table, request)
    plan = _with_separator(_choose_layout(table, request, roles, sampler), request.separator)
    if plan.layout == "lines":
        plan = line_plans.completed(table, request, plan, sampler)
    else:
        plan = _completed_rows(table, request, plan)
    _check_time(table, plan.roles)
    return with_cell_forms(table, plan)


def layout_words(plan: Plan) -> str:
    """A layout and its roles, for the line that says how the input was read."""
    if plan.layout == "lines":
        shown = ("id", "items", "item_name", *CIRCUMSTANCES, "quantity", "value")
        return f"order lines ({role_words(plan.roles, *shown)})"
    words, more = ROW_LAYOUTS[plan.layout].words(plan.roles), role_words(plan.roles, *CIRCUMSTANCES)
    return f"{words} ({more})".replace(") (", "; ") if more else words


def noun_of(plan: Plan) -> str:
    """What one basket is called: 'invoice' after the column InvoiceNo, or a table's 'row'."""
    if plan.layout == "lines":
        return counted_noun(plan.roles.id[-1]) or "order"
    return "" if plan.layout == "baskets" else "row"


def _choose_layout(table: TableStream, request: Request, roles: Roles, sampler: Sampler) -> Plan:
    layout = request.layout
    free = list(roles.items) or table.others(roles.columns(*ROLE_NAMES))
    if not free:
        raise InputError(f"{table.name} has no column left for items. Check the flags' columns.")
    listed = [name for name in free if layout in (None, "baskets") and holds_lists(table, name)]
    if layout not in (None, "lines"):
        return _as_rows(table, layout, roles, listed or free)
    if layout is None and len(free) == 1 and (listed or request.separator):
        return _as_rows(table, "baskets", roles, free)
    if roles.id and len(free) == 1:
        if layout is None:
            _check_one_item_a_cell(table, roles.id, free[0])
        return Plan("lines", replace(roles, items=tuple(free)))

    fitting = None if listed or layout else _fitting_layout(table, free)
    lists_of_items = any(is_named(name, "item", "order") for name in listed)
    is_open = fitting in (None, "categorical") and not (layout or roles.items or listed)
    if is_open and (series := _series_of_items(table, free)):
        return Plan("baskets", replace(roles, items=series))
    if (is_open or fitting == "onehot") and not roles.items and (flags := _flags(table, free)):
        # A first column that names the rows stays their id.
        named = _as_rows(table, "onehot", roles, free).roles
        return Plan("onehot", replace(named, items=flags))
    search = line_plans.Search()
    if fitting != "onehot" and not (lists_of_items or request.separator or len(roles.items) > 1):
        search = line_plans.search(table, roles, free, sampler, widely=fitting != "baskets")
    if search.plan:
        return search.plan
    if len(listed) == 1:
        return _as_rows(table, "baskets", roles, listed)
    if is_open and not roles.id and (found := _beside_id(table, roles, free)):
        return found
    # In a narrow table, a column of joined names is more likely the baskets than a category.
    doubtful = search.likely or (len(free) < 5 and joined_columns(table, free))
    if fitting and not (fitting == "categorical" and doubtful):
        suited = free if roles.items else ROW_LAYOUTS[fitting].suited(table, free)
        return _as_rows(table, fitting, roles, suited)
    raise unclear_layout(table, request, free, search.offers)


def _check_one_item_a_cell(table: TableStream, key: tuple[str, ...], item: str) -> None:
    if not _id_repeats(table, key) and (joined := joined_columns(table, [item])):
        raise several_in_a_cell(table, item, joined[item], "lines")


def _fitting_layout(table: TableStream, free: list[str]) -> str | None:
    """The first layout with a basket in each row that fits these columns."""
    for name, layout in ROW_LAYOUTS.items():
        if layout.fits(table, free[len(layout.leading_id(table, free)) :]):
            return name
    return None


def _series_of_items(table: TableStream, free: list[str]) -> tuple[str, ...]:
    """The columns item1, item2, … of a table that has others too, if they hold padded baskets."""
    stems = {name: stem for name in flat_columns(table, free) if (stem := item_series(name))}
    first = next(iter(stems.values()), None)
    series = [name for name in stems if stems[name] == first]
    columns = [table.cells(name) for name in series]
    if len(series) < 2 or not (set(columns[0]) & set(columns[1])) - {""} or not is_padded(columns):
        return ()
    text = f"Took {listing(series, 3)} for the items, and no other column."
    table.notices.append(Notice("item_columns", text))
    return tuple(series)


def _flags(table: TableStream, free: list[str]) -> tuple[str, ...]:
    """The columns of a one-hot table that also has some of a customer, place, date or total."""
    flags = dict.fromkeys(flag_columns(table, free))
    others = [name for name in flat_columns(table, free) if name not in flags]
    describing = [
        name
        for name in others[:10]
        if is_named(name, "customer", "place")
        or name.casefold() in ("total", "sum")
        or kind_of(table.cells(name)[0]) == "date"
    ]
    ids = [name for name in others[:10] if is_named(name, "order", "subject") or is_code(name)]
    is_onehot = {*describing, *ids} == {*others} and len(flags) > max(len(others), 2)
    if not (describing and is_onehot):
        return ()
    text = f"Took the columns of flags for the items, and not {listing(others)}."
    table.notices.append(Notice("item_columns", text))
    return tuple(flags)


def _beside_id(table: TableStream, roles: Roles, free: list[str]) -> Plan | None:
    """The plan for a table of items whose id, new in each row, is not its first column."""
    flat = flat_columns(table, free)
    unique = [name for name in flat if len(set(table.cells(name))) == table.sample.num_rows > 4]
    rest = [name for name in flat if name not in unique]
    if len(unique) != 1 or len(rest) < 2:
        return None
    if kind_of(table.cells(unique[0])[0]) == "number" and not is_named(unique[0], "order", "item"):
        return None  # It may be a measurement.
    if (layout := _fitting_layout(table, rest)) not in ("onehot", "baskets"):
        return None
    roles = roles.guessing("id", tuple(unique), "differs in each row")
    return Plan(str(layout), replace(roles, items=tuple(rest)))


def _as_rows(table: TableStream, layout: str, roles: Roles, free: list[str]) -> Plan:
    """The plan for a basket in each row. Leading columns that name the rows hold no items."""
    if not roles.items and (leading := ROW_LAYOUTS[layout].leading_id(table, free)):
        free = free[len(leading) :]
        if not roles.id:
            roles = roles.guessing("id", tuple(leading), "stands first, and differs in each row")
    return Plan(layout, replace(roles, items=tuple(free)))


def _with_separator(plan: Plan, separator: str | None) -> Plan:
    if separator is None:
        return plan
    if not separator or len(plan.roles.items) > 1 or plan.layout != "baskets":
        raise InputError(
            f"{flag('separator')} splits the cells of one column. Name that with {flag('item')}."
        )
    return replace(plan, separator=(DELIMITERS | {"newline": "\n"}).get(separator, separator))


def _completed_rows(table: TableStream, request: Request, plan: Plan) -> Plan:
    """The plan of a table with a basket in each row, checked, and with its spare columns' roles."""
    roles = plan.roles
    plan = replace(plan, with_zeros=ROW_LAYOUTS[plan.layout].with_zeros(table, roles))
    if plan.layout == "onehot" and request.transpose is None:
        _check_not_turned(table, roles)
    table.notices.extend(_repeated_id(table, roles) + ROW_LAYOUTS[plan.layout].doubts(table, roles))
    spare = flat_columns(table, table.others(roles.columns("id", "items", "weight", "target")))
    if not spare or not request.spare_columns or request.earlier or plan.layout == "categorical":
        return plan
    sample = Sample.of_first_rows(table, spare)
    found = spare_columns.with_circumstances(sample, replace(roles, id=()), spare)
    return replace(plan, roles=replace(found, id=roles.id))


def _check_not_turned(table: TableStream, roles: Roles) -> None:
    names = roles.id[0] if roles.id else table.columns[0]
    others = [name for name in roles.items if name != names]
    cells = table.cells(names)
    if len(set(cells)) == len(cells) > 2 and baskets_are_columns(names, cells, others):
        raise InputError(
            f"The columns of {table.name}, such as {listing(others[:2])}, seem to be its "
            f"baskets, and its rows, such as {listing(cells[:2])}, the items. "
            "Say which way round it is.",
            Remedy(transpose=True),
            Remedy(transpose=False),
        )


def _check_time(table: TableStream, roles: Roles) -> None:
    if roles.time is None or roles.is_guessed("time"):
        return
    cells = [cell for cell in table.cells(roles.time) if cell.lower() not in values.MISSING]
    if unreadable := spare_columns.unreadable_time(roles.time, cells):
        raise InputError(
            f"Column {excerpt(roles.time)} has {excerpt(unreadable)}, which is no date and no "
            f"number of a day or week. Give such a column as {flag('time')}, or compare only "
            f"baskets that agree in this one with {flag('by')}.",
            Remedy(time=None, by=roles.time),
        )


def _id_repeats(table: TableStream, key: tuple[str, ...]) -> bool:
    ids = values.joined(table.sample.select(key).columns).drop_null()
    return len(ids.unique()) < len(ids)


def _repeated_id(table: TableStream, roles: Roles) -> list[Notice]:
    if not roles.id or roles.is_guessed("id") or not _id_repeats(table, roles.id):
        return []
    text = (
        f"The id {listing(roles.id)} repeats, but each row counts as a basket of its own. To merge "
        f"rows, give one item in each, for example by unnest in {flag('sql')}."
    )
    return [Notice("repeated_id", text)]
