"""From DATA and the options that describe it to a data set."""

import os
from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

from posetra.api.store import Store
from posetra.errors import InputError, excerpt
from posetra.present.cells import in_words
from posetra.readers.source import Source, open_source
from posetra.readers.transactions.read import read_transactions
from posetra.remedies import Remedy, flag
from posetra.runtime import advise
from posetra.tables.rankings import Rankings
from posetra.tables.transactions import Transactions

from .inputs import BasketInput, Input, RankingInput

_FOR_STORED_LOGS = (
    "customer",
    "time",
    "value",
    "item_table",
    "item_name",
    "item_group",
    "item_levels",
    "spark",
)
"""The options that can apply after an import. ``read_transactions`` checks that they do."""
_MODELS = ("model", "suggester")
_OF_EITHER_KIND = ("by", "spare_columns")
"""What a command may pass to ``either`` without asking for transactions."""


def require_store(path: str | None) -> Store:
    """The store that a command cannot do without."""
    if not path:
        raise InputError("This needs a store. Give --store DIR, or set POSETRA_STORE.")
    return Store(path)


def stored_kind(data: str | None, store: str | None) -> str | None:
    """What DATA is in the store. A file of that name comes first."""
    if not data or not store or os.path.isfile(data) or data not in Store(store):
        return None
    return Store(store).kind(data)


def given(*groups: Any) -> dict[str, Any]:
    """The options of these groups that differ from their defaults."""
    return {k: v for g in groups for k, v in asdict(g).items() if v != getattr(type(g), k)}


def refuse_given(names: Collection[str], reason: str, instead: str) -> None:
    """Refuse these options, if there are any, and offer the same command without them."""
    if names:
        raise InputError(
            f"{reason}, so {', '.join(map(flag, names))} cannot apply. "
            f"Leave that out, or {instead}.",
            Remedy(**dict.fromkeys(names)),
        )


def source_of(data: str | None, reading: Input, store: str | None, *layouts: Any) -> Any:
    """A stored data set, or an opened source."""
    options = reading.source_options()
    if reading.sql and data is None and reading.database is None and store and os.path.isdir(store):
        return open_source(Store(store).source(reading.sql), replace(options, sql=None))
    if reading.sql or reading.database or (kind := stored_kind(data, store)) is None:
        return open_source(data, options)
    if kind not in ("transactions", "rankings"):
        raise InputError(
            f"{excerpt(data)} is a stored {'model' if kind in _MODELS else 'run'}, not a data set. "
            "Give an imported name."
        )
    fixed = [name for name in given(reading, *layouts) if name not in _FOR_STORED_LOGS]
    refuse_given(fixed, f"{excerpt(data)} was read when it was imported", "import the file again")
    return require_store(store).load(str(data))


def transactions(
    data: str | None,
    reading: Input,
    layout: BasketInput,
    store: str | None,
    *,
    by: tuple[str, ...] = (),
    source: Any = None,
    **more: Any,
) -> Transactions:
    """DATA as transactions. ``by`` names more columns to keep."""
    options = asdict(layout) | more
    if by:
        options["keep"] = (*layout.keep, *by)
    options |= {"id": reading.id, "weight": reading.weight}
    if not (master := options.pop("spark")):
        source = source_of(data, reading, store, layout) if source is None else source
        return read_transactions(source, **options)
    from posetra.readers.transactions import spark_session as spark

    is_file = data and not (stored_kind(data, store) or reading.database)
    if data and is_file and (paths := spark.parquet_paths(data)):
        found = read_transactions(
            spark.read_parquet(master, paths), **options, **vars(reading.source_options())
        )
        return replace(found, origin=spark.renamed(found.origin, data, paths))
    local = source_of(data, reading, store, layout)
    return spark.distribute(master, read_transactions(local, **options))


def refuse_levels(layout: BasketInput) -> None:
    """For a command that looks at the items alone."""
    if layout.item_levels:
        raise InputError(
            f"This command takes the items as they are, so {flag('item_levels')} cannot apply. "
            "It is for interactions, explain, changes and suggest.",
            Remedy(item_levels=None, **({} if layout.item_name else {"item_table": None})),
        )


def note_unused(layout: BasketInput, *names: str) -> None:
    """Say that these options change nothing, if any was given."""
    if unused := [flag(name) for name in given(layout) if name in names]:
        advise(f"This command makes no use of {in_words(unused, 'or')}.")


def note_unused_time(layout: BasketInput, adjust: str, named: Collection[str]) -> None:
    """Only ``auto`` holds the time fixed. In another layout the flag still takes out a column."""
    if adjust != "auto" and layout.time is not None and layout.time not in named:
        advise(f"Under {flag('adjust', adjust)}, the column of {flag('time')} is not held fixed.")


def data_and_items(words: list[str] | None, reading: Input) -> tuple[str | None, list[str]]:
    """The arguments DATA [ITEM...]. Where ``--sql`` stands in for DATA, all are items."""
    return (None, words or []) if reading.sql or not words else (words[0], words[1:])


def rankings(
    data: str | None,
    reading: Input,
    layout: RankingInput,
    store: str | None,
    source: Any = None,
    *,
    by: tuple[str, ...] | None = None,
) -> Rankings:
    """DATA as rankings."""
    from posetra.readers.rankings.read import read_rankings

    source = source_of(data, reading, store, layout) if source is None else source
    return read_rankings(source, id=reading.id, weight=reading.weight, by=by, **asdict(layout))


def either(
    data: str | None,
    reading: Input,
    baskets: BasketInput,
    ranks: RankingInput,
    store: str | None,
    **more: Any,
) -> Transactions | Rankings:
    """DATA as whichever kind the flags describe, or the source plainly is."""
    from posetra.readers.rankings.layout import holds_rankings

    # An option that both kinds take, such as --time, decides for neither.
    shared = asdict(baskets).keys() & asdict(ranks).keys()
    for_rankings = [name for name in given(ranks) if name not in shared]
    for_baskets = [name for name in given(baskets) if name not in shared]
    for_baskets += [name for name, value in more.items() if value and name not in _OF_EITHER_KIND]
    if for_baskets and for_rankings:
        raise InputError(
            f"{flag(for_baskets[0])} describes transactions, and {flag(for_rankings[0])} rankings. "
            "Keep one.",
            Remedy(**dict.fromkeys(for_rankings)),
            Remedy(**dict.fromkeys(for_baskets)),
        )
    if for_baskets or (baskets.separator and not for_rankings):
        return transactions(data, reading, baskets, store, **more)
    source = source_of(data, reading, store, ranks)
    plainly = holds_rankings(source) if isinstance(source, Source) else isinstance(source, Rankings)
    if for_rankings or plainly:
        return rankings(data, reading, ranks, store, source)
    return transactions(data, reading, baskets, store, source=source, **more)
