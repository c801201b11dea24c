"""Interactions at the levels of a catalogue, against the same logs rolled up by hand."""

import math
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

import posetra
from helpers import by_items, notes, tries
from posetra._datasets import catalogues
from posetra.itemsets.levels import rolling
from posetra.tables.baskets import Baskets

_SHELVES = ("shelf0", "shelf1")
_PLAIN = {"adjust": "none", "max_size": 2, "min_count": 10}


def read(lines, products, **more):
    given = {"item_table": products, "item_levels": "shelf,aisle"}
    return posetra.read_transactions(lines, id="order", item="product", **given, **more)


def small_shop(link=0.5, seed=0):
    """Every line is worth 2. product2 brings product3, and so links their shelves."""
    sizes = {"customers": 150, "aisles": 3, "shelves": 6, "products": 24, "size": 2}
    lines, products = catalogues.shop(seed, habits=False, link=link, untyped=0.05, **sizes)
    brought = lines.filter(pa.compute.field("product") == "product2") if link else lines[:0]
    brought = brought.set_column(1, "product", pa.repeat("product3", len(brought)))
    lines = pa.concat_tables([lines, brought]).group_by(["order", "product"]).aggregate([])
    return lines.append_column("paid", pa.repeat(2.0, len(lines))), products


def by_hand(lines, products, level):
    """The log with each product's node in its place, and no item where it has none."""
    column = "product" if level == "item" else level
    node = dict(zip(products["product"].to_pylist(), products[column].to_pylist(), strict=True))
    nodes = [node[product] for product in lines["product"].to_pylist()]
    table = {"order": lines["order"], "node": nodes, "paid": lines["paid"]}
    return posetra.read_transactions(table, id="order", item="node", value="paid")


@pytest.fixture(scope="module")
def log():
    return read(*small_shop(), value="paid")


@pytest.fixture(scope="module")
def run(log):
    return posetra.interactions(log, **_PLAIN)


def test_each_level_is_its_rolled_up_log_and_all_are_one_family(log):
    result = posetra.interactions(log, all=True, **_PLAIN)
    found, alone = by_items(result["interactions"]), {}
    for level in ("item", "shelf", "aisle"):
        own = posetra.interactions(by_hand(*small_shop(), level), all=True, **_PLAIN)
        alone |= {k: row | {"level": level} for k, row in by_items(own["interactions"]).items()}
    assert found.keys() == alone.keys() and result.summary["tests"] == len(alone)
    holm = 0.0
    for place, (items, row) in enumerate(
        sorted(alone.items(), key=lambda pair: pair[1]["log10_p"])
    ):
        holm = max(holm, min(10 ** row["log10_p"] * (len(alone) - place), 1))
        assert found[items]["p_adjusted"] == pytest.approx(holm)
        for column in ("level", "count", "theta", "log10_p", "value"):
            assert found[items][column] == pytest.approx(row[column])


def test_beneath_counts_the_findings_under_a_pair(run):
    above = {row["node"]: row["parent"] for row in run["nodes"].to_pylist()}
    found = by_items(run["interactions"])
    lifted = [{above[node] for node in items} for items in found]
    lifted += [{above.get(node) for node in nodes} for nodes in lifted if "shelf" in str(nodes)]
    assert all(row["beneath"] == lifted.count(set(items)) for items, row in found.items())
    assert found["shelf2", "shelf3"]["beneath"] >= 1
    assert [row["finding"] for row in found.values()] == list(range(1, len(found) + 1))
    members = run.sql(
        "SELECT list(item ORDER BY item) AS m FROM members GROUP BY finding ORDER BY finding"
    )
    assert list(map(tuple, members["m"].to_pylist())) == list(found)


def test_a_link_leads_at_its_widest_level_and_then_where_it_stands_out(run):
    order, found = list(by_items(run["interactions"])), by_items(run["interactions"])
    wide, standing_out = order.index(("shelf2", "shelf3")), order.index(("product2", "product3"))
    assert wide < standing_out <= wide + 3 and found["product2", "product3"]["leads"]
    assert found["product2", "product3"]["log10_p"] < found["shelf2", "shelf3"]["log10_p"]


def test_findings_that_restate_a_wider_one_come_last():
    log = read(*catalogues.shop(0, customers=150, products=60, size=4, habits=False, link=0.8))
    found = posetra.interactions(log, max_size=2)["interactions"].to_pylist()
    leads = [row["leads"] for row in found]
    assert leads == sorted(leads, reverse=True) and found[0]["level"] != "item"
    assert not leads[-1] and found[-1]["level"] == "item"


def test_coverage_is_the_share_of_the_lines_that_could_be_tested(log):
    counts = np.sort(log.item_counts)
    result = posetra.interactions(log, **_PLAIN | {"min_count": int(counts[-5])})
    items, shelves, _ = result["coverage"].to_pylist()
    assert (items["tested"], shelves["tested"]) == (5, 6)
    assert (
        items["line_share"]
        == items["value_share"]
        == pytest.approx(counts[-5:].sum() / counts.sum())
    )


def test_a_link_between_shelves_shows_where_no_pair_of_products_does():
    result = posetra.interactions(read(*catalogues.shop(0, link=0.2)), max_size=2)
    found = by_items(result["interactions"])
    assert found[_SHELVES]["beneath"] == 0 and found[_SHELVES]["theta"] > 0
    assert set(found) <= {_SHELVES, ("aisle0", "aisle1")} and result.summary["customer"]


def test_shops_without_links_give_no_finding_at_any_level():
    sizes = {"customers": 150, "products": 60, "untyped": 0.1}
    shops = (catalogues.shop(seed, habits=seed % 2 == 0, **sizes) for seed in range(4))
    assert (
        sum(posetra.interactions(read(*shop), max_size=2).summary["significant"] for shop in shops)
        == 0
    )


def test_containing_takes_a_node_and_points_from_an_item_to_its_shelf(log, run):
    for source in (log, run):
        found = by_items(
            posetra.interactions(source, containing="shelf0", **_PLAIN)["interactions"]
        )
        assert set(found) == {items for items in by_items(run["interactions"]) if "shelf0" in items}
        assert (
            found[_SHELVES]["p_adjusted"] == by_items(run["interactions"])[_SHELVES]["p_adjusted"]
        )
    assert "'shelf0', is in" in notes(posetra.interactions(log, containing="product0", **_PLAIN))
    with pytest.raises(posetra.PosetraError, match="give names of one"):
        posetra.interactions(log, containing=["shelf0", "product1"], **_PLAIN)


def test_explain_agrees_with_the_run(log, run):
    pair, row = ["shelf2", "shelf3"], by_items(run["interactions"])["shelf2", "shelf3"]
    results = [posetra.explain(log, pair, **_PLAIN), posetra.explain(run, pair, log=log)]
    for result in [*results, posetra.explain(run, pair)]:
        (own,) = result["subsets"].to_pylist()
        assert all(
            own[c] == pytest.approx(row[c]) for c in ("level", "beneath", "log10_p_adjusted")
        )
        assert ("product2", "product3") in by_items(result["related"])
    for source in (log, run):
        wider = posetra.explain(source, ["product2", "product3"], **_PLAIN)["related"]
        assert ("shelf2", "shelf3") in by_items(wider)
    assert all(result["orders"].num_rows == row["count"] for result in results)


def test_direct_is_judged_within_each_level():
    rng = np.random.default_rng(0)
    first = rng.random(3_000) < 0.4
    second = first ^ (rng.random(3_000) < 0.2)
    order, shelf = np.nonzero(
        np.c_[first, second, second ^ (rng.random(3_000) < 0.2), first | True]
    )
    lines = {"order": order, "product": shelf * 200 + rng.integers(200, size=len(shelf))}
    products = {
        "product": np.arange(800),
        "shelf": np.repeat(list("abcd"), 200),
        "aisle": ["x"] * 800,
    }
    found = by_items(
        posetra.interactions(read(lines, products), direct=True, **_PLAIN)["interactions"]
    )
    assert {items: row["direct"] for items, row in found.items()} == {
        ("a", "b"): True,
        ("b", "c"): True,
        ("a", "c"): False,
    }
    assert found["a", "c"]["explained_by"] == ["b"]


def two_months():
    (before, products), (after, _) = small_shop(link=0), small_shop(link=0.6)
    after = after.set_column(0, "order", pa.compute.add(after["order"], 10**6))
    months = [
        t.append_column("month", pa.repeat(m, len(t))) for t, m in ((before, "a"), (after, "b"))
    ]
    return pa.concat_tables(months), products


def test_a_change_between_shelves_is_found():
    result = posetra.changes(read(*two_months(), keep="month"), between="month", **_PLAIN)
    row = by_items(result["changes"])[_SHELVES]
    assert (row["level"], row["highest"]) == ("shelf", "b")
    assert row["log10_p_adjusted"] == pytest.approx(
        row["log10_p"] + math.log10(result.summary["tests"]), abs=0.05
    )
    own = [r for r in result["levels"].to_pylist() if r["finding"] == row["finding"]]
    assert [tuple(r["items"]) for r in own] == [_SHELVES] * 2


def test_the_query_and_the_kernel_roll_up_alike():
    rng = np.random.default_rng(0)
    baskets = Baskets.from_lines(
        rng.integers(50, size=200), rng.integers(30, size=200), np.ones(52, int)
    )
    node_of = rng.integers(5, size=30).astype(np.int32)
    by_query, by_kernel = rolling.by_query(node_of, baskets)[0], rolling.by_kernel(node_of, baskets)
    assert by_query.to_arrow().equals(by_kernel.to_arrow())


def test_the_commands_know_an_imported_logs_levels(cli, rows, monkeypatch):
    monkeypatch.setenv("POSETRA_STORE", "store")
    for name, table in zip(("lines.csv", "products.csv"), two_months(), strict=True):
        pyarrow.csv.write_csv(table, name)
    levels = "--item-table", "products.csv", "--item-levels", "shelf,aisle", "--item-group", "aisle"
    cli(
        "import",
        "lines.csv",
        "--id",
        "order",
        "--item",
        "product",
        "--keep",
        "month",
        *levels,
        "--name",
        "log",
    )
    printed = cli("interactions", "log", "--name", "run").stdout
    assert "6 of 6 could be tested" in printed and "% of the lines" in printed
    assert "above and beneath" in cli("explain", "run", "shelf2", "shelf3").stdout
    assert {r["level"] for r in rows("interactions", "log", "--item-levels", "aisle")} <= {
        "item",
        "aisle",
    }
    assert rows(
        *tries(cli("interactions", "log", "--containing", "product2", "--adjust", "none"))[0]
    )
    assert (
        "shelf0 + shelf1" in cli("changes", "log", "--between", "month", "--name", "moved").stdout
    )
    for name in ("run", "moved"):
        cli("report", name, "--out", "page.html")
        assert "shelf0" in Path("page.html").read_text()
