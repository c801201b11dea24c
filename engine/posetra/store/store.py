"""``Store``: data sets, models and results under names, as Parquet that SQL can ask."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace as changed
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from posetra import __version__, database
from posetra.errors import InputError, StoreError, excerpt
from posetra.store.shelf import Entry, NewerFormat, Packed, Shelf
from posetra.tables.origin import Notice, Origin
from posetra.tables.rankings import Rankings
from posetra.tables.result import Result
from posetra.tables.transactions import Transactions
from posetra.user_sql import Query

_CATALOG = pa.schema(
    [
        ("name", pa.string()),
        ("kind", pa.string()),
        ("created", pa.string()),
        ("tables", pa.list_(pa.string())),
        ("rows", pa.int64()),
        ("source", pa.string()),
    ]
)


class Store:
    """A folder that is created when something is first saved. Names ignore case.

    A name holds its old content or its new one, whole, whatever happens during a save, and any
    number of processes may use one store at once.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self._shelf = Shelf(self.path)

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._shelf.names()

    def save(self, name: str, content: Any, *, replace: bool = False) -> None:
        """Keep a Result, Transactions, Rankings or a fitted LabelRanker."""
        from posetra.store import rankings, transactions

        packed: Packed
        parameters: dict[str, Any] = {}
        if isinstance(content, Result):
            kind, parameters = content.kind, content.parameters
            packed = {}, {table: [rows] for table, rows in content.items()}
        elif isinstance(content, Transactions):
            kind, packed = "transactions", transactions.pack_transactions(content)
        elif isinstance(content, Rankings):
            kind, packed = "rankings", rankings.pack_rankings(content)
        elif hasattr(content, "predict_partial"):
            from posetra.store.models import pack_model

            kind, packed = "model", pack_model(content._fitted, content.labels_)
            content = content.describe()
            parameters = content.parameters
        else:
            raise InputError(
                f"A {type(content).__name__} cannot be stored. Give a result, a fitted ranker, or "
                "what read_transactions or read_rankings returns."
            )
        origin: Origin = content.origin
        record = {
            "kind": kind,
            "posetra": __version__,
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "source": origin.name,
            "description": origin.description,
            "inputs": origin.inputs,
            "notices": origin.notices,
            "notice_codes": [notice.code for notice in origin.notices],
            "parameters": parameters,
            "details": packed[0],
        }
        self._shelf.write(name, record, packed[1], replace)

    def load(self, name: str) -> Any:
        """What was saved under a name."""
        with self._shelf.lock():
            entry = self._shelf.open(name)
            kind = entry.record["kind"]
            if kind == "model":
                from posetra.api.ranker import LabelRanker
                from posetra.store.models import unpack_model

                model, labels = unpack_model(entry)
                stored = changed(model, origin=_from_store(entry, model.origin))
                return LabelRanker._from_model(stored, labels)
            if kind not in ("transactions", "rankings"):
                return _result(entry)
            from posetra.store import rankings, transactions

            unpack = (
                rankings.unpack_rankings if kind == "rankings" else transactions.unpack_transactions
            )
            return unpack(entry, changed(_from_store(entry, _origin(entry)), name=entry.name))

    def kind(self, name: str) -> str:
        """``transactions``, ``rankings``, ``model``, or the analysis that gave a result."""
        with self._shelf.lock():
            return str(self._shelf.open(name).record["kind"])

    def check_free(self, name: str, *, replace: bool = False) -> None:
        """Raise now what ``save`` would raise about this name."""
        self._shelf.check_free(name, replace)

    def remove(self, name: str) -> None:
        """Delete a name and its tables."""
        self._shelf.remove(name)

    def catalog(self) -> pa.Table:
        """A row for each name. One that cannot be opened is of kind ``damaged`` or ``newer``."""
        if not self.path.is_dir():
            raise StoreError(
                f"There is no store at {self.path}. Check --store, or save to it first."
            )
        rows: list[dict[str, Any]] = []
        with self._shelf.lock():
            for name in self._shelf.names():
                try:
                    record = self._shelf.open(name).record
                except StoreError as error:
                    kind = "newer" if isinstance(error, NewerFormat) else "damaged"
                    rows += [{"name": name, "kind": kind, "source": error.message}] * (name in self)
                    continue
                sizes = [table["rows"] for table in record["tables"].values()]
                rows.append(
                    record | {"name": name, "tables": [*record["tables"]], "rows": sizes[0]}
                )
        return pa.Table.from_pylist(rows, _CATALOG)

    def sql(self, query: str) -> pa.Table:
        """Run a SELECT in which each name is a schema, and the view ``catalog`` lists them."""
        return self.source(query).table()

    def source(self, query: str) -> Query:
        """The rows of a SELECT as a source for ``read_transactions`` or ``read_rankings``."""
        return Query(query, lambda: self._connect(query))

    @contextmanager
    def _connect(self, query: str) -> Iterator[database.Connection]:
        """Only what the query mentions is opened, so that damage elsewhere does not stop it."""
        text = query.lower()
        browsing = any(word in text for word in ("show ", "information_schema", "duckdb_"))
        with self._shelf.lock(), database.connect({"catalog": self.catalog()}) as connection:
            for name in self._shelf.names():
                if browsing or re.search(rf'(?<![\w-]){re.escape(name)}"?\s*\.', text):
                    entry = self._shelf.open(name)
                    for table in entry.record["tables"]:
                        database.attach_parquet(connection, name, table, str(entry.path(table)))
            yield connection


def _origin(entry: Entry) -> Origin:
    record = entry.record
    codes = record.get("notice_codes") or ["uncoded"] * len(record["notices"])
    notices, inputs = tuple(map(Notice, codes, record["notices"])), tuple(record["inputs"])
    return Origin(record["source"], record["description"], notices, inputs)


def _from_store(entry: Entry, origin: Origin) -> Origin:
    return changed(
        origin, description=f"From the store, {excerpt(entry.name)}. {origin.description}"
    )


def _result(entry: Entry) -> Result:
    tables = {table: entry.read(table) for table in entry.record["tables"]}
    return Result(entry.record["kind"], tables, entry.record["parameters"], _origin(entry))
