"""Spark against DuckDB, on a cluster of two executor processes: ``make test-spark``."""

import gc
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import posetra
import shop_lines
from helpers import ROOT, assert_same, baskets_of, notes, random_baskets
from posetra._datasets import generators, made_up
from posetra._datasets.shops import Shop

pytestmark = pytest.mark.spark

MASTER = "local-cluster[2,1,1024]"
LINES = {"id": "order id", "item": "it.em", "keep": "shop", "weight": "n"}


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from posetra.readers.transactions.spark_session import session

    os.environ["SPARK_LOCAL_IP"] = os.environ["SPARK_LOCAL_HOSTNAME"] = "127.0.0.1"
    os.chdir(tmp_path_factory.mktemp("spark"))
    started = session(MASTER)
    started.conf.set("spark.sql.shuffle.partitions", "4")
    yield started
    started.stop()


def order_lines():
    rows = [
        {"order id": f" o{i}"[j % 2 :], "it.em": item, "shop": "ns"[i % 2], "n": 1 + i % 3}
        for i, basket in enumerate(random_baskets(0, 500, 6))
        for j, item in enumerate([*basket, *basket[:1], " ", None])
    ]
    return pa.Table.from_pylist([*rows, {"order id": "", "it.em": "aa", "shop": "n", "n": 1}])


def test_the_work_runs_in_two_other_processes(spark):
    from posetra.tables.spark import gather

    frame, parents = spark.range(80).repartition(8), set()
    for _ in range(30):  # The second executor may still be starting.
        parents |= set(gather(frame, lambda _: str(os.getppid()).encode()))
        if len(parents) == 2:
            break
    assert len(parents) == 2


def test_order_lines_give_the_same_tables_and_no_basket_reaches_the_driver(spark):
    here = posetra.read_transactions(order_lines(), **LINES)
    there = posetra.read_transactions(spark.createDataFrame(order_lines()).repartition(3), **LINES)
    assert baskets_of(there) == baskets_of(here) and there.origin.notices == here.origin.notices
    object.__setattr__(there, "stream", lambda: pytest.fail("baskets were collected"))
    for counts in ("sql", "tiles"):
        assert_same(*(posetra.decompose(log, min_count=9, counts=counts) for log in (here, there)))
    for options in ({}, {"by": "shop", "adjust": "size"}):
        assert_same(*(posetra.interactions(log, all=True, **options) for log in (here, there)))


def test_other_layouts_and_errors(spark):
    table = pa.table({"a": [1, 0, 1], "b": [0, 0, 1], "c": [1, 1, 0]})
    for layout in ("onehot", "categorical"):
        logs = [
            posetra.read_transactions(s, layout=layout)
            for s in (table, spark.createDataFrame(table))
        ]
        assert baskets_of(logs[0]) == baskets_of(logs[1])
    with pytest.raises(posetra.PosetraError, match="must describe the whole basket"):
        posetra.read_transactions(spark.createDataFrame(table), id="a", item="b", keep="c")


def test_the_command_line_on_parquet(spark, rows):
    pq.write_table(order_lines(), "lines.parquet")
    command = "decompose", "lines.parquet", "--id", "order id", "--item", "it.em"
    assert rows(*command, "--spark", MASTER) == rows(*command)


@pytest.mark.parametrize("command", ["decompose", "interactions"])
def test_retail(spark, rows, data, command):
    arguments = command, data / "transactions/retail.dat"
    assert rows(*arguments, "--spark", MASTER) == rows(*arguments)


@pytest.mark.parametrize("method", ["lpc", "auto"])
def test_a_ranker_predicts_over_a_dataframe(spark, method):
    X, Y = generators.utility_rankings(200, 2, 3)
    ranker = posetra.LabelRanker(method).fit({"u": X[:100, 0], "v": X[:100, 1]}, Y[:100])
    queries = pa.table({"v": X[100:, 1], "key": [f"q{i:03}" for i in range(100)], "u": X[100:, 0]})
    frame, here = (
        spark.createDataFrame(queries).repartition(3),
        ranker.predict_partial(queries, id="key"),
    )
    there = {
        name: table.toArrow() for name, table in ranker.predict_partial(frame, id="key").items()
    }
    assert_same({n: t.sort_by("query") for n, t in there.items()}, {n: here[n] for n in there})
    ranks = ranker.predict(frame, id="key").toArrow().sort_by("query").drop_columns("query")
    assert np.array_equal(np.array(ranks), ranker.predict(queries))


def test_a_prediction_merges_ids_across_partitions_and_runs_once(spark):
    from posetra.api.spark import on_spark

    X, Y = generators.utility_rankings(60, 2, 3)
    ranker = posetra.LabelRanker("lpc").fit({"u.v": X[:, 0], "`w": X[:, 1]}, Y)
    keys = [*(f"q{i}" for i in range(9)), None]
    once = pa.table({"the.key": keys, "u.v": X[:10, 0], "`w": X[:10, 1], "unused": keys})
    frame = spark.createDataFrame(pa.concat_tables([once] * 3)).repartition(4)
    found = ranker.predict(frame, id="the.key").toArrow()["query"].to_pylist()
    assert sorted(found)[:9] == keys[:9] and len(set(found)) == len(found) == 12

    seen = spark.sparkContext.accumulator(0)

    def predict(queries):
        seen.add(queries.rows)
        return {name: pa.table({"query": queries.names}) for name in "abcd"}

    tables = on_spark(ranker._fitted, frame, "the.key", predict)
    assert [table.count() for table in tables.values()] == [12] * 4
    assert seen.value == 12 + 1  # The trial row.


def test_a_grown_folder_is_read_afresh_and_the_cache_is_released(spark):
    def cached():
        return spark.sparkContext._jsc.getPersistentRDDs().size()

    def read():
        return posetra.read_transactions(spark.read.parquet(os.path.abspath("d")), id="o", item="i")

    os.mkdir("d")
    gc.collect()
    before, logs = cached(), []
    for part in range(2):
        pq.write_table(pa.table({"o": [part] * 2, "i": ["tea", "jam"]}), f"d/{part}.parquet")
        logs.append(read())
        assert baskets_of(logs[-1]) == {("jam", "tea"): part + 1}
    assert cached() > before
    logs.clear()
    gc.collect()
    assert cached() == before


def test_partitions_keep_their_spelling(spark):
    from posetra.readers.transactions.spark_session import parquet_paths, read_parquet

    for shop in ("07", "7"):
        os.makedirs(f"d/shop={shop}")
        pq.write_table(pa.table({"o": [1], "i": ["tea"]}), f"d/shop={shop}/0.parquet")
    frame = read_parquet(MASTER, parquet_paths("d"))
    log = posetra.read_transactions(frame, id="shop,o", item="i", keep="shop")
    assert baskets_of(log) == {(("tea",), "07"): 1, (("tea",), "7"): 1}


def test_no_cell_of_an_order_line_reaches_the_driver(spark, monkeypatch):
    from posetra.readers.transactions import spark as reader

    received, gather = [], reader.gather
    monkeypatch.setattr(reader, "gather", lambda *a: received.extend(found := gather(*a)) or found)
    lines = {"o": ["private"] * 3, "i": list("abc"), "qty": [1, -1, None], "email": ["secret"] * 3}
    frame = spark.createDataFrame(pa.table(lines))
    for method in ("toArrow", "toPandas"):
        monkeypatch.setattr(type(frame), method, lambda _: pytest.fail("rows were collected"))
    log = posetra.read_transactions(frame, id="o", item="i", quantity="qty")
    assert received and not [m for m in received if b"private" in m or b"secret" in m]
    assert baskets_of(log) == {("a", "c"): 1}
    bare = posetra.read_transactions(frame, id="o", item="i", spare_columns=False)
    assert "--quantity qty" in notes(bare)


CONNECT = """
import pyarrow as pa, posetra
from pyspark.sql import SparkSession
from helpers import assert_same

spark = SparkSession.builder.remote("local[2]").getOrCreate()
spark.conf.set("spark.sql.shuffle.partitions", 4)
lines = pa.table({"o": [n // 2 for n in range(40)], "i": list("abac" * 10)})
sources = lines, spark.createDataFrame(lines)
logs = [posetra.read_transactions(source, id="o", item="i") for source in sources]
assert_same(*(posetra.interactions(log, all=True) for log in logs))
assert_same(*map(posetra.decompose, logs))
wine = posetra.read_rankings("example:wine")
tables = posetra.LabelRanker("lpc").fit(wine).predict_partial(spark.createDataFrame(wine.features))
assert tables["orders"].count() == len(wine)
spark.stop()
"""


def test_spark_connect():
    settings = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings["PYTHONPATH"] = str(ROOT / "tests")
    subprocess.run([sys.executable, "-c", CONNECT], env=os.environ | settings, check=True)


def test_customers_and_information_give_the_same_tables(spark):
    lines = made_up.order_lines(households=120).select(["order", "household", "product"])
    logs = [
        posetra.read_transactions(rows, id="order", item="product", customer="household")
        for rows in (lines, spark.createDataFrame(lines))
    ]
    here, there = (posetra.interactions(log, customer="household", max_size=2) for log in logs)
    assert here["interactions"].num_rows >= 3
    assert_same(here, there)
    here, there = (posetra.information(log, ["gin", "tonic", "cola"])["levels"] for log in logs)
    assert there["kl"].to_pylist() == pytest.approx(here["kl"].to_pylist())


@pytest.mark.parametrize(("sorted_by", "orders"), [("tilaus", 600), ("tuote", 9000)])
def test_roles_are_found_as_they_are_here(spark, sorted_by, orders):
    table = shop_lines.shop(orders=orders, names="unknown").sort_by(sorted_by)
    here = posetra.read_transactions(table)
    there = posetra.read_transactions(spark.createDataFrame(table))
    assert there.customer == "asiakas" and there.calendar == here.calendar
    assert replace(there.roles, reasons={}) == replace(here.roles, reasons={})
    assert baskets_of(there) == baskets_of(here)
    assert there.items.sort_by("name")["label"] == here.items.sort_by("name")["label"]


def test_a_guest_is_anonymous_as_it_is_here(spark):
    orders = np.repeat(np.arange(120), 2)
    items = [f"item {number % 7}" for number in range(240)]
    table = pa.table({"order": orders, "item": items, "customer": orders % 2 * orders})
    for source in (table, spark.createDataFrame(table)):
        log = posetra.read_transactions(source, id="order", item="item")
        customers = [who for batch in log.stream() for who in batch.column(1).to_pylist()]
        assert None in customers and "0" not in customers and "119" in customers


@pytest.mark.parametrize("customers", [8, 150])
def test_the_default_design_is_the_same_and_no_basket_reaches_the_driver(spark, customers):
    shop = Shop(trips=2_500, items=12, customers=customers, one_offs=0.3, anonymous=True)
    lines = replace(shop, days=70, places=2, away=0.3, planted={(2, 3): 2.0}).lines(0)
    here, there = (
        posetra.read_transactions(rows, id="order", item="item")
        for rows in (lines, spark.createDataFrame(lines).repartition(3))
    )
    assert there.calendar == here.calendar
    object.__setattr__(there, "stream", lambda: pytest.fail("baskets were collected"))
    here, there = (posetra.interactions(log, max_size=2) for log in (here, there))
    assert {"size", "habits", "place"} <= set(there.summary["held_fixed"])
    assert there.summary["reasons"] == here.summary["reasons"]
    assert_same(
        *({name: run[name] for name in ("interactions", "explained")} for run in (here, there))
    )
