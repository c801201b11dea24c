"""What people and spreadsheets add to a table: the clean result, or a note that names it."""

import json
import os
import subprocess

import pytest

import posetra
from helpers import POSETRA, baskets_of, notes
from posetra import PosetraError, read_rankings, read_transactions


def column(write, cells, delimiter=";"):
    content = f"x{delimiter}r\n" + "".join(f'"{cell}"{delimiter}a>b\n' for cell in cells)
    return read_rankings(write("a.csv", content)).features["x"].to_pylist()


@pytest.mark.parametrize("delimiter", [",", ";"])
@pytest.mark.parametrize(
    "cells",
    [
        ["1,234.5", "2,000", "0.25"],
        ["1.234,5", "2.000", "0,25"],
        ["1 234,5", "2\u00a0000", "0,25"],
        ["1'234.5", "2'000", "0.25"],
    ],
)
def test_grouped_thousands(write, cells, delimiter):
    assert column(write, cells, delimiter) == [1234.5, 2000, 0.25]


def test_money_as_accountants_write_it(write):
    assert column(write, ["$1,234.50", "($3)", "-$2", "4-", "-"]) == [1234.5, -3, -2, -4, None]
    assert column(write, ["1,5 €", "−2 €"]) == [1.5, -2]
    with pytest.raises(PosetraError, match="Column 'x' has"):
        column(write, ["$1", "€1"])


def test_grouping_is_not_guessed(write):
    assert column(write, ["1.234", "2.000"]) == [1.234, 2]
    for cells in (
        ["1,234.5", "0,5"],
        ["1.234,5", "0.5"],
        ["1,23.5", "1"],
        ["12 34", "1"],
        ["950", "1.200"],
    ):
        with pytest.raises(PosetraError, match="Column 'x' has"):
            column(write, cells)
    with pytest.raises(PosetraError, match=r"'1\.100\.200'"):
        column(write, ["1.250", "2.125", "1.100.200"], ",")


@pytest.mark.parametrize("units", [",-,-", ",(kg),[m]", ",,%"])
def test_units_below_the_header(write, units):
    content = f"who,tea,jam\n{units}\nann,1,0\nbo,2,1\n"
    log = read_transactions(write("a.csv", content), layout="onehot", id="who")
    assert baskets_of(log) == {("tea",): 1, ("jam", "tea"): 1} and "units" in notes(log)


def test_dashes_that_recur_are_data(write):
    log = read_transactions(write("a.csv", "tea,jam\n-,-\n1,-\n-,1\n"), layout="onehot")
    assert baskets_of(log) == {(): 1, ("tea",): 1, ("jam",): 1}


def test_a_total_row_is_left_out(write, small_batches):
    content = "who,tea,jam\n" + "ann,1,0\n" * 40
    for last, noted in (("Total,40,0\n\n", True), ("Totnes,1,0\n", False)):
        log = read_transactions(write("a.csv", content + last), layout="onehot", id="who")
        assert ("1 row of totals" in notes(log), log.total) == (noted, 40 if noted else 41)


def test_comments_above_ragged_baskets(write):
    log = read_transactions(write("a.csv", "# Exported: today\n# By: till 2\n#2 pencil,tea\ntea\n"))
    assert baskets_of(log) == {("#2 pencil", "tea"): 1, ("tea",): 1} and "2 title" in notes(log)


@pytest.mark.parametrize("twin", ["Rye bread", "rye bread.", "rye\u00a0bread", "ｒｙｅ bread"])
def test_lookalikes_stay_apart_with_a_note(write, twin):
    log = read_transactions([["rye bread", "A"], [twin, "a"]])
    assert len(log.items) == 4 and "count as different items. " in notes(log)
    rankings = read_rankings(
        write("a.csv", f"x,r\nrye bread,rye bread>oat\n{twin},{twin}>oat\n"), ranking="r"
    )
    assert "different labels" in notes(rankings) and "different values of 'x'" in notes(rankings)


def test_a_feature_that_a_typo_spoils_is_named(write):
    content = "plot,rain,sun,variety,yield\np,1,5,a,2\np,1,5,b,3\nq,2,6,a,4\nq,22,6,b,1\n"
    rankings = read_rankings(write("a.csv", content), id="plot", label="variety", score="yield")
    assert rankings.features.column_names == ["sun"] and "'rain' (data row 4)" in notes(rankings)


def test_queries_without_an_id_are_not_merged(write):
    rankings = read_rankings(write("a.csv", "who,x,r\nann,1,a>b\nbo,2,b>a\n"), id="who")
    ranker = posetra.LabelRanker("lpc").fit(rankings)
    found = ranker.predict_partial(write("new.csv", "who,x\n,1\ncy,1\n,2\n"))
    assert found["orders"]["query"].to_pylist() == ["row 0", "cy", "row 2"]


def test_named_edges_may_have_more_columns(write):
    edges = write("edges.csv", "From,To,remark\nnew,paid,checked\npaid,sent,\n")
    assert posetra.decompose([["new"], ["paid"], ["sent"]], edges=edges)["edges"].num_rows == 2


def test_piped_output_is_utf8_in_any_locale(write):
    command = [POSETRA, "decompose", write("a.csv", "café,茶\ntea\n"), "--format", "json"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert ["café", "茶"] in [row["items"] for row in json.loads(printed.decode())]
