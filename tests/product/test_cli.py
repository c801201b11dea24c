import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from helpers import POSETRA, tries

LINES = "order,item,shop\n" + "".join(
    f"{i},{item},{'ns'[i % 2]}\n"
    for i in range(60)
    for item in (["tea", "jam"] if i % 3 else ["rye"])
)
FLAGS = "--id", "order", "--item", "item"


def test_demo_runs_each_job_and_leaves_reports(cli, write):
    os.mkdir("reports")
    write("reports/votes.csv", "mine")
    output = cli("demo", "--out", "reports").stdout
    assert "sex=female + survived=yes" in output and "cultivar_1 > cultivar_2" in output
    assert all(word in output for word in ("gin + tonic", "atlas", "amber"))
    reports = sorted(Path("reports").glob("*.html"))
    assert len(reports) == 6 and all(str(report) in output for report in reports)
    assert Path("reports/orders.csv").exists() and Path("reports/votes.csv").read_text() == "mine"


def test_results_go_to_stdout_and_the_rest_to_stderr(cli, write):
    run = cli("interactions", write("a.csv", LINES), *FLAGS, "--format", "json")
    assert {row["theta"] for row in json.loads(run.stdout)} == {"Infinity", "-Infinity"}
    assert "as order lines" in run.stderr and "60 orders, 3 items" in run.stderr
    assert not cli("interactions", "a.csv", *FLAGS, "--quiet").stderr


def test_out_takes_the_whole_table_whatever_top_says(cli, rows):
    for name in ("o.parquet", "o.csv", "o.json"):
        assert len(rows("interactions", "example:titanic", "--top", 2, "--out", name)) == 2
    assert pq.read_table("o.parquet").num_rows == len(json.loads(Path("o.json").read_text())) == 60
    assert Path("o.csv").read_text().count("\n") == 61


def test_import_then_analyse_list_and_remove(cli, rows, write, monkeypatch):
    direct = rows("interactions", write("shop.csv", LINES), *FLAGS, "--by", "shop")
    monkeypatch.setenv("POSETRA_STORE", "s")
    cli("import", "shop.csv", *FLAGS, "--keep", "shop")
    os.remove("shop.csv")
    assert (
        rows("interactions", "shop", "--by", "shop")
        == rows("interactions", "shop", "--by", "SHOP")
        == direct
    )
    assert rows("contrast", "shop", "--target", "shop", "--positive", "n", "--name", "c") == []
    cli("remove", "c")
    assert [row["name"] for row in rows("list")] == [
        "shop",
        "shop_interactions",
        "shop_interactions_2",
    ]
    query = "SELECT items, count AS n FROM shop.itemsets"
    assert len(rows("decompose", "--sql", query, "--weight", "n")) == 3


def test_a_stored_model_predicts_without_its_source(cli, rows, write):
    write(
        "t.csv",
        "plot,x,tree,h\n"
        + "".join(f"p{i},{i},{t},{h}\n" for i in range(30) for t, h in (("oak", i), ("elm", 14.5))),
    )
    write("new.csv", "x,plot\n1,low\n28,high\n")
    flags = "--id", "plot", "--label", "tree", "--score", "h", "--radius", 0.4
    direct = rows("rank", "predict", "t.csv", "new.csv", *flags)
    cli("rank", "fit", "t.csv", *flags, "--store", "s", "--name", "m")
    os.remove("t.csv")
    assert rows("rank", "predict", "m", "new.csv", "--store", "s") == direct
    assert rows("rank", "predict", "m", "--sql", "FROM 'new.csv'", "--store", "s") == direct
    assert [(row["query"], row["prediction"]) for row in direct] == [
        ("low", "elm > oak"),
        ("high", "oak > elm"),
    ]
    assert (
        rows("rank", "predict", "m", "new.csv", "--store", "s", "--beta", 0)[0]["completeness"] == 0
    )
    assert (
        "already fitted"
        in cli("rank", "predict", "m", "new.csv", "--store", "s", "--k", 3, code=2).stderr
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["decompose"], "either DATA"),
        (["decompose", "b.csv"], "Did you mean 'a.csv'"),
        (["decompose", "example:nope"], "Choose one of"),
        (["decompose", "a.csv", "--id", "ordre", "--item", "item"], "Did you mean 'order'"),
        (["decompose", "a.csv", *FLAGS, "--out", "a.csv"], "is an input"),
        (["decompose", "*.csv", *FLAGS, "--out", "./a.csv"], "is an input"),
        (["decompose", "--sql", "FROM 'a.csv'", *FLAGS, "--out", "a.csv"], "is an input"),
        (["sql", "FROM read_csv('*.csv')", "--out", "a.csv"], "is an input"),
        (["decompose", "a.csv", *FLAGS, "--out", "o.txt"], "no known format"),
        (["decompose", "a.csv", *FLAGS, "--out", "no/o.csv", "--store", "s"], "does not exist"),
        (["decompose", "a.csv", *FLAGS, "--table", "x", "--store", "s"], "nodes, edges, summary"),
        (["decompose", "a.csv", *FLAGS, "--name", "x"], "needs a store"),
        (["decompose", "a.csv", *FLAGS, "--store", "a.csv", "--out", "o.csv"], "is a file"),
        (["decompose", "a.csv", *FLAGS, "--memory-limit", "lots"], "--memory-limit"),
        (["decompose", "--sql", "SELECT nope"], "SQL failed"),
        (["decompose", "example:wine"], "holds rankings"),
        (["interactions", "a.csv", *FLAGS, "--ranks", "x"], "Keep one"),
        (["rank", "evaluate", "example:three-labels", "--folds", 11], "Lower --folds"),
        (["list", "--store", "nowhere"], "no store"),
        (["report", "x"], "needs a store"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(cli, write, arguments, message):
    write("a.csv", LINES)
    run = cli(*arguments, code=2)
    assert message in run.stderr and not run.stdout
    assert os.listdir() == ["a.csv"] and Path("a.csv").read_text() == LINES


def test_importing_rankings_checks_the_columns_to_keep(cli, write):
    write("r.csv", "x,g,ranking\n1,u,a>b>c\n2,v,b>a>c\n3,u,a>c>b\n4,v,c>a>b\n")
    assert "'nope'" in cli("import", "r.csv", "--store", "s", "--by", "g,nope", code=2).stderr
    cli("import", "r.csv", "--store", "s", "--by", "g,x")


@pytest.mark.parametrize(
    "slip",
    [
        ["interactions", "run", "--id", "order"],
        ["import", "a.csv", *FLAGS, "--name", "log", "--append", "--replace"],
    ],
)
def test_a_flag_that_a_stored_name_rules_out_has_a_remedy(cli, write, slip):
    write("a.csv", LINES)
    cli("import", "a.csv", *FLAGS, "--store", "s", "--name", "log")
    cli("interactions", "log", "--adjust", "none", "--store", "s", "--name", "run")
    cli(*tries(cli(*slip, "--store", "s", code=2))[0])


def test_the_main_paths_import_nothing_heavy():
    command = [sys.executable, "-X", "importtime", POSETRA, "interactions", "example:titanic"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "duckdb" in imported
    assert not [
        name
        for name in ("sklearn", "scipy.stats", "pandas.core", "numba", "matplotlib")
        if name in imported
    ]


def test_a_closed_pipe_is_no_error():
    command = f"'{POSETRA}' sql 'FROM range(100000)' --format csv | head -1"
    run = subprocess.run(command, shell=True, capture_output=True, text=True, check=True)
    assert (run.stdout, run.stderr) == ("range\n", "")


def test_na_values_hold_for_the_queries_too(cli, write):
    write("t.csv", "x,ranking\n" + "".join(f"{i},{'a>b' if i > 9 else 'b>a'}\n" for i in range(40)))
    write("new.csv", "x\n-999\n")
    for command in "predict", "explain":
        run = cli("rank", command, "t.csv", "new.csv", "--method", "lpc", "--na-values", -999)
        assert "Read 1 cell as empty" in run.stderr and "No cell" not in run.stderr
        assert "a > b" in run.stdout and "b > a" not in run.stdout
    cli("rank", "fit", "t.csv", "--method", "lpc", "--store", "s", "--name", "m")
    refusal = cli("rank", "predict", "m", "new.csv", "--weight", "x", "--store", "s", code=2)
    assert "--weight cannot apply" in refusal.stderr


@pytest.mark.parametrize(
    ("words", "note"),
    [
        (["decompose", "--value", "paid"], "makes no use of --value"),
        (["information", "--value", "paid"], "makes no use of --value"),
        (["contrast", "--target", "big", "--value", "paid"], "makes no use of --value"),
        (["interactions", "--time", "day", "--adjust", "none"], "--time is not held fixed"),
        (["interactions", "--time", "day", "--adjust", "none", "--by", "day"], None),
    ],
)
def test_a_flag_that_changes_nothing_is_not_passed_over(cli, write, words, note):
    rows = (f"{i},{item},2,{i % 4},{i % 2}\n" for i in range(60) for item in "abc"[i % 3 :])
    write("a.csv", "order,item,paid,day,big\n" + "".join(rows))
    said = cli(words[0], "a.csv", *FLAGS, *words[1:]).stderr
    assert note in said if note else "--time" not in said


def test_inspect_knows_stored_rankings_for_what_they_are(cli):
    cli("import", "example:wine", "--store", "s", "--name", "wine")
    assert "basket" not in cli("inspect", "wine", "--store", "s").stdout
