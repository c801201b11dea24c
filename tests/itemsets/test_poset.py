import itertools

import numpy as np
import pytest
from scipy.stats import entropy

import literal
from posetra import Poset, PosetraError


def random_case(seed, size=9):
    rng = np.random.default_rng(seed)
    edges = [
        (a, b) for a, b in itertools.combinations(range(size), 2) if not a or rng.random() < 0.3
    ]
    return Poset(range(size), edges), edges, *rng.dirichlet(np.full(size, 0.6), 2), rng


def test_reference_mixed_distribution(expected):
    case = expected("decompose")["mixed_distribution"]
    poset = Poset(case["elements"], [("bottom", "a"), ("bottom", "b"), ("a", "top"), ("b", "top")])
    assert poset.mixed(case["p"], case["q"], case["theta_from_q"]) == pytest.approx(case["r"])
    terms = poset.split_kl(case["p"], case["q"], [case["theta_from_q"]])
    assert [*terms, terms.sum()] == pytest.approx([case["kl_p_r"], case["kl_r_q"], case["kl_p_q"]])


@pytest.mark.parametrize("seed", range(12))
def test_mixed_coordinates_and_pythagoras(seed):
    poset, _, p, q, rng = random_case(seed)
    chosen = np.append(False, rng.random(8) < 0.5)
    r = poset.mixed(p, q, np.flatnonzero(chosen))
    assert poset.theta(r)[chosen] == pytest.approx(poset.theta(q)[chosen], abs=1e-8)
    assert poset.eta(r)[~chosen] == pytest.approx(poset.eta(p)[~chosen], abs=1e-10)
    assert entropy(p, r) + entropy(r, q) == pytest.approx(entropy(p, q))


@pytest.mark.parametrize("seed", range(4))
def test_chains_split_the_divergence_and_the_entropy(seed):
    poset, _, p, q, rng = random_case(seed)
    order = rng.permutation(np.arange(1, 9))
    chain = [order[:2], order[:5], order]
    assert poset.split_kl(p, q, chain).sum() == pytest.approx(entropy(p, q))
    terms = poset.split_entropy(p, chain)
    assert len(terms) == 3 and terms.sum() == pytest.approx(np.log(9) - entropy(p))


@pytest.mark.parametrize("seed", range(4))
def test_scores_match_the_definition_and_the_convex_solve(seed):
    poset, edges, _, _, rng = random_case(seed)
    counts, strict = rng.integers(1, 50, 9), literal.closure(set(edges))
    nodes, covers = literal.decompose(
        dict(enumerate(counts.tolist())), lambda a, b: a == b or (a, b) in strict
    )
    assert poset.scores(counts) == pytest.approx([node["kl"] for node in nodes.values()], abs=1e-12)
    assert poset.scores(counts)[8] == pytest.approx(
        poset.split_entropy(counts, [[8]])[0], abs=1e-12
    )
    assert set(poset.edges) == covers


@pytest.mark.parametrize("seed", range(4))
def test_a_chain_splits_the_mutual_information(seed):
    poset, _, _, _, rng = random_case(seed)
    joint = rng.integers(0, 20, (3, 9)) + np.eye(3, 9)[0]
    p, chain = joint.sum(0), [[8], [8, 7, 3]]
    terms = poset.split_information(dict(zip("xyz", joint, strict=True)), chain)
    assert len(terms) == 3 and terms.min() >= 0
    assert terms.sum() == pytest.approx(entropy(joint.ravel(), np.outer(joint.sum(1), p).ravel()))
    first = [row.sum() * entropy(row, poset.mixed(row, p, [8])) for row in joint]
    assert terms[0] == pytest.approx(sum(first) / p.sum())


def test_zeros_in_p_and_mappings():
    poset = Poset.from_order([1, 2, 3, 6], lambda a, b: b % a == 0)
    r = poset.mixed({1: 2, 2: 1, 3: 1}, [1, 1, 1, 1], [2])
    assert poset.bottom == 1 and r == pytest.approx([0.375, 0.375, 0.25, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Poset("ab", []), "least element"),
        (lambda: Poset("ab", ["ab", "ba"]), "cycle"),
        (lambda: Poset("ab", ["ac"]), "not an element"),
        (lambda: Poset("ab", ["ab"]).eta([1, -1]), "not a distribution"),
        (lambda: Poset("ab", ["ab"]).mixed([1, 1], [1, 0], "b"), "positive q"),
        (lambda: Poset("ab", ["ab"]).split_information([[1, 0], [2, 0]], []), "no mass"),
        (
            lambda: Poset("abc", ["ab", "ac"]).split_kl([1] * 3, [1] * 3, ["b", "c"]),
            "does not grow",
        ),
    ],
)
def test_refusals(call, message):
    with pytest.raises(PosetraError, match=message):
        call()
