"""From a sample to the frozen plans by which text is scanned. A plan records what it guessed."""

import re
from collections.abc import Sequence

from posetra.errors import counted, excerpt
from posetra.readers.detect import header
from posetra.readers.detect.delimiter import detect_delimiter, usual_delimiter
from posetra.readers.detect.line_formats import with_line_format
from posetra.readers.detect.remarks import REMARK, with_markdown
from posetra.readers.scan.delimited import DELIMITERS, resolve_delimiter
from posetra.readers.scan.raw_rows import RawRows, Row, TextPlan
from posetra.readers.scan.table_stream import column_names
from posetra.readers.scan.text import File
from posetra.readers.scan.text_table import TablePlan
from posetra.remedies import flag
from posetra.tables.origin import Notice


def plan_text(file: File, delimiter: str | None, skip: int) -> TextPlan:
    """How a file divides into cells, below its first ``skip`` lines."""
    start = next(file.chunks(), b"")
    skip += bool(re.match(rb'"?sep=[,;\t|]"?\n', start))
    mark = resolve_delimiter(delimiter) if delimiter else detect_delimiter(file)
    obvious = delimiter or mark == usual_delimiter(file) or (mark, file.suffix) == (" ", "txt")
    guesses = [flag("delimiter", name) for name in DELIMITERS if DELIMITERS[name] == mark]
    plan = TextPlan(mark, skip, guesses=() if obvious else tuple(guesses))
    *_, start = start.split(b"\n", skip)
    return with_markdown(with_line_format(plan, start, file.suffix), start)


def plan_table(
    rows: RawRows, stated: bool | None, wanted: Sequence[str], expected: bool
) -> TablePlan:
    """The columns of a table. ``stated`` is the user's word on whether there is a header."""
    sample = rows.sample or [[""]]
    found = header.header_row(sample, stated, wanted, expected)
    start = header.first_row(sample) if found is None else found
    width = max(*map(header.used_width, sample[start:]), 1)
    notices = _title_notice(sample[:start])
    if found is None:
        width = max(min(width, header.usual_width(sample[start:])[0]), 1)
        names = column_names([""] * width, rows.name)
        guesses = (flag("header", False),) if stated is None and rows.is_text else ()
        return TablePlan(start, tuple(names), guesses=guesses, notices=notices)
    top, start = sample[found][:width], found + 1
    titles: Row = []
    if survey := header.survey_rows(sample[start:]):
        text = "Skipped the two rows below the header, which hold Qualtrics' questions and ids."
        notices = (*notices, Notice("survey_rows", text))
        titles, start = sample[start + survey[0]], start + survey[1] + 1
    elif header.is_units(sample[start:]):
        text = f"Skipped the units below the header: {rows.line(sample[start])}."
        notices, start = (*notices, Notice("units_row", text)), start + 1
    guesses = (f"the header in row {found + 1}",) if found else ()
    return TablePlan(
        start,
        names=tuple(column_names(top, rows.name)),
        header=tuple(top),
        titles=tuple(titles),
        guesses=guesses,
        notices=notices,
    )


def plan_lines(rows: RawRows, stated: bool | None) -> TablePlan:
    """Where the first basket is in a file with one a line: below any title and header."""
    sample = rows.sample
    if stated is False or (rows.is_baskets and not stated):
        return TablePlan(0)
    rectangular = header.usual_width(sample[header.first_row(sample) :])[1] == 1
    if stated and not rectangular:
        start = _below_comments(sample)
        return TablePlan(start + 1, notices=_title_notice(sample[:start]))
    if stated or (rectangular and rows.delimiter != " "):
        found = header.header_row(sample, stated, [], expected=False)
        if found is not None:
            notices = (*_title_notice(sample[:found]), header_notice(sample[found]))
            return TablePlan(
                found + 1, guesses=() if stated else (flag("header", True),), notices=notices
            )
    start = _below_title(sample)
    body = [row for row in sample[start + 1 :] if any(row)]
    if start < len(sample) and header.heads_baskets(sample[start], body):
        notices = (*_title_notice(sample[:start]), header_notice(sample[start]))
        return TablePlan(start + 1, guesses=(flag("header", True),), notices=notices)
    guesses = (f"the first basket in row {start + 1}",) if start else ()
    return TablePlan(start, guesses=guesses, notices=_title_notice(sample[:start]))


def header_notice(row: Row) -> Notice:
    """The notice for a header that was guessed."""
    shown = excerpt(", ".join(filter(None, row)), 40)
    return Notice(
        "guessed_header", f"Took {shown} for a header; {flag('header', False)} would keep it."
    )


def _title_notice(rows: Sequence[Row]) -> tuple[Notice, ...]:
    filled = [" ".join(filter(None, row)) for row in rows if any(row)]
    if not filled:
        return ()
    return (
        Notice("title", f"Skipped {counted(len(filled), 'title line')}: {excerpt(filled[0])}."),
    )


def _below_comments(rows: list[Row]) -> int:
    """The first row that is neither blank nor a comment."""
    return next((i for i, r in enumerate(rows) if any(r) and not REMARK.match(" ".join(r))), 0)


def _below_title(rows: list[Row]) -> int:
    """Without a header, a title is comments, words above numbers, or phrases above the only gap."""
    start = _below_comments(rows)
    if any(map(any, rows[:start])):
        return start
    filled = [index for index, row in enumerate(rows) if any(row)]
    worded = [index for index in filled if not "".join(rows[index]).isdecimal()]
    gaps = [index for index in range(filled[-1] if filled else 0) if not any(rows[index])]
    if worded and worded == filled[: len(worded)] and len(worded) <= min(5, len(filled) / 6):
        return filled[len(worded)]
    if gaps and len(filled) >= 10 and gaps[0] <= 5 and gaps[-1] - gaps[0] < len(gaps):
        later = {cell for row in rows[gaps[-1] :] for cell in row}
        titles = rows[: gaps[0]]
        if titles and all(" " in r[0] and not any(r[1:]) and r[0] not in later for r in titles):
            return gaps[-1] + 1
    return 0
