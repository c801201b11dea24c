"""The same baskets in every layout, container and text form."""

import csv
import gzip
import io
import json
import random

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from helpers import bag, baskets_of
from posetra import PosetraError, read_transactions
from posetra.readers.scan import delimited
from posetra.readers.transactions.integer_lines import split_integers
from posetra.tables.baskets import Baskets

ITEMS = ["tea", "crème fraîche", "salt, coarse", 'the "best" jam', "007", "NA"]
LINES = {"id": "ORDER", "item": "product"}


def baskets(seed=0):
    rng = random.Random(seed)
    return [rng.sample(ITEMS, rng.randint(1, 4)) for _ in range(40)]


def layouts(seed=0):
    """Each layout's rows, in a shuffled order, and its options."""
    rng, data = random.Random(seed), baskets()
    rng.shuffle(data)
    lines = [[f"o{i}", item, 1.5] for i, basket in enumerate(data) for item in basket]
    rng.shuffle(lines)
    marks = [("1", "0"), ("TRUE", "FALSE"), ("3", "0")][seed % 3]
    return {
        "ragged": (data, {}),
        "padded": (
            [["item1", "item2", "item3", "item4"], *(b + [""] * (4 - len(b)) for b in data)],
            {},
        ),
        "lines": ([["Order", "Product", "Price"], *lines], LINES),
        "list": ([["day", "items"], *([i, json.dumps(b)] for i, b in enumerate(data))], {}),
        "joined": (
            [["day", "items"], *([i, "|".join(b)] for i, b in enumerate(data))],
            {"item": "items", "separator": "|"},
        ),
        "onehot": (
            [
                ["id", *ITEMS],
                *([f"r{i}", *(marks[x not in b] for x in ITEMS)] for i, b in enumerate(data)),
            ],
            {},
        ),
    }


def text(rows, **dialect):
    content = io.StringIO()
    csv.writer(content, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return content.getvalue()


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


FORMS = {
    "clean": lambda rows: text(rows).encode(),
    "windows": lambda rows: text(rows, lineterminator="\r\n").encode("cp1252"),
    "old mac": lambda rows: text(rows, lineterminator="\r").encode(),
    "bom": lambda rows: text(rows).encode("utf-8-sig"),
    "unicode text": lambda rows: text(rows, delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "semicolons": lambda rows: text(rows, delimiter=";").replace("1.5", "1,5").encode(),
    "sep line": lambda rows: ("sep=;\n" + text(rows, delimiter=";")).encode(),
    "all quoted": lambda rows: text(rows, quoting=csv.QUOTE_ALL).encode(),
    "spaces": lambda rows: text([[f" {cell} " for cell in row] for row in rows]).encode(),
    "empty rows": lambda rows: text(
        [*rows[:9], [], [""] * len(rows[0]), *rows[9:], [], []]
    ).encode(),
    "title": lambda rows: text([["Sales by shop"], [], *rows]).encode(),
    "no last line end": lambda rows: text(rows).encode()[:-1],
    "gzip": lambda rows: gzip.compress(text(rows).encode()),
    "zstd": lambda rows: pa.compress(text(rows).encode(), "zstd").to_pybytes(),
    "xlsx": workbook,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layout", layouts())
def test_every_layout_in_every_form(write, layout, form):
    rows, options = layouts(list(FORMS).index(form))[layout]
    assert baskets_of(read_transactions(write("a.csv", FORMS[form](rows)), **options)) == bag(
        baskets()
    )


@pytest.mark.parametrize("form", ["clean", "windows", "unicode text", "all quoted", "empty rows"])
@pytest.mark.parametrize("layout", layouts())
def test_chunks_may_end_anywhere(write, small_batches, layout, form):
    rows, options = layouts()[layout]
    assert baskets_of(read_transactions(write("a.csv", FORMS[form](rows)), **options)) == bag(
        baskets()
    )


def order_lines():
    head, *rows = layouts()["lines"][0]
    return pa.table(list(zip(*rows, strict=True)), head)


SOURCES = {
    "arrow": lambda table: table,
    "stream": lambda table: pa.RecordBatchReader.from_batches(table.schema, table.to_batches(7)),
    "pandas": lambda table: table.to_pandas(),
    "categories": lambda table: table.to_pandas().astype("category"),
    "polars": pl.from_arrow,
    "polars categories": lambda table: pl.from_arrow(table).cast({"Product": pl.Categorical}),
    "relation": lambda table: duckdb.connect().from_arrow(table),
    "columns": lambda table: table.to_pydict(),
    "records": lambda table: table.to_pylist(),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_in_memory_sources(small_batches, kind):
    assert baskets_of(read_transactions(SOURCES[kind](order_lines()), **LINES)) == bag(baskets())


def test_containers_of_tables(tmp_path):
    table = order_lines()
    pq.write_table(table, "a.parquet")
    for name, writer in {"a.arrow": pa.ipc.new_file, "a.arrows": pa.ipc.new_stream}.items():
        with writer(name, table.schema) as file:
            file.write_table(table)
    table.to_pandas().to_json("a.jsonl", orient="records", lines=True)
    table.to_pandas().to_json("a.json", orient="records", indent=1)
    pq.write_to_dataset(table, "folder", partition_cols=["Order"])
    table[:30].to_pandas().to_csv("part1.csv")
    table[30:].to_pandas().iloc[:, ::-1].to_csv("part2.csv", sep=";", index=False)
    for name in ("a.parquet", "a.arrow", "a.arrows", "a.jsonl", "a.json", "folder", "part*.csv"):
        assert baskets_of(read_transactions(name, **LINES)) == bag(baskets()), name


def test_lists_and_matrices():
    onehot = np.array([[1, 0, 2], [0, 0, 0], [0, 1, 1]])
    lists = [[1, 3], [], [3, 2]]
    frame = pd.DataFrame(onehot > 0, columns=[1, 2, 3])
    for source in (
        lists,
        iter(map(set, lists)),
        pd.Series(lists),
        pl.DataFrame({"b": lists}),
        frame,
        sparse.csr_array(onehot),
        onehot > 0,
    ):
        assert baskets_of(read_transactions(source)) == {("1", "3"): 1, (): 1, ("2", "3"): 1}


def test_standard_input_and_sql(rows, write):
    content = text(layouts()["lines"][0])
    flags = "--id", "order", "--item", "product"
    from_file = rows("decompose", write("a.csv", content), *flags)
    assert rows("decompose", "-", *flags, stdin=content) == from_file
    assert rows("decompose", "--sql", "FROM 'a.csv'", *flags) == from_file


def test_spmf_names(write):
    log = read_transactions(
        write(
            "a.txt",
            "@CONVERTED_FROM_TEXT\n@ITEM=1=green tea, loose\n@ITEM=2=jam\n@ITEM=3=jam\n1 2\n3 4\n",
        )
    )
    assert baskets_of(log) == {("green tea, loose", "jam"): 1, ("4", "jam (3)"): 1}


def test_a_categorical_table(write):
    log = read_transactions(write("a.csv", "size,ripe\nbig,yes\nsmall,\n"), layout="categorical")
    assert baskets_of(log) == {("ripe=yes", "size=big"): 1, ("size=small",): 1}


def test_compound_ids_attributes_and_weights(write):
    write("a.csv", "shop,no,item,n\nx,1,tea,2\ny,1,jam,1\nx,1,rye,2\n")
    log = read_transactions("a.csv", id="shop,no", item="item", keep="shop", weight="n")
    assert baskets_of(log) == {(("rye", "tea"), "x"): 2, (("jam",), "y"): 1}
    with pytest.raises(PosetraError, match=r"'shop' is both 'x' and 'y' in order '1'"):
        read_transactions("a.csv", id="no", item="item", keep="shop")


def test_order_lines_keep_their_sequence(small_batches):
    lines = [{"o": i % 50, "page": "abca"[i // 50]} for i in range(200)]
    assert baskets_of(read_transactions(lines, id="o", item="page", sequences=True)) == {
        tuple("abca"): 50
    }


@pytest.mark.parametrize(
    "content", ["order,item\n1,tea\n1,jam\n", "1,tea\n1,jam\n2,tea\n", "1,2\n1,3\n2,3\n"]
)
def test_an_unclear_layout_shows_what_was_seen(write, content):
    with pytest.raises(PosetraError, match=r"(?s)2 columns.*first row is '1'.*id=.* item="):
        read_transactions(write("a.csv", content))


@pytest.mark.parametrize("seed", range(20))
def test_all_splitters_agree_with_the_csv_module(seed):
    rng = random.Random(seed)
    letters = ["ab", 'ab,"', 'ab,"\n'][seed % 3]
    rows = [
        [
            "".join(rng.choices(letters, k=rng.randint(1, 3)))
            for _ in range(3 if seed % 2 else rng.randint(1, 4))
        ]
        for _ in range(30)
    ]
    lines = text(rows).encode().splitlines(keepends=True)
    chunks = [b"".join(lines[at : at + 4]) for at in range(0, len(lines), 4)]
    pieces = delimited.whole_rows(chunks, ",", "a.csv")
    assert [row for piece in pieces for row in delimited.split(piece, ",").to_pylist()] == rows
    if seed % 2:
        table = delimited.read_columns(b"".join(lines), ",", [*"abc"], [*"abc"])
        assert [list(row.values()) for row in table.to_pylist()] == rows


@pytest.mark.parametrize("delimiter", [" ", ","])
@pytest.mark.parametrize("seed", range(12))
def test_the_integer_path_gives_the_text_paths_items_or_declines(seed, delimiter):
    rng = random.Random(seed)
    words = ["", "0", *(str(rng.randrange(10**digits)) for digits in range(1, 8))]
    odd = [[], [], ["007"], ["12345678"], ["-1"], ["00"]][seed % 6]
    lines = [rng.choices(words, k=rng.randint(0, 5)) for _ in range(30)] + [odd]
    found = split_integers(
        "".join(delimiter.join(line) + "\n" for line in lines).encode(), delimiter
    )
    if odd:
        assert found is None
    else:
        split = [list(map(str, row)) for row in np.split(found[1], found[0][1:-1])]
        assert split == [list(filter(None, line)) for line in lines]


@pytest.mark.parametrize("seed", range(6))
def test_lines_gather_into_sets_whether_or_not_their_rows_are_in_order(seed):
    rng = np.random.default_rng(seed)
    rows = np.repeat(np.arange(60), rng.choice([0, 1, 5, 40, 700], 60))
    rows = rng.permutation(rows) if seed % 2 else rows
    items = rng.integers(0, [9, 900, 2**30][seed % 3], len(rows), dtype=np.int32)
    found = Baskets.from_lines(rows, items, np.ones(60, int)).to_arrow()["items"].to_pylist()
    assert found == [sorted(set(items[rows == row].tolist())) for row in range(60)]
