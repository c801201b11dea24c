"""Each made-up file gives its right result, at once or by the first `Try:` line."""

import json
import re
import shlex
from collections import Counter
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from saved_files import GOODS, cases
from saved_kin import kin
from typer.main import get_command
from typer.testing import CliRunner

import posetra
from posetra.cli import app, loading

COMMAND, BUILDER = get_command(app), "typer.testing._get_command"
NAMES = {str(40100 + 13 * number): good for number, good in enumerate(GOODS)}
RUNS = [(case, flags) for case in (*cases(), *kin()) for flags in dict.fromkeys(("", case.flags))]


class Read(BaseException):
    """Ends a command once it has read its data, since the analysis is not under test."""


def invoke(arguments):
    def read_transactions(*given, **options):
        raise Read(posetra.read_transactions(*given, **options))

    try:
        # The runner would build the commands anew each time, which takes longer than the reading.
        with (
            patch.object(loading, "read_transactions", read_transactions),
            patch(BUILDER, return_value=COMMAND),
        ):
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    except Read as read:
        (log,) = read.args
        return SimpleNamespace(
            exit_code=0, data=log, stderr="\n".join(map(str, log.origin.notices))
        )
    rows = json.loads(result.stdout) if result.exit_code == 0 else None
    return SimpleNamespace(exit_code=result.exit_code, data=rows, stderr=result.stderr)


def run(case, flags, folder):
    """The result of the command, or of its first `Try:` line if it is refused."""
    path = folder / case.name
    path.write_text(case.text, encoding="utf-8")
    command = ["rank", "leaderboard"] if case.games else ["interactions"]
    result = invoke([*command, str(path), "--format", "json", *shlex.split(flags)])
    offered = re.search("^Try: posetra (.*)", result.stderr, re.MULTILINE)
    return invoke(shlex.split(offered[1])) if result.exit_code and offered else result


def check(case, result):
    assert re.search(case.note, result.stderr)
    if result.exit_code == 2 and case.may_stop:
        return
    assert result.exit_code == 0
    if case.games:
        seen = Counter(side for a, b, won in case.games for side in ((a, won), (b, -won)))
        records = {label: [seen[label, won] for won in (1, 0, -1)] for label, _ in seen}
        assert {
            row["label"]: [row["wins"], row["ties"], row["losses"]] for row in result.data
        } == records
        return
    log, baskets = result.data, Counter()
    for batch in log.batches():
        items = log.names(batch.offsets, batch.items).to_pylist()
        for names, count in zip(items, batch.counts, strict=True):
            baskets[frozenset(NAMES.get(name, name) for name in names)] += count
    assert baskets == Counter(map(frozenset, case.baskets))
    if "anonymous" in case.note:
        assert any(
            batch.column(1 + log.find_attribute(log.customer)).null_count for batch in log.stream()
        )
    for role, column in case.roles.items():
        assert re.fullmatch(column or "", getattr(log, role) or "")


@pytest.mark.parametrize(
    ("case", "flags"), RUNS, ids=[c.name + "-flags" * bool(f) for c, f in RUNS]
)
def test_a_saved_file_gives_its_right_result(case, flags, tmp_path):
    check(case, run(case, flags, tmp_path))
