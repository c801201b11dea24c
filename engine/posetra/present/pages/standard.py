"""The page that any presenter gives. The richer pages start from this one."""

import re
from dataclasses import replace
from itertools import filterfalse, takewhile

from posetra.present import views
from posetra.present.cells import cell
from posetra.present.charts.catalogue import charts_of
from posetra.present.charts.chart import Choice, Drawing
from posetra.present.pages.page import Page, Table
from posetra.present.presenter import Presenter
from posetra.tables.result import ResultTables

_SYMBOLS = {"θ": "strength", "τ": "agreement", "β": "caution", "η": "share at or above"}
"""What a page's tables call the columns that the terminal heads with a symbol."""

_TECHNICAL = re.compile(r"(?<!\w)(--[a-z]|`[a-z]|[αβηθτχ⊥](?![\w-]))")


def standard_page(told: Presenter, rows: int, pictures: list[Drawing] | None = None) -> Page:
    """The presenter's sentences and tables, with at most ``rows`` rows in each.

    Without ``pictures``, the page has the result's main charts.
    """
    result = told.result
    if pictures is None:
        pictures = _main_charts(result)
    views_by_name = {name: told.view(name, rows) for name in told.report_tables()}
    tables = [table(name, told.heading(name), view) for name, view in views_by_name.items()]
    method = [*result.origin.description.split("\n"), *told.method()]
    keys = re.split(r"(?<=\.) ", told.key)
    method.append(" ".join(filter(is_technical, keys)))
    if tables:
        tables[0] = replace(tables[0], key=" ".join(filterfalse(is_technical, keys)))
    filled = [view for view in views_by_name.values() if view.total]
    headings = {word for view in filled for word in " ".join(view.headings).split()}
    if symbols := [f"{word} is {sign}" for sign, word in _SYMBOLS.items() if sign in headings]:
        method.append(f"In the tables, {' and '.join(symbols)}.")
    headlines = {heading: own for heading, own in told.headline_sections().items() if own}
    said = {sentence for own in headlines.values() for sentence in own}
    lead = [sentence for sentence in told.findings() if sentence not in said]
    if headlines:
        method += filter(is_technical, lead)
        lead = [sentence for sentence in lead if not is_technical(sentence)]
    notices = [notice.message for notice in result.notices]
    return Page(
        title=told.title,
        source=result.origin.name.removeprefix("example:"),
        question=told.question,
        lead=lead,
        headlines=headlines,
        cautions=list(dict.fromkeys(map(_plain_start, notices))),
        pictures=pictures,
        tables=tables,
        method=[sentence for sentence in method if sentence],
        notes=[notice for notice in notices if is_technical(notice)],
        facts={name: cell(value) for name, value in told.facts.items() if value is not None},
        options={
            name: cell(value)
            for name, value in result.parameters.items()
            if value not in (None, [], (), "") and value is not False
        },
    )


def _main_charts(result: ResultTables) -> list[Drawing]:
    """The first chart, and for some kinds the second too. An empty one is left out."""
    most = 2 if result.kind in ("explain", "suggest", "variables") else 1
    drawn = [draw(result, Choice()) for draw in list(charts_of(result).values())[:most]]
    return [drawing for drawing in drawn if drawing.legend]


def table(name: str, heading: str, view: views.View, key: str = "") -> Table:
    """A page's table, whose columns are headed by words where the view has symbols."""
    headings = [
        " ".join(_SYMBOLS.get(word, word) for word in text.split(" ")) for text in view.headings
    ]
    return Table(name, heading, replace(view, headings=headings), key)


def _plain_start(notice: str) -> str:
    """A notice's clauses up to the first technical one. The whole of it is in the method."""
    plain = takewhile(lambda clause: not is_technical(clause), re.split(r"(?<=[.;]) ", notice))
    return (
        re.sub(";$", ".", " ".join(plain))
        or "A technical note stands under “How this was worked out”."
    )


def is_technical(sentence: str) -> bool:
    """Whether a sentence names a flag or a symbol, and so belongs with the method."""
    return bool(_TECHNICAL.search(sentence))
