"""The store's files: immutable folders, and the small pointers that give them names.

A writer fills a staging folder, renames it, then swaps the pointer, so a name always leads to a
whole folder. Readers and writers share one lock, and never wait for each other. Folders without a
name are deleted only by whoever can briefly hold that lock alone.
"""

import json
import os
import re
import shutil
import sys
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa

from posetra import files
from posetra.errors import InputError, StoreError, excerpt, listing
from posetra.files import RECORD

FORMAT_VERSION = 2

Packed: TypeAlias = tuple[dict[str, Any], dict[str, Iterable[pa.Table]]]
"""The record's details, and each table's parts."""

_NAME = r"[a-z0-9_][a-z0-9_-]{0,99}"
_FOLDER = re.compile(rf"({_NAME})\.[0-9a-f]{{16}}")
_STAGING = re.compile(r"\.staging-[0-9a-f]{16}(\.pointer)?")
_RESERVED = ("catalog", "information_schema", "main", "memory", "pg_catalog", "system", "temp")


class NewerFormat(StoreError):
    """Something was stored by a later version of Posetra."""


def check_name(name: str) -> str:
    """A name in lower case, as SQL and some file systems ignore case."""
    if not re.fullmatch(_NAME, name.lower()) or not name.isascii() or name.lower() in _RESERVED:
        raise InputError(
            f"{excerpt(name)} cannot be a name in the store. Use up to 100 letters, digits, _ and "
            f"-, and none of SQL's own names ({', '.join(_RESERVED)})."
        )
    return name.lower()


@dataclass(frozen=True)
class Entry:
    """One stored folder."""

    name: str
    folder: Path
    record: dict[str, Any]

    def path(self, table: str) -> Path:
        """A table's file, once it is known to be as it was written."""
        path = self.folder / f"{table}.parquet"
        try:
            intact = _checksum(path) == self.record["tables"][table]["crc32"]
        except OSError as error:
            raise _damaged(self.name, f"{path.name}: {error.strerror}") from error
        if not intact:
            raise _damaged(self.name, f"{path.name} has changed since it was written")
        return path

    def read(self, table: str) -> pa.Table:
        """A whole table."""
        import pyarrow.parquet as pq

        with pa.OSFile(os.fsencode(self.path(table))) as file:
            return pq.ParquetFile(file).read()


class Shelf:
    """The files of one store."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def names(self) -> list[str]:
        """The names in use."""
        found = (path.name.removesuffix(".posetra") for path in self.root.glob("*.posetra"))
        return sorted(name for name in found if re.fullmatch(_NAME, name))

    def _pointer(self, name: str) -> Path:
        return self.root / f"{check_name(name)}.posetra"

    @contextmanager
    def lock(self, *, alone: bool = False) -> Iterator[bool]:
        """Hold the lock, and tell whether that worked. Asking to be ``alone`` never waits."""
        handle, held = None, False
        with suppress(OSError):
            path = self.root / files.STORE_LOCK
            handle = os.open(path, os.O_RDWR if os.access(path, os.W_OK) else os.O_RDONLY)
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
                held = True
        try:
            yield held
        finally:
            if handle is not None:
                os.close(handle)

    def open(self, name: str) -> Entry:
        """The folder behind a name. Hold the lock for as long as its files are needed."""
        if not os.path.lexists(self._pointer(name)):
            known = f"It has {listing(self.names())}" if self.names() else "It is empty or absent"
            raise StoreError(f"The store {self.root} has nothing named {excerpt(name)}. {known}.")
        return self._entry(name.lower(), self._target(name.lower()))

    def _target(self, name: str) -> Path:
        folder = str(_read_json(self._pointer(name), name).get("folder"))
        match = _FOLDER.fullmatch(folder)
        if not match or match[1] != name or (self.root / folder).is_symlink():
            raise _damaged(name, "its pointer does not lead to a folder of its own")
        return self.root / folder

    def _entry(self, name: str, folder: Path) -> Entry:
        record = _read_json(folder / RECORD, name)
        if record.pop("crc32", None) != _record_checksum(record):
            raise _damaged(name, f"{RECORD} has changed since it was written")
        if not all(re.fullmatch(r"\w+", table) for table in record["tables"]):
            raise _damaged(name, f"{RECORD} names a table outside its folder")
        return Entry(name, folder, record)

    def check_free(self, name: str, replace: bool) -> None:
        """Refuse to take a name that is in use, unless it may be replaced."""
        if os.path.exists(self.root) and not os.path.isdir(self.root):
            raise StoreError(f"The store {self.root} is a file. Give a folder.")
        if os.path.lexists(self._pointer(name)):
            if not replace:
                raise self._taken(name)
            self._check_not_newer(name)

    def _check_not_newer(self, name: str) -> None:
        try:
            self.open(name)
        except NewerFormat:
            raise
        except StoreError:
            return

    def _taken(self, name: str) -> StoreError:
        return StoreError(
            f"The store {self.root} already has {excerpt(name)}. "
            "Add --replace, or choose another --name."
        )

    def write(
        self,
        name: str,
        record: dict[str, Any],
        tables: Mapping[str, Iterable[pa.Table]],
        replace: bool,
    ) -> None:
        """Store tables, each given as one or more parts, under a name."""
        self.check_free(name, replace)
        name, token = name.lower(), uuid.uuid4().hex[:16]
        staging, folder = self.root / f".staging-{token}", self.root / f"{name}.{token}"
        pointer = staging.with_suffix(".pointer")
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            (self.root / files.STORE_LOCK).touch()
            self.sweep()
            with self.lock():
                staging.mkdir()
                written = {t: _write_table(staging / f"{t}.parquet", p) for t, p in tables.items()}
                record = {"format_version": FORMAT_VERSION, **record, "tables": written}
                record = json.loads(json.dumps(record, default=_plain))
                _write_json(staging / RECORD, record | {"crc32": _record_checksum(record)})
                _write_json(pointer, {"format_version": FORMAT_VERSION, "folder": folder.name})
                files.sync_folder(staging)
                staging.rename(folder)
                files.sync_folder(self.root)
                self._publish(pointer, name, replace)
                files.sync_folder(self.root)
        except OSError as error:
            raise files.cannot_write(self.root, error) from error
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            with suppress(OSError):
                pointer.unlink()
            self.sweep()

    def _publish(self, pointer: Path, name: str, replace: bool) -> None:
        if not replace:
            try:
                # Unlike a rename, a link fails if another writer has taken the name meanwhile.
                os.link(pointer, self._pointer(name))
                return
            except OSError:
                self.check_free(name, replace=False)
        os.replace(pointer, self._pointer(name))

    def remove(self, name: str) -> None:
        """Forget a name, even a damaged one, and delete what Posetra wrote for it."""
        if not os.path.lexists(self._pointer(name)):
            self.open(name)
        self._check_not_newer(name)
        try:
            self._pointer(name).unlink(missing_ok=True)
        except OSError as error:
            raise files.cannot_write(self.root, error) from error
        self.sweep()

    def sweep(self) -> None:
        """Delete the leftovers of killed writers, and folders that have lost their names."""
        with self.lock(alone=True) as alone, suppress(OSError):
            for path in list(self.root.iterdir()):
                # Windows has no such lock, so there only age shows that nobody is at work.
                with suppress(OSError, StoreError):
                    if alone or (sys.platform == "win32" and files.is_stale(path)):
                        self._discard_if_unused(path)

    def _discard_if_unused(self, path: Path) -> None:
        if path.is_symlink():
            return
        if _STAGING.fullmatch(path.name):
            (shutil.rmtree if path.is_dir() else os.unlink)(path)
        elif match := _FOLDER.fullmatch(path.name):
            name = match[1]
            # A damaged name raises here, and keeps its folders: one may be all that is left.
            if os.path.lexists(self._pointer(name)) and path == self.open(name).folder:
                return
            if (path / RECORD).exists():
                for table in self._entry(name, path).record["tables"]:
                    (path / f"{table}.parquet").unlink(missing_ok=True)
                (path / RECORD).unlink()
            path.rmdir()


def _write_table(path: Path, parts: Iterable[pa.Table]) -> dict[str, int]:
    import pyarrow.parquet as pq

    parts = iter(parts)
    first = next(parts)
    rows = first.num_rows
    with (
        files.durable(path) as file,
        pq.ParquetWriter(file, first.schema, compression="zstd") as out,
    ):
        out.write_table(first)
        for part in parts:
            out.write_table(part)
            rows += part.num_rows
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


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with files.durable(path) as file:
        file.write(json.dumps(content, indent=1).encode() + b"\n")


def _read_json(path: Path, name: str) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        version = int(content["format_version"])
    except OSError as error:
        raise _damaged(name, f"{path.name}: {error.strerror}") from error
    except (ValueError, TypeError, KeyError) as error:
        raise _damaged(name, f"{path.name} cannot be read") from error
    if version > FORMAT_VERSION:
        raise NewerFormat(
            f"{excerpt(name)} was stored in format version {version} by a newer Posetra, and this "
            f"one reads up to version {FORMAT_VERSION}. Upgrade Posetra."
        )
    return content


def _damaged(name: str, how: str) -> StoreError:
    return StoreError(
        f"{excerpt(name)} is damaged in the store: {how}. "
        "Restore it from a backup, or run its command again with --replace."
    )
