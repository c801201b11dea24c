"""Rankings that a sample shows beyond doubt: text such as a>b, winners and losers, or positions."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from posetra.errors import PosetraError
from posetra.readers.detect import header
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream


def plain_rankings(stream: TableStream, names: list[str]) -> dict[str, list[str]]:
    """Their columns among these, by option. Empty if there are none."""
    texts = [name for name in names if _is_ranking_text(stream, name)]
    if len(texts) == 1:
        return {"ranking": texts}
    ends = {name.casefold(): [name] for name in names if name.casefold() in ("winner", "loser")}
    if len(ends) == 2:
        return ends
    if texts or len(names) < 2:
        return {}
    stem = re.sub(r"\d+$", "", names[-1])
    family = [name for name in names if stem and re.fullmatch(re.escape(stem) + r"\d+", name)]
    for columns in (names, family):
        if len(columns) > 1 and _are_permutations(stream, columns):
            return {"ranks": columns}
    return {}


def _is_ranking_text(stream: TableStream, name: str) -> bool:
    if pa.types.is_nested(stream.sample[name].type):
        return False
    cells = [cell for cell in stream.cells(name) if cell][:200]
    marked = [cell for cell in cells if ">" in cell or "≻" in cell]
    return 2 * sum(header.kind_of(cell) == "ranking" for cell in marked) > len(cells)


def place_columns(stream: TableStream, among: Sequence[str]) -> list[str]:
    """Those of these columns in which most rows count 1, 2, 3, beside any gaps and zeros."""
    names = [name for name in among if values.is_numeric(stream.sample[name])]
    names = [name for name in names if any(stream.cells(name))]
    unranked, counts = {"0", *values.MISSING}, [str(at + 1) for at in range(len(names))]
    cells = {name: [c.lower().removesuffix(".0") for c in stream.cells(name)] for name in names}
    small = [name for name in names if set(cells[name]) <= {*counts, *unranked}]
    rows = zip(*(cells[name] for name in small), strict=True)
    places = [sorted((cell for cell in row if cell not in unranked), key=int) for row in rows]
    counting = [len(own) > 1 and own == counts[: len(own)] for own in places]
    return small if sum(counting) > 0.8 * len(counting) else []


def _are_permutations(stream: TableStream, names: list[str]) -> bool:
    try:
        # Most wide tables repeat a value in their first row, and need no closer look.
        if len({tuple(stream.cells(name)[:1]) for name in names}) < len(names):
            return False
        ranks = np.column_stack([values.numbers(stream.sample[name], name) for name in names])
    except PosetraError:
        return False
    return bool((np.sort(ranks, axis=1) == np.arange(1, len(names) + 1)).all())
