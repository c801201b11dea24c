import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import posetra
from posetra.present.charts import networks
from posetra.present.charts.axis import Axis
from posetra.present.charts.chart import Look
from posetra.present.pictures.hasse import Layout
from samples import NAMES, sample

PICTURES = {
    "predict": ["order", "pair", "places"],
    "consensus": ["order"],
    "evaluate": ["curves", "statements"],
    "compare": ["ranks", "averages"],
    "decompose": ["poset", "scores"],
    "interactions": ["intervals", "network"],
    "explain": ["cells"],
    "contrast": ["patterns"],
    "suggest": ["backtest", "calibration"],
    "variables": ["network", "strengths"],
    "means": ["leaderboard", "overview"],
}
WITHOUT_NAMES = ("evaluate", "compare", "suggest", "variables", "means")


@pytest.mark.parametrize(("kind", "picture"), [(k, p) for k in PICTURES for p in PICTURES[k]])
def test_each_picture_has_a_legend_and_keeps_text_as_text(kind, picture):
    figure = sample(kind).plot(picture, out="a.svg")
    text = " ".join(ElementTree.parse("a.svg").getroot().itertext())
    assert figure.legends and figure.texts[0].get_text() in text
    assert kind in WITHOUT_NAMES or picture == "pair" or "$x$" in text


def test_formats_and_refusals(cli):
    posetra.Store("s").save("run", sample("predict"))
    for name, magic in {"a.png": b"\x89PNG", "a.pdf": b"%PDF"}.items():
        cli("plot", "run", "--store", "s", "--out", name, "--query", 3, "--pair", *NAMES[2:4])
        assert Path(name).read_bytes().startswith(magic)
    assert "no query '99'" in cli("plot", "run", "--store", "s", "--query", 99, code=2).stderr
    assert "order, pair" in cli("plot", "run", "--store", "s", "--kind", "network", code=2).stderr
    said = cli("plot", "run", "--store", "s", "--kind", "places", "--pair", *NAMES[2:4]).stderr
    assert "Only --kind pair uses --pair" in said
    assert "drawn whole" in cli("plot", "run", "--store", "s", "--kind", "pair", "--top", 3).stderr
    assert sample("explain").plot()._repr_png_().startswith(b"\x89PNG")


def test_an_empty_result_says_so():
    nothing = posetra.interactions([["a"], ["b"]], min_count=5)
    assert "No interaction" in nothing.plot().texts[1].get_text()


def test_no_edge_passes_through_a_box():
    before = np.zeros((5, 5), dtype=bool)
    before[[0, 1, 0, 0, 1, 2, 3, 0], [1, 2, 2, 4, 4, 4, 4, 3]] = True
    layout = Layout.of(before)
    assert all((np.diff(layout.layer[route]) == 1).all() for route in layout.routes)
    assert len(set(zip(layout.layer, layout.place, strict=True))) == len(layout.layer) == 6


def test_an_axis_holds_its_values_and_has_a_few_distinct_ticks():
    rng = np.random.default_rng(0)
    for _ in range(300):
        values = (rng.normal(size=rng.integers(1, 5)) * 10.0 ** rng.integers(-9, 12)).tolist()
        ratios = np.exp(rng.normal(size=3) * rng.choice([0.01, 0.3, 3, 20])).tolist()
        for axis, own in ((Axis.linear("", values), values), (Axis.ratios("", ratios), ratios)):
            assert all(0 < axis.position(value) < 1 for value in own)
            assert 1 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 7
            assert all(axis.low <= tick <= axis.high for tick in axis.ticks)
            assert (axis.position(-math.inf), axis.position(math.inf)) == (0, 1)


def test_a_network_lays_a_chain_out_in_order_and_splits_into_its_parts():
    pairs = ["cd", "xy", "ab", "de", "bc"]
    look = Look("", "blue", "circle")
    network = networks.network("", "", [networks.Link(a, b, 1, look) for a, b in pairs])
    assert network.longest_edge == 1
    assert [sorted(part.nodes) for part in network.parts] == [[*"abcde"], [*"xy"]]
    drawn = [sorted(part.nodes[at] for at in e[:2]) for part in network.parts for e in part.edges]
    assert sorted(map("".join, drawn)) == sorted(pairs)


def test_a_columns_name_stays_text_in_a_title():
    name = "$\\bad{$"
    table = {name: ["x", "y"] * 50, "tea": [0, 0, 1, 1] * 25, "jam": [0, 1, 1, 0] * 25}
    posetra.changes(table, between=name, all=True).plot(out="a.svg")
    assert f"by {name}" in " ".join(ElementTree.parse("a.svg").getroot().itertext())
