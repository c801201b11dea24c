import itertools
import math

import numpy as np
import pyarrow as pa
import pytest
import statsmodels.api as sm

import literal
import posetra
from helpers import assert_same, by_items, from_cells, random_baskets
from posetra._datasets import generators


def top_row(cells, **options):
    size = len(cells).bit_length() - 1
    result = posetra.interactions(
        from_cells(cells), min_count=1, max_size=size, all=True, **options
    )
    return by_items(result["interactions"])[tuple("abcdef"[:size])]


def test_reference_tables(expected):
    for case in expected("interactions")["tables"].values():
        row = top_row(case["cells"])
        for key in ("expected", "theta", "g", "log10_p"):
            assert row[key] == pytest.approx(case[key], rel=1e-8, abs=1e-9)


def test_reference_groceries(data, expected):
    case = expected("interactions")["groceries"]
    log, options = posetra.read_transactions(data / case["file"]), {"min_count": 30, "max_size": 4}
    options["adjust"] = "none"
    result = posetra.interactions(log, correction="bonferroni", all=True, **options)
    sizes = result.sql(
        "SELECT size::TEXT, count(*), count(*) FILTER (significant) FROM interactions GROUP BY 1"
    )
    sizes = list(zip(*(column.to_pylist() for column in sizes.columns), strict=True))
    assert {size: tests for size, tests, _ in sizes} == case["tests_by_size"]
    assert {size: found for size, _, found in sizes if found} == case[
        "significant_bonferroni_by_size"
    ]
    assert result.summary["tests"] == case["tests"]
    found = by_items(result["interactions"])
    for row in case["rows"]:
        for key in ("count", "expected", "theta", "g", "log10_p"):
            assert found[tuple(row["items"])][key] == pytest.approx(row[key], rel=1e-8)
        assert (
            posetra.explain(log, row["items"], **options)["cells"]["observed"].to_pylist()
            == row["cells"]
        )


@pytest.mark.parametrize("size", [2, 3, 4, 5])
@pytest.mark.parametrize("seed", range(3))
def test_g_is_the_deviance_of_a_poisson_regression(size, seed):
    cells = np.random.default_rng(seed).integers(1, 200, 2**size)
    design = np.array([[s & t == t for t in range(2**size - 1)] for s in range(2**size)], float)
    fit, row = (
        sm.GLM(cells, design, sm.families.Poisson()).fit(),
        top_row(cells.tolist(), counts="tiles"),
    )
    assert (row["g"], row["expected"]) == pytest.approx((fit.deviance, fit.mu[-1]), rel=1e-6)


@pytest.mark.parametrize("correction", ["holm", "bonferroni", "fdr", "none"])
@pytest.mark.parametrize("seed", range(3))
def test_the_search_matches_the_definition(seed, correction):
    baskets = [
        b + ["zz"] * ("aa" in b and i % 9 > 0) for i, b in enumerate(random_baskets(seed, 90))
    ]
    tables = {x: literal.cells_of(baskets, x) for x in literal.candidates(baskets, 7, 4)}
    p = {x: float(value) for x, cells in tables.items() if (value := literal.exact_p(cells))}
    adjusted = dict(zip(p, literal.adjust(list(p.values()), correction), strict=True))
    options = {"min_count": 7, "max_size": 4, "correction": correction}
    found = by_items(
        posetra.interactions(baskets, all=True, counts="tiles", **options)["interactions"]
    )
    assert {x: row["p_adjusted"] for x, row in found.items()} == pytest.approx(adjusted)
    assert all(row["count"] == tables[x][-1] for x, row in found.items())
    screened = by_items(posetra.interactions(baskets, counts="sql", **options)["interactions"])
    significant = {x: value for x, value in adjusted.items() if value <= 0.05}
    assert significant and {x: r["p_adjusted"] for x, r in screened.items()} == pytest.approx(
        significant
    )


@pytest.mark.parametrize("options", [{}, {"by": "shop"}, {"by": "shop", "adjust": "size"}])
def test_tuned_counts_equal_sql_at_any_threads_and_batch_size(request, options):
    baskets, rng = random_baskets(0, 300, 6), np.random.default_rng(0)
    table = pa.table(
        {"items": baskets, "shop": rng.choice(["n", "s", None], 300), "n": rng.integers(0, 4, 300)}
    )
    options = {"min_count": 30, "max_size": 4, "all": True, **options}
    whole = posetra.interactions(
        posetra.read_transactions(table, weight="n", keep="shop"), counts="sql", **options
    )
    request.getfixturevalue("small_batches")
    for threads in (1, 3):
        log = posetra.read_transactions(table.take(rng.permutation(300)), weight="n", keep="shop")
        assert_same(whole, posetra.interactions(log, counts="tiles", threads=threads, **options))


def test_items_that_never_meet():
    row = top_row([100, 60, 60, 0])
    assert row["theta"] == row["theta_lower"] == -math.inf and row["theta_upper"] < 0
    assert row["significant"] and math.isfinite(row["g"])


def test_simpsons_paradox_vanishes_by_store():
    cells = {"north": [40, 160, 160, 640], "south": [640, 160, 160, 40]}
    rows = [
        {"items": [[], ["a"], ["b"], ["a", "b"]][s], "store": store, "n": n}
        for store, counts in cells.items()
        for s, n in enumerate(counts)
    ]
    log = posetra.read_transactions(rows, weight="n", keep="store")
    assert posetra.interactions(log, adjust="none").summary["significant"] == 1
    (row,) = posetra.interactions(log, by="store", all=True)["interactions"].to_pylist()
    assert not row["significant"] and (row["theta"], row["expected"]) == pytest.approx(
        (0, 680), abs=1e-6
    )


def test_size_strata_count_the_other_items():
    baskets = random_baskets(3, 200, 6, 0.35)
    strata = [[b for b in baskets if len(set(b) - {"aa", "bb"}) == k] for k in range(5)]
    fitted = sum(
        sum("aa" in b for b in s) * sum("bb" in b for b in s) / len(s) for s in strata if s
    )
    result = posetra.interactions(baskets, adjust="size", all=True, max_size=2)
    assert by_items(result["interactions"])["aa", "bb"]["expected"] == pytest.approx(fitted)
    assert "Too few items" in result.notices[0] and result.summary["offset_2"] == 0


def test_adjusting_for_size_keeps_only_what_was_planted():
    onehot = generators.independent_items(12_000, np.geomspace(0.02, 0.15, 40), sigma=0.9)
    onehot[::3, 21] = onehot[::3, 20]
    log = posetra.read_transactions(generators.as_baskets(onehot[onehot.any(1)]))
    assert posetra.interactions(log, max_size=2, adjust="none").summary["significant"] > 200
    adjusted = posetra.interactions(log, max_size=2, adjust="size")
    assert list(by_items(adjusted["interactions"])) == [("20", "21")]


def test_filters_narrow_without_changing_p():
    everything = by_items(posetra.interactions("example:titanic")["interactions"])
    narrowed = posetra.interactions("example:titanic", containing="sex=female", min_effect=1)
    wanted = {
        x: r["p_adjusted"]
        for x, r in everything.items()
        if "sex=female" in x and abs(r["theta"]) >= 1
    }
    assert {x: r["p_adjusted"] for x, r in by_items(narrowed["interactions"]).items()} == wanted
    with pytest.raises(posetra.PosetraError, match="Did you mean 'sex=female'"):
        posetra.interactions("example:titanic", containing="sex=femal")


def test_categorical_values_of_one_column_are_never_combined():
    found = by_items(posetra.interactions("example:titanic", all=True)["interactions"])
    assert all(len({item.split("=")[0] for item in x}) == len(x) for x in found)
    same_table = [x for x in found if {item.split("=")[0] for item in x} == {"sex", "survived"}]
    assert [x for x in same_table if not found[x]["mirror"]] == [("sex=female", "survived=yes")]


def test_too_large_a_search_is_refused_with_its_size():
    baskets = [list(range(9_000))] * 2 + [[0]]
    with pytest.raises(posetra.PosetraError, match=r"about 40,495,500 candidates of 2.*min_count"):
        posetra.interactions(baskets, min_count=1, memory_limit="400MB")


def test_the_default_threshold_rises_until_the_search_is_small():
    onehot = generators.independent_items(2_000, np.geomspace(0.05, 0.5, 60))
    summary = posetra.interactions(generators.as_baskets(onehot), max_size=5).summary
    assert summary["min_count_5"] > 5 and 0 < summary["candidates"] < 1_000_000
    pairs = posetra.interactions(generators.as_baskets(onehot), max_size=2).summary
    assert (summary["min_count"], summary["tests_2"]) == (pairs["min_count"], pairs["tests"])


@pytest.mark.parametrize(
    ("items", "options", "reason"),
    [
        (["sex=female", "survived=yes"], {}, "Reported: it occurs more"),
        (["sex=female", "survived=yes"], {"min_effect": 3}, "below --min-effect"),
        (["sex=female", "sex=male"], {}, "never combined"),
        (["age=child", "class=2nd"], {}, "Not significant"),
        (
            ["age=child", "class=1st"],
            {"min_count": 200},
            "'age=child' is 109, below --min-count 200",
        ),
        (["age=adult", "class=crew", "sex=male"], {}, "Not testable"),
        (["age=adult", "class=3rd", "sex=male", "survived=no"], {}, "--max-size 3"),
    ],
)
def test_explain_says_why(items, options, reason):
    result = posetra.explain("example:titanic", items, **options)
    assert reason in result.summary["reason"]
    assert result["subsets"].num_rows == 2 ** len(items) - len(items) - 1
    assert sum(result["cells"]["expected"].to_pylist()) == pytest.approx(2201)


def camps(rng, rows=600):
    """Whoever has a>b mostly has d>c, and the reverse. A tenth of the positions are missing."""
    ranks = rng.random((rows, 5))
    swap = ((ranks[:, 0] < ranks[:, 1]) == (ranks[:, 2] < ranks[:, 3])) & (rng.random(rows) < 0.6)
    ranks[swap, 2:4] = ranks[swap, 3:1:-1]
    return np.where(rng.random(ranks.shape) < 0.1, np.nan, ranks)


def test_preferences_that_go_together():
    ranks = camps(np.random.default_rng(0))
    rankings = posetra.read_rankings(dict(zip("abcde", -ranks.T, strict=True)), scores="*")
    best = posetra.interactions(rankings, containing="a > b")["interactions"].to_pylist()[0]
    assert best["items"] == ["a>b", "d>c"] and best["theta"] > 1
    a, b, c, d = ranks[~np.isnan(ranks[:, :4]).any(1), :4].T
    cells = np.bincount((a < b) + 2 * (d < c)).tolist()
    explained = posetra.explain(rankings, best["items"])
    assert explained["cells"]["observed"].to_pylist() == cells and best["count"] == cells[3]
    assert explained["subsets"]["p_adjusted"][0].as_py() == pytest.approx(best["p_adjusted"])


def test_uniform_rankings_hold_nothing(rows, write):
    orders = [">".join(order) for order in itertools.permutations("abcdef")]
    write("uniform.csv", "\n".join(["ranking", *orders]))
    found = rows("interactions", "uniform.csv", "--all")
    assert len(found) == 45 + 15 and not any(row["significant"] for row in found)


def test_yes_and_no_are_worded_and_ranked_as_ones_and_zeros_are():
    onehot = np.random.default_rng(0).random((500, 4)) < 0.3
    onehot[:300, 1], onehot[:150, 2] = onehot[:300, 0], onehot[:150, 3]
    found = []
    for cells in (onehot * 1, np.where(onehot, "yes", "no")):
        result = posetra.interactions(dict(zip("abcd", cells.T, strict=True)), max_size=2)
        query = (
            "SELECT list_transform(items, lambda i: replace(i, '=yes', '')), best_rank, worst_rank"
        )
        found.append(result.sql(f"{query} FROM interactions WHERE NOT mirror").to_pylist())
    assert found[0] == found[1] and len(found[0]) == 2
