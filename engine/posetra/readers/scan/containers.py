"""Opening a file by its content: Parquet, Arrow, xlsx, JSON, a ranking format or delimited text."""

import io
import itertools
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any
from urllib.parse import unquote

import pyarrow as pa

from posetra.errors import InputError, PosetraError, excerpt, listing, missing_extra
from posetra.readers.scan import ranking_formats, values
from posetra.readers.scan.raw_rows import RawRows, memory_grid, text_grid
from posetra.readers.scan.table_stream import (
    SAMPLE_ROWS,
    TableStream,
    column_names,
    memory_table,
    rows_per_batch,
)
from posetra.readers.scan.text import File, damaged

_JSON = re.compile(rb'\s*(\[\s*)?\{\s*"([^"\\]|\\.)*"\s*:')
_JSON_LISTS = re.compile(rb'\s*(\[\s*)?\[\s*("|\]|-?\d+\s*[,\]])')


def open_file(
    file: File, delimiter: str | None, skip: int, worksheet: str | None, folders: str
) -> RawRows | TableStream:
    """The content of a file. ``folders`` is its path below the folder that the user named."""
    start = next(file.blocks(), b"")
    if start.startswith(b"PAR1"):
        return _parquet(file, folders)
    if start.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        return stream_sheet(file.name, lambda: _arrow_batches(file, start))
    if start.startswith(b"PK\x03\x04"):
        return _xlsx(file, skip, worksheet)
    if worksheet is not None:
        raise InputError(f"{file.name} is no workbook. Leave out --worksheet.")
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{file.name} is an old or locked workbook. Save it as xlsx or CSV.")
    if start and file.suffix in ("parquet", "arrow", "feather", "xlsx"):
        raise damaged(file.name, f"it does not start as {file.suffix} files do")
    start = next((chunk for chunk in file.chunks() if not chunk.decode().isspace()), b"")
    if not start:
        raise InputError(f"{file.name} is empty. Give a file with data in it.")
    is_json = file.suffix in ("json", "jsonl", "ndjson")
    if is_json or (not delimiter and (_JSON.match(start) or _JSON_LISTS.match(start))):
        return _json(file)
    if re.search(rb"(?im)^[ \t]*@attribute\s", start[:65536]):
        return ranking_formats.xarff(file)
    if re.search(rb"(?im)^#\s*(ALTERNATIVE NAME|NUMBER ALTERNATIVES)", start[:65536]):
        return ranking_formats.preflib(file)
    return text_grid(file, delimiter, skip)


def _seekable(file: File) -> IO[bytes]:
    """The raw file, or its content in memory if it is compressed."""
    raw = file.open()
    if raw.read(2) in (b"\x1f\x8b", b"\x28\xb5"):
        raw.close()
        return io.BytesIO(b"".join(file.blocks()))
    raw.seek(0)
    return raw


def _guarded(name: str, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    try:
        yield from batches
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged(name, error) from error


def _parquet(file: File, folders: str) -> TableStream:
    import pyarrow.parquet as pq

    partitions = {
        unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, value in re.findall(r"([^/=]+)=([^/]*)/", folders)
    }

    def batches(columns: list[str] | None, rows: int) -> Iterator[pa.RecordBatch]:
        with _seekable(file) as raw:
            parquet = pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False)
            stored = parquet.schema_arrow.names
            own = None if columns is None else [name for name in columns if name in stored]
            empty = [pa.RecordBatch.from_pylist([], parquet.schema_arrow)] * (columns is None)
            for batch in itertools.chain(parquet.iter_batches(rows, columns=own), empty):
                for key, value in partitions.items():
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
            yield pa.table(batch).select(wanted).rename_columns(columns)

    index = tuple(name for name in names if name.startswith("__index_level_"))
    return TableStream(file.name, pa.table(first).rename_columns(names), read, unnamed=index)


def _arrow_batches(file: File, start: bytes) -> Iterator[pa.RecordBatch]:
    def batches() -> Iterator[pa.RecordBatch]:
        with _seekable(file) as raw:
            if start.startswith(b"ARROW1"):
                reader = pa.ipc.open_file(raw)
                found = map(reader.get_batch, range(reader.num_record_batches))
            else:
                found = pa.ipc.open_stream(raw)
            for batch in found:
                batch.validate(full=True)
                yield batch

    return _guarded(file.name, batches())


def stream_sheet(name: str, stream: Callable[[], Iterator[pa.RecordBatch]]) -> TableStream:
    """A stream of batches as a sheet that can be read once, without being collected."""
    batches = stream()
    head: list[pa.RecordBatch] = []
    while sum(map(len, head)) < SAMPLE_ROWS and (batch := next(batches, None)) is not None:
        head.append(batch)
    if not sum(map(len, head)):
        raise InputError(f"{name} has no rows. Give a source with data in it.")
    names = column_names(head[0].schema.names, name)

    def read(columns: list[str]) -> Iterator[pa.Table]:
        step, waiting, rows = rows_per_batch(len(columns)), [], 0
        for batch in itertools.chain(head, batches):
            table = pa.table(batch).rename_columns(names).select(columns)
            for at in range(0, len(batch), step):
                waiting.append(table.slice(at, step))
                rows += len(waiting[-1])
                if rows >= step // 2:
                    yield pa.concat_tables(waiting)
                    waiting, rows = [], 0
        if waiting:
            yield pa.concat_tables(waiting)

    return TableStream(
        name, pa.Table.from_batches(head).slice(0, SAMPLE_ROWS).rename_columns(names), read
    )


def _xlsx(file: File, skip: int, wanted: str | None) -> RawRows:
    try:
        import openpyxl
    except ImportError:
        raise missing_extra("Reading xlsx", "excel") from None
    try:
        with _seekable(file) as raw, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(raw, read_only=True, data_only=True)
            filled = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()
                rows = list(sheet.iter_rows(values_only=True))
                if any(cell is not None for row in rows for cell in row):
                    filled[sheet.title] = rows
    except PosetraError:
        raise
    except Exception as error:  # openpyxl lets errors of every kind through.
        raise damaged(file.name, f"it is a zip archive but no workbook: {error}") from error
    if not filled:
        raise InputError(f"{file.name} is empty. Give a workbook with data in it.")
    titles = [title for title in filled if wanted is None or title.casefold() == wanted.casefold()]
    if not titles:
        raise InputError(
            f"{file.name} has no worksheet {excerpt(wanted)} with data. "
            f"Choose one of: {listing(filled)}."
        )
    title = max(titles, key=lambda title: len(filled[title]))
    rows = filled[title][skip:]
    width = max(map(len, rows), default=0)
    name = file.name
    if len(filled) > 1:
        name += f" (--worksheet {excerpt(title)}{f', the longest of {len(filled)}' * (not wanted)})"
    return memory_grid(name, (row + (None,) * (width - len(row)) for row in rows), is_baskets=False)


def _json(file: File) -> RawRows | TableStream:
    lines = [line for line in file.lines() if line.strip()]
    try:
        try:
            records = [json.loads(line) for line in lines]
        except json.JSONDecodeError:
            records = [json.loads("\n".join(lines))]
    except (ValueError, RecursionError) as error:
        raise damaged(file.name, f"it is neither JSON Lines nor a JSON array: {error}") from None
    only = records[0]
    if len(records) == 1 and isinstance(only, list) and only and isinstance(only[0], list | dict):
        records = only
    try:
        if all(isinstance(record, list) for record in records):
            return memory_grid(file.name, records, is_baskets=True)
        if all(isinstance(record, dict) for record in records):
            return records_sheet(file.name, records)
    except UnicodeError as error:
        raise damaged(file.name, error) from None
    raise InputError(f"{file.name} must hold one JSON object, or one list of items, for each row.")


def records_sheet(name: str, records: list[dict[Any, Any]]) -> TableStream:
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
    many = (list, tuple, set, frozenset)
    if any(isinstance(cell, many) for cell in cells):
        rows = [cell if isinstance(cell, many) else [cell] for cell in cells]
        return pa.array([list(map(values.text_of, row)) for row in rows], pa.list_(pa.string()))
    return pa.array(list(map(values.text_of, cells)), pa.string())
