"""What is built on the tests: measures, names, relations, orders, stored runs and words."""

import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

import posetra
from helpers import HOSTILE, assert_same, by_items, from_cells, random_baskets
from posetra.present.registry import presenter_of

PRODUCTS = {
    "sku": ["1", "2", "3", "4", "5", "6", "7", "8", "9"],
    "title": ["Pasta", "Sauce", "Eggs", "Eggs", "BEERS/ALES", "Cider", "Fuel", "Gum", "Mints"],
    "aisle": ["dry", "jars", "eggs", "eggs", "drinks", "drinks", "kiosk", None, "sweets"],
}
FLAGS = ["--id", "order", "--item", "sku", "--value", "paid", "--keep", "household"]
TABLE = ["--item-table", "products.csv", "--item-name", "title", "--item-group", "aisle"]


@pytest.fixture(scope="module")
def lines():
    """Sauce follows pasta, cider beer and mints gum. Eggs exclude eggs, and fuel pasta."""
    rng = np.random.default_rng(0)
    onehot = rng.random((1_500, 9)) < 0.4
    for first, second, chance in ((0, 1, 0.9), (2, 3, 0.1), (4, 5, 0.8), (0, 6, 0.1), (7, 8, 0.7)):
        onehot[:, second] = rng.random(1_500) < np.where(onehot[:, first], chance, 0.4)
    order, item = np.nonzero(onehot)
    repeated = np.append(np.arange(len(order)), np.arange(0, len(order), 7))
    return pa.table(
        {
            "order": [f"order-{number}" for number in order[repeated]],
            "household": [f"home-{number % 50}" for number in order[repeated]],
            "sku": item[repeated] + 1,
            "paid": rng.integers(1, 900, len(repeated)) / 100,
        }
    )


@pytest.fixture
def shop(lines):
    pyarrow.csv.write_csv(lines, "lines.csv")
    pyarrow.csv.write_csv(pa.table(PRODUCTS), "products.csv")
    return posetra.read_transactions(
        "lines.csv",
        id="order",
        item="sku",
        value="paid",
        keep="household",
        item_table="products.csv",
        item_name="title",
        item_group="aisle",
    )


def literal_worth(lines, items):
    """What these items' lines are worth in each order that holds them all."""
    orders = {}
    for line in lines.to_pylist():
        if str(line["sku"]) in items:
            orders.setdefault(line["order"], []).append(line)
    return {
        order: sum(line["paid"] for line in own)
        for order, own in orders.items()
        if len({line["sku"] for line in own}) == len(items)
    }


@pytest.mark.parametrize("options", [{}, {"adjust": "size"}])
def test_the_measures_match_their_definitions(options):
    baskets = random_baskets(0, 200)

    def support(items):
        return np.mean([set(items) <= set(basket) for basket in baskets])

    result = posetra.interactions(baskets, all=True, max_size=4, min_count=5, **options)
    found = by_items(result["interactions"])
    assert {len(items) for items in found} == {2, 3, 4}
    for items, row in found.items():
        literal = {
            "support": support(items),
            "confidence": max(support(items) / support(set(items) - {item}) for item in items),
            "lift": support(items) / math.prod(support([item]) for item in items),
            "excess": row["count"] - row["expected"],
        }
        assert {name: row[name] for name in literal} == pytest.approx(literal)
    joined = result.sql(
        "SELECT any_value(items) = list(item ORDER BY item) AS same "
        "FROM interactions JOIN members USING (finding) GROUP BY finding"
    )
    assert joined["same"].to_pylist() == [True] * len(found)
    assert all(
        m["item_count"] == round(200 * support([m["item"]])) for m in result["members"].to_pylist()
    )


def test_value_is_what_the_shared_lines_are_worth(request, shop, lines):
    result = posetra.interactions(shop, all=True)
    for row in result["interactions"].to_pylist()[::9]:
        assert row["value"] == pytest.approx(sum(literal_worth(lines, row["items"]).values()))
    request.getfixturevalue("small_batches")
    assert_same(result, posetra.interactions(shop, all=True, counts="tiles"))


def test_groups_sort_the_pairs_and_only_one_group_makes_substitutes(shop):
    result = posetra.interactions(shop, max_size=2, min_effect=1)
    found = by_items(result["interactions"])
    assert {items: row["relation"] for items, row in found.items()} == {
        ("1", "2"): "complement",
        ("3", "4"): "substitute",
        ("5", "6"): "variety",
        ("1", "7"): "apart",
        ("8", "9"): "together",
    }
    assert found["1", "2"]["names"] == ["Pasta", "Sauce"] and found["8", "9"]["same_group"] is None
    assert result["substitutes"]["groups"].to_pylist() == [["eggs", "eggs"]]
    headlines = " ".join(presenter_of(result).headlines())
    assert "Pasta and Sauce share 5" in headlines and "Eggs (3) and Eggs (4)" in headlines
    assert "Fuel" not in headlines


def test_a_negative_triple_of_positive_pairs_is_an_overlap():
    log = from_cells([8000, 500, 500, 300, 500, 300, 300, 200])
    for narrowing in ({}, {"containing": "a"}):
        result = posetra.interactions(log, **narrowing)
        triple = by_items(result["interactions"])["a", "b", "c"]
        assert triple["theta"] < 0 and triple["lift"] > 1 and triple["relation"] == "overlap"
    told = presenter_of(result)
    assert "no reason to keep them apart" in " ".join(told.headlines())
    assert "Plain lift points the wrong way for 1 finding" in " ".join(told.findings())
    mixed = posetra.interactions(from_cells([8000, 500, 500, 300, 3000, 100, 100, 5]))
    assert by_items(mixed["interactions"])["a", "b", "c"]["relation"] == "weaker"


def test_explain_lists_the_orders_and_a_report_does_not(shop, lines):
    result = posetra.explain(shop, ["Pasta", "2"])
    orders = result["orders"].to_pydict()
    assert dict(zip(orders["order_id"], orders["value"], strict=True)) == pytest.approx(
        literal_worth(lines, ["1", "2"])
    )
    assert orders["household"][0].startswith("home-") and "order_value" in orders
    result.report("page.html")
    page = Path("page.html").read_text()
    assert "Pasta and Sauce share" in page and "order-" not in page.replace("border-", "")
    assert "home-" not in page


def test_suggestions_match_parts_of_names(shop):
    with pytest.raises(posetra.PosetraError, match="Did you mean 'BEERS/ALES'"):
        posetra.explain(shop, ["beer", "Cider"])
    with pytest.raises(posetra.PosetraError, match=r"are called 'Eggs'\. Give one of '3'"):
        posetra.interactions(shop, containing="Eggs")
    assert posetra.explain(shop, ["BEERS/ALES", "Cider"]).summary["reported"]


@pytest.mark.parametrize("item", ["sex=male", "class=1st"])
def test_a_run_is_narrowed_as_a_search_would_be(item):
    run = posetra.interactions("example:titanic")
    narrowed = posetra.interactions(run, containing=item, min_effect=0.6)
    searched = posetra.interactions("example:titanic", containing=item, min_effect=0.6)
    columns = [c for c in run["interactions"].column_names if c not in ("finding", "mirror_of")]
    assert narrowed["interactions"].select(columns) == searched["interactions"].select(columns)
    assert narrowed.summary == searched.summary
    assert narrowed["members"]["item"] == searched["members"]["item"]


def test_stored_runs_answer_without_a_search(shop, cli, rows, monkeypatch):
    monkeypatch.setenv("POSETRA_STORE", "store")
    cli("import", "lines.csv", *FLAGS, *TABLE, "--name", "log")
    cli("interactions", "log", "--adjust", "size", "--name", "run")
    cli("interactions", "lines.csv", *FLAGS, "--adjust", "size", "--name", "from_file")
    searched = {
        table: rows("explain", "log", "1", "2", "--adjust", "size", "--table", table)
        for table in ("cells", "orders")
    }
    monkeypatch.setattr("posetra.itemsets.interactions.screening.Screening.__init__", None)
    for table, wanted in searched.items():
        assert rows("explain", "run", "Pasta", "Sauce", "--table", table) == wanted
    assert rows("explain", "from_file", "1", "2") == searched["cells"]
    assert "keeps only its findings" in cli("explain", "from_file", "1", "2", "7").stderr
    assert "Not in this run" in cli("explain", "run", "Pasta", "Cider").stdout
    assert all("5" in row["items"] for row in rows("interactions", "run", "--containing", 5))
    assert "--alpha cannot change" in cli("interactions", "run", "--alpha", 0.1, code=2).stderr
    assert "--item cannot apply" in cli("explain", "run", 1, 2, "--item", "x", code=2).stderr


def test_a_run_does_not_list_the_orders_of_another_log(shop, lines):
    run = posetra.interactions(shop)
    shorter = posetra.read_transactions(lines.slice(0, 2_000), id="order", item="sku")
    result = posetra.explain(run, ["1", "2"], log=shorter)
    assert "orders" not in result and "log_changed" in [n.code for n in result.notices]


def test_a_run_from_the_first_release_still_shows_and_narrows():
    run = posetra.interactions("example:titanic")
    columns = run["interactions"].column_names
    tables = {
        "interactions": run["interactions"].select(columns[: columns.index("worst_rank") + 1]),
        "summary": run["summary"].drop_columns("unit"),
    }
    old = posetra.Result("interactions", tables, run.parameters, run.origin)
    old.report("old.html")
    assert posetra.interactions(old, containing="class=1st").summary["reported"] > 0
    explained = posetra.explain(old, ["sex=female", "survived=yes"])
    assert explained["cells"]["observed"].to_pylist() == [None, None, None, 344]
    explained.report("explained.html")


@pytest.mark.parametrize("kind", ["intervals", "network", "complements", "substitutes"])
def test_pictures_keep_long_and_hostile_names_apart(kind):
    long = "the same very long beginning " * 4
    names = [f"{long}small", f"{long}large", f"{long}other", *HOSTILE[1:]]
    result = posetra.interactions([names[::2], names[1::2]] * 40, max_size=2)
    figure = result.plot(kind, out="a.svg", top=40)
    text = " ".join(ElementTree.parse("a.svg").getroot().itertext())
    assert figure.legends and all(word in text for word in ("small", "large", "other", "$x$"))
