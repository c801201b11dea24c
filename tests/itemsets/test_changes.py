from xml.etree import ElementTree

import numpy as np
import pyarrow.compute as pc
import pytest
import statsmodels.api as sm
from scipy.stats import chi2

import posetra
from helpers import HOSTILE, assert_same, by_items
from posetra._datasets.generators import as_baskets
from posetra.present.registry import presenter_of


def from_levels(levels, names="abc"):
    """A log in which each level has these cells."""
    rows = [
        {"items": [name for j, name in enumerate(names) if s >> j & 1], "level": level, "n": n}
        for level, cells in levels.items()
        for s, n in enumerate(cells)
    ]
    return posetra.read_transactions(rows, weight="n", keep="level")


def literal_g(tables):
    """The deviance of the Poisson model with each level's own lower terms and one top term."""
    cells = len(tables[0])
    terms = np.array([[s & t == t for t in range(cells)] for s in range(cells)], float)
    design = np.column_stack(
        [np.kron(np.eye(len(tables)), terms[:, :-1]), np.tile(terms[:, -1], len(tables))]
    )
    return sm.GLM(np.concatenate(tables), design, sm.families.Poisson()).fit().deviance


def g_of(tables):
    log, size = from_levels(dict(enumerate(tables))), len(tables[0]).bit_length() - 1
    # At this α the critical value is that of a search with thousands of tests.
    result = posetra.changes(log, between="level", all=True, min_count=1, alpha=1e-5)
    row = by_items(result["changes"])[tuple("abc"[:size])]
    return chi2.isf(10 ** row["log10_p"], len(tables) - 1)


@pytest.mark.parametrize(("size", "levels"), [(2, 2), (2, 5), (3, 3)])
@pytest.mark.parametrize("seed", range(3))
def test_the_statistic_is_the_likelihood_ratio(size, levels, seed):
    rng = np.random.default_rng(seed)
    tables = rng.poisson(rng.uniform(50, 110, (levels, 2**size))).tolist()
    assert g_of(tables) == pytest.approx(literal_g(tables), rel=0.03)


@pytest.mark.parametrize("rare", [0, 1, 3])
def test_with_rare_cells_it_is_near_the_likelihood_ratio_and_hardly_above(rare):
    tables = [[5000, 300, 300, rare], [5000, 300, 300, 25]]
    assert 0.75 < g_of(tables) / literal_g(tables) < 1.05


def test_popularity_is_no_change_and_a_reversal_is_one():
    steady = from_levels({"a": [8000, 1000, 1000, 500], "b": [8000, 4000, 500, 1000]})
    result = posetra.changes(steady, between="level")
    assert result.summary["tests"] == 1 and not result["changes"].num_rows
    assert "No link" in presenter_of(result).headlines()[0]
    reversal = from_levels({10: [300, 200, 200, 300], 9: [200, 300, 300, 200]})
    assert not posetra.interactions(reversal).summary["significant"]
    result = posetra.changes(reversal, between="level")
    (row,) = result["changes"].to_pylist()
    assert (row["highest"], row["difference"]) == ("10", pytest.approx(4 * np.log(1.5)))
    levels = result["levels"].to_pydict()
    assert (levels["level"], levels["count"]) == (["9", "10"], [200, 300])
    assert levels["expected"] == pytest.approx([250, 250])
    assert not posetra.changes(reversal, between="level", min_effect=2)["changes"].num_rows


def shop(rng, customers=300, trips=20):
    """Item 1 follows item 0 in the second period. One customer there always adds 2 and 3."""
    customer = np.repeat(np.arange(customers), trips)
    period = np.arange(len(customer)) % 2
    habits = rng.uniform(0.1, 0.4, (customers, 8)) * [1, 1, 0.2, 0.2, 1, 1, 1, 1]
    onehot = rng.random((len(customer), 8)) < habits[customer]
    onehot[:, 1] |= onehot[:, 0] & (period == 1) & (rng.random(len(customer)) < 0.5)
    quirk = rng.random((240, 8)) < 0.2
    quirk[:, 2] = quirk[:, 3] = np.arange(240) % 2
    table = as_baskets(np.vstack([onehot, quirk]))
    table = table.append_column("who", [np.append(customer, [customers] * 240)])
    return table.append_column("period", [np.append(period, [1] * 240)])


def test_one_customer_is_no_change():
    log = posetra.read_transactions(shop(np.random.default_rng(0)), keep="period", customer="who")
    plain = posetra.changes(log, between="period", max_size=2, adjust="none")
    assert set(by_items(plain["changes"])) == {("0", "1"), ("2", "3")}
    within = posetra.changes(log, between="period")
    assert set(by_items(within["changes"])) == {("0", "1")}


@pytest.mark.parametrize("options", [{}, {"adjust": "size"}, {"customer": "who"}])
def test_levels_are_what_interactions_gives_for_each_period(options):
    table = shop(np.random.default_rng(1))
    log = posetra.read_transactions(table, keep="period,who")
    levels = posetra.changes(log, between="period", containing="0", **options)["levels"]
    row = levels.to_pylist()[1]
    second = posetra.read_transactions(table.filter(pc.field("period") == 1), keep="period,who")
    wanted = by_items(posetra.interactions(second, **options)["interactions"])["0", "1"]
    for name in ("count", "expected", "theta", "theta_lower", "theta_upper"):
        assert row[name] == pytest.approx(wanted[name], rel=1e-4)


@pytest.mark.parametrize("options", [{"adjust": "size"}, {"customer": "who"}])
def test_a_level_too_small_to_adjust_is_left_out(options):
    table = shop(np.random.default_rng(3), customers=150)
    table = table.set_column(2, "period", [[None, *table["period"].to_pylist()[1:]]])
    log = posetra.read_transactions(table, keep="period,who")
    result = posetra.changes(log, between="period", max_size=2, **options)
    assert result.summary["levels"] == 2 and set(result["levels"]["level"].to_pylist()) == {
        "0",
        "1",
    }
    assert "levels_left_out" in [notice.code for notice in result.notices]


def test_the_shortlist_loses_nothing():
    rng = np.random.default_rng(2)
    onehot = rng.random((3_000, 8)) < np.geomspace(0.02, 0.8, 8)
    onehot[:400, 1], onehot[:300, 7], onehot[:900, 3] = (
        onehot[:400, 0],
        onehot[:300, 6],
        onehot[:900, 3] & ~onehot[:900, 5],
    )
    table = as_baskets(onehot).append_column("period", [np.arange(3_000) // 500])
    found = posetra.changes(table, between="period", counts="tiles")
    everything = posetra.changes(table, between="period", all=True, counts="tiles")["changes"]
    significant = everything.filter(everything["significant"])
    assert found["changes"].num_rows >= 3 and found["changes"] == significant


def test_batches_and_threads_change_nothing(request):
    onehot = np.random.default_rng(4).random((300, 4)) < 0.4
    onehot[:100, 1] = onehot[:100, 0]
    table = as_baskets(onehot).append_column("period", [np.arange(300) // 100])
    whole = posetra.changes(table, between="period", max_size=2, all=True)
    request.getfixturevalue("small_batches")
    options = {"max_size": 2, "all": True, "counts": "tiles", "threads": 2}
    assert_same(whole, posetra.changes(table, between="period", **options))


@pytest.mark.parametrize("levels", [2, 8])
def test_the_picture_and_report_keep_text_as_text(levels):
    cells = {f"$x$ {n}": [300, 200, 200, 100 + 500 * (n % 2) + n] for n in range(levels)}
    result = posetra.changes(from_levels(cells, HOSTILE[1:3]), between="level")
    assert result.plot(out="a.svg").legends
    assert "$x$ 0" in " ".join(ElementTree.parse("a.svg").getroot().itertext())
    assert "<script>" not in result._repr_html_() and "go together more" in result._repr_html_()


def test_the_command_and_its_refusals(cli, rows, write):
    lines = [
        f"{n},{item},{n % 2},x,{n}"
        for n in range(400)
        for item in ("ab"[: n % 3], "bc"[n % 4 > 0])[:2]
        if item
    ]
    write("a.csv", "\n".join(["order,item,half,same,day", *lines]))
    command = ["changes", "a.csv", "--id", "order", "--item", "item", "--between"]
    assert {row["level"] for row in rows(*command, "half", "--all", "--table", "levels")} == {
        "0",
        "1",
    }
    assert "two values or more" in cli(*command, "same", code=2).stderr
    assert "coarser column" in cli(*command, "day", code=2).stderr
    assert "a period or a segment" in cli(*command, "half", "--customer", "half", code=2).stderr
    assert "0 of 0" in cli(*command, "half", "--min-count", 999).stdout


def test_levels_come_as_people_sort_them():
    levels = ["-2", "9.5", "10.5", "week 9", "week 10"]
    log = from_levels(dict.fromkeys(sorted(levels), (50, 40, 30, 20)))
    assert posetra.changes(log, between="level", all=True)["levels"]["level"].to_pylist() == levels


def test_levels_whose_names_coincide_stay_apart():
    sides = [("x, y", "z"), ("x", "y, z")]
    rows = [{"items": i, "p": p, "q": q} for p, q in sides for i in (["a"], ["b"], ["a", "b"], [])]
    log = posetra.read_transactions(rows * 20, keep="p,q")
    assert posetra.changes(log, between="p,q").summary["levels"] == 2
