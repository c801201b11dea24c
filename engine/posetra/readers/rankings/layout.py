"""The registry of layouts, and which one a table has: as the user said, or as a sample shows."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, PosetraError, listing
from posetra.readers.detect import header
from posetra.readers.detect.basket_layout import is_basket_lines
from posetra.readers.rankings import choices, measurements, pairs, positions, sides
from posetra.readers.rankings.form import Form
from posetra.readers.scan import values
from posetra.readers.scan.raw_rows import RawRows
from posetra.readers.scan.table_stream import Columns, TableStream
from posetra.readers.source import Source
from posetra.remedies import flag
from posetra.tables.rankings import natural_order

FORMS = (
    positions.POSITIONS,
    positions.SCORES,
    choices.CHOICES,
    measurements.MEASUREMENTS,
    pairs.PAIRS,
    sides.OUTCOMES,
    sides.SIDE_SCORES,
    sides.BEST,
    sides.WORST,
)

_TAKE_SEVERAL = ("ranks", "ranking", "scores", "sides", "label")
_CHOICE = re.compile(r"(choice|pref|preference|pick|rank|place)[\W_]*1$|first|1st", re.IGNORECASE)


def find_form(
    stream: TableStream, given: Mapping[str, Columns], taken: list[str]
) -> tuple[Form, dict[str, list[str]]]:
    """The one layout in use, and its columns by option. ``taken`` columns have another part."""
    named: dict[str, Columns] = {o: columns for o, columns in given.items() if columns is not None}
    named = named or {o: stream.defaults[o] for o in given if o in stream.defaults}
    if not named:
        named = _detect(stream, stream.others(taken))
        names = stream.find(named.get("ranks"), flag("ranks"))
        if names and _CHOICE.match(names[0]):
            raise InputError(
                f"The columns {listing(names)} could hold positions or choices. If each column is "
                f"a label, give {flag('ranks')} '{','.join(names)}'. If the first one holds the "
                f"best label's number, give {flag('ranking')} '{','.join(names)}'."
            )
    for form in FORMS:
        if set(form.needs) <= set(named) <= {*form.needs, *form.allows}:
            return form, {option: _columns(stream, option, named[option]) for option in named}
    problem = f"It is not clear where {stream.name} has its rankings"
    if named:
        problem = f"{', '.join(flag(o) for o in named)} is not one whole way to describe rankings"
    forms = "\n".join(f"  {form.summary:<36}{form.example}" for form in FORMS)
    raise InputError(f"{problem}. Its columns are {listing(stream.columns)}. Give one of:\n{forms}")


def _columns(stream: TableStream, option: str, wanted: Columns) -> list[str]:
    find = stream.find if option in _TAKE_SEVERAL else stream.find_one
    if not (found := find(wanted, flag(option))):
        raise InputError(f"{flag(option)} names no column. Choose from {listing(stream.columns)}.")
    # A glob gives the file's order, in which rank10 may come before rank2.
    numbered = len({re.sub(r"[0-9]+", "", name) for name in found}) == 1
    if option == "ranking" and numbered and "*" in str(wanted):
        return [found[position] for position in natural_order(found)]
    return found


def holds_rankings(source: Source) -> bool:
    """Whether a source that no flag describes is plainly rankings rather than transactions."""
    if source.defaults:
        return "layout" not in source.defaults
    first = source.first
    if isinstance(first, RawRows) and (
        is_basket_lines(first) or header.header_row(first.sample, source.header) is None
    ):
        return False
    stream = source.table()
    declared = stream.defaults.keys() & {"ranks", "ranking"}
    return bool(declared or (stream.named and _detect(stream, stream.others())))


def _detect(stream: TableStream, names: list[str]) -> dict[str, Columns]:
    texts = [name for name in names if _is_ranking_text(stream, name)]
    if len(texts) == 1:
        return {"ranking": texts}
    if {"winner", "loser"} <= {name.casefold() for name in names}:
        return {"winner": "winner", "loser": "loser"}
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


def _are_permutations(stream: TableStream, names: list[str]) -> bool:
    try:
        # Most wide tables repeat a value in their first row, and need no closer look.
        if len({tuple(stream.cells(name)[:1]) for name in names}) < len(names):
            return False
        ranks = np.column_stack([values.numbers(stream.sample[name], name) for name in names])
    except PosetraError:
        return False
    return bool((np.sort(ranks, axis=1) == np.arange(1, len(names) + 1)).all())
