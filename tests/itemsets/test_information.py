import itertools
import math

import literal_information
import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import chi2, entropy

import posetra
from helpers import HOSTILE, assert_same, by_items, from_cells


def log_of(counts, target=False, names="abcdef"):
    """A table with an axis for each item, and with ``target`` a last one for the outcome."""
    cells = list(np.ndindex(counts.shape))
    items = [
        [n for n, held in zip(names, c[: counts.ndim - target], strict=False) if held]
        for c in cells
    ]
    table = pa.table({"items": items, "n": counts.ravel(), "y": [c[-1] for c in cells]})
    return posetra.read_transactions(table, item="items", weight="n", keep="y")


def column(result, name):
    return result["levels"][name].to_pylist()


def codes(result):
    return [notice.code for notice in result.notices]


@pytest.mark.parametrize("index", range(2))
def test_reference_values(data, expected, index):
    case = expected("information")["cases"][index]
    flag, value = case["options"].split()
    log = posetra.read_transactions(data / case["file"], **{flag[2:].replace("-", "_"): value})
    result = posetra.information(log, case["items"] if index else ())
    assert result.summary["item_names"] == case["items"]
    assert result.summary["transactions"] == case["rows"]
    truth = [*case["entropy_by_size"].values(), case["entropy_of_data"]]
    assert column(result, "entropy") == pytest.approx(truth, abs=1e-6)
    if "share_of_pairs" in case:
        assert column(result, "share")[1] == pytest.approx(case["share_of_pairs"], abs=1e-5)


@pytest.mark.parametrize("max_size", [1, 2, 3, 9])
def test_levels_match_proportional_fitting(max_size):
    counts = np.random.default_rng(max_size).integers(200, 2000, (2,) * 4)
    truth = literal_information.entropies(counts / counts.sum())
    result = posetra.information(log_of(counts), max_size=max_size)
    assert column(result, "size") == sorted({*range(1, min(max_size, 4) + 1), 4})
    assert column(result, "entropy") == pytest.approx(
        [truth[k - 1] for k in column(result, "size")]
    )
    assert sum(column(result, "kl")) == pytest.approx(truth[0] - truth[-1])
    assert sum(column(result, "share")) == pytest.approx(1)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_mutual_information_matches_proportional_fitting(classes):
    counts = np.random.default_rng(classes).integers(200, 2000, (2, 2, 2, classes))
    p = counts / counts.sum()
    result = posetra.information(log_of(counts, True), target="y")
    assert column(result, "entropy") == pytest.approx(literal_information.conditional_entropies(p))
    mutual = entropy(p.ravel(), (p.sum(-1, keepdims=True) * p.sum((0, 1, 2))).ravel())
    assert sum(column(result, "kl")) == pytest.approx(mutual)
    assert result.summary["information"] == pytest.approx(mutual)
    terms = {(*row["items"], row["outcome"]): row for row in result["terms"].to_pylist()}
    odds = np.log(counts[..., 1] / counts[..., 0])
    assert terms["b", "1"]["theta"] == pytest.approx(odds[0, 1, 0] - odds[0, 0, 0])
    assert terms["b", "1"]["count"] == counts[:, 1, :, 1].sum()


def test_a_pair_has_the_usual_log_odds_ratio_interval_and_test():
    cells = np.array([3000, 1000, 2000, 760])
    result = posetra.information(from_cells(cells))
    pair, theta = by_items(result["terms"])["a", "b"], math.log(3000 * 760 / 2_000_000)
    assert (pair["count"], pair["theta"]) == (760, pytest.approx(theta))
    assert pair["theta_upper"] == pytest.approx(theta + 1.959964 * math.sqrt((1 / cells).sum()))
    assert 10 ** column(result, "log10_p")[1] == pytest.approx(chi2.sf(column(result, "g")[1], 1))


@pytest.mark.parametrize("seed", range(3))
def test_terms_sum_to_their_totals_on_sparse_tables(seed):
    counts = np.random.default_rng(seed).poisson(0.8, (2,) * 5)
    p = counts / counts.sum()
    singles = sum(entropy(np.moveaxis(p, axis, 0).reshape(2, -1).sum(1)) for axis in range(5))
    result = posetra.information(log_of(counts), max_size=3 + seed)
    assert min(column(result, "kl")) >= 0 and "empty_margins" in codes(result)
    assert sum(column(result, "kl")) == pytest.approx(singles - entropy(p.ravel()), abs=1e-7)


def test_exclusive_or():
    counts = np.zeros((2, 2, 2), dtype=int)
    for a, b in itertools.product(range(2), repeat=2):
        counts[a, b, a ^ b] = 100
    about = posetra.information(log_of(counts, True), target="y")
    assert column(about, "size") == [0, 1, 2]
    among = posetra.information(log_of(counts))
    for result in (about, among):
        assert column(result, "kl") == pytest.approx([0, 0, math.log(2)], abs=1e-9)
        assert column(result, "log10_p")[1] == 0 and column(result, "log10_p")[2] < -3
        assert 0.5 < column(result, "held_out_gain")[2] < 0.7


def test_noise_in_a_sparse_table_is_not_significant_and_does_not_help():
    rng = np.random.default_rng(0)
    held = rng.random((150, 7)) < 0.3
    held[:, 1] = held[:, 0] ^ (rng.random(150) < 0.05)
    result = posetra.information([[f"i{j}" for j in np.flatnonzero(row)] for row in held])
    pairs, triples, _ = result["levels"].to_pylist()[1:]
    assert pairs["log10_p"] < -3 and pairs["held_out_gain"] > 0.1
    assert triples["kl"] > 0.1 and triples["simulations"] > 0
    assert triples["log10_p"] > -1.3 and triples["held_out_gain"] < 0


def test_whole_customers_are_held_out():
    rng = np.random.default_rng(0)
    habits = [[f"i{j}" for j in range(6) if rng.random() < 0.5] for _ in range(25)]
    table = pa.table({"items": habits * 40, "user": list(range(25)) * 40})
    by_row = posetra.information(posetra.read_transactions(table.select(["items"])), max_size=2)
    assert column(by_row, "held_out_gain")[2] > 0.3
    log = posetra.read_transactions(table)
    assert column(posetra.information(log, max_size=2), "held_out_gain")[1] < 0


def test_no_path_or_batch_size_changes_the_result(request):
    rng = np.random.default_rng(1)
    table = {
        "items": [[name for name in "ab" if rng.random() < 0.5] for _ in range(300)],
        "y": rng.choice(["u", "v", "w", None], 300).tolist(),
        "who": rng.choice([*"klmnopq", None], 300).tolist(),
    }
    options = {"item": "items", "keep": "y", "customer": "who"}
    whole = posetra.information(posetra.read_transactions(table, **options), target="y")
    assert whole.summary["counts"] == "sql" and "no_outcome" in codes(whole)
    request.getfixturevalue("small_batches")
    log = posetra.read_transactions({k: v[::-1] for k, v in table.items()}, **options)
    for counts, threads in (("sql", 3), ("tiles", 1)):
        assert_same(whole, posetra.information(log, target="y", counts=counts, threads=threads))


def test_one_value_of_each_column_by_default():
    result = posetra.information("example:titanic")
    sources = [name.split("=")[0] for name in result.summary["item_names"]]
    assert sorted(sources) == ["age", "class", "sex", "survived"]
    assert "exclusive_items" in codes(
        posetra.information("example:titanic", ["class=1st", "class=2nd"])
    )


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        (["0"], {}, "Name two items"),
        (["0", "0"], {}, "named twice"),
        (["0", "x"], {}, "No basket holds"),
        (range(21), {}, "limit of 20"),
        (range(20), {"max_size": 4}, "Give --max-size 3"),
        (range(2), {"max_size": 0}, "--max-size"),
        (range(2), {"target": "same"}, "never varies"),
        (range(2), {"target": "number"}, "30 classes"),
    ],
)
def test_refusals(items, options, message):
    table = {"items": [[str(i)] for i in range(30)], "same": ["x"] * 30, "number": [*range(30)]}
    log = posetra.read_transactions(table, item="items", keep="same,number")
    with pytest.raises(posetra.PosetraError) as error:
        posetra.information(log, items, **options)
    assert message in error.value.message


def test_too_many_items_are_refused_before_reading(cli):
    assert "limit of 20" in cli("information", "absent.csv", *range(21), code=2).stderr


def test_from_the_command_line_to_a_stored_picture_and_report(cli, tmp_path):
    run = cli(
        "information", "example:titanic", "--target", "survived", "--store", "s", "--name", "t"
    )
    assert "about survived" in run.stdout and "pairs" in run.stdout
    stored = posetra.Store("s").load("t")
    assert len(stored.plot().axes[0].patches) == 3
    hostile = posetra.information(log_of(np.arange(1, 17).reshape((2,) * 4), names=HOSTILE[:4]))
    hostile.report("report.html")
    assert "<script>alert" not in (tmp_path / "report.html").read_text()


def test_items_go_by_their_readable_names(cli, write):
    write("log.dat", "1 2\n1\n2 3\n1 2 3\n3\n" * 20)
    write("products.csv", "id,name\n1,tea\n2,jam\n3,rye\n")
    named = "--item-table", "products.csv", "--item-name", "name"
    assert "Items: tea, rye." in cli("information", "log.dat", "tea", "3", *named).stdout
    assert "tea + jam" in cli("information", "log.dat", *named, "--table", "terms").stdout
    assert "jam + rye" in cli("decompose", "log.dat", *named).stdout
