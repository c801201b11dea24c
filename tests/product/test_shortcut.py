"""The quick reading of a command line gives what Typer gives, or leaves the line to Typer."""

import random
import subprocess

import pytest
import typer

from helpers import POSETRA
from posetra.cli.application import app, plain_call

WORDS = ["a.csv", "3", "0.5", "-1", "1e-3", "size", "lpc", "json", "", "-", "--", "1_0", "nan"]


def commands(group=None, path=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield [*path, name], command


@pytest.mark.parametrize("store", ["", "analysis"])
def test_random_lines_are_read_as_typer_reads_them(monkeypatch, store):
    monkeypatch.setenv("POSETRA_STORE", store)
    rng, agreed = random.Random(0), 0
    for path, command in commands():
        flags = [flag for p in command.params for flag in p.opts + p.secondary_opts]
        for _ in range(150):
            parts = [[rng.choice(flags), rng.choice(WORDS)][: rng.choice([1, 2, 2])] for _ in "ab"]
            words = [word for part in parts for word in part] + ["a.csv"] * rng.randrange(2)
            if plain := plain_call([*path, *words]):
                theirs = command.make_context(path[-1], list(words)).params
                ours = plain.keywords
                assert ours.keys() == theirs.keys()
                assert all(repr(ours[k]) == repr(theirs[k]) or theirs[k] == () for k in ours), words
                agreed += 1
    assert agreed > 200


@pytest.mark.parametrize(("more", "code"), [([], 0), (["--min-count", "0"], 2), (["--nope"], 2)])
def test_the_exit_codes_of_the_program(more, code):
    run = subprocess.run([POSETRA, "decompose", "example:two-items", *more], capture_output=True)
    assert run.returncode == code and b"Traceback" not in run.stderr
