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


def _tenfold(folder: Path, job: str, millions: int, customers: bool, target: int) -> list[Race]:
    """`interactions` on ten times some lines, beside its time on those."""
    flags = [*LINES, *JOBS["interactions"], "--memory-limit", "1GB"]
    kind = "customers" if customers else "scattered"
    if customers:
        flags += ["--customer", "customer"]
    runs = []
    for size in (millions, 10 * millions):
        path = cached(folder / f"{kind}-{size}.parquet", write_lines, size * 10**6, customers)
        runs.append(time_and_peak(POSETRA, "interactions", path, *flags))
    (short, _), (long, peak) = runs
    return [Race(job, long, f"{millions} million lines", short, target, f"{peak:.2f} GB of 1GB")]


def billion(folder: Path) -> list[Race]:
    return _tenfold(folder, "A billion order lines", 100, customers=False, target=12)


def customers(folder: Path) -> list[Race]:
    return _tenfold(folder, "100 million order lines, --customer", 10, customers=True, target=13)


def tight(folder: Path) -> None:
    inputs = {
        "a million distinct items": cached(
            folder / "items.parquet", write_with_a_million_items, 10**7
        ),
        "UUIDs as order ids": cached(folder / "uuids.parquet", write_with_uuids, 10**7),
    }
    flags = [*LINES, *JOBS["interactions"], "--memory-limit", "300MB"]
    rows = [
        [name, *time_and_peak(POSETRA, "interactions", path, *flags)]
        for name, path in inputs.items()
    ]
    show(
        "Ten million order lines, --memory-limit 300MB",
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
