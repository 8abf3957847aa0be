"""Read the cells of an .xlsx or .ods workbook as a spreadsheet program displays them."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from datetime import timedelta
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element

lazy import openpyxl
lazy from defusedxml.ElementTree import fromstring
lazy from xlfmt import format_value

from cpfill.errors import InputError
from cpfill.formats.archive import unzip_members
from cpfill.formats.source import quote_input

log = logging.getLogger(__name__)

MAX_CELL_COUNT = 5_000_000  # in the rectangle from A1 to a sheet's last non-empty cell
MAX_COVER_SHEET_ROWS = 2  # a sheet with no more rows is read only if the others are as short
# Excel displays these built-in formats by the reader's locale, which the file does not store.
FORMAT_OVERRIDES = {"mm-dd-yy": "yyyy-mm-dd"}
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class Sheet(NamedTuple):
    name: str
    cells: dict[tuple[int, int], str]  # the non-empty cells by row and column, from 1
    merges: list[tuple[int, int, int]]  # the first row, last row and column of each merged range


def read_workbook_text(data: bytes, source: str) -> str:
    """Return the rows as tab-separated text, in which line n is row n."""
    lines = []
    for _, fields in iter_workbook_rows(data, source):
        texts = [re.sub("[\t\r\n]", "  ", field) for field in fields]
        quoted = ['"' + text.replace('"', '""') + '"' if '"' in text else text for text in texts]
        lines.append("\t".join(quoted if len(texts) > 1 else texts) + "\n")
    return "".join(lines)


def iter_workbook_rows(data: bytes, source: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's number and cells, from the first visible sheet that is not a cover."""
    members = unzip_members(data, source)
    try:
        is_ods = "content.xml" in members
        loaded = (
            _iter_ods_sheets(members["content.xml"]) if is_ods else _iter_xlsx_sheets(data, members)
        )
        with warnings.catch_warnings(action="ignore"):  # openpyxl reports unsupported styles
            sheets = [sheet for sheet in loaded if sheet.cells]
    except InputError as error:
        raise InputError(error.cause, source) from None
    except Exception:  # openpyxl raises many built-in types for malformed XML
        raise InputError("this workbook is damaged, or has a password", source) from None
    if not sheets:
        raise InputError("the workbook is empty", source)
    name, cells, merges = max(
        sheets, key=lambda sheet: len({row for row, _ in sheet.cells}) > MAX_COVER_SHEET_ROWS
    )
    if len(sheets) > 1:
        log.warning("%s: read only the sheet %s", source, quote_input(name))
    rows, width = {row for row, _ in cells}, max(column for _, column in cells)
    _check_extent(max(rows), width, source)
    # A merged cell belongs to every row that it spans, but to one column: a title stays one field.
    for top, bottom, column in merges:
        for row in rows.intersection(range(top, min(bottom, max(rows)) + 1)):
            cells[row, column] = cells.get((top, column), "")
    for row in range(1, max(rows) + 1):
        fields = (cells.get((row, column), "") for column in range(1, width + 1))
        yield row, [re.sub("[\0\u200b]", "", field) for field in fields] if row in rows else []


def _check_extent(row: int, column: int, source: str | None = None) -> None:
    if row * column > MAX_CELL_COUNT:
        message = f"a sheet reaches row {row:,} and column {column:,}: clear its stray cells"
        raise InputError(message, source)


def _iter_xlsx_sheets(data: bytes, members: dict[str, bytes]) -> Iterator[Sheet]:
    # Read-only mode streams the cells, but omits the merged ranges.
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # some programs store a wrong size
        cells = {}
        for row_number, row in enumerate(sheet.iter_rows(), 1):
            _check_extent(row_number, len(row) or 1)
            for cell in (cell for cell in row if cell.value not in (None, "")):
                cells[cell.row, cell.column] = _format_cell(cell.value, cell.number_format)
        references = re.findall(rb'mergeCell ref="(\w+:\w+)"', members[sheet._worksheet_path])
        bounds = (openpyxl.utils.range_boundaries(reference.decode()) for reference in references)
        yield Sheet(sheet.title, cells, [(top, bottom, left) for left, top, _, bottom in bounds])


def _format_cell(value: object, number_format: str) -> str:
    if isinstance(value, str) or (number_format == "General" and type(value) is int):
        return str(value)
    if isinstance(value, timedelta):  # xlfmt takes a duration as a number of days
        value /= timedelta(days=1)
    return str(format_value(value, FORMAT_OVERRIDES.get(number_format, number_format)))


def _iter_ods_sheets(xml: bytes) -> Iterator[Sheet]:
    root = fromstring(xml)
    hidden_styles = {
        value
        for style in root.iterfind(f".//*[@{TABLE}display='false']/..")
        for key, value in style.items()
        if key.endswith("}name")
    }
    for table in root.iter(TABLE + "table"):
        sheet = Sheet(table.get(TABLE + "name", ""), {}, [])
        for rows, row in _iter_repeated(table.iter(TABLE + "table-row"), "rows"):
            for columns, cell in _iter_repeated(iter(row), "columns"):
                if text := "\n".join(map(_get_paragraph_text, cell.iterfind("{*}p"))):
                    _check_extent(rows[-1], columns[-1])
                    sheet.cells.update(dict.fromkeys(product(rows, columns), text))
                    if span := int(cell.get(TABLE + "number-rows-spanned", 0)):
                        sheet.merges.append((rows[0], rows[0] + span - 1, columns[0]))
        if table.get(TABLE + "style-name") not in hidden_styles:
            yield sheet


def _iter_repeated(elements: Iterator[Element], axis: str) -> Iterator[tuple[range, Element]]:
    """Yield each element with the numbers of the rows or columns that it occupies."""
    numbers = range(1, 1)
    for element in elements:
        count = int(element.get(f"{TABLE}number-{axis}-repeated", 1))
        yield (numbers := range(numbers.stop, numbers.stop + count)), element


def _get_paragraph_text(element: Element) -> str:
    if element.tag.endswith(("}s", "}tab", "}line-break")):
        return " "
    children = (_get_paragraph_text(child) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(children)
