"""Kills, full disks and rivals, with real processes."""

import errno
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import posetra
from helpers import POSETRA, baskets_of

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs POSIX processes")

# Every table of version n holds only n, so a mixture of two versions would show.
PRELUDE = """
import itertools, os, signal, sys, numpy as np, pyarrow as pa, pyarrow.parquet, posetra
import posetra.store.transactions
from posetra.tables.origin import Origin
store = posetra.Store("s")
pa.array([0])
def version(n):
    tables = {name: pa.table({"n": np.full(500, n)}) for name in "abc"}
    return posetra.Result("test", tables, {"n": n}, Origin())
"""
FORKING_WRITER = """
for line in sys.stdin:
    if os.fork() == 0:
        print(os.getpid(), flush=True)
        for n in itertools.count(int(line)):
            store.save("x", version(n), replace=True)
    os.wait()
    print("dead", flush=True)
"""
RIVAL = """
me = int(sys.argv[1])
print("ready", flush=True)
sys.stdin.readline()
try:
    store.save("prize", version(me))
    print("won")
except posetra.PosetraError:
    pass
for n in range(10):
    store.save("x", version(me), replace=True)
    store.save(f"own{me}-{n}", version(me))
    assert store.sql("SELECT n FROM x.a UNION SELECT n FROM x.c").num_rows == 1
"""


APPENDER = """
import posetra.store.appending
def month(n):
    lines = {"order": [2 * n, 2 * n, 2 * n + 1], "item": ["tea", f"new {n}", "tea"]}
    return posetra.read_transactions(lines, id="order", item="item", threads=1)
"""
FORKING_APPENDER = """
months = [month(n) for n in range(200)]
for line in sys.stdin:
    if os.fork() == 0:
        for n in range(int(line), 200):
            store.append("log", months[n])
            if n == int(line):
                print(os.getpid(), flush=True)
        signal.pause()
    os.wait()
    print("dead", flush=True)
"""


def start(script, *arguments):
    command = [sys.executable, "-W", "ignore", "-c", PRELUDE + script, *map(str, arguments)]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    )


def whole_version(name):
    result = posetra.Store("s").load(name)
    assert {n for table in "abc" for n in result[table]["n"].to_pylist()} == {
        result.parameters["n"]
    }
    return result.parameters["n"]


def test_100_kills_lose_nothing():
    rng, seen = random.Random(0), []
    with start("store.save('x', version(0))\n" + FORKING_WRITER) as writer:
        for kill in range(1, 101):
            print(kill * 10_000, file=writer.stdin)
            child = int(writer.stdout.readline())
            time.sleep(rng.uniform(0, 0.05))
            os.kill(child, signal.SIGKILL)
            assert writer.stdout.readline() == "dead\n"
            seen.append(whole_version("x"))
    assert seen == sorted(seen)
    posetra.Store("s").remove("x")
    assert os.listdir("s") == [".posetra-lock"]


def test_8_writers_at_once_lose_nothing():
    writers = [start(RIVAL, number) for number in range(8)]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 8
    for writer in writers:
        print(file=writer.stdin)
    outputs = [writer.communicate()[0] for writer in writers]
    assert [writer.returncode for writer in writers] == [0] * 8
    assert outputs.count("won\n") == 1 and outputs[whole_version("prize")] == "won\n"
    assert all(whole_version(f"own{me}-{n}") == me for me in range(8) for n in range(10))
    posetra.Store("s").remove("prize")
    assert whole_version("x") in range(8) and len(os.listdir("s")) == 1 + 2 * 81


def whole_months():
    """How many months the log has, once all its tables agree on that."""
    log = posetra.Store("s").load("log")
    months = log.total // 2
    assert baskets_of(log) == {("tea",): months} | {(f"new {n}", "tea"): 1 for n in range(months)}
    assert sorted(log.item_counts) == [1] * months + [2 * months]
    return months


def test_kills_and_readers_during_appends_lose_nothing():
    rng, months = random.Random(0), 0
    with start(APPENDER + FORKING_APPENDER) as writer:
        for _ in range(12):
            print(max(months - 1, 0), file=writer.stdin)  # The last month comes again.
            child = int(writer.stdout.readline())
            try:
                meanwhile = whole_months()
                time.sleep(rng.uniform(0, 0.05))
            finally:
                os.kill(child, signal.SIGKILL)
            assert writer.stdout.readline() == "dead\n"
            before, months = months, whole_months()
            assert max(before, 1) <= meanwhile <= months
    posetra.Store("s").remove("log")
    assert os.listdir("s") == [".posetra-lock"]


def test_rival_appends_count_each_order_once():
    script = (
        "sys.stdin.readline()\nprint(sum(store.append('log', month(int(n))) for n in sys.argv[1]))"
    )
    writers = [start(APPENDER + script, months) for months in ("0123", "4510", "3265")]
    for writer in writers:
        print(file=writer.stdin)
    assert sum(int(writer.communicate()[0]) for writer in writers) == 14
    assert whole_months() == 7


def test_without_flock_remove_deletes_at_once_and_leftovers_when_stale(monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", unsupported)
    store, result = posetra.Store("s"), posetra.decompose("example:two-items")
    store.save("x", result)
    (first,) = Path("s").glob("x.*/")
    os.utime(first, (0, 0))
    store.save("x", result, replace=True)
    store.remove("x")
    assert list(Path("s").glob("x.*")) == [first]  # A reader may still be at work there.
    os.utime(first, (0, 0))
    store.save("y", result)
    assert not first.exists()


def test_a_second_user_can_write_to_a_shared_store(monkeypatch):
    store, result = posetra.Store("s"), posetra.decompose("example:two-items")
    Path("s").mkdir()
    Path("s").chmod(0o2775)
    store.save("x", result)
    assert [folder.stat().st_mode & 0o777 for folder in Path("s").glob("x.*/")] == [0o775]
    real_open = os.open

    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    def open_as_another_user(path, flags, *mode):
        if str(path).endswith(".posetra-lock") and flags & os.O_ACCMODE and not flags & os.O_EXCL:
            refuse()
        return real_open(path, flags, *mode)

    monkeypatch.setattr(os, "open", open_as_another_user)
    monkeypatch.setattr(os, "utime", refuse)
    store.save("x", result, replace=True)
    assert len(list(Path("s").glob("x.*/"))) == 1


@pytest.mark.parametrize("survives", range(5))
def test_a_disk_that_fills_at_any_step_changes_nothing(cli, monkeypatch, survives):
    place = "--store", "s", "--name", "x", "--replace"
    cli("decompose", "example:two-items", *place)
    before, calls = sorted(Path("s").rglob("*")), iter(range(99))

    def full(_):
        if next(calls) >= survives:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in cli("decompose", "example:ten-baskets", *place, code=2).stderr
    assert sorted(Path("s").rglob("*")) == before
    assert posetra.Store("s").load("x").origin.name == "example:two-items"


@pytest.mark.parametrize(
    "flags", [["--out", "old.parquet"], ["--out", "old.csv"], ["--store", "s"]]
)
def test_a_write_that_really_fails_keeps_the_old_file(write, flags):
    old = write("old.parquet", "old"), write("old.csv", "old")
    command = [
        "sh",
        "-c",
        'ulimit -f 1; exec "$@"',
        "-",
        POSETRA,
        "interactions",
        "example:titanic",
        *flags,
    ]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 2 and "Nothing was changed" in run.stderr
    assert {
        p.name: p.read_text() for p in Path().rglob("*") if p.is_file() and p.stat().st_size
    } == dict.fromkeys(old, "old")


def test_ctrl_c_stops_a_search_that_would_not_end(write):
    rng = random.Random(0)
    write(
        "a.dat", "".join(" ".join(map(str, rng.sample(range(120), 70))) + "\n" for _ in range(600))
    )
    os.mkfifo("labels")
    command = [POSETRA, "contrast", "a.dat", "--target-file", "labels", "--store", "s"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=_heed_ctrl_c
    ) as run:
        Path("labels").write_text("0\n1\n" * 300)  # This returns once the command is at work.
        time.sleep(2)
        run.send_signal(signal.SIGINT)
        try:
            assert run.communicate(timeout=60)[1] == "Stopped.\n" and run.returncode == 130
        finally:
            run.kill()
    assert not Path("s").exists()


def test_ctrl_c_in_a_callback_of_compiled_code_leaves_no_traceback():
    script = """
import ctypes, signal, time
from posetra.cli import stopping
stopping.watch(lambda: None)
ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
time.sleep(60)
"""
    command = [sys.executable, "-c", script]
    run = subprocess.run(
        command, capture_output=True, text=True, preexec_fn=_heed_ctrl_c, check=False
    )
    assert (run.stderr, run.returncode) == ("Stopped.\n", 130)


def _heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)
