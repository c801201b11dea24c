"""The store and the libraries under it, where the machine or the files are less than ideal."""

import errno
import gc
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import posetra
from helpers import baskets_of, tries
from posetra import PosetraError, Store, machine, runtime
from posetra.store import appending, orders


def read(first, region="region", paid=(1.0, 2.0)):
    lines = {"order": [first, first], "item": ["tea", "jam"], region: "NN", "paid": paid}
    lines = {name: list(cells) for name, cells in lines.items()}
    return posetra.read_transactions(lines, id="order", item="item", keep=region, value="paid")


def python(script, **environment):
    command, settings = [sys.executable, "-c", script], os.environ | environment
    return subprocess.run(command, env=settings, capture_output=True, text=True)


@pytest.mark.parametrize("stored_as_given", [False, True])
def test_a_kept_column_may_be_spelled_in_another_case(monkeypatch, stored_as_given):
    store = Store("s")
    monkeypatch.setattr(appending, "_MOST_FILES", 2)
    store.append("log", read(1))
    with monkeypatch.context() as earlier_release:
        if stored_as_given:
            earlier_release.setattr(orders, "respelled", lambda pieces, _: pieces)
        store.append("log", read(2, "Region"))
    assert baskets_of(store.load("log")) == {(("jam", "tea"), "N"): 2}
    store.append("log", read(3, "REGION"))
    assert store.sql("SELECT region FROM log.orders")["region"].to_pylist() == ["N"] * 3


@pytest.mark.parametrize("paid", [(2.0, 1e6), (1000000.01, 2.0), (None, 1000002.0)])
def test_an_order_whose_lines_have_other_values_is_refused(paid):
    store = Store("s")
    store.append("log", read(1, paid=(1e6, 2.0)))
    assert store.append("log", read(1, paid=(1e6, 2.0))) == 0
    with pytest.raises(PosetraError, match="other lines or values"):
        store.append("log", read(1, paid=paid))


def test_a_large_logs_itemsets_need_little_memory(rows):
    lines = "SELECT i // 3 AS o, hash(i) % 900 AS item FROM range(1_500_000) t(i)"
    flags = ["--store", "s", "--memory-limit", "350MB"]
    rows("import", "--sql", lines, "--id", "o", "--item", "item", "--name", "big", *flags)
    query = "SELECT sum(count)::INT AS n, max(len(items)) AS most FROM big.itemsets"
    assert rows("sql", query, *flags) == [{"n": 500_000, "most": 3}]


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="counts open files in /proc")
def test_a_log_of_many_parts_keeps_few_files_open_and_outlives_its_name():
    store = Store("s")
    for order in range(12):
        store.append("log", read(order))
    before = len(os.listdir("/proc/self/fd"))
    log = store.load("log")
    assert len(os.listdir("/proc/self/fd")) <= before + 1
    store.remove("log")
    assert baskets_of(log) == {(("jam", "tea"), "N"): 12}
    del log
    gc.collect()
    store.save("other", read(1))
    assert not list(Path("s").glob("log*"))


@pytest.fixture
def read_only(monkeypatch):
    """A store with one log, in which no file can be made. Permissions would not stop root."""
    Store("s").save("log", read(1))
    usual = os.open

    def refusing(path, flags, *more, **keywords):
        inside = Path(os.fsdecode(path)).absolute().is_relative_to(Path("s").absolute())
        if inside and flags & (os.O_WRONLY | os.O_RDWR):
            raise OSError(errno.EROFS, "Read-only file system")
        return usual(path, flags, *more, **keywords)

    monkeypatch.setattr(os, "open", refusing)


def test_a_read_only_store_still_answers(cli, read_only):
    run = cli("decompose", "log", "--store", "s", "--min-count", 1)
    assert "jam" in run.stdout and "Nothing was stored" in run.stderr
    assert Store("s").catalog()["name"].to_pylist() == ["log"]


@pytest.mark.parametrize(
    "words",
    [
        "decompose absent.csv --store s --name run",
        "import absent.csv --store s",
        "decompose absent.csv --out s/nodes.csv",
    ],
)
def test_a_read_only_destination_is_refused_before_any_reading(cli, read_only, words):
    assert "Read-only file system" in cli(*words.split(), code=2).stderr


def test_a_name_in_use_offers_a_free_one_before_replacing(cli):
    words = ["decompose", "example:two-items", "--store", "s", "--name", "run"]
    cli(*words)
    free, replacing = tries(cli(*words, code=2))
    assert free[-1] == "run_2" and replacing == [*words, "--replace"]


def test_a_killed_exports_folder_is_cleared_and_a_running_ones_is_not(tmp_path, monkeypatch):
    from posetra import scratch

    Store("s").save("log", read(1))
    (temporary := tmp_path / "tmp").mkdir()
    killed = python(
        "import os, shutil, posetra\n"
        "shutil.copyfileobj = lambda *_: os.kill(os.getpid(), 9)\n"
        "posetra.export('log', out='a.duckdb', store='s')",
        TMPDIR=str(temporary),
    )
    assert killed.returncode == -signal.SIGKILL and os.listdir(temporary)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    with scratch.folder() as in_use:
        (in_use / "half").touch()
        posetra.export("log", out="a.duckdb", store="s")
        assert list(temporary.iterdir()) == [in_use]


def test_an_interval_goes_to_parquet_as_text(cli):
    query = "SELECT INTERVAL 14 MONTH AS span, [INTERVAL 2 DAY] AS spans, 1 AS n"
    cli("sql", query, "--out", "x.parquet")
    assert pq.read_table("x.parquet").to_pylist() == [
        {"span": "1 year 2 months", "spans": "[2 days]", "n": 1}
    ]


def test_jobs_that_overlap_leave_arrows_allocator_as_it_was():
    usual = pa.default_memory_pool().backend_name
    started, first_ended, seen = threading.Event(), threading.Event(), []

    def second_job():
        with runtime.using(memory_limit="1GB"):
            started.set()
            first_ended.wait()
            seen.append(pa.default_memory_pool().backend_name)

    thread = threading.Thread(target=second_job)
    with runtime.using(memory_limit="1GB"):
        thread.start()
        started.wait()
    first_ended.set()
    thread.join()
    assert seen == ["system"] and pa.default_memory_pool().backend_name == usual


def test_a_containers_soft_memory_limit_counts(tmp_path, monkeypatch):
    for name, text in {"self": "0::/", "memory.max": "max", "memory.high": "700000000"}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "self")
    assert machine.memory() == 700_000_000


def test_a_cache_that_cannot_be_written_does_not_stop_the_run(write):
    write(
        "kernel.py",
        "from posetra.numerics.compiled import compiled\n@compiled\ndef twice(x): return 2 * x\n",
    )
    run = python(
        "import resource, signal, kernel\n"
        "signal.signal(signal.SIGXFSZ, signal.SIG_IGN)\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))\n"
        "print(kernel.twice(21), kernel.twice(0.5))"
    )
    assert run.stdout == "42 1.0\n", run.stderr


def test_the_kernels_give_the_same_results_uncompiled():
    calls = [
        "posetra.contrast('example:titanic', target='survived', by='sex')['patterns']",
        "posetra.interactions('example:titanic', by='sex', counts='tiles')['interactions']",
    ]
    for call in calls:
        shown = f"{call}['log10_p'].to_numpy().round(6).tolist()"
        run = python(f"import posetra; print({shown})", NUMBA_DISABLE_JIT="1")
        assert run.stdout == f"{eval(shown)}\n" != "[]\n" and not run.stderr
