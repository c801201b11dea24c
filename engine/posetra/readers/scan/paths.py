"""The files that a name stands for."""

import glob
import os
import shutil
import sys
import tempfile
import weakref
from functools import partial
from pathlib import Path
from typing import IO

from posetra.errors import InputError, excerpt, suggestion
from posetra.readers.scan.folders import parquet_parts
from posetra.readers.scan.text import File
from posetra.remedies import flag


def paths_of(name: str) -> list[Path]:
    """The files that a path, a glob or a folder of Parquet stands for."""
    path = Path(name).expanduser()
    try:
        if name and path.is_dir():
            found = parquet_parts(path)
            if not found:
                raise InputError(
                    f"The folder {excerpt(name)} holds no Parquet file. "
                    f"For other files give a glob, such as '{path / '*.csv'}'."
                )
            return found
        if name and path.exists():
            return [path]
        matches = sorted(glob.glob(str(path), recursive=True))
        if found := [Path(match) for match in matches if os.path.isfile(match)]:
            return found
        near = suggestion(path.name, os.listdir(path.parent)) if path.parent.is_dir() else ""
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        near = f" ({getattr(error, 'strerror', error)}.)"
    raise InputError(
        f"There is no file {excerpt(name, 200)}.{near} Give a file, a glob, a folder of "
        f"Parquet, example:NAME, or a stored name with {flag('store')}."
    )


def files_of(name: str) -> list[tuple[File, str]]:
    """Each file of a name or of '-', with its path below the folder that was named."""
    if name == "-":
        return [(copied("standard input", sys.stdin.buffer), "")]
    found = []
    for path in paths_of(name):
        file = File(printable(str(path)), partial(_open_bytes, path))
        if not path.is_file():
            with file.open() as pipe:
                file = copied(file.name, pipe)
        below = os.path.relpath(path, os.path.commonpath([os.path.abspath(name), path.absolute()]))
        found.append((file, Path(below).as_posix()))
    return found


def printable(path: str) -> str:
    """A path whose bytes need not be UTF-8, as text."""
    return os.fsencode(path).decode(errors="replace")


def _open_bytes(path: Path | str) -> IO[bytes]:
    try:
        return open(path, "rb")
    except OSError as error:
        raise InputError(
            f"{printable(str(path))} cannot be opened: {error.strerror}. Check its permissions."
        ) from error


def copied(name: str, pipe: IO[bytes]) -> File:
    """A pipe can be read only once, so it goes to a file that lasts as long as it is in use."""
    handle, path = tempfile.mkstemp(prefix="posetra-")
    reopen = partial(_open_bytes, path)
    weakref.finalize(reopen, os.unlink, path)
    with open(handle, "wb") as copy:
        shutil.copyfileobj(pipe, copy)
    return File(name, reopen)
