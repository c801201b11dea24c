"""The leaderboard against literal twins, against choix, and as its user meets it."""

import itertools

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import studentized_range

import posetra
from helpers import assert_same
from posetra import PosetraError
from posetra.present.registry import presenter_of
from posetra.ranking.leaderboard import statements
from posetra.ranking.leaderboard.games import Schedule, pair_counts
from posetra.ranking.leaderboard.model import Promise
from posetra.ranking.leaderboard.next_games import next_games
from posetra.ranking.leaderboard.pooling import pooled
from posetra.ranking.leaderboard.uncertainty import Uncertainty
from posetra.ranking.leaderboard.wins import WinsModel
from posetra.tables import placings

GAMES = {"sides": "home,away", "outcome": "won"}


def season(seed=0, games=300, labels=6, spread=1.0, home=0.0, groups=10, shift=0.0):
    rng = np.random.default_rng(seed)
    first = rng.integers(labels, size=games)
    second = (first + rng.integers(1, labels, size=games)) % labels
    group, rest = rng.integers(groups, size=games), rng.normal(size=games).round(2)
    strength = np.linspace(spread, -spread, labels) + rng.normal(0, shift, (groups, labels))
    won = rng.random(games) < expit(strength[group, first] - strength[group, second] + home)
    return {
        "home": [f"t{label}" for label in first],
        "away": [f"t{label}" for label in second],
        "won": np.where(rng.random(games) < 0.15, "tie", np.where(won, "home", "away")).tolist(),
        "judge": group,
        "rest": rest,
        "n": rng.integers(1, 4, size=games),
    }


def duels(*results):
    """(winner, loser, times) as a table."""
    pairs = [(winner, loser) for winner, loser, times in results for _ in range(times)]
    return {"winner": [pair[0] for pair in pairs], "loser": [pair[1] for pair in pairs]}


def by_label(result):
    return {row["label"]: row for row in result["leaderboard"].to_pylist()}


def stated(result):
    return {(row["better"], row["worse"]) for row in result["comparisons"].to_pylist()}


def codes(result):
    return {notice.code for notice in result.notices}


def literal_design(table):
    """A row for each game: the labels t0 to t5, playing at home, and the rest."""
    design = np.zeros((len(table["won"]), 8))
    for row, (home, away) in enumerate(zip(table["home"], table["away"], strict=True)):
        design[row, [int(home[1]), int(away[1]), 6, 7]] = 1, -1, 1, table["rest"][row]
    return design, np.array([{"home": 1, "tie": 0.5, "away": 0}[won] for won in table["won"]])


def test_strengths_and_effects_maximise_the_likelihood():
    table = season(home=0.5)
    design, share = literal_design(table)
    drawn = np.diag([1] * 7 + [np.sqrt(np.mean(table["rest"] ** 2))])
    design, share = np.vstack([design, drawn]), np.append(share, [0.5] * 8)
    best = minimize(lambda b: (np.logaddexp(0, design @ b) - share * (design @ b)).sum(), [0] * 8).x
    result = posetra.leaderboard(table, covariates="home,rest", **GAMES)
    strengths = [by_label(result)[f"t{label}"]["strength"] for label in range(6)]
    assert strengths == pytest.approx(best[:6] - best[:6].mean(), abs=1e-4)
    assert result["effects"]["effect"].to_pylist() == pytest.approx(best[6:], abs=1e-4)


def test_strengths_agree_with_choix():
    choix = pytest.importorskip("choix")
    table, points = season(), np.zeros((7, 7))
    points[6, :6] = points[:6, 6] = 0.5
    for home, away, share in zip(
        table["home"], table["away"], literal_design(table)[1], strict=True
    ):
        points[int(home[1]), int(away[1])] += share
        points[int(away[1]), int(home[1])] += 1 - share
    theirs = choix.ilsr_pairwise_dense(points)[:6]
    board = by_label(posetra.leaderboard(table, **GAMES))
    assert [board[f"t{i}"]["strength"] for i in range(6)] == pytest.approx(
        theirs - theirs.mean(), abs=1e-6
    )


@pytest.mark.parametrize("groups", [None, "judge"])
def test_the_sandwich_against_a_loop_over_units(monkeypatch, groups):
    monkeypatch.setattr(placings, "_PAIRS_AT_ONCE", 50)
    table, names = season(), ["home", "rest"]
    rankings = posetra.read_rankings(table, groups=groups, weight="n", **GAMES)
    model = WinsModel(Schedule.of(rankings, np.ones(300), names))
    fit, sums = model.fit, model.rows.within(rankings.units()) if groups else model.rows
    spread, freedom = sums.spread(fit.drawn_information), sums.freedom()

    design, share, judge = (
        np.repeat(a, table["n"], 0) for a in (*literal_design(table), table["judge"])
    )
    design[:, 7] /= np.sqrt(np.mean(design[:, 7] ** 2))
    chance, unit = expit(design @ fit.parameters), judge if groups else np.arange(len(share))
    each = design**2 * (chance * (1 - chance))[:, None]
    wanted, squares = np.zeros((8, 8)), np.zeros(8)
    for own in (unit == value for value in set(unit)):
        leverage = each[own].sum(0) / (each.sum(0) + fit.drawn_information)
        score = (share - chance)[own] @ design[own] / np.sqrt(1 - leverage)
        wanted += np.outer(score, score)
        squares += (each[own].sum(0) / each.sum(0)) ** 2
    assert spread == pytest.approx(wanted)
    assert freedom == pytest.approx(1 / squares - 1)


def test_the_first_critical_value_is_tukeys_and_later_ones_are_lower():
    tukey, tested = studentized_range.ppf(0.95, 5, np.inf) / np.sqrt(2), ~np.eye(5, dtype=bool)

    def simulate(draws):
        errors = statements.normal_draws(np.eye(5) / 2, np.arange(5), draws, 0)
        return lambda a, others, chosen: (errors[a] - errors[others])[:, chosen]

    def count(*z):
        z = np.subtract.outer(z, z)
        return statements.stated(z, tested, Promise(), np.ones((5, 5)), simulate).sum()

    assert (count(tukey - 0.04, 0, 0, 0, 0), count(tukey + 0.04, 0, 0, 0, 0)) == (0, 4)
    assert count(90, 60, 30, tukey - 0.1, 0) == 10


def test_the_next_game_cuts_the_most_variance():
    rng = np.random.default_rng(0)
    root, strength = rng.normal(size=(5, 5)), np.linspace(1, -1, 5)
    covariance, chance = root @ root.T, expit(np.subtract.outer(strength, strength))
    pairs = list(itertools.combinations(range(5), 2))
    contrast = {(a, b): np.eye(5)[a] - np.eye(5)[b] for a, b in pairs}

    def gain(game):
        x, weights = contrast[game], [1 / ((a + 1) * (b + 1)) ** 2 for a, b in pairs]
        information = np.linalg.inv(covariance) + chance[game] * chance[game[::-1]] * np.outer(x, x)
        after = np.linalg.inv(information)
        cuts = [1 - c @ after @ c / (c @ covariance @ c) for c in contrast.values()]
        return np.average(cuts, weights=weights)

    a, b, gains = next_games(covariance, chance, np.zeros((5, 5), dtype=bool))
    assert (a[0], b[0]) == max(pairs, key=gain)
    assert gains == pytest.approx([gain(game) for game in zip(a, b, strict=True)])
    assert not len(next_games(covariance, chance, np.ones((5, 5), dtype=bool))[0])


@pytest.mark.parametrize("seed", range(3))
def test_the_tables_agree_with_each_other(seed):
    result = posetra.leaderboard(season(seed, games=900, labels=9, spread=1.5), **GAMES)
    board, better = by_label(result), stated(result)
    assert better and all((a, d) in better for a, b in better for c, d in better if b == c)
    for name, row in board.items():
        assert row["best_rank"] == 1 + sum(worse == name for _, worse in better)
        assert row["worst_rank"] == 9 - sum(stronger == name for stronger, _ in better)
        assert row["lower"] < row["strength"] < row["upper"]
    assert all(board[a]["tier"] < board[b]["tier"] for a, b in better)
    assert sum(row["wins"] + row["ties"] + row["losses"] for row in board.values()) == 1_800


def test_weights_and_the_order_of_rows_change_nothing():
    table = season()
    rows = np.random.default_rng(0).permutation(np.repeat(np.arange(300), table["n"]))
    copies = {name: np.array(column)[rows] for name, column in table.items()}
    for groups in (None, "judge"):
        weighted = posetra.leaderboard(table, weight="n", groups=groups, **GAMES)
        assert_same(weighted, posetra.leaderboard(copies, groups=groups, **GAMES), ignore=())


@pytest.mark.parametrize(("wins", "states"), [(1, False), (3, False), (10, True), (10**6, True)])
def test_sweeps(wins, states):
    result = posetra.leaderboard({"winner": ["a"], "loser": ["b"], "n": [wins]}, weight="n")
    assert stated(result) == ({("a", "b")} if states else set())
    assert {"unbeaten", "winless"} <= codes(result)


def test_three_wins_among_many_ties_state_nothing():
    games = {"home": ["a"] * 103, "away": ["b"] * 103, "won": ["a"] * 3 + ["tie"] * 100}
    assert not stated(posetra.leaderboard(games, **GAMES))


@pytest.mark.parametrize(("judges", "states"), [(1, False), (3, False), (10, True)])
def test_a_few_judges_count_as_few_however_often_they_vote(judges, states):
    votes = duels(("a", "b", 100 * judges)) | {"judge": np.arange(100 * judges) % judges}
    result = posetra.leaderboard(votes, groups="judge")
    assert bool(stated(result)) == states and ("few_units" in codes(result)) != states


def test_groups_stop_the_false_statements_of_clustered_votes():
    tables = [season(s, games=2_000, labels=12, spread=0, groups=13, shift=1) for s in range(20)]
    wrong = [
        sum(bool(stated(posetra.leaderboard(table, adjust=adjust, **GAMES))) for table in tables)
        for adjust in ("none", "auto")
    ]
    assert wrong[0] >= 15 and wrong[1] <= 2


def test_labels_lend_freedom_only_as_far_as_they_agree():
    def pool(true_variances):
        own = true_variances * np.random.default_rng(0).chisquare(12, 200) / 12
        twelve = np.full(200, 12.0)
        return pooled(Uncertainty(200, 0.1 * np.eye(200), np.diag(own), twelve, twelve + 1))

    alike, unlike = pool(np.ones(200)), pool(np.geomspace(0.1, 10, 200))
    assert np.diag(alike.model) == pytest.approx(1, abs=0.1)
    assert 36 < alike.freedom[0] <= 48 and unlike.freedom[0] < 14


def test_indirect_evidence_and_unconnected_labels():
    result = posetra.leaderboard(duels(("a", "b", 500), ("b", "c", 500), ("x", "y", 50)))
    assert stated(result) == {("a", "b"), ("b", "c"), ("a", "c"), ("x", "y")}
    board = by_label(result)
    assert [(board[n]["best_rank"], board[n]["worst_rank"]) for n in "ax"] == [(1, 3), (1, 4)]
    assert result["pairs"]["verdict"].to_pylist().count("unconnected") == 6
    first = result["next"].to_pylist()[0]
    assert board[first["a"]]["component"] != board[first["b"]]["component"]
    assert "disconnected" in codes(result)


def test_one_game_does_not_fix_the_level_of_a_whole_league():
    leagues = [
        (f"{league}{a}", f"{league}{b}", 9 if a < 5 <= b else 1 if b < 5 <= a else 5)
        for league in "xy"
        for a, b in itertools.permutations(range(20), 2)
    ]
    better = stated(posetra.leaderboard(duels(*leagues, ("x0", "y0", 1))))
    assert better and all(a[0] == b[0] for a, b in better)


def test_by_gives_each_subgroup_its_own_board():
    table = season(games=600, groups=2)
    result = posetra.leaderboard(table, by="judge", **GAMES)
    own = {name: np.array(column)[table["judge"] == 1] for name, column in table.items()}
    alone = posetra.leaderboard(own, **GAMES)["leaderboard"]
    assert result.sql("SELECT * EXCLUDE (board) FROM leaderboard WHERE board = '1'") == alone


def test_a_thin_label_is_set_apart_and_the_advice_on_it_works(cli):
    table = season(games=2_000)
    table["home"][0], table["won"][0] = "guest", "home"
    plain = posetra.leaderboard(table, **GAMES)
    assert [name for name, row in by_label(plain).items() if row["little_known"]] == ["guest"]
    told = presenter_of(plain)
    assert told.view("leaderboard", 9).cells[-1][:2] == ["?", "guest"]
    assert "guest" in told.findings()[-1] and "guest" not in " ".join(told.headlines())
    (advice,) = (notice for notice in plain.notices if notice.code == "thin_contenders")
    mended = posetra.leaderboard(table, **advice.remedies[0].options, **GAMES)
    assert codes(mended) == {"no_games"} and by_label(mended)["t0"]["worst_rank"] <= 2


def test_every_layout_of_the_same_rankings_gives_one_board():
    ranks = np.random.default_rng(0).gumbel([0, 1, 2], size=(80, 3)).argsort().argsort() + 1
    orders = np.array(list("abc"))[ranks.argsort()]
    pairs = [
        (i, *pair) for i, order in enumerate(orders) for pair in itertools.combinations(order, 2)
    ]
    long = dict(zip(["id", "winner", "loser"], map(list, zip(*pairs, strict=True)), strict=True))
    wide = posetra.leaderboard(dict(zip("cba", ranks.T[::-1], strict=True)), ranks="c,b,a")
    assert stated(wide)
    assert_same(wide, posetra.leaderboard({"r": [">".join(order) for order in orders]}))
    assert_same(wide, posetra.leaderboard(long, id="id"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0}, "alpha"),
        ({"features": "rest"}, "covariates"),
        ({"covariates": "nope"}, "no column 'nope'"),
        ({"covariates": "home,away"}, "follows from the others"),
        ({"covariates": "words"}, "holds text"),
        ({"covariates": "gaps"}, "empty in 1 of"),
        ({"min_games": 1_000}, "Lower"),
    ],
)
def test_refusals(options, message):
    table = season() | {"words": ["x"] * 300, "gaps": [None] + [1.0] * 299}
    with pytest.raises(PosetraError, match=message):
        posetra.leaderboard(table, **GAMES, **options)


def test_stored_games_on_the_command_line(rows):
    table = season(home=0.5)
    posetra.Store("s").save("games", posetra.read_rankings(table, **GAMES))
    flags = "--covariates", "home,rest", "--groups", "judge", "--per-pair"
    found = rows("rank", "leaderboard", "games", "--store", "s", "--name", "board", *flags)
    direct = posetra.leaderboard(
        table, covariates="home,rest", groups="judge", per_pair=True, **GAMES
    )
    assert [row["lower"] for row in found] == pytest.approx(
        direct["leaderboard"]["lower"].to_pylist()
    )
    stored = presenter_of(posetra.Store("s").load("board"))
    assert "some statements may be false" in stored.method()[0]


@pytest.mark.parametrize("by", [None, "judge"])
def test_pictures_and_report_keep_users_text_as_text(tmp_path, by):
    table = season(games=1_500, labels=32, groups=2)
    for side in ("home", "away"):
        table[side] = [f"<b>$x_{name}$ {'long ' * 12}{name}" for name in table[side]]
    result = posetra.leaderboard(table, by=by, **GAMES)
    names = [text.get_text() for text in result.plot(top=12).axes[0].get_yticklabels()]
    assert len(set(names)) == (24 if by else 12)
    result.report("board.html")
    page = (tmp_path / "board.html").read_text()
    assert "<b>$" not in page and "&lt;b&gt;$x_t" in page


def test_the_public_boards(data):
    games = data / "battles"
    models = posetra.leaderboard(games / "llmfao.csv", sides="left,right", outcome="winner")
    assert models.summary["stated"] + models.summary["these_groups"] >= 600
    assert models.summary["units"] == "prompt, worker"
    assert presenter_of(models).headlines()[0].startswith("GPT 4 leads")
    teams = posetra.leaderboard(games / "football.csv", sides="*_team", scores="*_score")
    assert teams.summary["units"] is None and by_label(teams)["Darfur"]["little_known"]
    home, neutral = teams["effects"].to_pylist()
    assert home["lower"] > 0.5 and neutral["upper"] < -0.3
    beans = posetra.leaderboard(games / "beans.csv", sides="variety_*", best="best", worst="worst")
    assert len(by_label(beans)) == 10 and next(iter(by_label(beans))) == "INTA Sequia"


def verdicts(result):
    return {(row["a"], row["b"]): row["verdict"] for row in result["pairs"].to_pylist()}


def test_consensus_of_a_chain_is_true_and_points_to_the_leaderboard():
    chain = duels(("ant", "bee", 500), ("bee", "cat", 500), ("cat", "dog", 500))
    result = posetra.consensus(chain)
    assert verdicts(result)["ant", "bee"] == "one_sided" and "sparse_games" in codes(result)
    assert len(stated(posetra.leaderboard(chain))) == 6


def test_a_cycle_silences_only_its_own_labels():
    cycle = ("rock", "scissors", 60), ("scissors", "paper", 60), ("paper", "rock", 60)
    result = posetra.consensus(duels(("ant", "bee", 50), *cycle), rule="pairwise")
    assert stated(result) == {("ant", "bee")} and verdicts(result)["paper", "rock"] == "cycle"


def test_consensus_gives_each_group_one_vote():
    votes = duels(("a", "b", 90), ("b", "a", 12)) | {"judge": [0] * 100 + [1, 2]}
    assert stated(posetra.consensus(votes)) == {("a", "b")}
    result = posetra.consensus(votes, groups="judge")
    (pair,) = result["pairs"].to_pylist()
    assert (pair["wins"], pair["total"]) == pytest.approx((0.9, 3)) and not stated(result)


@pytest.mark.parametrize("labels", [3, 8])
def test_consensus_counts_as_the_query_does_on_dense_and_sparse_rows(labels):
    rankings = posetra.read_rankings(season(labels=labels), weight="n", **GAMES)
    counts, found = pair_counts(rankings), posetra.consensus(rankings)["pairs"]
    assert found["wins"].to_pylist() == counts.wins.tolist()
    assert found["total"].to_pylist() == (counts.wins + counts.losses).tolist()


def test_the_consensus_picture_shows_the_strongest_and_not_the_busiest():
    games = duels(("ace", "bully", 40), *(("bully", f"weak{n}", 40) for n in range(5)))
    names = posetra.consensus(games).plot(top=2).axes[1].get_yticklabels()
    assert [name.get_text() for name in names] == ["ace", "bully"]
