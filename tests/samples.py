"""One small result of each kind, with awkward names, for the tests of pages and pictures."""

import functools

import numpy as np
import pyarrow as pa

import posetra
from helpers import HOSTILE
from posetra._datasets import catalogues, made_up
from posetra.cli.demo import shop

NAMES = [*HOSTILE, "a very long name " * 8 + "indeed", "日本語"]
TEAMS = ["Curaçao", "São Tomé", "Tromsø", "=cmd|' /C calc'!A0", "</script><img src=x>"]
TEAMS += [f"Team {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTU"]
UNKNOWN = "Newcomer"


def baskets():
    return [NAMES[: i % 9] for i in range(200)]


@functools.cache
def rankings():
    rng = np.random.default_rng(0)
    table = {"x": np.arange(40)} | {name: rng.normal(i, 1, 40) for i, name in enumerate(NAMES)}
    return posetra.read_rankings(table, scores=NAMES, lower_is_better=True)


@functools.cache
def ranker(**options):
    return posetra.LabelRanker("lrt", **options).fit(rankings())


def games():
    """Teams from the strongest down, and one that lost its only two games."""
    rng = np.random.default_rng(1)
    a, b = np.array([rng.choice(len(TEAMS), 2, replace=False) for _ in range(1500)]).T
    won = rng.random(len(a)) < 1 / (1 + np.exp(0.2 * (a - b)))
    winners, losers = (np.array(TEAMS)[np.where(won, *ends)].tolist() for ends in ((a, b), (b, a)))
    return pa.table({"winner": [*winners, *TEAMS[3:5]], "loser": [*losers, UNKNOWN, UNKNOWN]})


def levels():
    lines, products = catalogues.shop(0, link=0.3)
    log = posetra.read_transactions(lines, item_table=products, item_levels="shelf,aisle")
    return posetra.interactions(log, max_size=2)


_MAKERS = {
    "levels": levels,
    "shop": shop,
    "titanic": lambda: posetra.interactions("example:titanic"),
    "interactions": lambda: posetra.interactions(baskets()),
    "explain": lambda: posetra.explain(baskets(), NAMES[2:4]),
    "changes": lambda: posetra.changes("example:titanic", between="class"),
    "contrast": lambda: posetra.contrast(baskets(), target=[len(b) > 3 for b in baskets()]),
    "decompose": lambda: posetra.decompose([*baskets(), *[NAMES[:2]] * 300]),
    "information": lambda: posetra.information("example:titanic"),
    "leaderboard": lambda: posetra.leaderboard(games(), winner="winner", loser="loser"),
    "means": lambda: posetra.leaderboard(
        made_up.trials(), id="plot", label="variety", score="yield"
    ),
    "inspect": lambda: posetra.inspect(made_up.order_lines(40)),
    "suggest": lambda: posetra.suggest(baskets() * 3, NAMES[:2]),
    "variables": lambda: posetra.variables("example:titanic"),
    "consensus": lambda: posetra.consensus(rankings()),
    "fit": lambda: ranker().describe(),
    "predict": lambda: ranker().predict_partial(rankings()),
    "shortlist": lambda: ranker(pick=2).predict_partial(rankings()),
    "importance": lambda: ranker().explain(),
    "evaluate": lambda: posetra.evaluate(
        rankings(), method="lrt", beta=[1, 0.1], missing=[0, 0.3], folds=2
    ),
    "compare": lambda: posetra.compare([rankings()] * 2, method=["lrt", "lpc"], folds=2),
}
SAMPLES = list(_MAKERS)


@functools.cache
def sample(name):
    return _MAKERS[name]()
