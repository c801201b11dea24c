"""The formats with one basket a line that hold more than items: SPMF's and Orange's."""

import re
from dataclasses import replace

from posetra.readers.scan.raw_rows import TextPlan
from posetra.tables.origin import Notice

_REMARKS = rb"^[@#%].*\n"
_SEQUENCE = re.compile(r"(<\d+> )?\d[\d <>-]* -1 -2")
_UTILITIES = re.compile(r"([\d ]+):-?[\d.]+:([\d. -]+)(:\d+)?")
_QUANTITY = re.compile(r"(.+?) *= *[\d.]+")


def with_line_format(plan: TextPlan, start: bytes, suffix: str) -> TextPlan:
    """The plan, with what to remove if the start of the file shows one of these formats."""
    declared = bool(re.search(rb"(?m)^@(ITEM=|CONVERTED_FROM)", start[:4096]))
    has_remarks = any(
        start.startswith(mark) or b"\n" + mark in start for mark in (b"#", b"%", b"@")
    )
    body = re.sub(b"(?m)" + _REMARKS, b"", start) if has_remarks else start
    head = body[:65536].decode(errors="ignore").split("\n", 200)[:-1]
    lines = list(filter(None, map(str.strip, head)))
    if not lines:
        return replace(plan, not_data=_REMARKS, is_baskets=True) if declared else plan
    if all(map(_SEQUENCE.fullmatch, lines)):
        pattern = _REMARKS + rb"| -[12]\b|<\d+>"
        text = "Took -1 and -2 for SPMF's marks, and read the items of each sequence as one basket."
    elif _has_utilities(lines):
        pattern = _REMARKS + b"|:.*"
        text = "Read the items before each colon, and left out SPMF's utilities after it."
    elif plan.delimiter == "," and (suffix == "basket" or _has_quantities(lines)):
        pattern = rb"(?<![^,\n])[^,\n]*= *0[.0]* *(?=,|$)|= *[\d.]+ *(?=,|$)"
        text = "Read 'item=2' as the item, as Orange does: any quantity above 0 counts once."
    elif declared:
        return replace(plan, not_data=_REMARKS, is_baskets=True)
    elif has_remarks and _are_ragged_numbers(lines):
        pattern = _REMARKS + rb"\n*"  # A blank line below a remark is no empty basket.
        text = "Skipped the lines that start with #, % or @, as SPMF does."
    else:
        return plan
    return replace(plan, not_data=pattern, is_baskets=True, notices=(Notice("line_format", text),))


def _has_utilities(lines: list[str]) -> bool:
    """Whether lines are like '1 2:14:6 8': items, their total utility, and a utility for each."""
    matches = [match for line in lines if (match := _UTILITIES.fullmatch(line))]
    sizes = {(len(match[1].split()), len(match[2].split())) for match in matches}
    paired = all(items == utilities for items, utilities in sizes)
    return len(matches) == len(lines) and paired and sizes != {(1, 1)}


def _has_quantities(lines: list[str]) -> bool:
    """Whether most of the names that have '=2' after them also stand alone."""
    cells = {cell.strip() for line in lines for cell in line.split(",")}
    names = {match[1] for cell in cells if (match := _QUANTITY.fullmatch(cell))}
    ragged = len({line.count(",") for line in lines}) > 1
    return ragged and 2 * len(names & cells) > len(names)


def _are_ragged_numbers(lines: list[str]) -> bool:
    numbers = all(re.fullmatch(r"[\d ]+", line) for line in lines)
    return numbers and len({len(line.split()) for line in lines}) > 1
