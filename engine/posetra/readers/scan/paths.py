"""The files that a name stands for: a path, a glob, a folder, standard input or a zip archive."""

import errno
import glob
import itertools
import os
import re
import shutil
import sys
import weakref
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from posetra import scratch
from posetra.errors import InputError, excerpt, listing, suggestion
from posetra.readers.scan.folders import folder_parts, live_parts
from posetra.readers.scan.text import File, Partitions, damaged
from posetra.remedies import Remedy

_NO_DATA = re.compile(r"/$|(^|/)(\.|__MACOSX)")
"""A zip archive's folders and hidden files."""


def paths_of(name: str) -> dict[Path, Partitions]:
    """The files that a path, a glob or a folder of Parquet stands for."""
    path = Path(os.path.expanduser(name))
    try:
        if name and path.is_dir():
            if found := folder_parts(path):
                return found
            raise _no_parquet(name, path)
        if name and path.exists():
            return {path: {}}
        matches = filter(os.path.isfile, sorted(glob.glob(str(path), recursive=True)))
        base = Path(*itertools.takewhile(lambda part: not glob.has_magic(part), path.parts))
        if found := live_parts(map(Path, matches), base):
            return found
        near = suggestion(path.name, os.listdir(path.parent)) if path.parent.is_dir() else ""
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        near = f" ({getattr(error, 'strerror', error)}.)"
    raise InputError(
        f"There is no file {excerpt(name, 200)}.{near} Give a file, a glob, a "
        "folder of Parquet, example:NAME, or a name in a store."
    )


def _no_parquet(name: str, folder: Path) -> InputError:
    suffixes = [path.suffix for path in folder.iterdir() if path.is_file() and path.suffix]
    usual = max(suffixes, key=suffixes.count, default=".csv")
    pattern = os.path.join(glob.escape(str(folder)), f"*{usual}")
    return InputError(
        f"The folder {excerpt(name)} holds no Parquet file with rows. "
        f"For other files give a glob, such as '{pattern}'.",
        *([Remedy(data=pattern)] if suffixes else []),
    )


def files_of(name: str) -> list[File]:
    """Each file of a name or of '-'."""
    if name == "-":
        return [_copied("standard input", sys.stdin.buffer)]
    found = []
    for path, partitions in paths_of(name).items():
        file = File(printable(str(path)), path, partitions)
        if not path.is_file():
            with file.open() as pipe:
                file = _copied(file.name, pipe)
        found.append(file)
    return found


def printable(path: str) -> str:
    """A path whose bytes need not be UTF-8, as text."""
    return os.fsencode(path).decode(errors="replace")


def unzipped(file: File) -> File:
    """The one file in a zip archive. Workbooks, and files that are no archive, pass."""
    with file.open() as raw:
        if raw.read(4) != b"PK\x03\x04":
            return file
        from zipfile import BadZipFile, ZipFile

        try:
            archive = ZipFile(raw)
            names = [name for name in archive.namelist() if not _NO_DATA.search(name)]
            if "[Content_Types].xml" in names or "mimetype" in names:
                return file
            if len(names) == 1:
                return _copied(f"{file.name}/{names[0]}", archive.open(names[0]))
        except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise
            raise damaged(file.name, error) from error
    raise InputError(
        f"{file.name} is a zip archive of {listing(names) or 'nothing'}. "
        "Unpack it, and give the file with the data."
    )


def _copied(name: str, pipe: IO[bytes]) -> File:
    """A pipe can be read only once, so it goes to a file that lasts as long as it is in use."""
    cleanup = ExitStack()
    file = File(name, cleanup.enter_context(scratch.folder()) / "copy")
    weakref.finalize(file, cleanup.close)
    with file.path.open("wb") as copy:
        shutil.copyfileobj(pipe, copy)
    return file
