"""Each upgrade step of the changelog gives the earlier default's result."""

import pyarrow as pa
import pyarrow.csv
import pytest

import posetra
from helpers import assert_same
from posetra._datasets.outcomes import outcome_lines

NAMED = ["--id", "order", "--item", "product"]


@pytest.fixture
def shop():
    """An export with customers, dates, shops and returns, and the same with only what is named."""
    lines = outcome_lines(("size",), 0, customers=80)
    quantity = pa.array([-1 if line % 9 == 0 else 1 for line in range(len(lines))])
    pyarrow.csv.write_csv(lines.append_column("quantity", quantity), "shop.csv")
    pyarrow.csv.write_csv(lines.select(["order", "product", "flag"]), "bare.csv")


@pytest.mark.parametrize(
    "words",
    [
        ["interactions"],
        ["explain", "p0", "p1"],
        ["changes", "--between", "flag", "--all"],
        ["contrast", "--target", "flag", "--max-size", "2"],
    ],
    ids=lambda words: words[0],
)
def test_adjust_none_sees_only_the_columns_that_are_named(shop, rows, words):
    def table(file, *flags):
        return rows(words[0], file, *words[1:], *NAMED, *flags)

    earlier = table("shop.csv", "--adjust", "none")
    assert earlier and earlier == table("bare.csv", "--adjust", "none") != table("shop.csv")


def test_a_log_can_be_read_and_imported_as_before(shop, cli):
    bare = posetra.read_transactions("bare.csv", id="order", item="product")
    read = posetra.read_transactions("shop.csv", id="order", item="product", spare_columns=False)
    cli("import", "shop.csv", *NAMED, "--adjust", "none", "--store", "s", "--name", "log")
    for log in read, posetra.Store("s").load("log"):
        assert log.attributes == ()
        assert_same(*(posetra.interactions(own, adjust="none") for own in (log, bare)))


def test_boards_can_take_votes_as_independent_and_scores_as_wins(rows):
    votes = [(prompt, "a", "b", "a" if prompt < 5 else "b") for prompt in range(8)] * 60
    names = ["prompt", "left", "right", "winner"]
    pyarrow.csv.write_csv(pa.table([*map(list, zip(*votes, strict=True))], names), "votes.csv")
    board = ["rank", "leaderboard", "votes.csv", "--table", "comparisons"]
    assert not rows(*board) and len(rows(*board, "--adjust", "none")) == 1

    scores = pa.table({"often": [2] * 39 + [0], "much": [1] * 39 + [900]})
    pyarrow.csv.write_csv(scores, "scores.csv")
    board = ["rank", "leaderboard", "scores.csv", "--scores", "often,much"]
    assert rows(*board)[0]["label"] == "much"
    assert rows(*board, "--measure", "wins")[0]["label"] == "often"


def test_the_ranker_keeps_the_earlier_caution_that_it_is_given():
    wine = posetra.read_rankings("example:wine")
    assert posetra.LabelRanker(beta=0.1465).fit(wine).summary_["beta"] == 0.1465
