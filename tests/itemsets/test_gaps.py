"""A gap in a table is unknown: each result is that of the rows which have its columns."""

import numpy as np
import pyarrow as pa
import pytest

import posetra
from helpers import assert_same, by_items, tries
from posetra._datasets.networks import as_table, gaussian_chain

LAYOUTS = ["onehot", "categorical"]


def flags(seed, rows=1_500, columns=5, correlation=0.5):
    """Zeros and ones in a chain. The first three columns are empty together, and others apart."""
    rng = np.random.default_rng(seed)
    flips = rng.random((rows, columns)) < np.where(np.arange(columns), (1 - correlation) / 2, 0.5)
    cells = flips.cumsum(1) % 2
    gaps = (rng.random((rows, 1)) < 0.3) & (np.arange(columns) < 3)
    gaps[:, 1:4] |= rng.random((rows, 3)) < 0.1
    table = as_table(cells, gaps).append_column("site", pa.array(rng.integers(0, 3, rows)))
    return table.append_column(
        "y", pa.array(np.where(gaps[:, 0], rng.random(rows) < 0.9, cells[:, 0]))
    )


def read(table, layout):
    return posetra.read_transactions(table, layout=layout, keep="site,y")


def having(table, items):
    """The items' columns alone, in the rows that have them all."""
    return table.select([*sorted({item.split("=")[0] for item in items}), "site", "y"]).drop_null()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("by", "counts"), [(None, "sql"), ("site", "tiles")])
def test_an_itemset_is_tested_on_the_rows_that_have_its_columns(layout, by, counts):
    table, options = flags(0), {"by": by, "adjust": "none", "all": True}
    found = by_items(
        posetra.interactions(read(table, layout), counts=counts, **options)["interactions"]
    )
    for items in list(found)[:: len(found) // 5]:
        alone = posetra.interactions(read(having(table, items), layout), **options)
        own = by_items(alone["interactions"])[items]
        for column in ("count", "expected", "theta", "log10_p", "lift", "kl"):
            assert found[items][column] == pytest.approx(own[column], abs=1e-6), (items, column)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_columns_that_are_empty_together_do_not_interact(layout):
    log = read(flags(1, columns=10, correlation=0), layout)
    for options in (
        {},
        {"by": "site"},
        {"customer": "site"},
        {"customer": "site", "adjust": "none"},
    ):
        assert not posetra.interactions(log, **options)["interactions"].num_rows
    assert not posetra.changes(
        log, between="y", max_size=2, containing="x1" + "=1" * (layout != "onehot")
    )["changes"].num_rows


def test_explain_counts_the_rows_that_have_the_columns():
    table = flags(2)
    cells = posetra.explain(read(table, "onehot"), ["x0", "x1"])["cells"]
    assert sum(cells["observed"].to_pylist()) == having(table, ["x0", "x1"]).num_rows


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_gap_in_the_go_between_makes_no_direct_link(layout):
    found = by_items(
        posetra.interactions(read(flags(3, 5_000, 5, 0.6), layout), direct=True, max_size=2)[
            "interactions"
        ]
    )
    direct = {"".join(item[1] for item in items) for items, row in found.items() if row["direct"]}
    assert direct == {"01", "12", "23", "34"}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("by", [None, "site"])
def test_a_pattern_is_contrasted_with_the_rows_known_to_lack_it(layout, by):
    table, options = flags(4), {"target": "y", "by": by, "max_size": 2, "adjust": "none"}
    found = by_items(posetra.contrast(read(table, layout), **options)["patterns"])
    assert len(found) > 5
    for items in list(found)[:: len(found) // 3]:
        own = by_items(posetra.contrast(read(having(table, items), layout), **options)["patterns"])[
            items
        ]
        for column in ("count", "expected", "log10_p"):
            assert found[items][column] == pytest.approx(own[column]), (items, column)


def test_westfall_young_keeps_its_level_where_gaps_follow_the_outcome():
    options = {"target": "y", "method": "westfall-young", "permutations": 100}
    logs = (read(flags(s, 200, correlation=0).drop_columns("x0"), "categorical") for s in range(30))
    assert sum(posetra.contrast(log, **options).summary["significant"] > 0 for log in logs) <= 4


@pytest.mark.parametrize("analysis", [posetra.contrast, posetra.information])
def test_na_in_an_outcome_is_a_gap(analysis):
    baskets = [["a"], ["a", "b"], ["b"], ["b"], ["a"]] * 30

    def with_outcomes(*values):
        return analysis(pa.table({"items": baskets, "y": values * 30}), target="y")

    written = with_outcomes("yes", "yes", "no", "no", "NA")
    assert_same(written, with_outcomes("yes", "yes", "no", "no", None))
    assert "Dropped 30 baskets without an outcome. Read 'NA' as a gap." in written.notices
    assert with_outcomes("yes", "yes", "NA", "NA", "NA").summary["transactions"] == 150


def test_na_is_a_class_if_it_is_the_positive_one():
    table = pa.table({"items": [["a"], ["b"], ["a", "b"]] * 9, "y": ["NA", "EU", "Asia"] * 9})
    summary = posetra.contrast(table, target="y", positive="NA").summary
    assert (summary["transactions"], summary["positives"]) == (27, 9)


def test_gaps_that_follow_the_outcome_make_no_pattern():
    table = flags(5, correlation=0).drop_columns("x0")
    assert not posetra.contrast(read(table, "categorical"), target="y")["patterns"].num_rows


@pytest.mark.parametrize("items", [["x0", "x3", "x4"], ["x0=1", "x3=1", "x4=1"]])
def test_information_takes_the_rows_that_have_its_items(items):
    table, layout = flags(6), LAYOUTS["=" in items[0]]
    result = posetra.information(read(table, layout), items)
    alone = posetra.information(read(having(table, items), layout), items)
    assert result["levels"]["kl"].to_pylist() == pytest.approx(alone["levels"]["kl"].to_pylist())
    assert "rows_with_gaps" in [notice.code for notice in result.notices]


def test_gaps_survive_a_store_and_small_batches(tmp_path, request):
    table, store = flags(7, rows=400), posetra.Store(tmp_path / "store")
    whole = posetra.interactions(read(table, "onehot"), all=True, adjust="none")
    request.getfixturevalue("small_batches")
    store.save("log", read(table, "onehot"))
    assert_same(whole, posetra.interactions(store.load("log"), all=True, adjust="none"))


def test_an_empty_cell_is_absence_in_a_column_without_zeros():
    table = {"ticked": [1, None] * 20, "asked": [1, 0, 0, None] * 10, "full": [0, 1] * 20}
    log = posetra.read_transactions(table)
    assert sum(posetra.explain(log, ["ticked", "full"])["cells"]["observed"].to_pylist()) == 40
    assert sum(posetra.explain(log, ["ticked", "asked"])["cells"]["observed"].to_pylist()) == 30
    assert posetra.read_transactions({"a": [1, 0, 1], "b": [0, 0, 1]}).attributes == ()


def test_na_among_categories_is_a_gap():
    log = posetra.read_transactions({"a": ["x", "NA", "y"] * 9, "b": ["?", "none", "z"] * 9})
    assert sorted(log.items["name"].to_pylist()) == ["a=x", "a=y", "b=?", "b=none", "b=z"]


def test_a_plain_table_is_read_and_points_to_variables(cli, write):
    rng = np.random.default_rng(8)
    rows = zip(
        range(200), rng.normal(size=200), *rng.choice(["a", "b", "c"], (2, 200)), strict=True
    )
    write(
        "study.csv",
        "id,height,diet,town\n" + "".join(f"{i},{h:.3f},{d},{t}\n" for i, h, d, t in rows),
    )
    run = cli("interactions", "study.csv")
    assert "2 categorical columns: 200" in run.stderr and "Left out 'id', 'height'" in run.stderr
    assert tries(run) == [["variables", "study.csv"]]
    assert "'height' is an item of its own" in cli(
        "interactions", "study.csv", "--layout", "categorical"
    ).stderr.replace("\n", " ")


def test_a_table_of_measurements_is_sent_to_variables(cli, write):
    cells = gaussian_chain(100, 4, 0.8, np.random.default_rng(9))
    write(
        "sizes.csv", "a,b,c,d\n" + "".join(",".join(map(str, row.round(3))) + "\n" for row in cells)
    )
    assert "3 of them directly" in cli(*tries(cli("interactions", "sizes.csv", code=2))[0]).stdout


def test_one_stray_cell_in_a_one_hot_table_is_named():
    table = {"a": ["0", "1"] * 20 + ["#DIV/0!"], "b": ["1", "0"] * 20 + ["1"]}
    with pytest.raises(posetra.PosetraError, match="'#DIV/0!' in data row 41"):
        posetra.read_transactions(table)
