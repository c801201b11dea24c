"""Record batches that stay in memory if they all fit a budget, and otherwise wait on disk."""

import os
import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from posetra.errors import LimitError
from posetra.remedies import flag
from posetra.runtime import resources


class Spool:
    """An append-only list of batches of one schema.

    Its file has no name, so not even a kill leaves it behind. One thread appends. After that, any
    number of threads and forked processes may read.
    """

    def __init__(self, room: int | None = None) -> None:
        """``room`` is the bytes to keep in memory: by default, an eighth of the job's."""
        self._room = resources().working_bytes // 8 if room is None else room
        self._held: list[pa.RecordBatch] = []
        self._bounds = array("q", [0])
        self._schema: pa.Schema = None
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._held) + len(self._bounds) - 1

    def append(self, batch: pa.RecordBatch) -> None:
        """Keep a batch."""
        if self._room > 0:
            self._room -= batch.nbytes
        self._held.append(batch)
        try:
            while self._room <= 0 and self._held:
                self._write(self._held.pop(0))
        except OSError as error:
            raise LimitError(
                "The data do not fit in memory, and the temporary folder failed: "
                f"{error.strerror}. Point TMPDIR at a disk with more room, or raise "
                f"{flag('memory_limit')}."
            ) from error

    def _write(self, batch: pa.RecordBatch) -> None:
        if self._file is None:
            # Without a buffer, closing the file has nothing left to write, and so cannot fail.
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (it lives as we do)
            self._schema = batch.schema
            weakref.finalize(self, self._file.close)
        unwritten = memoryview(batch.serialize())
        end = self._bounds[-1] + len(unwritten)
        while unwritten:
            unwritten = unwritten[self._file.write(unwritten) :]
        self._bounds.append(end)

    def __getitem__(self, index: int) -> pa.RecordBatch:
        if self._held:
            return self._held[index]
        start, end = self._bounds[index : index + 2]
        return pa.ipc.read_record_batch(pa.py_buffer(self._read(start, end - start)), self._schema)

    def _read(self, start: int, length: int) -> bytes:
        assert self._file is not None
        if hasattr(os, "pread"):  # Forked processes share the file's offset, which this leaves.
            return os.pread(self._file.fileno(), length, start)
        with self._lock:
            self._file.seek(start)
            return self._file.read(length)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        return (self[index] for index in range(len(self)))
