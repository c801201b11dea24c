import re
import zipfile
from pathlib import Path

import duckdb
import numpy as np
import pyarrow.compute as pc
import pytest

import posetra
from posetra._datasets import made_up
from posetra._datasets.outcomes import PLANTED, outcome_lines
from posetra.present.paths import folder_remover
from posetra.present.registry import KINDS
from posetra.present.report import page_of
from samples import SAMPLES, TEAMS, UNKNOWN, sample


def test_there_is_a_sample_of_each_kind():
    assert {sample(name).kind for name in SAMPLES} == set(KINDS)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_stored_run_has_a_page_that_stands_alone(cli, name):
    posetra.Store("s").save("run", sample(name))
    cli("report", "run", "--store", "s")
    page = Path("run.html").read_text()
    markup = re.sub(r"(?s)<(style|script)[^>]*>.*?</\1>", "", page)
    assert page.count('<script type="module">') == 1 and "<script>" not in page
    assert not re.search(r"<[^>]* (src|href)=", markup)
    parts = [
        "<h1>",
        *(["<figure>"] if name not in ("fit", "inspect") else []),
        "<table>",
        "How this was worked out</",
    ]
    assert sorted(parts, key=markup.index) == parts


@pytest.mark.parametrize("name", SAMPLES)
def test_a_notebook_shows_the_same_page_in_short(name):
    result = sample(name)
    page, short = page_of(result), result._repr_html_()
    assert f"<h1>{page.title}</h1>" in short and "<script" not in short and "<input" not in short
    assert short.count("<figure>") == min(len(page.pictures), 1) and 2 <= short.count("<tr") <= 22


def test_an_empty_result_has_a_page_that_says_so():
    posetra.decompose([["a"], ["b"]], min_count=5).report("a.html")
    assert "largest count is 1" in Path("a.html").read_text()
    page = page_of(posetra.interactions([["a"], ["b"]], min_count=5))
    assert page.explorer is None and not page.pictures and page.lead


def test_a_board_counts_who_is_surely_above_from_the_stated_comparisons():
    result = sample("leaderboard")
    stated = result["comparisons"].to_pylist()
    views = [table.view for table in page_of(result).tables[:2]]
    rows = [dict(zip(view.headings, row, strict=True)) for view in views for row in view.cells]
    assert {row["label"] for row in rows} == {*TEAMS, UNKNOWN} and "tier" not in rows[0]
    for row in rows:
        assert int(row["surely better ones"]) == sum(c["worse"] == row["label"] for c in stated)
        assert int(row["surely worse ones"]) == sum(c["better"] == row["label"] for c in stated)


def test_a_board_sets_apart_a_label_that_lost_its_few_games():
    page = page_of(sample("leaderboard"))
    assert [cells[0] for cells in page.tables[1].view.cells] == [UNKNOWN]
    assert UNKNOWN not in str([page.headlines, page.pictures, page.tables[0]])


def test_a_page_with_few_explained_rows_still_has_one_for_each_item():
    result = sample("shop")
    every = result["explained"]["items"].to_pylist()
    items = {item for row in every for item in row}
    page = page_of(result, rows=len(items))
    view, search = page.tables[-1].view, page.explorer
    assert len(view.cells) == len(items) < view.total == len(every)
    assert {item for cells in view.cells for item in cells[0].split(" + ")} == items
    counts = {search.names[at]: count for at, count in search.data["explained_counts"].items()}
    assert counts == {item: sum(item in row for row in every) for item in items}


def test_information_says_which_items_it_left_out_and_calls_no_trace_a_help():
    baskets = [[f"i{bit}" for bit in range(12) if (n * 2654435761) >> bit & 1] for n in range(400)]
    result = posetra.information(baskets, max_size=2)
    assert "Of the data's 12 items, this covers only 10." in page_of(result).lead
    levels = result["levels"].to_pylist()
    levels[1] |= {"log10_p": -9.0, "held_out_gain": 4e-7}
    tables = {**result, "levels": result["levels"].from_pylist(levels)}
    faint = posetra.Result(result.kind, tables, result.parameters, result.origin)
    assert "no help on new" in page_of(faint).headlines[""][0]


def test_decompose_says_what_the_lower_nodes_suggest():
    counts = {(): 100, ("a",): 200, ("b",): 300, ("a", "b"): 60}
    result = posetra.decompose([list(basket) for basket, n in counts.items() for _ in range(n)])
    rarer = page_of(result).headlines["Rarer than their parts suggest"]
    assert rarer == ["Exactly “a + b” is in 60 baskets, where 600 would be expected."]


def test_decompose_does_not_lead_with_what_is_only_rare():
    counts = {(): 5000, ("a",): 20, ("b",): 30, ("c",): 10, ("a", "b"): 15}
    result = posetra.decompose([list(basket) for basket, n in counts.items() for _ in range(n)])
    page = page_of(result)
    assert list(page.headlines) == ["Commoner than their parts suggest", "Do not be misled"]
    assert [line.name for line in page.pictures[0].lines] == ["a + b"]
    assert page.tables[0].view.total == result["nodes"].num_rows > 3


def test_a_run_with_nothing_sure_shows_what_was_explained(cli):
    rng = np.random.default_rng(0)
    lines = [
        f"{customer}-{trip},c{customer},{item}"
        for customer in range(40)
        for trip in range(12)
        for item in [*"abcdefghij", "cups", "plates"]
        if rng.random() < (0.3 if len(item) == 1 else 0.8 * (customer < 8))
    ]
    Path("a.csv").write_text("\n".join(["order,customer,product", *lines]))
    printed = cli("interactions", "a.csv", "--store", "s", "--name", "run").stdout
    assert printed.startswith("0 of") and "further" not in printed
    assert "not the same as no link" in printed and "cups + plates" in printed
    page = page_of(posetra.Store("s").load("run"))
    assert list(page.headlines) == ["Links are not ruled out"]
    assert page.tables[-1].view.cells[0][0] == "cups + plates"


def test_a_contrast_names_its_items_and_all_that_their_peers_share():
    lines = outcome_lines(("customer", "size"), 0, customers=600, effect=2.5).drop_columns("shop")
    lines = lines.append_column("name", pc.utf8_upper(lines["product"]))
    log = posetra.read_transactions(
        lines, id="order", item="product", item_name="name", keep="flag"
    )
    page = page_of(posetra.contrast(log, target="flag"))
    pair = " + ".join(PLANTED).upper()
    assert pair in page.headlines[""][0] and "alike in number of visits" in page.headlines[""][0]
    assert page.tables[0].view.cells[0][0] == page.pictures[0].lines[0].name == pair


def test_suggestions_say_which_cart_they_are_for():
    baskets = [["gin", "tonic"], ["tea", "jam", "bun"], ["gin", "tonic", "lime"]] * 100
    (sentence,) = page_of(posetra.suggest(baskets, ["gin", "lime"])).headlines[""]
    assert "a cart with gin and lime is tonic" in sentence


def test_a_board_of_means_opens_with_the_leaders_mean():
    page = page_of(sample("means"))
    _, leader, mean, *_ = page.tables[0].view.cells[0]
    assert page.headlines[""][0].startswith(f"{leader}, with a mean yield of {mean},")


def test_the_plain_part_of_a_key_stays_beside_its_table():
    page = page_of(sample("evaluate"))
    assert "In brackets" in page.tables[0].key and "In brackets" not in " ".join(page.method)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Read /home/ann/My Data/x.csv as lines", "Read x.csv as lines"),
        ("Read ../My Data/*/x.csv, and ~/My Data/y.csv.", "Read x.csv, and y.csv."),
        ("FROM 'My Data/x.csv' WHERE a/b > 1/2", "FROM 'x.csv' WHERE a/b > 1/2"),
        (r"C:\Users\ann\x.csv and 'C:\\Users\\ann\\x.csv'", "x.csv and 'x.csv'"),
        ("Read /home/ann/My Data/ as a folder", "Read My Data/ as a folder"),
        ("such as '/shop/home/cart' and Joann/Bo", "such as '/shop/home/cart' and Joann/Bo"),
    ],
)
def test_folders_are_cut_out_however_a_path_is_written(text, left):
    assert folder_remover(["/home/ann/My Data/x.csv", r"C:\Users\ann\x.csv"])(text) == left


def test_nothing_that_is_handed_on_names_a_folder(cli, tmp_path):
    folder = tmp_path / "secret plans"
    folder.mkdir()
    for name in made_up.FILES:
        (folder / name).write_bytes(made_up.as_csv(name))
    lines, trials = ("--id", "order", "--item", "product"), folder / "trials.csv"
    products = "--item-table", folder / "products.csv", "--item-group", "shelf"
    scores = "--id", "plot", "--label", "variety", "--score", "yield", "--method", "lrt"
    runs = {
        "log": ["import", folder / "orders.csv", *lines, *products],
        "stored": ["interactions", "log", "--max-size", 2, "--adjust", "size"],
        "glob": ["decompose", "secret plans/ord*.csv", *lines],
        "query": ["decompose", "--sql", f"FROM '{folder}/orders.csv'", *lines],
        "tested": ["rank", "evaluate", trials, "--test", trials, *scores],
        "seen": ["inspect", folder / "orders.csv"],
        "compared": ["rank", "compare", trials, *scores, "--method", "lpc", "--folds", 2],
    }
    for name, command in runs.items():
        cli(*command, "--store", "s", "--name", name)
    del runs["log"]
    texts = []
    for name in runs:
        cli("report", name, "--store", "s")
        texts += [Path(f"{name}.html").read_text(), posetra.Store("s").load(name)._repr_html_()]
    assert "orders.csv" in texts[0] and "ord*.csv" in texts[2] and "trials.csv" in texts[6]
    for out in ("all.xlsx", "all.duckdb"):
        cli("export", *runs, "--store", "s", "--out", out)
    cli(*runs["tested"], "--table", "summary", "--out", "summary.csv")
    with zipfile.ZipFile("all.xlsx") as book, duckdb.connect("all.duckdb") as database:
        texts += [book.read(part).decode() for part in book.namelist()]
        tables = database.sql("SELECT schema_name, table_name FROM duckdb_tables()").fetchall()
        texts += [str(database.sql('FROM "{}"."{}"'.format(*own)).fetchall()) for own in tables]
    texts.append(Path("summary.csv").read_text())
    assert not [text[:80] for text in texts if "secret" in text or tmp_path.name in text]


def test_nearly_all_is_not_called_all():
    result = sample("predict")
    summary = result["summary"].from_pylist([result.summary | {"completeness": 0.997}])
    nearly = posetra.Result(result.kind, {**result, "summary": summary}, {}, result.origin)
    assert "99.7% of the comparisons" in page_of(nearly).lead[0]
