"""A profile's facts, against their definitions."""

import itertools
import random

import pyarrow as pa
import pytest

from posetra.tables.profile import Profile


@pytest.mark.parametrize("key", [("a",), ("a", "b")])
@pytest.mark.parametrize("seed", range(3))
def test_the_facts_about_a_key_are_the_literal_ones(seed, key):
    rng = random.Random(seed)
    rows = [
        {
            name: rng.choice([None, *"uvwxyz"[:values]])
            for name, values in zip("abc", (6, 3, 2), strict=True)
        }
        for _ in range(25)
    ]
    profile = Profile(pa.Table.from_pylist(rows))
    keys = [found for row in rows if any(found := tuple(row[name] for name in key))]
    pairs = list(itertools.combinations(keys, 2))
    repeated = [
        {row["c"] for row in rows if tuple(row[name] for name in key) == value} - {None}
        for value in set(keys)
        if keys.count(value) > 1
    ]
    constant = [len(values) == 1 for values in repeated if values]
    assert (profile.distinct(*key), profile.missing(*key)) == (len(set(keys)), 25 - len(keys))
    assert profile.chance(*key) == pytest.approx(sum(a == b for a, b in pairs) / len(pairs))
    adjacent = sum(a == b for a, b in itertools.pairwise(keys))
    assert profile.together(*key) == adjacent / (len(keys) - len(set(keys)))
    assert profile.agreement(key)["c"] == pytest.approx(sum(constant) / len(constant))


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("empty", [None, "NA"]),
        ("flag", ["yes", "No"]),
        ("whole", ["12583.0", "7", "20250301"]),
        ("decimal", ["$2.50", "3", "1,5"]),
        ("decimal", ["-0.35", "1.23", "-12.5"]),
        ("date", ["12/1/2010 8:45", "1/31/2011 10:00"]),
        ("clock", ["09:58:11", "9:05"]),
        ("text", ["SO-2001", "2025-0001", "85123A"]),
    ],
)
def test_kinds(kind, cells):
    assert Profile(pa.table({"a": cells})).kind("a") == kind
