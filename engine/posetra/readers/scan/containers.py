"""Opening a file by its content: Parquet, Arrow, a workbook, JSON, ARFF or PrefLib."""

import itertools
import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import pyarrow as pa

from posetra.errors import InputError, excerpt
from posetra.readers.scan import values
from posetra.readers.scan.raw_rows import RawRows, memory_rows
from posetra.readers.scan.streams import streamed_table
from posetra.readers.scan.table_stream import (
    SAMPLE_ROWS,
    TableStream,
    column_names,
    in_batches,
    memory_table,
    rows_per_batch,
    without_views,
)
from posetra.readers.scan.text import File, damaged
from posetra.remedies import Remedy, flag

_JSON = re.compile(rb'\s*(\[\s*)?\{\s*"([^"\\]|\\.)*"\s*:')
_NOT_SPACE = re.compile(r"\S")
_JSON_LISTS = re.compile(rb'\s*(\[\s*)?\[\s*("|\]|-?\d+\s*[,\]])')


def open_container(
    file: File, worksheet: str | None, skip: int, delimiter: str | None
) -> RawRows | TableStream | None:
    """The content, unless it is delimited text.

    The rarer formats are imported when they are met, as start-up is half of a small run.
    """
    start = next(file.blocks(), b"")
    if start.startswith(b"PAR1"):
        return _parquet(file)
    if start.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        return streamed_table(file.name, lambda: _guarded(file.name, _arrow_batches(file, start)))
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from posetra.readers.scan.workbooks import worksheet_rows

        return worksheet_rows(file, worksheet, skip)
    if worksheet is not None:
        raise InputError(
            f"{file.name} is no workbook. Leave out {flag('worksheet')}.", Remedy(worksheet=None)
        )
    if start and file.suffix in ("parquet", "arrow", "feather", "xlsx"):
        raise damaged(file.name, f"it does not start as {file.suffix} files do")
    start = next(
        (block for block in file.utf8_blocks() if block.decode().strip("\x1a").strip()), b""
    )
    start = start[:65536].replace(b"\r", b"\n")
    if not start:
        raise InputError(f"{file.name} is empty. Give a file with data in it.")
    is_json = file.suffix in ("json", "jsonl", "ndjson")
    if is_json or (not delimiter and (_JSON.match(start) or _JSON_LISTS.match(start))):
        return _json(file)
    if file.suffix == "arff" or re.search(rb"(?im)^[ \t]*@attribute\s", start):
        from posetra.readers.scan.arff import arff_table

        return arff_table(file)
    if re.search(rb"(?im)^#\s*(ALTERNATIVE NAME|NUMBER ALTERNATIVES)", start):
        from posetra.readers.scan.preflib import preflib_table

        return preflib_table(file)
    return None


def _guarded(name: str, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    try:
        yield from batches
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged(name, error) from error


def _parquet(file: File) -> TableStream:
    import pyarrow.parquet as pq

    def batches(columns: list[str] | None, rows: int) -> Iterator[pa.RecordBatch]:
        with file.seekable() as raw:
            parquet = pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False)
            stored = parquet.schema_arrow.names
            own = None if columns is None else [name for name in columns if name in stored]
            empty = (
                [pa.RecordBatch.from_pylist([], parquet.schema_arrow)] if columns is None else []
            )
            for batch in itertools.chain(parquet.iter_batches(rows, columns=own), empty):
                for key, value in file.partitions.items():
                    if key not in stored:
                        cells = pa.repeat(pa.scalar(value, pa.string()), len(batch))
                        batch = batch.append_column(key, cells)
                yield batch

    first = next(_guarded(file.name, batches(None, SAMPLE_ROWS)))
    names = column_names(first.schema.names, file.name)
    stored_as = dict(zip(names, first.schema.names, strict=True))

    def read(columns: list[str]) -> Iterator[pa.Table]:
        wanted = [stored_as[name] for name in columns]
        for batch in _guarded(file.name, batches(wanted, rows_per_batch(len(columns)))):
            yield from in_batches([pa.table(batch).select(wanted).rename_columns(columns)], columns)

    index = tuple(name for name in names if name.startswith("__index_level_"))
    return TableStream(
        file.name, without_views(pa.table(first).rename_columns(names)), read, unnamed=index
    )


def _arrow_batches(file: File, start: bytes) -> Iterator[pa.RecordBatch]:
    with file.seekable() as raw:
        if start.startswith(b"ARROW1"):
            reader = pa.ipc.open_file(raw)
            batches = map(reader.get_batch, range(reader.num_record_batches))
        else:
            batches = pa.ipc.open_stream(raw)
        for batch in batches:
            batch.validate(full=True)
            yield batch


def _json_values(file: File) -> list[Any]:
    """The values of a JSON file: its only one, or one for each line. Code fences are left out."""
    text = b"".join(file.utf8_blocks()).decode()
    text = re.sub(r"(?m)^```\w*", "", text) if "```" in text else text
    decoder, found, at = json.JSONDecoder(), [], 0
    try:
        while start := _NOT_SPACE.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            found.append(value)
    except json.JSONDecodeError as error:
        line = text[text.rfind("\n", 0, error.pos) + 1 :].partition("\n")[0]
        raise InputError(
            f"{file.name} is not valid JSON at line {error.lineno}, {excerpt(line)}: {error.msg}. "
            "It may be cut short, or have a comment or a spare comma. Correct that line."
        ) from None
    except (ValueError, RecursionError) as error:
        raise damaged(file.name, error) from None
    return found


def _json(file: File) -> RawRows | TableStream:
    records = _json_values(file) or [None]
    only = records[0]
    if len(records) == 1 and isinstance(only, list) and only and isinstance(only[0], list | dict):
        records = only
    try:
        if all(isinstance(record, list) for record in records):
            return memory_rows(file.name, records, is_baskets=True)
        if all(isinstance(record, dict) for record in records):
            return records_table(file.name, records)
    except UnicodeError as error:
        raise damaged(file.name, error) from None
    raise InputError(f"{file.name} must hold one JSON object, or one list of items, for each row.")


def records_table(name: str, records: list[dict[Any, Any]]) -> TableStream:
    """Rows given as dictionaries."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    if not keys:
        raise InputError(f"{name} has no columns. Give a source with data in it.")
    columns = [column_of([record.get(key) for record in records]) for key in keys]
    return memory_table(name, pa.table(columns, column_names(keys, name)))


def column_of(cells: Iterable[Any]) -> pa.Array:
    """Python values as a column: of their own type if they share one, else as text."""
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        cells = list(cells)
    if any(map(_is_many, cells)):
        rows = [cell if _is_many(cell) else [cell] for cell in cells]
        return pa.array([list(map(values.text_of, row)) for row in rows], pa.list_(pa.string()))
    return pa.array(list(map(values.text_of, cells)), pa.string())


def _is_many(cell: object) -> bool:
    """Whether a cell is a list, a set or an array of any library."""
    return isinstance(cell, Collection) and not isinstance(cell, str | bytes | dict)
