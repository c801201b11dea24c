"""The page of ``interactions``, with its search for one item's links.

The search reads these from its explorer's ``data``:

- ``links``: ``[nodes, kind, count, flight, ladder, remark]`` for each finding and each explained
  combination. Nodes are positions in the explorer's names. A ladder is the expected count after
  each step, and ``flights[flight]`` has the names of those steps.
- ``explained_counts``: how many explained combinations a name is in. The page may hold fewer.
- ``kinds``: the heading of each kind of link.
- ``parents`` and ``level_of``: for each name, the position of the group that holds it or -1, and
  the position of its level in ``levels``.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.present import views
from posetra.present.charts import interactions as charts
from posetra.present.charts.chart import Choice, Drawing, Network
from posetra.present.interactions import EXPLAINED, InteractionsPresenter
from posetra.present.pages.assortment import Assortment
from posetra.present.pages.page import Explorer, Page, Table
from posetra.present.pages.standard import standard_page, table
from posetra.present.views import Row
from posetra.tables.result import ResultTables

_SECTIONS = {"complement": "complements", "substitute": "substitutes", "variety": "variety"}
_KINDS = {
    "complement": "Goes with",
    "substitute": "Replaces, or is replaced by",
    "variety": "Goes with, from its own group",
    "apart": "Seldom meets",
    "larger": "In larger combinations",
    "explained": EXPLAINED,
}


def shop_page(result: ResultTables, rows: int, explorable: bool) -> Page:
    """The findings and what the design explained away, with one search for both."""
    told = InteractionsPresenter(result)
    found = told.rows("interactions")[:rows].to_pylist()
    explained = _some_of_each(told.rows("explained"), rows) if "explained" in result else None
    explained_rows = explained.to_pylist() if explained else []
    assortment = Assortment(told, [*found, *explained_rows])
    tables = _finding_tables(told, assortment, rows)
    if explained:
        tables.append(_explained_table(told, assortment, explained))
    if "coverage" in result:
        tables.append(_coverage_table(result["coverage"]))
    found = [row for row in found if row["significant"]]
    search = None
    if explorable and assortment.names:
        search = _search(told, assortment, found, explained_rows)
    return replace(standard_page(told, 0, _pictures(told)), tables=tables, explorer=search)


def _some_of_each(explained: pa.Table, most: int) -> pa.Table:
    """At most so many rows, in their order: each item's first, then each item's second, and so on.

    The table's own first rows would be about a few common items, and leave the search little to
    say of the rest.
    """
    if explained.num_rows <= most:
        return explained
    items = explained["items"].combine_chunks()
    codes = items.flatten().dictionary_encode().indices.to_numpy()
    by_item = np.argsort(codes, kind="stable")
    turn = np.arange(len(codes)) - np.searchsorted(codes[by_item], codes[by_item])
    earliest = np.full(explained.num_rows, len(codes))
    np.minimum.at(earliest, pc.list_parent_indices(items).to_numpy()[by_item], turn)
    return explained.take(np.sort(np.argsort(earliest, kind="stable")[:most]))


def _explained_table(told: InteractionsPresenter, assortment: Assortment, kept: pa.Table) -> Table:
    own = _table(told, assortment, "explained", kept.num_rows, kept)
    key = (
        "A plain test would report these, but no sure link is left. expected is what "
        f"{told.wording.basis} predict. lift is count over what chance alone gives."
    )
    return replace(own, view=replace(own.view, total=told.result["explained"].num_rows), key=key)


def _coverage_table(coverage: pa.Table) -> Table:
    columns = [
        views.plain("level"),
        views.figures("nodes", ",.0f", "in all"),
        views.figures("tested", ",.0f"),
        views.figures("line_share", ".1%", "their share of the lines"),
        views.figures("value_share", ".1%", "of the value"),
        views.figures("significant", ",.0f", "findings"),
    ]
    columns = [column for column in columns if column.key in coverage.column_names]
    return table("coverage", "What could be tested", views.view(coverage, columns, len(coverage)))


def _pictures(told: InteractionsPresenter) -> list[Drawing]:
    """The network is left out where it is only a few lines."""
    kinds = [charts.complements, charts.substitutes] if told.of_catalogue else [charts.intervals]
    drawn: list[Drawing] = [draw(told.result, Choice()) for draw in kinds]
    drawn = [chart for chart in drawn if chart.legend]
    network = charts.network(told.result, Choice())
    if isinstance(network, Network) and len(network.edges) > 3:
        drawn.insert(0 if told.of_catalogue else 1, network)
    return drawn


def _finding_tables(told: InteractionsPresenter, assortment: Assortment, most: int) -> list[Table]:
    """With groups, a table for each relation and one of the rest, with ``most`` rows in all."""
    if not told.grouped:
        return [replace(_table(told, assortment, "interactions", most), key=_key(told))]
    every = told.rows("interactions")
    tables = []
    for relation in (*_SECTIONS, None):
        own = pc.field("relation") == relation
        own = own if relation else ~pc.field("relation").isin(list(_SECTIONS))
        name, shown = _SECTIONS.get(relation or "", "interactions"), len(every[:most].filter(own))
        tables.append(_table(told, assortment, name, shown, every.filter(own)))
    tables[-1] = replace(tables[-1], heading="The other findings", key=_key(told, brief=True))
    first = next(at for at, own in enumerate(tables) if own.view.total)
    tables[first] = replace(tables[first], key=told.key)
    return tables


def _table(
    told: InteractionsPresenter,
    assortment: Assortment,
    name: str,
    most: int,
    rows: pa.Table | None = None,
) -> Table:
    rows = told.rows(name) if rows is None else rows
    view = views.view(rows, told.columns(name) or [], most)
    subjects = [assortment.positions(items) for items in rows["items"][:most].to_pylist()]
    return replace(table(name, told.heading(name), view), subjects=subjects)


def _key(told: InteractionsPresenter, *, brief: bool = False) -> str:
    strength = (
        "The strength is above 0 where the items meet more often than expected, and below 0 where "
        "they meet less often. The rank is by strength, among combinations of one size."
    )
    counts = f"count is the {told.noun}s with all the items, and expected is that without a link."
    return strength if brief else " ".join([counts, strength, *told.further_keys()])


def _search(
    told: InteractionsPresenter, assortment: Assortment, found: list[Row], explained: list[Row]
) -> Explorer:
    ladders = _ladders(told)
    flights: dict[tuple[str, ...], int] = {}

    def link(row: Row, kind: str) -> list[Any]:
        ladder = ladders.get(tuple(row["items"])) or _ends_of_ladder(told, row)
        flight = flights.setdefault(tuple(ladder), len(flights))
        counts = [float(f"{count:.5g}") for count in ladder.values()]
        nodes = assortment.positions(row["items"])
        return [nodes, kind, row["count"], flight, counts, _remark(told, row)]

    links = [link(row, _kind(row, assortment)) for row in found] + [
        link(row, "explained") for row in explained
    ]
    held = told.wording.basis
    *finer, widest = (f"{'an' if name[0] in 'aeiou' else 'a'} {name}" for name in assortment.levels)
    what = f"{', '.join(finer)} or {widest}" if finer else widest
    data = {
        "links": links,
        "flights": [[told.wording.step(code) for code in codes] for codes in flights],
        "kinds": _KINDS,
        "parents": assortment.parents,
        "levels": assortment.levels,
        "level_of": assortment.level_of,
        "explained_counts": _explained_counts(told, assortment, explained),
        "noun": told.noun,
        "prompt": f"Choose {what}, to see what goes with it",
        "example": f"Search, for example {assortment.names[links[0][0][0] if links else 0]}",
        "key": f"A figure such as 2× compares the shared {told.noun}s with what {held} predict.",
        "no_match": "No finding names that. It may be too rare to test, or have no link.",
    }
    return Explorer("shop", assortment.names, data)


def _explained_counts(
    told: InteractionsPresenter, assortment: Assortment, kept: list[Row]
) -> dict[int, int]:
    """For each item of the kept rows, how many rows of the whole table ``explained`` name it."""
    if not kept:
        return {}
    items = list({item: None for row in kept for item in row["items"]})
    counts = pc.value_counts(pc.list_flatten(told.result["explained"]["items"])).to_pylist()
    count_of = {row["values"]: row["counts"] for row in counts}
    return dict(zip(assortment.positions(items), map(count_of.__getitem__, items), strict=True))


def _ladders(told: InteractionsPresenter) -> dict[tuple[str, ...], dict[str, float]]:
    """For each itemset that has a stored ladder, the expected count after each step."""
    ladders: dict[tuple[str, ...], dict[str, float]] = {}
    if "ladders" in told.result:
        steps = told.result["ladders"].select(["items", "step", "expected"]).drop_null()
        for row in steps.filter(pc.field("step") != "link").to_pylist():
            ladders.setdefault(tuple(row["items"]), {})[row["step"]] = row["expected"]
    return ladders


def _ends_of_ladder(told: InteractionsPresenter, row: Row) -> dict[str, float]:
    """The steps that a row gives by itself: chance, which its lift tells, and the whole design."""
    last = "independence" if len(row["items"]) == 2 else "parts"
    first = {"independence": row["count"] / row["lift"]} if row.get("lift") else {}
    return first | {"design" if told.wording.held_fixed else last: row["expected"]}


def _kind(row: Row, assortment: Assortment) -> str:
    if row["size"] > 2:
        return "larger"
    if row.get("relation") in _SECTIONS:
        return str(row["relation"])
    if row["theta"] > 0:
        return "complement"
    return "substitute" if assortment.are_of_one_group(row["items"]) else "apart"


def _remark(told: InteractionsPresenter, row: Row) -> str:
    if row.get("explained_by"):
        return (
            f"The link is not direct: it runs through {told.wording.listed(row['explained_by'])}."
        )
    if row.get("relation") == "overlap":
        return "Any two of them go together. Their links only do not add up in full."
    return ""
