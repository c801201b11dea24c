import itertools
import math
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pytest
from statsmodels.discrete.conditional_models import ConditionalLogit

import posetra
from helpers import assert_same, by_items
from posetra._datasets import generators
from posetra.itemsets.counting.size_classes import size_edges
from posetra.itemsets.design.arrangement import arranged
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.by_customer import _pooled
from posetra.itemsets.interactions.customer_fits import CustomerFits
from posetra.itemsets.regression.streamed_kernels import conditional_chances

TRUTH = {(0, 1): 1.0, (2, 3): -1.5, (4, 5, 6): 2.5}


def log_of(onehot, **columns):
    kept = onehot.any(1)
    table = generators.as_baskets(onehot[kept], **{k: v[kept] for k, v in columns.items()})
    return posetra.read_transactions(table, keep=list(columns))


def fits_of(log, by=()):
    design = Design(size=True, customer="who", by=by)
    return CustomerFits(arranged(log, design), design)


def codes(result):
    return {notice.code for notice in result.notices}


def itemsets_of(result):
    return {tuple(sorted(map(int, x))): row for x, row in by_items(result["interactions"]).items()}


def literal_chances(odds, hits):
    """Every way to place the hits, weighted by the product of its odds."""
    ways = {
        way: math.prod(odds[t] for t in way)
        for way in itertools.combinations(range(len(odds)), hits)
    }
    return np.array(
        [sum(w for way, w in ways.items() if t in way) for t in range(len(odds))]
    ) / sum(ways.values())


@pytest.fixture(scope="module")
def shop():
    customer, rates = generators.customer_rates(700, 24)
    onehot = generators.purchases(rates, 1)
    for items, theta in TRUTH.items():
        generators.plant(onehot, rates, list(items), theta, 2 + items[0])
    return onehot, customer


@pytest.mark.parametrize("hits", range(1, 13))
def test_chances_are_those_given_the_number_of_purchases(hits):
    odds, trials = np.random.default_rng(hits).lognormal(0, 1, 6), np.array([1, 4, 2, 1, 3, 2])
    chances = np.empty(6)
    in_python = getattr(conditional_chances, "py_func", conditional_chances)
    in_python(odds.copy(), trials.astype(float), float(hits), chances)
    wanted = literal_chances(np.repeat(odds, trials), hits)
    exact = min(hits, 13 - hits) <= 4
    assert np.repeat(chances, trials) == pytest.approx(wanted, abs=1e-9 if exact else 0.01)


def test_pair_scores_are_the_definition():
    rng = np.random.default_rng(0)
    onehot, who = rng.random((240, 6)) < 0.4, np.repeat(np.arange(40), 6)
    log = log_of(onehot, who=who)
    onehot, who = onehot[onehot.any(1)], who[onehot.any(1)]
    within, ids = fits_of(log), np.array([log.find_item(name) for name in "01"])
    parts = defaultdict(float)
    for (a, b), background in zip([(0, 1), (1, 0)], within.backgrounds(ids), strict=True):
        others = onehot.sum(1) - onehot[:, a]
        for customer in range(40):
            own = (who == customer) & (others > 0)
            chances = literal_chances(np.exp(background[others[own] - 1]), onehot[own, a].sum())
            parts[customer] += (onehot[own, a] - chances) @ onehot[own, b] / 2
    found, excess = within.scores(ids[None]), np.array([*parts.values()])
    assert (found.excess[0], found.clustered[0]) == pytest.approx((excess.sum(), excess @ excess))


def test_theta_is_that_of_conditional_logistic_regression():
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(400), 3)
    rates = rng.gamma(2, 0.3, (400, 5))[who] * rng.lognormal(0, 0.5, (1200, 1))
    onehot, day = generators.purchases(rates, rng), rng.integers(0, 2, 1200)
    generators.plant(onehot, rates, [0, 1], 1.0, rng)
    log = posetra.read_transactions(generators.as_baskets(onehot, who=who, day=day), keep="who,day")
    sides = []
    for a, b in [(0, 1), (1, 0)]:
        others = size_edges(0, 5).searchsorted(onehot.sum(1) - onehot[:, a], "right") - 1
        design = np.column_stack([onehot[:, b], day, *(others == k for k in range(1, 5))])
        varies = np.isin(np.bincount(who, onehot[:, a]), [1, 2])[who]
        model = ConditionalLogit(onehot[varies, a] * 1, design[varies] * 1.0, groups=who[varies])
        fit = model.fit(method="newton", disp=0)
        sides.append([fit.params[0], fit.bse[0]])
    pair = np.array([[log.find_item(name) for name in "01"]])
    theta, variance = fits_of(log, ("day",)).effects(pair)
    assert [theta[0], variance[0] ** 0.5] == pytest.approx(np.mean(sides, axis=0), abs=0.03)


def test_only_what_was_planted_holds_within_customers(shop):
    onehot, customer = shop
    log = log_of(onehot, who=customer)
    assert posetra.interactions(log, adjust="size", max_size=2).summary["significant"] > 12
    found = itemsets_of(posetra.interactions(log, customer="who"))
    assert {x for x in found if not {*x} < {4, 5, 6}} == set(TRUTH)
    for items, theta in TRUTH.items():
        row, holders = found[items], onehot[:, items].all(1)
        assert abs(row["theta"] - theta) < 1.5 * (row["theta_upper"] - row["theta"]) < 1
        assert (row["count"], row["customers"]) == (holders.sum(), len(set(customer[holders])))
    explained = posetra.explain(log, ["4", "5", "6"], customer="who")["subsets"].to_pylist()[0]
    for column in ("theta", "log10_p", "p_adjusted", "customers"):
        assert explained[column] == pytest.approx(found[4, 5, 6][column])


def test_a_few_baskets_with_huge_weights_leave_every_fit_finite():
    rng = np.random.default_rng(2)
    onehot = rng.random((60, 6)) < rng.uniform(0.2, 0.8, 6)
    onehot[:, 1] |= onehot[:, 0]
    columns = {"n": rng.integers(1, 3, 60) << 20, "shop": rng.integers(3, size=60)}
    table = generators.as_baskets(onehot, **columns, who=rng.integers(15, size=60))
    log = posetra.read_transactions(table, weight="n", keep=["shop", "who"])
    options = {"customer": "who", "by": "shop", "adjust": "none", "counts": "tiles"}
    result = posetra.interactions(log, min_count=1, all=True, **options)
    assert np.isfinite(result["interactions"]["theta"].to_numpy()).sum() == result.summary["tests"]


@pytest.mark.parametrize(
    ("other", "precision", "wanted"),
    [(1.1, 100, (1.05, 0.005)), (2.0, 100, (1.5, 0.25)), (9.0, 0, (1.0, 0.01))],
    ids=["agree", "differ", "absent"],
)
def test_an_interval_widens_where_one_offs_and_customers_differ(other, precision, wanted):
    found = _pooled(*np.array([[1.0], [100], [other], [precision]]))
    assert np.ravel(found) == pytest.approx(wanted)


def test_one_households_quirk_is_no_finding():
    onehot = generators.independent_items(6_000, np.full(8, 0.2))
    who = np.append(np.zeros(3_000, int), np.arange(3_000) // 10 + 1)
    onehot[:3_000, 1] = onehot[:3_000, 0]
    log = log_of(onehot, who=who)
    assert (0, 1) in itemsets_of(posetra.interactions(log, by="who", max_size=2))
    assert not itemsets_of(posetra.interactions(log, customer="who", max_size=2))


def test_by_removes_a_season_that_two_items_share():
    customer, rates = generators.customer_rates(500, 12)
    month = np.random.default_rng(0).integers(0, 6, len(customer))
    rates[:, :2] *= np.where(month == 0, 4, 0.3)[:, None]
    log = log_of(generators.purchases(rates, 1), who=customer, month=month)
    unseasoned = posetra.interactions(log, customer="who", max_size=2, adjust="none")
    assert (0, 1) in itemsets_of(unseasoned)
    assert not itemsets_of(posetra.interactions(log, customer="who", by="month", max_size=2))


def test_weights_order_threads_and_batches_change_nothing(request, monkeypatch):
    rng = np.random.default_rng(0)
    who = pa.array(rng.integers(0, 25, 300), mask=rng.random(300) < 0.1)
    table = generators.as_baskets(rng.random((300, 4)) < 0.5, who=who, n=rng.integers(0, 4, 300))
    options = {"customer": "who", "all": True, "min_count": 5}
    repeated = table.take(np.repeat(np.arange(300), table["n"])).drop_columns("n")
    whole = posetra.interactions(posetra.read_transactions(repeated, keep="who"), **options)
    assert whole["interactions"].num_rows == 10
    monkeypatch.setattr("posetra.itemsets.counting.customers._ROWS_AT_ONCE", 7)
    request.getfixturevalue("small_batches")
    log = posetra.read_transactions(table.take(rng.permutation(300)), weight="n", keep="who")
    assert_same(whole, posetra.interactions(log, threads=3, counts="tiles", **options))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"customer": "order"}, "has two baskets"),
        ({"customer": "who", "by": "who"}, "Leave it out"),
    ],
)
def test_columns_that_cannot_be_the_customer(options, message):
    log = log_of(
        np.eye(6, dtype=bool) | (np.arange(6) < 1), order=np.arange(6), who=np.arange(6) // 3
    )
    with pytest.raises(posetra.PosetraError, match=message):
        posetra.interactions(log, **options)


def test_too_many_regressions_for_all_are_refused(monkeypatch, shop):
    monkeypatch.setattr("posetra.itemsets.interactions.by_customer._AFFORDABLE", 10)
    log = log_of(shop[0][:4_000, :8], who=shop[1][:4_000])
    with pytest.raises(posetra.PosetraError, match=r"not significant.*max_size"):
        posetra.interactions(log, customer="who", all=True, adjust="none")
    assert posetra.interactions(log, customer="who", all=True)["interactions"].num_rows == 28 + 56
    table = posetra.interactions(log, customer="who", all=True, max_size=2)["interactions"]
    assert table.num_rows == 28 and np.isfinite(table["theta_upper"]).all()
