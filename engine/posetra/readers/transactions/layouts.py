"""Whether an opened source is lines of items or a table, and the reading of each."""

from dataclasses import dataclass, replace

from posetra.errors import InputError, excerpt
from posetra.readers.detect import basket_layout, item_forms
from posetra.readers.detect.lookalikes import placeholder_notice
from posetra.readers.detect.plans import plan_lines
from posetra.readers.detect.sample import StreamSampler
from posetra.readers.scan.delimited import DELIMITERS
from posetra.readers.scan.raw_rows import RawRows, Row
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.scan.transposed import transposed
from posetra.readers.source import Source, column_positions
from posetra.readers.transactions import report_rows
from posetra.readers.transactions.basket_lines import read_lines
from posetra.readers.transactions.basket_tables import read_rows
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.grouping import settle_clashes
from posetra.readers.transactions.item_cells import holds_lists
from posetra.readers.transactions.leading_columns import leading_table
from posetra.readers.transactions.order_lines import OrderLines
from posetra.readers.transactions.plan import Plan, Request
from posetra.readers.transactions.planning import layout_words, noun_of, plan_baskets
from posetra.readers.transactions.targets import Outcomes
from posetra.remedies import flag
from posetra.tables.origin import Notice, Origin
from posetra.tables.transactions import Transactions

_MOST_LEADING_COLUMNS = 20


@dataclass(frozen=True)
class Understood:
    """A table, and the plan by which it is read."""

    table: TableStream
    plan: Plan


def understand(source: Source, request: Request) -> Understood | None:
    """The source as a table with its plan, or None if it is nothing but a basket in each line."""
    if request.layout is None and request.columns["items"] is None:
        request = replace(request, layout=source.defaults.get("layout"))
    text, given = source.first, list(request.columns.values())
    if request.earlier:
        given = [request.columns["id"] or request.earlier.id or None, *given]
    tabular = request.layout not in (None, "baskets") or request.separator is not None
    tabular = tabular or request.columns["items"] is not None or bool(request.transpose)
    if tabular or not isinstance(text, RawRows):
        return _planned(source.table(given, expect_header=tabular), request)
    if not any(option is not None for option in request.columns.values()) and not request.earlier:
        return _undescribed(source, text, request)
    leading = max(column_positions(given), default=0)
    if 0 < leading <= _MOST_LEADING_COLUMNS and basket_layout.is_ragged(text, bool(request.layout)):
        return _planned(leading_table(source, leading), request)
    return _planned(source.table(given, expect_header=False), request)


def _undescribed(source: Source, text: RawRows, request: Request) -> Understood | None:
    """Rows of cells of which no option names a column."""
    start = plan_lines(text, source.header).start
    rows = [row for row in text.sample[start:] if any(row)]
    if not text.is_baskets and basket_layout.starts_with_sizes(rows):
        why = "Left out the first cell of each line: it is the number of items after it."
        return _of_rest(leading_table(source, 1), request, Notice("basket_sizes", why))
    if basket_layout.is_saved_frame(text, start):
        return _planned(source.table(expect_header=False), request)
    if not request.layout and not basket_layout.is_basket_lines(text):
        table = source.table(expect_header=False)
        if len(table.columns) == 1 or table.others() != table.columns[:1]:
            found = _planned(table, request)
            # Padded baskets are lines too, which may be blank, and need not all be as wide.
            padded = found.plan.layout == "baskets" and len(found.plan.roles.items) == len(
                table.columns
            )
            if not padded or holds_lists(table, table.columns[0]):
                return found
    return None if text.is_baskets else _beside_ids(source, rows, request)


def _beside_ids(source: Source, rows: list[Row], request: Request) -> Understood | None:
    """Lines of items, if they start or end with cells that are no items."""
    leading = basket_layout.leading_cells(rows)
    last = basket_layout.leading_cells([row[leading:][::-1] for row in rows]) > 0
    if not leading and not last:
        return _beside_remarks(source, rows, request)
    first = ["first cell" if leading == 1 else f"first {leading} cells"] if leading else []
    which = " and the ".join([*first, "last cell"] if last else first)
    why = f"Left out the {which} of each line: such cells name a basket or its date, and no item."
    return _of_rest(leading_table(source, leading, last), request, Notice("line_id", why))


def _beside_remarks(source: Source, rows: list[Row], request: Request) -> Understood | None:
    """Padded lines of items, if their last column holds something else."""
    if not (example := basket_layout.beyond_padding(rows)):
        return None
    why = (
        f"Left out the last cell of each line: {excerpt(example)} and the like stand apart from "
        "the items, in a column of their own."
    )
    return _of_rest(leading_table(source, 0, True), request, Notice("last_column", why))


def _of_rest(table: TableStream, request: Request, notice: Notice) -> Understood:
    """A ``leading_table`` whose leading cells are no items."""
    table.notices.append(notice)
    return _planned(table, replace(request, columns={**request.columns, "items": "items"}))


def _planned(table: TableStream, request: Request) -> Understood:
    table = report_rows.with_dittos_filled(table)
    if request.transpose:
        given = request.columns["id"] or request.columns["items"]
        (names,) = table.find_one(given, flag("id")) or table.columns[:1]
        table = transposed(table, names)
        columns = {**request.columns, "id": table.columns[:1], "items": None}
        request = replace(request, columns=columns)
    return Understood(table, plan_baskets(table, request, StreamSampler(table)))


def read_layout(
    source: Source, request: Request, found: Understood | None, outcomes: Outcomes | None
) -> Transactions:
    """The baskets of an opened source, as ``understand`` found them to be laid out."""
    is_keyed = outcomes is not None and outcomes.keys is not None
    if is_keyed and not (found and found.plan.roles.id):
        raise InputError(
            f"The outcomes are keyed by id, but {source.name} was read without ids. Name its id "
            f"column with {flag('id')}, or give one outcome a line."
        )
    if found:
        data = _from_table(source, request, found.table, replace(found.plan, keep_id=is_keyed))
    else:
        data = _from_lines(source, request, len(outcomes.values) if outcomes else 0)
    # The encoding, and the files behind a query, are known only now.
    reading = f"{source.reading}, transposed," if request.transpose else source.reading
    said = data.origin.description.replace(f"Read {source.name}", f"Read {reading}", 1)
    origin = replace(data.origin, description=said, inputs=source.inputs)
    notices = source.option_notices() + placeholder_notice(data.items["name"])
    return replace(data, origin=origin.noting(*notices))


def _from_table(source: Source, request: Request, table: TableStream, plan: Plan) -> Transactions:
    if request.blank_lines:
        notice = f"{flag('blank_lines')} does nothing here: {table.name} was read as a table."
        table.notices.append(Notice("unused_option", notice))
    collector = Collector(request.sequences, plan.quantity_mark)
    read_with, lines, in_row_order = plan.attributes, None, True
    item = plan.roles.items[0] if plan.layout == "lines" else None
    table = report_rows.without_totals(table, plan.roles.id, item)
    if plan.ids_on_first_lines:
        table = report_rows.with_ids_filled(table, plan.roles.id)
    if plan.layout == "lines":
        lines = OrderLines(table, plan, collector)
        in_row_order = lines.read()
        may_drop = request.earlier is None
        plan = settle_clashes(plan, lines.grouper.clashes, collector.rows, table.notices, may_drop)
    else:
        read_rows(table, plan, collector)
    noun = source.defaults.get("noun") or noun_of(plan)
    origin = Origin(source.name, notices=tuple(table.notices), noun=noun)
    data = collector.finish(origin, layout_words(plan), read_with, in_row_order)
    data = replace(data, roles=plan.roles, from_lines=lines is not None)
    kept = [*map(read_with.index, plan.roles.attributes)]
    kept += [len(kept)] * collector.has_gaps + [len(read_with) - 1] * plan.keep_id
    data = data.with_attributes(kept)
    return lines.names.labelled(data) if lines and plan.roles.item_name else data


def _from_lines(source: Source, request: Request, outcomes: int) -> Transactions:
    """One basket a line. With some ``outcomes``, blank lines count if there is one for each."""
    text = source.first
    assert isinstance(text, RawRows)
    cells = [cell for row in text.sample[:500] for cell in row]
    mark = item_forms.quantity_mark(cells)
    collector = Collector(request.sequences, mark)
    read_lines(source, collector, request.blank_lines)
    wanted = outcomes if request.blank_lines is None else 0
    if collector.rows < wanted <= collector.rows + collector.skipped_blanks:
        collector = Collector(request.sequences, mark)
        read_lines(source, collector, "basket", wanted)
    if mark:
        collector.notices.append(item_forms.quantity_notice(cells, mark))
    marks = {mark: f", split at {name}s" for name, mark in DELIMITERS.items() if text.is_text}
    words = "one basket a line" + marks.get(text.delimiter, "")
    return collector.finish(Origin(source.name), words, (), in_row_order=True)
