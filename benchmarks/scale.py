"""Memory and time on large inputs. ``speed.py`` runs the two parts that have a target."""

import os
import sys
from pathlib import Path

import pyarrow.parquet as pq

from common import POSETRA, Race, data_file, run_parts, show, time_and_peak
from posetra._datasets.generators import write_order_lines
from scattered_lines import cached, write_lines, write_with_a_million_items, write_with_uuids

LPC = """
import posetra
from posetra._datasets.generators import utility_rankings
X, Y = utility_rankings(1_010_000, 10, 5)
posetra.LabelRanker("lpc").fit(X[10_000:], Y[10_000:]).predict_partial(X[:10_000])
"""
JOBS = {"decompose": ["--min-support", "1e-5"], "interactions": ["--min-support", "0.002"]}
LINES = ["--id", "order", "--item", "sku", "--quiet"]


def lpc(_: Path) -> None:
    row = ["1,000,000 rows, 10 features, 5 labels", *time_and_peak(sys.executable, "-c", LPC)]
    show(
        "LPC for 10,000 queries, radius by leave-one-out",
        ["training", "s", "peak GB (under 1.5)"],
        [row],
    )


def _lines(folder: Path, millions: int) -> Path:
    return cached(folder / f"{millions}.parquet", write_order_lines, millions * 10**6)


def lines(folder: Path) -> None:
    rows = []
    for job, flags in JOBS.items():
        (short, _), (long, peak) = (
            min(
                time_and_peak(
                    POSETRA, job, _lines(folder, millions), *LINES, *flags, "--memory-limit", "1GB"
                )
                for _ in range(2)
            )
            for millions in (10, 100)
        )
        rows.append([job, short, long, long / short, peak])
    head = ["job", "10 million, s", "100 million, s", "ratio (at most 13)", "peak GB (at most 1.5)"]
    show("Shuffled order lines in Parquet, --memory-limit 1GB", head, rows)


def _within_1gb(folder: Path, millions: int, customers: bool, *flags: str) -> tuple[float, float]:
    """The seconds and the peak of `interactions` on so many shuffled lines."""
    name = f"{'customers' if customers else 'scattered'}-{millions}.parquet"
    path = cached(folder / name, write_lines, millions * 10**6, customers)
    options = [*LINES, *JOBS["interactions"], "--memory-limit", "1GB", *flags]
    return time_and_peak(POSETRA, "interactions", path, *options)


def billion(folder: Path) -> list[Race]:
    (short, _), (long, peak) = (_within_1gb(folder, size, False) for size in (100, 1000))
    job = "A billion order lines, adjusted for size"
    return [Race(job, long, "100 million lines", short, 12, f"{peak:.2f} GB of 1GB")]


def customers(folder: Path) -> list[Race]:
    plain, _ = _within_1gb(folder, 100, True, "--adjust", "none")
    seconds, peak = _within_1gb(folder, 100, True, "--customer", "customer")
    job = "100 million order lines within customers"
    return [Race(job, seconds, "the plain test", plain, 5, f"{peak:.2f} GB of 1GB")]


def tight(folder: Path) -> None:
    inputs = {
        "a million distinct items": cached(
            folder / "items.parquet", write_with_a_million_items, 10**7
        ),
        "UUIDs as order ids": cached(folder / "uuids.parquet", write_with_uuids, 10**7),
    }
    flags = [*LINES, *JOBS["interactions"], "--adjust", "none", "--memory-limit", "300MB"]
    rows = [
        [name, *time_and_peak(POSETRA, "interactions", path, *flags)]
        for name, path in inputs.items()
    ]
    show(
        "Ten million order lines, --adjust none --memory-limit 300MB",
        ["input", "s", "peak GB (at most 0.3)"],
        rows,
    )


def spark(folder: Path) -> None:
    os.environ["SPARK_LOCAL_IP"] = os.environ["SPARK_LOCAL_HOSTNAME"] = "127.0.0.1"
    engines = {"duckdb": [], "spark": ["--spark", "local-cluster[2,1,1024]"]}
    inputs = {
        "10 million lines": [_lines(folder, 10), *LINES],
        "retail.dat": [data_file("transactions/retail.dat"), "--quiet"],
    }
    rows = []
    for name, source in inputs.items():
        for job, flags in JOBS.items():
            times = [
                time_and_peak(
                    POSETRA, job, *source, *flags, *more, "--out", folder / f"{engine}.parquet"
                )[0]
                for engine, more in engines.items()
            ]
            one, other = (pq.read_table(folder / f"{engine}.parquet") for engine in engines)
            rows.append([name, job, *times, one.num_rows, "yes" if one.equals(other) else "NO"])
    show(
        "Spark with two executors",
        ["input", "job", "DuckDB, s", "Spark, s", "rows", "same table"],
        rows,
    )


if __name__ == "__main__":
    list(run_parts(__doc__, lpc, lines, tight, spark))
