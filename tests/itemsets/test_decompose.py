import math
from collections import Counter

import numpy as np
import pytest

import literal
import posetra
from helpers import assert_same, bag, by_items, from_cells, random_baskets
from posetra.itemsets.decompose import lattice


def check(result, counts, at_most):
    nodes, covers = literal.decompose(counts, at_most)
    found = by_items(result["nodes"])
    assert found.keys() == nodes.keys()
    for items, truth in nodes.items():
        assert {key: found[items][key] for key in truth} == pytest.approx(truth, abs=1e-10)
    name = {row["node"]: items for items, row in found.items()}
    assert {(name[e["below"]], name[e["above"]]) for e in result["edges"].to_pylist()} == covers


def pooled(counts, min_count):
    kept = {basket: count for basket, count in counts.items() if basket and count >= min_count}
    return {(): counts.total() - sum(kept.values()), **kept}


@pytest.mark.parametrize("name", ["two_items", "ten_baskets"])
def test_worked_examples(expected, name):
    case = expected("decompose")[name]
    for source in (case["baskets"], f"example:{name.replace('_', '-')}"):
        found = by_items(posetra.decompose(source, min_support=case["min_support"])["nodes"])
        assert len(found) == len(case["nodes"])
        for node in case["nodes"]:
            for key in ("count", "eta", "theta", "kl"):
                assert found[tuple(node["items"])][key] == pytest.approx(node[key], abs=1e-9)


@pytest.mark.parametrize("index", range(6))
def test_reference_files(data, expected, index):
    case = expected("decompose")["files"][index]
    log = posetra.read_transactions(data / case["file"])
    result = posetra.decompose(log, min_support=case["min_support"])
    for key in ("transactions", "nodes", "edges", "bottom_count"):
        assert result.summary[key] == case[key]
    kl = result["nodes"]["kl"].to_numpy()
    assert (kl.max(), kl.sum()) == pytest.approx((case["max_kl"], case["sum_kl"]), rel=1e-8)
    assert result.summary["significant"] == case["significant_published_df"]
    one = posetra.decompose(log, min_support=case["min_support"], df=1, counts="tiles")
    assert one.summary["significant"] == case["significant_df_1"]


def test_the_root_near_an_end(data, expected):
    case = expected("decompose")["root_near_an_end"]
    result = posetra.decompose(data / case["file"], min_support=case["min_support"])
    found = result.sql(f"FROM nodes WHERE size = {case['size']} AND count = {case['count']}")
    assert found["g"].to_pylist() == pytest.approx([case["g"]], rel=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_subsets_match_the_definition(seed):
    baskets = random_baskets(seed, 70)
    check(
        posetra.decompose(baskets, min_count=2),
        pooled(bag(baskets), 2),
        lambda a, b: set(a) <= set(b),
    )


@pytest.mark.parametrize("counts", ["sql", "tiles"])
def test_prefixes_keep_order_and_repeats(counts):
    rng = np.random.default_rng(0)
    paths = [rng.choice(["home", "cart"], rng.integers(0, 4)).tolist() for _ in range(60)]
    result = posetra.decompose(paths, poset="prefix", min_count=2, counts=counts)
    check(result, pooled(Counter(map(tuple, paths)), 2), lambda a, b: b[: len(a)] == a)


def test_divisors_have_one_as_their_bottom():
    numbers = [1, 1, 2, 2, 2, 3, 4, 6, 6, 12, 12, 12, 9]
    counts = Counter((str(n),) for n in numbers)
    check(
        posetra.decompose(numbers, poset="divides"), counts, lambda a, b: int(b[0]) % int(a[0]) == 0
    )


def test_edges_pass_through_elements_without_data(rows, write):
    write("seen.csv", "state,n\nstart,5\nleft,3\nend,2\n")
    write("edges.csv", "from,to\nstart,left\nleft,hidden\nhidden,end\n")
    nodes = rows("decompose", "seen.csv", "--weight", "n", "--edges", "edges.csv")
    assert {n["items"][0]: n["eta"] for n in nodes} == {"start": 1.0, "left": 0.5, "end": 0.2}


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (["a", "b"], {"edges": [("a", "b"), ("b", "a")]}, "cycle"),
        (["a", "b"], {"edges": [("x", "y")]}, "same names"),
        (["4", "x"], {"poset": "divides"}, "positive integers"),
        ([["2", "4"]], {"poset": "divides"}, "one element in each row"),
        ([["a"]], {"min_count": 2, "min_support": 0.1}, "Give one"),
        ([["a"]], {"alpha": 2}, "`alpha`"),
    ],
)
def test_refusals(source, options, message):
    with pytest.raises(posetra.PosetraError, match=message):
        posetra.decompose(source, **options)


def test_a_bottom_without_mass_keeps_scores_finite():
    result = posetra.decompose([["a"]] * 3 + [["b"]] * 2 + [["a", "b"]])
    nodes = by_items(result["nodes"])
    assert nodes[()]["theta"] == -math.inf and nodes["a",]["theta"] == math.inf
    assert nodes["a",]["kl"] == pytest.approx(math.log(2) / 2)
    assert "no mass" in result.notices[0]


@pytest.mark.parametrize("threads", [1, 3])
def test_no_path_or_batch_size_changes_the_result(request, threads):
    baskets = random_baskets(1, 400, 7)
    whole = posetra.decompose(baskets, min_count=3, counts="sql")
    request.getfixturevalue("small_batches")
    lines = [{"order": i, "item": item} for i, b in enumerate(baskets) for item in b or [None]]
    log = posetra.read_transactions(lines[::-1], id="order", item="item", threads=threads)
    for counts in ("sql", "tiles"):
        assert_same(whole, posetra.decompose(log, min_count=3, counts=counts, threads=threads))


def test_from_the_command_line_to_sql(cli, data):
    retail = data / "transactions/retail.dat"
    run = cli("decompose", retail, "--min-support", "0.0001", "--store", "s", "--name", "shop")
    assert "96%" in run.stderr and "interactions" in run.stderr
    query = "SELECT count(*) AS n FROM shop.nodes WHERE significant"
    assert cli("sql", query, "--store", "s", "--format", "json").stdout == '[{"n": 42}]\n'


def test_a_notice_when_rarity_drives_the_scores(data):
    bread = posetra.read_transactions(data / "transactions/bread_basket.csv", id=3, item=4)
    result = posetra.decompose(bread)
    assert result.summary["bottom_count"] < bread.total / 5
    assert result.notices[-1].code == "rarity_drives" and "`information`" in result.notices[-1]


def test_no_notice_when_a_link_drives_the_scores():
    assert not posetra.decompose(from_cells([400, 100, 100, 300])).notices
    assert not posetra.decompose("example:ten-baskets", min_support=0.2).notices


def test_a_poset_that_cannot_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(lattice, "_BYTES_PER_PAIR", 10**7)
    log = from_cells(range(1, 9))
    with pytest.raises(posetra.PosetraError, match="do not fit"):
        posetra.decompose(log, memory_limit="300MB")
    assert posetra.decompose(log, memory_limit="1GB").summary["nodes"] == 8
