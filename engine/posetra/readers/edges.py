"""The edges of a graph, for ``decompose --edges``."""

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted
from posetra.readers.scan import values
from posetra.readers.scan.raw_rows import RawRows
from posetra.readers.source import open_source
from posetra.remedies import flag
from posetra.tables.columns import to_numpy
from posetra.tables.edges import Edges

_HEADERS = [("below", "above"), ("lower", "upper"), ("from", "to"), ("source", "target")]
_HEADERS += [("parent", "child")]
"""The usual names of the lower element and the upper."""


def read_edges(source: object) -> Edges:
    """Two columns: the lower element, then the upper, unless their names say otherwise."""
    opened = open_source(source)
    first = opened.first
    top = next(iter(first.sample), []) if isinstance(first, RawRows) else first.columns
    known = [pair for pair in _HEADERS if set(pair) <= {cell.lower() for cell in top}][:1]
    table = opened.table(known, expect_header=False)
    names = table.find(known[0], flag("edges")) if known else table.columns
    if len(names) != 2:
        raise InputError(
            f"{table.name} has {counted(len(names), 'column')}. {flag('edges')} takes two: the "
            "lower element, then the upper."
        )
    below, above = map(values.texts, table.collect(names).columns)
    if below.null_count or above.null_count:
        raise InputError(f"An edge of {table.name} has an empty end. Give both, or drop the row.")
    coded = pc.dictionary_encode(pa.concat_arrays([below, above]))
    ends = to_numpy(coded.indices).reshape(2, -1)
    return Edges(coded.dictionary.to_pylist(), ends[0], ends[1], opened.inputs)
