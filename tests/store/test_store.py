import json
import os
import re
import shutil
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import posetra
from helpers import assert_same, baskets_of, preferences_of
from posetra import PosetraError, Store
from posetra.options.ranking import METHODS
from posetra.store.models import _PARTS

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def result():
    return posetra.decompose("example:two-items")


@pytest.fixture
def store(result):
    Store("s").save("run", result)
    return Store("s")


def only(pattern):
    (path,) = Path("s").glob(pattern)
    return path


def test_a_result_comes_back_whole(store, result):
    loaded = store.load("RUN")
    assert_same(loaded, result, ignore=())
    assert (loaded.kind, loaded.parameters, loaded.origin) == (
        result.kind,
        result.parameters,
        result.origin,
    )
    assert duckdb.sql(f"SELECT count(*) FROM '{only('*/nodes.parquet')}'").fetchall() == [(4,)]


@pytest.mark.parametrize("sequences", [False, True])
def test_transactions_come_back_whole(store, sequences):
    table = pa.table(
        {"b": [["z", "a", "z"], [], ["z", "a", "z"], ["a"]], "Count": ["x", None, "x", "y"]}
    )
    log = posetra.read_transactions(table, target="count", sequences=sequences)
    store.save("log", log)
    loaded = store.load("log")
    store.remove("log")
    assert baskets_of(loaded) == baskets_of(log) and loaded.target == "Count"


def test_rankings_come_back_whole(store):
    table = {
        "k": ["p", "q"],
        "weight": [1.5, None],
        "g": ["u", "u"],
        "n": [2, 1],
        "z": [1, 2],
        "a": [2, 2],
    }
    rankings = posetra.read_rankings(table, ranks="z,a", id="k", weight="n", groups="g")
    store.save("r", rankings)
    loaded = store.load("r")
    assert preferences_of(loaded) == preferences_of(rankings) and loaded.labels == ("z", "a")
    assert (loaded.features, loaded.ids, loaded.groups) == (
        rankings.features,
        rankings.ids,
        rankings.groups,
    )
    assert store.sql("FROM r.preferences").to_pylist() == [
        {"instance": 0, "winner": "z", "loser": "a"}
    ]


def test_replacing_takes_a_flag_and_leaves_one_folder(store):
    other = posetra.decompose("example:ten-baskets")
    with pytest.raises(PosetraError, match="replace=True"):
        store.save("Run", other)
    store.save("run", other, replace=True)
    assert_same(store.load("run"), other)
    assert only("run.*/").is_dir()


@pytest.mark.parametrize("name", ["../x", "a/b", "..", "", "a.b", "main", "/x", "x\n", "\u212a"])
def test_a_name_cannot_leave_the_store(store, result, name):
    for job in (
        lambda: store.save(name, result),
        lambda: store.load(name),
        lambda: store.remove(name),
    ):
        with pytest.raises(PosetraError, match="cannot be a name"):
            job()


def test_remove_deletes_only_what_posetra_wrote(store, result):
    mine = [
        only("run.*/") / "mine.parquet",
        Path("s/run.csv"),
        Path("s/other.0123456789abcdef/a.parquet"),
    ]
    mine[2].parent.mkdir()
    for path in mine:
        path.write_text("mine")
    store.remove("run")
    store.save("next", result)
    assert all(path.exists() for path in mine) and os.listdir(mine[0].parent) == ["mine.parquet"]


def test_a_pointer_cannot_lead_outside(store):
    shutil.copytree(only("run.*/"), "outside")
    Path("s/run.posetra").write_text('{"format_version": 1, "folder": "../outside"}')
    with pytest.raises(PosetraError, match="damaged"):
        store.load("run")
    store.remove("run")
    assert Path("outside/nodes.parquet").exists()


@pytest.mark.parametrize("how", ["cut", "changed", "gone"])
@pytest.mark.parametrize("pattern", ["run.*/nodes.parquet", "run.*/record.json"])
def test_damage_is_named_and_stays_local(store, result, pattern, how):
    store.save("sound", result)
    path = only(pattern)
    content = path.read_bytes()
    path.write_bytes(content[:50] if how == "cut" else content.replace(b"de", b"ed"))
    if how == "gone":
        path.unlink()
    for job in (lambda: store.load("run"), lambda: store.sql("FROM run.nodes")):
        with pytest.raises(PosetraError, match=r"'run' is damaged.*replace=True"):
            job()
    assert store.sql("FROM sound.nodes").num_rows == 4 and store.catalog().num_rows == 2
    store.save("run", result, replace=True)
    assert_same(store.load("run"), result)


def test_a_newer_format_is_neither_read_nor_touched(store, result):
    record = only("*/record.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 4}))
    for job in (store.load, store.remove, lambda name: store.save(name, result, replace=True)):
        with pytest.raises(PosetraError, match="Upgrade Posetra"):
            job("run")
    assert store.catalog()["kind"].to_pylist() == ["newer"]


@pytest.mark.parametrize(
    "query",
    [
        "DROP TABLE x",
        "COPY (SELECT 1) TO 'x.csv'",
        "SELECT 1; SELECT 2",
        "SELEC",
        "FROM run.nope",
        "",
    ],
)
def test_sql_only_reads(store, query):
    with pytest.raises(PosetraError, match=r"SELECT|SQL failed"):
        store.sql(query)


def test_sql_sees_the_catalog_and_can_pivot(store):
    assert store.sql("SELECT name, kind FROM catalog").to_pylist() == [
        {"name": "run", "kind": "decompose"}
    ]
    assert (
        store.sql("PIVOT (SELECT size, count FROM run.nodes) ON size USING sum(count)").num_columns
        == 3
    )


def opened_whole(version):
    """A copy of a fixture and its record, once every name in it has loaded with all its rows."""
    store = Store(shutil.copytree(FIXTURES / version, version))
    known = json.loads((FIXTURES / f"{version}.json").read_text())
    assert store.catalog()["name"].to_pylist() == sorted(known["rows"])
    for name, tables in known["rows"].items():
        loaded = store.load(name)
        assert {table: store.sql(f'FROM "{name}".{table}').num_rows for table in tables} == tables
        if isinstance(loaded, posetra.Result):
            assert "Tables:" in loaded._repr_html_()
    return store, known


def test_format_version_1_opens_whole():
    store, known = opened_whole("v1")
    assert posetra.interactions(store.load("titanic")).summary["significant"] == 60
    assert posetra.consensus(store.load("votes"), beta=1)["orders"]["prediction"].to_pylist() == [
        "1 > 3 > 2"
    ]
    for method in METHODS:
        pairs = store.load(method).predict_partial(known["queries"])["pairs"]
        assert np.array(pairs.select(["wins", "total"])) == pytest.approx(
            np.array(known["pairs"][method])
        )


def assert_predicts_as_it_did(store, known):
    for name, expected in known["predictions"].items():
        found = store.load(name).predict_partial(known["queries"])
        assert found["pairs"]["wins"].to_pylist() == pytest.approx(expected["wins"])
        assert found["orders"]["prediction"].to_pylist() == expected["orders"]
        if expected["shortlist"]:
            assert found["shortlist"]["label"].to_pylist() == expected["shortlist"]
        if losses := expected.get("expected_loss"):
            assert found["shortlist"]["expected_loss"].to_pylist() == pytest.approx(losses)


def test_format_version_2_opens_whole():
    store, known = opened_whole("v2")
    shop = store.load("shop")
    assert shop.customer == "household" and shop.total == known["rows"]["shop"]["orders"]
    assert shop.lines().read_all().num_rows == known["rows"]["shop"]["lines"]
    assert store.append("shop", shop) == 0
    ties = posetra.leaderboard(store.load("votes")).summary["ties"]
    assert ties == known["rows"]["votes"]["ties"] > 0
    assert store.load("trials").scores.shape == (24, 5)
    assert_predicts_as_it_did(store, known)


def test_the_rarer_parts_of_format_version_2_predict_as_they_did():
    assert_predicts_as_it_did(*opened_whole("v2-parts"))


def test_a_model_with_calibrated_losses_predicts_as_it_did():
    assert_predicts_as_it_did(*opened_whole("v2-losses"))


def test_format_version_3_opens_whole():
    store, known = opened_whole("v3")
    shop = store.load("shop")
    assert (shop.customer, shop.time, shop.place) == ("customer", "date", "shop")
    assert store.append("shop", shop) == 0
    offered = store.load("suggester").suggest(["p3"])["suggestions"]
    assert offered["item"].to_pylist() == known["suggested"]["item"]
    assert offered["chance"].to_pylist() == pytest.approx(known["suggested"]["chance"])
    assert (
        posetra.interactions(store.load("gaps"), all=True)["interactions"]["count"].to_pylist()
        == known["gaps"]
    )
    assert (
        posetra.leaderboard(store.load("votes"))["design"].to_pylist()
        == store.load("board")["design"].to_pylist()
    )


def test_every_part_of_a_model_is_in_a_fixture():
    records = "".join(path.read_text() for path in FIXTURES.glob("*/*/record.json"))
    assert set(re.findall(r'"part": "(\w+)"', records)) == set(_PARTS)
