"""The compiled loops that count itemsets by class, and that sum the classes into strata."""

import numpy as np

from posetra.numerics.arrays import Array, Counts, Floats, Ids, Offsets
from posetra.numerics.compiled import inner, lean, read_only
from posetra.tables.baskets import Baskets


def holders_of(offsets: Offsets, items: Ids, vocabulary: int) -> tuple[Offsets, Ids]:
    """For each item the baskets that hold it, ascending, as a ragged array."""
    ends, holders = np.zeros(vocabulary + 2, dtype=np.int64), np.empty(len(items), dtype=np.int32)
    offsets, items = read_only(offsets, items)
    _fill_holders(offsets, items, ends, holders)
    return ends[:-1], holders


@lean
def _fill_holders(offsets: Offsets, items: Ids, ends: Offsets, holders: Ids) -> None:
    for at in range(len(items)):
        ends[items[at] + 2] += 1
    for item in range(2, len(ends)):
        ends[item] += ends[item - 1]
    for basket in range(len(offsets) - 1):
        for at in range(offsets[basket], offsets[basket + 1]):
            holders[ends[items[at] + 1]] = basket
            ends[items[at] + 1] += 1


def add_pairs(baskets: Baskets, bases: Ids, found: Counts) -> None:
    """Add each basket's count to ``found[bases[a] + b]``, for each of its pairs a < b."""
    _add_pairs(read_only(baskets.offsets, baskets.items, baskets.counts, bases), found)


@lean
def _add_pairs(given: tuple[Array, ...], found: Counts) -> None:
    offsets, items, counts, bases = given
    for basket in range(len(counts)):
        start, stop = np.uint64(offsets[basket]), np.uint64(offsets[basket + 1])
        for at in range(start, stop):
            for earlier in range(start, at):
                a, b = min(items[earlier], items[at]), max(items[earlier], items[at])
                found[np.uint64(bases[np.uint32(a)] + b)] += counts[basket]


def add_wanted_pairs(baskets: Baskets, classes: Ids, place_of: Ids, found: Counts) -> None:
    """Add each basket's count to ``found[class, place_of[a, b]]``, for its items a and b.

    Each pair counts once, and so does each item with itself.
    """
    items, classes = baskets.items.view(np.uint32), classes.astype(np.int64)
    _add_wanted_pairs(read_only(baskets.offsets, items, baskets.counts, classes, place_of), found)


@lean
def _add_wanted_pairs(given: tuple[Array, ...], found: Counts) -> None:
    offsets, items, counts, classes, place_of = given
    for basket in range(len(counts)):
        own, count, stop = found[classes[basket]], counts[basket], np.uint64(offsets[basket + 1])
        for at in range(np.uint64(offsets[basket]), stop):
            for later in range(at, stop):
                own[place_of[items[at], items[later]]] += count


def pairs_by_class(
    baskets: Baskets, classes: Ids, vocabulary: int, members: Ids, found: Counts
) -> int:
    """Fill ``found`` with (row of ``members``, class, count), and return how many there are.

    Baskets are sorted by class, and their items ascend. ``found`` has one spare column. Pairs are
    as from ``distinct_sets``. Those with one first item share a scan of its baskets' later items.
    """
    holders = holders_of(baskets.offsets, baskets.items, vocabulary)
    items = baskets.items.view(np.uint32)
    given = read_only(baskets.offsets, items, baskets.counts, classes, members)
    return _pairs_by_class(given, holders, np.zeros((3, vocabulary + 1), dtype=np.int64), found)


@lean
def _pairs_by_class(
    given: tuple[Array, ...], by_item: tuple[Offsets, Ids], room: Ids, found: Counts
) -> int:
    offsets, items, counts, classes, pairs = given
    (starts, holders), row_of, tally, met = by_item, room[0], room[1], room[2]
    entries = stop = 0
    while stop < len(pairs):
        start, first = stop, pairs[stop, 0]
        while stop < len(pairs) and pairs[stop, 0] == first:
            row_of[pairs[stop, 1]] = stop + 1
            stop += 1
        # No branch below asks which items are wanted, since the processor cannot guess that.
        seen, last = np.uint64(0), starts[first + 1] - 1
        for holder in range(starts[first], last + 1):
            basket = holders[holder]
            count, at = counts[basket], offsets[basket + 1] - 1
            while items[np.uint64(at)] > first:
                met[seen] = item = items[np.uint64(at)]
                seen += np.uint64(tally[item] == 0)
                tally[item] += count
                at -= 1
            if holder < last and classes[holders[holder + 1]] == classes[basket]:
                continue
            for other in met[:seen]:
                found[0, entries], found[1, entries] = row_of[other] - 1, classes[basket]
                found[2, entries], tally[other] = tally[other], 0
                entries += row_of[other] > start
            seen = np.uint64(0)
    return entries


@inner
def _bit_count(word: np.uint64) -> int:
    """The compiler turns this into one instruction."""
    word -= word >> np.uint64(1) & np.uint64(0x5555555555555555)
    twos = np.uint64(0x3333333333333333)
    word = (word & twos) + (word >> np.uint64(2) & twos)
    word = word + (word >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64(word * np.uint64(0x0101010101010101) >> np.uint64(56)))


def itemsets_by_class(
    baskets: Baskets, classes: Ids, vocabulary: int, members: Ids, found: Counts
) -> int:
    """``pairs_by_class`` for larger itemsets, with a bit for each item and basket.

    Neighbours that differ only in their last item share the words of the rest.
    """
    words = (len(baskets) + 63) // 64
    given = read_only(baskets.offsets, baskets.items, baskets.counts, classes, members)
    bits = np.zeros((vocabulary + 1, words), dtype=np.uint64)
    return _itemsets_by_class(given, bits, np.zeros((2, words), dtype=np.int64), found)


@lean
def _itemsets_by_class(given: tuple[Array, ...], bits: Array, room: Ids, found: Counts) -> int:
    offsets, items, counts, classes, members = given
    words, last, one = bits.shape[1], members.shape[1] - 1, np.uint64(1)
    is_mixed, places, shared = room[0], room[1], bits[-1]
    for basket in range(len(counts)):
        first = basket // 64 * 64
        if classes[basket] != classes[first] or counts[basket] != counts[first]:
            is_mixed[basket // 64] = 1
        for at in range(offsets[basket], offsets[basket + 1]):
            bits[items[at], basket // 64] |= one << np.uint64(basket % 64)
    entries = filled = 0
    for row in range(len(members)):
        is_new = row == 0
        for j in range(last):
            is_new = is_new or members[row, j] != members[row - 1, j]
        if is_new:
            filled = 0
            for place in range(words):
                word = bits[members[row, 0], place]
                for j in range(1, last):
                    word &= bits[members[row, j], place]
                places[filled], shared[filled] = place, word
                filled += word != 0
        own, kind, total = bits[members[row, last]], -1, 0
        for at in range(filled):
            word = shared[at] & own[places[at]]
            while word:
                basket, taken = 64 * places[at], word
                if is_mixed[places[at]]:
                    taken = word & ~(word - one)
                    basket += _bit_count(taken - one)
                if classes[basket] != kind:
                    kind, total, entries = classes[basket], 0, entries + 1
                    found[0, entries - 1], found[1, entries - 1] = row, kind
                total += counts[basket] * _bit_count(taken)
                found[2, entries - 1] = total
                word ^= taken
    return entries


@inner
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
    per_group, width = stratum_of.shape
    found = np.empty((room, width)), np.empty(room, dtype=np.int64)
    starts = np.zeros(len(places) + 1, dtype=np.int64)
    by_class = np.zeros((width, per_group), dtype=np.int64)
    by_stratum = np.zeros((stratum_of[-1, 0] + 2, width), dtype=np.int64)
    layout = read_only(places, guides, stratum_of, column_of)
    sums = by_class, by_stratum, np.empty(width, dtype=np.int64)
    _stratum_tables(read_only(*supports), layout, invert, sums, *found, starts)
    return found[0][: starts[-1]], found[1][: starts[-1]], starts


@lean
def _stratum_tables(
    supports: tuple[Array, ...],
    layout: tuple[Ids, ...],
    invert: bool,
    sums: tuple[Counts, Counts, Ids],
    cells: Floats,
    strata: Ids,
    starts: Offsets,
) -> None:
    (row_starts, classes, counts), (places, guides, stratum_of, column_of) = supports, layout
    (per_group, width), (by_class, by_stratum, cursors), used = stratum_of.shape, sums, 0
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
                cursors[cell] = end = _first_at_least(classes, at, end, base + per_group)
                for entry in range(np.uint64(at), np.uint64(end)):
                    by_class[cell, np.uint64(classes[entry] - base)] = counts[entry]
                if at < end:
                    low, high = min(low, classes[at] - base), max(high, classes[end - 1] - base + 1)
            if low >= high:
                continue
            bit, kinds = 1, range(np.uint64(low), np.uint64(high))
            while invert and bit < width:
                for cell in range(width):
                    if not cell & bit:
                        for own in kinds:
                            by_class[cell, own] -= by_class[np.uint64(cell | bit), own]
                bit *= 2
            for cell in range(width):
                for own in kinds:
                    # Row 0 takes what is in no stratum.
                    row = np.uint64(stratum_of[own, cell] + 1)
                    by_stratum[row, np.uint64(column_of[cell])] += by_class[cell, own]
                    by_class[cell, own] = 0
            for stratum in range(stratum_of[low, -1], stratum_of[high - 1, 0] + 1):
                can_fall = can_rise = True
                row, at_end = np.uint64(stratum + 1), np.uint64(used)
                for column in range(width // 2):
                    can_fall &= by_stratum[row, column] > 0
                    can_rise &= by_stratum[row, np.uint64(column + width // 2)] > 0
                for column in range(width):
                    cells[at_end, column] = by_stratum[row, column]
                    by_stratum[row, column] = 0
                strata[used] = stratum
                used += stratum >= 0 and (can_fall or can_rise)
        starts[table + 1] = used
