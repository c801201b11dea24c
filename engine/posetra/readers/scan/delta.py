"""The files of a Delta table that hold its rows today, as its log states them."""

from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from posetra.errors import InputError, listing, missing_extra
from posetra.readers.scan import values
from posetra.readers.scan.text import Partitions

_HARMLESS_FEATURES = {"timestampNtz", "v2Checkpoint", "vacuumProtocolCheck"}
_CHECKED_FEATURES = {"deletionVectors", "columnMapping"}
"""Many tables allow these and never use them."""


def live_files(root: Path) -> dict[Path, Partitions]:
    """Each file that was added and not removed, with the values of its partition columns."""
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise missing_extra(f"{root} is a Delta table. Reading it", "delta") from None
    try:
        table = DeltaTable(root.absolute())
        features = set(table.protocol().reader_features or ())
        mapping = table.metadata().configuration.get("delta.columnMapping.mode", "none")
        files = pa.table(table.get_add_actions())
    except (DeltaError, OSError) as error:
        reason = str(error).split("\n")[0]
        raise _unsupported(root, f"its log is damaged, or too new ({reason})") from error
    if unknown := features - _HARMLESS_FEATURES - _CHECKED_FEATURES:
        raise _unsupported(root, f"it uses {listing(sorted(unknown))}")
    if mapping != "none":
        raise _unsupported(root, "its columns are mapped to other names")
    if "deletionVectors" in features and files["deletion_vector"].null_count < len(files):
        raise _unsupported(root, "some rows are masked by deletion vectors")
    columns = [name for name in ("path", "partition") if name in files.column_names]
    return {
        root / unquote(file["path"].removeprefix("file://")): {
            name: values.text_of(value) for name, value in file.get("partition", {}).items()
        }
        for file in files.select(columns).to_pylist()
    }


def _unsupported(root: Path, reason: str) -> InputError:
    return InputError(
        f"{root} is a Delta table that Posetra cannot read: {reason}. Export it as plain "
        "Parquet, or in Python give deltalake.DeltaTable(path).scan()."
    )
