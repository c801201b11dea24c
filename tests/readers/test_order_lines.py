"""Order lines: grouping them, their ids, quantities and values, and the product table."""

import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import baskets_of, notes
from posetra import PosetraError, read_transactions
from posetra.readers.transactions import buckets
from posetra.runtime import Resources
from posetra.tables import vocabulary
from posetra.tables.spool import Spool

LINES = {"id": "order", "item": "item"}


def random_lines(seed, orders=60):
    rng = random.Random(seed)
    lines = [
        {
            "order": order,
            "item": rng.choice([None, 0, 1, 2, 3, 70_000]),
            "who": rng.choice([None, f"c{order % 7}"]),
            "paid": rng.choice([None, 0.25, 1.0, 4.0]),
        }
        for order in range(orders)
        for _ in range(rng.choice([1, 2, 3, 9]))
    ]
    if seed % 3:
        rng.shuffle(lines)
    return [line | {"order": f"o{line['order']}"} for line in lines] if seed % 3 == 2 else lines


def literal_orders(lines):
    """Each order's customer and the values of each of its items, in the order of first lines."""
    orders = {}
    for line in lines:
        order = orders.setdefault(str(line["order"]), {"who": None, "items": {}})
        order["who"] = order["who"] or line["who"]
        if line["item"] is not None:
            order["items"].setdefault(str(line["item"]), []).append(line["paid"])
    return orders


@pytest.mark.parametrize("described", [False, True])
@pytest.mark.parametrize("memory", [10**9, 20_000])
@pytest.mark.parametrize("seed", range(3))
def test_every_way_of_grouping_gives_the_literal_orders(monkeypatch, seed, memory, described):
    monkeypatch.setattr(Resources, "batch_values", 64)
    monkeypatch.setattr(Resources, "working_bytes", memory)
    monkeypatch.setattr(buckets, "_MOST_BUCKETS", 4)  # So that they are dealt again.
    lines = random_lines(seed)
    log = read_transactions(
        lines, **LINES, **{"customer": "who", "value": "paid"} if described else {}
    )
    expected, names = literal_orders(lines), log.items["name"].to_pylist()

    orders = log.orders().read_all().to_pylist()
    assert log.in_row_order == (memory > 20_000) and log.total == len(orders) == len(expected)
    if log.in_row_order:
        assert [order["order_id"] for order in orders] == list(expected)
    for order in orders:
        literal = expected[order["order_id"]]
        assert sorted(names[item] for item in order["items"]) == sorted(literal["items"])
        assert order.get("attribute_0") == (literal["who"] if described else None)
    found = {
        (r["order_id"], names[r["item"]]): r["value"] for r in log.lines().read_all().to_pylist()
    }
    assert found == {
        (key, item): (sum(filter(None, paid)) or None) if described else None
        for key, order in expected.items()
        for item, paid in order["items"].items()
    }
    assert dict(zip(names, log.item_counts, strict=True)) == Counter(item for _, item in found)


def test_an_orders_value_does_not_depend_on_the_order_of_its_lines():
    lines = {"order": [1, 1, 1, 2, 2, 2, 3], "item": list("abccbaa")}
    log = read_transactions(lines | {"paid": [0.1, 0.2, 0.4] * 2 + [1 / 3]}, **LINES, value="paid")
    assert log.orders().read_all()["value"].to_pylist() == [0.7, 0.7, 1 / 3]


def test_one_order_that_is_larger_than_a_bucket(small_batches):
    log = read_transactions({"order": [1] * 300, "item": ["tea", "jam"] * 150}, **LINES)
    assert baskets_of(log) == {("jam", "tea"): 1}


def test_names_keep_their_ids_as_the_vocabulary_grows(monkeypatch):
    monkeypatch.setattr(vocabulary, "_CHUNK_NAMES", 4)
    rng, words, literal = random.Random(0), vocabulary.Vocabulary(), {}
    for _ in range(30):
        names = rng.sample([str(number) for number in range(50)], rng.randint(0, 6))
        ids = words.add(pa.array(names, pa.string()))
        assert ids.tolist() == [literal.setdefault(name, len(literal)) for name in names]
    assert words.names.to_pylist() == list(literal)


@pytest.mark.parametrize(
    "ids",
    [
        pa.array([bytes([a, b]) for a in (9, 32, 65, 92, 200) for b in (9, 32, 65, 92, 200)]),
        pa.array([b"\xfe", b"\xff", b" a", b"a "]),
        pa.array([bytes([n] * 16) for n in range(40)], pa.binary(16)),
        pa.array(range(30), pa.timestamp("ns")),
        pa.array(range(30), pa.timestamp("s", "+02:00")),
        pa.array([2**63 + n for n in range(5)], pa.uint64()),
    ],
    ids=lambda ids: str(ids.type),
)
def test_distinct_ids_stay_distinct(ids):
    lines = pa.table({"order": pa.concat_arrays([ids, ids, pa.nulls(1, ids.type)])})
    lines = lines.append_column("item", [["tea"] * len(ids) + ["jam"] * (len(ids) + 1)])
    log = read_transactions(lines, **LINES)
    assert baskets_of(log) == {("jam", "tea"): len(ids)} and "1 line with an empty id" in notes(log)


def test_a_later_file_may_have_no_id_at_all_but_not_ids_of_another_kind():
    for name, key in {"1": 1, "2": None, "other": 1.5}.items():
        pq.write_table(pa.table({"order": [key], "item": ["tea"]}), f"{name}.parquet")
    assert read_transactions("?.parquet", **LINES).total == 1
    with pytest.raises(PosetraError, match="integers in one file"):
        read_transactions("*.parquet", **LINES)
    with pytest.raises(PosetraError, match="holds no item"):
        read_transactions("2.parquet", **LINES)


def test_returns_are_noted_and_the_advice_leaves_them_out(write):
    bought = "".join(f"{order},tea,2\n{order},jam,\n" for order in range(1500))
    write("a.csv", f"order,item,Qty\n{bought}C1,tea,-1\nC1,oat,-1\n7,rye,0\n")
    (notice,) = read_transactions("a.csv", **LINES, spare_columns=False).origin.notices
    assert (
        notice.code == "returns_counted"
        and "3 lines" in notice
        and "--quantity Qty" in notice.message
    )
    log = read_transactions("a.csv", **LINES, quantity="Qty")
    assert baskets_of(log) == {("jam", "tea"): 1500} and log.items.num_rows == 2
    assert "Left out 3 lines" in notes(log)


def test_the_shop_with_its_returns():
    path, options = (
        Path(__file__).parent / "shop" / "returns.csv",
        {"id": "order", "item": "product"},
    )
    log = read_transactions(path, **options)
    assert log.roles.quantity == "quantity"
    together = sum(n for basket, n in baskets_of(log).items() if {"tea", "jam"} <= set(basket))
    assert (log.total, log.items.num_rows, together) == (60, 4, 24)


@pytest.mark.parametrize("option", ["quantity", "value"])
def test_only_order_lines_have_quantities_and_values(option):
    with pytest.raises(PosetraError, match=f"not read as order lines, so `{option}` cannot"):
        read_transactions({"basket": [["tea"]], "n": [1]}, item="basket", **{option: "n"})


@pytest.mark.parametrize(
    "name",
    [
        "id",
        "item",
        "weight",
        "keep",
        "customer",
        "quantity",
        "value",
        "target",
        "separator",
        "delimiter",
        "encoding",
        "worksheet",
        "na_values",
        "layout",
        "blank_lines",
        "header",
        "skip",
        "sequences",
    ],
)
def test_a_log_that_is_read_ignores_no_option(name):
    special = {"layout": "lines", "blank_lines": "skip", "header": False, "skip": 1}
    log = read_transactions({"order": [1], "item": ["tea"]}, **LINES)
    with pytest.raises(PosetraError, match="again"):
        read_transactions(log, **{name: special.get(name, "nope")})


def test_a_log_that_is_read_can_choose_among_its_columns():
    lines = {"order": [1, 2], "item": ["tea", "jam"], "Household_key": ["a", "b"]}
    log = read_transactions(lines, **LINES, keep="house*")
    assert log.customer == "Household_key" and log.roles.is_guessed("customer")
    assert read_transactions(log, spare_columns=False).customer is None
    chosen = read_transactions(log, customer="household_key")
    assert chosen.customer == "Household_key" and not chosen.roles.is_guessed("customer")
    keyed = read_transactions(log, target_file={2: "no", 1: "yes"})
    assert baskets_of(keyed) == {(("tea",), "a", "yes"): 1, (("jam",), "b", "no"): 1}
    assert keyed.orders().read_all()["attribute_1"].to_pylist() == ["yes", "no"]


def test_a_product_table_names_and_groups_the_items(write):
    write("p.csv", "aisle,ITEM,kind,pack\nA,1,tea,1 lb\nB,2,jam,\nC,2,jam,\nC,2,jam,\nD,9,oat,\n")
    log = read_transactions(
        {"order": [1, 1, 1], "item": [1, 2, 3]},
        **LINES,
        item_table="p.csv",
        item_name="kind,pack",
        item_group="aisle",
    )
    assert log.items.select(["name", "label", "group"]).to_pydict() == {
        "name": ["1", "2", "3"],
        "label": ["tea 1 lb", "jam", "3"],
        "group": ["A", "C", None],
    }
    assert [notice.code for notice in log.origin.notices] == ["items_unlisted", "items_disputed"]
    assert log.origin.inputs == ("p.csv",)


def test_the_advice_on_product_tables_works(write):
    write("a.csv", "order,item,text\n1,7,tea\n2,7,tea\n")
    write("p.csv", "text,code\ntea,7\n")
    for options, message in (
        ({"item_group": "text"}, "may be the log's own file"),
        ({"item_table": "a.csv"}, r"needs .*item_name"),
        ({"item_table": "p.csv", "item_name": "text"}, "Put the items' column first"),
    ):
        with pytest.raises(PosetraError, match=message):
            read_transactions("a.csv", **LINES, **options)
    write("p.csv", "code,text\n7,tea\n")
    for table in ("a.csv", "p.csv", None):
        log = read_transactions("a.csv", **LINES, item_table=table, item_name="text")
        assert log.items["label"].to_pylist() == ["tea"]


@pytest.mark.parametrize(("room", "held"), [(10_000, 5), (2_000, 0)])
def test_a_spool_that_outgrows_its_room_keeps_nothing_in_memory(room, held):
    spool = Spool(room)
    for number in range(5):
        spool.append(pa.record_batch({"n": np.full(100, number)}))
    assert [batch["n"][0].as_py() for batch in spool] == [0, 1, 2, 3, 4]
    assert len(spool._held) == held


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs POSIX processes")
def test_reading_a_spool_leaves_the_offset_that_forked_workers_share():
    spool = Spool(room=0)
    for number in range(5):
        spool.append(pa.record_batch({"n": np.full(100, number)}))
    offset = spool._file.tell()
    assert [spool[at]["n"][0].as_py() for at in (3, 0, 2)] == [3, 0, 2]
    assert spool._file.tell() == offset


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs POSIX limits")
def test_a_full_temporary_folder_gives_its_message_and_nothing_else():
    script = """
import resource, pyarrow as pa, posetra
from posetra.tables.spool import Spool
spool, batch = Spool(room=0), pa.record_batch({"n": [1, 2, 3]})
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try:
    for _ in range(100):
        spool.append(batch)
except posetra.PosetraError as error:
    print(error)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "Point TMPDIR" in run.stdout and not run.stderr
