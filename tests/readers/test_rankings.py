"""The same rankings in every layout."""

import itertools
import random

import pytest

import posetra
from helpers import assert_same, preferences_of
from posetra import PosetraError, read_rankings

LABELS = ["oak", "elm", "ash", "fir"]


def layouts(seed):
    """Rankings with ties and gaps, as the rows and options of each layout."""
    rng = random.Random(0)
    data = [
        (
            f"p{i}",
            rng.random(),
            rng.choice(["wet", "dry"]),
            {"oak": 2.5}
            | {
                name: rng.randint(1, 4)
                for name in LABELS[1:]
                if name == "elm" or rng.random() < 0.8
            },
        )
        for i in range(30)
    ]

    def words(ranks):
        return ">".join(
            "=".join(n for n in ranks if ranks[n] == r) for r in sorted(set(ranks.values()))
        )

    forms = {
        "positions": (
            ["plot", "x", "soil", *LABELS],
            [[*row[:3], *(row[3].get(n, "") for n in LABELS)] for row in data],
            {"ranks": LABELS},
        ),
        "text": (["plot", "x", "soil", "order"], [[*row[:3], words(row[3])] for row in data], {}),
        "measurements": (
            ["plot", "x", "soil", "tree", "height"],
            [[*row[:3], n, 10 - r] for row in data for n, r in row[3].items()],
            {"label": "tree", "score": "height"},
        ),
        "pairs": (
            ["plot", "x", "soil", "winner", "loser"],
            [
                [*row[:3], a, b]
                for row in data
                for a, b in itertools.permutations(row[3], 2)
                if row[3][a] < row[3][b]
            ],
            {},
        ),
    }
    for _, rows, _ in forms.values():
        random.Random(seed).shuffle(rows)
    return forms


def saved(head, rows, european):
    text = "".join(";".join(map(str, row)) + "\r\n" for row in [head, *rows])
    return (
        ("Trial 7;;\r\n\r\n" + text.replace(".", ",")).encode("utf-16")
        if european
        else text.replace(";", ",")
    )


@pytest.mark.parametrize("european", [False, True])
@pytest.mark.parametrize("layout", layouts(0))
def test_every_layout_and_row_order_gives_one_prediction(write, layout, european):
    results = []
    for (head, rows, options), form in (
        (layouts(0)["text"], False),
        (layouts(1)[layout], european),
    ):
        rankings = read_rankings(write("a.csv", saved(head, rows, form)), id="PLOT", **options)
        assert rankings.features.column_names == ["x", "soil"]
        ranker = posetra.LabelRanker("forest").fit(rankings)
        results.append(ranker.predict_partial({"soil": ["wet", "dry"], "x": [0.2, 0.9]}))
    assert_same(*results)


def test_measurement_options():
    table = {"id": [1] * 4, "l": list("abcc"), "s": [1.0, 1.1, 2, 4]}
    rankings = read_rankings(
        table, id="id", label="l", score="s", lower_is_better=True, tie_tolerance=0.1
    )
    assert preferences_of(rankings) == [{"a>c", "b>c"}] and "Averaged" in rankings.origin.notices[0]


def test_top_t_lists():
    table = {"r": ["a>b", "c", "d>a"]}
    found = preferences_of(read_rankings(table, ranking="r", unranked="last"))
    assert found[:2] == [{"a>b", "a>c", "a>d", "b>c", "b>d"}, {"c>a", "c>b", "c>d"}]


def test_runs_of_letters_are_ties_only_where_a_row_shows_it():
    letters = read_rankings({"r": ["e>f>abc", "a>b>c"]})
    assert letters.origin.description.endswith("e > f > {a, b, c}")
    assert read_rankings({"r": ["e>f>abc"]}).labels == ("abc", "e", "f")
    assert read_rankings({"r": ["a>b", "b>none>a"]}).labels == ("a", "b", "none")


def test_xarff(write):
    content = "% note\n@relation r\n@attribute 'the kind' {1,'b, c'}\n@ATTRIBUTE x numeric\n"
    content += "@attribute L RANKING {p,q,r}\n@data\n1,?,q>p\n'b, c',\t2,r>q\n"
    rankings = read_rankings(write("a.xarff", content))
    assert rankings.features.to_pydict() == {"the kind": ["1", "b, c"], "x": [None, 2.0]}
    assert preferences_of(rankings) == [{"q>p"}, {"r>q"}]


def test_preflib(write):
    content = "# NUMBER VOTERS: 5\n" + "".join(
        f"# ALTERNATIVE NAME {i}: {n}\n" for i, n in enumerate(["Al, Jr", "Bo", "Cy"], 1)
    )
    rankings = read_rankings(write("a.toi", content + "3: 2,{1,3}\n2: 3, 1\n"))
    assert preferences_of(rankings) == [{"Bo>Al, Jr", "Bo>Cy"}, {"Cy>Al, Jr"}]
    assert rankings.weights.tolist() == [3, 2]
    with pytest.raises(PosetraError, match="cut short"):
        read_rankings(write("a.toi", content + "3: 2,{1,3}\n"))


def test_feature_types(write):
    write(
        "a.csv", ",n,flag,zip,kind,r\n0,NA,true,10,NA,a>b\n1,2,False,20,x,b>a\n2,3,true,10,y,b>a\n"
    )
    features = read_rankings("a.csv", nominal="zip").features.to_pydict()
    assert features == {
        "n": [None, 2, 3],
        "flag": [1, 0, 1],
        "zip": ["10", "20", "10"],
        "kind": ["NA", "x", "y"],
    }


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ('x,r\n"1,234",a>b\n', {}, "decimals or thousands"),
        ("x,y\n1,5\n", {}, "not clear where"),
        ("x,r\n1,a>>b\n", {"ranking": "r"}, "cannot be read"),
        ("x,a,b\n1,1,2\n", {"ranks": "a,b", "features": "x,a"}, "hold the rankings"),
        ("x,a,b\n1,1,2\n", {"ranks": "L*"}, "no column 'L\\*'"),
        ("x,a,b\n1,1,1\n", {"ranks": "a,b"}, "compares two labels"),
        ("l,s\na,1\n", {"label": "l", "score": "s"}, "need .id"),
    ],
)
def test_refusals(write, content, options, message):
    with pytest.raises(PosetraError, match=message):
        read_rankings(write("a.csv", content), **options)
