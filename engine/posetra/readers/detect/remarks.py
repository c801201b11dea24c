"""Lines among the data that are no data: remarks, a repeated header, and the marks of Markdown."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from posetra.readers.detect.header import usual_width
from posetra.readers.scan import delimited, values
from posetra.readers.scan.raw_rows import RawRows, Row, TextPlan
from posetra.tables.origin import Notice

REMARK = re.compile(r"# +[^\W\d]")
"""'# Exported today' is one. '#2 pencil' and '# 2 pencil' are items."""

_FENCE = rb"^(?:```|~~~)[\w -]*\n"
_RULE = rb"^(?=.*[|+])(?=.*(?:--|:-|-:)|\|-\|)[ |:+-]+\n"
"""'|---|:-:|' and '---+---' are rules. '- | -' is a row whose cells are dashes."""
_ROW_COUNT = rb"^\(\d+ rows?\)\n"
_OUTER_BARS = rb"^ *\||\| *$"


def with_markdown(plan: TextPlan, start: bytes) -> TextPlan:
    """The plan, with what to remove if the file starts as Markdown or a database's shell prints.

    That is a code fence, or a rule such as ``|---|---|`` below the header of a table of bars.
    """
    top = b"\n".join(start[:65536].split(b"\n")[:12]) + b"\n"
    patterns = []
    # A fence below a quote may lie within a cell.
    if re.search(_FENCE, top.partition(b'"')[0], re.MULTILINE):
        patterns.append(_FENCE)
    if plan.delimiter == "|" and (rule := re.search(_RULE, top, re.MULTILINE)):
        patterns += [_RULE, _ROW_COUNT]
        patterns += [_OUTER_BARS] if rule[0].lstrip().startswith((b"|", b"+")) else []
    return replace(plan, not_data=b"|".join(filter(None, [*patterns, plan.not_data])))


def without_remarks(rows: RawRows, note: Callable[[Notice], None]) -> RawRows:
    """The rows without the remarks below the first of them. Those above it are its title."""
    table_width = cache(lambda: _table_width(rows))

    def is_remark(row: Row) -> bool:
        return bool(REMARK.match(rows.delimiter.join(row)))

    def chunks() -> Iterator[bytes]:
        in_title = True

        def is_dropped(row: Row) -> bool:
            nonlocal in_title
            in_title = in_title and (is_remark(row) or not any(row))
            fills_the_table = len(row) == table_width() and any(row[1:])
            if in_title or not is_remark(row) or fills_the_table:
                return False
            note(Notice("remarks", f"Skipped the remarks, such as {rows.line(row)}."))
            return True

        for chunk in rows.chunks():
            if b"#" in chunk and b"# " in chunk and _has_line(chunk, '"?# +[^0-9 ]'):
                yield delimited.without_rows(chunk, rows.delimiter, is_dropped)
            else:
                in_title = False
                yield chunk

    return replace(rows, chunks=chunks)


def without_copies(rows: RawRows, header_at: int, note: Callable[[Notice], None]) -> RawRows:
    """The rows without the later copies of their header, as files that were joined have them."""
    header = rows.sample[header_at]
    # Quotes, spaces and accents may differ, so its first letters and digits pick out the chunks.
    words = re.findall("[0-9A-Za-z]+", " ".join(header))[:8]
    like_header = "".join(f"[^0-9A-Za-z\\n]*{word}" for word in words)

    def is_copy(row: Row) -> bool:
        if found := values.trimmed(row) == header:
            note(Notice("repeated_header", f"Skipped the copies of the header {rows.line(row)}."))
        return found

    def chunks() -> Iterator[bytes]:
        yield delimited.as_text(rows.sample[: header_at + 1], rows.delimiter)
        for chunk in rows.after(header_at + 1):
            has_copy = _has_line(chunk, like_header)
            yield delimited.without_rows(chunk, rows.delimiter, is_copy) if has_copy else chunk

    return replace(rows, chunks=chunks)


def _has_line(chunk: bytes, start: str) -> bool:
    """Whether any line starts with this pattern. Arrow searches several times faster than re."""
    return bool(pc.match_substring_regex(pa.scalar(chunk), f"(?m)^{start}").as_py())


def _table_width(rows: RawRows) -> int | None:
    """The number of columns, if the rows that are no remarks make a table."""
    data = [row for row in rows.sample if not REMARK.match(rows.delimiter.join(row))]
    width, share = usual_width(data)
    return width if share >= 0.9 else None
