"""The two file formats made for rankings: WEKA-LR's xarff, and PrefLib's ballots."""

import re

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, excerpt
from posetra.readers.scan.table_stream import TableStream, memory_table
from posetra.readers.scan.text import File, damaged
from posetra.tables.columns import floats, free_names
from posetra.tables.rankings import check_size

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"\s*({_QUOTED}|[^,]*)\s*,")
_BALLOT = re.compile(r"([0-9]{1,12})\s*:([0-9,{}\s]*)")
_PLACE = re.compile(r"\{([0-9,\s]*)\}|([0-9]+)")


def xarff(file: File) -> TableStream:
    """A table whose RANKING attribute is ranking text. '?' is missing."""
    lines = [line.strip() for line in file.lines()]
    lines = [line for line in lines if line and not line.startswith("%")]
    end = next((i for i, line in enumerate(lines) if line.lower().startswith("@data")), None)
    if end is None:
        raise damaged(file.name, "it has no @data line")
    attributes = [match for line in lines[:end] if (match := _ATTRIBUTE.fullmatch(line))]
    names = [_unquote(match[1]) or "" for match in attributes]
    rows = [_cells(line) for line in lines[end + 1 :]]
    if not rows or not names:
        raise damaged(file.name, "it has no attributes or no rows")
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise damaged(file.name, f"data row {number} has {len(row)} of {len(names)} values")
    table = pa.table([pa.array(column, pa.string()) for column in zip(*rows, strict=True)], names)
    sheet = memory_table(file.name, table)
    sheet.defaults["nominal"] = []
    for name, match in zip(sheet.columns, attributes, strict=True):
        if match[2].lower().startswith("ranking"):
            sheet.defaults["ranking"] = [name]
            sheet.defaults["labels"] = list(filter(None, _cells(match[2][7:].strip("{} \t"))))
        elif match[2].startswith("{"):
            sheet.defaults["nominal"].append(name)
    return sheet


def _cells(line: str) -> list[str | None]:
    return [_unquote(cell.strip()) for cell in _CELL.findall(line + ",")]


def _unquote(cell: str) -> str | None:
    if re.fullmatch(_QUOTED, cell):
        return re.sub(r"\\(.)", r"\1", cell[1:-1])
    return None if cell == "?" else cell


def preflib(file: File) -> TableStream:
    """Ballots as position columns, one for each alternative, beside their numbers of voters."""
    lines = [" ".join(line.split()) for line in file.lines() if line.strip()]
    head = "\n".join(line for line in lines if line.startswith("#"))
    found = re.findall(r"(?im)^#\s*ALTERNATIVE NAME ([0-9]{1,9}) *:(.*)$", head)
    names = {int(number): name.strip() or number for number, name in found}
    ballots = [line for line in lines if not line.startswith("#")]
    if not names or not ballots:
        raise damaged(file.name, "it has no ALTERNATIVE NAME lines or no ballots")
    check_size(0, len(names))
    column = {number: position for position, number in enumerate(names)}
    ranks, voters = np.full((len(ballots), len(names)), np.nan), []
    for row, line in enumerate(ballots):
        match = _BALLOT.fullmatch(line)
        if not match or _PLACE.sub("", match[2]).strip(", \t"):
            raise damaged(file.name, f"{excerpt(line)} is not a ballot such as '12: 3,{{1,2}}'")
        voters.append(int(match[1]))
        for place, (tied, single) in enumerate(_PLACE.findall(match[2]), 1):
            for number in (int(digits[:18]) for digits in re.findall("[0-9]+", tied or single)):
                if number not in column or not np.isnan(ranks[row, column[number]]):
                    raise InputError(
                        f"The ballot {excerpt(line)} of {file.name} has alternative {number} "
                        "twice, or the header does not name it. Correct that line."
                    )
                ranks[row, column[number]] = place
    stated = re.search(r"(?im)^#\s*NUMBER VOTERS *: *([0-9]{1,18})", head)
    if stated and int(stated[1]) != sum(voters):
        raise damaged(file.name, f"it states {stated[1]} voters and holds {sum(voters)}")
    *labels, weight = free_names([*names.values(), "voters"])
    table = pa.table([*map(floats, ranks.T), pa.array(voters)], [*labels, weight])
    sheet = memory_table(file.name, table)
    sheet.defaults.update(ranks=sheet.columns[:-1], weight=sheet.columns[-1:])
    return sheet
