"""The roles of a table's columns: from names and structure, in any order of rows and columns."""

import csv
import gzip
import itertools
import json
import random
import shutil
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

import posetra
from helpers import ROOT, baskets_of, notes, tries
from posetra import PosetraError, Store, read_transactions
from posetra.readers.detect import sample
from posetra.readers.detect.customers import shared_items
from shop_lines import roles_by_position, shop

BY_STRUCTURE = {"id": [0], "items": [1], "item_name": [2], "customer": [3], "time": [4]}
BY_NAME = BY_STRUCTURE | {"place": [5], "quantity": [6]}
GIVEN = {"id": "order_id", "item": "sku"}


def replaced(table, name, cells):
    return table.set_column(table.column_names.index(name), name, pa.array(cells))


@pytest.fixture
def short_head(monkeypatch):
    """Makes a small table a long one, whose first rows show little."""
    monkeypatch.setattr(sample, "HEAD_ROWS", 100)
    monkeypatch.setattr(sample, "SPREAD_ROWS", 2500)


@pytest.mark.parametrize("sorted_by", [0, 1, 3, 5, 7, None])
@pytest.mark.parametrize(("names", "wanted"), [("english", BY_NAME), ("unknown", BY_STRUCTURE)])
def test_roles_do_not_depend_on_the_order_of_rows_or_columns(short_head, names, wanted, sorted_by):
    table, rng = shop(names=names), np.random.default_rng(sorted_by)
    if sorted_by is None:
        rows = table.take(np.random.default_rng(1).permutation(len(table)))
    else:
        rows = table.sort_by(table.column_names[sorted_by])
    log = read_transactions(rows.select(rng.permutation(10).tolist() if sorted_by else range(10)))
    assert roles_by_position(log, table) == wanted and log.total == 1200


def test_items_that_are_numbered_and_sold_each_day_are_no_receipts():
    table = shop(orders=3000, items=12, names="unknown").sort_by("tuote")
    assert roles_by_position(read_transactions(table), table) == BY_STRUCTURE


def test_the_line_says_what_was_given_and_what_was_guessed():
    log = read_transactions(shop(), **GIVEN, time="date")
    assert (
        "(id 'order_id', item 'sku', time 'date'; guessed item name 'product_name', "
        "customer 'customer_id', place 'store', quantity 'quantity'): 1,200 orders"
    ) in log.origin.description
    assert log.origin.noun == "order" and log.attributes == ("date", "customer_id", "store")
    labels = dict(zip(*log.items.select(["name", "label"]).to_pydict().values(), strict=True))
    assert labels["P101"] == "B of the house"
    days = log.calendar.days(next(log.batches()).attributes[0])
    assert days.max() - days.min() == 119


def test_a_survey_that_is_sorted_by_school_is_no_order_lines():
    rng = np.random.default_rng(0)
    table = {"school": np.arange(200) // 8, "job": rng.choice(list("abcdefghijklmnopqrst"), 200)}
    table |= {name: rng.choice(["low", "mid", "high"], 200) for name in ("pay", "joy", "rest")}
    assert not read_transactions(table).from_lines
    narrow = {name: table[name] for name in ("school", "job", "pay")}
    assert not read_transactions(narrow, target="pay").from_lines


@pytest.mark.parametrize("seed", range(3))
def test_any_table_is_read_or_refused(seed):
    rng = random.Random(seed)
    names = ["order", "item", "day", "date", "week", "customer", "store", "qty", "name", "a", "b"]
    pools = [[None], ["x"], ["yes", "no"], ["NA", "1"], [-1, 0, 2], [0.5, float("nan"), 1e300]]
    pools += [["2025-01-01", "2025-03-04 10:00", None], list(range(12)), list("abcdefg")]
    pools += [["1.2E+11", "9" * 30], ["[1]", "[]", '{"a": 1}'], ["2× a", "1× a", "0× b"]]
    read = 0
    for _ in range(60):
        rows = rng.choice([1, 4, 40])
        table = {name: rng.choices(rng.choice(pools), k=rows) for name in rng.sample(names, 4)}
        first, second = list(table)[:2]
        table[first] = rng.choice([table[first], [row // 3 for row in range(rows)]])
        with suppress(PosetraError):
            log = read_transactions(table, **rng.choice([{}, {"id": first, "item": second}]))
            assert sum(baskets_of(log).values()) == log.total
            read += 1
    assert read > 5


def test_flags_win():
    log = read_transactions(shop(), id="customer_id", item="product_name")
    assert log.total == 60 and (log.customer, log.time, log.place) == (None, None, None)
    log = read_transactions(shop(), customer="store")
    assert (log.roles.id, log.customer, log.place) == (("order_id",), "store", None)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("items", [6, 40])
def test_a_total_a_flag_and_a_row_number_are_no_customer(seed, items):
    table = shop(seed, items=items, names="unknown").drop_columns(["asiakas", "nimike"])
    order = np.asarray(table["tilaus"]) - 70_000
    with_first = np.bincount(order, np.asarray(table["tuote"]) == "P100") > 0
    table = replaced(table, "kuponki", with_first[order].astype(int))
    table = table.append_column("rivit", [np.bincount(order)[order]])
    table = table.append_column("nro", [order + 1])
    for columns in (table.column_names, ["tilaus", "tuote", "loppusumma"]):
        assert read_transactions(table.select(columns), id="tilaus", item="tuote").customer is None


def test_a_column_of_the_items_is_no_customer_where_no_order_comes_twice(short_head):
    table = shop(orders=2000, names="unknown").select(["tilaus", "tuote"])
    table = table.append_column(
        "ryhma", [[int(code[1:]) // 2 for code in table["tuote"].to_pylist()]]
    )
    first_of_each = np.unique(table["tilaus"], return_index=True)[1]
    rows = np.append(first_of_each, np.setdiff1d(np.arange(len(table)), first_of_each))
    log = read_transactions(table.take(rows), id="tilaus", item="tuote")
    assert log.customer is None and "ryhma" not in notes(log)


def test_names_that_only_mention_a_customer():
    table = shop().select(["order_id", "sku", "order_total", "coupon", "row"])
    table = table.rename_columns(["order_id", "sku", "customer_total", "member", "user"])
    assert read_transactions(table).customer is None


@pytest.mark.parametrize(
    ("customers", "habits", "found"), [(12, 1.5, True), (600, 1.5, True), (60, 0, False)]
)
def test_a_nameless_customer_shows_by_habits(customers, habits, found):
    table = shop(customers=customers, habits=habits, names="unknown")
    assert read_transactions(table).customer == ("asiakas" if found else None)


def test_a_column_that_follows_the_time_is_no_customer():
    table = shop(customers=17, names="unknown").sort_by("asiakas")
    days = np.datetime64("2024-01-01") + 7 * (np.asarray(table["asiakas"]) - 500)
    days += np.asarray(table["tilaus"]) % 7
    assert read_transactions(replaced(table, "pvm", days.astype(str))).customer is None


def test_the_share_of_shared_items_is_the_literal_one():
    rng = random.Random(0)
    lines = [(order, item) for order in range(30) for item in rng.sample(range(8), 1 + order % 4)]
    owner = np.array([rng.randrange(5) for _ in range(30)])
    pairs = [
        one[1] == other[1]
        for one, other in itertools.combinations(lines, 2)
        if one[0] != other[0] and owner[one[0]] == owner[other[0]]
    ]
    assert shared_items(*np.array(lines).T, owner) == pytest.approx(np.mean(pairs))


@pytest.mark.parametrize(("wrong", "kept"), [(40, True), (3000, False)])
def test_a_guess_that_later_rows_contradict_fails_no_run(short_head, wrong, kept):
    table = shop()
    customers, dates = np.array(table["customer_id"].to_pylist()), table["date"].to_pylist()
    customers[-wrong:] = np.arange(wrong)
    quantities = [*map(str, table["quantity"].to_pylist()[:-2]), "two", "-1"]
    for name, cells in {"customer_id": customers, "quantity": quantities}.items():
        table = replaced(table, name, cells)
    table = replaced(table, "date", [*dates[:-1], "soon"])
    log = read_transactions(table, **GIVEN)
    assert ("customer_id" in log.attributes) == (log.customer is not None) == kept
    assert "'customer_id' has more than one value" in notes(log) and "1 line with" in notes(log)
    assert {len(batch.attributes) for batch in log.batches()} == {len(log.attributes)}
    with pytest.raises(PosetraError, match="must describe the whole basket"):
        read_transactions(table, **GIVEN, customer="customer_id")


def test_without_spare_columns_no_other_column_is_read(monkeypatch):
    monkeypatch.setattr(sample.StreamSampler, "head", lambda *_: pytest.fail("sampled"))
    log = read_transactions(shop(), **GIVEN, spare_columns=False)
    assert not log.attributes and "label" not in log.items.column_names
    assert baskets_of(log) == baskets_of(read_transactions(shop().select([0, 1]), **GIVEN))


def test_a_customers_day_is_an_order_where_there_is_no_other():
    table = shop().select(["customer_id", "date", "product_name"])
    log = read_transactions(table.take(np.random.default_rng(0).permutation(len(table))))
    assert (log.roles.id, log.customer, log.time) == (
        ("date", "customer_id"),
        "customer_id",
        "date",
    )


def test_where_names_and_structure_disagree_both_are_offered(cli):
    table = shop().select([0, 1, 3, 4]).rename_columns(["ref", "sku", "who", "date"])
    table = table.append_column("order", [np.random.default_rng(0).integers(900, size=len(table))])
    pyarrow.csv.write_csv(table, "a.csv")
    offered = [words[words.index("--id") + 1] for words in tries(cli("decompose", "a.csv", code=2))]
    assert {"ref", "order"} <= set(offered)


def test_a_time_that_is_none_is_refused_with_a_remedy(cli):
    pyarrow.csv.write_csv(shop(orders=200), "a.csv")
    refusal = cli("interactions", "a.csv", "--time", "store", "--max-size", 2, code=2)
    assert "no date" in refusal.stderr and "--by" in tries(refusal)[0]
    cli(*tries(refusal)[0])


def test_an_append_follows_the_stored_roles(cli):
    table, store = shop(names="unknown"), Store("s")
    parts = [
        table.filter(np.isin((np.asarray(table["tilaus"]) - 70_000) // 10, tens))
        for tens in (range(118), 118, 119)
    ]
    store.append("log", read_transactions(parts[0]))
    few = read_transactions(parts[1], id="tilaus", item="tuote")
    assert few.customer is None and store.append("log", few) == 10
    pyarrow.csv.write_csv(parts[2].append_column("store", parts[2]["myymala"]), "last.csv")
    cli("import", "last.csv", "--append", "--name", "log", "--store", "s")
    log = store.load("log")
    assert roles_by_position(log, table) == BY_STRUCTURE and log.roles.is_guessed("customer")
    assert baskets_of(log) == baskets_of(read_transactions(table))


def test_an_append_guesses_nothing_new_and_outlives_a_missing_guess():
    table, store = shop(orders=100), Store("s")
    old, new = (table.filter((np.asarray(table["order_id"]) < 70_050) == half) for half in (1, 0))
    store.append("bare", read_transactions(old, **GIVEN, spare_columns=False))
    stream = pa.RecordBatchReader.from_batches(new.schema, new.to_batches())
    assert store.append("bare", read_transactions(stream, **GIVEN)) == 50
    assert store.load("bare").attributes == ()
    store.append("rich", read_transactions(old))
    assert store.append("rich", read_transactions(new.drop_columns("customer_id"))) == 50
    assert store.sql("SELECT count(customer) AS n FROM rich.orders")["n"][0].as_py() == 50


def test_a_log_of_an_earlier_release_takes_new_orders_without_any_guess(cli):
    shutil.copytree(ROOT / "tests" / "store" / "fixtures" / "v2", "s")
    old = Store("s").load("shop")
    item, customer, value = old.roles.columns("items", "customer", "value")
    new = {"receipt": ["n1", "n1", "n2"], item: ["x", "y", "x"], customer: ["a", "a", "b"]}
    new |= {value: [1, 2, 3], "date": ["2025-01-01"] * 3, "qty": [1, -1, 1]}
    new |= {name: ["k"] * 3 for name in old.roles.keep}
    pyarrow.csv.write_csv(pa.table(new), "a.csv")
    cli("import", "a.csv", "--append", "--name", "shop", "--store", "s")
    log = Store("s").load("shop")
    assert (log.total, log.attributes, log.roles) == (old.total + 2, old.attributes, old.roles)
    assert log.item_counts[log.find_item("y")] == 1


def test_inspect(cli):
    table = shop(orders=300)
    pyarrow.csv.write_csv(
        replaced(table, "coupon", [None, *table["coupon"].to_pylist()[1:]]), "a.csv"
    )
    result = posetra.inspect("a.csv")
    assert list(result) == ["columns", "sample", "summary"]
    columns = result["columns"].to_pydict()
    assert list(columns) == ["column", "role", "reason", "distinct", "missing"]
    roles = ["order", "item", "item name", "customer", "time", "place", "quantity"]
    assert columns["role"] == [*roles, None, None, None] and all(columns["reason"][:7])
    assert columns["distinct"] == [len(column.unique()) for column in table.columns]
    assert columns["missing"] == [0] * 8 + [1, 0]
    first = result["sample"].to_pylist()[0]
    lines = [row for row in table.to_pylist() if row["order_id"] == 70_000]
    assert (first["order"], set(first["items"])) == ("70000", {row["sku"] for row in lines})
    command = "posetra interactions a.csv --id order_id --item sku"
    assert result.summary["flags"] == "--id order_id --item sku"
    assert f"Try: {command}" in cli("inspect", "a.csv").stdout


def test_inspect_shows_what_it_cannot_read_and_what_is_stored(cli, write):
    run = cli("inspect", write("a.csv", "1,tea\n1,jam\n2,tea\n"), "--format", "json")
    assert [row["role"] for row in json.loads(run.stdout)] == [None, None]
    assert [row["role"] for row in json.loads(cli(*tries(run)[0]).stdout)] == ["order", "item"]
    Store("s").save("log", read_transactions(shop(orders=100)))
    stored = json.loads(cli("inspect", "log", "--store", "s", "--format", "json").stdout)
    assert {"column": "customer_id", "role": "customer"}.items() <= stored[3].items()
    assert Store("s").catalog().num_rows == 1


REAL = {
    "bread_basket.csv": ({"id": [2], "items": [3], "time": [0]}, 9531),
    "online_retail_france.csv": (
        {"id": [0], "items": [1], "item_name": [2], "customer": [6], "time": [4], "quantity": [3]},
        392,
    ),
    "lung_mutations.csv.gz": ({"id": [0], "items": [1]}, 533),
}
HEADERS = {
    "bread_basket.csv": ["Datum Uhrzeit Beleg Artikel", "päivä kello kuitti tuote"],
    "online_retail_france.csv": [
        "Facture Référence Libellé Quantité Date Prix Client Pays",
        "lasku koodi kuvaus määrä päivä hinta asiakas maa",
    ],
    "lung_mutations.csv.gz": ["muestra gen", "kasvain geeni"],
}


@pytest.mark.parametrize("header", [0, 1, None], ids=["translated", "unknown words", "headerless"])
@pytest.mark.parametrize("name", REAL)
def test_real_files_with_their_columns_shuffled_and_renamed(data, name, header):
    with (gzip.open if name.endswith("gz") else open)(data / "transactions" / name, "rt") as file:
        rows = list(csv.reader(file))[name != "bread_basket.csv" :]
    places = random.Random(str(header)).sample(range(len(rows[0])), len(rows[0]))
    if header is not None:
        rows.insert(0, HEADERS[name][header].split())
    with open("a.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([row[place] for place in places] for row in rows)
    names = rows[0] if header is not None else [str(places.index(at) + 1) for at in sorted(places)]
    log = read_transactions("a.csv")
    assert (roles_by_position(log, pa.table({name: [] for name in names})), log.total) == REAL[name]
