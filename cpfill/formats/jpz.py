"""Read Crossword Compiler .jpz files (XML, optionally zipped).

The structure is close to ipuz, so the XML is converted to ipuz fields and parsed as ipuz.
"""

import html
import re
from html.entities import name2codepoint
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from cpfill.errors import InputError
from cpfill.formats.archive import unzip_members
from cpfill.formats.crossword import Crossword
from cpfill.formats.file_types import ZIP_MAGIC
from cpfill.formats.ipuz_read import parse_ipuz_fields
from cpfill.formats.source import Dialect, quote_input
from cpfill.puzzle.grid import MAX_SIDE, check_size

# The ipuz field for each element of <metadata>.
METADATA_FIELDS = {"creator": "author", "description": "notes", "rights": "copyright"}
METADATA_FIELDS |= {name: name for name in ("title", "copyright", "editor", "publisher")}
UNSUPPORTED_PUZZLE_TYPES = ("acrostic", "coded", "sudoku", "kakuro", "word-search")
BLOCK_MARKER, EMPTY_MARKER = "#block", "#empty"  # values that no cell contains
CDATA_OR_ENTITY = re.compile(rb"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|&([A-Za-z]{2,8});")
RANGE_PATTERN = re.compile(r"\s*(\d{1,4})(?:-(\d{1,4}))?\s*")


def parse_jpz(data: bytes, dialect: Dialect) -> Crossword:
    root = _parse_xml(data)
    if puzzle_type := next(
        (name for name in UNSUPPORTED_PUZZLE_TYPES if root.findall(f".//{{*}}{name}")), None
    ):
        raise InputError(f"this .jpz puzzle's type is {quote_input(puzzle_type)}, not a crossword")
    grid = root.find(".//{*}crossword/{*}grid")
    if grid is None:
        raise InputError("this XML file contains no .jpz crossword")
    try:
        return parse_ipuz_fields(
            {**_parse_metadata(root), **_parse_layers(grid), **_parse_clue_lists(root)}, dialect
        )
    except RecursionError:
        raise InputError("not valid .jpz: it is nested too deeply") from None


def _parse_xml(data: bytes) -> Element:
    if data.startswith(ZIP_MAGIC):
        members = unzip_members(data).values()
        data = next((member for member in members if b"rectangular-puzzle" in member), b"")
        if not data:
            raise InputError("this is a zip archive with no .jpz crossword in it: extract it first")
    data = CDATA_OR_ENTITY.sub(_rewrite_html, data.lstrip())
    try:
        root: Element = fromstring(data)
    except ParseError as error:
        cause = str(error).rpartition(":")[0]
        raise InputError(f"not valid .jpz (XML): {cause}", line=error.position[0]) from None
    except DefusedXmlException:
        raise InputError("this .jpz declares XML entities, which are not supported") from None
    except LookupError, ValueError:
        raise InputError("this .jpz declares an unsupported encoding: use UTF-8") from None
    return root


def _rewrite_html(match: re.Match[bytes]) -> bytes:
    """Mark CDATA, which holds HTML, and resolve HTML entities, which files do not declare."""
    if match[1] is None:
        return b"<cdata>%b</cdata>" % match[0]
    code = name2codepoint.get(match[1].decode())
    return b"&#%d;" % code if code else match[0]


def _get_local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _get_inner_html(element: Element) -> str:
    """Return the content of `element` as HTML, without attributes."""
    if _get_local_name(element) == "cdata":
        return element.text or ""
    parts = [html.escape(element.text or "", quote=False)]
    for child in element:
        name, inner = _get_local_name(child), _get_inner_html(child)
        tagged = inner if name in ("span", "cdata") else f"<{name}>{inner}</{name}>"
        parts += ["<br />" if name == "br" else tagged, html.escape(child.tail or "", quote=False)]
    return "".join(parts)


def _parse_metadata(root: Element) -> dict[str, Any]:
    fields = {
        METADATA_FIELDS.get(_get_local_name(element), ""): _get_inner_html(element)
        for element in root.findall(".//{*}metadata/*")
    }
    fields["intro"] = " ".join(map(_get_inner_html, root.findall(".//{*}instructions")))
    return {name: text.strip() for name, text in fields.items() if name and text.strip()}


def _parse_range(element: Element, attribute: str) -> range:
    """Parse an `attribute` such as x="3" or x="1-5" as an inclusive range."""
    match = RANGE_PATTERN.fullmatch(element.get(attribute, ""))
    if not match or max(int(match[1]), int(match[2] or 0)) > MAX_SIDE:
        message = (
            f"the {attribute} of a <{_get_local_name(element)}> must be a number up to {MAX_SIDE}"
        )
        raise InputError(f"not valid .jpz: {message}")
    first, last = int(match[1]), int(match[2] or match[1])
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


def _parse_layers(grid: Element) -> dict[str, Any]:
    height, width = _parse_range(grid, "height")[0], _parse_range(grid, "width")[0]
    check_size(height, width)
    puzzle: list[list[Any]] = [[None] * width for _ in range(height)]  # an omitted cell is a void
    solution, saved = [row[:] for row in puzzle], [row[:] for row in puzzle]
    for cell in grid.findall("{*}cell"):
        row, column = _parse_range(cell, "y")[0] - 1, _parse_range(cell, "x")[0] - 1
        if not (0 <= row < height and 0 <= column < width):
            raise InputError(f"not valid .jpz: a cell lies outside the {height}x{width} grid")
        if cell.get("type") == "clue" and len(cell):
            raise InputError("arrowwords (clues inside cells) are not supported")
        puzzle[row][column], solution[row][column] = _parse_cell(cell), cell.get("solution")
        if "value" not in puzzle[row][column]:
            saved[row][column] = cell.get("solve-state", "").strip() or None
    return {
        "kind": ["http://ipuz.org/crossword#1"],
        "dimensions": {"height": height, "width": width},
        "block": BLOCK_MARKER,
        "empty": EMPTY_MARKER,
        "puzzle": puzzle,
        "solution": solution,
        **({"saved": saved} if any(map(any, saved)) else {}),
    }


def _parse_cell(cell: Element) -> dict[str, Any]:
    cell_type, colour = cell.get("type"), cell.get("background-color", "").lstrip("#").upper()
    sides = [
        side for side in ("top", "bottom", "left", "right") if cell.get(f"{side}-bar") == "true"
    ]
    style = {
        "barred": "".join(side[0] for side in sides),
        "shapebg": cell.get("background-shape"),
        "color": None if colour == "FFFFFF" or cell_type in ("block", "void") else colour,
        "mark": {"TR": mark} if (mark := cell.get("top-right-number")) else None,
    }
    label = {"block": BLOCK_MARKER, "void": None}.get(
        cell_type or "", cell.get("number", EMPTY_MARKER)
    )
    fields = {"cell": label, "style": {name: value for name, value in style.items() if value}}
    is_given = cell_type == "clue" or cell.get("hint") == "true"
    return {**fields, "value": cell.get("solution")} if is_given else fields


def _parse_word_cells(word: Element) -> list[list[int]]:
    """Return the [column, row] pairs of `word`: its own range, then those of its children."""
    cells: list[list[int]] = []
    for part in [word, *word.findall("{*}cells")]:
        if "x" in part.attrib:
            columns, rows = _parse_range(part, "x"), _parse_range(part, "y")
            if min(len(columns), len(rows)) > 1:
                raise InputError("not valid .jpz: a word's cells must lie in a row or a column")
            cells += [[column, row] for row in rows for column in columns]
    return cells


def _parse_clue_lists(root: Element) -> dict[str, Any]:
    words = {word.get("id"): word for word in root.findall(".//{*}crossword/{*}word")}
    lists: dict[str, list[dict[str, Any]]] = {}
    has_enumerations = False
    for group in root.findall(".//{*}crossword/{*}clues"):
        clues = [
            _parse_clue(clue, words.pop(clue.get("word"), None))
            for clue in group.findall("{*}clue")
        ]
        title = "".join(
            text for element in group.findall("{*}title") for text in element.itertext()
        ).strip()
        lists.setdefault(_get_list_name(title, clues), []).extend(clues)
        has_enumerations |= any("enumeration" in clue for clue in clues)
    return {"clues": lists, **({"showenumerations": True} if has_enumerations else {})}


def _parse_clue(clue: Element, word: Element | None) -> dict[str, Any]:
    fields = {
        "number": clue.get("number"),
        "clue": re.sub(r"\s*\n\s*", " ", _get_inner_html(clue).strip()),
        "enumeration": clue.get("format"),
        "explanation": clue.get("citation"),
        "cells": None if word is None or clue.get("is-link") else _parse_word_cells(word),
    }
    return {name: value for name, value in fields.items() if value}


def _get_list_name(title: str, clues: list[dict[str, Any]]) -> str:
    """Return the ipuz list name. For a custom `title`, infer the direction from the cells."""
    starts = [clue["cells"][:2] for clue in clues if len(clue.get("cells", ())) > 1]
    steps = {(second[0] - first[0], second[1] - first[1]) for first, second in starts}
    if title.lower() in ("across", "down") or steps not in ({(1, 0)}, {(0, 1)}):
        return title
    return f"{'Across' if steps == {(1, 0)} else 'Down'}:{title}"
