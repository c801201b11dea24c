"""Which columns hold the rankings: as the user said, or as a sample plainly shows."""

import re

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, PosetraError, listing
from posetra.readers.detect import header
from posetra.readers.detect.basket_layout import is_basket_lines
from posetra.readers.scan import values
from posetra.readers.scan.grid import Grid
from posetra.readers.scan.sheet import Columns, Sheet
from posetra.readers.scan.sources import Source

_FORMS = {
    ("ranks",): "--ranks 'L*'",
    ("ranking",): "--ranking COLUMN",
    ("label", "score"): "--id COLUMN --label COLUMN --score COLUMN",
    ("winner", "loser"): "--winner COLUMN --loser COLUMN",
}
FORM_OPTIONS = tuple(option for form in _FORMS for option in form)


def find_form(sheet: Sheet, given: dict[str, Columns], taken: list[str]) -> dict[str, list[str]]:
    """The columns of the one form in use, by option. ``taken`` columns have another part."""
    named = {option: given[option] for option in FORM_OPTIONS if given[option] is not None}
    named = named or {o: sheet.defaults[o] for o in FORM_OPTIONS if o in sheet.defaults}
    named = named or _detect(sheet, sheet.others(taken))
    if tuple(named) not in _FORMS:
        problem = f"{', '.join(f'--{o}' for o in named)} is not one whole way to describe rankings"
        raise InputError(
            f"{problem if named else f'It is not clear where {sheet.name} has its rankings'}. "
            f"Its columns are {listing(sheet.columns)}. Give one of:\n"
            f"  a position column for each label    {_FORMS['ranks',]}\n"
            f"  text such as a>b=c                  {_FORMS['ranking',]}\n"
            "  a column for each choice            --ranking first,second,third\n"
            f"  one measurement in each row         {_FORMS['label', 'score']}\n"
            f"  one comparison in each row          {_FORMS['winner', 'loser']}"
        )
    return {
        option: (sheet.find if option.startswith("rank") else sheet.find_one)(
            columns, f"--{option}"
        )
        for option, columns in named.items()
    }


def holds_rankings(source: Source) -> bool:
    """Whether a source that no flag describes is plainly rankings rather than transactions."""
    if source.defaults:
        return "layout" not in source.defaults
    first = source.first
    if isinstance(first, Grid) and (
        is_basket_lines(first) or first.header_row(source.header, [], expected=False) is None
    ):
        return False
    sheet = source.sheet()
    return bool(sheet.defaults or (sheet.named and _detect(sheet, sheet.others())))


def _text_columns(sheet: Sheet, names: list[str]) -> list[str]:
    """The columns in which most cells are ranking text."""

    def is_ranking(name: str) -> bool:
        if not pa.types.is_string(values.plain(sheet.sample[name]).type):
            return False
        cells = values.texts(sheet.sample[name]).drop_null().slice(0, 200).to_pylist()
        return 2 * sum(header.kind_of(cell) == "ranking" for cell in cells) > len(cells)

    return list(filter(is_ranking, names))


def _detect(sheet: Sheet, names: list[str]) -> dict[str, Columns]:
    if len(found := _text_columns(sheet, names)) == 1:
        return {"ranking": found}
    if {"winner", "loser"} <= {name.casefold() for name in names}:
        return {"winner": "winner", "loser": "loser"}
    if found or len(names) < 2:
        return {}
    stem = re.sub(r"\d+$", "", names[-1])
    family = [name for name in names if stem and re.fullmatch(re.escape(stem) + r"\d+", name)]
    for columns in (names, family):
        if len(columns) > 1 and _are_permutations(sheet, columns):
            return {"ranks": columns}
    return {}


def _are_permutations(sheet: Sheet, names: list[str]) -> bool:
    try:
        ranks = np.column_stack([values.numbers(sheet.sample[name], name) for name in names])
    except PosetraError:
        return False
    return bool((np.sort(ranks, axis=1) == np.arange(1, len(names) + 1)).all())
