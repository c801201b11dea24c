"""Choosing the layout of an opened source, and handing over to its reader."""

from dataclasses import dataclass, replace

from posetra.errors import InputError
from posetra.readers.detect import basket_layout
from posetra.readers.detect.lookalikes import placeholder_notice
from posetra.readers.detect.plans import plan_lines
from posetra.readers.scan.delimited import DELIMITERS
from posetra.readers.scan.raw_rows import RawRows
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.source import Source, column_positions
from posetra.readers.transactions.basket_lines import read_lines
from posetra.readers.transactions.basket_tables import read_rows
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.customers import special_columns
from posetra.readers.transactions.leading_columns import leading_table
from posetra.readers.transactions.order_lines import read_order_lines
from posetra.readers.transactions.roles import assign_roles, is_padded_baskets, layout_words
from posetra.readers.transactions.targets import Outcomes
from posetra.remedies import flag
from posetra.tables.names import Columns
from posetra.tables.origin import Notice, Origin
from posetra.tables.transactions import Transactions

_MOST_LEADING_COLUMNS = 20


def read_layout(
    source: Source,
    layout: str | None,
    columns: dict[str, Columns],
    separator: str | None,
    sequences: bool,
    blank_lines: str | None,
    outcomes: Outcomes | None,
) -> Transactions:
    """The baskets of an opened source. ``columns`` are the options that name columns."""
    if layout is None and columns["item"] is None:
        layout = source.defaults.get("layout")
    data = _Reading(
        source=source,
        layout=layout,
        columns=columns | {"weight": columns["weight"] or source.defaults.get("weight")},
        separator=separator,
        sequences=sequences,
        blank_lines=blank_lines,
        outcomes=outcomes,
    ).read()
    # The encoding, and the files behind a query, are known only now.
    said = data.origin.description.replace(f"Read {source.name}", f"Read {source.reading}", 1)
    origin = replace(data.origin, description=said, inputs=source.inputs)
    notices = source.option_notices() + placeholder_notice(data.items["name"])
    return replace(data, origin=origin.noting(*notices))


@dataclass(frozen=True)
class _Reading:
    source: Source
    layout: str | None
    columns: dict[str, Columns]
    separator: str | None
    sequences: bool
    blank_lines: str | None
    outcomes: Outcomes | None

    @property
    def is_keyed(self) -> bool:
        return self.outcomes is not None and self.outcomes.keys is not None

    def read(self) -> Transactions:
        source, text, given = self.source, self.source.first, self.columns.values()
        tabular = self.layout not in (None, "baskets") or self.separator is not None
        tabular = tabular or self.columns["item"] is not None
        if tabular or not isinstance(text, RawRows):
            return self._from_table(source.table(given, expect_header=tabular))
        if all(option is None for option in given):
            return self._undescribed(text)
        leading = max(column_positions(given), default=0)
        if 0 < leading <= _MOST_LEADING_COLUMNS and basket_layout.is_ragged(
            text, bool(self.layout)
        ):
            return self._from_table(leading_table(source, leading))
        return self._from_table(source.table(given, expect_header=False))

    def _undescribed(self, text: RawRows) -> Transactions:
        """Rows of cells of which no option names a column."""
        start = plan_lines(text, self.source.header).start
        if not text.is_baskets and basket_layout.starts_with_sizes(text.sample[start:]):
            table = leading_table(self.source, 1)
            notice = "Left out the first cell of each line: it is the number of items after it."
            table.notices.append(Notice("basket_sizes", notice))
            return self._from_table(table)
        from_frame = basket_layout.is_saved_frame(text, start)
        if not from_frame and (self.layout or basket_layout.is_basket_lines(text)):
            return self._from_lines(text)
        table = self.source.table(expect_header=False)
        if from_frame:
            return self._from_table(table)
        # Padded baskets are lines too, which may be blank, and need not all be as wide.
        one_title = len(table.columns) > 1 and table.others() == table.columns[:1]
        if one_title or (not table.unnamed and is_padded_baskets(table)):
            return self._from_lines(text)
        return self._from_table(table)

    def _from_table(self, table: TableStream) -> Transactions:
        columns = self.columns | {"weight": self.columns["weight"] or table.defaults.get("weight")}
        layout, roles = assign_roles(table, self.layout, columns, self.separator)
        if self.is_keyed and not roles.id:
            raise self._no_ids()
        if self.blank_lines:
            notice = f"{flag('blank_lines')} does nothing here: {table.name} was read as a table."
            table.notices.append(Notice("unused_option", notice))
        collector, roles = Collector(self.sequences), replace(roles, keep_id=self.is_keyed)
        in_row_order = True
        if layout == "lines":
            in_row_order = read_order_lines(table, roles, collector, columns)
        else:
            read_rows(table, layout, roles, collector)
        origin = Origin(self.source.name, notices=tuple(table.notices))
        attributes = [*roles.attributes, "id"] if self.is_keyed else roles.attributes
        data = collector.finish(origin, layout_words(layout, roles), attributes, in_row_order)
        return replace(data, from_lines=layout == "lines", **special_columns(table, columns, roles))

    def _from_lines(self, text: RawRows) -> Transactions:
        if self.is_keyed:
            raise self._no_ids()
        collector = Collector(self.sequences)
        read_lines(self.source, collector, self.blank_lines)
        wanted = len(self.outcomes.values) if self.outcomes and self.blank_lines is None else 0
        if collector.rows < wanted <= collector.rows + collector.skipped_blanks:
            collector = Collector(self.sequences)
            read_lines(self.source, collector, "basket", wanted)
        marks = {mark: f", split at {name}s" for name, mark in DELIMITERS.items() if text.is_text}
        words = "one basket a line" + marks.get(text.delimiter, "")
        return collector.finish(Origin(self.source.name), words, (), in_row_order=True)

    def _no_ids(self) -> InputError:
        return InputError(
            f"The outcomes are keyed by id, but {self.source.name} was read without ids. Name its "
            f"id column with {flag('id')}, or give one outcome a line."
        )
