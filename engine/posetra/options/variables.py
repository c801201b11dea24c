"""The options of ``variables``."""

from dataclasses import dataclass
from typing import Annotated

from posetra.options import declaring
from posetra.options.declaring import Option, Options
from posetra.options.shared import Alpha

_COLUMNS, _TESTS = "Describing the columns", "The tests"


@dataclass(frozen=True, kw_only=True)
class VariablesOptions(Options):
    """Which columns to test, and how."""

    columns: Annotated[
        tuple[str, ...],
        declaring.columns("The columns to test. By default, all but ids.", topic=_COLUMNS),
    ] = ()
    ordered: Annotated[
        tuple[str, ...], declaring.columns("Columns whose values have an order.", topic=_COLUMNS)
    ] = ()
    nominal: Annotated[
        tuple[str, ...],
        declaring.columns("Columns whose values have no order, such as codes.", topic=_COLUMNS),
    ] = ()
    max_size: Annotated[
        int, Option("2 tests pairs, and 3 triples too.", declaring.whole(2, 3), topic=_TESTS)
    ] = 3
    alpha: Alpha = 0.05
    by: Annotated[
        tuple[str, ...],
        declaring.columns("Compare only rows that agree in these columns.", topic=_TESTS),
    ] = ()
    all: Annotated[bool, Option("Report every test, significant or not.", topic=_TESTS)] = False
