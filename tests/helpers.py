"""Making small inputs, and reading canonical tables back as plain Python."""

import shlex
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import posetra
from posetra.tables.rankings import pairs

ROOT = Path(__file__).parents[1]
POSETRA = str(Path(sys.executable).with_name("posetra"))
HOSTILE = ["'); DROP TABLE x; --", "<script>alert(1)</script>", "[red]", "$x$", "=1+1", "$\\bad{$"]


def random_baskets(seed, rows=60, items=5, density=0.45):
    rng = np.random.default_rng(seed)
    names = [chr(ord("a") + i) * 2 for i in range(items)]
    return [[name for name in names if rng.random() < density] for _ in range(rows)]


def from_cells(cells):
    """A log in which cell s counts the baskets with the items whose bits are set."""
    size = len(cells).bit_length() - 1
    items = [["abcdef"[j] for j in range(size) if s >> j & 1] for s in range(len(cells))]
    return posetra.read_transactions(pa.table({"items": items, "n": list(cells)}), weight="n")


def baskets_of(log):
    """A log as a Counter of sorted tuples, each followed by its attributes."""
    names, found = log.items["name"].to_pylist(), Counter()
    for batch in log.batches():
        for items, *attributes, count in zip(*batch.to_arrow().to_pydict().values(), strict=True):
            basket = [names[item] for item in items]
            basket = tuple(basket if log.sequences else sorted(basket))
            found[(basket, *attributes) if attributes else basket] += count
    return +found


def notes(data):
    return " ".join(notice.message for notice in data.origin.notices)


def tries(run):
    """The arguments of each command that a run of the command line offers."""
    lines = run.stderr.splitlines()
    return [shlex.split(line)[2:] for line in lines if line.startswith("Try: posetra ")]


def bag(baskets):
    return Counter(tuple(sorted(set(basket))) for basket in baskets)


def preferences_of(rankings):
    """Each row's preferences, as a set of 'a>b'."""
    labels, ends = rankings.labels, list(zip(*pairs(len(rankings.labels)), strict=True))
    return [
        {
            f"{labels[a]}>{labels[b]}" if outcome > 0 else f"{labels[b]}>{labels[a]}"
            for (a, b), outcome in zip(ends, row, strict=True)
            if outcome
        }
        for row in rankings.outcomes
    ]


def by_items(table):
    return {tuple(row["items"]): row for row in table.to_pylist()}


def assert_same(one, other, ignore=("summary",)):
    """Two results have the same tables, up to rounding."""
    assert list(one) == list(other)
    for name in set(one) - set(ignore):
        assert one[name].schema == other[name].schema
        for column in one[name].column_names:
            left, right = one[name][column].to_pylist(), other[name][column].to_pylist()
            floating = pa.types.is_floating(one[name][column].type)
            assert left == (pytest.approx(right, abs=1e-9) if floating else right), (name, column)
