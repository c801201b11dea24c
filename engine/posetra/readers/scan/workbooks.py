"""A worksheet as rows."""

import re
import zipfile
from dataclasses import replace
from typing import IO, Any
from xml.etree import ElementTree

from posetra.errors import InputError, counted, excerpt, listing, missing_extra
from posetra.readers.scan.raw_rows import RawRows, memory_rows
from posetra.readers.scan.text import File, damaged
from posetra.remedies import flag
from posetra.tables.origin import Notice

_CELL = rb'<c r="(\w+)"[^>/]*'
_FORMULA = rb"><f(?:[^>]*/>|[^<]*</f>)"


def worksheet_rows(file: File, wanted: str | None, skip: int) -> RawRows:
    """The worksheet of that name, or else the longest that is not hidden."""
    try:
        import python_calamine as calamine
    except ImportError:
        raise missing_extra("Reading a workbook", "excel") from None
    try:
        with file.seekable() as raw:
            book = calamine.CalamineWorkbook.from_filelike(raw)
            visible = calamine.SheetVisibleEnum.Visible
            shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
            titles = shown if wanted is None else book.sheet_names
            sheet = _choose(file, [book.get_sheet_by_name(title) for title in titles], wanted)
            notices = _valueless_cells(raw, sheet.name)
    except (calamine.CalamineError, ElementTree.ParseError) as error:
        raise damaged(file.name, f"it is locked, or no workbook: {error}") from error
    rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged downwards, such as an order's id, holds for each of its rows.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return replace(memory_rows(file.name, rows[skip:], is_baskets=False), notices=tuple(notices))


def _choose(file: File, sheets: list[Any], wanted: str | None) -> Any:
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        raise InputError(
            f"{file.name} shows no data. If a hidden sheet has them, give {flag('worksheet')}."
        )
    named = [s for s in filled if wanted is None or s.name.casefold() == wanted.casefold()]
    if not named:
        raise InputError(
            f"{file.name} has no worksheet {excerpt(wanted)} with data. "
            f"Choose one of: {listing(sheet.name for sheet in filled)}."
        )
    longest = max(named, key=lambda sheet: sheet.height)
    if len(named) > 1:
        file.guesses.append(flag("worksheet", longest.name))
    return longest


def _valueless_cells(raw: IO[bytes], title: str) -> list[Notice]:
    """Notices of an xlsx sheet's errors and uncomputed formulas, which calamine hides."""
    try:
        archive = zipfile.ZipFile(raw)
        book, links = archive.read("xl/workbook.xml"), archive.read("xl/_rels/workbook.xml.rels")
        targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.XML(links)}
        sheets = ElementTree.XML(book).iterfind(".//{*}sheet")
        found = next(sheet.attrib for sheet in sheets if sheet.get("name") == title)
        target = next(targets[found[key]] for key in found if key.endswith("}id"))
        xml = archive.read("xl/" + target.removeprefix("/xl/"))
    except (zipfile.BadZipFile, KeyError, StopIteration):
        return []  # Another kind of workbook.
    # A program that cannot compute leaves no value, or writes 0 and asks for a calculation.
    unsaved = rb"(?:<v>0</v>)?" if b'fullCalcOnLoad="1"' in book else b""
    faults = {
        "unsaved_formulas": (
            _CELL + rb'(?<!t="str")' + _FORMULA + unsaved + rb"(?:<v ?/>|<v></v>)?</c>",
            "as empty or 0, because their formulas have no saved values. "
            "Open the workbook in a spreadsheet program, and save it again",
        ),
        "error_cells": (_CELL + rb' t="e"', "as empty, because they hold errors such as #N/A"),
    }
    notices = []
    for code, (pattern, fault) in faults.items():
        if cells := re.findall(pattern, xml):
            text = f"Read {counted(len(cells), 'cell')} (the first is {cells[0].decode()}) {fault}."
            notices.append(Notice(code, text))
    return notices
