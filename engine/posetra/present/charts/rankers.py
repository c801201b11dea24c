"""The charts of predictions, of a consensus, and of what measures a ranker."""

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt, listing
from posetra.present.cells import number, percent
from posetra.present.charts.axis import Axis
from posetra.present.charts.chart import Chart, Choice, Line, Look, Mark, empty
from posetra.present.evaluate import first_of_each_list, setting_columns
from posetra.present.fit import fixed_list_compares
from posetra.present.views import Row
from posetra.tables.result import ResultTables

_ROWS = 20
_QUERIES = 4
_PLACES = {
    True: Look("could be the best", "blue", "bar"),
    False: Look("is surely below another", "grey", "bar"),
}
_SETTINGS = {"beta": "caution", "max_error": "error allowed"}
_RANKER = Look("the ranker", "blue", "bar")
_PLAIN = Look("ignoring the features", "grey", "bar")


def rows_of(result: ResultTables, table: str, query: object) -> list[Row]:
    """A table's rows for one query, by default the first."""
    names = result["orders"]["query"].cast(pa.string())
    position = 0 if query is None else pc.index(names, str(query)).as_py()
    if position < 0:
        raise InputError(
            f"There is no query {excerpt(query)}. "
            f"Choose one such as {listing(names[:5].to_pylist())}."
        )
    wanted = result["orders"]["query"][position : position + 1].combine_chunks()
    rows: list[Row] = result[table].filter(pc.is_in(result[table]["query"], wanted)).to_pylist()
    return rows


def place_range(row: Row) -> str:
    """'place 2', or 'places 2–4'."""
    best, worst = row["best_rank"], row["worst_rank"]
    return f"place {best}" if best == worst else f"places {best}–{worst}"


def places(result: ResultTables, choice: Choice) -> Chart:
    """The places that each label could hold, for one query or in a consensus."""
    query = _telling_query(result) if choice.query is None else choice.query
    scores = rows_of(result, "scores", query)
    scores.sort(key=lambda row: (row["best_rank"] + row["worst_rank"], row["best_rank"]))
    rows = scores[: choice.top or _ROWS]
    lines = [
        Line(
            row["label"],
            [Mark(_PLACES[row["could_be_best"]], span=(best - 0.4, worst + 0.4))],
            place_range(row),
        )
        for row in rows
        for best, worst in [(row["best_rank"], row["worst_rank"])]
    ]
    title = "The places that each label could hold"
    if result.kind == "predict":
        title += f", for query {rows[0]['query']}"
    caption = "A longer bar means that less is known."
    if len(rows) < len(scores):
        caption += f" These are the first {len(rows)} of {len(scores):,} labels."
    return Chart(title, caption, Axis.places("Place", len(scores)), lines)


def _telling_query(result: ResultTables) -> object:
    """The first query that states something and leaves something out, if there is one."""
    share = pc.field("completeness")
    partial = result["orders"].filter((share > 0) & (share < 1))
    return partial["query"][0].as_py() if partial.num_rows else None


def chances(result: ResultTables, choice: Choice) -> Chart:
    """The first queries' shortlists, with each label's chance of being the best."""
    queries = [choice.query]
    if choice.query is None:
        queries = result["orders"]["query"][: choice.top or _QUERIES].to_pylist()
    rows = [row for query in queries for row in rows_of(result, "shortlist", query)[:_ROWS]]
    looks = {True: Look("try first", "blue", "bar"), False: Look("then", "sky", "bar")}
    lines = [
        Line(
            f"Query {row['query']}: {row['label']}",
            [Mark(looks[row["position"] == 1], span=(0, row["chance_best"]))],
            percent(row["chance_best"]),
        )
        for row in rows
    ]
    total = result.summary["queries"]
    caption = f"For {len(queries)} of {total:,} queries." if len(queries) < total else ""
    return Chart("What to try", caption, Axis.shares("Chance of being the best", [1]), lines)


def hit_rates(result: ResultTables, _: Choice) -> Chart:
    """For each kind of list: how often it holds the best label, beside a fixed list."""
    table = result["evaluation"].to_pylist()
    rows = first_of_each_list(table)
    lines = [
        Line(
            f"pick {row['pick']}" if row["pick"] else f"cover {row['cover']:g}",
            _beside_plain(row, result.summary["labels"]),
            f"{percent(row['hit_rate'] or 0)}, with {row['shortlist_size'] or 0:.3g} in a list",
        )
        for row in rows
    ]
    caption = "On rows that the ranker has not seen."
    if len(rows) < len(table):
        caption += " At the first of the other settings."
    axis = Axis.shares("Share of lists that hold the best label", [1])
    return Chart("How good are the shortlists?", caption, axis, lines, stacked=True)


def _beside_plain(row: Row, labels: int) -> list[Mark]:
    plain = row["hit_rate_without_features"] if fixed_list_compares(row, labels) else None
    values = {_RANKER: row["hit_rate"], _PLAIN: plain}
    return [Mark(look, span=(0, value)) for look, value in values.items() if value is not None]


def statements(result: ResultTables, choice: Choice) -> Chart:
    """For each setting: the shares of the pairs that are stated rightly, wrongly, and not."""
    table, title = result["evaluation"], "How much it says, and how much of that is right"
    rows = [row for row in table.to_pylist() if row["completeness"] is not None]
    rows = rows[:: len(first_of_each_list(rows)) or 1][: choice.top or _ROWS]
    if not rows:
        return empty(title, "There was nothing to measure.")
    varying = [column for column in setting_columns(table) if len(table[column.key].unique()) > 1]
    looks = Look("stated and right", "blue", "bar"), Look("stated and wrong", "orange", "bar")
    lines = []
    for row in rows:
        stated, wrong = row["completeness"], row["error_rate"] or 0
        right = stated * (1 - wrong)
        marks = [Mark(looks[0], span=(0, right)), Mark(looks[1], span=(right, stated))]
        name = ", ".join(f"{_SETTINGS.get(c.key, c.key)} {c.text(row)}" for c in varying)
        note = (
            f"{percent(stated)} stated, {wrong:.1%} of them wrong" if stated else "nothing stated"
        )
        lines.append(Line(name or row["method"], marks[: 2 if wrong else 1], note))
    caption = "On rows that the ranker has not seen. It leaves out the pairs that it is unsure of."
    return Chart(title, caption, Axis.shares("Share of the pairs of labels", [1]), lines)


def features(result: ResultTables, choice: Choice) -> Chart:
    """Each feature's importance, with its interval."""
    table = result["features"]
    rows = table.slice(0, choice.top or _ROWS).to_pylist()
    looks = {True: Look("matters", "blue", "circle"), False: Look("not shown to", "grey", "ring")}
    lines = [
        Line(
            row["feature"],
            [Mark(looks[row["lower"] > 0], row["importance"], (row["lower"], row["upper"]))],
            number(row["importance"], ".3f"),
        )
        for row in rows
    ]
    caption = "A loss of 0.2 is 10 more wrong pairs in 100. A line is a 95% interval."
    if len(rows) < table.num_rows:
        caption += f" These are the top {len(rows)} of {table.num_rows:,} features."
    ends = [0, *(row[end] for row in rows for end in ("lower", "upper"))]
    axis = Axis.linear("Agreement lost when the feature is shuffled", ends)
    return Chart("Which features matter?", caption, axis, lines, reference=0)


def average_ranks(result: ResultTables, _: Choice) -> Chart:
    """Each method's average rank. Two differ by Nemenyi's test where their lines do not meet."""
    rows, half = result["friedman"].to_pylist(), result.summary["critical_difference"] / 2
    look = Look("average rank", "blue", "circle")
    lines = [
        Line(row["method"], [Mark(look, rank, (rank - half, rank + half))], f"{rank:.2f}")
        for row in rows
        for rank in [row["average_rank"]]
    ]
    caption = "Two methods are shown to differ only where their lines do not overlap."
    axis = Axis.places("Average rank over the data sets (1 is best)", len(rows))
    return Chart("Which methods differ?", caption, axis, lines)
