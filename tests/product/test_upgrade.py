"""Each upgrade step of the changelog gives the earlier result. The figures are release 0.1.0's."""

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

import posetra
from helpers import assert_same
from posetra._datasets.outcomes import outcome_lines

NAMED = ["--id", "order", "--item", "product"]


def save(name, **columns):
    pyarrow.csv.write_csv(pa.table(columns), name)
    return name


@pytest.fixture
def shop():
    """An export with customers, dates, shops and returns, and the same with only what is named."""
    lines = outcome_lines(("size",), 0, customers=80)
    quantity = pa.array([-1 if line % 9 == 0 else 1 for line in range(len(lines))])
    pyarrow.csv.write_csv(lines.append_column("quantity", quantity), "shop.csv")
    pyarrow.csv.write_csv(lines.select(["order", "product", "flag"]), "bare.csv")


@pytest.mark.parametrize(
    ("words", "column", "released"),
    [
        (["interactions"], "log10_p", -5.2945),
        (["explain", "p0", "p1"], "expected", 360.505),
        (["changes", "--between", "flag", "--all"], "log10_p", -2.8799),
        (["contrast", "--target", "flag", "--max-size", "2"], "log10_p", -5.7507),
    ],
    ids=["interactions", "explain", "changes", "contrast"],
)
def test_adjust_none_sees_only_the_columns_that_are_named(shop, rows, words, column, released):
    def table(file, *flags):
        return rows(words[0], file, *words[1:], *NAMED, *flags)

    earlier = table("shop.csv", "--adjust", "none")
    assert earlier[0][column] == pytest.approx(released, abs=1e-4)
    assert earlier == table("bare.csv", "--adjust", "none") != table("shop.csv")


def test_a_log_can_be_read_and_imported_as_before(shop, cli):
    bare = posetra.read_transactions("bare.csv", id="order", item="product")
    read = posetra.read_transactions("shop.csv", id="order", item="product", spare_columns=False)
    cli("import", "shop.csv", *NAMED, "--adjust", "none", "--store", "s", "--name", "log")
    for log in read, posetra.Store("s").load("log"):
        assert log.attributes == ()
        assert_same(*(posetra.interactions(own, adjust="none") for own in (log, bare)))


def test_information_holds_out_single_baskets_of_such_an_import(shop, cli, rows):
    def gain(*data):
        return rows("information", *data, "--max-size", 2)[1]["held_out_gain"]

    cli("import", "shop.csv", *NAMED, "--adjust", "none", "--store", "s", "--name", "log")
    assert (
        gain("log", "--store", "s") == pytest.approx(0.01471, abs=1e-6) != gain("shop.csv", *NAMED)
    )


def test_gaps_can_be_filled(rows):
    rng = np.random.RandomState(0)
    tea, other, gap = rng.rand(3, 200) < [[0.5], [0.2], [0.3]]
    jam = tea ^ other

    def theta(items, *data):
        found = rows("interactions", *data, "--all")
        return next(row["theta"] for row in found if row["items"] == items)

    file = save("flags.csv", tea=pa.array(tea * 1, mask=gap), jam=jam * 1)
    filled = "--sql", f"SELECT coalesce(COLUMNS(*), 0) FROM '{file}'"
    assert theta(["jam", "tea"], *filled) == pytest.approx(1.7525388) != theta(["jam", "tea"], file)

    colour = pa.array(np.where(tea, "red", "blue"), mask=gap)
    file = save(
        "kinds.csv",
        colour=colour,
        size=np.select([rng.rand(200) < 0.2, jam], ["NA", "big"], "small"),
    )
    query = "SELECT coalesce(colour, 'no') AS colour, replace(size, 'NA', 'no') AS size"
    pair, filled = ["colour=red", "size=small"], ("--sql", f"{query} FROM '{file}'")
    assert theta(pair, *filled) == pytest.approx(-1.2141252) != theta(pair, file)


def test_na_in_an_outcome_can_stay_a_class(rows):
    file = save("y.csv", tea=[1, 1, 0, 0] * 20, jam=[1, 0] * 40, y=["yes", "no", "no", "NA"] * 20)
    flags = "--target", "y", "--positive", "yes", "--table", "summary"
    renamed = "--sql", f"SELECT * REPLACE (replace(y, 'NA', 'unknown') AS y) FROM '{file}'"
    assert rows("contrast", file, *flags)[0]["transactions"] == 60
    assert rows("contrast", *renamed, *flags)[0]["transactions"] == 80


def test_flags_beside_a_customer_can_be_read_as_categories():
    table = {
        "customer": [f"c{i % 9}" for i in range(60)],
        "tea": [0, 1] * 30,
        "jam": [0, 0, 1] * 20,
        "rye": [1, 0, 0, 1] * 15,
    }
    found, earlier = (posetra.read_transactions(table, layout=own) for own in (None, "categorical"))
    assert "tea" in found.items["name"].to_pylist()
    assert {"tea=0", "customer=c0"} <= set(earlier.items["name"].to_pylist())


@pytest.fixture
def votes():
    """Thirty judges, who all prefer a for five prompts, and b for three."""
    prompt, judge = np.divmod(np.arange(480) // 2, 30)
    sides = {"left": ["a"] * 480, "right": ["b"] * 480, "winner": np.where(prompt < 5, "a", "b")}
    return save("votes.csv", prompt=prompt, judge=judge, **sides)


def test_a_board_can_take_votes_as_independent(votes, rows):
    board = "rank", "leaderboard", votes, "--table", "comparisons"
    assert not rows(*board) and len(rows(*board, "--adjust", "none")) == 1


def test_a_boards_groups_can_be_crossed(votes, rows):
    def leader(*flags):
        return rows("rank", "leaderboard", *flags, "--adjust", "none")[0]

    joined = f"SELECT *, concat_ws(' ', prompt, judge) AS unit FROM '{votes}'"
    crossed = leader("--sql", joined, "--groups", "unit")
    assert (crossed["worst_rank"], crossed["lower"]) == (1, pytest.approx(0.12368994))
    assert leader(votes, "--groups", "prompt,judge")["worst_rank"] == 2


def test_a_board_can_take_scores_as_wins(rows):
    file = save("scores.csv", often=[2] * 39 + [0], much=[1] * 39 + [900])
    board = "rank", "leaderboard", file, "--scores", "often,much"
    assert rows(*board)[0]["label"] == "much"
    assert rows(*board, "--measure", "wins")[0]["label"] == "often"


def test_a_board_can_rank_the_columns_beside_models(rows):
    scores = dict(zip(("mmlu", "gsm8k", "arc"), np.random.RandomState(0).rand(3, 4), strict=True))
    file = save("tests.csv", model=["gpt", "claude", "llama", "mistral"], **scores)
    board = "rank", "leaderboard", file, "--scores", ",".join(scores)
    assert {row["label"] for row in rows(*board, "--no-transpose")} == set(scores)
    assert "llama" in {row["label"] for row in rows(*board)}


@pytest.mark.parametrize(
    ("rule", "beta", "released"), [(None, 0.1465, 236), ("dominance", 0.5, 250)]
)
def test_the_ranker_states_as_much_as_before_at_the_earlier_caution(rule, beta, released):
    rng = np.random.RandomState(0)
    X = rng.rand(120, 2)
    Y = (X @ [[1, 0, -1], [0, 1, 0]] + rng.randn(120, 3)).argsort().argsort() + 1

    def stated(beta):
        ranker = posetra.LabelRanker(rule=rule, beta=beta).fit(X, Y)
        return ranker.predict_partial(X)["comparisons"].num_rows

    assert stated(None) < stated(beta) == released
