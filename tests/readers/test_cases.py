"""The cases that break other tools."""

import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import posetra
from helpers import HOSTILE, bag, baskets_of, by_items, from_cells, preferences_of
from posetra import PosetraError, limits, read_rankings, read_transactions


def test_ragged_rows(write):
    log = read_transactions(write("a.csv", "tea\ntea,jam\ntea,jam,rye\ntea,jam,rye\n"))
    assert baskets_of(log) == {("tea",): 1, ("jam", "tea"): 1, ("jam", "rye", "tea"): 2}


@pytest.mark.parametrize("name", ["a.csv", "a.dat", "a.txt"])
def test_ids_are_text(write, name):
    assert baskets_of(read_transactions(write(name, "7\n" * 30_000 + "007\n"))) == {
        ("7",): 30_000,
        ("007",): 1,
    }


def test_order_lines_ids_are_text(write):
    log = read_transactions(
        write("a.csv", "o,i\n" + "7,7\n" * 30_000 + "007,007\n"), id="o", item="i"
    )
    assert baskets_of(log) == {("7",): 1, ("007",): 1}


@pytest.mark.parametrize("item", ['"salt, coarse"', "baker's yeast", "#2 pencil", '7" nail'])
@pytest.mark.parametrize("plain", ["tea\n", "tea,jam\nrye\n"])
def test_a_late_odd_item_stays_whole(write, plain, item):
    found = baskets_of(read_transactions(write("a.csv", plain * 30_000 + item + "\n")))
    assert found[item.strip('"'),] == 1


def test_names_of_nothing_stay_and_nothing_goes(write):
    wanted = {("NA", "NULL", "nan"): 1}
    assert baskets_of(read_transactions(write("a.csv", "nan,,NA,NULL, \n"))) == wanted
    lines = {"o": [1] * 5, "i": ["nan", "NA", "NULL", "", None]}
    assert baskets_of(read_transactions(pa.table(lines), id="o", item="i")) == wanted
    assert baskets_of(read_transactions([["nan", "NA", "NULL", None, float("nan")]])) == wanted


def test_lines_without_an_order_are_dropped(write):
    log = read_transactions(
        write("a.csv", "order,item\n1,tea\n,jam\n ,rye\n"), id="order", item="item"
    )
    assert baskets_of(log) == {("tea",): 1} and "Dropped 2 lines" in log.origin.notices[0]


def test_an_item_twice_counts_once(write):
    log = read_transactions(write("a.dat", "tea jam tea\nrye\n"))
    assert (
        baskets_of(log) == {("jam", "tea"): 1, ("rye",): 1}
        and "1 repeated item" in log.origin.notices[0]
    )


@pytest.mark.parametrize(
    ("name", "option", "empty"),
    [("a.dat", None, 1), ("a.csv", None, 0), ("a.dat", "skip", 0), ("a.csv", "basket", 3)],
)
def test_blank_lines(write, name, option, empty):
    log = read_transactions(write(name, "1\n\n2\n\n\n"), blank_lines=option)
    assert baskets_of(log)[()] == empty and log.total == 2 + empty
    assert "blank line" in log.origin.notices[0]


@pytest.mark.parametrize(
    ("labels", "total"), [("1\n0\n", 2), ("1\n0\n0\n", 3), ("1\n0\n0\n1\n", 4)]
)
def test_a_blank_line_with_a_label_is_a_basket(write, labels, total):
    log = read_transactions(write("a.csv", "x\n\ny\n\n\n"), target_file=write("labels", labels))
    assert log.total == total and baskets_of(log)[("y",), "0"] == 1


def test_the_threshold_is_exact():
    result = posetra.decompose([["tea", "jam"]] * 7 + [["rye"]] * 93, min_support=0.07)
    assert ("jam", "tea") in by_items(result["nodes"])


def test_nothing_reaches_the_threshold(cli, write):
    write("a.dat", "1 2\n1 2\n1\n")
    run = cli("interactions", "a.dat", "--min-count", 9, "--format", "csv")
    assert run.stdout.startswith("items,size,count,expected,") and run.stdout.count("\n") == 1
    assert "largest count is 3" in run.stderr
    assert "largest count is 2" in cli("decompose", "a.dat", "--min-count", 9).stderr


def test_two_baskets_of_forty_items():
    baskets = [list(range(40))] * 2
    assert posetra.decompose(baskets).summary["nodes"] == 1
    assert posetra.contrast(baskets, target=[0, 1]).summary["significant"] == 0
    with pytest.raises(PosetraError, match=r"limit.*max_size"):
        posetra.interactions(baskets, min_count=1, max_size=40)


@pytest.mark.parametrize("scale", [1, 10**5])
def test_large_counts(scale):
    cells = [n * scale for n in (60_000, 40_000, 40_000, 60_000)]
    (row,) = posetra.interactions(from_cells(cells))["interactions"].to_pylist()
    assert (row["expected"], row["g"]) == pytest.approx((50_000 * scale, 8054.20542 * scale))


def test_positions_with_ties_and_gaps(write):
    found = preferences_of(
        read_rankings(write("a.csv", "a,b,c\n1,1,2\n1,1,3\n1.5,1.5,3\n9,,2\n"), ranks="a,b,c")
    )
    assert found == [{"a>c", "b>c"}] * 3 + [{"c>a"}]


def test_positions_are_not_an_order(write):
    rankings = read_rankings(write("a.csv", "a,b,c\n2,3,1\n"), ranks="a,b,c")
    assert preferences_of(rankings) == [{"c>a", "c>b", "a>b"}]
    assert rankings.origin.description.endswith("c > a > b")


def test_rows_without_a_comparison_and_cycles():
    assert "in 2 rows" in read_rankings({"r": ["a>b", "a", "a=b"]}, ranking="r").origin.notices[0]
    for text in ("a>b>a", "a>b; b>c; c>a"):
        with pytest.raises(PosetraError, match="row 2"):
            read_rankings({"r": ["a>b", text]}, ranking="r")
    with pytest.raises(PosetraError, match=r"'u'.*row 2.*cycle"):
        read_rankings({"id": list("vuuu"), "winner": list("aabc"), "loser": list("bbca")}, id="id")


@pytest.fixture
def train(write):
    return write("train.csv", "x,y,a,b,c\n" + "".join(f"{i},{i % 3},1,2,\n" for i in range(20)))


def test_a_far_query_and_a_label_never_compared(cli, train, write):
    write("new.csv", "Y,X\n1,5\n1,5000\n")
    run = cli(
        "rank", "predict", train, "new.csv", "--ranks", "a,b,c", "--radius", 1, "--format", "json"
    )
    near, far = json.loads(run.stdout)
    assert near["prediction"] == "a > b" and (far["prediction"], far["neighbours"]) == (
        "(abstains)",
        0,
    )
    assert "'c'" in run.stderr


def test_a_missing_query_column_is_named(cli, train, write):
    run = cli(
        "rank",
        "predict",
        train,
        write("new.csv", "x,z\n1,5\n"),
        "--ranks",
        "a,b,c",
        "--radius",
        1,
        code=2,
    )
    assert "lacks the feature 'y'" in run.stderr


@pytest.mark.parametrize("value", ["oops", "inf", "1e999", "12%"])
def test_a_bad_number_is_named(write, value):
    with pytest.raises(PosetraError, match=f"'x' has '{value}' in data row 3"):
        read_rankings(write("a.csv", f"x,r\n1,a>b\n2,a>b\n{value},b>a\n"))


def parquet_bytes():
    content = io.BytesIO()
    pq.write_table(pa.table({"items": [["a", "b"]] * 50}), content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b""),
        ("a.csv", b" \n\n"),
        ("a.csv", bytes(range(256))),
        ("a.csv", b'tea,jam\n"rye\n'),
        ("a.csv", b"order,item,price\n" + b"1,tea,2\n" * 30 + b"2,ja"),
        ("a.csv", "tea,jam\n".encode("utf-16")[:-1]),
        ("a.csv.gz", gzip.compress(b"a,b\nc\n" * 99, mtime=0)[:-9]),
        ("a.csv.zst", pa.compress(b"a,b\nc\n" * 99, "zstd").to_pybytes()[:-3]),
        ("a.parquet", parquet_bytes()[:-20]),
        ("a.arrow", b"ARROW1\0\0\xff"),
        ("a.xlsx", b"PK\x03\x04junk"),
        ("a.jsonl", b'{"items": ["a"]}\n{"ite'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files_write_nothing(cli, write, tmp_path, name, content):
    run = cli("interactions", write(name, content), "--out", "o.csv", "--store", "s", code=2)
    assert name in run.stderr and run.stderr.count("\n") == 1 and not run.stdout
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_hostile_names_stay_text(cli, rows, tmp_path):
    name, column = "it's [a] $x$ *.csv", 'co"l; --'
    with open(name, "w", newline="") as file:
        lines = [(i, item) for i in range(20) for item in (HOSTILE if i % 2 else ["\x1b[2J"])]
        csv.writer(file).writerows([("order", column), *lines])
    store = ("--store", "it's [a]=b")
    cli("import", name, "--id", "order", "--item", column, *store, "--name", "log")
    run = cli("interactions", "log", *store, "--name", "x", "--out", "o.csv", "--top", 99)
    assert all(item in run.stdout for item in HOSTILE) and "\x1b" not in run.stdout
    with open("o.csv", newline="") as file:
        assert {item for row in csv.DictReader(file) for item in json.loads(row["items"])} > set(
            HOSTILE
        )
    assert {row["name"] for row in rows("sql", "FROM log.items", *store)} > set(HOSTILE)
    exported = cli(
        "sql", 'SELECT name AS "=h", -1 AS n FROM log.items', *store, "--format", "csv"
    ).stdout
    assert "'=h,n\n" in exported and "\n'=1+1,-1\n" in exported
    cli("report", "x", *store)
    assert "<script>alert" not in (tmp_path / "x.html").read_text()


def test_each_limit_is_named(write, monkeypatch):
    for name, value in {
        "LINE_BYTES": 1 << 20,
        "BASKET_ITEMS": 50,
        "POSET_NODES": 30,
        "POSET_PAIRS": 20,
    }.items():
        monkeypatch.setattr(limits, name, value)
    refusals = {
        "limit of 1 MiB": lambda: read_transactions(write("a.csv", "x" * (3 << 20))),
        "limit is 50": lambda: read_transactions([range(51)]),
        "limit of 30 distinct": lambda: posetra.decompose([[i] for i in range(31)]),
        "limit of 20 comparable": lambda: posetra.decompose([range(i) for i in range(10)]),
        "limit is 500": lambda: read_rankings({"r": [">".join(map(str, range(501)))]}),
        "limit is 1,000": lambda: read_rankings(
            {"r": ["a>b"] * 2002, "x": [f"v{i // 2}" for i in range(2002)]}
        ),
    }
    for message, job in refusals.items():
        with pytest.raises(PosetraError, match=message):
            job()
    assert baskets_of(read_transactions([range(50)])) == bag([map(str, range(50))])
