"""What a board allows for by default, and boards over time."""

import itertools

import numpy as np
import pytest
from scipy.special import expit
from test_leaderboard import GAMES, by_label, codes, duels, season, stated

import posetra
from helpers import assert_same, tries
from posetra import PosetraError
from posetra.errors import LimitError
from posetra.present.registry import presenter_of
from posetra.runtime import using
from posetra.tables.context import is_named_as_unit


def design(result, role="unit"):
    return [row["column"] for row in result["design"].to_pylist() if row["role"] == role]


def votes(seed, labels=10, games=3_000, spread=0.0, **units):
    """Each unit is a number of groups, and how far the strengths shift between them."""
    rng = np.random.default_rng(seed)
    first = rng.integers(labels, size=games)
    second = (first + rng.integers(1, labels, size=games)) % labels
    logits, table = spread * (second - first) / labels, {"home": first, "away": second}
    for name, (groups, sd) in units.items():
        table[name] = group = rng.integers(groups, size=games)
        shift = rng.normal(0, sd, (groups, labels))
        logits = logits + shift[group, first] - shift[group, second]
    return table | {"won": np.where(rng.random(games) < expit(logits), "home", "away")}


def test_names_of_units():
    assert all(
        map(is_named_as_unit, ["prompt", "Judge ID", "questionId", "crowd_worker", "userid"])
    )
    assert not any(
        map(is_named_as_unit, ["prompt_length", "task_type", "is_user", "n_judges", "id"])
    )


def test_units_are_found_by_name_and_by_variance():
    table = votes(0, judge=(40, 0), c7=(15, 0.6), noise=(15, 0))
    table["battle"] = table["c7"] * 1_000 + table["home"]
    assert design(posetra.leaderboard(table, **GAMES)) == ["judge", "c7"]
    assert design(posetra.leaderboard(table, adjust="none", **GAMES)) == []
    assert design(posetra.leaderboard(table, adjust="none", groups="noise", **GAMES)) == ["noise"]


def test_a_wider_column_must_add_to_the_units_within_it():
    table = votes(0, prompt=(120, 0.8))
    assert design(posetra.leaderboard(table | {"shelf": table["prompt"] % 8}, **GAMES)) == [
        "prompt"
    ]


def test_copies_of_a_side_or_of_the_result_are_no_units():
    table, rng = votes(0, spread=3), np.random.default_rng(0)
    won = table["won"] == "home"
    table |= {
        "code": table["home"] + 100,
        "town": np.where(rng.random(3_000) < 0.8, table["home"], rng.integers(30, size=3_000)),
        "victor": np.where(won, table["home"], table["away"]),
        "goals": rng.poisson(np.where(won, 5, 1)),
    }
    found = posetra.leaderboard(table, **GAMES)
    assert design(found) == [] and "mixed_kinds" not in codes(found)


def test_a_feature_that_repeats_is_no_unit():
    assert design(posetra.leaderboard("example:wine")) == []


def test_a_few_kinds_of_game_are_no_units_but_are_pointed_out():
    found = posetra.leaderboard(votes(0, spread=3, topic=(3, 1)), **GAMES)
    assert design(found) == [] and "mixed_kinds" in codes(found)


def test_prompts_with_one_vote_change_nothing():
    table = votes(0, spread=2)
    alone = posetra.leaderboard(table, adjust="none", **GAMES)
    assert stated(posetra.leaderboard(table | {"prompt": np.arange(3_000)}, **GAMES)) == stated(
        alone
    )
    anonymous = [None] * 2_900 + [n // 2 for n in range(100)]
    found = posetra.leaderboard(table | {"user": anonymous}, **GAMES)
    assert len(stated(found)) >= len(stated(alone)) - 2


def test_two_units_stop_false_statements_that_crossing_them_makes():
    tables = [votes(seed, prompt=(30, 0.7), judge=(30, 0.7)) for seed in range(20)]
    assert sum(bool(stated(posetra.leaderboard(table, **GAMES))) for table in tables) <= 2
    crossed = [table | {"cell": table["prompt"] * 30 + table["judge"]} for table in tables[:5]]
    assert all(
        stated(posetra.leaderboard(t, adjust="none", groups="cell", **GAMES)) for t in crossed
    )


def test_both_counts_are_given():
    table = votes(0, spread=2, prompt=(8, 0.5))
    found, plain = (posetra.leaderboard(table, adjust=a, **GAMES) for a in ("auto", "none"))
    here = {(r["a"], r["b"]) for r in found["pairs"].to_pylist() if r["verdict"] == "these_groups"}
    assert here and here | stated(found) == stated(plain)
    assert presenter_of(found).findings()[1] == f"{len(here)} more hold for just these 8 prompts."
    for label, row in by_label(found).items():
        assert row["best_rank_here"] == by_label(plain)[label]["best_rank"]


def test_a_side_and_neutral_ground_are_allowed_for():
    rng, table = np.random.default_rng(0), votes(0)
    table["home"] = np.where((table["away"] == 0) | (rng.random(3_000) < 0.8), table["home"], 0)
    neutral = rng.random(3_000) < 0.3
    table["won"] = np.where(rng.random(3_000) < expit(1.0 * ~neutral), "home", "away")
    table["at_neutral_venue"] = np.where(neutral, "yes", "no")
    found = posetra.leaderboard(table, **GAMES)
    assert design(found, "advantage") == ["home", "at_neutral_venue"]
    assert found["effects"]["effect"].to_pylist() == pytest.approx([1, -1], abs=0.2)
    assert not stated(found) and stated(posetra.leaderboard(table, adjust="none", **GAMES))


def test_a_side_that_lists_the_winner_has_no_advantage():
    table = duels(("a", "b", 60), ("b", "a", 20), ("b", "c", 60))
    games = {"home": table["winner"], "away": table["loser"], "won": ["tie"] * 9 + ["home"] * 131}
    assert design(posetra.leaderboard(games, **GAMES), "advantage") == []


@pytest.mark.parametrize("groups", [None, "judge"])
def test_renaming_the_labels_changes_nothing(groups):
    for seed in range(4):
        table = season(seed, games=900, labels=14, groups=45, shift=0.2)
        for name in ("twin1", "twin2"):
            for column, cell in zip(table, ("t3", name, "home", 0, 0.0, 1), strict=True):
                table[column] = [*table[column], cell]
        names = sorted(set(table["away"]))
        new = dict(zip(names, np.random.default_rng(seed).permutation(names), strict=True))
        renamed = table | {side: [new[name] for name in table[side]] for side in ("home", "away")}
        before, after = (
            by_label(posetra.leaderboard(own, groups=groups, adjust="none", **GAMES))
            for own in (table, renamed)
        )
        for name, row in before.items():
            assert after[new[name]] == pytest.approx(row | {"label": new[name]}, abs=1e-6)
        assert before["twin1"]["place"] == before["twin2"]["place"]


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_the_size_of_a_covariate_changes_only_its_effect(size):
    table = season()
    plain = posetra.leaderboard(table, covariates="rest", **GAMES)
    scaled = posetra.leaderboard(table | {"rest": table["rest"] * size}, covariates="rest", **GAMES)
    assert stated(scaled) == stated(plain)
    assert scaled["effects"]["upper"][0].as_py() * size == pytest.approx(
        plain["effects"]["upper"][0].as_py()
    )


def test_needed_games_would_settle_a_pair():
    (pair,) = posetra.leaderboard(duels(("a", "b", 30), ("b", "a", 20)))["pairs"].to_pylist()
    fifths = (50 + pair["needed"]) // 5
    settled = [
        bool(stated(posetra.leaderboard(duels(("a", "b", 3 * n), ("b", "a", 2 * n)))))
        for n in (fifths - 3, fifths + 2)
    ]
    assert settled == [False, True]


def test_a_live_board_may_be_looked_at_often():
    wrong = {False: 0, True: 0}
    for seed, live in itertools.product(range(8), wrong):
        rows = posetra.read_rankings(votes(seed, labels=3, games=2_000), **GAMES)
        looks = (rows.take(np.arange(n)) for n in (30, 60, 120, 250, 500, 1_000, 2_000))
        wrong[live] += any(stated(posetra.leaderboard(r, live=live, alpha=0.25)) for r in looks)
    assert wrong[True] <= 2 < wrong[False]
    assert len(stated(posetra.leaderboard(votes(0, spread=4), live=True, **GAMES))) > 25


def test_half_life_weighs_games_as_copies_would():
    table = season(games=200)
    age = np.arange(200) % 3
    dated = table | {"date": (np.datetime64("2024-06-30") - 14 * age).astype(str)}
    found = posetra.leaderboard(dated | {"n": np.full(200, 4)}, weight="n", half_life="2w", **GAMES)
    copies = posetra.leaderboard(table | {"n": 4 // 2**age}, weight="n", **GAMES)
    assert found["leaderboard"]["strength"].to_pylist() == pytest.approx(
        copies["leaderboard"]["strength"].to_pylist()
    )
    assert design(found, "time") == ["date"]


def test_half_life_ranks_by_present_form_also_from_a_store():
    games = duels(("old", "new", 90), ("new", "old", 30)) | {"year": [2000] * 90 + [2020] * 30}
    posetra.Store("s").save("games", posetra.read_rankings(games))
    assert stated(posetra.leaderboard(games)) == {("old", "new")}
    for source in (games, posetra.Store("s").load("games")):
        assert stated(posetra.leaderboard(source, time="year", half_life="3y")) == {("new", "old")}


def test_stored_votes_keep_their_units():
    table = votes(0, spread=2, prompt=(1_500, 0.5), judge=(20, 0.5))
    table["prompt"] = [f"p{n}" for n in table["prompt"]]
    for name, groups in (("plain", None), ("grouped", "prompt,judge")):
        posetra.Store("s").save(name, posetra.read_rankings(table, groups=groups, **GAMES))
        found = posetra.leaderboard(posetra.Store("s").load(name))
        assert design(found) == ["prompt", "judge"]
        assert_same(found, posetra.leaderboard(table, groups=groups, **GAMES))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"half_life": "1y"}, "no column looks like dates"),
        ({"half_life": "soon", "time": "day"}, "90d"),
        ({"half_life": "1y", "time": "words"}, "no date"),
        ({"half_life": "1y", "time": "gaps"}, "no time in 1 row"),
        ({"half_life": "1y", "live": True}, "Give one of them"),
        ({"measure": "mean"}, "no scores"),
        ({"adjust": "size"}, "auto, none"),
    ],
)
def test_refusals(options, message):
    table = season() | {"words": ["x"] * 300, "gaps": [None] + [1.0] * 299}
    with pytest.raises(PosetraError, match=message):
        posetra.leaderboard(table, **GAMES, **options)


def test_a_board_beyond_the_memory_limit_is_refused(cli, write):
    chain = duels(*((f"p{n}", f"p{n + 1}", 1) for n in range(1_500)))
    with using(memory_limit="300MB"), pytest.raises(LimitError, match="1,501 labels"):
        posetra.leaderboard(chain)
    write("a.csv", "winner,loser\n" + "".join(f"p{n},p{n + 1}\n" for n in range(600)))
    cli(*tries(cli("rank", "leaderboard", "a.csv", "--memory-limit", "300MB", code=2))[0])
