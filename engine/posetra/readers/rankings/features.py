"""Feature columns, as floats if they are numeric and as text if they are nominal."""

from collections.abc import Collection, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, LimitError, excerpt, listing
from posetra.readers.scan import values
from posetra.readers.scan.sheet import Columns, Sheet
from posetra.readers.scan.sources import open_source
from posetra.tables.columns import floats
from posetra.tables.origin import Origin
from posetra.tables.queries import Queries
from posetra.tables.rankings import Rankings
from posetra.tables.transactions import Transactions

_REMEDY = "Correct it or leave the cell empty. If the column holds categories, add it to --nominal."


def feature_column(table: pa.Table, name: str, numeric: bool, delimiter: str) -> pa.Array:
    """One column in its canonical type."""
    if numeric:
        return floats(values.numbers(table[name], name, delimiter=delimiter, remedy=_REMEDY))
    return values.texts(table[name])


def typed_features(
    table: pa.Table, names: list[str], nominal: Collection[str], delimiter: str
) -> dict[str, pa.Array]:
    """Training columns, each numeric if most of its cells are and its type is not categorical."""

    def is_numeric(name: str) -> bool:
        categorical = name in nominal or pa.types.is_dictionary(table[name].type)
        return not categorical and values.is_numeric(table[name])

    return {name: feature_column(table, name, is_numeric(name), delimiter) for name in names}


def without_identifiers(
    columns: dict[str, pa.Array], chosen: bool
) -> tuple[dict[str, pa.Array], list[str]]:
    """Leave out text columns that only name the rows, unless the user chose them."""
    kept, dropped = {}, []
    for name, column in columns.items():
        levels = pc.count_distinct(column).as_py() if pa.types.is_string(column.type) else 0
        if not chosen and levels == len(column) >= 10:
            dropped.append(name)
        elif levels > limits.CATEGORIES:
            raise LimitError(
                f"The nominal feature {excerpt(name)} has {levels:,} values, and the limit is "
                f"{limits.CATEGORIES:,}. Leave it out with --features, or name it as --id."
            )
        else:
            kept[name] = column
    notice = f"Left {listing(dropped)} out of the features: every row has its own text there."
    return kept, [notice] * bool(dropped)


def read_queries(
    source: object,
    numeric: Mapping[str, bool],
    id: Columns = None,
    trained_id: tuple[str, ...] = (),
) -> Queries:
    """The rows to predict for. ``numeric`` has the training features' names and kinds.

    Columns are matched by name, or by position if either side has no names. Rows that share an id
    and its features are one query. Without ``id``, the training data's id serves if it is there.
    """
    if isinstance(source, Transactions):
        raise InputError(f"{source.origin.name} holds transactions. Give rows of features.")
    if isinstance(source, Rankings):
        table = source.features
        sheet = open_source(table).sheet() if table.num_columns else None
        ids, origin, rows = source.ids, source.origin, len(source)
    else:
        opened = open_source(source)
        sheet = opened.sheet([[name for name in numeric if not name.isdecimal()][:1]])
        ids, origin, rows = None, Origin(opened.title, inputs=opened.inputs), 0
    if sheet is None:
        if numeric:
            raise InputError(f"The queries lack the features {listing(numeric)}. Add them.")
        return Queries(pa.table({}), rows, ids, origin)

    own = _match(sheet, list(numeric))
    if sheet.delimiter and not sheet.named and own != list(numeric):
        origin = origin.noting(f"{sheet.name} has no header: took it for {listing(numeric)}.")
    known = {name.casefold() for name in sheet.columns}
    usable = ids is None and sheet.named and all(n.casefold() in known for n in trained_id)
    key = sheet.find(id if id is not None else trained_id if usable else None, "--id")
    table = sheet.collect(list(dict.fromkeys(own + key)) or sheet.columns[:1])
    columns = {
        name: feature_column(table, column, numeric[name], sheet.delimiter)
        for name, column in zip(numeric, own, strict=True)
    }
    if key:
        ids = values.joined([table[name] for name in key])
    queries = Queries(pa.table(columns), table.num_rows, ids, origin.noting(*sheet.notices))
    return queries.one_for_each_id()


def _match(sheet: Sheet, names: list[str]) -> list[str]:
    anonymous = all(name.isdecimal() for name in names)
    if (anonymous or not sheet.named) and len(sheet.columns) == len(names):
        return names if set(names) == set(sheet.columns) else sheet.columns
    by_fold = {name.casefold(): name for name in sheet.columns}
    lacking = [name for name in names if name.casefold() not in by_fold]
    in_memory_array = not sheet.named and not sheet.delimiter
    if lacking or (names and in_memory_array):
        what = f"lacks the feature {listing(lacking)}" if sheet.named else "has no header"
        raise InputError(
            f"{sheet.name} {what}. It has {len(sheet.columns)} columns, and the ranker was "
            f"trained on these {len(names)}: {listing(names)}. Give the queries the same, or "
            "train on fewer with --features."
        )
    return [name if name in sheet.columns else by_fold[name.casefold()] for name in names]
