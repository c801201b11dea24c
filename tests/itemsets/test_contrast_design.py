"""What ``contrast`` holds fixed when it is told nothing."""

import math
from collections import Counter

import literal_contrast
import numpy as np
import pyarrow as pa
import pytest

import posetra
from helpers import assert_same, by_items
from posetra._datasets.generators import as_baskets, independent_items
from posetra._datasets.outcomes import PLANTED, outcome_lines
from posetra.present.registry import presenter_of


def contrast(lines, **options):
    log = posetra.read_transactions(lines, id="order", item="product", target="flag")
    return posetra.contrast(log, **{"max_size": 2} | options)


def of_onehot(held, outcome, **options):
    log = posetra.read_transactions(as_baskets(held, y=outcome), item="items", target="y")
    return posetra.contrast(log, max_size=2, **options)


@pytest.mark.parametrize(
    ("cause", "part"),
    [
        ("size", "size"),
        ("habits", "habits"),
        ("customer", "habits"),
        ("season", "time"),
        ("shop", "place"),
    ],
)
def test_what_the_outcome_follows_is_held_fixed_and_makes_no_pattern(cause, part):
    logs = [outcome_lines((cause,), seed, customers=80, trips=30) for seed in range(6)]
    results = list(map(contrast, logs))
    assert all(part in result.summary["held_fixed"] for result in results)
    assert sum(result.summary["significant"] > 0 for result in results) <= 1
    assert any(contrast(log, adjust="none").summary["significant"] for log in logs)


@pytest.mark.parametrize(("morning", "later", "is_held"), [(0.5, 0.15, True), (1, 0, False)])
def test_the_time_of_day_is_held_unless_it_is_the_outcome(morning, later, is_held):
    rng = np.random.default_rng(0)
    day, minute = rng.integers(60, size=4_000), rng.integers(7 * 60, 19 * 60, size=4_000)
    early = minute < (600 if is_held else 690)
    held = rng.random((4_000, 20)) < 0.15
    held[:, 0] = rng.random(4_000) < np.where(early, 0.6, 0.1)
    flags = rng.random(4_000) < np.where(early, morning, later)
    times = np.datetime64("2024-01-01T00:00:00") + 60 * (1_440 * day + minute)
    order, item = np.nonzero(held)
    lines = {"order": order, "product": item, "time": times[order], "flag": flags[order]}
    summary = contrast(pa.table(lines)).summary
    assert summary["times_of_day"] == is_held and bool(summary["significant"]) != is_held


@pytest.mark.parametrize(
    ("classes", "positive", "positives"),
    [
        (["yes", "Yes", "no", "No"], None, 20),
        (["yes", "Yes", "no", "maybe"], "yes", 20),
        (["left", "Left", "LEFT", "stayed"], "lEft", 30),
        (["AA", "Aa", "aa", "aa"], "Aa", 10),
    ],
)
def test_spellings_of_the_positive_class_are_one_class(classes, positive, positives):
    table = pa.table({"items": [["tea"], ["jam"]] * 20, "y": classes * 10})
    log = posetra.read_transactions(table, item="items", target="y")
    result = posetra.contrast(log, positive=positive)
    assert result.summary["positives"] == positives
    assert any(notice.code == "one_class" for notice in result.notices) == (positives > 10)


@pytest.mark.parametrize("causes", [(), ("size",), ("habits",), ("size", "season", "shop")])
def test_a_planted_pair_is_found(causes):
    found = contrast(outcome_lines(causes, 0, customers=600, effect=2.5))["patterns"]
    assert found["items"][0].as_py() == list(PLANTED)


def test_an_outcome_of_the_customer_counts_each_customer_once(cli):
    lines = outcome_lines(("customer",), 0, customers=800, trips=3, anonymous=0.1, effect=3.0)
    bought = {}
    for line in lines.to_pylist():
        bought.setdefault((line["customer"] or line["order"], line["flag"]), set()).add(
            line["product"]
        )
    result = contrast(lines, max_size=None)
    pair = by_items(result["patterns"])[PLANTED]
    holders = Counter(flag for (_, flag), items in bought.items() if items >= set(PLANTED))
    assert (pair["count"], pair["positives"]) == (holders.total(), holders[True])
    assert result.summary["transactions"] == len(bought) and result.summary["max_size"] == 3
    assert "customers with" in presenter_of(result).headlines()[0]


def test_a_cause_does_not_make_the_other_items_seem_to_protect():
    rng = np.random.default_rng(0)
    held = independent_items(30_000, np.linspace(0.3, 0.05, 12), sigma=0.6)
    outcome = rng.logistic(size=len(held)) < 2 * held[:, 0] + 0.8 * np.log1p(held.sum(1)) - 2

    def singles(**options):
        found = of_onehot(held, outcome, **options)["patterns"].to_pylist()
        return {row["items"][0] for row in found if row["size"] == 1}

    assert len(singles(adjust="size")) > 6 and singles() == {"0"}


def test_at_equal_size_p_is_the_larger_of_two_exact_tests():
    rng = np.random.default_rng(1)
    held = independent_items(400, np.full(10, 0.25), sigma=0.8)
    sizes = held.sum(1)
    outcome = rng.logistic(size=400) < 0.7 * sizes - 4 * held[:, 0] - 0.8
    result = of_onehot(held, outcome)
    assert result.summary["held_fixed"] == ["size"]
    holders = np.flatnonzero(held[:, 0]).tolist()
    tests = [
        literal_contrast.p_values(holders, outcome.tolist(), strata.tolist(), "two-sided")
        for strata in (sizes, sizes - held[:, 0])
    ]
    larger = max(test[int(outcome[holders].sum())] for test in tests)
    assert by_items(result["patterns"])["0",]["log10_p"] == pytest.approx(math.log10(larger))


def test_an_outcome_that_size_settles_has_no_pattern():
    held = independent_items(2000, np.full(20, 0.2), sigma=0.7)
    assert of_onehot(held, held.sum(1) > 4).summary["significant"] == 0


def test_an_outcome_that_is_a_time_or_a_place_is_not_compared_within_itself():
    lines = outcome_lines((), 0)
    later = lines["date"].to_numpy() >= np.datetime64("2025-07-07")
    northern = lines["shop"].to_numpy() == "north"
    for part, outcome in {"time": later, "place": northern}.items():
        result = contrast(lines.drop_columns("flag").append_column("flag", pa.array(outcome)))
        assert part not in result.summary["held_fixed"] and result.summary["significant"] > 0


def test_the_order_of_the_lines_changes_nothing():
    lines = outcome_lines(("customer",), 1, effect=3.0)
    shuffled = lines.take(np.random.default_rng(0).permutation(len(lines)))
    assert_same(contrast(lines), contrast(shuffled), ignore=())


def test_a_table_of_categories_needs_no_adjustment():
    results = [
        posetra.contrast("example:titanic", target="survived", adjust=adjust)
        for adjust in ("auto", "none")
    ]
    assert_same(*results)


def test_the_published_yeast_genes_keep_their_result(data):
    folder = data / "labelled"
    log = posetra.read_transactions(
        folder / "yeast_binding.csv", target_file=folder / "yeast_heatshock.tab"
    )
    assert_same(posetra.contrast(log), posetra.contrast(log, adjust="none"))
