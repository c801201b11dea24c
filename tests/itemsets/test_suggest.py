"""Suggestions: the links against their formulas, the chances against SQL, and the command."""

import pickle
import re
import sqlite3
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pytest

import posetra
from helpers import HOSTILE, ROOT, random_baskets, tries
from posetra._datasets import made_up
from posetra.itemsets.suggest import examples
from posetra.itemsets.suggest.chances import likeliest

_SECRET = "cust-4711"


def export(customers=200):
    """The made-up shop, with ids that can be searched for."""
    sales = made_up.sales(customers)
    ids = [f"cust-{4694 + number}" for number in sales["customer"].to_pylist()]
    return sales.set_column(2, "customer", pa.array(ids))


@pytest.fixture(scope="module")
def shop():
    log = posetra.read_transactions(export(), item_table=made_up.products(), item_levels="shelf")
    return posetra.Suggester(pick=5).fit(log)


@pytest.fixture
def stored(shop):
    posetra.Store("store").save("model", shop)
    return "--store", "store"


def codes(result):
    return {notice.code for notice in result.notices}


def chances(result):
    table = result["suggestions"]
    return dict(zip(table["item"].to_pylist(), table["chance"].to_pylist(), strict=True))


def test_links_and_habits_are_found_and_named(shop):
    first, *_, last = shop.suggest(["gin"], pick=10)["suggestions"].to_pylist()
    assert (first["item"], first["position"], first["because"]) == ("tonic", 1, ["gin"])
    assert first["chance"] > 0.2 and last["because"] == ["popularity"]

    own = export().filter(pc.field("customer") == _SECRET)["product"].to_pylist()
    best = shop.suggest(for_=_SECRET)["suggestions"].to_pylist()[0]
    assert own.count(best["item"]) >= sorted(map(own.count, set(own)))[-3]
    assert best["because"] == ["habit"]


def test_the_backtest_beats_both_rules_and_is_calibrated(shop):
    result = shop.describe()
    model, popular, own = result["backtest"].to_pylist()
    assert model["hit_rate"] > own["hit_rate"] > popular["hit_rate"]
    assert model["predicted_hit_rate"] == pytest.approx(model["hit_rate"], abs=0.04)
    assert result.summary["held_out"] == "latest" and result.summary["beats_baselines"]


def test_chances_come_true_in_baskets_of_a_later_log():
    lines = made_up.order_lines(500, 3, [("gin", "tonic", 0.9), ("rum", "cola", 0.7)])
    later = pc.equal(pc.bit_wise_and(lines["order"], 3), 0)
    model = posetra.Suggester(3).fit(lines.filter(pc.invert(later)))
    test = lines.filter(later).to_pandas().sample(frac=1, random_state=0)
    test = test[test.groupby("order")["product"].transform("size") > 1]
    hidden = test.groupby("order").head(1)
    found = model.suggest(carts=test.drop(hidden.index))["suggestions"].to_pandas()
    truth = hidden.set_index(hidden["order"].astype(str))["product"]
    found["right"] = found["item"].to_numpy() == truth[found["cart"]].to_numpy()
    assert found["right"].sum() / len(truth) == pytest.approx(
        found["chance"].sum() / len(truth), abs=0.03
    )
    sure = found[found["chance"] > 0.3]
    assert len(sure) > 200 and sure["right"].mean() == pytest.approx(
        sure["chance"].mean(), abs=0.06
    )


def test_it_says_when_there_is_nothing_to_learn():
    result = posetra.suggest(random_baskets(0, 1_500, 20, 0.2), ["aa"])
    assert "no_better" in codes(result) and not result.summary["beats_baselines"]
    assert result["backtest"]["method"].to_pylist() == ["model", "popularity"]
    assert result.summary["held_out"] == "random"


def test_the_backtest_does_not_see_the_latest_baskets():
    """Every item changes its partner for the last fifth of the log."""
    rng = np.random.default_rng(0)
    first, day = rng.integers(30, size=1_000), np.arange(1_000) // 10
    second = 30 + (first + (day > 80)) % 30
    lines = {
        "order": np.arange(2_000) // 2,
        "day": day.repeat(2),
        "item": np.c_[first, second].ravel(),
    }
    log = posetra.read_transactions(lines, id="order", item="item", time="day")
    assert posetra.suggest(log, pick=1)["backtest"]["hit_rate"][0].as_py() < 0.2


def test_the_links_are_their_formulas():
    rng = np.random.default_rng(1)
    held = rng.random((300, 6)) < 0.4
    held[:150, 1] = held[:150, 0]
    held, owner = held[held.any(1)], rng.integers(12, size=300)[held.any(1)]
    order, item = np.nonzero(held)
    lines = {"order": order, "item": item, "who": owner[order]}
    log = posetra.read_transactions(lines, id="order", item="item", customer="who")
    found = {kind: np.zeros((6, 6)) for kind in ("all_baskets", "small_baskets", "beyond_habit")}
    for link in posetra.suggest(log)["links"].to_pylist():
        found[link["kind"]][int(link["source"]), int(link["target"])] = link["weight"]

    x, sizes = held * 1.0, held.sum(1)
    for kind, weights in ("all_baskets", sizes * 0 + 1), ("small_baskets", (sizes > 1) / sizes):
        ridge = 100 * (weights @ sizes) / sizes.sum()
        for target in range(6):
            rest = np.delete(x, target, 1)
            gram = rest.T @ (rest * weights[:, None])
            gram += np.diag(ridge + 1e-3 * gram.diagonal())
            slopes = np.linalg.solve(gram, rest.T @ (x[:, target] * weights))
            assert found[kind][:, target] == pytest.approx(np.insert(slopes, target, 0), abs=1e-5)
    pairs = [(sizes - 1)[owner == who] @ x[owner == who] for who in range(12)]
    theta = np.log((x.T @ x + 10) / (sum(np.outer(q, q) / q.sum() for q in pairs) + 10))
    np.fill_diagonal(theta, 0)
    assert found["beyond_habit"] == pytest.approx(theta, abs=1e-5)


def test_sampled_rivals_give_the_chances_of_all_rivals(monkeypatch):
    rng = np.random.default_rng(2)
    baskets = [[*(rng.zipf(1.4, 3) % 75 * 2)] for _ in range(1_500)]
    baskets = [[*basket, basket[0] + 1] if rng.random() < 0.5 else basket for basket in baskets]
    sampled = chances(posetra.suggest(baskets, [4, 10], pick=3))
    monkeypatch.setattr(examples, "CANDIDATES", 1_000)
    assert sampled == pytest.approx(chances(posetra.suggest(baskets, [4, 10], pick=3)), rel=0.1)


@pytest.mark.parametrize("width", [3, 40, 9_000])
def test_the_likeliest_are_those_of_a_full_sort(width):
    scores = np.random.default_rng(width).integers(50, size=(7, width)).astype(np.float32)
    scores[scores < 20] = -np.inf
    assert (likeliest(scores, 10) == np.argsort(-scores, kind="stable")[:, :10]).all()


@pytest.mark.parametrize("engine", ["duckdb", "sqlite"])
def test_the_manuals_query_gives_the_models_chances(shop, stored, cli, engine):
    cli("export", "model", "--out", "served.duckdb", *stored)
    manual = (ROOT / "docs" / "sql.md").read_text()
    query = "WITH " + re.search(r"(?s)-- The model starts here.(.*?)```", manual)[1]
    connection = duckdb.connect("served.duckdb")
    if engine == "sqlite":
        served, connection = connection, sqlite3.connect("")
        connection.execute("ATTACH '' AS model")
        for name in ("items", "nodes", "links", "weights", "summary"):
            rows = served.sql(f"FROM model.{name}")
            connection.execute(f"CREATE TABLE model.{name} ({', '.join(rows.columns)})")
            marks = ", ".join("?" * len(rows.columns))
            connection.executemany(f"INSERT INTO model.{name} VALUES ({marks})", rows.fetchall())
    sales = export().to_pylist()
    for items, customer in (["gin", "penne", "no such"], _SECRET), (["rum"], None), ([], _SECRET):
        connection.execute("CREATE TABLE cart (item TEXT)")
        connection.execute("CREATE TABLE past (order_id INTEGER, item TEXT, age DOUBLE)")
        for item in items:
            connection.execute("INSERT INTO cart VALUES (?)", [item])
        for line in (line for line in sales if line["customer"] == customer):
            row = line["receipt"], line["product"], (sales[-1]["date"] - line["date"]).days
            connection.execute("INSERT INTO past VALUES (?, ?, ?)", row)
        expected = chances(shop.suggest(items, for_=customer, pick=10))
        assert dict(connection.execute(query).fetchall()) == pytest.approx(expected, rel=1e-4)
        connection.execute("DROP TABLE cart")
        connection.execute("DROP TABLE past")


def test_a_stored_or_copied_model_suggests_the_same(shop, stored):
    carts = made_up.carts().set_column(1, "customer", pa.array([_SECRET, _SECRET, None, "x"]))
    loaded = posetra.Store("store").load("model")
    expected = shop.suggest(carts=carts)["suggestions"]
    for other in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert other.suggest(carts=carts)["suggestions"].equals(expected)
    (folder,) = {path.parent for path in Path("store").rglob("links.parquet")}
    assert {path.suffix for path in folder.iterdir()} == {".parquet", ".json"}


def test_nothing_that_is_handed_on_is_about_a_customer(cli, rows):
    pyarrow.csv.write_csv(export(40), "sales.csv")
    store = "--store", "store"
    cli("suggest", "sales.csv", "gin", "--for", _SECRET, "--name", "model", *store)
    cli("suggest", "model", "--for", _SECRET, "--name", "asked", *store)
    assert rows("sql", f"FROM model.history WHERE customer = '{_SECRET}'", *store)
    for name in ("model", "asked"):
        cli("report", name, "--out", "page.html", *store)
        page = Path("page.html").read_text()
        assert "cust-" not in page and ">habit" not in page and "own frequency" in page
    cli("export", "model", "--out", "served.duckdb", *store)
    served = duckdb.connect("served.duckdb")
    tables = [name for (name,) in served.sql("SELECT table_name FROM duckdb_tables()").fetchall()]
    assert "links" in tables and not {"history", "suggestions"} & set(tables)
    assert all("cust-" not in str(served.sql(f"FROM model.{name}").fetchall()) for name in tables)


def test_a_file_of_carts_is_answered_like_each_cart_alone(shop, stored, rows, write):
    lines = f"receipt,customer,product\nb,{_SECRET},gin\na,,rum\nb,{_SECRET},foil\nc,{_SECRET},\n"
    found = rows("suggest", "model", "--carts", write("carts.csv", lines), "--pick", 3, *stored)
    assert [row["cart"] for row in found] == list("bbbaaaccc")
    for cart, items, who in ("b", ["gin", "foil"], _SECRET), ("a", "rum", None), ("c", [], _SECRET):
        own = {row["item"]: row["chance"] for row in found if row["cart"] == cart}
        assert own == pytest.approx(chances(shop.suggest(items, for_=who, pick=3)), rel=1e-4)


def test_carts_of_a_log_of_baskets_are_numbered(rows, write):
    write("log.csv", "oat milk,rye\nred jam,tea,rye\nred jam,tea\noat milk,rye,egg\n" * 30)
    found = rows(
        "suggest", "log.csv", "--carts", write("c.csv", "oat milk\nred jam\n"), "--pick", 1
    )
    assert [(row["cart"], row["item"]) for row in found] == [(1, "rye"), (2, "tea")]


def test_unknown_items_and_customers_are_noted(shop):
    result = shop.suggest(["gin", "gim"], for_="nobody")
    assert {"items_unknown", "customers_unknown"} <= codes(result)
    assert chances(result) == chances(shop.suggest("gin")) and "nobody" not in str(result.notices)


def test_chances_sum_to_one_at_most_and_the_cart_is_never_suggested(shop):
    names = made_up.products()["product"].to_pylist()
    found = chances(shop.suggest(names[:5], pick=100))
    assert set(found) == set(names[5:]) and sum(found.values()) == pytest.approx(1, abs=1e-4)
    assert not chances(shop.suggest(names))


def test_a_rare_product_is_suggested_through_its_level():
    rng = np.random.default_rng(4)
    kinds = rng.integers(10, size=1_500)
    baskets = [[f"mix{k}-{rng.integers(60)}", f"icing{k}-{rng.integers(60)}"] for k in kinds]
    names = sorted({name for basket in baskets for name in basket} | {"mix3-new"})
    products = {"item": names, "type": [name.split("-")[0] for name in names]}
    log = posetra.read_transactions(
        [*baskets, ["mix3-new"]], item_table=products, item_levels="type"
    )
    found = posetra.suggest(log, "mix3-new")["suggestions"].to_pylist()
    assert all(row["item"].startswith("icing3") and row["because"] == ["mix3-new"] for row in found)


def test_the_order_of_the_rows_and_the_threads_change_nothing():
    sales = export(40)
    shuffled = sales.take(np.random.default_rng(0).permutation(sales.num_rows))
    roles = {"id": "receipt", "item": "product", "customer": "customer", "time": "date"}
    one, other = (
        chances(
            posetra.suggest(posetra.read_transactions(t, **roles), "gin", for_=_SECRET, threads=n)
        )
        for t, n in ((sales, 1), (shuffled, 2))
    )
    assert one == pytest.approx(other, rel=1e-4)


def test_a_log_that_spills_is_learned_too(small_batches):
    log = posetra.read_transactions([["a", "b"], ["c", "d"], ["e", "f", "c"]] * 10)
    assert next(iter(chances(posetra.suggest(log, "a")))) == "b"


def test_hostile_names_stay_text(cli):
    store = posetra.Store("store")
    store.save("model", posetra.Suggester().fit([HOSTILE[:3], HOSTILE[3:]] * 20))
    assert set(chances(store.load("model").suggest(HOSTILE[0], pick=2))) == set(HOSTILE[1:3])


def test_refusals_name_a_remedy(stored, cli, write):
    write("log.dat", "a b\nb c\na c d\n" * 10)
    cli(*tries(cli("suggest", "log.dat", "a", "--for", "17", code=2))[0])
    cli(*tries(cli("suggest", "model", "gin", "--customer", "who", *stored, code=2))[0])
    wrong = cli("suggest", "model", "--carts", write("c.csv", "id,sku\n1,gin\n"), *stored, code=2)
    assert "lacks 'receipt', 'product'" in wrong.stderr
    assert "too few baskets" in cli("suggest", write("one.dat", "a\nb\na\n"), code=2).stderr
    with pytest.raises(posetra.PosetraError, match="Call fit"):
        posetra.Suggester().suggest("gin")
