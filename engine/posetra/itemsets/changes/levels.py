"""The baskets of each value of ``--between``, as a log of their own."""

import copy
import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, LimitError, listing
from posetra.itemsets.counting.passes import recounted
from posetra.itemsets.interactions.subjects import Items
from posetra.remedies import flag
from posetra.tables.baskets import Baskets
from posetra.tables.columns import free_names, to_numpy
from posetra.tables.names import as_people_sort
from posetra.tables.transactions import Transactions, attribute_key


def split(subject: Items, between: tuple[str, ...]) -> dict[str, Items]:
    """The subject at each level, by the level's name, with numbers in their order."""
    data = subject.data
    attributes = data.find_attributes(between)
    keys: list[str] = data.levels(attributes).to_pylist()
    if len(keys) > limits.CHANGE_LEVELS:
        raise LimitError(
            f"{listing(between)} has {len(keys):,} values, and the limit is "
            f"{limits.CHANGE_LEVELS}. Give a coarser column, such as the month in place of the day."
        )
    names = [", ".join(value or "(empty)" for value in key.split("\0")) for key in keys]
    if len(set(names)) < len(names):
        names = free_names(names)
    levels = {}
    for key, name in sorted(zip(keys, names, strict=True), key=lambda own: as_people_sort(own[1])):
        part = copy.copy(subject)
        part.data = _log_of(data, attributes, key)
        if part.data.total:
            levels[name] = part
    if len(levels) < 2:
        raise InputError(
            f"Every basket has the same {listing(between)}, so there is nothing to compare. Give "
            f"{flag('between')} a column with two values or more."
        )
    return levels


def _log_of(data: Transactions, attributes: Sequence[int], key: str) -> Transactions:
    def own(batch: Baskets) -> Baskets:
        keys = attribute_key([batch.attributes[at] for at in attributes])
        return batch.take(np.flatnonzero(to_numpy(pc.equal(keys, key))))

    def stream() -> Iterator[pa.RecordBatch]:
        return (part.to_arrow() for part in map(own, data.batches()) if len(part))

    fields = {field.name: getattr(data, field.name) for field in dataclasses.fields(Transactions)}
    fields.update(stream=stream, order_stream=None)
    return recounted(Transactions(**fields))
