"""The data of a result: named Arrow tables, with the record of how they came about."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from posetra import database
from posetra.errors import InputError, excerpt
from posetra.tables.origin import Notice, Origin
from posetra.user_sql import Query, lists_tables


class Rows(NamedTuple):
    """A table of which the first rows cost far less than all of them."""

    total: int
    first: Callable[[int], pa.Table]

    def __call__(self) -> pa.Table:
        return self.first(self.total)


class ResultTables(Mapping[str, pa.Table]):
    """Tables by name. The first is the main one, and the last is the one-row ``summary``.

    ``present`` works on this. Analyses return its subclass ``Result``, which can also show itself.
    """

    def __init__(
        self,
        kind: str,
        tables: Mapping[str, pa.Table | Callable[[], pa.Table]],
        parameters: Mapping[str, Any],
        origin: Origin,
    ) -> None:
        """A large table may be given as a function, which is called when it is first asked for."""
        self.kind = kind
        self.parameters = dict(parameters)
        self.origin = origin
        self._tables = dict(tables)

    def __getitem__(self, name: str) -> pa.Table:
        if name not in self._tables:
            raise UnknownTable(
                f"There is no table {excerpt(name)} here. Choose one of: {', '.join(self)}."
            )
        if callable(table := self._tables[name]):
            self._tables[name] = table()
        return self._tables[name]

    def size(self, name: str) -> int:
        """A table's number of rows."""
        table = self._tables.get(name)
        return table.total if isinstance(table, Rows) else int(self[name].num_rows)

    def head(self, name: str, rows: int) -> pa.Table:
        """A table's first rows."""
        if isinstance(table := self._tables.get(name), Rows) and rows < table.total:
            return table.first(rows)
        return self[name].slice(0, rows)

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kind, dict(self), self.parameters, self.origin)

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        sizes = ", ".join(
            name if callable(table) else f"{name} ({table.num_rows:,})"
            for name, table in self._tables.items()
        )
        return f"<Result of {self.kind}: {sizes}>"

    @property
    def summary(self) -> dict[str, Any]:
        """The ``summary`` table's row."""
        row: dict[str, Any] = self["summary"].to_pylist()[0]
        return row

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What the user should know about the input and the result."""
        return self.origin.notices

    def sql(self, query: str) -> pa.Table:
        """Run a SELECT in which the tables go by their names."""
        # A table that is not made yet may be large, so it is made only if the query needs it.
        unneeded = {n for n, t in self._tables.items() if callable(t) and n not in query.lower()}
        tables = {name: self[name] for name in self if name not in unneeded or lists_tables(query)}
        return Query(query, lambda: database.connect(tables)).table()


class UnknownTable(InputError, KeyError):
    """A result has no table of that name."""

    __str__ = InputError.__str__


def summary_table(**facts: object) -> pa.Table:
    """A one-row table. A fact that does not apply is a null number."""
    columns = {k: pa.nulls(1, pa.float64()) if v is None else [v] for k, v in facts.items()}
    return pa.table(columns)
