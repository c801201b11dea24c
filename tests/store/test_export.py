"""Workbooks, and stored names as one file."""

import datetime
from pathlib import Path

import duckdb
import openpyxl
import pyarrow as pa
import pytest

import posetra
from helpers import HOSTILE
from posetra import PosetraError, Store
from posetra.store import export, workbook


def written(table):
    export.write(pa.table(table), Path("a.xlsx"), ".xlsx")
    return list(openpyxl.load_workbook("a.xlsx").active.iter_rows())


@pytest.fixture
def store():
    lines = {"order": [1, 1, 2], "item": ["tea", "=jam", "tea"], "paid": [1.5, 2.0, 3.0]}
    log = posetra.read_transactions(lines, id="order", item="item", value="paid")
    store = Store("s")
    store.save("my-log", log)
    store.save("run", posetra.decompose(log, min_count=1))
    return store


def test_text_stays_text():
    texts = [*HOSTILE, "007", "1e5", "2024-01-02", "http://a.example", "#N/A", "{=1}", " a\nb "]
    texts += ["<r><t>x</t></r>", "<r>&</r>", "TRUE"]
    cells = [row[0] for row in written({"=name": texts})]
    assert [cell.value for cell in cells] == ["=name", *texts]
    assert {cell.data_type for cell in cells} == {"s"}


def test_columns_are_flat_and_typed():
    day = datetime.date(2024, 1, 2)
    rows = written(
        {
            "items": [["a", "b"], ["c"], None],
            "long": [list(range(17)), [], None],
            "pair": [{"x": 1}, {"x": 2}, None],
            "theta": [0.25, float("-inf"), float("nan")],
            "id": [12, 2**60 + 1, None],
            "yes": [True, False, None],
            "day": [day, datetime.date(1850, 1, 1), day],
        }
    )
    midnight = datetime.datetime(2024, 1, 2)
    assert [[cell.value for cell in row] for row in rows] == [
        ["items_1", "items_2", "long", "pair_x", "theta", "id", "yes", "day"],
        ["a", "b", str(list(range(17))), 1, 0.25, 12, True, midnight],
        ["c", None, "[]", 2, "-Infinity", str(2**60 + 1), False, "1850-01-01"],
        [None] * 7 + [midnight],
    ]


def test_an_empty_table_keeps_its_header():
    (header,) = written({"items": pa.array([], pa.list_(pa.string()))})
    assert [cell.value for cell in header] == ["items_1"]


@pytest.mark.parametrize("table", [{"a": ["x" * 40_000]}, {"a": pa.nulls(workbook.MOST_ROWS + 1)}])
def test_what_a_workbook_cannot_hold_is_refused(table):
    Path("a.xlsx").write_text("old")
    with pytest.raises(PosetraError, match=r"holds .*\.parquet"):
        written(table)
    assert Path("a.xlsx").read_text() == "old"
    export.write(pa.table(table), Path("a.parquet"), ".parquet")


def test_out_takes_a_workbook(cli, rows):
    found = rows("interactions", "example:titanic", "--out", "a.xlsx")
    header, *body = openpyxl.load_workbook("a.xlsx").active.values
    assert [row[header.index("count")] for row in body] == [row["count"] for row in found]


def test_each_name_is_a_schema_of_a_file_that_stands_alone(store, cli):
    for _ in range(2):
        cli("export", "my-log", "run", "--out", "bi.duckdb", "--store", "s")
    names = [(r["name"], t) for r in store.catalog().to_pylist() for t in r["tables"]]
    queries = [f'FROM "{name}".{table} ORDER BY ALL' for name, table in names]
    expected = [store.sql(query) for query in queries]
    store.remove("my-log")
    with duckdb.connect("bi.duckdb", read_only=True) as connection:
        assert [connection.sql(query).to_arrow_table() for query in queries] == expected


def test_each_table_is_a_sheet(store):
    long = "a_name_that_is_too_long_for_a_sheet"
    for name in (f"{long}_1", f"{long}_2"):
        store.save(name, store.load("run"))
    listed = posetra.export("my-log", [f"{long}_1", f"{long}_2"], out="a.xlsx", store="s")
    book = openpyxl.load_workbook("a.xlsx")
    assert [sheet.max_row - 1 for sheet in book] == listed["rows"].to_pylist()
    assert ("1", 1, "=jam", 2) in book["my-log.lines"].values


@pytest.mark.parametrize(
    ("names", "out", "message"),
    [
        (["run"], "a.csv", ".duckdb, .xlsx"),
        (["nope"], "a.xlsx", "nothing named"),
        ([], "a.xlsx", "nothing to export"),
        (["run"], "run.duckdb", "such as run_export.duckdb"),
    ],
)
def test_refusals(store, names, out, message):
    with pytest.raises(PosetraError, match=message):
        posetra.export(names, out=out, store=store)
    assert not Path(out).exists()


def test_an_export_does_not_replace_the_workbook_that_was_imported():
    export.write(pa.table({"order": [1], "item": ["tea"]}), Path("a.xlsx"), ".xlsx")
    Store("s").save("log", posetra.read_transactions("a.xlsx", id="order", item="item"))
    with pytest.raises(PosetraError, match="is an input"):
        posetra.export("log", out="a.xlsx", store="s")
