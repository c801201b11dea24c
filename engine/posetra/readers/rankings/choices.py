"""Rankings as labels in order, best first: text, a column of lists, or a column for each choice."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt, listing
from posetra.numerics.arrays import Offsets, offsets_of, owners
from posetra.readers.rankings.form import Answers, Form, Found, number_labels
from posetra.readers.rankings.text import read_text
from posetra.readers.scan import values
from posetra.readers.scan.delimited import rows_of
from posetra.readers.scan.list_text import are_lists, parse_lists
from posetra.remedies import Remedy, flag
from posetra.tables.columns import ragged, to_numpy
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings

_NO_CHOICE = {"undervote", "overvote", "skipped", "blank", "na", "n/a", "null", "-"}


def _read(answers: Answers) -> Found:
    name, *more = answers.columns["ranking"]
    column = values.plain(answers.table[name])
    if more or values.is_list(column.type):
        if answers.options.separator is not None:
            raise InputError(
                f"{flag('separator')} splits one column of text. Leave it out.",
                Remedy(separator=None),
            )
        if more:
            return _read_choices(*_side_by_side(list(answers.labels("ranking").values())))
    elif answers.options.separator is not None:
        column = pc.split_pattern(values.texts(column), answers.options.separator)
    elif _are_listed(answers.stream.cells(name)):
        column = parse_lists(column, name)
    else:
        _refuse_lists(values.texts(column), name)
        return read_text(column, answers.stream.defaults.get("labels", ()))
    offsets, cells = ragged(column)
    return _read_choices(offsets, answers.stream.blanked(values.texts(cells), name))


def _are_listed(cells: list[str]) -> bool:
    """``{a, b} > {c, d}`` starts and ends as a printed list does, but is ranking text."""
    return are_lists(cells) and not any(re.search(r"\}\s*[>≻]|[>≻]\s*\{", cell) for cell in cells)


def _side_by_side(columns: list[pa.Array]) -> tuple[Offsets, pa.Array]:
    """The cells of several columns row by row, with the rows' boundaries."""
    # R pads short lists with NA. It is a label only if it is some row's first choice.
    if not pc.any(pc.equal(columns[0], "NA")).as_py():
        columns = [pc.if_else(pc.equal(cells, "NA"), None, cells) for cells in columns]
    return ragged(rows_of(columns))


def _refuse_lists(cells: pa.Array, name: str) -> None:
    """Text without any '>' is a list with another separator, if most cells have one."""
    if pc.any(pc.match_substring_regex(cells, "[>≻]")).as_py():
        return
    for mark in ";,|":
        marked = cells.filter(pc.match_substring(cells, mark))
        if 2 * len(marked) > len(cells) - cells.null_count:
            raise InputError(
                f"Column {excerpt(name)} has cells such as {excerpt(marked[0])}. If they list "
                f"labels, best first, add {flag('separator')} '{mark}'. If each is one label, "
                f"give {flag('separator', '>')} instead.",
                Remedy(separator=mark),
                Remedy(separator=">"),
            )


def _read_choices(offsets: Offsets, cells: pa.Array) -> Found:
    """Empty cells are skipped, and a label that is chosen again keeps its first place."""
    rows = len(offsets) - 1
    row = owners(np.diff(offsets))[to_numpy(pc.is_valid(cells))]
    labels, numbers = number_labels({"choices": cells.drop_null()})
    label = numbers.ravel()
    first = np.zeros(len(label), dtype=bool)
    first[np.unique(row.astype(np.int64) * len(labels) + label, return_index=True)[1]] = True
    offsets = offsets_of(np.bincount(row[first], minlength=rows))
    place = np.arange(1.0, first.sum() + 1) - offsets[row[first]]

    notices = []
    if len(repeating := np.unique(row[~first])):
        text = (
            f"A label is chosen twice in {counted(len(repeating), 'row')}, from data row "
            f"{repeating[0] + 1} on. It keeps its first place."
        )
        notices.append(Notice("repeated_choice", text))
    if blanks := [name for name in labels if name.lower() in _NO_CHOICE]:
        text = (
            f"Took {listing(blanks)} for a label. If it means that nothing was chosen, add "
            f"{flag('na_values')} {','.join(blanks)}."
        )
        notices.append(Notice("blank_label", text, Remedy(na_values=",".join(blanks))))
    if "".join(labels).isdecimal():
        text = (
            f"Took the numbers for labels, best first. If they are positions, use {flag('ranks')}."
        )
        notices.append(Notice("numeric_choices", text))
    placings = Placings(len(labels), offsets, label[first], place)
    return Found(labels, placings, "lists of choices", notices)


CHOICES = Form("text such as a>b=c, or the choices", {"ranking": "COLUMNS"}, _read)
