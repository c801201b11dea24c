"""Baskets as other programs save them: the clean file's result, or advice that leads to it."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import bag, baskets_of, notes, preferences_of
from posetra import PosetraError, read_rankings, read_transactions

SHOP = Path(__file__).parent / "shop"
TEA = [["tea", "jam"], ["rye"], ["tea", "jam", "rye"]]


def is_the_shop(log):
    """60 baskets of 4 items, with tea and jam, or 1 and 2, together in 24."""
    found = baskets_of(log)
    both = sum(
        n for basket, n in found.items() if {*basket} >= {"tea", "jam"} or "12" in "".join(basket)
    )
    return (log.total, len(log.items), both) == (60, 4, 24)


def codes(data):
    return [notice.code for notice in data.origin.notices]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("arules_braces.csv", {"item": "items"}),
        ("arules_braces.csv", {}),
        ("numpy_list.csv", {"item": "items"}),
        ("float_padded.csv", {}),
        ("float_padded.csv", {"layout": "baskets"}),
        ("pandas_index.csv", {"id": 1}),
        ("pandas_index.csv", {}),
        ("pandas_index.csv", {"layout": "baskets"}),
        ("unstack.csv", {}),
        ("r_na_pad.csv", {"na_values": "NA"}),
        ("r_quoted.csv", {"header": True, "item": "itemList", "separator": ","}),
        ("r_quoted.csv", {"item": "itemList", "separator": ","}),
        ("utility.txt", {}),
        ("orange_qty.basket", {}),
        ("count_first.csv", {"layout": "baskets"}),
        ("count_first.csv", {}),
        ("dense.arff", {}),
        ("sparse.arff", {}),
    ],
)
def test_the_shop(name, options):
    assert is_the_shop(read_transactions(SHOP / name, **options))


@pytest.mark.parametrize("name", ["float_padded.csv", "unstack.csv"])
def test_a_saved_frame_gives_what_the_frame_does(name):
    frame = pd.read_csv(SHOP / name)
    assert baskets_of(read_transactions(frame)) == baskets_of(read_transactions(SHOP / name))


def test_floats_with_a_decimal_comma(write):
    content = (SHOP / "float_padded.csv").read_text().replace(",", ";").replace(".", ",")
    assert is_the_shop(read_transactions(write("a.csv", content)))


def test_the_rows_that_qualtrics_adds_may_stand_apart(write):
    content = 'Q1,Q2\n\nBest - fig,Best - kiwi\n\n"{""ImportId"":1}","{""ImportId"":2}"\n2,1\n'
    assert preferences_of(read_rankings(write("a.csv", content), ranks="Q*")) == [{"kiwi>fig"}]


@pytest.mark.parametrize("name", ["dense.arff", "sparse.arff"])
def test_arff_is_not_taken_for_rankings(rows, name):
    assert rows("interactions", SHOP / name, "--table", "summary")[0]["transactions"] == 60


def test_the_advice_on_na_leads_to_the_shop(cli):
    run = cli("decompose", SHOP / "r_na_pad.csv")
    assert "5 items" in run.stderr
    advice = " ".join(run.stderr.split()).split("give ")[1].split(".")[0]
    run = cli("decompose", SHOP / "r_na_pad.csv", *shlex.split(advice))
    assert "60 baskets, 4 items" in " ".join(run.stderr.split()) and "repeated" not in run.stderr


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("tea,jam,NA\nrye\n", {}),
        ("T1,tea,jam,NA\nT2,rye\n", {"id": 1}),
        ("o,i\n1,tea\n1,jam\n2,NA\n2,rye\nNA,oat\n", {"id": "o", "item": "i"}),
        ("n,i\n1,tea+jam+NA\n2,rye\n", {"item": "i", "separator": "+"}),
        ('n,i\n1,"[""tea"", ""jam"", ""NA""]"\n2,"[""rye""]"\n', {}),
        ("tea,jam,rye\n1,1,DNF\n0,DNF,1\n", {"layout": "onehot"}),
    ],
)
def test_na_values_in_every_layout(write, content, options):
    log = read_transactions(write("a.csv", content), na_values="NA,DNF", **options)
    assert baskets_of(log) == bag(TEA[:2]) and "na_values" in codes(log)


def test_na_values_among_numbers_lists_and_categories(write):
    assert baskets_of(read_transactions(write("a.dat", "1 2 0\n0 3\n"), na_values=0)) == bag(
        ["12", "3"]
    )
    assert baskets_of(read_transactions({"i": [[1.0, 0.0], [0.0]]}, na_values=[0])) == bag(
        ["1", ""]
    )
    table = pd.DataFrame({"a": ["x", "?"], "b": ["?", "y"]}).astype("category")
    log = read_transactions(table, layout="categorical", na_values="?")
    assert baskets_of(log) == bag([["a=x"], ["b=y"]])
    assert "na_values_unused" in codes(read_transactions(TEA, na_values="NA"))


def test_na_values_can_be_kept_to_some_columns():
    table = {"L1": [1, 0], "L2": [2, 1], "L3": [0, 2], "age": [0, 5]}
    everywhere = read_rankings(table, ranks="L*", na_values="0")
    assert "'age'" in notes(everywhere) and "as in 'L1=0'" in notes(everywhere)
    kept = read_rankings(table, ranks="L*", na_values="l*=0")
    assert kept.features["age"].to_pylist() == [0, 5]
    assert (kept.outcomes == everywhere.outcomes).all()


PRINTERS = {
    "python": repr,
    "tuple": lambda basket: repr(tuple(basket)),
    "set": lambda basket: repr(set(basket)),
    "frozenset": lambda basket: repr(frozenset(basket)),
    "numpy": lambda basket: np.array2string(np.array(basket), max_line_width=12),
    "numpy's scalars": lambda basket: repr(list(np.array(basket))),
    "spark": lambda basket: f"[{', '.join(map(str, basket))}]",
    "arules": lambda basket: f"{{{','.join(map(str, basket))}}}",
}


@pytest.mark.parametrize("baskets", [[["green tea", "baker's"], [], ["rye"]], [[1, 20, 3], [4]]])
@pytest.mark.parametrize("printer", PRINTERS)
def test_lists_as_programs_print_them(printer, baskets):
    pd.DataFrame({"items": map(PRINTERS[printer], baskets)}).to_csv("a.csv")
    found = baskets_of(read_transactions("a.csv", item="items"))
    assert found == bag(map(str, basket) for basket in baskets)


def test_lists_of_r_and_postgres_and_what_is_no_list():
    for cells in (['c("tea", "jam", NA)', "rye"], ['{tea,"jam"}', "{rye}"]):
        assert baskets_of(read_transactions({"items": cells})) == bag(TEA[:2])
    for names in (["[red]", "{blue}"], ["(large, red)", "(small)"]):
        log = read_transactions({"o": [1, 1], "i": names}, id="o", item="i")
        assert baskets_of(log) == bag([names])
    with pytest.raises(PosetraError, match="cut short"):
        read_transactions({"items": [str(np.arange(2000)), "[1 2]"]})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "# a remark, with a comma\n1 2\n% another\n3\n@kind=x\n1 2 3\n"),
        ("a.txt", "1 -1 2 -1 -2\n3 -1 -2\n<0> 1 2 -1 <5> 3 -1 -2\n"),
        ("a.txt", "1 2:9:4 5\n3:2:2\n1 2 3:6:1 2 3\n"),
        ("a.basket", "1=2, 2, 4=0\n3=0.5\n4=0.0, 1, 2, 3=10\n"),
    ],
)
def test_what_formats_add_to_items_is_left_out_with_a_note(write, name, content):
    log = read_transactions(write(name, content))
    assert baskets_of(log) == bag(["12", "3", "123"]) and "line_format" in codes(log)


def test_items_that_only_resemble_those_formats_stay(write):
    for content in ("10:30:45\n11:30:00\n", "size=2,age=3\nsize=1\n", "1,2\n2,3,4\n"):
        wanted = bag(line.split(",") for line in content.split())
        assert baskets_of(read_transactions(write("a.csv", content))) == wanted
    assert "'1', '1.0' look alike" in notes(read_transactions([["1", "2"], ["1.0"]]))


def test_a_stated_header_is_not_skipped_as_a_title(write):
    log = read_transactions(write("a.csv", "items,,\ntea,jam,\nrye,,\ntea,jam,rye\n"), header=True)
    assert baskets_of(log) == bag(TEA)


@pytest.mark.parametrize("head", ["order,product,price\n", ""])
def test_an_unquoted_comma_does_not_turn_order_lines_into_baskets(write, head):
    rows = "".join(f"{i // 2},{'salt, coarse' if i % 6 == 5 else 'tea'},2.5\n" for i in range(60))
    with pytest.raises(PosetraError, match=r"'2,salt,coarse,2\.5' has 4 cells.*layout='baskets'"):
        read_transactions(write("a.csv", head + rows))
    assert read_transactions("a.csv", layout="baskets").total >= 60
    mended = write("b.csv", head + rows.replace("salt, coarse", '"salt, coarse"'))
    assert read_transactions(mended, id=1, item=2).total == 30


@pytest.mark.parametrize("cells", [["0.5", "T", "0"], ["1", "N", "0"], ["12", "yes", "3"]])
def test_a_letter_among_numbers_is_no_truth_value(cells):
    table = {"rain": cells, "r": ["a>b"] * 3}
    with pytest.raises(PosetraError, match=f"'rain' has '{cells[1]}' in data row 2"):
        read_rankings(table)
    assert read_rankings(table, nominal="rain").features["rain"].to_pylist() == cells


@pytest.mark.parametrize("marks", [("x", ""), ("T", "F"), ("y", "n")])
def test_ticks_in_a_onehot_table(marks):
    table = {item: [marks[item not in basket] for basket in TEA] for item in TEA[-1]}
    assert baskets_of(read_transactions(table, layout="onehot")) == bag(TEA)


def test_a_onehot_file_of_many_columns(monkeypatch):
    monkeypatch.setattr("posetra.readers.scan.text.CHUNK_BYTES", 5000)
    held = np.random.default_rng(0).random((20, 1100)) < 0.01
    names = np.array([f"sku {column}" for column in range(1100)])
    np.savetxt("a.csv", held, "%d", ",", header=",".join(names), comments="")
    assert baskets_of(read_transactions("a.csv")) == bag(names[row].tolist() for row in held)


def test_a_bad_cell_in_a_wide_table_is_named():
    table = {f"i{column}": ["0", "1", "0"] for column in range(50)}
    for cell, message in (("-1", "'i7' has -1 in data row 3"), ("oops", "'i7' has 'oops'")):
        with pytest.raises(PosetraError, match=message):
            read_transactions(table | {"i7": ["0", "1", cell]}, layout="onehot")


ARFF = """% A comment
@RELATION shop % and another
@attribute\t'the id'\tstring
@attribute tea {no, 'yes, 50%'}
@attribute n NUMERIC
@attribute L RANKING {a,b}
@DATA
"""


def test_arff_by_its_specification(write, small_batches):
    rows = [
        "007,no,1,a>b % a comment",
        "'?'\t'yes, 50%'\t?\tb>a, {3}",
        r"'it\'s' no 2 a>b",
        "{0 x, 3 a>b}, {2}",
        "{1 'yes, 50%',2 ?,3 'b > a'}",
    ]
    found = read_rankings(write("a.arff", ARFF + "\n".join(rows * 20)))
    assert found.features.slice(95).to_pydict() == {
        "the id": ["007", "?", "it's", "x", None],
        "tea": ["no", "yes, 50%", "no", "no", "yes, 50%"],
        "n": [1, None, 2, 0, None],
    }
    assert found.weights.tolist() == [1, 3, 1, 2, 1] * 20


def test_the_weights_of_arff_baskets(write):
    content = "@attribute tea {f,t}\n@attribute jam {f,t}\n@data\nt,t,{5}\n{1 t}\n{}\n"
    assert baskets_of(read_transactions(write("a.arff", content))) == {
        ("jam", "tea"): 5,
        ("jam",): 1,
        (): 1,
    }


@pytest.mark.parametrize("row", ["{9 x}", "{0}", "1,2"])
def test_a_bad_arff_row_is_shown(write, row):
    with pytest.raises(PosetraError) as refusal:
        read_rankings(write("a.arff", ARFF + row))
    assert repr(row) in str(refusal.value)
