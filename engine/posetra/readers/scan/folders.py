"""The Parquet files that make up the table in a folder, and the columns that they leave out."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from posetra.errors import InputError
from posetra.readers.scan.delta import live_files
from posetra.readers.scan.text import Partitions


def folder_parts(folder: Path) -> dict[Path, Partitions]:
    """The Parquet files in and below a folder, whatever they are called."""
    root = _table_around(folder.resolve())
    if root is None:
        return live_parts(_parquet_below(folder), folder)
    # The log decides, so that a file which it names and which is gone is an error.
    inside = folder.resolve()
    return {
        folder / path.relative_to(inside) if path.is_relative_to(inside) else path: partitions
        for path, partitions in sorted(live_files(root).items())
        if inside == root or path.is_relative_to(inside)
    }


def live_parts(paths: Iterable[Path], base: Path) -> dict[Path, Partitions]:
    """These files, but for those that a Delta table around them has removed.

    Outside such a table, a folder below ``base`` that is called ``shop=north`` gives a column.
    """
    table_around, log_of = cache(_table_around), cache(live_files)
    parts: dict[Path, Partitions] = {}
    for path in paths:
        folder = path.parent.resolve()
        root = table_around(folder)
        if root is None or not (_is_parquet(path) or "_delta_log" in folder.parts):
            parts[path] = _named_by_folders(path, base)
        elif folder / path.name in log_of(root):
            parts[path] = log_of(root)[folder / path.name]
    return parts


def _table_around(folder: Path) -> Path | None:
    """The Delta table that a folder is, or lies in."""
    for above in (folder, *folder.parents):
        if (above / "_delta_log").is_dir():
            return above
        if (above / ".hoodie").is_dir() or any(above.glob("metadata/*.metadata.json")):
            raise InputError(
                f"{above} is an Iceberg or Hudi table, so its Parquet files are not its rows. "
                "Export it as plain Parquet, or read it with its own library and give the frame."
            )
    return None


def _named_by_folders(path: Path, base: Path) -> Partitions:
    below = path.parent.parts[len(base.parts) :]
    pairs = filter(None, (re.fullmatch(r"([^=]+)=(.*)", name) for name in below))
    return {
        unquote(pair[1]): None if pair[2] == "__HIVE_DEFAULT_PARTITION__" else unquote(pair[2])
        for pair in pairs
    }


def _parquet_below(folder: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """Each file once, however many links lead to it."""
    found: dict[Path, Path] = {}
    above = (*above, folder.resolve())
    for path in sorted(path for path in folder.iterdir() if path.name[0] not in "._"):
        if path.is_dir() and path.resolve() not in above:
            found = {part.resolve(): part for part in _parquet_below(path, above)} | found
        elif not path.is_dir() and _is_parquet(path):
            found.setdefault(path.resolve(), path)
    return sorted(found.values())


def _is_parquet(path: Path) -> bool:
    if path.suffix == ".parquet" or not path.is_file():
        return path.suffix == ".parquet"
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"
