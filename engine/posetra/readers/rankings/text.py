"""Rankings written as text: ``a > b = c``, ``a > {b, c}``, and several chains joined by ';'."""

import graphlib
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, excerpt, listing
from posetra.numerics.arrays import offsets_of
from posetra.readers.rankings.form import Found
from posetra.readers.scan import values
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings
from posetra.tables.rankings import check_size, natural_order

Chain: TypeAlias = list[list[str]]
"""Groups of tied labels, best first."""


def read_text(column: pa.Array, declared: Sequence[str] = ()) -> Found:
    """Each distinct cell is parsed once. ``declared`` are the labels that a file's header lists."""
    codes, distinct = values.encode(column)
    cells = distinct.to_pylist()
    rows = np.unique(codes, return_index=True)[1] + 1
    parsed = [_parse(cell or "", row) for cell, row in zip(cells, rows, strict=True)]
    parsed, notices = _settle_runs(parsed, declared)
    found = list({label for chains in parsed for chain in chains for label in _labels(chain)})
    if declared and (unknown := sorted(set(found) - set(declared))):
        raise InputError(
            f"The rankings use {listing(unknown)}, but the declared labels are "
            f"{listing(declared)}. Correct the ranking or the declaration."
        )
    labels = list(dict.fromkeys(declared)) or [found[i] for i in natural_order(found)]
    check_size(0, len(labels))
    for chains, cell, row in zip(parsed, cells, rows, strict=True):
        if _contradicts_itself(chains):
            raise InputError(
                f"Data row {row} has the ranking {excerpt(cell)}, which places a label twice or "
                "in a cycle. Give each label one place."
            )
    return Found(labels, _placings(parsed, labels).take(codes), "ranking text", notices)


def has_cycle(preferences: Iterable[tuple[object, object]]) -> bool:
    """Whether (winner, loser) pairs lead from some label back to itself."""
    sorter: graphlib.TopologicalSorter[object] = graphlib.TopologicalSorter()
    for winner, loser in preferences:
        sorter.add(loser, winner)
    try:
        sorter.prepare()
    except graphlib.CycleError:
        return True
    return False


def _labels(chain: Chain) -> list[str]:
    return [label for group in chain for label in group]


def _contradicts_itself(chains: list[Chain]) -> bool:
    if any(len(set(labels)) < len(labels) for labels in map(_labels, chains)):
        return True
    steps = (product(above, below) for chain in chains for above, below in pairwise(chain))
    return len(chains) > 1 and has_cycle(pair for step in steps for pair in step)


def _placings(parsed: list[list[Chain]], labels: list[str]) -> Placings:
    number = {label: index for index, label in enumerate(labels)}
    entries = [
        (row, which, place, number[label])
        for row, chains in enumerate(parsed)
        for which, chain in enumerate(chains)
        for place, group in enumerate(chain, 1)
        for label in group
    ]
    rows, chain, places, label = np.array(entries, dtype=np.int32).reshape(-1, 4).T
    return Placings(
        len(labels),
        offsets=offsets_of(np.bincount(rows, minlength=len(parsed))),
        label=label,
        place=places.astype(np.float64),
        chain=chain if chain.any() else None,
    )


def _parse(text: str, row: int) -> list[Chain]:
    chains = []
    for part in filter(str.strip, text.split(";")):
        chain = []
        for group in map(str.strip, re.split("[>≻]", part)):
            braced = group.startswith("{") and group.endswith("}")
            tied = group[1:-1].split(",") if braced else re.split("[=~]", group)
            chain.append([label.strip() for label in tied])
        misplaced = len(chain) == 1 and re.search(r"\w\s*<\s*\w", part)
        if misplaced or not all(_labels(chain)):
            raise InputError(
                f"Data row {row} has the ranking {excerpt(text)}, which cannot be read. Write "
                "the best label first, with > between places and = between ties: a>b=c."
            )
        chains.append(chain)
    return chains


def _settle_runs(
    parsed: list[list[Chain]], declared: Sequence[str]
) -> tuple[list[list[Chain]], list[Notice]]:
    """Decide whether a run of letters such as 'abc' is a label, or the tie a = b = c."""
    chains = [_labels(chain) for row in parsed for chain in row]
    runs = sorted({label for chain in chains for label in chain if len(label) > 1})
    if not runs or not _could_be_ties(chains, runs, declared):
        return parsed, []
    run = runs[0]
    # One pair of letters, such as the blood group AB, is a tie only if that completes the rows.
    same_letters = len({frozenset("".join(chain)) for chain in chains}) == 1
    if not (declared or same_letters or len(runs) > 1 or len(run) > 2):
        text = f"Took {excerpt(run)} for one label. If it is a tie, write it {'='.join(run)}."
        return parsed, [Notice("letters_as_label", text)]
    split = [[[list("".join(group)) for group in chain] for chain in row] for row in parsed]
    text = (
        f"Took runs of letters such as {excerpt(run)} for ties. If they are labels, add "
        f"{flag('separator', '>')}."
    )
    return split, [] if declared else [Notice("letters_as_ties", text, Remedy(separator=">"))]


def _could_be_ties(chains: list[list[str]], runs: list[str], declared: Sequence[str]) -> bool:
    """Whether some row shows single letters, and every run could be made of such labels."""
    singles = {label for chain in chains for label in chain if len(label) == 1}.union(declared)
    shown = any(len(chain) > 1 and all(len(label) == 1 for label in chain) for chain in chains)
    if not (shown or declared) or not set(runs).isdisjoint(declared):
        return False

    def is_letters(run: str) -> bool:
        in_order = list(run) == sorted(run) and not singles.isdisjoint(run)
        return run.isalpha() and (set(run) <= singles or in_order)

    joined = ["".join(chain) for chain in chains if len(set(chain)) == len(chain)]
    return all(map(is_letters, runs)) and all(len(set(text)) == len(text) for text in joined)
