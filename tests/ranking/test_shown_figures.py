"""evaluate and compare show a reader no figure that could mislead."""

import re

import numpy as np
import pandas as pd
import pytest
from measured import trials

from helpers import tries


@pytest.fixture(autouse=True)
def _trials(_own_folder):
    X, scores = trials(90)
    pd.DataFrame(np.hstack([X, scores]), columns=[*"xyzabcd"]).to_csv("t.csv", index=False)


READ = "t.csv", "--scores", "a,b,c,d"
EVALUATE = "rank", "evaluate", *READ, "--method", "rpc", "--folds", 3


def percents(run):
    """The percentages of the table's last row, with any brackets."""
    row = [line for line in run.stdout.splitlines() if re.search(r"\d\.\d{3}", line)][-1]
    return re.findall(r"\(?[\d.]+%\)?", row)


def test_correctness_is_kept_and_not_shown(cli, rows):
    compare = "rank", "compare", *READ, "--method", "rpc", "--method", "lrt", "--folds", 3
    for command in EVALUATE, compare:
        assert "correctness" not in cli(*command).stdout and rows(*command)[0]["correctness"] > 0


def test_an_error_rate_is_shown_only_beside_a_like_share_of_stated_pairs(cli):
    def bracketed(beta):
        return [cell.startswith("(") for cell in percents(cli(*EVALUATE, "--beta", beta))]

    assert bracketed(1) == [False, True, False, True]
    assert bracketed(0.01) == [False, True, False]
    assert percents(cli(*EVALUATE, "--beta", 0)) == ["0.0%", "(0.0%)"]


def test_a_fixed_list_of_every_label_has_no_hit_rate_to_show(cli):
    assert len(percents(cli(*EVALUATE, "--cover", 0.95))) == 1
    assert len(percents(cli(*EVALUATE, "--pick", 2))) == 2
    fit = cli("rank", "fit", *READ, "--method", "rpc", "--cover", 0.95).stdout
    assert "needs every label" in " ".join(fit.split()) and "100%" not in fit


@pytest.mark.parametrize(
    "command",
    [
        "fit --method rpc --beta 0.5 --max-error 0.1",
        "fit --method rpc --pick 1 --cover 0.9",
        "fit --k 3 --radius 1",
        "fit --method rpc --radius 1",
        "fit --method rpc --k 3",
        "explain --method rpc --rule pairwise",
        "evaluate --method rpc --test t.csv --folds 3",
        "compare --method rpc --method lrt --folds 2 --radius 1",
        "compare --method auto --folds 2",
    ],
)
def test_the_first_remedy_of_a_refusal_runs(cli, command):
    name, *flags = command.split()
    cli(*tries(cli("rank", name, *READ, *flags, code=2))[0])
