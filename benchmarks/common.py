"""What the benchmarks share: the data folder, timing, and Markdown tables."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")

DATA = Path(os.environ.get("POSETRA_DATA", Path(__file__).parents[2] / "shared" / "data"))
POSETRA = str(Path(sys.executable).with_name("posetra"))

# A child inherits its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Race(NamedTuple):
    """A job beside its peer, and the ratio of their times that is aimed at."""

    job: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float | str = ""
    remark: str = ""


def run_parts(description: str, *parts: Callable[[Path], T]) -> Iterator[T]:
    """Run the parts that the command line names, or all, with a folder for generated files."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"{', '.join(by_name)}. By default, all")
    parser.add_argument("--folder", type=Path, help="keeps the generated files for the next run")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(by_name):
        parser.error(f"There is no part {min(unknown)}. Choose from: {', '.join(by_name)}.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in given.parts or by_name:
            print(f"Running {name}", file=sys.stderr, flush=True)
            try:
                yield by_name[name](folder)
            except SystemExit as stop:  # ``data_file`` skips this part alone.
                if stop.code:
                    raise


def data_file(name: str) -> Path:
    """A file of the public data sets. Without them, the benchmark is skipped."""
    if not (DATA / name).exists():
        print(f"Skipped: {name} is not in the folder that POSETRA_DATA names.")
        sys.exit(0)
    return DATA / name


def best_times(*jobs: Callable[[], object], runs: int = 5) -> list[float]:
    """Each job's best time. They take turns, so that a busy spell hits all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(runs):
        for job, own in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return [min(own) for own in times]


def process(*command: object) -> Callable[[], object]:
    """A whole process as a job."""
    return lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True)


def time_and_peak(*command: object) -> tuple[float, float]:
    """A process's seconds, and its peak resident memory in GB."""
    output = subprocess.check_output([sys.executable, "-c", _MEASURE, *map(str, command)])
    seconds, peak = map(float, output.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def show(title: str, head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a table."""
    print(f"\n## {title}\n\n| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for row in rows:
        cells = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row]
        print(f"| {' | '.join(cells)} |", flush=True)
