"""The commands on the store."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Literal

import pyarrow as pa
import typer

import posetra
from posetra.api.export import export as export_names
from posetra.api.store import Store
from posetra.errors import InputError, counted
from posetra.options.baskets import OutcomeOptions
from posetra.options.declaring import Options, columns
from posetra.present import views
from posetra.remedies import Remedy
from posetra.tables.rankings import Rankings
from posetra.user_sql import Query

from . import delivery, loading, terminal
from .commands import command
from .inputs import BasketInput, Input, RankingInput
from .options import Data, MemoryLimit, Printing, Quiet, StorePath, Storing, Threads, option


@dataclass(frozen=True, kw_only=True)
class _Kept(Options):
    by: Annotated[tuple[str, ...], columns("A column to keep for --by.")] = ()


@command("import orders.csv --store analysis --name shop")
def import_data(
    *,
    data: Data = None,
    sequences: Annotated[
        bool, option(None, "Keep the items' order and repeats, for --poset prefix.", "--sequences")
    ] = False,
    kept: _Kept,
    append: Annotated[
        bool, option(None, "Add these orders to the log that --name names.", "--append")
    ] = False,
    adjust: Annotated[
        Literal["auto", "none"],
        option(None, "`none` reads only the columns that you name, and finds no further roles."),
    ] = "auto",
    reading: Input,
    baskets: BasketInput,
    outcome: OutcomeOptions,
    ranks: RankingInput,
    output: Storing,
) -> None:
    """Read transactions or rankings once, and store them under a name that stands for DATA."""
    store = loading.require_store(output.store)
    if append and (output.name is None or output.replace):
        raise InputError(
            "--append adds to a stored log. Give its --name, and no --replace.",
            *([Remedy(replace=None)] if output.name else []),
        )
    destination = replace(output, replace=True) if append else output
    delivery.check(destination, [data])
    store.check_writable()
    how: dict[str, Any] = asdict(kept) | asdict(outcome)
    how |= {"sequences": sequences, "spare_columns": adjust == "auto"}
    name = str(output.name)
    adds_to_log = append and name in store and store.kind(name) == "transactions"
    if adds_to_log and not loading.stored_kind(data, output.store):
        how["roles"] = store.load(name).roles
    found = loading.either(data, reading, baskets, ranks, output.store, **how)
    if isinstance(found, Rankings):
        # Rankings keep all their features, so this only checks that --by names some of them.
        posetra.read_rankings(found, by=kept.by)
        sizes = {
            "rows": len(found),
            "labels": len(found.labels),
            "features": found.features.num_columns,
        }
    else:
        sizes = {"transactions": found.total, "items": found.items.num_rows}
    delivery.check(destination, found.origin.inputs)
    delivery.tell(found.origin, output)
    if append:
        sizes |= _append(store, found, output)
    else:
        delivery.keep(found, found.origin, output)
    _present(pa.Table.from_pylist([sizes]), output)


def _append(store: Store, found: Any, output: Storing) -> dict[str, int]:
    name = str(output.name)
    added = store.append(name, found)
    skipped = sum(map(len, found.order_batches())) - added
    if not output.quiet:
        text = f"Added {counted(added, 'order')} to {name.lower()} in {output.store}."
        terminal.note(f"{text} It already had the other {skipped:,}." if skipped else text)
    return {"added": added, "skipped": skipped}


@command("export shop pairs --out findings.xlsx --store analysis")
def export(
    *,
    names: Annotated[list[str], typer.Argument(help="Names in the store.", metavar="NAME...")],
    out: Annotated[str, option(None, "A .duckdb file or an .xlsx workbook.", metavar="FILE")],
    store: StorePath = None,
    quiet: Quiet = False,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Write stored names to one file: in DuckDB each is a schema, in a workbook a few sheets."""
    source = loading.require_store(store)
    written = export_names(names, out=out, store=source, threads=threads, memory_limit=memory_limit)
    if not quiet:
        terminal.show(views.plain_view(written, written.num_rows))
        terminal.note(f"Wrote {counted(written.num_rows, 'table')} to {out}.")


@command("list --store analysis")
def list_names(*, output: Printing) -> None:
    """List what the store holds."""
    delivery.check(output)
    catalog = loading.require_store(output.store).catalog()
    _present(catalog, output if output.top is not None else replace(output, top=catalog.num_rows))


@command("remove shop --store analysis")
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


@command('sql "SELECT * FROM shop.interactions WHERE size = 3" --store analysis')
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
