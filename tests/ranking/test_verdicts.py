"""A verdict is true of its pair, and a cycle costs only its own links."""

import itertools
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

import literal
import posetra
from helpers import assert_same
from posetra._datasets.generators import utility_rankings
from posetra.numerics import intervals
from posetra.ranking import prediction
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.verdicts import Judgement

CHAIN = {("ant", "bee"): 500, ("bee", "cat"): 500, ("cat", "dog"): 500}
CYCLE = {("ant", "bee"): 50, ("paper", "rock"): 60, ("rock", "scissors"): 60}
CYCLE |= {("scissors", "paper"): 60}


def predicted(games, rule):
    """A prediction for a query whose neighbours are all these games."""
    rows = [
        {"x": number % 2, "ranking": f"{winner}>{loser}"}
        for (winner, loser), count in games.items()
        for number in range(count)
    ]
    ranker = posetra.LabelRanker(radius=9, beta=0.1465, rule=rule, counts="tiles")
    result = ranker.fit(posetra.read_rankings(rows)).predict_partial({"x": [0]})
    return result, {(row["a"], row["b"]): row["verdict"] for row in result["pairs"].to_pylist()}


def test_a_sweep_that_dominance_leaves_out_is_one_sided():
    verdicts = predicted(CHAIN, "dominance")[1]
    assert {verdicts[pair] for pair in CHAIN} == {"one_sided"}
    assert verdicts["ant", "dog"] == "too_few"
    assert set(predicted(CHAIN, "pairwise")[1].values()) == {"stated"}


def test_a_cycle_silences_only_its_own_labels():
    result, verdicts = predicted(CYCLE, "pairwise")
    assert result["comparisons"].to_pylist() == [{"query": 0, "better": "ant", "worse": "bee"}]
    inside = itertools.combinations(["paper", "rock", "scissors"], 2)
    assert {verdicts[pair] for pair in inside} == {"cycle"}


def test_closure_against_a_pairs_own_interval_is_marked():
    result, verdicts = predicted({("a", "b"): 90, ("b", "c"): 80, ("c", "a"): 20}, "pairwise")
    assert verdicts == {("a", "b"): "stated", ("a", "c"): "overruled", ("b", "c"): "stated"}
    assert "overruled" in [notice.code for notice in result.notices]


def test_a_model_of_format_1_keeps_its_rule_for_cycles():
    wins = np.zeros((1, 10))
    total = np.array([[50, 0, 0, 0, 0, 0, 0, 60, 60, 60]])
    wins[0, [0, 7, 9]] = total[0, [0, 7, 9]]
    evidence, everyone = PairEvidence.of_counts(5, wins, total, np.ones(1), 0.5), np.ones(5, bool)
    assert evidence.order(0.1, "pairwise", everyone).sum() == 1
    assert not replace(evidence, local_cycles=False).order(0.1, "pairwise", everyone).any()


@pytest.mark.parametrize("rule", ["dominance", "pairwise"])
@pytest.mark.parametrize("seed", range(4))
def test_every_verdict_is_true_of_its_interval(seed, rule):
    rng = np.random.default_rng(seed)
    total = rng.integers(0, 40, (60, 10))
    wins = rng.binomial(total, rng.beta(0.3, 0.3, total.shape))
    evidence = PairEvidence.of_counts(5, wins, total, total.max(1), 0.5)
    options = {"compared": np.ones(5, bool), "beta": 0.4, "rule": rule, "complete": False}
    tables = Judgement(evidence, "abcde", pa.array(range(60)), **options).tables()
    stated = {tuple(row.values()) for row in tables["comparisons"].to_pylist()}
    for row in tables["pairs"].to_pylist():
        query, a, b = row["query"], row["a"], row["b"]
        said = ((query, a, b) in stated) - ((query, b, a) in stated)
        own = (row["lower"] > 0.5) - (row["upper"] < 0.5)
        if said:
            assert row["verdict"] == ("overruled" if own == -said else "stated")
        elif own:
            assert row["verdict"] == ("cycle" if rule == "pairwise" else "one_sided")
        else:
            assert row["verdict"] in ("toss_up", "too_few")


def literal_order(lead, threshold):
    """Drop each link that a chain of links at least as strong leads back to, then close."""
    links = {pair: value for pair, value in np.ndenumerate(lead) if value > threshold}
    return literal.closure(
        {
            (a, b)
            for (a, b), own in links.items()
            if (b, a) not in literal.closure({p for p, value in links.items() if value >= own})
        }
    )


@pytest.mark.parametrize("many", [2, 48])
@pytest.mark.parametrize("seed", range(8))
def test_dropping_weakest_links_matches_its_definition(monkeypatch, seed, many):
    monkeypatch.setattr(intervals, "_MANY_LABELS", many)
    lead = np.triu(np.random.default_rng(seed).integers(-6, 7, (6, 6)), 1).astype(float)
    lead -= lead.T
    found = intervals.strengths_without_cycles(lead[None])[0] > 1.5
    assert set(zip(*np.nonzero(found), strict=True)) == literal_order(lead, 1.5)


@pytest.mark.parametrize("beta", [1e-13, 0.1465, 0.998])
def test_the_shortcuts_for_cuts_match_the_general_solver(monkeypatch, beta):
    total = np.repeat([0, 1, 2, 3, 50, 10**4, 10**9], 6)
    wins = np.column_stack([0 * total, total > 0, total // 3, total // 2, total])
    total = np.broadcast_to(total[:, None], wins.shape)
    whole, on_grid = (intervals.beta_cut(w, total, beta) for w in (wins, wins * 1.0))
    monkeypatch.setattr(intervals, "WINS_STEP", np.pi)
    general = np.array(intervals.beta_cut(wins * 1.0, total, beta))
    assert np.array(whole) == pytest.approx(general, abs=1e-9)
    assert np.array(on_grid) == pytest.approx(general, abs=1e-9)


def test_a_huge_prediction_builds_the_same_tables_later(monkeypatch):
    X, Y = utility_rankings(90, 2, 4)
    ranker = posetra.LabelRanker("lpc", counts="tiles").fit(X, Y)
    at_once = ranker.predict_partial(X)
    monkeypatch.setattr(prediction, "_MOST_PAIRS_AT_FIRST", 10)
    assert_same(ranker.predict_partial(X), at_once, ignore=())
