"""``interactions``: the itemsets that occur more or less than their smaller parts explain."""

import functools
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError
from posetra.itemsets.common import reading_order
from posetra.itemsets.counting.families import Family
from posetra.itemsets.design.choice import TOO_FEW_ITEMS
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.cautions import cautions
from posetra.itemsets.interactions.explained import explained_rows, explained_table, ladders
from posetra.itemsets.interactions.lookup import find_item
from posetra.itemsets.interactions.ranks import ranked
from posetra.itemsets.interactions.relations import SECTIONS, relations
from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.subjects import Items, Preferences
from posetra.itemsets.interactions.table import is_significant, result_table
from posetra.itemsets.interactions.value import values_of
from posetra.numerics.arrays import Ids, Mask, owners
from posetra.options.interactions import InteractionsOptions
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.runtime import resources, using
from posetra.tables.baskets import Baskets
from posetra.tables.columns import ragged, to_numpy, whole
from posetra.tables.result import Rows, summary_table
from posetra.tables.transactions import Transactions

_PLAIN_COLUMNS = (
    "items",
    "names",
    "groups",
    "count",
    "expected",
    "excess",
    "value",
    "customers",
    "lift",
    "direct",
)
"""What a reader without statistics wants first, in the tables that become a workbook's sheets."""

_LADDERS_OF_FINDINGS = 5_000
_LADDERS_OF_EXPLAINED = 500


def find_interactions(subject: Items, design: Design, options: InteractionsOptions) -> Result:
    """Search and test. Only itemsets with every item of ``containing`` are reported."""
    if options.direct:
        check_direct(subject)
    pinned = [find_item(subject, name) for name in options.containing]
    screening = Screening(subject, design, options, exhaustive=options.all)
    return interactions_result(screening, options, pinned, explained_rows([screening])[0])


def interactions_result(
    screening: Screening, options: InteractionsOptions, pinned: list[int], rows: list[Ids]
) -> Result:
    """The tables of a screening. ``rows`` are its ``explained_rows``."""
    subject, design = screening.subject, screening.design
    table = findings_of(screening, pinned=pinned, everything=options.all, direct=options.direct)
    summary = search_facts(screening)
    if options.direct:
        summary["direct"] = pc.sum(table["direct"], min_count=0).as_py()

    strong = np.abs(to_numpy(table["theta"])) >= options.min_effect
    order = reading_order(whole(table["items"]), to_numpy(table["log10_p"]).round(9))
    table = table.drop_columns("asked").take(order[(strong & to_numpy(table["asked"]))[order]])
    if subject.data.value:
        table = table.append_column("value", pa.array(values_of(subject.data, table["ids"])))
    table = table.append_column("finding", pa.array(np.arange(1, table.num_rows + 1)))
    members = functools.partial(_members, subject.data, table.select(["finding", "ids"]))
    found = table.select(["ids", "size", "expected", *_naming(table)])
    table = ranked(table, same_tables(subject, table)).drop_columns("ids")

    tables = findings_tables(table, members) | screening.estimator.tables()
    if design.adjust != "none":
        summary["explained"] = sum(map(len, rows))
        summary["one_common_cause"] = _could_share_one_cause(screening)
        wanted = [
            own[holding(subject, family.members[own], pinned)]
            for family, own in zip(screening.families, rows, strict=True)
        ]
        total = sum(map(len, wanted))
        explained = functools.cache(_later(functools.partial(explained_table, screening, wanted)))
        tables["explained"] = Rows(total, lambda first: explained(first).drop_columns("ids"))
        tables["ladders"] = _later(lambda: _ladders(screening, found, explained(total)))
    tables["summary"] = summary_table(**summary, reported=table.num_rows)
    origin = subject.data.origin.noting(*cautions(screening))
    return Result("interactions", tables, options.parameters(), origin)


def _later(make: Callable[..., pa.Table]) -> Callable[..., pa.Table]:
    """A table that is made when it is first asked for, within the resources of this job."""
    now = resources()

    def made(*arguments: int) -> pa.Table:
        with using(now.threads, now.memory_limit):
            return make(*arguments)

    return made


def _naming(table: pa.Table) -> list[str]:
    return [name for name in ("items", "names") if name in table.column_names]


def _ladders(screening: Screening, found: pa.Table, explained: pa.Table) -> pa.Table:
    """The ladders of the leading pairs among the findings, and then among the explained."""
    columns = ["ids", "expected", *_naming(found)]
    is_pair = pc.list_value_length(pc.field("ids")) == 2
    pairs = pa.concat_tables(
        table.select(columns).filter(is_pair).slice(0, most)
        for table, most in ((found, _LADDERS_OF_FINDINGS), (explained, _LADDERS_OF_EXPLAINED))
    )
    members = to_numpy(ragged(pairs["ids"])[1]).reshape(-1, 2)
    expected = to_numpy(pairs["expected"])
    table = ladders(screening.subject, screening.design, screening.counter, members, expected)
    pair = np.arange(table.num_rows) * len(members) // max(table.num_rows, 1)
    for place, name in enumerate(_naming(found)):
        table = table.add_column(place, name, pairs[name].take(pair))
    return table


def _could_share_one_cause(screening: Screening) -> bool:
    """Whether the items are too few to remove size, and all their pairs go together."""
    items = screening.subject.data.items.num_rows
    if not 3 <= items < TOO_FEW_ITEMS or not screening.families:
        return False
    pairs, alpha = screening.families[0], screening.options.alpha
    if pairs.unlisted or is_significant(screening.tested.log_adjusted[0], alpha).mean() < 0.75:
        return False
    scores = screening.estimator.scores(pairs, np.arange(len(pairs.members)))
    return len(pairs.members) >= 3 and bool((scores.count > scores.expected).all())


def check_direct(subject: Items) -> None:
    """Refuse ``--direct`` where the joint model does not apply."""
    if isinstance(subject, Preferences):
        raise InputError(
            "Preferences that share a label constrain each other, so rankings have no joint model "
            f"of this kind. Leave out {flag('direct', True)}.",
            Remedy(direct=None),
        )


def findings_of(
    screening: Screening, *, pinned: list[int], everything: bool, direct: bool
) -> pa.Table:
    """The rows that were ``asked`` for, and with ``direct`` all other findings too."""
    subject, parts = screening.subject, []
    tested = zip(
        screening.families, screening.tested.log_p, screening.tested.log_adjusted, strict=True
    )
    for family, log_p, log_adjusted in tested:
        significant = is_significant(log_adjusted, screening.options.alpha)
        asked = ~np.isnan(log_p) if everything else significant
        asked = asked & holding(subject, family.members, pinned)
        rows = np.flatnonzero(asked | significant if direct else asked)
        worded = _worded(screening, family, rows, pinned)
        part = result_table(screening, worded, log_p[rows], log_adjusted[rows])
        parts.append(part.append_column("asked", pa.array(asked[rows])))
    table = pa.concat_tables(parts or [no_findings(screening)])
    table = table.append_column("relation", relations(table, screening))
    if not direct:
        return table
    from posetra.itemsets.interactions.direct.columns import with_direct  # It loads Numba.

    return with_direct(table, screening)


def findings_tables(table: pa.Table, members: Callable[[], pa.Table]) -> dict[str, pa.Table]:
    """The main table, with groups its pairs by their relation, and ``members``."""
    tables = {"interactions": table}
    if "groups" in table.column_names:
        columns = [name for name in _PLAIN_COLUMNS if name in table.column_names]
        columns += [name for name in table.column_names if name not in columns]
        for name, relation in SECTIONS.items():
            tables[name] = table.select(columns).filter(pc.field("relation") == relation)
    return tables | {"members": members}


def search_facts(screening: Screening) -> dict[str, object]:
    """What the summary says of a search."""
    return screening.facts() | {"unit": unit_of(screening.subject)}


def unit_of(subject: Items) -> str:
    """What to call one of the things that are counted."""
    if isinstance(subject, Preferences):
        return "ranking"
    return "row" if (subject.tags >= 0).all() else "basket"


def holding(subject: Items, members: Ids, pinned: list[int]) -> Mask:
    """Which itemsets hold all the pinned items."""
    holds = np.ones(len(members), dtype=bool)
    for item in subject.identity(np.array(pinned, dtype=np.int64)):
        holds &= (subject.identity(members) == item).any(1)
    return holds


def _worded(screening: Screening, family: Family, rows: Ids, pinned: list[int]) -> Family:
    return screening.subject.worded(
        family, rows, pinned, lambda: screening.estimates(family, rows, 0)[1].theta
    )


def no_findings(screening: Screening) -> pa.Table:
    """A table with the columns of the findings, and no rows."""
    nothing = Family.counted(np.zeros((0, 2), dtype=np.int32), np.zeros((4, 0), dtype=np.int64))
    table = result_table(screening, nothing, np.zeros(0), np.zeros(0))
    return table.append_column("asked", pa.array([], pa.bool_()))


def _members(data: Transactions, table: pa.Table) -> pa.Table:
    """One row for each finding and item."""
    offsets, ids = ragged(table["ids"])
    columns = {"finding": table["finding"].take(owners(np.diff(offsets)))}
    sources = {"item": "name", "name": "label", "group": "group", "item_count": "count"}
    for column, source in sources.items():
        if source in data.items.column_names:
            columns[column] = data.items[source].take(ids)
    return pa.table(columns)


def same_tables(subject: Items, table: pa.Table) -> Ids | None:
    """A number that rows share if they differ only in the values of two-valued columns."""
    if (keys := subject.mirror_keys()) is None:
        return None
    offsets, ids = ragged(table["ids"])
    itemsets = Baskets(offsets, to_numpy(ids), np.ones(table.num_rows, dtype=np.int64))
    return itemsets.renamed(keys).as_sets().grouped()[1]
