"""Choosing one of a result's pictures, and saving it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from posetra import files
from posetra.errors import InputError, check_choice, check_whole
from posetra.present.charts.chart import Choice
from posetra.present.pictures.catalogue import pictures_of
from posetra.present.pictures.style import encoded
from posetra.remedies import flag
from posetra.runtime import advise
from posetra.tables.result import ResultTables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 500
_DRAWN_WHOLE = (
    "averages",
    "backtest",
    "calibration",
    "curves",
    "ladder",
    "pair",
    "ranks",
    "shortlists",
)


def draw(
    result: ResultTables,
    kind: str | None,
    query: object,
    pair: tuple[str, str] | None,
    top: int | None,
) -> "Figure":
    """One of a result's pictures. By default its first, or the pair's if one is chosen."""
    if not (pictures := pictures_of(result)):
        raise InputError(
            "A model has no picture of its own. Predict with it, and plot that run."
            if result.kind == "fit"
            else f"A run of {result.kind} has no picture. Write its report instead."
        )
    if (query is not None or pair is not None) and "pair" not in pictures:
        raise InputError(
            f"{flag('query')} and {flag('pair')} choose among predictions. Leave them out here."
        )
    kind = kind or ("pair" if pair else next(iter(pictures)))
    check_choice("kind", kind, pictures)
    check_whole("top", top, 1, _MOST_ROWS)
    if pair is not None and kind != "pair":
        advise(f"Only {flag('kind', 'pair')} uses {flag('pair')}.")
    if top is not None and kind in _DRAWN_WHOLE:
        advise(f"The picture '{kind}' is always drawn whole, whatever {flag('top')} says.")
    return pictures[kind](result, Choice(query, pair, top))


def save(figure: "Figure", out: str | os.PathLike[str], inputs: Iterable[str]) -> None:
    """Write a picture atomically, in the format of its extension."""
    path = files.check_output(out, (".png", ".svg", ".pdf"), inputs)
    content = encoded(figure, Path(out).suffix.lower()[1:])
    with files.replacing(path) as file:
        file.write(content)
