"""Sparse rankings against a literal list of their games, and through the store."""

import itertools

import numpy as np
import pytest

import posetra
from helpers import preferences_of
from posetra.tables import placings

LABELS = ["e", "b", "d", "a", "c"]


def random_chains(rng, most):
    """Some chains that agree with one order, each as {label: place}."""
    places = dict(zip(LABELS, rng.integers(4, size=5).tolist(), strict=True))
    return [
        {name: places[name] for name in rng.permutation(LABELS)[: rng.integers(1, 5)].tolist()}
        for _ in range(rng.integers(1, most + 1))
    ]


def written(chain):
    places = sorted(set(chain.values()))
    return ">".join("=".join(n for n in chain if chain[n] == place) for place in places)


def literal_games(chains, last=False, hidden=()):
    games = set()
    for chain in chains:
        for a, b in itertools.permutations(chain, 2):
            if chain[a] < chain[b]:
                games.add((a, ">", b))
            elif chain[a] == chain[b] and a < b:
                games.add((a, "=", b))
    listed = {name for chain in chains for name in chain}
    if last:
        games |= {(a, ">", b) for a in listed for b in set(LABELS) - listed}
    return sorted(game for game in games if game[0] not in hidden and game[2] not in hidden)


def games_of(rankings):
    found = [[] for _ in range(len(rankings))]
    for games in rankings.games():
        for row, first, second, outcome in zip(*games[:4], strict=True):
            a, b = rankings.labels[first], rankings.labels[second]
            ends = (a, b) if outcome > 0 else (b, a) if outcome < 0 else sorted([a, b])
            found[row].append((ends[0], ">" if outcome else "=", ends[1]))
    return [sorted(row) for row in found]


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("most_chains", [1, 3])
def test_games_outcomes_and_hiding(monkeypatch, most_chains, last):
    monkeypatch.setattr(placings, "_PAIRS_AT_ONCE", 16)
    rng = np.random.default_rng(0)
    rows = [[], *(random_chains(rng, most_chains) for _ in range(60)), []]
    table = {"r": ["; ".join(map(written, chains)) for chains in rows]}
    rankings = posetra.read_rankings(table, ranking="r", unranked="last" if last else "unknown")
    wanted = [literal_games(chains, last) for chains in rows]
    assert games_of(rankings) == wanted
    assert preferences_of(rankings) == [{"".join(g) for g in row if g[1] == ">"} for row in wanted]
    assert (rankings.placings.decided() == rankings.outcomes.any(1)).all()

    order = rng.permutation(len(rows))
    assert games_of(rankings.take(order)) == [wanted[row] for row in order]
    hidden = rng.random((len(rows), 5)) < 0.3
    assert games_of(rankings.hiding(hidden)) == [
        literal_games(chains, last, np.array(rankings.labels)[mask].tolist())
        for chains, mask in zip(rows, hidden, strict=True)
    ]


def test_scores_follow_their_labels():
    table = {"z": [3.5, None], "a": [1.0, 2.0], "m": [3.4, 7.0]}
    rankings = posetra.read_rankings(table, scores="z,a,m", tie_tolerance=0.1).with_sorted_labels()
    np.testing.assert_equal(rankings.scores, [[1, 3.4, 3.5], [2, 7, np.nan]])
    assert games_of(rankings)[0] == [("m", "=", "z"), ("m", ">", "a"), ("z", ">", "a")]
    assert posetra.read_rankings({"r": ["a>b"]}).scores is None


def test_games_among_many_labels_stay_sparse():
    names = np.arange(1_500).astype(str)
    rankings = posetra.read_rankings({"winner": names[:-1], "loser": names[1:]})
    assert rankings.placings.label.size == 2 * 1_499
    with pytest.raises(posetra.PosetraError, match="limit is 500"):
        posetra.LabelRanker().fit(rankings)


GAMES = {"a": list("xyz"), "b": list("yzx"), "p": [1, 2, None], "q": [1, 0.5, 3], "k": list("uuv")}


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (GAMES, {"sides": "a,b", "scores": "p,q", "by": "k"}),
        (GAMES, {"scores": "p,q", "lower_is_better": True, "unranked": "last", "tie_tolerance": 1}),
        (GAMES, {"id": "k", "winner": "a", "loser": "b"}),
        (GAMES | {"c": list("www")}, {"sides": "a,b,c", "best": "a"}),
        ({"r": ["a=b>c; d>c", "", "c>a"]}, {}),
    ],
)
def test_the_store_keeps_ties_scores_and_sides(table, options):
    store, rankings = posetra.Store("store"), posetra.read_rankings(table, **options)
    store.save("r", rankings)
    loaded = store.load("r")
    assert games_of(loaded) == games_of(rankings)
    np.testing.assert_equal(loaded.scores, rankings.scores)
    for name in ("sides", "by", "lower_is_better", "features"):
        assert getattr(loaded, name) == getattr(rankings, name)
    signs = [game[1] for row in games_of(rankings) for game in row]
    counts = [store.sql(f"FROM r.{name}").num_rows for name in ("preferences", "ties")]
    assert counts == [signs.count(">"), signs.count("=")]
