"""What the operating system and the libraries really do: SQL that writes, signals, containers."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa
import pytest
import typer

import posetra
from helpers import POSETRA
from posetra import files, machine, runtime
from posetra.cli import app
from posetra.tables.origin import Origin

COPY = "COPY (SELECT 1) TO 'v.csv'"
WRITERS = [
    COPY,
    f"WITH w AS ({COPY}) SELECT 1",
    f"WITH w AS ({COPY}) PIVOT (SELECT 1 AS a) ON a",
    f"WITH w AS MATERIALIZED ( /* x */ {COPY}) PIVOT (SELECT 1 AS a) ON a",
    f"FROM query($$WITH w AS ({COPY}) PIVOT (SELECT 1 AS a) ON a$$)",
    f"EXPLAIN ANALYZE {COPY}",
    f"EXPLAIN (ANALYZE) WITH w AS ({COPY}) SELECT 1",
    f"/* first */ EXPLAIN /* then */ ANALYZE {COPY}",
    f"SELECT 1; {COPY}",
    f"FROM query($$WITH w AS ({COPY}) SELECT 1$$)",
    f"FROM json_execute_serialized_sql(json_serialize_sql($$WITH w AS ({COPY}) SELECT 1$$))",
    "FROM enable_profiling(format = 'json', save_location = 'v.csv')",
]


@pytest.mark.parametrize("query", WRITERS)
def test_a_query_cannot_write(cli, write, query):
    write("v.csv", "kept")
    cli("sql", query, code=2)
    cli("decompose", "--sql", query, code=2)
    with pytest.raises(posetra.PosetraError):
        posetra.decompose("example:two-items").sql(query)
    assert os.listdir() == ["v.csv"] and Path("v.csv").read_text() == "kept"


@pytest.mark.parametrize(
    "query",
    ["SELECT 'é;' AS a; -- done", " -- a\nFROM (VALUES ('é;')) t(a) -- b", "; SELECT 'é;' AS a ;;"],
)
def test_a_query_may_have_comments_and_semicolons(rows, query):
    assert rows("sql", query) == [{"a": "é;"}]


@pytest.mark.parametrize(
    "start", ["EXPLAIN", "explain analyze", "EXPLAIN (FORMAT json)", "DESCRIBE"]
)
def test_a_query_may_be_explained(rows, start):
    assert len(rows("sql", f"{start} SELECT 1")) == 1


@pytest.mark.parametrize("pattern", ["'d/*'", "'d/**'", "'d' || '/?.csv'", "['d/[ab]*']"])
@pytest.mark.parametrize("command", [["sql"], ["decompose", "--item", "item", "--sql"]])
def test_out_never_replaces_what_a_query_read(cli, write, command, pattern):
    os.mkdir("d")
    for name in "ab":
        write(f"d/{name}.csv", "item\ntea\n")
    query = f"FROM read_csv({pattern}, header = true)"
    assert "is an input" in cli(*command, query, "--out", "d/b.csv", code=2).stderr
    assert Path("d/b.csv").read_text() == "item\ntea\n"


@pytest.mark.parametrize("wait", [0.3, 3])
def test_ctrl_c_stops_start_up_and_a_heavy_query_without_a_traceback(wait):
    query = (
        "SELECT max(levenshtein(repeat('ab', 9000) || range, repeat('b', 9000))) FROM range(9999)"
    )
    script = (
        "import signal, posetra; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "print(flush=True); from posetra.cli import app; app()"
    )
    command = [sys.executable, "-c", script, "decompose", "--sql", query]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(wait)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b"Stopped.\n" and process.wait() == 130


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="only Linux has files without a name")
def test_a_killed_writer_leaves_nothing(write):
    write("a.csv", "old")
    script = (
        "import os, pathlib; from posetra import files\n"
        "with files.replacing(pathlib.Path('a.csv').absolute()) as file:\n"
        "    file.write(b'new'); file.flush(); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert os.listdir() == ["a.csv"] and Path("a.csv").read_text() == "old"


def test_files_are_replaced_where_they_must_have_a_name(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    with files.replacing(tmp_path / "a.csv") as file:
        file.write(b"new")
    assert os.listdir() == ["a.csv"] and Path("a.csv").read_text() == "new"


def test_typer_is_told_to_leave_globs_alone(monkeypatch):
    monkeypatch.setattr(typer.Typer, "__call__", lambda *_, **settings: settings)
    monkeypatch.setattr(signal, "getsignal", lambda _: signal.SIG_IGN)
    assert app([])["windows_expand_args"] is False


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        (
            "0::/pod/job",
            {
                "pod/cpu.max": "50000 100000",
                "pod/job/cpu.max": "max 100000",
                "memory.max": "max",
                "pod/job/memory.max": "600000000",
            },
        ),
        (
            "4:memory:/docker/a\n1:cpu,cpuacct:/docker/a",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "100000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "600000000",
            },
        ),
    ],
)
def test_a_containers_limits_are_the_defaults(tmp_path, monkeypatch, membership, limits):
    for name, text in {"self": membership, **limits}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "self")
    assert runtime._of_this_machine() == runtime.Resources(threads=1, memory_limit=600_000_000)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "absent")
    assert runtime._of_this_machine().memory_limit is None


@pytest.mark.parametrize(("more", "code"), [([], 0), (["--min-count", "0"], 2), (["--nope"], 2)])
def test_the_exit_codes_of_the_program(more, code):
    run = subprocess.run([POSETRA, "decompose", "example:two-items", *more], capture_output=True)
    assert run.returncode == code and b"Traceback" not in run.stderr


def test_a_command_prints_nothing_but_its_own_words():
    query = "SELECT '2024-01-01 10:00:00+02:00'::TIMESTAMPTZ AS t"
    run = subprocess.run([POSETRA, "sql", query, "--format", "csv"], capture_output=True, text=True)
    assert run.stdout.startswith("t\n202") and not run.stderr


def test_a_memory_limit_changes_arrows_allocator_for_the_job_alone():
    usual = pa.default_memory_pool().backend_name
    with pytest.raises(ZeroDivisionError), runtime.using(memory_limit="1GB"):
        assert pa.default_memory_pool().backend_name == "system"
        raise ZeroDivisionError
    assert pa.default_memory_pool().backend_name == usual


def modules_after(*arguments):
    script = "import posetra.cli, sys; posetra.cli.app(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, *arguments]
    return set(subprocess.check_output(command, text=True).split())


def test_building_every_command_loads_no_heavy_library():
    loaded = modules_after("--help") | modules_after("rank", "--help")
    assert {"posetra.cli.ranking", "posetra.cli.suggest"} <= loaded
    assert not {"duckdb", "matplotlib", "numba", "pandas", "scipy", "sklearn"} & loaded


def test_a_command_loads_no_other():
    loaded = modules_after("interactions", "--help")
    assert "posetra.cli.interactions" in loaded
    assert not {"posetra.cli.ranking", "posetra.cli.suggest"} & loaded


def test_a_query_makes_only_the_large_tables_that_it_names():
    tables = {"wanted": lambda: pa.table({"x": [1]}), "large": lambda: 1 / 0}
    result = posetra.Result("predict", tables, {}, Origin())
    assert result.sql("FROM Wanted").to_pylist() == [{"x": 1}]
