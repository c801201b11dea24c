"""The options that every source takes."""

from dataclasses import dataclass
from typing import Annotated

from posetra.readers.source import SourceOptions

from ..options import column, option

_INPUT = "Input"


@dataclass(frozen=True)
class Input:
    """How to read any data."""

    sql: Annotated[str | None, option(_INPUT, "A SELECT that stands in for DATA.")] = None
    database: Annotated[
        str | None,
        option(
            _INPUT,
            "Where --sql runs: a DuckDB or SQLite file, or `postgresql://…`.",
            metavar="PATH|URI",
        ),
    ] = None
    id: Annotated[str | None, column(_INPUT, "The columns that name a basket or an instance.")] = (
        None
    )
    weight: Annotated[str | None, column(_INPUT, "How many times each row occurred.")] = None
    header: Annotated[
        bool | None, option(_INPUT, "Whether text has a header. Detected by default.")
    ] = None
    delimiter: Annotated[
        str | None, option(_INPUT, "One character, or tab or space. Detected by default.")
    ] = None
    encoding: Annotated[str | None, option(_INPUT, "Such as cp1250. Detected by default.")] = None
    skip: Annotated[int, option(_INPUT, "Lines to skip at the top.")] = 0
    worksheet: Annotated[
        str | None, option(_INPUT, "Of a workbook. By default, the longest that is not hidden.")
    ] = None
    na_values: Annotated[
        str | None,
        option(
            _INPUT, "Cells that mean nothing: `NA,DNF`, or `L*=0` in some columns.", metavar="LIST"
        ),
    ] = None

    def source_options(self) -> SourceOptions:
        """What ``open_source`` takes of these."""
        return SourceOptions(
            header=self.header,
            delimiter=self.delimiter,
            encoding=self.encoding,
            skip=self.skip,
            worksheet=self.worksheet,
            na_values=self.na_values,
            sql=self.sql,
            database=self.database,
        )
