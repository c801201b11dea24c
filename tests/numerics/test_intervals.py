import itertools

import numpy as np
import pytest

import literal
from posetra.numerics import intervals
from posetra.ranking.evidence import PairEvidence


def stated(order):
    return {(int(a), int(b)) for a, b in zip(*np.nonzero(order), strict=True)}


def random_evidence(seed, labels=5, queries=20):
    rng = np.random.default_rng(seed)
    total = rng.integers(0, 30, (queries, labels * (labels - 1) // 2))
    wins = rng.binomial(total, rng.beta(0.4, 0.4, total.shape))
    return PairEvidence.of_counts(labels, wins, total, total.max(1), np.full(total.shape[1], 0.5))


def test_reference_cuts(expected):
    for case in expected("lpc")["beta_cuts"]:
        cut = intervals.beta_cut(np.array([case["wins"]]), np.array([case["total"]]), case["beta"])
        assert np.ravel(cut) == pytest.approx([case["lower"], case["upper"]], rel=1e-8)


@pytest.mark.parametrize("beta", [0, 1e-200, 1e-3, 0.5, 0.999, 1])
def test_cuts_match_bisection(beta):
    cases = [(s, n) for n in range(7) for s in range(n + 1)] + [
        (0.3, 2.5),
        (1e-12, 30),
        (29.99, 30),
    ]
    lower, upper = intervals.beta_cut(*np.array(cases).T, beta)
    truth = [literal.beta_cut(*case, beta) for case in cases]
    assert np.column_stack([lower, upper]) == pytest.approx(np.array(truth), abs=1e-8)


def test_the_papers_examples():
    evidence, everyone = random_evidence(0, 3, 1), np.ones(3, dtype=bool)
    points = np.array([[0.6, 0.6, 0.3]])
    assert evidence.scores((points, points), everyone)[0][0] == pytest.approx([1.2, 0.7, 1.1])
    lower, upper = evidence.scores((np.array([[0.4, 0.6, 0.1]]), points), everyone)
    assert [*lower[0], *upper[0]] == pytest.approx([1, 0.5, 1.1, 1.2, 0.9, 1.3])
    assert stated(intervals.dominance(lower, upper)[0]) == {(0, 1), (2, 1)}


@pytest.mark.parametrize("rule", ["dominance", "pairwise"])
@pytest.mark.parametrize("seed", range(5))
def test_more_caution_never_adds_a_comparison(seed, rule):
    evidence = random_evidence(seed)
    orders = [evidence.order(beta, rule, np.ones(5, dtype=bool)) for beta in (1, 0.7, 0.2, 0.01, 0)]
    assert orders[0].any() and not orders[-1].any()
    for bold, careful in itertools.pairwise(orders):
        assert not (careful & ~bold).any()
    for order in np.concatenate(orders):
        assert literal.closure(stated(order)) == stated(order) and not order.diagonal().any()


@pytest.mark.parametrize("seed", range(5))
def test_dominance_holds_for_any_values_inside_the_intervals(seed):
    evidence, everyone = random_evidence(seed), np.ones(5, dtype=bool)
    inside = np.random.default_rng(seed).uniform(*evidence.cuts(0.6))
    scores = evidence.scores((inside, inside), everyone)[0]
    assert (scores[:, :, None] > scores[:, None, :])[
        evidence.order(0.6, "dominance", everyone)
    ].all()


@pytest.mark.parametrize("seed", range(20))
def test_pairwise_rule_matches_raising_the_threshold(seed):
    lead = np.triu(np.random.default_rng(seed).integers(-6, 7, (6, 6)), 1).astype(float)
    lead -= lead.T
    truth = literal.pairwise_rule(dict(np.ndenumerate(lead)), 1.5)
    assert stated(intervals.acyclic_strengths(lead) > 1.5) == truth


def test_only_the_pairwise_rule_can_state_two_separate_pairs():
    wins = np.array([[20, 10, 10, 10, 10, 20]])
    evidence = PairEvidence.of_counts(4, wins, np.full((1, 6), 20), np.array([20]), np.zeros(6))
    assert stated(evidence.order(0.1, "pairwise", np.ones(4, dtype=bool))[0]) == {(0, 1), (2, 3)}


def test_rank_ranges_are_those_of_dominance():
    ends = np.sort(np.random.default_rng(0).choice([0, 1, 2, 3, 4, np.inf], (2, 30)), axis=0)
    above = intervals.dominance(*ends)
    best, worst = intervals.rank_ranges(*ends)
    assert (best == 1 + above.sum(0)).all() and (worst == 30 - above.sum(1)).all()
