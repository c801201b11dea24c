import os
import runpy
from fractions import Fraction

import numpy as np
import pytest

import literal
import posetra
from helpers import assert_same, by_items, random_baskets
from posetra.itemsets.contrast import closed_kernels, search

ALTERNATIVES = ["two-sided", "greater", "less"]


def case(seed):
    baskets, rng = random_baskets(seed, 50, 6, 0.55), np.random.default_rng(seed)
    score = np.array([("aa" in b) + ("bb" in b) - ("cc" in b) for b in baskets]) + rng.random(50)
    labels = (score.argsort().argsort() >= (25, 32)[seed % 2]).astype(int).tolist()
    return [b + ["always"] * (seed > 1) for b in baskets], labels


@pytest.mark.parametrize("max_size", [None, 2])
@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("seed", range(4))
def test_lamp_matches_the_definition(seed, alternative, max_size):
    baskets, labels = case(seed)
    least, tests, significant = literal.lamp(
        literal.hypotheses(baskets, max_size), labels, alternative, Fraction(1, 20)
    )
    result = posetra.contrast(baskets, target=labels, alternative=alternative, max_size=max_size)
    assert (result.summary["min_count"], result.summary["correction_factor"]) == (least, tests)
    assert by_items(result["patterns"]).keys() == significant


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("seed", range(3))
def test_westfall_young_matches_the_definition(seed, alternative):
    baskets, labels = case(seed)
    rng = np.random.RandomState(seed)
    permutations = [rng.permutation(labels).tolist() for _ in range(100)]
    threshold, significant = literal.westfall_young(
        literal.hypotheses(baskets), labels, permutations, alternative, 0.05
    )
    options = {"target": labels, "method": "westfall-young", "alternative": alternative}
    result = posetra.contrast(baskets, permutations=permutations, **options)
    assert result.summary["threshold"] == pytest.approx(float(threshold))
    assert by_items(result["patterns"]).keys() == significant
    assert_same(
        result, posetra.contrast(baskets, permutations=100, seed=seed, threads=1, **options)
    )


@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
@pytest.mark.parametrize("name", ["tictactoe", "mushroom"])
def test_reference_values(data, expected, name, alternative):
    truth, stem = expected("contrast")[name][alternative], data / "labelled" / name
    log = posetra.read_transactions(f"{stem}.dat", target_file=f"{stem}.labels")
    lamp = posetra.contrast(log, alternative=alternative)
    assert {key: lamp.summary[key] for key in truth["lamp"]} == truth["lamp"]
    best = lamp["patterns"].slice(0, 1).to_pylist()[0]
    assert best["log10_p"] == pytest.approx(truth["best"].pop("log10_p"), rel=1e-10)
    assert truth["best"].items() <= best.items()
    permuted = posetra.contrast(log, alternative=alternative, method="westfall-young").summary
    assert permuted["threshold"] == pytest.approx(truth["westfall_young"]["threshold"], rel=1e-9)
    assert permuted["significant"] == truth["westfall_young"]["significant"]


def test_informative_patterns_beat_their_sub_patterns(data):
    stem = data / "labelled" / "tictactoe"
    found = by_items(posetra.contrast(f"{stem}.dat", target_file=f"{stem}.labels")["patterns"])
    for items, row in found.items():
        rivals = [
            r
            for x, r in found.items()
            if set(x) < set(items) and (r["odds_ratio"] > 1) == (row["odds_ratio"] > 1)
        ]
        assert row["informative"] == all(row["log10_p"] < r["log10_p"] - 1e-9 for r in rivals)


def test_weights_equal_repeated_rows():
    baskets, labels = case(0)
    rows = [
        {"items": b, "class": c, "n": 1 + i % 3}
        for i, (b, c) in enumerate(zip(baskets, labels, strict=True))
    ]
    weighted = posetra.read_transactions(rows, weight="n", target="class")
    repeated = posetra.read_transactions(
        [r for r in rows for _ in range(r["n"])], item="items", target="class"
    )
    for method in ("lamp", "westfall-young"):
        assert_same(
            *(posetra.contrast(log, method=method, permutations=60) for log in (weighted, repeated))
        )


def test_outcomes_keyed_by_id_in_any_order(rows, write):
    write(
        "lines.csv",
        "order,item\n" + "".join(f"o{i},{'tea' if i < 10 else 'jam'}\n" for i in range(20)),
    )
    write("classes.csv", "id,churned\n" + "".join(f"o{i},{i < 10}\n" for i in reversed(range(20))))
    found = rows(
        "contrast", "lines.csv", "--id", "order", "--item", "item", "--target-file", "classes.csv"
    )
    assert {row["items"][0]: row["positives"] for row in found} == {"tea": 10, "jam": 0}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": [1, 1, 1]}, "only the class '1'"),
        ({"target": [0, 1, 2]}, "3 classes.*`positive`"),
        ({"target": ["e", "p", "p"]}, "`positive`"),
        ({"target": [0, 1]}, "2 outcomes.* 3 baskets"),
        ({"target": [0, 1, 1], "positive": "x"}, "not a class"),
        (
            {"target": [0, 1, 1], "method": "westfall-young", "permutations": [[1, 1, 1]]},
            "rearrangement",
        ),
        ({}, "no outcome"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(posetra.PosetraError, match=message):
        posetra.contrast([["a"], ["b"], ["a", "b"]], **options)


@pytest.mark.parametrize("common", [0, 3])
@pytest.mark.parametrize("max_size", [None, 3])
def test_rare_and_common_items_are_searched_alike(monkeypatch, common, max_size):
    baskets, labels = case(2)
    options = {"target": labels, "max_size": max_size, "method": "westfall-young", "alpha": 0.5}
    in_words = posetra.contrast(baskets, **options)
    monkeypatch.setattr(closed_kernels, "COMMON_ITEMS", common)
    assert_same(in_words, posetra.contrast(baskets, **options), ignore=())
    tests = literal.lamp(literal.hypotheses(baskets, max_size), labels, "two-sided", 0.05)[1]
    lamp = posetra.contrast(baskets, target=labels, max_size=max_size)
    assert lamp.summary["correction_factor"] == tests


def test_lamp_says_which_options_it_does_not_use():
    baskets, labels = case(0)
    result = posetra.contrast(baskets, target=labels, permutations=50, seed=1)
    assert "without `permutations` and `seed`" in result.notices[0]
    assert_same(result, plain := posetra.contrast(baskets, target=labels))
    assert "unused_option" not in [notice.code for notice in plain.notices]


def test_a_long_search_suggests_a_bound(cli, monkeypatch):
    monkeypatch.setattr(search, "_PATIENCE", -1)
    run = cli("contrast", "example:titanic", "--target", "survived")
    assert run.stderr.count("Still searching") == 1 and "--max-size 3" in run.stderr


def test_a_damaged_cache_is_compiled_again(write, tmp_path):
    source = "from posetra.numerics.compiled import compiled\n@compiled\ndef f(x): return x + 1\n"
    write("kernel.py", source)

    def call():
        return runpy.run_path("kernel.py", run_name="__main__")["f"](1)

    assert call() == 2
    for suffix, size in (("nbi", 0), ("nbc", 40)):
        (path,) = tmp_path.rglob(f"*.{suffix}")
        os.truncate(path, size)
        assert call() == 2 and path.stat().st_size > size
