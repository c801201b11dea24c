"""The same order lines from Parquet, DuckDB, SQLite and PostgreSQL: the tables, time and memory."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
from adbc_driver_postgresql import dbapi

import posetra
from common import POSETRA, run_parts, show, time_and_peak
from posetra._datasets.generators import write_order_lines
from posetra.passwords import with_escaped_password

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import postgres_server

FLAGS = ["--id", "order", "--item", "sku", "--min-support", "0.002", "--memory-limit", "300MB"]


def _copies(parquet: Path, uri: str) -> dict[str, object]:
    """The address of each database, once the lines are in it."""
    table, duck, lite = pq.read_table(parquet), *map(parquet.with_suffix, (".duckdb", ".sqlite"))
    with duckdb.connect(duck) as connection:
        connection.from_arrow(table).create("lines")
    with closing(sqlite3.connect(lite)) as connection, connection:
        connection.execute('CREATE TABLE lines ("order", sku)')
        rows = zip(*table.to_pydict().values(), strict=True)
        connection.executemany("INSERT INTO lines VALUES (?, ?)", rows)
    server = dbapi.connect(with_escaped_password(uri), autocommit=True)
    with server, server.cursor() as cursor:
        cursor.adbc_ingest("lines", table)
    return {"DuckDB": duck, "SQLite": lite, "PostgreSQL": uri}


def _compare(folder: Path, millions: int) -> None:
    folder = folder / f"databases_{millions}"
    folder.mkdir()
    write_order_lines(parquet := folder / "lines.parquet", millions * 10**6)
    store, rows = posetra.Store(folder / "store"), []
    with postgres_server.running() as port:
        login = f"{postgres_server.USER}:{postgres_server.PASSWORD}"
        sources = {"Parquet": parquet}
        sources |= _copies(parquet, f"postgresql://{login}@127.0.0.1:{port}/postgres")
        for name, source in sources.items():
            output = ["--quiet", "--store", folder / "store", "--name", name.lower()]
            seconds, peak = time_and_peak(POSETRA, "interactions", source, *FLAGS, *output)
            wanted, found = store.load("parquet"), store.load(name.lower())
            same = all(found[table].equals(wanted[table]) for table in wanted)
            ratio = seconds / rows[0][1] if rows else 1.0
            rows.append([name, seconds, ratio, peak, len(found["interactions"]), same])
    head = ["source", "s", "against Parquet", "peak GB", "interactions", "the same tables"]
    show(f"{millions} million order lines, --memory-limit 300MB", head, rows)


def million(folder: Path) -> None:
    _compare(folder, 1)


def ten_million(folder: Path) -> None:
    _compare(folder, 10)


if __name__ == "__main__":
    list(run_parts(__doc__, million, ten_million))
