import json
import os
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from typer.testing import CliRunner

DATA = Path(os.environ.get("POSETRA_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not DATA.is_dir():
        pytest.skip("the public data sets are absent: set POSETRA_DATA to their folder")
    return DATA


@pytest.fixture(scope="session")
def expected(data):
    """Reads a file of reference values, from the folder beside the data."""
    if not (data.parent / "expected").is_dir():
        pytest.skip("the reference values are absent: they lie in ../expected from POSETRA_DATA")
    return lambda name: json.loads((data.parent / "expected" / f"{name}.json").read_text())


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("POSETRA_STORE", raising=False)


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file, and returns its name."""

    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def cli():
    """Runs the command by its entry point, and checks its exit code."""
    app = entry_points(group="console_scripts")["posetra"].load()

    def run(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def rows(cli):
    """Runs the command, and returns its table."""
    return lambda *arguments, **more: json.loads(cli(*arguments, "--format", "json", **more).stdout)


@pytest.fixture
def small_batches(monkeypatch):
    """Makes small inputs take the paths of large ones: many batches, buckets and a spill."""
    from posetra.readers.scan import text
    from posetra.runtime import Resources

    monkeypatch.setattr(Resources, "batch_values", 64)
    monkeypatch.setattr(Resources, "working_bytes", 8_000)
    monkeypatch.setattr(text, "CHUNK_BYTES", 97)
