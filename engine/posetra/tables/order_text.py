"""Partial orders as readable text, many at a time."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.numerics.arrays import Array, offsets_of, run_starts
from posetra.numerics.intervals import covers
from posetra.tables.columns import lists


def describe_orders(better: Array, labels: Sequence[str]) -> pa.StringArray:
    """Write each ``better[query, a, b]`` as text such as ``a > {b, c, d} > e; b > d``.

    Everything left of a '>' beats everything right of it. Labels in braces are not ordered, except
    as the clauses after the semicolon say.
    """
    queries, size = better.shape[:2]
    lead = better.sum(2) - better.sum(1)
    order = np.argsort(-lead, axis=1, kind="stable")
    # The first k labels beat all the others exactly when their leads sum to k × (size - k).
    ahead = np.arange(1, size + 1)
    closes = np.cumsum(np.take_along_axis(lead, order, 1), axis=1) == ahead * (size - ahead)
    opens = np.roll(closes, 1, axis=1)
    forms = ["{}, ", "{{{}, ", "{}}} > ", "{} > ", "{}}}", "{}"]
    words = pa.array([form.format(label) for form in forms for label in labels], pa.string())
    form = opens + 2 * closes
    form[:, -1] += 2
    chains = lists(np.arange(queries + 1) * size, words.take((form * size + order).ravel()))

    block = np.empty_like(order)
    np.put_along_axis(block, order, np.cumsum(opens, axis=1), 1)
    query, a, b = np.nonzero(covers(better & (block[:, :, None] == block[:, None, :])))
    first = run_starts(query * size + a)
    last = np.roll(first, -1)
    heads = pa.array(["", *(f"; {label} > " for label in labels)], pa.string())
    form = np.where(last, 4 + first, first)
    clauses = pc.binary_join_element_wise(
        heads.take(first * (a + 1)), words.take(form * size + b), ""
    )
    inner = lists(offsets_of(np.bincount(query, minlength=queries)), clauses)
    return pc.binary_join_element_wise(pc.binary_join(chains, ""), pc.binary_join(inner, ""), "")
