"""Every public file runs through its command with flags alone."""

import pytest

YIELDS = "--id aryl_halide,additive,base --label ligand --score yield"
CASES = {
    "interactions transactions/T10I4D100K.dat --min-count 2000": (100_000, 870),
    "interactions transactions/retail.dat --min-count 500": (88_162, 16_470),
    "interactions transactions/fruithut.txt --min-count 2000": (181_970, 1_265),
    "decompose transactions/bms1.txt --poset prefix": (59_602, 497),
    "interactions transactions/groceries.csv --min-count 200": (9_835, 169),
    "interactions transactions/groceries_padded.csv --min-count 200": (9_835, 169),
    "interactions transactions/bread_basket.csv --id 3 --item 4 --by 1 --min-count 300": (
        9_531,
        95,
    ),
    "interactions transactions/online_retail_france.csv "
    "--id InvoiceNo --item Description --min-count 20 --adjust none": (
        461,
        1_564,
    ),
    "interactions labelled/yeast_binding.csv": (6_074, 102),
    "contrast labelled/yeast_binding.csv --target-file labelled/yeast_heatshock.tab": (6_074,),
    "contrast labelled/mushroom_table.csv --target 1 --positive p --max-size 2": (8_124, 3_916),
    "contrast labelled/mushroom.dat --target-file labelled/mushroom.labels --max-size 2": (
        8_124,
        3_916,
    ),
    "contrast labelled/tictactoe.dat --target-file labelled/tictactoe.labels": (958, 626),
    "rank fit rankings/other/algae.txt --method lpc": (316, 7, 11),
    "rank fit rankings/other/german2005.xarff --method lpc": (402, 5, 29),
    "rank fit rankings/other/vowel_dense.xarff --method lpc": (528, 11, 10),
    f"rank fit rankings/other/reaction_yields.csv {YIELDS} --method lpc": (1_152, 4),
}


@pytest.mark.parametrize("command", CASES)
def test_files(rows, data, command):
    words = [data / word if "/" in word else word for word in command.split()]
    (summary,) = rows(*words, "--table", "summary")
    assert tuple(summary.values())[: len(CASES[command])] == CASES[command]


@pytest.mark.parametrize(
    ("name", "voters", "winner"),
    [
        ("00002-00000001.soi", 475, "Bdale Garbee"),
        ("00002-00000001.toc", 475, "Bdale Garbee"),
        ("00005-00000002.toi", 8_980, "Andy Montroll"),
        ("00009-00000001.soc", 146, "Course 9"),
    ],
)
def test_ballots(rows, data, name, voters, winner):
    (row,) = rows(
        "rank",
        "consensus",
        data / "rankings/other" / name,
        "--unranked",
        "last",
        "--rule",
        "pairwise",
    )
    assert row["neighbours"] == voters and row["prediction"].startswith(f"{winner} > ")


def test_benchmark_sets(rows, data):
    for path in sorted((data / "rankings/benchmark").iterdir()):
        (summary,) = rows(
            "rank", "fit", path, "--ranks", "L*", "--radius", 0.5, "--beta", 1, "--table", "summary"
        )
        assert summary["rows"] == len(path.read_text().splitlines()) - 1
