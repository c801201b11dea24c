"""What a report prints in place of plain rows: ditto marks, ids on first lines only, and totals."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted, excerpt, listing
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice

_DITTO = ('"', "''", "〃", "”", "„", "″", '-"-', "同上")
_DITTO_WORDS = ("ditto", "Ditto", "dito", "dto.", "do.")
_MOST_COLUMNS = 300
_SUM = (
    r"(?:(?:grand|sub) ?-?)?totals?|totale|totaal|sum|(?:gesamt|zwischen)?(?:summe|ergebnis)|gesamt"
    r"|итого|合計|合计"
)
_TOTAL = re.compile(rf"(?i)\W*(?:{_SUM})\W*")
_SUBTOTAL = rf"(?i)^\W*(?:{_SUM})(?:[\s:]|$)|\s(?:{_SUM})\W*$"
"""As a spreadsheet labels them: '1001 Total', or 'Total for 1001'."""


def with_dittos_filled(table: TableStream) -> TableStream:
    """The table with the value above in place of each ditto mark, if its first rows have any."""
    if len(table.columns) > _MOST_COLUMNS:
        return table
    worded = [name for name in table.columns if _is_text(table.sample[name])]
    marks = {name: pa.array(own) for name in worded if (own := _dittos_in(table.sample[name]))}
    if not marks:
        return table
    text = f"Read the ditto marks in {listing(marks)} as the value above."
    table.notices.append(Notice("ditto_marks", text))
    return _carried_down(table, marks)


def _dittos_in(column: pa.ChunkedArray) -> tuple[str, ...]:
    """The marks that stand for the value above, unlike " for inches or a product called Ditto."""
    marked = to_numpy(pc.is_in(column, pa.array(_DITTO + _DITTO_WORDS)))
    if not marked.any() or marked[0]:  # The first row has nothing to repeat.
        return ()
    repeats = to_numpy(pc.equal(column[1:], column[:-1]).fill_null(False))
    is_habit = marked.sum() > (repeats & ~marked[1:]).sum()
    if is_habit and marked.mean() >= 0.25:
        return _DITTO + _DITTO_WORDS
    # Where repeats are mostly spelled out, marks must stand here and there among many values.
    scattered = (marked[1:] & ~marked[:-1]).sum() > 1 and len(column.unique()) > 10
    has_signs = pc.any(pc.is_in(column, pa.array(_DITTO))).as_py()
    return _DITTO if has_signs and (is_habit or scattered) else ()


def with_ids_filled(table: TableStream, ids: Sequence[str]) -> TableStream:
    """The table with each empty id taken from the line above."""
    text = f"Carried each {listing(ids)} down to the lines below it, where that is empty."
    table.notices.append(Notice("ids_carried_down", text))
    return _carried_down(table, dict.fromkeys(ids, pa.nulls(1, pa.string())))


def _carried_down(table: TableStream, marks: Mapping[str, pa.Array]) -> TableStream:
    """The table in which these columns are text, with the value above in place of their marks."""

    def filled(batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
        above = dict.fromkeys(marks, pa.nulls(1, pa.string()))
        for rows in batches:
            for name in above.keys() & rows.column_names:
                cells = pa.concat_arrays([above[name], values.texts(rows[name])])
                own = np.where(to_numpy(pc.is_in(cells, marks[name])), 0, np.arange(len(cells)))
                cells = cells.take(np.maximum.accumulate(own))
                rows = rows.set_column(rows.column_names.index(name), name, cells[1:])
                above[name] = cells[-1:]
            yield rows

    sample = next(filled([table.sample]))
    return replace(table, sample=sample, read=lambda columns: filled(table.read(columns)))


def without_totals(table: TableStream, ids: Sequence[str], item: str | None) -> TableStream:
    """The table without a last row that has a word such as 'Total' for its id or its ``item``.

    Among order lines, a row with no ``item`` and an id such as '1001 Total' is a total anywhere.
    """
    ids = [name for name in ids if _is_text(table.sample[name])]
    if not ids:
        return table

    def read(columns: list[str]) -> Iterator[pa.Table]:
        batches = filter(len, table.read(list(dict.fromkeys([*columns, *ids]))))
        count, example = 0, ""
        for rows, following in itertools.pairwise(itertools.chain(batches, [None])):
            assert rows is not None
            labels = _subtotals(rows, ids, item) if item else {}
            if following is None and (label := _last_total(table.sample, rows, ids, item)):
                labels[len(rows) - 1] = label
            if labels:
                count, example = count + len(labels), labels[max(labels)]
                rows = rows.take(np.delete(np.arange(len(rows)), list(labels)))
            yield rows.select(columns)
        if count:
            # The scan's own notice says that the last row was read as data.
            table.notices[:] = [notice for notice in table.notices if notice.code != "total_row"]
            text = f"Left out {counted(count, 'row')} of totals, such as {excerpt(example)}."
            table.notices.append(Notice("total_row", text))

    return replace(table, read=read)


def _is_text(column: pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), pa.large_string())


def _subtotals(rows: pa.Table, ids: list[str], item: str) -> dict[int, str]:
    """The label of each row that has no item and sums others up, by the row's position."""
    cells = rows[item]
    empty = pc.equal(cells, "") if _is_text(cells) else cells.is_null()
    if not pc.any(empty := empty.fill_null(True)).as_py():
        return {}
    without_item = np.flatnonzero(to_numpy(empty))
    found: dict[int, str] = {}
    for name in ids:
        labels = values.texts(rows[name].take(without_item))
        sums = to_numpy(pc.match_substring_regex(labels, _SUBTOTAL).fill_null(False))
        found.update(zip(without_item[sums].tolist(), labels.filter(sums).to_pylist(), strict=True))
    return found


def _last_total(sample: pa.Table, rows: pa.Table, ids: list[str], item: str | None) -> str | None:
    """The word for a total in the last of these rows.

    Among order lines, 'Total' is a name if other lines have it too, or if it is an order's item.
    """
    last = {name: values.text_of(rows[name][-1].as_py()) or "" for name in ids}
    if item and not any(last.values()):
        last = {item: values.text_of(rows[item][-1].as_py()) or ""}
    for name, label in last.items():
        if _TOTAL.fullmatch(label):
            same = (pc.equal(values.texts(own[name]), label).true_count for own in (sample, rows))
            return None if item and max(same) > 1 else label
    return None
