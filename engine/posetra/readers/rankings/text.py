"""Rankings written as text: ``a > b = c``, ``a > {b, c}``, and several chains joined by ';'."""

import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, excerpt, listing
from posetra.order.arrays import Array
from posetra.readers.scan import values
from posetra.tables.rankings import check_size, natural_order, pairs

Chain: TypeAlias = list[list[str]]
"""Groups of tied labels, best first."""


def read_text(
    column: pa.ChunkedArray, declared: Sequence[str] = ()
) -> tuple[list[str], Array, Array]:
    """The labels, the outcomes, and which labels each row mentions."""
    codes, distinct = values.encode(column)
    cells = distinct.to_pylist()
    rows = np.unique(codes, return_index=True)[1] + 1
    parsed = [_parse(cell or "", row) for cell, row in zip(cells, rows, strict=True)]
    if _runs_are_ties(parsed, declared):
        parsed = [[[list("".join(group)) for group in c] for c in chains] for chains in parsed]
    found = list({label for chains in parsed for c in chains for group in c for label in group})
    if declared and (unknown := sorted(set(found) - set(declared))):
        raise InputError(
            f"The rankings use {listing(unknown)}, but the declared labels are "
            f"{listing(declared)}. Correct the ranking or the declaration."
        )
    labels = list(dict.fromkeys(declared)) or [found[i] for i in natural_order(found)]
    check_size(len(codes), len(labels))
    position = {label: index for index, label in enumerate(labels)}
    first, second = pairs(len(labels))
    outcomes = np.zeros((len(cells), len(first)), dtype=np.int8)
    listed = np.zeros((len(cells), len(labels)), dtype=bool)
    for index, chains in enumerate(parsed):
        beats = np.zeros((len(labels), len(labels)), dtype=bool)
        for chain in chains:
            ranks = np.full(len(labels), np.nan)
            for place, group in enumerate(chain):
                ranks[[position[label] for label in group]] = place
            if np.count_nonzero(~np.isnan(ranks)) < sum(map(len, chain)):
                raise _cycle(cells[index], rows[index])
            beats |= ranks[:, None] < ranks
            listed[index] |= ~np.isnan(ranks)
        if len(chains) > 1 and has_cycle(beats):
            raise _cycle(cells[index], rows[index])
        outcomes[index] = beats[first, second].astype(np.int8) - beats[second, first]
    return labels, outcomes[codes], listed[codes]


def has_cycle(beats: Array) -> Array:
    """Whether each relation ``beats[..., a, b]`` leads from some label back to itself."""
    reach = beats.astype(np.float32)
    for _ in range(beats.shape[-1].bit_length()):
        reach = np.minimum(reach + reach @ reach, 1)
    return np.asarray(np.diagonal(reach, axis1=-2, axis2=-1).any(-1))


def _parse(text: str, row: int) -> list[Chain]:
    chains = []
    for part in filter(str.strip, text.split(";")):
        chain = []
        for group in map(str.strip, re.split("[>≻]", part)):
            braced = group.startswith("{") and group.endswith("}")
            tied = group[1:-1].split(",") if braced else re.split("[=~]", group)
            chain.append([label.strip() for label in tied])
        misplaced = len(chain) == 1 and re.search(r"\w\s*<\s*\w", part)
        if misplaced or not all(label for group in chain for label in group):
            raise InputError(
                f"Data row {row} has the ranking {excerpt(text)}, which cannot be read. Write "
                "the best label first, with > between places and = between ties: a>b=c."
            )
        chains.append(chain)
    return chains


def _runs_are_ties(parsed: list[list[Chain]], declared: Sequence[str]) -> bool:
    """Whether 'abc' means a = b = c: some row shows single letters, and every run could be some."""
    chains = [[label for group in c for label in group] for row in parsed for c in row]
    singles = {label for chain in chains for label in chain if len(label) == 1}.union(declared)
    runs = {label for chain in chains for label in chain if len(label) > 1}
    shown = any(len(chain) > 1 and all(len(label) == 1 for label in chain) for chain in chains)
    if not runs or not (shown or declared) or not runs.isdisjoint(declared):
        return False

    def is_letters(run: str) -> bool:
        in_order = list(run) == sorted(run) and not singles.isdisjoint(run)
        return run.isalpha() and (set(run) <= singles or in_order)

    joined = ["".join(chain) for chain in chains if len(set(chain)) == len(chain)]
    return all(map(is_letters, runs)) and all(len(set(text)) == len(text) for text in joined)


def _cycle(text: str | None, row: int) -> InputError:
    return InputError(
        f"Data row {row} has the ranking {excerpt(text)}, which places a label twice or in a "
        "cycle. Give each label one place."
    )
