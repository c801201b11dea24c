"""PrefLib's files of ballots."""

import re

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, excerpt
from posetra.readers.scan.table_stream import TableStream, memory_table
from posetra.readers.scan.text import File, damaged
from posetra.tables.columns import floats, free_names
from posetra.tables.rankings import check_size

_BALLOT = re.compile(r"([0-9]{1,12})\s*:([0-9,{}\s]*)")
_PLACE = re.compile(r"\{([0-9,\s]*)\}|([0-9]+)")


def preflib_table(file: File) -> TableStream:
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
    stream = memory_table(file.name, table)
    stream.defaults.update(ranks=stream.columns[:-1], weight=stream.columns[-1:])
    return stream
