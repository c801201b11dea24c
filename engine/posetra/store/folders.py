"""The store's files: immutable folders, and the small pointers that give them names.

A writer fills a staging folder, renames it, then swaps the pointer, so a name always leads to a
whole folder. Readers and writers share one lock, and never wait for each other's work. Folders
without a name are deleted only by whoever can briefly hold that lock alone.
"""

import itertools
import os
import re
import shutil
import stat
import uuid
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from posetra import files
from posetra.errors import InputError, StoreError, excerpt, listing
from posetra.remedies import Remedy, flag
from posetra.scratch import LockState, locked
from posetra.store import entry
from posetra.store.entry import Entry, NewerFormat, Tables

_NAME = r"[a-z0-9_][a-z0-9_-]{0,99}"
_FOLDER = re.compile(rf"({_NAME})\.[0-9a-f]{{16}}")
_STAGING = re.compile(r"\.staging-[0-9a-f]{16}(\.pointer)?")
_RESERVED = ("catalog", "information_schema", "main", "memory", "pg_catalog", "system", "temp")


class NameTaken(StoreError):
    """A name holds something other than what its writer expected."""


def check_name(name: str) -> str:
    """A name in lower case, as SQL and some file systems ignore case."""
    if not re.fullmatch(_NAME, name.lower()) or not name.isascii() or name.lower() in _RESERVED:
        raise InputError(
            f"{excerpt(name)} cannot be a name in the store. Use up to 100 letters, digits, _ and "
            f"-, and none of SQL's own names ({', '.join(_RESERVED)})."
        )
    return name.lower()


def numbered(name: str) -> Iterator[str]:
    """The name, and then the names to take if it is in use: NAME_2, NAME_3 and so on."""
    yield name
    yield from (f"{name[:90]}_{number}" for number in itertools.count(2))


class Folders:
    """The files of one store."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def names(self) -> list[str]:
        """The names in use."""
        found = (path.name.removesuffix(".posetra") for path in self.root.glob("*.posetra"))
        return sorted(name for name in found if re.fullmatch(_NAME, name))

    def has(self, name: str) -> bool:
        """Whether a name is in use."""
        return os.path.lexists(self._pointer(name))

    def _pointer(self, name: str) -> Path:
        return self.root / f"{check_name(name)}.posetra"

    def lock(self) -> AbstractContextManager[LockState]:
        """While this is held, no folder is deleted."""
        return locked(self.root / files.STORE_LOCK, alone=False, wait=True)

    def _changing_pointers(self) -> AbstractContextManager[LockState]:
        """Held for an instant, so that no pointer changes between a look at it and its swap."""
        return locked(self.root, alone=True, wait=True)

    def open(self, name: str) -> Entry:
        """The folder behind a name. Hold the lock for as long as its files are needed."""
        if not self.has(name):
            known = f"It has {listing(self.names())}" if self.names() else "It is empty or absent"
            raise StoreError(f"The store {self.root} has nothing named {excerpt(name)}. {known}.")
        return Entry.open(name.lower(), self._target(name.lower()))

    def _target(self, name: str) -> Path:
        folder = str(entry.read_json(self._pointer(name), name).get("folder"))
        match = _FOLDER.fullmatch(folder)
        if not match or match[1] != name or (self.root / folder).is_symlink():
            raise entry.damaged(name, "its pointer does not lead to a folder of its own")
        return self.root / folder

    def _current_folder(self, name: str) -> Path | None:
        """The folder behind a name, unless the name is free or damaged."""
        try:
            return self.open(name).folder
        except NewerFormat:
            raise
        except StoreError:
            return None

    def check_writable(self) -> None:
        """Refuse a store in which nothing can be saved, or that cannot be created."""
        if os.path.exists(self.root) and not os.path.isdir(self.root):
            raise StoreError(f"The store {self.root} is a file. Give a folder.")
        root = self.root.absolute()
        files.check_writable(next(p for p in (root, *root.parents) if os.path.exists(p)), self.root)

    def check_free(self, name: str, replace: bool) -> None:
        """Refuse a store that cannot be written, and a name in use unless it may be replaced."""
        self.check_writable()
        if self.has(name):
            if not replace:
                raise NameTaken(
                    f"The store {self.root} already has {excerpt(name)}. Add "
                    f"{flag('replace', True)}, or choose another {flag('name')}.",
                    Remedy(name=next(n for n in numbered(name) if not self.has(n))),
                    Remedy(replace=True),
                )
            self._current_folder(name)

    def write(
        self,
        name: str,
        record: dict[str, Any],
        tables: Tables,
        *,
        replace: bool,
        base: Entry | None = None,
        continued: Collection[str] = (),
    ) -> None:
        """Store tables under a name.

        With a ``base``, the tables in ``continued`` are added to its own, and ``NameTaken`` is
        raised if the name no longer leads to it.
        """
        self.check_free(name, replace)
        name, token = name.lower(), uuid.uuid4().hex[:16]
        staging, folder = self.root / f".staging-{token}", self.root / f"{name}.{token}"
        pointer = staging.with_suffix(".pointer")
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):  # It may be another user's, and not ours to touch.
                (self.root / files.STORE_LOCK).touch(exist_ok=False)
            self.sweep()
            with self.lock():
                staging.mkdir()
                with suppress(OSError):  # Whoever may write to the store may clear this away.
                    staging.chmod(stat.S_IMODE(self.root.stat().st_mode) | stat.S_IRWXU)
                entry.fill(staging, record, tables, dict.fromkeys(continued, base) if base else {})
                target = {"format_version": entry.FORMAT_VERSION, "folder": folder.name}
                entry.write_json(pointer, target)
                files.sync_folder(staging)
                staging.rename(folder)
                files.sync_folder(self.root)
                with self._changing_pointers():
                    self._publish(pointer, name, replace, base)
                files.sync_folder(self.root)
        except OSError as error:
            raise files.cannot_write(self.root, error) from error
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            with suppress(OSError):
                pointer.unlink()
            self.sweep()

    def _publish(self, pointer: Path, name: str, replace: bool, base: Entry | None) -> None:
        if not replace:
            try:
                # Unlike a rename, a link fails if another writer has taken the name meanwhile.
                os.link(pointer, self._pointer(name))
                return
            except OSError:
                self.check_free(name, replace=False)
        displaced = self._current_folder(name)
        if base is not None and displaced != base.folder:
            raise NameTaken(f"{excerpt(name)} changed meanwhile. Try again.")
        if displaced is not None:
            with suppress(OSError):  # Without a lock, its readers are safe until it is stale.
                os.utime(displaced)
        os.replace(pointer, self._pointer(name))

    def remove(self, name: str) -> None:
        """Forget a name, even a damaged one, and delete what Posetra wrote for it."""
        if not self.has(name):
            self.open(name)
        with self._changing_pointers():
            folder = self._current_folder(name)
            try:
                self._pointer(name).unlink(missing_ok=True)
            except OSError as error:
                raise files.cannot_write(self.root, error) from error
        self.sweep(removed=folder)

    def sweep(self, removed: Path | None = None) -> None:
        """Delete the leftovers of killed writers, and folders that have lost their names.

        Where there are no locks, only age shows that nobody is at work in a folder. The one that
        the user has just ``removed`` goes at once.
        """
        with locked(self.root / files.STORE_LOCK, alone=True, wait=False) as state:
            if state == "busy" or not self.root.is_dir():
                return
            for path in list(self.root.glob("*")):
                with suppress(OSError, StoreError):
                    if state == "held" or path == removed or files.is_stale(path):
                        self._discard_if_unused(path)

    def _discard_if_unused(self, path: Path) -> None:
        if path.is_symlink():
            return
        if _STAGING.fullmatch(path.name):
            (shutil.rmtree if path.is_dir() else os.unlink)(path)
        elif match := _FOLDER.fullmatch(path.name):
            name = match[1]
            # A damaged name raises here, and keeps its folders: one may be all that is left.
            if self.has(name) and path == self.open(name).folder:
                return
            with locked(path / files.RECORD, alone=True, wait=False) as state:
                if state == "busy":  # A log that was loaded from here is still in use.
                    return
                if (path / files.RECORD).exists():
                    Entry.open(name, path).delete()
            path.rmdir()
