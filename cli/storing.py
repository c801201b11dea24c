"""The commands on the store."""

from dataclasses import asdict, replace
from typing import Annotated

import pyarrow as pa
import typer

from posetra.tables.rankings import Rankings
from posetra.user_sql import Query

from . import delivery, loading, terminal
from .application import app, command
from .inputs.baskets import BasketInput, Outcome
from .inputs.rankings import RankingInput
from .inputs.source import Input
from .options import Data, Printing, Quiet, StorePath, Storing, option


@command(app, "import orders.csv --id order --item product --store analysis --name shop", "import")
def import_data(
    *,
    data: Data = None,
    sequences: Annotated[
        bool, option(None, "Keep the items' order and repeats, for --poset prefix.", "--sequences")
    ] = False,
    by: Annotated[str | None, option(None, "A column to keep for --by.", metavar="COL")] = None,
    reading: Input,
    baskets: BasketInput,
    outcome: Outcome,
    ranks: RankingInput,
    output: Storing,
) -> None:
    """Read transactions or rankings once, and store them under a name that stands for DATA."""
    loading.require_store(output.store)
    delivery.check(output, [data])
    found = loading.either(
        data, reading, baskets, ranks, output.store, by=by, sequences=sequences, **asdict(outcome)
    )
    if isinstance(found, Rankings):
        sizes = {
            "rows": len(found),
            "labels": len(found.labels),
            "features": found.features.num_columns,
        }
    else:
        sizes = {"transactions": found.total, "items": found.items.num_rows}
    delivery.check(output, found.origin.inputs)
    delivery.tell(found.origin, output)
    delivery.keep(found, found.origin, output)
    _present(pa.Table.from_pylist([sizes]), output)


@command(app, "list --store analysis", "list")
def list_names(*, output: Printing) -> None:
    """List what the store holds."""
    delivery.check(output)
    catalog = loading.require_store(output.store).catalog()
    _present(catalog, output if output.top is not None else replace(output, top=catalog.num_rows))


@command(app, "remove shop --store analysis")
def remove(
    *,
    name: Annotated[str, typer.Argument(help="A name in the store.")],
    store: StorePath = None,
    quiet: Quiet = False,
) -> None:
    """Delete a name and its tables from the store."""
    loading.require_store(store).remove(name)
    if not quiet:
        terminal.note(f"Removed {name}.")


@command(app, 'sql "SELECT * FROM shop.interactions WHERE size = 3" --store analysis')
def sql(
    *,
    query: Annotated[str, typer.Argument(help="A SELECT in DuckDB's dialect.")],
    output: Printing,
) -> None:
    """Ask the store in SQL. Each name is a schema, and the view `catalog` lists them."""
    delivery.check(output)
    source = loading.require_store(output.store).source(query) if output.store else Query(query)
    table = source.table()
    delivery.check(output, source.inputs)
    _present(table, output)


def _present(table: pa.Table, output: Printing) -> None:
    delivery.write(table, output)
    delivery.emit(table, output)
