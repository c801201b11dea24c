"""``Store``: data sets, models and results under names, as Parquet that SQL can ask."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace as changed
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from posetra import database, files
from posetra.errors import InputError, StoreError, counted, excerpt
from posetra.remedies import flag
from posetra.result import Result
from posetra.store import views
from posetra.store.entry import Entry, NewerFormat, Packed
from posetra.store.folders import Folders, NameTaken
from posetra.tables.origin import Notice, Origin
from posetra.tables.rankings import Rankings
from posetra.tables.transactions import Transactions
from posetra.user_sql import Query, lists_tables
from posetra.version import __version__

_SEVERAL = "several imports"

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
        self._folders = Folders(self.path)

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._folders.names()

    def save(self, name: str, content: Any, *, replace: bool = False, append: bool = False) -> None:
        """Keep a Result, Transactions, Rankings, LabelRanker or Suggester. See also ``append``."""
        if append:
            if replace:
                raise InputError(
                    f"{flag('append', True)} adds to a name, and {flag('replace', True)} starts "
                    "it anew. Keep one."
                )
            self.append(name, content)
            return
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
        elif hasattr(content, "suggest") or hasattr(content, "suggestions"):
            from posetra.store.suggesters import pack_suggester

            suggestions, content = getattr(content, "suggestions", None), content.model
            kind, packed = "suggester", pack_suggester(content, suggestions)
        else:
            raise InputError(
                f"A {type(content).__name__} cannot be stored. Give a result, a fitted model, or "
                "what read_transactions or read_rankings returns."
            )
        details, tables = packed
        record = _record(kind, content.origin, parameters, details)
        self._folders.write(name, record, tables, replace=replace)

    def append(self, name: str, data: Transactions) -> int:
        """Add orders to a stored log of order lines, or start one, and tell how many were new.

        Orders that the log already has are skipped. If one differs from the stored order of its
        id, nothing is added. Of two appends at once, the slower starts again, so both count.
        """
        if not isinstance(data, Transactions) or not data.has_orders:
            raise InputError(
                f"{flag('append', True)} adds order lines, which it tells apart by their order "
                f"ids. Read them with {flag('id')} and {flag('item')}, or leave "
                f"{flag('append', True)} out."
            )
        while True:
            try:
                with suppress(NameTaken), self._folders.lock():
                    if self._folders.has(name):
                        return self._extend(self._folders.open(name), data)
                    self.save(name, data)
                    return sum(map(len, data.order_batches()))
            finally:
                self._folders.sweep()

    def _extend(self, entry: Entry, data: Transactions) -> int:
        from posetra.store import appending

        addition = appending.plan(entry, data)
        if addition.new_orders or not addition.items.equals(entry.read("items")):
            origin = _after_append(entry, data.origin, addition.details["total"], addition.items)
            self._folders.write(
                entry.name,
                _record("transactions", origin, {}, addition.details),
                addition.tables,
                replace=True,
                base=entry,
                continued=addition.continued,
            )
        return addition.new_orders

    def load(self, name: str) -> Any:
        """What was saved under a name."""
        with self._folders.lock():
            entry = self._folders.open(name)
            kind = entry.record["kind"]
            if kind == "model":
                from posetra.api.ranker import LabelRanker
                from posetra.store.models import unpack_model

                model, labels = unpack_model(entry)
                stored = changed(model, origin=_from_store(entry, model.origin))
                return LabelRanker._from_model(stored, labels)
            if kind == "suggester":
                from posetra.api.suggest import Suggester
                from posetra.store.suggesters import unpack_suggester

                return Suggester.of(unpack_suggester(entry, _from_store(entry, _origin(entry))))
            if kind not in ("transactions", "rankings"):
                return _result(entry)
            from posetra.store import rankings, transactions

            unpack = (
                rankings.unpack_rankings if kind == "rankings" else transactions.unpack_transactions
            )
            return unpack(entry, changed(_from_store(entry, _origin(entry)), name=entry.name))

    def kind(self, name: str) -> str:
        """``transactions``, ``rankings``, ``model``, ``suggester``, or a result's analysis."""
        with self._folders.lock():
            return str(self._folders.open(name).record["kind"])

    def check_free(self, name: str, *, replace: bool = False) -> None:
        """Raise now what ``save`` would raise about this name."""
        self._folders.check_free(name, replace)

    def check_writable(self) -> None:
        """Raise now what ``save`` would raise about the folder."""
        self._folders.check_writable()

    def remove(self, name: str) -> None:
        """Delete a name and its tables."""
        self._folders.remove(name)

    def catalog(self) -> pa.Table:
        """A row for each name. One that cannot be opened is of kind ``damaged`` or ``newer``."""
        if not self.path.is_dir():
            raise StoreError(
                f"There is no store at {self.path}. Check {flag('store')}, or save to it first."
            )
        rows: list[dict[str, Any]] = []
        with self._folders.lock():
            for name in self._folders.names():
                try:
                    entry = self._folders.open(name)
                except StoreError as error:
                    kind = "newer" if isinstance(error, NewerFormat) else "damaged"
                    if name in self:  # It may just have been removed.
                        rows.append({"name": name, "kind": kind, "source": error.message})
                    continue
                first = next(iter(entry.record["tables"].values()))
                tables = views.table_names(entry)
                rows.append(entry.record | {"name": name, "tables": tables, "rows": first["rows"]})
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
        text, browsing = query.lower(), lists_tables(query)
        with self._folders.lock(), database.connect({"catalog": self.catalog()}) as connection:
            for name in self._folders.names():
                if browsing or re.search(rf'(?<![\w-]){re.escape(name)}"?\s*\.', text):
                    views.attach(connection, self._folders.open(name))
            yield connection

    def export(self, names: Sequence[str], out: str | os.PathLike[str]) -> pa.Table:
        """See ``posetra.export``."""
        from posetra.store import handover

        if not names:
            raise InputError("There is nothing to export. Give one or more names in the store.")
        with self._folders.lock():
            entries = [self._folders.open(name) for name in dict.fromkeys(map(str.lower, names))]
            inputs = [path for entry in entries for path in entry.record["inputs"]]
            path = files.check_output(out, handover.SUFFIXES, inputs)
            return handover.write(entries, path, Path(out).suffix.lower())


def _record(
    kind: str, origin: Origin, parameters: dict[str, Any], details: dict[str, Any]
) -> dict[str, Any]:
    return {
        "kind": kind,
        "posetra": __version__,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "source": origin.name,
        "description": origin.description,
        "inputs": origin.inputs,
        "noun": origin.noun,
        "notices": [notice.text for notice in origin.notices],
        "notice_codes": [notice.code for notice in origin.notices],
        "parameters": parameters,
        "details": details,
    }


def _after_append(entry: Entry, new: Origin, baskets: int, items: pa.Table) -> Origin:
    """Of the notices, each of which speaks of one import, the latest of each kind stays."""
    old = _origin(entry)
    notices = {n.code: n if old.name == _SEVERAL else _about(old.name, n) for n in old.notices}
    notices |= {notice.code: _about(new.name, notice) for notice in new.notices}
    return Origin(
        name=_SEVERAL,
        description=f"Order lines from {_SEVERAL}, the last of {new.name}: "
        f"{old.baskets(baskets)}, {counted(items.num_rows, 'item')}.",
        notices=tuple(notices.values()),
        inputs=tuple(dict.fromkeys(old.inputs + new.inputs)),
        noun=old.noun,
    )


def _about(source: str, notice: Notice) -> Notice:
    return notice.after(f"In {source}: ")


def _origin(entry: Entry) -> Origin:
    record = entry.record
    codes = record.get("notice_codes") or ["uncoded"] * len(record["notices"])
    notices, inputs = tuple(map(Notice, codes, record["notices"])), tuple(record["inputs"])
    return Origin(record["source"], record["description"], notices, inputs, record.get("noun", ""))


def _from_store(entry: Entry, origin: Origin) -> Origin:
    return changed(
        origin, description=f"From the store, {excerpt(entry.name)}. {origin.description}"
    )


def _result(entry: Entry) -> Result:
    tables = {table: entry.read(table) for table in entry.record["tables"]}
    return Result(entry.record["kind"], tables, entry.record["parameters"], _origin(entry))
