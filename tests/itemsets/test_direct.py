import itertools
import math
import re

import numpy as np
import pyarrow as pa
import pytest
import statsmodels.api as sm

import posetra
from helpers import assert_same, by_items, from_cells
from posetra import limits
from posetra._datasets.generators import as_baskets


def chain(rng, rows=4_000, items=4, noise=2):
    """Each of the first items follows the one before it. The rest are independent."""
    onehot = rng.random((rows, items + noise)) < 0.3
    for item in range(1, items):
        onehot[:, item] = rng.random(rows) < np.where(onehot[:, item - 1], 0.7, 0.1)
    return onehot


def found_in(data, **options):
    return by_items(posetra.interactions(data, direct=True, **options)["interactions"])


def direct_ones(found):
    return {"".join(items) for items, row in found.items() if row["direct"]}


def literal_theta(onehot, findings, groups=None):
    """Each finding's mean coefficient in its items' regressions, by statsmodels."""
    effects = np.ones((len(onehot), 1)) if groups is None else np.eye(groups.max() + 1)[groups]
    coefficients = {finding: [] for finding in findings}
    for item in set().union(*findings):
        rests = {x: tuple(i for i in x if i != item) for x in findings if item in x}
        terms = sorted(
            {t for r in rests.values() for k in (1, 2) for t in itertools.combinations(r, k)}
        )
        design = np.column_stack([*(onehot[:, term].all(1) for term in terms), effects])
        fit = sm.Logit(onehot[:, item] * 1.0, design).fit(disp=False)
        for finding, rest in rests.items():
            coefficients[finding].append(fit.params[terms.index(rest)])
    return {finding: np.mean(values) for finding, values in coefficients.items()}


@pytest.mark.parametrize("by", [None, "shop"])
def test_theta_is_that_of_a_regression_for_each_item(by):
    rng = np.random.default_rng(0)
    onehot, shops = chain(rng), rng.integers(0, 3, 4_000)
    onehot[:, 4] |= onehot[:, 0] & onehot[:, 2] & (rng.random(4_000) < 0.7)
    onehot[:, 5] &= (shops > 0) | onehot[:, 3]
    table = as_baskets(onehot).append_column("shop", pa.array(shops))
    found = found_in(posetra.read_transactions(table, keep="shop"), by=by, adjust="none")
    theta = {tuple(map(int, items)): row["theta_direct"] for items, row in found.items()}
    assert any(len(items) == 3 for items in theta)
    pairs = [items for items in theta if len(items) == 2]
    literal = literal_theta(onehot, theta, by and shops) | literal_theta(
        onehot, pairs, by and shops
    )
    assert theta == pytest.approx(literal, abs=0.01)


@pytest.mark.parametrize("empty_baskets", [True, False])
def test_a_chain_keeps_its_links_and_names_the_go_betweens(empty_baskets):
    onehot = chain(np.random.default_rng(1))
    found = found_in(as_baskets(onehot if empty_baskets else onehot[onehot.any(1)]))
    assert direct_ones(found) == {"01", "12", "23"}
    assert found["0", "2"]["explained_by"] == ["1"] and found["0", "1"]["explained_by"] == []
    assert set(found["0", "3"]["explained_by"][:2]) == {"1", "2"}


def test_a_pair_that_needs_a_third_item_is_direct_at_any_size():
    found = found_in(from_cells([3000, 1000, 1000, 333, 1000, 333, 333, 1100]))
    assert len(found) == 4 and direct_ones(found) == {"ab", "ac", "bc", "abc"}
    assert found["a", "b", "c"]["theta_direct"] == pytest.approx(math.log(1100 / 111), abs=0.02)


@pytest.mark.parametrize(
    ("cells", "theta"), [([300, 200, 200, 0], -math.inf), ([300, 0, 200, 90], math.inf)]
)
def test_an_empty_cell_does_not_hide_a_direct_link(cells, theta):
    row = found_in(from_cells(cells))["a", "b"]
    assert row["direct"] and row["theta_direct"] == theta


def test_twins_cannot_be_told_apart():
    onehot = chain(np.random.default_rng(2), items=2)
    onehot[:, 2] = onehot[:, 1]
    assert direct_ones(found_in(as_baskets(onehot))) == {"12"}


def test_yes_and_no_give_what_ones_and_zeros_give():
    onehot = chain(np.random.default_rng(3), items=3, noise=0)
    plain = found_in(as_baskets(onehot), max_size=2)
    worded = found_in(dict(zip("abc", np.where(onehot, "yes", "no").T, strict=True)), max_size=2)
    assert len(direct_ones(worded)) == 8 and not worded["a=yes", "c=yes"]["direct"]
    theta = plain["0", "1"]["theta_direct"]
    assert worded["a=yes", "b=yes"]["theta_direct"] == pytest.approx(theta, abs=0.01)
    assert worded["a=no", "b=yes"]["theta_direct"] == pytest.approx(-theta, abs=0.01)


def test_size_is_held_fixed_even_where_every_item_is_linked():
    onehot = chain(np.random.default_rng(4), rows=30_000, items=7, noise=0)
    found = direct_ones(found_in(as_baskets(onehot), adjust="size", max_size=2))
    assert found == {f"{item}{item + 1}" for item in range(6)}


def test_filters_threads_and_batches_change_nothing(request):
    baskets = as_baskets(chain(np.random.default_rng(5), rows=1_500))
    whole = posetra.interactions(baskets, direct=True, threads=1)
    narrowed = found_in(baskets, containing="0", all=True)
    for items, row in by_items(whole["interactions"]).items():
        if "0" in items:
            assert narrowed[items]["theta_direct"] == row["theta_direct"]
    assert not narrowed["0", "5"]["direct"] and narrowed["0", "5"]["theta_direct"] is None
    request.getfixturevalue("small_batches")
    assert_same(whole, posetra.interactions(baskets, direct=True, threads=3))


def test_the_terminal_explain_and_the_network_lead_with_the_direct_ones(cli, write):
    onehot = chain(np.random.default_rng(6))
    onehot[:, 5] |= onehot[:, 4] & (np.arange(len(onehot)) % 5 == 0)
    write("log.dat", "\n".join(" ".join(np.array(list("abcdef"))[row]) for row in onehot))
    lines = cli("interactions", "log.dat", "--direct").stdout
    assert "4 are direct" in lines and lines.index("e + f") < lines.index("a + c")
    assert "runs through b" in cli("explain", "log.dat", "a", "c", "--direct").stdout
    picture = posetra.interactions("log.dat", direct=True).plot("network")
    assert len(picture.axes[0].patches) == 4


def test_refusals_name_a_remedy_that_works(monkeypatch):
    rankings = posetra.read_rankings({"ranking": ["a>b>c>d", "d>c>b>a"] * 9})
    with pytest.raises(posetra.PosetraError, match="Leave out direct=True"):
        posetra.interactions(rankings, direct=True)
    log = from_cells([3000, 1000, 1000, 333, 1000, 333, 333, 1100])
    monkeypatch.setattr(limits, "DIRECT_TERMS", 2)
    with pytest.raises(posetra.PosetraError, match="max_size=2"):
        posetra.interactions(log, direct=True)
    assert posetra.interactions(log, direct=True, max_size=2).summary["direct"] == 3


def test_within_customers_habits_are_no_link_and_a_chain_keeps_its_own():
    rng = np.random.default_rng(7)
    customer = np.arange(9_000) % 300
    onehot = chain(rng, rows=9_000, items=3, noise=17)
    onehot[:, 3:5] &= (customer % 2 == 0)[:, None]
    table = as_baskets(onehot).append_column("who", pa.array(customer))
    table = table.append_column("week", pa.array(np.arange(9_000) // 3_000))
    found = found_in(table, customer="who", by="week", max_size=2)
    assert direct_ones(found) == {"01", "12"} and found["0", "2"]["explained_by"] == ["1"]
    assert found["0", "1"]["theta_direct"] == pytest.approx(math.log(21), abs=0.2)
    assert 290 < found["0", "1"]["customers"] <= 300


def test_anonymous_baskets_count_beside_those_of_customers():
    rng = np.random.default_rng(8)
    onehot = chain(rng, rows=6_000, items=3, noise=17)
    onehot[:600, :3] = False
    who = pa.array(np.arange(6_000) % 100, mask=np.arange(6_000) >= 600)
    found = found_in(as_baskets(onehot).append_column("who", who), customer="who", max_size=2)
    assert direct_ones(found) == {"01", "12"}


def test_too_little_memory_is_refused_with_a_limit_that_is_enough(monkeypatch):
    monkeypatch.setattr("posetra.itemsets.interactions.direct.sample._BYTES_PER_BASKET", 10**7)
    log, options = from_cells([300, 100, 100, 200]), {"direct": True, "threads": 1}
    with pytest.raises(posetra.PosetraError, match="holds the baskets in memory") as refusal:
        posetra.interactions(log, memory_limit="300MB", **options)
    enough = re.search(r"\d+MB", refusal.value.message)[0]
    assert posetra.interactions(log, memory_limit=enough, **options).summary["direct"] == 1
