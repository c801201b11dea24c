"""A file that was zipped."""

import errno
import re
import zlib

from posetra.errors import InputError, listing
from posetra.readers.scan.paths import copied
from posetra.readers.scan.text import File, damaged

_NO_DATA = re.compile(r"/$|(^|/)(\.|__MACOSX)")


def unzipped(file: File) -> File:
    """The one file in a zip archive. Workbooks, and files that are no archive, pass."""
    with file.open() as raw:
        if raw.read(4) != b"PK\x03\x04":
            return file
        import zipfile

        try:
            archive = zipfile.ZipFile(raw)
            names = [name for name in archive.namelist() if not _NO_DATA.search(name)]
            if "[Content_Types].xml" in names or "mimetype" in names:
                return file
            if len(names) == 1:
                return copied(f"{file.name}/{names[0]}", archive.open(names[0]))
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            RuntimeError,
            ValueError,
            OSError,
        ) as error:
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise
            raise damaged(file.name, error) from error
    raise InputError(
        f"{file.name} is a zip archive of {listing(names) or 'nothing'}. "
        "Unpack it, and give the file with the data."
    )
