import numpy as np
import pytest

import literal
import posetra
from helpers import assert_same
from posetra._datasets.generators import utility_rankings
from posetra.ranking import neighbour_counter
from posetra.ranking.neighbourhoods import Rows
from posetra.runtime import using
from posetra.tables.rankings import outcomes_of


def messy(seed, rows=40):
    """Features on a grid, one of them constant, and rankings with ties and gaps."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.integers(0, 5, (rows, 2)) * [1, 10], np.ones(rows)])
    Y = np.round(X[:, :1] * [1, -1, 0.3, 0] / 2 + rng.normal(size=(rows, 4)))
    return X, np.where(rng.random(Y.shape) < 0.2, np.nan, Y)


@pytest.mark.parametrize("counts", ["sql", "tiles"])
@pytest.mark.parametrize(("seed", "beta"), [(0, 1), (1, 0.8), (2, 0.4)])
def test_lpc_matches_the_paper(seed, beta, counts):
    X, Y = messy(seed)
    queries = np.vstack([X[:6] + 0.3, [[99, 0, 5]]])
    result = (
        posetra.LabelRanker(radius=0.7, beta=beta, counts=counts).fit(X, Y).predict_partial(queries)
    )
    assert result.summary["counts"] == counts
    for query, point in enumerate(queries):
        neighbours, scores, stated = literal.lpc(X.tolist(), Y.tolist(), point.tolist(), 0.7, beta)
        assert result["orders"]["neighbours"][query].as_py() == neighbours
        found = result.sql(f"SELECT lower, upper FROM scores WHERE query = {query}")
        assert np.array(found) == pytest.approx(np.array(scores), abs=1e-8)
        found = result["comparisons"].to_pylist()
        assert {
            (int(r["better"]) - 1, int(r["worse"]) - 1) for r in found if r["query"] == query
        } == stated


@pytest.mark.parametrize("counts", ["sql", "tiles"])
def test_reference_vowel_split(data, expected, counts):
    case = expected("lpc")["vowel_split"]
    table = np.loadtxt(data / case["file"], delimiter=",", skiprows=1)
    asked = np.arange(len(table)) % 10 == 0
    ranker = posetra.LabelRanker("lpc", radius=case["radius"], beta=case["beta"], counts=counts)
    result = ranker.fit(table[~asked, :10], table[~asked, 10:]).predict_partial(table[asked, :10])
    assert result["orders"]["neighbours"].to_pylist() == case["neighbours"]
    stated = result["comparisons"].to_pylist()
    truth = table[asked, 9:]
    right = sum(
        truth[r["query"], int(r["better"])] < truth[r["query"], int(r["worse"])] for r in stated
    )
    assert (len(stated), right) == (case["comparisons_stated"], case["comparisons_right"])
    for end in ("lower", "upper"):
        assert result["scores"][end].to_pylist()[:11] == pytest.approx(case[f"first_query_{end}"])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize(("threads", "tile", "most"), [(1, 1024, 2), (3, 16, 5), (2, 37, 10**7)])
def test_tiles_give_the_integers_of_sql_on_the_boundary(monkeypatch, metric, threads, tile, most):
    monkeypatch.setattr(neighbour_counter, "_ROWS", tile)
    monkeypatch.setattr(neighbour_counter, "_QUERIES", tile // 2)
    rng = np.random.default_rng(tile)
    points = rng.integers(0, 11, (300, 3)) / 10
    outcomes = outcomes_of(rng.integers(0, 3, (300, 4)).astype(float))
    rows = Rows(4, points, outcomes, rng.integers(1, most, 300), metric)
    queries = np.vstack([points[:40], points[:20] + 3e-8, [[1e9, 0, 0]]])
    reach = rng.choice([0, 0.3, 0.5, 1e6], len(queries))
    with using(threads):
        tuned, defined = rows.count(queries, reach, "tiles"), rows.count(queries, reach, "sql")
    for name in ("wins", "total", "neighbours"):
        assert np.array_equal(getattr(tuned, name), getattr(defined, name))


def test_k_nearest_takes_in_ties():
    ranker = posetra.LabelRanker(k=2, beta=1).fit([[0], [1], [3], [4], [9]], [[1, 2]] * 5)
    assert ranker.predict_partial([[0.2], [2], [1.9]])["orders"]["neighbours"].to_pylist() == [
        2,
        2,
        2,
    ]
    assert (
        ranker.set_params(k=1)
        .fit([[0], [2], [9]], [[1, 2]] * 3)
        .predict_partial([[1]])["pairs"]["total"][0]
        .as_py()
        == 2
    )


def test_a_complete_ranking_borrows_and_breaks_ties_by_name():
    Y = {"z": [1, 3, np.nan], "b": [2, 2, np.nan], "a": [3, 1, 1], "c": [np.nan, np.nan, 2]}
    ranker = posetra.LabelRanker(radius=0.01).fit([[0], [10], [5]], Y)
    assert ranker.labels_ == ("z", "b", "a", "c")
    assert ranker.predict([[-50]]).tolist() == [[1, 2, 3, 4]]
    tied = posetra.LabelRanker(radius=9).fit([[0], [1]], {"b": [1, 2], "a": [2, 1]})
    assert tied.predict([[0]]).tolist() == [[2, 1]]


def test_the_default_radius_is_the_best_by_leave_one_out():
    X, _ = utility_rankings(200, 1, 2)
    local = np.where(np.sin(25 * X) > 0, [1, 2], [2, 1])
    noisy = np.where(np.random.default_rng(0).random((5, 200, 1)) < 0.75, [1, 2], [2, 1])
    radii = [posetra.LabelRanker("lpc").fit(X, Y).summary_["radius"] for Y in (local, *noisy)]
    assert radii[0] <= 0.2 and np.median(radii[1:]) >= 1


def test_a_weight_is_a_repeated_row():
    rows = [
        {"x": i, "ranking": ["a>b>c", "b>c>a", "c>a"][i % 3], "n": 1 + i % 4} for i in range(12)
    ]
    weighted = posetra.read_rankings(rows, weight="n")
    repeated = posetra.read_rankings([r for r in rows for _ in range(r["n"])], features="x")
    assert_same(
        *(
            posetra.LabelRanker(radius=0.8).fit(d).predict_partial([[2], [7]])
            for d in (weighted, repeated)
        )
    )


def test_consensus_of_the_papers_example(rows):
    scores = rows("rank", "consensus", "example:three-labels", "--beta", 1, "--table", "scores")
    assert [row["lower"] for row in scores] == pytest.approx([1.2, 0.7, 1.1])
    assert rows("rank", "consensus", "example:three-labels")[0]["prediction"] == "(abstains)"
    assert (
        rows("rank", "consensus", "example:three-labels", "--complete")[0]["prediction"]
        == "1 > 3 > 2"
    )


def jaccard(one, other):
    return 1 - (one * other).sum() / either if (either := (one + other > 0).sum()) else 0.0


def angle(one, other):
    if not (one.any() and other.any()):
        return float(one.any() or other.any())
    return 1 - one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def fingerprints(rows=60):
    """Bits with a row of zeros and one that is almost always set, and rankings that follow them."""
    rng = np.random.default_rng(0)
    X = (rng.random((rows, 12)) < [1, *[0.3] * 11]) * 1.0
    X[0] = 0
    return X, (X @ rng.normal(size=(12, 3))).argsort(1, kind="stable") + 1


@pytest.mark.parametrize(("name", "function"), [("tanimoto", jaccard), ("cosine", angle)])
@pytest.mark.parametrize("options", [{}, {"k": 4}, {"method": "mallows", "k": 6}])
def test_a_named_metric_is_its_function_in_sql_too(name, function, options):
    X, Y = fingerprints()
    own, *named = (
        posetra.LabelRanker(metric=metric, counts=counts, **options)
        .fit(X, Y)
        .predict_partial(X[:9])
        for metric, counts in ((function, "auto"), (name, "sql"), (name, "tiles"))
    )
    for result, counts in zip(named, ("sql", "tiles"), strict=True):
        assert_same(result, own)
        assert result.summary["counts"] == counts


def test_tanimoto_neighbours_are_those_of_the_raw_bits():
    X, Y = (part[1:] for part in fingerprints())
    away = np.array([[jaccard(one, other) for other in X] for one in X])
    reach = 0.7 * away.sum() / len(X) / (len(X) - 1)
    result = posetra.LabelRanker(metric="tanimoto", radius=0.7).fit(X, Y).predict_partial(X)
    assert result["orders"]["neighbours"].to_pylist() == (away <= reach).sum(1).tolist()


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda a, b: 1 - jaccard(a, b), "from itself"), (lambda a, b: np.nan, "0 or more")],
)
def test_a_function_that_is_no_distance_is_refused(function, message):
    with pytest.raises(posetra.PosetraError, match=message):
        posetra.LabelRanker(metric=function).fit(*fingerprints())


def test_the_summary_says_what_ran_in_sql(caplog):
    X, Y = utility_rankings(40, 2, 3)
    with caplog.at_level("DEBUG", "posetra.sql"):
        tuned = posetra.LabelRanker("lpc", counts="sql").fit(X, Y)
        assert "neighbourhood_counts" not in caplog.text
        summary = tuned.predict_partial([[0.5, 0.5], [99, 99]], complete=True).summary
        assert caplog.text.count("neighbourhood_counts") == 2
    assert (summary["counts"], summary["held_out_counts"]) == ("sql", "tiles")
    given = posetra.LabelRanker(radius=0.5, beta=0.5, counts="sql")
    assert "held_out_counts" not in given.fit(X, Y).summary_
    assert given.fit(None, Y).predict_partial({"x": [0]}).summary["counts"] is None
