"""The progress bars, and the steps that the longer jobs on rankings report."""

import io
import time
from contextlib import contextmanager

import pytest
from rich.console import Console

import posetra
from posetra.cli import terminal
from posetra.runtime import using


def test_a_step_that_counts_nothing_is_shown_once_it_has_taken_a_while(monkeypatch):
    screen = io.StringIO()
    monkeypatch.setattr(terminal, "_screen", lambda: Console(file=screen, force_terminal=True))
    bars = terminal._Bars()
    monkeypatch.setattr(terminal, "_PROGRESS_AFTER_SECONDS", 60)
    with bars.step("Quick", 2) as advance:
        advance(2)
    monkeypatch.setattr(terminal, "_PROGRESS_AFTER_SECONDS", 0)
    with bars.step("Outer", None), bars.step("Inner", 4) as advance:
        advance(1)
        for _ in range(1_000):
            if all(word in screen.getvalue() for word in ("Outer", "Inner", "25%")):
                break
            time.sleep(0.02)
        else:
            pytest.fail("The steps were never shown.")
    assert "Quick" not in screen.getvalue() and not bars._bars.live.is_started


@pytest.mark.parametrize(
    ("job", "wanted"),
    [
        (posetra.leaderboard, ["Reading", "Counting", "Choosing", "Fitting"]),
        (posetra.consensus, ["Reading", "Counting"]),
        (
            lambda data: posetra.LabelRanker("rpc", pick=1).fit(posetra.read_rankings(data)),
            ["Reading", "Fitting", "Checking", "Learning"],
        ),
    ],
)
def test_every_stage_is_reported(job, wanted):
    steps = []

    @contextmanager
    def display(description, _total):
        steps.append(description.split()[0])
        yield lambda _: None

    with using(display=display):
        job("example:wine")
    assert list(dict.fromkeys(steps)) == wanted
