"""One independently computed figure for each method whose full reference needs the public data."""

import numpy as np
import pytest

import posetra
from helpers import by_items, from_cells
from posetra.numerics import intervals


def test_a_nodes_score():
    nodes = by_items(posetra.decompose("example:two-items", min_support=0.1)["nodes"])
    assert nodes["A", "B"]["theta"] == pytest.approx(np.log(1 / 6))
    assert nodes["A", "B"]["kl"] == pytest.approx(0.08630462174)


def test_a_mixed_distribution():
    diamond = posetra.Poset("0ab1", [("0", "a"), ("0", "b"), ("a", "1"), ("b", "1")])
    mixed = diamond.mixed([0.1, 0.4, 0.2, 0.3], [0.01, 0.1, 0.8, 0.09], ["a", "b"])
    assert mixed == pytest.approx([1 / 130, 1 / 13, 8 / 13, 0.3])


def test_a_three_way_interaction():
    found = posetra.interactions(from_cells([50, 200, 200, 50, 200, 50, 50, 200]), adjust="none")
    triple = by_items(found["interactions"])["a", "b", "c"]
    assert (triple["g"], triple["log10_p"]) == pytest.approx((385.489514, -84.0157114))


def test_a_beta_cut():
    cut = intervals.beta_cut(np.array([3]), np.array([10]), 0.5)
    assert np.ravel(cut) == pytest.approx([0.1523453094, 0.4830801488])
