import re

import pytest
import typer

from posetra.cli import app
from posetra.cli.helping import FIRST_TOPIC, MOST_NEEDED


def commands():
    program = typer.main.get_command(app)
    ranking = {f"rank {name}": own for name, own in program.commands["rank"].commands.items()}
    return {name: own for name, own in program.commands.items() if name != "rank"} | ranking


@pytest.mark.parametrize("name", [name for name, own in commands().items() if len(own.params) > 20])
def test_help_opens_with_at_most_ten_options_and_loses_none(cli, monkeypatch, name):
    monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", 200)
    options = {p.name: p.opts[0] for p in commands()[name].params if p.opts[0].startswith("--")}
    topics = re.findall(r"(?s)╭─ (.*?) ─(.*?)╰", cli(*name.split(), "--help").stdout)
    flags = {topic: re.findall(r"(?m)^│ [* ]*(--[\w-]+) {2}", text) for topic, text in topics}
    flags.pop("Arguments")
    first = [options[option] for option in MOST_NEEDED[name].split()]
    assert next(iter(flags.items())) == (FIRST_TOPIC, first) and len(first) <= 10
    listed = [flag for own in flags.values() for flag in own]
    assert sorted(listed) == sorted([*options.values(), "--help"])
