"""Flags and sources that are nearly right: the meant result, or words that name the slip."""

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import posetra
from helpers import assert_same, baskets_of, notes, preferences_of
from posetra import PosetraError, read_rankings, read_transactions


@pytest.fixture
def lines():
    rng = np.random.default_rng(0)
    order, item = np.nonzero(rng.random((200, 4)) < 0.6)
    columns = {"order": order, "item": np.array(["tea", "jam", "rye", "egg"])[item]}
    return pd.DataFrame(columns | {"shop": order % 2, "day": order % 3, "both": order % 6})


def test_by_takes_several_columns(lines, rows, cli):
    log = read_transactions(lines, id="order", item="item", keep="shop,day,both")
    wanted = posetra.interactions(log, by="both", all=True, adjust="none")
    for by in (["shop", "day"], "Shop, d*"):
        assert_same(posetra.interactions(log, by=by, all=True, adjust="none"), wanted)
    lines.to_csv("a.csv", index=False)
    command = ["interactions", "a.csv", "--id", "order", "--item", "item", "--by"]
    assert rows(*command, "shop,day", "--table", "summary")[0]["strata"] == 6
    assert "comma list" in cli(*command, "shop", "--by", "day", code=2).stderr
    assert "by its name: 'shop'" in cli(*command, 3, code=2).stderr
    assert "quote a glob" in cli("interactions", "a.csv", "a.csv", code=2).stderr


def test_outcomes_follow_their_ids_not_the_lines_order(lines):
    outcome = lines.groupby("order")["item"].agg(lambda items: "tea" in set(items))
    shuffled = lines.sample(frac=1, random_state=0)
    for keyed in (outcome, outcome.to_dict()):
        log = read_transactions(shuffled, id="order", item="item", target_file=keyed)
        assert all(("tea" in basket) == (value == "true") for basket, *_, value in baskets_of(log))
    log = read_transactions(shuffled, id="order", item="item")
    keyed = read_transactions(log, target_file=outcome)
    assert all(("tea" in basket) == (value == "true") for basket, *_, value in baskets_of(keyed))
    assert "by position" in notes(posetra.contrast(log, target=outcome.to_numpy()))


def test_lines_without_their_id(lines):
    assert read_transactions(lines, item="item").roles.id == ("order",)
    single = read_transactions(lines[["item"]], item="item")
    assert "Check that --id" in notes(posetra.interactions(single))
    lines[["order", "item"]].to_csv("a.txt", sep=" ", header=False, index=False)
    assert read_transactions("a.txt").total == lines["order"].nunique()


@pytest.mark.parametrize(
    ("content", "options", "note"),
    [
        ("a,b\nx,\n,y\nx,y\n", {"layout": "categorical"}, "2 empty cells"),
        ("o,i\n1,a+b\n1,c\n", {"id": "o", "item": "i", "separator": "+"}, "'o' repeats"),
        ("o,i\n1,a+b\n2,c\n", {"item": "i", "separator": ";"}, "do not hold the --separator"),
        ("a,b,n\n" + "0,1,5\n1,0,2\n" * 5, {"layout": "onehot"}, "'n' as an item"),
        ("x,y\nu,tea\nv,jam\n", {"id": 1, "item": 2}, "Took 'x, y' for a header"),
    ],
)
def test_a_doubtful_reading_is_noted(write, content, options, note):
    assert note in notes(read_transactions(write("a.csv", content), **options))


def test_headers_cost_no_basket(write):
    ragged = write("a.csv", "items\ntea,jam\nrye\ntea,jam\n")
    assert baskets_of(read_transactions(ragged, header=True)) == {("jam", "tea"): 2, ("rye",): 1}
    assert read_transactions(write("b.csv", "A0,oil\nA1,tea\nA2,tea\n"), id=1, item=2).total == 3


def test_ragged_lines_that_start_with_other_columns(write, small_batches):
    name = write("a.csv", "# my export\n" + "T1,yes,jam,tea\nT2,no,rye\n\nT3,no\n" * 20)
    assert baskets_of(read_transactions(name, id=1, target=2)) == {
        (("jam", "tea"), "yes"): 20,
        (("rye",), "no"): 20,
        ((), "no"): 20,
    }
    nearly_even = write("b.csv", "T1,tea,jam\n" * 10 + "T2,tea,jam,rye\n")
    assert read_transactions(nearly_even, id=1, layout="baskets").total == 11
    with pytest.raises(PosetraError, match="'T3,no' is shorter"):
        read_transactions(name, keep=3)


def test_separators_have_names(write):
    log = read_transactions(write("a.csv", "n,items\n1,tea jam\n"), item="items", separator="space")
    assert baskets_of(log) == {("jam", "tea"): 1}


def test_file_names_in_a_list_and_lazy_frames(write):
    names = [write(name, "tea jam\nrye\n") for name in ("a.dat", "b.dat")]
    assert baskets_of(read_transactions(names)) == {("jam", "tea"): 2, ("rye",): 2}
    assert read_transactions(pl.LazyFrame({"o": [1, 1], "i": [*"ab"]}), id="o", item="i").total == 1


def test_a_worksheet_can_be_chosen():
    book = openpyxl.Workbook()
    for title, rows in (("North", 3), ("South", 2)):
        sheet = book.create_sheet(title)
        for _ in range(rows):
            sheet.append([title, "tea"])
    book.save("a.xlsx")
    read = {"layout": "baskets"}
    assert baskets_of(read_transactions("a.xlsx", worksheet="south", **read)) == {
        ("South", "tea"): 2
    }
    with pytest.raises(PosetraError, match="Choose one of: 'North', 'South'"):
        read_transactions("a.xlsx", worksheet="east", **read)


@pytest.mark.parametrize("head", ["child,parent", "upper,lower", "To,From"])
def test_edges_are_matched_by_their_names(write, head):
    result = posetra.decompose([["a"], ["b"]], edges=write("e.csv", f"{head}\nb,a\nC,b\n"))
    assert "'a' below 'b'" in result.origin.description and "name 'C'" in notes(result)


def test_a_series_is_matched_to_a_posets_elements():
    chain = posetra.Poset("abc", ["ab", "bc"])
    assert chain.eta(pd.Series([5, 3, 2], [*"cba"])).tolist() == chain.eta([2, 3, 5]).tolist()


def test_choices_as_columns_or_lists():
    wanted = [{"tea>jam", "tea>rye", "jam>rye"}, {"rye>tea"}]
    columns = {"first": ["tea", "rye"], "second": ["jam", "tea"], "third": ["rye", "NA"]}
    assert preferences_of(read_rankings(columns, ranking="first,second,third")) == wanted
    lists = {"order": [["tea", "jam", "rye"], ["rye", "tea"]]}
    assert preferences_of(read_rankings(lists, ranking="order")) == wanted
    twice = read_rankings({"order": [["a", "b"], ["a", "b", "a"]]}, ranking="order")
    assert "chosen twice" in notes(twice)


@pytest.mark.parametrize(
    ("b", "c", "note"),
    [([2, 3], [0, 2], "0 as unranked"), ([2, 3], [-1, 2], "means"), ([0, 2], [2, 0], "means")],
)
def test_zero_for_unranked_is_noted(b, c, note):
    assert note in notes(read_rankings({"a": [1, 1], "b": b, "c": c}, ranks="a,b,c"))


def test_categories_stay_nominal_and_many_are_noted():
    frame = pd.DataFrame({"code": pd.Categorical([1, 2] * 20), "r": "a>b"})
    frame["day"] = pd.date_range("2024-01-01", periods=20).repeat(2)
    data = read_rankings(frame)
    assert data.features["code"][:2].to_pylist() == ["1", "2"] and "'day' as 20" in notes(data)
    with pytest.raises(PosetraError, match="already read"):
        read_rankings(data, groups="code")
