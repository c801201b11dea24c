"""Every query gets its answer and keeps its number, as does a row that is joined by position."""

import numpy as np
import pandas as pd
import pytest

import posetra
from posetra import LabelRanker

X = pd.DataFrame({"u": np.linspace(0, 1, 30), "v": np.arange(30) % 3})
Y = pd.DataFrame({"a": 1 + (X.u > 0.5), "b": 2 - (X.u > 0.5)})
QUERIES = pd.DataFrame({"u": [None, 0.1, None, 0.9], "v": [None, 1, None, 1]})


@pytest.fixture(scope="module")
def ranker():
    return LabelRanker("rpc", beta=1).fit(X, Y)


def answers(result):
    return {row["query"]: row["prediction"] for row in result["orders"].to_pylist()}


@pytest.mark.parametrize("kind", ["csv", "excel", "parquet"])
def test_a_query_without_features_is_answered_in_its_place(ranker, kind):
    name = "q." + kind.replace("excel", "xlsx")
    getattr(QUERIES, f"to_{kind}")(name, index=False)
    found = answers(ranker.predict_partial(name))
    assert list(found) == [0, 1, 2, 3] and (found[1], found[3]) == ("a > b", "b > a")
    assert (ranker.predict(name) == ranker.predict(QUERIES)).all()


def test_an_empty_line_is_a_query_if_there_is_one_feature(write):
    ranker = LabelRanker("rpc", beta=1).fit(X[["u"]], Y)
    found = answers(ranker.predict_partial(write("q.csv", "u\n0.1\n\n0.9\n\n")))
    assert list(found) == [0, 1, 2] and found[2] == "b > a"


def test_rows_without_an_id_or_a_feature_are_padding(ranker, write):
    name = write("q.csv", "plot,u,v\np,0.1,1\n,,\nq,,\n,0.9,1\n,,\n")
    assert list(answers(ranker.predict_partial(name, id="plot"))) == ["p", "q", "row 3"]


def test_empty_training_rows_keep_x_and_y_in_step():
    gappy_x, gappy_y = X.drop(3).reindex(X.index), Y.drop(25).reindex(Y.index)
    gappy_x.to_csv("x.csv", index=False)
    gappy_y.to_csv("y.csv", index=False)
    from_files, from_frames = (
        LabelRanker("rpc", beta=1).fit(*data).predict_partial(X)["pairs"]["wins"].to_numpy()
        for data in (("x.csv", "y.csv"), (gappy_x, gappy_y))
    )
    assert from_files == pytest.approx(from_frames)


def test_an_empty_training_row_does_not_renumber_the_others(rows, write):
    lines = [f"{x},{'a>b' if x < 6 else 'b>a'}" if x != 2 else "," for x in range(12)]
    train = write("t.csv", "\n".join(["x,order", *lines]))
    queries = write("q.csv", "x\n9\n")
    explain = "rank", "explain", train, queries, "--ranking", "order", "--k", 1, "--table", "rows"
    assert [row["training_row"] for row in rows(*explain)] == [9]
    data = posetra.read_rankings(train, ranking="order")
    posetra.Store("s").save("data", data)
    found = LabelRanker(k=1).fit(data).predict_partial(posetra.Store("s").load("data"))
    assert list(answers(found)) == [0, 1, *range(3, 12)]


def test_a_file_without_a_header_may_start_with_an_empty_query(ranker, write):
    assert answers(ranker.predict_partial(write("q.csv", ",\n0.1,1\n0.9,1\n")))[2] == "b > a"
