"""The Parquet files that make up the table in a folder."""

import json
from pathlib import Path
from urllib.parse import unquote

from posetra.errors import InputError
from posetra.readers.scan.text import damaged


def parquet_parts(folder: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """The files in and below a folder, whatever they are called, and each once despite links."""
    if (folder / "_delta_log").is_dir():
        return _delta_parts(folder)
    if (folder / ".hoodie").is_dir() or any(folder.glob("metadata/*.metadata.json")):
        raise _has_dead_files(folder, "an Iceberg or Hudi table")
    found: dict[Path, Path] = {}
    above = (*above, folder.resolve())
    for path in sorted(path for path in folder.iterdir() if path.name[0] not in "._"):
        if path.is_dir() and path.resolve() not in above:
            found = {part.resolve(): part for part in parquet_parts(path, above)} | found
        elif not path.is_dir() and (path.suffix == ".parquet" or _starts_as_parquet(path)):
            found.setdefault(path.resolve(), path)
    return sorted(found.values())


def _starts_as_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _delta_parts(folder: Path) -> list[Path]:
    """The files that a Delta table's log has added and not removed."""
    commits = sorted((folder / "_delta_log").glob("[0-9]" * 20 + ".json"))
    if not commits or int(commits[-1].stem) != len(commits) - 1:
        raise _has_dead_files(folder, "a Delta table whose first commits are gone")
    live: dict[str, bool] = {}
    for commit in commits:
        try:
            for action in map(json.loads, filter(bytes.strip, commit.read_bytes().splitlines())):
                settings = action.get("metaData", {}).get("configuration", {})
                renames = settings.get("delta.columnMapping.mode", "none") != "none"
                if renames or action.get("add", {}).get("deletionVector"):
                    raise _has_dead_files(folder, "a Delta table with masked rows or columns")
                for kind in action.keys() & {"add", "remove"}:
                    live[unquote(action[kind]["path"])] = kind == "add"
        except (json.JSONDecodeError, KeyError, AttributeError, TypeError) as error:
            raise damaged(str(commit), error) from error
    return [folder / name for name in sorted(live) if live[name]]


def _has_dead_files(folder: Path, kind: str) -> InputError:
    return InputError(
        f"{folder} is {kind}, so its Parquet files are not its rows. Export the table as plain "
        "Parquet, or read it with its own library and give the frame."
    )
