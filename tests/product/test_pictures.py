import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import posetra
from helpers import HOSTILE
from posetra.present.pictures.hasse import Layout

NAMES = [*HOSTILE, "a very long name " * 9, "日本語"]

PICTURES = {
    "predict": ["order", "pair"],
    "consensus": ["order", "pair"],
    "evaluate": ["curves"],
    "compare": ["ranks"],
    "decompose": ["poset"],
    "interactions": ["intervals", "network"],
    "explain": ["cells"],
    "contrast": ["patterns"],
}


@pytest.fixture(scope="module")
def results():
    """One result of each kind, with the most awkward names."""
    rng = np.random.default_rng(0)
    baskets = [NAMES[: i % 9] for i in range(200)]
    table = {"x": np.arange(40)} | {name: rng.normal(i, 1, 40) for i, name in enumerate(NAMES)}
    rankings = posetra.read_rankings(table, scores=NAMES, lower_is_better=True)
    ranker = posetra.LabelRanker("lrt").fit(rankings)
    return {
        "decompose": posetra.decompose(baskets),
        "interactions": posetra.interactions(baskets),
        "explain": posetra.explain(baskets, NAMES[2:5]),
        "contrast": posetra.contrast(baskets, target=[len(b) > 3 for b in baskets]),
        "predict": ranker.predict_partial(rankings),
        "consensus": posetra.consensus(rankings),
        "evaluate": posetra.evaluate(
            rankings, method="lrt", beta=[1, 0.1], missing=[0, 0.3], folds=2
        ),
        "compare": posetra.compare([rankings] * 2, method=["lrt", "lpc"], folds=2),
        "fit": ranker.describe(),
    }


@pytest.mark.parametrize(("kind", "picture"), [(k, p) for k in PICTURES for p in PICTURES[k]])
def test_each_picture_has_a_legend_and_keeps_text_as_text(results, kind, picture):
    figure = results[kind].plot(picture, out="a.svg")
    text = " ".join(ElementTree.parse("a.svg").getroot().itertext())
    assert figure.legends and figure.texts[0].get_text() in text
    assert kind in ("evaluate", "compare") or picture == "pair" or "$x$" in text


@pytest.mark.parametrize("kind", [*PICTURES, "fit"])
def test_each_stored_run_has_a_self_contained_report(cli, results, kind):
    posetra.Store("s").save("run", results[kind])
    cli("report", "run", "--store", "s")
    page = Path("run.html").read_text()
    assert page.count("<img ") == len(PICTURES.get(kind, ())) and page.count("<script>") == 1
    assert not re.search(r'(src|href)="(?!data:)', page) and "How this was worked out" in page


def test_formats_and_refusals(cli, results):
    posetra.Store("s").save("run", results["predict"])
    for name, magic in {"a.png": b"\x89PNG", "a.pdf": b"%PDF"}.items():
        cli("plot", "run", "--store", "s", "--out", name, "--query", 3, "--pair", *NAMES[2:4])
        assert Path(name).read_bytes().startswith(magic)
    assert "no query '99'" in cli("plot", "run", "--store", "s", "--query", 99, code=2).stderr
    assert "order, pair" in cli("plot", "run", "--store", "s", "--kind", "network", code=2).stderr


def test_empty_results_say_so():
    nothing = posetra.interactions([["a"], ["b"]], min_count=5)
    assert "No interaction" in nothing.plot().texts[1].get_text()
    posetra.decompose([["a"], ["b"]], min_count=5).report("a.html")
    assert "largest count is 1" in Path("a.html").read_text()


def test_a_notebook_shows_tables_and_diagrams(results):
    assert (
        "<table>" in results["interactions"]._repr_html_()
        and "<script>" not in results["interactions"]._repr_html_()
    )
    assert "<img " in results["predict"]._repr_html_()
    assert results["predict"].plot()._repr_png_().startswith(b"\x89PNG")


def test_no_edge_passes_through_a_box():
    before = np.zeros((5, 5), dtype=bool)
    before[[0, 1, 0, 0, 1, 2, 3, 0], [1, 2, 2, 4, 4, 4, 4, 3]] = True
    layout = Layout.of(before)
    assert all((np.diff(layout.layer[route]) == 1).all() for route in layout.routes)
    assert len(set(zip(layout.layer, layout.place, strict=True))) == len(layout.layer) == 6
