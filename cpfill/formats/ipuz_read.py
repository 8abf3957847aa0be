"""Read ipuz crosswords (ipuz.org), including common deviations from the specification.

The `puzzle` layer holds blocks, numbers and styles, and the `solution` layer holds letters.
Unrecognized fields are preserved in `extra` and written back unchanged.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap
from typing import Any

from cpfill.errors import InputError
from cpfill.formats.crossword import (
    Crossword,
    get_default_labels,
    parse_cell_value,
)
from cpfill.formats.features import create_multiple_answers_error
from cpfill.formats.ipuz_clues import ClueReader, parse_clue_lists
from cpfill.formats.ipuz_values import parse_string, require_type
from cpfill.formats.marks import IPUZ_MARK_FIELDS, apply_marks
from cpfill.formats.markup import HtmlText
from cpfill.formats.source import Dialect, quote_input
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, check_size

JSONP = re.compile(r"\s*ipuz\s*\((.*)\)\s*;?\s*", re.DOTALL)
PARSED_FIELDS = {
    *("version", "dimensions", "puzzle", "solution", "clues", "block", "empty", "styles", "saved"),
    *("title", "author", "copyright", "notes", *IPUZ_MARK_FIELDS.values()),
}


def parse_ipuz(text: str, dialect: Dialect) -> Crossword:
    jsonp_match = JSONP.fullmatch(text)
    try:
        return parse_ipuz_fields(
            json.loads(jsonp_match[1] if jsonp_match else text, strict=False), dialect
        )
    except json.JSONDecodeError as error:
        raise InputError(f"not valid ipuz (JSON): {error.msg}", line=error.lineno) from None
    except RecursionError:
        raise InputError("not valid ipuz: it is nested too deeply") from None
    except ValueError as error:  # InputError, or a number too long for Python to read
        raise InputError(str(error)) from None


def parse_ipuz_fields(data: object, dialect: Dialect) -> Crossword:
    """Build a Crossword from the decoded JSON value `data`."""
    fields: dict[str, Any] = require_type(data, dict, "the file")
    if "kind" not in fields:
        raise InputError('this is JSON, but not .ipuz: it has no "kind"')
    kinds = [
        parse_string(kind, "a kind") for kind in require_type(fields.get("kind"), list, '"kind"')
    ]
    if not any("ipuz.org/crossword" in kind for kind in kinds):
        raise InputError(f"this puzzle's kind is {quote_input(' '.join(kinds))}, not a crossword")
    clue_lists = parse_clue_lists(fields)
    crossword = LayerReader(fields, dialect).build_crossword()
    reader = ClueReader(crossword, clue_lists)
    has_cells = any(clue.get("cells") for clues in clue_lists.values() for clue in clues)
    return replace(
        apply_marks(crossword, _parse_marks(fields)),
        title=HtmlText.from_html(parse_string(fields.get("title"), "the title")),
        author=HtmlText.from_html(parse_string(fields.get("author"), "the author")),
        copyright=HtmlText.from_html(parse_string(fields.get("copyright"), "the copyright")),
        notes=HtmlText.from_html(parse_string(fields.get("notes"), "the notes")),
        clues=tuple(reader.iter_clues()),
        cell_origin=reader.origin if has_cells else None,
        diagramless=any("/diagramless" in kind for kind in kinds),
        extra={name: value for name, value in fields.items() if name not in PARSED_FIELDS},
    )


def _parse_marks(fields: dict[str, Any]) -> dict[str, list[str]]:
    return {
        name: [
            parse_string(item, f'each item of "{field}"')
            for item in require_type(fields[field], list, f'"{field}"')
        ]
        for name, field in IPUZ_MARK_FIELDS.items()
        if field in fields
    }


class LayerReader:
    """Parser of the `puzzle`, `solution` and `saved` layers, normalized to one dict per cell."""

    def __init__(self, fields: dict[str, Any], dialect: Dialect) -> None:
        size = require_type(fields.get("dimensions"), dict, '"dimensions"')
        sides = [str(size.get(side)) for side in ("height", "width")]
        if not all(map(str.isdecimal, sides)):
            raise InputError("not valid ipuz: the height and width must be whole numbers")
        self.height, self.width = map(int, sides)
        check_size(self.height, self.width)
        self.dialect = dialect
        self.block = parse_string(fields.get("block"), '"block"') or "#"
        self.empty = parse_string(fields.get("empty", 0), '"empty"')
        self.named_styles = require_type(fields.get("styles") or {}, dict, '"styles"')
        self.puzzle = self._parse_layer(fields.get("puzzle"), "puzzle", "cell")
        unsolved = [[None] * self.width] * self.height
        self.solution = self._parse_layer(fields.get("solution") or unsolved, "solution", "value")
        self.saved = self._parse_layer(fields.get("saved") or unsolved, "saved game", "value")
        self._clear_copied_numbers()

    def _parse_layer(self, rows: object, name: str, key: str) -> list[dict[str, Any]]:
        table = [
            require_type(row, list, f"each row of the {name}")
            for row in require_type(rows, list, name)
        ]
        if len(table) != self.height or any(len(row) != self.width for row in table):
            raise InputError(f"the {name} must match the dimensions, {self.height}x{self.width}")
        return [cell if isinstance(cell, dict) else {key: cell} for row in table for cell in row]

    def _clear_copied_numbers(self) -> None:
        """Clear the clue numbers that Crossword Compiler copies into an unfilled solution."""
        numbers = [
            (solved, unsolved.get("cell"))
            for solved, unsolved in zip(self.solution, self.puzzle, strict=True)
            if type(solved.get("value")) is int
        ]
        if all(solved["value"] == label for solved, label in numbers):
            for solved, _ in numbers:
                solved["value"] = None

    def build_crossword(self) -> Crossword:
        labels = [
            parse_string(cell.get("cell", self.empty), "a cell's number") for cell in self.puzzle
        ]
        voids = frozenset(
            index for index, cell in enumerate(self.puzzle) if cell.get("cell", 0) is None
        )
        given_letters = list(starmap(self._parse_letter, enumerate(self.puzzle)))
        solution_letters = list(starmap(self._parse_letter, enumerate(self.solution)))
        cells = tuple(
            BLOCK
            if index in voids or label == self.block
            else solution_letters[index] or given_letters[index] or OPEN
            for index, label in enumerate(labels)
        )
        styles = {
            index: self._resolve_style(self.solution[index].get("style"))
            | self._resolve_style(cell.get("style"))
            for index, cell in enumerate(self.puzzle)
        }
        bars = frozenset(
            bar for index, style in styles.items() for bar in self._extract_bars(index, style)
        )
        circles = frozenset(
            index for index, style in styles.items() if style.get("shapebg") == "circle"
        )
        for cell in circles:
            del styles[cell]["shapebg"]
        grid = Grid(self.height, self.width, cells, bars)
        numbering = {
            index: label
            for index, label in enumerate(labels)
            if label not in ("", self.empty, self.block)
        }
        return Crossword(
            grid,
            numbering=None if numbering in ({}, get_default_labels(grid)) else numbering,
            circles=circles,
            voids=voids,
            given_cells=frozenset(
                index
                for index, letter in enumerate(given_letters)
                if letter and cells[index] != BLOCK
            ),
            progress={
                index: text
                for index, text in self._iter_progress()
                if cells[index] != BLOCK and text != given_letters[index]
            },
            styles={cell: style for cell, style in styles.items() if style},
        )

    def _iter_progress(self) -> Iterator[tuple[int, str]]:
        for cell, fields in enumerate(self.saved):
            text = fields.get("value")
            if isinstance(text, str) and text.strip() not in ("", self.empty, self.block):
                yield cell, text.strip()

    def _parse_letter(self, cell: int, fields: dict[str, Any]) -> str | None:
        # A cell may have a list of values, or a value for each direction.
        values = [fields[key] for key in fields if key.lower() in ("value", "across", "down")]
        value = values[0] if values else None
        if isinstance(value, list | dict) or values.count(value) < len(values):
            raise create_multiple_answers_error(cell, self.width)
        text = parse_string(value, "a cell's value").strip()
        if text in ("", self.empty):
            return None
        return BLOCK if text == self.block else parse_cell_value(text, self.dialect)

    def _resolve_style(self, style: object) -> dict[str, Any]:
        if isinstance(style, str):
            style = self.named_styles.get(style)
        return dict(require_type(style or {}, dict, "a style"))

    def _extract_bars(self, cell: int, style: dict[str, Any]) -> Iterator[tuple[int, int]]:
        """Remove the interior bars from `style` and yield them. Border bars remain in `style`."""
        row, column = divmod(cell, self.width)
        inside = {"T": row > 0, "B": row < self.height - 1}
        inside |= {"L": column > 0, "R": column < self.width - 1}
        steps = {"T": -self.width, "B": self.width, "L": -1, "R": 1}
        sides = parse_string(style.pop("barred", ""), '"barred"').upper()
        if on_edge := "".join(side for side in steps if side in sides and not inside[side]):
            style["barred"] = on_edge
        for side, step in steps.items():
            if side in sides and inside[side]:
                yield min(cell, cell + step), max(cell, cell + step)
