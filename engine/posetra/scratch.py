"""Locks on files, and temporary folders that do not outlive a killed job for good."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal, TypeAlias

LockState: TypeAlias = Literal["held", "busy", "unavailable"]

_WORK, _SPILL = "posetra-work-", "posetra-spill-"
_ABANDONED_SECONDS = 24 * 3600


@contextmanager
def locked(path: Path, *, alone: bool, wait: bool) -> Iterator[LockState]:
    """Lock a file or a folder, alone or shared. The lock ends with its process, however that ends.

    The state is ``unavailable`` where the system has no such locks, or the path is absent.
    """
    state: LockState = "unavailable"
    with ExitStack() as stack:
        try:
            if sys.platform != "win32":
                import fcntl

                handle = _open_for_locking(path)
                stack.callback(os.close, handle)
                kind = fcntl.LOCK_EX if alone else fcntl.LOCK_SH
                fcntl.flock(handle, kind if wait else kind | fcntl.LOCK_NB)
                state = "held"
        except BlockingIOError:
            state = "busy"
        except OSError:
            pass
        yield state


def _open_for_locking(path: Path) -> int:
    """A network disk locks only what is open for writing. Elsewhere, reading is enough."""
    try:
        return os.open(path, os.O_RDWR)
    except OSError:
        return os.open(path, os.O_RDONLY)


@contextmanager
def folder() -> Iterator[Path]:
    """A private temporary folder. If the job is killed, the next job clears it."""
    _clear_abandoned()
    with (
        tempfile.TemporaryDirectory(prefix=_WORK, ignore_cleanup_errors=True) as name,
        locked(Path(name), alone=False, wait=True),
    ):
        yield Path(name)


def spill_path() -> str:
    """A name for DuckDB's temporary folder, which it makes only if it spills, and then removes."""
    _clear_abandoned()
    return os.path.join(tempfile.gettempdir(), _SPILL + os.urandom(16).hex())


def _clear_abandoned() -> None:
    """Delete the folders of killed jobs.

    A job locks its folder before it writes there, so one with files and no lock is abandoned.
    DuckDB's folders have no lock, and count as abandoned after a day without a write.
    """
    for path in Path(tempfile.gettempdir()).glob("posetra-*-*"):
        with suppress(OSError):
            written = [file.lstat().st_mtime for file in path.iterdir()]
            if not written or not path.name.startswith((_WORK, _SPILL)):
                continue
            with locked(path, alone=True, wait=False) as state:
                unlocked = state == "held" and path.name.startswith(_WORK)
                if unlocked or (
                    state != "busy" and time.time() - max(written) > _ABANDONED_SECONDS
                ):
                    shutil.rmtree(path)
