"""A result as HTML: a page that stands alone, or the same in short for a notebook."""

import os
from collections.abc import Callable
from dataclasses import replace

from posetra import files
from posetra.present.pages import html
from posetra.present.pages.board import board_page
from posetra.present.pages.page import Page
from posetra.present.pages.shop import shop_page
from posetra.present.pages.standard import standard_page
from posetra.present.paths import without_folders
from posetra.present.registry import presenter_of
from posetra.tables.result import ResultTables

_PAGE_ROWS = 5_000
_NOTEBOOK_ROWS = 10
_NOTEBOOK_TABLES = 2
_RICHER_PAGES: dict[str, Callable[[ResultTables, int, bool], Page]] = {
    "interactions": shop_page,
    "leaderboard": board_page,
}


def page_of(result: ResultTables, rows: int = _PAGE_ROWS, *, explorable: bool = True) -> Page:
    """What a result's page says, with at most this many rows in a table.

    A page that is not ``explorable`` does without the search or the pickers, which cost the most.
    """
    result = without_folders(result)
    if result.kind in _RICHER_PAGES:
        return _RICHER_PAGES[result.kind](result, rows, explorable)
    return standard_page(presenter_of(result), rows)


def write(result: ResultTables, out: str | os.PathLike[str]) -> None:
    """Write the page atomically."""
    path = files.check_output(out, (".html", ".htm"), result.origin.inputs)
    content = html.document(page_of(result)).encode()
    with files.replacing(path) as file:
        file.write(content)


def notebook(result: ResultTables) -> str:
    """The page's sentences, its first picture, and the top of its first tables."""
    page = page_of(result, _NOTEBOOK_ROWS, explorable=False)
    tables = [table for table in page.tables if table.view.total][:_NOTEBOOK_TABLES]
    return html.fragment(replace(page, pictures=page.pictures[:1], tables=tables), list(result))
