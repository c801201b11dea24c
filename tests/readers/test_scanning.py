"""From bytes to rows: encodings, short rows, remarks, Markdown, workbooks, Delta and streams."""

import json
import sys
import zipfile
from pathlib import Path

import deltalake
import pyarrow as pa
import pytest
import xlsxwriter

from helpers import bag, baskets_of, notes
from posetra import PosetraError, read_transactions
from posetra.readers import source as sources
from posetra.readers.scan import text
from posetra.readers.source import SourceOptions, open_source

LINES = {"id": "order", "item": "item"}
ROWS = [(order, item) for order in range(1, 13) for item in ("tea", "jam", "rye")[: order % 3 + 1]]
BASKETS = bag([["tea"], ["tea", "jam"], ["tea", "jam", "rye"]] * 4)
RAGGED = ["tea\n", "tea,jam\n", "tea,jam,rye\n"] * 4


def lines(form, rows=ROWS):
    return "".join(form.format(*row) + "\n" for row in rows)


@pytest.mark.parametrize("charset", ["windows-1252", "utf-16", "latin-1"])
def test_a_cell_that_names_a_charset_says_nothing_of_the_file(write, charset):
    name = write("a.csv", f"café,text/html; charset={charset}\ncafé\n")
    assert baskets_of(read_transactions(name, delimiter=","))[("café",)] == 1


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-8"])
def test_a_sample_may_end_inside_a_character(write, monkeypatch, encoding):
    monkeypatch.setattr(text, "CHUNK_BYTES", 4096)
    for padding in range(1, 5):
        name = write("a.csv", ("x" * padding + "\n" + "😊🍎🍎🍎\n" * 900).encode(encoding))
        assert baskets_of(read_transactions(name))[("😊🍎🍎🍎",)] == 900


@pytest.mark.parametrize("short", [1, 20])
def test_the_missing_last_cells_of_short_rows_are_empty(write, small_batches, short):
    rows = lines("{},{},1", ROWS[:short]) + lines("{},{},1,gift", ROWS[short:])
    log = read_transactions(write("a.csv", "order,item,units,note\n" + rows), **LINES)
    assert baskets_of(log) == BASKETS and f"last cells of {short} short row" in notes(log)


@pytest.mark.parametrize("rows", ["9,oat,1\n", "9,oat\nmilk,1,\n9,tea,1,\n"])
def test_a_row_that_was_cut_off_or_broken_is_no_short_row(write, rows):
    name = write("a.csv", "order,item,units,note\n" + lines("{},{},1,") + rows)
    with pytest.raises(PosetraError, match=r"'9,oat.*cut short"):
        read_transactions(name, **LINES)


@pytest.mark.parametrize(
    "content",
    [
        "| order | item |\n|-------|------|\n" + lines("| {:5} | {} |"),
        "# Sales\n\n|order|item|\n|-:|:-|\n" + lines("|{}|{}|"),
        "order | item\n--- | ---\n" + lines("{} | {}"),
        "```\n| order | item |\n| :---: | --- |\n" + lines("| {} | {} |") + "```",
        " order | item \n-------+------\n" + lines(" {:5} | {}") + "(24 rows)\n\n",
        "+---+---+\n| order | item |\n+---+---+\n" + lines("| {} | {} |") + "+---+---+\n",
        "```csv\norder,item\n" + lines("{},{}") + "```\n",
    ],
    ids=["markdown", "titled", "without outer bars", "fenced", "psql", "mysql", "fenced csv"],
)
def test_printed_tables(write, content):
    for columns in (LINES, {"id": 1, "item": 2}):
        assert baskets_of(read_transactions(write("a.md", content), **columns)) == BASKETS


@pytest.mark.parametrize("form", ["{}|{}", "| {} | {} |"])
def test_a_row_of_dashes_is_no_rule(write, form):
    rule = [("---", "---")] if form.startswith("|") else []
    content = lines(form, [("tea", "jam"), *rule, (1, "-"), ("-", "-"), ("-", 1)])
    log = read_transactions(write("a.txt", content), layout="onehot")
    assert baskets_of(log) == bag([["tea"], [], ["jam"]])


@pytest.mark.parametrize("mark", [",", " ", ";"])
def test_baskets_between_fences(write, mark):
    content = "```text\n" + "".join(RAGGED).replace(",", mark) + "```\n"
    assert baskets_of(read_transactions(write("a.txt", content))) == BASKETS


@pytest.mark.parametrize("remark", ["# Exported 2025-03-01\n", "# Exported by Ann, at ten\n"])
@pytest.mark.parametrize("mark", [",", " "])
def test_remarks_among_baskets(write, small_batches, remark, mark):
    baskets = [line.replace(",", mark) for line in RAGGED]
    content = "".join([*baskets[:1], remark, *baskets[1:], remark])
    log = read_transactions(write("a.txt", content))
    assert baskets_of(log) == BASKETS and notes(log).count("Skipped the remarks") == 1


@pytest.mark.parametrize("remark", ["# Exported today\n", "# Exported today,\n", "# a, b, c\n"])
def test_remarks_in_a_table(write, remark):
    content = "order,item\n" + remark + lines("{},{}") + remark
    assert baskets_of(read_transactions(write("a.csv", content), **LINES)) == BASKETS


def test_values_that_only_resemble_remarks_or_fences_stay(write):
    content = 'item,order\n# of eggs,1\n"tea\n# Heading\n```\n",1\n'
    log = read_transactions(write("a.csv", content), **LINES)
    assert baskets_of(log) == bag([["# of eggs", "tea\n# Heading\n```"]])


@pytest.mark.parametrize(
    ("header", "options"), [("item1,item2,item3\n", {}), ("products\n", {"header": True})]
)
def test_a_second_header_among_baskets(write, small_batches, header, options):
    padded = [line.strip() + "," * (2 - line.count(",")) + "\n" for line in RAGGED]
    content = (header + "".join(RAGGED if options else padded)) * 2
    log = read_transactions(write("a.csv", content), **options)
    assert baskets_of(log) == BASKETS + BASKETS and "copies of the header" in notes(log)


@pytest.mark.parametrize(
    ("content", "wanted"),
    [("\n,\n1,2\n\n,\n3,4\n", ["", "1", "", "3"]), ("x\n1\n\n3\n\n", ["1", "", "3"])],
)
def test_empty_rows_can_keep_their_places(write, content, wanted):
    table = open_source(write("a.csv", content)).table(keep_empty_rows=True)
    assert table.collect(table.columns[:1])[0].to_pylist() == wanted


def test_json_in_a_fence_is_read_and_a_bad_line_is_named(write):
    records = lines('{{"order": {}, "item": "{}"}}')
    fenced = write("a.jsonl", f"```json\n{records}```\n")
    assert baskets_of(read_transactions(fenced, **LINES)) == BASKETS
    with pytest.raises(PosetraError, match="not valid JSON at line 25, '// more'"):
        read_transactions(write("a.jsonl", f"{records}// more\n{records}"), **LINES)


def test_files_that_start_alike_are_planned_once(write, monkeypatch):
    for day in range(12):
        write(f"{day}.csv", "order;item\n" + lines("{};{}", [r for r in ROWS if r[0] == day + 1]))
    planned = []

    def counting(plan):
        return lambda *arguments: planned.append(plan) or plan(*arguments)

    for name in ("plan_text", "plan_table"):
        monkeypatch.setattr(sources, name, counting(getattr(sources, name)))
    assert open_source("*.csv").table().collect(["order"]).num_rows == len(ROWS)
    assert len(planned) == 2


def two_sheets(value=1, number_format="0"):
    with xlsxwriter.Workbook("a.xlsx") as book:
        for title, rows in (("sales", ROWS), ("other", ROWS * 2)):
            sheet = book.add_worksheet(title)
            for number, row in enumerate([("order", "item"), *rows]):
                sheet.write_row(number, 0, row)
        sheet.write(1, 0, value, book.add_format({"num_format": number_format}))
    return "a.xlsx"


def test_only_the_named_worksheet_is_loaded():
    with zipfile.ZipFile(two_sheets()) as whole, zipfile.ZipFile("b.xlsx", "w") as broken:
        for name in whole.namelist():
            broken.writestr(name, whole.read(name)[: 900 if "sheet2" in name else None])
    assert baskets_of(read_transactions("b.xlsx", worksheet="sales", **LINES)) == BASKETS


@pytest.mark.parametrize("hours", [1e12, -1e15], ids=["overflow", "panic"])
def test_a_cell_that_calamine_cannot_convert_is_no_traceback(hours):
    with pytest.raises(PosetraError, match=r"worksheet 'other' of a\.xlsx cannot be") as refusal:
        read_transactions(two_sheets(hours, "[h]:mm:ss"), **LINES)
    offered = refusal.value.remedies[0].options
    assert baskets_of(read_transactions("a.xlsx", **offered, **LINES)) == BASKETS


def delta(**options):
    """A table whose first version, with the item 'old', has been overwritten."""
    for item in ("old", "tea"):
        rows = pa.table({"order": [1, 2], "item": [item] * 2, "shop": ["a b/c", "south"]})
        deltalake.write_deltalake("lake/t", rows, partition_by="shop", mode="overwrite", **options)
    return sorted(Path("lake/t/_delta_log").glob("*.json"))


def shops(source):
    return {
        key[:2]: n for key, n in baskets_of(read_transactions(source, keep="shop", **LINES)).items()
    }


BOTH_SHOPS = {(("tea",), "a b/c"): 1, (("tea",), "south"): 1}


@pytest.mark.parametrize("name", ["lake/t", "lake", "lake/t/**/*.parquet", "lake/*/*/*"])
def test_a_delta_table_gives_its_live_rows(name):
    logs = delta(configuration={"delta.enableDeletionVectors": "true"})
    deltalake.DeltaTable("lake/t").create_checkpoint()
    logs[0].unlink()
    assert shops(name) == BOTH_SHOPS


@pytest.mark.parametrize("name", ["lake/t/shop=south", "lake/t/shop=south/*.parquet"])
def test_a_partition_of_a_delta_table_gives_its_live_rows(name):
    delta()
    assert shops(name) == {(("tea",), "south"): 1}


def test_partition_values_come_from_the_log():
    for log in delta():
        log.write_text(log.read_text().replace("shop=south/", "x7/"))
    Path("lake/t/shop=south").rename("lake/t/x7")
    assert shops("lake/t") == BOTH_SHOPS


def protocol(feature):
    versions = {"minReaderVersion": 3, "minWriterVersion": 7}
    return {"protocol": versions | {"readerFeatures": [feature], "writerFeatures": [feature]}}


@pytest.mark.parametrize("feature", ["fromTheFuture", "deletionVectors"])
def test_a_delta_table_whose_files_are_not_its_rows_is_refused(feature):
    actions = [json.loads(line) for line in delta()[-1].read_text().splitlines()]
    masked = next(action for action in actions if "add" in action)
    where = {"storageType": "u", "pathOrInlineDv": "ab^-aqEH.-t@S}K{vb[*k^", "offset": 1}
    masked["add"]["deletionVector"] = where | {"sizeInBytes": 34, "cardinality": 1}
    commit = [protocol(feature), *([masked] if feature == "deletionVectors" else [])]
    Path(f"lake/t/_delta_log/{2:020}.json").write_text("\n".join(map(json.dumps, commit)))
    with pytest.raises(PosetraError, match=r"cannot read: .*(fromTheFuture|deletion vectors)"):
        read_transactions("lake/t", **LINES)


def test_a_delta_table_needs_its_extra_and_all_its_files(monkeypatch):
    delta()
    for path in Path("lake/t/shop=south").iterdir():
        path.unlink()
    with pytest.raises(PosetraError, match=r"shop=south.*cannot be opened"):
        read_transactions("lake/t", **LINES)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(PosetraError, match="'delta' extra"):
        read_transactions("lake/t", **LINES)


def test_a_peek_leaves_a_stream_and_its_notices_as_they_were(write, small_batches):
    numbers = pa.table({"n": range(5000), "item": ["NA", "tea"] * 2500})
    stream = pa.RecordBatchReader.from_batches(numbers.schema, numbers.to_batches(100))
    name = write("a.csv", "n,item\n,\n" + lines("{},{}", enumerate(["NA", "tea"] * 2500)))
    for source in (stream, name):
        opened = open_source(source, SourceOptions(na_values="NA"))
        table = opened.table()
        next(batch for batch in table.peek(["n"]) if int(batch["n"][0].as_py()) > 3000)
        assert sum(map(len, table.peek(["item"]))) == 5000 and not table.notices
        assert table.collect(["n", "item"])["n"].cast(pa.int64()).to_pylist() == list(range(5000))
        assert "Read 2,500 cells as empty" in opened.option_notices()[0]
