"""A stream of Arrow batches as a table, without collecting it."""

import tempfile
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace

import pyarrow as pa

from posetra.errors import InputError
from posetra.readers.scan.peeking import is_peeking
from posetra.readers.scan.table_stream import SAMPLE_ROWS, TableStream, in_batches, memory_table

_SPOOL_BYTES = 1 << 24
"""What was peeked at waits in memory up to this size, and in a temporary file beyond it."""


def streamed_table(name: str, start: Callable[[], Iterator[pa.RecordBatch]]) -> TableStream:
    """The rows of a stream. ``start`` runs once, unless the table is read whole a second time."""
    stream = _Rewindable(name, start)
    first = memory_table(name, pa.Table.from_batches(stream.head))

    def read(columns: list[str]) -> Iterator[pa.Table]:
        nonlocal stream
        if stream.is_spent:
            stream = _Rewindable(name, start)
        return in_batches((table.rename_columns(first.columns) for table in stream), columns)

    return replace(first, read=read)


class _Rewindable:
    """One run of a stream. Each pass starts with the batches of the sample and of earlier peeks."""

    def __init__(self, name: str, start: Callable[[], Iterator[pa.RecordBatch]]) -> None:
        self._rest = start()
        self.head: list[pa.RecordBatch] = []
        for batch in self._rest:
            self.head.append(batch)
            if sum(map(len, self.head)) >= SAMPLE_ROWS:
                break
        if not sum(map(len, self.head)):
            raise InputError(f"{name} has no rows. Give a source with data in it.")
        self.is_spent = False
        self._spool = tempfile.SpooledTemporaryFile(_SPOOL_BYTES)  # noqa: SIM115
        self._sizes: list[int] = []
        weakref.finalize(self, self._spool.close)

    def __iter__(self) -> Iterator[pa.Table]:
        yield from map(pa.table, self.head)
        self._spool.seek(0)
        for size in self._sizes:
            yield pa.ipc.open_stream(self._spool.read(size)).read_all()
        for batch in self._rest:
            if is_peeking():
                self._keep(batch)
            else:
                self.is_spent = True
            yield pa.table(batch)

    def _keep(self, batch: pa.RecordBatch) -> None:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        self._sizes.append(self._spool.write(sink.getvalue()))
