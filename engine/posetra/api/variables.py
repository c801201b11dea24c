"""``variables``."""

from collections.abc import Iterable

from posetra.itemsets.variables.analysis import find_links
from posetra.options.variables import VariablesOptions
from posetra.readers.variables.read import read_variables
from posetra.result import Result
from posetra.runtime import using
from posetra.tables.names import Columns


def variables(
    data: object,
    *,
    columns: str | Iterable[str] | None = None,
    ordered: str | Iterable[str] | None = None,
    nominal: str | Iterable[str] | None = None,
    max_size: int = VariablesOptions.max_size,
    alpha: float = VariablesOptions.alpha,
    by: str | Iterable[str] | None = None,
    all: bool = False,
    weight: Columns = None,
    id: Columns = None,
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Find the pairs and triples of a table's columns that are related, and the direct links.

    A gap is unknown: each test uses the rows that have its columns.

    Args:
        data: A path, a frame, a query or anything else that holds a table.
        columns: The columns to test, as names or globs. By default, all but ids and constants.
        ordered: Columns whose values have an order. Short numeric scales have one by default.
        nominal: Columns whose values have none, such as numeric codes.
        max_size: 2 tests pairs only, and 3 triples too.
        alpha: The chance of any false link, over all the tests.
        by: Compare only rows that agree in these columns.
        all: Report every test, significant or not.
        weight: A column that says how many times each row occurred.
        id: Columns that name a row, and are not tested.

    Returns:
        ``links`` (the direct ones first, then the strongest), ``variables`` (each column's kind,
        levels and gaps), ``cells`` (each link's observed and expected counts) and ``summary``.
    """
    options = VariablesOptions.among(locals())
    with using(threads, memory_limit):
        return find_links(read_variables(data, options, weight, id), options)
