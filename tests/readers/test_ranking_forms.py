"""Rankings as people really save them: each is read right, or its message's advice works."""

import json

import numpy as np
import pandas as pd
import pytest

import posetra
from helpers import preferences_of
from posetra import PosetraError, read_rankings

FRUIT = {"fig>kiwi", "fig>lime", "kiwi>lime"}
QUALTRICS = (
    "StartDate,ResponseId,Q1_1,Q1_2,Q1_3\n"
    "Start Date,Response ID,Rank these - fig,Rank these - kiwi,Rank these - lime\n"
    + ",".join(f'"{{""ImportId"":""{name}""}}"' for name in ("startDate", "_id", "1", "2", "3"))
    + "\n2024-03-01 10:10:00,R_0,1,2,3\n"
)


def codes(rankings):
    return [notice.code for notice in rankings.origin.notices]


def ties_of(rankings):
    names = rankings.labels
    return {
        (int(row), *sorted([names[a], names[b]]))
        for games in rankings.games()
        for row, a, b, outcome in zip(*games[:4], strict=True)
        if not outcome
    }


# The file, the flags that fall short, the exit code, the advice, and the flags that follow it.
ADVICE = {
    "zero for unranked": (
        "fig,kiwi,lime\n1,2,0\n",
        "--ranks * --unranked last",
        0,
        "--na-values 0",
        "--ranks * --unranked last --na-values 0",
    ),
    "fractions": ("fig,kiwi,lime\n.9,.8,.7\n", "--ranks *", 2, "--scores", "--scores *"),
    "points": ("fig,kiwi,lime\n90,80,70\n", "--ranks *", 0, "--scores", "--scores *"),
    "times": (
        "fig,kiwi,lime\n1.2,3.4,5.6\n",
        "--ranks *",
        2,
        "--lower-is-better",
        "--scores * --lower-is-better",
    ),
    "places as scores": (
        "race,runner,n\n0,fig,1\n0,kiwi,2\n0,lime,3\n",
        "--id race --label runner --score n",
        0,
        "--lower-is-better",
        "--id race --label runner --score n --lower-is-better",
    ),
    "named as a time": (
        "race,runner,run_time\n0,fig,9.5\n0,kiwi,12\n0,lime,30\n",
        "--id race --label runner --score run_time",
        0,
        "--lower-is-better",
        "--id race --label runner --score run_time --lower-is-better",
    ),
    "commas": (
        'n,r\n1,"fig, kiwi, lime"\n',
        "--ranking r --unranked last",
        2,
        "--separator ','",
        "--ranking r --separator ,",
    ),
    "semicolons": (
        "n,r\n1,fig;kiwi;lime;\n2,fig;kiwi;lime;\n",
        "--ranking r",
        2,
        "--separator ';'",
        "--ranking r --separator ;",
    ),
    "undervotes": (
        "r1,r2,r3,r4\nfig,undervote,kiwi,lime\nfig,kiwi,lime,overvote\n",
        "--ranking r*",
        0,
        "--na-values overvote,undervote",
        "--ranking r* --na-values overvote,undervote",
    ),
    "no flags for games": (
        "a,b,c,top,end\nlime,fig,kiwi,B,A\nkiwi,lime,fig,C,B\n",
        "",
        2,
        "--sides A,B,C --best COLUMN --worst COLUMN",
        "--sides a,b,c --best top --worst end",
    ),
}


@pytest.mark.parametrize("case", ADVICE)
def test_following_the_advice_gives_the_fruit(cli, rows, write, case):
    content, flags, code, advice, mended = ADVICE[case]
    command = "rank", "consensus", write("a.csv", content), "--beta", 1
    assert advice in " ".join(cli(*command, *flags.split(), code=code).stderr.split())
    assert rows(*command, *mended.split())[0]["prediction"] == "fig > kiwi > lime"
    notes = cli(*command, *mended.split()).stderr.split("Note: ")[1:]
    assert all("as empty, by --na-values" in " ".join(note.split()) for note in notes)


@pytest.mark.parametrize(
    ("content", "ranks"),
    [
        (QUALTRICS, "Q1_*"),
        ("At,Rank these [fig],Rank these [kiwi],Rank these [lime]\nnoon,1st,2nd,3rd\n", "Rank*"),
    ],
)
def test_survey_exports(write, content, ranks):
    assert preferences_of(read_rankings(write("a.csv", content), ranks=ranks)) == [FRUIT]


def test_scores_as_y_are_refused_and_the_advice_works():
    table = {"x": [1.0, 2.0], "fig": [0.9, 0.8], "kiwi": [0.6, 0.7], "lime": [0.1, 0.2]}
    frame = pd.DataFrame(table)
    with pytest.raises(PosetraError, match=r"cannot be a position.*scores="):
        posetra.LabelRanker("lpc").fit(frame[["x"]], frame.drop(columns="x"))
    ranker = posetra.LabelRanker("lpc").fit(read_rankings(frame, scores="fig,kiwi,lime"))
    assert ranker.predict(frame[["x"]]).tolist() == [[1, 2, 3]] * 2


def test_numbered_choices_could_be_either(cli, write):
    write("a.csv", "choice1,choice2,choice3\n2,3,1\n2,3,1\n")
    said = cli("rank", "consensus", "a.csv", code=2).stderr
    assert "--ranks" in said and "--ranking" in said
    assert preferences_of(read_rankings("a.csv", ranking="choice*"))[0] == {"2>3", "2>1", "3>1"}
    assert "choice3>choice1" in preferences_of(read_rankings("a.csv", ranks="choice*"))[0]


def test_a_repeated_choice_keeps_its_first_place():
    found = read_rankings({"r": [["fig", "kiwi", "fig", "lime"]]}, ranking="r")
    assert preferences_of(found) == [FRUIT] and codes(found) == ["repeated_choice"]


@pytest.mark.parametrize("cell", ["['fig', 'kiwi', 'lime']", 'c("fig", "kiwi", "lime")'])
def test_lists_as_python_and_r_print_them(cell):
    assert preferences_of(read_rankings({"r": [cell]}, ranking="r")) == [FRUIT]


def test_a_glob_takes_numbered_choices_in_their_order():
    table = {"rank1": ["fig"], "rank10": ["lime"], "rank2": ["kiwi"]}
    assert preferences_of(read_rankings(table, ranking="rank*")) == [FRUIT]


@pytest.mark.parametrize(("last", "noted"), [([6, 15], True), ([2, 5], True), ([2, 6], False)])
def test_a_row_of_totals_is_noted(last, noted):
    table = {"a": [1, 2, 3, last[0]], "b": [4, 7, 4, last[1]]}
    assert ("total_row" in codes(read_rankings(table, scores="a,b"))) == noted


def test_single_labels_with_commas():
    table = {"r": ["Ito, K", "Roy, A"]}
    with pytest.raises(PosetraError, match="'>'"):
        read_rankings(table, ranking="r", unranked="last")
    found = read_rankings(table, ranking="r", unranked="last", separator=">")
    assert preferences_of(found) == [{"Ito, K>Roy, A"}, {"Roy, A>Ito, K"}]


def test_two_letters_are_a_label_unless_they_complete_the_rows():
    blood = read_rankings({"r": ["A>B", "AB>O"]})
    assert blood.labels == ("A", "AB", "B", "O") and codes(blood) == ["letters_as_label"]
    assert ties_of(read_rankings({"r": ["A>B", "A=B>O"]})) == {(1, "A", "B")}
    table = {"r": ["A>B>O", "AB>O"]}
    tied = read_rankings(table)
    assert ties_of(tied) == {(1, "A", "B")} and "separator='>'" in tied.origin.notices[0]
    assert "AB" in read_rankings(table, separator=">").labels


def test_outcomes_of_games(write):
    outcomes = ["left", "ant", "RIGHT", "tie (both bad)", "Draw", "tiger", "void", "", "bee"]
    games = [{"left": "ant", "right": "bee", "won": outcome} for outcome in outcomes]
    games.append({"left": "tiger", "right": "ant", "won": "tiger"})
    found = read_rankings(write("a.json", json.dumps(games)), sides="left,right", outcome="won")
    ant, bee = {"ant>bee"}, {"bee>ant"}
    assert preferences_of(found) == [ant, ant, bee, set(), set(), bee, {"tiger>ant"}]
    assert ties_of(found) == {(3, "ant", "bee"), (4, "ant", "bee")}
    (notice,) = found.origin.notices
    assert "Dropped 3 rows" in notice and "'tiger' in data row 6" in notice


def test_mostly_unclear_outcomes_are_refused():
    games = {"a": ["ant"] * 2, "b": ["bee"] * 2, "x": [1, 0], "y": [0, 1]}
    with pytest.raises(PosetraError, match=r"2 rows .* neither a side nor a tie.*scores"):
        read_rankings(games, sides="a,b", outcome="x")
    found = read_rankings(games, sides="a,b", scores="x,y")
    assert preferences_of(found) == [{"ant>bee"}, {"bee>ant"}]


@pytest.mark.parametrize(("best", "worst"), [("B", "A"), (2, 1), ("fig", "lime"), ("q", "p")])
def test_best_and_worst_by_any_name(best, worst):
    trial = {"p": ["lime"], "q": ["fig"], "r": ["kiwi"], "best": [best], "worst": [worst]}
    assert preferences_of(read_rankings(trial, sides="p,q,r", best="best", worst="worst")) == [
        FRUIT
    ]


def test_the_middle_of_a_trial_is_not_tied():
    trials = {side: [side] * 3 for side in "wxyz"} | {"hi": list("AAA"), "lo": ["D", None, "A"]}
    found = read_rankings(trials, sides="w,x,y,z", best="hi", worst="lo")
    best = {"w>x", "w>y", "w>z"}
    assert preferences_of(found) == [best | {"x>z", "y>z"}, best]
    assert not ties_of(found) and codes(found) == ["unclear_outcomes"]


def test_labels_that_look_like_sides():
    trials = {"p": ["C", "B"], "q": ["A", "D"], "hi": ["A", "A"]}
    assert preferences_of(read_rankings(trials, sides="p,q", best="hi")) == [{"C>A"}, {"B>D"}]
    trials["hi"] = ["A", "D"]
    assert preferences_of(read_rankings(trials, sides="p,q", best="hi")) == [{"A>C"}, {"D>B"}]


def test_rematches_are_noted_and_can_be_counted():
    games = {"judge": [0, 0, 0, 1], "winner": list("aaab"), "loser": list("bbba")}
    merged = read_rankings(games, id="judge")
    assert "Merged 2 repeats" in merged.origin.notices[0] and "`groups`" in merged.origin.notices[0]
    board = posetra.leaderboard(games, groups="judge")
    assert board["leaderboard"]["wins"].to_pylist() == [3, 1]


def test_a_label_against_itself_names_its_row():
    with pytest.raises(PosetraError, match="Data row 2 sets 'ant' against itself"):
        read_rankings({"winner": ["ant", "ant"], "loser": ["bee", "ant"]})


def test_an_empty_training_column_is_named(cli, write):
    write("a.csv", "region,age,fig,kiwi\n" + "".join(f",{age},1,2\n" for age in range(20)))
    write("q.csv", "region,age\nnorth,3\n")
    run = cli("rank", "predict", "a.csv", "q.csv", "--ranks", "fig,kiwi", "--method", "lpc")
    assert "'region' out of the features: it is empty" in " ".join(run.stderr.split())


def test_an_array_goes_by_position_whatever_the_frames_names():
    X = np.random.default_rng(0).random((60, 3))
    frame, Y = pd.DataFrame(X, columns=[3, 1, 2]), X.argsort().argsort() + 1
    ranker = posetra.LabelRanker("lpc").fit(frame, Y)
    assert (ranker.predict(X) == ranker.predict(frame)).all()
    assert (ranker.predict(frame[[1, 2, 3]]) == ranker.predict(frame)).all()


def test_groups_leave_the_features_with_a_note():
    table = {"farm": ["u", "v"], "x": [1, 2], "r": ["a>b", "b>a"]}
    assert codes(read_rankings(table, groups="farm")) == ["groups_not_features"]
    both = read_rankings(table, groups="farm", features="farm,x")
    assert both.features.column_names == ["farm", "x"] and not codes(both)


RUNS = "task,solver,mode,time,status\n" + "".join(
    f"{task},{run}\n"
    for task in "pqr"
    for run in ("a,fast,3,ok", "a,safe,10,timeout", "b,fast,1,crash")
)
RUN_FLAGS = {"id": "task", "label": "solver,mode", "score": "time", "lower_is_better": True}


def test_runs_with_features_and_folds_in_other_files(write):
    files = (
        write("f.csv", "size,TASK\n7,q\n5,p\n9,z\n"),
        write("cv.csv", "task,fold\np,1\nq,2\nr,1\n"),
    )
    found = read_rankings(
        write("runs.csv", RUNS),
        cutoff=10,
        status="status",
        feature_file=files,
        groups="fold",
        **RUN_FLAGS,
    )
    assert found.labels == ("a|fast", "a|safe", "b|fast")
    assert found.scores.tolist() == [[3, 100, 100]] * 3 and found.lower_is_better
    assert found.features.to_pydict() == {"size": [5, 7, None]}
    assert found.groups.to_pylist() == ["1", "2", "1"]
    assert "unmatched_ids" in codes(found) and set(files) < set(found.origin.inputs)


def test_a_status_column_is_pointed_out(write):
    found = read_rankings(write("runs.csv", RUNS), **RUN_FLAGS)
    assert any("`status`" in notice and "`cutoff`" in notice for notice in found.origin.notices)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"feature_file": {"task": ["x"], "n": [1]}}, "none of the rankings' ids"),
        ({"feature_file": {"task": ["p", "p"], "n": [1, 2]}, "features": "n"}, "changes within"),
        ({"feature_file": {"n": [1]}}, "no column 'task'"),
        ({"feature_file": {"n": [1]}, "id": None}, "needs .id"),
        ({"status": "status"}, "needs .cutoff"),
        ({"status": "mode", "cutoff": 5}, "no 'ok'"),
        ({"cutoff": 5, "lower_is_better": False}, "limits a time"),
        ({"separator": ","}, "between the labels"),
        ({"outcome": "status"}, "not one whole way"),
    ],
)
def test_refusals_of_runs(write, options, message):
    with pytest.raises(PosetraError, match=message):
        read_rankings(write("runs.csv", RUNS), **(RUN_FLAGS | options))


@pytest.mark.parametrize(
    ("name", "options", "shape"),
    [
        ("llmfao", {"sides": "left,right", "outcome": "winner"}, (8_931, 59)),
        ("football", {"sides": "*_team", "scores": "*_score"}, (49_520, 337)),
        ("beans", {"sides": "variety_*", "best": "best", "worst": "worst"}, (842, 10)),
    ],
)
def test_the_public_games(data, name, options, shape):
    found = read_rankings(data / "battles" / f"{name}.csv", **options)
    assert (len(found), len(found.labels)) == shape


def test_the_public_solver_runs(data):
    folders = sorted((data / "selection").iterdir())
    assert len(folders) == 6
    for folder in folders:
        found = read_rankings(
            folder / "algorithm_runs.arff",
            id="instance_id",
            label="algorithm",
            score="runtime",
            lower_is_better=True,
            feature_file=[folder / "feature_values.arff", folder / "cv.arff"],
            groups="fold",
        )
        assert len(set(found.groups.to_pylist())) == 10 and found.features.num_columns > 30
        assert not np.isnan(found.scores).any() and "unmatched_ids" not in codes(found)
