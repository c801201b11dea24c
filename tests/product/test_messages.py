"""Options are declared once, and a message shows them as flags or as keywords."""

import ast
import inspect
import pickle
import re
import shlex

import pytest

import posetra
from helpers import HOSTILE, ROOT, tries
from posetra.errors import InputError
from posetra.options.interactions import InteractionsOptions
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice


@pytest.mark.parametrize(
    ("option", "in_terminal", "in_python"),
    [
        (flag("min_count"), "--min-count", "`min_count`"),
        (flag("max_size", 3), "--max-size 3", "max_size=3"),
        (flag("header", False), "--no-header", "header=False"),
        (flag("replace", True), "--replace", "replace=True"),
        (flag("id", ("day", "till no")), "--id 'day,till no'", "id=['day', 'till no']"),
    ],
)
def test_an_option_has_two_spellings(option, in_terminal, in_python):
    text = f"It's '--top', so give {option}."
    for message in InputError(text), Notice("code", text):
        for copy in message, pickle.loads(pickle.dumps(message)):
            assert copy.message == f"It's '--top', so give {in_terminal}."
            assert str(copy) == f"It's '--top', so give {in_python}."


def test_one_error_names_a_keyword_in_python_and_a_flag_in_the_terminal(cli):
    with pytest.raises(posetra.PosetraError, match="`min_count` is 0"):
        posetra.decompose("example:titanic", min_count=0)
    refusal = cli("decompose", "example:titanic", "--min-count", 0, code=2)
    assert "--min-count is 0" in refusal.stderr


def test_python_shows_remedies_as_keywords():
    error = InputError("No.", Remedy(id=("order",), item="tea"), Remedy("variables", by=None))
    assert str(error.after("Here: ")).splitlines() == [
        "Here: No.",
        "Try: id='order', item='tea'",
        "Try: posetra.variables, without `by`",
    ]


def test_a_refusal_ends_in_the_users_own_command_mended(cli):
    given = ["explain", "example:titanic", "sex=male", "class=crew", "-q", "--min-count", "9"]
    first, second = tries(cli(*given, "--min-support=0.1", code=2))
    assert first == [*given[:4], "--quiet", "--min-count", "9"]
    assert second == [*given[:4], "--quiet", "--min-support", "0.1"]
    assert "class=crew" in cli(*first).stdout


@pytest.mark.parametrize("item", [*HOSTILE, "long " * 60])
def test_a_try_line_keeps_users_text_whole(cli, item):
    given = ["interactions", "example:titanic", "--containing", item, "--containing", "x"]
    refusal = cli(*given, "--max-size", 11, code=2)
    assert refusal.stderr.endswith(f"Try: posetra {shlex.join(given)} --max-size 10\n")


def test_the_parameters_of_a_run_are_its_declared_options():
    run = posetra.interactions("example:titanic", containing="sex=male", by=["class"])
    assert run.parameters == InteractionsOptions().parameters() | {
        "containing": ["sex=male"],
        "by": "class",
    }
    assert set(run.parameters) <= set(inspect.signature(posetra.interactions).parameters)


def test_a_columns_name_may_hold_a_comma():
    table = {"tea": [1, 0, 1, 0], "jam": [1, 0, 0, 1], "town, county": list("aabb")}
    assert posetra.interactions(table, by="town, county").summary["by"] == "town, county"


def test_no_message_spells_a_flag_by_hand():
    for path in (ROOT / "engine").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text())):
            name = getattr(getattr(call, "func", None), "id", "")
            if name.endswith("Error") or name == "Notice":
                assert not re.search(r"(?<![\w-])--[a-z]", ast.unparse(call)), (path, call.lineno)
