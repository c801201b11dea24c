"""Stored names as one DuckDB file or one workbook, for tools that want a fixed path."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from posetra import database, files, scratch
from posetra.database import quote
from posetra.errors import InputError, StoreError, excerpt
from posetra.remedies import flag
from posetra.store import views, workbook
from posetra.store.entry import Entry

SUFFIXES = (".duckdb", ".xlsx")


def write(entries: Sequence[Entry], path: Path, suffix: str) -> pa.Table:
    """Write all the entries' tables, so that the file is whole or as it was, and list them."""
    sizes = (_write_workbook if suffix == ".xlsx" else _write_database)(entries, path)
    listed = [(entry.name, table) for entry in entries for table in _handed_on(entry)]
    return pa.table([*zip(*listed, strict=True), sizes], ["name", "table", "rows"])


def _handed_on(entry: Entry) -> list[str]:
    """The tables to export. A model's tables about its customers stay in the store."""
    private = entry.record["details"].get("private", ())
    return [table for table in views.table_names(entry) if table not in private]


def _write_workbook(entries: Sequence[Entry], path: Path) -> list[int]:
    """The sheets are named NAME.TABLE, as the tables are in SQL. Returns their sizes."""
    workbook.library()
    tables = {}
    with database.connect() as connection:
        for entry in entries:
            for table, facts in entry.record["tables"].items():
                if table in _handed_on(entry):
                    workbook.check_rows(f"{entry.name}.{table}", facts["rows"])
            views.attach(connection, entry)
            for table in _handed_on(entry):
                rows = connection.sql(f"FROM {quote(entry.name)}.{quote(table)}")
                tables[f"{entry.name}.{table}"] = rows.to_arrow_table()
    with files.replacing(path) as file:
        workbook.write(tables, file)
    return [table.num_rows for table in tables.values()]


def _write_database(entries: Sequence[Entry], path: Path) -> list[int]:
    """Each name is a schema. DuckDB needs a file with a name, so it builds one aside."""
    # DuckDB calls a database after its file, and then cannot tell it from a schema of that name.
    if (stem := path.name.split(".")[0].lower()) in (entry.name for entry in entries):
        raise InputError(
            f"In a file called {excerpt(path.name)}, DuckDB would refuse the schema "
            f"{excerpt(stem)} as ambiguous. Give {flag('out')} another name, such as "
            f"{stem}_export.duckdb."
        )
    if (log := Path(f"{path}.wal")).exists():
        raise StoreError(
            f"{log} shows that a program is writing to {path.name}. Close that program, or give "
            f"{flag('out')} another name."
        )
    with scratch.folder() as folder:
        built = folder / "export.duckdb"
        try:
            sizes = _build(entries, built)
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise StoreError(
                f"The temporary folder failed: {error} Nothing was changed. "
                "Point TMPDIR at a disk with more room."
            ) from error
        with open(built, "rb") as source, files.replacing(path) as file:
            shutil.copyfileobj(source, file)
    return sizes


def _build(entries: Sequence[Entry], built: Path) -> list[int]:
    sizes = []
    target = quote("the export")  # No stored name has a space.
    with database.connect() as connection:
        spill = duckdb.ConstantExpression(str(built.with_name("spill")))
        connection.execute(f"SET temp_directory = {spill}")
        # The drivers of BI tools lag behind DuckDB, and all of them read this version.
        literal = duckdb.ConstantExpression(str(built))
        connection.execute(f"ATTACH {literal} AS {target} (STORAGE_VERSION 'v1.0.0')")
        for entry in entries:
            views.attach(connection, entry)
            schema = quote(entry.name)
            connection.execute(f"CREATE SCHEMA {target}.{schema}")
            for table in map(quote, _handed_on(entry)):
                connection.execute(
                    f"CREATE TABLE {target}.{schema}.{table} AS FROM memory.{schema}.{table}"
                )
                sizes.append(connection.fetchall()[0][0])
        connection.execute(f"CHECKPOINT {target}")
        connection.execute(f"DETACH {target}")
    return sizes
