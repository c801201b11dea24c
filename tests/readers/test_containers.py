"""Encodings, workbooks, archives, folders, several files, frames and types."""

import json
import os
import zipfile
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import bag, baskets_of, notes, preferences_of
from posetra import PosetraError, limits, read_rankings, read_transactions

LINES = {"id": "order", "item": "item"}
ROWS = [["order", "item"], [1, "tea"], [1, "jam"], [2, "rye"]]
TABLE = pa.table({"order": [1, 1, 2], "item": ["tea", "jam", "rye"]})
BASKETS = bag([["tea", "jam"], ["rye"]])


def guesses(data):
    return data.origin.description.partition("(guessed ")[2].partition(") as")[0]


def test_a_guessed_encoding_is_shown_and_can_be_corrected(write, small_batches):
    name = write("a.csv", ("tea,jam\nrye\n" * 2000 + "łosoś,tea\n").encode("cp1250"))
    assert guesses(read_transactions(name)) == "--encoding cp1252"
    log = read_transactions(name, encoding="cp1250")
    assert baskets_of(log)["tea", "łosoś"] == 1 and not guesses(log)


@pytest.mark.parametrize("item", ["²", "€", "Ãé", "茶", "🍎"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_needs_no_flag(write, encoding, item):
    log = read_transactions(write("a.csv", f"tea,jam,{item}\nrye\n".encode(encoding)))
    assert baskets_of(log) == bag([["tea", "jam", item], ["rye"]])


def test_mixed_encodings_and_stray_nuls_are_refused(write, small_batches):
    with pytest.raises(PosetraError, match="mix encodings"):
        read_transactions(write("a.csv", "é\n".encode() + b"tea\n" * 200 + b"\xe9\n"))
    with pytest.raises(PosetraError, match="not text"):
        read_transactions(write("a.csv", b"tea,jam\0\nrye\n\n"))


@pytest.mark.parametrize(
    ("content", "options", "shown"),
    [
        ("order,item\n1,tea\n", LINES, ""),
        ("order;item\n1;tea\n", LINES, "--delimiter semicolon"),
        ("order;item\n1;tea\n", LINES | {"delimiter": ";"}, ""),
        ("Sales\n\norder,item\n1,tea\n", LINES, "the header in row 3"),
        ("1,tea\n2,tea\n", {"id": 1, "item": 2}, "--no-header"),
        ("item1,item2\ntea,\ntea,jam\n", {}, "--header"),
    ],
)
def test_the_read_line_shows_each_guess(write, content, options, shown):
    assert guesses(read_transactions(write("a.csv", content), **options)) == shown


def test_options_for_text_are_not_ignored_in_silence():
    pq.write_table(TABLE, "a.parquet")
    for source in ("a.parquet", TABLE):
        log = read_transactions(source, skip=1, delimiter=";", blank_lines="skip", **LINES)
        assert "--delimiter, --skip" in notes(log) and "--blank-lines" in notes(log)


def test_rows_with_spare_empty_cells_and_loose_quotes(write, small_batches):
    rows = 'order,item,\n1, "tea",\n   \n1,jam,,,\norder,item,\n2,"rye" \n'
    log = read_transactions(write("a.csv", rows), **LINES)
    assert baskets_of(log) == BASKETS and "Skipped 2 empty or repeated" in notes(log)


def workbook(*sheets):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"sheet {number}")
        for row in rows:
            sheet.append(row)
    return book


def test_a_workbook_with_a_title_and_a_blank_row():
    book = workbook([["Sales"], [], *ROWS])
    book["sheet 0"].merge_cells("A1:B1")
    book.save("a.xlsx")
    assert baskets_of(read_transactions("a.xlsx", **LINES)) == BASKETS


def test_a_hidden_sheet_is_read_only_by_name():
    book = workbook([ROWS[0], *[[9, "old"]] * 9], ROWS, ROWS[:2])
    book["sheet 0"].sheet_state = "hidden"
    book.save("a.xlsx")
    log = read_transactions("a.xlsx", **LINES)
    assert baskets_of(log) == BASKETS and guesses(log) == "--worksheet 'sheet 1'"
    assert baskets_of(read_transactions("a.xlsx", worksheet="sheet 0", **LINES)) == {("old",): 1}


def test_a_merged_id_holds_for_its_rows():
    book = workbook(ROWS)
    book["sheet 0"].merge_cells("A2:A3")
    book.save("a.xlsx")
    assert baskets_of(read_transactions("a.xlsx", **LINES)) == BASKETS


def test_a_zipped_file_is_read_and_several_are_named():
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/shop.dat", "tea jam\nrye\n")
        archive.writestr("__MACOSX/export/._shop.dat", "\0")
    log = read_transactions("a.zip")
    assert baskets_of(log) == BASKETS and log.origin.inputs == ("a.zip",)
    with zipfile.ZipFile("a.zip", "a") as archive:
        archive.writestr("items.csv", "tea\n")
    with pytest.raises(PosetraError, match=r"'export/shop\.dat', 'items\.csv'\. Unpack"):
        read_transactions("a.zip")


def test_json_may_be_longer_than_a_line_of_text(write, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 1 << 20)
    name = write("a.json", json.dumps([{"items": ["tea", "jam"], "note": "x" * 3000}] * 1000))
    assert baskets_of(read_transactions(name)) == {("jam", "tea"): 1000}


def test_parts_that_are_empty_linked_or_without_a_suffix():
    os.makedirs("t")
    os.makedirs("elsewhere")
    pq.write_table(pa.table({"order": pa.nulls(0)}), "t/0.parquet")
    pq.write_table(TABLE[:1], "t/000001_0")
    pq.write_table(TABLE[1:], "elsewhere/2.parquet")
    Path("t/README").write_text("Order lines")
    for link, target in {"t/more": "../elsewhere", "t/again": "../elsewhere", "t/up": "."}.items():
        os.symlink(target, link)
    log = read_transactions("t", **LINES)
    assert baskets_of(log) == BASKETS and not notes(log)


def test_an_empty_first_part_does_not_decide_the_layout():
    table = pa.table({"tea": [1, 0], "jam": [1, 0], "rye": [0, 1]})
    pq.write_table(table[:0], "0.parquet")
    pq.write_table(table, "1.parquet")
    assert baskets_of(read_transactions("*.parquet")) == BASKETS


def test_a_later_file_may_have_other_items(write):
    write("1.csv", "tea,jam\n1,1\n")
    write("2.csv", "rye,Tea\n1,0\n")
    log = read_transactions("*.csv")
    assert baskets_of(log) == BASKETS and "some of the files have 'jam', 'rye'" in notes(log)
    with pytest.raises(PosetraError, match=r"2\.csv has no column 'jam'"):
        read_transactions("*.csv", keep="jam", layout="onehot")


def test_a_later_file_may_have_other_alternatives(write):
    write("1.soi", "# ALTERNATIVE NAME 1: A\n# ALTERNATIVE NAME 2: B\n2: 1,2\n")
    write("2.soi", "# ALTERNATIVE NAME 1: C\n# ALTERNATIVE NAME 2: A\n3: 1,2\n")
    found = read_rankings("*.soi")
    assert preferences_of(found) == [{"A>B"}, {"C>A"}] and found.weights.tolist() == [2, 3]


def test_polars_text_beside_a_null_id():
    frame = pl.DataFrame({"order": ["a", "a", None, "b"], "item": ["tea", "jam", "oat", "rye"]})
    frame.write_ipc("a.arrow")
    for source in (frame, "a.arrow", frame.cast({"item": pl.Categorical})):
        assert baskets_of(read_transactions(source, **LINES)) == BASKETS
    lists = frame.drop_nulls().group_by("order").agg("item")
    assert baskets_of(read_transactions(lists, na_values="NA")) == BASKETS


@pytest.mark.parametrize("kind", ["str", "object", "category"])
def test_the_unique_items_of_pandas_groups(kind):
    grouped = TABLE.to_pandas().astype({"item": kind}).groupby("order")["item"].unique()
    for source in (grouped, grouped.reset_index()):
        assert baskets_of(read_transactions(source)) == BASKETS


def test_binary_values_stay_apart():
    cells = [bytes([a, b]) for a in range(256) for b in b"\0\t a\xe9"] + [b"tea"]
    log = read_transactions(pa.table({"items": [[cell] for cell in cells]}))
    assert len(log.items) == len(cells) and ("tea",) in baskets_of(log)
    lines = pa.table({"order": cells, "item": ["tea"] * len(cells)})
    assert read_transactions(lines, **LINES).total == len(cells)


@pytest.mark.parametrize(
    "kind",
    [
        pa.timestamp("ns"),
        pa.timestamp("ns", "+02:00"),
        pa.timestamp("us", "-03:30"),
        pa.time64("ns"),
    ],
)
@pytest.mark.parametrize("int96", [False, True])
def test_times_of_every_kind_are_text(kind, int96):
    times = pa.array([1, 1, 2]).cast(kind)
    table = TABLE.append_column("at", times)
    pq.write_table(table, "a.parquet", use_deprecated_int96_timestamps=int96)
    found = baskets_of(read_transactions("a.parquet", keep="at", **LINES))
    assert {basket for basket, _ in found} == set(BASKETS) and len({at for _, at in found}) == 2
    assert read_transactions("a.parquet").total == 2


def test_an_offset_timestamp_keeps_its_local_time():
    at = pa.array([datetime(2024, 1, 1, 23)] * 3, pa.timestamp("s")).cast(
        pa.timestamp("s", "+02:00")
    )
    log = read_transactions(TABLE.append_column("at", at), keep="at", **LINES)
    assert {at for _, at in baskets_of(log)} == {"2024-01-02 01:00:00+0200"}


def test_text_that_lies_beyond_two_gibibytes_of_its_chunk():
    content = np.zeros(2**31 + 9, np.uint8)  # Pages that are never touched take no memory.
    content[-9:] = list(b"teajamrye")
    offsets = np.array([0, *(2**31 + np.arange(0, 10, 3))])
    items = pa.LargeStringArray.from_buffers(4, pa.py_buffer(offsets), pa.py_buffer(content))
    table = pa.table({"order": [0, 1, 1, 2], "item": items}).slice(1)
    assert baskets_of(read_transactions(table, **LINES)) == BASKETS


def test_options_for_files_of_text_are_not_silently_ignored_elsewhere():
    table = pa.table({"items": [["tea", "jam"]]})
    pq.write_table(table, "a.parquet")
    assert "--encoding did nothing" in notes(read_transactions("a.parquet", encoding="cp1250"))
    assert "--worksheet did nothing" in notes(read_transactions(table, worksheet="one"))
