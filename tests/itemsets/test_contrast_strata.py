import math
from fractions import Fraction

import literal_contrast
import numpy as np
import pyarrow as pa
import pytest

import literal
import posetra
from helpers import assert_same, by_items, random_baskets
from posetra.present.registry import presenter_of

ALTERNATIVES = ["two-sided", "greater", "less"]


def log_of(baskets, labels, customer=None, **columns):
    table = pa.table({"items": baskets, "y": labels, **columns})
    keep = [name for name in columns if name not in ("n", customer)] or None
    weight = "n" if "n" in columns else None
    return posetra.read_transactions(
        table, item="items", target="y", keep=keep, weight=weight, customer=customer
    )


def case(seed, adjust=None):
    baskets, rng = random_baskets(seed, 70, 5, 0.55), np.random.default_rng(seed + 9)
    shops = rng.integers(0, 3, 70).tolist()
    score = np.array([("aa" in b) - ("cc" in b) for b in baskets]) + rng.random(70)
    labels = (score + 0.3 * np.array(shops) > 0.9).astype(int).tolist()
    strata = [(s, adjust and len(b)) for s, b in zip(shops, baskets, strict=True)]
    return baskets, labels, strata, log_of(baskets, labels, shop=shops)


def codes(result):
    return [notice.code for notice in result.notices]


def size_driven(seed, rows=3000):
    rng = np.random.default_rng(seed)
    held = rng.random((rows, 25)) < rng.beta(1, 3, (rows, 1))
    labels = rng.random(rows) < held.sum(1) / 25
    return [[f"i{j}" for j in np.flatnonzero(row)] for row in held], labels


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize(
    ("seed", "adjust", "max_size"), [(0, None, None), (1, "size", None), (2, None, 2)]
)
def test_lamp_matches_the_definition(seed, adjust, max_size, alternative):
    baskets, labels, strata, log = case(seed, adjust)
    patterns = literal.hypotheses(baskets, max_size)
    factor, significant = literal_contrast.tarone(
        patterns, labels, strata, alternative, Fraction(1, 20)
    )
    result = posetra.contrast(
        log, by="shop", adjust=adjust, alternative=alternative, max_size=max_size
    )
    found = by_items(result["patterns"])
    assert result.summary["correction_factor"] == factor
    assert found and found.keys() == significant.keys()
    for items, row in found.items():
        assert row["log10_p"] == pytest.approx(math.log10(significant[items]), rel=1e-9)
        ratio = literal_contrast.odds_ratio(patterns[items], labels, strata)
        assert row["odds_ratio"] == pytest.approx(ratio)
        chances = literal_contrast.null_distribution(patterns[items], labels, strata)
        assert row["expected"] == pytest.approx(float(sum(h * p for h, p in chances.items())))


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("adjust", [None, "size"])
def test_westfall_young_matches_the_definition(adjust, alternative):
    baskets, labels, strata, log = case(3, adjust)
    rng, permutations = np.random.RandomState(5), []
    for _ in range(100):
        order = rng.permutation(70)
        dealt = {s: iter([labels[i] for i in order if strata[i] == s]) for s in set(strata)}
        permutations.append([next(dealt[s]) for s in strata])
    threshold, significant = literal_contrast.westfall_young(
        literal.hypotheses(baskets), labels, strata, permutations, alternative, 0.05
    )
    options = {"by": "shop", "adjust": adjust, "alternative": alternative}
    options["method"] = "westfall-young"
    result = posetra.contrast(log, permutations=permutations, **options)
    assert result.summary["threshold"] == pytest.approx(float(threshold))
    assert by_items(result["patterns"]).keys() == significant
    assert_same(result, posetra.contrast(log, permutations=100, seed=5, **options))


@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_one_stratum_gives_fishers_test_far_into_the_tail(alternative):
    baskets, labels = [["a"], ["a"], ["b"], ["b"]], [1, 0, 1, 0]
    log = log_of(baskets, labels, shop=["x"] * 4, n=[90_000, 4_000, 7, 50_000])
    plain, within = (posetra.contrast(log, alternative=alternative, by=by) for by in (None, "shop"))
    assert plain["patterns"]["log10_p"][0].as_py() < -30_000
    for column in ("log10_p", "odds_ratio"):
        assert within["patterns"][column][0].as_py() == pytest.approx(
            plain["patterns"][column][0].as_py(), rel=1e-10
        )


def test_a_far_tail_over_several_strata():
    counts = [70, 3, 5, 60, 40, 0, 9, 45, 1, 1, 1, 30]
    columns = [["a"], ["a"], [], []] * 3, [1, 0] * 6, [0] * 4 + [1] * 4 + [2] * 4
    held, labels, strata = (
        [v for v, n in zip(c, counts, strict=True) for _ in range(n)] for c in columns
    )
    rows = [i for i, basket in enumerate(held) if basket]
    p = literal_contrast.p_values(rows, labels, strata, "two-sided")[111]
    result = posetra.contrast(log_of(*columns[:2], shop=columns[2], n=counts), by="shop")
    assert p < 1e-40
    assert result["patterns"]["log10_p"].to_pylist() == pytest.approx([math.log10(p)], rel=1e-10)


@pytest.mark.parametrize("method", ["lamp", "westfall-young"])
def test_an_outcome_that_follows_size(method):
    log = log_of(*size_driven(0))
    plain = posetra.contrast(log, max_size=2, method=method, adjust="none")
    assert plain.summary["significant"] > 100
    assert posetra.contrast(log, max_size=2, method=method, alpha=0.01).summary["significant"] == 0
    adjusted = posetra.contrast(log, max_size=2, method=method, adjust="size", alpha=0.01)
    assert adjusted.summary["significant"] == 0 and not adjusted.notices


def test_a_real_cause_survives_and_draws_no_notice():
    baskets, _ = size_driven(1)
    rng = np.random.default_rng(2)
    baskets = [[*b, "cause"] if rng.random() < 0.2 else b for b in baskets]
    log = log_of(baskets, [rng.random() < (0.6 if "cause" in b else 0.2) for b in baskets])
    for adjust in ("auto", "none", "size"):
        result = posetra.contrast(log, max_size=2, adjust=adjust)
        assert result["patterns"]["items"][0].as_py() == ["cause"] and not result.notices


def test_customers_who_come_again_and_the_advice():
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(30), 40)
    baskets = [["tea"] if c < 2 else ["jam"] for c in who]
    labels = rng.random(1200) < np.where(who < 2, 0.8, 0.1)
    log = log_of(baskets, labels, customer="who", who=who)
    assert codes(posetra.contrast(log, adjust="none")) == ["customers_repeat"]
    assert posetra.contrast(log).summary["significant"] == 0
    within = posetra.contrast(log, by="who")
    assert within.summary["significant"] == 0 and not within.notices
    assert not posetra.contrast(log_of(baskets, labels, "who", who=np.arange(1200))).notices


def test_the_words_and_the_picture_compare_within_strata():
    result = posetra.contrast("example:titanic", target="survived", by="class")
    assert "of passengers of the same class" in presenter_of(result).headlines()[0]
    legend = result.plot(out="patterns.png").legends[0]
    assert legend.get_texts()[-1].get_text() == "passengers of the same class"


def test_asthma_by_country(rows, data):
    flags = "--target", "casecontrol", "--keep", "age,bmi", "--max-size", 1
    path = data / "labelled" / "asthma.csv"
    assert any("country" in row["items"][0] for row in rows("contrast", path, *flags))
    within = rows("contrast", path, *flags, "--by", "country")
    assert not any("country" in row["items"][0] for row in within)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "y"}, "No stratum holds both"),
        ({"adjust": "size"}, "no size to adjust"),
        ({"adjust": "weight"}, "Choose one of: auto, size"),
        (
            {"by": "shop", "method": "westfall-young", "permutations": [[1, 1, 0, 0]]},
            "between strata",
        ),
    ],
)
def test_refusals(options, message):
    log = log_of([["a"], ["b"]] * 2, [1, 0, 1, 0], shop=list("xxyy"))
    with pytest.raises(posetra.PosetraError, match=message):
        posetra.contrast(log, **options)
