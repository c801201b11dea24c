"""A worksheet as rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from posetra.errors import InputError, PosetraError, excerpt, listing, missing_extra
from posetra.readers.scan.raw_rows import RawRows, memory_rows
from posetra.readers.scan.text import File, damaged
from posetra.remedies import Remedy, flag


def worksheet_rows(file: File, wanted: str | None, skip: int) -> RawRows:
    """The worksheet of that name, or else the longest that is not hidden."""
    try:
        import python_calamine as calamine
    except ImportError:
        raise missing_extra("Reading a workbook", "excel") from None
    try:
        with file.seekable() as raw:
            book = calamine.CalamineWorkbook.from_filelike(raw)
    except BaseException as error:
        if not _is_calamines(error):
            raise
        raise damaged(file.name, f"it is locked, or no workbook: {error}") from error

    if wanted is None:
        visible = calamine.SheetVisibleEnum.Visible
        titles = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
    else:
        titles = [title for title in book.sheet_names if title.casefold() == wanted.casefold()]
    sheet = _longest(file, book, titles)
    if sheet is None:
        fault = (
            "shows no data" if wanted is None else f"has no worksheet {excerpt(wanted)} with data"
        )
        others = [title for title in book.sheet_names if _longest(file, book, [title])]
        advice = f"Choose one of: {listing(others)}" if others else "Give one with data in it"
        raise InputError(f"{file.name} {fault}. {advice}.", *(Remedy(worksheet=t) for t in others))
    with _reading(file, book, sheet.name):
        rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged downwards, such as an order's id, holds for each of its rows.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return memory_rows(file.name, rows[skip:], is_baskets=False)


def _longest(file: File, book: Any, titles: list[str]) -> Any:
    """The longest of these sheets, or None if all are empty. Only it is kept in memory."""
    longest, filled = None, 0
    for title in titles:
        with _reading(file, book, title):
            sheet = book.get_sheet_by_name(title)
        filled += sheet.height > 0
        if sheet.height > (longest.height if longest else 0):
            longest = sheet
        del sheet
    if longest and filled > 1:
        file.guesses.append(flag("worksheet", longest.name))
    return longest


@contextmanager
def _reading(file: File, book: Any, title: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if not _is_calamines(error):
            raise
        raise InputError(
            f"The worksheet {excerpt(title)} of {file.name} cannot be read ({error}). It is "
            "damaged, or a huge number is formatted as a time. Mend it, or save it as CSV.",
            *(Remedy(worksheet=other) for other in book.sheet_names if other != title),
        ) from error


def _is_calamines(error: BaseException) -> bool:
    """Whether an error is the library's. A panic of its Rust code has no class to import."""
    if isinstance(error, Exception):
        return not isinstance(error, MemoryError | PosetraError)
    return type(error).__name__ == "PanicException"
