"""``read_variables``: from any source of a table to a ``VariableTable``."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from posetra import limits
from posetra.errors import InputError, LimitError, counted, excerpt, listing
from posetra.numerics.arrays import Array, Ids
from posetra.options.variables import VariablesOptions
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.source import is_spark, open_source
from posetra.readers.variables.columns import ColumnReader
from posetra.readers.variables.kinds import OTHER, variable_of
from posetra.remedies import Remedy, flag
from posetra.runtime import progress, resources
from posetra.tables.columns import to_numpy
from posetra.tables.names import Columns
from posetra.tables.origin import Notice, Origin
from posetra.tables.rankings import Rankings
from posetra.tables.spool import Spool
from posetra.tables.transactions import Transactions
from posetra.tables.variables import Rows, Variable, VariableTable

_QUANTILE_CELLS = 4_000_000
"""Past this many cells, quantiles come from evenly spaced rows."""


def read_variables(
    data: object, options: VariablesOptions, weight: Columns, id: Columns
) -> VariableTable:
    """Stream the source once. Rows that do not fit in memory wait in a temporary file."""
    if isinstance(data, Transactions | Rankings) or is_spark(data):
        raise InputError(
            "`variables` reads the columns of a table, and neither imported data nor a Spark "
            "DataFrame. Give the file, a frame or a query."
        )
    source = open_source(data)
    table = source.table(
        [options.columns, options.ordered, options.nominal, options.by, weight, id]
    )
    weights = table.find_one(weight or table.defaults.get("weight"), flag("weight"))
    by = table.find(options.by, flag("by"))
    names, ordered, nominal = _named(table, options, weights + by + table.find(id, flag("id")))
    declared = table.defaults.get("nominal", ())
    readers = [
        ColumnReader(name, table.delimiter, tuple(nominal), is_declared=name in declared)
        for name in names
    ]
    kept = _Kept(readers, by, weights)
    kept.read(table)
    if not kept.total:
        raise InputError(f"{table.name} has no row that counts. Check its weights and its strata.")

    step, first, parts = kept.length * len(names) // _QUANTILE_CELLS + 1, 0, []
    for rows in kept.batches(range(len(names))):
        parts.append(rows.take(np.arange(-first % step, len(rows.counts), step)))
        first += len(rows.counts)
    counts = np.concatenate([part.counts for part in parts])
    columns = []
    for at, reader in enumerate(readers):
        sample = np.concatenate([part.cells[at] for part in parts])
        columns.append(variable_of(reader, sample, counts, kept.total, reader.name in ordered))
    used = [at for at, column in enumerate(columns) if column.levels]
    if len(used) < 2:
        raise InputError(
            f"{table.name} has {counted(len(used), 'column')} to test, and a link needs two. "
            f"{_left_out(columns)}Give a table with a column for each variable."
        )

    kinds = Counter(columns[at].kind for at in used)
    said = ", ".join(
        counted(count, kind) if kind == "measurement" else f"{count} {kind}"
        for kind, count in kinds.most_common()
    )
    sizes = f"{counted(kept.total, 'row')}, {len(used):,} variables ({said})"
    notices = [*table.notices, *source.option_notices(), *_notices(kept, columns, ordered)]
    description = f"Read {source.reading} as a table: {sizes}."
    return VariableTable(
        columns=tuple(columns),
        batches=lambda: kept.batches(used),
        length=kept.length,
        total=kept.total,
        by=tuple(by),
        strata=max(len(kept.strata), 1),
        origin=Origin(source.name, description, tuple(notices), source.inputs),
    )


def _named(
    table: TableStream, options: VariablesOptions, taken: list[str]
) -> tuple[list[str], list[str], list[str]]:
    """The columns to read, and those of them that the user called ordered and nominal."""
    single = [name for name in table.others() if not pa.types.is_nested(table.sample[name].type)]
    if lists := [name for name in table.others(single) if not options.columns]:
        text = f"Left out {listing(lists, 6)}: a variable has a single value in each row."
        table.notices.append(Notice("left_out", text))
    names = table.find(options.columns, flag("columns")) or single
    names = [name for name in names if name not in taken]
    if len(names) > limits.VARIABLES:
        raise LimitError(
            f"{table.name} has {len(names):,} columns to test, and the limit is "
            f"{limits.VARIABLES:,}. Choose some with {flag('columns')}. If the columns are items "
            "that a row holds or lacks, use `interactions`.",
            Remedy("interactions"),
        )
    ordered = table.find(options.ordered, flag("ordered"))
    nominal = table.find(options.nominal, flag("nominal"))
    if both := [name for name in ordered if name in nominal]:
        raise InputError(
            f"{flag('ordered')} and {flag('nominal')} both name {listing(both)}. Choose one."
        )
    for option, found in {"ordered": ordered, "nominal": nominal}.items():
        if found and set(found).isdisjoint(names):
            raise InputError(
                f"{flag(option)} names {listing(found)}, which is not among the columns to test. "
                f"Leave out {flag(option)}.",
                Remedy(**{option: None}),
            )
    return names, ordered, nominal


@dataclass
class _Kept:
    """The rows that count. Each array of each batch is one entry of a spool."""

    readers: list[ColumnReader]
    by: list[str]
    weights: list[str]
    strata: dict[str, int] = field(default_factory=dict)
    length: int = 0
    total: int = 0
    without_stratum: int = 0
    _types: list[np.dtype[np.generic]] = field(default_factory=list)
    _spool: Spool = field(default_factory=lambda: Spool(resources().working_bytes // 64))

    def read(self, table: TableStream) -> None:
        first_row = 0
        with progress(f"Reading {table.name}") as advance:
            for batch in table.read([*(own.name for own in self.readers), *self.by, *self.weights]):
                counts = np.ones(len(batch), dtype=np.int64)
                for name in self.weights:
                    counts = values.counts(
                        batch[name], name, first_row=first_row, delimiter=table.delimiter
                    )
                strata = self._strata(batch)
                self.without_stratum += int(counts[strata < 0].sum())
                counts[strata < 0] = 0
                for reader in self.readers:
                    self._keep(reader.read(batch[reader.name], counts, first_row))
                self._keep(strata[counts > 0].astype(np.uint8))
                self._keep(counts[counts > 0])
                self.length += int(np.count_nonzero(counts))
                self.total += int(counts.sum())
                first_row += len(batch)
                advance(len(batch))

    def batches(self, columns: Sequence[int]) -> Iterator[Rows]:
        width = len(self.readers)
        for start in range(0, len(self._types), width + 2):
            *cells, strata, counts = (
                self._array(start + at) for at in (*columns, width, width + 1)
            )
            yield Rows(cells, strata, counts)

    def _keep(self, array: Array) -> None:
        self._types.append(array.dtype)
        self._spool.append(pa.record_batch({"bytes": array.view(np.uint8)}))

    def _array(self, entry: int) -> Array:
        return to_numpy(self._spool[entry]["bytes"]).view(self._types[entry])

    def _strata(self, batch: pa.Table) -> Ids:
        """Each row's stratum, or -1 if one of its columns has a gap."""
        if not self.by:
            return np.zeros(len(batch), dtype=np.int64)
        is_known = np.ones(len(batch), dtype=bool)
        for name in self.by:
            codes, texts = values.encode(batch[name])
            valid = [bool(text) and not values.is_placeholder(text) for text in texts.to_pylist()]
            is_known &= np.array(valid)[codes]
        codes, keys = values.encode(values.joined([batch[n] for n in self.by]).filter(is_known))
        numbers = [self.strata.setdefault(key, len(self.strata)) for key in keys.to_pylist()]
        if len(self.strata) > limits.VARIABLE_STRATA:
            raise LimitError(
                f"{flag('by')} divides the rows into more than {limits.VARIABLE_STRATA} strata, "
                "which is the limit. Give coarser columns. As a variable, a column is held fixed "
                f"for the direct links without {flag('by')}.",
                Remedy(by=None),
            )
        strata = np.full(len(batch), -1)
        strata[is_known] = np.array(numbers, dtype=np.int64)[codes]
        return strata


def _left_out(columns: Sequence[Variable]) -> str:
    """A sentence for each reason to leave out a column, with a space after it."""
    names: dict[str, list[str]] = {}
    for column in columns:
        if not column.levels:
            why = f"as an id, since {column.reason}" if column.kind == "id" else f"as {column.kind}"
            names.setdefault(why, []).append(column.name)
    return "".join(f"Left out {listing(own, 6)} {why}. " for why, own in names.items())


def _notices(kept: _Kept, columns: Sequence[Variable], ordered: list[str]) -> list[Notice]:
    texts = [("left_out", _left_out(columns).strip())]
    if words := sorted(set().union(*(reader.placeholders for reader in kept.readers))):
        texts.append(("placeholder_gaps", f"Read {listing(words)} as a gap."))
    if rows := kept.without_stratum:
        texts.append(("no_stratum", f"Left out {counted(rows, 'row')} without {listing(kept.by)}."))
    if pooled := [column.name for column in columns if column.levels[-1:] == (OTHER,)]:
        texts.append(("pooled_levels", f"The rarest values of {listing(pooled)} count as {OTHER}."))
    orders = {
        column.levels: column.name
        for column, reader in zip(columns, kept.readers, strict=True)
        if column.levels and column.name in ordered and reader.is_text
    }
    for levels, name in orders.items():
        text = (
            f"Ordered {excerpt(name)} as {listing(levels)}. For another order, number its values "
            "or give a frame with ordered categories."
        )
        texts.append(("text_order", text))
    return [Notice(code, text) for code, text in texts if text]
