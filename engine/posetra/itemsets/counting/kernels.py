"""The compiled loops that count by class, in time and memory that follow the non-empty classes."""

import numpy as np

from posetra.order.arrays import Counts, Floats, Ids, Offsets
from posetra.order.compiled import compiled


@compiled
def holders_of(offsets: Offsets, items: Ids, vocabulary: int) -> tuple[Offsets, Ids]:
    """For each item the baskets that hold it, ascending, as a ragged array."""
    ends = np.zeros(vocabulary + 2, dtype=np.int64)
    for item in items:
        ends[item + 2] += 1
    for item in range(2, len(ends)):
        ends[item] += ends[item - 1]
    holders = np.empty(len(items), dtype=np.int32)
    for basket in range(len(offsets) - 1):
        for at in range(offsets[basket], offsets[basket + 1]):
            holders[ends[items[at] + 1]] = basket
            ends[items[at] + 1] += 1
    return ends[:-1], holders


@compiled
def class_supports(
    baskets: tuple[Offsets, Ids, Counts],
    classes: Ids,
    holders: tuple[Offsets, Ids],
    members: Ids,
    found: Counts,
) -> int:
    """Fill ``found`` with (row of ``members``, class, count), and return how many there are.

    Baskets are sorted by class. Itemsets of two or more items that differ only in their last lie
    side by side, and share one scan of the baskets that hold the rest.
    """
    offsets, items, counts = baskets
    holder_starts, holder_baskets = holders
    last = members.shape[1] - 1
    in_prefix = np.zeros(len(holder_starts), dtype=np.int64)
    row_of = np.zeros(len(holder_starts), dtype=np.int64)
    entry_of = np.zeros(len(holder_starts), dtype=np.int64)
    entries = stop = 0
    while stop < len(members):
        start, shared = stop, True
        while shared:
            row_of[members[stop, last]], entry_of[members[stop, last]] = stop + 1, -1
            stop += 1
            shared = stop < len(members)
            for j in range(last):
                shared = shared and members[stop, j] == members[start, j]
        first, end = 0, len(holder_baskets) + 1
        for item in members[start, :last]:
            in_prefix[item] = 1
            if holder_starts[item + 1] - holder_starts[item] < end - first:
                first, end = holder_starts[item], holder_starts[item + 1]
        for basket in holder_baskets[first:end]:
            held = 0
            for at in range(offsets[basket], offsets[basket + 1]):
                held += in_prefix[items[at]]
            if held < last:
                continue
            for at in range(offsets[basket], offsets[basket + 1]):
                item = items[at]
                if row_of[item] <= start:
                    continue
                if entry_of[item] < 0 or found[1, entry_of[item]] != classes[basket]:
                    found[0, entries], found[1, entries] = row_of[item] - 1, classes[basket]
                    found[2, entries], entry_of[item] = 0, entries
                    entries += 1
                found[2, entry_of[item]] += counts[basket]
        for item in members[start, :last]:
            in_prefix[item] = 0
    return entries


@compiled
def _first_at_least(values: Ids, start: int, stop: int, wanted: int) -> int:
    """Search sorted values, in time that follows the logarithm of the distance from ``start``."""
    step = 1
    while start + step <= stop and values[start + step - 1] < wanted:
        start, step = start + step, 2 * step
    while step > 1:
        step //= 2
        if start + step <= stop and values[start + step - 1] < wanted:
            start += step
    return start


@compiled
def stratum_tables(
    supports: tuple[Offsets, Ids, Counts],
    places: Ids,
    guides: Ids,
    invert: bool,
    stratum_of: Ids,
    column_of: Ids,
    room: int,
) -> tuple[Floats, Ids, Offsets]:
    """Each table's cells in the strata where its margins leave it some freedom.

    Args:
        supports: Counts by itemset and class, as compressed sparse rows. Row 0 has all baskets.
        places: (tables, 2^k): the row of ``supports`` for each cell.
        guides: For each table, a row outside whose groups it has no freedom.
        invert: Whether the rows are supports of subsets, and not yet cells.
        stratum_of: ``Stratification.stratum_of``.
        column_of: Where each cell goes. The cells of sign + take the first half.
        room: A bound on the number of strata.

    Returns:
        The strata's cells, their strata of size, and where each table's strata start.
    """
    row_starts, classes, counts = supports
    per_group, width = stratum_of.shape
    cells, strata = np.empty((room, width)), np.empty(room, dtype=np.int64)
    starts = np.zeros(len(places) + 1, dtype=np.int64)
    by_class = np.zeros((width, per_group), dtype=np.int64)
    by_stratum = np.zeros((stratum_of[-1, 0] + 2, width), dtype=np.int64)
    cursors, used = np.empty(width, dtype=np.int64), 0
    for table in range(len(places)):
        for cell in range(width):
            cursors[cell] = row_starts[places[table, cell]]
        guide, guide_end = row_starts[guides[table]], row_starts[guides[table] + 1]
        while guide < guide_end:
            base = classes[guide] if per_group == 1 else classes[guide] // per_group * per_group
            guide = _first_at_least(classes, guide, guide_end, base + per_group)
            low, high = per_group, 0
            for cell in range(width):
                end = row_starts[places[table, cell] + 1]
                at = _first_at_least(classes, cursors[cell], end, base)
                while at < end and classes[at] < base + per_group:
                    kind = classes[at] - base
                    by_class[cell, kind] = counts[at]
                    low, high, at = min(low, kind), max(high, kind + 1), at + 1
                cursors[cell] = at
            bit = 1
            while invert and bit < width:
                for cell in range(width):
                    if not cell & bit:
                        for kind in range(low, high):
                            by_class[cell, kind] -= by_class[cell | bit, kind]
                bit *= 2
            for cell in range(width):
                for kind in range(low, high):
                    # Row 0 takes what is in no stratum.
                    by_stratum[stratum_of[kind, cell] + 1, column_of[cell]] += by_class[cell, kind]
                    by_class[cell, kind] = 0
            if low >= high:
                continue
            for stratum in range(stratum_of[low, -1], stratum_of[high - 1, 0] + 1):
                can_fall = can_rise = True
                for column in range(width // 2):
                    can_fall &= by_stratum[stratum + 1, column] > 0
                    can_rise &= by_stratum[stratum + 1, column + width // 2] > 0
                for column in range(width):
                    cells[used, column] = by_stratum[stratum + 1, column]
                    by_stratum[stratum + 1, column] = 0
                strata[used] = stratum
                used += stratum >= 0 and (can_fall or can_rise)
        starts[table + 1] = used
    return cells[:used], strata[:used], starts
