"""The tuned counts and the cheap bounds, held to SQL and to testing everything."""

import numpy as np
import pytest

import posetra
from helpers import assert_same, by_items
from posetra._datasets import generators
from posetra.itemsets.counting.by_class import class_supports
from posetra.itemsets.counting.families import Parts, distinct_sets
from posetra.itemsets.counting.pairs import pair_supports, pairs_of
from posetra.itemsets.counting.supports import SupportCounter
from posetra.numerics.arrays import crossed, kept_offsets, offsets_of, row_sums
from posetra.runtime import Resources
from posetra.tables import spark


def codes(result):
    return {notice.code for notice in result.notices}


def significant(result):
    rows = by_items(result["interactions"])
    return {items: row["log10_p_adjusted"] for items, row in rows.items() if row["significant"]}


@pytest.mark.parametrize("length", [0, 1, 63, 64, 65, 128, 1000])
def test_sums_and_boundaries_of_ragged_rows(length):
    rng = np.random.default_rng(length)
    offsets = offsets_of(rng.multinomial(length, rng.dirichlet(np.full(40, 0.3))))
    kept, words = rng.random(length) < 0.6, rng.integers(2**32, size=length, dtype=np.uint32)
    assert kept_offsets(kept, offsets).tolist() == [sum(kept[:end]) for end in offsets]
    rows = np.split(words, offsets[1:-1])
    assert row_sums(words, offsets).tolist() == [sum(row.tolist()) % 2**32 for row in rows]


@pytest.mark.parametrize("kinds", ["i", "f", "ii", "ni", "hh", "fin", "ihf"])
@pytest.mark.parametrize("length", [0, 200])
def test_crossed_labels_are_the_places_of_the_sorted_combinations(kinds, length):
    rng = np.random.default_rng(length)
    values = {
        "i": [0, 3, 9],
        "n": [-1, 0, 4],
        "h": [1, 2**62],
        "f": [-0.5, 0.25],
        "b": [False, True],
    }
    labels = [rng.choice(values[kind], length) for kind in kinds]
    rows = list(zip(*(own.tolist() for own in labels), strict=True))
    assert crossed(*labels).tolist() == [sorted(set(rows)).index(row) for row in rows]


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("batch_values", [16, 100_000])
def test_all_pairs_at_once_are_the_matrix_product(monkeypatch, batch_values, compiled):
    onehot = generators.independent_items(300, np.geomspace(0.01, 0.5, 40), sigma=1)
    weights = np.random.default_rng(0).integers(0, 3, 300)
    log = posetra.read_transactions(generators.as_baskets(onehot, n=weights), weight="n")
    monkeypatch.setattr(Resources, "batch_values", batch_values)
    items = np.random.default_rng(0).permutation(log.items.num_rows)[:30]
    columns = onehot[:, [int(name) for name in log.items["name"].take(items).to_pylist()]]
    product = np.triu(columns.T * weights @ columns, 1)
    keys, counts = pair_supports(log, items, compiled=compiled)
    assert pairs_of(keys, 30).tolist() == np.argwhere(product).tolist()
    assert counts.tolist() == product[product > 0].tolist()


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("batch_values", [16, 100_000])
@pytest.mark.parametrize("tuned", [False, True])
def test_counts_by_class_are_those_of_the_baskets(monkeypatch, tuned, batch_values, size):
    onehot = generators.independent_items(300, np.geomspace(0.05, 0.6, 14), sigma=1)
    rng = np.random.default_rng(0)
    weights = rng.integers(0, 3, 300)
    log = posetra.read_transactions(generators.as_baskets(onehot, n=weights), weight="n")
    monkeypatch.setattr(Resources, "batch_values", batch_values)
    onehot = onehot[:, [int(name) for name in log.items["name"].to_pylist()]]
    parts = Parts.subsets_of(np.array([rng.permutation(12)[:size] for _ in range(40)], np.int32))
    itemsets = [[], *(row for matrix in parts.itemsets for row in matrix)]
    most, counter = np.full(len(itemsets), 3), SupportCounter(log, tuned)
    found = class_supports(counter, parts, lambda baskets: baskets.sizes % 3, 3, most, "Counting")
    wanted = [np.bincount(onehot.sum(1) % 3, weights * onehot[:, x].all(1), 3) for x in itemsets]
    assert (found.toarray() == wanted).all()


@pytest.mark.parametrize("largest", [3, 10_000])
def test_distinct_sets(largest):
    members = np.random.default_rng(0).choice([0, 1, largest], (50, 3))
    distinct, place = distinct_sets(members)
    sets = np.sort(members)
    assert (distinct == np.unique(sets, axis=0)).all() and (distinct[place] == sets).all()


@pytest.mark.parametrize("correction", ["holm", "fdr", "none"])
@pytest.mark.parametrize("options", [{}, {"by": "shop"}, {"adjust": "size"}])
def test_dismissing_by_bounds_loses_no_finding(options, correction):
    rng = np.random.default_rng(0)
    onehot = generators.independent_items(1_500, np.geomspace(0.003, 0.4, 30), sigma=0.7)
    onehot[:, 28] &= ~onehot[:, 29]
    onehot[:700, 5], onehot[:300, 20] = onehot[:700, 6], onehot[:300, 21]
    table = generators.as_baskets(onehot, shop=rng.zipf(1.3, 1_500) % 400)
    log = posetra.read_transactions(table, keep="shop")
    options = {"min_count": 3, "correction": correction, "counts": "tiles", **options}
    screened, everything = (posetra.interactions(log, all=x, **options) for x in (False, True))
    assert ("28", "29") in significant(screened)
    assert significant(screened) == pytest.approx(significant(everything))
    for fact in ("candidates", "tests_2", "tests_3"):
        assert screened.summary[fact] == everything.summary[fact]


def test_pairs_that_never_meet_are_counted_but_not_kept():
    baskets = [[item, item + 1] for item in range(0, 20_000, 2)] * 2
    result = posetra.interactions(baskets, min_count=1, memory_limit="400MB")
    assert result.summary["tests"] == 20_000 * 19_999 // 2


def test_thousands_of_strata_search_the_same_items_and_leave_theta_unbiased():
    rng = np.random.default_rng(0)
    shop = np.arange(12_000) // 2
    rates = rng.gamma(2, 0.25, (6_000, 8))[shop]
    onehot = generators.purchases(rates, rng)
    generators.plant(onehot, rates, [0, 1], 1.0, rng)
    log = posetra.read_transactions(generators.as_baskets(onehot, shop=shop), keep="shop")
    pooled, by_shop = posetra.interactions(log), posetra.interactions(log, by="shop")
    assert by_shop.summary["candidates"] == pooled.summary["candidates"]
    (row,) = by_shop["interactions"].to_pylist()
    assert row["items"] == ["0", "1"] and row["theta"] == pytest.approx(1.0, abs=0.2)


def test_strata_are_counted_in_several_passes_when_memory_is_short(monkeypatch):
    onehot = generators.independent_items(400, np.full(7, 0.4))
    table = generators.as_baskets(onehot, shop=np.arange(400) % 9)
    log, options = posetra.read_transactions(table, keep="shop"), {"by": "shop", "all": True}
    whole = posetra.interactions(log, counts="sql", **options)
    monkeypatch.setattr("posetra.itemsets.counting.by_stratum._LEAST_ROOM", 200)
    monkeypatch.setattr("posetra.itemsets.counting.by_stratum._BYTES_PER_COUNT", 10**12)
    assert_same(whole, posetra.interactions(log, counts="tiles", **options))


def test_adjusting_for_size_with_twelve_items():
    rng = np.random.default_rng(0)
    rates = rng.lognormal(-0.4, 0.9, (100_000, 1)) * 0.4 * np.arange(1, 13) ** -0.7
    onehot = generators.purchases(rates, rng)
    generators.plant(onehot, rates, [0, 1], 0.7, rng)
    result = posetra.interactions(generators.as_baskets(onehot[onehot.any(1)]), adjust="size")
    assert list(significant(result)) == [("0", "1")] and not codes(result)


def test_a_memory_limit_that_raises_the_default_threshold_says_so():
    rng = np.random.default_rng(0)
    baskets = [rng.choice(800, 100, replace=False).tolist() for _ in range(60)]
    free, tight = (
        posetra.interactions(baskets, max_size=2, memory_limit=x) for x in (None, "300MB")
    )
    assert free.summary["min_count"] < tight.summary["min_count"] and tight.summary["tests"]
    assert codes(tight) - codes(free) == {"threshold_raised_for_memory"}


def test_the_default_threshold_never_refuses_its_own_choice():
    result = posetra.interactions([list(range(900))] * 6 + [[0]], memory_limit="300MB")
    assert "threshold_raised_for_memory" in codes(result) and not result.summary["candidates"]


def test_max_size_has_a_limit():
    with pytest.raises(posetra.PosetraError, match="more than 10 items"):
        posetra.interactions("example:titanic", max_size=11)


def test_the_first_look_keeps_rare_items_that_always_come_with_a_very_common_one():
    """Such a count cannot rise far, so its upper tail is far lighter than Poisson's."""
    rng = np.random.default_rng(0)
    onehot = rng.random((3_000, 40)) < np.linspace(0.03, 0.1, 40)
    onehot[:, 0], onehot[:, 1] = rng.random(3_000) < 0.9, True
    onehot[:, 2:] &= onehot[:, :1]
    table = generators.as_baskets(onehot, shop=rng.integers(2, size=3_000))
    log = posetra.read_transactions(table, keep="shop")
    options = {"by": "shop", "max_size": 2, "alpha": 1e-4, "adjust": "none"}
    screened, everything = (posetra.interactions(log, all=x, **options) for x in (False, True))
    assert significant(screened) == pytest.approx(significant(everything))
    assert len(significant(screened)) >= 20


@pytest.mark.parametrize("partitions", [1, 3])
def test_counts_on_spark_add_up_beyond_32_bits(monkeypatch, partitions):
    rows = generators.as_baskets(np.ones((1, 2), dtype=bool), n=[2**30])
    log = posetra.read_transactions(rows, weight="n")
    batches = [next(log.batches()).to_arrow()] * (3 // partitions)
    monkeypatch.setattr(Resources, "batch_values", 1)
    monkeypatch.setattr(spark, "gather", lambda _, task: [task(batches)] * partitions)
    remote = spark.SparkTransactions(log.items, 3 * log.total, log.stream)
    assert pair_supports(remote, np.arange(2))[1].tolist() == [3 * 2**30]
