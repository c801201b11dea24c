import itertools

import literal_variables as literal
import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

import posetra
from helpers import HOSTILE, assert_same, tries
from posetra import limits
from posetra._datasets.networks import BayesianNetwork, answers, as_table, gaussian_chain
from posetra.itemsets.variables import counting, loglinear, screening
from posetra.options.variables import VariablesOptions
from posetra.readers.variables.read import read_variables


def links_of(table, **options):
    """The links by their columns' numbers: '01' for x0 and x1."""
    links = posetra.variables(table, **options)["links"].to_pylist()
    return {"".join(link["columns"]).replace("x", ""): link for link in links}


def direct_ones(table, **options):
    return {name for name, link in links_of(table, **options).items() if link["direct"]}


def chain_of(columns):
    return {f"{at}{at + 1}" for at in range(columns - 1)}


def gappy_answers(seed, rows=900, columns=4):
    rng = np.random.default_rng(seed)
    cells = answers(gaussian_chain(rows, columns, 0.4, rng), 3) - 1.0
    cells[rng.random(cells.shape) < 0.1] = np.nan
    return cells, rng.integers(0, 3, rows)


@pytest.mark.parametrize("strata", [1, 3])
def test_each_set_is_tested_on_the_rows_that_have_its_columns(strata):
    cells, site = gappy_answers(0)
    table = as_table(cells).append_column("site", pa.array(site % strata))
    for name, link in links_of(table, by="site", all=True).items():
        counts = literal.table_of(site % strata, *cells.T[list(map(int, name))])
        assert link["rows"] == counts.sum()
        g, exact = 2 * link["rows"] * link["kl"], literal.interaction_g(counts)
        assert g <= exact + 0.01 if (len(name), strata) == (3, 3) else abs(g - exact) < 0.01
        if len(name) == 2:
            tables = counts[..., None]
            trend = loglinear.trend(tables, loglinear.interaction(tables).expected)
            assert trend.g[0] == pytest.approx(literal.trend_g(counts), rel=1e-3, abs=0.01)


def test_a_nominal_pair_has_williamss_g_test_and_its_cells():
    counts = np.array([[40, 25, 30], [22, 51, 35], [30, 33, 60]])
    a, b = np.indices(counts.shape).reshape(2, -1)
    table = {"a": a, "b": b, "n": counts.ravel()}
    result = posetra.variables(table, weight="n", nominal="a,b")
    g, _, df, expected = stats.chi2_contingency(counts, lambda_="log-likelihood")
    n = counts.sum()
    q = 1 + ((n / counts.sum(0)).sum() - 1) * ((n / counts.sum(1)).sum() - 1) / (6 * n * df)
    (link,) = result["links"].to_pylist()
    assert link["p_adjusted"] == pytest.approx(stats.chi2.sf(g / q, df), rel=0.02)
    assert link["trend"] is None and link["direct"] and link["kl"] == pytest.approx(g / 2 / n)
    for cell in result["cells"].to_pylist():
        place = tuple(map(int, cell["values"]))
        assert cell["observed"] == counts[place]
        assert cell["expected"] == pytest.approx(expected[place])


def test_the_trend_is_the_correlation_of_the_levels():
    cells = answers(gaussian_chain(500, 2, -0.4, np.random.default_rng(1)))
    assert links_of(as_table(cells))["01"]["trend"] == pytest.approx(np.corrcoef(cells.T)[0, 1])


def test_weighted_holm_passes_on_the_shares_of_rejected_tests():
    p, weights = np.array([0.03, 0.001, np.nan, 0.02]), np.array([0.6, 0.2, 0.5, 0.2])
    adjusted = np.exp(screening.weighted_holm(np.log(p), weights))
    assert adjusted == pytest.approx([0.04, 0.005, np.nan, 0.04], nan_ok=True)


def test_zeros_that_no_margin_shows_make_no_triple():
    a, b, c = np.indices((2, 2, 2)).reshape(3, -1)[:, 1:-1]
    table = {"x0": a, "x1": b, "x2": c, "n": np.arange(1, 7) * 10**6}
    assert not links_of(table, weight="n", all=True)["012"]["significant"]


def test_the_kernel_weights_threads_and_batches_change_nothing(monkeypatch, request):
    cells, site = gappy_answers(2, rows=300)
    cells[:, 3] += np.arange(300) % 17 / 20
    counts = np.arange(300) % 3
    table = as_table(cells).append_column("site", pa.array(site))
    repeated = posetra.variables(table.take(np.repeat(np.arange(300), counts)), by="site", all=True)
    assert repeated.summary["counts"] == "sql" and repeated["cells"].num_rows
    monkeypatch.setattr(counting, "_SQL_UP_TO", 0)
    request.getfixturevalue("small_batches")
    table = table.append_column("n", pa.array(counts))
    weighted = posetra.variables(table, by="site", weight="n", all=True, threads=3)
    assert weighted.summary["counts"] == "tiles"
    assert_same(repeated, weighted)


def test_a_direct_links_strength_is_that_of_a_multinomial_regression():
    cells = answers(gaussian_chain(3_000, 3, 0.5, np.random.default_rng(3)), 3) - 1
    link = links_of(as_table(cells), nominal="x*", max_size=2)["01"]
    a, b, c = cells.T
    alone = literal.interaction_g(literal.table_of(0 * a, a, b))
    g = 2 * 3_000 * link["kl_direct"]
    assert g in (
        pytest.approx(literal.regression_g(b, c, a), rel=0.01),
        pytest.approx(alone, rel=0.01),
    )


@pytest.mark.parametrize(("rows", "correlation", "missing"), [(3_000, 0.9, 0), (1_500, 0.6, 0.3)])
def test_a_gaussian_chain_gives_exactly_its_links(rows, correlation, missing):
    rng = np.random.default_rng(4)
    cells = gaussian_chain(rows, 10, correlation, rng)
    assert direct_ones(as_table(cells, rng.random(cells.shape) < missing)) == chain_of(10)


def test_a_network_gives_its_moral_graph():
    network = BayesianNetwork.random(12, 0.3, seed=0)
    links = posetra.variables(network.sample(4_000, seed=0))["links"].to_pylist()
    found = {frozenset(link["columns"]) for link in links if link["direct"] and link["size"] == 2}
    assert found <= network.moral_graph and len(found) >= 0.9 * len(network.moral_graph)
    assert all(link["significant"] and link["p_adjusted"] <= 0.05 for link in links)


def test_two_causes_are_related_given_their_effect():
    cells = np.random.default_rng(5).normal(size=(800, 4))
    cells[:, 2] += cells[:, 0] + cells[:, 1]
    found = links_of(as_table(cells))
    assert set(found) == {"01", "02", "12"} and found["01"]["direct"]
    assert found["01"]["given"] == ["x2"] and found["01"]["kl"] < 0.03 < found["01"]["kl_direct"]


def test_a_weak_sum_is_one_direct_triple():
    rng = np.random.default_rng(6)
    cells = rng.integers(0, 3, (2_000, 12))
    cells[:, 2] = np.where(rng.random(2_000) < 0.15, cells[:, :2].sum(1) % 3, cells[:, 2])
    assert set(links_of(as_table(cells))) == {"012"}
    assert direct_ones(as_table(cells), all=True) == {"01", "02", "12", "012"}


def test_most_weak_ordered_links_are_found():
    rng = np.random.default_rng(7)
    found = 0
    for _ in range(4):
        latent = np.hstack([gaussian_chain(1_000, 2, 0.15, rng) for _ in range(10)])
        found += len(
            direct_ones(as_table(answers(latent))) & {f"{i}{i + 1}" for i in range(0, 20, 2)}
        )
    assert found >= 26


def test_copies_of_a_column_stay_connected():
    cells = np.random.default_rng(8).integers(0, 3, (300, 1)).repeat(4, 1)
    found = direct_ones(as_table(cells))
    assert len(found) >= 3 and set("".join(found)) == set("0123")


def test_strata_take_away_what_they_cause():
    rng = np.random.default_rng(9)
    site = rng.integers(0, 5, 1_000)
    cells = gaussian_chain(1_000, 4, 0.0, rng) + site[:, None]
    cells[:, 1] += cells[:, 0] / 2
    table = as_table(cells).append_column("site", pa.array(site, mask=np.arange(1_000) < 7))
    assert {"01", "23"} <= set(links_of(table, columns="x*"))
    assert set(links_of(table, by="site")) == direct_ones(table, by="site") == {"01"}
    assert "Left out 7 rows without 'site'." in posetra.variables(table, by="site").notices


def test_a_long_table_is_sampled_for_its_direct_links_only(monkeypatch):
    monkeypatch.setattr(limits, "DIRECT_ROWS", 600)
    rng = np.random.default_rng(10)
    cells = np.hstack([gaussian_chain(20_000, 3, 0.6, rng), gaussian_chain(20_000, 2, 0.05, rng)])
    result = posetra.variables(as_table(cells), max_size=2)
    assert [notice.code for notice in result.notices] == ["direct_sample"]
    assert direct_ones(as_table(cells), max_size=2) == {"01", "12", "34"}


def test_independent_columns_seldom_give_a_link():
    rng, false = np.random.default_rng(11), 0
    for case in ["gaps", "rare values", "few rows"] * 14:
        rows = 50 if case == "few rows" else 300
        shares = [0.8, 0.17, 0.02, 0.01] if case == "rare values" else [0.4, 0.3, 0.3]
        gaps = (rng.random((rows, 1)) < 0.3) & (np.arange(6) < 3) & (case == "gaps")
        false += bool(links_of(as_table(rng.choice(len(shares), (rows, 6), p=shares), gaps)))
    assert false <= 4


def test_no_p_is_below_the_chance_of_the_table_itself():
    once = [1] + [0] * 999
    assert links_of({"x0": once, "x1": once})["01"]["p_adjusted"] == pytest.approx(1 / 1_000)
    assert not links_of({"x0": [1, 2, 3], "x1": [4, 5, 6]})


def test_a_trend_in_seven_rows_keeps_its_level():
    orders = np.array(list(itertools.permutations(range(7))))
    tables = np.moveaxis(np.eye(7)[orders], 0, -1)[None]
    table = read_variables({"a": range(7), "b": range(7)}, VariablesOptions(), None, None)
    block = counting.Block(np.arange(len(orders)), np.tile([0, 1], (len(orders), 1)), (1, 7, 7))
    p = np.exp(screening._scores(table, block, tables)[3])
    assert 0.03 < (p <= 0.05).mean() <= 0.05 and (p <= 0.005).mean() <= 0.007


def test_the_first_screen_says_what_carries_each_link(cli):
    screen = cli("variables", "example:titanic").stdout
    assert "6 pairs and 3 triples of the 4 columns are related" in screen
    assert "female + yes: 344 rows, 152 expected" in screen
    for name in ("variables", "cells"):
        assert "female" in cli("variables", "example:titanic", "--table", name).stdout


def test_names_stay_text_and_a_run_is_stored(tmp_path):
    cells = answers(gaussian_chain(300, len(HOSTILE), 0.7, np.random.default_rng(12)), 3)
    result = posetra.variables(as_table(cells).rename_columns(HOSTILE))
    assert {*itertools.chain(*result["links"]["columns"].to_pylist())} == set(HOSTILE)
    store = posetra.Store(tmp_path / "store")
    store.save("links", result)
    assert store.load("links")["cells"].to_pylist() == result["cells"].to_pylist()
    result.report("links.html")
    assert "<script>alert" not in (tmp_path / "links.html").read_text()


def test_too_many_cells_are_refused_with_a_remedy_that_works(cli, monkeypatch):
    monkeypatch.setattr(limits, "VARIABLE_CELLS", 50)
    refusal = cli("variables", "example:titanic", code=2)
    assert "6 pairs of the 4 columns" in cli(*tries(refusal)[0]).stdout


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ({"a": [1, 2, 1, 2], "b": [3] * 4}, {}, "1 column to test.*'b' as constant"),
        ({"a": [1, 2, None, None], "b": [None, None, 1, 2]}, {}, "no two columns both vary"),
        ({f"c{at}": [0, 1] for at in range(301)}, {}, "limit is 300"),
        ({"a": [0, 1] * 101, "b": [0, 1] * 101, "s": range(202)}, {"by": "s"}, "100 strata"),
        ({"a": [0, 1], "b": [0, 1]}, {"ordered": "a", "nominal": "a"}, "both name 'a'"),
        ({"a": [0, 1], "b": [0, 1]}, {"max_size": 4}, "from 2 to 3"),
    ],
)
def test_refusals_say_why(table, options, cause):
    with pytest.raises(posetra.PosetraError, match=cause):
        posetra.variables(table, **options)
