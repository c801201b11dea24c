"""One stored folder: its record, its tables' files, and the checksums that guard them."""

import itertools
import json
import os
import re
import shutil
import weakref
import zlib
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa

from posetra import files
from posetra.errors import StoreError, excerpt
from posetra.files import RECORD
from posetra.remedies import flag
from posetra.scratch import locked

FORMAT_VERSION = 3

Tables: TypeAlias = Mapping[str, Iterable[pa.Table]]
"""Each table as one or more pieces. A piece becomes a row group."""

Packed: TypeAlias = tuple[dict[str, Any], dict[str, Iterable[pa.Table]]]
"""The record's details, and each table's pieces."""

_MOST_GROUP_ROWS = 1 << 22


class NewerFormat(StoreError):
    """Something was stored by a later version of Posetra."""


@dataclass(frozen=True)
class Entry:
    """One stored folder. A table has one file, and one more for each append."""

    name: str
    folder: Path
    record: dict[str, Any]

    @classmethod
    def open(cls, name: str, folder: Path) -> "Entry":
        """The folder with its record, once that is known to be as it was written."""
        record = read_json(folder / RECORD, name)
        if record.pop("crc32", None) != _record_checksum(record):
            raise damaged(name, f"{RECORD} has changed since it was written")
        if not all(re.fullmatch(r"\w+", table) for table in record["tables"]):
            raise damaged(name, f"{RECORD} names a table outside its folder")
        return cls(name, folder, record)

    def checksums(self, table: str) -> list[int]:
        """The checksum of each of a table's files."""
        facts = self.record["tables"][table]
        return [facts["crc32"], *facts.get("appended", ())]

    def file_names(self, table: str) -> list[str]:
        """The names of a table's files."""
        return [_file_name(table, part) for part in range(len(self.checksums(table)))]

    def path(self, table: str, part: int = 0) -> Path:
        """One of a table's files, once it is known to be as it was written."""
        path = self.folder / _file_name(table, part)
        try:
            intact = _checksum(path) == self.checksums(table)[part]
        except OSError as error:
            raise damaged(self.name, f"{path.name}: {error.strerror}") from error
        if not intact:
            raise damaged(self.name, f"{path.name} has changed since it was written")
        return path

    def paths(self, table: str) -> list[Path]:
        """All of a table's files, checked."""
        return [self.path(table, part) for part in range(len(self.checksums(table)))]

    def read(self, table: str) -> pa.Table:
        """A whole table that is never appended to."""
        import pyarrow.parquet as pq

        with pa.OSFile(os.fsencode(self.path(table))) as file:
            return pq.ParquetFile(file).read()

    def keep_for(self, reader: object) -> None:
        """Keep the folder from being deleted for as long as ``reader`` lives.

        Call this under the store's lock. It takes one open file, however many the tables have.
        """
        held = ExitStack()
        held.enter_context(locked(self.folder / RECORD, alone=False, wait=True))
        weakref.finalize(reader, held.close)

    def delete(self) -> None:
        """Delete the files that Posetra wrote. The record goes last, as it lists the others."""
        for table in self.record["tables"]:
            for name in self.file_names(table):
                (self.folder / name).unlink(missing_ok=True)
        (self.folder / RECORD).unlink()


def fill(
    folder: Path, record: dict[str, Any], tables: Tables, earlier: Mapping[str, Entry]
) -> None:
    """Write a new folder. A table that is in ``earlier`` continues that entry's table."""
    written = {}
    for table, pieces in tables.items():
        if table in earlier:
            written[table] = _continue_table(folder, table, pieces, earlier[table])
        else:
            written[table] = _write_table(folder / _file_name(table, 0), pieces)
    record = {**record, "format_version": FORMAT_VERSION, "tables": written}
    record = json.loads(json.dumps(record, default=_plain))
    write_json(folder / RECORD, record | {"crc32": _record_checksum(record)})


def _file_name(table: str, part: int) -> str:
    return f"{table}.{part}.parquet" if part else f"{table}.parquet"


def _continue_table(
    folder: Path, table: str, pieces: Iterable[pa.Table], old: Entry
) -> dict[str, Any]:
    """The old files are linked, not read, so the time follows the new rows."""
    for name in old.file_names(table):
        if not (old.folder / name).exists():
            raise damaged(old.name, f"{name} is gone")
        try:
            os.link(old.folder / name, folder / name)
        except OSError:  # Some disks have no links, and a user may not link another's files.
            with open(old.folder / name, "rb") as source, files.durable(folder / name) as copy:
                shutil.copyfileobj(source, copy)
    first, *appended = old.checksums(table)
    if not pieces:
        return dict(old.record["tables"][table])
    new = _write_table(folder / _file_name(table, len(appended) + 1), pieces)
    rows = old.record["tables"][table]["rows"] + new["rows"]
    return {"rows": rows, "crc32": first, "appended": [*appended, new["crc32"]]}


def _write_table(path: Path, pieces: Iterable[pa.Table]) -> dict[str, Any]:
    import pyarrow.parquet as pq

    pieces = iter(pieces)
    first = next(pieces)
    rows = 0
    with (
        files.durable(path) as file,
        pq.ParquetWriter(file, first.schema, compression="zstd") as out,
    ):
        for piece in itertools.chain([first], pieces):
            out.write_table(piece, row_group_size=_MOST_GROUP_ROWS)
            rows += piece.num_rows
    return {"rows": rows, "crc32": _checksum(path)}


def _checksum(path: Path) -> int:
    checksum = 0
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _record_checksum(record: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(record, sort_keys=True).encode())


def _plain(value: Any) -> object:
    """NumPy's numbers and the like, for JSON."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def write_json(path: Path, content: dict[str, Any]) -> None:
    """Write a record or a pointer."""
    with files.durable(path) as file:
        file.write(json.dumps(content, indent=1).encode() + b"\n")


def read_json(path: Path, name: str) -> dict[str, Any]:
    """A record or a pointer, in a format that this Posetra knows."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        version = int(content["format_version"])
    except OSError as error:
        raise damaged(name, f"{path.name}: {error.strerror}") from error
    except (ValueError, TypeError, KeyError) as error:
        raise damaged(name, f"{path.name} cannot be read") from error
    if version > FORMAT_VERSION:
        raise NewerFormat(
            f"{excerpt(name)} was stored in format version {version} by a newer Posetra, and this "
            f"one reads up to version {FORMAT_VERSION}. Upgrade Posetra."
        )
    return content


def damaged(name: str, how: str) -> StoreError:
    """The error for a name whose files are not as they were written."""
    return StoreError(
        f"{excerpt(name)} is damaged in the store: {how}. Restore it from a backup, or run its "
        f"command again with {flag('replace', True)}."
    )
