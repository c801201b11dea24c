"""Feature columns, as floats if they are numeric and as text if they are nominal."""

from collections.abc import Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, LimitError, excerpt, listing
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import Columns, TableStream, memory_table
from posetra.readers.source import open_source
from posetra.remedies import flag
from posetra.tables.columns import floats
from posetra.tables.names import same_name
from posetra.tables.origin import Notice, Origin
from posetra.tables.queries import Queries
from posetra.tables.rankings import Rankings
from posetra.tables.transactions import Transactions

_REMEDY = (
    "Correct it or leave the cell empty. If the column holds categories, add it to "
    f"{flag('nominal')}."
)


def feature_column(table: pa.Table, name: str, numeric: bool, delimiter: str) -> pa.Array:
    """One column in its canonical type."""
    if numeric:
        return floats(values.numbers(table[name], name, delimiter=delimiter, remedy=_REMEDY))
    return values.texts(table[name])


def typed_feature(table: pa.Table, name: str, nominal: bool, delimiter: str) -> pa.Array:
    """A training column, numeric if most of its cells are and its type is not categorical."""
    categorical = nominal or pa.types.is_dictionary(table[name].type)
    numeric = not categorical and values.is_numeric(table[name])
    return feature_column(table, name, numeric, delimiter)


def usable_features(
    columns: dict[str, pa.Array], *, chosen: bool, drop_many: bool = False
) -> tuple[pa.Table, list[Notice]]:
    """Leave out empty columns and text that only names the rows, unless the user chose them."""
    empty = [name for name, column in columns.items() if column.null_count == len(column)]
    naming, many = [], []
    for name, column in columns.items():
        levels = pc.count_distinct(column).as_py() if pa.types.is_string(column.type) else 0
        if not chosen and levels == len(column) >= 10:
            naming.append(name)
        elif levels > limits.CATEGORIES and drop_many:
            many.append(name)
        elif levels > limits.CATEGORIES:
            raise LimitError(
                f"The nominal feature {excerpt(name)} has {levels:,} values, and the limit is "
                f"{limits.CATEGORIES:,}. Leave it out with {flag('features')}, or name it as "
                f"{flag('id')}."
            )
    notices = []
    if naming:
        text = f"Left {listing(naming)} out of the features: every row has its own text there."
        notices.append(Notice("naming_columns", text))
    if many:
        text = f"Left {listing(many)} out of the features: over {limits.CATEGORIES:,} categories."
        notices.append(Notice("too_many_categories", text))
    if empty and chosen:
        text = f"The feature {listing(empty)} is empty in every training row, and tells nothing."
        notices.append(Notice("empty_columns", text))
    elif empty:
        text = f"Left {listing(empty)} out of the features: it is empty in every training row."
        notices.append(Notice("empty_columns", text))
    return pa.table(columns).drop_columns([] if chosen else naming + many + empty), notices


def feature_texts(rankings: Rankings, wanted: Columns, flag: str) -> pa.Array:
    """One text for each row of rankings that are already read, from some of their features."""
    names = memory_table("The rankings' table of features", rankings.features).find(wanted, flag)
    return values.joined([rankings.features[name] for name in names])


def read_queries(
    source: object,
    numeric: Mapping[str, bool],
    id: Columns = None,
    trained_id: tuple[str, ...] = (),
) -> Queries:
    """The rows to predict for. ``numeric`` has the training features' names and kinds.

    Columns are matched by name, or by position if either side has no names. Rows that share an id
    and its features are one query. Without ``id``, the training data's id serves if it is there.
    A row whose features are all empty is a query too, so that every later one keeps its number.
    """
    if isinstance(source, Transactions):
        raise InputError(f"{source.origin.name} holds transactions. Give rows of features.")
    if isinstance(source, Rankings):
        table = source.features
        stream = open_source(table).table() if table.num_columns else None
        ids, origin, rows = source.ids, source.origin, len(source)
    else:
        opened = open_source(source)
        named = [name for name in numeric if not name.isdecimal()]
        stream = opened.table([named[:1]], keep_empty_rows=True)
        ids, origin, rows = None, Origin(opened.name), 0
    if stream is None:
        if numeric:
            raise InputError(f"The queries lack the features {listing(numeric)}. Add them.")
        return Queries(pa.table({}), rows, ids, origin)

    own = _match(stream, list(numeric), has_id=id is not None)
    if stream.delimiter and not stream.named and own != list(numeric):
        text = f"{stream.name} has no header: took it for {listing(numeric)}."
        origin = origin.noting(Notice("queries_by_position", text))
    has_trained_id = stream.named and all(same_name(name, stream.columns) for name in trained_id)
    if id is None and ids is None and has_trained_id:
        id = trained_id
    key = stream.find(id, flag("id"))
    table = stream.collect(list(dict.fromkeys(own + key)) or stream.columns[:1])
    columns = {
        name: feature_column(table, column, numeric[name], stream.delimiter)
        for name, column in zip(numeric, own, strict=True)
    }
    if key:
        ids = values.joined([table[name] for name in key])
    if not isinstance(source, Rankings):
        origin = replace(origin, inputs=opened.inputs)
    queries = Queries(pa.table(columns), table.num_rows, ids, origin.noting(*stream.notices))
    if key and stream.delimiter:
        queries = queries.without_padding()
    return queries.one_for_each_id()


def _match(stream: TableStream, names: list[str], *, has_id: bool) -> list[str]:
    """The queries' column for each feature.

    The columns of an array, or of a frame that only numbers them, have nothing but their order. So
    there must be as many as in training, since nothing would show which one is extra.
    """
    anonymous = all(name.isdecimal() for name in names)
    in_memory_array = not stream.named and not stream.delimiter
    if (anonymous or not stream.named) and len(stream.columns) == len(names):
        by_name = set(names) == set(stream.columns) and not in_memory_array
        return names if by_name else stream.columns
    found = {name: same_name(name, stream.columns) for name in names}
    lacking = [name for name, column in found.items() if column is None]
    numbered = anonymous and not has_id and all(name.isdecimal() for name in stream.columns)
    if lacking or (names and (in_memory_array or (numbered and not stream.delimiter))):
        what = f"lacks the feature {listing(lacking)}" if lacking else "only numbers its columns"
        what = what if stream.named else "has no header"
        raise InputError(
            f"{stream.name} {what}. It has {len(stream.columns)} columns, and the ranker was "
            f"trained on these {len(names)}: {listing(names)}. Give the queries the same, or train "
            f"on fewer with {flag('features')}."
        )
    return [column for column in found.values() if column is not None]
