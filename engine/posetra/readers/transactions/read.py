"""``read_transactions``: from any source and layout to a ``Transactions``."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from posetra.errors import InputError, excerpt, listing
from posetra.options.baskets import BasketOptions
from posetra.readers.scan.na_values import NaOption
from posetra.readers.source import Source, SourceOptions, is_spark, open_source
from posetra.readers.transactions.item_table import ItemTable, with_levels
from posetra.readers.transactions.layouts import read_layout, understand
from posetra.readers.transactions.plan import Request
from posetra.readers.transactions.targets import read_outcomes, with_id_attribute, with_outcomes
from posetra.remedies import Remedy, flag
from posetra.runtime import using
from posetra.tables.names import Columns, same_name
from posetra.tables.rankings import Rankings
from posetra.tables.roles import CIRCUMSTANCES, Roles
from posetra.tables.transactions import Transactions

_MOST_LINES_HELD = 1_000_000
"""A log holds on to a frame of up to this many lines, in case an append must read it again."""


def read_transactions(
    source: object = None,
    *,
    sql: str | None = None,
    database: str | os.PathLike[str] | None = None,
    layout: str | None = None,
    id: Columns = None,
    item: Columns = None,
    weight: Columns = None,
    keep: Columns = None,
    customer: Columns = None,
    time: Columns = None,
    quantity: Columns = None,
    value: Columns = None,
    item_table: object = None,
    item_name: Columns = None,
    item_group: Columns = None,
    item_levels: Columns = None,
    target: Columns = None,
    target_file: object = None,
    separator: str | None = None,
    transpose: bool | None = None,
    sequences: bool = False,
    blank_lines: str | None = None,
    spare_columns: bool = True,
    roles: Roles | None = None,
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

    What the keywords leave out is found from a sample: the layout, and the order, item, item name,
    customer, time, place and quantity of order lines. The result's ``roles`` say what was taken.
    Baskets that do not fit in memory wait in a temporary file, and those of a Spark DataFrame stay
    on its executors.

    Args:
        sql: A SELECT that stands in for the source.
        database: Where ``sql`` runs: a DuckDB or SQLite file, or ``postgresql://…``. The source
            may instead name one of its tables.
        layout: ``baskets``, ``lines``, ``onehot`` or ``categorical``.
        id: The column or columns that name a basket. With ``item``, the layout is order lines.
        item: The column of order lines' items, or the columns that hold items in other layouts.
        weight: A column that says how many times each basket occurred.
        keep: Columns to keep beside each basket, for ``by`` and ``target``.
        customer: The column that says whose order it is. It is kept too.
        time: The column that says when, as a date or as the number of a week or day. It is kept.
        quantity: Order lines with 0 or less in this column are no purchase.
        value: The column that says what an order line is worth.
        item_table: A product table, keyed by the column that ``item`` names, or else its first.
        item_name: The columns of readable names, in the product table or else in the order lines.
        item_group: The product table's column of groups.
        item_levels: The product table's columns of ever wider groups, finest first.
        target: The column to keep as the outcome for ``contrast``.
        target_file: Outcomes of their own: a file with a value a line, or an id and a value; a
            mapping from ids; or a pandas Series whose named index holds the ids.
        separator: What divides the items within the cells of a single column.
        transpose: Whether the table's columns are the baskets, and its rows the items.
        sequences: Keep the items' order and repeats, for the prefix order.
        blank_lines: ``basket`` or ``skip``.
        spare_columns: False gives no role to the columns beside ``id`` and ``item`` that no
            keyword names, and does not read them.
        roles: Another log's ``roles``, to be followed in place of any guess.
        na_values: Cells that mean nothing, such as ``"NA"``.
        header: Whether text has a header. ``delimiter``, ``encoding``, ``skip`` (a number of
            lines) and ``worksheet`` settle the rest of what is otherwise detected.
    """
    given = dict(locals())
    options = BasketOptions.among(given)
    request = Request.of(options, id=id, weight=weight, target=target)
    request = replace(request, sequences=sequences, spare_columns=spare_columns, earlier=roles)
    _check_combinations(source, given)
    scanning = SourceOptions(**{name: given[name] for name in vars(SourceOptions())})
    for_files = vars(scanning) | {"skip": skip or None, "blank_lines": blank_lines}
    with using(threads, memory_limit):
        products = product_table(options, source)
        if is_spark(source):
            from posetra.readers.transactions.spark import read_spark

            unusable = for_files | {"value": value, "transpose": transpose or None}
            _refuse(unusable, "Spark reads these data", "Leave that out.")
            data: Transactions = checked(read_spark(source, request), request)
        elif isinstance(source, Transactions):
            fixed = {name: given[name] for name in ("id", "item", "weight", "quantity", "layout")}
            fixed |= {"separator": separator, "transpose": transpose, "roles": roles}
            _refuse(
                fixed | for_files | {"item_name": request.columns["item_name"]},
                f"{excerpt(source.origin.name)} is already read",
                "Leave that out, or read the source again.",
            )
            data = _reuse(source, request, target_file)
            if options.item_levels and not products:
                data = with_levels(data, options.item_levels)
            if data is not source or products:
                data = replace(data, read_again=None)  # That would lose what was just changed.
        else:
            data = _read(open_source(source, scanning), request, target_file)
            if _can_be_read_again(source, data):
                data = replace(data, read_again=partial(_read_again, given))
        return products.describe(data) if products else data


def product_table(options: BasketOptions, source: object) -> ItemTable | None:
    """The product table, if the options speak of one. A log that is read may have its levels."""
    if options.item_table is None:
        needs_levels = options.item_levels and not isinstance(source, Transactions)
        if not needs_levels and not options.item_group:
            return None
        files = source.inputs if isinstance(source, Source) else [source]
        own = [
            Remedy(item_table=str(file)) for file in files if isinstance(file, str | os.PathLike)
        ]
        raise InputError(
            f"{flag('item_levels' if needs_levels else 'item_group')} names columns of a product "
            f"table. Give that as {flag('item_table')}, which may be the log's own file.",
            *(own if len(own) == 1 else ()),
        )
    columns = options.item_name, options.item_group, options.item_levels
    return ItemTable(options.item_table, *(names or None for names in columns))


def _check_combinations(source: object, given: Mapping[str, object]) -> None:
    if isinstance(source, Rankings):
        raise InputError(f"{source.origin.name} holds rankings. Give transactions instead.")
    if given["target"] is not None and given["target_file"] is not None:
        raise InputError(
            f"Both {flag('target')} and {flag('target_file')} give the outcome. Keep one.",
            Remedy(target_file=None),
            Remedy(target=None),
        )
    if given["target_file"] is not None and is_spark(source):
        raise InputError(f"With Spark, join the outcomes to the data and give {flag('target')}.")
    if given["value"] is not None and given["sequences"]:
        raise InputError(
            f"{flag('value')} sums an item's lines, and {flag('sequences', True)} keeps them. "
            "Keep one.",
            Remedy(value=None),
        )


def _read(source: Source, request: Request, target_file: object) -> Transactions:
    found = understand(source, request)
    has_ids = found is not None and bool(found.plan.roles.id)
    outcomes = None if target_file is None else read_outcomes(target_file, has_ids)
    data = checked(read_layout(source, request, found, outcomes), request)
    return with_outcomes(data, outcomes) if outcomes else data


def checked(data: Transactions, request: Request) -> Transactions:
    """The log, unless an option that only order lines can follow was given for another layout."""
    if not data.from_lines:
        _refuse(
            {role: request.columns[role] for role in ("quantity", "value", "item_name")},
            f"{data.origin.name} was not read as order lines",
            f"Leave that out, or give one item in each row, with {flag('id')} and {flag('item')}.",
        )
    return data


def _can_be_read_again(source: object, data: Transactions) -> bool:
    if not data.from_lines or isinstance(source, Source):
        return False
    if source is None or isinstance(source, str | os.PathLike):
        return source != "-"
    return int(data.item_counts.sum()) <= _MOST_LINES_HELD


def _read_again(given: Mapping[str, object], roles: Roles) -> Transactions:
    return read_transactions(**{**given, "roles": roles})  # type: ignore[arg-type]


def _refuse(options: Mapping[str, object], reason: str, remedy: str) -> None:
    """Refuse any of these options that was given."""
    given = [name for name, value in options.items() if value is not None and value != ()]
    if given:
        raise InputError(
            f"{reason}, so {', '.join(map(flag, given))} cannot apply. {remedy}",
            Remedy(**dict.fromkeys(given)),
        )


def _reuse(data: Transactions, request: Request, target_file: object) -> Transactions:
    """A log that is already read. The options can only choose among what it has kept."""
    if request.sequences and not data.sequences:
        raise InputError(
            "These baskets were read as sets, without their order. Read or import them again with "
            f"{flag('sequences', True)}."
        )
    value = request.columns["value"]
    if value is not None and not same_name(str(value), [data.value or ""]):
        raise InputError(
            f"These baskets were read without the values in {excerpt(value)}. Read or import them "
            f"again with {flag('value', value)}."
        )
    data.find_attributes(request.columns["keep"])
    roles = data.roles
    if not request.spare_columns:
        roles = roles.without(*filter(roles.is_guessed, CIRCUMSTANCES))
    for role in ("customer", "time", "target"):
        if request.columns[role] is not None:
            name = _kept_column(data, request.columns[role], role)
            # A column that the user gives for one role loses any other that was only guessed.
            refuted = [r for r in CIRCUMSTANCES if roles.is_guessed(r) and name in roles.columns(r)]
            roles = roles.without(*refuted).giving(role, name)
    if roles != data.roles:
        data = replace(data, roles=roles)
    if target_file is None:
        return data
    outcomes = read_outcomes(target_file, data.from_lines)
    return with_outcomes(data if outcomes.keys is None else with_id_attribute(data), outcomes)


def _kept_column(data: Transactions, wanted: Columns, role: str) -> str:
    names = [data.attributes[position] for position in data.find_attributes(wanted)]
    if len(names) != 1:
        raise InputError(f"{flag(role)} matches {listing(names) or 'nothing'}. Name one column.")
    return names[0]
