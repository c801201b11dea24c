"""A worksheet as rows."""

from posetra.errors import InputError, excerpt, listing, missing_extra
from posetra.readers.scan.raw_rows import RawRows, memory_rows
from posetra.readers.scan.text import File, damaged


def worksheet_rows(file: File, wanted: str | None, skip: int) -> RawRows:
    """The worksheet of that name, or else the longest."""
    try:
        import python_calamine as calamine
    except ImportError:
        raise missing_extra("Reading a workbook", "excel") from None
    try:
        with file.seekable() as raw:
            book = calamine.CalamineWorkbook.from_filelike(raw)
        sheets = [book.get_sheet_by_name(title) for title in book.sheet_names]
    except calamine.CalamineError as error:
        raise damaged(file.name, f"it is no workbook that can be opened: {error}") from error
    filled = {sheet.name: sheet for sheet in sheets if sheet.height}
    if not filled:
        raise InputError(f"{file.name} is empty. Give a workbook with data in it.")
    titles = [title for title in filled if wanted is None or title.casefold() == wanted.casefold()]
    if not titles:
        raise InputError(
            f"{file.name} has no worksheet {excerpt(wanted)} with data. "
            f"Choose one of: {listing(filled)}."
        )
    title = max(titles, key=lambda title: filled[title].height)
    if len(titles) > 1:
        file.guesses.append(f"--worksheet {excerpt(title)}")
    rows = filled[title].to_python(skip_empty_area=False)
    return memory_rows(file.name, rows[skip:], is_baskets=False)
