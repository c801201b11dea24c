"""The options that say where any data's rows come from, and how they are written."""

from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

from posetra.options.declaring import Option, Options, whole

INPUT = "Input"
_option = partial(Option, topic=INPUT)


@dataclass(frozen=True, kw_only=True)
class SourceOptions(Options):
    """Where the rows come from, what settles an ambiguous file, and which cells mean nothing."""

    sql: Annotated[str | None, _option("A SELECT that stands in for DATA.")] = None
    database: Annotated[
        str | None,
        _option(
            "Where the SELECT runs: a DuckDB or SQLite file, or `postgresql://…`.",
            metavar="PATH|URI",
        ),
    ] = field(default=None, repr=False)  # It may hold a password.
    header: Annotated[bool | None, _option("Whether text has a header. Detected by default.")] = (
        None
    )
    delimiter: Annotated[
        str | None, _option("One character, or tab or space. Detected by default.")
    ] = None
    encoding: Annotated[str | None, _option("Such as cp1250. Detected by default.")] = None
    skip: Annotated[int, _option("Lines to skip at the top.", whole(0))] = 0
    worksheet: Annotated[
        str | None, _option("Of a workbook. By default, the longest that is not hidden.")
    ] = None
    na_values: Annotated[
        str | None,
        _option("Cells that mean nothing: `NA,DNF`, or `L*=0` in some columns.", metavar="LIST"),
    ] = None
