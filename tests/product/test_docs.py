"""The manual's examples run, on small files with the names and columns that they mention."""

import json
import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest

import posetra
from helpers import ROOT
from posetra import limits
from posetra.cli.application import COMMANDS

PAGES = [
    *(ROOT / f"{name}.md" for name in ("README", "CONTRIBUTING", "CHANGELOG")),
    *sorted((ROOT / "docs").glob("*.md")),
]


def table(name, head, rows):
    Path(name).write_text(
        "".join(",".join(map(str, row)) + "\n" for row in [*filter(None, [head]), *rows])
    )


@pytest.fixture
def samples():
    rng, names = np.random.default_rng(0), np.array(["tea", "jam", "rye", "egg", "oil"])
    onehot = rng.random((400, 5)) < 0.4
    onehot[:200, 1], onehot[:250, 2] = onehot[:200, 0], ~onehot[:250, 0]
    baskets = [names[row].tolist() for row in onehot]
    lines = [(i, item, ["north", "south"][i % 2]) for i, b in enumerate(baskets) for item in b]
    table("orders.csv", ["order", "product", "shop"], lines)
    table("lines.csv", [], [line[:2] for line in lines])
    table("baskets.dat", [], [[" ".join(basket)] for basket in baskets])
    table("numbered.csv", [], [[f"T{i}", *basket] for i, basket in enumerate(baskets)])
    table("classes.txt", [], onehot[:, :1] * 1)
    table("lists.jsonl", [], [[json.dumps({"items": basket})] for basket in baskets])
    table("joined.csv", ["n", "items"], enumerate(map("+".join, baskets)))
    table("onehot.csv", ["customer", *names], [[i, *row * 1] for i, row in enumerate(onehot)])
    table(
        "table.csv",
        ["colour", "size"],
        np.where(onehot[:, :2], ["red", "large"], ["blue", "small"]),
    )
    table("states.csv", ["state", "n"], [("new", 9), ("paid", 5), ("sent", 4)])
    table("edges.csv", ["below", "above"], [("new", "paid"), ("paid", "sent")])

    X = rng.random((60, 2)).round(2)
    yields = (X @ [[3, -3, 0, 1], [0, 1, 2, -2]] + rng.normal(0, 0.2, (60, 4))).round(2)
    orders = [np.array(list("abcd"))[np.argsort(-row)] for row in yields]
    trials = [(f"p{i}", *X[i], "abcd"[j], value) for (i, j), value in np.ndenumerate(yields)]
    table("trials.csv", ["plot", "rain", "sun", "variety", "yield"], trials)
    table("new.csv", ["plot", "rain", "sun"], [("hill", 0.2, 0.8), ("marsh", 0.9, 0.3)])
    survey = [(x, ">".join(order)) for x, order in zip(X[:, 0], orders, strict=True)]
    table("survey.csv", ["age", "ranking"], survey)
    table("positions.csv", ["L1", "L2", "L3", "L4"], (-yields).argsort().argsort() + 1)
    table(
        "pairs.csv",
        ["judge", "winner", "loser"],
        [(i, *order[:2]) for i, order in enumerate(orders)],
    )
    table("choices.csv", ["first", "second"], [order[:2] for order in orders])
    table("weka.xarff", ["@attribute x numeric\n@attribute L RANKING {a,b,c,d}\n@data"], survey)
    table(
        "ballots.toi",
        ["# ALTERNATIVE NAME 1: Al\n# ALTERNATIVE NAME 2: Bo"],
        [["9: 1,2"], ["2: 2"]],
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, samples, cli, monkeypatch):
    text, scope = page.read_text(), {}
    if (own_samples := ROOT / "tests" / "manual" / f"{page.stem}.py").exists():
        runpy.run_path(str(own_samples))["prepare"]()
    for language, code in re.findall(r"(?s)```(\w+)\n(.*?)```", text):
        if language == "python":
            exec(code, scope)
        elif language == "sql":
            assert json.loads(cli("sql", code, "--format", "json").stdout), code
        lines = code.replace("\\\n", " ").splitlines() if language == "sh" else ()
        for words in map(shlex.split, lines):
            if words[:1] == ["export"]:
                monkeypatch.setenv(*words[1].split("="))
            elif words[:1] == ["posetra"]:
                cli(*words[1:])
    for command in re.findall(r"\| `posetra (.*?)` \|", text):
        assert "Read " in cli(*shlex.split(command)).stderr
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor else [""]
        assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_readmes_output_is_real(cli):
    runpy.run_path(str(ROOT / "tests" / "manual" / "README.py"))["prepare"]()
    command, *shown = re.search(r"(?s)```console\n(.*?)```", PAGES[0].read_text())[1].splitlines()
    printed = [line.split() for line in cli(*shlex.split(command)[2:]).stdout.splitlines()]
    assert all(line.split() in printed for line in shown)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_an_example_and_is_in_the_manual(cli, command):
    assert f"Example: posetra {command}" in " ".join(cli(*command.split(), "--help").stdout.split())
    assert any(f"posetra {command}" in page.read_text() for page in PAGES)


def test_the_manual_has_every_public_name_and_limit():
    python, inputs = ((ROOT / "docs" / name).read_text() for name in ("python.md", "limits.md"))
    assert all(getattr(posetra, name).__doc__ and f"{name}`" in python for name in posetra.__all__)
    stated = [
        value for name, value in vars(limits).items() if name.isupper() and name != "LINE_BYTES"
    ]
    assert (
        all(f"| {value:,}" in inputs for value in stated)
        and f"{limits.LINE_BYTES >> 20} MiB" in inputs
    )
