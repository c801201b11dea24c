"""Writing a file so that it is whole or absent, and never takes the place of an input."""

import os
import re
import tempfile
import time
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from posetra.errors import InputError, StoreError, excerpt
from posetra.remedies import flag

RECORD = "record.json"
STORE_LOCK = ".posetra-lock"

_PARTIAL = re.compile(r"\.posetra-[0-9a-f]{32}\.partial")
_STALE_SECONDS = 3600


def check_output(
    out: str | os.PathLike[str], suffixes: Collection[str], inputs: Iterable[str] = ()
) -> Path:
    """The real path of an output file, if it may be written."""
    path, name = Path(os.path.realpath(os.path.expanduser(out))), excerpt(os.fspath(out), 200)
    if Path(out).suffix.lower() not in suffixes:
        raise InputError(
            f"{flag('out')} {name} has no known format. End it in: {', '.join(suffixes)}."
        )
    if os.path.isdir(path) or not os.path.isdir(path.parent):
        problem = "is a folder" if os.path.isdir(path) else "is in a folder that does not exist"
        raise InputError(f"{flag('out')} {name} {problem}. Give a file in an existing folder.")
    if os.path.exists(path.parent / RECORD) and os.path.exists(path.parent.parent / STORE_LOCK):
        raise InputError(
            f"{flag('out')} {name} is inside stored data, which never change. Choose another."
        )
    if os.path.exists(path) and any(os.path.exists(i) and path.samefile(i) for i in inputs):
        raise InputError(
            f"{flag('out')} {name} is an input, and would be lost. Choose another name."
        )
    check_writable(path.parent, path)
    return path


def check_writable(folder: Path, destination: Path) -> None:
    """Refuse a destination whose folder takes no new file. Only trying tells that for sure."""
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise cannot_write(destination, error) from error


@contextmanager
def durable(path: Path) -> Iterator[IO[bytes]]:
    """A new file, which is on the disk when the block ends."""
    with open(path, "xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def sync_folder(path: Path) -> None:
    """Put a folder's entries on the disk, where the system allows it."""
    with suppress(OSError):
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


@contextmanager
def _named_when_whole(path: Path) -> Iterator[IO[bytes]]:
    """Like ``durable``, but on Linux the file has no name yet, so a kill leaves nothing."""
    with ExitStack() as stack:
        try:
            own_files = os.open("/proc/self/fd", os.O_RDONLY)
            stack.callback(os.close, own_files)
            handle = os.open(path.parent, os.O_TMPFILE | os.O_RDWR, 0o666)
        except (AttributeError, OSError):
            handle = None
        if handle is None:
            yield stack.enter_context(durable(path))
            return
        with open(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
            os.link(str(handle), path, src_dir_fd=own_files)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of ``path`` only once it is complete."""
    partial = path.with_name(f".posetra-{uuid.uuid4().hex}.partial")
    try:
        with _named_when_whole(partial) as file:
            yield file
        if path.exists():
            os.chmod(partial, path.stat().st_mode & 0o777)
        os.replace(partial, path)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            partial.unlink()
    with suppress(OSError):
        for name in filter(_PARTIAL.fullmatch, os.listdir(path.parent)):
            if is_stale(path.parent / name):
                os.unlink(path.parent / name)


def is_stale(path: Path) -> bool:
    """Whether nothing has written here for so long that its writer must have been killed."""
    return time.time() - path.lstat().st_mtime > _STALE_SECONDS


def cannot_write(path: Path, error: OSError) -> StoreError:
    """The error for a full disk and the like."""
    return StoreError(
        f"Cannot write to {path}: {error.strerror or error}. Nothing was changed. "
        "Free some space, check the permissions, or choose another place."
    )
