"""Writes one sheet of an xlsx workbook as text, so that it is typed like any other file."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from nextbest import UserError
from nextbest.inputs.delimited import HEAD_ROWS, TextFile, find_header
from nextbest.inputs.names import listing
from nextbest.inputs.source import Source
from nextbest.settings import Format

MAX_UNPACKED_BYTES = 2**30


def open_workbook(path: Path, wanted: Sequence[str], table: str, stated: Format, scratch: Path) -> Source:
    import openpyxl  # slow to import, and most runs have no workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UserError(f"{path.name} unpacks to more than the limit of 1 GB. Save it as CSV.")
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions, which are not read
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            sheet = _choose_sheet(book.worksheets, wanted, path.name, table, stated.sheet)
            source = _write_text(sheet, wanted, path.name, stated.decimal or ".", scratch / f"{table}.txt")
            others = (other for other in book.worksheets if other is not sheet and _header(other, wanted)[2])
            return replace(source, other_sheets=tuple(other.title for other in others))
    except (zipfile.BadZipFile, KeyError, ValueError, ParseError) as error:
        raise UserError(
            f"{path.name} cannot be read as a workbook ({error}). Save it again as xlsx with no password, or as CSV."
        ) from error


def _choose_sheet(sheets: list[Any], wanted: Sequence[str], origin: str, table: str, name: str | None) -> Any:
    if name is not None:
        chosen = [sheet for sheet in sheets if sheet.title.casefold() == name.casefold()]
        cause = f"has no sheet called {name}"
    else:
        found = [_header(sheet, wanted)[0] for sheet in sheets]
        chosen = [sheet for sheet, count in zip(sheets, found, strict=True) if count == max(found)]
        cause = "has several sheets that could be the table"
    if len(chosen) != 1:
        titles = listing([sheet.title for sheet in chosen or sheets])
        raise UserError(f"{origin} {cause}. Set formats.{table}.sheet to one of: {titles}.")
    return chosen[0]


def _header(sheet: Any, wanted: Sequence[str]) -> tuple[int, int, list[str]]:
    """How many wanted names the sheet's header has, its row number and its cells."""
    head = list(islice(_rows(sheet, "."), HEAD_ROWS))
    found, n, _ = find_header(([row] for row in head), wanted)
    return found, n + 1, head[n] if head else []


def _write_text(sheet: Any, wanted: Sequence[str], origin: str, decimal: str, copy: Path) -> Source:
    _, skip, headers = _header(sheet, wanted)
    if not headers:
        raise UserError(f"{origin} is empty. Export it again; a table with no rows still needs its header.")
    width, count = len(headers), 0
    with copy.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        for row in _rows(sheet, decimal):
            writer.writerow((row + [""] * width)[:width])
            count += 1
    return TextFile(copy, origin, ",", headers, skip, has_rows=count > skip).source("row")


def _rows(sheet: Any, decimal: str) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state the sheet's size wrongly
    for cells in sheet.iter_rows():
        row = [_text(cell, decimal) for cell in cells]
        while row and not row[-1]:
            row.pop()
        yield row


def _text(cell: Any, decimal: str) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return " ".join(str(value).splitlines())  # one line a row keeps the sheet's row numbers
    # A spreadsheet keeps 15 digits. Longer numbers come out as 1.2E+15, which an id column refuses.
    text = f"{value:.15G}"
    if re.fullmatch("0+", cell.number_format):
        return text.zfill(len(cell.number_format))  # an id shown as 00123
    if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text):
        text += "0"  # the cell is a number, so 1.234 is not to be taken for a thousand
    return text.replace(".", decimal)
