"""A stored log of order lines: its tables, and appending to it."""

import os
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import posetra
from helpers import baskets_of
from posetra import PosetraError, Store
from posetra.store import appending

OPTIONS = {"id": "order", "item": "product", "customer": "who", "value": "paid", "keep": "size"}
FLAGS = [part for name, value in OPTIONS.items() for part in (f"--{name}", value)]
TABLES = ("items", "itemsets", "orders", "lines")


def month(number, orders=25, serial=True):
    """Shuffled lines with repeats, empty cells, and products that earlier months lack."""
    rng = random.Random(number)
    products = [None, "tea", "jam", "Ölsaat", f"a{9 - number}", f"z{number}"]
    lines = []
    for order in range(number * orders, (number + 1) * orders):
        key = order if serial else f"{rng.getrandbits(40):x}"
        about = {"order": key, "who": rng.choice(["ann", "bo", None]), "size": rng.choice("SL")}
        for _ in range(rng.randint(1, 5)):
            paid = rng.choice([None, 0.5, 2.0, 3.25])
            lines.append(about | {"product": rng.choice(products), "paid": paid})
    rng.shuffle(lines)
    return lines


def read(lines, **more):
    return posetra.read_transactions(lines, **OPTIONS | more)


def tables(store, name):
    return {table: store.sql(f"FROM {name}.{table} ORDER BY ALL") for table in TABLES}


def files():
    return {path: path.stat().st_mtime_ns for path in Path("s").rglob("*") if path.is_file()}


def test_the_tables_say_what_the_lines_say(small_batches):
    lines, store = month(1, 40), Store("s")
    store.save("log", read(lines))
    worth = {}
    for line in lines:
        if line["product"]:
            worth.setdefault((str(line["order"]), line["product"]), []).append(line["paid"])
    assert {
        (r["order_id"], r["item"]): r["value"] for r in store.sql("FROM log.lines").to_pylist()
    } == {key: sum(filter(None, paid)) or None for key, paid in worth.items()}
    orders = store.sql("SELECT order_id, customer, size_2 FROM log.orders").to_pylist()
    assert Counter(tuple(row.values()) for row in orders) == Counter(
        {(str(line["order"]), line["who"], line["size"]) for line in lines}
    )
    assert not store.sql(
        "FROM log.orders o WHERE (size, value) IS DISTINCT FROM "
        "(SELECT (count(*)::INT, sum(value)) FROM log.lines WHERE order_id = o.order_id)"
    ).num_rows
    assert store.catalog()["tables"].to_pylist() == [list(TABLES)]


@pytest.mark.parametrize("sequences", [False, True])
def test_a_log_comes_back_with_its_orders(small_batches, sequences):
    store = Store("s")
    log = read(month(1, 40), sequences=sequences, value=None if sequences else "paid")
    store.save("log", log)
    loaded = store.load("log")
    assert baskets_of(loaded) == baskets_of(log)
    assert (loaded.customer, loaded.value, loaded.item_column) == ("who", log.value, "product")

    # The view of itemsets is the table that a log without orders stores.
    store.save("again", loaded)
    store.save("plain", replace(loaded, order_stream=None))
    assert tables(store, "again") == tables(store, "log")
    stored, viewed = (store.sql(f"FROM {n}.itemsets ORDER BY ALL") for n in ("plain", "log"))
    assert stored.to_pylist() == viewed.to_pylist()


def test_orders_without_any_item_keep_their_place():
    store = Store("s")
    store.append("log", read(month(0)))
    empty = [line | {"order": 900, "product": None} for line in month(0)[:1]]
    store.append("log", read(month(0) + empty))
    store.append("log", read(month(1)))
    assert baskets_of(store.load("log")) == baskets_of(read(month(0) + empty + month(1)))


@pytest.mark.parametrize("serial", [True, False])
def test_appends_give_the_tables_of_one_import(monkeypatch, serial):
    monkeypatch.setattr(appending, "_MOST_FILES", 3)
    months, store = [month(number, serial=serial) for number in range(5)], Store("s")
    products = {"product": ["tea", "z4"], "name": ["Green tea", "Zest"], "aisle": ["A", "B"]}
    named = {"item_table": products, "item_name": "name", "item_group": "aisle"}
    store.save("whole", read([line for lines in months for line in lines], **named))
    for number, lines in enumerate(months):
        overlap = months[number - 1] if number else []
        assert store.append("log", read(overlap + lines, **named)) == 25
    assert tables(store, "log") == tables(store, "whole")
    assert baskets_of(store.load("log")) == baskets_of(store.load("whole"))
    assert store.load("log").total == 125 and len(list(Path("s").glob("log.*/lines*"))) == 2


def test_appending_a_month_twice_changes_nothing():
    store = Store("s")
    for number in range(3):
        store.save("log", read(month(number)), append=True)
    before = files()
    assert store.append("log", read(month(1)[::-1])) == 0 and files() == before


def test_an_append_neither_reads_nor_rewrites_earlier_months(monkeypatch):
    store = Store("s")
    store.append("log", read(month(0)))
    (old,) = Path("s").glob("*/lines.parquet")
    inode, read_files = old.stat().st_ino, []
    path = appending.Entry.path
    monkeypatch.setattr(
        appending.Entry,
        "path",
        lambda e, table, *part: read_files.append(table) or path(e, table, *part),
    )
    store.append("log", read(month(1)))
    (new,) = Path("s").glob("*/lines.parquet")
    assert new != old and new.stat().st_ino == inode and set(read_files) == {"items"}


def test_a_disk_without_links_gets_copies(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    store = Store("s")
    for number in range(2):
        store.append("log", read(month(number)))
    assert baskets_of(store.load("log")) == baskets_of(read(month(0) + month(1)))


@pytest.mark.parametrize("change", [{"product": "new"}, {"paid": 99.0}, {"who": "cy"}])
def test_an_order_that_comes_again_changed_is_refused(change):
    store, line = Store("s"), {"order": 7, "product": "tea", "who": "bo", "size": "S", "paid": 1.0}
    store.append("log", read([line]))
    before = files()
    with pytest.raises(PosetraError, match=r"1 order of .* such as '7'"):
        store.append("log", read([line | change, *month(1)]))
    assert files() == before


def test_ids_that_start_again_need_the_date(cli, write):
    for name, item in (("jan", "tea"), ("feb", "jam")):
        write(f"{name}.csv", f"month,no,item\n{name},1,{item}\n")
    flags = "--item", "item", "--store", "s", "--append"
    cli("import", "jan.csv", "--id", "no", *flags, "--name", "log")
    refused = cli("import", "feb.csv", "--id", "no", *flags, "--name", "log", code=2)
    assert "date's column to --id" in " ".join(refused.stderr.split())
    for name in ("jan.csv", "feb.csv"):
        cli("import", name, "--id", "month,no", *flags, "--name", "dated")
    assert Store("s").load("dated").total == 2


def test_a_later_product_table_renames_items():
    store = Store("s")
    store.append("log", read(month(0)))
    products = {"product": ["tea"], "name": ["Green tea"]}
    assert store.append("log", read(month(0), item_table=products, item_name="name")) == 0
    store.append("log", read(month(1)))
    labels = dict(
        zip(*store.load("log").items.select(["name", "label"]).to_pydict().values(), strict=True)
    )
    assert (labels["tea"], labels["z1"]) == ("Green tea", "z1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"customer": None}, "with --customer who"),
        ({"value": None}, "with --value paid"),
        ({"keep": None}, "with --keep size"),
        ({"layout": "baskets", "value": None}, "with --id and --item"),
    ],
)
def test_new_orders_are_read_as_the_old_ones_were(options, message):
    store = Store("s")
    store.append("log", read(month(0)))
    with pytest.raises(PosetraError) as caught:
        store.append("log", read(month(1), **options))
    assert message in caught.value.message


def test_only_a_log_with_orders_takes_more():
    store = Store("s")
    store.save("log", posetra.read_transactions([["tea"]]))
    with pytest.raises(PosetraError, match="has no order ids"):
        store.append("log", read(month(0)))


def test_the_command_tells_what_it_added(cli, rows):
    pq.write_table(pa.Table.from_pylist(month(0)), "0.parquet")
    pq.write_table(pa.Table.from_pylist(month(0) + month(1)), "1.parquet")
    place = "--store", "s", "--append"
    assert "--name" in cli("import", "0.parquet", *FLAGS, *place, code=2).stderr
    found = [rows("import", f"{n}.parquet", *FLAGS, *place, "--name", "log")[0] for n in "01"]
    assert [(row["added"], row["skipped"]) for row in found] == [(25, 0), (25, 25)]
    assert "50 orders" in Store("s").load("log").origin.description


def test_an_append_that_is_overtaken_starts_again(monkeypatch):
    store, plan, rivals = Store("s"), appending.plan, [month(2)]
    store.append("log", read(month(0)))

    def slow_plan(entry, data):
        if rivals:
            store.append("log", read(rivals.pop()))
        return plan(entry, data)

    monkeypatch.setattr(appending, "plan", slow_plan)
    assert store.append("log", read(month(1) + month(2))) == 25
    assert baskets_of(store.load("log")) == baskets_of(read(month(0) + month(1) + month(2)))
    assert len(os.listdir("s")) == 3


def test_an_order_that_spans_two_files_is_imported_with_both(cli, write):
    write("1.csv", "no,item\n1,tea\n")
    write("2.csv", "no,item\n1,jam\n2,rye\n")
    flags = "--id", "no", "--item", "item", "--store", "s", "--name", "log"
    cli("import", "1.csv", *flags, "--append")
    assert "--replace" in cli("import", "2.csv", *flags, "--append", code=2).stderr
    cli("import", "?.csv", *flags, "--replace")
    assert baskets_of(Store("s").load("log")) == {("jam", "tea"): 1, ("rye",): 1}
