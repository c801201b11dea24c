"""The data sets that ship with Posetra, as ``example:NAME``. Their cards are in ``datasets/``."""

from importlib import resources
from pathlib import Path
from typing import NamedTuple

from posetra.errors import InputError, excerpt
from posetra.readers.scan.text import File


class Example(NamedTuple):
    """A file, and the options that read it."""

    file: str
    options: dict[str, str]


EXAMPLES = {
    "two-items": Example("two_items.dat", {}),
    "ten-baskets": Example("ten_baskets.dat", {}),
    "titanic": Example(
        "titanic.csv", {"layout": "categorical", "weight": "people", "noun": "passenger"}
    ),
    "three-labels": Example("three_labels.csv", {"ranking": "ranking", "weight": "voters"}),
    "wine": Example("wine.csv", {"ranks": "cultivar_*"}),
}


def example_file(name: str) -> File:
    """An example's file."""
    if name not in EXAMPLES:
        raise InputError(
            f"There is no example {excerpt(name)}. Choose one of: {', '.join(EXAMPLES)}."
        )
    path = resources.files("posetra._datasets").joinpath(EXAMPLES[name].file)
    return File(f"example:{EXAMPLES[name].file}", Path(str(path)))
